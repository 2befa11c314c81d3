//! The one thread that writes. Whatever is waiting when it wakes shares one sync to disk.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};

use super::{disk::Disk, group::Group};
use crate::{Result, StoreError};

/// Callers wait when this many are queued.
const QUEUED_WRITES_MAX: usize = 8192;
const RECOVERY_INTERVAL: Duration = Duration::from_secs(1);

/// Runs inside a group, and returns how to answer once the group is on disk or has failed.
type Job = Box<dyn FnOnce(Result<&mut Group<'_>>) -> Answer + Send>;
type Answer = Box<dyn FnOnce(Result<()>)>;

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    /// Someone will wake the thread for the jobs that are queued.
    will_be_woken: Arc<AtomicBool>,
    /// Declared after `jobs`, whose drop is what ends the thread.
    thread: JoinOnDrop,
}

impl Writer {
    pub fn start(disk: Arc<Disk>) -> std::io::Result<Self> {
        let ((jobs, queue), will_be_woken) = (mpsc::channel(QUEUED_WRITES_MAX), Arc::default());
        let flag = Arc::clone(&will_be_woken);
        let thread = thread::Builder::new().name("store-writer".into());
        let thread = JoinOnDrop(Some(thread.spawn(move || run(&disk, queue, &flag))?));
        Ok(Self { jobs, will_be_woken, thread })
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Group<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stopped = || StoreError("the store's writer has stopped".into());
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |group| {
            let result = group.and_then(work);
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

fn run(disk: &Disk, mut jobs: mpsc::Receiver<Job>, will_be_woken: &AtomicBool) {
    let mut looked_at = Instant::now();
    while !jobs.is_closed() {
        if looked_at.elapsed() >= RECOVERY_INTERVAL {
            disk.recover();
            looked_at = Instant::now();
        }
        thread::park_timeout(RECOVERY_INTERVAL);
        will_be_woken.swap(false, Ordering::SeqCst);
        // Those that come later have someone to wake this thread again.
        let mut waiting = (0..jobs.len()).map_while(|_| jobs.blocking_recv()).peekable();
        while waiting.peek().is_some() {
            write_group(disk, &mut waiting);
        }
    }
}

fn write_group(disk: &Disk, jobs: &mut impl Iterator<Item = Job>) {
    let tables = match disk.for_writing() {
        Ok(tables) => tables,
        Err(refusal) => return jobs.for_each(|job| job(Err(refusal.clone()))(Ok(()))),
    };
    let (mut group, mut answers) = (Group::new(&tables), Vec::new());
    while !group.is_full()
        && let Some(job) = jobs.next()
    {
        answers.push(job(Ok(&mut group)));
    }
    let committed = disk.commit(|| group.commit());
    answers.into_iter().for_each(|answer| answer(committed.clone()));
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
