//! Guilds: finding one, running one, and large ones.

mod finding;
mod importing;
mod large;
mod running;
mod swapping;

use serde_json::{Value, json};

use crate::harness::*;

const ROLE_NEEDED: &str = "permission_denied: this needs the role";

/// Sets the rules of arena's clans.
fn set_rules(server: &Server, rules: Value) {
    server.configure(json!({"teamRules": [with(rules, json!({"kind": "clan"}))]}));
}

/// Imports one clan for each of `teams`, which are their cards and their members' ids. The first leads.
fn import_clans(server: &Server, teams: impl IntoIterator<Item = (Value, Vec<String>)>) {
    let team = |(mut card, members): (Value, Vec<String>)| {
        let numbers = card.as_object_mut().unwrap().remove("numbers");
        let member =
            |(index, id)| json!({"externalId": id, "rank": if index == 0 { "leader" } else { "" }});
        let rows = Vec::from_iter(members.iter().enumerate().map(member));
        json!({"externalId": members[0], "team": card, "numbers": numbers, "members": rows})
    };
    for teams in Vec::from_iter(teams.into_iter().map(team)).chunks(100) {
        let reply = server.administer("ImportTeams", json!({"game": "arena", "teams": teams}));
        assert!(reply["rejected"].is_null() && reply["unchanged"].is_null(), "{reply}");
    }
}

/// Returns the rows and the bytes that `step` reads from the store and writes to it. It is the least of
/// some tries, since the server also has work of its own. `undo` comes after each.
fn cost(server: &Server, step: impl Fn(), undo: impl Fn()) -> [f64; 2] {
    let totals =
        || ["rows", "bytes"].map(|it| server.metric_sum(&format!("guildhall_store_{it}_total")));
    let mut least = [f64::MAX; 2];
    for _ in 0..7 {
        let before = totals();
        step();
        let after = totals();
        least = [0, 1].map(|index| least[index].min(after[index] - before[index]));
        undo();
    }
    least
}

impl User {
    /// Creates an open, listed clan.
    fn found(&self, name: &str, changes: Value) -> String {
        let clan =
            json!({"kind": "clan", "name": name, "capacity": 50, "open": true, "listed": true});
        self.team(with(clan, changes))
    }

    fn clan_with(&self, others: &[&User]) -> String {
        let id = self.found("Owls", json!({}));
        others.iter().for_each(|other| drop(other.join(&id).unwrap()));
        id
    }

    /// A call of `TeamService` about a team.
    fn on_team(&self, team: &str, action: &str, request: Value) -> Result<Value, String> {
        self.call(&format!("TeamService/{action}"), with(request, json!({"teamId": team})))
    }

    fn give_rank(&self, team: &str, other: &User, rank: &str) -> Result<Value, String> {
        self.on_team(team, "SetRole", json!({"playerId": other.id, "role": rank}))
    }

    #[track_caller]
    fn view(&self, team: &str) -> Value {
        self.on_team(team, "Get", json!({})).unwrap()
    }
}
