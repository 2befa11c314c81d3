//! Signing in through a way in, which makes an account if it leads to none.

use std::sync::Arc;

use guildhall_model::{
    Error, ErrorCode, Result, Timestamp, micros,
    names::check_optional_name,
    proto::{
        SendCodeRequest, SendCodeResponse, SignInEmailRequest, SignInExternalRequest,
        SignInGuestRequest, SignInProviderRequest, Tokens,
    },
};

use super::{device_way, devices, external_way};
use crate::{
    Api,
    accounts::{
        change::{Decide, change},
        claims,
        email::{self as mail, Purpose},
        providers,
        rules::{Account, Method, SignIn, State, Way, WayIn},
        typed,
    },
    audit::{Action, Event},
    auth::{Anyone, GameServer, Rate},
    games,
};

/// A provider rounds its times down to this.
const SECOND: i64 = 1_000_000;

/// A sign-in that is being asked for, and the device secret that comes with it.
pub struct Applicant {
    pub sign_in: SignIn,
    device: Option<WayIn>,
}

impl Applicant {
    /// `credential` tells this request from another that happens to have the same client id.
    pub fn new(
        api: &Api,
        method: Method,
        game: &str,
        credential: &str,
        client_id: &str,
        device_name: &str,
    ) -> Result<Self> {
        check_optional_name("clientId", client_id)?;
        check_optional_name("deviceName", device_name)?;
        let sign_in = SignIn {
            id: api.env.random_id(),
            request: api.unguessable(&format!("{game}/{credential}"), client_id),
            game: game.into(),
            method,
            device_name: device_name.into(),
            proved_at: api.env.now(),
            ..SignIn::default()
        };
        Ok(Self { sign_in, device: None })
    }

    pub fn on_device(mut self, device: &WayIn) -> Self {
        (self.sign_in.device, self.device) = (Some(device.id.clone()), Some(device.clone()));
        self
    }

    fn on_device_if_given(self, api: &Api, secret: &str) -> Result<Self> {
        if secret.is_empty() {
            return Ok(self);
        }
        let device = device_way(api, "deviceSecret", secret, &self.sign_in.device_name)?;
        Ok(self.on_device(&device))
    }

    pub fn begin(&self, api: &Api, account: &mut Account, now: Timestamp) -> Result<()> {
        let mut sign_in = self.sign_in.clone();
        if sign_in.method == Method::Provider && sign_in.proved_at + SECOND <= account.restored_at {
            return Err(Error::unauthenticated(
                "idToken is from before the account was restored; get a new one",
            ));
        }
        let held = self.device.as_ref().and_then(|device| account.way_in(&device.id));
        if let (Method::Device, Some(WayIn { way: Way::Device { only_in: Some(game), .. }, .. })) =
            (sign_in.method, held)
        {
            if *game != sign_in.game {
                return Err(Error::permission_denied(format!(
                    "this device secret leads only into \"{game}\"; sign in with an email, a provider or a code"
                )));
            }
            sign_in.method = Method::HandOff;
        }
        // A device that comes without proof must not give any, unless nothing else ever could.
        let is_proof = sign_in.method.can_prove()
            && now < sign_in.proved_at + micros(api.settings.proof_lifetime);
        let is_needed =
            !account.needs_proof() && !account.ways_in.iter().any(|way_in| way_in.way.can_prove());
        let only_in = Some(sign_in.game.as_str())
            .filter(|_| !is_proof && !is_needed && account.created_at != now);
        account.begin(&sign_in, now)?;
        self.device.iter().try_for_each(|device| account.link_device(device, only_in, now))
    }

    pub fn event(&self, caller: &Anyone, with: &str) -> Event {
        let SignIn { game, device_name, .. } = &self.sign_in;
        let device = if self.device.is_some() {
            format!(", on the device {device_name:?}")
        } else {
            String::new()
        };
        caller.did(Action::SignedIn, format!("to \"{game}\" with {with}{device}"))
    }

    pub async fn tokens(&self, api: &Api, player: &str, account: &Account) -> Result<Tokens> {
        let sign_in = account.sign_in_of(&self.sign_in.request).expect("it has begun");
        let tokens = devices::tokens(api, player, account, sign_in).await?;
        Ok(Tokens { created: sign_in.created_at == account.created_at, ..tokens })
    }

    async fn enter(mut self, api: &Api, way_in: WayIn, event: Option<Event>) -> Result<Tokens> {
        self.sign_in.way_in = Some(way_in.id.clone()).filter(|_| !way_in.way.is_device());
        let begin = |account: &mut Account, now| {
            api.auth.rates.spend(Rate::SIGN_INS, &way_in.id)?;
            self.begin(api, account, now).map(|()| event.clone())
        };
        let (player, account) = enter(api, &way_in, begin).await?;
        self.tokens(api, &player, &account).await
    }
}

