//! Reading a hook's answer. No I/O.

use guildhall_model::proto::HookResponse;

use crate::basics::*;

/// A place in a feature at which a hook can be asked.
#[derive(Clone, Copy)]
pub struct HookPoint {
    pub(super) name: &'static str,
    check_text: Option<fn(&str) -> Result<String>>,
}

impl HookPoint {
    pub const fn new(name: &'static str) -> Self {
        Self { name, check_text: None }
    }

    /// Lets the hook rewrite the text. A text that `check_text` refuses is a failure of the hook.
    pub const fn with_text(self, check_text: fn(&str) -> Result<String>) -> Self {
        Self { check_text: Some(check_text), ..self }
    }
}

pub enum Verdict {
    Allowed,
    Rewritten(String),
    Denied(String),
}

impl Verdict {
    /// The error does not quote the answer, which may hold what a player wrote.
    pub fn read(point: HookPoint, asked_text: &str, body: &[u8]) -> Result<Self, String> {
        let Ok(HookResponse { allow: Some(allow), text, mut message }) =
            serde_json::from_slice(body)
        else {
            return Err(r#"its answer is not JSON like {"allow": true}"#.into());
        };
        if !allow {
            message.truncate(message.floor_char_boundary(REASON_BYTES_MAX));
            return Ok(Self::Denied(message));
        }
        let new_text = text.filter(|text| text != asked_text);
        let Some((text, check_text)) = new_text.zip(point.check_text) else {
            return Ok(Self::Allowed);
        };
        let text = check_text(&text).map_err(|error| {
            format!("the text in its answer is refused: {}", error.message.unwrap_or_default())
        })?;
        if text.is_empty() {
            return Err("the text in its answer is empty; deny the call instead".into());
        }
        Ok(Self::Rewritten(text))
    }

    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Rewritten(_) => "rewritten",
            Self::Denied(_) => "denied",
        }
    }

    pub fn outcome(&self) -> Result<Option<String>> {
        match self {
            Self::Allowed => Ok(None),
            Self::Rewritten(text) => Ok(Some(text.clone())),
            Self::Denied(message) => {
                let shown =
                    if message.is_empty() { "the game does not allow this" } else { message };
                bail!(permission_denied, Denied { message: message }, "{shown}")
            }
        }
    }
}
