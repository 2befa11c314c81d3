//! A workload for four players, which runs while faults occur. Three of them are friends. Two of
//! these chat directly and in a group, and the third turns invisible at times. The fourth player
//! gets banned.

use std::{sync::Arc, time::Duration};

use guildhall_client::{
    Endpoint, GameServer, Player, Reason, Result, proto::UpdateSettingsRequest,
};
use guildhall_model::{
    Topic, micros,
    names::{HIDDEN_PREFIX, ROOM, presence_type},
};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::{
    cluster::DAY,
    observer::Observer,
    promises::record,
    teams::{keys, send_and_check},
    workload::{GAME, call, expect_refusal, retry_until_answered},
    world::World,
};

const BANNED: &str = "permission_denied: this account is banned";
const NOT_A_MEMBER: &str = "permission_denied: you are in no room or team";
/// Every node sees a change to an account within this time.
const ACCOUNT_DELAY: Duration = Duration::from_secs(1);

pub struct FriendGroup {
    /// The first player is a friend of the other two, and leads the group. The last player turns
    /// invisible at times.
    pub friends: [Player; 3],
    group: String,
    server: GameServer,
    cheater: Player,
    cheaters_stream: Observer,
    /// The number in the invisible player's last presence write. `None` means that there was no
    /// write, or that its outcome is uncertain.
    last_set: Mutex<Option<u32>>,
}

impl FriendGroup {
    pub async fn set_up(
        world: &Arc<World>,
        endpoint: &Endpoint,
        server: GameServer,
    ) -> Result<Self> {
        let guest = async |name: &str| endpoint.sign_in_guest(GAME, &format!("{name:-<32}")).await;
        let friends = [guest("host").await?, guest("guest").await?, guest("hider").await?];
        for friend in &friends[1..] {
            friends[0].request_friend(friend.id()).await?;
            friend.accept_friend(friends[0].id()).await?;
        }
        let group = friends[0].create_group("Owls").await?.id().to_owned();
        let cheater = guest("cheater").await?;
        let cheaters_stream =
            Observer::connect(world, &cheater, cheater.id(), Some(Reason::Banned));
        Ok(Self { friends, group, server, cheater, cheaters_stream, last_set: Mutex::default() })
    }

    pub async fn play(&self, world: &World, until: Instant) {
        tokio::join!(biased; self.chat(world, until), self.run_group(world, until), self.hide(world, until));
    }

    async fn chat(&self, world: &World, until: Instant) {
        while Instant::now() < until {
            sleep(world.millis(0..5000)).await;
            let side = world.below(2);
            let player = &self.friends[side];
            let other = &self.friends[1 - side];
            let Ok(room) = player.open_direct(other.id()).await else { continue };
            drop(call(world, format!("{} types", player.id()), room.set_typing(true)).await);
            send_and_check(world, player, room.id()).await;
        }
    }

    /// Repeatedly adds the guest to the group and removes them. Each call is repeated until it is
    /// answered, so that the checks know who is in the group.
    async fn run_group(&self, world: &World, until: Instant) {
        let [host, guest, _] = &self.friends;
        let hosts = host.room(&self.group);
        let guests = guest.room(&self.group);
        let topics = [Topic::room(&self.group), Topic::chat(&self.group)];
        while Instant::now() < until {
            sleep(world.millis(0..6000)).await;
            world.history.lock().record_possible_grant(
                host.id(),
                &topics.each_ref().map(|topic| (guest.id(), topic)),
            );
            drop(
                retry_until_answered(world, "the guest is invited", || hosts.invite(guest.id()))
                    .await,
            );
            drop(retry_until_answered(world, "the guest joins", || guests.join()).await);
            send_and_check(world, guest, &self.group).await;

            sleep(world.millis(0..3000)).await;
            let started = Instant::now();
            let outcome = if world.chance(0.5) {
                retry_until_answered(world, "the guest is kicked", || hosts.kick(guest.id())).await
            } else {
                retry_until_answered(world, "the guest leaves", || guests.leave()).await
            };
            // The removal is certain only if there was no recent fault. An invitation and a join
            // have no timestamps, so an attempt that timed out may take effect later.
            if outcome.is_ok() && world.history.lock().is_fault_free_since(started) {
                for topic in &topics {
                    world.history.lock().record_revocation(host.id(), guest.id(), topic, started);
                }
                expect_refusal(world, "the guest reads", NOT_A_MEMBER, started, || {
                    guests.before("")
                })
                .await;
            }
            send_and_check(world, host, &self.group).await;
        }
    }

