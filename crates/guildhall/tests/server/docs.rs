//! The commands in the docs, run as written.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use crate::harness::*;

#[test]
#[ignore = "needs curl, jq, websocat"]
fn the_walkthrough_prints_what_it_says() {
    for tool in ["curl", "jq", "websocat"] {
        assert!(
            Command::new(tool).arg("--version").output().is_ok(),
            "{tool} is missing; scripts/test installs it"
        );
    }
    let mut server = Server::stopped(&[]);
    server.command.env_remove("GUILDHALL_ADMIN_KEY");
    server.run();
    let page = page("docs/walkthrough.md");
    let script = blocks(&page, "sh").concat();
    let script = script
        .replace("127.0.0.1:7700", &server.address)
        .replace("127.0.0.1:7701", &server.admin.address);
    let mut bash = Command::new("bash");
    let output = bash
        .args(["-euo", "pipefail", "-c", &script])
        .current_dir(server.folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", text(&output));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), blocks(&page, "text").concat());
}

#[test]
#[ignore = "needs curl, jq, mailpit"]
fn the_accounts_example_prints_what_it_says() {
    let (server, mail, _) = with_mail(&[]);
    let page = page("docs/accounts.md");
    let script = blocks(&page, "sh").concat().replace("127.0.0.1:7700", &server.address);
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut bash = bash.spawn().unwrap();
    for _ in 0..2 {
        writeln!(bash.stdin.as_mut().unwrap(), "{}", mail.code("ada@example.com")).unwrap();
    }
    assert_eq!(text(&bash.wait_with_output().unwrap()), blocks(&page, "text").concat());
}

#[test]
#[ignore = "needs curl, jq"]
fn each_features_example_prints_what_it_says() {
    let server = Server::start();
    for name in [
        "friends",
        "presence",
        "chat",
        "teams",
        "guilds",
        "channels",
        "notifications",
        "gifts",
        "promotions",
        "safety",
    ] {
        let page = page(&format!("docs/{name}.md"));
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", &blocks(&page, "sh").concat()]).current_dir(ROOT);
        bash.env("GUILDHALL_URL", server.url()).env("GUILDHALL_ADMIN_URL", server.admin.url());
        let output = text(&bash.env("GUILDHALL_ADMIN_KEY", ADMIN_KEY).output().unwrap());
        assert_eq!(output, blocks(&page, "text").concat(), "{name}");
    }
}

mod example {
    include!("../../../client/examples/friends.rs");

    /// Run by the test below, in a process that has the server's address in its environment.
    pub fn run() {
        main().unwrap();
    }
}

#[test]
fn the_sdk_example_runs_and_is_the_one_in_the_docs() {
    if std::env::var_os("RUN_THE_EXAMPLE").is_some() {
        return example::run();
    }
    assert_eq!(
        blocks(&page("docs/rust-sdk.md"), "rust")[0],
        page("crates/client/examples/friends.rs")
    );
    let server = Server::start();
    server.game("arena");
    let mut this_test = Command::new(std::env::current_exe().unwrap());
    this_test
        .args(["the_sdk_example_runs", "--nocapture"])
        .env("GUILDHALL_URL", server.url())
        .env("RUN_THE_EXAMPLE", "1");
    let output = text(&this_test.output().unwrap());
    assert!(output.contains("Bob's level is 11"), "{output}");
}
