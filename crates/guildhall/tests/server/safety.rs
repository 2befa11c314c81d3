use serde_json::json;

use crate::harness::*;

#[test]
fn a_block_stops_direct_chat_as_a_setting_would() {
    let server = Server::start();
    let [ada, bob, reserved] = players(&server);
    let rooms = [&bob, &reserved].map(|other| ada.direct(other));
    let id = ada.say(&rooms[0], "before");
    for (who, action, whom) in
        [(&bob, "Block", &ada), (&ada, "Block", &bob), (&ada, "Unblock", &bob)]
    {
        who.act(action, whom).unwrap();
    }
    reserved.ok("ProfileService/UpdateSettings", json!({"messages": "friends"}));
    let mut socket = bob.connect();
    ada.act("Request", &bob).unwrap();
    assert_eq!(ada.try_to_say(&rooms[0], "x"), ada.try_to_say(&rooms[1], "x"));
    let request =
        json!({"roomId": rooms[0], "playerId": bob.id, "messageId": id, "text": "x", "emoji": "x"});
    for method in ["OpenDirect", "Send", "Edit", "React", "SetTyping"] {
        ada.refuses(&format!("ChatService/{method}"), request.clone(), UNREACHABLE);
    }
    assert!(!mentions(&bob.received(&mut socket), &ada.id));
    refused(bob.try_to_say(&rooms[0], "x"), "failed_precondition: you have blocked");
}

#[test]
fn a_block_stops_invitations_old_and_new_and_joining_a_party() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    let team = bob.team(json!({"capacity": 4}));
    let group = bob.group(&[]);
    let mut socket = ada.connect();
    bob.in_team(&team, "Invite", &ada).and(ada.in_team(&team, "Leave", &ada)).unwrap();
    bob.ok("ChatService/Invite", json!({"roomId": group, "playerId": ada.id}));
    ada.act("Block", &bob).unwrap();
    ada.received(&mut socket);
    cat.ok("ProfileService/UpdateSettings", json!({"messages": "friends"}));
    for other in [&ada, &cat] {
        refused(bob.in_team(&team, "Invite", other), UNREACHABLE);
    }
    let mut events = ada.received(&mut socket);
    events.extend(ada.hello().until(|event| event.get("ready").is_some()));
    assert!(!mentions(&events, "_invitation") && ada.inbox() == json!([]));

    bob.in_team(&team, "Leave", &bob).unwrap();
    let party = cat.team_with(&[&ada]);
    refused(bob.join(&party), NOT_OPEN);
}

#[test]
fn a_block_hides_a_teammates_presence_and_messages() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    let team = cat.team_with(&[&ada, &bob]);
    let mut sockets = [ada.connect(), bob.connect()];
    ada.act("Block", &bob).unwrap();
    for (user, other, socket) in [(&ada, &bob, 1), (&bob, &ada, 0)] {
        user.set("build", &format!("hidden {socket}"));
        assert!(!mentions(&other.received(&mut sockets[socket]), &format!("hidden {socket}")));
    }
    bob.say(&team, "rude");
    assert!(ada.texts(&team).is_empty() && ada.unread() == 0 && cat.texts(&team) == ["rude"]);
    ada.act("Unblock", &bob).unwrap();
    sockets[0].until_value("hidden 0");
}

#[test]
fn a_report_keeps_its_copy_through_edits_and_deletion_until_it_expires() {
    let mut server = Server::start();
    let [ada, bob, outsider] = players(&server);
    let room = ada.group(&[&bob]);
    let ids = Vec::from_iter((0..30).map(|number| bob.say(&room, &number.to_string())));
    let request = json!({"roomId": room, "messageId": ids[15], "reason": "rude", "clientId": "1", "text": "kind"});
    outsider.refuses("SafetyService/Report", request.clone(), NOT_A_MEMBER);
    let filed = ada.ok("SafetyService/Report", request.clone());
    bob.ok("ChatService/Edit", request.clone());
    bob.ok("ChatService/Delete", request.clone());
    assert_eq!(ada.ok("SafetyService/Report", request), filed);

    let id = string(&filed["reportId"]);
    let report = server.administer("GetReport", json!({"id": id}));
    assert_eq!([&report["playerId"], &report["reporterId"]], [&bob.id, &ada.id]);
    assert!(
        each(&report["messages"], "text").into_iter().eq((5..=25).map(|number| number.to_string()))
    );
    let queue = |server: &Server, resolved: bool| {
        each(&server.administer("ListReports", json!({"resolved": resolved}))["reports"], "id")
    };
    assert_eq!(queue(&server, false), [&*id]);
    server.administer("ResolveReport", json!({"id": id, "resolution": "warned"}));
    assert_eq!((queue(&server, false), queue(&server, true)), (vec![], vec![id]));

    server.kill();
    server.command.args(["--report-retention", "1s"]);
    server.run();
    let brief = ada.ok("SafetyService/Report", json!({"playerId": bob.id}));
    eventually("it has expired", || queue(&server, false).is_empty());
    server.admin.refuses(
        ADMIN_KEY,
        "AdminService/GetReport",
        json!({"id": brief["reportId"]}),
        "not_found",
    );
}

