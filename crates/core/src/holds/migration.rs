//! Release 0.1.0 had three kinds of reservation. Each is read as a record of holders, and takes the
//! present form at its next change.

use super::holders::Holders;
use crate::basics::*;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum AnyFormat {
    Present { recent: BTreeMap<String, Timestamp>, archived: usize, outdated: BTreeSet<String> },
    TeamSeat { team: String, version: Timestamp },
    Claim { holder: Option<String>, version: Timestamp },
    FriendSeats(BTreeMap<String, Timestamp>),
}

impl From<AnyFormat> for Holders {
    fn from(stored: AnyFormat) -> Self {
        let mut recent = match stored {
            AnyFormat::Present { recent, archived, outdated } => {
                return Self { recent, archived, outdated };
            }
            AnyFormat::TeamSeat { team, version } => [(team, version)].into(),
            AnyFormat::Claim { holder, version } => [(holder.unwrap_or_default(), version)].into(),
            AnyFormat::FriendSeats(seats) => seats,
        };
        // A seat or a claim that was free named nobody.
        recent.remove("");
        Self { recent, ..Self::default() }
    }
}
