use super::*;

/// The names on all the pages of a search.
#[track_caller]
fn found(user: &User, search: Value) -> Vec<String> {
    let pages = user.http.pages(&user.token, "TeamService/Search", search, "teams");
    each(&pages.concat().into(), "name")
}

#[test]
fn a_guild_is_found_by_its_tag_or_the_starts_of_its_words_until_it_changes() {
    let server = Server::start();
    let [ada, bob, cat, dan, eve] = players(&server);
    let card =
        json!({"tag": "#Éte", "description": "Daily wars", "badge": "7", "language": "FR_ca"});
    let eclairs = ada.found("Les Éclairs d’Été", card);
    let dragons = bob.found("Red Dragon Drakes", json!({"tag": "LES"}));
    cat.found("龍の騎士団", json!({}));
    let hidden = dan.found("Les Secrets", json!({"listed": false}));
    let search = |query: &str| found(&eve, json!({"kind": "clan", "query": query}));

    for query in ["ecl", "ÉCLAIRS", "dete les", "l ecl d", "#ete", "ete"] {
        assert_eq!(search(query), ["Les Éclairs d’Été"], "{query}");
    }
    assert_eq!(search("les"), ["Red Dragon Drakes", "Les Éclairs d’Été"]);
    assert_eq!([search("dra"), search("drak red"), search("#les")], [["Red Dragon Drakes"]; 3]);
    assert_eq!(search("騎士"), ["龍の騎士団"]);
    for query in ["clairs", "red eclairs", "secrets", "#le", "?!"] {
        assert_eq!(search(query), [""; 0], "{query}");
    }

    let expected = json!({
        "id": eclairs, "game": "arena", "kind": "clan", "name": "Les Éclairs d’Été", "tag": "Éte",
        "description": "Daily wars", "badge": "7", "language": "fr-CA", "capacity": 50, "open": true,
        "listed": true, "leaderId": ada.id, "memberCount": 2,
    });
    eve.join(&eclairs).unwrap();
    assert_eq!(dan.on_team(&eclairs, "Preview", json!({})).unwrap(), expected);
    refused(eve.on_team(&hidden, "Preview", json!({})), NOT_OPEN);
    server.game("farm");
    refused(server.guest("farm", "x").on_team(&eclairs, "Preview", json!({})), NOT_OPEN);

    ada.on_team(&eclairs, "Update", json!({"name": "#1 Storms", "tag": ""})).unwrap();
    bob.on_team(&dragons, "Disband", json!({})).unwrap();
    dan.on_team(&hidden, "Update", json!({"listed": true})).unwrap();
    assert_eq!([search("les"), search("#1 sto")], [["Les Secrets"], ["#1 Storms"]]);
    assert_eq!([search("ete"), search("dra")], [[""; 0]; 2]);
    server.configure(json!({"blockedWords": ["wars"], "filterEverythingShown": true}));
    assert_eq!(search("sto"), [""; 0]);
    dan.ok("AccountService/Delete", json!({}));
    assert_eq!(found(&eve, json!({})), ["龍の騎士団"]);
    eve.refuses("TeamService/Search", json!({"pageToken": "x"}), "invalid_argument: pageToken");
}

#[test]
fn browsing_goes_by_language_free_seats_and_a_number() {
    let server = Server::start();
    let (key, [ada]) = game_with_players(&server);
    let clan = |number: usize| {
        let card = json!({
            "name": format!("Clan {number}"), "listed": true, "open": true, "capacity": 1 + number % 3,
            "language": (["de", "en"][number % 2]), "numbers": {"trophies": 4990 + number},
        });
        (card, vec![number.to_string()])
    };
    import_clans(&server, (0..45).map(clan));
    let names = |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|it| format!("Clan {it}")));
    assert_eq!(std::collections::BTreeSet::from_iter(found(&ada, json!({}))).len(), 45);
    assert_eq!(found(&ada, json!({"query": "clan"})).len(), 45);

    let search =
        json!({"number": "trophies", "language": "de", "freeSeats": 1, "min": 4992, "max": 5005});
    assert_eq!(found(&ada, search.clone()), names(&[14, 10, 8, 4, 2]));
    assert_eq!(found(&ada, with(search.clone(), json!({"freeSeats": 2}))), names(&[14, 8, 2]));
    assert_eq!(found(&ada, with(search.clone(), json!({"query": "clan 1"}))), names(&[10, 14]));
    let id = |number: &str| {
        string(&ada.ok("TeamService/Search", json!({"query": number}))["teams"][0]["id"])
    };
    ada.join(&id("10")).unwrap();
    let trophies = json!({"teamId": id("2"), "numbers": {"trophies": 5005}});
    server.ok(&key, "TeamService/Update", trophies.clone());
    assert_eq!(found(&ada, search), names(&[2, 14, 8, 4]));
    let more = with(trophies, json!({"numbers": {"trophies": 9999}}));
    server.external(&key, "2").refuses(
        "TeamService/Update",
        more,
        "permission_denied: only the game's",
    );
}

