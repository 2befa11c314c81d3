//! The log, and gRPC's health and reflection as a stock client uses them.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn a_calls_id_is_in_its_reply_and_in_its_line_of_the_json_log() {
    let mut server = Server::stopped(&["--log-format", "json"]);
    server.keep_log("guildhall=debug");
    server.run();
    let call = |id: &str| {
        let request = server.agent.post(server.url() + "/guildhall.v1.FriendService/List");
        let reply = request.header("X-Request-Id", id).send_json(json!({})).unwrap();
        reply.headers()["x-request-id"].to_str().unwrap().to_owned()
    };
    let ids = [call("from-the-game.1"), call("not \"fit\" for a log"), call(&"x".repeat(65))];
    assert!(ids[0] == "from-the-game.1" && ids[1].len() == 20 && ids[2].len() == 20);
    let lines = Vec::<Value>::from_iter(
        server.log().lines().filter_map(|line| serde_json::from_str(line).ok()),
    );
    for id in ids {
        let line = lines.iter().find(|line| line["span"]["request_id"] == id).unwrap();
        assert_eq!(
            [&line["span"]["method"], &line["code"]],
            ["FriendService/List", "unauthenticated"]
        );
    }
}

/// `buf curl` knows nothing but what reflection tells it.
fn buf_curl(url: &str, arguments: &[&str]) -> String {
    let mut buf = Command::new(format!("{ROOT}/node_modules/.bin/buf"));
    buf.args(["curl", "--protocol", "grpc", "--http2-prior-knowledge", url]).args(arguments);
    text(&buf.env("NO_PROXY", "*").output().unwrap())
}

#[test]
#[ignore = "needs node"]
fn reflection_lists_each_listeners_own_services_and_is_enough_to_call_them() {
    let server = Server::start();
    server.game("arena");
    for version in ["grpc-v1", "grpc-v1alpha"] {
        let list =
            |at: &Http| buf_curl(&at.url(), &["--list-methods", "--reflect-protocol", version]);
        let public = list(&server);
        let admin = list(&server.admin);
        assert!(
            public.contains("guildhall.v1.ChatService/Send\n") && !public.contains("AdminService"),
            "{public}"
        );
        assert!(
            admin.contains("guildhall.v1.AdminService/Ban\n") && !admin.contains("ChatService"),
            "{admin}"
        );
    }
    let request = json!({"game": "arena", "deviceSecret": secret("ada")}).to_string();
    let tokens =
        buf_curl(&(server.url() + "/guildhall.v1.AccountService/SignInGuest"), &["-d", &request]);
    assert!(tokens.contains("accessToken"), "{tokens}");
}

#[test]
#[ignore = "needs node"]
fn health_follows_readiness() {
    let server = Server::start();
    let check = |service: &str| {
        buf_curl(
            &(server.url() + "/grpc.health.v1.Health/Check"),
            &["-d", &json!({"service": service}).to_string()],
        )
    };
    assert!(
        check("").contains("\"SERVING\"")
            && check("guildhall.v1.ChatService").contains("\"SERVING\"")
    );
    assert!(check("nothing").contains("not_found"));

    let watch = server.admin.agent.post(server.admin.url() + "/grpc.health.v1.Health/Watch");
    let mut reply = watch.content_type("application/connect+json").send(b"\0\0\0\0\x02{}").unwrap();
    let mut statuses =
        std::io::BufRead::split(std::io::BufReader::new(reply.body_mut().as_reader()), b'}');
    assert!(statuses.next().unwrap().unwrap().ends_with(b"\"SERVING\""));
    server.signal("TERM");
    assert!(statuses.next().unwrap().unwrap().ends_with(b"\"NOT_SERVING\""));
}
