//! What one player does with a campaign: views, dismisses or clicks it, and is rewarded once.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::MARKER_HORIZON,
    micros,
    names::{DISMISSED, PROMOTION, check_name},
    proto::*,
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{campaigns, counts};
use crate::{
    Api, accounts,
    auth::{GameServer, Player},
    concurrently, index,
};

pub const VIEW: &str = "view";
pub const CLICK: &str = "click";
pub const CLAIM: &str = "claim";
/// The type of an entry in a player's index.
const INDEXED: &str = "campaign";
const REWARDS_MAX: usize = 100;
/// A campaign that is prolonged by more than this is shown again.
const DISMISSAL_OUTLASTS_END: Duration = Duration::from_secs(365 * 24 * 3600);

/// Part of the data format.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Participation {
    events: BTreeMap<String, Event>,
    /// The account has been merged or erased.
    gone: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Event {
    at: Timestamp,
    client_id: String,
    /// The campaign's at the time. That of the click is what the player was promised.
    reward: String,
    /// Tells the call that made it, and so counts it, from every other.
    call: String,
}

impl Record for Participation {
    const KIND: &'static str = "participation";

    fn lifetime(&self) -> Option<Duration> {
        (self.gone && self.events.is_empty()).then_some(MARKER_HORIZON)
    }
}

fn id(campaign: &str, player: &str) -> String {
    format!("{campaign}/{player}")
}

async fn read(api: &Api, campaign: &str, player: &str) -> Result<Participation> {
    Ok(api.records.get(&id(campaign, player)).await?.unwrap_or_default())
}

async fn edit(
    api: &Api,
    campaign: &str,
    player: &str,
    edit: impl Fn(&mut Participation) -> Result<bool> + Sync,
) -> Result<Participation> {
    let decide = |stored: Option<&Participation>| {
        let mut new = stored.cloned().unwrap_or_default();
        Ok(edit(&mut new)?.then_some(new))
    };
    Ok(api
        .records
        .update(&id(campaign, player), decide)
        .await?
        .map(|stored| stored.value)
        .unwrap_or_default())
}

/// Gives the client id with which the event first happened.
async fn happen(
    api: &Api,
    (campaign, reward): (&str, &str),
    player: &str,
    event: &'static str,
    client_id: &str,
) -> Result<String> {
    let own = Event {
        at: api.env.now(),
        client_id: client_id.into(),
        reward: reward.into(),
        call: api.env.random_id(),
    };
    index::add(api, INDEXED, vec![(player, campaign)]).await?;
    let once = |held: &mut Participation| {
        if held.gone {
            return Err(Error::aborted("the account has just been merged; try again"));
        }
        Ok(held.events.entry(event.into()).or_insert(own.clone()).call == own.call)
    };
    let first =
        edit(api, campaign, player, once).await?.events.remove(event).expect("it has happened");
    if first.call == own.call {
        counts::add(api, campaign, event).await?;
    }
    Ok(first.client_id)
}

/// The running campaigns of the player's game that are for them.
async fn offered(api: &Api, player: &Player) -> Result<Vec<Campaign>> {
    let account = &accounts::recent(api, &player.id).await?.value;
    let mut campaigns = api.values::<Campaign>(&Topic::game(&player.game), PROMOTION).await?;
    campaigns.retain(|campaign| {
        campaign.is_for(&accounts::age_band(api, account), |game| account.plays(game))
    });
    Ok(campaigns)
}

async fn find(api: &Api, player: &Player, id: &str) -> Result<Campaign> {
    let campaign = offered(api, player).await?.into_iter().find(|campaign| campaign.id == id);
    campaign.ok_or_else(|| Error::not_found("no campaign with this id is running for you"))
}

pub async fn list(
    api: Arc<Api>,
    player: Player,
    _: ListPromotionsRequest,
) -> Result<ListPromotionsResponse> {
    let mut campaigns = offered(&api, &player).await?;
    let addresses =
        Vec::from_iter(campaigns.iter().map(|campaign| (DISMISSED, campaign.id.as_str())));
    let mut dismissals = api.store.get(&Topic::home(&player.id), &addresses).await?.into_iter();
    campaigns
        .retain(|_| dismissals.next().flatten().is_none_or(|cell| !cell.is_live(api.env.now())));
    Ok(ListPromotionsResponse { campaigns })
}

pub async fn view(
    api: Arc<Api>,
    player: Player,
    request: PromotionRequest,
) -> Result<PromotionResponse> {
    let campaign = find(&api, &player, &request.campaign_id).await?;
    happen(&api, (&campaign.id, &campaign.reward), &player.id, VIEW, "")
        .await
        .map(|_| PromotionResponse {})
}

