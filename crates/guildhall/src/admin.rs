//! The everyday admin commands. Each prints only its result, so that a script can use the output.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use clap::{Args, Subcommand};
use guildhall_client::{Admin, Env};
use guildhall_model::{Timestamp, micros};

use crate::options::AdminOptions;

/// A group of commands, which all reach the server by the same options.
#[derive(Args)]
pub struct Group<C: Subcommand> {
    #[command(subcommand)]
    pub command: C,
    #[command(flatten)]
    pub admin: AdminOptions,
}

#[derive(Subcommand)]
pub enum Games {
    /// Print each game's id
    List,
    /// Create a game, and print its first server key, which cannot be read again
    Create {
        id: String,
        /// Make it private from the start
        #[arg(long, require_equals = true)]
        private: bool,
    },
    /// Hide a game from all other games, and sign out all its players who are not testers
    Private { game: String },
    /// Open a private game to everyone
    Public { game: String },
}

impl Games {
    pub async fn run(self, admin: Admin) -> Result<()> {
        match self {
            Self::List => admin.games().await?.iter().for_each(|id| println!("{id}")),
            Self::Create { id, private: false } => println!("{}", admin.create_game(&id).await?),
            Self::Create { id, private: true } => {
                println!("{}", admin.create_private_game(&id).await?)
            }
            Self::Private { game } => admin.set_game_private(&game, true).await?,
            Self::Public { game } => admin.set_game_private(&game, false).await?,
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Testers {
    /// Print the id and display name of each of a game's testers
    List { game: String },
    /// Let a player sign in to a game while it is private
    Add { game: String, player_id: String },
    /// Remove a tester, who is signed out of the game if it is private
    Remove { game: String, player_id: String },
}

impl Testers {
    pub async fn run(self, admin: Admin) -> Result<()> {
        match self {
            Self::List { game } => {
                for card in admin.testers(&game).await? {
                    println!("{}  {}", card.player_id, card.display_name.escape_debug());
                }
            }
            Self::Add { game, player_id } => admin.add_tester(&game, &player_id).await?,
            Self::Remove { game, player_id } => admin.remove_tester(&game, &player_id).await?,
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Keys {
    /// Print the id, time of creation and name of each of a game's server keys
    List { game: String },
    /// Create a server key and print it; it cannot be read again
    Create {
        game: String,
        /// To tell it from the game's other keys
        #[arg(default_value = "")]
        name: String,
    },
    /// Revoke a server key by its id
    Revoke {
        game: String,
        id: String,
        /// Also end the sign-ins that it made
        #[arg(long, require_equals = true)]
        end_sign_ins: bool,
    },
    /// Start signing tokens with the next key, and print its id
    Rotate {
        /// Also refuse every token that has been signed, until it is refreshed
        #[arg(long, require_equals = true)]
        revoke_all: bool,
    },
}

impl Keys {
    pub async fn run(self, admin: Admin) -> Result<()> {
        match self {
            Self::List { game } => {
                for key in admin.server_keys(&game).await? {
                    println!("{}  {}  {}", key.id, date(key.created_at), key.name.escape_debug());
                }
            }
            Self::Create { game, name } => {
                println!("{}", admin.create_server_key(&game, &name).await?.server_key)
            }
            Self::Revoke { game, id, end_sign_ins } => {
                admin.revoke_server_key(&game, &id, end_sign_ins).await?
            }
            Self::Rotate { revoke_all } => {
                println!("{}", admin.rotate_signing_key(revoke_all).await?)
            }
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Bans {
    /// Print the game, end and reason of each of a player's bans
    List { player_id: String },
    /// Ban a player, who is disconnected at once
    Add {
        player_id: String,
        /// A game's id, or "*" for all games
        game: String,
        /// A date in UTC such as 2031-04-03, or a time from now such as 7d [default: for ever]
        #[arg(long, value_name = "WHEN", value_parser = end_of_ban)]
        until: Option<Timestamp>,
        /// Shown to the player
        #[arg(long, value_name = "TEXT", default_value = "")]
        reason: String,
    },
    /// Lift a ban
    Remove {
        player_id: String,
        /// A game's id, or "*" for the ban from all games
        game: String,
    },
}

impl Bans {
    pub async fn run(self, admin: Admin) -> Result<()> {
        match self {
            Self::List { player_id } => {
                for ban in &admin.player(&player_id).await?.account.bans {
                    let game = if ban.game.is_empty() { "*" } else { &ban.game };
                    let end = if ban.until == 0 { "never".into() } else { date(ban.until) };
                    println!("{game}  {end}  {}", ban.reason.escape_debug());
                }
            }
            Self::Add { player_id, game, until, reason } => {
                admin.ban(&player_id, single_game(&game), until, &reason).await?
            }
            Self::Remove { player_id, game } => {
                let bans = admin.player(&player_id).await?.account.bans.clone();
                anyhow::ensure!(
                    bans.iter().any(|ban| ban.game == single_game(&game).unwrap_or_default()),
                    "the player has no ban from {game:?}; `guildhall bans list` shows theirs"
                );
                admin.unban(&player_id, single_game(&game)).await?
            }
        }
        Ok(())
    }
}

/// Returns the one game that an argument names, or `None` for `*`, which means all games.
fn single_game(game: &str) -> Option<&str> {
    Some(game).filter(|game| *game != "*")
}

fn end_of_ban(text: &str) -> Result<Timestamp> {
    match humantime::parse_duration(text) {
        Ok(length) => Ok(Env::system().now().saturating_add(micros(length))),
        Err(_) => guildhall_files::end_of_ban(text),
    }
}

pub fn date(time: Timestamp) -> String {
    let time = Duration::from_micros(time.max(0) as u64).min(Duration::from_secs(1 << 37));
    humantime::format_rfc3339_seconds(UNIX_EPOCH + time).to_string()
}
