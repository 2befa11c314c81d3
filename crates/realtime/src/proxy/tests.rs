//! These tests play out the hub's races as plain calls.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    task::{Wake, Waker},
};

use buffa::Message;
use connectrpc::CodecFormat;
use guildhall_model::{
    Cell, CellMap, Topic,
    limits::{FRAME_BYTES_MAX, NAME_BYTES_MAX, VALUE_BYTES_MAX},
    link::{self, Scope},
    names::ACCESS,
    proto::{ReplyEvent, ServerFrame, event::Kind},
};

use super::{
    Interests,
    event::Event,
    hub::{ClientId, Hub, Interest, Read},
    outbox::{SNAPSHOT_BYTES_MAX, UPDATE_BYTES_MAX},
};

const NOW: i64 = 1000;

/// A hub with a fake router and a fake store, which answer only when the test tells them to.
#[derive(Default)]
struct Rig {
    hub: Hub,
    stored: BTreeMap<Topic, CellMap>,
    subscribed: Vec<Topic>,
    reads: usize,
}

fn topic(name: &str) -> Topic {
    Topic::trusted(name)
}

fn value(value: &str, timestamp: i64) -> Cell {
    Cell::new("t", "k", value, timestamp)
}

fn link(to: &str, reason: &str, timestamp: i64) -> Cell {
    link::cell(&topic(to), reason, Some(&Scope::default()), timestamp)
}

fn unlink(to: &str, reason: &str, timestamp: i64) -> Cell {
    link::cell(&topic(to), reason, None, timestamp)
}

impl Rig {
    fn open(&mut self, home: &str) -> ClientId {
        self.hub.open(&Interests { game: "arena", roots: &[topic(home)], ..Interests::default() })
    }

    /// Opens a client whose root `home` links to `x`, and lets it read everything.
    fn follower(&mut self, home: &str) -> ClientId {
        self.post(home, link("x", "friend", 1));
        let client = self.open(home);
        self.events(client);
        client
    }

    fn store(&mut self, name: &str, cell: Cell) {
        self.stored.entry(topic(name)).or_default().merge(cell);
    }

    fn post(&mut self, name: &str, cell: Cell) {
        self.store(name, cell.clone());
        if self.subscribed.contains(&topic(name)) {
            self.hub.handle_update(&topic(name), &[cell], NOW);
        }
    }

    fn begin_read(&mut self) -> Option<(Read, Vec<Cell>)> {
        while let Some(interest) = self.hub.poll_interest() {
            match interest {
                Interest::Subscribe(topic) => {
                    self.hub.handle_subscribed(&topic);
                    self.subscribed.push(topic);
                }
                Interest::Unsubscribe(topic) => self.subscribed.retain(|other| *other != topic),
            }
        }
        let read = self.hub.poll_read()?;
        self.reads += 1;
        let cells = self.stored.get(&read.topic).cloned().unwrap_or_default().into_cells();
        Some((read, cells))
    }

    fn settle(&mut self) {
        while let Some((read, cells)) = self.begin_read() {
            self.hub.handle_snapshot(read, Some(&cells), NOW);
        }
    }

    /// Takes the queued events. Checks that both encodings agree, and that each frame is within the
    /// size limit.
    fn take(&mut self, client: ClientId) -> Vec<Kind> {
        let mut events = Vec::new();
        while let Some(frame) = self.hub.poll_frame(client, Waker::noop()) {
            let proto = frame.encode(CodecFormat::Proto);
            let json = frame.encode(CodecFormat::Json);
            assert!(proto.len().max(json.len()) < FRAME_BYTES_MAX);
            let frame = ServerFrame::decode_from_slice(&proto).unwrap();
            assert_eq!(frame, serde_json::from_slice(&json).unwrap());
            events.extend(frame.events.into_iter().map(|event| event.kind.unwrap()));
        }
        events
    }

    /// Takes the queued events, and returns their addresses in memory.
    fn take_addresses(&mut self, client: ClientId) -> Vec<usize> {
        let frames = std::iter::from_fn(|| self.hub.poll_frame(client, Waker::noop()));
        let events = frames.flat_map(|frame| frame.events);
        events.map(|event| Arc::as_ptr(&event) as usize).collect()
    }

    fn all(&mut self, client: ClientId) -> Vec<Kind> {
        let mut events = self.take(client);
        loop {
            self.settle();
            let more = self.take(client);
            if more.is_empty() {
                return events;
            }
            events.extend(more);
        }
    }

