use serde_json::json;

use crate::harness::*;

#[test]
#[ignore = "needs mailpit"]
fn everything_moves_and_the_old_id_stays_an_alias() {
    let (server, mail, arena) = with_mail(&[]);
    let farm = server.game("farm");
    let _ = server.game("cards");
    let kept = server.guest("arena", "kept");
    let old = server.guest("farm", "old");
    let [friend, both, pest] = ["friend", "both", "pest"].map(|name| server.guest("farm", name));
    old.add_external_id(&farm, "f7");
    mail.link(&old, "ada@example.com");
    old.ok("ProfileService/Update", json!({"handle": "ada"}));
    old.set("crop", "rye");
    old.befriend(&friend);
    old.befriend(&both);
    old.befriend(&kept);
    kept.befriend(&both);
    kept.befriend(&pest);
    old.act("Block", &pest).unwrap();
    server.ok(&farm, "TopicService/Link", json!({"playerId": old.id, "topic": "custom/farm/barn"}));
    server.ok(&farm, "GameService/SetAgeBand", json!({"playerId": old.id, "ageBand": "teen"}));
    server.administer("Ban", json!({"playerId": old.id, "game": "cards", "reason": "cheating"}));
    let mut old_socket = old.connect();
    let mut friends_socket = friend.connect();

    let merged = kept.merge(&old).unwrap();
    assert_eq!(kept.merge(&old).unwrap(), merged);
    assert_eq!(each(&merged["waysIn"], "kind"), ["device", "device", "external", "email"]);
    assert_eq!(
        (&merged["formerPlayerIds"], &merged["ageBand"]),
        (&json!([old.id]), &json!("teen"))
    );
    assert!(old_socket.ending().starts_with(SIGNED_OUT));
    assert_eq!(mail.take("ada@example.com")["Subject"], "Your account was merged with another");

    let in_farm = server.external(&farm, "f7");
    for id in
        [&in_farm.id, &server.guest("farm", "old").id, &mail.sign_in(&server, "ada@example.com").id]
    {
        assert_eq!(*id, kept.id);
    }
    let mut friends = [friend.id.clone(), both.id.clone()];
    friends.sort();
    assert_eq!(kept.friends(), friends);
    assert_eq!(
        [friend.friends(), both.friends(), pest.friends()],
        [vec![kept.id.clone()], vec![kept.id.clone()], vec![]]
    );
    assert!(
        values(&server.read(&kept.token, &kept.home())).contains(&format!("{}=blocked", pest.id))
    );
    friends_socket.until(|event| event["sync"]["topic"] == kept.topic());
    assert!(values(&server.read(&friend.token, &kept.topic())).contains("crop=rye"));
    server.read(&in_farm.token, "custom/farm/barn");
    let banned = json!({"game": "cards", "deviceSecret": secret("kept")});
    server.refuses(
        "",
        "AccountService/SignInGuest",
        banned,
        "permission_denied: this account is banned",
    );

    for by in
        [json!({"playerId": old.id}), json!({"playerId": kept.id}), json!({"externalId": "f7"})]
    {
        let found = server.ok(&farm, "GameService/LookUpPlayer", by);
        assert_eq!([string(&found["playerId"]), string(&found["externalId"])], [&kept.id, "f7"]);
    }
    server.refuses(&arena, "GameService/LookUpPlayer", json!({"externalId": "f7"}), "not_found");
    assert_eq!(pest.ok("ProfileService/Find", json!({"handle": "ADA"}))["playerId"], kept.id);
    server.guest("farm", "newcomer").act("Request", &old).unwrap();
    assert!(values(&server.read(&kept.token, &kept.home())).contains("=received"));
}

#[test]
fn two_ids_in_one_game_need_a_choice() {
    let server = Server::start();
    let key = server.game("arena");
    let one = server.external(&key, "1");
    let other = server.external(&key, "2");
    let error = one.merge(&other).unwrap_err();
    assert!(error.ends_with(r#"keepExternalIds must choose "1" or "2" in "arena""#), "{error}");
    assert_eq!(server.external(&key, "2").id, other.id);
    one.ok(
        "AccountService/Merge",
        json!({"otherAccessToken": other.token, "keepExternalIds": {"arena": "2"}}),
    );
    assert_eq!(server.external(&key, "2").id, one.id);
    assert_eq!(server.external(&key, "1").tokens["created"], true);
}

#[test]
fn merging_both_ways_at_once_leaves_one_account() {
    let server = Server::start();
    server.game("arena");
    for round in 0..10 {
        let names = ["a", "b"].map(|name| format!("{name}{round}"));
        let [a, b] = names.each_ref().map(|name| server.guest("arena", name));
        let outcomes = race([(&a, &b), (&b, &a)].map(|(into, from)| || into.merge(from)));
        assert_eq!(outcomes.iter().flatten().count(), 1, "{outcomes:?}");
        assert_eq!(server.guest("arena", &names[0]).id, server.guest("arena", &names[1]).id);
    }
}

#[test]
fn a_merge_that_would_overfill_the_friend_list_changes_nothing() {
    let server = Server::with(&["--friends-max", "1"]);
    server.game("arena");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| server.guest("arena", name));
    a.befriend(&c);
    b.befriend(&d);
    assert!(a.merge(&b).unwrap_err().starts_with("resource_exhausted: the merged friend list"));
    assert_eq!([a.friends(), b.friends()], [[c.id], [d.id]]);
}
