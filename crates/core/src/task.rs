//! A task is a piece of work, stored as JSON under the name of its kind.
//!
//! It may run at once, wait in a queue, or be a will, which falls due when its node dies. It runs at
//! least once, so running it twice must do no harm.

use std::collections::HashMap;

use futures::future::BoxFuture;
use guildhall_metrics::METRICS;
use parking_lot::RwLock;
use serde::de::DeserializeOwned;

use crate::basics::*;

pub const MAIN_QUEUE: &str = "jobs";

/// The data of one kind of task. Its name and its fields are part of the data format.
pub trait TaskKind: Serialize + DeserializeOwned + Send + 'static {
    const KIND: &'static str;
    const RETRY: Retry = Retry::WithItsChange;
}

/// What happens when a task fails.
#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    /// The task never waits in a queue. The will that holds it is carried out again.
    WithItsChange,
    ForEver,
    /// It is given up in the end, since it needs a server outside the cluster.
    ForThreeDays,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// An object whose only key is the task's kind.
    pub(crate) work: Value,
    /// The name of its queue and the time at which it is due, unless it runs at once.
    pub(crate) queued: Option<(String, Timestamp)>,
}

impl Task {
    /// Makes a task that runs at once.
    pub fn now<T: TaskKind>(task: &T) -> Self {
        Self::of_kind(T::KIND, task)
    }

    /// Makes a task that waits in the main queue until it is due.
    pub fn at(due: Timestamp, task: &impl TaskKind) -> Self {
        Self::in_queue(MAIN_QUEUE, due, task)
    }

    pub fn in_queue(queue: &str, due: Timestamp, task: &impl TaskKind) -> Self {
        Self { queued: Some((queue.into(), due)), ..Self::now(task) }
    }

    pub(crate) fn of_kind(kind: &str, data: &impl Serialize) -> Self {
        Self { work: json!({kind: data}), queued: None }
    }
}

/// An `async fn(&F, A, B) -> Result<R>`, such as a method of a feature.
pub trait Method<'a, F: 'a, A, B, R>:
    Fn(&'a F, A, B) -> Self::Future + Copy + Send + Sync + 'static
{
    type Future: Future<Output = Result<R>> + Send;
}

impl<'a, F: 'a, A, B, R, Function, Work> Method<'a, F, A, B, R> for Function
where
    Function: Fn(&'a F, A, B) -> Work + Copy + Send + Sync + 'static,
    Work: Future<Output = Result<R>> + Send,
{
    type Future = Work;
}

type Work = BoxFuture<'static, Result<()>>;
type Handler = Box<dyn Fn(&Value, Timestamp) -> Option<Work> + Send + Sync>;

/// What does each kind of task.
#[derive(Default)]
pub struct Handlers(RwLock<HashMap<String, (Retry, Handler)>>);

/// A task that this build can read. Its work begins when it is awaited.
pub struct Decoded<'a> {
    pub kind: &'a str,
    pub retry: Retry,
    pub work: Work,
}

impl Handlers {
    pub fn add<F: Send + Sync + 'static, T: DeserializeOwned + Send + 'static>(
        &self,
        kind: &str,
        retry: Retry,
        feature: &Arc<F>,
        method: impl for<'a> Method<'a, F, T, Timestamp, ()>,
    ) {
        // The feature refers to the core, which holds this.
        let feature = Arc::downgrade(feature);
        let handler: Handler = Box::new(move |data, now| {
            let task = T::deserialize(data).ok()?;
            let feature = feature.upgrade();
            Some(Box::pin(async move {
                let feature =
                    feature.ok_or_else(|| Error::unavailable("the server is stopping"))?;
                method(&feature, task, now).await
            }))
        });
        let earlier = self.0.write().insert(kind.into(), (retry, handler));
        assert!(earlier.is_none(), "two kinds of task are named {kind}");
        // A series that first appears with the value one shows no increase.
        if retry != Retry::WithItsChange {
            for outcome in ["done", "retried", "given_up"] {
                METRICS.jobs_total.with_label_values(&[kind, outcome]);
            }
        }
    }

    /// Returns `None` if this build does not know the task's kind, or cannot read its data.
    pub fn decode<'a>(&self, work: &'a Value, now: Timestamp) -> Option<Decoded<'a>> {
        let (kind, data) = work.as_object()?.iter().next()?;
        let handlers = self.0.read();
        let (retry, handler) = handlers.get(kind)?;
        Some(Decoded { kind, retry: *retry, work: handler(data, now)? })
    }
}
