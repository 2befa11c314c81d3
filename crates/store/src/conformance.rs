//! What every [`Store`] must do. Each check uses names of its own, so checks can share a store.

use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use guildhall_env::Env;
use guildhall_model::{
    Cell, Topic,
    limits::{BATCH_CELLS_MAX, LOG_WINDOW_CELLS, VALUE_BYTES_MAX},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Record, Records, Row, Scan, Store, StoreError, Stored, Wills, read_all, snapshot};

/// Declares every check as a test. `$open` gives a store, and whatever must outlive it.
#[macro_export]
macro_rules! conformance_tests {
    ($open:expr) => {
        $crate::conformance_tests!($open;
            passes_the_merge_vectors
            answers_a_losing_write_with_what_stands
            keeps_topics_and_text_apart
            scans_ranges_in_both_directions
            takes_the_largest_batch
            keeps_the_newest_of_concurrent_writes
            pages_a_log_across_long_gaps
            cuts_a_log_window_between_entries
            swaps_only_from_the_expected_version
            loses_no_concurrent_update_of_a_record
            hands_on_unfinished_wills
            keeps_a_record_for_as_long_as_its_last_write_says
        );
    };
    ($open:expr; $($check:ident)*) => {$(
        #[tokio::test]
        async fn $check() {
            let (store, _keep) = $open;
            $crate::conformance::$check(store).await;
        }
    )*};
}

fn fresh(prefix: &str) -> Topic {
    Topic::trusted(format!("{prefix}/{}", Env::system().random_id()))
}

pub async fn passes_the_merge_vectors(store: Arc<dyn Store>) {
    #[derive(Deserialize)]
    struct Vector {
        name: String,
        versions: Vec<Cell>,
        winner: usize,
    }
    let vectors: Vec<Vector> =
        serde_json::from_str(include_str!("../../../proto/merge-vectors.json")).unwrap();
    let mut checked = 0;
    for Vector { name, versions, winner } in vectors {
        // CQL breaks a tie by TTL first, and refuses stamps that lie years ahead.
        let tied = versions.iter().all(|cell| cell.timestamp == versions[0].timestamp);
        if tied && versions.iter().any(|cell| cell.expires_at != 0)
            || versions[0].timestamp > Env::system().now()
        {
            continue;
        }
        for order in [Vec::from_iter(&versions), versions.iter().rev().collect()] {
            let topic = fresh("custom/game");
            for cell in order {
                store.apply(&topic, std::slice::from_ref(cell)).await.unwrap();
            }
            let stored = store.scan(&topic, &Scan::all()).await.unwrap();
            assert_eq!(stored, [versions[winner].clone()], "{name}");
        }
        checked += 1;
    }
    assert!(checked >= 17);
}

pub async fn answers_a_losing_write_with_what_stands(store: Arc<dyn Store>) {
    let topic = fresh("custom/game");
    let standing = [Cell::new("t", "a", "new", 20), Cell::marker("t", "b", 20)];
    assert_eq!(store.apply(&topic, &standing).await.unwrap(), standing);
    assert_eq!(store.apply(&topic, &standing).await.unwrap(), standing);

    let late = ["c", "b", "a"].map(|key| Cell::new("t", key, "old", 10));
    let [a, b] = standing;
    assert_eq!(store.apply(&topic, &late).await.unwrap(), [late[0].clone(), b.clone(), a.clone()]);
    let found = store.get(&topic, &[("t", "b"), ("t", "none"), ("t", "a")]).await.unwrap();
    assert_eq!(found, [Some(b), None, Some(a)]);
}

pub async fn keeps_topics_and_text_apart(store: Arc<dyn Store>) {
    let topic = fresh("custom/game");
    let cells = [
        Cell::new("a", "", "", 1),
        Cell::new("a", "bc", "nul \0 and ' \" ;", 2),
        Cell::new("ab", "c", "日本語 🎲", 3),
        Cell::new("z", "\u{ff5e}", "", 4),
        Cell::new("z", "🎲", "", 5),
    ];
    store.apply(&topic, &cells).await.unwrap();
    for longer in [" ", "a"].map(|suffix| Topic::trusted(format!("{topic}{suffix}"))) {
        store.apply(&longer, &[Cell::new("a", "", "other", 9)]).await.unwrap();
    }
    assert_eq!(snapshot(&*store, &topic).await.unwrap(), cells);
    assert_eq!(snapshot(&*store, &fresh("custom/game")).await.unwrap(), []);
}

