//! Everything that makes two runs of a program differ: wall clock, randomness, tasks and network.
//!
//! The server and the SDK take these from an [`Env`], so the same code runs in a seeded
//! simulation. Timers are `tokio::time`, which a paused runtime drives.

mod backoff;
mod reloading;
mod system;

use std::{io, net::IpAddr, sync::Arc};

use async_trait::async_trait;
use futures::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};

pub use backoff::Backoff;
pub use reloading::Reloading;

/// A reliable, ordered byte stream.
pub trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

pub type Socket = Box<dyn Io>;

#[async_trait]
pub trait Listener: Send {
    async fn accept(&mut self) -> io::Result<(Socket, IpAddr)>;
}

/// A real or simulated machine.
#[async_trait]
pub trait Host: Send + Sync {
    /// Microseconds since 1970. It may jump, and differ between machines.
    fn now(&self) -> i64;
    /// Fills `bytes` with randomness that is fit for secrets.
    fn fill_random(&self, bytes: &mut [u8]);
    fn spawn(&self, task: BoxFuture<'static, ()>);
    /// Connects to `HOST:PORT`.
    async fn connect(&self, address: &str) -> io::Result<Socket>;
}

#[derive(Clone)]
pub struct Env(Arc<dyn Host>);

impl Env {
    pub fn new(host: impl Host + 'static) -> Self {
        Self(Arc::new(host))
    }

    /// This machine, with tasks on the current Tokio runtime.
    pub fn system() -> Self {
        Self::new(system::System)
    }

    /// Microseconds since 1970.
    pub fn now(&self) -> i64 {
        self.0.now()
    }

    pub fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill_random(&mut bytes);
        bytes
    }

    /// A number from zero up to, but not including, one.
    pub fn random_fraction(&self) -> f64 {
        f64::from(u32::from_le_bytes(self.random())) / (f64::from(u32::MAX) + 1.0)
    }

    /// 100 random bits as 20 lower-case letters and digits.
    pub fn random_id(&self) -> String {
        const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        self.random::<20>().iter().map(|byte| ALPHABET[usize::from(byte % 32)] as char).collect()
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.spawn(Box::pin(task));
    }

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
