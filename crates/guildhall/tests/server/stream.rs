use std::io::Write;

use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::harness::*;

#[test]
fn a_client_that_stops_reading_delays_nobody_and_is_correct_once_it_reads() {
    let server = Server::start();
    let key = server.game("arena");
    let slow = server.guest("arena", "slow");
    let quick = server.guest("arena", "quick");
    let stalled = [slow.connect(), slow.connect()];
    let mut reading = quick.connect();
    let padding = "p".repeat(8000);
    let rounds = 100;
    for round in 0..rounds {
        let value = format!("{round}{padding}");
        let cell = |key| json!({"topic": "game/arena", "type": "t", "key": format!("{key:02}"), "value": value});
        server.ok(
            &key,
            "TopicService/Publish",
            json!({"cells": Vec::from_iter((0..30).map(cell))}),
        );
        let events = reading.until(|event| cells(event).iter().any(|cell| cell["key"] == "29"));
        assert!(events.iter().all(|event| event.get("update").is_some()));
    }
    for mut socket in stalled {
        let last_part =
            |event: &serde_json::Value| event["sync"].is_object() && event["sync"]["more"] != true;
        let events = socket.until(last_part);
        let (synced, updated): (Vec<_>, Vec<_>) =
            events.iter().partition(|event| event["sync"].is_object());
        assert!(
            updated.into_iter().flat_map(cells).count() < rounds * 30 / 2,
            "the backlog was kept"
        );
        assert!(synced.into_iter().flat_map(cells).eq(server.read(&key, "game/arena")));
    }
}

#[test]
fn a_stream_ends_with_its_token_unless_it_is_renewed() {
    let server = Server::with(&["--token-lifetime", "4s"]);
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let mut renewed = ada.connect();
    let mut left = ada.connect();
    let expiry: i64 = ada.tokens["expiresAt"].as_str().unwrap().parse().unwrap();
    std::thread::scope(|scope| {
        let ending = scope.spawn(|| left.ending());
        eventually("the other stream ends", || {
            renewed.send(json!({"renew": {"accessToken": server.guest("arena", "ada").token}}));
            ending.is_finished()
        });
        assert!(
            ending.join().unwrap().starts_with("unauthenticated: the access token has expired")
        );
    });
    assert!(now() >= expiry);
    server.refuses(&ada.token, "FriendService/List", json!({}), "unauthenticated");
    assert!(ada.hello().ending().starts_with("unauthenticated"));
    server.guest("arena", "ada").received(&mut renewed);
}

#[test]
fn calls_work_over_grpc_web() {
    let server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let request = b"\0\0\0\0\x08\x0a\x06\x0a\x01k\x12\x01v";
    let call =
        |token| server.post(token, "PresenceService/Set", "application/grpc-web+proto", request).1;
    assert!(String::from_utf8_lossy(&call(&ada.token)).contains("grpc-status: 0"));
    assert_eq!(values(&server.read(&ada.token, &ada.topic())), "k=v");
    assert!(String::from_utf8_lossy(&call("wrong")).contains("grpc-status: 16"));
}

#[test]
fn connecting_too_often_is_limited_unless_limits_are_off() {
    for (switch, limited) in [("on", true), ("off", false)] {
        let server = Server::with(&["--rate-limits", switch]);
        server.game("arena");
        let ada = server.guest("arena", "ada");
        let over_the_rate = |_| {
            let mut socket = ada.hello();
            socket.send(json!({}));
            socket.ending().contains("the limit on connections by one player is 60 a minute")
        };
        assert_eq!((0..300).any(over_the_rate), limited);
    }
}

#[test]
fn a_broken_websocket_rule_gets_its_own_close_code() {
    let server = Server::start();
    // Each has a mask of zeros, which leaves its payload as it is.
    let frames: [(&[u8], u16); 4] = [
        (b"\x83\x80\0\0\0\0", 1002),
        (b"\x81\x81\0\0\0\0\xff", 1007),
        (b"\x81\x81\0\0\0\0x", 1008),
        (b"\x81\xfe\xff\xff\0\0\0\0", 1009),
    ];
    for (frame, expected) in frames {
        let mut socket = server.socket();
        socket.socket.get_mut().write_all(frame).unwrap();
        assert_eq!(socket.next()["error"]["code"], "invalid_argument");
        let Message::Close(Some(close)) = socket.socket.read().unwrap() else { panic!("no code") };
        assert_eq!(u16::from(close.code), expected);
    }

    let request = server.agent.get(server.url() + "/v1/connect");
    let request = request.header("Connection", "Upgrade").header("Upgrade", "websocket");
    let request = request.header("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ==");
    let reply = request.header("Sec-WebSocket-Version", "8").call().unwrap();
    assert_eq!(reply.status(), 400);
    assert_eq!(reply.headers()["Sec-WebSocket-Version"], "13");
}
