use serde_json::json;

use crate::harness::*;

#[test]
fn a_group_has_invitations_roles_and_an_heir() {
    let server = Server::start();
    let [ada, bob, cat, dan] = players(&server);
    let room = ada.group(&[&bob, &cat]);
    let act = |who: &User, action: &str, whom: &User| {
        let request =
            json!({"roomId": room, "playerId": whom.id, "role": "moderator", "name": "Larks"});
        who.call(&format!("ChatService/{action}"), request)
    };
    refused(act(&dan, "Join", &dan), NOT_OPEN);
    for action in ["Invite", "Kick", "Rename", "SetRole"] {
        refused(act(&cat, action, &bob), "permission_denied: this needs the role");
    }
    act(&ada, "SetRole", &cat)
        .and(act(&cat, "Rename", &cat))
        .and(act(&cat, "Invite", &dan))
        .unwrap();
    assert_eq!(dan.inbox()[0]["text"], "Larks");
    act(&dan, "Leave", &dan).unwrap();
    refused(act(&dan, "Join", &dan), NOT_OPEN);
    refused(act(&cat, "Kick", &ada), "permission_denied: only a member of a lower role");

    cat.ok("ChatService/Delete", json!({"roomId": room, "messageId": bob.say(&room, "spam")}));
    act(&ada, "Leave", &ada).unwrap();
    act(&cat, "Kick", &bob).unwrap();
    let members = cat.ok("ChatService/ListMembers", json!({"roomId": room}));
    assert_eq!(each(&members["members"], "role"), ["leader"]);
    assert!(cat.texts(&room).is_empty() && ada.rooms().is_empty() && bob.rooms().is_empty());
}

#[test]
fn a_games_server_runs_rooms_for_some_or_all_of_its_players() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    server.game("farm");
    let call = |method: &str, request| server.ok(&key, &format!("ChatService/{method}"), request);
    let [world, table] = [("world", true), ("table", false)].map(|(key, open)| {
        string(&call("PutGameRoom", json!({"key": key, "name": key, "open": open}))["roomId"])
    });
    let mut socket = bob.connect();
    call("AddMember", json!({"roomId": table, "playerId": ada.id}));
    call("Send", json!({"roomId": table, "text": "private"}));
    ada.say(&world, "public");
    assert!(!mentions(&socket.until(|event| event.to_string().contains("public")), "private"));
    assert_eq!((ada.texts(&table), ada.rooms().len()), (vec!["private".into()], 2));
    assert_eq!(each(&bob.rooms().into(), "name"), ["world"]);
    refused(bob.try_to_say(&table, "x"), NOT_A_MEMBER);
    for room in [&world, &table] {
        refused(server.guest("farm", "0").try_to_say(room, "x"), NOT_A_MEMBER);
    }

    call("Kick", json!({"roomId": table, "playerId": ada.id}));
    refused(ada.try_to_say(&table, "x"), NOT_A_MEMBER);
    call("AddMember", json!({"roomId": table, "playerId": ada.id}));
    for room in [&world, &table] {
        call("DeleteGameRoom", json!({"roomId": room}));
    }
    socket.until(|event| event["drop"]["topic"] == format!("chat/{world}"));
    assert!(ada.rooms().is_empty());
}

#[test]
fn an_idle_direct_room_is_unlinked_stays_listed_and_returns() {
    let server = Server::with(&["--chat-idle", "2s"]);
    let [ada, bob] = players(&server);
    let room = ada.direct(&bob);
    assert!(bob.rooms().is_empty());
    ada.say(&room, "first");
    let mut socket = bob.hello();
    eventually("a connection is no longer sent it", || {
        let events = socket.until(|event| event.get("ready").is_some());
        socket = bob.hello();
        events.iter().all(|event| event["sync"]["topic"] != format!("chat/{room}"))
    });
    assert_eq!((bob.unread(), bob.texts(&room)), (1, vec!["first".into()]));
    socket.until(|event| event.get("ready").is_some());
    ada.say(&room, "second");
    socket.until(|event| event.to_string().contains("second"));

    bob.ok("ChatService/Leave", json!({"roomId": room}));
    assert!(bob.rooms().is_empty());
    ada.say(&room, "third");
    assert_eq!(bob.unread(), 1);
}

#[test]
fn strangers_cannot_crowd_out_a_friend() {
    let server = Server::start();
    let [ada, friend, late, strangers @ ..] = players::<53>(&server);
    let rooms = strangers.each_ref().map(|stranger| stranger.direct(&ada));
    strangers.iter().zip(&rooms).for_each(|(stranger, room)| drop(stranger.say(room, "buy gold")));
    refused(late.try_to_say(&late.direct(&ada), "hello"), UNREACHABLE);
    ada.befriend(&friend);
    friend.say(&friend.direct(&ada), "hello");

    ada.ok("ChatService/Leave", json!({"roomId": rooms[0]}));
    late.say(&late.direct(&ada), "hello");
    assert_eq!(ada.rooms().len(), 51);
}

#[test]
fn a_games_room_comes_back_empty_after_it_was_deleted() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    let put = || server.ok(&key, "ChatService/PutGameRoom", json!({"key": "table", "open": true}));
    let room = put();
    let id = string(&put()["roomId"]);
    ada.say(&id, "secret");
    ada.refuses("ChatService/Leave", room.clone(), "failed_precondition");
    server.ok(&key, "ChatService/DeleteGameRoom", room);
    put();
    assert!(ada.texts(&id).is_empty());
}

#[test]
fn a_refused_message_lists_no_room_and_a_blocked_stranger_takes_no_place() {
    let server = Server::start();
    let [ada, late] = players(&server);
    let room = late.direct(&ada);
    late.refuses(
        "ChatService/Send",
        json!({"roomId": room, "text": "x", "clientId": "x".repeat(200)}),
        "invalid_argument",
    );
    assert!(ada.rooms().is_empty());
    let pests =
        Vec::from_iter((0..50).map(|index| server.guest("arena", &format!("pest {index}"))));
    pests.iter().for_each(|pest| drop(pest.say(&pest.direct(&ada), "x")));
    refused(late.try_to_say(&room, "x"), UNREACHABLE);
    ada.act("Block", &pests[0]).unwrap();
    late.say(&room, "x");
}
