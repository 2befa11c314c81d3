//! Transfer and backup codes. The first half of a code finds the account, so that wrong guesses at
//! the second half can be counted there.

use guildhall_core::{prelude::*, too_soon};

use super::Account;
use crate::accounts::limits::CODE_ATTEMPTS_MAX;

const ATTEMPTS_PERIOD: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeKind {
    Transfer,
    Backup,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Codes {
    /// The claim on the first half, which all these codes share.
    pub claim: String,
    /// The hashes of the codes that have not been used.
    pub hashes: Vec<String>,
    pub expires_at: Option<Timestamp>,
    pub wrong_at: Vec<Timestamp>,
}

impl Account {
    /// Uses up a code, or counts a wrong guess. Says whether it was right.
    pub fn spend_code(
        &mut self,
        kind: CodeKind,
        claim: &str,
        hash: &str,
        now: Timestamp,
    ) -> Result<bool> {
        let Some(codes) = self.codes.get_mut(&kind).filter(|codes| codes.claim == claim) else {
            return Ok(false);
        };
        let counted_from = now - micros(ATTEMPTS_PERIOD);
        codes.wrong_at.retain(|time| *time > counted_from);
        if codes.wrong_at.len() >= CODE_ATTEMPTS_MAX {
            let wait = Duration::from_micros((codes.wrong_at[0] - counted_from) as u64);
            return Err(too_soon("this code has been typed wrongly too often", wait));
        }
        let is_right = codes.hashes.extract_if(.., |unused| unused == hash).count() > 0;
        if !is_right {
            codes.wrong_at.push(now);
        }
        self.codes.retain(|_, codes| !codes.hashes.is_empty());
        Ok(is_right)
    }
}

pub fn wrong_code() -> Error {
    Reason::WrongCode.explains(Error::unauthenticated("the code is wrong, used or expired"))
}
