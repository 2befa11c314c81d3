//! Limits on how often a call is made.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};

use super::{Capped, seconds_since};
use crate::harness::*;

/// A call that fails for another reason has still been counted.
fn exhaust(
    what: &str,
    per_minute: usize,
    burst: usize,
    call: impl Fn(usize) -> Result<Value, String> + Sync,
) {
    // On a busy machine, one caller that waits for each answer cannot outrun a high rate.
    let callers = (per_minute / 200).max(1);
    let started = now();
    let calls = AtomicUsize::new(0);
    let call_until_refused = || loop {
        let index = calls.fetch_add(1, Relaxed);
        assert!(index < 20 * burst, "{what} were never refused");
        match call(index) {
            Err(error) if error.starts_with("resource_exhausted") => return error,
            _ => {}
        }
    };
    let errors = race((0..callers).map(|_| &call_until_refused));
    let allowed = calls.into_inner() - errors.len();
    let regained = (seconds_since(started) * per_minute as f64 / 60.0) as usize;
    assert!((burst..=burst + regained).contains(&allowed), "{allowed} {what}");
    let expected = format!("the limit on {what} is {per_minute} a minute; try again in ");
    assert!(errors.iter().all(|error| error.contains(&expected)), "{errors:?}");
}

#[test]
fn a_burst_is_allowed_and_then_the_rate_is_named() {
    let server = Capped::with(&[]);
    let (key, [ada]) = game_with_players(&server);
    let room = server.ok(&key, "ChatService/PutGameRoom", json!({"key": "all", "open": true}));
    let room = string(&room["roomId"]);
    let message = ada.say(&room, "gg");
    // Most of these write nothing, so that they outrun the rate on a slow machine too.
    for (method, request, what, per_minute, burst) in [
        ("TopicService/Read", json!({}), "calls by one player", 3000, 500),
        ("ProfileService/Update", json!({}), "changes to one profile", 30, 100),
        ("AccountService/Export", json!({}), "links, codes and exports of one account", 10, 100),
        ("SafetyService/Report", json!({"playerId": ada.id}), "reports by one player", 2, 20),
        (
            "ChatService/React",
            json!({"roomId": room, "messageId": message, "emoji": "x", "remove": true}),
            "messages, edits and reactions by one player",
            300,
            300,
        ),
        (
            "TeamService/AskToJoin",
            json!({"teamId": "none"}),
            "invitations and requests to join by one player",
            60,
            200,
        ),
        (
            "ChatService/CreateGroup",
            json!({"clientId": "same"}),
            "rooms and teams opened by one player",
            60,
            200,
        ),
        (
            "TeamService/Join",
            json!({"code": "AAAA-AAAA"}),
            "team codes made or tried by one player",
            30,
            100,
        ),
    ] {
        let player = server.guest("arena", method);
        exhaust(what, per_minute, burst, |_| player.call(method, request.clone()));
    }
    exhaust("uses of one way in or refresh token", 600, 200, |_| {
        ada.refresh().map(|user| user.tokens)
    });
    exhaust("operators' sign-ins from one address", 60, 100, |_| {
        server.admin.call("", "AdminService/SignIn", json!({"name": "nobody", "password": "wrong"}))
    });
}

#[test]
#[ignore = "needs mailpit"]
fn codes_are_limited_for_each_mailbox_and_each_player() {
    let mut server = Capped::prepared(&[], "");
    let mail = Mailpit::start();
    mail.serve(&mut server.0);
    server.0.run();
    let [ada] = players(&server);
    let send =
        || server.call("", "AccountService/SendSignInCode", json!({"email": "ada@example.com"}));
    (0..6).for_each(|_| drop(send().unwrap()));
    refused(send(), "resource_exhausted: one address is sent at most 6 codes an hour");

    exhaust("codes asked for by one player", 1, 10, |index| {
        ada.call("AccountService/SendLinkCode", json!({"email": format!("{index}@example.com")}))
    });
}
