//! The calls with which a game's server protects its players and enforces its rules.

use guildhall_model::{
    Result, Timestamp,
    proto::{self, *},
};

use crate::{
    GameServer,
    admin::{sanction, unban_request},
};

impl GameServer {
    /// Sets a player's age band to `child`, `teen` or `adult`. An empty text withdraws the band
    /// that this game set.
    ///
    /// The strictest band that any game has set applies in all games.
    pub async fn set_age_band(&self, player_id: &str, age_band: &str) -> Result<GamePlayer> {
        let request = SetAgeBandRequest { player_id: player_id.into(), age_band: age_band.into() };
        self.call(proto::GAME_SERVICE_SET_AGE_BAND_SPEC, request).await
    }

    /// Bans a player from this game, and replaces this server's earlier ban of that player.
    ///
    /// If `until` is `None`, the ban never ends. The player is shown the reason.
    pub async fn ban(&self, player_id: &str, until: Option<Timestamp>, reason: &str) -> Result<()> {
        self.call::<BanResponse>(
            proto::GAME_SERVICE_BAN_SPEC,
            sanction(player_id, None, until, reason),
        )
        .await
        .map(drop)
    }

    /// Lifts this server's ban of a player. It cannot lift a ban that the admin made.
    pub async fn unban(&self, player_id: &str) -> Result<()> {
        self.call::<BanResponse>(proto::GAME_SERVICE_UNBAN_SPEC, unban_request(player_id, None))
            .await
            .map(drop)
    }

    /// Stops a player from chatting and from changing names in this game. They can still sign in.
    ///
    /// If `until` is `None`, the mute never ends.
    pub async fn mute(
        &self,
        player_id: &str,
        until: Option<Timestamp>,
        reason: &str,
    ) -> Result<()> {
        self.call::<BanResponse>(
            proto::GAME_SERVICE_MUTE_SPEC,
            sanction(player_id, None, until, reason),
        )
        .await
        .map(drop)
    }

    /// Lifts this server's mute of a player. It cannot lift a mute that the admin made.
    pub async fn unmute(&self, player_id: &str) -> Result<()> {
        self.call::<BanResponse>(proto::GAME_SERVICE_UNMUTE_SPEC, unban_request(player_id, None))
            .await
            .map(drop)
    }

    /// Replaces this game's parental controls for a player. `None` withdraws them.
    ///
    /// The strictest controls that any game has set apply in all games.
    pub async fn set_parental_controls(
        &self,
        player_id: &str,
        controls: Option<ParentalControls>,
    ) -> Result<()> {
        let player_id = player_id.into();
        let request = SetParentalControlsRequest { player_id, controls: controls.into() };
        let spec = proto::GAME_SERVICE_SET_PARENTAL_CONTROLS_SPEC;
        self.call::<SetParentalControlsResponse>(spec, request).await.map(drop)
    }

    /// Empties fields of a player's card in this game only, until the player changes them.
    ///
    /// Each field is `displayName`, `handle` or `avatar`. An empty list means `displayName`.
    pub async fn reset_name(&self, player_id: &str, fields: &[&str]) -> Result<()> {
        let fields = fields.iter().map(|&field| field.into()).collect();
        let request = ResetNameRequest { player_id: player_id.into(), fields };
        self.call::<ResetNameResponse>(proto::GAME_SERVICE_RESET_NAME_SPEC, request).await.map(drop)
    }

    /// Deletes a message in one of this game's rooms or teams, or one that was sent from this game.
    ///
    /// Fails with [`crate::Reason::NoSuchMessage`] for any other message.
    pub async fn delete_message(&self, room_id: &str, message_id: &str) -> Result<()> {
        let room_id = room_id.into();
        let message_id = message_id.into();
        let request = DeleteMessageRequest { room_id, message_id };
        self.call::<DeleteMessageResponse>(proto::GAME_SERVICE_DELETE_MESSAGE_SPEC, request)
            .await
            .map(drop)
    }
}
