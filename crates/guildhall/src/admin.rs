//! The everyday admin commands. Each prints its result alone, so that a script can use it.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use clap::Subcommand;
use guildhall_client::Env;
use guildhall_model::{Timestamp, micros, proto::Webhook};

use crate::options::{AdminOptions, Switch};

#[derive(Subcommand)]
pub enum Games {
    /// Print each game's id
    List(AdminOptions),
    /// Create a game, and print its first server key, which cannot be read again
    Create {
        id: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
}

impl Games {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List(admin) => {
                admin.connect().await?.games().await?.iter().for_each(|id| println!("{id}"))
            }
            Self::Create { id, admin } => {
                println!("{}", admin.connect().await?.create_game(&id).await?)
            }
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Keys {
    /// Print the id, time of creation and name of each of a game's server keys
    List {
        game: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
    /// Create a server key and print it; it cannot be read again
    Create {
        game: String,
        /// To tell it from the game's other keys
        #[arg(default_value = "")]
        name: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
    /// Revoke a server key by its id
    Revoke {
        game: String,
        id: String,
        /// Also end the sign-ins that it made
        #[arg(long, default_value = "off", num_args = 0..=1, require_equals = true, default_missing_value = "on")]
        end_sign_ins: Switch,
        #[command(flatten)]
        admin: AdminOptions,
    },
    /// Start signing tokens with the next key, and print its id
    Rotate {
        /// Also refuse every token that has been signed, until it is refreshed
        #[arg(long, default_value = "off", num_args = 0..=1, require_equals = true, default_missing_value = "on")]
        revoke_all: Switch,
        #[command(flatten)]
        admin: AdminOptions,
    },
}

impl Keys {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List { game, admin } => {
                for key in admin.connect().await?.server_keys(&game).await? {
                    println!("{}  {}  {}", key.id, date(key.created_at), key.name.escape_debug());
                }
            }
            Self::Create { game, name, admin } => {
                println!(
                    "{}",
                    admin.connect().await?.create_server_key(&game, &name).await?.server_key
                )
            }
            Self::Revoke { game, id, end_sign_ins, admin } => {
                admin
                    .connect()
                    .await?
                    .revoke_server_key(&game, &id, end_sign_ins == Switch::On)
                    .await?
            }
            Self::Rotate { revoke_all, admin } => {
                println!(
                    "{}",
                    admin.connect().await?.rotate_signing_key(revoke_all == Switch::On).await?
                )
            }
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Bans {
    /// Print the game, end and reason of each of a player's bans
    List {
        player_id: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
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
        #[command(flatten)]
        admin: AdminOptions,
    },
    /// Lift a ban
    Remove {
        player_id: String,
        /// A game's id, or "*" for the ban from all games
        game: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
}

impl Bans {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List { player_id, admin } => {
                for ban in &admin.connect().await?.player(&player_id).await?.account.bans {
                    let game = if ban.game.is_empty() { "*" } else { &ban.game };
                    let end = if ban.until == 0 { "never".into() } else { date(ban.until) };
                    println!("{game}  {end}  {}", ban.reason.escape_debug());
                }
            }
            Self::Add { player_id, game, until, reason, admin } => {
                admin.connect().await?.ban(&player_id, only(&game), until, &reason).await?
            }
            Self::Remove { player_id, game, admin } => {
                let admin = admin.connect().await?;
                let bans = admin.player(&player_id).await?.account.bans.clone();
                anyhow::ensure!(
                    bans.iter().any(|ban| ban.game == only(&game).unwrap_or_default()),
                    "the player has no ban from {game:?}; `guildhall bans list` shows theirs"
                );
                admin.unban(&player_id, only(&game)).await?
            }
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Webhooks {
    /// Print a game's webhook and its secret
    Show {
        game: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
    /// Post a game's events to a URL, and print the secret that signs them
    Set {
        game: String,
        url: String,
        /// Replace the secret
        #[arg(long, default_value = "off", num_args = 0..=1, require_equals = true, default_missing_value = "on")]
        new_secret: Switch,
        #[command(flatten)]
        admin: AdminOptions,
    },
    /// Stop posting
    Remove {
        game: String,
        #[command(flatten)]
        admin: AdminOptions,
    },
}

impl Webhooks {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Show { game, admin } => {
                let Webhook { url, secret } = admin.connect().await?.webhook(&game).await?;
                anyhow::ensure!(!url.is_empty(), "the game {game:?} has no webhook");
                println!("{url}  {secret}");
            }
            Self::Set { game, url, new_secret, admin } => {
                println!(
                    "{}",
                    admin
                        .connect()
                        .await?
                        .put_webhook(&game, &url, new_secret == Switch::On)
                        .await?
                        .secret
                )
            }
            Self::Remove { game, admin } => {
                drop(admin.connect().await?.put_webhook(&game, "", false).await?)
            }
        }
        Ok(())
    }
}

fn only(game: &str) -> Option<&str> {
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
