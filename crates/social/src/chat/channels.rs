//! A channel is a game's room that players join and leave themselves. If it has a capacity, it is split
//! into numbered instances, each of which is a room. Holds count the players in each.

use guildhall_core::prelude::*;
use guildhall_identity::text;

use super::{Chat, room_settings::checked_seconds};
use crate::rosters::{
    CHANNEL, Instance, Involved, Kind, Role, Roster, channel_seats_key, channels_topic, full,
    game_room_seat_id, instance_id, not_open,
};

const CHANNELS_PER_GAME_MAX: usize = 200;
/// Finding a free seat reads the count of each.
const INSTANCES_MAX: u32 = 1000;
/// A channel with more instances than this has their counts read at most once a second.
const INSTANCES_COUNTED_AFRESH_MAX: u32 = 8;
const COUNTS_AGE_MAX: Duration = Duration::from_secs(1);
const REPEAT_GUARD_SECONDS: u32 = 30;
const JOINS: Rate = Rate::new("channels joined by one player", 60, 200);

/// Gives an instance the name and the settings of the first. Its pinned messages are its own.
fn copy_settings(instance: &mut Roster, first: &Roster, number: u32) {
    let pinned_message_ids = std::mem::take(&mut instance.settings.pinned_message_ids);
    *instance = Roster {
        settings: RoomSettings { pinned_message_ids, ..first.settings.clone() },
        instance: first.instance.clone().map(|it| Instance { number, listing: None, ..it }),
        ..first.clone()
    };
}

impl Chat {
    pub(super) async fn put_channel(
        &self,
        GameServer { game, .. }: GameServer,
        request: PutChannelRequest,
    ) -> Result<RoomResponse> {
        let room_id = self.game_room_id(&game, &request.key)?;
        let channel = Channel {
            id: room_id.clone(),
            key: request.key,
            name: text::name("name", &request.name)?,
            language: text::language("language", &request.language)?,
            capacity: request.capacity,
            instances: 1,
        };
        let slow_mode_seconds = checked_seconds("slowModeSeconds", request.slow_mode_seconds)?;
        let repeat_guard_seconds = request.repeat_guard_seconds.unwrap_or(REPEAT_GUARD_SECONDS);
        let repeat_guard_seconds = checked_seconds("repeatGuardSeconds", repeat_guard_seconds)?;
        let channels = self.core.values::<Channel>(&channels_topic(&game), CHANNEL).await?;
        if channels.iter().filter(|other| other.id != room_id).count() >= CHANNELS_PER_GAME_MAX {
            bail!(resource_exhausted, "a game is limited to {CHANNELS_PER_GAME_MAX} channels");
        }

        let put = |room: &mut Roster| {
            let instances = room.channel().map_or(1, |old| old.instances);
            room.kind = Kind::GameRoom;
            room.game.clone_from(&game);
            room.name.clone_from(&channel.name);
            room.open = false;
            room.is_disbanded = false;
            room.capacity = channel.capacity as usize;
            room.settings.slow_mode_seconds = slow_mode_seconds;
            room.settings.repeat_guard_seconds = repeat_guard_seconds;
            room.instance = Some(Instance {
                channel: room_id.clone(),
                number: 1,
                frees_seats: request.frees_seats,
                listing: Some(Channel { instances, ..channel.clone() }),
            });
        };
        let first = self.rosters.edit(&room_id, &Involved::nobody(), put).await?;
        self.settings_cache.forget(&room_id);
        let count = first.channel().map_or(1, |channel| channel.instances);
        concurrently((2..=count).map(|number| self.write_instance(&room_id, &first, number)))
            .await?;
        Ok(RoomResponse { room_id })
    }

    async fn write_instance(&self, channel: &str, first: &Roster, number: u32) -> Result<()> {
        let id = instance_id(channel, number);
        self.rosters
            .edit(&id, &Involved::nobody(), |room| copy_settings(room, first, number))
            .await?;
        self.settings_cache.forget(&id);
        Ok(())
    }

    pub(super) async fn list_channels(
        &self,
        actor: Actor,
        _: ListChannelsRequest,
    ) -> Result<ListChannelsResponse> {
        let mut channels =
            self.core.values::<Channel>(&channels_topic(actor.game()), CHANNEL).await?;
        channels.sort_by(|one, other| one.key.cmp(&other.key));
        Ok(ListChannelsResponse { channels })
    }

