//! Promotions: a campaign is one cell in a game's topic, and each player's part in it is a record.

pub mod campaigns;
mod counts;
pub mod participation;

pub use self::counts::Counts;
