//! A clock that has been wrong for a moment must leave nothing broken behind.

use std::time::Duration;

use serde_json::json;

use crate::harness::*;

/// As when a machine takes local time for UTC.
const CLOCK_ERROR: Duration = Duration::from_secs(8 * 3600);

/// Returns the server after `step` has been done with the wrong time, and the clock corrected.
fn after_a_wrong_clock(flags: &[&str], step: impl FnOnce(&Server, &str)) -> (Server, String) {
    let mut server = Server::stopped(flags);
    server.run();
    let key = server.game("arena");
    server.restart_ahead(CLOCK_ERROR);
    step(&server, &key);
    server.restart_ahead(Duration::ZERO);
    (server, key)
}

fn ada_and_bob(server: &Server) -> [User; 2] {
    ["ada", "bob"].map(|name| server.guest("arena", name))
}

#[test]
#[ignore = "needs faketime"]
fn a_room_works_after_a_message_from_a_wrong_clock() {
    let (server, _) = after_a_wrong_clock(&[], |server, _| {
        let [ada, bob] = ada_and_bob(server);
        ada.say(&ada.direct(&bob), "early");
    });
    let [ada, bob] = ada_and_bob(&server);
    let room = ada.direct(&bob);
    let message = json!({"roomId": room, "messageId": ada.say(&room, "typo")});
    ada.ok("ChatService/Edit", with(message.clone(), json!({"text": "later", "timestamp": now()})));
    assert_eq!(bob.texts(&room), ["later", "early"]);
    let sent_at: i64 = string(&bob.history(&room)[0]["sentAt"]).parse().unwrap();
    assert!(sent_at <= now());
    assert_eq!(bob.unread(), 2);
    bob.ok("ChatService/MarkRead", message);
    assert_eq!(bob.unread(), 0);
}

#[test]
#[ignore = "needs faketime"]
fn stamped_changes_win_against_those_of_a_wrong_clock() {
    let topic = "custom/arena/news";
    let (server, key) = after_a_wrong_clock(&[], |server, key| {
        let [ada, bob] = ada_and_bob(server);
        ada.set("status", "early");
        ada.ok("ProfileService/Update", json!({"displayName": "early"}));
        ada.befriend(&bob);
        server.publish(key, topic, "motd", "early");
        server.ok(key, "TopicService/Link", json!({"playerId": ada.id, "topic": topic}));
    });
    let [ada, bob] = ada_and_bob(&server);
    let stamped = |request| with(request, json!({"timestamp": now()}));
    ada.ok("PresenceService/Set", stamped(json!({"values": {"status": "later"}})));
    ada.ok("ProfileService/Update", stamped(json!({"displayName": "later"})));
    let cell = stamped(json!({"topic": topic, "type": "t", "key": "motd", "value": "later"}));
    server.ok(&key, "TopicService/Publish", json!({"cells": [cell]}));
    for topic in [topic, &ada.topic()] {
        let shown = values(&server.read(&ada.token, topic));
        assert!(shown.contains("later") && !shown.contains("early"), "{shown}");
    }

    ada.ok("FriendService/Block", stamped(json!({"playerId": bob.id})));
    bob.refuses("TopicService/Read", json!({"topic": ada.topic()}), "permission_denied");
    server.ok(&key, "TopicService/Unlink", stamped(json!({"playerId": ada.id, "topic": topic})));
    ada.refuses("TopicService/Read", json!({"topic": topic}), "permission_denied");
}

#[test]
#[ignore = "needs faketime"]
fn tokens_and_codes_of_a_wrong_clock_do_not_last_for_hours() {
    let mut early = None;
    let (server, _) = after_a_wrong_clock(&[], |server, key| {
        let ada = server.guest("arena", "ada");
        // An account with one device and nothing else never needs proof.
        ada.add_external_id(key, "ada");
        ada.add_device("tablet");
        early = Some((ada.transfer_code(), ada));
    });
    let (code, ada) = early.unwrap();
    server.refuses("", "AccountService/RedeemTransferCode", redemption(&code, "new"), WRONG_CODE);
    ada.refuses("FriendService/List", json!({}), "unauthenticated");
    let ada = ada.refresh().unwrap();
    ada.refuses("AccountService/CreateTransferCode", json!({}), PROOF_NEEDED);
    server.guest("arena", "ada").transfer_code();
}

#[test]
#[ignore = "needs faketime"]
fn an_erasure_that_falls_due_during_a_restart_runs_after_a_wrong_clock() {
    let erase = |server: &Server, name| {
        let id = server.guest("arena", name).id;
        server.administer("DeletePlayer", json!({"playerId": id, "immediately": true}));
        eventually("the account is erased", || server.has_erased(&id));
    };
    // Once a job has run, the record of how far jobs have got has met the wrong clock.
    let flags = ["--undo-period", "1h"];
    let (mut server, _) = after_a_wrong_clock(&flags, |server, _| erase(server, "early"));
    let ada = server.guest("arena", "ada");
    ada.ok("AccountService/Delete", json!({}));
    server.restart_ahead(2 * HOUR);
    eventually("the account is erased", || server.has_erased(&ada.id));
}
