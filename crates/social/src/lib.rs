//! The social features, one in each folder. Each translates its calls into cells, links and entities.

pub mod chat;
pub mod friends;
pub mod gifts;
pub mod inbox;
pub mod matches;
pub mod presence;
pub mod promotions;
pub mod pushes;
pub mod reports;
pub mod rosters;
pub mod suggestions;
pub mod teams;
pub mod topics;
pub mod visibility;
