//! What features do with the topics that clients can follow. All of it goes through the routers.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Address, Cell, Result, Timestamp, Topic,
    peer::{self, Appended, Cells, Entry, Selection},
};
use guildhall_store::{Scan, read_all};

use super::Node;
use crate::{
    proxy::{Snapshots, alters_access},
    router::{Answer, Call, CallError},
};

/// After this long, a read goes to the store instead. A write that follows the read then still
/// finishes within a second of a router's death.
const READ_WAIT: Duration = Duration::from_millis(400);

impl Node {
    /// Writes cells to a topic. The cells must have distinct addresses. On success, they are on
    /// disk and on their way to every follower. Posting the same cells again does no harm.
    pub async fn post(&self, topic: &Topic, cells: Vec<Cell>) -> Result<()> {
        let alters_access = alters_access(&cells);
        let outcome = self.routers.call(topic, Call::Post(Cells { cells })).await;
        if alters_access {
            self.proxy.expect_update(topic);
        }
        Ok(outcome.map(drop)?)
    }

    /// Adds an entry to a log, with an id above all earlier ones. If the log already has an entry
    /// with the same retry key, that one is returned instead.
    pub async fn append(&self, log: &Topic, entry: Entry) -> Result<Appended> {
        match self.routers.call(log, Call::Append(entry)).await? {
            Answer::Appended(appended) => Ok(appended),
            _ => Err(CallError::NotTaken.into()),
        }
    }

    /// Reads the cells that a sync of the topic is made from.
    pub async fn snapshot(&self, topic: &Topic) -> Result<Arc<Vec<Cell>>> {
        Ok(self.routers.snapshot(topic, 0).await.ok_or(CallError::StoreFailed)?)
    }

    /// Reads all the cells of one type, markers included, from a topic that is not a log.
    ///
    /// It sees every acknowledged write, as a read of the store does. It is cheaper for a topic that
    /// is used often, because the router keeps a copy of the whole topic.
    pub async fn cells_of_type(&self, topic: &Topic, r#type: &str) -> Result<Vec<Cell>> {
        let selection = Selection { r#type: Some(r#type.into()), addresses: Vec::new() };
        match self.select(topic, selection).await {
            Some(cells) => Ok(cells),
            None => Ok(read_all(&*self.routers.store, topic, Scan::of_type(r#type)).await?),
        }
    }

    /// Does the same for the cells at some addresses, and returns them in the same order.
    pub async fn cells_at(
        &self,
        topic: &Topic,
        addresses: &[Address<'_>],
    ) -> Result<Vec<Option<Cell>>> {
        let owned = |(r#type, key): &Address<'_>| peer::Address {
            r#type: (*r#type).into(),
            key: (*key).into(),
        };
        let selection =
            Selection { r#type: None, addresses: addresses.iter().map(owned).collect() };
        let Some(cells) = self.select(topic, selection).await else {
            return Ok(self.routers.store.get(topic, addresses).await?);
        };
        let mut cells = cells.into_iter().peekable();
        Ok(addresses
            .iter()
            .map(|address| cells.next_if(|cell| cell.address() == *address))
            .collect())
    }

    async fn select(&self, topic: &Topic, selection: Selection) -> Option<Vec<Cell>> {
        match self.routers.call_primary(topic, Call::Read(selection), READ_WAIT).await? {
            Answer::Cells(cells) => Some(Arc::unwrap_or_clone(cells)),
            _ => None,
        }
    }

    /// Returns the stamp of the `access` cell in a player's home, or zero if it has none.
    ///
    /// The answer comes from the player's connection, and is less than a second old. It is `None` if
    /// the player is not connected to this node, or if the connection may be behind.
    pub fn access_stamp(&self, home: &Topic) -> Option<Timestamp> {
        self.proxy.access_stamp(home).filter(|_| self.is_in_touch(home))
    }

    /// Returns true if, in the same way, a link in the player's home is known to grant `topic`.
    pub fn is_linked(&self, home: &Topic, game: &str, topic: &Topic) -> bool {
        self.proxy.is_linked(home, game, topic) && self.is_in_touch(home)
    }

    fn is_in_touch(&self, topic: &Topic) -> bool {
        let holds_lease = self.view.read().holds_lease();
        holds_lease && self.routers.hears_all(topic)
    }
}
