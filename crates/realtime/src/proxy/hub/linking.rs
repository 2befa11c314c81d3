//! Following and unfollowing topics, as a client's links say.

use guildhall_model::{Cell, Topic, link::Access};

use super::{ClientId, Hub, Interest};
use crate::proxy::{
    client::{Follower, Root, SyncState},
    event::Event,
    links::Links,
};

impl Hub {
    pub(super) fn merge_links(&mut self, id: ClientId, root: &Topic, cells: &[Cell]) {
        let Some(root) = self.clients[id].root(root.as_str()) else { return };
        self.clients[id].note_access(root, cells);
        if root == 0 {
            self.merge_tags(id, cells);
        }
        for cell in cells {
            let client = &mut self.clients[id];
            if let Some(topic) = client.roots[root].links.merge(cell, &client.game) {
                self.relink(id, topic);
            }
        }
        self.advance(id);
    }

    pub(super) fn replace_links(&mut self, id: ClientId, root: &Topic, cells: &[Cell]) {
        let Some(root) = self.clients[id].root(root.as_str()) else { return };
        if root == 0 {
            self.replace_tags(id, cells);
        }
        let client = &mut self.clients[id];
        client.note_access(root, cells);
        let shared = |name: &str| {
            self.topics
                .get_key_value(name)
                .map_or_else(|| Topic::trusted(name), |(topic, _)| topic.clone())
        };
        let root = &mut client.roots[root];
        let links = Links::from_snapshot(cells, &client.game, shared);
        let old = std::mem::replace(&mut root.links, links);
        root.current = true;
        let live = cells.iter().filter(|cell| !cell.deleted);
        let new = live.filter_map(|cell| Some(guildhall_model::link::target(cell)?.0));
        for topic in old.topics().chain(new) {
            self.relink(id, topic);
        }
    }

    /// Follows a topic, unfollows it or changes the client's access to it, according to the
    /// client's links.
    pub(super) fn relink(&mut self, id: ClientId, name: &str) {
        let client = &self.clients[id];
        match (client.follows_links_in(name), client.root(name)) {
            (true, None) => self.add_shared_root(id, name),
            (false, Some(root)) if client.roots[root].is_shared => {
                self.remove_shared_root(id, root)
            }
            _ => self.update_access(id, name),
        }
    }

    fn add_shared_root(&mut self, id: ClientId, name: &str) {
        self.update_access(id, name);
        let topic = Topic::trusted(name);
        let Some((client, follower)) = self.follower(id, &topic) else { return };
        follower.is_root = true;
        client.roots.push(Root::new(&topic, true));
        self.queue_read(id, &topic);
    }

    fn remove_shared_root(&mut self, id: ClientId, index: usize) {
        let root = self.clients[id].roots.remove(index);
        if let Some((_, follower)) = self.follower(id, &root.topic) {
            follower.is_root = false;
        }
        for topic in root.links.topics().chain([root.topic.as_str()]) {
            self.update_access(id, topic);
        }
    }

    fn update_access(&mut self, id: ClientId, name: &str) {
        let Some(access) = self.clients[id].access(name) else { return self.unfollow(id, name) };
        let topic = match self.topics.get_key_value(name) {
            Some((topic, _)) => topic.clone(),
            None => {
                let topic = Topic::trusted(name);
                self.interests.push_back(Interest::Subscribe(topic.clone()));
                topic
            }
        };
        let client = &mut self.clients[id];
        let followed = self.topics.entry(topic.clone()).or_default();
        if followed.followers.get(&id).is_some_and(|follower| follower.access == access) {
            return;
        }
        let is_root = client.root(name).is_some();
        let new = Follower {
            access: Access::All,
            state: SyncState::Live,
            sent: false,
            gets_updates: false,
            is_filtered: false,
            is_root,
        };
        let follower = followed.followers.entry(id).or_insert(new);
        follower.access = access;
        client.interrupt(&topic, follower);
    }

    pub(super) fn unfollow(&mut self, id: ClientId, name: &str) {
        let Some((index, topic, followed)) = self.topics.get_full_mut(name) else { return };
        let Some(mut follower) = followed.followers.remove(&id) else { return };
        let client = &mut self.clients[id];
        client.set_state(topic, &mut follower, SyncState::Live);
        // A client without roots is closing, so it is sent no `drop` event.
        if follower.sent && !client.roots.is_empty() {
            client.forget_digests();
            client.outbox.push(Event::drop(topic));
            client.outbox.wake();
        }
        if followed.followers.is_empty() {
            self.interests.push_back(Interest::Unsubscribe(topic.clone()));
            self.topics.swap_remove_index(index);
        }
    }
}
