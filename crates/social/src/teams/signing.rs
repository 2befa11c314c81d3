//! A list of a team's members that a game's server can trust, though a player brings it.

use guildhall_core::prelude::*;

use super::Teams;
use crate::rosters::{Involved, RoomKind};

const LIFETIME_SECONDS: i64 = 5 * 60;

impl Teams {
    pub(super) async fn sign_roster(
        &self,
        player: Player,
        TeamRequest { team_id }: TeamRequest,
    ) -> Result<SignedRoster> {
        let roster = self.rosters.get(&team_id, &Involved::everyone()).await?;
        let level = roster.level_of(&Actor::from(&player), RoomKind::Team)?;
        roster.ranks.check_at_least(level, roster.ranks.leader())?;
        if roster.members.values().any(|member| !member.ready) {
            bail!(failed_precondition, NotReady, "not every member is ready");
        }
        let member = async |id: &String| {
            let account = self.accounts.recent(id).await?;
            if !account.is_open()
                || account.check_not_banned(&player.game, self.core.now()).is_err()
            {
                bail!(
                    failed_precondition,
                    MemberCannotPlay { player: id },
                    "the member {id} cannot play this game"
                );
            }
            Ok(json!({"player_id": id, "external_id": account.external_id(&player.game)}))
        };
        let issued_at = self.core.now() / 1_000_000;
        let expires_at = issued_at + LIFETIME_SECONDS;
        let claims = json!({
            "iss": self.tokens.issuer,
            "aud": format!("{}:roster", player.game),
            "iat": issued_at,
            "exp": expires_at,
            "team_id": team_id,
            "kind": roster.team_kind(),
            "leader_id": player.id,
            "members": concurrently(roster.members.keys().map(member)).await?,
        });
        let token = self.tokens.signing_key().await?.sign(&claims);
        Ok(SignedRoster { token, expires_at: expires_at * 1_000_000 })
    }
}
