use serde_json::json;

use crate::harness::*;

const TRANSFER: &str = "AccountService/RedeemTransferCode";
const BACKUP: &str = "AccountService/RedeemBackupCode";

/// The same first half, which finds the account, and another second half.
fn near_miss(code: &str) -> String {
    format!("{}{}", &code[..code.len() - 1], if code.ends_with('7') { '8' } else { '7' })
}

#[test]
fn an_old_device_that_is_signed_out_has_no_way_back() {
    let server = Server::start();
    server.game("arena");
    let old = server.guest("arena", "old");
    let mut socket = old.connect();
    let code = old.transfer_code();
    let mut request = redemption(&code.to_lowercase().replace('-', " "), "new");
    (request["signOutOtherDevices"], request["clientId"]) = (true.into(), "once".into());
    let new = server.sign_in("RedeemTransferCode", request.clone());
    let mut new_socket = new.connect();
    assert_eq!([&new.id, &server.sign_in("RedeemTransferCode", request).id], [&old.id; 2]);

    assert!(socket.ending().starts_with(SIGNED_OUT));
    old.is_signed_out();
    assert_ne!(server.guest("arena", "old").id, old.id);
    server.refuses("", TRANSFER, redemption(&code, "third"), WRONG_CODE);
    new.received(&mut new_socket);
    assert_eq!(server.guest("arena", "new").id, old.id);
}

#[test]
fn devices_are_listed_and_signed_out_one_or_all() {
    let server = Server::start();
    server.game("arena");
    server.game("farm");
    let first = server.guest("arena", "first");
    let [phone, tablet] = ["phone", "tablet"]
        .map(|name| server.sign_in("RedeemTransferCode", redemption(&first.transfer_code(), name)));
    let phone_in_farm = server.guest("farm", "phone");
    let list = || first.ok("AccountService/ListDevices", json!({}))["devices"].clone();
    let devices = list();
    assert_eq!(each(&devices, "name"), ["phone", "tablet", ""]);
    assert_eq!(
        (&devices[0]["games"], &devices[2]["current"]),
        (&json!(["arena", "farm"]), &json!(true))
    );

    let mut tablet_socket = tablet.connect();
    first.ok("AccountService/SignOutDevice", json!({"id": devices[0]["id"]}));
    phone.is_signed_out();
    phone_in_farm.is_signed_out();
    tablet.received(&mut tablet_socket);
    first.ok("AccountService/SignOutOtherDevices", json!({}));
    assert!(tablet_socket.ending().starts_with(SIGNED_OUT));
    assert_eq!(each(&list(), "name"), [""]);

    first.ok("AccountService/SignOut", json!({}));
    first.is_signed_out();
    assert_eq!(server.guest("arena", "first").id, first.id);
}

#[test]
fn a_code_gets_exactly_one_racer_in() {
    let server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let backup = ada.backup_codes();
    for (method, code) in
        [(TRANSFER, ada.transfer_code()), (BACKUP, backup[0].clone()), (BACKUP, backup[9].clone())]
    {
        let server = &server;
        let code = &code;
        let outcomes = race((0..4).map(|index| {
            move || server.call("", method, redemption(code, &format!("{code}{index}")))
        }));
        let winners =
            Vec::from_iter(outcomes.iter().flatten().map(|tokens| string(&tokens["playerId"])));
        assert_eq!(winners, [ada.id.as_str()]);
    }
    assert_eq!(ada.account()["backupCodesLeft"], 8);
    ada.backup_codes();
    server.refuses("", BACKUP, redemption(&backup[1], "late"), WRONG_CODE);
}

#[test]
fn guesses_at_a_code_are_counted_in_the_store() {
    let mut server = Server::start();
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let codes = [(BACKUP, ada.backup_codes().remove(0)), (TRANSFER, ada.transfer_code())];
    for (method, code) in &codes {
        (0..5).for_each(|_| {
            server.refuses("", method, redemption(&near_miss(code), "thief"), WRONG_CODE)
        });
    }
    server.kill();
    server.run();
    for (method, code) in &codes {
        server.refuses(
            "",
            method,
            redemption(code, "thief"),
            "resource_exhausted: this code has been typed wrongly",
        );
    }
    server.sign_in("RedeemTransferCode", redemption(&ada.transfer_code(), "new"));
}
