//! The studio's staff. Each signs in with a password that the server made, so none can be guessed.

use std::net::IpAddr;

use guildhall_core::{callers::Role, prelude::*};

use crate::audit::{Action, Audit, Source};

pub const TOKEN_PREFIX: &str = "op.";
const TOKEN_LIFETIME: Duration = Duration::from_hours(12);
/// All operators are in one record.
const OPERATORS_MAX: usize = 1000;
const SIGN_INS: Rate = Rate::new("operators' sign-ins from one address", 60, 100);

pub struct Operators {
    core: Arc<Core>,
    audit: Arc<Audit>,
}

/// The operators, by name.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Staff(BTreeMap<String, Operator>);

impl Record for Staff {
    const KIND: &'static str = "operators";
}

#[derive(Clone, Serialize, Deserialize)]
struct Operator {
    role: Role,
    password_hash: String,
    /// A random text that the operator's tokens carry. Replacing it ends them all.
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
    check_name("name", &name)?;
    Ok(name)
}

impl Operators {
    pub fn install(app: &mut App) {
        app.add(Self { core: app.core(), audit: app.feature() })
            .call(ADMIN_SERVICE_SIGN_IN_SPEC, Self::sign_in)
            .admin_call(Role::Viewer, ADMIN_SERVICE_SIGN_OUT_SPEC, Self::sign_out)
            .admin_call(Role::Viewer, ADMIN_SERVICE_GET_CALLER_SPEC, Self::get_caller)
            .call(ADMIN_SERVICE_LIST_OPERATORS_SPEC, Self::list)
            .call(ADMIN_SERVICE_PUT_OPERATOR_SPEC, Self::put)
            .call(ADMIN_SERVICE_DELETE_OPERATOR_SPEC, Self::delete);
    }

    async fn read(&self) -> Result<BTreeMap<String, Operator>> {
        Ok(self.core.records.get::<Staff>("").await?.unwrap_or_default().0)
    }

    /// Returns the operator who holds a token, with the role that they have now.
    pub async fn with_token(&self, bearer: &str, address: IpAddr) -> Result<Admin> {
        if let Some(token) = self.core.secret.open_json::<Token>(&bearer[TOKEN_PREFIX.len()..])
            && stamps::is_unexpired(token.expires_at, TOKEN_LIFETIME, self.core.now())
            && let Some(operator) = self.read().await?.remove(&token.operator)
            && operator.epoch == token.epoch
        {
            return Ok(Admin { operator: Some(token.operator), role: operator.role, address });
        }
        Err(Error::unauthenticated("this sign-in has ended; sign in again"))
    }

    async fn sign_in(
        &self,
        caller: Anyone,
        request: OperatorSignInRequest,
    ) -> Result<OperatorToken> {
        let name = typed_name(&request.name)?;
        let hash = secrets::hash(request.password.trim());
        self.core.rates.spend_by_address(SIGN_INS, caller.address)?;
        let operator = self.read().await?.remove(&name);
        let Operator { role, epoch, .. } = operator
            .filter(|operator| secrets::equal(&operator.password_hash, &hash))
            .ok_or_else(|| Error::unauthenticated("the name or the password is wrong"))?;
        let admin = Admin { operator: Some(name.clone()), role, address: caller.address };
        self.audit.record(admin.did(Action::SignedIn, "")).await?;
        let expires_at = self.core.now() + micros(TOKEN_LIFETIME);
        let sealed = self.core.seal(&Token { operator: name, epoch, expires_at });
        Ok(OperatorToken { token: format!("{TOKEN_PREFIX}{sealed}"), expires_at })
    }

    async fn sign_out(&self, admin: Admin, _: SignOutRequest) -> Result<()> {
        let Some(name) = &admin.operator else { return Ok(()) };
        let end_tokens = |Staff(staff): &mut Staff| {
            if let Some(operator) = staff.get_mut(name) {
                operator.epoch = self.core.env.random_id();
            }
            Ok(())
        };
        self.core.records.edit("", end_tokens).await?;
        self.audit.record(admin.did(Action::SignedOut, "")).await
    }

    async fn get_caller(&self, admin: Admin, _: GetCallerRequest) -> Result<proto::Operator> {
        Ok(shown(&admin.operator.unwrap_or_default(), admin.role))
    }

    async fn list(&self, _: Admin, _: ListOperatorsRequest) -> Result<ListOperatorsResponse> {
        let staff = self.read().await?;
        let operators = staff.iter().map(|(name, operator)| shown(name, operator.role)).collect();
        Ok(ListOperatorsResponse { operators })
    }

    async fn put(&self, admin: Admin, request: PutOperatorRequest) -> Result<proto::Operator> {
        let name = typed_name(&request.name)?;
        let role = if request.role.is_empty() { None } else { Some(request.role.parse()?) };
        let password = self.core.retry_key(&format!("operator/{name}"), &request.client_id)?;
        let password_hash = secrets::hash(&password);
        let new = Operator { role: Role::Viewer, password_hash, epoch: self.core.env.random_id() };
        let put = |Staff(staff): &mut Staff| {
            if role.is_none() && !staff.contains_key(&name) {
                bail!(not_found, "there is no such operator; a new one needs a role");
            }
            let operator = staff.entry(name.clone()).or_insert(new.clone());
            let role = role.unwrap_or(operator.role);
            if request.new_password && operator.password_hash != new.password_hash {
                operator.clone_from(&new);
            }
            operator.role = role;
            if staff.len() > OPERATORS_MAX {
                bail!(resource_exhausted, "the limit is {OPERATORS_MAX} operators");
            }
            Ok(())
        };
        let stored = &self.core.records.edit("", put).await?.value.0[&name];
        let mut reply = shown(&name, stored.role);
        let mut detail = format!("{name} as {}", reply.role);
        if stored.password_hash == new.password_hash {
            reply.password = password;
            detail += ", with a new password";
        }
        self.audit.record(admin.did(Action::OperatorChanged, detail)).await?;
        Ok(reply)
    }

    async fn delete(&self, admin: Admin, request: DeleteOperatorRequest) -> Result<()> {
        let name = typed_name(&request.name)?;
        let remove = |Staff(staff): &mut Staff| {
            staff.remove(&name);
            Ok(())
        };
        self.core.records.edit("", remove).await?;
        self.audit.record(admin.did(Action::OperatorDeleted, name)).await
    }
}
