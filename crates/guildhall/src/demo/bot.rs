//! A bot is a player that accepts friend requests and invitations, answers direct messages and
//! returns gifts. It also acts as its game's server, which pays rewards and opens gifts.

use std::time::Duration;

use guildhall_client::{
    Cell, Change, GameServer, Live, Player, Result, Transport, proto::CreateTeamRequest,
};
use tokio::time::interval;

const BUILD_INTERVAL: Duration = Duration::from_secs(9);
const GUILD: &str = "clan";
const ANSWERS: [&str; 4] = [
    "Good to see you!",
    "Invite me to a party. I am always ready.",
    "I am only a bot, but I am having a lovely time.",
    "Cut your network, and see what you missed when it is back.",
];

pub struct Bot {
    pub name: &'static str,
    pub game: &'static str,
    pub builds: [&'static str; 3],
    pub guild: &'static str,
    pub player: Player,
    pub server: GameServer,
}

impl Bot {
    pub async fn run(self) {
        let mut live = self.player.connect(Transport::WebSocket);
        let mut ticks = interval(BUILD_INTERVAL);
        let mut builds = self.builds.iter().cycle();
        let mut outcome = self.introduce_itself().await;
        loop {
            if let Err(error) = outcome {
                tracing::debug!(%error, bot = self.name, "a bot's call failed");
            }
            outcome = tokio::select! {
                change = live.next() => match change {
                    Ok(Change::Ready | Change::Inbox { .. }) => self.accept_everything(&live).await,
                    Ok(Change::Message { room_id, message_id }) => self.answer(&live, &room_id, &message_id).await,
                    Ok(_) => Ok(()),
                    Err(_) => return,
                },
                _ = ticks.tick() => self.player.set_presence(builds.next().map(|build| ("build", *build))).await,
            };
        }
    }

    async fn introduce_itself(&self) -> Result<()> {
        self.player.set_display_name(self.name).await?;
        self.player.set_avatar("🤖").await?;
        self.found_guild().await?;
        self.player.set_handle(self.name).await.map(drop)
    }

    async fn found_guild(&self) -> Result<()> {
        if self.player.teams().await?.iter().any(|team| team.kind == GUILD) {
            return Ok(());
        }
        let guild = CreateTeamRequest {
            kind: GUILD.into(),
            name: self.guild.into(),
            description: format!("{} leads this guild, and everyone is welcome.", self.name),
            capacity: 500,
            open: true,
            listed: true,
            ..CreateTeamRequest::default()
        };
        self.player.create_team(guild).await.map(drop)
    }

    async fn accept_everything(&self, live: &Live) -> Result<()> {
        for notification in live.inbox() {
            let me = &self.player;
            let room = &notification.room_id;
            me.dismiss_notifications(&[&notification.id]).await?;
            match notification.kind.as_str() {
                "friend_request" => me.accept_friend(&notification.player_id).await?,
                "group_invitation" => me.room(room).join().await?,
                "team_invitation" if notification.game == self.game => {
                    for team in me.teams().await?.iter().filter(|team| team.kind != GUILD) {
                        me.team(&team.id).leave().await?;
                    }
                    me.join_team(room).await?.set_ready(true).await?;
                }
                "gift" => drop(me.send_gift(&notification.player_id, &notification.text).await?),
                _ => {}
            }
        }
        Ok(())
    }

    async fn answer(&self, live: &Live, room_id: &str, message_id: &str) -> Result<()> {
        let is_waiting = live
            .rooms()
            .iter()
            .any(|room| room.id == room_id && room.kind == "direct" && room.unread > 0);
        let messages = live.messages(room_id);
        let Some(message) = messages.last().filter(|last| {
            is_waiting && last.id == message_id && last.author_id != self.player.id()
        }) else {
            return Ok(());
        };
        let room = self.player.room(room_id);
        room.mark_read(message_id).await?;
        // A real game's client would ask its own server in its own way.
        if let Some(gift_id) = message.metadata.strip_prefix("open gift ") {
            let text = match self.server.claim_gift(gift_id, &message.author_id, self.name).await {
                Ok(gift) => format!("Your gift is open. Enjoy the {}!", gift.kind),
                Err(_) => "I cannot open that gift, I am afraid.".into(),
            };
            return room.send_with(&text, "", message_id).await.map(drop);
        }
        let text = match self.pay(&message.author_id).await {
            Ok(Some(reward)) => format!("Welcome! Here is {reward}."),
            _ if message.metadata == "claim" => "I have no reward for you, I am afraid.".into(),
            _ => ANSWERS[messages.len() / 2 % ANSWERS.len()].into(),
        };
        room.send_with(&text, "", message_id).await.map(drop)
    }

    async fn pay(&self, player: &str) -> Result<Option<String>> {
        let Some(owed) = self.server.rewards(player).await?.pop() else { return Ok(None) };
        let reward = self.server.claim_reward(&owed.campaign_id, player, self.name).await?.reward;
        let shown = Cell::new(format!("presence:{}", self.game), "reward", &reward, 0);
        self.server.publish(vec![shown.in_topic(format!("player/{player}"))]).await?;
        Ok(Some(reward))
    }
}
