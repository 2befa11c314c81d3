use serde_json::json;

use crate::harness::*;

const NO_SUCH_GIFT: &str = "not_found: this player has no such gift";

#[test]
fn a_friend_gets_one_gift_of_a_kind_a_day_in_each_game_and_sees_it_arrive() {
    let server = Server::start();
    let [ada, bob, stranger] = players(&server);
    server.game("farm");
    ada.befriend(&bob);
    for other in [&stranger, &ada] {
        refused(ada.try_to_give(other, "life"), "permission_denied: a gift can be sent only");
    }
    refused(ada.try_to_give(&bob, ""), "invalid_argument: kind");

    let mut socket = bob.connect();
    let request = json!({"playerId": bob.id, "kind": "life", "clientId": "1"});
    let sent = ada.ok("GiftService/Send", request.clone());
    socket.until(|event| event.to_string().contains(&string(&sent["giftId"])));
    assert_eq!(ada.ok("GiftService/Send", request), sent);
    refused(ada.try_to_give(&bob, "life"), "already_exists");
    assert_eq!(bob.gifts(), json!([{"id": sent["giftId"], "fromId": ada.id, "kind": "life"}]));
    let shown = &bob.inbox()[0];
    let fields = ["kind", "text", "game", "playerId"].map(|field| string(&shown[field]));
    assert_eq!(fields, ["gift", "life", "arena", &ada.id]);

    // A gift that is dismissed from the inbox still waits.
    bob.ok("InboxService/Dismiss", json!({"ids": [shown["id"]]}));
    ada.give(&bob, "coin");
    bob.give(&ada, "life");
    let in_farm = server.guest("farm", "0").give(&bob, "life");
    assert_eq!(each(&server.guest("farm", "1").gifts(), "id"), [in_farm]);
    assert_eq!([each(&bob.gifts(), "id").len(), each(&bob.inbox(), "id").len()], [2, 2]);
}

#[test]
fn of_calls_that_race_one_sends_and_one_claims() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    ada.befriend(&bob);
    let sends = race([(); 8].map(|()| || ada.try_to_give(&bob, "life")));
    let [gift] = <[String; 1]>::try_from(Vec::from_iter(sends.into_iter().flatten())).unwrap();

    let claim = |grant: usize| server.claim_gift(&key, &bob, &gift, &grant.to_string());
    let claims = race((0..8).map(|grant| move || claim(grant)));
    let winner = claims.iter().position(Result::is_ok).unwrap();
    for (grant, outcome) in claims.into_iter().enumerate().filter(|(grant, _)| *grant != winner) {
        refused(outcome, "already_exists");
        refused(claim(grant), "already_exists");
    }
    assert_eq!(
        claim(winner).unwrap()["gift"],
        json!({"id": gift, "fromId": ada.id, "kind": "life"})
    );
    refused(server.claim_gift(&key, &bob, &gift, ""), "already_exists");
    assert_eq!([bob.gifts(), bob.inbox()], [json!([]), json!([])]);
    refused(ada.try_to_give(&bob, "life"), "already_exists");
}

#[test]
fn only_the_gifts_game_claims_it_and_only_for_its_recipient() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let farm_key = server.game("farm");
    server.guest("farm", "1");
    ada.befriend(&bob);
    let gift = ada.give(&bob, "life");
    refused(server.claim_gift(&farm_key, &bob, &gift, "1"), NO_SUCH_GIFT);
    refused(server.claim_gift(&key, &ada, &gift, "1"), NO_SUCH_GIFT);
    for made_up in ["x", "-", "x-y", &format!("{gift}0")] {
        refused(server.claim_gift(&key, &bob, made_up, "1"), NO_SUCH_GIFT);
    }
    ada.act("Remove", &bob).unwrap();
    server.claim_gift(&key, &bob, &gift, "1").unwrap();
}

