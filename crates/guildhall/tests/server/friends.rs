use serde_json::json;

use crate::harness::*;

fn relations(user: &User) -> String {
    let mut cells = user.http.read(&user.token, &user.home());
    cells.retain(|cell| cell["type"] == "relation");
    values(&cells)
}

#[test]
fn removing_or_blocking_a_friend_stops_their_updates_on_an_open_connection() {
    let server = Server::start();
    let [ada, bob, stranger] = players(&server);
    let mut socket = ada.connect();
    let mut strangers = stranger.connect();
    for (who, action, whom) in
        [(&ada, "Remove", &bob), (&bob, "Remove", &ada), (&bob, "Block", &ada)]
    {
        ada.befriend(&bob);
        assert_eq!((ada.friends(), bob.friends()), (vec![bob.id.clone()], vec![ada.id.clone()]));
        socket.until(|event| event["sync"]["topic"] == bob.topic());
        bob.set("level", "seen");
        socket.until_value("seen");

        who.act(action, whom).unwrap();
        bob.set("level", "hidden");
        let events = ada.received(&mut socket);
        assert!(
            events.contains(&json!({"drop": {"topic": bob.topic()}}))
                && !mentions(&events, "hidden")
        );
        server.refuses(
            &ada.token,
            "TopicService/Read",
            json!({"topic": bob.topic()}),
            "permission_denied",
        );
        assert!(ada.friends().is_empty() && bob.friends().is_empty());
    }
    assert!(!mentions(&stranger.received(&mut strangers), &bob.id));
}

#[test]
fn a_request_shows_on_both_sides_and_grants_nothing() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    assert!(bob.act("Accept", &ada).unwrap_err().starts_with("failed_precondition"));
    ada.act("Request", &bob).unwrap();
    assert!(ada.act("Accept", &bob).unwrap_err().starts_with("failed_precondition"));
    assert_eq!(
        [relations(&ada), relations(&bob)],
        [bob.id.clone() + "=sent", ada.id.clone() + "=received"]
    );
    for topic in [bob.topic(), bob.home()] {
        server.refuses(
            &ada.token,
            "TopicService/Read",
            json!({"topic": topic}),
            "permission_denied",
        );
    }
    bob.act("Remove", &ada).unwrap();
    assert_eq!([relations(&ada), relations(&bob)], ["", ""]);
}

#[test]
fn nothing_from_a_blocked_player_reaches_the_blocker() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    ada.act("Request", &bob).unwrap();
    bob.act("Block", &ada).unwrap();
    let mut socket = bob.connect();
    for action in ["Request", "Request", "Block", "Unblock", "Request"] {
        ada.act(action, &bob).unwrap();
    }
    assert!(!mentions(&bob.received(&mut socket), &ada.id));
    assert!(bob.act("Accept", &ada).is_err());
    assert_eq!(
        [relations(&ada), relations(&bob)],
        [bob.id.clone() + "=sent", ada.id.clone() + "=blocked"]
    );

    bob.act("Unblock", &ada).unwrap();
    assert_eq!(relations(&bob), "");
}

#[test]
fn a_block_beats_an_accept() {
    let server = Server::start();
    let [ada, others @ ..] = players::<21>(&server);
    for other in &others {
        ada.act("Request", other).unwrap();
        let steps = [(&ada, "Block", other), (other, "Accept", &ada)];
        assert!(race(steps.map(|(who, action, whom)| || who.act(action, whom)))[0].is_ok());
        assert_eq!(relations(other), "");
    }
    assert_eq!(relations(&ada).matches("=blocked").count(), others.len());
}

#[test]
fn the_last_free_slot_goes_to_one_friend() {
    let server = Server::with(&["--friends-max", "1"]);
    let [ada, bob, cat] = players(&server);
    for round in 0..20 {
        let pairs =
            [&bob, &cat].map(|other| if round % 2 == 0 { (other, &ada) } else { (&ada, other) });
        for (asker, asked) in pairs {
            asker.act("Request", asked).unwrap();
        }
        let answers = race(pairs.map(|(asker, asked)| || asked.act("Accept", asker)));
        let (winner, loser, refusal) = match &answers[..] {
            [Ok(_), Err(refusal)] => (&bob, &cat, refusal),
            [Err(refusal), Ok(_)] => (&cat, &bob, refusal),
            other => panic!("{other:?}"),
        };
        assert!(refusal.contains("friend list is full; the limit is 1"), "{refusal}");
        assert_eq!([ada.friends(), winner.friends()], [[winner.id.clone()], [ada.id.clone()]]);
        assert!(loser.friends().is_empty());
        ada.act("Remove", &bob).and(ada.act("Remove", &cat)).unwrap();
    }
}

