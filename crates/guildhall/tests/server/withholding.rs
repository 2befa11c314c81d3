//! What a reader must not see is never sent, whichever game it was written in.

use serde_json::{Value, json};

use crate::harness::*;

struct Studio {
    server: Server,
    key: String,
    /// Ada plays both games. Bob is her friend, and reads in both.
    ada_in_arena: User,
    ada_in_farm: User,
    bob_in_arena: User,
    bob_in_farm: User,
}

fn studio() -> Studio {
    let server = Server::with(&["--rate-limits", "off"]);
    let key = server.game("arena");
    server.game("farm");
    let [ada_in_arena, bob_in_arena] = ["ada", "bob"].map(|name| server.guest("arena", name));
    let [ada_in_farm, bob_in_farm] = ["ada", "bob"].map(|name| server.guest("farm", name));
    ada_in_arena.befriend(&bob_in_arena);
    Studio { server, key, ada_in_arena, ada_in_farm, bob_in_arena, bob_in_farm }
}

/// Returns everything that a reader can get about a player and some rooms, by calls and by a connect.
fn all_for(reader: &User, player: &User, rooms: &[&str]) -> Vec<Value> {
    let mut all = reader.hello().until(|event| event["ready"].is_object());
    for list in ["FriendService/List", "ChatService/ListRooms", "InboxService/List"] {
        all.push(reader.ok(list, json!({})));
    }
    all.push(reader.ok("ProfileService/GetCards", json!({"playerIds": [player.id]})));
    all.extend(
        reader
            .http
            .pages(&reader.token, "TopicService/Read", json!({"topic": reader.home()}), "cells")
            .concat(),
    );
    all.push(
        reader.call("TopicService/Read", json!({"topic": player.topic()})).unwrap_or_default(),
    );
    for room in rooms {
        all.push(reader.history(room));
        all.extend(
            ["chat", "room"]
                .iter()
                .flat_map(|it| reader.http.read(&reader.token, &format!("{it}/{room}"))),
        );
    }
    all
}

fn next_sync(socket: &mut Socket, room: &str) -> Vec<Value> {
    cells(&socket.until(|event| event["sync"]["topic"] == format!("chat/{room}")).pop().unwrap())
}

#[test]
fn what_a_muted_or_banned_player_writes_elsewhere_is_not_shown_in_that_game() {
    for sanction in ["Mute", "Ban"] {
        let Studio { server, key, ada_in_arena, ada_in_farm: ada, bob_in_arena, bob_in_farm } =
            studio();
        let room = ada.direct(&bob_in_farm);
        let edited = json!({"roomId": room, "messageId": ada.say(&room, "Before")});
        ada.say(&room, "Stays");
        let mut socket = bob_in_arena.connect();
        server.ok(&key, &format!("GameService/{sanction}"), json!({"playerId": ada.id}));
        ada_in_arena.refuses(
            "ProfileService/Update",
            json!({"displayName": "x"}),
            "permission_denied",
        );

        ada.say(&room, "spam 1");
        ada.ok("ChatService/Edit", with(edited.clone(), json!({"text": "spam 2"})));
        ada.ok("ChatService/React", with(edited, json!({"emoji": "spam 3"})));
        ada.ok(
            "ProfileService/Update",
            json!({"displayName": "spam 4", "handle": "spam5", "avatar": "spam 6"}),
        );
        let group = string(&ada.ok("ChatService/CreateGroup", json!({"name": "spam 7"}))["roomId"]);
        ada.ok("ChatService/Invite", json!({"roomId": group, "playerId": bob_in_farm.id}));
        ada.team(json!({"capacity": 2, "open": true, "name": "spam 8"}));
        assert_eq!(each(&bob_in_arena.inbox(), "text"), [""]);
        bob_in_arena.ok("ChatService/Join", json!({"roomId": group}));
        server.ok(
            &key,
            &format!("GameService/Un{}", sanction.to_lowercase()),
            json!({"playerId": ada.id}),
        );

        assert!(!mentions(&bob_in_arena.received(&mut socket), "spam"));
        assert!(!mentions(&all_for(&bob_in_arena, &ada, &[&room, &group]), "spam"));
        assert_eq!(bob_in_arena.texts(&room), ["Stays"]);
        let in_farm = all_for(&bob_in_farm, &ada, &[&room, &group]);
        for text in ["spam 1", "spam 2", "spam 3", "spam 4", "spam5", "spam 6", "spam 7", "spam 8"]
        {
            assert!(mentions(&in_farm, text), "{text}");
        }
        // Nobody is told where a player is muted.
        assert!(!mentions(&in_farm, "\\u0001") && !mentions(&[server.export(&ada.id)], "\\u0001"));
        ada.ok("ProfileService/Update", json!({"displayName": "Ada"}));
        socket.until_value("Ada");
    }
}

#[test]
fn a_games_filter_can_cover_all_that_it_shows() {
    let Studio { server, ada_in_farm: ada, bob_in_arena, bob_in_farm, .. } = studio();
    server.configure(json!({"blockedWords": ["noob"]}));
    let room = ada.direct(&bob_in_farm);
    ada.say(&room, "You noob");
    ada.say(&room, "Sorry");
    ada.ok("ProfileService/Update", json!({"displayName": "noob"}));
    assert_eq!(bob_in_arena.texts(&room), ["Sorry", "You noob"]);

    let mut socket = bob_in_arena.connect();
    server.configure(json!({"blockedWords": ["noob"], "filterEverythingShown": true}));
    assert_eq!(next_sync(&mut socket, &room).len(), 1);
    ada.say(&room, "noob again");
    assert!(!mentions(&bob_in_arena.received(&mut socket), "noob"));
    assert!(!mentions(&all_for(&bob_in_arena, &ada, &[&room]), "noob"));
    assert_eq!((bob_in_arena.unread(), bob_in_farm.unread()), (1, 3));

    // A program that knows only the settings of release 0.1.0 resets none of the newer ones.
    server.configure(json!({"blockedWords": ["noob"]}));
    assert_eq!(bob_in_arena.texts(&room), ["Sorry"]);
    server.configure(json!({"updateMask": ["filterEverythingShown"]}));
    assert_eq!(next_sync(&mut socket, &room).len(), 3);
    assert_eq!(
        server.administer("GetGameSettings", json!({"game": "arena"}))["blockedWords"],
        json!(["noob"])
    );
}

