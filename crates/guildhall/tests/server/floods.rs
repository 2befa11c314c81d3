//! The order of messages, and what must not flood a connection.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::harness::*;

const SEND: &str = "ChatService/Send";

fn open_room(server: &Server, key: &str, name: &str) -> String {
    let request = json!({"key": name, "name": name, "open": true});
    string(&server.ok(key, "ChatService/PutGameRoom", request)["roomId"])
}

/// Sends messages on one stream, many at once.
pub fn fill(author: &User, room: &str, count: usize) {
    let mut socket = author.connect();
    for batch in Vec::from_iter(0..count).chunks(30) {
        for number in batch {
            let request = json!({"roomId": room, "text": format!("Hello {number}")}).to_string();
            socket.send(json!({"call": {"id": 1, "method": SEND, "json": request}}));
        }
        for _ in batch {
            let reply = socket.until(|event| event["reply"].is_object()).pop().unwrap();
            assert!(reply["reply"]["json"].is_string(), "{reply}");
        }
    }
}

#[test]
fn a_bot_that_polls_the_history_gets_every_message_once() {
    let server = Server::with(&["--rate-limits", "off"]);
    let (key, players) = game_with_players::<20>(&server);
    let room = open_room(&server, &key, "all");
    let tokens = Vec::from_iter(players.iter().map(|player| &player.token).chain([&key]));
    let senders_left = AtomicUsize::new(tokens.len());
    let send = |token: &str| {
        let request =
            |number| json!({"roomId": room, "text": "Hi", "clientId": format!("{number}")});
        let ids =
            (0..15).map(|number| string(&server.ok(token, SEND, request(number))["messageId"]));
        let ids = Vec::from_iter(ids);
        senders_left.fetch_sub(1, Ordering::SeqCst);
        ids
    };
    std::thread::scope(|scope| {
        let senders = scope.spawn(|| race(tokens.iter().map(|token| || send(token))));
        let mut polled = vec!["0".repeat(16)];
        loop {
            let is_last = senders_left.load(Ordering::SeqCst) == 0 || senders.is_finished();
            let request = json!({"roomId": room, "after": polled.last()});
            let page = each(&server.ok(&key, "ChatService/History", request)["messages"], "id");
            if is_last && page.is_empty() {
                break;
            }
            polled.extend(page);
        }
        let mut sent = senders.join().unwrap().concat();
        sent.sort();
        assert_eq!(polled[1..], sent);
    });
}

#[test]
fn a_retry_finds_its_message_after_a_restart_however_much_its_author_has_written() {
    let mut server = Server::with(&["--rate-limits", "off"]);
    let (key, [calm, busy]) = game_with_players(&server);
    let room = open_room(&server, &key, "all");
    let request = |text| json!({"roomId": room, "text": text, "clientId": "first"});
    let tokens = [&calm.token, &busy.token, &key];
    let ids = tokens.map(|token| server.ok(token, SEND, request("Hi")));
    fill(&busy, &room, 300);
    server.kill();
    server.run();

    for (token, id) in tokens.into_iter().zip(ids) {
        assert_eq!(race([|| server.ok(token, SEND, request("Hi")); 4]), [&id; 4].map(Value::clone));
        server.refuses(token, SEND, request("Other"), "already_exists: clientId has been used");
    }
    assert_eq!(calm.texts(&room).iter().filter(|text| *text == "Hi").count(), 3);
}

#[test]
fn deleting_a_room_or_erasing_an_author_sends_markers_for_the_window_only() {
    let server = Server::with(&["--rate-limits", "off", "--undo-period", "0s"]);
    let (key, [author, reader]) = game_with_players(&server);
    let erase = |_: &str| {
        author.ok("AccountService/Delete", json!({}));
        eventually("the author is erased", || server.has_erased(&author.id));
    };
    let delete =
        |room: &str| drop(server.ok(&key, "ChatService/DeleteGameRoom", json!({"roomId": room})));
    for remove in [&delete as &dyn Fn(&str), &erase] {
        let room = open_room(&server, &key, "all");
        fill(&author, &room, 600);
        let mut socket = reader.connect();
        remove(&room);

        let topic = format!("chat/{room}");
        let events = reader.received(&mut socket);
        let updates = events.iter().filter(|event| event["update"]["topic"] == topic);
        let markers = updates.flat_map(cells).count();
        assert!((200..=201).contains(&markers), "{markers} markers were sent");
        let left = server.administer("ReadTopic", json!({"topic": topic}));
        assert_eq!(left.get("cells"), None);
    }
}

#[test]
fn a_client_that_asks_for_short_windows_has_a_small_first_connect() {
    let server = Server::with(&["--rate-limits", "off"]);
    let (key, [author, reader]) = game_with_players(&server);
    let rooms = ["a", "b"].map(|name| open_room(&server, &key, name));
    rooms.iter().for_each(|room| fill(&author, room, 210));

    for (window, expected) in [(25, 25), (0, 200), (1000, 200)] {
        let mut socket = server.socket();
        socket.send(json!({"hello": {"accessToken": reader.token, "logWindow": window}}));
        let events = socket.until(|event| event["ready"].is_object());
        for room in &rooms {
            let syncs =
                events.iter().filter(|event| event["sync"]["topic"] == format!("chat/{room}"));
            let ids = each(&json!(Vec::from_iter(syncs.flat_map(cells))), "type");
            assert!(ids.iter().rev().eq(&each(&reader.history(room), "id")[..expected]));
        }
        assert!(window != 25 || json!(events).to_string().len() < 100_000 * rooms.len() / 12);
    }
}

#[test]
fn a_small_window_still_has_the_newest_message_with_all_its_reactions() {
    let server = Server::start();
    let (key, [author, reader]) = game_with_players(&server);
    let room = open_room(&server, &key, "all");
    author.say(&room, "Older");
    let id = author.say(&room, "Newest");
    for emoji in ["👍", "🎉", "🔥"] {
        author.ok("ChatService/React", json!({"roomId": room, "messageId": id, "emoji": emoji}));
    }

    let mut socket = server.socket();
    socket.send(json!({"hello": {"accessToken": reader.token, "logWindow": 2}}));
    let events = socket.until(|event| event["ready"].is_object());
    let syncs = events.iter().filter(|event| event["sync"]["topic"] == format!("chat/{room}"));
    assert_eq!(each(&json!(Vec::from_iter(syncs.flat_map(cells))), "type"), [id.as_str(); 4]);
}
