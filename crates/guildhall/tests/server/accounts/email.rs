use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

const SIGN_IN: &str = "AccountService/SignInEmail";
const SEND: &str = "AccountService/SendSignInCode";

fn wrong(request: &Value) -> Value {
    let code = if request["code"] == "00000000" { "11111111" } else { "00000000" };
    json!({"game": "arena", "email": request["email"], "code": code})
}

#[test]
#[ignore = "needs mailpit"]
fn an_address_and_a_code_work_as_typed_and_once() {
    let (server, mail, _) = with_mail(&[]);
    let ada = server.guest("arena", "ada");
    mail.link(&ada, "ada@example.com");
    server.ok("", SEND, json!({"email": " Ada@Example.COM "}));
    let code = mail.code("ada@example.com");
    let typed = format!(" {}-{} ", &code[..4], &code[4..]);
    let request = |client_id| json!({"game": "arena", "email": "ADA@example.com", "code": typed, "deviceSecret": secret("new"), "clientId": client_id});
    assert_eq!(server.sign_in("SignInEmail", request("one")).id, ada.id);
    assert_eq!(server.sign_in("SignInEmail", request("one")).id, ada.id);
    server.refuses("", SIGN_IN, request("two"), WRONG_CODE);
    assert_eq!(server.guest("arena", "new").id, ada.id);

    let link_code = &mail.link_request(&ada, "other@example.com")["email"];
    server.refuses(
        "",
        SIGN_IN,
        json!({"game": "arena", "email": link_code["email"], "code": link_code["code"]}),
        WRONG_CODE,
    );
    server.guest("arena", "bob").refuses(
        "AccountService/LinkWayIn",
        json!({"email": link_code}),
        "permission_denied: the code is wrong",
    );
}

#[test]
#[ignore = "needs mailpit"]
fn no_reply_shows_whether_an_address_has_an_account() {
    let (server, mail, _) = with_mail(&[]);
    mail.link(&server.guest("arena", "ada"), "known@example.com");
    // So that both have been sent as many.
    mail.link_request(&server.guest("arena", "bob"), "other@example.com");
    let replies = ["known@example.com", "other@example.com"].map(|address| {
        let stranger = server.guest("arena", address);
        let guess = json!({"game": "arena", "email": address, "code": "00000000"});
        let mut replies = vec![server.call("", SIGN_IN, guess.clone())];
        replies.push(stranger.call("AccountService/SendLinkCode", json!({"email": address})));
        replies.push(stranger.call("AccountService/LinkWayIn", json!({"email": guess})));
        for _ in 0..6 {
            replies.push(server.call("", SEND, json!({"email": address})));
            replies.push(server.call("", SIGN_IN, guess.clone()));
        }
        format!("{replies:?}").replace(char::is_numeric, "")
    });
    assert_eq!(replies[0], replies[1]);
    assert!(
        replies[0].contains("resource_exhausted: one address is sent at most"),
        "{}",
        replies[0]
    );
}

#[test]
#[ignore = "needs mailpit"]
fn a_code_outlives_a_new_name_but_not_a_new_address() {
    let (server, mail, _) = with_mail(&[]);
    let ada = server.guest("arena", "ada");
    mail.link(&ada, "old@example.com");
    let request = mail.sign_in_request(&server, "old@example.com");
    ada.ok("ProfileService/Update", json!({"displayName": "Countess"}));
    let by_mail = server.sign_in("SignInEmail", request.clone());
    assert_eq!(by_mail.id, ada.id);
    server.refuses("", SIGN_IN, request, WRONG_CODE);

    let request = mail.sign_in_request(&server, "old@example.com");
    mail.change(&ada, "new@example.com");
    server.refuses("", SIGN_IN, request, WRONG_CODE);
    by_mail.is_signed_out();
    let notice = mail.take("old@example.com");
    assert_eq!(notice["Subject"], "This address was removed from your account");
    assert!(string(&notice["Text"]).contains(&ada.id) && !notice.to_string().contains("new@"));
    assert_eq!(mail.sign_in(&server, "new@example.com").id, ada.id);
}

