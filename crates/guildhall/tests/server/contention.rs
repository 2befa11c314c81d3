//! Many calls about one player at once.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_player_with_many_friends_accepts_a_crowd_at_once() {
    let server = Server::with(&["--rate-limits", "off", "--friends-max", "400"]);
    let star = server.external(&server.game("arena"), "star");
    let friendships =
        Vec::from_iter((0..300).map(|id| json!({"from": "star", "to": id.to_string()})));
    server.administer("ImportFriends", json!({"game": "arena", "friendships": friendships}));
    let ask = |name: usize| {
        let fan = server.guest("arena", &name.to_string());
        fan.act("Request", &star).unwrap();
        fan
    };
    let fans = race((0..110).map(|name| move || ask(name)));
    let outcomes = race(fans.iter().map(|fan| || star.act("Accept", fan)));
    let refusals = Vec::from_iter(outcomes.into_iter().filter_map(Result::err));
    assert_eq!(refusals, ["resource_exhausted: your friend list is full; the limit is 400"; 10]);
    assert_eq!(star.friends().len(), 400);
}

#[test]
fn joins_that_race_keep_the_limit_on_a_players_rooms() {
    let server = Server::with(&["--rate-limits", "off"]);
    let [ada, bob] = players(&server);
    for _ in 0..199 {
        ada.group(&[]);
    }
    let groups =
        Vec::from_iter((0..50).map(|_| json!({"roomId": bob.group(&[]), "playerId": ada.id})));
    for group in &groups {
        bob.ok("ChatService/Invite", group.clone());
    }
    let joins = race(groups.into_iter().map(|group| || ada.call("ChatService/Join", group)));
    assert_eq!(joins.into_iter().flatten().count(), 1);
    assert_eq!(ada.rooms().len(), 200);
}

#[test]
fn two_players_who_ask_each_other_at_once_become_friends() {
    let server = Server::start();
    let players: [User; 16] = players(&server);
    let pairs = players.chunks(2).flat_map(|pair| [(&pair[0], &pair[1]), (&pair[1], &pair[0])]);
    race(pairs.clone().map(|(one, other)| || one.act("Request", other).unwrap()));
    for (one, other) in pairs {
        assert_eq!((one.friends(), one.inbox()), (vec![other.id.clone()], json!([])));
    }
}
