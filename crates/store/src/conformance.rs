//! Every [`Store`] must pass these checks. Each check uses its own topics and keys, so the checks
//! can share a store.

use std::{sync::Arc, time::Duration};

use futures::future::{join_all, try_join_all};
use guildhall_env::Env;
use guildhall_model::{
    Cell, Topic,
    limits::{BATCH_CELLS_MAX, LOG_WINDOW_CELLS, VALUE_BYTES_MAX},
    micros,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{
    Horizon, Record, Records, Row, Scan, Store, StoreError, Stored, Wills, read_all, snapshot,
    window,
};

/// This horizon is short enough that a test can wait for it to pass.
pub const SHORT_HORIZON: Horizon = Horizon(Duration::from_secs(1));

/// Declares every check as a test. `$open` is given a horizon. It returns a store, an [`Env`] with
/// that store's clock, and whatever must outlive the store.
#[macro_export]
macro_rules! conformance_tests {
    ($(#[$attribute:meta])? |$horizon:ident| $open:expr) => {
        $crate::conformance_tests!(@each [$(#[$attribute])?] $horizon $open;
            passes_the_merge_vectors()
            merges_every_kind_of_tie()
            answers_a_losing_write_with_what_stands()
            keeps_topics_and_text_apart()
            scans_ranges_in_both_directions()
            takes_the_largest_batch()
            keeps_the_newest_of_concurrent_writes()
            pages_a_log_across_long_gaps()
            cuts_a_log_window_between_entries()
            swaps_only_from_the_expected_version()
            loses_no_concurrent_update_of_a_record()
            hands_on_unfinished_wills()
            keeps_a_record_for_as_long_as_its_last_write_says(as_time_passes)
            creates_a_record_again_after_it_has_expired(as_time_passes)
            forgets_dead_cells_and_brings_back_nothing_older(as_time_passes)
            keeps_a_logs_bucket_for_its_longest_lived_entry(as_time_passes)
        );
    };
    (@each $attributes:tt $horizon:ident $open:expr; $($check:ident($($timed:ident)?))*) => {
        $($crate::conformance_tests!(@one $attributes $horizon $open; $check $($timed)?);)*
    };
    (@one [$($attributes:tt)*] $horizon:ident $open:expr; $check:ident) => {
        #[tokio::test]
        $($attributes)*
        async fn $check() {
            let $horizon = $crate::Horizon::default();
            let (store, _, _keep) = $open;
            $crate::conformance::$check(store).await;
        }
    };
    (@one [$($attributes:tt)*] $horizon:ident $open:expr; $check:ident as_time_passes) => {
        #[tokio::test]
        $($attributes)*
        async fn $check() {
            let $horizon = $crate::conformance::SHORT_HORIZON;
            let (store, env, _keep) = $open;
            $crate::conformance::$check(store, env).await;
        }
    };
}

/// Waits until `condition` holds, for example until a store has purged something. Panics after 90
/// seconds.
pub async fn until(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let outcome = tokio::time::timeout(Duration::from_secs(90), waiting).await;
    assert!(outcome.is_ok(), "gave up waiting until {what}");
}

fn unique_topic(prefix: &str) -> Topic {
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
    assert!(!vectors.is_empty());
    for Vector { name, versions, winner } in vectors {
        for order in [Vec::from_iter(&versions), versions.iter().rev().collect()] {
            let topic = unique_topic("custom/game");
            for cell in order {
                store.apply(&topic, std::slice::from_ref(cell)).await.unwrap();
            }
            let stored = store.scan(&topic, &Scan::all()).await.unwrap();
            assert_eq!(stored, [versions[winner].clone()], "{name}");
        }
    }
}

/// Merges every pair of versions from among markers, permanent values and expiring values. The two
/// timestamps are equal or differ by one.
pub async fn merges_every_kind_of_tie(store: Arc<dyn Store>) {
    let soon = 1_900_000_000_000_000;
    let later = 2_000_000_000_000_000;
    let mut versions = Vec::new();
    for timestamp in [5, 6] {
        versions.push(Cell::marker("", "", timestamp));
        for (value, expiry) in [("a", 0), ("a", later), ("b", 0), ("b", soon), ("b", later)] {
            versions.push(Cell::new("", "", value, timestamp).expiring(expiry));
        }
    }
    let mut firsts = Vec::new();
    let mut seconds = Vec::new();
    let mut winners = Vec::new();
    for first in &versions {
        for second in &versions {
            let r#type = format!("{:016x}", winners.len());
            let named = |cell: &Cell| Cell { r#type: r#type.clone(), ..cell.clone() };
            firsts.push(named(first));
            seconds.push(named(second));
            winners.push(named(if second.beats(first) { second } else { first }));
        }
    }
    for topic in [unique_topic("custom/game"), unique_topic("chat")] {
        store.apply(&topic, &firsts).await.unwrap();
        assert_eq!(store.apply(&topic, &seconds).await.unwrap(), winners);
        assert_eq!(store.scan(&topic, &Scan::all()).await.unwrap(), winners);
    }
}

pub async fn answers_a_losing_write_with_what_stands(store: Arc<dyn Store>) {
    let topic = unique_topic("custom/game");
    let newer = [Cell::new("t", "a", "new", 20), Cell::marker("t", "b", 20)];
    assert_eq!(store.apply(&topic, &newer).await.unwrap(), newer);
    assert_eq!(store.apply(&topic, &newer).await.unwrap(), newer);

    let late = ["c", "b", "a"].map(|key| Cell::new("t", key, "old", 10));
    let [a, b] = newer;
    assert_eq!(store.apply(&topic, &late).await.unwrap(), [late[0].clone(), b.clone(), a.clone()]);
    let found = store.get(&topic, &[("t", "b"), ("t", "none"), ("t", "a")]).await.unwrap();
    assert_eq!(found, [Some(b), None, Some(a)]);
}

pub async fn keeps_topics_and_text_apart(store: Arc<dyn Store>) {
    let topic = unique_topic("custom/game");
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
    assert_eq!(snapshot(&*store, &unique_topic("custom/game")).await.unwrap(), []);
}

pub async fn scans_ranges_in_both_directions(store: Arc<dyn Store>) {
    let topic = unique_topic("custom/game");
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
    let topic = unique_topic("custom/game");
    let cell = |index| {
        let value = "v".repeat(if index < 100 { VALUE_BYTES_MAX } else { 100 });
        Cell::new("t", format!("{index:04}"), value, 1)
    };
    let cells: Vec<_> = (0..BATCH_CELLS_MAX).map(cell).collect();
    assert!(store.apply(&topic, &cells).await.unwrap() == cells);
    assert!(snapshot(&*store, &topic).await.unwrap() == cells);
}

pub async fn keeps_the_newest_of_concurrent_writes(store: Arc<dyn Store>) {
    let topic = unique_topic("custom/game");
    let versions: Vec<_> = (0..50).map(|n| [Cell::new("t", "k", "v", n * 37 % 50 + 1)]).collect();
    let answers = try_join_all(versions.iter().map(|cells| store.apply(&topic, cells))).await;
    for (written, winners) in versions.iter().zip(answers.unwrap()) {
        assert!(!written[0].beats(&winners[0]));
    }
    assert_eq!(snapshot(&*store, &topic).await.unwrap(), [Cell::new("t", "k", "v", 50)]);
}

/// Writes a new log. Each entry has `keys` cells, and the entries are `gap` microseconds apart.
async fn write_log(store: &dyn Store, entries: i64, keys: usize, gap: i64) -> (Topic, Vec<Cell>) {
    let topic = unique_topic("chat");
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
    let newest = snapshot(&*store, &topic).await.unwrap();
    assert_eq!(*window(&newest, LOG_WINDOW_CELLS), cells[cells.len() - whole_entries..]);
}

pub async fn swaps_only_from_the_expected_version(store: Arc<dyn Store>) {
    let key = unique_topic("record").to_string();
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
        // A store may report that the outcome is unknown, but it must not report a wrong outcome.
        assert!(outcome.is_err() || outcome.unwrap() == (version == winner.version));
    }
}

pub async fn loses_no_concurrent_update_of_a_record(store: Arc<dyn Store>) {
    #[derive(Serialize, Deserialize)]
    struct Bits(u32);
    impl Record for Bits {
        const KIND: &'static str = "bits";
    }
    let records = Records::new(Env::system(), store);
    let id = Env::system().random_id();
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

    let survivor = Wills::new(Env::system(), store);
    let failure = async |_| Err(StoreError("failed".into()));
    assert!(survivor.run_shard(&node, 0, true, failure).await.is_err());
    let executed = Mutex::new(Vec::new());
    for (is_last_pass, are_gone) in [(false, false), (true, true), (true, true)] {
        let execute = async |will| {
            executed.lock().push(will);
            Ok::<_, StoreError>(())
        };
        for shard in 0..crate::WILL_SHARDS {
            survivor.run_shard(&node, shard, is_last_pass, &execute).await.unwrap();
        }
        assert_eq!(survivor.are_all_gone(&node).await.unwrap(), are_gone);
    }
    assert_eq!(executed.into_inner(), ["held", "dropped", "held", "dropped"]);
}

pub async fn keeps_a_record_for_as_long_as_its_last_write_says(store: Arc<dyn Store>, env: Env) {
    let topic = unique_topic("custom/game");
    let cell = Cell::new("t", "k", "v", 1);
    store.apply(&topic, std::slice::from_ref(&cell)).await.unwrap();
    let tomorrow = Some(env.now() + 86_400_000_000);
    let row = |version| Row { version, value: vec![1] };
    for (name, first, second) in [("kept", tomorrow, None), ("purged", None, tomorrow)] {
        let key = format!("{topic}/{name}");
        assert!(store.swap(&key, None, row(1), first).await.unwrap());
        assert!(store.swap(&key, Some(1), row(2), second).await.unwrap());
    }
    let mut cells = Vec::new();
    let mut records = Vec::new();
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

pub async fn creates_a_record_again_after_it_has_expired(store: Arc<dyn Store>, env: Env) {
    let row = |version| Row { version, value: vec![1] };
    let soon = || Some(env.now() + micros(SHORT_HORIZON.0));
    let [created_expiring, updated_to_expire] =
        [(); 2].map(|()| unique_topic("record").to_string());
    assert!(store.swap(&updated_to_expire, None, row(1), None).await.unwrap());
    assert!(store.swap(&updated_to_expire, Some(1), row(2), soon()).await.unwrap());
    assert!(store.swap(&created_expiring, None, row(2), soon()).await.unwrap());
    for key in [&created_expiring, &updated_to_expire] {
        until("the record is gone", async || store.record(key).await.unwrap().is_none()).await;
        assert!(!store.swap(key, Some(2), row(3), None).await.unwrap());
        assert!(store.swap(key, None, row(3), None).await.unwrap());
        assert!(!store.swap(key, None, row(4), None).await.unwrap());
        assert_eq!(store.record(key).await.unwrap(), Some(row(3)));
    }
}

pub async fn forgets_dead_cells_and_brings_back_nothing_older(store: Arc<dyn Store>, env: Env) {
    let topic = unique_topic("custom/game");
    let now = env.now();
    let lasting = |key: &str, timestamp| Cell::new("t", key, "lasting", timestamp);
    let long_lived = |key: &str| lasting(key, now).expiring(now + 86_400_000_000);
    let expired = |key: &str| Cell::new("t", key, "expired", now + 1).expiring(now + 2);
    let marker = |key: &str, timestamp| Cell::marker("t", key, timestamp);
    let histories = [
        (lasting("a", now), marker("a", now)),
        (lasting("b", now), expired("b")),
        (long_lived("c"), marker("c", now)),
        (long_lived("d"), marker("d", now + 1)),
        (long_lived("e"), expired("e")),
        (expired("kept"), lasting("kept", now + 2)),
    ];
    let (older, newer): (Vec<_>, Vec<_>) = histories.into_iter().unzip();
    store.apply(&topic, &older).await.unwrap();
    store.apply(&topic, &newer).await.unwrap();
    let stored = async || store.scan(&topic, &Scan::all()).await.unwrap();
    until("only one cell is left", async || stored().await == [lasting("kept", now + 2)]).await;

    let again = Vec::from_iter(older.iter().map(|cell| lasting(&cell.key, now + 3)));
    assert_eq!(store.apply(&topic, &again).await.unwrap(), again);
    assert_eq!(stored().await, again);
}

pub async fn keeps_a_logs_bucket_for_its_longest_lived_entry(store: Arc<dyn Store>, env: Env) {
    let now = env.now();
    let entry = |key: &str, expiry| Cell::new(format!("{now:016x}"), key, "", now).expiring(expiry);
    let stored = async |topic| store.scan(topic, &Scan::all()).await.unwrap();
    let [emptied, expiring, lasting] = [(); 3].map(|()| unique_topic("chat"));
    let kept = [(&expiring, entry("kept", now + 86_400_000_000)), (&lasting, entry("kept", 0))];
    for (topic, cell) in &kept {
        store.apply(topic, std::slice::from_ref(cell)).await.unwrap();
        store.apply(topic, &[entry("brief", now)]).await.unwrap();
    }
    // This entry lives longer than the brief entries. It also lives longer than their buckets would
    // stay listed if only the brief entries counted.
    let last = entry("last", env.now() + 3 * micros(SHORT_HORIZON.0));
    store.apply(&emptied, &[last]).await.unwrap();
    until("the last entry is gone", async || stored(&emptied).await.is_empty()).await;

    store.apply(&emptied, &[kept[0].1.clone()]).await.unwrap();
    assert_eq!(stored(&emptied).await, [kept[0].1.clone()]);
    for (topic, cell) in kept {
        assert_eq!(stored(topic).await, [cell]);
    }
}
