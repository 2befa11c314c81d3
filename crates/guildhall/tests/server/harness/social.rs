//! Shorthands for rooms, teams, the inbox, gifts and campaigns.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Server, User, each, now, string};

pub const NOT_A_MEMBER: &str = "permission_denied: you are in no room or team";
pub const NOT_OPEN: &str = "permission_denied: no team or group with this id is open to you";
pub const UNREACHABLE: &str = "permission_denied: this player does not take messages";

/// The server key of a new game `arena`, and guests named `0`, `1` and so on.
pub fn game_with_players<const N: usize>(server: &Server) -> (String, [User; N]) {
    (server.game("arena"), std::array::from_fn(|index| server.guest("arena", &index.to_string())))
}

pub fn players<const N: usize>(server: &Server) -> [User; N] {
    game_with_players(server).1
}

pub fn with(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

/// A campaign in `arena` for `farm`.
pub fn spring(changes: Value) -> Value {
    let campaign = json!({
        "id": "spring", "game": "arena", "advertisedGame": "farm", "endsAt": now() + 3_600_000_000,
        "link": "farm://open?h={handOff}", "reward": "100 gems",
    });
    with(campaign, changes)
}

impl Server {
    /// Replaces the settings of `arena`.
    pub fn configure(&self, settings: Value) {
        self.administer("PutGameSettings", with(settings, json!({"game": "arena"})));
    }

    /// Signs a guest in to `farm`, makes them a tester of `arena`, and signs them in there.
    pub fn tester(&self, name: &str) -> User {
        self.administer(
            "AddTester",
            json!({"game": "arena", "playerId": self.guest("farm", name).id}),
        );
        self.guest("arena", name)
    }

    pub fn claim_gift(
        &self,
        key: &str,
        user: &User,
        gift: &str,
        grant: &str,
    ) -> Result<Value, String> {
        self.call(
            key,
            "GiftService/Claim",
            json!({"playerId": user.id, "giftId": gift, "clientId": grant}),
        )
    }

    /// How many cells and records that mention any of `ids` are written by `step`.
    pub fn writes_about(&mut self, ids: &[&str], step: impl FnOnce(&Self)) -> usize {
        let before = BTreeSet::from_iter(self.scan_store());
        self.run();
        step(self);
        let after = self.scan_store();
        self.run();
        let written = after.iter().filter(|line| !before.contains(*line));
        written.filter(|line| ids.iter().any(|id| line.contains(id))).count()
    }
}

impl User {
    #[track_caller]
    pub fn direct(&self, other: &User) -> String {
        string(&self.ok("ChatService/OpenDirect", json!({"playerId": other.id}))["roomId"])
    }

    pub fn group(&self, others: &[&User]) -> String {
        let id = string(&self.ok("ChatService/CreateGroup", json!({"name": "Owls"}))["roomId"]);
        for other in others {
            self.ok("ChatService/Invite", json!({"roomId": id, "playerId": other.id}));
            other.ok("ChatService/Join", json!({"roomId": id}));
        }
        id
    }

    #[track_caller]
    pub fn team(&self, request: Value) -> String {
        string(&self.ok("TeamService/Create", request)["teamId"])
    }

    /// An open party of up to four.
    pub fn team_with(&self, others: &[&User]) -> String {
        let id = self.team(json!({"capacity": 4, "open": true}));
        others.iter().for_each(|other| drop(other.join(&id).unwrap()));
        id
    }

    pub fn join(&self, team: &str) -> Result<Value, String> {
        self.call("TeamService/Join", json!({"teamId": team}))
    }

    /// A call of `TeamService` about a player.
    pub fn in_team(&self, team: &str, action: &str, other: &User) -> Result<Value, String> {
        self.call(&format!("TeamService/{action}"), json!({"teamId": team, "playerId": other.id}))
    }

    #[track_caller]
    pub fn teammates(&self, team: &str) -> Vec<String> {
        each(&self.ok("TeamService/Get", json!({"teamId": team}))["members"], "playerId")
    }

    pub fn teams(&self) -> Vec<String> {
        each(&self.ok("TeamService/List", json!({}))["teams"], "id")
    }

    pub fn try_to_say(&self, room: &str, text: &str) -> Result<String, String> {
        let reply = self.call("ChatService/Send", json!({"roomId": room, "text": text}))?;
        Ok(string(&reply["messageId"]))
    }

    #[track_caller]
    pub fn say(&self, room: &str, text: &str) -> String {
        self.try_to_say(room, text).unwrap()
    }

    /// Newest first.
    #[track_caller]
    pub fn history(&self, room: &str) -> Value {
        let request = json!({"roomId": room});
        self.http.pages(&self.token, "ChatService/History", request, "messages").concat().into()
    }

    #[track_caller]
    pub fn texts(&self, room: &str) -> Vec<String> {
        each(&self.history(room), "text")
    }

    pub fn rooms(&self) -> Vec<Value> {
        self.http.pages(&self.token, "ChatService/ListRooms", json!({}), "rooms").concat()
    }

    pub fn unread(&self) -> u64 {
        self.rooms().iter().filter_map(|room| room["unread"].as_u64()).sum()
    }

    pub fn inbox(&self) -> Value {
        self.http
            .pages(&self.token, "InboxService/List", json!({}), "notifications")
            .concat()
            .into()
    }

    pub fn try_to_give(&self, other: &User, kind: &str) -> Result<String, String> {
        let sent = self.call("GiftService/Send", json!({"playerId": other.id, "kind": kind}))?;
        Ok(string(&sent["giftId"]))
    }

    #[track_caller]
    pub fn give(&self, other: &User, kind: &str) -> String {
        self.try_to_give(other, kind).unwrap()
    }

    pub fn gifts(&self) -> Value {
        self.http.pages(&self.token, "GiftService/List", json!({}), "gifts").concat().into()
    }

    pub fn promotions(&self) -> Vec<String> {
        each(&self.ok("PromotionService/List", json!({}))["campaigns"], "id")
    }
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(outcome: Result<T, String>, expected: &str) {
    let error = outcome.unwrap_err();
    assert!(error.starts_with(expected), "{error}");
}
