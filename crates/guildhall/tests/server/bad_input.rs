use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::*;

#[test]
fn a_bad_cell_is_named_and_nothing_of_its_batch_is_stored_or_sent() {
    let server = Server::start();
    let key = server.game("arena");
    let ada = server.guest("arena", "ada");
    let mut socket = ada.connect();
    let good = json!({"topic": "game/arena", "type": "t", "key": "k", "value": "good"});
    let with = |field: &str, value: Value| {
        let mut cell = good.clone();
        cell[field] = value;
        json!({"cells": [good, cell]})
    };
    for (request, expected) in [
        (with("topic", json!("")), "cells[1]: topic must be custom/<game>/<name>"),
        (with("topic", json!("will/x/0")), "cells[1]: topic must be"),
        (with("topic", json!("custom/arena/")), "cells[1]: the name in topic is required"),
        (with("type", json!("")), "cells[1]: type is required"),
        (with("type", json!("a\0b")), "cells[1]: type contains a control character"),
        (with("key", json!("k".repeat(129))), "cells[1]: key has 129 bytes; the limit is 128"),
        (
            with("value", json!("é".repeat(4097))),
            "cells[1]: value has 8194 bytes; the limit is 8192",
        ),
        (with("timestamp", json!(now() + 600_000_000)), "cells[1]: timestamp must be"),
        (with("timestamp", json!(-1)), "cells[1]: timestamp must be"),
        (with("expiresAt", json!(i64::MAX.to_string())), "cells[1]: expiresAt must be"),
        (with("deleted", json!(true)), "cells[1]: deleted cannot go with a value"),
        (with("value", json!(5)), "malformed JSON in cells[1].value: expected"),
        (with("timestamp", json!("soon")), "malformed JSON in cells[1].timestamp"),
        (json!({"cells": vec![&good; 1025]}), "cells has 1025 entries; the limit is 1024"),
    ] {
        server.refuses(
            &key,
            "TopicService/Publish",
            request,
            &format!("invalid_argument: {expected}"),
        );
    }
    assert_eq!(values(&server.read(&key, "game/arena")), "");
    assert_eq!(ada.received(&mut socket), [] as [Value; 0]);

    server.ok(&key, "TopicService/Publish", with("value", json!("\0".repeat(8192))));
    server.ok(&key, "TopicService/Publish", json!({"cells": vec![&good; 1024]}));
    socket.until_value("good");
}

#[test]
fn a_bad_call_names_its_field() {
    let server = Server::start();
    let key = server.game("arena");
    let ada = server.guest("arena", "ada");
    let secret = "s".repeat(32);
    for (bearer, method, request, expected) in [
        (
            "",
            "AccountService/SignInGuest",
            json!({"game": "arena", "deviceSecret": secret[1..]}),
            "invalid_argument: deviceSecret must have at least 32",
        ),
        (
            "",
            "AccountService/SignInGuest",
            json!({"deviceSecret": secret}),
            "invalid_argument: game is required",
        ),
        (
            "",
            "AccountService/SignInGuest",
            json!({"game": "farm", "deviceSecret": secret}),
            "not_found: there is no game \"farm\"",
        ),
        (
            &key,
            "AccountService/SignInExternal",
            json!({}),
            "invalid_argument: externalId is required",
        ),
        (
            &key,
            "TopicService/Read",
            json!({"topic": "game/arena", "pageToken": "?"}),
            "invalid_argument: pageToken",
        ),
        (
            &key,
            "TopicService/Link",
            json!({"topic": "custom/arena/x"}),
            "invalid_argument: playerId is required",
        ),
        (
            &ada.token,
            "FriendService/Request",
            json!({"playerId": ada.id}),
            "invalid_argument: playerId is your own",
        ),
        (
            &ada.token,
            "FriendService/Request",
            json!({"playerId": "nobody"}),
            "not_found: there is no such player",
        ),
        (
            &ada.token,
            "PresenceService/Set",
            json!({"values": {"level": 11}}),
            "invalid_argument: malformed JSON in values.level",
        ),
        (
            &ada.token,
            "PresenceService/Set",
            json!({"values": {"a\n": ""}}),
            "invalid_argument: values: a key contains",
        ),
        (
            &ada.token,
            "PresenceService/Set",
            json!({"values": {"a": ""}, "remove": ["a"]}),
            "invalid_argument: a key is in both",
        ),
    ] {
        server.refuses(bearer, method, request, expected);
    }
    server.admin.refuses(
        ADMIN_KEY,
        "AdminService/CreateGame",
        json!({"id": "A/b"}),
        "invalid_argument: id may contain only",
    );
}

#[test]
fn a_malformed_deep_or_oversized_body_is_refused() {
    let server = Server::start();
    let key = server.game("arena");
    let nested = format!("{{\"cells\": {}", "[".repeat(100_000));
    for (content_type, body, status, expected) in [
        ("application/json", &b"{\"cells\": ["[..], 400, "malformed JSON"),
        ("application/json", b"\xff", 400, "malformed JSON"),
        ("application/json", nested.as_bytes(), 400, "malformed JSON"),
        ("application/proto", b"\x0a\xff", 400, "malformed protobuf"),
        ("application/proto", &b"\x0a\x00".repeat(500_000), 400, "limit"),
        ("application/json", &vec![b' '; 1024 * 1024 + 1], 429, "1048576"),
    ] {
        let (found, reply) = server.post(&key, "TopicService/Publish", content_type, body);
        let error = describe_error(&serde_json::from_slice(&reply).unwrap());
        assert!(found == status && error.contains(expected), "{found} {error}");
    }
}

#[test]
fn a_bad_frame_ends_only_its_own_stream_and_says_why() {
    let server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let bob = server.guest("arena", "bob");
    let mut bystander = bob.connect();
    let text = |frame: Value| Message::text(frame.to_string());
    for (frame, expected) in [
        (Message::text("{"), "invalid_argument: malformed JSON"),
        (Message::binary(vec![0xff]), "invalid_argument: malformed JSON"),
        (
            text(json!({"hello": {"accessToken": 5}})),
            "invalid_argument: malformed JSON in hello.accessToken",
        ),
        (text(json!({"bye": {}})), "invalid_argument: the first frame must be hello"),
        (text(json!({"hello": {}})), "unauthenticated: accessToken is required"),
        (text(json!({"hello": {"accessToken": ada.tokens["identityToken"]}})), "unauthenticated"),
        (
            Message::text(" ".repeat(60_001)),
            "invalid_argument: a frame must be well-formed and at most 60000",
        ),
        (
            text(json!({"hello": {"accessToken": ada.token, "digests": "AAAA"}})),
            "invalid_argument: hello.digests",
        ),
    ] {
        let mut socket = server.socket();
        socket.socket.send(frame).unwrap();
        let ending = socket.ending();
        assert!(ending.starts_with(expected), "{ending}");
    }
    for (frame, expected) in [
        (json!({"hello": {"accessToken": ada.token}}), "invalid_argument: a frame after hello"),
        (json!({"renew": {"accessToken": bob.token}}), "permission_denied"),
    ] {
        let mut socket = ada.connect();
        socket.send(frame);
        assert!(socket.ending().starts_with(expected));
    }
    assert_eq!(bob.received(&mut bystander), [] as [Value; 0]);
}
