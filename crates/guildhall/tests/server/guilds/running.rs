use super::*;

fn with_ranks(rules: Value) -> Value {
    let ranks = json!([
        {"name": "recruit"},
        {"name": "veteran", "permissions": ["invite", "moderate"]},
        {"name": "elder", "permissions": ["invite", "admit", "kick", "ban", "promote"]},
        {"name": "chief"},
    ]);
    with(rules, json!({"ranks": ranks}))
}

/// Each entry of the log as its kind and rank, oldest first.
fn activity(user: &User, team: &str) -> Vec<String> {
    let request = json!({"teamId": team});
    let entries =
        user.http.pages(&user.token, "TeamService/ListActivity", request, "entries").concat();
    let describe = |entry: &Value| {
        format!("{} {}", string(&entry["kind"]), entry["rank"].as_str().unwrap_or(""))
    };
    entries.iter().rev().map(|entry| describe(entry).trim().into()).collect()
}

#[test]
fn each_rank_does_what_the_game_allows_it_and_the_log_tells() {
    let server = Server::start();
    let [chief, elder, veteran, recruit] = players(&server);
    set_rules(&server, with_ranks(json!({})));
    // A program for release 0.1.0 knows nothing of ranks, and leaves them alone.
    server.configure(json!({"partyGraceSeconds": 5}));
    let clan = chief.clan_with(&[&elder, &veteran, &recruit]);
    chief
        .give_rank(&clan, &elder, "moderator")
        .and(elder.give_rank(&clan, &veteran, "veteran"))
        .unwrap();
    let members = recruit.view(&clan)["members"].take();
    assert_eq!(each(&members, "rank"), ["chief", "elder", "veteran", "recruit"]);
    assert_eq!(each(&members, "role"), ["leader", "moderator", "member", "member"]);

    refused(
        elder.give_rank(&clan, &veteran, "elder"),
        "permission_denied: both the old and the new",
    );
    refused(elder.give_rank(&clan, &chief, "recruit"), "permission_denied");
    refused(chief.give_rank(&clan, &elder, "general"), "invalid_argument: role must be one of");
    refused(
        elder.in_team(&clan, "Kick", &chief),
        "permission_denied: only a member of a lower role",
    );
    refused(veteran.in_team(&clan, "Kick", &recruit), &format!("{ROLE_NEEDED} \"elder\""));
    refused(recruit.in_team(&clan, "CreateCode", &recruit), &format!("{ROLE_NEEDED} \"veteran\""));
    for action in ["Update", "Disband"] {
        refused(
            elder.on_team(&clan, action, json!({"name": "Mine"})),
            &format!("{ROLE_NEEDED} \"chief\""),
        );
    }
    let message = json!({"roomId": clan, "messageId": recruit.say(&clan, "spam")});
    elder.refuses("ChatService/Delete", message.clone(), ROLE_NEEDED);
    veteran.ok("ChatService/Delete", message);

    // What a kicked member has set in motion ends.
    let code = veteran.in_team(&clan, "CreateCode", &veteran).unwrap()["code"].take();
    chief.on_team(&clan, "Update", json!({"open": false})).unwrap();
    elder.in_team(&clan, "Kick", &veteran).unwrap();
    server.guest("arena", "friend").refuses("TeamService/Join", json!({"code": code}), NOT_OPEN);
    chief.give_rank(&clan, &recruit, "chief").and(chief.in_team(&clan, "Leave", &chief)).unwrap();
    let mut log = activity(&recruit, &clan);
    log[8..10].sort();
    let expected = "founded, joined, joined, joined, rank_changed elder, rank_changed veteran, updated, \
                    kicked, rank_changed chief, rank_changed elder, left";
    assert_eq!(log.join(", "), expected);
    refused(chief.on_team(&clan, "ListActivity", json!({})), NOT_A_MEMBER);
}

