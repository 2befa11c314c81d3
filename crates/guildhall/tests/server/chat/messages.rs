use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn text_in_any_script_comes_back_as_it_was_sent_and_a_retry_adds_nothing() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let room = ada.direct(&bob);
    let mut socket = bob.connect();
    let text = "  e\u{301} é مرحبا\u{200f} 你好 👩‍👩‍👧 \"<b>\\\n";
    let request = json!({"roomId": room, "clientId": "1", "text": text, "metadata": "{}"});
    let replies = race([(); 4].map(|()| || ada.ok("ChatService/Send", request.clone())));
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    ada.refuses(
        "ChatService/Send",
        with(request.clone(), json!({"text": "other"})),
        "already_exists",
    );
    socket.until(|event| event.to_string().contains("你好"));

    assert_eq!(bob.direct(&ada), room);
    let id = &replies[0]["messageId"];
    bob.ok("ChatService/Send", with(request, json!({"text": "hi", "replyTo": id})));
    let history = bob.history(&room);
    assert_eq!(each(&history, "text"), ["hi", text]);
    assert_eq!(each(&history, "authorId"), [bob.id, ada.id]);
    assert_eq!((&history[0]["replyTo"], &history[1]["metadata"]), (id, &json!("{}")));
}

#[test]
fn a_message_over_a_limit_is_refused_and_the_largest_is_delivered() {
    let server = Server::start();
    let [ada] = players(&server);
    let room = ada.group(&[]);
    let mut socket = ada.connect();
    for (fields, expected) in [
        (json!({"text": "x".repeat(4001)}), "text has 4001 bytes; the limit is 4000"),
        (json!({"metadata": "x".repeat(2001)}), "metadata has 2001 bytes"),
        (json!({"text": ""}), "text is required"),
        (json!({"text": "\u{0}"}), "text contains a control character"),
        (json!({"text": "x", "replyTo": "nonsense"}), "replyTo is not the id"),
    ] {
        let request = with(fields, json!({"roomId": room}));
        ada.refuses("ChatService/Send", request, &format!("invalid_argument: {expected}"));
    }
    assert!(ada.texts(&room).is_empty());
    let text = "\"".repeat(4000);
    let metadata = "\\".repeat(2000);
    let sent =
        ada.ok("ChatService/Send", json!({"roomId": room, "text": text, "metadata": metadata}));
    socket.until(|event| cells(event).iter().any(|cell| cell["type"] == sent["messageId"]));
}

#[test]
fn history_is_paged_both_ways_and_a_connection_gets_the_newest_window() {
    let server = Server::start();
    let [ada] = players(&server);
    let room = ada.group(&[]);
    let ids = Vec::from_iter((0..230).map(|number| ada.say(&room, &number.to_string())));
    let pages = |fields: Value| {
        let request = with(fields, json!({"roomId": room, "pageSize": 100}));
        let pages = server.pages(&ada.token, "ChatService/History", request, "messages");
        Vec::from_iter(pages.into_iter().map(|page| each(&page.into(), "id")))
    };
    let backwards = pages(json!({}));
    assert_eq!(Vec::from_iter(backwards.iter().map(Vec::len)), [100, 100, 30]);
    assert!(backwards.concat().iter().rev().eq(&ids));
    assert_eq!(pages(json!({"after": ids[9]})).concat(), ids[10..]);
    assert_eq!(pages(json!({"before": ids[2]})), [[&*ids[1], &ids[0]]]);

    let window = ada.hello().until(|event| event.get("ready").is_some());
    assert!(
        mentions(&window, &ids[229]) && mentions(&window, &ids[40]) && !mentions(&window, &ids[0])
    );
}

