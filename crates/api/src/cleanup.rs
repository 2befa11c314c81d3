//! The wills that features make, and carrying them out.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use guildhall_env::Backoff;
use guildhall_model::{Error, Result, Timestamp};
use guildhall_store::{Record, Will};
use serde::{Deserialize, Serialize};

use crate::{Api, friends, presence};

const EMPTYING_INTERVAL: Duration = Duration::from_secs(1);
const CONCURRENT_WILLS_MAX: usize = 256;

/// A will's text. Part of the data format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cleanup {
    Friendships(Vec<friends::Pair>),
    Online { player: String, key: String, timestamp: Timestamp },
}

impl Cleanup {
    pub async fn store(&self, api: &Api) -> Result<Will> {
        Ok(api.wills.make(serde_json::json!(self).to_string()).await?)
    }
}

async fn execute(api: &Api, text: &str) -> Result<()> {
    let unknown = |_| Error::data_loss("a stored will cannot be decoded");
    match serde_json::from_str(text).map_err(unknown)? {
        Cleanup::Friendships(pairs) => friends::settle(api, &pairs).await,
        Cleanup::Online { player, key, timestamp } => {
            presence::end_online(api, &player, &key, timestamp).await
        }
    }
}

/// The runs of the server that may have left wills.
#[derive(Serialize, Deserialize)]
struct Runs(Vec<String>);

impl Record for Runs {
    const KIND: &'static str = "runs";
}

/// Carries out the wills of earlier runs, and from then on those that this run abandons.
pub async fn start(api: &Arc<Api>, node: String) -> Result<()> {
    for earlier in api.records.get::<Runs>("").await?.map_or_else(Vec::new, |runs| runs.0) {
        api.wills.inherit(&earlier, |text| async move { execute(api, &text).await }).await?;
    }
    api.records.update("", |_| Ok(Some(Runs(vec![node.clone()])))).await?;
    api.env.spawn(execute_abandoned(api.clone()));
    api.env.spawn(empty_finished(api.clone()));
    Ok(())
}

async fn execute_abandoned(api: Arc<Api>) {
    let abandoned = stream::repeat(()).then(|()| api.wills.next_abandoned());
    abandoned
        .for_each_concurrent(CONCURRENT_WILLS_MAX, |will| execute_until_done(&api, will))
        .await;
}

async fn execute_until_done(api: &Api, will: Will) {
    let mut backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(2));
    while execute(api, will.text()).await.is_err() {
        backoff.wait(&api.env).await;
    }
    will.finish();
}

async fn empty_finished(api: Arc<Api>) {
    loop {
        tokio::time::sleep(EMPTYING_INTERVAL).await;
        if let Err(error) = api.wills.empty_finished().await {
            tracing::debug!(%error, "finished wills could not be emptied");
        }
    }
}
