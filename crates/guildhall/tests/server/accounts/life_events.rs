//! Random players use every feature. Then one is deleted and restored, one is banned, two are merged
//! and one is erased. After each of these, what the others see must have changed in just one way.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::harness::*;

const PLAYERS: usize = 6;
const STEPS: usize = 150;

/// All that one player sees of the others.
#[derive(Clone, Debug, Default, PartialEq)]
struct View {
    /// What each other player is to this one.
    relations: BTreeMap<String, String>,
    /// Each notification's id, with its kind and the player that it is from.
    inbox: BTreeMap<String, (String, String)>,
    /// Each waiting gift's id, with its sender.
    gifts: BTreeMap<String, String>,
    /// Each group and team, with the role of each member.
    rooms: BTreeMap<String, BTreeMap<String, String>>,
    /// The authors of the messages in those rooms.
    authors: BTreeSet<String>,
    recent_players: BTreeSet<String>,
}

fn pairs(list: &Value, key: &str, value: &str) -> BTreeMap<String, String> {
    each(list, key).into_iter().zip(each(list, value)).collect()
}

impl View {
    fn of(user: &User) -> Self {
        let mut view = Self { gifts: pairs(&user.gifts(), "id", "fromId"), ..Self::default() };
        for relation in ["friend", "sent", "received", "blocked"] {
            let list = user.ok("FriendService/List", json!({"relation": relation}));
            let others = each(&list["friends"], "playerId").into_iter();
            view.relations.extend(others.map(|other| (other, relation.into())));
        }
        let inbox = user.inbox();
        let contents = each(&inbox, "kind").into_iter().zip(each(&inbox, "playerId"));
        view.inbox = each(&inbox, "id").into_iter().zip(contents).collect();
        for room in user.rooms().iter().filter(|room| room["kind"] != "direct") {
            let id = string(&room["id"]);
            let members = user.ok("ChatService/ListMembers", json!({"roomId": id}));
            view.authors.extend(each(&user.history(&id), "authorId"));
            view.rooms.insert(id, pairs(&members["members"], "playerId", "role"));
        }
        let recent = user.ok("FriendService/ListRecent", json!({}));
        let recent = recent["players"].as_array().into_iter().flatten();
        view.recent_players = recent.map(|player| string(&player["card"]["playerId"])).collect();
        view
    }

    fn members(&self) -> BTreeMap<&String, BTreeSet<&String>> {
        self.rooms.iter().map(|(id, members)| (id, members.keys().collect())).collect()
    }

    fn kinds_from(&self, player: &str) -> BTreeSet<&str> {
        let from_player = self.inbox.values().filter(|(_, from)| from == player);
        from_player.map(|(kind, _)| kind.as_str()).collect()
    }

    /// These hold at all times.
    fn check_invariants(&self) {
        for members in self.rooms.values() {
            assert_eq!(members.values().filter(|role| *role == "leader").count(), 1, "{self:#?}");
        }
        for (other, relation) in &self.relations {
            let kinds = self.kinds_from(other);
            assert_eq!(kinds.contains("friend_request"), relation == "received", "{self:#?}");
            assert!(relation != "blocked" || kinds.is_empty(), "{self:#?}");
        }
        let shown_gifts = self.inbox.keys().filter_map(|id| id.strip_prefix("gift/"));
        assert!(shown_gifts.eq(self.gifts.keys()), "{self:#?}");
    }
}

struct Town {
    server: Server,
    key: String,
    /// Each player's name, and their present sign-in.
    players: BTreeMap<String, User>,
    rooms: Vec<String>,
    teams: Vec<String>,
    random: u64,
}

