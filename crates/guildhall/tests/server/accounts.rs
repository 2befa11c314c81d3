use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::JwkSet};
use serde_json::{Value, json};

use crate::harness::*;

fn verify(server: &Server, token: &str, game: &str) -> Option<Value> {
    let mut reply = server.agent.get(server.url() + "/.well-known/jwks.json").call().unwrap();
    let keys: JwkSet = reply.body_mut().read_json().unwrap();
    let key = keys.find(&jsonwebtoken::decode_header(token).unwrap().kid.unwrap()).unwrap();
    let mut validation = Validation::new(Algorithm::ES256);
    validation.set_audience(&[game]);
    Some(
        jsonwebtoken::decode(token, &DecodingKey::from_jwk(key).unwrap(), &validation).ok()?.claims,
    )
}

#[test]
fn a_device_is_one_player_in_every_game_and_an_external_id_in_one() {
    let server = Server::start();
    let (arena, farm) = (server.game("arena"), server.game("farm"));
    let racers =
        race(["arena", "farm"].repeat(4).into_iter().map(|game| || server.guest(game, "a").id));
    assert!(racers.iter().all(|id| *id == racers[0]));
    assert_ne!(server.guest("arena", "b").id, racers[0]);
    assert_eq!(server.external(&arena, "7").id, server.external(&arena, "7").id);
    assert_ne!(server.external(&arena, "7").id, server.external(&farm, "7").id);
}

#[test]
fn an_identity_token_verifies_for_its_game_alone_and_after_a_restart() {
    let mut server = Server::start();
    let user = server.external(&server.game("arena"), "7");
    server.kill();
    server.run();
    let identity = user.tokens["identityToken"].as_str().unwrap();
    let claims = verify(&server, identity, "arena").unwrap();
    assert_eq!((&claims["sub"], &claims["external_id"]), (&json!(user.id), &json!("7")));
    assert_eq!(verify(&server, identity, "farm"), None);
    assert_eq!(verify(&server, &user.token, "arena"), None);
    server.refuses(identity, "FriendService/List", json!({}), "unauthenticated");
    server.ok(&user.token, "FriendService/List", json!({}));
}

#[test]
fn a_refresh_token_works_until_its_successor_has_been_used() {
    let server = Server::start();
    server.game("arena");
    let first = server.guest("arena", "a").tokens;
    let request = |tokens: &Value| json!({"refreshToken": tokens["refreshToken"]});
    let second = server.ok("", "AccountService/Refresh", request(&first));
    let retried = server.ok("", "AccountService/Refresh", request(&first));
    assert_eq!((&retried["playerId"], request(&retried)), (&first["playerId"], request(&second)));

    let third = server.ok("", "AccountService/Refresh", request(&second));
    server.refuses("", "AccountService/Refresh", request(&first), "unauthenticated");
    let forged = second["refreshToken"].as_str().unwrap().replace(".2.", ".3.");
    server.refuses(
        "",
        "AccountService/Refresh",
        json!({"refreshToken": forged}),
        "unauthenticated",
    );
    server.ok(third["accessToken"].as_str().unwrap(), "FriendService/List", json!({}));
}

#[test]
fn only_a_retry_gets_a_games_key_again() {
    let server = Server::start();
    let create = |client_id| {
        server.admin.call(
            ADMIN_KEY,
            "AdminService/CreateGame",
            json!({"id": "arena", "clientId": client_id}),
        )
    };
    assert_eq!(create("one").unwrap(), create("one").unwrap());
    assert!(create("two").unwrap_err().starts_with("already_exists"));
    assert!(create("").unwrap_err().starts_with("already_exists"));
}

#[test]
fn every_call_refuses_missing_forged_and_misplaced_credentials() {
    let server = Server::start();
    let key = server.game("arena");
    let token = server.guest("arena", "a").token;
    let claims = token.split('.').nth(1).unwrap();
    let other_signature = server.guest("arena", "b").token.rsplit_once('.').unwrap().1.to_owned();
    let forged = [
        String::new(),
        format!("{key}0"),
        format!("{}.{other_signature}", token.rsplit_once('.').unwrap().0),
        format!("eyJhbGciOiJub25lIn0.{claims}."),
    ];
    let for_players = ["Request", "Accept", "Remove", "Block", "Unblock", "List"]
        .map(|name| format!("FriendService/{name}"));
    let for_servers =
        ["Publish", "Link", "Unlink", "Open", "Close"].map(|name| format!("TopicService/{name}"));
    let mut calls = vec![
        (&server.public, "PresenceService/Set", &key),
        (&server.public, "AccountService/SignInExternal", &token),
        (&server.admin, "AdminService/CreateGame", &key),
        (&server.admin, "AdminService/ImportFriends", &token),
        (&server.admin, "AdminService/GetClusterStatus", &token),
    ];
    calls.extend(for_players.iter().map(|method| (&server.public, method.as_str(), &key)));
    calls.extend(for_servers.iter().map(|method| (&server.public, method.as_str(), &token)));
    for (listener, method, misplaced) in calls {
        listener.refuses(misplaced, method, json!({}), "permission_denied");
        for bearer in &forged {
            listener.refuses(bearer, method, json!({}), "unauthenticated");
        }
    }
    server.refuses("", "TopicService/Read", json!({"topic": "game/arena"}), "unauthenticated");
    server.refuses(ADMIN_KEY, "AdminService/CreateGame", json!({"id": "x"}), "unimplemented");
}