pub async fn dismiss(
    api: Arc<Api>,
    player: Player,
    request: PromotionRequest,
) -> Result<PromotionResponse> {
    let campaign = find(&api, &player, &request.campaign_id).await?;
    let cell = Cell::new(DISMISSED, campaign.id, "", api.env.now())
        .expiring(campaign.ends_at + micros(DISMISSAL_OUTLASTS_END));
    api.post(Topic::home(&player.id), vec![cell]).await.map(|()| PromotionResponse {})
}

pub async fn click(
    api: Arc<Api>,
    player: Player,
    request: PromotionRequest,
) -> Result<ClickResponse> {
    let campaign = find(&api, &player, &request.campaign_id).await?;
    happen(&api, (&campaign.id, &campaign.reward), &player.id, CLICK, "").await?;
    let hand_off =
        accounts::calls::hand_off::create(&api, &player, &campaign.advertised_game).await?;
    Ok(ClickResponse { link: campaign.link.replace("{handOff}", &hand_off), hand_off })
}

/// The reward, if this game gives it and the player has earned it, claimed or not.
async fn earned(
    api: &Api,
    game: &str,
    campaign: &str,
    player: &str,
) -> Result<Option<(Reward, bool)>> {
    let Some(campaign) =
        campaigns::read(api, campaign).await?.filter(|campaign| campaign.rewarding_game == game)
    else {
        return Ok(None);
    };
    let events = read(api, &campaign.id, player).await?.events;
    let reward = events.get(CLICK).map(|click| click.reward.clone()).unwrap_or_default();
    let is_earned = !reward.is_empty()
        && accounts::current(api, player).await?.value.plays(&campaign.advertised_game);
    Ok(is_earned.then(|| (Reward { campaign_id: campaign.id, reward }, events.contains_key(CLAIM))))
}

pub async fn list_rewards(
    api: Arc<Api>,
    server: GameServer,
    request: ListRewardsRequest,
) -> Result<ListRewardsResponse> {
    let player = accounts::id_in_game(&api, &request.player_id, &server.game).await?;
    let campaigns = index::list(&api, &player, INDEXED).await?;
    let rewards = concurrently(
        campaigns.iter().map(|campaign| earned(&api, &server.game, campaign, &player)),
    )
    .await?;
    let owed = rewards
        .into_iter()
        .flatten()
        .filter(|(_, is_claimed)| !is_claimed)
        .map(|(reward, _)| reward);
    Ok(ListRewardsResponse { rewards: owed.take(REWARDS_MAX).collect() })
}

pub async fn claim(
    api: Arc<Api>,
    server: GameServer,
    request: ClaimRewardRequest,
) -> Result<Reward> {
    let ClaimRewardRequest { campaign_id, player_id, client_id } = request;
    check_name("clientId", &client_id)?;
    let player = accounts::id_in_game(&api, &player_id, &server.game).await?;
    let (reward, _) = earned(&api, &server.game, &campaign_id, &player).await?.ok_or_else(|| {
        Error::failed_precondition("this game owes the player no such reward; they must click the promotion, and sign in to the advertised game")
    })?;
    if happen(&api, (&campaign_id, &reward.reward), &player, CLAIM, &client_id).await? != client_id
    {
        return Err(Error::already_exists("this reward has been claimed for this player"));
    }
    let cause = format!("{campaign_id} {player}");
    let event = guildhall_model::proto::WebhookEvent {
        r#type: "reward.claimed".into(),
        game: server.game,
        player_id: player,
        campaign_id,
        reward: reward.reward.clone(),
        ..Default::default()
    };
    crate::webhooks::tell(&api, &cause, event).await?;
    Ok(reward)
}

pub async fn export(api: &Api, player: &str) -> Result<Vec<Value>> {
    let item = async |campaign: String| {
        let events = read(api, &campaign, player).await?.events;
        let times = BTreeMap::from_iter(
            events.into_iter().map(|(name, event)| (name, event.at.to_string())),
        );
        Ok(json!({"campaignId": campaign, "events": times}))
    };
    concurrently(index::list(api, player, INDEXED).await?.into_iter().map(item)).await
}

/// Erases them, with no account to move into. Each is frozen first, so that no claim is left behind.
pub async fn transfer(api: &Api, from: &str, into: Option<&str>) -> Result<()> {
    for campaign in index::list(api, from, INDEXED).await? {
        let old =
            edit(api, &campaign, from, |old| Ok(!std::mem::replace(&mut old.gone, true))).await?;
        if let Some(into) = into.filter(|_| !old.events.is_empty()) {
            index::add(api, INDEXED, vec![(into, &campaign)]).await?;
            let absorb = |own: &mut Participation| {
                if own.gone {
                    return Err(Error::aborted("the account has just been merged; try again"));
                }
                own.events = old.events.clone().into_iter().chain(own.events.clone()).collect();
                Ok(true)
            };
            edit(api, &campaign, into, absorb).await?;
        }
        edit(api, &campaign, from, |old| Ok(!std::mem::take(&mut old.events).is_empty())).await?;
    }
    Ok(())
}
