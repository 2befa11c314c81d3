//! What a player does with their account. A call that is refused with [`Reason::ProofNeeded`] works
//! after signing in again.

use guildhall_model::{
    Error, Reason, Result,
    proto::{
        self, Account, BackupCodes, CreateCodesRequest, DeleteAccountRequest, Deletion, Device,
        DeviceSecret, EmailCode, ExportRequest, ExportResponse, GetAccountRequest,
        LinkWayInRequest, ListDevicesRequest, ListDevicesResponse, MergeRequest, ProviderToken,
        SendCodeRequest, SendCodeResponse, SignOutDeviceRequest, SignOutRequest, SignOutResponse,
        TransferCode, UnlinkWayInRequest, link_way_in_request::WayIn,
    },
};
use serde_json::Value;

use crate::{Player, player::all_pages};

/// What shows that a way in is the player's.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Credential<'a> {
    Device {
        secret: &'a str,
    },
    /// The code is from [`Player::send_link_code`].
    Email {
        address: &'a str,
        code: &'a str,
    },
    Provider {
        id_token: &'a str,
        nonce: &'a str,
    },
    /// From [`crate::GameServer::external_proof`].
    External {
        proof: &'a str,
    },
}

impl Player {
    pub async fn account(&self) -> Result<Account> {
        self.call(proto::ACCOUNT_SERVICE_GET_SPEC, GetAccountRequest {}).await
    }

    /// Mails a code for [`Credential::Email`]. `language` is a tag such as `pt-BR`, or empty.
    pub async fn send_link_code(&self, email: &str, language: &str) -> Result<()> {
        let request = SendCodeRequest { email: email.into(), language: language.into() };
        self.call::<SendCodeResponse>(proto::ACCOUNT_SERVICE_SEND_LINK_CODE_SPEC, request)
            .await
            .map(drop)
    }

    /// Adds a way in.
    pub async fn link(&self, credential: Credential<'_>) -> Result<Account> {
        self.replace("", credential).await
    }

    /// Unlinks one way in and links another in one step. This is how an email is changed.
    pub async fn replace(&self, way_in_id: &str, credential: Credential<'_>) -> Result<Account> {
        let way_in = match credential {
            Credential::Device { secret } => DeviceSecret {
                secret: secret.into(),
                name: self.endpoint().device_name.to_string(),
            }
            .into(),
            Credential::Email { address, code } => {
                EmailCode { email: address.into(), code: code.into() }.into()
            }
            Credential::Provider { id_token, nonce } => {
                ProviderToken { id_token: id_token.into(), nonce: nonce.into() }.into()
            }
            Credential::External { proof } => Some(WayIn::ExternalProof(proof.into())),
        };
        let request =
            LinkWayInRequest { way_in, replaces: way_in_id.into(), client_id: self.client_id() };
        self.call(proto::ACCOUNT_SERVICE_LINK_WAY_IN_SPEC, request).await
    }

    pub async fn unlink(&self, way_in_id: &str) -> Result<Account> {
        let request = UnlinkWayInRequest { id: way_in_id.into() };
        self.call(proto::ACCOUNT_SERVICE_UNLINK_WAY_IN_SPEC, request).await
    }

    /// A code to type into another device within ten minutes. It replaces any earlier one.
    pub async fn create_transfer_code(&self) -> Result<TransferCode> {
        let request = CreateCodesRequest { client_id: self.client_id() };
        self.call(proto::ACCOUNT_SERVICE_CREATE_TRANSFER_CODE_SPEC, request).await
    }

    /// Codes to write down, each good once. They replace any earlier ones.
    pub async fn create_backup_codes(&self) -> Result<Vec<String>> {
        let request = CreateCodesRequest { client_id: self.client_id() };
        let BackupCodes { codes } =
            self.call(proto::ACCOUNT_SERVICE_CREATE_BACKUP_CODES_SPEC, request).await?;
        Ok(codes)
    }

    pub async fn devices(&self) -> Result<Vec<Device>> {
        let ListDevicesResponse { devices } =
            self.call(proto::ACCOUNT_SERVICE_LIST_DEVICES_SPEC, ListDevicesRequest {}).await?;
        Ok(devices)
    }

    /// Ends a device's sign-ins, and its secret stops being a way in.
    pub async fn sign_out_device(&self, device_id: &str) -> Result<()> {
        let request = SignOutDeviceRequest { id: device_id.into() };
        self.call::<SignOutResponse>(proto::ACCOUNT_SERVICE_SIGN_OUT_DEVICE_SPEC, request)
            .await
            .map(drop)
    }

    pub async fn sign_out_other_devices(&self) -> Result<()> {
        let spec = proto::ACCOUNT_SERVICE_SIGN_OUT_OTHER_DEVICES_SPEC;
        self.call::<SignOutResponse>(spec, SignOutRequest {}).await.map(drop)
    }

    /// Ends this sign-in. The device's secret stays a way in.
    pub async fn sign_out(&self) -> Result<()> {
        match self.call(proto::ACCOUNT_SERVICE_SIGN_OUT_SPEC, SignOutRequest {}).await {
            Err(error) if Reason::of(&error) != Some(Reason::SignedOut) => Err(error),
            Err(_) | Ok(SignOutResponse {}) => Ok(()),
        }
    }

    /// Moves another account into this one. `keep` has a game and the id to keep there, for each
    /// game in which both have one; without it the refusal is [`Reason::ChoiceNeeded`].
    pub async fn merge(&self, other: &Player, keep: &[(&str, &str)]) -> Result<Account> {
        let request = MergeRequest {
            other_access_token: other.tokens().await?.access_token,
            keep_external_ids: keep.iter().map(|&(game, id)| (game.into(), id.into())).collect(),
        };
        self.call(proto::ACCOUNT_SERVICE_MERGE_SPEC, request).await
    }

    /// Everything held about the player, as JSON.
    pub async fn export(&self) -> Result<String> {
        join_export(|page_token| {
            self.call(proto::ACCOUNT_SERVICE_EXPORT_SPEC, ExportRequest { page_token })
        })
        .await
    }

    /// Closes the account. [`crate::Endpoint::deletion`] says when it has been erased.
    pub async fn delete(&self) -> Result<Deletion> {
        match self.call(proto::ACCOUNT_SERVICE_DELETE_SPEC, DeleteAccountRequest {}).await {
            // An attempt whose reply was lost may be what ended the sign-in.
            Err(error) if Reason::of(&error) == Some(Reason::SignedOut) => {
                let deletion = self.endpoint().deletion(self.id()).await?;
                if deletion.state == "none" { Err(error) } else { Ok(deletion) }
            }
            answer => answer,
        }
    }
}

pub(crate) async fn join_export<F>(fetch: impl Fn(String) -> F) -> Result<String>
where
    F: Future<Output = Result<ExportResponse>>,
{
    type Sections = std::collections::BTreeMap<String, Vec<Value>>;
    let malformed =
        |error: serde_json::Error| Error::data_loss(format!("a page of the export: {error}"));
    let pages = all_pages(|page_token| async {
        let page = fetch(page_token).await?;
        Ok((
            vec![serde_json::from_str::<Sections>(&page.json).map_err(malformed)?],
            page.next_page_token,
        ))
    });
    let mut whole = Sections::new();
    for (name, items) in pages.await?.into_iter().flatten() {
        whole.entry(name).or_default().extend(items);
    }
    serde_json::to_string_pretty(&whole).map_err(malformed)
}
