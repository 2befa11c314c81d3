//! A simulated process, which can be paused or killed and has a wrong clock.

use std::{
    future::poll_fn,
    io,
    sync::Arc,
    task::{Poll, Waker},
    time::Duration,
};

use async_trait::async_trait;
use futures::future::BoxFuture;
use guildhall_env::{Env, Host, Socket};
use guildhall_model::micros;
use parking_lot::Mutex;
use tokio::{task::AbortHandle, time::sleep};

use crate::{network, world::World};

const EPOCH_MICROS: i64 = 1_800_000_000_000_000;

#[derive(Clone)]
pub struct Process {
    pub world: Arc<World>,
    /// The machine, which a restart keeps.
    pub name: Arc<str>,
    skew_micros: i64,
    life: Arc<Mutex<Life>>,
}

#[derive(Default)]
struct Life {
    killed: bool,
    /// While paused, the tasks to wake afterwards.
    paused: Option<Vec<Waker>>,
    tasks: Vec<AbortHandle>,
}

impl Process {
    pub fn new(world: &Arc<World>, name: &str, skew_max: Duration) -> Self {
        let skew = world.millis(0..2 * skew_max.as_millis() as u64 + 1);
        let skew_micros = micros(skew) - micros(skew_max);
        Self { world: world.clone(), name: name.into(), skew_micros, life: Arc::default() }
    }

    pub fn env(&self) -> Env {
        Env::new(self.clone())
    }

    pub fn is_running(&self) -> bool {
        let life = self.life.lock();
        !life.killed && life.paused.is_none()
    }

    pub fn is_killed(&self) -> bool {
        self.life.lock().killed
    }

    pub fn kill(&self) {
        let mut life = self.life.lock();
        life.killed = true;
        life.tasks.drain(..).for_each(|task| task.abort());
    }

    pub async fn pause(&self, duration: Duration) {
        self.life.lock().paused.get_or_insert_default();
        sleep(duration).await;
        let waiting = self.life.lock().paused.take();
        waiting.into_iter().flatten().for_each(Waker::wake);
    }
}

#[async_trait]
impl Host for Process {
    fn now(&self) -> i64 {
        EPOCH_MICROS + micros(self.world.started.elapsed()) + self.skew_micros
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.world.fill_random(bytes);
    }

    fn spawn(&self, mut task: BoxFuture<'static, ()>) {
        if self.is_killed() {
            return;
        }
        let life = self.life.clone();
        let task = self.world.runtime.spawn(poll_fn(move |cx| {
            if let Some(waiting) = &mut life.lock().paused {
                waiting.push(cx.waker().clone());
                return Poll::Pending;
            }
            task.as_mut().poll(cx)
        }));
        let tasks = &mut self.life.lock().tasks;
        if tasks.len() == tasks.capacity() {
            tasks.retain(|task| !task.is_finished());
        }
        tasks.push(task.abort_handle());
    }

    async fn connect(&self, address: &str) -> io::Result<Socket> {
        network::connect(&self.world, &self.name, address).await
    }
}
