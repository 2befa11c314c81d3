//! A simulated process. It can be paused or killed, and its clock differs from the true time.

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
    /// The name of the machine. It stays the same when the process restarts.
    pub name: Arc<str>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    cores: usize,
    killed: bool,
    /// How far the clock is ahead because of normal skew.
    skew_micros: i64,
    /// How much further the clock is ahead because of an injected fault.
    error_micros: i64,
    /// This is `Some` while the process is paused. It holds the tasks to wake when the process
    /// resumes.
    paused: Option<Vec<Waker>>,
    tasks: Vec<AbortHandle>,
}

impl Process {
    pub fn new(world: &Arc<World>, name: &str, skew_max: Duration) -> Self {
        let process = Self { world: world.clone(), name: name.into(), state: Arc::default() };
        process.draw_skew(skew_max);
        process.state.lock().cores = 1 + world.below(3);
        process
    }

    /// Steps the clock forwards or backwards, to a random time within `skew_max` of the true time.
    pub fn draw_skew(&self, skew_max: Duration) {
        let skew = self.world.millis(0..2 * skew_max.as_millis() as u64 + 1);
        self.state.lock().skew_micros = micros(skew) - micros(skew_max);
    }

    pub fn set_clock_error(&self, micros: i64) {
        self.state.lock().error_micros = micros;
    }

    pub fn env(&self) -> Env {
        Env::new(self.clone())
    }

    pub fn is_running(&self) -> bool {
        let state = self.state.lock();
        !state.killed && state.paused.is_none()
    }

    pub fn is_killed(&self) -> bool {
        self.state.lock().killed
    }

    pub fn kill(&self) {
        let mut state = self.state.lock();
        state.killed = true;
        state.tasks.drain(..).for_each(|task| task.abort());
    }

    pub async fn pause(&self, duration: Duration) {
        self.state.lock().paused.get_or_insert_default();
        sleep(duration).await;
        let waiting = self.state.lock().paused.take();
        waiting.into_iter().flatten().for_each(Waker::wake);
    }
}

#[async_trait]
impl Host for Process {
    fn now(&self) -> i64 {
        let state = self.state.lock();
        self.world.now() + state.skew_micros + state.error_micros
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.world.fill_random(bytes);
    }

    fn spawn(&self, mut task: BoxFuture<'static, ()>) {
        if self.is_killed() {
            return;
        }
        let state = self.state.clone();
        let task = self.world.runtime.spawn(poll_fn(move |cx| {
            if let Some(waiting) = &mut state.lock().paused {
                waiting.push(cx.waker().clone());
                return Poll::Pending;
            }
            task.as_mut().poll(cx)
        }));
        let tasks = &mut self.state.lock().tasks;
        if tasks.len() == tasks.capacity() {
            tasks.retain(|task| !task.is_finished());
        }
        tasks.push(task.abort_handle());
    }

    fn cores(&self) -> usize {
        self.state.lock().cores
    }

    async fn connect(&self, address: &str) -> io::Result<Socket> {
        network::connect(&self.world, &self.name, address).await
    }
}