#[test]
fn rules_that_make_no_sense_are_refused() {
    let server = Server::start();
    server.game("arena");
    let ranks = |names: &[&str]| Vec::from_iter(names.iter().map(|name| json!({"name": name})));
    for (rules, error) in [
        (json!({"kind": "raid"}), "teamRules has the kind \"raid\""),
        (json!({"ranks": ranks(&["boss"])}), "ranks must have from 2 to 10"),
        (json!({"ranks": ranks(&["leader", "member"])}), "ranks go from the lowest"),
        (
            json!({"ranks": [{"name": "a", "permissions": ["fly"]}, {"name": "b"}]}),
            "the permissions of",
        ),
        (json!({"teamKeys": [{"key": "motd", "rank": "elder"}]}), "each rank in teamKeys"),
    ] {
        let settings =
            json!({"game": "arena", "teamRules": [with(json!({"kind": "clan"}), rules)]});
        let error = format!("invalid_argument: {error}");
        server.admin.refuses(ADMIN_KEY, "AdminService/PutGameSettings", settings, &error);
    }
}

#[test]
fn officers_see_an_application_and_the_applicant_follows_it() {
    let server = Server::start();
    let (key, [leader, officer, member, ada, bob, blocked]) = game_with_players(&server);
    let clan = leader.clan_with(&[&officer, &member]);
    leader.give_rank(&clan, &officer, "moderator").and(leader.act("Block", &blocked)).unwrap();
    let [mut officers, mut members, mut adas] = [&officer, &member, &ada].map(User::connect);
    let states = |user: &User| {
        each(&user.ok("TeamService/ListApplications", json!({}))["applications"], "state")
    };
    for applicant in [&ada, &bob, &blocked] {
        applicant.on_team(&clan, "Apply", json!({"text": "Level 40, plays daily"})).unwrap();
        assert_eq!(states(applicant), ["pending"]);
    }
    officers.until(|event| event.to_string().contains("plays daily"));
    let seen = member.received(&mut members);
    assert!(
        mentions(&seen, "asking")
            && !mentions(&seen, "plays daily")
            && !mentions(&seen, &blocked.id)
    );
    let pending =
        officer.on_team(&clan, "ListApplications", json!({})).unwrap()["applications"].take();
    assert_eq!(each(&pending, "playerId"), [&*ada.id, &bob.id]);
    refused(member.on_team(&clan, "ListApplications", json!({})), ROLE_NEEDED);

    // A child neither writes to strangers nor reads them.
    server.ok(&key, "GameService/SetAgeBand", json!({"playerId": leader.id, "ageBand": "child"}));
    assert!(!mentions(&[leader.on_team(&clan, "ListApplications", json!({})).unwrap()], "daily"));
    assert!(!mentions(&leader.hello().until(|event| event["ready"].is_object()), "daily"));
    assert!(!mentions(&[leader.inbox()], "daily"));
    refused(
        leader.on_team(&clan, "Update", json!({"description": "Call me"})),
        "permission_denied: a child",
    );

    officer.in_team(&clan, "Admit", &ada).and(officer.in_team(&clan, "Kick", &bob)).unwrap();
    adas.until(|event| event.to_string().contains("accepted"));
    assert_eq!([&ada, &bob, &blocked].map(states), [["accepted"], ["declined"], ["pending"]]);
    assert_eq!([leader.inbox(), officer.inbox()], [json!([]), json!([])]);
    leader.on_team(&clan, "Update", json!({"closedToRequests": true})).unwrap();
    refused(server.guest("arena", "late").on_team(&clan, "AskToJoin", json!({})), NOT_OPEN);
}

