//! What a node reaches outside its cluster. The binary supplies both; an error is for the log.

use std::collections::BTreeMap;

use async_trait::async_trait;
use guildhall_model::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Api;

#[async_trait]
pub trait Mailer: Send + Sync {
    async fn send(&self, mail: &Mail) -> Result<(), String>;
}

#[async_trait]
pub trait Web: Send + Sync {
    async fn get(&self, url: &str) -> Result<Vec<u8>, String>;
    /// Fails unless the answer is a success.
    async fn post_json(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: String,
    ) -> Result<(), String>;
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Template {
    SignInCode,
    LinkCode,
    EmailRemoved,
    AccountDeleted,
    AccountsMerged,
}

/// Stored while it waits to be sent, so its fields are part of the data format.
#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub to: String,
    /// A tag in lower case, or empty.
    pub language: String,
    pub template: Template,
    pub values: BTreeMap<String, String>,
}

impl Mail {
    pub fn new<const N: usize>(
        to: &str,
        language: &str,
        template: Template,
        values: [(&str, String); N],
    ) -> Self {
        let values = values.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { to: to.into(), language: language.into(), template, values }
    }
}

impl Api {
    pub(crate) fn mailer(&self) -> Result<&dyn Mailer> {
        self.settings.mailer.as_deref().ok_or_else(|| {
            Error::failed_precondition(
                "this server sends no mail; the operator sets it up with --smtp-url, or with \
                 --print-mail in development",
            )
        })
    }

    pub(crate) async fn send_mail(&self, mail: &Mail) -> Result<()> {
        self.mailer()?.send(mail).await.map_err(|cause| {
            guildhall_metrics::METRICS.mail_failures_total.inc();
            tracing::warn!(cause, "a mail could not be sent");
            Error::unavailable("the mail could not be sent; check the address and try again")
        })
    }
}
