use std::fs;

use serde_json::json;

use crate::harness::*;

#[test]
fn a_folder_or_port_in_use_is_refused_in_one_line() {
    let mut server = Server::start();
    fails_with(
        &mut server.command,
        "cannot open the data folder guildhall-data: another server is using it",
    );
    assert!(server.is_ready());

    let (address, _listener) = occupied_address();
    let mut second = server.tool(&["serve", "--data", "other", "--listen", &address]);
    fails_with(
        &mut second,
        &format!("cannot listen on {address} (--listen): Address already in use"),
    );
}

#[test]
fn the_first_start_makes_the_secrets_and_another_secret_is_refused() {
    let mut server = Server::stopped(&[]);
    server.command.env_remove("GUILDHALL_ADMIN_KEY");
    server.run();
    let key = fs::read_to_string(server.data().join("admin-key")).unwrap();
    server.kill();
    server.run();
    server.admin.ok(key.trim(), "AdminService/CreateGame", json!({"id": "arena"}));
    server.kill();
    fails_with(
        server.command.env("GUILDHALL_CLUSTER_SECRET", "another"),
        "GUILDHALL_CLUSTER_SECRET is not",
    );
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let mut server = Server::stopped(&["--config", "guildhall.toml"]);
    let file = server.folder.path().join("guildhall.toml");
    let folder = server.folder.path().to_owned();
    fs::write(&file, "\u{feff}data = 'from-file'\r\nlisten = 'unused'\r\nrate_limits = false\r\n")
        .unwrap();
    server.command.env("GUILDHALL_LISTEN", "unused");
    server.run();
    server.kill();
    server.command.env("GUILDHALL_DATA", "from-variable");
    server.run();
    assert!(folder.join("from-file/store").is_dir() && folder.join("from-variable/store").is_dir());

    fs::write(&file, "lisen = 'x'").unwrap();
    fails_with(&mut server.command, "guildhall.toml: \"lisen\" is not a setting");
}

#[test]
fn config_check_names_what_is_wrong_and_touches_nothing() {
    let server = Server::stopped(&[]);
    for (file, expected) in [
        (page("deploy/guildhall.toml").as_str(), "The settings are valid."),
        ("token_lifetime = '3y'", "'--token-lifetime <TIME>': it must be from 2s to 24h"),
        ("friends_max = 'many'", "invalid value 'many' for '--friends-max"),
        ("listen = '7700'", "cannot listen on 7700 (--listen)"),
        ("tls_cert = 'c.pem'", "--tls-cert and --tls-key go together"),
        ("store = 'scylla://db:9042/x'", "GUILDHALL_CLUSTER_SECRET must be set"),
        ("[serve]\ndata = 'x'", "[serve] is a section"),
        ("rate_limits = true\nrate-limits = false", "are the same setting"),
        ("lisen = 'x'", "\"lisen\" is not a setting"),
    ] {
        fs::write(server.path("g.toml"), file).unwrap();
        let output = server.tool(&["config", "check", "--config", "g.toml"]).output().unwrap();
        assert!(text(&output).contains(expected), "{file}: {}", text(&output));
        assert_eq!(output.status.success(), expected.ends_with("valid."));
    }
    assert!(!server.data().exists());
    let complete = "eval \"$1\"; COMP_WORDS=(guildhall res) COMP_CWORD=1; _guildhall guildhall res guildhall; echo $COMPREPLY";
    let script = server.runs(&["completions", "bash"]);
    fs::write(server.path("completions"), script).unwrap();
    let source = format!("source {}", server.path("completions"));
    assert_eq!(
        succeeds(std::process::Command::new("bash").args(["-c", complete, "-", &source])),
        "restore"
    );
}