#[test]
fn a_block_withdraws_waiting_gifts_even_one_that_races_with_it() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    ada.befriend(&bob);
    let claimed = ada.give(&bob, "claimed");
    server.claim_gift(&key, &bob, &claimed, "1").unwrap();
    let waiting = ada.give(&bob, "waiting");
    bob.give(&ada, "waiting");
    let (ada, bob) = (&ada, &bob);
    race((0..8).map(|racer| {
        move || match racer {
            4 => drop(bob.act("Block", ada).unwrap()),
            _ => drop(ada.try_to_give(bob, &racer.to_string())),
        }
    }));
    bob.act("Unblock", ada).unwrap();
    assert_eq!([ada.gifts(), bob.gifts(), bob.inbox()], [json!([]), json!([]), json!([])]);
    refused(server.claim_gift(&key, bob, &waiting, "2"), NO_SUCH_GIFT);
    server.claim_gift(&key, bob, &claimed, "1").unwrap();
}

#[test]
fn a_merge_keeps_gifts_and_their_claims() {
    let server = Server::start();
    let (key, [ada, bob, new_ada, new_bob]) = game_with_players(&server);
    ada.befriend(&bob);
    let claimed = ada.give(&bob, "claimed");
    server.claim_gift(&key, &bob, &claimed, "1").unwrap();
    let waiting = ada.give(&bob, "waiting");
    new_bob.befriend(&bob);
    new_bob.give(&bob, "to himself");
    new_ada.merge(&ada).unwrap();
    new_bob.merge(&bob).unwrap();
    assert_eq!(new_bob.gifts(), json!([{"id": waiting, "fromId": new_ada.id, "kind": "waiting"}]));
    refused(server.claim_gift(&key, &new_bob, &claimed, "2"), "already_exists");
    server.claim_gift(&key, &bob, &waiting, "2").unwrap();
    refused(server.claim_gift(&key, &new_bob, &waiting, "3"), "already_exists");
}

#[test]
fn the_gifts_from_one_friend_and_those_that_wait_in_one_game_are_limited() {
    let server = Server::with(&["--rate-limits", "off"]);
    let (key, [ada, bob, cyd, dan]) = game_with_players(&server);
    for sender in [&ada, &cyd, &dan] {
        sender.befriend(&bob);
    }
    let send_many =
        |sender: &User| (0..500).for_each(|kind| drop(sender.give(&bob, &kind.to_string())));
    send_many(&ada);
    refused(ada.try_to_give(&bob, "more"), "resource_exhausted: the limit is 500 gifts");
    send_many(&cyd);
    refused(dan.try_to_give(&bob, "more"), "resource_exhausted: this player has 1000 waiting");
    server.game("farm");
    let in_farm = server.guest("farm", "3").give(&bob, "more");
    assert_eq!(
        each(&server.guest("farm", "1").ok("GiftService/List", json!({}))["gifts"], "id"),
        [in_farm]
    );
    server.claim_gift(&key, &bob, &each(&bob.gifts(), "id")[999], "1").unwrap();
    dan.give(&bob, "more");
}

#[test]
fn a_merge_or_an_unfriending_changes_neither_the_daily_limit_nor_a_retry() {
    let server = Server::start();
    let [ada, bob, new_ada, new_bob] = players(&server);
    ada.befriend(&bob);
    let request = json!({"playerId": bob.id, "kind": "life", "clientId": "1"});
    let sent = ada.ok("GiftService/Send", request.clone());
    bob.ok("InboxService/Dismiss", json!({"ids": each(&bob.inbox(), "id")}));
    new_bob.merge(&bob).unwrap();
    new_ada.merge(&ada).unwrap();
    refused(new_ada.try_to_give(&new_bob, "life"), "already_exists");
    new_bob.act("Remove", &new_ada).unwrap();
    assert_eq!(new_ada.ok("GiftService/Send", request), sent);
    assert_eq!(each(&new_bob.gifts(), "id"), [string(&sent["giftId"])]);
    assert_eq!(new_bob.inbox(), json!([]));
}

#[test]
fn a_claim_can_be_retried_all_through_a_merge() {
    let server = Server::start();
    let (key, [ada, bob, new_bob]) = game_with_players(&server);
    bob.add_external_id(&key, "bob");
    let friendships =
        Vec::from_iter((0..100).map(|id| json!({"from": "bob", "to": id.to_string()})));
    server.administer("ImportFriends", json!({"game": "arena", "friendships": friendships}));
    ada.befriend(&bob);
    let gift = ada.give(&bob, "life");
    std::thread::scope(|scope| {
        let merging = scope.spawn(|| new_bob.merge(&bob).unwrap());
        while !merging.is_finished() {
            server.claim_gift(&key, &bob, &gift, "grant").unwrap();
        }
    });
}
