use serde_json::json;

use crate::harness::*;

const LOBBY: &str = "custom/arena/lobby";

#[test]
fn a_linked_player_follows_a_topic_in_that_game_until_unlinked() {
    let server = Server::start();
    let key = server.game("arena");
    server.game("farm");
    let ada = server.guest("arena", "ada");
    let elsewhere = server.guest("farm", "ada");
    let mut socket = ada.connect();
    let mut other_game = elsewhere.connect();
    let link = json!({"playerId": ada.id, "topic": LOBBY});
    let read = json!({"topic": LOBBY});
    server.publish(&key, LOBBY, "map", "before");
    server.ok(
        &key,
        "TopicService/Link",
        json!({"playerId": ada.id, "topic": format!("{LOBBY}#game")}),
    );
    server.refuses(&ada.token, "TopicService/Read", read.clone(), "permission_denied");

    server.ok(&key, "TopicService/Link", link.clone());
    socket.until_value("before");
    server.publish(&key, LOBBY, "map", "during");
    socket.until_value("during");
    assert_eq!(values(&server.read(&ada.token, LOBBY)), "map=during");
    server.refuses(&elsewhere.token, "TopicService/Read", read.clone(), "permission_denied");

    server.ok(&key, "TopicService/Unlink", link);
    server.publish(&key, LOBBY, "map", "after");
    let events = ada.received(&mut socket);
    assert!(events.contains(&json!({"drop": {"topic": LOBBY}})) && !mentions(&events, "after"));
    server.refuses(&ada.token, "TopicService/Read", read, "permission_denied");
    assert!(!mentions(&elsewhere.received(&mut other_game), "\"map\""));
}

#[test]
fn all_of_a_games_players_follow_its_topic_and_those_it_opens() {
    let server = Server::start();
    let key = server.game("arena");
    let ada = server.guest("arena", "ada");
    let mut socket = ada.connect();
    server.publish(&key, "game/arena", "news", "hello");
    socket.until_value("hello");
    server.publish(&key, LOBBY, "map", "desert");
    server.ok(&key, "TopicService/Open", json!({"topic": LOBBY}));
    socket.until_value("desert");
    assert_eq!(values(&server.read(&server.guest("arena", "bob").token, LOBBY)), "map=desert");
    server.ok(&key, "TopicService/Close", json!({"topic": LOBBY}));
    socket.until(|event| event["drop"]["topic"] == LOBBY);
}

