//! Webhooks, at a receiver that checks each signature with OpenSSL.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    process::Command,
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::harness::*;

#[derive(Default)]
struct Received {
    /// Each with its headers.
    requests: Vec<(BTreeMap<String, String>, String)>,
    is_down: bool,
}

struct Receiver {
    secret: String,
    received: Arc<Mutex<Received>>,
}

impl Receiver {
    fn of(server: &Server, game: &str) -> Self {
        let (listener, received) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Received>>::default());
        let (url, shared) =
            (format!("http://{}/hook", listener.local_addr().unwrap()), received.clone());
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (mut reader, mut body) = (BufReader::new(&socket), String::new());
                let head = reader
                    .by_ref()
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty());
                let header = |line: String| {
                    line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()))
                };
                let headers = BTreeMap::from_iter(head.filter_map(header));
                let Some(length) = headers.get("content-length") else { continue };
                drop(reader.take(length.parse().unwrap()).read_to_string(&mut body));
                let mut received = shared.lock();
                received.requests.push((headers, body));
                let status = if received.is_down { "500 Down" } else { "204 Taken" };
                drop(write!(&socket, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n"));
            }
        });
        Self { secret: server.runs(&["webhooks", "set", game, &url]), received }
    }

    /// Waits for one of this type.
    fn take(&self, r#type: &str) -> Value {
        let mut found = None;
        eventually(r#type, || {
            let is_wanted =
                |(_, body): &mut (_, String)| body.contains(&format!(r#""type":"{type}""#));
            found = self.received.lock().requests.extract_if(.., is_wanted).next();
            found.is_some()
        });
        let (headers, body) = found.unwrap();
        let signed = format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
        let sign = r#"key=$(printf %s "${1#whsec_}" | base64 -d | od -An -v -tx1 | tr -d ' \n')
            printf %s "$2" | openssl dgst -sha256 -mac HMAC -macopt hexkey:$key -binary | base64"#;
        let signature = succeeds(Command::new("sh").args(["-c", sign, "-", &self.secret, &signed]));
        assert_eq!(headers["webhook-signature"], format!("v1,{signature}"));
        serde_json::from_str(&body).unwrap()
    }

    fn is_empty(&self) -> bool {
        self.received.lock().requests.is_empty()
    }
}

#[test]
fn a_game_hears_of_its_own_players_bans_merges_reports_claims_and_deletions() {
    let server = Server::start();
    let ((key, [ada, bob, other]), _) = (game_with_players(&server), server.game("farm"));
    let [arena, farm] = ["arena", "farm"].map(|game| Receiver::of(&server, game));
    ada.add_external_id(&key, "her-id");
    let about_ada = |r#type| {
        let event = arena.take(r#type);
        assert_eq!(
            [&event["game"], &event["playerId"], &event["externalId"]],
            ["arena", &ada.id, "her-id"]
        );
        event
    };
    other.add_external_id(&key, "an id that goes to someone else");
    ada.ok(
        "AccountService/Merge",
        json!({"otherAccessToken": other.token, "keepExternalIds": {"arena": "her-id"}}),
    );
    assert_eq!(about_ada("player.merged")["otherPlayerId"], other.id);
    let report = bob.ok("SafetyService/Report", json!({"playerId": ada.id}));
    assert_eq!(about_ada("report.created")["reportId"], report["reportId"]);
    server.administer("Ban", json!({"playerId": ada.id, "reason": "cheating"}));
    assert_eq!(about_ada("player.banned")["ban"]["reason"], "cheating");
    server.administer("Unban", json!({"playerId": ada.id}));
    about_ada("player.unbanned");
    let before = now();
    server.administer("DeletePlayer", json!({"playerId": ada.id}));
    about_ada("player.deleted");
    server.administer(
        "RestorePlayer",
        json!({"playerId": ada.id, "asOf": before, "reason": "a slip"}),
    );
    about_ada("player.restored");
    server.administer("DeletePlayer", json!({"playerId": ada.id, "immediately": true}));
    about_ada("player.deleted");
    about_ada("player.erased");

    server.administer("PutCampaign", spring(json!({"rewardingGame": "arena"})));
    bob.ok("PromotionService/Click", json!({"campaignId": "spring"}));
    server.guest("farm", "1");
    server.ok(
        &key,
        "PromotionService/Claim",
        json!({"campaignId": "spring", "playerId": bob.id, "clientId": "1"}),
    );
    assert_eq!(arena.take("reward.claimed")["reward"], "100 gems");
    assert!(arena.is_empty() && farm.is_empty());
}

