//! Fetching what OpenID Connect providers publish.

use std::time::Duration;

use anyhow::{Result, ensure};
use async_trait::async_trait;
use guildhall_api::Web;
use reqwest::{Client, redirect::Policy};

const DEADLINE: Duration = Duration::from_secs(4);
const BODY_BYTES_MAX: usize = 1024 * 1024;

pub struct Https(Client);

impl Https {
    pub fn new() -> Result<Self> {
        // A redirect could lead to plain HTTP.
        let builder = Client::builder().redirect(Policy::none()).user_agent("guildhall");
        Ok(Self(builder.timeout(DEADLINE).build()?))
    }

    async fn fetch(&self, url: &str) -> Result<Vec<u8>> {
        let (mut response, mut body) = (self.0.get(url).send().await?, Vec::new());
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
}
