//! The social features through the Rust SDK.

use guildhall_client::{
    Endpoint, ErrorCode, Transport,
    proto::{Audience, Campaign, CreateTeamRequest},
};
use serde_json::json;

use crate::{harness::*, sdk::until};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs cassandra"]
async fn players_of_two_games_meet_follow_a_promotion_and_team_up() {
    let nodes = cluster(None, &[]);
    let [one, other] = [0, 1].map(|node| Endpoint::new(&nodes[node].url()).unwrap());
    let admin = Endpoint::new(&nodes[0].admin.url()).unwrap().admin(ADMIN_KEY);
    let farm = one.game_server(&admin.create_game("farm").await.unwrap());
    let ada = one.sign_in_guest("arena", &secret("ada")).await.unwrap();
    let bob = other.sign_in_guest("farm", &secret("bob")).await.unwrap();
    let mut adas = ada.connect(Transport::WebSocket);
    let mut bobs = bob.connect(Transport::Grpc);

    bob.set_handle("bob").await.unwrap();
    ada.request_friend_by_handle("Bob").await.unwrap();
    until(&mut bobs, |live| !live.inbox().is_empty()).await;
    bob.accept_friend(&bobs.inbox()[0].player_id).await.unwrap();
    ada.set_presence([("build", "tank")]).await.unwrap();
    bob.set_presence([("build", "orchard")]).await.unwrap();
    until(&mut bobs, |live| live.presence(ada.id(), "arena", "build") == Some("tank")).await;
    until(&mut adas, |live| live.presence(bob.id(), "farm", "build") == Some("orchard")).await;
    until(&mut adas, |live| live.online_in(bob.id()) == ["farm"]).await;

    let room = bob.open_direct(ada.id()).await.unwrap();
    let question = room.send("Come and farm?").await.unwrap();
    until(&mut adas, |live| live.rooms().first().is_some_and(|room| room.unread == 1)).await;
    ada.room(room.id()).send_with("はい", "", &question).await.unwrap();
    until(&mut bobs, |live| {
        live.messages(room.id()).last().is_some_and(|last| last.text == "はい")
    })
    .await;

    let campaign = Campaign {
        id: "spring".into(),
        game: "arena".into(),
        advertised_game: "farm".into(),
        ends_at: now() + 3_600_000_000,
        audience: Audience { never_played: vec!["farm".into()], ..Default::default() }.into(),
        reward: "100 gems".into(),
        ..Default::default()
    };
    admin.put_campaign(campaign).await.unwrap();
    until(&mut adas, |live| live.promotions().len() == 1).await;
    let hand_off = ada.click_promotion("spring").await.unwrap().hand_off;
    let installed = other.redeem_hand_off("farm", &hand_off, &secret("install")).await.unwrap();
    assert_eq!(installed.id(), ada.id());
    until(&mut adas, |live| live.promotions().is_empty()).await;

    let request = CreateTeamRequest { capacity: 2, open_to_friends: true, ..Default::default() };
    let team = bob.create_team(request).await.unwrap();
    let mut in_farm = installed.connect(Transport::WebSocket);
    until(&mut in_farm, |live| !live.open_teams(bob.id()).is_empty()).await;
    let joined = installed.join_team(&in_farm.open_teams(bob.id())[0].id).await.unwrap();
    joined.set_ready(true).await.and(team.set_ready(true).await).unwrap();
    until(&mut bobs, |live| {
        live.teams().iter().flat_map(|team| &team.members).filter(|member| member.ready).count()
            == 2
    })
    .await;

    let token = team.sign_roster().await.unwrap();
    let roster = one.verifier("farm").verify_roster(&token).await.unwrap();
    assert!(
        roster.leader_id == bob.id()
            && roster.members.iter().any(|member| member.player_id == ada.id())
    );
    one.verifier("arena").verify_roster(&token).await.unwrap_err();
    one.verifier("farm").verify(&token).await.unwrap_err();
    for _ in 0..2 {
        assert_eq!(farm.claim_reward("spring", ada.id(), "1").await.unwrap().reward, "100 gems");
    }
    assert_eq!(
        farm.claim_reward("spring", ada.id(), "2").await.unwrap_err().code,
        ErrorCode::AlreadyExists
    );

    joined.room().send("rude").await.unwrap();
    until(&mut bobs, |live| live.messages(team.id()).len() == 1).await;
    bob.block(ada.id()).await.unwrap();
    until(&mut bobs, |live| live.messages(team.id()).is_empty() && !live.is_online(ada.id())).await;
}

#[test]
#[ignore = "needs cassandra"]
fn the_last_seat_goes_to_one_racer_and_a_kick_holds_across_nodes() {
    let nodes = cluster(None, &["--rate-limits", "off"]);
    let leader = nodes[0].guest("arena", "leader");
    let racers =
        Vec::from_iter((0..50).map(|index| nodes[index % 2].guest("arena", &index.to_string())));
    let team = &leader.team(json!({"capacity": 2, "open": true}));
    for count in [50].into_iter().chain([2; 100]) {
        let outcomes = race(racers[..count].iter().map(|racer| move || racer.join(team)));
        let winner = outcomes.iter().position(Result::is_ok).unwrap();
        for (racer, outcome) in
            racers.iter().zip(outcomes).filter(|(racer, _)| racer.id != racers[winner].id)
        {
            refused(outcome, "resource_exhausted: it is full");
            refused(racer.try_to_say(team, "x"), NOT_A_MEMBER);
        }
        assert_eq!(leader.teammates(team), [&*leader.id, &racers[winner].id]);
        racers[winner].ok("TeamService/Leave", json!({"teamId": team}));
    }

    let kicked = &racers[1];
    let mut socket = racers[1].connect();
    kicked.join(team).unwrap();
    socket.until(|event| event["sync"]["topic"] == format!("chat/{team}"));
    leader.in_team(team, "Kick", kicked).unwrap();
    refused(kicked.try_to_say(team, "x"), NOT_A_MEMBER);
    socket.until(|event| event["drop"]["topic"] == format!("chat/{team}"));
    leader.say(team, "afterwards");
    assert!(!mentions(&kicked.received(&mut socket), "afterwards"));
    kicked.refuses("ChatService/History", json!({"roomId": team}), NOT_A_MEMBER);
}

