//! Accounts: who a player is, the ways in, and what happens when those are lost or stolen.
//!
//! [`rules`] decides, [`change`] and [`claims`] store, and [`calls`] translates the API.

mod announcements;
pub mod calls;
mod change;
mod claims;
pub mod departures;
mod email;
mod holdings;
mod notices;
mod providers;
mod rules;
mod standing;
pub mod typed;
mod views;

use guildhall_model::{Error, Result, names::check_name, proto::Card};

use self::rules::{Account, State, no_such_player};
pub use self::{
    change::{Attempt, settle},
    notices::send as send_notice,
    providers::{Provider, Providers},
    rules::{AgeBand, Method},
    standing::{Standings, admit, admit_now, current, recent},
    views::{age_band, chats_only_with_friends},
};
use crate::Api;

/// The current id of a player, who may have been named by an alias, and their account.
async fn find(api: &Api, player: &str) -> Result<(String, Account)> {
    check_name("playerId", player)?;
    let (id, account) = change::resolve(api, player).await?;
    if account.value.state == State::Void { Err(no_such_player()) } else { Ok((id, account.value)) }
}

/// Whatever has become of the account.
pub async fn current_id(api: &Api, player: &str) -> Result<String> {
    Ok(find(api, player).await?.0)
}

/// `None` unless the account is open.
pub async fn card(api: &Api, player: &str) -> Result<Option<Card>> {
    let (id, account) = change::resolve(api, player).await?;
    Ok(account.value.is_open().then(|| views::card(&id, &account.value)))
}

/// The current id of a player whose account is open.
pub async fn open_id(api: &Api, player: &str) -> Result<String> {
    let (id, account) = find(api, player).await?;
    if account.is_open() { Ok(id) } else { Err(no_such_player()) }
}

/// The same for an account that may be closed, until it is erased.
pub async fn existing_id(api: &Api, player: &str) -> Result<String> {
    let (id, account) = find(api, player).await?;
    if account.exists() { Ok(id) } else { Err(no_such_player()) }
}

/// A game's server reaches only the players who have signed in to that game. Gives the current id.
pub async fn id_in_game(api: &Api, player: &str, game: &str) -> Result<String> {
    Ok(find_in_game(api, player, game).await?.0)
}

async fn find_in_game(api: &Api, player: &str, game: &str) -> Result<(String, Account)> {
    check_name("playerId", player)?;
    let (id, account) = change::resolve(api, player).await?;
    if account.value.plays(game) {
        return Ok((id, account.value));
    }
    Err(Error::permission_denied(format!(
        "no player with this id has signed in to the game \"{game}\""
    )))
}
