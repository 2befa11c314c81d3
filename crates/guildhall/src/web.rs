//! Fetching what OpenID Connect providers publish, and posting webhooks.

use std::{sync::OnceLock, time::Duration};

use anyhow::{Result, anyhow, ensure};
use async_trait::async_trait;
use guildhall_api::Web;
use reqwest::{Client, header::CONTENT_TYPE, redirect::Policy};

const DEADLINE: Duration = Duration::from_secs(4);
const POST_DEADLINE: Duration = Duration::from_secs(10);
const REDIRECTS_MAX: usize = 5;
const BODY_BYTES_MAX: usize = 1024 * 1024;

/// Its clients are made when they are first needed, since that reads the system's authorities.
#[derive(Default)]
pub struct Https {
    fetching: OnceLock<reqwest::Result<Client>>,
    posting: OnceLock<reqwest::Result<Client>>,
}

fn client(slot: &OnceLock<reqwest::Result<Client>>, redirects: fn() -> Policy) -> Result<&Client> {
    let builder = || Client::builder().redirect(redirects()).user_agent("guildhall");
    let client = slot.get_or_init(|| builder().timeout(DEADLINE).build());
    client.as_ref().map_err(|error| anyhow!("no HTTPS client can be made: {error:?}"))
}

/// A provider may move its documents. A redirect to plain HTTP would let anyone on the way replace
/// its keys, so that is followed only within the host that was asked in plain HTTP already.
fn secure_redirects() -> Policy {
    Policy::custom(|attempt| {
        let (from, to) = (&attempt.previous()[0], attempt.url());
        let is_as_secure =
            to.scheme() == "https" || from.scheme() == "http" && from.host() == to.host();
        if is_as_secure { Policy::limited(REDIRECTS_MAX).redirect(attempt) } else { attempt.stop() }
    })
}

impl Https {
    pub fn client(&self) -> Result<&Client> {
        client(&self.fetching, secure_redirects)
    }

    async fn post(&self, url: &str, headers: &[(&str, String)], body: String) -> Result<()> {
        // A redirect could lead to an address that the admin never chose.
        let request = client(&self.posting, Policy::none)?
            .post(url)
            .timeout(POST_DEADLINE)
            .header(CONTENT_TYPE, "application/json");
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        // The address may hold a token, which is not for the log.
        let status = request.body(body).send().await.map_err(reqwest::Error::without_url)?.status();
        ensure!(status.is_success(), "it answers {status}");
        Ok(())
    }

    async fn fetch(&self, url: &str) -> Result<Vec<u8>> {
        let (mut response, mut body) = (self.client()?.get(url).send().await?, Vec::new());
        ensure!(response.status().is_success(), "{url} answers {}", response.status());
        while let Some(chunk) = response.chunk().await? {
            body.extend(chunk);
            ensure!(body.len() <= BODY_BYTES_MAX, "{url} is over {BODY_BYTES_MAX} bytes");
        }
        Ok(body)
    }
}

#[async_trait]
impl Web for Https {
    async fn get(&self, url: &str) -> Result<Vec<u8>, String> {
        self.fetch(url).await.map_err(|error| format!("{error:#}"))
    }

    async fn post_json(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: String,
    ) -> Result<(), String> {
        self.post(url, headers, body).await.map_err(|error| format!("{error:#}"))
    }
}
