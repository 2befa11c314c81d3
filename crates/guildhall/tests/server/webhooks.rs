use serde_json::json;

use crate::harness::*;

#[test]
#[ignore = "needs openssl"]
fn a_game_hears_of_its_own_players_bans_merges_reports_claims_and_deletions() {
    let server = Server::start();
    let (key, [ada, bob, other]) = game_with_players(&server);
    let _ = server.game("farm");
    let [arena, farm] = ["arena", "farm"].map(|game| Receiver::of(&server, game));
    ada.add_external_id(&key, "her-id");
    let about_ada = |r#type| {
        let event = arena.take(r#type);
        assert_eq!(
            [&event["game"], &event["playerId"], &event["externalId"]],
            ["arena", &ada.id, "her-id"]
        );
        event
    };
    other.add_external_id(&key, "an id that goes to someone else");
    ada.ok(
        "AccountService/Merge",
        json!({"otherAccessToken": other.token, "keepExternalIds": {"arena": "her-id"}}),
    );
    assert_eq!(about_ada("player.merged")["otherPlayerId"], other.id);
    let report = bob.ok("SafetyService/Report", json!({"playerId": ada.id}));
    assert_eq!(about_ada("report.created")["reportId"], report["reportId"]);
    server.administer("Ban", json!({"playerId": ada.id, "reason": "cheating"}));
    assert_eq!(about_ada("player.banned")["ban"]["reason"], "cheating");
    server.administer("Unban", json!({"playerId": ada.id}));
    about_ada("player.unbanned");
    let before = now();
    server.administer("DeletePlayer", json!({"playerId": ada.id}));
    about_ada("player.deleted");
    server.administer(
        "RestorePlayer",
        json!({"playerId": ada.id, "asOf": before, "reason": "a slip"}),
    );
    about_ada("player.restored");
    server.administer("DeletePlayer", json!({"playerId": ada.id, "immediately": true}));
    about_ada("player.deleted");
    about_ada("player.erased");

    server.administer("PutCampaign", spring(json!({"rewardingGame": "arena"})));
    bob.ok("PromotionService/Click", json!({"campaignId": "spring"}));
    server.guest("farm", "1");
    server.ok(
        &key,
        "PromotionService/Claim",
        json!({"campaignId": "spring", "playerId": bob.id, "clientId": "1"}),
    );
    assert_eq!(arena.take("reward.claimed")["reward"], "100 gems");
    assert!(arena.is_empty() && farm.is_empty());
}

#[test]
#[ignore = "needs openssl"]
fn only_an_offline_player_is_pushed_to_and_only_the_senders_game_sees_the_text() {
    let server = Server::start();
    let [ada, away, online] = players(&server);
    let _ = server.game("farm");
    let farmer = server.guest("farm", "farmer");
    let _socket = online.connect();
    let [arena, farm] = ["arena", "farm"].map(|game| Receiver::of(&server, game));
    for friend in [&online, &farmer, &away] {
        ada.befriend(friend);
        ada.say(&ada.direct(friend), "hello");
    }
    let same_game = arena.take("message.sent");
    let other_game = farm.take("message.sent");
    assert_eq!(
        [&same_game["playerId"], &same_game["otherPlayerId"], &same_game["text"]],
        [&away.id, &ada.id, "hello"]
    );
    assert!(other_game["playerId"] == farmer.id && other_game.get("text").is_none());

    let team = ada.team(json!({"capacity": 4}));
    for friend in [&online, &away] {
        ada.in_team(&team, "Invite", friend).unwrap();
    }
    let invitation = arena.take("invitation.sent");
    assert_eq!([&invitation["playerId"], &invitation["roomId"]], [&away.id, &team]);
    assert!(arena.is_empty() && farm.is_empty());
}

