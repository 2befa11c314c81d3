use serde_json::json;

use crate::harness::*;

#[test]
fn only_a_retry_gets_a_games_key_again() {
    let server = Server::start();
    let create = |client_id| {
        server.admin.call(
            ADMIN_KEY,
            "AdminService/CreateGame",
            json!({"id": "arena", "clientId": client_id}),
        )
    };
    assert_eq!(create("one").unwrap(), create("one").unwrap());
    assert!(create("two").unwrap_err().starts_with("already_exists"));
    assert!(create("").unwrap_err().starts_with("already_exists"));
}

#[test]
fn each_key_is_revoked_alone_with_or_without_its_sign_ins() {
    let server = Server::start();
    let first = server.game("arena");
    for has_leaked in [false, true] {
        let made =
            server.administer("CreateServerKey", json!({"game": "arena", "name": "staging"}));
        let key = string(&made["serverKey"]);
        let listed = server.administer("ListServerKeys", json!({"game": "arena"}));
        assert_eq!(
            [each(&listed["keys"], "name"), each(&listed["keys"], "serverKey")],
            [["", "staging"], ["", ""]]
        );
        let ada = server.external(&key, "7");
        server.administer(
            "RevokeServerKey",
            json!({"game": "arena", "id": made["id"], "endSignIns": has_leaked}),
        );
        server.refuses(
            &key,
            "AccountService/SignInExternal",
            json!({"externalId": "7"}),
            "unauthenticated",
        );
        assert_eq!(ada.refresh().is_err(), has_leaked);
        assert_eq!(server.external(&first, "7").id, ada.id);
    }
}

#[test]
#[ignore = "needs mailpit"]
fn a_games_key_cannot_take_over_an_account_that_is_in_another_game_too() {
    let (server, mail, key) = with_mail(&[]);
    server.game("farm");
    let ada = server.guest("farm", "ada");
    ada.add_external_id(&key, "7");
    mail.link(&ada, "ada@example.com");
    let thiefs_own = server.guest("arena", "thief");
    let before = ada.account();
    let other_id = server.ok(&key, "GameService/CreateExternalProof", json!({"externalId": "8"}));

    let as_ada = server.external(&key, "7");
    assert_eq!(as_ada.id, ada.id);
    for as_ada in [as_ada.refresh().unwrap(), as_ada] {
        for (method, request) in [
            ("LinkWayIn", json!({"device": {"secret": secret("second")}})),
            (
                "LinkWayIn",
                json!({"externalProof": other_id["proof"], "replaces": ada.way_in("external")}),
            ),
            ("SendLinkCode", json!({"email": "thief@example.com"})),
            ("UnlinkWayIn", json!({"id": ada.way_in("device")})),
            ("CreateTransferCode", json!({})),
            ("CreateBackupCodes", json!({})),
            ("SignOutDevice", json!({"id": ada.way_in("device")})),
            ("SignOutOtherDevices", json!({})),
            ("Merge", json!({"otherAccessToken": thiefs_own.token})),
            ("Export", json!({})),
            ("Delete", json!({})),
        ] {
            as_ada.refuses(&format!("AccountService/{method}"), request, PROOF_NEEDED);
        }
        assert!(
            thiefs_own
                .merge(&as_ada)
                .unwrap_err()
                .starts_with("permission_denied: otherAccessToken: this needs")
        );
        assert!(!as_ada.account().to_string().contains("ada@example.com"));
        as_ada.refuses("TopicService/Read", json!({"topic": "game/farm"}), "permission_denied");
    }
    let hers = server.ok(&key, "GameService/CreateExternalProof", json!({"externalId": "7"}));
    thiefs_own.refuses(
        "AccountService/LinkWayIn",
        json!({"externalProof": hers["proof"]}),
        "already_exists",
    );
    // Nor does a flood of sign-ins push hers out.
    (0..40).for_each(|_| drop(server.external(&key, "7")));
    assert_eq!(ada.account(), before);
}

#[test]
fn a_transfer_code_that_a_key_made_earlier_is_void_once_the_account_grows() {
    let server = Server::start();
    let key = server.game("arena");
    let _ = server.game("farm");
    let code = server.external(&key, "7").transfer_code();
    server.guest("farm", "ada").merge(&server.external(&key, "7")).unwrap();
    server.refuses("", "AccountService/RedeemTransferCode", redemption(&code, "thief"), WRONG_CODE);
}
