//! These need a database: `scripts/test` starts one, or takes `GUILDHALL_TEST_CQL`.

use guildhall_model::limits::MARKER_HORIZON;

use super::*;

fn options(keyspace: &str) -> CqlOptions {
    let nodes =
        std::env::var("GUILDHALL_TEST_CQL").expect("run scripts/test, or set GUILDHALL_TEST_CQL");
    format!("scylla://{nodes}/{keyspace}").parse().unwrap()
}

async fn open(keyspace: &str) -> Result<Arc<Cql>> {
    Cql::open(Env::system(), &options(keyspace)).await
}

crate::conformance_tests!((open("guildhall_conformance").await.unwrap(), ()));

#[tokio::test]
async fn nodes_that_start_together_share_one_schema_and_a_newer_format_is_refused() {
    let keyspace = format!("guildhall_test_{}", Env::system().random_id());
    let stores = try_join_all((0..4).map(|_| open(&keyspace))).await.unwrap();
    let newer = Row { version: 2, value: Vec::new() };
    assert!(stores[0].swap("format", Some(1), newer.clone(), None).await.unwrap());
    assert_eq!(stores[3].record("format").await.unwrap(), Some(newer));
    let refusal = open(&keyspace).await.err().unwrap().0;
    assert_eq!(refusal, "it has data format 2, and this version of Guildhall reads format 1");
}

#[tokio::test]
async fn markers_and_expiring_cells_get_a_ttl_that_ends_a_horizon_later() {
    let store = open("guildhall_conformance").await.unwrap();
    let (topic, now) = (Topic::player(&store.env.random_id()), store.env.now());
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
async fn a_write_that_loses_to_a_tombstone_is_answered_with_a_marker() {
    let store = open("guildhall_conformance").await.unwrap();
    let topic = Topic::player(&store.env.random_id());
    let delete =
        "DELETE FROM guildhall_conformance.cells USING TIMESTAMP 9 WHERE topic = ? AND bucket = ''";
    store.session.query_unpaged(delete, (topic.as_str(),)).await.unwrap();
    let standing = store.apply(&topic, &[Cell::new("t", "k", "late", 8)]).await.unwrap();
    assert_eq!(standing, [Cell::marker("t", "k", 8)]);
}

#[tokio::test]
async fn a_record_that_release_0_1_0_created_can_be_created_again_after_it_expires() {
    let store = open("guildhall_conformance").await.unwrap();
    let key = store.env.random_id();
    let insert = "INSERT INTO guildhall_conformance.records (key, version, value) \
                  VALUES (?, 1, 0x) IF NOT EXISTS USING TTL 0";
    store.session.query_unpaged(insert, (&key,)).await.unwrap();
    let row = |version| Row { version, value: vec![1] };
    assert!(!store.swap(&key, None, row(2), None).await.unwrap());
    assert!(store.swap(&key, Some(1), row(2), Some(store.env.now())).await.unwrap());

    let expiry = async {
        while store.record(&key).await.unwrap().is_some() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(Duration::from_secs(60), expiry).await.unwrap();
    assert!(store.swap(&key, None, row(3), None).await.unwrap());
    assert_eq!(store.record(&key).await.unwrap(), Some(row(3)));
}
