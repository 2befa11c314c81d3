//! Accounts across the nodes of a cluster.

use guildhall_client::{Credential, Endpoint, Reason, Transport};
use serde_json::json;

use crate::{harness::*, sdk::until};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs cassandra, mailpit"]
async fn a_guest_who_loses_the_phone_gets_the_account_back_in_every_game() {
    let mail = Mailpit::start();
    let nodes = cluster(Some(&mail), &[]);
    nodes[1].game("farm");
    let [old_phone, new_phone] = [(0, "old phone"), (1, "new phone")]
        .map(|(node, name)| Endpoint::new(&nodes[node].url()).unwrap().device_name(name));
    let address = "ada@example.com";

    let guest = old_phone.sign_in_guest("arena", &secret("old")).await.unwrap();
    guest.set_display_name("Ada").await.unwrap();
    guest.send_link_code(address, "en").await.unwrap();
    guest.link(Credential::Email { address, code: &mail.code(address) }).await.unwrap();
    let mut lost = guest.connect(Transport::WebSocket);
    until(&mut lost, |live| live.is_ready()).await;

    new_phone.send_sign_in_code(address, "en").await.unwrap();
    let back = new_phone
        .sign_in_email("arena", address, &mail.code(address), Some(&secret("new")))
        .await
        .unwrap();
    let in_farm = new_phone.sign_in_guest("farm", &secret("new")).await.unwrap();
    assert_eq!([back.id(), in_farm.id()], [guest.id(); 2]);
    assert!(guest.is_new() && !back.is_new());
    let identity = in_farm.tokens().await.unwrap().identity_token;
    assert_eq!(old_phone.verifier("farm").verify(&identity).await.unwrap().player_id, guest.id());
    let mut live = in_farm.connect(Transport::Grpc);
    until(&mut live, |live| live.is_ready()).await;
    assert_eq!(live.card(guest.id()).unwrap().display_name, "Ada");

    let old =
        in_farm.devices().await.unwrap().into_iter().find(|device| device.name == "old phone");
    in_farm.sign_out_device(&old.unwrap().id).await.unwrap();
    let signed_out_at = now();
    let ending = loop {
        if let Err(error) = tokio::time::timeout(PATIENCE, lost.next()).await.unwrap() {
            break error;
        }
    };
    let took = now() - signed_out_at;
    println!("the stream ended {took} µs after the call returned");
    assert_eq!(Reason::of(&ending), Some(Reason::SignedOut));
    // The promise itself. The update is on its way to the proxy before the call returns.
    assert!(took < 1_000_000);
    assert_ne!(old_phone.sign_in_guest("arena", &secret("old")).await.unwrap().id(), guest.id());
    back.set_display_name("Ada L").await.unwrap();
    until(&mut live, |live| live.card(guest.id()).unwrap().display_name == "Ada L").await;
}

#[test]
#[ignore = "needs cassandra, mailpit"]
fn an_address_that_two_confirm_at_once_has_one_owner() {
    let mail = Mailpit::start();
    let nodes = cluster(Some(&mail), &["--rate-limits", "off"]);
    for round in 0..100 {
        let address = format!("round-{round}-@example.com");
        let guests = [0, 1].map(|node| nodes[node].guest("arena", &format!("{round} {node}")));
        let requests = guests.each_ref().map(|guest| (guest, mail.link_request(guest, &address)));
        let outcomes = race(
            requests
                .map(|(guest, request)| move || guest.call("AccountService/LinkWayIn", request)),
        );
        let winner =
            outcomes.iter().position(Result::is_ok).unwrap_or_else(|| panic!("{outcomes:?}"));
        let refusal = outcomes[1 - winner].as_ref().unwrap_err();
        assert!(
            refusal.starts_with("already_exists: this email belongs to another account"),
            "{refusal}"
        );
        assert_eq!(mail.sign_in(&nodes[round % 2], &address).id, guests[winner].id);
        assert_eq!(each(&guests[1 - winner].account()["waysIn"], "kind"), ["device"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs cassandra, mailpit, node, python"]
async fn rotations_refuse_no_token_and_nodes_share_guesses_and_bans() {
    let mail = Mailpit::start();
    let nodes = cluster(Some(&mail), &[]);
    let verifier = Endpoint::new(&nodes[1].url()).unwrap().verifier("arena");
    let mut examples = Example::both(&nodes[0], "arena");
    let mut users = Vec::new();
    for round in 0..2 {
        users.push(nodes[round].guest("arena", &round.to_string()));
        for user in &users {
            let identity = string(&user.tokens["identityToken"]);
            nodes[..2].iter().for_each(|node| drop(user.through(node).connect()));
            assert_eq!(verifier.verify(&identity).await.unwrap().player_id, user.id);
            assert!(
                examples
                    .iter_mut()
                    .all(|example| example.verify(&identity) == Some(user.id.clone()))
            );
        }
        nodes[1].administer("RotateSigningKey", json!({}));
    }
    let key_of = |user: &User| jsonwebtoken::decode_header(&user.token).unwrap().kid;
    assert_ne!(key_of(&users[0]), key_of(&users[1]));

    let request = mail.sign_in_request(&nodes[0], "ada@example.com");
    let mut guess = request.clone();
    guess["code"] = "ZZZZZZZZ".into();
    (0..5).for_each(|index| {
        nodes[index % 2].refuses("", "AccountService/SignInEmail", guess.clone(), WRONG_CODE)
    });
    nodes[1].refuses("", "AccountService/SignInEmail", request, WRONG_CODE);

    users[0].account();
    nodes[1].administer("Ban", json!({"playerId": users[0].id}));
    // Having no stream, the caller on the other node is reached by its copy's age.
    let banned_at = now();
    eventually("a second has passed", || now() > banned_at + 1_000_000);
    users[0].refuses("FriendService/List", json!({}), "permission_denied: this account is banned");
}
