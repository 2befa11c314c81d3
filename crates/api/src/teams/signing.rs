//! A roster that a game's server can trust, though a player brings it.

use std::sync::Arc;

use guildhall_model::{
    Error, Result,
    proto::{SignedRoster, TeamRequest},
};
use serde_json::json;

use crate::{
    Api, accounts,
    auth::{Actor, Player},
    concurrently,
    rosters::{self, Role, Roster},
};

const LIFETIME_SECONDS: i64 = 5 * 60;

pub async fn sign_roster(
    api: Arc<Api>,
    player: Player,
    TeamRequest { team_id }: TeamRequest,
) -> Result<SignedRoster> {
    let roster = rosters::read(&api, &team_id).await?.value;
    roster
        .role_of(&Actor::Player(player.clone()), Roster::is_team)?
        .check_at_least(Role::Leader)?;
    if roster.members.values().any(|member| !member.ready) {
        return Err(Error::failed_precondition("not every member is ready"));
    }
    let member = async |id: &String| {
        let account = accounts::recent(&api, id).await?;
        if !account.value.is_open()
            || account.value.check_not_banned(&player.game, api.env.now()).is_err()
        {
            return Err(Error::failed_precondition(format!(
                "the member {id} cannot play this game"
            )));
        }
        Ok(json!({"player_id": id, "external_id": account.value.external_id(&player.game)}))
    };
    let issued_at = api.env.now() / 1_000_000;
    let claims = json!({
        "iss": api.settings.public_url,
        "aud": format!("{}:roster", player.game),
        "iat": issued_at,
        "exp": issued_at + LIFETIME_SECONDS,
        "team_id": team_id,
        "kind": roster.info(&team_id).kind,
        "leader_id": player.id,
        "members": concurrently(roster.members.keys().map(member)).await?,
    });
    let expires_at = (issued_at + LIFETIME_SECONDS) * 1_000_000;
    Ok(SignedRoster { token: api.signing_key().await?.sign(&claims), expires_at })
}