    /// Describes the events that the client gets from now on, except those of its home topic.
    fn events(&mut self, client: ClientId) -> Vec<String> {
        let values =
            |cells: Vec<Cell>| Vec::from_iter(cells.into_iter().map(|c| c.value)).join(",");
        let describe = |kind| match kind {
            Kind::Sync(sync) => format!("sync {} {}", sync.topic, values(sync.cells)),
            Kind::Update(update) => format!("update {} {}", update.topic, values(update.cells)),
            Kind::Drop(drop) => format!("drop {}", drop.topic),
            Kind::Ready(_) => "ready".into(),
            Kind::Stale(_) => "stale".into(),
            other => format!("{other:?}"),
        };
        self.all(client).into_iter().map(describe).filter(|event| !event.contains("home")).collect()
    }
}

#[test]
fn ready_follows_every_linked_snapshot_and_closing_unsubscribes() {
    let mut rig = Rig::default();
    for index in 0..200 {
        rig.post("home", link(&format!("x{index:03}"), "friend", 1));
    }
    rig.post("x199", value("a", 1));
    let client = rig.open("home");
    let events = rig.events(client);
    assert_eq!(events.len(), 201);
    assert_eq!(events[199..], ["sync x199 a", "ready"]);

    rig.hub.close(client);
    rig.settle();
    assert_eq!(rig.subscribed, []);
}

#[test]
fn nothing_is_read_before_the_router_confirms() {
    let mut rig = Rig::default();
    rig.open("home");
    assert_eq!(rig.hub.poll_interest(), Some(Interest::Subscribe(topic("home"))));
    assert!(rig.hub.poll_read().is_none());
    rig.hub.handle_subscribed(&topic("home"));
    assert!(rig.hub.poll_read().is_some());
}

#[test]
fn a_write_during_a_read_is_not_lost() {
    let mut rig = Rig::default();
    rig.post("x", value("old", 1));
    let client = rig.open("x");
    let (read, cells) = rig.begin_read().unwrap();
    rig.post("x", value("new", 2));
    rig.hub.handle_snapshot(read, Some(&cells), NOW);
    assert_eq!(rig.events(client), ["sync x new", "ready"]);
}

#[test]
fn clients_share_only_a_read_that_began_after_they_asked() {
    let mut rig = Rig::default();
    let early = [rig.open("x"), rig.open("x")];
    let (read, cells) = rig.begin_read().unwrap();
    rig.store("x", value("seen elsewhere", 1));
    let late = rig.open("x");
    rig.hub.handle_snapshot(read, Some(&cells), NOW);
    assert_eq!(rig.events(late), ["sync x seen elsewhere", "ready"]);
    assert_eq!(early.map(|client| rig.events(client)), [["sync x ", "ready"]; 2]);
    assert_eq!(rig.reads, 2);
}

#[test]
fn a_failed_read_and_a_read_across_a_gap_are_repeated() {
    let mut rig = Rig::default();
    let client = rig.open("x");
    let (read, _) = rig.begin_read().unwrap();
    rig.hub.handle_snapshot(read, None, NOW);
    let (read, cells) = rig.begin_read().unwrap();
    rig.store("x", value("missed", 1));
    rig.hub.handle_subscribed(&topic("x"));
    rig.hub.handle_snapshot(read, Some(&cells), NOW);
    assert_eq!(rig.events(client), ["sync x missed", "ready"]);
}

#[test]
fn updates_go_on_while_a_gap_is_repaired_and_the_snapshot_does_not_undo_them() {
    let mut rig = Rig::default();
    let client = rig.follower("home");
    rig.hub.handle_subscribed(&topic("x"));
    rig.post("x", value("a", 1));
    let (read, cells) = rig.begin_read().unwrap();
    rig.post("x", value("b", 2));
    rig.hub.handle_snapshot(read, Some(&cells), NOW);
    assert_eq!(rig.events(client), ["update x a", "update x b", "sync x b"]);
}

#[test]
fn a_topic_is_dropped_with_its_last_link_and_a_late_link_does_not_restore_it() {
    let mut rig = Rig::default();
    let client = rig.follower("home");
    rig.post("home", link("x", "team", 2));
    rig.post("home", unlink("x", "friend", 3));
    rig.post("x", value("a", 1));
    assert_eq!(rig.events(client), ["update x a"]);

    rig.post("home", unlink("x", "team", 4));
    rig.post("home", link("x", "team", 2));
    rig.post("home", link("x", "team", 4));
    rig.post("x", value("b", 2));
    assert_eq!(rig.events(client), ["drop x"]);
}

