//! This module sends a call to the topic's primary router. If the primary fails or is silent, the
//! call goes to the backup router.

use std::{collections::BTreeMap, pin::pin, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream::FuturesUnordered};
use guildhall_model::{Cell, Topic};
use guildhall_store::{Scan, Store};
use parking_lot::RwLock;
use tokio::time::{Instant, sleep, timeout};

use crate::{
    cluster::{NodeId, View},
    peer::Link,
    proxy::Snapshots,
    router::{Answer, Call, CallError, OtherRouters, Outcome, Router},
};

const CALL_DEADLINE: Duration = Duration::from_secs(6);
/// A call that no router takes is retried for this long. That is enough for a step of a map change
/// to finish, or for a stream to reconnect.
const NOT_TAKEN_DEADLINE: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// A post also goes to the backup if the primary has not answered after this long. Any call goes
/// there if the primary has missed two heartbeats.
const POST_TO_BACKUP_AFTER: Duration = Duration::from_secs(3);

/// All the routers, as one node reaches them.
pub struct Routers {
    pub view: View,
    pub store: Arc<dyn Store>,
    /// This is the only router if the node runs alone.
    pub only: Option<Arc<Router>>,
    pub links: RwLock<BTreeMap<NodeId, Arc<Link>>>,
}

impl Routers {
    /// Makes a call at whichever of the topic's routers takes it.
    pub async fn call(&self, topic: &Topic, call: Call) -> Outcome {
        if let Some(router) = &self.only {
            return router.call(topic, call).await;
        }
        let calling = Box::pin(timeout(CALL_DEADLINE, self.call_until_taken(topic, &call)));
        calling.await.unwrap_or(Err(CallError::StoreFailed))
    }

    /// Makes a call at the topic's primary. Returns `None` if that does not answer in time.
    pub async fn call_primary(&self, topic: &Topic, call: Call, wait: Duration) -> Option<Answer> {
        if let Some(router) = &self.only {
            return router.call(topic, call).await.ok();
        }
        let primary = self.view.read().map.write_routers(topic).next()?.clone();
        Box::pin(timeout(wait, self.ask(&primary, topic, call))).await.ok()??.ok()
    }

    /// Returns whether every router that may take the topic's writes has been heard just now.
    pub fn hears_all(&self, topic: &Topic) -> bool {
        if self.only.is_some() {
            return true;
        }
        let map = self.view.read().map.clone();
        let is_heard = |router| self.link(router).is_some_and(|link| link.silence().is_none());
        map.subscription_routers(topic).into_iter().all(is_heard)
    }

    fn link(&self, router: &NodeId) -> Option<Arc<Link>> {
        self.links.read().get(router).cloned()
    }

    async fn call_until_taken(&self, topic: &Topic, call: &Call) -> Outcome {
        let started = Instant::now();
        loop {
            match self.call_once(topic, call).await {
                Err(CallError::NotTaken) if started.elapsed() < NOT_TAKEN_DEADLINE => {
                    sleep(RETRY_PAUSE).await
                }
                outcome => return outcome,
            }
        }
    }

    async fn call_once(&self, topic: &Topic, call: &Call) -> Outcome {
        let map = self.view.read().map.clone();
        let links = Vec::from_iter(map.write_routers(topic).filter_map(|router| self.link(router)));
        // Any other call would only cost the primary its copy, or be refused by the backup.
        let patience = if let Call::Post(_) = call { POST_TO_BACKUP_AFTER } else { CALL_DEADLINE };

        let mut attempts = FuturesUnordered::new();
        let mut failure = CallError::NotTaken;
        let mut has_live_router_refused = false;
        for link in &links {
            attempts.push(async move { (link, link.call(topic, call.clone()).await) });
            let asked_at = Instant::now();
            let is_last = Arc::ptr_eq(link, &links[links.len() - 1]);
            while !attempts.is_empty()
                && (is_last || link.silence().is_none() && asked_at.elapsed() < patience)
            {
                match timeout(RETRY_PAUSE, attempts.next()).await {
                    Ok(Some((_, Ok(answer)))) => return Ok(answer),
                    Ok(Some((answerer, Err(error)))) => {
                        failure = failure.max(error);
                        has_live_router_refused |= answerer.silence().is_none();
                    }
                    Ok(None) | Err(_) => {}
                }
                // A router refuses for a moment while the map changes. Trying again is then quicker
                // than waiting for the other router, if that is silent.
                let is_one_silent = links.iter().any(|link| link.silence().is_some());
                if is_last && has_live_router_refused && is_one_silent {
                    return Err(failure);
                }
            }
        }
        Err(failure)
    }
}

#[async_trait]
impl OtherRouters for Routers {
    async fn ask(&self, router: &NodeId, topic: &Topic, call: Call) -> Option<Outcome> {
        let link = self.link(router)?;
        let mut calling = pin!(link.call(topic, call));
        while link.silence().is_none() {
            if let Ok(outcome) = timeout(RETRY_PAUSE, &mut calling).await {
                return Some(outcome);
            }
        }
        None
    }
}

#[async_trait]
impl Snapshots for Routers {
    async fn snapshot(&self, topic: &Topic, older_cells: usize) -> Option<Arc<Vec<Cell>>> {
        let cells = self.copy_or_read(topic).await?;
        let Some(first) = cells.first().filter(|_| older_cells > 0) else { return Some(cells) };
        let scan = Scan::all().descending().limit(older_cells).after(&first.r#type, &first.key);
        let older = self.store.scan(topic, &scan).await.ok()?;
        Some(Arc::new(older.into_iter().rev().chain(cells.iter().cloned()).collect()))
    }
}

impl Routers {
    async fn copy_or_read(&self, topic: &Topic) -> Option<Arc<Vec<Cell>>> {
        if let Answer::Cells(cells) = self.call(topic, Call::Snapshot(true)).await.ok()? {
            return Some(cells);
        }
        let cells = Box::pin(guildhall_store::snapshot(&*self.store, topic)).await;
        cells.inspect_err(|error| tracing::debug!(%error, "a snapshot failed")).ok().map(Arc::new)
    }
}