#[test]
fn games_keys_and_bans_are_looked_after_from_the_command_line() {
    let server = Server::start();
    let first = server.runs(&["games", "create", "arena"]);
    assert_eq!(server.runs(&["games", "list"]), "arena");
    let second = server.runs(&["keys", "create", "arena", "eu"]);
    let listed = server.runs(&["keys", "list", "arena"]);
    assert!(listed.lines().count() == 2 && listed.ends_with("  eu"), "{listed}");
    let ada = server.external(&first, "ada");
    server.runs(&["keys", "revoke", "arena", "--end-sign-ins", listed.split(' ').next().unwrap()]);
    assert!(ada.refresh().is_err());

    let ada = server.external(&second, "ada");
    server.runs(&["bans", "add", &ada.id, "arena", "--until", "2d", "--reason", "two\nlines"]);
    ada.refuses("FriendService/List", json!({}), "permission_denied: this account is banned");
    let ban = server.runs(&["bans", "list", &ada.id]);
    assert!(ban.starts_with("arena  20") && ban.ends_with(r"two\nlines"), "{ban}");
    fails_with(&mut server.tool(&["bans", "remove", &ada.id, "*"]), "has no ban from \"*\"");
    server.runs(&["bans", "remove", &ada.id, "arena"]);
    assert!(ada.friends().is_empty());
    server.runs(&["keys", "rotate", "--revoke-all"]);
    ada.refuses("FriendService/List", json!({}), "unauthenticated");
}

#[test]
fn the_benchmark_checks_every_delivery_on_both_transports() {
    let server = Server::start();
    for transport in ["websocket", "grpc"] {
        let output =
            server.tool(&["bench", "--players", "40", "--transport", transport]).output().unwrap();
        assert!(
            output.status.success() && text(&output).contains("delivered   1008 of 1008"),
            "{}",
            text(&output)
        );
    }
}

#[test]
fn a_kill_under_load_loses_nothing_and_everyone_converges() {
    let mut server = Server::start();
    let bench = server.tool(&["bench", "--players", "40", "--rate", "100", "--patience", "90s"]);
    let (passed, report) = bench_throughout(bench, || {
        server.kill();
        server.run();
    });
    assert!(passed && report.contains("reconnects  40"), "{report}");
}

#[test]
fn the_benchmark_fails_when_the_server_goes_away() {
    let mut server = Server::start();
    let bench = server.tool(&["bench", "--players", "3", "--rate", "1", "--patience", "4s"]);
    let (passed, report) = bench_throughout(bench, || server.kill());
    assert!(!passed && report.contains("delivered"), "{report}");
}

#[test]
fn a_server_that_is_alone_tells_its_clients_and_exits_on_sigterm() {
    let mut server = Server::start();
    server.game("arena");
    let mut socket = server.guest("arena", "ada").connect();
    server.signal("TERM");
    assert!(socket.ending().starts_with("unavailable: this node is shutting down"));
    assert!(server.exit_status().success());
}

#[test]
fn cluster_options_that_cannot_work_are_refused_in_one_line() {
    fails_with(&mut Server::stopped(&["--role", "proxy"]).command, "--role needs --store");
    let nowhere = format!("scylla://{}/guildhall", free_address());
    fails_with(
        &mut Server::stopped(&["--store", &nowhere]).command,
        "GUILDHALL_CLUSTER_SECRET must be set",
    );
    fails_with(
        &mut Server::node(&nowhere, "api", &[]).command,
        "cannot use the database scylla://127.0.0.1:",
    );
    fails_with(
        &mut Server::node("postgres://db", "api", &[]).command,
        "--store: it must be scylla://",
    );
}

#[test]
fn after_a_kill_acknowledged_writes_are_there_and_nobody_is_online() {
    let mut server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    for round in ["1", "2"] {
        let _socket = ada.connect();
        ada.set("round", round);
        assert!(ada.is_online());
        server.kill();
        server.run();
        let mut cells = server.read(&ada.token, &ada.topic());
        assert_eq!(cells.pop().unwrap()["type"], "seen");
        assert_eq!(values(&cells), format!("round={round}"));
    }
}
