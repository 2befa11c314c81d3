//! A disk that fills, or that fails a write. Both need Linux.
#![cfg(target_os = "linux")]

use std::{fs, io::Write, process::Command};

use serde_json::{Value, json};

use crate::harness::*;

const NOT_STORED: &str = "unavailable: ";

fn set(user: &User, value: &str) -> Result<Value, String> {
    user.call("PresenceService/Set", json!({"values": {"k": value}}))
}

#[test]
#[ignore = "needs unshare"]
fn a_full_disk_refuses_writes_serves_reads_and_backups_and_recovers() {
    let mut server = Server::stopped(&[]);
    fs::create_dir(server.data()).unwrap();
    server.wrap(&["unshare", "-Urm"], "mount -t tmpfs -o size=280m disk guildhall-data");
    server.run();
    let [ada] = players(&server);
    let mut socket = ada.connect();
    set(&ada, "before").unwrap();

    let ballast = format!("/proc/{}/root{}/ballast", server.pid(), server.data().display());
    let mut file = fs::File::create(&ballast).unwrap();
    let mebibyte = vec![0; 1 << 20];
    (0..20).for_each(|_| file.write_all(&mebibyte).unwrap());
    set(&ada, "with 260 MiB free").unwrap();
    (0..5).for_each(|_| file.write_all(&mebibyte).unwrap());
    refused(set(&ada, "with 255 MiB free"), NOT_STORED);
    while file.write_all(&mebibyte).is_ok() {}
    refused(set(&ada, "with nothing free"), NOT_STORED);
    assert!(server.readiness().starts_with("503 the disk has less than 256 MiB free"));
    assert!(values(&server.read(&ada.token, &ada.topic())).contains("k=with 260 MiB free"));
    server.runs(&["backup", "backup"]);

    file.set_len(0).unwrap();
    eventually("it is ready again", || server.is_ready());
    set(&ada, "after").unwrap();
    let events = socket.until_value("after");
    assert!(!mentions(&events, "255 MiB") && !mentions(&events, "nothing free"));
}

#[test]
#[ignore = "needs prlimit"]
fn after_a_failed_write_the_store_opens_again_by_itself_with_all_that_was_acknowledged() {
    let mut server = Server::stopped(&[]);
    server.wrap(&[], "trap '' XFSZ");
    server.command.stderr(std::process::Stdio::null());
    server.run();
    let key = server.game("arena");
    let pid = server.pid().to_string();
    let limit = |bytes: &str| {
        succeeds(Command::new("prlimit").args(["--pid", &pid, &format!("--fsize={bytes}:")]))
    };
    let publish = |server: &Server, number: usize| {
        let cell = json!({"topic": "custom/arena/x", "type": "t", "key": format!("{number:04}"), "value": "v".repeat(1000)});
        server.call(&key, "TopicService/Publish", json!({"cells": [cell]}))
    };
    limit("100000");
    let acknowledged = (0..1000).take_while(|number| publish(&server, *number).is_ok()).count();
    assert!((10..100).contains(&acknowledged), "{acknowledged}");
    refused(publish(&server, acknowledged), NOT_STORED);

    limit("unlimited");
    eventually("a write succeeds", || publish(&server, acknowledged).is_ok());
    server.kill();
    server.run();
    assert_eq!(server.read(&key, "custom/arena/x").len(), acknowledged + 1);
}