impl Town {
    /// Returns a number below `bound`, by SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn anyone(&mut self) -> (String, User) {
        let index = self.below(self.players.len());
        let (name, user) = self.players.iter().nth(index).unwrap();
        (name.clone(), user.clone())
    }

    /// Makes a random call. The rules may refuse it, but nothing else may go wrong.
    fn step(&mut self) {
        let (_, user) = self.anyone();
        let (_, other) = self.anyone();
        let room_index = self.below(self.rooms.len().max(1));
        let team_index = self.below(self.teams.len().max(1));
        let room = self.rooms.get(room_index).map_or("none", String::as_str);
        let team = self.teams.get(team_index).map_or("none", String::as_str);
        let request = json!({"playerId": other.id, "roomId": room, "teamId": team});
        let call = |method, changes| user.call(method, with(request.clone(), changes));
        let outcome = match self.below(28) {
            0..=5 => call("FriendService/Request", json!({})),
            6 => call(["FriendService/Block", "FriendService/Remove"][self.below(2)], json!({})),
            7 => call("FriendService/Unblock", json!({})),
            8..=11 => call("GiftService/Send", json!({"kind": self.below(3).to_string()})),
            12 => Ok(json!(self.rooms.push(user.group(&[])))),
            13 => call("TeamService/Create", json!({"kind": "clan", "capacity": 4, "open": true}))
                .inspect(|created| self.teams.push(string(&created["teamId"]))),
            14..=17 => self.invite_and_perhaps_join(&other, room_index),
            18..=19 => user.call("TeamService/Join", json!({"teamId": request["teamId"]})),
            20 => call("TeamService/AskToJoin", json!({})),
            21 => call("TeamService/Invite", json!({})),
            22 => call("ChatService/SetRole", json!({"role": "moderator"})),
            23..=24 => call("ChatService/Send", json!({"text": "Hello"})),
            25 => call("ChatService/OpenDirect", json!({}))
                .and_then(|room| user.call("ChatService/Send", with(room, json!({"text": "Hi"})))),
            26 => call("SafetyService/Report", json!({"roomId": ""})),
            _ => self.server.call(
                &self.key,
                "GameService/RecordMatch",
                json!({"playerIds": [user.id, other.id]}),
            ),
        };
        if let Err(error) = outcome {
            let refusals = [
                "permission_denied",
                "failed_precondition",
                "already_exists",
                "resource_exhausted",
            ];
            let is_about_self = error.contains("your own") || error.contains("yourself");
            assert!(
                is_about_self || refusals.iter().any(|code| error.starts_with(code)),
                "{error}"
            );
        }
    }

    fn invite_and_perhaps_join(&mut self, guest: &User, room: usize) -> Result<Value, String> {
        let request = json!({"roomId": self.rooms.get(room).map_or("none", String::as_str), "playerId": guest.id});
        let mut invitations =
            self.players.values().map(|host| host.call("ChatService/Invite", request.clone()));
        if invitations.any(|outcome| outcome.is_ok()) && self.below(3) > 0 {
            return guest.call("ChatService/Join", request);
        }
        Ok(Value::Null)
    }

    /// Returns what each player sees, by their id.
    fn views(&self) -> BTreeMap<String, View> {
        let views = race(self.players.values().map(|user| || (user.id.clone(), View::of(user))));
        views.iter().for_each(|(_, view)| view.check_invariants());
        views.into_iter().collect()
    }

    fn delete_and_restore(&mut self) {
        let (name, player) = self.anyone();
        let before = self.views();
        let as_of = self.server.time();
        self.server.administer("DeletePlayer", json!({"playerId": player.id}));
        self.players.remove(&name);
        for (id, view) in self.views() {
            let mut expected = before[&id].clone();
            expected
                .relations
                .retain(|other, relation| *other != player.id || relation != "received");
            expected.gifts.retain(|_, from| *from != player.id);
            expected.rooms.values_mut().for_each(|members| drop(members.remove(&player.id)));
            expected.recent_players.remove(&player.id);
            assert_eq!(view.kinds_from(&player.id), BTreeSet::new());
            assert_eq!((&view.relations, &view.gifts), (&expected.relations, &expected.gifts));
            assert_eq!(
                (view.members(), &view.recent_players),
                (expected.members(), &expected.recent_players)
            );
        }

        self.server.administer("RestorePlayer", json!({"playerId": player.id, "asOf": as_of}));
        self.players.insert(name.clone(), self.server.guest("arena", &name));
        for (id, view) in self.views() {
            let old = &before[&id];
            assert_eq!((&view.rooms, &view.recent_players), (&old.rooms, &old.recent_players));
            let lasts = |(_, relation): &(&String, &String)| {
                ["friend", "blocked"].contains(&relation.as_str())
            };
            assert!(view.relations.iter().filter(lasts).eq(old.relations.iter().filter(lasts)));
            assert!(id != player.id || view.gifts == old.gifts);
        }
    }

    fn ban_for_ever_and_unban(&mut self) {
        let (name, player) = self.anyone();
        let before = self.views();
        self.server.administer("Ban", json!({"playerId": player.id}));
        self.players.remove(&name);
        for (id, view) in self.views() {
            let old = &before[&id];
            assert_eq!((view.members(), &view.relations), (old.members(), &old.relations));
            assert!(
                view.rooms
                    .values()
                    .all(|members| members.get(&player.id).is_none_or(|role| role != "leader"))
            );
            assert!(view.kinds_from(&player.id).is_subset(&["friend_request", "gift"].into()));
        }
        self.server.administer("Unban", json!({"playerId": player.id}));
        self.players.insert(name.clone(), self.server.guest("arena", &name));
        assert_eq!(self.views()[&player.id].members(), before[&player.id].members());
    }

    fn merge(&mut self) {
        let before = self.views();
        let (name, merged) = self.anyone();
        self.players.remove(&name);
        let (_, kept) = self.anyone();
        kept.merge(&merged).unwrap();
        let after = self.views();
        let both = [&kept.id, &merged.id];
        let either_is = |player: &String, relation: &str| {
            both.iter()
                .any(|id| before[player].relations.get(*id).is_some_and(|old| old == relation))
        };
        let is_blocked = |player: &String| {
            let blocks = |id: &&String| {
                before[*id].relations.get(player).is_some_and(|old| old == "blocked")
            };
            either_is(player, "blocked") || both.iter().any(blocks)
        };
        for view in after.values() {
            // Messages keep the id that their author had.
            let without_authors = View { authors: BTreeSet::new(), ..view.clone() };
            assert!(!format!("{without_authors:?}").contains(&merged.id), "{view:#?}");
        }
        for (id, view) in after.iter().filter(|(id, _)| **id != kept.id) {
            let relation = view.relations.get(&kept.id).map_or("", String::as_str);
            assert_eq!(relation == "blocked", either_is(id, "blocked"));
            assert!(relation == "friend" || !either_is(id, "friend") || is_blocked(id));
            assert!(relation != "friend" || !is_blocked(id));
            let mut gifts = before[id].gifts.clone();
            gifts.retain(|_, from| !(both.contains(&&*from) && is_blocked(id)));
            assert!(view.gifts.keys().eq(gifts.keys()));
            assert!(view.rooms.keys().eq(before[id].rooms.keys()));
        }
        let mut gifts = BTreeMap::from_iter(both.iter().flat_map(|id| before[*id].gifts.clone()));
        gifts.retain(|_, from| !both.contains(&&*from) && !is_blocked(from));
        assert_eq!(after[&kept.id].gifts, gifts);
        // Of two clans, the kept account's stays.
        let has_clan = before[&kept.id].rooms.keys().any(|room| self.teams.contains(room));
        let moved =
            before[&merged.id].rooms.keys().filter(|room| !(has_clan && self.teams.contains(room)));
        let rooms = BTreeSet::from_iter(moved.chain(before[&kept.id].rooms.keys()));
        assert!(after[&kept.id].rooms.keys().eq(rooms));
    }

    fn erase(&mut self) {
        let before = self.views();
        let (name, player) = self.anyone();
        self.players.remove(&name);
        self.server.administer("DeletePlayer", json!({"playerId": player.id, "immediately": true}));
        eventually("the account is erased", || self.server.has_erased(&player.id));
        for (id, view) in self.views() {
            let mut expected = before[&id].clone();
            expected.relations.remove(&player.id);
            expected.rooms.values_mut().for_each(|members| drop(members.remove(&player.id)));
            assert!(!format!("{view:?}").contains(&player.id), "{view:#?}");
            assert_eq!(
                (view.members(), &view.relations),
                (expected.members(), &expected.relations)
            );
        }
    }
}

