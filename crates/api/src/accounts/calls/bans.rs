//! Bans and mutes, by the admin or by a game's server.

use std::sync::Arc;

use guildhall_model::{
    Error, Result,
    limits::EXPIRY_AHEAD_MAX,
    micros,
    proto::{BanRequest, BanResponse, UnbanRequest},
};

use super::check_reason;
use crate::{
    Api,
    accounts::{
        self,
        change::change_current,
        rules::{Account, Ban, Sanction},
    },
    audit::{Action, Event},
    auth::{Admin, Authorised, GameServer},
    games,
};

pub trait Moderator: Authorised + Sync {
    /// The one game that it has a say in, unless it is the admin.
    fn game(&self) -> Option<&str>;
    fn event(&self, action: Action, detail: &str) -> Event;
}

impl Moderator for Admin {
    fn game(&self) -> Option<&str> {
        None
    }

    fn event(&self, action: Action, detail: &str) -> Event {
        self.did(action, detail)
    }
}

impl Moderator for GameServer {
    fn game(&self) -> Option<&str> {
        Some(&self.game)
    }

    fn event(&self, action: Action, detail: &str) -> Event {
        self.did(action, detail)
    }
}

pub async fn ban<By: Moderator>(api: Arc<Api>, by: By, request: BanRequest) -> Result<BanResponse> {
    impose(&api, &by, Sanction::Ban, Action::Banned, request).await
}

pub async fn mute<By: Moderator>(
    api: Arc<Api>,
    by: By,
    request: BanRequest,
) -> Result<BanResponse> {
    impose(&api, &by, Sanction::Mute, Action::Muted, request).await
}

pub async fn unban<By: Moderator>(
    api: Arc<Api>,
    by: By,
    request: UnbanRequest,
) -> Result<BanResponse> {
    lift(&api, &by, Sanction::Ban, Action::Unbanned, request).await
}

pub async fn unmute<By: Moderator>(
    api: Arc<Api>,
    by: By,
    request: UnbanRequest,
) -> Result<BanResponse> {
    lift(&api, &by, Sanction::Mute, Action::Unmuted, request).await
}

/// Whom it is about, and in which game if not in all.
async fn scope(
    api: &Api,
    by: &impl Moderator,
    player: &str,
    game: &str,
) -> Result<(String, Option<String>)> {
    match by.game() {
        Some(own) if game.is_empty() || game == own => {
            Ok((accounts::id_in_game(api, player, own).await?, Some(own.into())))
        }
        Some(_) => Err(Error::permission_denied("a game's server has a say only in its own game")),
        None if game.is_empty() => Ok((accounts::existing_id(api, player).await?, None)),
        None => {
            games::check_exists(api, game).await?;
            Ok((accounts::existing_id(api, player).await?, Some(game.into())))
        }
    }
}

async fn impose(
    api: &Api,
    by: &impl Moderator,
    kind: Sanction,
    action: Action,
    request: BanRequest,
) -> Result<BanResponse> {
    let (BanRequest { player_id, game, until, reason }, now) = (request, api.env.now());
    let (player, game) = scope(api, by, &player_id, &game).await?;
    check_reason(&reason)?;
    if until != 0 && !(now..=now + micros(EXPIRY_AHEAD_MAX)).contains(&until) {
        return Err(Error::invalid_argument(format!(
            "until must be microseconds since 1970, after now ({now}) and at most 10 years ahead, or zero for ever"
        )));
    }
    let ban = Ban {
        kind,
        game,
        until: (until != 0).then_some(until),
        reason,
        by_admin: by.game().is_none(),
    };
    change_current(api, &player, |account: &mut Account, now| {
        account.ban(&ban, now);
        Ok(Some(by.event(action, &ban.describe())))
    })
    .await
    .map(|_| BanResponse {})
}

async fn lift(
    api: &Api,
    by: &impl Moderator,
    kind: Sanction,
    action: Action,
    request: UnbanRequest,
) -> Result<BanResponse> {
    let (player, game) = scope(api, by, &request.player_id, &request.game).await?;
    change_current(api, &player, |account: &mut Account, _| {
        account.unban(kind, game.as_deref(), by.game().is_none())?;
        Ok(Some(by.event(action, game.as_deref().unwrap_or_default())))
    })
    .await
    .map(|_| BanResponse {})
}
