//! Requests to servers outside the cluster, and signing those that go to a game's server.

use aws_lc_rs::hmac;
use data_encoding::BASE64;
use guildhall_model::names::check_size;

use crate::{basics::*, context::Core};

const URL_BYTES_MAX: usize = 2000;

pub type Headers = [(&'static str, String)];

/// The binary supplies this. Its errors are in words for a developer, and never quote the URL of a
/// post, which may hold a token.
#[async_trait]
pub trait Web: Send + Sync {
    async fn get(&self, url: &str) -> Result<Vec<u8>, String>;
    /// Fails unless the answer is a success.
    async fn post_json(&self, url: &str, headers: &Headers, body: String) -> Result<(), String>;
    /// Does the same, and returns the answer's body. Fails if that is large.
    async fn ask_json(&self, url: &str, headers: &Headers, body: String)
    -> Result<Vec<u8>, String>;
}

/// Checks a URL that the admin gives for a game's server. It may be empty.
pub fn check_url(url: &str) -> Result<()> {
    check_size("url", url, URL_BYTES_MAX)?;
    let is_web = |uri: http::Uri| {
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.host().is_some_and(|host| !host.is_empty())
    };
    if url.is_empty() || url.parse().is_ok_and(is_web) {
        return Ok(());
    }
    Err(Error::invalid_argument("url must be like https://game.example.com/guildhall"))
}

/// Signs requests as the Standard Webhooks specification says.
pub struct Signer(Vec<u8>);

impl Signer {
    /// The key follows from the seed and the cluster's secret, so the store holds no key.
    pub fn new(core: &Core, seed: &str) -> Self {
        Self(["0", "1"].map(|half| core.secret.derive_bytes(&["webhook", seed, half])).concat())
    }

    /// Returns the key in the form that a receiver is given.
    pub fn secret(&self) -> String {
        format!("whsec_{}", BASE64.encode(&self.0))
    }

    pub fn headers(&self, id: &str, now: Timestamp, body: &str) -> [(&'static str, String); 3] {
        let seconds = now / 1_000_000;
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.0);
        let signature = hmac::sign(&key, format!("{id}.{seconds}.{body}").as_bytes());
        [
            ("webhook-id", id.into()),
            ("webhook-timestamp", seconds.to_string()),
            ("webhook-signature", format!("v1,{}", BASE64.encode(signature.as_ref()))),
        ]
    }
}