#[test]
fn a_long_list_is_paged_and_synced_in_parts() {
    let server = Server::start();
    let hub = server.external(&server.game("arena"), "hub");
    for batch in [0..1000, 1000..1200] {
        let friendships =
            Vec::from_iter(batch.map(|id| json!({"from": "hub", "to": id.to_string()})));
        let request = json!({"game": "arena", "friendships": friendships});
        server.admin.ok(ADMIN_KEY, "AdminService/ImportFriends", request);
    }
    let pages = server.pages(&hub.token, "FriendService/List", json!({}), "friends");
    assert_eq!(Vec::from_iter(pages.iter().map(Vec::len)), [200; 6]);
    let events = hub.hello().until(|event| event.get("ready").is_some());
    let finished =
        events.iter().filter(|event| event["sync"].is_object() && event["sync"]["more"] != true);
    assert_eq!(finished.count(), 1200 + 3);
    assert!(events.iter().any(|event| event["sync"]["more"] == true));
}

#[test]
fn an_import_refuses_only_what_does_not_fit() {
    let server = Server::with(&["--friends-max", "1"]);
    let key = server.game("arena");
    let mut ids = ["1", "2", "3", "4"];
    ids.sort_by_cached_key(|id| server.external(&key, id).id);
    let friendships =
        Vec::from_iter(ids.windows(2).map(|pair| json!({"from": pair[0], "to": pair[1]})));
    let request = json!({"game": "arena", "friendships": friendships});
    let reply = server.admin.ok(ADMIN_KEY, "AdminService/ImportFriends", request);
    assert!(reply["imported"] == 2 && reply["rejected"][0]["index"] == 1, "{reply}");
}

fn listed(user: &User, relation: &str) -> Vec<String> {
    each(&user.ok("FriendService/List", json!({"relation": relation}))["friends"], "playerId")
}

#[test]
fn requests_go_by_handle_or_code_and_can_be_declined_or_cancelled() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    bob.ok("ProfileService/Update", json!({"handle": "Bob", "displayName": "Роберт"}));
    assert_eq!(ada.ok("FriendService/Request", json!({"handle": "bOB"}))["playerId"], bob.id);
    assert_eq!([listed(&ada, "sent"), listed(&bob, "received")], [[&*bob.id], [&*ada.id]]);
    bob.act("Decline", &ada).unwrap();
    assert!(listed(&ada, "sent").is_empty());

    let by_code = json!({"friendCode": bob.account()["friendCode"]});
    ada.ok("FriendService/Request", by_code.clone());
    ada.act("Cancel", &bob).unwrap();
    assert!(listed(&bob, "received").is_empty());

    ada.ok("FriendService/Request", by_code);
    bob.act("Accept", &ada).unwrap();
    ada.act("Cancel", &bob).and(bob.act("Decline", &ada)).unwrap();
    let friends = ada.ok("FriendService/List", json!({}));
    assert_eq!(friends["friends"][0]["card"]["displayName"], "Роберт");
}

#[test]
fn a_player_chooses_who_may_ask_and_others_see_only_mutual_friends() {
    let server = Server::start();
    let [ada, bob, mutual, private] = players(&server);
    ada.befriend(&mutual);
    ada.befriend(&private);
    let refusal = "permission_denied: this player does not take friend requests";
    ada.ok("ProfileService/UpdateSettings", json!({"friendRequests": "friends_of_friends"}));
    assert!(bob.act("Request", &ada).unwrap_err().starts_with(refusal));
    bob.befriend(&mutual);
    assert_eq!(each(&bob.act("ListMutual", &ada).unwrap()["friends"], "playerId"), [mutual.id]);
    bob.act("Request", &ada).and(bob.act("Cancel", &ada)).unwrap();

    ada.ok("ProfileService/UpdateSettings", json!({"friendRequests": "nobody"}));
    assert!(bob.act("Request", &ada).unwrap_err().starts_with(refusal));
    ada.befriend(&bob);
    ada.refuses("ProfileService/UpdateSettings", json!({"messages": "all"}), "invalid_argument");
}

#[test]
fn recent_players_are_newest_first_and_leave_out_the_blocked() {
    let server = Server::start();
    let (key, [ada, bob, cat, pest]) = game_with_players(&server);
    for other in [&bob, &cat, &pest, &bob] {
        server.ok(&key, "GameService/RecordMatch", json!({"playerIds": [ada.id, other.id]}));
    }
    ada.act("Block", &pest).unwrap();
    let recent = ada.ok("FriendService/ListRecent", json!({}));
    let ids =
        recent["players"].as_array().unwrap().iter().map(|met| string(&met["card"]["playerId"]));
    assert_eq!(Vec::from_iter(ids), [bob.id, cat.id]);
}
