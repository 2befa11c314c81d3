//! What a game's server can see and decide about its own players, and about no others.

use serde_json::{Value, json};

use crate::harness::*;

const NOT_ITS_PLAYER: &str = "permission_denied: no player with this id";

/// Returns the reason of a refusal, with its fields as they are sent.
fn reason(user: &User, method: &str, request: Value) -> String {
    let call = user.http.agent.post(format!("{}/guildhall.v1.{method}", user.http.url()));
    let reply =
        call.header("Authorization", format!("Bearer {}", user.token)).send_json(request).unwrap();
    let header = |name| reply.headers().get(name).map_or("", |value| value.to_str().unwrap());
    format!("{} {}", header("guildhall-reason"), header("guildhall-fields")).trim().into()
}

#[test]
fn an_unknown_refresh_token_has_the_reason_that_stops_every_released_sdk() {
    let server = Server::start();
    let ada = server.external(&server.game("arena"), "ada");
    let request = json!({"refreshToken": "rt.from.another.1.server"});
    assert_eq!(reason(&ada, "AccountService/Refresh", request), "signed_out");
}

#[test]
fn it_lists_friends_teams_and_relations_within_its_game() {
    let server = Server::start();
    let [key, farm] = ["arena", "farm"].map(|game| server.game(game));
    let pairs =
        Vec::from_iter((0..450).map(|number| json!({"from": "ada", "to": number.to_string()})));
    server.administer("ImportFriends", json!({"game": "arena", "friendships": pairs}));
    let [ada, bob] = ["ada", "0"].map(|id| server.external(&key, id));
    let farmer = server.guest("farm", "farmer");
    ada.befriend(&farmer);
    let about_ada = json!({"playerId": ada.id});
    let friends = || {
        let pages = server.pages(&key, "GameService/ListFriends", about_ada.clone(), "friends");
        each(&json!(pages.concat()), "externalId")
    };
    assert!(friends().len() == 450 && friends().contains(&"449".into()));
    server.refuses(&farm, "GameService/ListFriends", about_ada.clone(), NOT_ITS_PLAYER);

    let relation = |other: &User| {
        server.call(
            &key,
            "GameService/GetRelation",
            json!({"playerId": ada.id, "otherPlayerId": other.id}),
        )
    };
    assert_eq!(relation(&bob), Ok(json!({"relation": "friend"})));
    bob.act("Block", &ada).unwrap();
    assert_eq!(relation(&bob), Ok(json!({"blockedByOther": true})));
    refused(relation(&farmer), NOT_ITS_PLAYER);
    let deleted = server.external(&key, "1");
    server.administer("DeletePlayer", json!({"playerId": deleted.id}));
    assert_eq!(friends().len(), 448);

    let team = ada.team(json!({"capacity": 2}));
    assert_eq!(each(&server.ok(&key, "GameService/ListTeams", about_ada)["teams"], "id"), [team]);
    let request = json!({"playerIds": [ada.id, farmer.id, "nobody"], "externalIds": ["0", "none"]});
    let found = server.ok(&key, "GameService/LookUpPlayers", request);
    assert_eq!(found["byPlayerId"][&ada.id]["externalId"], "ada");
    assert_eq!(found["byExternalId"]["0"]["playerId"], bob.id);
    assert_eq!(
        ["byPlayerId", "byExternalId"].map(|map| found[map].as_object().unwrap().len()),
        [1, 1]
    );
}

