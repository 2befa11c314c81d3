//! Creates a separate game for each workload, so that its players follow no topics of another
//! workload.

use std::{net::SocketAddr, rc::Rc};

use anyhow::{Result, ensure};
use guildhall_env::Env;
use guildhall_model::{limits::IMPORT_ROWS_MAX, proto::*};

use super::{ADMIN_KEY, call};
use crate::{
    load::for_each,
    wire::Grpc,
    workload::{ROOM_SIZE, Scene, WRITERS, Workload},
};

#[derive(Clone)]
pub struct Game {
    pub id: String,
    pub server_key: String,
    /// The address that takes calls and streams.
    pub address: SocketAddr,
    pub players: Rc<[Tokens]>,
    pub rooms: Rc<[String]>,
    pub streams_over_grpc: bool,
}

impl Game {
    pub async fn create(
        admin: SocketAddr,
        address: SocketAddr,
        workload: &Workload,
    ) -> Result<Self> {
        let admin = Grpc::open(admin).await?;
        let calls = Grpc::open(address).await?;
        let id = Env::system().random_id()[..6].to_owned();
        let request = CreateGameRequest { id: id.clone(), ..Default::default() };
        let ServerKey { server_key, .. } =
            call(&admin, "AdminService/CreateGame", ADMIN_KEY, request).await?;
        let sign_in = async |player: usize| {
            let request =
                SignInExternalRequest { external_id: player.to_string(), ..Default::default() };
            call(&calls, "AccountService/SignInExternal", &server_key, request).await
        };
        let players = for_each(workload.accounts(), sign_in).await?.into();
        let mut game =
            Self { id, server_key, address, players, rooms: [].into(), streams_over_grpc: false };
        match workload.scene {
            Scene::Friends => game.import_friends(&admin, workload).await?,
            Scene::Rooms if workload.rooms_are_teams => {
                game.rooms = game.make_teams(&calls, workload).await?.into()
            }
            Scene::Rooms | Scene::Hall => {
                game.rooms = game.make_rooms(&calls, workload).await?.into()
            }
            Scene::Keys => game.open_topics(&calls).await?,
        }
        Ok(game)
    }

    pub fn topic_of(&self, writer: usize) -> String {
        format!("custom/{}/writer{writer}", self.id)
    }

    /// Signs in the guest with this number. The first sign-in creates the account.
    pub async fn sign_in_guest(&self, calls: &Grpc, number: usize) -> Result<Tokens> {
        let game = self.id.clone();
        let device_secret = format!("{}{number:032}", self.id);
        let request = SignInGuestRequest { game, device_secret, ..Default::default() };
        call(calls, "AccountService/SignInGuest", "", request).await
    }

    async fn import_friends(&self, admin: &Grpc, workload: &Workload) -> Result<()> {
        let mut friendships = Vec::new();
        for (player, friends) in workload.friends.iter().enumerate() {
            let later = friends.iter().filter(|friend| **friend > player);
            let pair = |to: &usize| ExternalPair { from: player.to_string(), to: to.to_string() };
            friendships.extend(later.map(pair));
        }
        for batch in friendships.chunks(IMPORT_ROWS_MAX) {
            let game = self.id.clone();
            let friendships = batch.to_vec();
            let request = ImportFriendsRequest { game, friendships, dry_run: false };
            let reply: ImportResponse =
                call(admin, "AdminService/ImportFriends", ADMIN_KEY, request).await?;
            ensure!(reply.rejected.is_empty(), "a friendship was refused: {:?}", reply.rejected[0]);
        }
        Ok(())
    }

    async fn make_rooms(&self, calls: &Grpc, workload: &Workload) -> Result<Vec<String>> {
        let open = workload.scene == Scene::Hall;
        let put = async |room: usize| {
            let request = PutGameRoomRequest { key: room.to_string(), name: "A room".into(), open };
            let reply: RoomResponse =
                call(calls, "ChatService/PutGameRoom", &self.server_key, request).await?;
            Ok(reply.room_id)
        };
        let count = if open { 1 } else { workload.players.div_ceil(ROOM_SIZE) };
        let rooms = for_each(0..count, put).await?;
        let add = async |player: usize| {
            let request = RoomRoleRequest {
                room_id: rooms[workload.room(player)].clone(),
                player_id: self.players[player].player_id.clone(),
                role: "member".into(),
            };
            call::<ChatResponse>(calls, "ChatService/AddMember", &self.server_key, request).await
        };
        for_each(workload.accounts().filter(|_| !open), add).await?;
        Ok(rooms)
    }

    /// Returns the ids of the teams, which are also the ids of their rooms.
    async fn make_teams(&self, calls: &Grpc, workload: &Workload) -> Result<Vec<String>> {
        let make = async |team: usize| {
            let members = &self.players[team * ROOM_SIZE..][..ROOM_SIZE];
            // A clan keeps its members while they are offline, which a party does not.
            let request = CreateTeamRequest {
                capacity: ROOM_SIZE as u32,
                open: true,
                kind: "clan".into(),
                ..Default::default()
            };
            let TeamResponse { team_id } =
                call(calls, "TeamService/Create", &members[0].access_token, request).await?;
            for member in &members[1..] {
                let by = Some(join_team_request::By::TeamId(team_id.clone()));
                let request = JoinTeamRequest { by, leave_current: false };
                let token = &member.access_token;
                call::<TeamResponse>(calls, "TeamService/Join", token, request).await?;
            }
            Ok(team_id)
        };
        for_each(0..workload.players / ROOM_SIZE, make).await
    }

    async fn open_topics(&self, calls: &Grpc) -> Result<()> {
        let open = async |writer| {
            let request = OpenRequest { topic: self.topic_of(writer), timestamp: 0 };
            call::<OpenResponse>(calls, "TopicService/Open", &self.server_key, request).await
        };
        for_each(0..WRITERS, open).await.map(drop)
    }
}