#[test]
#[ignore = "needs cassandra"]
fn an_idle_player_stays_online_through_leases_and_renewals() {
    let nodes = cluster(None, &[]);
    let [mut ada, bob, cat] = [0, 1, 1].map({
        let mut names = 0..;
        let nodes = &nodes;
        move |node| nodes[node].guest("arena", &names.next().unwrap().to_string())
    });
    ada.befriend(&bob);
    ada.befriend(&cat);
    let mut idle = ada.connect();
    let mut watcher = bob.connect();
    for _ in 0..3 {
        let since = now();
        eventually("a lease period has passed", || now() > since + 10_000_000);
        ada = ada.refresh().unwrap();
        idle.send(json!({"renew": {"accessToken": ada.token}}));
    }
    assert!(!mentions(&bob.received(&mut watcher), &ada.id));
    let snapshot = cat.hello().until(|event| event["sync"]["topic"] == ada.topic()).pop().unwrap();
    assert!(
        cells(&snapshot).iter().any(|cell| cell["type"] == "online" && cell["deleted"] != true)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sdks_everyday_calls_do_what_their_names_say() {
    let provider = Provider::start();
    let server = Server::with(&[&provider.flag()]);
    let (key, [_, plain_bob, _]) = game_with_players(&server);
    let endpoint = Endpoint::new(&server.url()).unwrap();
    let game = endpoint.game_server(&key);
    let admin = Endpoint::new(&server.admin.url()).unwrap().admin(ADMIN_KEY);
    let guest = async |name| endpoint.sign_in_guest("arena", &secret(name)).await.unwrap();
    let ada = guest("0").await;
    let bob = guest("1").await;
    let token = provider.token("cy", json!({}));
    let cy = endpoint.sign_in_provider("arena", &token, "", None).await.unwrap();

    bob.set_handle("bob").await.unwrap();
    let code = string(&plain_bob.account()["friendCode"]);
    assert_eq!(ada.find_by_handle("bob").await.unwrap().player_id, bob.id());
    assert_eq!(ada.find_by_friend_code(&code).await.unwrap().player_id, bob.id());
    ada.request_friend_by_code(&code).await.unwrap();
    bob.mark_notifications_read(&[&format!("friend/{}", ada.id())]).await.unwrap();
    assert_eq!(plain_bob.inbox()[0]["read"], true);
    ada.cancel_friend_request(bob.id()).await.unwrap();
    cy.request_friend(bob.id()).await.unwrap();
    bob.decline_friend(cy.id()).await.unwrap();
    for other in [&ada, &cy] {
        assert!(bob.accept_friend(other.id()).await.is_err());
        other.request_friend(bob.id()).await.unwrap();
        bob.accept_friend(other.id()).await.unwrap();
    }
    assert_eq!(ada.mutual_friends(cy.id()).await.unwrap()[0].player_id, bob.id());
    let gift = ada.send_gift(bob.id(), "life").await.unwrap();
    let waiting = bob.gifts().await.unwrap();
    assert_eq!(waiting, [game.claim_gift(&gift, bob.id(), "1").await.unwrap()]);
    assert_eq!(bob.gifts().await.unwrap(), []);
    game.record_match(&[ada.id(), cy.id()]).await.unwrap();
    assert_eq!(ada.recent_players().await.unwrap()[0].card.player_id, cy.id());
    let mut live = ada.connect(Transport::WebSocket);
    drop(plain_bob.connect());
    until(&mut live, |live| live.last_seen(bob.id()).is_some()).await;

    let team =
        ada.create_team(CreateTeamRequest { capacity: 2, ..Default::default() }).await.unwrap();
    bob.team(team.id()).ask_to_join().await.unwrap();
    assert_eq!(team.get().await.unwrap().asking, [bob.id()]);
    cy.create_group("Friends").await.unwrap();
    let room = game.put_room("staff", "Staff", false).await.unwrap();
    game.add_to_room(room.id(), cy.id(), "member").await.unwrap();
    assert_eq!(cy.rooms().await.unwrap().len(), 2);
    game.delete_room(room.id()).await.unwrap();
    assert_eq!(cy.rooms().await.unwrap()[0].name, "Friends");

    server.game("farm");
    server.administer("PutCampaign", spring(json!({})));
    bob.view_promotion("spring").await.unwrap();
    bob.dismiss_promotion("spring").await.unwrap();
    assert!(plain_bob.promotions().is_empty());
    eventually("the view counts", || {
        server.administer("ListCampaigns", json!({}))["campaigns"][0]["views"] == "1"
    });
    assert!(admin.export_player(bob.id()).await.unwrap().contains(ada.id()));
}
