//! The names from other crates that nearly every file here and in the features uses.

pub use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

pub use async_trait::async_trait;
pub use guildhall_model::{
    Cell, CellMap, Error, ErrorCode, Reason, Result, Timestamp, Topic, days, limits::*, micros,
    refusal,
};
pub use guildhall_store::{Record, Scan, Versioned};
pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};

/// Returns an error from the function: `bail!(not_found, "there is no team {id}")`.
///
/// An error that a player can meet also names its reason, as in [`refusal!`].
#[macro_export]
macro_rules! bail {
    ($code:ident, $reason:ident $($rest:tt)+) => {
        return Err(guildhall_model::refusal!($code, $reason $($rest)+))
    };
    ($code:ident, $($message:tt)+) => {
        return Err(guildhall_model::Error::$code(format!($($message)+)))
    };
}
pub use bail;
