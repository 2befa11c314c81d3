//! Channels, and what any room can have: slow mode, the guard against repeats, pins and mentions.

use serde_json::{Value, json};

use crate::harness::*;

fn put_channel(server: &Server, key: &str, changes: Value) -> String {
    let channel = with(json!({"key": "de", "name": "Deutsch", "language": "de"}), changes);
    string(&server.ok(key, "ChatService/PutChannel", channel)["roomId"])
}

fn join(user: &User, channel: &str, instance: u32) -> Result<String, String> {
    let joined =
        user.call("ChatService/JoinChannel", json!({"channelId": channel, "instance": instance}))?;
    Ok(string(&joined["roomId"]))
}

fn mention(user: &User, room: &str, others: &[&User]) -> String {
    let ids = Vec::from_iter(others.iter().map(|other| &other.id));
    string(
        &user.ok("ChatService/Send", json!({"roomId": room, "text": "look", "mentions": ids}))["messageId"],
    )
}

#[test]
fn players_choose_a_channel_and_its_instances_fill_one_after_another() {
    let server = Server::start();
    let (key, users) = game_with_players::<9>(&server);
    let channel = put_channel(&server, &key, json!({"capacity": 3}));
    let [ada, bob, ..] = &users;
    assert_eq!(ada.rooms(), [Value::Null; 0]);
    assert_eq!(
        [join(ada, &channel, 0), join(ada, &channel, 0)],
        [Ok(channel.clone()), Ok(channel.clone())]
    );
    ada.say(&channel, "Hallo");
    let rooms = race(users[1..].iter().map(|user| || join(user, &channel, 0).unwrap()));
    for room in &rooms {
        let members =
            server.ok(&key, "ChatService/ListMembers", json!({"roomId": room}))["members"].take();
        assert_eq!(members.as_array().unwrap().len(), 3);
    }
    assert_eq!(bob.ok("ChatService/ListChannels", json!({}))["channels"][0]["instances"], 3);
    assert!(users.iter().all(|user| user.unread() == 0 && user.rooms()[0]["name"] == "Deutsch"));

    // A move to a full instance changes nothing. A move to a friend's instance leaves the old one.
    refused(join(ada, &channel, 2), "resource_exhausted: it is full");
    refused(join(ada, &channel, 4), "invalid_argument: instance must be from 1 to 3");
    let leaver = users.iter().find(|user| user.rooms()[0]["instance"] == 2).unwrap();
    let second = string(&leaver.rooms()[0]["id"]);
    leaver.ok("ChatService/Leave", json!({"roomId": second}));
    assert_eq!(join(ada, &channel, 2).unwrap(), second);
    refused(ada.try_to_say(&channel, "x"), NOT_A_MEMBER);
    assert_eq!(join(leaver, &channel, 0).unwrap(), channel);

    server.ok(&key, "ChatService/Kick", json!({"roomId": second, "playerId": ada.id}));
    ada.ok("ChatService/Leave", json!({"roomId": second}));
    refused(join(ada, &channel, 0), NOT_OPEN);
    let merged = server.guest("arena", "merged");
    merged.merge(ada).unwrap();
    refused(join(&merged, &channel, 0), NOT_OPEN);
    put_channel(&server, &key, json!({"capacity": 3, "name": "German"}));
    assert!(users[1..].iter().all(|user| user.rooms()[0]["name"] == "German"));
    server.game("farm");
    refused(join(&server.guest("farm", "x"), &channel, 0), NOT_OPEN);
    server.ok(&key, "ChatService/DeleteGameRoom", json!({"roomId": channel}));
    assert!(users[1..].iter().all(|user| user.rooms().is_empty()));
    assert_eq!(bob.ok("ChatService/ListChannels", json!({})), json!({}));
}

#[test]
fn a_channel_is_left_by_its_own_id_and_a_moderator_moves_without_taking_a_seat() {
    let server = Server::start();
    let (key, [ada, bob, moderator]) = game_with_players(&server);
    let channel = put_channel(&server, &key, json!({"capacity": 1}));
    let [_, second] = [&ada, &bob].map(|user| join(user, &channel, 0).unwrap());
    let add = json!({"roomId": channel, "playerId": moderator.id, "role": "moderator"});
    server.ok(&key, "ChatService/AddMember", add);
    assert_eq!(join(&moderator, &channel, 2).unwrap(), second);
    moderator.ok("ChatService/Configure", json!({"roomId": second, "slowModeSeconds": 5}));
    bob.ok("ChatService/Leave", json!({"roomId": channel}));
    assert!(bob.rooms().is_empty());
}

