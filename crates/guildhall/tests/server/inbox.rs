use serde_json::json;

use crate::harness::*;

#[test]
fn notifications_reach_any_game_live_or_later_and_go_when_answered() {
    let mut server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    server.game("farm");
    let in_farm = server.guest("farm", "0");
    let mut socket = in_farm.connect();
    bob.act("Request", &ada).unwrap();
    let team = bob.team(json!({"capacity": 2}));
    bob.in_team(&team, "Invite", &ada).unwrap();
    server.ok(
        &key,
        "InboxService/Notify",
        json!({"playerId": ada.id, "text": "Your chest is open"}),
    );
    let kinds = ["game", "team_invitation", "friend_request"];
    let live = socket.until(|event| event.to_string().contains("Your chest is open"));

    server.kill();
    server.run();
    let later = in_farm.hello().until(|event| event.get("ready").is_some());
    assert!(kinds.iter().all(|kind| mentions(&live, kind) && mentions(&later, kind)));
    assert_eq!(each(&in_farm.inbox(), "kind"), kinds);
    in_farm.act("Accept", &bob).and(in_farm.in_team(&team, "Leave", &ada)).unwrap();
    assert_eq!(each(&ada.inbox(), "kind"), ["game"]);
}

#[test]
fn a_notification_is_read_dismissed_or_expires_and_a_retry_does_not_bring_it_back() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let notify = |fields| {
        server.call(&key, "InboxService/Notify", with(fields, json!({"playerId": ada.id})))
    };
    notify(json!({"clientId": "1"})).and(notify(json!({"clientId": "1"}))).unwrap();
    bob.act("Request", &ada).unwrap();
    let ids = each(&ada.inbox(), "id");
    let unread = || ada.ok("InboxService/List", json!({}))["unread"].as_u64();
    assert_eq!(unread(), Some(2));
    ada.ok("InboxService/MarkRead", json!({"ids": [ids[0], "gone"]}));
    assert_eq!(unread(), Some(1));

    ada.ok("InboxService/Dismiss", json!({"ids": ids}));
    ada.ok("InboxService/MarkRead", json!({"ids": ids}));
    notify(json!({"clientId": "1"})).and(bob.act("Request", &ada)).unwrap();
    assert_eq!(ada.inbox(), json!([]));
    bob.act("Cancel", &ada).and(bob.act("Request", &ada)).unwrap();
    assert_eq!(unread(), Some(1));

    refused(notify(json!({"expiresAt": now() / 1000})), "invalid_argument: expiresAt");
    notify(json!({"expiresAt": now() + 2_000_000})).unwrap();
    eventually("it has expired", || unread() == Some(1));
}

#[test]
fn one_game_cannot_fill_the_inbox_which_is_paged() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let notify = || server.call(&key, "InboxService/Notify", json!({"playerId": ada.id}));
    (0..100).for_each(|_| drop(notify().unwrap()));
    refused(notify(), "resource_exhausted: a player's inbox holds at most 100");
    bob.act("Request", &ada).unwrap();
    let pages = server.pages(&ada.token, "InboxService/List", json!({}), "notifications");
    assert_eq!(Vec::from_iter(pages.iter().map(Vec::len)), [100, 1]);
}
