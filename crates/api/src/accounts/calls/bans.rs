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
        rules::{Account, Ban},
    },
    audit::{Action, Event},
    auth::{Admin, GameServer},
    games,
};

/// Whom a ban is about, where it holds, and who decides.
struct Scope {
    player: String,
    game: Option<String>,
    by_admin: bool,
}

impl Scope {
    async fn of_admin(api: &Api, player: &str, game: &str) -> Result<Self> {
        let game = Some(game.to_owned()).filter(|game| !game.is_empty());
        if let Some(game) = &game {
            games::check_exists(api, game).await?;
        }
        Ok(Self { player: accounts::existing_id(api, player).await?, game, by_admin: true })
    }

    async fn of_server(api: &Api, server: &GameServer, player: &str, game: &str) -> Result<Self> {
        if !game.is_empty() && game != server.game {
            return Err(Error::permission_denied("a game's server can ban only from its own game"));
        }
        let player = accounts::id_in_game(api, player, &server.game).await?;
        Ok(Self { player, game: Some(server.game.clone()), by_admin: false })
    }
}

pub async fn ban_by_admin(api: Arc<Api>, admin: Admin, request: BanRequest) -> Result<BanResponse> {
    let scope = Scope::of_admin(&api, &request.player_id, &request.game).await?;
    ban(&api, scope, request, |detail| admin.did(Action::Banned, detail)).await
}

pub async fn ban_by_game(
    api: Arc<Api>,
    server: GameServer,
    request: BanRequest,
) -> Result<BanResponse> {
    let scope = Scope::of_server(&api, &server, &request.player_id, &request.game).await?;
    ban(&api, scope, request, |detail| server.did(Action::Banned, detail)).await
}

pub async fn unban_by_admin(
    api: Arc<Api>,
    admin: Admin,
    request: UnbanRequest,
) -> Result<BanResponse> {
    let scope = Scope::of_admin(&api, &request.player_id, &request.game).await?;
    unban(&api, scope, admin.did(Action::Unbanned, request.game)).await
}

pub async fn unban_by_game(
    api: Arc<Api>,
    server: GameServer,
    request: UnbanRequest,
) -> Result<BanResponse> {
    let scope = Scope::of_server(&api, &server, &request.player_id, &request.game).await?;
    unban(&api, scope, server.did(Action::Unbanned, &server.game)).await
}

async fn ban(
    api: &Api,
    scope: Scope,
    request: BanRequest,
    event: impl FnOnce(String) -> Event,
) -> Result<BanResponse> {
    let (BanRequest { until, reason, .. }, now) = (request, api.env.now());
    check_reason(&reason)?;
    if until != 0 && !(now..=now + micros(EXPIRY_AHEAD_MAX)).contains(&until) {
        return Err(Error::invalid_argument(format!(
            "until must be microseconds since 1970, after now ({now}) and at most 10 years ahead, or zero for ever"
        )));
    }
    let ban = Ban {
        game: scope.game,
        until: (until != 0).then_some(until),
        reason,
        by_admin: scope.by_admin,
    };
    let event = event(ban.describe());
    change_current(api, &scope.player, |account: &mut Account, now| {
        account.ban(&ban, now);
        Ok(Some(event.clone()))
    })
    .await
    .map(|_| BanResponse {})
}

async fn unban(api: &Api, scope: Scope, event: Event) -> Result<BanResponse> {
    change_current(api, &scope.player, |account: &mut Account, _| {
        account.unban(scope.game.as_deref(), scope.by_admin).map(|()| Some(event.clone()))
    })
    .await
    .map(|_| BanResponse {})
}