#[test]
fn it_resets_a_name_in_its_game_and_deletes_what_was_sent_from_there() {
    let server = Server::start();
    let [key, farm] = ["arena", "farm"].map(|game| server.game(game));
    let [ada, bob] = ["ada", "bob"].map(|name| server.guest("arena", name));
    let bob_in_farm = server.guest("farm", "bob");
    ada.befriend(&bob);
    let name_for = |reader: &User| {
        reader.ok("ProfileService/GetCards", json!({"playerIds": [ada.id]}))["cards"][&ada.id]["displayName"].take()
    };
    ada.ok("ProfileService/Update", json!({"displayName": "Rude"}));
    let mut socket = bob.connect();
    server.ok(&key, "GameService/ResetName", json!({"playerId": ada.id}));
    socket.until(|event| {
        cells(event).iter().any(|cell| cell["key"] == "displayName" && cell["deleted"] == true)
    });
    ada.ok("ProfileService/Update", json!({"displayName": "Rude"}));
    assert_eq!([name_for(&bob), name_for(&bob_in_farm)], [Value::Null, json!("Rude")]);
    ada.ok("ProfileService/Update", json!({"displayName": "Kind"}));
    socket.until_value("Kind");

    let room = ada.direct(&bob);
    let delete = |key: &str, id: &str| {
        server.call(key, "GameService/DeleteMessage", json!({"roomId": room, "messageId": id}))
    };
    let [from_arena, from_farm] =
        [ada.say(&room, "From arena"), bob_in_farm.say(&room, "From farm")];
    refused(delete(&farm, &from_arena), "not_found");
    refused(delete(&key, &from_farm), "not_found");
    assert!(race([|| delete(&key, &from_arena); 2]).iter().all(Result::is_ok));
    assert_eq!(bob.texts(&room), ["From farm"]);
}

#[test]
fn it_can_reserve_a_teams_keys_and_fields() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    let team = json!({"teamId": ada.team(json!({"capacity": 4}))});
    let values = |name: &str| with(team.clone(), json!({"values": {name: "100"}}));
    let capacity = |count: u32| with(team.clone(), json!({"capacity": count}));
    server.configure(
        json!({"reservedTeamKeys": ["treasury", "war.*"], "reservedTeamFields": ["capacity"]}),
    );
    server.ok(&key, "TeamService/SetValues", values("treasury"));
    server.ok(&key, "TeamService/Update", capacity(10));

    assert_eq!(
        reason(&ada, "TeamService/SetValues", values("war.score")),
        "reserved name=war.score"
    );
    ada.refuses(
        "TeamService/SetValues",
        with(team.clone(), json!({"remove": ["treasury"]})),
        "permission_denied",
    );
    assert_eq!(reason(&ada, "TeamService/Update", capacity(20)), "reserved name=capacity");
    ada.ok("TeamService/Update", with(capacity(10), json!({"open": true})));
    ada.ok("TeamService/SetValues", values("motd"));
    server.ok(&key, "GameService/Mute", json!({"playerId": ada.id}));
    assert!(reason(&ada, "TeamService/SetValues", values("motd")).starts_with("muted"));
}

#[test]
fn the_strictest_parental_control_of_any_game_applies_and_is_locked() {
    let server = Server::start();
    let [key, farm] = ["arena", "farm"].map(|game| server.game(game));
    let [child, friend, stranger] =
        ["child", "friend", "stranger"].map(|name| server.guest("arena", name));
    server.guest("farm", "child");
    child.befriend(&friend);
    let room = friend.direct(&child);
    friend.say(&room, "Hello");
    let set = |key: &str, controls: Value| {
        server.ok(
            key,
            "GameService/SetParentalControls",
            json!({"playerId": child.id, "controls": controls}),
        )
    };
    let invite = |by: &User| {
        by.call("ChatService/Invite", json!({"roomId": by.group(&[]), "playerId": child.id}))
    };
    let mut socket = child.connect();

    set(&key, json!({"friendRequests": "nobody", "messages": "friends"}));
    set(&farm, json!({"friendRequests": "friends_of_friends", "invitations": "nobody"}));
    socket.until_value("nobody");
    refused(stranger.act("Request", &child), "permission_denied");
    stranger.refuses("ChatService/OpenDirect", json!({"playerId": child.id}), UNREACHABLE);
    refused(invite(&friend), UNREACHABLE);
    let loosen = json!({"friendRequests": "friends_of_friends"});
    assert_eq!(
        reason(&child, "ProfileService/UpdateSettings", loosen),
        "locked setting=friendRequests&value=nobody"
    );

    set(&key, json!({"chatOff": true}));
    assert_eq!(child.account()["settings"]["friendRequests"], "friends_of_friends");
    assert_eq!(
        reason(&child, "ChatService/Send", json!({"roomId": room, "text": "x"})),
        "chat_off"
    );
    refused(friend.try_to_say(&room, "x"), UNREACHABLE);
    assert_eq!(child.texts(&room), [""; 0]);

    // Merging into a new account is no way out.
    let fresh = server.guest("arena", "fresh");
    fresh.merge(&child).unwrap();
    assert_eq!(fresh.account()["settings"]["parentalControls"]["chatOff"], true);
    for key in [&key, &farm] {
        set(key, Value::Null);
    }
    assert!(invite(&stranger).is_ok() && fresh.account()["settings"]["parentalControls"].is_null());
}

