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
    let (ada, bob) = (server.guest("arena", "ada"), server.guest("arena", "bob"));
    ada.befriend(&bob);
    let mut watcher = bob.connect();
    let (phone, tablet) = (ada.connect(), server.guest("farm", "ada").connect());
    let goes = |event: &Value| online_changes(std::slice::from_ref(event)) == [false];

    drop(phone);
    assert_eq!(online_changes(&watcher.until(goes)), [true, true, false]);
    assert!(presence(&ada).ends_with("=farm") && ada.is_online());
    drop(tablet);
    watcher.until(goes);
    assert!(!ada.is_online());

    let events = ada.hello().until(|event| event["sync"]["topic"] == ada.topic());
    assert_eq!(cells(events.last().unwrap()).len(), 2, "a third connection reuses a key");
}

#[test]
fn presence_and_connections_are_limited() {
    let server = Server::start();
    let key = server.game("arena");
    let (ada, bob) = (server.guest("arena", "ada"), server.guest("arena", "bob"));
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
