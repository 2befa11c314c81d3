//! The Rust SDK for Guildhall.
//!
//! An [`Endpoint`] is a server. From it come a [`Player`], a [`GameServer`] or an [`Admin`], whose
//! calls are retried safely until they succeed, are refused, or run out of patience.
//! [`Player::connect`] gives a [`Live`] copy of the player's topics, which yields typed
//! [`Change`]s and reconnects by itself.
//!
//! ```no_run
#![doc = include_str!("../examples/friends.rs")]
//! ```

mod account;
mod actor;
mod admin;
mod channel;
mod chat;
mod clock;
mod endpoint;
mod friends;
mod game_server;
mod inbox;
mod live;
mod player;
mod profile;
mod promotions;
mod replica;
mod session;
mod sign_in;
mod stream;
mod teams;
mod tls;
mod verifier;
mod views;

pub use guildhall_env::Env;
pub use guildhall_model::{
    Cell, CellMap, Error, ErrorCode, Reason, Result, names::Relation, proto,
};

pub use self::{
    account::Credential,
    admin::Admin,
    chat::RoomRef,
    endpoint::Endpoint,
    game_server::GameServer,
    live::Live,
    player::Player,
    replica::{Change, Replica},
    sign_in::OtherDevices,
    stream::Transport,
    teams::TeamRef,
    verifier::{Identity, Roster, RosterMember, Verifier},
};
