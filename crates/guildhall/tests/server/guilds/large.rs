use super::*;

/// Imports an open clan with this many members, and returns its id. A third of them are officers.
fn clan_of(server: &Server, key: &str, members: usize) -> String {
    let ids = Vec::from_iter((0..members).map(|index| format!("{members}-{index}")));
    let card = json!({"name": "Owls", "capacity": 500, "open": true, "listed": true});
    let rank = |index: usize| match index {
        0 => "leader",
        _ if index % 3 == 1 => "moderator",
        _ => "member",
    };
    let rows =
        ids.iter().enumerate().map(|(index, id)| json!({"externalId": id, "rank": rank(index)}));
    let team = json!({"externalId": ids[0], "team": card, "members": Vec::from_iter(rows)});
    server.administer("ImportTeams", json!({"game": "arena", "teams": [team]}));
    server.external(key, &format!("{members}-0")).teams().remove(0)
}

#[test]
fn a_guild_of_499_costs_what_one_of_nine_does_and_can_be_disbanded() {
    let server = Server::with(&["--rate-limits", "off"]);
    let (key, [ada, bob]) = game_with_players(&server);
    let [small, large] = [9, 499].map(|members| clan_of(&server, &key, members));
    let costs = |user: &User, clan: &str| {
        let join = || drop(user.join(clan).unwrap());
        let leave = || drop(user.in_team(clan, "Leave", user).unwrap());
        let joining = cost(&server, join, leave);
        join();
        let leaving = cost(&server, leave, join);
        [joining, leaving].concat()
    };
    let [with_9, with_499] = [costs(&ada, &small), costs(&bob, &large)];
    println!("rows and bytes of a join and a leave: {with_9:?} and {with_499:?}");
    assert!(
        with_9.iter().zip(&with_499).all(|(few, many)| *many <= 2.0 * few),
        "{with_9:?} {with_499:?}"
    );

    // A connect takes long enough to include some of the server's own work, so this bound is wide.
    let [with_9, with_499] = [&ada, &bob].map(|user| cost(&server, || drop(user.connect()), || {}));
    println!("rows and bytes of a connect: {with_9:?} and {with_499:?}");
    assert!(with_499[0] < with_9[0] + 49.0, "{with_9:?} {with_499:?}");

    // A client of release 0.1.0 is sent each teammate's topic.
    let member = server.external(&key, "499-300");
    let mut socket = bob.hello();
    let synced = socket.until(|event| event["ready"].is_object());
    let is_player = |event: &&Value| {
        event["sync"]["topic"].as_str().is_some_and(|it| it.starts_with("player/"))
    };
    assert_eq!(synced.iter().filter(is_player).count(), 500);
    member.set("mood", "ready");
    socket.until_value("ready");
    assert_eq!(bob.teammates(&large)[300], member.id);
    refused(server.guest("arena", "late").join(&large), "resource_exhausted: it is full");

    ada.on_team(&large, "AskToJoin", json!({})).unwrap();
    let [leader, first_officer, last_officer] =
        [0, 1, 496].map(|index| server.external(&key, &format!("499-{index}")));
    let officers = (1..499).step_by(3).map(|index| server.external(&key, &format!("499-{index}")));
    assert_eq!(officers.filter(|officer| officer.inbox() != json!([])).count(), 24);
    last_officer.in_team(&large, "Kick", &ada).unwrap();
    assert_eq!([leader.inbox(), first_officer.inbox()], [json!([]), json!([])]);

    leader.in_team(&large, "Leave", &leader).unwrap();
    assert_eq!(bob.view(&large)["leaderId"], first_officer.id);
    first_officer.on_team(&large, "Disband", json!({})).unwrap();
    socket.until(|event| event["drop"]["topic"] == format!("chat/{large}"));
    assert!(bob.teams().is_empty() && server.external(&key, "499-498").teams().is_empty());
    bob.join(&small).unwrap();
}

#[test]
fn two_hundred_who_race_for_fifty_seats_get_exactly_fifty() {
    let server = Server::with(&["--rate-limits", "off"]);
    let [leader] = players(&server);
    let clan = leader.found("Owls", json!({"capacity": 51}));
    let racers =
        Vec::from_iter((0..200).map(|index| server.guest("arena", &format!("racer {index}"))));
    let outcomes = race(racers.iter().map(|racer| || racer.join(&clan)));
    let mut seated = vec![leader.id.clone()];
    for (racer, outcome) in racers.iter().zip(outcomes) {
        match outcome {
            Ok(_) => seated.push(racer.id.clone()),
            full => refused(full, "resource_exhausted: it is full"),
        }
    }
    let mut members = leader.teammates(&clan);
    members.sort();
    seated.sort();
    assert_eq!((members.len(), &members), (51, &seated));
}

#[test]
fn a_block_holds_between_members_whichever_came_first() {
    let server = Server::start();
    let [leader, ada, bob, cat] = players(&server);
    ada.act("Block", &bob).unwrap();
    let clan = leader.clan_with(&[&ada, &cat]);
    let mut adas = ada.connect();
    bob.join(&clan).unwrap();
    let mut bobs = bob.connect();
    let sees = |reader: &User, socket: &mut Socket, other: &User| {
        let secret = guildhall_env::Env::system().random_id();
        other.set("place", &secret);
        let can_read = values(&server.read(&reader.token, &other.topic())).contains(&secret);
        if can_read {
            socket.until_value(&secret);
        }
        assert!(!mentions(&reader.received(socket), &secret));
        can_read
    };
    assert!(
        !sees(&ada, &mut adas, &bob) && !sees(&bob, &mut bobs, &ada) && sees(&bob, &mut bobs, &cat)
    );
    let online = |reader: &User| {
        let members = reader.view(&clan)["members"].take();
        members.as_array().unwrap().iter().filter(|member| member["online"] == true).count()
    };
    assert_eq!([online(&cat), online(&ada)], [2, 1]);

    ada.act("Unblock", &bob).and(cat.act("Block", &bob)).unwrap();
    assert!(
        sees(&ada, &mut adas, &bob) && sees(&bob, &mut bobs, &ada) && !sees(&bob, &mut bobs, &cat)
    );
    cat.set("place", "hidden until the end");
    leader.in_team(&clan, "Kick", &cat).unwrap();
    assert!(!mentions(&bob.received(&mut bobs), "hidden until the end"));
    for (reader, other) in [(&bob, &cat), (&cat, &bob), (&cat, &ada)] {
        reader.refuses("TopicService/Read", json!({"topic": other.topic()}), "permission_denied");
    }
    cat.set("place", "afterwards");
    assert!(!mentions(&ada.received(&mut adas), "afterwards"));
}

#[test]
fn no_number_of_kicks_lets_a_kicked_player_back_in() {
    let server = Server::with(&["--rate-limits", "off"]);
    let [ada] = players(&server);
    let teams = [ada.clan_with(&[]), ada.team_with(&[])];
    let kicked =
        Vec::from_iter((0..101).map(|index| server.guest("arena", &format!("pest {index}"))));
    for team in &teams {
        kicked
            .iter()
            .for_each(|pest| drop(pest.join(team).and(ada.in_team(team, "Kick", pest)).unwrap()));
        kicked.iter().for_each(|pest| refused(pest.join(team), NOT_OPEN));
        ada.in_team(team, "Invite", &kicked[0]).and(kicked[0].join(team)).unwrap();
        assert_eq!(ada.teammates(team).len(), 2);
    }
}
