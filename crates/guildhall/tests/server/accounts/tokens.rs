use std::{io::Write, process::Command, time::Duration};

use guildhall_client::{Endpoint, ErrorCode};
use serde_json::{Value, json};

use crate::harness::*;

/// Tokens made from a good one, which nothing must accept.
fn forgeries(token: &str, anothers: &str) -> Vec<String> {
    let [header, claims, signature] = parts(token);
    let other = parts(anothers);
    let key_id = jsonwebtoken::decode_header(token).unwrap().kid;
    let symmetric = jsonwebtoken::Header { kid: key_id, ..Default::default() };
    let all: Value = jsonwebtoken::dangerous::insecure_decode_claims(token).unwrap();
    vec![
        format!("{header}.{}.{signature}", other[1]),
        format!("{header}.{claims}.{}", other[2]),
        format!("{header}.{claims}."),
        format!("eyJhbGciOiJub25lIn0.{claims}."),
        jsonwebtoken::encode(
            &symmetric,
            &all,
            &jsonwebtoken::EncodingKey::from_secret(&[0; 64]).unwrap(),
        )
        .unwrap(),
        "nonsense".into(),
    ]
}

fn parts(token: &str) -> [&str; 3] {
    Vec::from_iter(token.split('.')).try_into().unwrap()
}

/// The status of a call that curl makes over HTTP/2.
fn grpc_status(
    server: &Server,
    protocol: &str,
    method: &str,
    bearer: &str,
    messages: &[Value],
) -> String {
    let mut body = tempfile::NamedTempFile::new().unwrap();
    for message in messages.iter().map(Value::to_string) {
        body.write_all(
            &[&[0], &(message.len() as u32).to_be_bytes()[..], message.as_bytes()].concat(),
        )
        .unwrap();
    }
    let mut curl = Command::new("curl");
    curl.args(["-si", "--noproxy", "*", "--http2-prior-knowledge", "-H", "TE: trailers"]);
    curl.args(["-H", &format!("Content-Type: application/{protocol}+json")]);
    curl.args(["-H", &format!("Authorization: Bearer {bearer}")]);
    curl.args(["--data-binary", &format!("@{}", body.path().display())]);
    let output =
        curl.arg(format!("{}/guildhall.v1.{method}", server.url())).output().unwrap().stdout;
    let output = String::from_utf8_lossy(&output);
    let status = output.split_once("grpc-status:").unwrap_or_else(|| panic!("{output}")).1;
    status.lines().next().unwrap().trim().into()
}

/// For each transport, whether it takes the token. A stream that does is ended by a bad frame.
fn accepted(server: &Server, good: &User, token: &str) -> Vec<bool> {
    let hello = json!({"hello": {"accessToken": token}});
    let renew = json!({"renew": {"accessToken": token}});
    let good_hello = json!({"hello": {"accessToken": good.token}});
    let json = server.call(token, "FriendService/List", json!({}));
    let mut answers = vec![!json.is_err_and(|error| error.starts_with("unauthenticated"))];
    for protocol in ["grpc", "grpc-web"] {
        answers
            .push(grpc_status(server, protocol, "FriendService/List", token, &[json!({})]) != "16");
    }
    for frames in [vec![hello, json!({})], vec![good_hello, renew, json!({})]] {
        answers.push(grpc_status(server, "grpc", "StreamService/Connect", "", &frames) != "16");
        let mut socket = server.socket();
        frames.into_iter().for_each(|frame| socket.send(frame));
        answers.push(!socket.ending().starts_with("unauthenticated"));
    }
    answers
}