#[test]
fn nobody_is_left_in_a_channel_that_is_deleted_while_they_join() {
    let server = Server::start();
    let (key, users) = game_with_players::<6>(&server);
    for _ in 0..5 {
        let channel = put_channel(&server, &key, json!({"capacity": 1}));
        users[..3].iter().for_each(|user| drop(join(user, &channel, 0).unwrap()));
        let (server, key, channel) = (&server, &key, &channel);
        let joiners = users[3..].iter().map(Some);
        race(joiners.chain([None]).map(|joiner| {
            move || match joiner {
                Some(user) => drop(join(user, channel, 0)),
                None => {
                    drop(server.ok(key, "ChatService/DeleteGameRoom", json!({"roomId": channel})))
                }
            }
        }));
        assert!(users.iter().all(|user| user.rooms().is_empty()));
        for number in 2..=6 {
            let instance = json!({"roomId": format!("{channel}-{number}")});
            server.refuses(key, "ChatService/ListMembers", instance, NOT_A_MEMBER);
        }
    }
}

#[test]
fn a_seat_in_a_channel_follows_a_merge_and_is_freed_by_going_offline() {
    let server = Server::start();
    let (key, [ada, kept, bob]) = game_with_players(&server);
    server.configure(json!({"partyGraceSeconds": 1}));
    let channel = put_channel(&server, &key, json!({"capacity": 1, "freesSeats": true}));
    join(&ada, &channel, 0).unwrap();
    kept.merge(&ada).unwrap();
    kept.say(&channel, "still here");
    refused(join(&bob, &channel, 1), "resource_exhausted");
    drop(kept.connect());
    eventually("the seat is free", || join(&bob, &channel, 1).is_ok());
    assert!(kept.rooms().is_empty());
}

#[test]
fn slow_mode_and_the_guard_against_repeats_hold_in_a_race_and_spare_a_retry() {
    let server = Server::start();
    let (key, [ada, bob, cat]) = game_with_players(&server);
    let channel = put_channel(&server, &key, json!({}));
    join(&bob, &channel, 0).unwrap();
    let outcomes =
        race(["Buy gold", "buy  GOLD!", "Buy gold"].map(|text| || bob.try_to_say(&channel, text)));
    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1, "{outcomes:?}");
    bob.say(&channel, "Something else");
    refused(
        bob.try_to_say(&channel, "Buy gold"),
        "failed_precondition: you have just sent this text",
    );

    let group = ada.group(&[&bob, &cat]);
    let configure = |seconds: u32| json!({"roomId": group, "slowModeSeconds": seconds});
    bob.refuses("ChatService/Configure", configure(1), "permission_denied");
    ada.ok("ChatService/Configure", configure(3600));
    assert_eq!(cat.rooms()[0]["settings"], json!({"slowModeSeconds": 3600}));
    let first = json!({"roomId": group, "text": "one", "clientId": "1"});
    assert_eq!(bob.ok("ChatService/Send", first.clone()), bob.ok("ChatService/Send", first));
    refused(bob.try_to_say(&group, "two"), "failed_precondition: this room is in slow mode");
    for user in [&ada, &ada, &cat] {
        user.say(&group, "free");
    }
    ada.ok("ChatService/Configure", configure(1));
    eventually("a second has passed", || bob.try_to_say(&group, "two").is_ok());
}

#[test]
fn a_pinned_message_is_shown_to_those_who_may_see_it_until_it_is_deleted() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    let group = ada.group(&[&bob, &cat]);
    let ids = Vec::from_iter((0..11).map(|number| bob.say(&group, &number.to_string())));
    let pin = |user: &User, id: &str| {
        user.call("ChatService/Pin", json!({"roomId": group, "messageId": id}))
    };
    let pinned = |user: &User| {
        each(&user.ok("ChatService/ListPinned", json!({"roomId": group}))["messages"], "text")
    };
    refused(pin(&bob, &ids[0]), "permission_denied");
    ids[1..].iter().rev().for_each(|id| drop(pin(&ada, id).unwrap()));
    refused(pin(&ada, &ids[0]), "resource_exhausted: a room is limited to 10");
    bob.ok("ChatService/Delete", json!({"roomId": group, "messageId": ids[10]}));
    ada.ok("ChatService/Pin", json!({"roomId": group, "messageId": ids[9], "remove": true}));
    pin(&ada, &ids[0]).and(cat.act("Block", &bob)).unwrap();
    assert_eq!([pinned(&ada).concat(), pinned(&cat).concat()], ["876543210", ""]);
    assert_eq!(ada.rooms()[0]["settings"]["pinnedMessageIds"].as_array().unwrap().len(), 9);

    let direct = ada.direct(&bob);
    bob.ok("ChatService/Pin", json!({"roomId": direct, "messageId": ada.say(&direct, "Noon")}));
    assert_eq!(
        ada.ok("ChatService/ListPinned", json!({"roomId": direct}))["messages"][0]["text"],
        "Noon"
    );
}

