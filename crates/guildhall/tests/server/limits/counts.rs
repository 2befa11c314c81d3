//! Limits on what many calls add up to.

use std::ops::Range;

use serde_json::{Value, json};

use super::Capped;
use crate::harness::*;

const NO_RATES: &[&str] = &["--rate-limits", "off"];

/// Takes each of the free places, and is refused the next.
#[track_caller]
fn fill(places: Range<usize>, expected: &str, add: impl Fn(usize) -> Result<Value, String>) {
    let limit = places.end;
    for place in places {
        assert_eq!(add(place).err(), None, "at {place} of {limit}");
    }
    refused(add(limit), &format!("resource_exhausted: {expected}"));
}

fn length(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

fn count_of_type(cells: &[Value], kind: &str) -> usize {
    cells.iter().filter(|cell| cell["type"] == kind).count()
}

#[test]
fn a_game_has_only_so_many_keys_rooms_campaigns_and_open_topics() {
    let server = Capped::with(NO_RATES);
    let key = server.game("arena");
    server.game("farm");
    let admin = |method: &str, request: Value| {
        server.admin.call(ADMIN_KEY, &format!("AdminService/{method}"), request)
    };
    fill(1..100, "a game is limited to 100 server keys", |_| {
        admin("CreateServerKey", json!({"game": "arena"}))
    });
    assert_eq!(length(&server.administer("ListServerKeys", json!({"game": "arena"}))["keys"]), 100);

    fill(0..20, "a game is limited to 20 open rooms", |index| {
        server.call(
            &key,
            "ChatService/PutGameRoom",
            json!({"key": index.to_string(), "open": true}),
        )
    });
    fill(0..50, "a game is limited to 50 campaigns", |index| {
        admin("PutCampaign", spring(json!({"id": index.to_string()})))
    });
    fill(0..1000, "the limit is 1000 linked topics", |index| {
        server.call(&key, "TopicService/Open", json!({"topic": format!("custom/arena/{index}")}))
    });
    let cells = server.read(&key, "game/arena");
    assert_eq!(["room", "promotion"].map(|kind| count_of_type(&cells, kind)), [20, 50]);
    assert!(mentions(&cells, "custom/arena/999") && !mentions(&cells, "custom/arena/1000"));

    fill(0..24, "the key can be rotated 24 times a day", |_| admin("RotateSigningKey", json!({})));
}

#[test]
fn an_account_has_only_so_many_ways_in_and_sign_ins() {
    let server = Capped::with(NO_RATES);
    let [ada] = players(&server);
    fill(1..100, "an account is limited to 100 ways in", |index| {
        let device = json!({"secret": secret(&format!("device {index}"))});
        ada.call("AccountService/LinkWayIn", json!({"device": device}))
    });
    assert_eq!(length(&ada.account()["waysIn"]), 100);

    let sign_ins = Vec::from_iter((0..32).map(|_| server.guest("arena", "bob")));
    sign_ins[0].account();
    server.guest("arena", "bob");
    sign_ins[0].refuses("AccountService/Get", json!({}), SIGNED_OUT);
    sign_ins[1].account();
}

#[test]
fn a_player_has_only_so_many_rooms_and_invitations() {
    let server = Capped::with(NO_RATES);
    let [ada, bob] = players(&server);
    fill(0..200, "a player is limited to 200 groups, teams and games' rooms", |_| {
        ada.call("ChatService/CreateGroup", json!({}))
    });
    let pages = server.pages(&ada.token, "ChatService/ListRooms", json!({}), "rooms");
    let rooms = pages.concat();
    assert_eq!((pages[0].len(), rooms.len()), (50, 200));

    fill(0..100, "this player has 100 unanswered invitations", |index| {
        ada.call("ChatService/Invite", json!({"roomId": rooms[index]["id"], "playerId": bob.id}))
    });
    assert_eq!(length(&bob.inbox()), 100);
}

#[test]
fn a_crowd_fills_a_team_its_waiting_lists_and_a_messages_reactions() {
    let server = Capped::with(NO_RATES);
    let (key, [ada]) = game_with_players(&server);
    let crowd = Vec::from_iter((0..=100).map(|index| server.guest("arena", &format!("p{index}"))));

    fill(0..50, "a player is limited to 50 active chats with strangers", |index| {
        ada.call("ChatService/OpenDirect", json!({"playerId": crowd[index].id}))
    });
    assert_eq!(ada.rooms().len(), 50);

    let team = ada.team(json!({"kind": "clan", "capacity": 100}));
    fill(0..128, "a team's set of values is limited to 128 keys", |index| {
        let values = Value::from_iter([(index.to_string(), "v")]);
        ada.call("TeamService/SetValues", json!({"teamId": team, "values": values}))
    });
    fill(0..100, "the limit is 100 unanswered requests to join", |index| {
        crowd[index].call("TeamService/AskToJoin", json!({"teamId": team}))
    });
    let shown = ada.ok("TeamService/Get", json!({"teamId": team}));
    assert_eq!((shown["values"].as_object().unwrap().len(), length(&shown["asking"])), (128, 100));
    fill(0..100, "the limit is 100 unanswered invitations", |index| {
        ada.in_team(&team, "Invite", &crowd[index])
    });
    assert_eq!(crowd[100].inbox(), json!([]));
    fill(1..100, "it is full; the capacity is 100", |place| crowd[place - 1].join(&team));
    assert_eq!(ada.teammates(&team).len(), 100);

    let room = server.ok(&key, "ChatService/PutGameRoom", json!({"key": "all", "open": true}));
    let room = string(&room["roomId"]);
    let message = ada.say(&room, "gg");
    fill(0..150, "a message is limited to 150 reactions", |index| {
        let reaction = json!({"roomId": room, "messageId": message, "emoji": index.to_string()});
        crowd[index / 10].call("ChatService/React", reaction)
    });
    assert_eq!(length(&ada.history(&room)[0]["reactions"]), 150);
}
