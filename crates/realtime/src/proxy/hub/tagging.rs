//! What the hub does when the rules change, or a client's tags do: it syncs what may look different.

use std::sync::Arc;

use guildhall_model::{Cell, Timestamp, Topic};

use super::{ClientId, Hub};
use crate::proxy::labels::{Labeller, Labels, Retagged, Tag, TagBits};

impl Hub {
    pub fn set_labeller(&mut self, labeller: Arc<dyn Labeller>) {
        self.labeller = Some(labeller);
    }

    /// Syncs the topics that have had a cell about `subject`, for all clients or for those with a tag.
    pub fn resync_about(&mut self, subject: Tag, readers: Option<Tag>) {
        let subject = TagBits::of([subject]);
        let topics = self.topics.iter().filter(|(_, topic)| topic.subjects.may_overlap(subject));
        for topic in Vec::from_iter(topics.map(|(topic, _)| topic.clone())) {
            for id in Vec::from_iter(self.topics[&topic].followers.keys().copied()) {
                if readers.is_none_or(|tag| self.clients[id].reader.has(tag)) {
                    self.resync_for(id, &topic);
                }
            }
        }
    }

    /// Has the clients with a tag authorised again.
    pub fn check_again(&mut self, readers: Tag) {
        for (_, client) in self.clients.iter_mut().filter(|(_, client)| client.reader.has(readers))
        {
            client.check_again();
        }
    }

    pub fn give_tags(&mut self, id: ClientId, tags: &[Tag], older_cells_max: usize) {
        self.clients[id].older_cells_max = older_cells_max;
        let change = self.clients[id].reader.give(tags);
        self.resync_after(id, change);
    }

    pub(super) fn label(&self, topic: &Topic, cells: &[Cell]) -> Labels {
        self.labeller.as_ref().map(|labeller| labeller.label(topic, cells)).unwrap_or_default()
    }

    /// Takes the tags from an update to the client's first root.
    pub(super) fn merge_tags(&mut self, id: ClientId, cells: &[Cell]) {
        let mut change = Retagged::Unchanged;
        for (tag, stamp) in self.tags_from(cells) {
            change = change.max(self.clients[id].reader.learn(tag, stamp));
        }
        self.resync_after(id, change);
    }

    /// Takes the tags from a snapshot of the client's first root.
    pub(super) fn replace_tags(&mut self, id: ClientId, cells: &[Cell]) {
        let tags = self.tags_from(cells);
        let change = self.clients[id].reader.learn_all(tags);
        self.resync_after(id, change);
    }

    fn tags_from(&self, cells: &[Cell]) -> Vec<(Tag, Timestamp)> {
        let Some(labeller) = &self.labeller else { return Vec::new() };
        cells.iter().filter_map(|cell| Some((labeller.tag_from(cell)?, cell.timestamp))).collect()
    }

    /// Only logs are synced. The tags that can change must therefore hide nothing lasting elsewhere.
    fn resync_after(&mut self, id: ClientId, change: Retagged) {
        if change == Retagged::Unchanged {
            return;
        }
        let linked = self.clients[id].roots.iter().flat_map(|root| root.links.logs());
        for log in Vec::from_iter(linked.cloned()) {
            let Some((_, follower)) = self.follower(id, &log) else { continue };
            if follower.sent && (follower.is_filtered || change == Retagged::Restricted) {
                self.resync_for(id, &log);
            }
        }
    }
}
