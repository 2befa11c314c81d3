//! Who is calling, and how often they may.

mod callers;
pub mod keys;
mod rates;
pub mod secrets;
mod tokens;

use guildhall_env::Env;
use guildhall_model::Result;
use guildhall_store::Records;

pub use self::{
    callers::{Actor, Admin, Anyone, Authorised, Credentials, GameServer, Player, Unchecked},
    rates::{Rate, too_soon},
    tokens::Grant,
};
use crate::{Api, Settings};

pub struct Auth {
    pub secret: secrets::ClusterSecret,
    keys: keys::Keys,
    pub rates: rates::Rates,
    verified: tokens::Verified,
}

impl Auth {
    pub async fn load(env: &Env, records: &Records, settings: &Settings) -> Result<Self> {
        let secret = secrets::ClusterSecret::new(&settings.cluster_secret);
        Ok(Self {
            keys: keys::Keys::load(env, records, &secret).await?,
            rates: rates::Rates::new(settings.rate_limits),
            verified: tokens::Verified::default(),
            secret,
        })
    }
}

impl Api {
    /// A secret for something that a call creates: the same for a retry with the same client id,
    /// and random if there is none.
    pub(crate) fn unguessable(&self, owner: &str, client_id: &str) -> String {
        let seed = if client_id.is_empty() { &self.env.random_id() } else { client_id };
        self.auth.secret.derive(&["client id", owner, seed])
    }
}