#[test]
fn every_refusal_has_a_reason_and_its_values() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    ada.ok("ProfileService/Update", json!({"handle": "ace"}));
    let update = |request| reason(&bob, "ProfileService/Update", request);
    assert_eq!(update(json!({"handle": "ACE"})), "taken what=handle");
    assert_eq!(update(json!({"displayName": "\u{3164}"})), "required field=displayName");
    assert_eq!(
        update(json!({"avatar": "x".repeat(600)})),
        "too_long field=avatar&limit=512&unit=bytes"
    );
    assert_eq!(update(json!({"timestamp": -1})), "invalid_request");
    assert_eq!(reason(&bob, "FriendService/Request", json!({"playerId": "x"})), "no_such_player");

    let mut socket = bob.connect();
    let until = (now() + 3_600_000_000).to_string();
    server.ok(
        &key,
        "GameService/Ban",
        json!({"playerId": bob.id, "until": until, "reason": "é & b"}),
    );
    assert_eq!(
        update(json!({})),
        format!("banned game=arena&until={until}&explanation=%C3%A9+%26+b")
    );
    let error = socket.until(|event| event["error"].is_object()).pop().unwrap();
    assert_eq!(
        error["error"]["fields"],
        json!({"game": "arena", "until": until, "explanation": "é & b"})
    );

    let docs = page("docs/errors.md");
    for reason in guildhall_model::Reason::ALL {
        assert!(docs.contains(&format!("`{}`", reason.as_str())), "the docs lack {reason:?}");
    }
}

#[test]
fn text_is_judged_as_a_reader_sees_it() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let room = ada.direct(&bob);
    server.configure(json!({"blockedWords": ["noob", "*ass*"], "allowedWords": ["class"]}));
    refused(ada.try_to_say(&room, "nо\u{fe0f}оb"), "invalid_argument: text has a word");
    server.configure(json!({"maskWords": true, "updateMask": ["maskWords"]}));
    let id = ada.say(&room, "class NООB");
    assert_eq!(bob.texts(&room), ["class ****"]);

    for emoji in ["👍", "👍\u{fe0f}", "❤", "❤\u{fe0f}"] {
        bob.ok("ChatService/React", json!({"roomId": room, "messageId": id, "emoji": emoji}));
    }
    assert_eq!(each(&bob.history(&room)[0]["reactions"], "emoji"), ["👍", "❤\u{fe0f}"]);

    let take =
        |user: &User, handle: &str| user.call("ProfileService/Update", json!({"handle": handle}));
    for (first, second) in [("ace", "асе"), ("СОВА", "coba"), ("ΑΒΕ", "АВЕ")] {
        take(&ada, first).unwrap();
        refused(take(&bob, second), "already_exists");
        bob.refuses("ProfileService/Find", json!({"handle": second}), "not_found");
        take(&ada, second).unwrap();
    }
    take(&bob, "ace").unwrap();
    assert_eq!(
        ada.ok("ProfileService/Update", json!({"displayName": "\u{202e}Ada"}))["displayName"],
        "Ada"
    );
    ada.refuses(
        "TeamService/Create",
        json!({"capacity": 2, "name": "\u{2800}"}),
        "invalid_argument",
    );
}
