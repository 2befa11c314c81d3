//! The one thread that writes. Whatever is waiting when it wakes shares one sync to disk.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use tokio::sync::{mpsc, oneshot};

use super::{Tables, group::Group};
use crate::{Result, StoreError};

/// Callers wait when this many are queued.
const QUEUED_WRITES_MAX: usize = 8192;

/// Runs inside a group, and returns how to answer once the group is on disk or has failed.
type Job = Box<dyn FnOnce(&mut Group<'_>) -> Answer + Send>;
type Answer = Box<dyn FnOnce(Result<()>)>;

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    /// Someone will wake the thread for the jobs that are queued.
    will_be_woken: Arc<AtomicBool>,
    /// Declared after `jobs`, whose drop is what ends the thread.
    thread: JoinOnDrop,
}

impl Writer {
    pub fn start(tables: Tables) -> std::io::Result<Self> {
        let ((jobs, queue), will_be_woken) = (mpsc::channel(QUEUED_WRITES_MAX), Arc::default());
        let flag = Arc::clone(&will_be_woken);
        let thread = thread::Builder::new().name("store-writer".into());
        let thread = JoinOnDrop(Some(thread.spawn(move || run(&tables, queue, &flag))?));
        Ok(Self { jobs, will_be_woken, thread })
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Group<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stopped = || StoreError("the store's writer has stopped".into());
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |group| {
            let result = work(group);
            Box::new(move |committed| drop(reply.send(committed.and(result))))
        });
        self.jobs.send(job).await.map_err(|_| stopped())?;
        if !self.will_be_woken.swap(true, Ordering::SeqCst) {
            // A sync costs as much CPU as a whole call, so the tasks that are ready go first.
            let _alarm = WakeOnDrop(&self.thread);
            tokio::task::yield_now().await;
        }
        answer.await.map_err(|_| stopped())?
    }
}

fn run(tables: &Tables, mut jobs: mpsc::Receiver<Job>, will_be_woken: &AtomicBool) {
    while !jobs.is_closed() {
        thread::park();
        will_be_woken.swap(false, Ordering::SeqCst);
        // Those that come later have someone to wake this thread again.
        let mut waiting = jobs.len();
        while waiting > 0 {
            let (mut group, mut answers) = (Group::new(tables), Vec::new());
            while waiting > 0 && !group.is_full() {
                answers.extend(jobs.blocking_recv().map(|job| job(&mut group)));
                waiting -= 1;
            }
            let committed = group.commit();
            answers.into_iter().for_each(|answer| answer(committed.clone()));
        }
    }
}

/// Also if the caller gives up, since others rely on it.
struct WakeOnDrop<'a>(&'a JoinOnDrop);

impl Drop for WakeOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.iter().for_each(|handle| handle.thread().unpark());
    }
}

/// Makes the folder free to open again by the time the store has been dropped.
struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        drop(WakeOnDrop(self));
        self.0.take().map(JoinHandle::join);
    }
}
