//! Where a call is taken to come from, and the rates that follow.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use crate::harness::*;

/// The whole reply to a call that begins with `preface` and has an `X-Forwarded-For` header.
fn raw(server: &Server, preface: &[u8], forwarded: &str, method: &str, request: &Value) -> String {
    let mut socket = TcpStream::connect(&server.address).unwrap();
    let body = request.to_string();
    let mut reply = String::new();
    let call = format!(
        "POST /guildhall.v1.AccountService/{method} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\
         X-Forwarded-For: {forwarded}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    socket.write_all(&[preface, call.as_bytes()].concat()).unwrap();
    drop(socket.read_to_string(&mut reply));
    reply
}

#[test]
fn a_balancers_word_is_taken_only_when_the_operator_says_so() {
    let version_1 = b"PROXY TCP4 192.0.2.1 192.0.2.9 1000 7700\r\n";
    let version_2 = b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\xc0\0\x02\x02\xc0\0\x02\x09\0\x01\0\x02";
    let cases: [(_, _, &[u8], &[u8], _); 4] = [
        ("PROXY_PROTOCOL", "off", b"", version_1, "127.0.0.1"),
        ("FORWARDED_HEADER", "X-Forwarded-For", b"", version_1, "198.51.100.2"),
        ("PROXY_PROTOCOL", "on", version_1, b"", "192.0.2.1"),
        ("PROXY_PROTOCOL", "on", version_2, b"", "192.0.2.2"),
    ];
    for (variable, value, preface, refused_preface, expected) in cases {
        let mut server = Server::start();
        server.game("arena");
        let ada = server.guest("arena", "ada");
        let request = redemption(&ada.transfer_code(), "new");
        server.signal("TERM");
        server.exit_status();
        server.command.env(format!("GUILDHALL_{variable}"), value);
        server.spawn();
        eventually("it is ready", || server.admin.is_ready());
        let redeem = |preface| {
            raw(&server, preface, "198.51.100.1, 198.51.100.2", "RedeemTransferCode", &request)
        };
        assert!(!redeem(refused_preface).contains("200 OK"));
        assert!(redeem(preface).contains("200 OK"));
        assert_eq!(server.audit(&ada.id)[1]["address"], expected);
    }
}

#[test]
fn one_address_is_slowed_with_a_retry_time_and_others_are_not() {
    let server = Server::with(&["--forwarded-header", "X-Forwarded-For"]);
    let ask =
        |address| raw(&server, b"", address, "SendSignInCode", &json!({"email": "a@example.com"}));
    let is_refusal = |reply: &String| reply.starts_with("HTTP/1.1 429");
    let allowed = (0..5000).take_while(|_| !is_refusal(&ask("192.0.2.1"))).count();
    assert!((500..5000).contains(&allowed), "{allowed}");
    let refusal = (0..100).map(|_| ask("192.0.2.1")).find(is_refusal).unwrap();
    assert!(
        refusal.contains("retry-after: 1\r\n") && refusal.contains("from one address"),
        "{refusal}"
    );
    assert!(ask("192.0.2.2").contains("failed_precondition"));
}