#[test]
fn no_version_of_a_deleted_message_is_served_or_brought_back() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let room = ada.direct(&bob);
    let send = json!({"roomId": room, "clientId": "1", "text": "secret one"});
    let message = with(ada.ok("ChatService/Send", send.clone()), json!({"roomId": room}));
    let edit = with(message.clone(), json!({"text": "secret two"}));
    bob.refuses("ChatService/Edit", edit.clone(), "permission_denied: only its author");
    bob.refuses("ChatService/Delete", message.clone(), "permission_denied");
    ada.ok("ChatService/Edit", edit.clone());
    ada.ok("ChatService/Send", send.clone());
    assert!(bob.texts(&room) == ["secret two"] && bob.history(&room)[0]["editedAt"].is_string());

    ada.ok("ChatService/Delete", message);
    ada.ok("ChatService/Send", send);
    ada.refuses("ChatService/Edit", edit, "not_found");
    let mut served = bob.hello().until(|event| event.get("ready").is_some());
    served.extend([bob.history(&room), bob.inbox(), server.export(&ada.id)]);
    assert!(!mentions(&served, "secret") && bob.unread() == 0);
}

#[test]
fn reactions_come_and_go_within_a_limit_and_typing_expires() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let room = ada.group(&[&bob]);
    let mut socket = ada.connect();
    let id = ada.say(&room, "gg");
    let react = |user: &User, emoji: &str, remove: bool| {
        let request = json!({"roomId": room, "messageId": id, "emoji": emoji, "remove": remove});
        user.call("ChatService/React", request)
    };
    for (user, emoji, remove) in
        [(&ada, "👍", false), (&bob, ":owl:", false), (&bob, ":owl:", false), (&ada, "👍", true)]
    {
        react(user, emoji, remove).unwrap();
    }
    assert_eq!(ada.history(&room)[0]["reactions"], json!([{"playerId": bob.id, "emoji": ":owl:"}]));
    (1..10).for_each(|number| drop(react(&bob, &number.to_string(), false).unwrap()));
    refused(react(&bob, "more", false), "resource_exhausted");

    bob.ok("ChatService/SetTyping", json!({"roomId": room}));
    let typing = socket.until(|event| cells(event).iter().any(|cell| cell["type"] == "typing"));
    let cell = &cells(typing.last().unwrap())[0];
    assert!(
        cell["key"] == bob.id
            && string(&cell["expiresAt"]).parse::<i64>().unwrap() < now() + 6_000_000
    );
}

#[test]
fn a_read_mark_is_shared_by_devices_and_never_moves_back() {
    let server = Server::start();
    let [phone, bob] = players(&server);
    server.game("farm");
    let tablet = server.guest("farm", "0");
    let room = bob.direct(&phone);
    let ids = Vec::from_iter((0..10).map(|_| bob.say(&room, "hi")));
    assert_eq!([phone.unread(), tablet.unread(), bob.unread()], [10, 10, 0]);
    let mut socket = tablet.connect();
    for (device, index, unread) in [(&tablet, 5, 4), (&phone, 9, 0), (&tablet, 2, 0)] {
        device.ok("ChatService/MarkRead", json!({"roomId": room, "messageId": ids[index]}));
        assert_eq!([phone.unread(), tablet.unread()], [unread; 2]);
    }
    socket.until_value(&ids[9]);
}

#[test]
fn messages_last_as_long_as_their_game_says() {
    let server = Server::start();
    let [ada] = players(&server);
    let room = ada.group(&[]);
    ada.say(&room, "lasting");
    server.configure(json!({"chatRetentionSeconds": 1}));
    ada.say(&room, "brief");
    eventually("it has expired", || ada.texts(&room) == ["lasting"]);
}

#[test]
fn a_message_costs_the_same_writes_in_a_large_group_as_in_a_small_one() {
    let mut server = Server::start();
    let users = players::<20>(&server);
    let rooms = [2, 20].map(|size| users[0].group(&Vec::from_iter(&users[1..size])));
    let ids = Vec::from_iter(users.iter().map(|user| &user.id).chain(&rooms).map(String::as_str));
    let writes =
        rooms.each_ref().map(|room| server.writes_about(&ids, |_| drop(users[0].say(room, "hi"))));
    assert_eq!(writes, [3, 3], "the message, and its entry and its attempt in the author's log");
}
