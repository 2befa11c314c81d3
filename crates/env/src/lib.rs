//! This crate provides everything that makes two runs of a program differ: the wall clock,
//! randomness, tasks and the network.
//!
//! The server and the SDK take these from an [`Env`], so the same code runs in a seeded simulation.
//! Timers come from `tokio::time`, because a simulation can pause and advance Tokio's clock.

mod backoff;
mod reloading;
mod system;

use std::{io, net::IpAddr, sync::Arc};

use async_trait::async_trait;
use futures::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};

pub use backoff::Backoff;
pub use reloading::Reloading;

/// An `Io` is a reliable, ordered byte stream.
pub trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

/// A `Socket` is a real or simulated network connection.
pub type Socket = Box<dyn Io>;

/// A `Listener` accepts incoming connections.
#[async_trait]
pub trait Listener: Send {
    /// Waits for the next connection, and returns it with the peer's IP address.
    async fn accept(&mut self) -> io::Result<(Socket, IpAddr)>;
}

/// A `Host` is a real or simulated machine.
#[async_trait]
pub trait Host: Send + Sync {
    /// Returns the time in microseconds since 1970. It may jump, and may differ between machines.
    fn now(&self) -> i64;
    /// Fills `bytes` with random bytes that are safe to use as secrets.
    fn fill_random(&self, bytes: &mut [u8]);
    /// Runs a task in the background.
    fn spawn(&self, task: BoxFuture<'static, ()>);
    /// Connects to `HOST:PORT`.
    async fn connect(&self, address: &str) -> io::Result<Socket>;
    /// Returns how many cores the program may use.
    fn cores(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }
}

/// An `Env` gives code its wall clock, randomness, tasks and network.
///
/// A game uses [`Env::system`]. A simulation supplies its own host. Clones share the host.
#[derive(Clone)]
pub struct Env(Arc<dyn Host>);

impl Env {
    /// Creates an environment that runs on `host`.
    pub fn new(host: impl Host + 'static) -> Self {
        Self(Arc::new(host))
    }

    /// Returns the environment of this machine. Its tasks run on the current Tokio runtime.
    pub fn system() -> Self {
        Self::new(system::System)
    }

    /// Returns the wall clock's time in microseconds since 1970. It may jump.
    pub fn now(&self) -> i64 {
        self.0.now()
    }

    /// Returns `N` random bytes that are safe to use as secrets.
    pub fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill_random(&mut bytes);
        bytes
    }

    /// Returns a random number from zero up to, but not including, one.
    pub fn random_fraction(&self) -> f64 {
        f64::from(u32::from_le_bytes(self.random())) / (f64::from(u32::MAX) + 1.0)
    }

    /// Returns 100 random bits, written as 20 lower-case letters and digits.
    pub fn random_id(&self) -> String {
        const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        self.random::<20>().iter().map(|byte| ALPHABET[usize::from(byte % 32)] as char).collect()
    }

    /// Returns how many cores the program may use. Asking is slow, so keep the answer.
    pub fn cores(&self) -> usize {
        self.0.cores()
    }

    /// Runs a task in the background.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.spawn(Box::pin(task));
    }

    /// Opens a connection to an address of the form `HOST:PORT`.
    pub async fn connect(&self, address: &str) -> io::Result<Socket> {
        self.0.connect(address).await
    }
}

/// Lets a library that starts its own tasks start them on this host.
impl<F: Future<Output: Send> + Send + 'static> hyper::rt::Executor<F> for Env {
    fn execute(&self, task: F) {
        self.spawn(futures::FutureExt::map(task, drop));
    }
}
