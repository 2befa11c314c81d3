use guildhall_model::proto::{DropEvent, ReadyEvent, UpdateEvent};

use super::*;

const TOPIC: &str = "custom/arena/x";

fn sync(topic: &str, cells: &[Cell], more: bool) -> Kind {
    SyncEvent { topic: topic.into(), cells: cells.to_vec(), more }.into()
}

fn update(topic: &str, cells: &[Cell]) -> Kind {
    UpdateEvent { topic: topic.into(), cells: cells.to_vec() }.into()
}

fn describe(changes: Changes) -> Vec<String> {
    let describe = |change| match change {
        Change::Cell { key, value, .. } => format!("{key}={}", value.unwrap_or("-".into())),
        Change::Online { player_id, online } => format!("{player_id} online {online}"),
        Change::Dropped { topic } => format!("dropped {topic}"),
        Change::Whereabouts { player_id } => format!("{player_id} moved"),
        other => format!("{other:?}"),
    };
    changes.into_iter().map(describe).collect()
}

fn apply(replica: &mut Replica, event: impl Into<Kind>) -> Vec<String> {
    let mut changes = Changes::new();
    replica.apply(event.into(), &mut changes);
    describe(changes)
}

#[test]
fn a_snapshot_replaces_once_it_is_whole_and_only_differences_show() {
    let replica = &mut Replica::default();
    let cell = |key, value| Cell::new("t", key, value, 1);
    apply(replica, sync(TOPIC, &[cell("gone", "1"), cell("same", "1")], false));
    assert!(apply(replica, sync(TOPIC, &[cell("cut off", "1")], true)).is_empty());
    replica.disconnect();
    assert!(apply(replica, sync(TOPIC, &[cell("new", "2")], true)).is_empty());
    assert_eq!(replica.value(TOPIC, "t", "gone"), Some("1"));
    assert_eq!(apply(replica, sync(TOPIC, &[cell("same", "1")], false)), ["gone=-", "new=2"]);
}

#[test]
fn late_and_repeated_updates_change_nothing() {
    let replica = &mut Replica::default();
    apply(replica, sync(TOPIC, &[Cell::marker("t", "a", 5), Cell::new("t", "b", "1", 5)], false));
    let late = [Cell::new("t", "a", "old", 4), Cell::new("t", "b", "1", 5)];
    assert!(apply(replica, update(TOPIC, &late)).is_empty());
    assert_eq!(apply(replica, update(TOPIC, &[Cell::marker("t", "b", 5)])), ["b=-"]);
    apply(replica, DropEvent { topic: TOPIC.into() });
    assert!(apply(replica, update(TOPIC, &late)).is_empty());
}

#[test]
fn ready_forgets_what_the_new_connection_did_not_mention() {
    let replica = &mut Replica::default();
    apply(replica, sync("player/p", &[Cell::new(ONLINE, "c", "arena", 1)], false));
    apply(replica, sync(TOPIC, &[], false));
    replica.disconnect();
    apply(replica, sync(TOPIC, &[], false));
    assert_eq!(
        apply(replica, ReadyEvent {}),
        ["p moved", "p online false", "dropped player/p", "Ready"]
    );
    assert_eq!(Vec::from_iter(replica.topics()), [TOPIC]);
}

#[test]
fn a_player_is_online_until_their_last_connection_goes() {
    let replica = &mut Replica::default();
    let keys = ["a", "b"].map(|key| Cell::new(ONLINE, key, "arena", 1));
    assert_eq!(
        apply(replica, sync("player/p", &keys, false)),
        ["p moved", "p moved", "p online true"]
    );
    assert_eq!(apply(replica, update("player/p", &[Cell::marker(ONLINE, "a", 1)])), ["p moved"]);
    assert_eq!(
        apply(replica, update("player/p", &[Cell::marker(ONLINE, "b", 1)])),
        ["p moved", "p online false"]
    );
}

#[test]
fn a_value_expires_once_and_then_counts_as_a_marker() {
    let replica = &mut Replica::default();
    let expiring = |key| Cell { expires_at: 100, ..Cell::new("t", key, "v", 5) };
    apply(replica, sync(TOPIC, &[expiring("a"), expiring("renewed")], false));
    apply(replica, update(TOPIC, &[Cell::new("t", "renewed", "v", 6)]));
    let mut changes = Changes::new();
    replica.advance(99, &mut changes);
    assert_eq!(replica.value(TOPIC, "t", "a"), Some("v"));
    replica.advance(100, &mut changes);
    replica.advance(101, &mut changes);
    assert_eq!(describe(changes), ["a=-"]);
    assert!(apply(replica, update(TOPIC, &[Cell::new("t", "a", "older", 4)])).is_empty());

    replica.advance(3 * micros(MARKER_HORIZON), &mut Changes::new());
    assert_eq!(replica.versions(TOPIC).unwrap().iter().count(), 1);
}

#[test]
fn putting_an_expiry_off_again_and_again_costs_no_memory() {
    let replica = &mut Replica::default();
    apply(replica, sync(TOPIC, &[], false));
    for time in 1..100 {
        apply(
            replica,
            update(TOPIC, &[Cell { expires_at: 1000 + time, ..Cell::new("t", "k", "v", time) }]),
        );
    }
    replica.advance(1050, &mut Changes::new());
    assert_eq!(Vec::from_iter(&replica.expiries), [&(1099, TOPIC.into())]);
    apply(replica, DropEvent { topic: TOPIC.into() });
    assert!(replica.expiries.is_empty());
}
