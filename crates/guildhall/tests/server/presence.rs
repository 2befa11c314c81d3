use serde_json::{Value, json};

use crate::harness::*;

fn presence(user: &User) -> String {
    values(&user.http.read(&user.token, &user.topic()))
}

fn online_changes(events: &[Value]) -> Vec<bool> {
    let updated = events.iter().filter(|event| event.get("update").is_some()).flat_map(cells);
    updated.filter(|cell| cell["type"] == "online").map(|cell| cell["deleted"] != true).collect()
}

#[test]
fn the_newest_stamp_wins_and_other_keys_stay() {
    let server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let set = |request| server.ok(&ada.token, "PresenceService/Set", request);
    let ahead = now() + 60_000_000;
    set(json!({"values": {"level": "11", "hat": "red"}, "timestamp": ahead.to_string()}));
    set(json!({"values": {"level": "late", "name": "Zoë 🎲"}, "timestamp": "5"}));
    assert_eq!(presence(&ada), "hat=red level=11 name=Zoë 🎲");
    set(json!({"values": {"level": "0"}, "remove": ["hat"]}));
    set(json!({"values": {"hat": "late"}, "timestamp": ahead}));
    assert_eq!(presence(&ada), "level=0 name=Zoë 🎲");
}

#[test]
fn a_player_is_online_until_their_last_device_has_gone() {
    let server = Server::start();
    server.game("arena");
    server.game("farm");
    let ada = server.guest("arena", "ada");
    let bob = server.guest("arena", "bob");
    ada.befriend(&bob);
    let mut watcher = bob.connect();
    let phone = ada.connect();
    let tablet = server.guest("farm", "ada").connect();
    let goes = |event: &Value| online_changes(std::slice::from_ref(event)) == [false];

    drop(phone);
    assert_eq!(online_changes(&watcher.until(goes)), [true, true, false]);
    assert!(presence(&ada).contains("=farm arena=") && ada.is_online());
    drop(tablet);
    watcher.until(goes);
    assert!(!ada.is_online());

    let events = ada.hello().until(|event| event["sync"]["topic"] == ada.topic());
    let keys = cells(events.last().unwrap()).into_iter().filter(|cell| cell["type"] == "online");
    assert_eq!(keys.count(), 2, "a third connection reuses a key");
}

#[test]
fn presence_and_connections_are_limited() {
    let server = Server::start();
    let key = server.game("arena");
    let ada = server.guest("arena", "ada");
    let bob = server.guest("arena", "bob");
    let keys = |count, value: &str| json!({"values": Value::from_iter((0..count).map(|key| (format!("{key}"), value)))});
    server.ok(&ada.token, "PresenceService/Set", keys(128, "v"));
    server.ok(&ada.token, "PresenceService/Set", keys(128, "w"));
    let too_many = "resource_exhausted: a player's presence in one game is limited to 128 keys";
    server.refuses(&ada.token, "PresenceService/Set", json!({"values": {"more": "v"}}), too_many);
    let cell = json!({"topic": ada.topic(), "type": "presence:arena", "key": "more"});
    server.refuses(&key, "TopicService/Publish", json!({"cells": [cell]}), too_many);
    server.refuses(
        &bob.token,
        "PresenceService/Set",
        keys(9, &"v".repeat(8000)),
        "resource_exhausted",
    );
    assert_eq!(presence(&bob), "");

    let _sockets = Vec::from_iter((0..32).map(|_| bob.connect()));
    assert!(bob.hello().ending().starts_with("resource_exhausted: a player is limited to 32"));
}

#[test]
fn racing_calls_cannot_exceed_the_limit_on_keys() {
    let server = Server::start();
    server.game("arena");
    let ada = &server.guest("arena", "ada");
    race((0..16).map(|racer| {
        let values = Value::from_iter((0..64).map(|key| (format!("{racer}-{key}"), "v")));
        move || ada.http.call(&ada.token, "PresenceService/Set", json!({"values": values}))
    }));
    assert_eq!(server.read(&ada.token, &ada.topic()).len(), 128);
}

#[test]
fn a_reserved_key_is_set_only_by_the_games_server() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    server.configure(json!({"reservedPresenceKeys": ["rank", "trophy:*"]}));
    for request in
        [json!({"values": {"hat": "red", "trophy:gold": "9"}}), json!({"remove": ["rank"]})]
    {
        ada.refuses("PresenceService/Set", request, "permission_denied: only the game's server");
    }
    let cell = json!({"topic": ada.topic(), "type": "presence:arena", "key": "rank", "value": "3"});
    server.ok(&key, "TopicService/Publish", json!({"cells": [cell]}));
    ada.set("ranking", "mine");
    assert_eq!(presence(&ada), "rank=3 ranking=mine");
}

#[test]
fn nothing_that_an_invisible_player_does_reaches_a_friend() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    server.game("farm");
    ada.befriend(&bob);
    ada.set("hat", "red");
    let mut watcher = bob.connect();
    let phone = ada.connect();
    ada.ok("ProfileService/UpdateSettings", json!({"invisible": true}));
    watcher.until(|event| cells(event).iter().any(|cell| cell["type"] == "seen"));
    drop(phone);
    let raw_entry = || bob.hello().until(|event| event["sync"]["topic"] == ada.topic()).pop();
    let before = raw_entry();

    let in_farm = server.guest("farm", "0");
    let sockets = [ada.connect(), in_farm.connect()];
    ada.ok("PresenceService/Set", json!({"values": {"level": "7"}, "remove": ["hat"]}));
    in_farm.team(json!({"capacity": 2, "open": true}));
    assert!(values(&server.read(&key, &ada.topic())).contains("level=7"));
    drop(sockets);
    eventually("her connections have ended", || {
        server.read(&ada.token, &ada.home()).iter().all(|cell| cell["type"] != "online")
    });
    assert!(!mentions(&bob.received(&mut watcher), &ada.id));
    assert_eq!(raw_entry(), before);

    let _phone = ada.connect();
    ada.ok("ProfileService/UpdateSettings", json!({"invisible": false}));
    eventually("she is online", || ada.is_online());
    let shown = presence(&ada);
    assert!(shown.contains("level=7") && shown.contains("capacity") && !shown.contains("hat="));
}

#[test]
fn two_quick_changes_leave_one_entry_and_no_blink() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    ada.befriend(&bob);
    ada.befriend(&cat);
    let _phone = ada.connect();
    let mut watcher = bob.connect();
    ada.set("status", "first");
    ada.set("status", "last");
    assert!(online_changes(&watcher.until_value("last")).is_empty());
    let snapshot = cat.hello().until(|event| event["sync"]["topic"] == ada.topic()).pop().unwrap();
    assert!(values(&cells(&snapshot)).ends_with("=arena status=last"));
}
