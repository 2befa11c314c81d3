use serde_json::json;

use crate::harness::*;

#[test]
fn a_closed_team_is_entered_by_invitation_request_code_or_friendship() {
    let server = Server::start();
    let [ada, invited, asking, coded, friend, late] = players(&server);
    let team = ada.team(json!({"capacity": 5, "openToFriends": true}));
    for user in [&invited, &asking, &coded, &friend] {
        refused(user.join(&team), NOT_OPEN);
    }
    ada.in_team(&team, "Invite", &invited).and(invited.join(&team)).unwrap();

    refused(ada.in_team(&team, "Admit", &asking), "failed_precondition");
    asking.in_team(&team, "AskToJoin", &asking).unwrap();
    assert_eq!(each(&ada.inbox(), "kind"), ["join_request"]);
    ada.in_team(&team, "Admit", &asking).unwrap();

    let [old, code] =
        [(); 2].map(|()| string(&ada.in_team(&team, "CreateCode", &ada).unwrap()["code"]));
    coded.refuses("TeamService/Join", json!({"code": old}), NOT_OPEN);
    coded.ok("TeamService/Join", json!({"code": code.to_lowercase().replace('-', " ")}));

    friend.befriend(&coded);
    assert!(values(&server.read(&friend.token, &coded.topic())).contains(&team));
    friend.join(&team).unwrap();
    late.refuses("TeamService/Join", json!({"code": code}), "resource_exhausted: it is full");
    assert_eq!(
        ada.teammates(&team),
        [&ada, &invited, &asking, &coded, &friend].map(|user| user.id.clone())
    );
    assert!(ada.inbox() == json!([]) && invited.inbox() == json!([]));
    ada.refuses("TeamService/Update", json!({"teamId": team, "capacity": 4}), "invalid_argument");
}

#[test]
fn a_player_has_one_team_of_each_game_and_kind() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    server.game("farm");
    let request = json!({"capacity": 2, "open": true, "clientId": "1"});
    let own = ada.team(request.clone());
    let other = bob.team(request.clone());
    assert_eq!(ada.team(request), own);
    let in_team = "failed_precondition: the player is already in a team";
    refused(ada.join(&other), in_team);
    ada.refuses("TeamService/Create", json!({"capacity": 2}), in_team);
    ada.refuses(
        "TeamService/Create",
        json!({"capacity": 2, "kind": "raid"}),
        "invalid_argument: kind",
    );
    ada.team(json!({"capacity": 50, "kind": "clan"}));
    let in_farm = server.guest("farm", "0");
    refused(in_farm.join(&other), "failed_precondition: this team is in the game \"arena\"");
    in_farm.team(json!({"capacity": 2}));

    ada.in_team(&own, "Leave", &ada).and(ada.join(&other)).unwrap();
    assert_eq!([ada.teams().len(), in_farm.teams().len()], [2, 1]);
    refused(server.guest("arena", "cat").join(&own), NOT_OPEN);
}

#[test]
fn two_who_accept_each_other_at_once_each_end_in_one_team() {
    let server = Server::start();
    let users @ [ada, bob] = &players(&server);
    for round in 0..10 {
        let teams = users.each_ref().map(|user| user.team(json!({"capacity": 2})));
        ada.in_team(&teams[0], "Invite", bob).and(bob.in_team(&teams[1], "Invite", ada)).unwrap();
        let teams = &teams;
        race([0, 1].map(|me| {
            move || {
                // Odd rounds do as a game does that is told `in_team`.
                if users[me].join(&teams[1 - me]).is_err() && round % 2 == 1 {
                    users[me].in_team(&teams[me], "Leave", &users[me]).unwrap();
                    if users[me].join(&teams[1 - me]).is_err() {
                        users[me].team(json!({"capacity": 2}));
                    }
                }
            }
        }));
        for user in users {
            let [team] = &user.teams()[..] else { panic!("{:?}", user.teams()) };
            assert!(user.in_team(team, "Get", user).unwrap()["leaderId"].is_string());
            user.in_team(team, "Leave", user).unwrap();
        }
        teams.iter().for_each(|team| refused(ada.in_team(team, "AskToJoin", ada), NOT_OPEN));
    }
}

#[test]
fn teammates_see_each_other_in_that_game_until_one_is_kicked() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    server.game("farm");
    let team = ada.team_with(&[&bob]);
    let mut socket = bob.connect();
    server.guest("farm", "0").set("crop", "private");
    ada.set("build", "tank");
    ada.ok("TeamService/SetValues", json!({"teamId": team, "values": {"map": "desert"}}));
    assert!(!mentions(&socket.until_value("tank"), "private"));
    socket.until_value("desert");
    ada.say(&team, "unread");
    assert_eq!(bob.unread(), 1);

    ada.in_team(&team, "Kick", &bob).unwrap();
    ada.say(&team, "afterwards");
    ada.set("build", "afterwards");
    assert!(!mentions(&bob.received(&mut socket), "afterwards"));
    refused(bob.try_to_say(&team, "x"), NOT_A_MEMBER);
    bob.refuses("ChatService/History", json!({"roomId": team}), NOT_A_MEMBER);
    bob.refuses("TopicService/Read", json!({"topic": format!("chat/{team}")}), "permission_denied");
    assert!(bob.unread() == 0 && bob.inbox() == json!([]));
    refused(bob.join(&team), NOT_OPEN);
    ada.in_team(&team, "Invite", &bob).and(bob.join(&team)).unwrap();
}

#[test]
fn the_leader_gets_a_roster_once_all_are_ready() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let team = ada.team_with(&[&bob]);
    let set_ready = |user: &User, ready: bool, timestamp: i64| {
        user.ok(
            "TeamService/SetReady",
            json!({"teamId": team, "ready": ready, "timestamp": timestamp}),
        )
    };
    set_ready(&ada, true, 2);
    refused(ada.in_team(&team, "SignRoster", &ada), "failed_precondition: not every member");
    set_ready(&bob, true, 2);
    set_ready(&bob, false, 1);
    refused(bob.in_team(&team, "SignRoster", &bob), "permission_denied");

    ada.ok("TeamService/SetRole", json!({"teamId": team, "playerId": bob.id, "role": "leader"}));
    refused(ada.in_team(&team, "SignRoster", &ada), "permission_denied");
    let token = string(&bob.in_team(&team, "SignRoster", &bob).unwrap()["token"]);
    server.refuses(&token, "FriendService/List", json!({}), "unauthenticated");
}

#[test]
fn a_party_keeps_a_seat_briefly_and_a_clan_for_good() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    server.configure(json!({"partyGraceSeconds": 2}));
    let party = ada.team_with(&[&bob, &cat]);
    let clan = cat.team(json!({"capacity": 2, "kind": "clan"}));
    let _stays = ada.connect();
    let blinks = bob.connect();
    let leaves = cat.connect();
    drop(blinks);
    let _back = bob.connect();
    drop(leaves);
    eventually("the seat is free", || !ada.teammates(&party).contains(&cat.id));
    assert_eq!((ada.teammates(&party), cat.teams()), (vec![ada.id, bob.id], vec![clan]));
}

#[test]
fn a_member_takes_over_from_a_leader_who_deletes_the_account() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    let team = ada.team_with(&[&bob, &cat]);
    ada.ok("AccountService/Delete", json!({}));
    eventually("the seat is free", || cat.teammates(&team) == [&*bob.id, &cat.id]);
    assert_eq!(cat.in_team(&team, "Get", &cat).unwrap()["leaderId"], bob.id);
}