fn live(seed: u64) {
    println!("seed {seed}");
    let server = Server::with(&["--rate-limits", "off"]);
    let (key, players) = game_with_players::<PLAYERS>(&server);
    let players = (0..).map(|index: usize| index.to_string()).zip(players).collect();
    let mut town =
        Town { server, key, players, rooms: Vec::new(), teams: Vec::new(), random: seed };
    let is_busy = |view: &View| {
        !view.gifts.is_empty() && view.rooms.values().any(|members| members.len() > 1)
    };
    // Some seeds need longer until there is enough to see.
    eventually("the players are busy", || {
        (0..STEPS).for_each(|_| town.step());
        town.views().values().any(is_busy)
    });
    let mut events: Vec<fn(&mut Town)> =
        vec![Town::delete_and_restore, Town::ban_for_ever_and_unban, Town::merge, Town::erase];
    while !events.is_empty() {
        let event = events.remove(town.below(events.len()));
        event(&mut town);
        (0..STEPS / 10).for_each(|_| town.step());
    }
}

/// `GUILDHALL_TEST_SEEDS=100` tries more.
#[test]
fn each_life_event_changes_what_others_see_in_just_the_expected_way() {
    let seeds = std::env::var("GUILDHALL_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    (0..seeds).for_each(live);
}
