use super::*;
use crate::import::import;

const FILE: &str = "Clan ID;Player ID;Role;Clan Name;Tag;Listed;Max Members\n\
                    7;b;Member;Night Owls;OWL;yes;3\n\
                    8;d;leader;Larks;;;\n\
                    7;a;Leader;;;;\n\
                    7;c;moderator;Night Owls;;;\n";

#[test]
fn guilds_are_imported_once_and_what_has_happened_since_stays() {
    let server = Server::start();
    let key = server.game("arena");
    let run = |flags| import(&server, "teams", FILE, flags);
    assert_eq!(run(&["--dry-run"]), "4 would be imported, 0 unchanged, 0 rejected");
    assert_eq!(server.ok(&key, "GameService/ListAllTeams", json!({})), json!({}));
    assert_eq!(run(&[]), "4 imported, 0 unchanged, 0 rejected");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| server.external(&key, id));
    let owls = string(&d.ok("TeamService/Search", json!({"query": "#owl"}))["teams"][0]["id"]);
    assert_eq!(each(&a.view(&owls)["members"], "role"), ["leader", "member", "moderator"]);
    assert_eq!(server.ok(&key, "TeamService/Get", json!({"teamId": owls}))["externalId"], "7");

    b.on_team(&owls, "Leave", json!({}))
        .and(d.on_team(&d.teams()[0], "Disband", json!({})))
        .unwrap();
    a.on_team(&owls, "Update", json!({"name": "Day Owls"})).unwrap();
    let more = format!("{FILE}8;e;;;;;\n7;f;;;;;\n7;g;;;;;\n");
    let printed = import(&server, "teams", &more, &[]);
    assert!(
        printed.starts_with("1 imported, 5 unchanged, 1 rejected\nline 8: it is full"),
        "{printed}"
    );
    assert_eq!(c.view(&owls)["name"], "Day Owls");
    assert!(b.teams().is_empty() && d.teams().is_empty());
}

#[test]
fn a_team_that_the_file_leaves_in_doubt_is_not_created() {
    let server = Server::start();
    let key = server.game("arena");
    server.external(&key, "busy").clan_with(&[]);
    let file = "team_id,player_id,rank,team_name\n1,a,leader,Owls\n1,b,,Owl\n2,c,,Larks\n3,busy,leader,Wrens\n\
                3,d,,\n4,e,leader,Crows\n4,f,general,\n4,a,,\n4,7.6E+16,,\n";
    let printed = import(&server, "teams", file, &[]);
    for expected in [
        "1 imported, 0 unchanged, 8 rejected",
        "line 3: lines 2 and 3 differ in their team's team_name",
        "line 4: the team must have exactly one member with the rank \"leader\"",
        "line 6: the row of the team's leader is rejected: the player is already in a team",
        "line 8: role is",
        "line 9: line 2 has the same player",
        "line 10: \"7.6E+16\" looks like",
    ] {
        assert!(printed.contains(expected), "{printed}");
    }
    let printed = import(&server, "teams", "team_id,player_id,rank,name\n5,z,leader,Zed\n", &[]);
    assert!(printed.contains("could be the team's or the player's"), "{printed}");
    assert!(
        import(&server, "teams", FILE, &["--kind", "party"])
            .contains("only teams of a lasting kind")
    );
}

#[test]
fn a_unique_name_goes_to_the_first_team_and_a_dry_run_says_so() {
    let server = Server::start();
    let key = server.game("arena");
    set_rules(&server, json!({"uniqueNames": true, "uniqueTags": true}));
    server.external(&key, "old").found("Larks", json!({}));
    let file = "team_id,player_id,rank,team_name,tag\n1,a,leader,Owls,O\n1,b,,,\n2,c,leader,owls,\n\
                3,d,leader,Wrens,o\n4,e,leader,Larks,\n";
    let rejected = "0 unchanged, 3 rejected\nline 4: another team has this name\n\
                    line 5: another team has this tag\nline 6: another team has this name";
    for flags in [&["--dry-run"][..], &[]] {
        let printed = import(&server, "teams", file, flags);
        assert!(printed.contains(rejected), "{printed}");
    }
}