#[test]
fn a_name_or_a_tag_can_be_unique_even_in_a_race() {
    let server = Server::start();
    let users: [User; 6] = players(&server);
    set_rules(&server, json!({"uniqueNames": true, "uniqueTags": true}));
    let create = |user: &User, name: &str, tag: &str| {
        user.call(
            "TeamService/Create",
            json!({"kind": "clan", "capacity": 5, "name": name, "tag": tag}),
        )
    };
    let spellings = ["Night Owls", "nightowls", "NIGHT-ÖWLS", "Night Оwls"];
    let outcomes =
        race(users.iter().zip(spellings).map(|(user, name)| move || create(user, name, "")));
    let winners = Vec::from_iter((0..4).filter(|index| outcomes[*index].is_ok()));
    let [winner] = winners[..] else { panic!("{outcomes:?}") };
    let owls = string(&outcomes[winner].as_ref().unwrap()["teamId"]);

    let [.., larks_leader, late] = &users;
    let larks = string(&create(larks_leader, "Larks", "LRK").unwrap()["teamId"]);
    refused(create(late, "Wrens", "lrk"), "already_exists: another team has this tag");
    let rename = || larks_leader.on_team(&larks, "Update", json!({"name": "Night owls"}));
    refused(rename(), "already_exists: another team has this name");
    users[winner].on_team(&owls, "Disband", json!({})).and(rename()).unwrap();
    create(late, "Larks", "").unwrap();
}

#[test]
fn a_player_sees_the_listed_guilds_of_friends_who_are_visible() {
    let server = Server::start();
    let [ada, bob, cat, dan, eve] = players(&server);
    [&bob, &cat, &dan, &eve].iter().for_each(|friend| ada.befriend(friend));
    dan.found("Secret", json!({"listed": false}));
    eve.ok("ProfileService/UpdateSettings", json!({"invisible": true}));
    let owls = bob.clan_with(&[&cat, &eve]);
    let teams = ada.ok("TeamService/ListFriendsTeams", json!({}))["teams"].take();
    let mut friends = [&bob.id, &cat.id];
    friends.sort();
    assert_eq!(
        teams,
        json!([{"team": ada.on_team(&owls, "Preview", json!({})).unwrap(), "friendIds": friends}])
    );
}

#[test]
fn a_search_reads_no_more_among_ten_times_the_guilds() {
    let server = Server::with(&["--rate-limits", "off"]);
    let [ada] = players(&server);
    let clan = |number: usize| {
        let name = format!("{} Wolves {}", ["Iron", "Red"][number % 2], 1000 + number);
        // Half of the guilds are just above a round number of trophies.
        let trophies = [15_000, 20_001 + number % 50][number % 2];
        let numbers = json!({"level": number, "trophies": trophies});
        let card = json!({"name": name, "listed": true, "language": "en", "numbers": numbers});
        (card, vec![number.to_string()])
    };
    let searches = [
        json!({}),
        json!({"query": "wol"}),
        json!({"query": "iron wolves"}),
        json!({"query": "wolves red 1007"}),
        json!({"language": "en", "freeSeats": 1, "number": "level"}),
        json!({"number": "trophies", "max": 20_000}),
    ];
    let costs = || {
        searches.each_ref().map(|search| {
            let find = || assert!(ada.ok("TeamService/Search", search.clone())["teams"].is_array());
            cost(&server, find, || {})
        })
    };
    import_clans(&server, (0..50).map(clan));
    let among_few = costs();
    import_clans(&server, (50..500).map(clan));
    for (few, many) in among_few.concat().into_iter().zip(costs().concat()) {
        assert!(many <= 1.3 * few, "{among_few:?} and {:?}", costs());
    }
}
