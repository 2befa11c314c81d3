//! Running tasks: at once, from a queue, or as wills.

mod cursor;
mod queue;
mod set_aside;
mod wills;

use crate::{
    basics::*,
    cells::CellAddress,
    context::Core,
    task::{MAIN_QUEUE, Task, TaskKind},
};

const MAIN_QUEUE_TASKS_PER_CORE: usize = 4;

pub async fn start(core: &Arc<Core>) -> Result<()> {
    core.handlers.add(AfterPost::KIND, AfterPost::RETRY, core, Core::run_if_posted);
    wills::start(core).await?;
    core.serve_queue(MAIN_QUEUE.into(), MAIN_QUEUE_TASKS_PER_CORE * core.env.cores().max(2));
    core.env.spawn(set_aside::review_now_and_then(core.clone()));
    Ok(())
}

/// The will of a cell's task.
#[derive(Serialize, Deserialize)]
struct AfterPost {
    place: CellAddress,
    task: Task,
}

impl TaskKind for AfterPost {
    const KIND: &'static str = "after_post";
}

impl Core {
    /// Runs a task, or puts it in its queue. Queueing the same task for the same time adds nothing.
    pub async fn schedule(&self, task: &Task) -> Result<()> {
        match &task.queued {
            Some((queue, due)) => queue::put(self, queue, *due, &task.work, 0).await,
            None => self.run(&task.work).await,
        }
    }

    /// Posts a cell and schedules the task that it causes. A crash between the two loses no task.
    pub async fn post_with_task(&self, topic: Topic, cell: Cell, task: Option<Task>) -> Result<()> {
        let Some(task) = task else { return self.post_one(topic, cell).await };
        let place = (topic.to_string(), cell.r#type.clone(), cell.key.clone());
        let after_post = AfterPost { place, task };
        let will = self.store_will(&Task::now(&after_post)).await?;
        self.post_one(topic, cell).await?;
        self.schedule(&after_post.task).await?;
        will.finish();
        Ok(())
    }

    async fn run_if_posted(&self, after_post: AfterPost, _: Timestamp) -> Result<()> {
        let (topic, r#type, key) = after_post.place;
        if self.cell(&Topic::trusted(topic), &r#type, &key).await?.is_some() {
            self.schedule(&after_post.task).await?;
        }
        Ok(())
    }

    async fn run(&self, work: &Value) -> Result<()> {
        let task = self.handlers.decode(work, self.now());
        task.ok_or_else(|| Error::data_loss("a stored task cannot be decoded"))?.work.await
    }
}