#[test]
fn a_missed_unlink_takes_effect_at_the_next_sync() {
    let mut rig = Rig::default();
    let client = rig.follower("home");
    rig.store("home", unlink("x", "friend", 2));
    rig.store("x", value("secret", 1));
    rig.hub.handle_subscribed(&topic("home"));
    rig.hub.handle_subscribed(&topic("x"));
    assert_eq!(rig.events(client), ["drop x"]);
}

#[test]
fn links_that_cannot_be_read_after_a_gap_grant_nothing() {
    let mut rig = Rig::default();
    let client = rig.follower("home");
    rig.store("home", unlink("x", "friend", 2));
    rig.hub.handle_subscribed(&topic("home"));
    let (read, _) = rig.begin_read().unwrap();
    rig.hub.handle_snapshot(read, None, NOW);
    rig.post("x", value("secret", 1));
    assert_eq!(rig.events(client), ["drop x"]);
}

#[test]
fn a_stale_hub_forwards_nothing_and_checks_links_before_it_resumes() {
    let mut rig = Rig::default();
    rig.post("home", link("y", "friend", 1));
    let client = rig.follower("home");
    rig.hub.set_stale(true);
    rig.store("home", unlink("x", "friend", 2));
    rig.post("x", value("secret", 1));
    rig.post("y", value("a", 1));
    assert_eq!(rig.events(client), ["stale"]);
    rig.hub.set_stale(false);
    assert_eq!(rig.events(client), ["drop x", "sync y a", "ready"]);
}

#[test]
fn a_link_can_be_limited_to_a_game_and_to_types() {
    let mut rig = Rig::default();
    let scoped = |to, game: &str, types: Option<Vec<String>>| {
        link::cell(
            &topic(to),
            "team",
            Some(&Scope { game: Some(game.into()), types, ..Scope::default() }),
            1,
        )
    };
    rig.post("home", scoped("x", "arena", Some(vec!["t".into()])));
    rig.post("home", scoped("y", "farm", None));
    rig.post("x", Cell::new("hidden", "k", "h", 1));
    let client = rig.open("home");
    let friend = rig.follower("home2");
    assert_eq!(rig.events(client), ["sync x ", "ready"]);

    rig.post("x", Cell::new("hidden", "k", "i", 2));
    rig.post("x", value("a", 1));
    assert_eq!(rig.events(client), ["update x a"]);
    assert_eq!(rig.events(friend), ["update x i", "update x a"]);

    rig.post("home", link("x", "friend", 2));
    assert_eq!(rig.events(client), ["sync x i,a"]);
    rig.post("home", unlink("x", "friend", 3));
    assert_eq!(rig.events(client), ["sync x a"]);
}

#[test]
fn a_large_snapshot_of_the_worst_text_comes_in_parts_that_fit() {
    let mut rig = Rig::default();
    let name = "\"".repeat(NAME_BYTES_MAX - 4);
    for index in 0..300 {
        let value = "\0".repeat(if index < 5 { VALUE_BYTES_MAX } else { 1 });
        let cell = Cell::new(&name, format!("{name}{index:04}"), value, i64::MAX);
        rig.post("x", Cell { expires_at: i64::MAX, ..cell });
    }
    let client = rig.open("x");
    let part = |kind| if let Kind::Sync(sync) = kind { Some(sync) } else { None };
    let parts: Vec<_> = rig.all(client).into_iter().filter_map(part).collect();
    assert_eq!(parts.iter().position(|part| !part.more), Some(parts.len() - 1));
    let cells: Vec<_> = parts.into_iter().flat_map(|part| part.cells).collect();
    assert!(cells.iter().eq(rig.stored[&topic("x")].iter()));
}

#[test]
fn a_client_that_stops_reading_is_bounded_delays_nobody_and_catches_up() {
    let mut rig = Rig::default();
    rig.post("home", link("gone", "friend", 1));
    let slow = rig.follower("home");
    let quick = rig.follower("home2");
    let padding = "p".repeat(8000);
    let reads_before = rig.reads;
    for round in 1..=1000 {
        rig.post("x", value(&format!("{round}{padding}"), round));
        assert_eq!(rig.events(quick).len(), 1);
    }
    assert_eq!(rig.reads, reads_before);
    rig.post("home", unlink("gone", "friend", 2));
    rig.post("gone", value("secret", 1));
    assert_eq!(rig.events(slow), ["drop gone".into(), format!("sync x 1000{padding}")]);
    const { assert!(UPDATE_BYTES_MAX < 1000 * 8000) };
}

