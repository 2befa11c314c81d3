//! `/metrics`, and the dashboard and alerts in `deploy/` that read it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::harness::*;

const KEYWORDS: [&str; 7] = ["and", "by", "offset", "on", "or", "sum", "unless"];
const ADDED_BY_PROMETHEUS: [&str; 3] = ["instance", "job", "up"];

#[test]
fn metrics_count_what_happens_and_only_the_admin_listener_has_them() {
    let server = Server::start();
    server.game("arena");
    let swaps = r#"guildhall_store_operations_total{operation="swap"}"#;
    let swaps_before = server.metric_sum(swaps);
    let socket = server.guest("arena", "ada").connect();
    assert_eq!(server.metric_sum("guildhall_streams "), 1.0);
    assert!(server.metric_sum(r#"guildhall_sockets{listener="public"}"#) >= 1.0);
    drop(socket);
    server.refuses("", "FriendService/List", json!({}), "unauthenticated");

    // Something may be counted just after the client has seen it.
    for (series, expected) in [
        ("guildhall_ready ", 1.0),
        ("guildhall_streams ", 0.0),
        ("guildhall_streams_ended_total{", 1.0),
        (r#"guildhall_calls_total{code="ok",method="AccountService/SignInGuest"}"#, 1.0),
        (r#"guildhall_calls_total{code="unauthenticated",method="FriendService/List"}"#, 1.0),
        (r#"guildhall_call_seconds_count{service="AccountService"}"#, 1.0),
    ] {
        eventually(&format!("{series} is {expected}"), || server.metric_sum(series) == expected);
    }
    assert!(server.metric_sum(swaps) > swaps_before);
    assert!(server.metric_sum("guildhall_proxy_snapshots_total ") > 0.0);

    let (status, body) = fetch(&server.public);
    assert!((400..500).contains(&status) && !body.contains("guildhall_"), "{status} {body}");
}

#[test]
fn the_dashboard_and_alerts_use_only_what_is_exported() {
    let metrics = scrape(&Server::start());
    let mut labels: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for line in metrics.lines().filter(|line| !line.starts_with('#')) {
        let series = names(line.rsplit_once(' ').unwrap().0);
        labels.entry(series[0]).or_default().extend(&series[1..]);
    }
    for query in [dashboard_queries(), alert_queries()].concat() {
        let used = names(&query);
        assert!(!used.is_empty(), "{query}");
        let is_label = |name: &str| {
            used.iter().filter_map(|metric| labels.get(*metric)).any(|known| known.contains(name))
        };
        for &name in &used {
            let is_known = labels.contains_key(name)
                || is_label(name)
                || ADDED_BY_PROMETHEUS.contains(&name)
                || (name.starts_with("process_") && !cfg!(target_os = "linux"));
            assert!(is_known, "{name} is not exported: {query}");
        }
    }
}

#[test]
fn the_dashboard_shows_every_metric() {
    let metrics = scrape(&Server::start());
    let queries = dashboard_queries();
    let used = queries.iter().flat_map(|query| names(query));
    let shown = BTreeSet::from_iter(used.map(|name| name.trim_end_matches("_bucket")));
    let types = metrics.lines().filter_map(|line| line.strip_prefix("# TYPE "));
    let families = types.map(|line| line.split_once(' ').unwrap().0);
    let ours = |name: &&str| name.starts_with("guildhall_");
    assert_eq!(
        BTreeSet::from_iter(families.filter(ours)),
        BTreeSet::from_iter(shown.into_iter().filter(ours))
    );
}

fn fetch(listener: &Http) -> (u16, String) {
    let mut reply = listener.agent.get(listener.url() + "/metrics").call().unwrap();
    (reply.status().as_u16(), reply.body_mut().read_to_string().unwrap())
}

fn scrape(server: &Server) -> String {
    let (status, body) = fetch(&server.admin);
    assert_eq!(status, 200, "{body}");
    body
}

fn dashboard_queries() -> Vec<String> {
    let dashboard: Value = serde_json::from_str(&page("deploy/dashboard.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap();
    let targets = panels.iter().filter_map(|panel| panel["targets"].as_array()).flatten();
    let variables = dashboard["templating"]["list"].as_array().unwrap();
    let variables = variables.iter().filter(|variable| variable["type"] == "query");
    let queries = targets.map(|target| string(&target["expr"]));
    queries.chain(variables.map(|variable| string(&variable["query"]))).collect()
}

fn alert_queries() -> Vec<String> {
    let rules = page("deploy/alerts.yml");
    let queries = rules.lines().filter_map(|line| line.trim().strip_prefix("expr: "));
    let queries = Vec::from_iter(queries.map(String::from));
    assert_eq!(queries.len(), rules.matches("- alert: ").count());
    queries
}

/// The names of metrics and labels: words outside quotes, but for functions, keywords and variables.
fn names(query: &str) -> Vec<&str> {
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$';
    let words = query.split('"').step_by(2).flat_map(|part| part.split_inclusive(is_break));
    words
        .filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()) && !word.ends_with('('))
        .map(|word| word.trim_end_matches(is_break))
        .filter(|word| !KEYWORDS.contains(word))
        .collect()
}
