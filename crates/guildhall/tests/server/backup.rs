//! `guildhall backup`, `restore` and `deletions`.

use std::{
    collections::BTreeSet,
    fs,
    process::Command,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use guildhall_env::Env;
use guildhall_store::{Cql, Store, Stored, backup::Reader};
use serde_json::json;

use crate::harness::*;

/// The one that [`Server::use_store`] gives.
const SECRET: &str = "a secret for tests";

fn with_secret() -> Server {
    let mut server = Server::stopped(&["--rate-limits", "off"]);
    server.command.env("GUILDHALL_CLUSTER_SECRET", SECRET);
    server
}

fn restore(into: &Server, file: &str) -> Command {
    let mut command = into.tool(&["restore", file]);
    command
        .env("GUILDHALL_CLUSTER_SECRET", SECRET)
        .args(into.store.iter().flat_map(|url| ["--store", url]));
    command
}

/// Without the time of a purge, which CQL rounds, and what says who is serving.
fn comparable(stored: Stored) -> Option<String> {
    match stored {
        Stored::Record { key, .. } if ["cluster/", "format", "restore"].contains(&key.as_str()) => {
            None
        }
        Stored::Record { key, row, purge_time } => {
            Some(format!("{key} {row:?} {}", purge_time.is_some()))
        }
        cell => Some(format!("{cell:?}")),
    }
}

#[test]
#[ignore = "needs cassandra"]
fn a_backup_taken_under_load_restores_into_cassandra_and_compares_equal() {
    let mut old = with_secret();
    old.run();
    let (key, [ada]) = game_with_players(&old);
    let _online = ada.connect();
    let file = old.path("backup");
    let is_over = AtomicBool::new(false);
    let rounds = [(); 4].map(|()| AtomicUsize::new(0));
    let mut done_before = [0; 4];
    std::thread::scope(|scope| {
        for (thread, rounds) in rounds.iter().enumerate() {
            let http = &old.public;
            let ada = &ada;
            let is_over = &is_over;
            scope.spawn(move || {
                for round in (0..200).take_while(|_| !is_over.load(Relaxed)) {
                    let friend = http.guest("arena", &format!("{thread} {round}"));
                    friend.befriend(ada);
                    friend.say(&friend.direct(ada), &format!("hello {round}"));
                    rounds.store(round + 1, Relaxed);
                }
            });
        }
        eventually("the load has run", || rounds.iter().all(|done| done.load(Relaxed) >= 8));
        done_before = rounds.each_ref().map(|done| done.load(Relaxed));
        old.runs(&["backup", &file]);
        is_over.store(true, Relaxed);
    });

    let mut new = Server::node(&fresh_store(), "api,proxy,router", &[]);
    succeeds(&mut restore(&new, &file));
    let saved = Reader::open(fs::File::open(&file).unwrap()).unwrap();
    let saved = BTreeSet::from_iter(saved.filter_map(|s| comparable(s.unwrap())));
    let mut restored = BTreeSet::new();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store =
            Cql::open(Env::system(), &new.store.as_ref().unwrap().parse().unwrap()).await.unwrap();
        store.dump(&mut |stored| restored.extend(comparable(stored))).await.unwrap();
    });
    assert_eq!(Vec::from_iter(saved.symmetric_difference(&restored)), [""; 0]);

    new.run();
    let ada = ada.through(&new);
    eventually("the old server's wills are done", || !ada.is_online());
    let friends = ada.refresh().unwrap().friends();
    for (thread, done) in done_before.into_iter().enumerate() {
        for round in 0..done {
            let friend = new.guest("arena", &format!("{thread} {round}"));
            assert!(friends.contains(&friend.id) && friend.friends() == [ada.id.clone()]);
            assert_eq!(friend.texts(&friend.direct(&ada)), [format!("hello {round}")]);
        }
    }
    new.external(&key, "the server key still works");
    fails_with(
        &mut new.tool(&["backup", "x"]),
        "a cluster is backed up with its database's own tools",
    );
    fails_with(&mut restore(&new, &file), "the store is in use or has been");
}

#[test]
fn a_restore_that_cannot_succeed_changes_nothing() {
    let mut old = with_secret();
    let new = with_secret();
    old.run();
    let [ada] = players(&old);
    let file = old.path("backup");
    fails_with(
        old.tool(&["backup", &file]).env("GUILDHALL_ADMIN_KEY", &ada.token),
        "permission_denied",
    );
    assert!(!fs::exists(&file).unwrap());
    old.runs(&["backup", &file]);
    assert_eq!(each(&old.audit(""), "action").last().unwrap(), "backup_taken");
    assert!(new.runs(&["restore", "--dry-run", &file]).starts_with("whole: "));

    fails_with(
        restore(&new, &file).env("GUILDHALL_CLUSTER_SECRET", "another"),
        "the cluster secret is not that",
    );
    fails_with(
        restore(&new, &file).env_remove("GUILDHALL_CLUSTER_SECRET"),
        "it needs the old server's cluster secret",
    );
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 30] ^= 4;
    for (bytes, expected) in [
        (&whole[..whole.len() - 1], "damaged or cut off"),
        (&flipped, "damaged or cut off"),
        (b"text", "not a Guildhall backup"),
    ] {
        fs::write(&file, bytes).unwrap();
        fails_with(&mut restore(&new, &file), expected);
    }
    assert!(!new.data().exists());
}

#[test]
fn accounts_deleted_since_the_backup_are_deleted_again() {
    let mut old = with_secret();
    let mut new = with_secret();
    old.run();
    let [ada, alias, closed, spared] = players(&old);
    let file = old.path("backup");
    old.runs(&["backup", &file]);
    let newcomer = old.guest("arena", "newcomer");
    let before = now();
    ada.merge(&alias).unwrap();
    old.administer("DeletePlayer", json!({"playerId": ada.id, "immediately": true}));
    for user in [&closed, &spared, &newcomer] {
        user.ok("AccountService/Delete", json!({}));
    }
    old.administer(
        "RestorePlayer",
        json!({"playerId": spared.id, "asOf": before, "reason": "a slip"}),
    );
    let state = |server: &Server, user: &User| {
        string(&server.ok("", "AccountService/GetDeletion", json!({"playerId": user.id}))["state"])
    };
    eventually("the account is erased", || state(&old, &ada) == "complete");
    fs::write(new.path("deleted.csv"), old.runs(&["deletions", "export"])).unwrap();

    succeeds(&mut restore(&new, &file));
    new.run();
    assert_eq!(
        new.runs(&["deletions", "replay", "deleted.csv"]),
        "3 accounts are deleted, and 1 are not in this store"
    );
    eventually("they are erased again", || {
        [&ada, &alias].map(|user| state(&new, user)) == ["complete"; 2]
    });
    assert_eq!(state(&new, &closed), state(&old, &closed));
    closed.through(&new).is_signed_out();
    assert_eq!(spared.through(&new).account()["playerId"], spared.id);
}