#[test]
#[ignore = "needs curl"]
fn a_bad_access_token_is_refused_on_every_transport() {
    let mut server = Server::prepared(&[]);
    server.command.env("GUILDHALL_TOKEN_LIFETIME", "2s");
    server.run();
    let key = server.game("arena");
    server.game("farm");
    let old = server.guest("arena", "ada");
    eventually("the token expires", || old.call("FriendService/List", json!({})).is_err());
    server.kill();
    server.command.env_remove("GUILDHALL_TOKEN_LIFETIME");
    server.run();

    let ada = server.guest("arena", "ada");
    let bob = server.guest("arena", "bob");
    assert_eq!(accepted(&server, &ada, &ada.token), [true; 7]);
    let mut bad = forgeries(&ada.token, &bob.token);
    bad.extend([
        old.token,
        format!("{key}0"),
        string(&ada.tokens["identityToken"]),
        string(&ada.tokens["refreshToken"]),
    ]);
    for token in bad {
        assert_eq!(accepted(&server, &ada, &token), [false; 7], "{token}");
    }
    let in_farm = server.guest("farm", "ada");
    in_farm.refuses("TopicService/Read", json!({"topic": "game/arena"}), "permission_denied");
    let mut socket = ada.connect();
    socket.send(json!({"renew": {"accessToken": in_farm.token}}));
    assert!(socket.ending().contains("for another player or game"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs node, python"]
async fn the_sdk_and_both_examples_take_only_their_games_identity_tokens() {
    let mut server = Server::start();
    let key = server.game("arena");
    server.game("farm");
    let ada = server.external(&key, "7");
    let bob = server.guest("arena", "bob");
    let identity = |user: &User| string(&user.tokens["identityToken"]);
    let good = identity(&ada);
    let in_farm = identity(&server.guest("farm", "bob"));
    server.kill();
    server.run();

    let verifier = Endpoint::new(&server.url()).unwrap().verifier("arena");
    let mut examples = Example::both(&server, "arena");
    for token in forgeries(&good, &identity(&bob)).into_iter().chain([in_farm, ada.token.clone()]) {
        assert_eq!(verifier.verify(&token).await.unwrap_err().code, ErrorCode::Unauthenticated);
        assert!(examples.iter_mut().all(|example| example.verify(&token).is_none()), "{token}");
    }
    server.kill();
    let verified = verifier.verify(&good).await.unwrap();
    assert_eq!((&verified.player_id, verified.external_id.as_deref()), (&ada.id, Some("7")));
    assert_eq!([verified.method, verified.age_band], ["external", "adult"]);
    assert!(examples.iter_mut().all(|example| example.verify(&good) == Some(ada.id.clone())));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sdk_refuses_an_expired_identity_token() {
    let server =
        Server::with(&["--token-lifetime", "2s", "--public-url", "https://ID.example.com/"]);
    server.game("arena");
    assert_eq!(
        server.get("/.well-known/openid-configuration")["jwks_uri"],
        "https://id.example.com/.well-known/jwks.json"
    );
    let ada = server.guest("arena", "ada");
    let verifier = Endpoint::new(&server.url()).unwrap().verifier("arena");
    let token = string(&ada.tokens["identityToken"]);
    let expiry = verifier.verify(&token).await.unwrap().expires_at();
    eventually("the token expires", || now() > expiry);
    let error = verifier.leeway(Duration::ZERO).verify(&token).await.unwrap_err();
    assert!(error.to_string().contains("expired"));
}

#[test]
fn a_refresh_token_survives_a_lost_reply_and_its_reuse_ends_the_sign_in() {
    let mut server = Server::start();
    server.game("arena");
    let first = server.guest("arena", "a");
    let elsewhere = server.guest("arena", "a");
    let lost = first.refresh().unwrap();
    // Nothing about it is in memory, and no timer runs.
    server.kill();
    server.run();
    let again = race([(); 4].map(|()| || first.refresh().unwrap()));
    assert!(
        again.iter().all(|again| again.id == first.id
            && again.tokens["refreshToken"] == lost.tokens["refreshToken"])
    );

    let third = again[0].refresh().unwrap();
    let forged = string(&lost.tokens["refreshToken"]).replace(".2.", ".1.");
    server.refuses(
        "",
        "AccountService/Refresh",
        json!({"refreshToken": forged}),
        "unauthenticated",
    );
    let mut socket = third.connect();
    assert!(first.refresh().err().unwrap().starts_with(SIGNED_OUT));
    assert!(socket.ending().starts_with(SIGNED_OUT));
    third.is_signed_out();
    elsewhere.refresh().unwrap().connect();
    assert_eq!(each(&server.audit(&first.id), "action"), ["refresh_token_reused"]);
}

#[test]
fn revoking_all_signing_keys_refuses_tokens_until_they_are_refreshed() {
    let server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    ada.account();
    let request = json!({"revokeAll": true, "clientId": "once"});
    assert_eq!(
        server.administer("RotateSigningKey", request.clone()),
        server.administer("RotateSigningKey", request)
    );
    ada.refuses("AccountService/Get", json!({}), "unauthenticated");
    ada.refresh().unwrap().account();
    assert_eq!(each(&server.audit(""), "action"), ["game_created", "signing_key_rotated"]);
}
