//! Limits on what one call, frame or page holds.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::Capped;
use crate::harness::*;

/// A listener and a bearer.
type Caller<'a> = (&'a Http, &'a str);

/// Accepted calls are filled with the one and refused calls with the other, to find them in the store.
const ACCEPTED: &str = "aaaaaaaaaaaaaaaa";
const REFUSED: &str = "zzzzzzzzzzzzzzzz";

const PUBLISH: &str = "TopicService/Publish";
const GUEST: &str = "AccountService/SignInGuest";
const PROFILE: &str = "ProfileService/Update";
const GROUP: &str = "ChatService/CreateGroup";
const NOTIFY: &str = "InboxService/Notify";
const CAMPAIGN: &str = "AdminService/PutCampaign";
const SETTINGS: &str = "AdminService/PutGameSettings";

const TEN_YEARS_SECONDS: i64 = 10 * 365 * 24 * 3600;

/// Puts `filler` in place of each `$`.
fn fill(template: &Value, filler: &str) -> Value {
    serde_json::from_str(&template.to_string().replace('$', filler)).unwrap()
}

fn publication(changes: Value) -> Value {
    json!({"cells": [with(json!({"topic": "game/arena", "type": "t"}), changes)]})
}

fn try_both((http, bearer): Caller, method: &str, [at, over]: [Value; 2], expected: &str) {
    assert_eq!(http.call(bearer, method, at).err(), None, "{method}, just under {expected:?}");
    let refusal = http.call(bearer, method, over).err();
    let is_named = refusal.as_ref().is_some_and(|refusal| refusal.starts_with(expected));
    assert!(is_named, "{method} gave {refusal:?}, not {expected:?}");
}

fn check_only_accepted_is_stored(server: &mut Capped) {
    let stored = server.stored();
    assert!(stored.contains(ACCEPTED));
    assert_eq!(stored.lines().find(|line| line.contains(REFUSED)), None);
}

/// Anyone, a player, the game's server and the admin.
fn callers<'a>(server: &'a Server, player: &'a User, key: &'a str) -> [Caller<'a>; 4] {
    let public = &server.public;
    [(public, ""), (public, player.token.as_str()), (public, key), (&server.admin, ADMIN_KEY)]
}

#[test]
fn a_field_takes_its_limit_in_bytes_and_not_one_more() {
    let mut server = Capped::with(&[]);
    let (key, [ada, bob, cat]) = game_with_players(&server);
    server.game("farm");
    let [anyone, player, game, admin] = callers(&server, &ada, &key);
    let room = ada.group(&[]);
    let reaction = json!({"roomId": room, "messageId": ada.say(&room, "gg"), "emoji": "$"});
    let report = ada.ok("SafetyService/Report", json!({"playerId": bob.id}));
    let resolution = json!({"id": report["reportId"], "resolution": "$"});
    let reason = json!({"playerId": bob.id, "reason": "$"});
    let restore = json!({"playerId": cat.id, "asOf": now(), "reason": "$"});
    let device = json!({"game": "arena", "deviceSecret": secret("new"), "deviceName": "$"});
    let topic = json!({"topic": "custom/arena/$"});
    for (caller, method, template, field, limit) in [
        (game, PUBLISH, publication(json!({"type": "$"})), "cells[0]: type", 128_usize),
        (game, PUBLISH, publication(json!({"key": "$"})), "cells[0]: key", 128),
        (game, PUBLISH, publication(json!({"value": "$"})), "cells[0]: value", 8192),
        (game, PUBLISH, publication(topic), "cells[0]: the name in topic", 128),
        (anyone, GUEST, json!({"game": "arena", "deviceSecret": "$"}), "deviceSecret", 1024),
        (anyone, GUEST, device, "the device's name", 128),
        (game, "AccountService/SignInExternal", json!({"externalId": "$"}), "externalId", 128),
        (admin, "AdminService/CreateGame", json!({"id": "$"}), "id", 32),
        (admin, "AdminService/CreateServerKey", json!({"game": "arena", "name": "$"}), "name", 128),
        (player, PROFILE, json!({"avatar": "$"}), "avatar", 512),
        (player, GROUP, json!({"clientId": "$"}), "clientId", 128),
        (player, "ChatService/React", reaction, "emoji", 64),
        (game, "ChatService/PutGameRoom", json!({"key": "$"}), "key", 128),
        (game, NOTIFY, json!({"playerId": ada.id, "text": "$"}), "text", 4000),
        (game, NOTIFY, json!({"playerId": ada.id, "metadata": "$"}), "metadata", 2000),
        (player, "SafetyService/Report", reason.clone(), "reason", 512),
        (admin, "AdminService/ResolveReport", resolution, "resolution", 512),
        (admin, "AdminService/Ban", reason, "reason", 512),
        (admin, "AdminService/RestorePlayer", restore, "reason", 512),
        (admin, CAMPAIGN, spring(json!({"id": "a", "title": "$"})), "title", 512),
        (admin, CAMPAIGN, spring(json!({"id": "b", "reward": "$"})), "reward", 512),
        (admin, CAMPAIGN, spring(json!({"id": "c", "metadata": "$"})), "metadata", 2000),
    ] {
        let over = limit + 1;
        let requests = ["a".repeat(limit), "z".repeat(over)].map(|text| fill(&template, &text));
        let expected = format!("invalid_argument: {field} has {over} bytes; the limit is {limit}");
        try_both(caller, method, requests, &expected);
    }
    check_only_accepted_is_stored(&mut server);
}

