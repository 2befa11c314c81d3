//! What a node reaches outside its cluster. The binary supplies both. Their errors are for the log.

use guildhall_core::prelude::*;
pub use guildhall_core::web::{Headers, Web};

#[async_trait]
pub trait Mailer: Send + Sync {
    async fn send(&self, mail: &Mail) -> Result<(), String>;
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

/// It is stored while it waits to be sent, so its fields are part of the data format.
#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub to: String,
    /// A language tag in lower case, or an empty text.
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
