use serde_json::json;

use crate::harness::*;

/// What the account below has that is about a person.
const PERSONAL: [&str; 9] = [
    "ada@example.com",
    "former@example.com",
    "Countess",
    "lovelace",
    "an-avatar",
    "Ada's phone",
    "her-own-id",
    "her-status",
    "her-offence",
];

fn state(server: &Server, player: &str) -> String {
    string(&server.ok("", "AccountService/GetDeletion", json!({"playerId": player}))["state"])
}

#[test]
#[ignore = "needs mailpit"]
fn an_export_has_everything_and_erasing_leaves_nothing_even_across_a_crash() {
    let (mut server, mail, key) = with_mail(&["--undo-period", "2s"]);
    server.game("farm");
    let [ada, former, friend, pest, blocker, asked] =
        ["ada", "former", "friend", "pest", "blocker", "asked"]
            .map(|name| server.guest("arena", name));
    mail.link(&former, "former@example.com");
    former.befriend(&friend);
    ada.merge(&former).unwrap();
    mail.link(&ada, "ada@example.com");
    ada.add_device("Ada's phone");
    ada.add_external_id(&key, "her-own-id");
    ada.backup_codes();
    ada.ok(
        "ProfileService/Update",
        json!({"displayName": "Countess", "handle": "lovelace", "avatar": "an-avatar"}),
    );
    ada.set("status", "her-status");
    ada.act("Block", &pest).unwrap();
    ada.act("Request", &asked).unwrap();
    blocker.act("Block", &ada).unwrap();
    server.ok(&key, "TopicService/Link", json!({"playerId": ada.id, "topic": "custom/arena/x"}));
    server.administer("Ban", json!({"playerId": ada.id, "game": "farm", "reason": "her-offence"}));
    let friend_code = string(&ada.account()["friendCode"]);
    let mut socket = ada.connect();

    let export = server.export(&ada.id).to_string();
    for text in
        PERSONAL.iter().chain(&[&*friend_code, &friend.id, &pest.id, &asked.id, "127.0.0.1"])
    {
        assert!(export.contains(text), "the export lacks {text}");
    }
    assert!(!export.contains(&blocker.id));

    assert_eq!(state(&server, &ada.id), "none");
    ada.ok("AccountService/Delete", json!({}));
    assert!(socket.ending().starts_with(SIGNED_OUT));
    friend.refuses("ProfileService/Find", json!({"handle": "lovelace"}), "not_found");
    server.kill();
    server.run();
    assert_eq!(mail.take("ada@example.com")["Subject"], "Your account has been deleted");
    eventually("the erasure is complete", || state(&server, &ada.id) == "complete");
    assert_eq!(state(&server, &former.id), "complete");
    assert!(friend.friends().is_empty());
    pest.ok("ProfileService/Update", json!({"handle": "LOVELACE"}));
    server.admin.refuses(
        ADMIN_KEY,
        "AdminService/RestorePlayer",
        json!({"playerId": ada.id, "asOf": now()}),
        "failed_precondition",
    );

    let stored = server.scan_store();
    assert!(stored.iter().any(|line| line.contains("LOVELACE")));
    for line in stored {
        assert!(!PERSONAL.iter().chain([&&*friend_code]).any(|text| line.contains(text)), "{line}");
        let is_tombstone = [&ada.id, &former.id].iter().any(|id| {
            line.starts_with(&format!("record account/{id} "))
                || line.starts_with("cell log/deletions ") && line.ends_with(&format!(" {id} "))
                || line.starts_with("record former-holder/") && line.ends_with(&format!("\"{id}\""))
        });
        // A cluster keeps a killed run's wills, which hold only ids, until its second look at them.
        let passing = ["marker ", "expiring ", "cell log/jobs ", "cell will/"];
        let will_go = passing.iter().any(|kind| line.starts_with(kind));
        assert!(
            is_tombstone || will_go || !(line.contains(&ada.id) || line.contains(&former.id)),
            "{line}"
        );
    }
}

#[test]
fn the_admin_can_erase_at_once_an_account_with_many_friends() {
    let server = Server::start();
    let key = server.game("arena");
    let friendships =
        Vec::from_iter((0..300).map(|index| json!({"from": "ada", "to": index.to_string()})));
    for part in friendships.chunks(50) {
        server.administer("ImportFriends", json!({"game": "arena", "friendships": part}));
    }
    let ada = server.external(&key, "ada");
    server.administer("DeletePlayer", json!({"playerId": ada.id, "immediately": true}));
    eventually("the erasure is complete", || state(&server, &ada.id) == "complete");
    assert!(
        (0..300)
            .step_by(13)
            .all(|index| server.external(&key, &index.to_string()).friends().is_empty())
    );
    assert_ne!(server.external(&key, "ada").id, ada.id);
}

#[test]
fn deleting_an_account_does_not_shed_a_games_ban() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    server.game("farm");
    ada.add_external_id(&key, "cheat");
    let in_farm = server.guest("farm", "0");
    server.ok(&key, "GameService/Ban", json!({"playerId": ada.id}));
    assert!(in_farm.call("AccountService/Delete", json!({})).is_err());
    assert_eq!(state(&server, &ada.id), "none");
}
