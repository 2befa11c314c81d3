//! The key that signs tokens. It is stored sealed under the cluster's secret.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use guildhall_env::Env;
use guildhall_model::{Error, Result};
use guildhall_store::{Record, Records};
use jsonwebtoken::{
    Algorithm, DecodingKey, EncodingKey, Header, Validation,
    jwk::{Jwk, JwkSet, PublicKeyUse},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::secrets::ClusterSecret;

#[derive(Serialize, Deserialize)]
struct StoredKey {
    id: String,
    sealed_pkcs8: String,
}

impl Record for StoredKey {
    const KIND: &'static str = "signing-key";
}

pub struct Keys {
    id: String,
    private: EncodingKey,
    public: DecodingKey,
    pub published: JwkSet,
}

impl Keys {
    /// Makes the key if the store has none.
    pub async fn load(env: &Env, records: &Records, secret: &ClusterSecret) -> Result<Self> {
        let generate = || {
            let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING);
            let pkcs8 = pair.and_then(|pair| pair.to_pkcs8v1()).expect("P-256 is supported");
            StoredKey { id: env.random_id(), sealed_pkcs8: secret.seal(env, pkcs8.as_ref()) }
        };
        let StoredKey { id, sealed_pkcs8 } = records.get_or_create("", generate).await?;
        let private = EncodingKey::from_ec_der(&secret.open(&sealed_pkcs8).ok_or_else(|| {
            Error::failed_precondition(
                "GUILDHALL_CLUSTER_SECRET is not the secret that this store was created with",
            )
        })?);
        let unusable = |_| Error::data_loss("the stored signing key cannot be used");
        let mut jwk = Jwk::from_encoding_key(&private, Algorithm::ES256).map_err(unusable)?;
        jwk.common.key_id = Some(id.clone());
        jwk.common.public_key_use = Some(PublicKeyUse::Signature);
        let public = DecodingKey::from_jwk(&jwk).map_err(unusable)?;
        Ok(Self { id, private, public, published: JwkSet { keys: vec![jwk] } })
    }

    pub fn sign(&self, claims: &impl Serialize) -> String {
        let header = Header { kid: Some(self.id.clone()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &self.private).expect("the key was checked")
    }

    /// Leaves the expiry to the caller, who has the clock.
    pub fn verify<T: DeserializeOwned>(&self, token: &str, audience: &str) -> Option<T> {
        let mut validation = Validation::new(Algorithm::ES256);
        validation.validate_exp = false;
        validation.set_audience(&[audience]);
        Some(jsonwebtoken::decode(token, &self.public, &validation).ok()?.claims)
    }
}