#[test]
fn a_blocked_players_flood_is_not_sent_and_does_not_empty_the_window() {
    let Studio { server, key, ada_in_arena: ada, bob_in_arena: bob, .. } = studio();
    let request = json!({"key": "all", "open": true});
    let room = string(&server.ok(&key, "ChatService/PutGameRoom", request)["roomId"]);
    let cyd = server.guest("arena", "cyd");
    let earlier = json!({"roomId": room, "messageId": cyd.say(&room, "Earlier")});
    crate::floods::fill(&ada, &room, 900);
    let mut socket = bob.connect();

    bob.act("Block", &ada).unwrap();
    assert_eq!(
        each(&json!(next_sync(&mut socket, &room)), "type"),
        [string(&earlier["messageId"])]
    );
    ada.say(&room, "Hello again");
    ada.ok("ChatService/React", with(earlier, json!({"emoji": "Hello"})));
    assert!(!mentions(&bob.received(&mut socket), "Hello"));
    let all = all_for(&bob, &ada, &[&room]);
    assert!(!mentions(&all, "Hello") && mentions(&all, "Earlier"));

    bob.act("Unblock", &ada).unwrap();
    assert!(mentions(&next_sync(&mut socket, &room), "Hello again"));
}

#[test]
fn a_child_and_strangers_are_not_sent_each_others_messages() {
    let Studio { server, key, ada_in_arena: child, bob_in_arena: friend, .. } = studio();
    let stranger = server.guest("arena", "stranger");
    let team = friend.team_with(&[&child]);
    let mut childs_socket = child.connect();
    server.ok(&key, "GameService/SetAgeBand", json!({"playerId": child.id, "ageBand": "child"}));
    next_sync(&mut childs_socket, &team);
    child.say(&team, "From the child");
    stranger.join(&team).unwrap();
    stranger.say(&team, "From the stranger");
    stranger.ok("ChatService/SetTyping", json!({"roomId": team}));

    let received = child.received(&mut childs_socket);
    assert!(mentions(&received, "From the child"));
    assert!(!mentions(&received, "From the stranger") && !mentions(&received, "typing"));
    assert!(!mentions(&all_for(&child, &stranger, &[&team]), "From the stranger"));
    assert!(!mentions(&all_for(&stranger, &child, &[&team]), "From the child"));
    assert_eq!(friend.texts(&team).len(), 2);

    child.befriend(&stranger);
    while !mentions(&next_sync(&mut childs_socket, &team), "From the stranger") {}
}

#[test]
fn blocks_and_friendships_still_cover_what_was_written_before_a_merge() {
    let Studio { server, key, ada_in_arena: ada, bob_in_arena: child, .. } = studio();
    let request = json!({"key": "all", "open": true});
    let room = string(&server.ok(&key, "ChatService/PutGameRoom", request)["roomId"]);
    let [reader, second, third] = ["cyd", "dee", "eve"].map(|name| server.guest("arena", name));
    let earlier = json!({"roomId": room, "messageId": reader.say(&room, "Earlier")});
    crate::floods::fill(&ada, &room, 250);
    ada.say(&room, "Insult");
    ada.ok("ChatService/React", with(earlier, json!({"emoji": "Insult"})));
    server.ok(&key, "GameService/SetAgeBand", json!({"playerId": child.id, "ageBand": "child"}));
    reader.act("Block", &ada).unwrap();
    let mut socket = reader.connect();

    for (into, from) in [(&second, &ada), (&third, &second)] {
        into.merge(from).unwrap();
        assert!(!mentions(&reader.received(&mut socket), "Insult"));
        assert!(!mentions(&all_for(&reader, into, &[&room]), "Insult"));
        assert_eq!(reader.texts(&room), ["Earlier"]);
        let seen_by_child = all_for(&child, into, &[&room]);
        assert!(mentions(&seen_by_child, "Insult") && !mentions(&seen_by_child, "\\u0001"));
    }
    reader.act("Unblock", &third).unwrap();
    assert_eq!(reader.texts(&room)[0], "Insult");
    reader.act("Block", &third).unwrap();
    assert_eq!(reader.texts(&room), ["Earlier"]);
}

#[test]
fn a_stored_message_is_not_refused_when_it_is_retried_under_new_rules() {
    let Studio { server, key, ada_in_arena: ada, bob_in_arena: bob, .. } = studio();
    let request = json!({"roomId": ada.direct(&bob), "text": "noob", "clientId": "1"});
    let sent = ada.ok("ChatService/Send", request.clone());
    server.configure(json!({"blockedWords": ["noob"]}));
    assert_eq!(ada.ok("ChatService/Send", request.clone()), sent);
    server.ok(&key, "GameService/Mute", json!({"playerId": ada.id}));
    assert_eq!(ada.ok("ChatService/Send", request.clone()), sent);
    ada.refuses("ChatService/Send", with(request.clone(), json!({"text": "x"})), "already_exists");
    ada.refuses("ChatService/Send", with(request, json!({"clientId": "2"})), "permission_denied");
}
