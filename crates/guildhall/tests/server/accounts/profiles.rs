use serde_json::json;

use crate::harness::*;

const UPDATE: &str = "ProfileService/Update";

#[test]
fn a_card_reaches_friends_live_and_anyone_in_a_batch() {
    let server = Server::start();
    let arena = server.game("arena");
    let farm = server.game("farm");
    let [ada, bob, stranger] = ["ada", "bob", "stranger"].map(|name| server.guest("arena", name));
    ada.befriend(&bob);
    let mut socket = bob.connect();
    let name = "<b>Ада</b> 👩‍💻 عادة";
    let stamp = now();
    let card = ada.ok(UPDATE, json!({"displayName": name, "avatar": "fox", "timestamp": stamp}));
    socket.until_value(name);
    assert_eq!(
        ada.ok(UPDATE, json!({"displayName": "a late retry", "timestamp": stamp - 1})),
        card
    );

    let ids = json!({"playerIds": [ada.id, "nobody", bob.id]});
    let cards = json!({"cards": {&ada.id: card, &bob.id: {"playerId": bob.id}}});
    assert_eq!(stranger.ok("ProfileService/GetCards", ids.clone()), cards);
    assert_eq!(server.ok(&arena, "ProfileService/GetCards", ids.clone()), cards);
    assert_eq!(server.ok(&farm, "ProfileService/GetCards", ids), json!({}));
    let code = string(&ada.account()["friendCode"]);
    assert_eq!(
        stranger.ok(
            "ProfileService/Find",
            json!({"friendCode": code.to_lowercase().replace('-', " ")})
        ),
        card
    );
    assert_ne!(bob.account()["friendCode"], code);

    stranger.refuses(
        "ProfileService/GetCards",
        json!({"playerIds": vec!["x"; 101]}),
        "invalid_argument",
    );
    ada.refuses(UPDATE, json!({"displayName": "x".repeat(65)}), "invalid_argument: displayName");
}

#[test]
fn a_handle_has_one_owner_in_all_its_spellings() {
    let server = Server::start();
    server.game("arena");
    let spellings = ["Straße", "STRASSE", "ｓｔｒａｓｓｅ", "@strasse"];
    let users = spellings.map(|name| server.guest("arena", name));
    let outcomes = race(
        users
            .iter()
            .zip(spellings)
            .map(|(user, handle)| move || user.call(UPDATE, json!({"handle": handle}))),
    );
    let refusals = Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()));
    assert_eq!(refusals, ["already_exists: this handle is taken"; 3]);
    let winner = outcomes.iter().position(Result::is_ok).unwrap();
    users[winner].ok(UPDATE, json!({"handle": "sTrAsSe"}));
    users[winner].ok(UPDATE, json!({"handle": ""}));
    users[(winner + 1) % 4].ok(UPDATE, json!({"handle": "strasse"}));
}

#[test]
fn the_strictest_age_band_applies_and_the_operator_says_what_unknown_means() {
    let server = Server::with(&["--unknown-age", "child"]);
    let arena = server.game("arena");
    let farm = server.game("farm");
    let ada = server.guest("arena", "ada");
    let _ = server.guest("farm", "ada");
    assert_eq!(ada.account()["ageBand"], "child");
    for (key, band, applies) in [
        (&arena, "adult", "adult"),
        (&farm, "teen", "teen"),
        (&arena, "adult", "teen"),
        (&farm, "", "adult"),
    ] {
        assert_eq!(
            server.ok(key, "GameService/SetAgeBand", json!({"playerId": ada.id, "ageBand": band}))
                ["ageBand"],
            applies
        );
    }
    server.refuses(
        &arena,
        "GameService/SetAgeBand",
        json!({"playerId": ada.id, "ageBand": "13"}),
        "invalid_argument",
    );
}
