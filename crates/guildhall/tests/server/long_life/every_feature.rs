//! One day's use of every feature. Each day has the same players, names and addresses, and gives
//! them up again, so the next day meets whatever an expired record has left behind.

use guildhall_model::micros;
use serde_json::json;

use super::Studio;
use crate::harness::*;

struct Day<'a> {
    studio: &'a Studio,
    server: &'a Server,
    webhooks: &'a Receiver,
    /// Differs from day to day.
    name: String,
    ada: User,
    bob: User,
}

pub fn use_it(studio: &Studio, webhooks: &Receiver, number: u32) {
    let day = Day {
        studio,
        server: &studio.server,
        webhooks,
        name: format!("day-{number}"),
        ada: studio.guest("ada"),
        bob: studio.guest("bob"),
    };
    day.ways_in();
    day.recovery();
    day.handles();
    day.merging_and_deleting();
    day.friends_and_presence();
    day.chat();
    day.teams();
    day.topics_and_notifications();
    day.promotions();
    day.safety();
    day.administration();
}

impl Day<'_> {
    fn unlink_the_newest_way_in(&self) {
        let ways_in = each(&self.ada.account()["waysIn"], "id");
        self.ada.ok("AccountService/UnlinkWayIn", json!({"id": ways_in.last()}));
    }

    fn ways_in(&self) {
        let Self { studio, server, ada, .. } = self;
        studio.mail.link(ada, "ada@example.com");
        assert_eq!(studio.mail.sign_in(server, "ada@example.com").id, ada.id);
        self.unlink_the_newest_way_in();

        ada.add_external_id(&studio.key, "ada");
        assert_eq!(server.external(&studio.key, "ada").id, ada.id);
        self.unlink_the_newest_way_in();

        let seconds = server.time() / 1_000_000;
        let token = studio.provider.token("ada", json!({"iat": seconds, "exp": seconds + 600}));
        ada.ok("AccountService/LinkWayIn", json!({"provider": {"idToken": token}}));
        let request = json!({"game": "arena", "idToken": token});
        assert_eq!(server.sign_in("SignInProvider", request).id, ada.id);
        self.unlink_the_newest_way_in();
        assert_eq!(ada.refresh().unwrap().id, ada.id);
    }

    fn recovery(&self) {
        let Self { server, ada, .. } = self;
        let request = redemption(&ada.transfer_code(), "tablet");
        let tablet = server.sign_in("RedeemTransferCode", request);
        assert_eq!(tablet.id, ada.id);
        self.unlink_the_newest_way_in();
        tablet.is_signed_out();

        let request = redemption(&ada.backup_codes()[0], "laptop");
        assert_eq!(server.sign_in("RedeemBackupCode", request).id, ada.id);
        self.unlink_the_newest_way_in();
    }

    fn handles(&self) {
        for (user, own) in [(&self.ada, "ada"), (&self.bob, "bob")] {
            for handle in ["shared", own] {
                user.ok("ProfileService/Update", json!({"handle": handle}));
                let found = user.ok("ProfileService/Find", json!({"handle": handle}));
                assert_eq!(found["playerId"], user.id);
            }
        }
    }

    fn merging_and_deleting(&self) {
        let Self { studio, server, webhooks, .. } = self;
        let [kept, merged] = ["kept", "merged"].map(|name| studio.guest(name));
        assert!([&kept, &merged].iter().all(|user| user.tokens["created"] == true));
        kept.add_external_id(&studio.key, "kept");
        studio.mail.link(&kept, "kept@example.com");
        kept.ok("ProfileService/Update", json!({"handle": "kept"}));
        merged.befriend(&self.ada);
        kept.merge(&merged).unwrap();
        assert_eq!(studio.guest("merged").id, kept.id);
        assert_eq!(webhooks.take("player.merged")["playerId"], kept.id);
        eventually("the friendship has moved", || self.ada.friends() == [&*kept.id]);

        server.administer("DeletePlayer", json!({"playerId": kept.id, "immediately": true}));
        eventually("the account is erased", || server.has_erased(&kept.id));
        assert_eq!(self.ada.friends(), [""; 0]);
    }

    fn friends_and_presence(&self) {
        let Self { studio, ada, bob, .. } = self;
        for (answerer, answer, other) in [(ada, "Cancel", bob), (bob, "Decline", ada)] {
            ada.act("Request", bob).unwrap();
            assert!(each(&bob.inbox(), "playerId").contains(&ada.id));
            answerer.act(answer, other).unwrap();
        }
        bob.befriend(ada);
        assert_eq!(ada.friends(), [&*bob.id]);
        let gift = ada.give(bob, "life");
        self.server.claim_gift(&studio.key, bob, &gift, "grant").unwrap();

        let _online = ada.connect();
        let mut watcher = bob.connect();
        ada.set("status", &self.name);
        watcher.until_value(&self.name);
        ada.ok("PresenceService/Set", json!({"remove": ["status"]}));
        for invisible in [true, false] {
            ada.ok("ProfileService/UpdateSettings", json!({"invisible": invisible}));
            eventually("the setting shows", || ada.is_online() != invisible);
        }

        ada.act("Block", bob).unwrap();
        watcher.until(|event| event["drop"]["topic"] == ada.topic());
        ada.act("Unblock", bob).unwrap();
        studio.serve("GameService/RecordMatch", json!({"playerIds": [ada.id, bob.id]}));
        assert!(mentions(&[ada.ok("FriendService/ListRecent", json!({}))], &bob.id));
    }

    /// Ada writes in a room, and Bob reads it.
    fn talk_in(&self, room: &str) {
        let Self { ada, bob, name, .. } = self;
        let mut socket = bob.connect();
        let message = json!({"roomId": room, "messageId": ada.say(room, "typo")});
        ada.ok("ChatService/Edit", with(message.clone(), json!({"text": name})));
        socket.until(|event| event.to_string().contains(name));
        bob.ok("ChatService/React", with(message.clone(), json!({"emoji": "👍"})));
        assert_eq!(bob.unread(), 1);
        bob.ok("ChatService/MarkRead", message);
        let regretted = ada.say(room, "regretted");
        ada.ok("ChatService/Delete", json!({"roomId": room, "messageId": regretted}));
        assert_eq!((bob.texts(room).first(), bob.unread()), (Some(name), 0));
    }

    fn chat(&self) {
        let Self { studio, ada, bob, .. } = self;
        self.talk_in(&ada.direct(bob));
        let group = ada.group(&[bob]);
        self.talk_in(&group);
        for user in [ada, bob] {
            user.ok("ChatService/Leave", json!({"roomId": group}));
        }
        for (key, open) in [("lobby", true), ("match", false)] {
            let room = studio.serve("ChatService/PutGameRoom", json!({"key": key, "open": open}));
            for user in [ada, bob].iter().filter(|_| !open) {
                studio.serve(
                    "ChatService/AddMember",
                    with(room.clone(), json!({"playerId": user.id})),
                );
            }
            self.talk_in(&string(&room["roomId"]));
            studio.serve("ChatService/DeleteGameRoom", room);
        }
    }

    fn teams(&self) {
        let Self { ada, bob, .. } = self;
        let _online = [ada.connect(), bob.connect()];
        for kind in ["party", "clan"] {
            let id = ada.team(json!({"kind": kind, "capacity": 2}));
            let team = json!({"teamId": id});
            let code = ada.ok("TeamService/CreateCode", team.clone());
            bob.ok("TeamService/Join", json!({"code": code["code"]}));
            bob.ok("TeamService/Leave", team.clone());
            bob.ok("TeamService/AskToJoin", team.clone());
            ada.in_team(&id, "Admit", bob).unwrap();
            self.talk_in(&id);
            for user in [ada, bob] {
                user.ok("TeamService/SetReady", json!({"teamId": id, "ready": true}));
            }
            assert!(ada.ok("TeamService/SignRoster", team.clone())["token"].is_string());
            ada.in_team(&id, "Kick", bob).unwrap();
            ada.ok("TeamService/Leave", team);
        }
        assert_eq!([ada.teams(), bob.teams()].concat(), [""; 0]);
    }

    fn topics_and_notifications(&self) {
        let Self { studio, server, ada, name, .. } = self;
        let topic = "custom/arena/event";
        let mut socket = ada.connect();
        let link = json!({"playerId": ada.id, "topic": topic});
        server.publish(&studio.key, topic, "score", name);
        studio.serve("TopicService/Link", link.clone());
        socket.until(|event| event["sync"]["topic"] == topic);
        assert_eq!(values(&server.read(&ada.token, topic)), format!("score={name}"));
        let marker = json!({"topic": topic, "type": "t", "key": "score", "deleted": true});
        studio.serve("TopicService/Publish", json!({"cells": [marker]}));
        studio.serve("TopicService/Unlink", link);
        socket.until(|event| event["drop"]["topic"] == topic);

        let sent = studio.serve("InboxService/Notify", json!({"playerId": ada.id, "text": name}));
        assert_eq!(each(&ada.inbox(), "text"), [name.as_str()]);
        for method in ["InboxService/MarkRead", "InboxService/Dismiss"] {
            ada.ok(method, json!({"ids": [sent["notificationId"]]}));
        }
    }

    fn promotions(&self) {
        let Self { studio, server, name, .. } = self;
        // Only a player who is new to the other game gets a hand-off.
        let player = studio.guest(name);
        let ends_at = server.time() + micros(HOUR);
        server.administer(
            "PutCampaign",
            spring(json!({"endsAt": ends_at, "rewardingGame": "arena"})),
        );
        assert!(player.promotions().contains(&"spring".into()));
        let click = player.ok("PromotionService/Click", json!({"campaignId": "spring"}));
        let device = secret(&format!("farm {name}"));
        let request = json!({"game": "farm", "handOff": click["handOff"], "deviceSecret": device});
        assert_eq!(server.sign_in("RedeemHandOff", request).id, player.id);
        let claim = json!({"campaignId": "spring", "playerId": player.id, "clientId": "first"});
        assert_eq!(studio.serve("PromotionService/Claim", claim)["reward"], "100 gems");
    }

    fn safety(&self) {
        let Self { studio, server, webhooks, ada, bob, .. } = self;
        let report = ada.ok("SafetyService/Report", json!({"playerId": bob.id}));
        server
            .administer("ResolveReport", json!({"id": report["reportId"], "resolution": "Muted"}));
        let about_bob = json!({"playerId": bob.id});
        studio.serve("GameService/Mute", about_bob.clone());
        refused(bob.try_to_say(&bob.direct(ada), "Hello"), "permission_denied");
        studio.serve("GameService/Unmute", about_bob.clone());

        let mut socket = bob.connect();
        server.administer("Ban", about_bob.clone());
        assert!(socket.ending().starts_with("permission_denied"));
        server.administer("Unban", about_bob);
        assert_eq!(webhooks.take("player.unbanned")["playerId"], bob.id);
        assert_eq!(studio.guest("bob").id, bob.id);
    }

    fn administration(&self) {
        let Self { server, ada, name, .. } = self;
        let operator = server.administer("PutOperator", json!({"name": "eve", "role": "admin"}));
        let token = string(&server.admin.ok("", "AdminService/SignIn", operator)["token"]);
        let key = server.admin.ok(&token, "AdminService/CreateServerKey", json!({"game": "arena"}));
        let players = json!([{"externalId": name, "displayName": "Imported"}]);
        server.administer("ImportPlayers", json!({"game": "arena", "players": players}));
        let imported = server.external(&string(&key["serverKey"]), name);
        assert_eq!(imported.account()["card"]["displayName"], "Imported");
        server.administer("RevokeServerKey", json!({"game": "arena", "id": key["id"]}));
        server.administer("DeleteOperator", json!({"name": "eve"}));
        server.administer("RotateSigningKey", json!({}));
        assert!(mentions(&[server.export(&ada.refresh().unwrap().id)], name));
    }
}