#[test]
fn snapshots_wait_for_a_client_that_is_not_reading() {
    let mut rig = Rig::default();
    for index in 0..500 {
        rig.post("home", link(&format!("x{index}"), "friend", 1));
        for key in ["a", "b", "c"] {
            rig.post(&format!("x{index}"), Cell::new("t", key, "v".repeat(8000), 1));
        }
    }
    let client = rig.open("home");
    rig.settle();
    let queued = rig.take(client).len();
    assert!((2..SNAPSHOT_BYTES_MAX / 24_000 + 4).contains(&queued), "{queued}");
    assert_eq!(rig.events(client).last().unwrap(), "ready");
}

#[test]
fn a_revocation_is_noticed_from_a_snapshot_or_an_update_without_the_client_reading() {
    let mut rig = Rig::default();
    rig.post("home", Cell::new(ACCESS, "", "", 5));
    let client = rig.open("home");
    let newer_than =
        |rig: &mut Rig, after| rig.hub.client(client).poll_access(after, Waker::noop());
    rig.settle();
    assert_eq!([newer_than(&mut rig, 4), newer_than(&mut rig, 5)], [Some(5), None]);
    rig.post("home", Cell::marker(ACCESS, "", 7));
    assert_eq!(newer_than(&mut rig, 5), Some(7));
}

#[test]
fn a_digest_spares_a_topic_only_until_the_client_may_have_forgotten_it() {
    let mut rig = Rig::default();
    for name in ["same", "changed", "later"] {
        rig.store(name, value("old", 1));
    }
    let held =
        ["same", "changed", "later"].map(|name| guildhall_model::digest(name, &[value("old", 1)]));
    rig.store("changed", value("new", 2));
    rig.store("home", link("same", "friend", 1));
    rig.store("home", link("changed", "friend", 1));
    let client =
        rig.hub.open(&Interests { roots: &[topic("home")], held: &held, ..Interests::default() });
    let sent = |rig: &mut Rig| {
        let describe = |event| match event {
            Kind::Sync(sync) => Some(format!("sync {}", sync.topic)),
            Kind::Unchanged(same) => Some(format!("unchanged {}", same.topic)),
            _ => None,
        };
        Vec::from_iter(rig.all(client).into_iter().filter_map(describe))
    };
    assert_eq!(sent(&mut rig), ["sync home", "sync changed", "unchanged same"]);
    rig.post("home", link("later", "friend", 2));
    assert_eq!(sent(&mut rig), ["sync later"]);
}

#[test]
fn nothing_is_sent_between_a_revocation_and_a_new_admission() {
    let mut rig = Rig::default();
    let client = rig.follower("home");
    rig.post("home", Cell::new(ACCESS, "", "", 5));
    rig.post("x", value("private", 6));
    assert!(rig.all(client).is_empty());
    assert_eq!(rig.hub.client(client).poll_access(5, Waker::noop()), None);
    assert_eq!(rig.all(client).len(), 2);
}