#[test]
fn a_list_takes_its_limit_in_entries_and_not_one_more() {
    let mut server = Capped::with(&[]);
    let (key, [ada]) = game_with_players(&server);
    let [_, player, game, admin] = callers(&server, &ada, &key);
    // One pair throughout, since a thousand new accounts would take long.
    let friendship = json!({"from": ACCEPTED, "to": "friend"});
    for (caller, method, field, entry, limit) in [
        (admin, "AdminService/ImportFriends", "friendships", friendship, 1000_usize),
        (
            admin,
            "AdminService/ImportBlocks",
            "blocks",
            json!({"from": ACCEPTED, "to": "pest"}),
            1000,
        ),
        (admin, "AdminService/ImportPlayers", "players", json!({"externalId": ACCEPTED}), 1000),
        (admin, "AdminService/ImportBans", "bans", json!({"externalId": ACCEPTED}), 1000),
        (player, "ProfileService/GetCards", "playerIds", json!("$"), 100),
        (player, "InboxService/MarkRead", "ids", json!("$"), 100),
        (game, "GameService/RecordMatch", "playerIds", json!(ada.id), 100),
        (admin, SETTINGS, "blockedWords", json!("$"), 10_000),
        (admin, SETTINGS, "reservedPresenceKeys", json!("$"), 128),
        (admin, SETTINGS, "allowedOrigins", json!("https://$.example"), 100),
        (admin, SETTINGS, "teamKinds", json!({"name": "$"}), 16),
    ] {
        let over = limit + 1;
        let mut base = json!({});
        if caller.1 == ADMIN_KEY {
            // A game for each, so that no row writes over what another left.
            let id = field.to_lowercase();
            server.game(&id);
            base["game"] = id.into();
        }
        let requests = [(limit, ACCEPTED), (over, REFUSED)].map(|(count, filler)| {
            let mut request = base.clone();
            request[field] =
                Value::from_iter((0..count).map(|index| fill(&entry, &format!("{filler}{index}"))));
            request
        });
        let expected =
            format!("invalid_argument: {field} has {over} entries; the limit is {limit}");
        try_both(caller, method, requests, &expected);
    }
    check_only_accepted_is_stored(&mut server);
}

