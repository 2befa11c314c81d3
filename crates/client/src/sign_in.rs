//! The ways of signing in.

use connectrpc::Spec;
use guildhall_model::{
    Result,
    proto::{
        self, Deletion, GetDeletionRequest, RedeemCodeRequest, RefreshRequest, SendCodeRequest,
        SendCodeResponse, SignInEmailRequest, SignInGuestRequest, SignInProviderRequest, Tokens,
    },
};

use crate::{Endpoint, Player, endpoint::Request};

/// What redeeming a code does to the account's other devices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OtherDevices {
    Keep,
    SignOut,
}

impl Endpoint {
    /// `device_secret` is a random string of 32 characters or more, made once and kept.
    pub async fn sign_in_guest(&self, game: &str, device_secret: &str) -> Result<Player> {
        let request = SignInGuestRequest {
            game: game.into(),
            device_secret: device_secret.into(),
            device_name: self.device_name.to_string(),
            client_id: self.env().random_id(),
        };
        self.sign_in(proto::ACCOUNT_SERVICE_SIGN_IN_GUEST_SPEC, request).await
    }

    /// Mails a code for [`Self::sign_in_email`]. `language` is a tag such as `pt-BR`, or empty.
    pub async fn send_sign_in_code(&self, email: &str, language: &str) -> Result<()> {
        let request = SendCodeRequest { email: email.into(), language: language.into() };
        self.call::<SendCodeResponse>(proto::ACCOUNT_SERVICE_SEND_SIGN_IN_CODE_SPEC, None, request)
            .await
            .map(drop)
    }

    /// A device secret joins the account, so that [`Self::sign_in_guest`] leads there from now on.
    pub async fn sign_in_email(
        &self,
        game: &str,
        email: &str,
        code: &str,
        device_secret: Option<&str>,
    ) -> Result<Player> {
        let request = SignInEmailRequest {
            game: game.into(),
            email: email.into(),
            code: code.into(),
            device_secret: device_secret.unwrap_or_default().into(),
            device_name: self.device_name.to_string(),
            client_id: self.env().random_id(),
        };
        self.sign_in(proto::ACCOUNT_SERVICE_SIGN_IN_EMAIL_SPEC, request).await
    }

    /// The same with an OpenID Connect ID token, and the nonce that was asked for in it, if any.
    pub async fn sign_in_provider(
        &self,
        game: &str,
        id_token: &str,
        nonce: &str,
        device_secret: Option<&str>,
    ) -> Result<Player> {
        let request = SignInProviderRequest {
            game: game.into(),
            id_token: id_token.into(),
            nonce: nonce.into(),
            device_secret: device_secret.unwrap_or_default().into(),
            device_name: self.device_name.to_string(),
            client_id: self.env().random_id(),
        };
        self.sign_in(proto::ACCOUNT_SERVICE_SIGN_IN_PROVIDER_SPEC, request).await
    }

    /// Takes a code from [`Player::create_transfer_code`], and a new device secret.
    pub async fn redeem_transfer_code(
        &self,
        game: &str,
        code: &str,
        device_secret: &str,
        others: OtherDevices,
    ) -> Result<Player> {
        let request = self.redemption(game, code, device_secret, others);
        self.sign_in(proto::ACCOUNT_SERVICE_REDEEM_TRANSFER_CODE_SPEC, request).await
    }

    /// Takes a code from [`Player::create_backup_codes`], and a new device secret.
    pub async fn redeem_backup_code(
        &self,
        game: &str,
        code: &str,
        device_secret: &str,
        others: OtherDevices,
    ) -> Result<Player> {
        let request = self.redemption(game, code, device_secret, others);
        self.sign_in(proto::ACCOUNT_SERVICE_REDEEM_BACKUP_CODE_SPEC, request).await
    }

    /// Takes a hand-off from [`Player::click_promotion`], and a new device secret, which then leads
    /// into this game alone.
    pub async fn redeem_hand_off(
        &self,
        game: &str,
        hand_off: &str,
        device_secret: &str,
    ) -> Result<Player> {
        let RedeemCodeRequest { game, code, device_secret, device_name, client_id, .. } =
            self.redemption(game, hand_off, device_secret, OtherDevices::Keep);
        let request = proto::RedeemHandOffRequest {
            game,
            hand_off: code,
            device_secret,
            device_name,
            client_id,
        };
        self.sign_in(proto::ACCOUNT_SERVICE_REDEEM_HAND_OFF_SPEC, request).await
    }

    /// Continues a sign-in: one that the game's server made, or one saved by an earlier run.
    pub async fn resume(&self, refresh_token: &str) -> Result<Player> {
        Ok(Player::new(self.clone(), self.refresh(refresh_token).await?))
    }

    /// How far the deletion of an account has come.
    pub async fn deletion(&self, player_id: &str) -> Result<Deletion> {
        let request = GetDeletionRequest { player_id: player_id.into() };
        self.call(proto::ACCOUNT_SERVICE_GET_DELETION_SPEC, None, request).await
    }

    pub(crate) async fn refresh(&self, refresh_token: &str) -> Result<Tokens> {
        let request = RefreshRequest { refresh_token: refresh_token.into() };
        self.call(proto::ACCOUNT_SERVICE_REFRESH_SPEC, None, request).await
    }

    async fn sign_in(&self, spec: Spec, request: impl Request) -> Result<Player> {
        Ok(Player::new(self.clone(), self.call(spec, None, request).await?))
    }

    fn redemption(
        &self,
        game: &str,
        code: &str,
        device_secret: &str,
        others: OtherDevices,
    ) -> RedeemCodeRequest {
        RedeemCodeRequest {
            game: game.into(),
            code: code.into(),
            device_secret: device_secret.into(),
            device_name: self.device_name.to_string(),
            client_id: self.env().random_id(),
            sign_out_other_devices: others == OtherDevices::SignOut,
        }
    }
}
