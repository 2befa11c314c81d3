//! What is made on the first day, is never touched again, and must remain for ever.

use serde_json::json;

use super::Studio;
use crate::harness::*;

pub struct Lasting {
    /// Of the players `elder`, `friend`, `pest` and `asker`.
    ids: [String; 4],
    clan: String,
    group: String,
}

const NAMES: [&str; 4] = ["elder", "friend", "pest", "asker"];

impl Lasting {
    pub fn make(studio: &Studio) -> Self {
        let players = NAMES.map(|name| studio.guest(name));
        let [elder, friend, pest, asker] = &players;
        elder.ok("ProfileService/Update", json!({"handle": "elder", "displayName": "Elder"}));
        elder.add_external_id(&studio.key, "elder");
        studio.mail.link(elder, "elder@example.com");
        elder.backup_codes();
        elder.set("level", "11");
        elder.befriend(friend);
        elder.act("Block", pest).unwrap();
        asker.act("Request", elder).unwrap();
        let clan = elder.team(json!({"kind": "clan", "capacity": 9, "open": true}));
        friend.join(&clan).unwrap();
        elder.ok("TeamService/SetValues", json!({"teamId": clan, "values": {"motd": "Hello"}}));
        let group = elder.group(&[friend]);
        studio.server.publish(&studio.key, "custom/arena/news", "motd", "Welcome");
        studio.serve(
            "TopicService/Link",
            json!({"playerId": elder.id, "topic": "custom/arena/news"}),
        );
        studio.server.administer("Ban", json!({"playerId": pest.id, "game": "farm"}));
        Self { ids: players.map(|player| player.id), clan, group }
    }

    pub fn check(&self, studio: &Studio) {
        let server = &studio.server;
        let players = NAMES.map(|name| studio.guest(name));
        assert_eq!(players.each_ref().map(|player| player.id.clone()), self.ids);
        let [elder, friend, pest, asker] = &players;
        assert_eq!(server.external(&studio.key, "elder").id, elder.id);
        assert_eq!(studio.mail.sign_in(server, "elder@example.com").id, elder.id);
        assert_eq!(elder.account()["backupCodesLeft"], 10);
        assert_eq!(
            friend.ok("ProfileService/Find", json!({"handle": "elder"}))["displayName"],
            "Elder"
        );
        friend.refuses("ProfileService/Update", json!({"handle": "elder"}), "already_exists");

        let related = |relation: &str| {
            let list = elder.ok("FriendService/List", json!({"relation": relation}));
            each(&list["friends"], "playerId").concat()
        };
        assert_eq!(
            ["friend", "blocked", "received"].map(related),
            [&*friend.id, &pest.id, &asker.id]
        );
        friend.hello().until_value("11");
        elder.hello().until_value("Welcome");

        let clan = friend.ok("TeamService/Get", json!({"teamId": self.clan}));
        assert_eq!([&clan["leaderId"], &clan["values"]["motd"]], [&*elder.id, "Hello"]);
        let members = friend.ok("ChatService/ListMembers", json!({"roomId": self.group}));
        assert_eq!(each(&members["members"], "playerId").len(), 2);
        let request = json!({"game": "farm", "deviceSecret": secret("pest")});
        refused(server.call("", "AccountService/SignInGuest", request), "permission_denied");
    }
}