pub async fn scans_ranges_in_both_directions(store: Arc<dyn Store>) {
    let topic = fresh("custom/game");
    let addresses =
        [("a", "z"), ("b", ""), ("b", "x"), ("b", "x#1"), ("b", "x#2"), ("b", "x$"), ("b ", "")];
    let cells = addresses.map(|(r#type, key)| Cell::new(r#type, key, "v", 1));
    store.apply(&topic, &cells).await.unwrap();

    for (scan, range) in
        [(Scan::all(), 0..7), (Scan::of_type("b"), 1..6), (Scan::under("b", "x", b'#'), 3..5)]
    {
        for limit in [1, 2, 100] {
            let scan = scan.clone().limit(limit);
            assert_eq!(store.scan(&topic, &scan).await.unwrap().len(), limit.min(range.len()));
            assert_eq!(
                read_all(&*store, &topic, scan.clone()).await.unwrap(),
                cells[range.clone()]
            );
            let mut descending = read_all(&*store, &topic, scan.descending()).await.unwrap();
            descending.reverse();
            assert_eq!(descending, cells[range.clone()]);
        }
    }
    assert_eq!(store.scan(&topic, &Scan::of_type("a").after("c", "")).await.unwrap(), []);
}

pub async fn takes_the_largest_batch(store: Arc<dyn Store>) {
    let topic = fresh("custom/game");
    let cell = |index| {
        let value = "v".repeat(if index < 100 { VALUE_BYTES_MAX } else { 100 });
        Cell::new("t", format!("{index:04}"), value, 1)
    };
    let cells: Vec<_> = (0..BATCH_CELLS_MAX).map(cell).collect();
    assert!(store.apply(&topic, &cells).await.unwrap() == cells);
    assert!(snapshot(&*store, &topic).await.unwrap() == cells);
}

pub async fn keeps_the_newest_of_concurrent_writes(store: Arc<dyn Store>) {
    let topic = fresh("custom/game");
    let versions: Vec<_> = (0..50).map(|n| [Cell::new("t", "k", "v", n * 37 % 50 + 1)]).collect();
    let answers = try_join_all(versions.iter().map(|cells| store.apply(&topic, cells))).await;
    for (written, standing) in versions.iter().zip(answers.unwrap()) {
        assert!(!written[0].beats(&standing[0]));
    }
    assert_eq!(snapshot(&*store, &topic).await.unwrap(), [Cell::new("t", "k", "v", 50)]);
}

/// Log entries of `keys` cells each, `gap` microseconds apart.
async fn write_log(store: &dyn Store, entries: i64, keys: usize, gap: i64) -> (Topic, Vec<Cell>) {
    let topic = fresh("chat");
    let entry = |index: i64| {
        let time = 1_700_000_000_000_000 + index * gap;
        (0..keys).map(move |key| Cell::new(format!("{time:016x}"), format!("{key:03}"), "v", time))
    };
    let cells: Vec<_> = (0..entries).flat_map(entry).collect();
    assert_eq!(store.apply(&topic, &cells).await.unwrap(), cells);
    (topic, cells)
}

pub async fn pages_a_log_across_long_gaps(store: Arc<dyn Store>) {
    let (topic, mut cells) = write_log(&*store, 9, 2, 40 * 86_400_000_000).await;
    assert_eq!(snapshot(&*store, &topic).await.unwrap(), cells);
    assert_eq!(read_all(&*store, &topic, Scan::all().limit(3)).await.unwrap(), cells);
    let entry = store.scan(&topic, &Scan::of_type(&cells[4].r#type)).await.unwrap();
    assert_eq!(entry, cells[4..6]);
    let found = store.get(&topic, &[cells[17].address(), cells[0].address()]).await.unwrap();
    assert_eq!(found, [Some(cells[17].clone()), Some(cells[0].clone())]);
    cells.reverse();
    assert_eq!(read_all(&*store, &topic, Scan::all().descending().limit(3)).await.unwrap(), cells);
}

pub async fn cuts_a_log_window_between_entries(store: Arc<dyn Store>) {
    let (topic, cells) = write_log(&*store, 100, 3, 3_600_000_000).await;
    let whole_entries = LOG_WINDOW_CELLS / 3 * 3;
    assert_eq!(snapshot(&*store, &topic).await.unwrap(), cells[cells.len() - whole_entries..]);
}

pub async fn swaps_only_from_the_expected_version(store: Arc<dyn Store>) {
    let key = fresh("record").to_string();
    let row = |version| Row { version, value: vec![version as u8] };
    assert_eq!(store.record(&key).await.unwrap(), None);
    assert!(!store.swap(&key, Some(1), row(2), None).await.unwrap());
    assert!(store.swap(&key, None, row(1), None).await.unwrap());
    assert!(!store.swap(&key, None, row(2), None).await.unwrap());
    assert!(!store.swap(&key, Some(2), row(3), None).await.unwrap());
    assert_eq!(store.record(&key).await.unwrap(), Some(row(1)));

    let racers = (2..6).map(|version| store.swap(&key, Some(1), row(version), None));
    let outcomes = join_all(racers).await;
    let winner = store.record(&key).await.unwrap().unwrap();
    assert!(winner.version > 1 && winner == row(winner.version));
    for (version, outcome) in (2..).zip(outcomes) {
        // A store may say that it does not know, but must not say what is false.
        assert!(outcome.is_err() || outcome.unwrap() == (version == winner.version));
    }
}

pub async fn loses_no_concurrent_update_of_a_record(store: Arc<dyn Store>) {
    #[derive(Serialize, Deserialize)]
    struct Bits(u32);
    impl Record for Bits {
        const KIND: &'static str = "bits";
    }
    let (records, id) = (Records::new(Env::system(), store), Env::system().random_id());
    let set = |bit: u32| {
        move |bits: Option<&Bits>| Ok(Some(Bits(bits.map_or(0, |bits| bits.0) | 1 << bit)))
    };
    try_join_all((0..6).map(|bit| records.update(&id, set(bit)))).await.unwrap();
    assert_eq!(records.get::<Bits>(&id).await.unwrap().unwrap().0, 0b11_1111);
}

pub async fn hands_on_unfinished_wills(store: Arc<dyn Store>) {
    let node = Env::system().random_id();
    let wills = Wills::new(Env::system(), store.clone());
    let _held = wills.make(&node, "held".into()).await.unwrap();
    drop(wills.make(&node, "dropped".into()).await.unwrap());
    wills.make(&node, "overwritten".into()).await.unwrap().finish();
    wills.make(&node, "emptied".into()).await.unwrap().finish();
    wills.empty_finished(&node).await.unwrap();
    assert_eq!(wills.next_abandoned().await.text(), "dropped");

    let heir = Wills::new(Env::system(), store);
    let failure = async |_| Err(StoreError("failed".into()));
    assert!(heir.inherit(&node, true, failure).await.is_err());
    let executed = Mutex::new(Vec::new());
    for last_time in [false, true, true] {
        let execute = async |will| {
            executed.lock().push(will);
            Ok::<_, StoreError>(())
        };
        heir.inherit(&node, last_time, execute).await.unwrap();
    }
    assert_eq!(executed.into_inner(), ["held", "dropped", "held", "dropped"]);
}

pub async fn keeps_a_record_for_as_long_as_its_last_write_says(store: Arc<dyn Store>) {
    let (topic, cell) = (fresh("custom/game"), Cell::new("t", "k", "v", 1));
    store.apply(&topic, std::slice::from_ref(&cell)).await.unwrap();
    let tomorrow = Some(Env::system().now() + 86_400_000_000);
    let row = |version| Row { version, value: vec![1] };
    for (name, first, second) in [("kept", tomorrow, None), ("purged", None, tomorrow)] {
        let key = format!("{topic}/{name}");
        assert!(store.swap(&key, None, row(1), first).await.unwrap());
        assert!(store.swap(&key, Some(1), row(2), second).await.unwrap());
    }
    let (mut cells, mut records) = (Vec::new(), Vec::new());
    let mut visit = |stored| match stored {
        Stored::Cell { topic: found, cell } if found == topic => cells.push(cell),
        Stored::Record { key, row, purge_time } if key.starts_with(topic.as_str()) => {
            records.push((key.ends_with("purged"), purge_time.is_some(), row.version));
        }
        _ => {}
    };
    store.dump(&mut visit).await.unwrap();
    records.sort();
    assert_eq!((cells, records), (vec![cell], vec![(false, false, 2), (true, true, 2)]));
}
