//! Why a call was refused, where a game will want to react and the error's code does not say.

use crate::Error;

const HEADER: &str = "guildhall-reason";

/// Sent in the header `Guildhall-Reason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    Banned,
    /// The sign-in has ended, and refreshing will not help.
    SignedOut,
    /// Sign in again, and repeat the call.
    ProofNeeded,
    /// A code is wrong, used or expired.
    WrongCode,
    /// A merge needs `keepExternalIds`.
    ChoiceNeeded,
    Muted,
    /// The text has a word that the game does not allow.
    Filtered,
    /// The team or group has no free seat.
    Full,
    /// The player must first leave their team of this kind.
    InTeam,
}

impl Reason {
    const NAMES: &[(Self, &str)] = &[
        (Self::Banned, "banned"),
        (Self::SignedOut, "signed_out"),
        (Self::ProofNeeded, "proof_needed"),
        (Self::WrongCode, "wrong_code"),
        (Self::ChoiceNeeded, "choice_needed"),
        (Self::Muted, "muted"),
        (Self::Filtered, "filtered"),
        (Self::Full, "full"),
        (Self::InTeam, "in_team"),
    ];

    pub fn as_str(self) -> &'static str {
        Self::NAMES.iter().find(|(reason, _)| *reason == self).map_or("", |(_, name)| name)
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(reason, _)| *reason)
    }

    pub fn of(error: &Error) -> Option<Self> {
        let value = error.response_headers().get(HEADER).or(error.trailers().get(HEADER))?;
        Self::parse(value.to_str().ok()?)
    }

    #[doc(hidden)]
    pub fn explains(self, mut error: Error) -> Error {
        let value = self.as_str().parse().expect("the names are ASCII");
        error.response_headers_mut().insert(HEADER, value);
        error
    }
}
