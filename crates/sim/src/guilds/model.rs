//! A model of the guilds, which follows their records in the order in which the store took them. It
//! keeps its own list of members and ranks, and shares no rule with the server.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_client::Player;
use guildhall_model::{
    Topic,
    names::{LINK, MEMBER, ROOM},
    proto::Member,
};
use serde_json::Value;

use super::{CAPACITY, KIND};
use crate::{promises::record, store::Database, teams::keys, workload::GAME};

pub const RANKS: [(&str, &[&str]); 4] = [
    ("recruit", &[]),
    ("veteran", &["kick"]),
    ("elder", &["admit", "kick", "ban", "promote"]),
    ("chief", &[]),
];
const LEADER: usize = RANKS.len() - 1;

/// Each member's rank.
type Members = BTreeMap<String, usize>;

#[derive(Default)]
pub struct Model {
    guilds: BTreeMap<String, Members>,
    /// The guild and the id of each entry of an activity log that has been applied.
    applied: BTreeSet<(String, String)>,
    /// The seats that are kept for swaps, by guild and player.
    reserved: BTreeSet<(String, String)>,
    /// The players who have left a guild for a swap, and have not arrived yet.
    under_way: BTreeSet<String>,
    /// The players whose last reserved seat was taken away by a kick, a ban or a disbanding.
    turned_away: BTreeSet<String>,
    tried_to_disband: Vec<(String, String)>,
}

fn text<'a>(entry: &'a Value, field: &str) -> &'a str {
    entry[field].as_str().unwrap_or_default()
}

fn names(map: &Value) -> impl Iterator<Item = &String> {
    map.as_object().into_iter().flat_map(|map| map.keys())
}

fn rank_named(name: &str) -> usize {
    RANKS.iter().position(|(known, _)| *known == name).unwrap_or(usize::MAX)
}

/// Checks an entry of the activity log against the ranks from before its change.
fn check_allowed(entry: &Value, before: &Members) -> Result<(), String> {
    let actor = text(entry, "actorId");
    if actor.is_empty() {
        return Ok(());
    }
    let rank = *before.get(actor).ok_or(format!("{actor} acted without being a member"))?;
    let may = |permission| rank == LEADER || RANKS[rank].1.contains(&permission);
    let is_above = before.get(text(entry, "playerId")).is_none_or(|other| *other < rank);
    let is_allowed = match text(entry, "kind") {
        "joined" => may("admit"),
        "kicked" => may("kick") && is_above,
        "banned" => may("ban") && is_above,
        "unbanned" => may("ban"),
        "rank_changed" => {
            rank == LEADER || may("promote") && is_above && rank_named(text(entry, "rank")) < rank
        }
        "updated" => may("edit"),
        _ => false,
    };
    if is_allowed { Ok(()) } else { Err(format!("the {} {actor} did {entry}", RANKS[rank].0)) }
}

impl Model {
    pub fn new(tried_to_disband: Vec<(String, String)>) -> Self {
        Self { tried_to_disband, ..Self::default() }
    }

    pub fn apply(&mut self, id: &str, record: &Value) -> Result<(), String> {
        let before = self.guilds.get(id).cloned().unwrap_or_default();
        let is_disbanded = record["is_disbanded"] == true;
        let leader = before.iter().find(|(_, rank)| **rank == LEADER).map(|(player, _)| player);
        if is_disbanded
            && leader.is_some_and(|it| !self.tried_to_disband.contains(&(it.clone(), id.into())))
        {
            return Err("someone other than the leader has disbanded it".into());
        }
        for entry in record["activity"].as_array().into_iter().flatten() {
            if self.applied.insert((id.into(), text(entry, "id").into())) {
                check_allowed(entry, &before)?;
                self.apply_entry(id, entry, record)?;
            }
        }
        // A guild that ends logs nothing more.
        if is_disbanded {
            self.guilds.remove(id);
        } else if record["capacity"] == 0 {
            for player in self.guilds.remove(id).unwrap_or_default().into_keys() {
                self.note_leaving(&player)?;
            }
        }
        self.follow_reservations(id, record);
        let seats =
            self.guilds.get(id).map_or(0, Members::len) + names(&record["arriving"]).count();
        if seats > CAPACITY as usize { Err("it is over its capacity".into()) } else { Ok(()) }
    }

