//! The rooms that a game's server runs, which may hold all its players. So each member has a roster
//! of their own, which is called their seat.

use guildhall_core::prelude::*;
use guildhall_identity::text;

use super::Chat;
use crate::rosters::{Kind, Member, Role, Roster, game_room_seat_id, members_topic, not_a_member};

const OPEN_ROOMS_PER_GAME_MAX: usize = 20;

impl Chat {
    pub(super) async fn put_game_room(
        &self,
        server: GameServer,
        request: PutGameRoomRequest,
    ) -> Result<RoomResponse> {
        let PutGameRoomRequest { key, name, open } = request;
        let game = server.game.clone();
        check_name("key", &key)?;
        let name = text::name("name", &name)?;
        let room_id = self.core.secret.derive(&["game room", &game, &key]);
        let opened = self.core.values::<Room>(&Topic::game(&game), ROOM).await?;
        if open
            && opened.iter().filter(|room| room.id != room_id).count() >= OPEN_ROOMS_PER_GAME_MAX
        {
            bail!(resource_exhausted, "a game is limited to {OPEN_ROOMS_PER_GAME_MAX} open rooms");
        }
        self.overwrite(
            room_id.clone(),
            Roster { kind: Kind::GameRoom, game, name, open, ..Roster::default() },
        )
        .await?;
        Ok(RoomResponse { room_id })
    }

    /// The members go first, so that a call that fails half-way can be repeated.
    pub(super) async fn delete_game_room(
        &self,
        server: GameServer,
        RoomRequest { room_id }: RoomRequest,
    ) -> Result<()> {
        let room = self.rosters.get(&room_id).await?;
        if room.kind == Kind::Void {
            return Ok(());
        }
        check_owns(&server, &room)?;
        let members = self
            .core
            .values::<proto::Member>(&members_topic(&room.listing(&room_id)), MEMBER)
            .await?;
        let seats = members.iter().map(|member| game_room_seat_id(&room_id, &member.player_id));
        concurrently(seats.map(|seat| self.overwrite(seat, Roster::default()))).await?;
        // The same key gives the same room again, which must then be empty.
        self.core.wipe(Topic::chat(&room_id)).await?;
        self.overwrite(room_id, Roster::default()).await
    }

    pub(super) async fn add_member(
        &self,
        server: GameServer,
        request: RoomRoleRequest,
    ) -> Result<()> {
        let role = request.role.parse()?;
        let room = request.room_id;
        check_owns(&server, &self.rosters.get(&room).await?)?;
        let player = self.accounts.id_in_game(&request.player_id, &server.game).await?;
        let add = |seat: &mut Roster, now| {
            seat.kind = Kind::GameRoomSeat { room: room.clone() };
            seat.game.clone_from(&server.game);
            let member = seat
                .members
                .entry(player.clone())
                .or_insert(Member { joined_at: now, ..Member::default() });
            member.role = role;
            Ok(())
        };
        self.rosters.change_membership(&game_room_seat_id(&room, &player), &player, add).await
    }

    /// Returns the role of a caller who is known to be in a game's room.
    pub(super) async fn role_in_game_room(&self, actor: &Actor, room: &str) -> Result<Role> {
        let Some(player) = actor.player() else { return Ok(Role::GameServer) };
        let seat = self.rosters.get(&game_room_seat_id(room, player)).await?;
        Ok(seat.role(Some(player), actor.game()).unwrap_or_default())
    }

    pub(super) async fn kick_from_game_room(
        &self,
        actor: &Actor,
        room: &str,
        player: &str,
    ) -> Result<()> {
        let role = self.role_in_game_room(actor, room).await?;
        let player = self.accounts.current_id(player).await?;
        if self.rosters.get(room).await?.open {
            bail!(
                failed_precondition,
                WrongKindOfRoom,
                "every player of the game is in an open room; mute the player instead"
            );
        }
        let seat = game_room_seat_id(room, &player);
        self.rosters
            .change_membership(&seat, &player, |seat, now| seat.kick(&player, role, now))
            .await
    }

    async fn overwrite(&self, id: String, new: Roster) -> Result<()> {
        self.rosters.apply(&id, "", |roster, _| roster.clone_from(&new)).await
    }
}

fn check_owns(server: &GameServer, room: &Roster) -> Result<()> {
    if room.kind == Kind::GameRoom && room.game == server.game {
        Ok(())
    } else {
        Err(not_a_member())
    }
}
