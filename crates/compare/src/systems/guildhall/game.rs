//! A game of its own for each cast, so that its players follow nothing else.

use std::{net::SocketAddr, rc::Rc};

use anyhow::{Result, ensure};
use guildhall_env::Env;
use guildhall_model::{limits::IMPORT_ROWS_MAX, proto::*};

use super::{ADMIN_KEY, call};
use crate::{
    scene::{Cast, ROOM_SIZE, Scene, WRITERS},
    stage::for_each,
    wire::Grpc,
};

#[derive(Clone)]
pub struct Game {
    pub id: String,
    pub server_key: String,
    /// Where calls go, and where streams do.
    pub api: SocketAddr,
    pub proxy: SocketAddr,
    pub players: Rc<[Tokens]>,
    pub rooms: Rc<[String]>,
    pub streams_over_grpc: bool,
}

impl Game {
    pub async fn create(
        admin: SocketAddr,
        api: SocketAddr,
        proxy: SocketAddr,
        cast: &Cast,
    ) -> Result<Self> {
        let (admin, calls) = (Grpc::open(admin).await?, Grpc::open(api).await?);
        let id = Env::system().random_id()[..6].to_owned();
        let request = CreateGameRequest { id: id.clone(), ..Default::default() };
        let ServerKey { server_key, .. } =
            call(&admin, "AdminService/CreateGame", ADMIN_KEY, request).await?;
        let sign_in = async |player: usize| {
            let request =
                SignInExternalRequest { external_id: player.to_string(), ..Default::default() };
            call(&calls, "AccountService/SignInExternal", &server_key, request).await
        };
        let players = for_each(cast.accounts(), sign_in).await?.into();
        let mut game = Self {
            id,
            server_key,
            api,
            proxy,
            players,
            rooms: [].into(),
            streams_over_grpc: false,
        };
        match cast.scene {
            Scene::Friends => game.import_friends(&admin, cast).await?,
            Scene::Rooms | Scene::Hall => game.rooms = game.make_rooms(&calls, cast).await?.into(),
            Scene::Keys => game.open_topics(&calls).await?,
        }
        Ok(game)
    }

    pub fn topic_of(&self, writer: usize) -> String {
        format!("custom/{}/writer{writer}", self.id)
    }

    /// Signs a guest up, or in again.
    pub async fn sign_in_guest(&self, calls: &Grpc, number: usize) -> Result<Tokens> {
        let (game, device_secret) = (self.id.clone(), format!("{}{number:032}", self.id));
        let request = SignInGuestRequest { game, device_secret, ..Default::default() };
        call(calls, "AccountService/SignInGuest", "", request).await
    }

    async fn import_friends(&self, admin: &Grpc, cast: &Cast) -> Result<()> {
        let mut friendships = Vec::new();
        for (player, friends) in cast.friends.iter().enumerate() {
            let later = friends.iter().filter(|friend| **friend > player);
            let pair = |to: &usize| ExternalPair { from: player.to_string(), to: to.to_string() };
            friendships.extend(later.map(pair));
        }
        for batch in friendships.chunks(IMPORT_ROWS_MAX) {
            let (game, friendships) = (self.id.clone(), batch.to_vec());
            let request = ImportFriendsRequest { game, friendships, dry_run: false };
            let reply: ImportResponse =
                call(admin, "AdminService/ImportFriends", ADMIN_KEY, request).await?;
            ensure!(reply.rejected.is_empty(), "a friendship was refused: {:?}", reply.rejected[0]);
        }
        Ok(())
    }

    async fn make_rooms(&self, calls: &Grpc, cast: &Cast) -> Result<Vec<String>> {
        let open = cast.scene == Scene::Hall;
        let put = async |room: usize| {
            let request = PutGameRoomRequest { key: room.to_string(), name: "A room".into(), open };
            let reply: RoomResponse =
                call(calls, "ChatService/PutGameRoom", &self.server_key, request).await?;
            Ok(reply.room_id)
        };
        let count = if open { 1 } else { cast.players.div_ceil(ROOM_SIZE) };
        let rooms = for_each(0..count, put).await?;
        let add = async |player: usize| {
            let request = RoomRoleRequest {
                room_id: rooms[cast.room(player)].clone(),
                player_id: self.players[player].player_id.clone(),
                role: "member".into(),
            };
            call::<ChatResponse>(calls, "ChatService/AddMember", &self.server_key, request).await
        };
        for_each(cast.accounts().filter(|_| !open), add).await?;
        Ok(rooms)
    }

    async fn open_topics(&self, calls: &Grpc) -> Result<()> {
        let open = async |writer| {
            let request = OpenRequest { topic: self.topic_of(writer), timestamp: 0 };
            call::<OpenResponse>(calls, "TopicService/Open", &self.server_key, request).await
        };
        for_each(0..WRITERS, open).await.map(drop)
    }
}
