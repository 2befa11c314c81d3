//! Counting without a counter in the store: each run of a node writes its own total, and a reader
//! adds them up. A crash just after an event can leave that one uncounted.

use std::collections::HashMap;

use guildhall_env::Env;
use guildhall_model::{Cell, Result, Timestamp, Topic};
use guildhall_store::{Scan, read_all};
use parking_lot::Mutex;

use crate::Api;

type Totals = HashMap<(String, &'static str), (u64, Timestamp)>;

pub struct Counts {
    run: String,
    /// By campaign and event, each with its last stamp.
    totals: Mutex<Totals>,
}

impl Counts {
    pub fn new(env: &Env) -> Self {
        Self { run: env.random_id(), totals: Mutex::default() }
    }
}

fn topic(campaign: &str) -> Topic {
    Topic::trusted(format!("counts/{campaign}"))
}

pub async fn add(api: &Api, campaign: &str, event: &'static str) -> Result<()> {
    let (total, stamp) = {
        let mut totals = api.counts.totals.lock();
        let entry = totals.entry((campaign.into(), event)).or_default();
        *entry = (entry.0 + 1, api.env.now().max(entry.1 + 1));
        *entry
    };
    Ok(api
        .store
        .apply(&topic(campaign), &[Cell::new(event, &api.counts.run, total.to_string(), stamp)])
        .await
        .map(drop)?)
}

pub async fn read<const N: usize>(
    api: &Api,
    campaign: &str,
    events: [&str; N],
) -> Result<[u64; N]> {
    let cells = read_all(&*api.store, &topic(campaign), Scan::all()).await?;
    Ok(events.map(|event| {
        cells
            .iter()
            .filter(|cell| cell.r#type == event)
            .filter_map(|cell| cell.value.parse::<u64>().ok())
            .sum()
    }))
}