#[test]
fn only_an_offline_player_is_pushed_to_and_only_the_senders_game_sees_the_text() {
    let server = Server::start();
    let ([ada, away, online], _) = (players(&server), server.game("farm"));
    let (farmer, _socket) = (server.guest("farm", "farmer"), online.connect());
    let [arena, farm] = ["arena", "farm"].map(|game| Receiver::of(&server, game));
    for friend in [&online, &farmer, &away] {
        ada.befriend(friend);
        ada.say(&ada.direct(friend), "hello");
    }
    let (same_game, other_game) = (arena.take("message.sent"), farm.take("message.sent"));
    assert_eq!(
        [&same_game["playerId"], &same_game["otherPlayerId"], &same_game["text"]],
        [&away.id, &ada.id, "hello"]
    );
    assert!(other_game["playerId"] == farmer.id && other_game.get("text").is_none());

    let team = ada.team(json!({"capacity": 4}));
    for friend in [&online, &away] {
        ada.in_team(&team, "Invite", friend).unwrap();
    }
    let invitation = arena.take("invitation.sent");
    assert_eq!([&invitation["playerId"], &invitation["roomId"]], [&away.id, &team]);
    assert!(arena.is_empty() && farm.is_empty());
}

#[test]
fn an_event_is_tried_again_across_a_restart_unless_its_message_is_deleted_or_blocked() {
    let mut server = Server::start();
    let ([ada, bob, pest], receiver) = (players(&server), Receiver::of(&server, "arena"));
    receiver.received.lock().is_down = true;
    ada.befriend(&bob);
    let room = ada.direct(&bob);
    let regretted = ada.say(&room, "regretted");
    receiver.take("message.sent");
    ada.ok("ChatService/Delete", json!({"roomId": room, "messageId": regretted}));
    pest.befriend(&bob);
    pest.say(&pest.direct(&bob), "regretted too");
    bob.act("Block", &pest).unwrap();
    server.administer("Ban", json!({"playerId": ada.id}));
    let first = receiver.take("player.banned");
    assert_eq!(receiver.take("player.banned"), first);

    server.kill();
    *receiver.received.lock() = Received::default();
    server.run();
    assert_eq!(receiver.take("player.banned"), first);
    eventually("the queue is empty", || {
        let is_waiting =
            server.scan_store().iter().any(|line| line.starts_with("cell log/webhooks/"));
        server.run();
        let metrics = || {
            server
                .admin
                .agent
                .get(server.admin.url() + "/metrics")
                .call()
                .unwrap()
                .into_body()
                .read_to_string()
                .unwrap()
        };
        if is_waiting {
            eventually("a job is done", || {
                !metrics().contains(r#"kind="webhook",outcome="done"} 0"#)
            });
        }
        !is_waiting
    });
    assert!(receiver.received.lock().requests.iter().all(|(_, body)| !body.contains("regretted")));
}

#[test]
fn an_address_must_be_a_web_one_within_its_limit_and_its_secret_changes_only_when_asked() {
    let server = Server::start();
    server.game("arena");
    let put = |url: &str, new_secret: bool| {
        let request = json!({"game": "arena", "url": url, "newSecret": new_secret});
        server
            .admin
            .call(ADMIN_KEY, "AdminService/PutWebhook", request)
            .map(|hook| hook["secret"].clone())
    };
    let url = |bytes: usize| format!("{:x<bytes$}", "http://127.0.0.1:1/");
    refused(put("file:///etc/passwd", false), "invalid_argument: url must be like");
    assert!(put(&url(2001), false).unwrap_err().contains("2000"));
    let secret = put(&url(2000), false).unwrap();
    assert!(put(&url(30), false).unwrap() == secret && put(&url(30), true).unwrap() != secret);
    server.runs(&["webhooks", "remove", "arena"]);
    fails_with(&mut server.tool(&["webhooks", "show", "arena"]), "has no webhook");
}