#[test]
fn a_ban_outlasts_a_merge_and_nothing_outlasts_an_erasure() {
    let mut server = Server::start();
    let (key, [leader, pest, other, applicant]) = game_with_players(&server);
    let clan = leader.clan_with(&[&pest]);
    applicant.on_team(&clan, "Apply", json!({"text": "my secret"})).unwrap();
    leader.in_team(&clan, "Ban", &pest).unwrap();
    refused(pest.join(&clan), NOT_OPEN);
    refused(pest.on_team(&clan, "AskToJoin", json!({})), NOT_OPEN);
    let is_banned = "failed_precondition: this player is banned from the team";
    refused(leader.in_team(&clan, "Invite", &pest), is_banned);
    server.refuses(
        &key,
        "GameService/AddTeamMember",
        json!({"teamId": clan, "playerId": pest.id}),
        is_banned,
    );

    other.merge(&pest).unwrap();
    let bans = || each(&leader.on_team(&clan, "ListBans", json!({})).unwrap()["bans"], "playerId");
    assert_eq!(bans(), [&*other.id]);
    refused(other.join(&clan), NOT_OPEN);
    let export = server.export(&other.id);
    assert_eq!(export["rooms"][0]["bannedFromTeam"], clan);
    assert_eq!(export["teamActivity"].as_array().unwrap().len(), 2);
    leader.in_team(&clan, "Unban", &other).and(other.join(&clan)).unwrap();
    leader.in_team(&clan, "Ban", &other).unwrap();

    for player in [&other, &applicant] {
        server.administer("DeletePlayer", json!({"playerId": player.id, "immediately": true}));
        eventually("the player is erased", || server.has_erased(&player.id));
    }
    assert_eq!((bans(), activity(&leader, &clan)), (vec![], vec!["founded".into()]));
    let is_left = |line: &String| {
        let traces = [&*pest.id, &other.id, &applicant.id, "my secret"];
        !line.starts_with("marker")
            && line.contains(&clan)
            && traces.iter().any(|it| line.contains(it))
    };
    assert_eq!(Vec::from_iter(server.scan_store().into_iter().filter(is_left)), [""; 0]);
}

#[test]
fn a_banned_player_does_not_get_in_by_merging_with_a_member() {
    let server = Server::start();
    let [leader, pest, stand_in, second_pest, second_stand_in] = players(&server);
    let clan = leader.clan_with(&[&stand_in, &second_stand_in]);
    leader.in_team(&clan, "Ban", &pest).and(leader.in_team(&clan, "Ban", &second_pest)).unwrap();
    pest.merge(&stand_in).unwrap();
    second_stand_in.merge(&second_pest).unwrap();
    assert_eq!(leader.teammates(&clan), [&*leader.id]);
    refused(pest.join(&clan), NOT_OPEN);
    refused(second_stand_in.join(&clan), NOT_OPEN);
}

#[test]
fn a_muted_leader_writes_nothing_on_the_card() {
    let server = Server::start();
    let (key, [leader]) = game_with_players(&server);
    let clan = leader.clan_with(&[]);
    server.ok(&key, "GameService/Mute", json!({"playerId": leader.id}));
    for field in ["name", "tag", "description", "badge"] {
        let error = leader.on_team(&clan, "Update", json!({field: "rude"})).unwrap_err();
        assert!(error.contains("muted"), "{field}: {error}");
    }
    leader.on_team(&clan, "Update", json!({"open": false})).unwrap();
}

