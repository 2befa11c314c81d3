//! What one player has done with one campaign. Each step is recorded once.

use guildhall_core::prelude::*;
use guildhall_identity::accounts::PlayerData;

use super::Promotions;

/// The type of an entry in a player's index. Its key is the campaign.
pub const INDEXED: &str = "campaign";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    View,
    Click,
    Claim,
}

impl Step {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::View => "view",
            Self::Click => "click",
            Self::Claim => "claim",
        }
    }
}

/// Its fields are part of the data format.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Participation {
    events: BTreeMap<Step, Event>,
    /// The account has been merged or erased.
    gone: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Event {
    at: Timestamp,
    client_id: String,
    /// The campaign's reward at the time.
    reward: String,
    /// A random id of the call that took the step. Only that call counts it.
    call: String,
}

impl Record for Participation {
    const KIND: &'static str = "participation";

    fn lifetime(&self) -> Option<Duration> {
        self.events.is_empty().then_some(MARKER_HORIZON)
    }
}

impl Entity for Participation {
    type Context = ();
}

impl Participation {
    /// The player was promised the reward as it was when they clicked.
    pub fn promised_reward(&self) -> &str {
        self.events.get(&Step::Click).map_or("", |click| &click.reward)
    }

    pub fn is_claimed(&self) -> bool {
        self.events.contains_key(&Step::Claim)
    }
}

pub fn id(campaign: &str, player: &str) -> String {
    format!("{campaign}/{player}")
}

impl Promotions {
    /// Adds those `events` whose steps the player has not taken. If any is new, `task` is scheduled.
    async fn add_events(
        &self,
        campaign: &str,
        player: &str,
        events: BTreeMap<Step, Event>,
        task: Option<Task>,
    ) -> Result<Participation> {
        // The entry is written first and not projected, so that a view or a click needs no will.
        self.core
            .post_one(index::topic(player), Cell::new(INDEXED, campaign, "", self.core.now()))
            .await?;
        let add = |participation: &mut Participation, change: &mut Change| {
            if participation.gone {
                bail!(aborted, "the account has just been merged; try again");
            }
            for (step, event) in events.clone() {
                participation.events.entry(step).or_insert(event);
            }
            change.tasks.extend(task.clone());
            Ok(())
        };
        self.participations.change(&id(campaign, player), add).await
    }

    /// Records a step, unless it has been taken. Returns the client id with which it was first taken.
    pub(super) async fn record_once(
        &self,
        offer: &Reward,
        player: &str,
        step: Step,
        client_id: &str,
        task: Option<Task>,
    ) -> Result<String> {
        let call = self.core.env.random_id();
        let event = Event {
            at: self.core.now(),
            client_id: client_id.into(),
            reward: offer.reward.clone(),
            call: call.clone(),
        };
        let participation =
            self.add_events(&offer.campaign_id, player, [(step, event)].into(), task).await?;
        let first = &participation.events[&step];
        if first.call == call {
            self.counts.add(&offer.campaign_id, step).await?;
        }
        Ok(first.client_id.clone())
    }

    /// Stops a participation from changing, and empties it if asked. Returns what it then has.
    async fn end(&self, campaign: &str, player: &str, empties: bool) -> Result<Participation> {
        let end = |participation: &mut Participation| {
            participation.gone = true;
            participation.events.retain(|_, _| !empties);
        };
        self.participations.edit(&id(campaign, player), end).await
    }
}

#[async_trait]
impl PlayerData for Promotions {
    fn export_section(&self) -> Option<&'static str> {
        Some("promotions")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let page =
            self.core.page(&index::topic(player), Scan::of_type(INDEXED), page_token).await?;
        page.load_each(async |entry| {
            let events = self.participations.get(&id(&entry.key, player)).await?.events;
            let times = BTreeMap::from_iter(
                events.into_iter().map(|(step, event)| (step, event.at.to_string())),
            );
            Ok(Some(json!({"campaignId": entry.key, "events": times})))
        })
        .await
    }

    fn follows_merge(&self, cell: &Cell) -> bool {
        cell.r#type == DISMISSED
    }

    /// Each participation is ended before it is copied, so that no claim is left behind.
    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        for campaign in self.core.indexed(from, INDEXED).await? {
            let events = self.end(&campaign, from, false).await?.events;
            if !events.is_empty() {
                self.add_events(&campaign, into, events, None).await?;
                self.end(&campaign, from, true).await?;
            }
        }
        Ok(())
    }

    async fn erase(&self, player: &str) -> Result<()> {
        for campaign in self.core.indexed(player, INDEXED).await? {
            self.end(&campaign, player, true).await?;
        }
        Ok(())
    }
}
