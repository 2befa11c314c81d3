//! What is stored and sent follows what is in use.

use serde_json::{Value, json};

use crate::harness::*;

fn first_sync(user: &User) -> Vec<Value> {
    user.hello().until(|event| event.get("ready").is_some())
}

#[test]
fn text_that_has_expired_is_not_sent() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    server.configure(json!({"chatRetentionSeconds": 2}));
    let room = server.ok(&key, "ChatService/PutGameRoom", json!({"key": "all", "open": true}));
    let room = string(&room["roomId"]);
    let mut socket = ada.connect();
    ada.say(&room, "a secret");
    eventually("the message has expired", || ada.texts(&room).is_empty());
    assert!(!mentions(&first_sync(&bob), "a secret"));

    let late = json!({"topic": "game/arena", "type": "t", "value": "too late", "expiresAt": now()});
    server.ok(&key, "TopicService/Publish", json!({"cells": [late]}));
    assert!(!mentions(&ada.received(&mut socket), "too late"));
}

#[test]
fn expired_notifications_are_not_sent_and_do_not_fill_the_inbox() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    let notify = |lifetime: i64| {
        let request = json!({"playerId": ada.id, "text": "x", "expiresAt": now() + lifetime});
        server.call(&key, "InboxService/Notify", request)
    };
    for _ in 0..3 {
        (0..100).for_each(|_| drop(notify(1_500_000).unwrap()));
        eventually("they have expired", || ada.inbox() == json!([]));
    }
    assert!(!mentions(&first_sync(&ada), "inbox"));
    (0..100).for_each(|_| drop(notify(600_000_000).unwrap()));
    refused(notify(600_000_000), "resource_exhausted: a player's inbox holds at most 100");
}

#[test]
fn a_match_takes_room_in_proportion_to_its_players() {
    let mut server = Server::start();
    let (key, players) = game_with_players::<40>(&server);
    let ids = players.map(|player| player.id);
    server.ok(&key, "GameService/RecordMatch", json!({"playerIds": ids[..]}));
    let stored = server.scan_store();
    let of_matches = stored.iter().filter(|line| line.contains("match"));
    // Each id is in the name of its own log, and once in the match.
    assert_eq!(of_matches.map(|line| line.matches(&ids[0]).count()).sum::<usize>(), 2);
}

#[test]
fn calls_that_change_nothing_store_nothing_lasting() {
    let mut server = Server::start();
    let [ada, stranger] = players(&server);
    let lasting = |server: &mut Server| {
        let mut stored = server.scan_store();
        stored.retain(|line| line.starts_with("cell") || line.starts_with("record"));
        // A will is removed a moment after its work is done, or at the next start.
        stored.retain(|line| !line.starts_with("cell will/"));
        stored.retain(|line| line.contains(&ada.id) || line.contains(&stranger.id));
        stored
    };
    let before = lasting(&mut server);
    server.run();
    for action in ["Cancel", "Decline", "Remove", "Unblock"] {
        let request = json!({"playerId": stranger.id, "timestamp": now()});
        ada.ok(&format!("FriendService/{action}"), request);
    }
    ada.direct(&stranger);
    ada.ok("PresenceService/Set", json!({"remove": ["never set"], "timestamp": now()}));
    for method in ["InboxService/MarkRead", "InboxService/Dismiss"] {
        ada.ok(method, json!({"ids": ["game/none"]}));
    }
    assert_eq!(lasting(&mut server), before);
}

#[test]
fn lowering_the_retention_makes_no_message_unread_again() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let room = server.ok(&key, "ChatService/PutGameRoom", json!({"key": "all", "open": true}));
    let room = string(&room["roomId"]);
    let message = ada.say(&room, "kept for 90 days");
    server.configure(json!({"chatRetentionSeconds": 1}));
    bob.ok("ChatService/MarkRead", json!({"roomId": room, "messageId": message}));
    let has_mark =
        || server.read(&bob.token, &bob.home()).iter().any(|cell| cell["type"] == "read");
    eventually("the mark has expired", || !has_mark());
    assert_eq!(bob.unread(), 0);
}
