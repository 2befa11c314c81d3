//! Ids for the entries of a log: a time and some random characters, and the same for a retry.

use std::time::Duration;

use guildhall_model::{
    Result, Timestamp, limits::MARKER_HORIZON, names::check_optional_name, views,
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::Api;

const RANDOM_CHARS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
struct Claimed {
    id: String,
    content_hash: String,
}

impl Record for Claimed {
    const KIND: &'static str = "entry";

    /// No longer than the marker of a deleted entry lasts.
    fn lifetime(&self) -> Option<Duration> {
        Some(MARKER_HORIZON)
    }
}

pub struct Claim {
    pub id: String,
    pub time: Timestamp,
    pub is_retry: bool,
    /// As the first call with this client id had.
    pub has_same_content: bool,
}

pub async fn claim(
    api: &Api,
    owner: &[&str],
    client_id: &str,
    time: Timestamp,
    content: &[&str],
) -> Result<Claim> {
    check_optional_name("clientId", client_id)?;
    let (secret, id) =
        (&api.auth.secret, format!("{time:016x}{}", &api.env.random_id()[..RANDOM_CHARS]));
    if client_id.is_empty() {
        return Ok(Claim { id, time, is_retry: false, has_same_content: true });
    }
    let own = Claimed { id, content_hash: secret.derive(&[&["content"], content].concat()) };
    let first = api
        .records
        .get_or_create(&secret.derive(&[owner, &[client_id]].concat()), || own.clone())
        .await?;
    Ok(Claim {
        time: views::time_of(&first.id).unwrap_or(time),
        is_retry: first.id != own.id,
        has_same_content: first.content_hash == own.content_hash,
        id: first.id,
    })
}
