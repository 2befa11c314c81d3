//! The wills that release 0.1.0 stored for accounts. Each is turned into today's steps.

use guildhall_core::{Hold, Repair, prelude::*};

use super::{
    Accounts,
    calls::merge::SettleMerge,
    claims::{self, NoteFormerHolder},
    life_cycle::{self, TurnedVisible},
    notices::SendNotice,
    rules::State,
};
use crate::{
    audit::{Event, RecordEvent},
    webhooks::PostWebhook,
};

#[derive(Serialize, Deserialize)]
pub struct OldAccountWill {
    id: String,
    player: String,
    time: Timestamp,
    claims: Vec<String>,
    event: Option<Event>,
    notices: Vec<OldJob>,
}

impl TaskKind for OldAccountWill {
    const KIND: &'static str = "account";
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldJob {
    Notice(SendNotice),
    Webhook(PostWebhook),
}

#[derive(Serialize, Deserialize)]
pub struct OldMergeWill {
    #[serde(flatten)]
    merge: SettleMerge,
    claims: Vec<String>,
}

impl TaskKind for OldMergeWill {
    const KIND: &'static str = "merge";
}

impl Accounts {
    pub(super) async fn run_old_account_will(
        &self,
        will: OldAccountWill,
        _: Timestamp,
    ) -> Result<()> {
        let OldAccountWill { id, player, time, claims, event, notices } = will;
        let mut tasks = Vec::from_iter(notices.iter().map(|job| match job {
            OldJob::Notice(notice) => Task::at(time, notice),
            OldJob::Webhook(webhook) => webhook.at(time),
        }));
        if let Some(event) = event {
            tasks.push(Task::now(&RecordEvent {
                player: player.clone(),
                event,
                time,
                id: id.clone(),
            }));
        }
        self.repair_with_claims(&player, &claims, Some(id), tasks).await?;

        let account = self.entities.get(&player).await?;
        for task in life_cycle::tasks_for_state(&player, &account, time) {
            self.core.schedule(&task).await?;
        }
        self.tell_features_of_visibility(TurnedVisible(player), time).await
    }

    pub(super) async fn run_old_merge_will(
        &self,
        will: OldMergeWill,
        now: Timestamp,
    ) -> Result<()> {
        let from = will.merge.from.clone();
        self.settle_merge(will.merge, now).await?;
        self.repair_with_claims(&from, &will.claims, None, Vec::new()).await
    }

    async fn repair_with_claims(
        &self,
        player: &str,
        claims: &[String],
        change_id: Option<String>,
        tasks: Vec<Task>,
    ) -> Result<()> {
        let holds =
            claims.iter().map(|claim| Hold::exclusive(claims::key(claim), player)).collect();
        self.entities
            .repair(vec![Repair {
                id: player.into(),
                holds,
                change_id,
                tasks,
                ..Repair::default()
            }])
            .await?;

        let (player, account) = self.resolve(player).await?;
        let is_erased = matches!(account.state, State::Erasing | State::Erased { .. });
        for claim in claims
            .iter()
            .filter(|claim| claim.starts_with("external-") && !account.has_claim(claim))
        {
            if is_erased || account.removed_ways_in.iter().any(|way_in| way_in.id == *claim) {
                let task = NoteFormerHolder { claim: claim.clone(), player: player.clone() };
                self.note_former_holder(task, self.core.now()).await?;
            }
        }
        Ok(())
    }
}
