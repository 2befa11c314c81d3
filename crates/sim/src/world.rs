//! The state that all parts of one run share, including the random number generator, the time, the
//! trace and the first failure.

use std::{
    fmt::Arguments,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use guildhall_model::{Timestamp, micros};
use parking_lot::Mutex;
use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use tokio::{runtime::Handle, time::Instant};

use crate::{history::History, network::Network, outside::Outside, store::Database};

const EPOCH: Timestamp = 1_800_000_000_000_000;

pub struct World {
    pub network: Mutex<Network>,
    pub database: Mutex<Database>,
    pub history: Mutex<History>,
    pub outside: Mutex<Outside>,
    /// The memory that each router gets for its copies.
    pub router_memory: Mutex<u64>,
    pub runtime: Handle,
    pub started: Instant,
    rng: Mutex<Xoshiro256PlusPlus>,
    trace: Mutex<DefaultHasher>,
    failure: Mutex<Option<String>>,
    last_number: AtomicU32,
    verbose: bool,
}

impl World {
    pub fn new(seed: u64, verbose: bool) -> Arc<Self> {
        Arc::new(Self {
            network: Mutex::default(),
            database: Mutex::default(),
            history: Mutex::default(),
            outside: Mutex::default(),
            router_memory: Mutex::new(64 << 20),
            runtime: Handle::current(),
            started: Instant::now(),
            rng: Mutex::new(Xoshiro256PlusPlus::seed_from_u64(seed)),
            trace: Mutex::default(),
            failure: Mutex::default(),
            last_number: AtomicU32::new(0),
            verbose,
        })
    }

    /// Returns the true time. The simulated processes do not know it, because their clocks are
    /// skewed.
    pub fn now(&self) -> Timestamp {
        EPOCH + micros(self.started.elapsed())
    }

    /// Returns a number to use as the value of a write. It is greater than every earlier number.
    pub fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn fill_random(&self, bytes: &mut [u8]) {
        self.rng.lock().fill_bytes(bytes);
    }

    pub fn below(&self, bound: usize) -> usize {
        self.rng.lock().random_range(0..bound)
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.rng.lock().random_bool(probability)
    }

    pub fn millis(&self, range: Range<u64>) -> Duration {
        Duration::from_millis(self.rng.lock().random_range(range))
    }

    pub fn pick<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }

    /// Adds a line to the trace. `--replay` prints the trace, and two runs of one seed must produce
    /// the same trace.
    pub fn note(&self, what: Arguments<'_>) {
        let time = self.started.elapsed();
        let what = what.to_string();
        (time, &what).hash(&mut *self.trace.lock());
        if self.verbose {
            println!("{:11.3} {what}", time.as_secs_f64());
        }
    }

    pub fn fail(&self, what: String) {
        self.note(format_args!("FAILED {what}"));
        self.failure.lock().get_or_insert(what);
    }

    /// Returns the first failure, or the hash of the trace if nothing has failed.
    pub fn outcome(&self) -> Result<u64, String> {
        self.failure.lock().clone().map_or(Ok(self.trace.lock().finish()), Err)
    }
}
