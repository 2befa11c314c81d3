use serde_json::json;

use crate::harness::*;

const BANNED: &str = "permission_denied: this account is banned from";

#[track_caller]
fn assert_shut_out(user: &User) {
    user.refuses("PresenceService/Set", json!({"values": {"a": "b"}}), BANNED);
    assert!(user.refresh().err().unwrap().starts_with(BANNED));
    assert!(user.hello().ending().starts_with(BANNED));
}

#[test]
fn a_ban_ends_streams_and_calls_in_its_games_and_survives_a_restart() {
    let mut server = Server::start();
    let key = server.game("arena");
    let _ = server.game("farm");
    let arena = server.guest("arena", "ada");
    let farm = server.guest("farm", "ada");
    let mut arena_socket = arena.connect();
    let mut farm_socket = farm.connect();
    let ban = json!({"playerId": arena.id, "reason": "cheating"});
    server.ok(&key, "GameService/Ban", ban.clone());
    assert_eq!(arena_socket.ending(), format!("{BANNED} \"arena\": cheating"));
    assert_shut_out(&arena);
    farm.received(&mut farm_socket);

    server.administer("Ban", ban.clone());
    assert_eq!(farm_socket.ending(), format!("{BANNED} all games: cheating"));
    server.ok(&key, "GameService/Unban", ban.clone());
    server.kill();
    server.run();
    assert_shut_out(&arena);
    assert_shut_out(&farm);
    server.refuses(
        "",
        "AccountService/SignInGuest",
        json!({"game": "farm", "deviceSecret": secret("ada")}),
        BANNED,
    );

    server.administer("Unban", ban);
    arena.refresh().unwrap().connect();
    assert_eq!(
        each(&server.audit(&arena.id), "actor"),
        ["game:arena", "admin", "game:arena", "admin"]
    );
}

#[test]
fn a_timed_ban_ends_by_itself() {
    let server = Server::start();
    let key = server.game("arena");
    let ada = server.external(&key, "7");
    server.refuses(
        &key,
        "GameService/Ban",
        json!({"playerId": ada.id, "until": now() / 1000}),
        "invalid_argument: until must be microseconds",
    );
    let until = now() + 3_000_000;
    server.ok(&key, "GameService/Ban", json!({"playerId": ada.id, "until": until}));
    eventually("the ban is over", || ada.call("FriendService/List", json!({})).is_ok());
    assert!(now() >= until);
}

#[test]
fn a_ban_is_not_shed_by_unlinking_the_games_id_or_lifted_by_the_game() {
    let server = Server::start();
    let key = server.game("arena");
    let _ = server.game("farm");
    let ada = server.guest("farm", "ada");
    ada.add_external_id(&key, "7");
    server.administer("Ban", json!({"playerId": ada.id, "game": "arena"}));
    ada.refuses(
        "AccountService/UnlinkWayIn",
        json!({"id": ada.way_in("external")}),
        "failed_precondition",
    );
    server.refuses(&key, "GameService/Unban", json!({"playerId": ada.id}), "permission_denied");
    server.refuses(
        &key,
        "GameService/Ban",
        json!({"playerId": ada.id, "game": "farm"}),
        "permission_denied",
    );
    server.refuses(&key, "AccountService/SignInExternal", json!({"externalId": "7"}), BANNED);
}