#[test]
fn a_mention_reaches_only_those_who_see_the_message_and_goes_with_it() {
    let server = Server::start();
    let (key, [ada, bob, blocker, child, outsider]) = game_with_players(&server);
    let webhook = Receiver::of(&server, "arena");
    let url = server.administer("GetWebhook", json!({"game": "arena"}))["url"].take();
    server
        .administer("PutWebhook", json!({"game": "arena", "url": url, "types": ["mention.sent"]}));
    let group = ada.group(&[&bob, &blocker, &child]);
    blocker.act("Block", &ada).unwrap();
    server.ok(&key, "GameService/SetAgeBand", json!({"playerId": child.id, "ageBand": "child"}));
    let id = mention(&ada, &group, &[&ada, &bob, &blocker, &child, &outsider]);
    assert_eq!(each(&bob.inbox(), "messageId"), [&*id]);
    assert!([&ada, &blocker, &child, &outsider].iter().all(|user| user.inbox() == json!([])));
    let push = webhook.take("mention.sent");
    assert_eq!([&push["playerId"], &push["otherPlayerId"]], [&bob.id, &ada.id]);

    let open = string(
        &server.ok(&key, "ChatService/PutGameRoom", json!({"key": "all", "open": true}))["roomId"],
    );
    let endings: [&dyn Fn(&str); 3] = [
        &|id| drop(ada.ok("ChatService/Delete", json!({"roomId": group, "messageId": id}))),
        &|_| drop(bob.act("Block", &ada).and(bob.act("Unblock", &ada)).unwrap()),
        &|_| drop(bob.ok("ChatService/Leave", json!({"roomId": group}))),
    ];
    for end in endings {
        let id = mention(&ada, &group, &[&bob]);
        assert_eq!(each(&bob.inbox(), "messageId"), [&*id]);
        end(&id);
        assert_eq!(bob.inbox(), json!([]));
    }
    mention(&ada, &open, &[&bob]);
    assert_eq!(each(&bob.inbox(), "kind"), ["mention"]);
    server.administer("DeletePlayer", json!({"playerId": ada.id, "immediately": true}));
    eventually("the author is erased", || server.has_erased(&ada.id));
    assert_eq!(bob.inbox(), json!([]));
}

#[test]
fn a_new_player_has_nothing_unread_in_an_open_room() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    server.game("farm");
    server.guest("farm", "late");
    let room = string(
        &server.ok(&key, "ChatService/PutGameRoom", json!({"key": "all", "open": true}))["roomId"],
    );
    ada.say(&room, "before");
    let late = server.guest("arena", "late");
    ada.say(&room, "after");
    assert_eq!([bob.unread(), late.unread(), server.guest("arena", "late").unread()], [2, 1, 1]);
}

#[test]
fn thirty_messages_stay_unread_and_in_view_behind_reactions_or_deletions() {
    let server = Server::with(&["--rate-limits", "off"]);
    let [ada, readers @ ..] = &players::<12>(&server);
    let check = |reader: &User, room: &str| {
        let listed = reader.rooms().into_iter().find(|listed| listed["id"] == room).unwrap();
        let page = reader.ok("ChatService/History", json!({"roomId": room}))["messages"].take();
        let events = reader.hello().until(|event| event["ready"].is_object());
        let synced = events.iter().filter(|event| event["sync"]["topic"] == format!("chat/{room}"));
        let synced = synced
            .flat_map(cells)
            .filter(|cell| cell["key"] == "message" && cell["deleted"] != true);
        assert_eq!(
            (listed["unread"].as_u64(), each(&page, "id").len(), synced.count()),
            (Some(30), 30, 30)
        );
    };
    let [reacted, deleted] = [ada.group(&readers.each_ref()), ada.group(&[&readers[0]])];
    let ids = Vec::from_iter((0..30).map(|_| ada.say(&reacted, "news")));
    (0..30).for_each(|_| drop(ada.say(&deleted, "news")));
    let work = |reader: &User| {
        for (id, emoji) in
            ids.iter().flat_map(|id| (0..6).map(move |emoji| (id, format!("e{emoji}"))))
        {
            reader.ok(
                "ChatService/React",
                json!({"roomId": reacted, "messageId": id, "emoji": emoji}),
            );
        }
        for _ in 0..155 {
            ada.ok(
                "ChatService/Delete",
                json!({"roomId": deleted, "messageId": ada.say(&deleted, "spam")}),
            );
        }
    };
    race(readers.iter().map(|reader| || work(reader)));
    check(&readers[0], &reacted);
    check(&readers[0], &deleted);
}