#[test]
fn keys_are_written_only_by_those_whom_the_game_allows() {
    let server = Server::start();
    let (key, [chief, elder, recruit]) = game_with_players(&server);
    let rules = json!({
        "teamKeys": [{"key": "treasury"}, {"key": "war.*", "rank": "elder"}],
        "memberKeys": [{"key": "donated"}, {"key": "note", "rank": "elder"}],
    });
    set_rules(&server, with_ranks(rules));
    let clan = chief.clan_with(&[&elder, &recruit]);
    chief.give_rank(&clan, &elder, "elder").unwrap();
    let set = |bearer: &str, method: &str, whose: &User, name: &str| {
        let request = json!({"teamId": clan, "playerId": whose.id, "values": {name: "1"}});
        server.call(bearer, &format!("TeamService/{method}"), request).is_ok()
    };
    let callers = [&recruit.token, &elder.token, &chief.token, &key];
    for (method, whose, name, allowed) in [
        ("SetValues", &recruit, "motd", [true; 4]),
        ("SetValues", &recruit, "war.plan", [false, true, true, true]),
        ("SetValues", &recruit, "treasury", [false, false, false, true]),
        ("SetMemberValues", &recruit, "hero", [true, false, false, true]),
        ("SetMemberValues", &recruit, "note", [false, true, true, true]),
        ("SetMemberValues", &chief, "note", [false, false, true, true]),
        ("SetMemberValues", &recruit, "donated", [false, false, false, true]),
    ] {
        assert_eq!(
            callers.map(|bearer| set(bearer, method, whose, name)),
            allowed,
            "{method} {name}"
        );
    }
    let own = |request| recruit.on_team(&clan, "SetMemberValues", request);
    own(json!({"remove": ["hero"]}))
        .and(own(json!({"values": {"hero": "late"}, "timestamp": 5})))
        .unwrap();
    assert_eq!(chief.view(&clan)["members"][2]["values"], json!({"note": "1", "donated": "1"}));
    refused(
        own(json!({"values": {"long": "x".repeat(1024)}})),
        "resource_exhausted: a member's keys",
    );
    recruit.in_team(&clan, "Leave", &recruit).and(recruit.join(&clan)).unwrap();
    assert!(chief.view(&clan)["members"][2]["values"].is_null());
}

#[test]
fn a_member_can_neither_keep_a_key_nor_use_up_the_room_for_keys() {
    let server = Server::start();
    let [leader, member] = players(&server);
    let clan = leader.clan_with(&[&member]);
    let set = |user: &User, request| user.on_team(&clan, "SetValues", request);
    set(&member, json!({"values": {"motd": "mine"}, "timestamp": now() + 290_000_000})).unwrap();
    set(&leader, json!({"values": {"motd": "the leader's"}, "timestamp": now()})).unwrap();
    assert_eq!(leader.view(&clan)["values"], json!({"motd": "the leader's"}));

    let fill = |user: &User, round: usize| {
        let names = Vec::from_iter((0..127).map(|index| format!("{round} {index}")));
        let values =
            serde_json::Map::from_iter(names.iter().map(|name| (name.clone(), json!("x"))));
        set(user, json!({"values": values})).and_then(|_| set(user, json!({"remove": names})))
    };
    assert_eq!((0..20).take_while(|round| fill(&member, *round).is_ok()).count(), 9);
    fill(&leader, 20).unwrap();
}

#[test]
fn members_see_when_another_was_last_in_this_game_and_in_no_other() {
    let server = Server::start();
    let [leader, member] = players(&server);
    server.game("farm");
    let clan = leader.clan_with(&[&member]);
    let mut socket = leader.connect();
    let in_farm = server.guest("farm", "1");
    drop(in_farm.connect());
    eventually("the member has left the other game", || !in_farm.is_online());
    let before = now();
    drop(member.connect());
    let events = socket.until(|event| cells(event).iter().any(|cell| cell["type"] == "seen"));
    let seen =
        cells(events.last().unwrap()).into_iter().find(|cell| cell["type"] == "seen").unwrap();
    assert!(seen["key"] == "arena" && string(&seen["value"]).parse::<i64>().unwrap() > before);
    assert_eq!(leader.view(&clan)["members"][1]["lastSeen"], seen["value"]);
}

#[test]
fn the_lead_passes_from_a_leader_who_is_away_to_a_member_who_is_not() {
    let server = Server::start();
    let [leader, absent, present, other_leader, other_member] = players(&server);
    let older = other_leader.clan_with(&[&other_member]);
    let others_socket = other_member.connect();
    let leaders_socket = leader.connect();
    let _stays = present.connect();
    set_rules(&server, json!({"leaderAwaySeconds": 5}));
    let clan = leader.clan_with(&[&absent, &present]);
    leader.give_rank(&clan, &absent, "moderator").unwrap();
    drop(leaders_socket);
    eventually("the lead has passed on", || present.view(&clan)["leaderId"] != leader.id);
    assert_eq!(each(&present.view(&clan)["members"], "role"), ["moderator", "moderator", "leader"]);

    // A guild from before the rule is looked at when one of its members has played.
    let _stays = other_member.connect();
    drop(others_socket);
    eventually("the older lead has too", || {
        other_member.view(&older)["leaderId"] == other_member.id
    });
}