pub async fn guest(api: Arc<Api>, caller: Anyone, request: SignInGuestRequest) -> Result<Tokens> {
    let SignInGuestRequest { game, device_secret, client_id, device_name } = request;
    let device = device_way(&api, "deviceSecret", &device_secret, &device_name)?;
    let applicant =
        Applicant::new(&api, Method::Device, &game, &device.id, &client_id, &device_name)?;
    games::check_open_to(&api, &game, &caller).await?;
    applicant.on_device(&device).enter(&api, device, None).await
}

pub async fn external(
    api: Arc<Api>,
    server: GameServer,
    request: SignInExternalRequest,
) -> Result<Tokens> {
    let SignInExternalRequest { external_id, client_id, device_name } = request;
    let way_in = external_way(&api, &server.game, &external_id)?;
    let mut applicant =
        Applicant::new(&api, Method::External, &server.game, &way_in.id, &client_id, &device_name)?;
    applicant.sign_in.server_key = Some(server.key_id);
    applicant.enter(&api, way_in, None).await
}

pub async fn send_code(
    api: Arc<Api>,
    caller: Anyone,
    request: SendCodeRequest,
) -> Result<SendCodeResponse> {
    api.auth.rates.spend_by_address(Rate::ADDRESS_MAILS, caller.address)?;
    mail::send_code(&api, &request.email, &request.language, Purpose::SignIn).await?;
    Ok(SendCodeResponse {})
}

pub async fn email(api: Arc<Api>, caller: Anyone, request: SignInEmailRequest) -> Result<Tokens> {
    let SignInEmailRequest { game, email, code, device_secret, device_name, client_id } = request;
    let address = typed::email(&email)?;
    let applicant = Applicant::new(
        &api,
        Method::Email,
        &game,
        &format!("{address} {device_secret}"),
        &client_id,
        &device_name,
    )?
    .on_device_if_given(&api, &device_secret)?;
    games::check_open_to(&api, &game, &caller).await?;
    let (request, event) = (applicant.sign_in.request.clone(), applicant.event(&caller, &address));
    let enter = |way_in| applicant.enter(&api, way_in, Some(event));
    mail::with_code(&api, (&address, &code), Purpose::SignIn, &request, enter).await
}

pub async fn provider(
    api: Arc<Api>,
    caller: Anyone,
    request: SignInProviderRequest,
) -> Result<Tokens> {
    let SignInProviderRequest { game, id_token, nonce, device_secret, device_name, client_id } =
        request;
    let (way_in, issued_at) = providers::verify(&api, &id_token, &nonce).await?;
    let mut applicant =
        Applicant::new(&api, Method::Provider, &game, &way_in.id, &client_id, &device_name)?
            .on_device_if_given(&api, &device_secret)?;
    applicant.sign_in.proved_at = issued_at;
    games::check_open_to(&api, &game, &caller).await?;
    let event = applicant.event(&caller, &way_in.describe());
    applicant.enter(&api, way_in, Some(event)).await
}

/// Changes the account that a way in leads to, having made one if it leads to none.
pub(super) async fn enter(
    api: &Api,
    way_in: &WayIn,
    mut decide: impl Decide,
) -> Result<(String, Account)> {
    let (mut player, mut race) =
        (claims::holder_or_newcomer(api, &way_in.id).await?, api.records.race());
    loop {
        let mut is_new = false;
        let outcome = change(api, &player, |account: &mut Account, now| {
            is_new = account.state == State::Void;
            if is_new {
                *account = Account::new(way_in.clone(), now);
            }
            if account.holds(&way_in.id) { decide(account, now) } else { Ok(None) }
        })
        .await;
        // A sign-up that is refused must not leave its reservation behind for ever.
        let is_refusal =
            |error: &Error| !matches!(error.code, ErrorCode::Unavailable | ErrorCode::Aborted);
        if is_new && outcome.as_ref().is_err_and(is_refusal) {
            Box::pin(claims::evict(api, &way_in.id)).await?;
        }
        match outcome {
            Ok(account) if account.holds(&way_in.id) => return Ok((player, account)),
            Ok(Account { state: State::Merged { into }, .. }) => {
                player = into;
                continue;
            }
            Ok(_) => claims::evict(api, &way_in.id).await?,
            // Another account may have linked it while this one was being made.
            Err(error) if error.code == ErrorCode::AlreadyExists => {
                if claims::owner(api, &way_in.id).await?.is_none_or(|(owner, _)| owner == player) {
                    return Err(error);
                }
            }
            Err(error) => return Err(error),
        }
        race.lost().await?;
        player = claims::holder_or_newcomer(api, &way_in.id).await?;
    }
}
