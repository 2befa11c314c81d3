//! One thread does all the writing. All writes that are waiting when it wakes share one sync to
//! disk.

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

/// Callers wait when this many writes are queued.
const QUEUED_WRITES_MAX: usize = 8192;
const RECOVERY_INTERVAL: Duration = Duration::from_secs(1);

/// A write runs inside a group. It returns an [`Answer`], which is called once the group is on disk
/// or has failed.
type QueuedWrite = Box<dyn FnOnce(Result<&mut Group<'_>>) -> Answer + Send>;
type Answer = Box<dyn FnOnce(Result<()>)>;

pub struct Writer {
    writes: mpsc::Sender<QueuedWrite>,
    /// This is true when a caller has undertaken to wake the thread for the queued writes.
    will_be_woken: Arc<AtomicBool>,
    /// This field must be declared after `writes`. Dropping `writes` ends the thread, and dropping
    /// this field waits for that.
    thread: JoinOnDrop,
}

impl Writer {
    pub fn start(disk: Arc<Disk>) -> std::io::Result<Self> {
        let (writes, queue) = mpsc::channel(QUEUED_WRITES_MAX);
        let will_be_woken = Arc::default();
        let flag = Arc::clone(&will_be_woken);
        let thread = thread::Builder::new().name("store-writer".into());
        let thread = JoinOnDrop(Some(thread.spawn(move || run(&disk, queue, &flag))?));
        Ok(Self { writes, will_be_woken, thread })
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Group<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stopped = || StoreError("the store's writer has stopped".into());
        let (reply, answer) = oneshot::channel();
        let write: QueuedWrite = Box::new(move |group| {
            let result = group.and_then(work);
            Box::new(move |committed| drop(reply.send(committed.and(result))))
        });
        self.writes.send(write).await.map_err(|_| stopped())?;
        if !self.will_be_woken.swap(true, Ordering::SeqCst) {
            // A sync to disk costs as much CPU as a whole call. Other ready tasks therefore run
            // before the thread is woken, so that their writes can share the sync.
            let _wake_on_drop = WakeOnDrop(&self.thread);
            tokio::task::yield_now().await;
        }
        answer.await.map_err(|_| stopped())?
    }
}

fn run(disk: &Disk, mut writes: mpsc::Receiver<QueuedWrite>, will_be_woken: &AtomicBool) {
    let mut checked_at = Instant::now();
    while !writes.is_closed() {
        if checked_at.elapsed() >= RECOVERY_INTERVAL {
            disk.recover();
            checked_at = Instant::now();
        }
        thread::park_timeout(RECOVERY_INTERVAL);
        will_be_woken.swap(false, Ordering::SeqCst);
        // Take only the writes that are queued now. The caller of a later write wakes this thread
        // again.
        let mut waiting = (0..writes.len()).map_while(|_| writes.blocking_recv()).peekable();
        while waiting.peek().is_some() {
            write_group(disk, &mut waiting);
        }
    }
}

fn write_group(disk: &Disk, writes: &mut impl Iterator<Item = QueuedWrite>) {
    let tables = match disk.for_writing() {
        Ok(tables) => tables,
        Err(refusal) => return writes.for_each(|write| write(Err(refusal.clone()))(Ok(()))),
    };
    let mut group = Group::new(&tables);
    let mut answers = Vec::new();
    while !group.is_full()
        && let Some(write) = writes.next()
    {
        answers.push(write(Ok(&mut group)));
    }
    let committed = disk.commit(|| group.commit());
    answers.into_iter().for_each(|answer| answer(committed.clone()));
}

/// Wakes the writer's thread when dropped. That happens even if the caller is cancelled, because
/// other callers rely on it to wake the thread.
struct WakeOnDrop<'a>(&'a JoinOnDrop);

impl Drop for WakeOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.iter().for_each(|handle| handle.thread().unpark());
    }
}

/// Waits for the writer's thread to end. The data folder can then be opened again as soon as the
/// store has been dropped.
struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        drop(WakeOnDrop(self));
        self.0.take().map(JoinHandle::join);
    }
}
