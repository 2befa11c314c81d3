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
    let (file, folder) =
        (server.folder.path().join("guildhall.toml"), server.folder.path().to_owned());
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
fn importing_again_changes_nothing_and_undoes_no_removal() {
    let server = Server::with(&["--friends-max", "2"]);
    let import = |file: &str| {
        fs::write(server.folder.path().join("friends.csv"), file).unwrap();
        server.tool(&["import", "friends", "friends.csv", "--game", "arena"])
    };
    let file = "from,to\n1,2\n3,1\n";
    fails_with(&mut import(file), "there is no game \"arena\"");
    let key = server.game("arena");
    fails_with(import(file).env("GUILDHALL_ADMIN_KEY", "wrong"), "not a valid");
    fails_with(&mut import("from,to\n1,9\n3\n"), "friends.csv: line 3 has 1 value");

    assert!(text(&import(file).output().unwrap()).contains("2 created, 0 unchanged, 0 refused"));
    let [one, two, three] = ["1", "2", "3"].map(|id| server.external(&key, id));
    assert_eq!((one.friends().len(), two.friends()), (2, vec![one.id.clone()]));
    one.act("Remove", &three).unwrap();
    assert!(text(&import(file).output().unwrap()).contains("0 created, 2 unchanged, 0 refused"));
    assert_eq!(one.friends(), [two.id]);

    let output = import("1,4\n1,5\n").output().unwrap();
    assert!(
        !output.status.success() && text(&output).contains("1 created, 0 unchanged, 1 refused")
    );
    assert!(text(&output).contains("friend list is full; the limit is 2"));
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
