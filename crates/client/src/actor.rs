//! Lets the calls on rooms and teams run as either a player or a game's server.

use connectrpc::Spec;
use guildhall_model::Result;

use crate::{
    GameServer, Player,
    clock::Stamped,
    endpoint::{Reply, Request},
};

#[derive(Clone)]
pub enum Actor {
    Player(Player),
    Game(GameServer),
}

impl Actor {
    pub async fn call<R: Reply>(&self, spec: Spec, request: impl Request) -> Result<R> {
        match self {
            Self::Player(player) => player.call(spec, request).await,
            Self::Game(server) => server.call(spec, request).await,
        }
    }

    /// Gives a request a timestamp, and sends it.
    pub async fn call_stamped<R: Reply>(&self, spec: Spec, request: impl Stamped) -> Result<R> {
        match self {
            Self::Player(player) => player.call_stamped(spec, request).await,
            Self::Game(server) => {
                server.call(spec, request.with_stamp(server.stamp().await?)).await
            }
        }
    }

    pub fn client_id(&self) -> String {
        match self {
            Self::Player(player) => player.client_id(),
            Self::Game(server) => server.client_id(),
        }
    }
}
