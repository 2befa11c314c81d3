//! Getting a write to a router: the primary, or the backup when the primary fails or is silent.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use guildhall_model::{Cell, Error, Result, Topic};
use tokio::time::{Instant, sleep, timeout};

use super::Node;
use crate::{peer::Link, router::PostError};

const POST_DEADLINE: Duration = Duration::from_secs(6);
/// A step of the map, or a link that is being made again, is over within this.
const UNTAKEN_DEADLINE: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// The backup is asked too once the primary has missed two heartbeats, or is this slow to answer.
const SLOW: Duration = Duration::from_secs(3);

impl Node {
    /// Success means that the cells are on disk and on their way to every follower. They must have
    /// distinct addresses. Posting them again does no harm.
    pub async fn post(&self, topic: Topic, cells: Vec<Cell>) -> Result<()> {
        let cells = Arc::<[Cell]>::from(cells);
        let outcome = if self.is_alone() {
            self.router.post(topic, cells).await
        } else {
            let posting = Box::pin(self.post_until_taken(&topic, &cells));
            timeout(POST_DEADLINE, posting).await.unwrap_or(Err(PostError::StoreFailed))
        };
        outcome.map_err(|error| match error {
            PostError::StoreFailed => Error::unavailable("the store is not answering; try again"),
            PostError::NotTaken => {
                Error::unavailable("no router can take the write just now; try again")
            }
        })
    }

    async fn post_until_taken(&self, topic: &Topic, cells: &Arc<[Cell]>) -> Result<(), PostError> {
        let started = Instant::now();
        loop {
            match self.post_once(topic, cells).await {
                Err(PostError::NotTaken) if started.elapsed() < UNTAKEN_DEADLINE => {
                    sleep(RETRY_PAUSE).await
                }
                outcome => return outcome,
            }
        }
    }

    async fn post_once(&self, topic: &Topic, cells: &Arc<[Cell]>) -> Result<(), PostError> {
        let map = self.view.read().map.clone();
        let link = |router| self.links.lock().get(router).cloned();
        let links: Vec<Arc<Link>> = map.writers(topic).filter_map(link).collect();

        let (mut attempts, mut failure) = (FuturesUnordered::new(), PostError::NotTaken);
        for link in &links {
            attempts.push(link.post(topic.clone(), cells.clone()));
            let asked_at = Instant::now();
            while !attempts.is_empty() && link.silence().is_none() && asked_at.elapsed() < SLOW {
                match timeout(RETRY_PAUSE, attempts.next()).await {
                    Ok(Some(Ok(()))) => return Ok(()),
                    Ok(Some(Err(error))) => failure = failure.max(error),
                    Ok(None) | Err(_) => {}
                }
            }
        }
        while let Some(outcome) = attempts.next().await {
            let Err(error) = outcome else { return Ok(()) };
            failure = failure.max(error);
        }
        Err(failure)
    }
}