    pub(super) async fn join_channel(
        &self,
        player: Player,
        JoinChannelRequest { channel_id, instance }: JoinChannelRequest,
    ) -> Result<JoinChannelResponse> {
        self.core.rates.spend(JOINS, &player.id)?;
        let first = self.rosters.get(&channel_id, &Involved::nobody()).await?;
        let channel =
            first.open_channel().filter(|_| first.game == player.game).ok_or_else(not_open)?;
        if instance > channel.instances {
            let max = channel.instances;
            bail!(
                invalid_argument,
                OutOfRange { field: "instance", min: 1, max: max },
                "instance must be from 1 to {max}"
            );
        }
        let seat_id = game_room_seat_id(&channel_id, &player.id);
        let involved = Involved::player(&player.id);
        let take_seat = |number: u32| {
            let (first, player, channel_id) = (&first, &player, &channel_id);
            move |seat: &mut Roster, now| {
                let room = instance_id(channel_id, number);
                let is_seated = seat.exists() && seat.instance.is_some();
                if is_seated && (instance == 0 || seat.listing("").id == room) {
                    return Ok(());
                }
                if seat.kicked.contains_key(&player.id) {
                    return Err(not_open());
                }
                seat.kind = Kind::GameRoomSeat { room };
                seat.game.clone_from(&first.game);
                let member = seat.members.entry(player.id.clone()).or_default();
                member.joined_at = now;
                // A moderator takes none of the counted seats, and keeps theirs offline.
                let is_counted = member.role == Role::Member;
                seat.capacity = if is_counted { first.capacity } else { 0 };
                seat.instance = first.instance.clone().map(|it| Instance {
                    number,
                    listing: None,
                    frees_seats: it.frees_seats && is_counted,
                    ..it
                });
                Ok(())
            }
        };
        let asker = (player.game.as_str(), player.id.as_str());
        self.rosters.ask_to_join(asker, &seat_id, &involved, take_seat(instance.max(1))).await?;

        let numbers = match instance {
            0 if channel.capacity > 0 => self.instances_with_room(channel).await?,
            _ => vec![instance.max(1)],
        };
        for number in numbers {
            self.open_instance(&channel_id, channel.instances, number).await?;
            match self
                .rosters
                .change_membership(&seat_id, &involved, &player.id, take_seat(number))
                .await
            {
                Err(error) if Reason::of(&error) == Some(Reason::Full) => continue,
                outcome => outcome?,
            }
            let room = self.rosters.get(&seat_id, &involved).await?.listing(&channel_id);
            // A deletion that has begun by now may have missed this seat, and an instance opened for it.
            if self.rosters.get(&channel_id, &Involved::nobody()).await?.open_channel().is_none() {
                self.delete_roster(&seat_id).await?;
                if number > 1 {
                    self.delete_with_members(&first.listing(&instance_id(&channel_id, number)))
                        .await?;
                }
                return Err(not_open());
            }
            return Ok(JoinChannelResponse { room_id: room.id, instance: room.instance });
        }
        Err(full(first.capacity))
    }

    /// Returns the numbers of the instances that seem to have a free seat, and then of those that do
    /// not exist yet.
    async fn instances_with_room(&self, channel: &Channel) -> Result<Vec<u32>> {
        let count = async |number| {
            self.core.holder_count(&channel_seats_key(&instance_id(&channel.id, number))).await
        };
        let is_small = channel.instances <= INSTANCES_COUNTED_AFRESH_MAX;
        let max_age = if is_small { Duration::ZERO } else { COUNTS_AGE_MAX };
        let load = concurrently((1..=channel.instances).map(count));
        let counts = self.seat_counts.get(&channel.id, max_age, load).await?;
        let has_room = |number: &u32| {
            counts.get(*number as usize - 1).is_none_or(|count| *count < channel.capacity as usize)
        };
        Ok((1..=INSTANCES_MAX).filter(has_room).collect())
    }

    /// Makes sure that an instance exists. The channel was last seen with `known` instances.
    async fn open_instance(&self, channel: &str, known: u32, number: u32) -> Result<()> {
        let id = instance_id(channel, number);
        // The count is raised first, so the call that raised it may have been cut off before this.
        if number == 1
            || number <= known && self.rosters.get(&id, &Involved::nobody()).await?.exists()
        {
            return Ok(());
        }
        let raise = |first: &mut Roster, _| {
            let listing = first.instance.as_mut().and_then(|instance| instance.listing.as_mut());
            let listing = listing.filter(|_| !first.is_disbanded).ok_or_else(not_open)?;
            listing.instances = listing.instances.max(number);
            Ok(())
        };
        let first = self.rosters.change(channel, &Involved::nobody(), raise).await?;
        self.write_instance(channel, &first, number).await
    }
}
