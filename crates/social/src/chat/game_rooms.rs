//! The rooms that a game's server runs, which may hold all its players. So each member has a roster
//! of their own, which is called their seat.

use guildhall_core::prelude::*;
use guildhall_identity::text;

use super::Chat;
use crate::rosters::{
    Instance, Involved, Kind, Level, Member, Roster, game_room_seat_id, instance_id, members_topic,
    not_a_member,
};

const OPEN_ROOMS_PER_GAME_MAX: usize = 20;

impl Chat {
    pub(super) fn game_room_id(&self, game: &str, key: &str) -> Result<String> {
        check_name("key", key)?;
        Ok(self.core.secret.derive(&["game room", game, key]))
    }

    pub(super) async fn put_game_room(
        &self,
        GameServer { game, .. }: GameServer,
        PutGameRoomRequest { key, name, open }: PutGameRoomRequest,
    ) -> Result<RoomResponse> {
        let room_id = self.game_room_id(&game, &key)?;
        let name = text::name("name", &name)?;
        let opened = self.core.values::<Room>(&Topic::game(&game), ROOM).await?;
        if open
            && opened.iter().filter(|room| room.id != room_id).count() >= OPEN_ROOMS_PER_GAME_MAX
        {
            bail!(resource_exhausted, "a game is limited to {OPEN_ROOMS_PER_GAME_MAX} open rooms");
        }
        let put = |room: &mut Roster, _| {
            if room.instance.is_some() {
                bail!(
                    failed_precondition,
                    "this key is a channel's; use PutChannel, or delete it first"
                );
            }
            room.kind = Kind::GameRoom;
            room.game.clone_from(&game);
            room.name.clone_from(&name);
            room.open = open;
            Ok(())
        };
        self.rosters.change(&room_id, &Involved::nobody(), put).await?;
        Ok(RoomResponse { room_id })
    }

    /// The first instance of a channel goes last, so that a call that fails half-way can be repeated.
    pub(super) async fn delete_game_room(
        &self,
        server: GameServer,
        RoomRequest { room_id }: RoomRequest,
    ) -> Result<()> {
        let room = self.rosters.get(&room_id, &Involved::nobody()).await?;
        if room.kind == Kind::Void {
            return Ok(());
        }
        check_owns(&server, &room)?;
        if room.instance.as_ref().is_some_and(|instance| instance.number > 1) {
            bail!(failed_precondition, "this is one instance of a channel; give the channel's id");
        }
        // From here on, no player joins the channel or opens another instance.
        let close = |room: &mut Roster| room.is_disbanded = room.channel().is_some();
        let room = self.rosters.edit(&room_id, &Involved::nobody(), close).await?;
        for number in (1..=room.channel().map_or(1, |channel| channel.instances)).rev() {
            self.delete_with_members(&room.listing(&instance_id(&room_id, number))).await?;
        }
        Ok(())
    }

    pub(super) async fn delete_roster(&self, id: &str) -> Result<()> {
        let make_void = |roster: &mut Roster| *roster = Roster::default();
        self.rosters.edit(id, &Involved::nobody(), make_void).await.map(drop)
    }

    pub(super) async fn delete_with_members(&self, room: &Room) -> Result<()> {
        let members = self.core.values::<proto::Member>(&members_topic(room), MEMBER).await?;
        let seats = members.iter().map(|member| game_room_seat_id(&room.id, &member.player_id));
        concurrently(seats.map(async |seat| self.delete_roster(&seat).await)).await?;
        // The same key gives the same room again, which must then be empty.
        self.core.wipe(Topic::chat(&room.id)).await?;
        self.delete_roster(&room.id).await?;
        self.settings_cache.forget(&room.id);
        Ok(())
    }

    pub(super) async fn add_member(
        &self,
        server: GameServer,
        request: RoomRoleRequest,
    ) -> Result<()> {
        let role = request.role.parse()?;
        let id = request.room_id;
        let room = self.rosters.get(&id, &Involved::nobody()).await?;
        check_owns(&server, &room)?;
        let player = self.accounts.id_in_game(&request.player_id, &server.game).await?;
        let add = |seat: &mut Roster, now| {
            // In a channel, such a player takes none of the counted seats, and keeps theirs offline.
            if seat.listing("").id != id || !seat.exists() {
                seat.kind = Kind::GameRoomSeat { room: id.clone() };
                seat.game.clone_from(&server.game);
                seat.members =
                    [(player.clone(), Member { joined_at: now, ..Member::default() })].into();
            }
            seat.capacity = 0;
            seat.instance = room.instance.clone().map(|it| Instance {
                listing: None,
                frees_seats: false,
                ..it
            });
            seat.members.values_mut().for_each(|member| member.role = role);
            Ok(())
        };
        let seat = game_room_seat_id(&id, &player);
        self.rosters.change_membership(&seat, &Involved::nobody(), &player, add).await
    }

    /// Returns the rank of a caller who is known to be in a game's room.
    pub(super) async fn level_in_game_room(&self, actor: &Actor, room: &str) -> Result<Level> {
        let Some(player) = actor.player() else { return Ok(Level::GAME_SERVER) };
        let seat = self.rosters.get(&game_room_seat_id(room, player), &Involved::nobody()).await?;
        Ok(seat.level(Some(player), actor.game()).unwrap_or(Level::LOWEST))
    }

    pub(super) async fn kick_from_game_room(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
    ) -> Result<()> {
        let level = self.level_in_game_room(actor, id).await?;
        let player = self.accounts.current_id(player).await?;
        if self.rosters.get(id, &Involved::nobody()).await?.open {
            bail!(
                failed_precondition,
                WrongKindOfRoom,
                "every player of the game is in an open room; mute the player instead"
            );
        }
        let seat = game_room_seat_id(id, &player);
        let kick = |seat: &mut Roster, now| seat.kick(&player, level, now);
        self.rosters.change_membership(&seat, &Involved::nobody(), &player, kick).await
    }

    pub(super) async fn leave_game_room(&self, player: &Player, id: &str) -> Result<()> {
        let seat_id = game_room_seat_id(id, &player.id);
        let seated_in = self.rosters.get(&seat_id, &Involved::nobody()).await?.listing(id);
        // The player may have moved to another instance. The channel's own id stands for them all.
        if seated_in.id != id && seated_in.channel_id != id {
            return Ok(());
        }
        self.rosters.leave(player, &seat_id).await
    }
}

fn check_owns(server: &GameServer, room: &Roster) -> Result<()> {
    if room.kind == Kind::GameRoom && room.game == server.game {
        Ok(())
    } else {
        Err(not_a_member())
    }
}