#[test]
fn a_server_key_reaches_only_its_own_game_and_players() {
    let server = Server::start();
    let key = server.game("arena");
    server.game("farm");
    let ours = server.guest("arena", "ada");
    let theirs = server.guest("farm", "bob");
    server.guest("farm", "ada").set("crop", "private");
    let refused = |method, request| server.refuses(&key, method, request, "permission_denied");
    for (topic, r#type) in [
        ("custom/farm/x", "t"),
        ("game/farm", "t"),
        ("game/arena", "link"),
        (&ours.home(), "link"),
        (&ours.topic(), "online"),
        (&ours.topic(), "presence:farm"),
        (&theirs.topic(), "presence:arena"),
    ] {
        let cells = json!([{"topic": LOBBY, "type": "t"}, {"topic": topic, "type": r#type}]);
        refused("TopicService/Publish", json!({"cells": cells}));
    }
    assert_eq!(values(&server.read(&key, LOBBY)), "");
    for topic in ["custom/farm/x", "game/farm", &ours.home(), &theirs.topic()] {
        refused("TopicService/Read", json!({"topic": topic}));
        refused("TopicService/Link", json!({"playerId": ours.id, "topic": topic}));
        refused("TopicService/Open", json!({"topic": topic}));
    }
    refused("TopicService/Link", json!({"playerId": theirs.id, "topic": LOBBY}));

    let cell =
        json!({"topic": ours.topic(), "type": "presence:arena", "key": "rank", "value": "1"});
    server.ok(&key, "TopicService/Publish", json!({"cells": [cell]}));
    assert_eq!(values(&server.read(&key, &ours.topic())), "rank=1");
}

#[test]
fn a_late_write_does_not_undo_a_deletion_and_an_expired_cell_is_not_read() {
    let server = Server::start();
    let key = server.game("arena");
    let publish = |mut cells: serde_json::Value| {
        for cell in cells.as_array_mut().unwrap() {
            (cell["topic"], cell["type"]) = (json!("game/arena"), json!("t"));
        }
        server.ok(&key, "TopicService/Publish", json!({"cells": cells}));
    };
    publish(json!([{"key": "a", "deleted": true, "timestamp": "20"}]));
    publish(json!([
        {"key": "a", "value": "late", "timestamp": "10"},
        {"key": "b", "value": "expired", "expiresAt": now() - 1},
        {"key": "c", "value": "lasting", "expiresAt": now() + 3_600_000_000_i64},
        {"key": "d", "value": "z first"},
        {"key": "d", "value": "last"},
    ]));
    assert_eq!(values(&server.read(&key, "game/arena")), "c=lasting d=last");
    let events =
        server.guest("arena", "ada").hello().until(|event| event["sync"]["topic"] == "game/arena");
    let marker = json!({"type": "t", "key": "a", "timestamp": "20", "deleted": true});
    assert_eq!(cells(events.last().unwrap())[0], marker);
}

#[test]
fn a_topic_is_paged_up_to_its_limit_and_can_still_be_changed_when_full() {
    let server = Server::start();
    let key = server.game("arena");
    let value = "v".repeat(8192 - 64 - 5);
    let ada = server.guest("arena", "ada");
    let batch = |keys: std::ops::Range<usize>| {
        let cell =
            |key| json!({"topic": LOBBY, "type": "t", "key": format!("{key:04}"), "value": value});
        json!({"cells": Vec::from_iter(keys.map(cell))})
    };
    for first in (0..2048).step_by(64) {
        server.ok(&key, "TopicService/Publish", batch(first..first + 64));
    }
    let full = "resource_exhausted: the topic custom/arena/lobby is full; the limit is 16777216";
    server.refuses(&key, "TopicService/Publish", batch(2048..2049), full);
    let emptied = json!({"topic": LOBBY, "type": "t", "key": "0000"});
    let too_many_keys = (0..129).map(
        |key| json!({"topic": ada.topic(), "type": "presence:arena", "key": format!("{key}")}),
    );
    let refused = json!({"cells": Vec::from_iter(too_many_keys.chain([emptied]))});
    for _ in 0..2 {
        server.refuses(&key, "TopicService/Publish", refused.clone(), "resource_exhausted");
    }
    server.refuses(&key, "TopicService/Publish", batch(2048..2049), full);
    server.ok(&key, "TopicService/Publish", batch(0..64));
    let keys = Vec::from_iter(server.read(&key, LOBBY).iter().map(|cell| cell["key"].clone()));
    assert_eq!(keys, Vec::from_iter((0..2048).map(|key| json!(format!("{key:04}")))));
}

#[test]
fn a_deletion_wins_against_an_expiring_value_with_the_same_stamp() {
    let server = Server::start();
    let key = server.game("arena");
    let cell = json!({"topic": "game/arena", "type": "t", "timestamp": now()});
    let value = with(cell.clone(), json!({"value": "v", "expiresAt": now() + 600_000_000}));
    let marker = with(cell, json!({"deleted": true}));
    for (name, order) in [("a", [&value, &marker]), ("b", [&marker, &value])] {
        for cell in order {
            let cell = with(cell.clone(), json!({"key": name}));
            server.ok(&key, "TopicService/Publish", json!({"cells": [cell]}));
        }
    }
    assert_eq!(values(&server.read(&key, "game/arena")), "");
}
