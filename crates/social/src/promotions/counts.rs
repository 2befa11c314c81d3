//! Counting without a counter in the store. Each run of a node writes its own total, and a reader
//! adds them up. A crash just after a step can leave that step uncounted.

use guildhall_core::prelude::*;
use parking_lot::Mutex;

use super::participation::Step;

pub struct Counts {
    core: Arc<Core>,
    run_id: String,
    totals: Mutex<BTreeMap<(String, Step), Total>>,
}

#[derive(Default)]
struct Total {
    count: u64,
    last_stamp: Timestamp,
}

fn topic(campaign: &str) -> Topic {
    Topic::trusted(format!("counts/{campaign}"))
}

impl Counts {
    pub fn new(core: &Arc<Core>) -> Self {
        Self { core: core.clone(), run_id: core.env.random_id(), totals: Mutex::default() }
    }

    pub async fn add(&self, campaign: &str, step: Step) -> Result<()> {
        let cell = {
            let mut totals = self.totals.lock();
            let total = totals.entry((campaign.into(), step)).or_default();
            total.count += 1;
            total.last_stamp = self.core.now().max(total.last_stamp + 1);
            Cell::new(step.as_str(), &self.run_id, total.count.to_string(), total.last_stamp)
        };
        self.core.post_one(topic(campaign), cell).await
    }

    /// Returns a campaign's views, clicks and claims.
    pub async fn read(&self, campaign: &str) -> Result<[u64; 3]> {
        let cells = self.core.cells(&topic(campaign), Scan::all()).await?;
        Ok([Step::View, Step::Click, Step::Claim].map(|step| {
            let totals = cells.iter().filter(|cell| cell.r#type == step.as_str());
            totals.filter_map(|cell| cell.value.parse::<u64>().ok()).sum()
        }))
    }
}
