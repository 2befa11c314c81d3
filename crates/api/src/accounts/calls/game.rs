//! What a game's server asks and says about its players.

use std::sync::Arc;

use guildhall_model::{
    Error, Result,
    proto::{GamePlayer, LookUpPlayerRequest, SetAgeBandRequest, look_up_player_request::By},
};

use super::external_way;
use crate::{
    Api,
    accounts::{
        self,
        change::change_current,
        claims,
        rules::{Account, Sanction, no_such_player},
        views,
    },
    audit::Action,
    auth::GameServer,
};

pub async fn look_up(
    api: Arc<Api>,
    server: GameServer,
    request: LookUpPlayerRequest,
) -> Result<GamePlayer> {
    let (player, account) = match request.by {
        Some(By::PlayerId(id)) => accounts::find_in_game(&api, &id, &server.game).await?,
        Some(By::ExternalId(id)) => claims::owner(&api, &external_way(&api, &server.game, &id)?.id)
            .await?
            .ok_or_else(no_such_player)?,
        None => return Err(Error::invalid_argument("one of playerId and externalId is required")),
    };
    Ok(view(&api, &server.game, player, &account))
}

pub async fn set_age_band(
    api: Arc<Api>,
    server: GameServer,
    request: SetAgeBandRequest,
) -> Result<GamePlayer> {
    let SetAgeBandRequest { player_id, age_band: name } = request;
    let band = Some(&name).filter(|name| !name.is_empty()).map(|name| name.parse()).transpose()?;
    let player = accounts::id_in_game(&api, &player_id, &server.game).await?;
    let (player, account) = change_current(&api, &player, |account: &mut Account, _| {
        account.games.insert(server.game.clone(), band);
        Ok(Some(server.did(Action::AgeBandSet, &name)))
    })
    .await?;
    Ok(view(&api, &server.game, player, &account))
}

fn view(api: &Api, game: &str, player_id: String, account: &Account) -> GamePlayer {
    GamePlayer {
        player_id,
        external_id: account.external_id(game).unwrap_or_default().into(),
        former_player_ids: account.aliases.keys().cloned().collect(),
        age_band: views::age_band(api, account),
        bans: views::sanctions(account, Sanction::Ban, Some(game), api.env.now()),
        mutes: views::sanctions(account, Sanction::Mute, Some(game), api.env.now()),
    }
}