    fn apply_entry(&mut self, id: &str, entry: &Value, record: &Value) -> Result<(), String> {
        let player = text(entry, "playerId");
        let kind = text(entry, "kind");
        if ["founded", "joined"].contains(&kind) {
            if let Some((other, _)) = self.guilds.iter().find(|(_, it)| it.contains_key(player)) {
                return Err(format!("{player} joins while in {other}"));
            }
            self.under_way.remove(player);
        }
        let members = self.guilds.entry(id.into()).or_default();
        match kind {
            "founded" | "joined" if members.is_empty() => {
                members.insert(player.into(), LEADER);
            }
            "joined" if !record["banned"][player].is_null() => {
                return Err(format!("{player} is banned"));
            }
            "joined" => {
                members.insert(player.into(), 0);
            }
            "rank_changed" => {
                members.insert(player.into(), rank_named(text(entry, "rank")));
            }
            "kicked" | "banned" | "left" => {
                members.remove(player);
            }
            _ => {}
        }
        if kind == "left" { self.note_leaving(player) } else { Ok(()) }
    }

    /// These players never call `Leave`, so they leave only for a swap.
    fn note_leaving(&mut self, player: &str) -> Result<(), String> {
        if self.reserved.iter().any(|(_, other)| other == player) {
            self.under_way.insert(player.into());
        } else if !self.turned_away.contains(player) {
            return Err(format!("{player} has left without a seat elsewhere"));
        }
        Ok(())
    }

    fn follow_reservations(&mut self, id: &str, record: &Value) {
        let is_gone = |(guild, player): &(String, String)| {
            guild == id && record["arriving"][player].is_null()
        };
        for (_, player) in Vec::from_iter(self.reserved.extract_if(.., is_gone)) {
            let is_expelled = ["kicked", "banned"].iter().any(|it| !record[it][&player].is_null());
            if is_expelled || record["is_disbanded"] == true {
                self.under_way.remove(&player);
                self.turned_away.insert(player);
            }
        }
        for player in names(&record["arriving"]) {
            if self.reserved.insert((id.into(), player.clone())) {
                self.turned_away.remove(player);
            }
        }
    }

    /// Checks that no swap is unfinished, and that the cells show what the model has.
    pub fn check_at_rest(&self, database: &Database, players: &[Player]) -> Result<(), String> {
        if !self.reserved.is_empty() || !self.under_way.is_empty() {
            return Err(format!(
                "{:?} are stranded, and {:?} reserved",
                self.under_way, self.reserved
            ));
        }
        for id in BTreeSet::from_iter(database.guild_changes.iter().map(|(id, _)| id)) {
            let members = self.guilds.get(id).cloned().unwrap_or_default();
            let room = Topic::room(id);
            let shown = database.cells(&room).filter(|cell| cell.r#type == MEMBER);
            let shown = shown.filter_map(|cell| cell.parse::<Member>(0));
            let shown = Members::from_iter(shown.map(|it| (it.player_id, rank_named(&it.rank))));
            let stored = record(database, &format!("roster/{id}"));
            let archived = stored["archive"]["members"].as_u64().unwrap_or(0) as usize;
            let leaders = members.values().filter(|rank| **rank == LEADER).count();
            if shown != members
                || keys(database, &room, LINK).len() != members.len()
                || names(&stored["members"]).count() + archived != members.len()
                || leaders != members.len().min(1)
            {
                return Err(format!(
                    "{id} shows {shown:?}, should have {members:?}, and is {stored}"
                ));
            }
        }
        for player in players.iter().map(Player::id) {
            let listed = keys(database, &Topic::home(player), ROOM);
            let guilds = self.guilds.iter().filter(|(_, members)| members.contains_key(player));
            if !listed.iter().eq(guilds.map(|(id, _)| id)) {
                return Err(format!(
                    "{player} lists {listed:?}, and the guilds are {:?}",
                    self.guilds
                ));
            }
        }
        self.check_directory(database)
    }

    /// Checks that exactly the guilds with members can be found, each under one name.
    fn check_directory(&self, database: &Database) -> Result<(), String> {
        let entries = |list: &str| {
            let topic = Topic::trusted(format!("teams/{GAME}/{KIND}/{list}"));
            Vec::from_iter(database.cells(&topic).filter(|it| !it.deleted).map(|it| it.key.clone()))
        };
        for mut found in
            [entries("all"), entries("by///any"), [entries("words/o"), entries("words/g")].concat()]
        {
            found.sort();
            if !found.iter().eq(self.guilds.keys()) {
                return Err(format!(
                    "the directory has {found:?}, and the guilds are {:?}",
                    self.guilds
                ));
            }
        }
        Ok(())
    }
}
