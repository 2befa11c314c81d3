//! Calls on the event stream.

use std::collections::BTreeMap;

use buffa::Message;
use data_encoding::BASE64;
use guildhall_client::{Endpoint, Transport, proto::*};
use serde_json::{Value, json};

use crate::{harness::*, sdk::until};

const SET: &str = "PresenceService/Set";
const SEND: &str = "ChatService/Send";

#[test]
fn a_call_is_answered_in_its_own_encoding_and_an_error_ends_nothing() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    ada.befriend(&bob);
    let mut bobs = bob.connect();
    let mut adas = ada.connect();

    adas.send(json!({"call": {"id": 1, "method": SET, "json": r#"{"values": {"level": "11"}}"#}}));
    let reply = adas.until(|event| event["reply"].is_object()).pop().unwrap();
    assert_eq!(reply, json!({"reply": {"id": 1, "json": "{}"}}));
    bobs.until_value("11");

    for (method, request, expected) in [
        ("AdminService/ListGames", json!({}), "unimplemented: there is no such call"),
        (
            "TopicService/Publish",
            json!({}),
            "permission_denied: this call needs a game's server key",
        ),
        (SET, json!({"values": 7}), "invalid_argument"),
        (SET, json!({"timestamp": "é".repeat(20_000)}), "invalid_argument"),
        (SEND, json!({"roomId": "none", "text": "Hi"}), NOT_A_MEMBER),
    ] {
        refused(adas.call(method, request), expected);
    }

    adas.send(json!({"call": {"id": 2, "method": "FriendService/List", "proto": ""}}));
    let reply = adas.until(|event| event["reply"].is_object()).pop().unwrap();
    let bytes = BASE64.decode(string(&reply["reply"]["proto"]).as_bytes()).unwrap();
    assert_eq!(
        ListFriendsResponse::decode_from_slice(&bytes).unwrap().friends[0].player_id,
        bob.id
    );
    let counted = format!(r#"guildhall_calls_total{{code="ok",method="{SET}"}}"#);
    assert_eq!(server.metric_sum(&counted), 1.0);
}

#[test]
fn a_large_reply_comes_in_parts() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    for index in 0..40 {
        server.publish(&key, "game/arena", &index.to_string(), &"é\"\u{1}".repeat(2000));
    }
    let request = json!({"topic": "game/arena"});
    let reply = ada.connect().call("TopicService/Read", request.clone()).unwrap();
    assert!(reply.to_string().len() > 10 * 60_000);
    assert_eq!(reply, ada.ok("TopicService/Read", request));
}

#[test]
fn calls_that_are_sent_at_once_are_all_answered_within_the_players_rate() {
    let server = Server::with(&["--rate-limits", "on"]);
    let [ada] = players(&server);
    let mut socket = ada.hello();
    let count = 2000;
    for id in 1..=count {
        socket.send(json!({"call": {"id": id, "method": "GiftService/List"}}));
    }
    let mut replies = BTreeMap::new();
    while replies.len() < count {
        let reply = socket.until(|event| event["reply"].is_object()).pop().unwrap()["reply"].take();
        assert!(replies.insert(reply["id"].as_u64().unwrap(), reply).is_none());
    }
    let errors = Vec::from_iter(replies.values().filter_map(|reply| reply.get("error")));
    assert!((1..=count - 499).contains(&errors.len()), "{} were refused", errors.len());
    assert!(
        errors
            .iter()
            .all(|error| error["code"] == "resource_exhausted" && error["retryAfterSeconds"] == 1)
    );
}

#[test]
fn a_call_that_ends_its_own_stream_is_still_answered() {
    let server = Server::start();
    server.game("arena");
    for name in 0..20 {
        let mut socket = server.guest("arena", &name.to_string()).connect();
        assert_eq!(socket.call("AccountService/SignOut", json!({})), Ok(json!({})));
        assert!(socket.ending().starts_with(SIGNED_OUT));
    }
}

#[test]
fn what_a_connection_knows_follows_mutes_kicks_and_bans_at_once() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let team = ada.team_with(&[&bob]);
    let mut socket = bob.connect();
    let mut say = || socket.call(SEND, json!({"roomId": team, "text": "Hi"}));
    let reads = r#"guildhall_store_operations_total{operation="read"}"#;
    // A connection is not trusted for a second after a change.
    let until_trusted = |say: &mut dyn FnMut() -> Result<Value, String>| {
        eventually("messages need no read", || {
            let before = server.metric_sum(reads);
            say().unwrap();
            server.metric_sum(reads) == before
        })
    };

    until_trusted(&mut say);
    let sanction = json!({"playerId": bob.id, "reason": "spam"});
    server.ok(&key, "GameService/Mute", sanction.clone());
    refused(say(), "permission_denied: this account is muted");
    server.ok(&key, "GameService/Unmute", json!({"playerId": bob.id}));

    until_trusted(&mut say);
    ada.in_team(&team, "Kick", &bob).unwrap();
    refused(say(), NOT_A_MEMBER);

    server.ok(&key, "GameService/Ban", sanction);
    refused(bob.call(SET, json!({})), "permission_denied: this account is banned");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sdk_calls_on_the_stream_even_if_the_game_never_reads_its_events() {
    let server = Server::start();
    server.game("arena");
    for transport in [Transport::WebSocket, Transport::Grpc] {
        let endpoint = Endpoint::new(&server.url()).unwrap();
        let ada = endpoint.sign_in_guest("arena", &secret("ada")).await.unwrap();
        let mut live = ada.connect(transport);
        until(&mut live, |live| live.is_ready()).await;
        // The events of these fill the SDK's queue, and the last is too large for a frame.
        for number in 0..200 {
            ada.set_presence([("level", number.to_string())]).await.unwrap();
        }
        let large = (0..8).map(|key| (key.to_string(), "v".repeat(7800)));
        ada.set_presence(large).await.unwrap();
        let topic = format!("player/{}", ada.id());
        assert_eq!(
            ada.read(&topic).await.unwrap().iter().filter(|cell| cell.value.len() == 7800).count(),
            8
        );
        until(&mut live, |live| live.cells(&topic).any(|cell| cell.value == "199")).await;
    }
}

#[test]
fn a_connected_sign_in_that_newer_ones_have_pushed_out_can_still_be_ended() {
    let server = Server::start();
    let [player] = players(&server);
    let mut socket = player.connect();
    for _ in 0..32 {
        server.guest("arena", "0");
    }
    // A node that has had to read the account again refuses the call already.
    let refusal = socket.call("AccountService/SignOut", json!({})).err();
    assert!(refusal.unwrap_or_else(|| socket.ending()).starts_with(SIGNED_OUT));
    player.is_signed_out();
}