#[test]
#[ignore = "needs openssl"]
fn an_event_is_tried_again_across_a_restart_unless_its_message_is_deleted_or_blocked() {
    let mut server = Server::start();
    let [ada, bob, pest] = players(&server);
    let receiver = Receiver::of(&server, "arena");
    receiver.received.lock().is_down = true;
    ada.befriend(&bob);
    let room = ada.direct(&bob);
    let regretted = ada.say(&room, "regretted");
    receiver.take("message.sent");
    ada.ok("ChatService/Delete", json!({"roomId": room, "messageId": regretted}));
    pest.befriend(&bob);
    pest.say(&pest.direct(&bob), "regretted too");
    bob.act("Block", &pest).unwrap();
    server.administer("Ban", json!({"playerId": ada.id}));
    let first = receiver.take("player.banned");
    assert_eq!(receiver.take("player.banned"), first);

    server.kill();
    *receiver.received.lock() = Received::default();
    server.run();
    assert_eq!(receiver.take("player.banned"), first);
    eventually("the queue is empty", || {
        let is_waiting =
            server.scan_store().iter().any(|line| line.starts_with("cell log/webhooks/"));
        server.run();
        let metrics = || {
            server
                .admin
                .agent
                .get(server.admin.url() + "/metrics")
                .call()
                .unwrap()
                .into_body()
                .read_to_string()
                .unwrap()
        };
        if is_waiting {
            eventually("a job is done", || {
                !metrics().contains(r#"kind="webhook",outcome="done"} 0"#)
            });
        }
        !is_waiting
    });
    assert!(receiver.received.lock().requests.iter().all(|(_, body)| !body.contains("regretted")));
}

#[test]
fn an_address_must_be_a_web_one_within_its_limit_and_its_secret_changes_only_when_asked() {
    let server = Server::start();
    server.game("arena");
    let put = |url: &str, new_secret: bool| {
        let request = json!({"game": "arena", "url": url, "newSecret": new_secret});
        server
            .admin
            .call(ADMIN_KEY, "AdminService/PutWebhook", request)
            .map(|hook| hook["secret"].clone())
    };
    let url = |bytes: usize| format!("{:x<bytes$}", "http://127.0.0.1:1/");
    refused(put("file:///etc/passwd", false), "invalid_argument: url must be like");
    assert!(put(&url(2001), false).unwrap_err().contains("2000"));
    let secret = put(&url(2000), false).unwrap();
    assert!(put(&url(30), false).unwrap() == secret && put(&url(30), true).unwrap() != secret);
    server.runs(&["webhooks", "remove", "arena"]);
    fails_with(&mut server.tool(&["webhooks", "show", "arena"]), "has no webhook");
}

#[test]
#[ignore = "needs openssl"]
fn inviting_again_posts_the_event_of_an_invitation_that_was_not_pushed() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let team = ada.team(json!({"capacity": 2}));
    ada.in_team(&team, "Invite", &bob).unwrap();
    let receiver = Receiver::of(&server, "arena");
    let ids = [(); 2].map(|()| {
        ada.in_team(&team, "Invite", &bob).unwrap();
        receiver.take("invitation.sent")["id"].clone()
    });
    assert_eq!(ids[0], ids[1]);
}

fn choose(server: &Server, changes: serde_json::Value) {
    let url = server.administer("GetWebhook", json!({"game": "arena"}))["url"].take();
    server.administer("PutWebhook", with(json!({"game": "arena", "url": url}), changes));
}

#[test]
fn a_webhook_can_choose_events_for_everything() {
    let server = Server::start();
    let key = server.game("arena");
    let receiver = Receiver::of(&server, "arena");
    choose(&server, json!({"types": ["*"]}));
    // A program for release 0.1.0 leaves the choice as it is.
    choose(&server, json!({}));
    let [ada, bob] = ["ada", "bob"].map(|id| server.external(&key, id));
    ada.befriend(&bob);
    server.claim_gift(&key, &bob, &ada.give(&bob, "life"), "1").unwrap();
    let team = ada.team_with(&[&bob]);
    ada.say(&team, "Hello");
    server.ok(&key, "InboxService/Notify", json!({"playerId": ada.id}));
    for user in [&ada, &bob] {
        user.ok("TeamService/Leave", json!({"teamId": team}));
    }
    ada.act("Block", &bob).unwrap();
    ada.act("Unblock", &bob).unwrap();

    let docs = page("docs/webhooks.md");
    for (r#type, field, value) in [
        ("player.signed_up", "kind", "external"),
        ("player.signed_in", "kind", "external"),
        ("friend.requested", "externalId", "ada"),
        ("friend.added", "game", "arena"),
        ("friend.removed", "game", "arena"),
        ("friend.blocked", "otherPlayerId", &bob.id),
        ("friend.unblocked", "externalId", "ada"),
        ("gift.sent", "externalId", "bob"),
        ("gift.claimed", "kind", "life"),
        ("team.created", "externalId", "ada"),
        ("team.joined", "kind", "party"),
        ("team.left", "roomId", &team),
        ("team.dissolved", "externalId", "bob"),
        ("room.message", "text", "Hello"),
        ("notification.sent", "externalId", "ada"),
    ] {
        assert_eq!(receiver.take(r#type)[field], value, "{type}");
        assert!(docs.contains(&format!("`{type}`")), "the docs lack {type}");
    }
}

#[test]
fn events_come_in_batches_and_a_failure_can_be_seen_and_sent_again() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    let receiver = Receiver::of(&server, "arena");
    choose(&server, json!({"types": ["notification.sent"], "batchSize": 10}));
    let notify = || drop(server.ok(&key, "InboxService/Notify", json!({"playerId": ada.id})));
    race([notify; 40]);
    let mut sizes = Vec::new();
    while sizes.iter().sum::<usize>() < 40 {
        sizes.push(receiver.take("notification.sent")["events"].as_array().unwrap().len());
    }
    assert!(sizes.len() < 40 && sizes.iter().all(|size| *size <= 10), "{sizes:?}");

    receiver.received.lock().is_down = true;
    notify();
    let failures =
        || server.administer("ListWebhookFailures", json!({"game": "arena"}))["failures"].take();
    eventually("the failure is listed", || mentions(&[failures()], "it answers 500"));
    let resend = json!({"game": "arena", "failureIds": each(&failures(), "id")});
    assert_eq!(server.administer("ResendWebhookEvents", resend.clone())["resent"], 1);
    receiver.received.lock().is_down = false;
    eventually("it has been taken", || failures().is_null());
    assert_eq!(server.administer("ResendWebhookEvents", resend), json!({}));
}
