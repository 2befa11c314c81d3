//! What each release stored, in `tests/released`, must open for ever. `scripts/make-fixture` says
//! what is in it.

use std::{fs, path::PathBuf, process::Command};

use serde_json::json;

use crate::harness::*;

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(format!("{ROOT}/crates/guildhall/tests/released")).unwrap();
    let folders = Vec::from_iter(folders.map(|folder| folder.unwrap().path()));
    assert!(!folders.is_empty());
    folders
}

fn check(mut server: Server) {
    server.command.env("GUILDHALL_CLUSTER_SECRET", "a secret for tests");
    server.run();
    let [ada, bob, pest] = ["ada", "bob", "pest"].map(|name| server.guest("arena", name));
    assert!([&ada, &bob, &pest].iter().all(|user| user.tokens.get("created").is_none()));
    assert_eq!(server.guest("arena", "ada's tablet").id, ada.id);
    assert_eq!(
        ada.ok("ProfileService/Find", json!({"handle": "countess"}))["displayName"],
        "Ada Ü"
    );
    assert_eq!((ada.friends(), bob.friends()), (vec![bob.id.clone()], vec![ada.id.clone()]));
    assert_eq!(
        each(&ada.ok("FriendService/List", json!({"relation": "blocked"}))["friends"], "playerId"),
        [pest.id]
    );
    assert!(values(&server.read(&bob.token, &ada.topic())).contains("level=11"));
    assert_eq!(bob.texts(&bob.direct(&ada)), ["second", "first"]);
    assert_eq!(bob.teammates(&bob.teams()[0]).len(), 2);
    assert_eq!(values(&server.read(&ada.token, "custom/arena/news")), "motd=hello");
    let imported = server.administer("GetPlayer", json!({"externalId": "7", "game": "arena"}));
    assert_eq!(imported["account"]["unverifiedEmail"], "cy@example.com");
    assert_eq!(imported["account"]["bans"][0]["reason"], "cheating");
    assert_eq!(server.administer("ListOperators", json!({}))["operators"][0]["role"], "moderator");
    assert_eq!(
        server.administer("ListServerKeys", json!({"game": "arena"}))["keys"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert!(
        server.runs(&["webhooks", "show", "farm"]).starts_with("https://farm.invalid/hook  whsec_")
    );
    assert!(server.runs(&["deletions", "export"]).ends_with(",yes"));
}

#[test]
fn every_releases_data_folder_opens() {
    for release in releases() {
        let server = Server::stopped(&[]);
        succeeds(
            Command::new("tar")
                .arg("-xzf")
                .arg(release.join("data.tar.gz"))
                .current_dir(server.folder.path()),
        );
        check(server);
    }
}

#[test]
#[ignore = "needs cassandra"]
fn every_releases_backup_restores_into_both_stores() {
    for release in releases() {
        for server in [Server::stopped(&[]), Server::node(&fresh_store(), "api,proxy,router", &[])]
        {
            let mut restore = server.tool(&["restore"]);
            restore
                .arg(release.join("backup.gz"))
                .args(server.store.iter().flat_map(|url| ["--store", url]));
            succeeds(restore.env("GUILDHALL_CLUSTER_SECRET", "a secret for tests"));
            check(server);
        }
    }
}