#[test]
fn a_mute_stops_what_a_player_says_in_one_game_for_a_time() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    server.game("farm");
    let room = ada.group(&[]);
    let request = json!({"roomId": room, "messageId": ada.say(&room, "x"), "text": "y", "emoji": "y", "name": "y"});
    let mute = |until: i64| {
        server.ok(&key, "GameService/Mute", json!({"playerId": ada.id, "until": until}))
    };
    mute(0);
    for method in ["Send", "Edit", "React", "SetTyping", "Rename", "CreateGroup"] {
        ada.refuses(
            &format!("ChatService/{method}"),
            request.clone(),
            "permission_denied: this account is muted",
        );
    }
    ada.set("level", "2");
    server.guest("farm", "0").say(&room, "elsewhere");
    mute(now() + 2_000_000);
    eventually("the mute is over", || ada.try_to_say(&room, "x").is_ok());
}

#[test]
fn a_games_word_filter_covers_messages_and_names() {
    let server = Server::start();
    let [ada] = players(&server);
    server.game("farm");
    server.configure(json!({"blockedWords": ["noob*"]}));
    let room = ada.group(&[]);
    let word = "ＮＯＯＢs";
    let request = json!({
        "roomId": room, "messageId": ada.say(&room, "snoob"), "capacity": 2,
        "text": word, "emoji": word, "name": word, "displayName": word,
    });
    for method in [
        "ChatService/Send",
        "ChatService/Edit",
        "ChatService/React",
        "ChatService/Rename",
        "TeamService/Create",
        "ProfileService/Update",
    ] {
        let error = ada.call(method, request.clone()).unwrap_err();
        assert!(error.ends_with("has a word that this game does not allow"), "{method}: {error}");
    }
    server.guest("farm", "0").say(&room, word);
}

#[test]
fn a_child_chats_only_with_friends_unless_the_operator_says_otherwise() {
    for is_limited in [true, false] {
        let server = Server::with(if is_limited { &[] } else { &["--child-chat", "anyone"] });
        let (key, [child, friend, stranger]) = game_with_players(&server);
        server.ok(
            &key,
            "GameService/SetAgeBand",
            json!({"playerId": child.id, "ageBand": "child"}),
        );
        child.befriend(&friend);
        child.say(&child.direct(&friend), "hi");
        let team = friend.team_with(&[&child]);
        child.say(&team, "among friends");
        stranger.join(&team).unwrap();
        stranger.say(&team, "a stranger's");

        let refusals = [
            child.try_to_say(&team, "x").is_err(),
            child.call("ChatService/OpenDirect", json!({"playerId": stranger.id})).is_err(),
            stranger.call("ChatService/OpenDirect", json!({"playerId": child.id})).is_err(),
            !child.texts(&team).contains(&"a stranger's".into()),
        ];
        assert_eq!(refusals, [is_limited; 4]);
    }
}

#[test]
fn neither_a_kick_nor_leaving_first_gets_around_moderation() {
    let server = Server::start();
    let [ada, bob, cat] = players(&server);
    let team = ada.team_with(&[&bob, &cat]);
    let request = json!({"roomId": team, "messageId": ada.say(&team, "rude"), "playerId": cat.id});
    bob.in_team(&team, "Leave", &bob).and(ada.in_team(&team, "Kick", &bob)).unwrap();
    refused(bob.join(&team), NOT_OPEN);
    let id = bob.ok("SafetyService/Report", request.clone())["reportId"].take();
    let report = server.administer("GetReport", json!({"id": id}));
    assert_eq!(
        (string(&report["playerId"]), each(&report["messages"], "text")),
        (ada.id.clone(), vec!["rude".into()])
    );
    ada.refuses("SafetyService/Report", request, "invalid_argument: you cannot report yourself");
}

#[test]
fn a_block_hides_that_players_requests_and_nobody_elses() {
    let server = Server::start();
    let [ada, pest, cat] = players(&server);
    let team = cat.team_with(&[&pest]);
    pest.in_team(&team, "Invite", &ada).and(ada.act("Block", &pest)).unwrap();
    cat.in_team(&team, "Invite", &ada).unwrap();
    let clan = ada.team(json!({"capacity": 2, "kind": "clan"}));
    pest.in_team(&clan, "AskToJoin", &pest).unwrap();
    assert!(ada.in_team(&clan, "Get", &ada).unwrap()["asking"].is_null());
    assert_eq!(each(&ada.inbox(), "playerId"), [cat.id]);
}

#[test]
fn a_stranger_who_joins_later_is_not_shown_what_a_child_said() {
    let server = Server::start();
    let (key, [child, friend, stranger]) = game_with_players(&server);
    server.ok(&key, "GameService/SetAgeBand", json!({"playerId": child.id, "ageBand": "child"}));
    child.befriend(&friend);
    let team = child.team_with(&[&friend]);
    child.say(&team, "my school");
    stranger.join(&team).unwrap();
    assert!(stranger.texts(&team).is_empty() && friend.texts(&team) == ["my school"]);
}

/// The first try may have been stored late, after its router had given up and broadcast nothing.
#[test]
fn a_retry_that_finds_its_work_stored_broadcasts_it_again() {
    let server = Server::start();
    let (key, [ada, bob]) = game_with_players(&server);
    let send = json!({"roomId": ada.direct(&bob), "text": "Hello again", "clientId": "1"});
    let mute = json!({"playerId": ada.id});
    let sent = ada.ok("ChatService/Send", send.clone());
    server.ok(&key, "GameService/Mute", mute.clone());
    let [mut adas, mut bobs] = [&ada, &bob].map(|user| user.connect());

    assert_eq!(ada.ok("ChatService/Send", send), sent);
    bobs.until(|event| event["update"].to_string().contains("Hello again"));

    server.ok(&key, "GameService/Mute", mute);
    adas.until(|event| event["update"]["cells"][0]["type"] == "access");
}
