//! A game's server allows, denies or rewrites its players' calls.

use std::sync::{
    Arc, Barrier,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::{Value, json};

use crate::harness::*;

const SEND: &str = "ChatService/Send";
const DENIED: &str = "permission_denied: Not today";
const FAILED: &str = "permission_denied: the game cannot check this";

fn all_points(server: &Server) -> Vec<String> {
    let request = json!({"game": "arena", "url": "http://127.0.0.1:1"});
    let error = server.admin.call(ADMIN_KEY, "AdminService/PutHook", request).unwrap_err();
    error.split_once("one or more of ").unwrap().1.split(", ").map(String::from).collect()
}

#[test]
fn every_point_can_deny_and_nothing_of_a_denied_call_is_stored() {
    let server = Server::start();
    let (key, [ada, bob, cyd]) = game_with_players(&server);
    ada.befriend(&bob);
    let [team, group] = [ada.team_with(&[]), ada.group(&[])];
    ada.ok("ChatService/Invite", json!({"roomId": group, "playerId": bob.id}));
    let channel = server.ok(&key, "ChatService/PutChannel", json!({"key": "en"}))["roomId"].take();
    let message = ada.say(&team, "Hello");
    let code = cyd.transfer_code();
    let calls = [
        ("chat.send", &ada, SEND, json!({"roomId": team, "text": "x"})),
        (
            "chat.edit",
            &ada,
            "ChatService/Edit",
            json!({"roomId": team, "messageId": message, "text": "x"}),
        ),
        ("profile.name", &ada, "ProfileService/Update", json!({"displayName": "x"})),
        ("profile.name", &ada, "ProfileService/Update", json!({"handle": "xx"})),
        ("room.name", &ada, "ChatService/Rename", json!({"roomId": group, "name": "x"})),
        ("room.name", &ada, "TeamService/Update", json!({"teamId": team, "name": "x"})),
        ("room.name", &bob, "TeamService/Create", json!({"capacity": 2, "name": "x"})),
        ("room.create", &ada, "ChatService/CreateGroup", json!({})),
        ("team.create", &bob, "TeamService/Create", json!({"capacity": 2})),
        ("room.join", &bob, "ChatService/Join", json!({"roomId": group})),
        ("team.join", &bob, "TeamService/Join", json!({"teamId": team})),
        ("team.join", &bob, "TeamService/AskToJoin", json!({"teamId": team})),
        ("team.apply", &bob, "TeamService/Apply", json!({"teamId": team, "text": "x"})),
        ("team.card", &ada, "TeamService/Update", json!({"teamId": team, "tag": "x"})),
        ("team.card", &ada, "TeamService/Update", json!({"teamId": team, "description": "x"})),
        ("room.join", &bob, "ChatService/JoinChannel", json!({"channelId": channel})),
        (
            "invitation.send",
            &ada,
            "TeamService/Invite",
            json!({"teamId": team, "playerId": cyd.id}),
        ),
        (
            "invitation.send",
            &ada,
            "ChatService/Invite",
            json!({"roomId": group, "playerId": cyd.id}),
        ),
        ("friend.request", &ada, "FriendService/Request", json!({"playerId": cyd.id})),
        ("gift.send", &ada, "GiftService/Send", json!({"playerId": bob.id, "kind": "life"})),
        (
            "account.sign_in",
            &ada,
            "AccountService/SignInGuest",
            json!({"game": "arena", "deviceSecret": secret("0")}),
        ),
        ("account.sign_in", &cyd, "AccountService/RedeemTransferCode", redemption(&code, "tablet")),
    ];
    let points = all_points(&server);
    assert!(points.iter().all(|point| calls.iter().any(|call| call.0 == point)), "{points:?}");
    assert!(points.iter().all(|point| page("docs/hooks.md").contains(&format!("`{point}`"))));

    let hook = Hook::of(&server, "arena", json!({"points": points}));
    hook.answer(|_| deny("Not today"));
    let held = || {
        [&ada, &bob, &cyd].map(|user| with(server.export(&user.id), json!({"auditEvents": null})))
    };
    let before = held();
    for (point, caller, method, request) in calls {
        caller.refuses(method, request, DENIED);
        let [asked] = &hook.take()[..] else { panic!("{method} must ask once") };
        assert_eq!(
            [&asked["point"], &asked["game"], &asked["playerId"]],
            [point, "arena", &caller.id]
        );
    }
    assert_eq!(held(), before);
    assert_eq!(hook.connections(), 1);

    let newcomer = json!({"game": "arena", "deviceSecret": secret("new")});
    server.refuses("", "AccountService/SignInGuest", newcomer, DENIED);
    assert_eq!(hook.take()[0]["playerId"], Value::Null);
    hook.answer(|_| allow());
    assert_eq!(server.guest("arena", "new").tokens["created"], true);
}

#[test]
fn a_hook_is_signed_rewrites_text_and_hears_only_of_its_own_game() {
    let server = Server::start();
    let key = server.game("arena");
    server.game("farm");
    let [ada, bob] = [server.external(&key, "ada"), server.guest("farm", "bob")];
    let points = ["chat.send", "chat.edit", "profile.name", "team.create"];
    let hook = Hook::of(&server, "arena", json!({"points": points}));
    hook.answer(|asked| {
        let text = asked["text"].as_str().unwrap_or_default();
        Answer::Json(json!({"allow": true, "text": text.to_lowercase()}))
    });

    let room = ada.direct(&bob);
    let id = ada.say(&room, "HELLO");
    bob.say(&room, "FROM FARM");
    assert_eq!(bob.texts(&room), ["FROM FARM", "hello"]);
    let [asked] = &hook.take()[..] else { panic!("only Ada's message is shown to the hook") };
    assert_eq!(
        [&asked["externalId"], &asked["otherPlayerId"], &asked["kind"]],
        ["ada", &bob.id, "direct"]
    );
    let header = |name: &str| string(&asked["headers"][name]);
    let signed =
        [header("webhook-id"), header("webhook-timestamp"), string(&asked["body"])].join(".");
    assert_eq!(header("webhook-signature"), signature(&hook.secret, &signed));

    ada.ok("ChatService/Edit", json!({"roomId": room, "messageId": id, "text": "BYE"}));
    assert_eq!(bob.texts(&room)[1], "bye");
    let cyd_in_farm = server.guest("farm", "cyd");
    let cyd_in_arena = server.guest("arena", "cyd");
    let group = cyd_in_farm.group(&[]);
    let id = cyd_in_farm.say(&group, "FROM FARM");
    cyd_in_arena.ok("ChatService/Edit", json!({"roomId": group, "messageId": id, "metadata": "1"}));
    assert!(!mentions(&hook.take(), "FROM FARM"));
    assert_eq!(cyd_in_farm.texts(&group), ["FROM FARM"]);

    let card = ada.ok("ProfileService/Update", json!({"displayName": "ADA", "handle": "ACE"}));
    assert_eq!([&card["displayName"], &card["handle"]], ["ada", "ace"]);
    let team = ada.team(json!({"capacity": 2, "name": "OWLS"}));
    assert_eq!(ada.ok("TeamService/Get", json!({"teamId": team}))["name"], "owls");
}

#[test]
fn a_retry_gets_the_same_result_whatever_the_hook_would_say_now() {
    let mut server = Server::start();
    let [ada, bob] = players(&server);
    let room = ada.direct(&bob);
    let hook = Hook::of(&server, "arena", json!({"points": ["chat.send", "team.create"]}));
    let count = AtomicUsize::new(0);
    hook.answer(move |_| {
        Answer::Json(
            json!({"allow": true, "text": count.fetch_add(1, Ordering::SeqCst).to_string()}),
        )
    });
    let request = |id: &str| json!({"roomId": room, "text": "x", "clientId": id, "capacity": 2});
    let sent = race([|| ada.ok(SEND, request("1")); 4]);
    assert!(sent.iter().all(|reply| *reply == sent[0]) && hook.take().len() == 1);
    let team = ada.team(request("1"));

    hook.answer(|_| deny("Not today"));
    ada.refuses(SEND, request("2"), DENIED);
    hook.answer(|_| allow());
    ada.refuses(SEND, request("2"), DENIED);

    // Another node, or this one after a restart, does not know what the hook said.
    hook.answer(|_| deny("Not today"));
    server.kill();
    server.run();
    assert_eq!((ada.ok(SEND, request("1")), ada.team(request("1"))), (sent[0].clone(), team));
    assert_eq!(bob.texts(&room), ["0"]);
}

#[test]
fn a_player_who_is_kicked_while_the_hook_is_asked_gets_no_last_word() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let settings = json!({"points": ["chat.send", "chat.edit"], "deadlineMillis": 5000});
    let hook = Hook::of(&server, "arena", settings);
    for method in [SEND, "ChatService/Edit"] {
        let room = ada.group(&[&bob]);
        hook.answer(|_| allow());
        let request = json!({"roomId": room, "messageId": bob.say(&room, "Hi"), "text": "Late"});
        let meeting = Arc::new(Barrier::new(2));
        let hooks_side = meeting.clone();
        hook.answer(move |_| {
            hooks_side.wait();
            hooks_side.wait();
            allow()
        });
        std::thread::scope(|scope| {
            scope.spawn(|| bob.refuses(method, request, "permission_denied"));
            meeting.wait();
            ada.ok("ChatService/Kick", json!({"roomId": room, "playerId": bob.id}));
            meeting.wait();
        });
        assert_eq!(ada.texts(&room), ["Hi"]);
    }
}

