//! Calls from web pages, and the demo's guards. `web/tests` drives the pages themselves.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message};

use crate::harness::*;

const PAGE: &str = "https://play.example.com";

/// The status, and whether a browser would let the page read the reply.
fn from(
    origin: &str,
    server: &Server,
    verb: &str,
    bearer: &str,
    (method, body): (&str, Value),
) -> (u16, bool) {
    let request = ureq::http::Request::builder()
        .method(verb)
        .uri(format!("{}/guildhall.v1.{method}", server.url()));
    let request = request.header("Origin", origin).header("Content-Type", "application/json");
    let request = request.header("Authorization", format!("Bearer {bearer}"));
    let reply = match verb {
        "POST" => server.agent.run(request.body(body.to_string()).unwrap()),
        _ => server.agent.run(request.body(()).unwrap()),
    };
    let reply = reply.unwrap();
    (
        reply.status().as_u16(),
        reply.headers().get("access-control-allow-origin").is_some_and(|allowed| allowed == origin),
    )
}

#[test]
fn a_page_reaches_only_the_games_that_allow_its_origin() {
    let server = Server::start();
    let [ada] = players(&server);
    server.game("farm");
    let farmer = server.guest("farm", "farmer");
    let sign_in =
        |game| ("AccountService/SignInGuest", json!({"game": game, "deviceSecret": secret("x")}));
    let get = || ("AccountService/Get", json!({}));
    assert_eq!(from(PAGE, &server, "OPTIONS", "", get()), (403, false));
    assert_eq!(from(&server.url(), &server, "POST", &ada.token, get()), (200, false));

    server.configure(json!({"allowedOrigins": ["HTTPS://play.example.com/"]}));
    assert_eq!(from(PAGE, &server, "OPTIONS", "", get()), (204, true));
    assert_eq!(from(PAGE, &server, "POST", "", sign_in("arena")), (200, true));
    assert_eq!(from(PAGE, &server, "POST", "", sign_in("farm")), (403, true));
    assert_eq!(
        from("https://other.example.com", &server, "POST", "", sign_in("arena")),
        (403, false)
    );
    for (user, status, answer) in [(&ada, 200, "sync"), (&farmer, 403, "allowedOrigins")] {
        assert_eq!(from(PAGE, &server, "POST", &user.token, get()), (status, true));
        let uri = format!("ws://{}/v1/connect", server.address).parse().unwrap();
        let stream = std::net::TcpStream::connect(&server.address).unwrap();
        let request = ClientRequestBuilder::new(uri).with_header("Origin", PAGE);
        let (mut socket, _) = tungstenite::client(request, stream).unwrap();
        socket
            .send(Message::text(json!({"hello": {"accessToken": user.token}}).to_string()))
            .unwrap();
        assert!(socket.read().unwrap().to_string().contains(answer));
    }
}

#[test]
fn a_socket_that_asks_for_heartbeats_gets_empty_frames() {
    let server = Server::start();
    let [ada] = players(&server);
    let stream = std::net::TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let (mut socket, _) =
        tungstenite::client(format!("ws://{}/v1/connect?heartbeats", server.address), stream)
            .unwrap();
    socket.send(Message::text(json!({"hello": {"accessToken": ada.token}}).to_string())).unwrap();
    let mut last = Message::text("");
    while let message @ Message::Text(_) = socket.read().unwrap() {
        last = message;
    }
    assert_eq!(last, Message::text(r#"{"events":[]}"#));
}

#[test]
fn the_demo_keeps_to_itself() {
    let mut public = guildhall();
    fails_with(public.args(["serve", "--demo", "--listen", "0.0.0.0:0"]), "add --demo-public");
    fails_with(
        &mut Server::stopped(&["--demo", "--store", "scylla://127.0.0.1:1/x"]).command,
        "cannot go with --store",
    );

    let mut server = Server::start();
    server.game("arena");
    assert_ne!(server.agent.get(server.url()).call().unwrap().status(), 200);
    server.kill();
    server.command.arg("--demo");
    server.run();
    let games = || json!(each(&server.administer("ListGames", json!({}))["games"], "id"));
    eventually("only the demo's games are there", || {
        games() == json!(["comet-clash", "turnip-valley"])
    });
    for listener in [&server.public, &server.admin] {
        let page = listener.agent.get(listener.url()).call().unwrap();
        assert!(
            page.headers()["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'none'")
        );
    }
}
