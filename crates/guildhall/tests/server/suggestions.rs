//! Notes about friends, and suggestions of new ones.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_note_is_private_follows_a_merge_and_ends_with_the_friendship() {
    let server = Server::start();
    let [ada, bob, bobs_other] = players(&server);
    let set =
        |changes| ada.call("FriendService/SetNote", with(json!({"playerId": bob.id}), changes));
    let note = |user: &User| user.ok("FriendService/List", json!({}))["friends"][0]["note"].take();
    refused(set(json!({"favourite": true})), "permission_denied: only a friend");
    ada.befriend(&bob);
    let mut bobs = bob.connect();
    set(json!({"nickname": "Bobby", "timestamp": 9}))
        .and(set(json!({"favourite": true, "timestamp": 7})))
        .unwrap();
    set(json!({"nickname": "A late retry", "timestamp": 8})).unwrap();
    assert_eq!(note(&ada), json!({"nickname": "Bobby", "favourite": true}));
    let shown_to_staff = server.administer("ListFriends", json!({"playerId": ada.id}));
    assert!(!mentions(&[note(&bob), server.export(&bob.id), shown_to_staff], "Bobby"));
    assert!(
        !mentions(&bob.received(&mut bobs), "Bobby")
            && mentions(&[server.export(&ada.id)], "Bobby")
    );

    ada.befriend(&bobs_other);
    ada.ok("FriendService/SetNote", json!({"playerId": bobs_other.id, "favourite": true}));
    bobs_other.merge(&bob).unwrap();
    assert_eq!(
        (ada.friends(), note(&ada)),
        (vec![bobs_other.id.clone()], json!({"nickname": "Bobby", "favourite": true}))
    );
    bobs_other.act("Remove", &ada).unwrap();
    ada.befriend(&bobs_other);
    assert!(note(&ada).is_null() && !mentions(&[server.export(&ada.id)], "Bobby"));
}

#[test]
fn suggestions_come_from_friends_teams_and_matches_and_respect_everyone() {
    let server = Server::start();
    let (key, [ada, bob, cat, mutual, teammate, rival, shy, others @ ..]) =
        game_with_players::<14>(&server);
    let [blocked, blocker, child, closed, banned, deleted, asked] = &others;
    for friend in [&bob, &cat] {
        ada.befriend(friend);
        mutual.befriend(friend);
    }
    others.iter().for_each(|other| bob.befriend(other));
    ada.team_with(&[&teammate, &mutual]);
    server.ok(&key, "GameService/RecordMatch", json!({"playerIds": [ada.id, rival.id, shy.id]}));
    ada.act("Block", blocked)
        .and(blocker.act("Block", &ada))
        .and(ada.act("Request", asked))
        .unwrap();
    server.ok(&key, "GameService/SetAgeBand", json!({"playerId": child.id, "ageBand": "child"}));
    server.ok(&key, "GameService/Ban", json!({"playerId": banned.id}));
    closed.ok("ProfileService/UpdateSettings", json!({"friendRequests": "nobody"}));
    for user in [&shy, &mutual] {
        user.ok("ProfileService/UpdateSettings", json!({"friendRequests": "friends_of_friends"}));
    }
    deleted.ok("AccountService/Delete", json!({}));

    let mut suggestions = ada.ok("FriendService/ListSuggestions", json!({}))["suggestions"].take();
    let suggestions = suggestions.as_array_mut().unwrap();
    suggestions[1..].sort_by_key(|suggestion| suggestion["teammate"].is_null());
    let expected = json!([
        {"card": {"playerId": mutual.id}, "mutualFriends": 2, "teammate": true},
        {"card": {"playerId": teammate.id}, "teammate": true},
        {"card": {"playerId": rival.id}, "playedTogether": true},
    ]);
    assert_eq!(json!(suggestions), expected);
    assert_eq!(child.ok("FriendService/ListSuggestions", json!({})), json!({}));
}