    async fn hide(&self, world: &World, until: Instant) {
        let player = &self.friends[2];
        while Instant::now() < until {
            sleep(world.millis(0..4000)).await;
            let is_invisible = world.chance(0.6);
            let started = Instant::now();
            let settings =
                UpdateSettingsRequest { invisible: Some(is_invisible), ..Default::default() };
            let what = format!("{} turns invisible: {is_invisible}", player.id());
            let is_certain = call(world, what, player.update_settings(settings)).await.is_ok();

            let wait = world.millis(0..2500);
            sleep(wait).await;
            let number = world.next_number();
            let set = player.set_presence([("hiding", number.to_string())]);
            let is_set =
                call(world, format!("{} sets hiding={number}", player.id()), set).await.is_ok();
            if !is_set {
                world.history.lock().failed_hidden_values.insert(format!("={number}"));
            }
            let is_ordered = world.history.lock().are_clocks_right_since(started);
            *self.last_set.lock() = (is_set && is_ordered).then_some(number);
            if is_certain
                && is_ordered
                && is_invisible
                && wait > ACCOUNT_DELAY
                && self.shown(world) == Some(number)
            {
                world.fail(format!("promise 4: {number} was shown while its player was invisible"));
            }
        }
    }

    fn shown(&self, world: &World) -> Option<u32> {
        let topic = Topic::player(self.friends[2].id());
        world.database.lock().cell(&topic, &presence_type(GAME), "hiding")?.value.parse().ok()
    }

    /// Bans the fourth player for a day.
    pub async fn ban(&self, world: &World) {
        sleep(world.millis(0..25_000)).await;
        let id = self.cheater.id();
        let started = Instant::now();
        let end = world.now() + micros(DAY);
        let ban = || self.server.ban(id, Some(end), "cheating");
        if let Err(error) = retry_until_answered(world, "the ban", ban).await {
            return world.fail(format!("the ban failed: {error}"));
        }
        world.history.lock().record_revocation(GAME, id, &Topic::game(GAME), started);
        world.history.lock().webhooks_expected.push(("player.banned", id.into()));
        sleep(ACCOUNT_DELAY).await;
        expect_refusal(world, "a banned player's call", BANNED, started, || self.cheater.rooms())
            .await;
    }

    /// Checks that the banned player can make calls again. It runs days after the ban.
    pub async fn check_ban_has_ended(&self, world: &World) {
        if let Err(error) =
            retry_until_answered(world, "a call after the ban", || self.cheater.rooms()).await
        {
            world.fail(format!("a call after the ban's end failed: {error}"));
        }
    }

    pub fn check_at_rest(&self, world: &World) -> Result<(), String> {
        if self.cheaters_stream.ending() != Some(Reason::Banned) {
            return Err("promise 4: a banned player's stream has not ended as banned".into());
        }
        let shown = self.shown(world);
        let database = world.database.lock();
        let [_, guest, hider] = self.friends.each_ref().map(Player::id);
        let is_member =
            record(&database, &format!("roster/{}", self.group))["members"][guest].is_object();
        if is_member != keys(&database, &Topic::home(guest), ROOM).contains(&self.group) {
            return Err(format!("promise 5: the listing of {guest} disagrees with the group"));
        }

        let account = record(&database, &format!("account/{hider}"));
        let is_invisible = account["settings"]["invisible"]["value"] == "true";
        let hidden_type = format!("{HIDDEN_PREFIX}{}", presence_type(GAME));
        let hidden = database.cell(&Topic::home(hider), &hidden_type, "hiding");
        let hidden = hidden.and_then(|cell| cell.value.strip_prefix('=')?.parse().ok());
        let newest = if is_invisible { shown.max(hidden) } else { shown };
        if newest < *self.last_set.lock() && world.history.lock().are_jobs_on_time() {
            return Err(format!("promise 1: {hider} shows {shown:?} and hides {hidden:?}"));
        }
        Ok(())
    }
}
