//! The studio's staff. Each signs in with a password that the server made, so none can be guessed.

use std::{collections::BTreeMap, str::FromStr, sync::Arc, time::Duration};

use guildhall_model::{
    Error, Result, Timestamp,
    limits::OPERATORS_MAX,
    micros,
    names::{check_name, check_optional_name},
    proto::{self, *},
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::{
    Api,
    audit::{self, Action},
    auth::{Admin, Anyone, Rate, secrets},
    stamps,
};

pub const TOKEN_PREFIX: &str = "op.";
const TOKEN_LIFETIME: Duration = Duration::from_secs(12 * 3600);

/// Each may do all that those before it may.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Moderator,
    Admin,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        ["viewer", "moderator", "admin"][self as usize]
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let role = [Self::Viewer, Self::Moderator, Self::Admin]
            .into_iter()
            .find(|role| role.as_str() == name);
        role.ok_or_else(|| {
            Error::invalid_argument("role is \"viewer\", \"moderator\" or \"admin\"")
        })
    }
}

/// By name.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Staff(BTreeMap<String, Operator>);

impl Record for Staff {
    const KIND: &'static str = "operators";
}

#[derive(Clone, Serialize, Deserialize)]
struct Operator {
    role: Role,
    password_hash: String,
    /// Random. Tokens carry it, and replacing it ends them all.
    epoch: String,
}

#[derive(Serialize, Deserialize)]
struct Token {
    operator: String,
    epoch: String,
    expires_at: Timestamp,
}

fn shown(name: &str, role: Role) -> proto::Operator {
    proto::Operator { name: name.into(), role: role.as_str().into(), password: String::new() }
}

fn typed_name(typed: &str) -> Result<String> {
    let name = typed.trim().to_lowercase();
    check_name("name", &name).map(|()| name)
}

async fn read(api: &Api) -> Result<BTreeMap<String, Operator>> {
    Ok(api.records.get::<Staff>("").await?.unwrap_or_default().0)
}

async fn change(
    api: &Api,
    edit: impl Fn(&mut BTreeMap<String, Operator>) -> Result<()> + Sync,
) -> Result<()> {
    let decide = |stored: Option<&Staff>| {
        let mut staff = stored.cloned().unwrap_or_default();
        edit(&mut staff.0).map(|()| Some(staff))
    };
    api.records.update("", decide).await.map(drop)
}

/// The name and the role as they are now.
pub async fn of_token(api: &Api, bearer: &str) -> Result<(String, Role)> {
    let ended = || Error::unauthenticated("this sign-in has ended; sign in again");
    let token = bearer
        .strip_prefix(TOKEN_PREFIX)
        .and_then(|sealed| api.auth.secret.open_json::<Token>(sealed));
    let is_good =
        |token: &Token| stamps::is_unexpired(token.expires_at, TOKEN_LIFETIME, api.env.now());
    let Token { operator: name, epoch, .. } = token.filter(is_good).ok_or_else(ended)?;
    let operator = read(api).await?.remove(&name).filter(|operator| operator.epoch == epoch);
    Ok((name, operator.ok_or_else(ended)?.role))
}

pub async fn sign_in(
    api: Arc<Api>,
    caller: Anyone,
    request: OperatorSignInRequest,
) -> Result<OperatorToken> {
    let (name, hash) = (typed_name(&request.name)?, secrets::hash(request.password.trim()));
    api.auth.rates.spend_by_address(Rate::OPERATOR_SIGN_INS, caller.address)?;
    let operator = read(&api)
        .await?
        .remove(&name)
        .filter(|operator| secrets::equal(&operator.password_hash, &hash));
    let Operator { role, epoch, .. } =
        operator.ok_or_else(|| Error::unauthenticated("the name or the password is wrong"))?;
    let admin = Admin { operator: Some(name.clone()), role, address: caller.address };
    audit::record(&api, "", &admin.did(Action::SignedIn, "")).await?;
    let expires_at = api.env.now() + micros(TOKEN_LIFETIME);
    let sealed = api.auth.secret.seal_json(&api.env, &Token { operator: name, epoch, expires_at });
    Ok(OperatorToken { token: format!("{TOKEN_PREFIX}{sealed}"), expires_at })
}

pub async fn sign_out(api: Arc<Api>, admin: Admin, _: SignOutRequest) -> Result<SignOutResponse> {
    let Some(name) = &admin.operator else { return Ok(SignOutResponse {}) };
    change(&api, |staff| {
        staff.entry(name.clone()).and_modify(|operator| operator.epoch = api.env.random_id());
        Ok(())
    })
    .await?;
    audit::record(&api, "", &admin.did(Action::SignedOut, "")).await.map(|()| SignOutResponse {})
}

pub async fn get_caller(_: Arc<Api>, admin: Admin, _: GetCallerRequest) -> Result<proto::Operator> {
    Ok(shown(&admin.operator.unwrap_or_default(), admin.role))
}

pub async fn list(
    api: Arc<Api>,
    _: Admin,
    _: ListOperatorsRequest,
) -> Result<ListOperatorsResponse> {
    let operators =
        read(&api).await?.iter().map(|(name, operator)| shown(name, operator.role)).collect();
    Ok(ListOperatorsResponse { operators })
}

pub async fn put(
    api: Arc<Api>,
    admin: Admin,
    request: PutOperatorRequest,
) -> Result<proto::Operator> {
    let name = typed_name(&request.name)?;
    let role =
        Some(&request.role).filter(|role| !role.is_empty()).map(|role| role.parse()).transpose()?;
    check_optional_name("clientId", &request.client_id)?;
    let password = api.unguessable(&format!("operator/{name}"), &request.client_id);
    let new = Operator {
        role: Role::Viewer,
        password_hash: secrets::hash(&password),
        epoch: api.env.random_id(),
    };
    change(&api, |staff| {
        if role.is_none() && !staff.contains_key(&name) {
            return Err(Error::not_found("there is no such operator; a new one needs a role"));
        }
        let operator = staff.entry(name.clone()).or_insert(new.clone());
        let role = role.unwrap_or(operator.role);
        if request.new_password && operator.password_hash != new.password_hash {
            operator.clone_from(&new);
        }
        operator.role = role;
        if staff.len() > OPERATORS_MAX {
            return Err(Error::resource_exhausted(format!(
                "the limit is {OPERATORS_MAX} operators"
            )));
        }
        Ok(())
    })
    .await?;
    let stored = read(&api)
        .await?
        .remove(&name)
        .ok_or_else(|| Error::not_found("the operator has just been removed"))?;
    let (role, is_set) = (stored.role, stored.password_hash == new.password_hash);
    let detail =
        format!("{name} as {}{}", role.as_str(), if is_set { ", with a new password" } else { "" });
    audit::record(&api, "", &admin.did(Action::OperatorChanged, detail)).await?;
    Ok(proto::Operator {
        password: if is_set { password } else { String::new() },
        ..shown(&name, role)
    })
}

pub async fn delete(
    api: Arc<Api>,
    admin: Admin,
    request: DeleteOperatorRequest,
) -> Result<DeleteOperatorResponse> {
    let name = typed_name(&request.name)?;
    change(&api, |staff| {
        staff.remove(&name);
        Ok(())
    })
    .await?;
    audit::record(&api, "", &admin.did(Action::OperatorDeleted, name))
        .await
        .map(|()| DeleteOperatorResponse {})
}