#[test]
fn the_lead_passes_to_a_member_who_comes_later_and_opens_no_stream() {
    let server = Server::with(&["--rate-limits", "off"]);
    let [leader, other_leader, other_member] = players(&server);
    let _stays = other_member.connect();
    set_rules(&server, json!({"leaderAwaySeconds": 2}));
    let clan = leader.clan_with(&[]);
    // Once a younger guild has a new leader, this one has been looked at with nobody to take over.
    let younger = other_leader.clan_with(&[&other_member]);
    eventually("the younger lead has passed on", || {
        other_member.view(&younger)["leaderId"] == other_member.id
    });
    server.guest("arena", "late").join(&clan).unwrap();
    eventually("the lead has passed on", || {
        // Each sign-in counts as having played.
        let late = server.guest("arena", "late");
        late.view(&clan)["leaderId"] == late.id
    });
}

#[test]
fn a_games_server_creates_fills_lists_and_disbands_and_hears_of_it() {
    let server = Server::start();
    let (key, [ada, bob, cat]) = game_with_players(&server);
    let webhook = Receiver::of(&server, "arena");
    let url = server.administer("GetWebhook", json!({"game": "arena"}))["url"].take();
    server.administer("PutWebhook", json!({"game": "arena", "url": url, "types": ["team.*"]}));
    let hook =
        Hook::of(&server, "arena", json!({"points": ["team.card", "team.apply", "team.join"]}));
    hook.answer(|request| Answer::Json(json!({"allow": request["text"] != "no", "text": "Tame"})));
    let team = json!({"kind": "clan", "capacity": 3, "name": "Owls", "description": "no", "clientId": "1"});
    let create = json!({"leaderId": ada.id, "team": team, "numbers": {"level": 3}});
    let clan = string(&server.ok(&key, "GameService/CreateTeam", create.clone())["teamId"]);
    assert_eq!(server.ok(&key, "GameService/CreateTeam", create)["teamId"], clan);
    bob.clan_with(&[]);
    let add = json!({"teamId": clan, "playerId": bob.id});
    server.refuses(
        &key,
        "GameService/AddTeamMember",
        add.clone(),
        "failed_precondition: the player is already",
    );
    server.ok(&key, "GameService/AddTeamMember", with(add, json!({"leaveCurrent": true})));
    assert_eq!(hook.take(), [Value::Null; 0]);

    ada.on_team(&clan, "Update", json!({"tag": "RUDE", "description": "Rude words"})).unwrap();
    refused(cat.on_team(&clan, "Apply", json!({"text": "no"})), "permission_denied");
    cat.on_team(&clan, "Apply", json!({"text": "Rude words"})).unwrap();
    assert_eq!(each(&ada.inbox(), "applicationText"), ["Tame"]);
    let all = || server.ok(&key, "GameService/ListAllTeams", json!({}))["teams"].take();
    let [card] = &all().as_array().unwrap().clone()[..] else { panic!("{}", all()) };
    let fields = ["tag", "description", "memberCount", "numbers"].map(|field| card[field].clone());
    assert_eq!(json!(fields), json!(["Tame", "Tame", 2, {"level": "3"}]));

    ada.give_rank(&clan, &bob, "moderator").and(ada.in_team(&clan, "Ban", &cat)).unwrap();
    for _ in 0..2 {
        server.ok(&key, "TeamService/Disband", json!({"teamId": clan}));
    }
    assert!(all().is_null() && ada.teams().is_empty() && bob.teams().is_empty());
    assert_eq!(webhook.take("team.rank_changed")["rank"], "moderator");
    assert_eq!(
        ["team.applied", "team.banned"].map(|it| string(&webhook.take(it)["playerId"])),
        [&*cat.id; 2]
    );
    assert_eq!(webhook.take("team.updated")["roomId"], clan);
}
