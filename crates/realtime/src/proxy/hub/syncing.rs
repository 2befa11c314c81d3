//! Turning a snapshot into the syncs of the clients that share it.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use guildhall_model::{
    Cell, CellMap, Digest, Timestamp, digest, limits::LOG_WINDOW_CELLS, link::Access,
};
use guildhall_store::window;

use super::{Hub, Read, Reading};
use crate::proxy::{client::SyncState, event::Event, expired::LeftOut, labels::Outcomes};

/// If a log's window is short, the log is read again with this many older cells.
const OLDER_CELLS_STEPS: [usize; 3] = [400, 2000, 6000];
/// A window of the usual size reaches back until it has this many live entries. Otherwise a few
/// large entries, or a run of deleted ones, would fill it.
const LIVE_ENTRIES_MIN: usize = 40;

/// Returns the size of a window that has as many live entries as it should, or as the cells have.
/// Also says whether those are enough.
fn widen_window(cells: &[Cell], log_window: usize) -> (usize, bool) {
    let wanted = if log_window == LOG_WINDOW_CELLS { LIVE_ENTRIES_MIN } else { 1 };
    let mut passed = 0;
    let entries = cells.chunk_by(|one, other| one.r#type == other.r#type).rev();
    let sizes = entries.filter_map(|entry| {
        passed += entry.len();
        entry.iter().any(|cell| !cell.deleted).then_some(passed)
    });
    let (found, size) = (1..=wanted).zip(sizes).last().unwrap_or_default();
    (size.max(log_window), found == wanted)
}

/// A snapshot as it is for all the clients with the same access, outcomes and window.
struct View<'a> {
    cells: Cow<'a, [Cell]>,
    digest: Option<Digest>,
    events: Option<Vec<Arc<Event>>>,
}

impl Hub {
    /// Handles the result of a read. `cells` is `None` if the read failed, and the read is then
    /// tried again.
    pub fn handle_snapshot(&mut self, read: Read, cells: Option<&[Cell]>, now: Timestamp) {
        let Read { topic, id, older_cells } = read;
        let Some(followed) = self.topics.get_mut(&topic) else { return };
        let Some(reading) = followed.reading.take_if(|reading| reading.id == id) else { return };
        let Reading { mut clients, held_back, .. } = *reading;
        clients
            .retain(|id| followed.followers.get(id).is_some_and(|f| f.state == SyncState::Reading));
        self.requeue_read(&topic);

        let Some(cells) = cells else {
            for id in clients {
                self.queue_read(id, &topic);
                self.clients[id].outbox.wake();
                self.suspend_if_unsure(id);
            }
            return;
        };
        let is_log = topic.is_log();
        let size = LOG_WINDOW_CELLS + older_cells;
        let next_step = OLDER_CELLS_STEPS.into_iter().find(|step| *step > older_cells);
        let next_step = next_step.filter(|_| is_log && cells.len() > size);
        let mut cells = Cow::from(if is_log { window(cells, size) } else { cells });
        if !held_back.is_empty() {
            let merged = CellMap::from_iter(cells.iter().cloned().chain(held_back.into_cells()));
            cells = merged.into_cells().into();
        }
        // This also removes expired links. A link that has expired is still followed until a sync
        // removes it here.
        let count = cells.len();
        let left_out = LeftOut::take_from(&mut cells, now);
        let reaches_expired_cells = cells.len() < count;
        let labels = self.label(&topic, &cells);
        let followed = &mut self.topics[&topic];
        followed.left_out = left_out;
        followed.subjects.add(labels.subjects);

        let mut views = BTreeMap::<(Access, Outcomes, usize), View<'_>>::new();
        for id in clients {
            let Some(followed) = self.topics.get_mut(&topic) else { return };
            let Some(follower) = followed.followers.get_mut(&id) else { continue };
            let client = &mut self.clients[id];
            let outcomes = labels.judge(&client.reader);
            follower.is_filtered |= !outcomes.is_empty();
            let log_window = if is_log { client.log_window } else { usize::MAX };
            let key = (follower.access.clone(), outcomes, log_window);
            let view = views.entry(key).or_insert_with_key(|(_, outcomes, _)| View {
                cells: labels.apply(&cells, outcomes),
                digest: None,
                events: None,
            });

            let (window_size, has_enough_entries) =
                if is_log { widen_window(&view.cells, log_window) } else { (usize::MAX, true) };
            let is_short = view.cells.len() < cells.len().min(log_window)
                || !has_enough_entries && !reaches_expired_cells;
            if let Some(step) = next_step.filter(|step| is_short && *step <= client.older_cells_max)
            {
                followed.older_cells = step.max(followed.older_cells);
                self.queue_read(id, &topic);
                continue;
            }
            if client.takes_snapshot(&topic) {
                let access = &follower.access;
                let shown = window(&view.cells, window_size);
                let make_digest =
                    || digest(topic.as_str(), shown.iter().filter(|cell| access.allows(cell)));
                if !follower.sent && client.holds(|| *view.digest.get_or_insert_with(make_digest)) {
                    client.outbox.push(Event::unchanged(&topic));
                } else {
                    let make = || self.shared_parts.share(Event::sync(&topic, shown, access));
                    for event in view.events.get_or_insert_with(make) {
                        client.outbox.push(event.clone());
                    }
                }
                follower.sent = true;
                follower.gets_updates = true;
                client.set_state(&topic, follower, SyncState::Live);
            } else {
                client.set_state(&topic, follower, SyncState::Waiting);
            }
            self.replace_links(id, &topic, &cells);
            self.advance(id);
        }
    }
}
