//! What each release stored, in `tests/released`, must open for ever. `scripts/make-fixture` says
//! what is in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::json;

use crate::harness::*;

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(format!("{ROOT}/crates/guildhall/tests/released")).unwrap();
    let folders = Vec::from_iter(folders.map(|folder| folder.unwrap().path()));
    assert!(!folders.is_empty());
    folders
}

fn check(mut server: Server, release: &Path) {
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
        [&*pest.id]
    );
    assert!(values(&server.read(&bob.token, &ada.topic())).contains("level=11"));
    assert_eq!(bob.texts(&bob.direct(&ada)), ["second", "first"]);
    assert_eq!(bob.teammates(&bob.teams()[0]).len(), 2);
    if !release.ends_with("0.1.0") {
        check_guild(&server, &pest);
        check_later_choices(&server, &bob);
        check_later_settings(&server, &ada);
    }
    check_old_clan(&server, &ada, &bob);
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

fn check_guild(server: &Server, banned: &User) {
    let [leader, officer] = ["leader", "officer"].map(|name| server.guest("arena", name));
    let found = officer.ok("TeamService/Search", json!({"kind": "clan", "query": "owl"}));
    assert_eq!(each(&found["teams"], "id"), leader.teams());
    let guild = &leader.teams()[0];
    let members = &leader.ok("TeamService/Get", json!({"teamId": guild}))["members"];
    assert_eq!(each(members, "role"), ["leader", "moderator"]);
    refused(banned.join(guild), "permission_denied");
    server.guest("arena", "recruit").join(guild).unwrap();
}

/// Checks what players and parents could first choose in release 0.2.0.
fn check_later_choices(server: &Server, bob: &User) {
    let friends = bob.ok("FriendService/List", json!({}));
    assert_eq!(friends["friends"][0]["note"]["nickname"], "Boss");
    assert_eq!(bob.ok("PushService/GetSettings", json!({}))["kinds"]["team_message"], false);
    let child = json!({"playerId": server.guest("arena", "child").id});
    let controls = &server.administer("GetPlayer", child)["games"];
    assert_eq!(controls[0]["parentalControls"]["chatOff"], true);
}

/// Checks what a studio could first set up in release 0.2.0.
fn check_later_settings(server: &Server, ada: &User) {
    let about_quest = |method| server.administer(method, json!({"game": "quest"}));
    assert_eq!(each(&about_quest("ListTesters")["testers"], "playerId"), [&*ada.id]);
    assert_eq!(about_quest("GetHook")["url"], "https://quest.invalid/hook");
    assert_eq!(about_quest("GetPlatform")["settings"]["steam"]["appId"], 480);
    assert_eq!(about_quest("GetPushTexts")["texts"][0]["title"], "Ein Geschenk");
    assert_eq!(server.administer("ListOperators", json!({}))["operators"][1]["role"], "marketer");
    assert_eq!(each(&ada.ok("ChatService/ListChannels", json!({}))["channels"], "name"), ["Help"]);
}

/// A stored clan takes a new member, and a kick ends its links. Release 0.1.0 linked members in pairs.
fn check_old_clan(server: &Server, ada: &User, bob: &User) {
    let clan = &bob.teams()[0];
    let newcomer = server.guest("arena", "newcomer");
    let mut bobs = bob.connect();
    newcomer.join(clan).unwrap();
    newcomer.set("mood", "new");
    bobs.until_value("new");
    assert!(values(&server.read(&newcomer.token, &ada.topic())).contains("level=11"));
    ada.act("Remove", bob).unwrap();
    assert!(values(&server.read(&bob.token, &ada.topic())).contains("level=11"));
    ada.in_team(clan, "Kick", bob).unwrap();
    for (reader, other) in [(ada, bob), (bob, ada)] {
        reader.refuses("TopicService/Read", json!({"topic": other.topic()}), "permission_denied");
    }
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
        check(server, &release);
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
            check(server, &release);
        }
    }
}

/// Restores a backup that release 0.1.0 took in the middle of many calls. It holds unfinished wills
/// of all six kinds, and waiting tasks. Its twelve players are the guests `0` to `11`.
fn restore_from_under_load(server: &mut Server) {
    let mut restore = server.tool(&["restore"]);
    restore.arg(format!("{ROOT}/crates/guildhall/tests/released/0.1.0/under-load.gz"));
    restore.args(server.store.iter().flat_map(|url| ["--store", url]));
    succeeds(restore.env("GUILDHALL_CLUSTER_SECRET", "a secret for tests"));
    server.command.env("GUILDHALL_CLUSTER_SECRET", "a secret for tests");
}

/// Returns each player that a player has in one list.
fn listed(user: &User, relation: &str) -> Vec<String> {
    each(&user.ok("FriendService/List", json!({"relation": relation}))["friends"], "playerId")
}

fn is_repaired(players: &[User]) -> bool {
    let agree = |one: &User, other: &User| {
        let is_friend = listed(one, "friend").contains(&other.id);
        let has_asked = listed(one, "received").contains(&other.id);
        is_friend == listed(other, "friend").contains(&one.id)
            && (!has_asked || listed(other, "sent").contains(&one.id))
    };
    let has_only_their_own_teams = |player: &User| {
        let listed = player.rooms().into_iter().map(|room| string(&room["id"]));
        listed.eq(player.teams())
    };
    players.iter().all(|player| !player.is_online() && has_only_their_own_teams(player))
        && players.iter().all(|one| players.iter().all(|other| agree(one, other)))
}

#[test]
#[ignore = "needs cassandra"]
fn the_pending_wills_of_release_0_1_0_are_carried_out_in_both_stores() {
    for mut server in [Server::stopped(&[]), Server::node(&fresh_store(), "api,proxy,router", &[])]
    {
        restore_from_under_load(&mut server);
        server.run();
        let players = Vec::from_iter((0..12).map(|name| server.guest("arena", &name.to_string())));
        assert!(players.iter().all(|player| player.tokens.get("created").is_none()));
        eventually("the wills have run", || is_repaired(&players));
        // No hold is left behind that would keep a player out of a team, or from a handle.
        for (number, player) in players.iter().enumerate() {
            for team in player.teams() {
                player.ok("TeamService/Leave", json!({"teamId": team}));
            }
            player.team(json!({"kind": "clan", "capacity": 2}));
            player.ok("ProfileService/Update", json!({"handle": format!("new{number}")}));
        }
        for number in 0..20 {
            players[0].ok("ProfileService/Update", json!({"handle": format!("name{number}")}));
        }
        assert!(!server.scan_store().iter().any(|line| line.starts_with("expiring set-aside")));
    }
}

#[test]
#[ignore = "needs faketime"]
fn the_waiting_tasks_of_release_0_1_0_are_done() {
    let mut server = Server::stopped(&[]);
    restore_from_under_load(&mut server);
    let is_waiting = |line: &String| line.starts_with("cell log/jobs ");
    let old_tasks = Vec::from_iter(server.scan_store().into_iter().filter(is_waiting));
    assert!(old_tasks.len() > 20);
    server.restart_ahead(40 * DAY);
    eventually("the deleted player is erased", || {
        server.runs(&["deletions", "export"]).ends_with(",yes")
    });
    let mut stored = Vec::new();
    eventually("the old tasks are done", || {
        if server.process.is_none() {
            server.run();
            eventually("a task is done", || server.metric_sum("guildhall_jobs_total") > 0.0);
        }
        stored = server.scan_store();
        !stored.iter().any(|line| old_tasks.contains(line))
    });
    assert!(!stored.iter().any(|line| line.starts_with("expiring set-aside")));
}
