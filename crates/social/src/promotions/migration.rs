//! The will that release 0.1.0 stored for a campaign.

use guildhall_core::{Repair, prelude::*};

use super::Promotions;

#[derive(Serialize, Deserialize)]
pub struct OldWill(String);

impl TaskKind for OldWill {
    const KIND: &'static str = "campaign";
}

impl Promotions {
    pub(super) async fn run_old_will(&self, OldWill(id): OldWill, _: Timestamp) -> Result<()> {
        self.campaigns.repair(vec![Repair { id, ..Repair::default() }]).await
    }
}