#[test]
#[ignore = "needs mailpit"]
fn five_wrong_guesses_void_a_code_even_across_a_restart() {
    let (mut server, mail, _) = with_mail(&[]);
    for (guesses, works) in [(4, true), (5, false)] {
        let request = mail.sign_in_request(&server, "ada@example.com");
        race((0..guesses).map(|_| || server.refuses("", SIGN_IN, wrong(&request), WRONG_CODE)));
        server.kill();
        server.run();
        assert_eq!(server.call("", SIGN_IN, request).is_ok(), works);
    }
    mail.sign_in(&server, "ada@example.com");
}

#[test]
#[ignore = "needs mailpit"]
fn an_outage_refuses_codes_and_only_delays_notices() {
    let (mut server, mut mail, _) = with_mail(&[]);
    let ada = server.guest("arena", "ada");
    mail.link(&ada, "ada@example.com");
    mail.process = None;
    for _ in 0..10 {
        server.refuses(
            "",
            SEND,
            json!({"email": "bob@example.com"}),
            "unavailable: the mail could not be sent",
        );
    }
    ada.ok("AccountService/UnlinkWayIn", json!({"id": ada.way_in("email")}));
    server.kill();
    server.run();
    mail.run();
    assert!(string(&mail.take("ada@example.com")["Subject"]).contains("removed"));
    mail.sign_in(&server, "bob@example.com");
}

#[test]
fn without_a_mail_server_it_is_refused_or_printed() {
    let mut server = Server::start();
    server.game("arena");
    let request = json!({"email": "ada@example.com"});
    server.refuses("", SEND, request.clone(), "failed_precondition: this server sends no mail");
    server.kill();
    server.command.arg("--print-mail");
    server.keep_log("off");
    server.run();
    server.ok("", SEND, request);
    let user = server.sign_in(
        "SignInEmail",
        json!({"game": "arena", "email": "ada@example.com", "code": code_in(&server.log())}),
    );
    assert_eq!(user.tokens["created"], true);
}

/// Only Linux takes `SSL_CERT_FILE`.
#[test]
#[ignore = "needs linux, mailpit"]
fn the_operators_templates_go_out_over_tls_with_a_password() {
    let folder = certificate();
    let path = |name| folder.path().join(name).to_str().unwrap().to_owned();
    fs::write(path("users"), "studio:a-password").unwrap();
    fs::write(path("sign-in-code.pt.txt"), "Subject: Seu código\n\nÉ {{ code }}").unwrap();
    fs::write(path("sign-in-code.pt.html"), "<b>{{ code }}</b>").unwrap();
    let mail = Mailpit::with(&[
        "--smtp-tls-cert",
        &path("cert.pem"),
        "--smtp-tls-key",
        &path("key.pem"),
        "--smtp-require-starttls",
        "--smtp-auth-file",
        &path("users"),
    ]);
    let mut server = Server::prepared(&["--mail-templates", &path(""), "--smtp-user", "studio"]);
    mail.serve(&mut server);
    server
        .command
        .env("GUILDHALL_SMTP_PASSWORD", "a-password")
        .env("SSL_CERT_FILE", path("cert.pem"));
    fails_with(&mut server.command, "--smtp-user needs TLS");
    server.command.env("GUILDHALL_SMTP_URL", format!("smtp://{}?tls=required", mail.smtp));
    server.run();

    server.ok("", SEND, json!({"email": "ada@example.com", "language": "pt_BR"}));
    let message = mail.take("ada@example.com");
    assert_eq!(
        [&message["Subject"], &message["From"]["Name"], &message["Username"]],
        ["Seu código", "Studio", "studio"]
    );
    assert_eq!(
        string(&message["HTML"]).trim(),
        format!("<b>{}</b>", string(&message["Text"]).trim().trim_start_matches("É "))
    );
}