#[test]
fn a_broken_hook_gives_the_chosen_outcome_and_is_reported() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let room = ada.team_with(&[&bob]);
    let ok =
        |body: &str| format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let huge = json!({"allow": true, "padding": "x".repeat(1 << 20)}).to_string();
    let too_long = json!({"allow": true, "text": "x".repeat(4001)}).to_string();
    for (on_failure, stored) in [("deny", 0), ("allow", 10)] {
        let settings =
            json!({"points": ["chat.send"], "onFailure": on_failure, "deadlineMillis": 500});
        let hook = Hook::of(&server, "arena", settings);
        let answers = [
            None,
            Some(String::new()),
            Some("garbage".into()),
            Some(ok("<html>")),
            Some(ok("{}")),
            Some(ok(&huge)),
            Some(ok(&too_long)),
            Some(ok(r#"{"allow": true, "text": ""}"#)),
            Some("HTTP/1.1 500 Down\r\nContent-Length: 0\r\n\r\n".into()),
            Some(format!(
                "HTTP/1.1 307 Moved\r\nLocation: {}\r\nContent-Length: 0\r\n\r\n",
                hook.url
            )),
        ];
        for answer in answers {
            hook.answer(move |_| answer.clone().map_or(Answer::Hang, Answer::Raw));
            let outcome = ada.try_to_say(&room, "Hi");
            assert_eq!(outcome.is_err_and(|error| error.starts_with(FAILED)), on_failure == "deny");
        }
        assert_eq!(bob.texts(&room), vec!["Hi"; stored]);
    }
    assert_eq!(
        server.metric_sum(r#"guildhall_hook_calls_total{game="arena",outcome="failed"}"#),
        20.0
    );
    eventually("a failure is listed", || {
        mentions(
            &[server.administer("ListHookFailures", json!({"game": "arena"}))],
            "did not answer",
        )
    });
}

#[test]
#[ignore = "needs taskset"]
fn sign_ins_that_wait_for_one_games_hook_hold_up_no_other_game_and_are_bounded() {
    let mut server = Server::stopped(&["--rate-limits", "off"]);
    // With one core, a gate has 128 places, and 256 calls may wait for a hook.
    server.wrap(&["taskset", "-c", "0"], "");
    server.run();
    server.game("arena");
    server.game("farm");
    let hook =
        Hook::of(&server, "arena", json!({"points": ["account.sign_in"], "deadlineMillis": 5000}));
    hook.answer(|_| Answer::Hang);
    let answered = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for number in 0..280 {
            let (server, answered) = (&server, &answered);
            scope.spawn(move || {
                let request = json!({"game": "arena", "deviceSecret": secret(&number.to_string())});
                server.refuses("", "AccountService/SignInGuest", request, FAILED);
                answered.fetch_add(1, Ordering::SeqCst);
            });
        }
        eventually("more wait than a gate has places", || hook.waiting() > 128);
        assert_eq!(server.guest("farm", "ada").tokens["game"], "farm");
    });
    assert_eq!(answered.into_inner(), 280);
    assert!(hook.waiting() < 280);
}