#[test]
fn times_characters_and_numbers_stop_at_their_limits() {
    let mut server = Capped::with(&[]);
    let (key, [ada, bob]) = game_with_players(&server);
    server.game("farm");
    let [_, player, game, admin] = callers(&server, &ada, &key);
    let room = ada.group(&[]);
    // The server's clock moves on, so a time that is past its limit needs a margin.
    let ahead = |seconds: i64| [seconds, seconds + 60].map(|seconds| now() + seconds * 1_000_000);
    // Two bytes each, since the limit is on characters.
    let names = ["é".repeat(64), "z".repeat(65)];
    let links = ["a".repeat(1993), "z".repeat(1994)].map(|path| format!("farm://{path}"));
    for (caller, method, requests, expected) in [
        (
            game,
            PUBLISH,
            ahead(5 * 60).map(|time| publication(json!({"timestamp": time}))),
            "cells[0]: timestamp must be microseconds since 1970, at most 5 minutes ahead",
        ),
        (
            game,
            PUBLISH,
            ahead(TEN_YEARS_SECONDS).map(|time| publication(json!({"key": "k", "expiresAt": time}))),
            "cells[0]: expiresAt must be microseconds since 1970, at most 10 years ahead",
        ),
        (
            admin,
            "AdminService/Ban",
            ahead(TEN_YEARS_SECONDS).map(|time| json!({"playerId": bob.id, "until": time})),
            "until must be microseconds since 1970",
        ),
        (
            player,
            PROFILE,
            names.each_ref().map(|name| json!({"displayName": name})),
            "displayName is limited to 64 characters",
        ),
        (
            player,
            GROUP,
            names.each_ref().map(|name| json!({"name": name})),
            "name is limited to 64 characters",
        ),
        (
            player,
            PROFILE,
            ["aa", "z"].map(|handle| json!({"handle": handle})),
            "handle must have 2 to 32 characters",
        ),
        (
            player,
            PROFILE,
            ["a".repeat(32), "z".repeat(33)].map(|handle| json!({"handle": handle})),
            "handle must have 2 to 32 characters",
        ),
        (
            player,
            "TeamService/Create",
            [100, 101].map(|capacity| json!({"capacity": capacity})),
            "capacity must be from 1 to 100",
        ),
        (
            player,
            "ChatService/History",
            [100, 101].map(|size| json!({"roomId": room, "pageSize": size})),
            "pageSize is limited to 100",
        ),
        (
            admin,
            CAMPAIGN,
            links.map(|link| spring(json!({"link": link}))),
            "link has 2001 bytes; the limit is 2000",
        ),
        (
            admin,
            CAMPAIGN,
            [32, 33].map(|count| spring(json!({"id": "b", "audience": {"hasPlayed": vec!["arena"; count]}}))),
            "audience has 33 entries; the limit is 32",
        ),
        (
            admin,
            SETTINGS,
            [0, 1].map(|more: i64| json!({"game": "farm", "chatRetentionSeconds": TEN_YEARS_SECONDS + more})),
            "chatRetentionSeconds and partyGraceSeconds are limited to 10 years",
        ),
    ] {
        try_both(caller, method, requests, &format!("invalid_argument: {expected}"));
    }
    check_only_accepted_is_stored(&mut server);
}

#[test]
fn presence_and_a_teams_keys_hold_64_kib_to_the_byte() {
    let mut server = Capped::with(&[]);
    let [ada] = players(&server);
    let team = json!({"teamId": ada.team(json!({"capacity": 2}))});
    for (method, base, kind, what) in [
        ("PresenceService/Set", json!({}), "presence:arena", "a player's presence in one game"),
        ("TeamService/SetValues", team, "value", "a team's set of values"),
    ] {
        // Eight cells of 8 KiB, with keys of one byte.
        let bytes = 8192 - 64 - kind.len() - 1;
        let all = Value::from_iter((0..8).map(|key| (format!("{key}"), "a".repeat(bytes))));
        ada.ok(method, with(base.clone(), json!({"values": all})));
        let longer = with(base, json!({"values": {"0": "z".repeat(bytes + 1)}}));
        ada.refuses(
            method,
            longer,
            &format!("resource_exhausted: {what} is limited to 65536 bytes"),
        );
    }
    check_only_accepted_is_stored(&mut server);
}

#[test]
fn a_page_ends_at_1000_cells_or_512_kib() {
    let server = Capped::with(&[]);
    let key = server.game("arena");
    for (fitting, value) in [(1000_usize, String::new()), (64, "v".repeat(8192 - 64 - 5))] {
        let topic = format!("custom/arena/{fitting}");
        let cell = |index: usize| json!({"topic": topic, "type": "t", "key": format!("{index:04}"), "value": value});
        server.ok(&key, PUBLISH, json!({"cells": Vec::from_iter((0..=fitting).map(cell))}));
        let pages = server.pages(&key, "TopicService/Read", json!({"topic": topic}), "cells");
        assert_eq!(Vec::from_iter(pages.iter().map(Vec::len)), [fitting, 1]);
    }
}

/// `bad_input` has the request and the frame that are one byte longer.
#[test]
fn the_largest_request_and_the_largest_hello_are_taken() {
    let server = Capped::with(&[]);
    let (key, [ada]) = game_with_players(&server);
    let padded = |json: Value, bytes: usize| {
        let json = json.to_string();
        format!("{json}{}", " ".repeat(bytes - json.len()))
    };
    let request = padded(publication(json!({"value": "large"})), 1024 * 1024);
    assert_eq!(server.post(&key, PUBLISH, "application/json", request.as_bytes()).0, 200);

    let hello = |digests: String| {
        let frame = json!({"hello": {"accessToken": ada.token, "digests": digests}});
        let mut socket = server.socket();
        socket.socket.send(Message::text(padded(frame, 60_000))).unwrap();
        socket
    };
    // Base64 for the 40,000 zeros of 5,000 digests, and for eight more.
    hello("A".repeat(53_334) + "==").until_value("large");
    assert_eq!(
        hello("A".repeat(53_344)).ending(),
        "invalid_argument: hello.digests must be eight bytes for each of at most 5000 topics"
    );
}