#[test]
fn a_writer_that_waits_for_a_new_admission_sleeps_until_it() {
    struct Wakes(AtomicUsize);
    impl Wake for Wakes {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
    let mut rig = Rig::default();
    let wakes = Arc::new(Wakes(AtomicUsize::new(0)));
    let client = rig.follower("home");
    rig.post("home", Cell::new(ACCESS, "", "", 5));
    assert!(rig.hub.poll_frame(client, &wakes.clone().into()).is_none());
    rig.post("x", value("private", 6));
    assert_eq!(wakes.0.load(Ordering::Relaxed), 0);
    rig.hub.client(client).poll_access(5, Waker::noop());
    assert_eq!(wakes.0.load(Ordering::Relaxed), 1);
}

#[test]
fn after_going_stale_no_root_is_sent_before_the_one_that_may_end_access() {
    let mut rig = Rig::default();
    let client =
        rig.hub.open(&Interests { roots: &[topic("home"), topic("own")], ..Interests::default() });
    rig.all(client);
    rig.hub.set_stale(true);
    rig.take(client);
    rig.hub.set_stale(false);
    let home = rig.begin_read().unwrap();
    let own = rig.begin_read().unwrap();
    rig.hub.handle_snapshot(own.0, Some(&own.1), NOW);
    assert!(rig.take(client).is_empty());
    rig.hub.handle_snapshot(home.0, Some(&home.1), NOW);
    assert_eq!(rig.all(client).len(), 3, "both roots, and ready");
}

#[test]
fn an_expired_cell_is_left_out_and_still_beats_an_older_version_that_comes_late() {
    let mut rig = Rig::default();
    rig.store("x", value("expired", NOW - 2).expiring(NOW));
    let client = rig.open("x");
    assert_eq!(rig.events(client), ["sync x ", "ready"]);
    rig.post("x", value("older", NOW - 3));
    assert_eq!(rig.events(client), [""; 0]);
    rig.post("x", value("expired too", NOW - 1).expiring(NOW));
    assert_eq!(rig.events(client), ["update x "]);
    rig.post("x", value("newer", NOW));
    assert_eq!(rig.events(client), ["update x newer"]);
}

#[test]
fn stalled_readers_share_most_of_a_large_snapshot_though_it_changes_between_their_reads() {
    let mut rig = Rig::default();
    let cell =
        |key: usize, bytes, stamp| Cell::new("t", format!("{key:04}"), "v".repeat(bytes), stamp);
    (0..500).for_each(|key| rig.store("large", cell(key, 8000, 1)));
    let mut open = |changed| {
        rig.store("large", cell(changed, 1, 2));
        let client = rig.open("large");
        rig.settle();
        client
    };
    let clients = [open(10), open(11), open(300)];
    let [first, second, third] = clients.map(|client| rig.take_addresses(client));
    assert!(first.len() > 60);
    for later in [second, third] {
        assert!(later.iter().filter(|part| !first.contains(part)).count() < first.len() / 4);
    }
}

#[test]
fn replies_wait_for_the_end_of_a_sync_and_then_take_turns_with_updates() {
    let mut rig = Rig::default();
    let large = |key: usize, stamp| Cell::new("t", key.to_string(), "v".repeat(8000), stamp);
    (0..20).for_each(|key| rig.store("home", large(key, 1)));
    let client = rig.open("home");
    rig.settle();
    rig.hub.poll_frame(client, Waker::noop()).unwrap();
    (0..40).for_each(|key| rig.post("home", large(key, 2)));
    rig.hub.reply(client, (0..10).map(|_| Event::holding(ReplyEvent::default(), 50_000, None)));

    let letter = |event| match event {
        Kind::Sync(_) => 's',
        Kind::Reply(_) => 'r',
        _ => 'u',
    };
    let order = String::from_iter(rig.take(client).into_iter().map(letter));
    assert!(order.starts_with("ss") && !order.trim_start_matches('s').contains('s'), "{order}");
    assert!(order.find('r') < order.rfind('u') && order.contains("ruuuuuuur"), "{order}");
}

/// Opens a client whose home links to `room` and its shared links, which lead to `x` and `y`.
fn follower_of_shared_links(rig: &mut Rig) -> ClientId {
    let scope = Scope { follows_links: true, ..Scope::default() };
    rig.post("home", link::cell(&topic("room"), "member", Some(&scope), 1));
    rig.post("room", link("x", "team", 1));
    rig.post("room", link("y", "team", 1));
    let client = rig.open("home");
    assert_eq!(rig.events(client), ["sync room {},{}", "sync x ", "sync y ", "ready"]);
    client
}

#[test]
fn shared_links_are_followed_unless_replaced_and_end_with_the_link_to_them() {
    let mut rig = Rig::default();
    let client = follower_of_shared_links(&mut rig);
    let nothing = Scope { types: Some(Vec::new()), replaces: true, ..Scope::default() };
    rig.post("home", link::cell(&topic("x"), "team", Some(&nothing), 2));
    rig.post("room", unlink("y", "team", 2));
    rig.post("x", value("secret", 1));
    assert_eq!(rig.events(client), ["update room ", "drop y", "sync x "]);
    rig.post("home", unlink("x", "team", 3));
    assert_eq!(rig.events(client), ["sync x secret"]);
    rig.post("home", unlink("room", "member", 2));
    assert_eq!(rig.events(client), ["drop x", "drop room"]);
    assert_eq!(rig.subscribed, [topic("home")]);
}

#[test]
fn shared_links_that_cannot_be_read_after_a_gap_grant_nothing() {
    let mut rig = Rig::default();
    let client = follower_of_shared_links(&mut rig);
    rig.store("room", unlink("x", "team", 2));
    rig.hub.handle_subscribed(&topic("room"));
    let (read, _) = rig.begin_read().unwrap();
    rig.hub.handle_snapshot(read, None, NOW);
    rig.post("x", value("secret", 1));
    assert_eq!(rig.events(client), ["sync room ,{}", "drop x", "sync y "]);
}

#[test]
fn a_topic_with_shared_links_is_not_sent_while_the_link_to_it_is_in_doubt() {
    let mut rig = Rig::default();
    let client = follower_of_shared_links(&mut rig);
    rig.store("home", unlink("room", "member", 2));
    rig.store("room", value("secret", 1));
    rig.hub.handle_subscribed(&topic("room"));
    rig.hub.handle_subscribed(&topic("home"));
    assert_eq!(rig.events(client), ["drop x", "drop y", "drop room"]);
}
