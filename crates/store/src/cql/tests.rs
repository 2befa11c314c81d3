//! These tests need a database. `scripts/test` starts one, or uses the one that
//! `GUILDHALL_TEST_CQL` names.

use guildhall_model::limits::MARKER_HORIZON;

use super::*;
use crate::conformance::{SHORT_HORIZON, until};

fn options(keyspace: &str) -> CqlOptions {
    let nodes =
        std::env::var("GUILDHALL_TEST_CQL").expect("run scripts/test, or set GUILDHALL_TEST_CQL");
    format!("scylla://{nodes}/{keyspace}").parse().unwrap()
}

async fn open(keyspace: &str) -> Result<Arc<Cql>> {
    Cql::open(Env::system(), &options(keyspace)).await
}

crate::conformance_tests!(
    #[ignore = "needs cassandra"]
    |horizon| {
        let options = CqlOptions { horizon, ..options("guildhall_conformance") };
        (Cql::open(Env::system(), &options).await.unwrap(), Env::system(), ())
    }
);

#[tokio::test]
#[ignore = "needs cassandra"]
async fn nodes_that_start_together_share_one_schema_and_a_newer_format_is_refused() {
    let keyspace = format!("guildhall_test_{}", Env::system().random_id());
    let stores = try_join_all((0..4).map(|_| open(&keyspace))).await.unwrap();
    let newer = Row { version: 3, value: Vec::new() };
    assert!(stores[0].swap("format", Some(2), newer.clone(), None).await.unwrap());
    assert_eq!(stores[3].record("format").await.unwrap(), Some(newer));
    let refusal = open(&keyspace).await.err().unwrap().0;
    assert_eq!(refusal, "it has data format 3, and this version of Guildhall reads formats 1 to 2");
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn format_1_is_upgraded_once_its_nodes_have_stopped_and_its_rows_are_read() {
    let keyspace = format!("guildhall_test_{}", Env::system().random_id());
    let session = connect::connect(&options(&keyspace)).await.unwrap();
    let run = async |text: &str| {
        session.query_unpaged(text.replace('$', &keyspace), ()).await.unwrap();
    };
    for statement in [
        "CREATE KEYSPACE $ WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 1}",
        "CREATE TABLE $.cells (topic text, bucket text, type text, key text, payload blob, \
         PRIMARY KEY ((topic, bucket), type, key))",
        "CREATE TABLE $.buckets (topic text, bucket text, PRIMARY KEY (topic, bucket))",
        "CREATE TABLE $.records (key text PRIMARY KEY, version bigint, value blob)",
        "INSERT INTO $.records (key, version, value) VALUES ('format', 1, 0x) IF NOT EXISTS",
        "INSERT INTO $.records (key, version, value) \
         VALUES ('cluster/', 1, textAsBlob('{\"members\": {\"old\": {}}}')) IF NOT EXISTS",
        "INSERT INTO $.records (key, version, value) \
         VALUES ('lease/old', 0, textAsBlob('{\"dead\": false}')) IF NOT EXISTS",
        "UPDATE $.cells USING TIMESTAMP 5 AND TTL 900 SET payload = 0x01000000000000000976 \
         WHERE topic = 'game/a' AND bucket = '' AND type = 't' AND key = 'k'",
    ] {
        run(statement).await;
    }

    let old_node = async {
        for version in 1.. {
            run(&format!(
                "UPDATE $.records SET version = {version} WHERE key = 'lease/old' IF EXISTS"
            ))
            .await;
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    let refusal = tokio::select! {
        outcome = open(&keyspace) => outcome.err().unwrap().0,
        () = old_node => unreachable!(),
    };
    assert!(refusal.starts_with("a node of release 0.1.0 is running on it"), "{refusal}");

    let stores = try_join_all((0..2).map(|_| open(&keyspace))).await.unwrap();
    assert_eq!(stores[0].record("format").await.unwrap().unwrap().version, 2);
    let topic = Topic::game("a");
    let stored = stores[1].scan(&topic, &Scan::all()).await.unwrap();
    assert_eq!(stored, [Cell::new("t", "k", "v", 5).expiring(9)]);
    let newer = [Cell::new("t", "k", "a", 6).expiring(8)];
    assert_eq!(stores[1].apply(&topic, &newer).await.unwrap(), newer);
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn a_bucket_is_no_longer_listed_once_its_cells_are_gone() {
    let options = CqlOptions { horizon: SHORT_HORIZON, ..options("guildhall_conformance") };
    let store = Cql::open(Env::system(), &options).await.unwrap();
    let topic = Topic::chat(&store.env.random_id());
    let now = store.env.now();
    let entry = Cell::new(format!("{now:016x}"), "", "", now).expiring(now + 5_000_000);
    store.apply(&topic, &[entry]).await.unwrap();
    let listed = async || store.buckets(&topic, "", "z").await.unwrap().len();
    assert_eq!(listed().await, 1);
    until("the bucket is gone", async || listed().await == 0).await;
}

#[test]
fn a_timeout_is_not_taken_to_mean_cassandra() {
    assert!(!schema::is_unknown_column(&ExecutionError::RequestTimeout(REQUEST_DEADLINE)));
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn markers_and_expiring_cells_get_a_ttl_that_ends_a_horizon_later() {
    let store = open("guildhall_conformance").await.unwrap();
    let topic = Topic::player(&store.env.random_id());
    let now = store.env.now();
    let expiring = Cell { expires_at: now + 1_000_000_000, ..Cell::new("a", "", "v", now) };
    let cells = [
        expiring,
        Cell::marker("b", "", 1),
        Cell::new("c", "", "v", now),
        Cell::marker("online", "", now),
    ];
    store.apply(&topic, &cells).await.unwrap();

    let query =
        "SELECT TTL(payload) FROM guildhall_conformance.cells WHERE topic = ? AND bucket = ''";
    let rows = store
        .session
        .query_unpaged(query, (topic.as_str(),))
        .await
        .unwrap()
        .into_rows_result()
        .unwrap();
    let ttls = Vec::from_iter(
        rows.rows::<(Option<i32>,)>().unwrap().map(|row| row.unwrap().0.unwrap_or(0)),
    );
    let horizon = MARKER_HORIZON.as_secs() as i32;
    assert_eq!(ttls.len(), 4);
    for (ttl, expected) in ttls.into_iter().zip([1000 + horizon, horizon, 0, 300]) {
        assert!((expected - 60..=expected + 1).contains(&ttl), "{ttl} for {expected}");
    }
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn options_that_the_database_cannot_meet_are_refused() {
    let refusal = async |options| Cql::open(Env::system(), &options).await.err().unwrap().0;
    let elsewhere = CqlOptions { datacenter: Some("moon".into()), ..options("guildhall_unmade") };
    assert!(refusal(elsewhere).await.starts_with("it has no data centre \"moon\""));
    let too_many = CqlOptions { replication_factor: Some(99), ..options("guildhall_unmade") };
    assert!(refusal(too_many).await.starts_with("a replication factor of 99 needs"));
    for url in ["cql://a/b", "scylla://a", "scylla:///b", "scylla://a/b\"c", "scylla://me:pw@a/b"] {
        assert!(url.parse::<CqlOptions>().is_err(), "{url}");
    }
    assert_eq!("scylla://a, b:1/c".parse::<CqlOptions>().unwrap().nodes, ["a:9042", "b:1"]);
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn a_write_that_loses_to_a_tombstone_is_answered_with_a_marker() {
    let store = open("guildhall_conformance").await.unwrap();
    let topic = Topic::player(&store.env.random_id());
    let delete =
        "DELETE FROM guildhall_conformance.cells USING TIMESTAMP 9 WHERE topic = ? AND bucket = ''";
    store.session.query_unpaged(delete, (topic.as_str(),)).await.unwrap();
    let winners = store.apply(&topic, &[Cell::new("t", "k", "late", 8)]).await.unwrap();
    assert_eq!(winners, [Cell::marker("t", "k", 8)]);
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn a_record_that_release_0_1_0_created_can_be_created_again_after_it_expires() {
    let store = open("guildhall_conformance").await.unwrap();
    let key = store.env.random_id();
    let insert = "INSERT INTO guildhall_conformance.records (key, version, value) \
                  VALUES (?, 1, 0x) IF NOT EXISTS USING TTL 0";
    store.session.query_unpaged(insert, (&key,)).await.unwrap();
    let row = |version| Row { version, value: vec![1] };
    assert!(!store.swap(&key, None, row(2), None).await.unwrap());
    assert!(store.swap(&key, Some(1), row(2), Some(store.env.now())).await.unwrap());

    until("the record is gone", async || store.record(&key).await.unwrap().is_none()).await;
    assert!(store.swap(&key, None, row(3), None).await.unwrap());
    assert_eq!(store.record(&key).await.unwrap(), Some(row(3)));
}

#[tokio::test]
#[ignore = "needs cassandra"]
async fn an_edit_removes_the_text_that_format_1_stored() {
    let store = open("guildhall_conformance").await.unwrap();
    let topic = Topic::chat(&Env::system().random_id());
    let now = Env::system().now();
    let message = |text, stamp| Cell::new(format!("{now:016x}"), "message", text, stamp);
    // A value without an expiry goes where format 1 put every value.
    store.apply(&topic, &[message("first", now)]).await.unwrap();
    store.apply(&topic, &[message("edited", now + 5).expiring(now + 60_000_000)]).await.unwrap();
    let query = "SELECT payload FROM guildhall_conformance.cells WHERE topic = ? ALLOW FILTERING";
    let rows = store.session.query_unpaged(query, (topic.as_str(),)).await.unwrap();
    let (stored,): (Vec<u8>,) = rows.into_rows_result().unwrap().single_row().unwrap();
    assert_eq!(stored, [payload::MARKER]);
}
