//! What one run shares: the dice, the time, the trace, and the first broken promise.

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

use crate::{ledger::Ledger, network::Network, outside::Outside, store::Database};

const EPOCH: Timestamp = 1_800_000_000_000_000;

pub struct World {
    pub network: Mutex<Network>,
    pub database: Mutex<Database>,
    pub ledger: Mutex<Ledger>,
    pub outside: Mutex<Outside>,
    pub runtime: Handle,
    pub started: Instant,
    dice: Mutex<Xoshiro256PlusPlus>,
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
            ledger: Mutex::default(),
            outside: Mutex::default(),
            runtime: Handle::current(),
            started: Instant::now(),
            dice: Mutex::new(Xoshiro256PlusPlus::seed_from_u64(seed)),
            trace: Mutex::default(),
            failure: Mutex::default(),
            last_number: AtomicU32::new(0),
            verbose,
        })
    }

    /// The true time, which no process knows.
    pub fn now(&self) -> Timestamp {
        EPOCH + micros(self.started.elapsed())
    }

    /// A value for a write that is greater than that of every earlier one.
    pub fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn fill_random(&self, bytes: &mut [u8]) {
        self.dice.lock().fill_bytes(bytes);
    }

    pub fn below(&self, bound: usize) -> usize {
        self.dice.lock().random_range(0..bound)
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.dice.lock().random_bool(probability)
    }

    pub fn millis(&self, range: Range<u64>) -> Duration {
        Duration::from_millis(self.dice.lock().random_range(range))
    }

    pub fn pick<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }

    /// Adds to the trace, which a replay prints and must match.
    pub fn note(&self, what: Arguments<'_>) {
        let (time, what) = (self.started.elapsed(), what.to_string());
        (time, &what).hash(&mut *self.trace.lock());
        if self.verbose {
            println!("{:11.3} {what}", time.as_secs_f64());
        }
    }

    pub fn fail(&self, what: String) {
        self.note(format_args!("FAILED {what}"));
        self.failure.lock().get_or_insert(what);
    }

    /// The trace's hash, or the first failure.
    pub fn outcome(&self) -> Result<u64, String> {
        self.failure.lock().clone().map_or(Ok(self.trace.lock().finish()), Err)
    }
}
