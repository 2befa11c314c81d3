//! Winning a stolen account back.

use serde_json::{Value, json};

use crate::harness::*;

fn restore(server: &Server, owner: &User, as_of: i64) -> Value {
    server.administer(
        "RestorePlayer",
        json!({"playerId": owner.id, "asOf": as_of, "reason": "ticket 12"}),
    )
}

#[test]
#[ignore = "needs mailpit"]
fn one_action_undoes_all_that_a_thief_did() {
    let (server, mail, _) = with_mail(&[]);
    let ada = server.guest("arena", "ada");
    let friend = server.guest("arena", "friend");
    ada.befriend(&friend);
    mail.link(&ada, "ada@example.com");
    let before = now();

    let mut request = redemption(&ada.transfer_code(), "thief");
    request["signOutOtherDevices"] = true.into();
    let thief = server.sign_in("RedeemTransferCode", request);
    mail.change(&thief, "thief@example.com");
    mail.take("ada@example.com");
    let backup = thief.backup_codes();
    let transfer = thief.transfer_code();
    let mailed = mail.sign_in_request(&server, "thief@example.com");
    let mut socket = thief.connect();
    // The owner tries the phone, which now makes an empty account.
    assert_ne!(server.guest("arena", "ada").id, ada.id);

    let restored = restore(&server, &ada, before);
    assert_eq!(each(&restored["player"]["account"]["waysIn"], "label"), ["", "ada@example.com"]);
    assert!(socket.ending().starts_with(SIGNED_OUT));
    thief.is_signed_out();
    server.refuses("", "AccountService/RedeemBackupCode", redemption(&backup[0], "x"), WRONG_CODE);
    server.refuses("", "AccountService/RedeemTransferCode", redemption(&transfer, "x"), WRONG_CODE);
    server.refuses("", "AccountService/SignInEmail", mailed, WRONG_CODE);
    assert_ne!(server.guest("arena", "thief").id, ada.id);
    assert_ne!(mail.sign_in(&server, "thief@example.com").id, ada.id);
    assert_eq!(mail.sign_in(&server, "ada@example.com").id, ada.id);
    assert_eq!(server.guest("arena", "ada").friends(), [friend.id]);

    let events = server.audit(&ada.id);
    let expected = "way_in_linked transfer_code_created signed_in way_in_linked backup_codes_created \
                    transfer_code_created account_restored signed_in";
    assert_eq!(each(&events, "action").join(" "), expected);
    assert!(string(&events[6]["detail"]).ends_with("ticket 12") && events[6]["actor"] == "admin");
    assert_eq!(events[2]["address"], "127.0.0.1");
}

#[test]
fn a_deletion_and_a_merge_into_the_thiefs_account_are_undone_too() {
    let server = Server::start();
    server.game("arena");
    let thief = server.guest("arena", "thief");
    let ada = server.guest("arena", "ada");
    let friend = server.guest("arena", "friend");
    ada.befriend(&friend);
    let before = now();
    thief
        .merge(&server.sign_in("RedeemTransferCode", redemption(&ada.transfer_code(), "second")))
        .unwrap();
    assert_eq!(thief.ok("AccountService/Delete", json!({}))["state"], "scheduled");

    assert_eq!(restore(&server, &ada, before)["player"]["deletion"]["state"], "none");
    let back = server.guest("arena", "ada");
    assert_eq!(back.friends(), [friend.id]);
    assert!(["thief", "second"].iter().all(|name| server.guest("arena", name).id != back.id));
}

#[test]
fn a_way_in_stays_with_an_older_account_and_is_forgotten_after_the_undo_period() {
    let server = Server::with(&["--undo-period", "5s"]);
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let bob = server.guest("arena", "bob");
    ada.add_device("shared");
    let before = now();
    let shared = ada.account()["waysIn"][1]["id"].clone();
    ada.ok("AccountService/UnlinkWayIn", json!({"id": shared}));
    bob.add_device("shared");
    assert_eq!(each(&restore(&server, &ada, before)["notRestored"], "label"), ["shared"]);
    assert_eq!(server.guest("arena", "shared").id, bob.id);
    eventually("it is forgotten", || {
        server.administer("GetPlayer", json!({"playerId": ada.id}))["removedWaysIn"].is_null()
    });
}

#[test]
fn restoring_the_thiefs_id_after_a_merge_asks_first() {
    let server = Server::start();
    let [thief, ada] = players(&server);
    let before = now();
    thief.merge(&ada).unwrap();
    let refuses = |as_of: i64, expected| {
        let request = json!({"playerId": thief.id, "asOf": as_of});
        server.admin.refuses(ADMIN_KEY, "AdminService/RestorePlayer", request, expected);
    };
    refuses(before, "failed_precondition: this account took in");
    refuses(before / 1000, "invalid_argument: asOf");
    server.administer(
        "RestorePlayer",
        json!({"playerId": thief.id, "asOf": before, "despiteMerge": true}),
    );
    assert_ne!(server.guest("arena", "1").id, thief.id);
}

#[test]
fn a_game_that_only_the_thief_played_does_not_lock_the_owner_out() {
    let server = Server::start();
    let key = server.game("arena");
    let _ = server.game("farm");
    let ada = server.external(&key, "ada");
    let before = now();
    ada.add_device("thief");
    server.guest("farm", "thief");
    restore(&server, &ada, before);
    server.external(&key, "ada").transfer_code();
}

#[test]
fn a_provider_token_from_before_the_restore_is_refused() {
    let provider = Provider::start();
    let server = Server::with(&[&provider.flag()]);
    server.game("arena");
    let stolen = provider.token("ada", json!({"iat": now() / 1_000_000 - 100}));
    let request = json!({"game": "arena", "idToken": stolen});
    restore(&server, &server.sign_in("SignInProvider", request.clone()), now());
    server.refuses("", "AccountService/SignInProvider", request, "unauthenticated");
}
