//! What becomes of the teams, groups and requests of a player who is deleted, restored or banned.

use serde_json::json;

use crate::harness::*;

fn leader(user: &User, room: &str) -> String {
    let members = user.ok("ChatService/ListMembers", json!({"roomId": room}));
    let members = members["members"].as_array().unwrap();
    string(&members.iter().find(|member| member["role"] == "leader").unwrap()["playerId"])
}

/// Deletes an account, and returns a function that restores it.
fn delete<'a>(server: &'a Server, user: &User) -> impl Fn() + use<'a> {
    let request = json!({"playerId": user.id, "asOf": server.time()});
    server.administer("DeletePlayer", json!({"playerId": user.id}));
    move || drop(server.administer("RestorePlayer", request.clone()))
}

#[test]
fn the_lead_never_passes_to_a_deleted_member() {
    let server = Server::start();
    let [ada, bob, cyd, dan] = players(&server);
    let group = ada.group(&[&bob, &cyd]);
    bob.ok("AccountService/Delete", json!({}));
    ada.ok("ChatService/Leave", json!({"roomId": group}));
    assert_eq!(leader(&cyd, &group), cyd.id);
    cyd.ok("ChatService/Invite", json!({"roomId": group, "playerId": dan.id}));
}

#[test]
fn a_deleted_players_requests_and_invitations_go() {
    let server = Server::start();
    let [ada, bob, cyd] = players(&server);
    let group = ada.group(&[&cyd]);
    ada.act("Request", &bob).unwrap();
    ada.ok("ChatService/Invite", json!({"roomId": group, "playerId": bob.id}));
    ada.in_team(&bob.team(json!({"capacity": 2})), "AskToJoin", &ada).unwrap();
    assert_eq!(each(&bob.inbox(), "playerId"), [ada.id.as_str(); 3]);
    ada.ok("AccountService/Delete", json!({}));
    assert_eq!(bob.inbox(), json!([]));
    assert_eq!(bob.ok("FriendService/List", json!({"relation": "received"})), json!({}));
    bob.refuses("ChatService/Join", json!({"roomId": group}), NOT_OPEN);
}

#[test]
fn only_a_ban_without_an_end_passes_the_lead_and_only_where_it_holds() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let group = ada.group(&[&bob]);
    let team = ada.team_with(&[&bob]);
    let leaders = || [leader(&bob, &group), leader(&bob, &team)];
    server.administer("Ban", json!({"playerId": ada.id, "until": now() + 3_600_000_000}));
    assert_eq!(leaders(), [&*ada.id, &ada.id]);
    server.ok(&key, "GameService/Ban", json!({"playerId": ada.id}));
    assert_eq!(leaders(), [&*ada.id, &bob.id]);
    server.administer("Ban", json!({"playerId": ada.id}));
    assert_eq!(leaders(), [&*bob.id, &bob.id]);
}

#[test]
fn a_restored_player_is_back_in_every_team_and_group_that_has_room() {
    let server = Server::start();
    let [ada, bob, cyd] = players(&server);
    let clan = ada.team(json!({"kind": "clan", "capacity": 9}));
    ada.ok("TeamService/SetValues", json!({"teamId": clan, "values": {"motd": "Hello"}}));
    ada.say(&clan, "Alone");
    let group = ada.group(&[&bob]);
    let party = bob.team(json!({"capacity": 2, "open": true}));
    ada.join(&party).unwrap();

    let restore = delete(&server, &ada);
    assert_eq!(leader(&bob, &group), bob.id);
    cyd.join(&party).unwrap();
    restore();
    let ada = server.guest("arena", "0");
    assert_eq!(ada.teams(), [clan.as_str()]);
    assert_eq!(ada.ok("TeamService/Get", json!({"teamId": clan}))["values"]["motd"], "Hello");
    assert_eq!(ada.texts(&clan), ["Alone"]);
    assert_eq!([leader(&ada, &clan), leader(&bob, &group)], [ada.id.as_str(); 2]);
    assert_eq!(bob.teammates(&party), [bob.id, cyd.id]);
}

#[test]
fn a_clan_of_one_goes_with_the_erasure() {
    let mut server = Server::start();
    let [ada, bob] = players(&server);
    let clan = ada.team(json!({"kind": "clan", "capacity": 9, "open": true}));
    ada.ok("TeamService/SetValues", json!({"teamId": clan, "values": {"motd": "her-motto"}}));
    ada.ok("AccountService/Delete", json!({}));
    refused(bob.join(&clan), NOT_OPEN);
    server.administer("DeletePlayer", json!({"playerId": ada.id, "immediately": true}));
    eventually("the account is erased", || server.has_erased(&ada.id));
    assert!(!server.scan_store().concat().contains("her-motto"));
}

#[test]
fn an_export_names_the_players_groups_and_says_what_it_leaves_out() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let group = bob.group(&[&ada]);
    let message = json!({"roomId": group, "messageId": ada.say(&group, "regretted")});
    bob.ok("SafetyService/Report", message.clone());
    ada.ok("ChatService/Delete", message);
    let export = server.export(&ada.id);
    assert_eq!(export["rooms"][0]["room"]["name"], "Owls");
    assert!(export["leftOut"].to_string().contains("deleted messages"), "{export}");
}

#[test]
fn a_restored_player_has_read_what_they_had_read_and_no_moderator_could_kick_them() {
    let server = Server::start();
    let [ada, bob, cyd] = players(&server);
    let group = ada.group(&[&bob, &cyd]);
    for moderator in [&bob, &cyd] {
        let request = json!({"roomId": group, "playerId": moderator.id, "role": "moderator"});
        ada.ok("ChatService/SetRole", request);
    }
    ada.ok("ChatService/MarkRead", json!({"roomId": group, "messageId": bob.say(&group, "Read")}));
    let restore = delete(&server, &ada);
    bob.say(&group, "Unread");
    cyd.refuses(
        "ChatService/Kick",
        json!({"roomId": group, "playerId": ada.id}),
        "permission_denied",
    );
    restore();
    assert_eq!(server.guest("arena", "0").unread(), 1);
}

#[test]
fn a_restore_does_not_put_a_player_into_the_party_of_someone_who_blocks_them() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let party = ada.team_with(&[&bob]);
    let restore = delete(&server, &bob);
    ada.act("Block", &bob).unwrap();
    restore();
    assert_eq!(ada.teammates(&party), [ada.id]);
}
