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

#[derive(Clone)]
pub struct Process {
    pub world: Arc<World>,
    /// The machine, which a restart keeps.
    pub name: Arc<str>,
    life: Arc<Mutex<Life>>,
}

#[derive(Default)]
struct Life {
    killed: bool,
    /// How far its clock is ahead, as clocks usually are and as a fault has added.
    skew_micros: i64,
    error_micros: i64,
    /// While paused, the tasks to wake afterwards.
    paused: Option<Vec<Waker>>,
    tasks: Vec<AbortHandle>,
}

impl Process {
    pub fn new(world: &Arc<World>, name: &str, skew_max: Duration) -> Self {
        let process = Self { world: world.clone(), name: name.into(), life: Arc::default() };
        process.draw_skew(skew_max);
        process
    }

    /// Steps the clock, either way, to somewhere within `skew_max` of the true time.
    pub fn draw_skew(&self, skew_max: Duration) {
        let skew = self.world.millis(0..2 * skew_max.as_millis() as u64 + 1);
        self.life.lock().skew_micros = micros(skew) - micros(skew_max);
    }

    pub fn set_clock_error(&self, micros: i64) {
        self.life.lock().error_micros = micros;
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
        let life = self.life.lock();
        self.world.now() + life.skew_micros + life.error_micros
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
