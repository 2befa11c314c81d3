//! The admin's side. A job puts a campaign in its game's topic when it starts, and the cell's expiry
//! ends it.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::{
        CAMPAIGNS_MAX, EXPIRY_AHEAD_MAX, MARKER_HORIZON, METADATA_BYTES_MAX, REASON_BYTES_MAX,
    },
    micros,
    names::{PROMOTION, check_count, check_game_id, check_text},
    proto::{Campaign, CampaignResults, ListCampaignsRequest, ListCampaignsResponse},
};
use guildhall_store::{Record, Scan, Versioned};
use serde::{Deserialize, Serialize};

use super::{
    counts,
    participation::{CLAIM, CLICK, VIEW},
};
use crate::{
    Api,
    accounts::AgeBand,
    audit::{self, Action},
    auth::Admin,
    cleanup::Cleanup,
    concurrently, games,
    jobs::{self, Job},
    paging, stamps,
};

const AUDIENCE_GAMES_MAX: usize = 32;
const PAGE_CAMPAIGNS: usize = 100;

/// `None` is written only to make a creation that is under way fail. The message's fields are part
/// of the data format.
#[derive(Serialize, Deserialize)]
struct Stored(Option<Campaign>);

impl Record for Stored {
    const KIND: &'static str = "campaign";

    fn lifetime(&self) -> Option<Duration> {
        self.0.is_none().then_some(MARKER_HORIZON)
    }
}

/// Has every campaign, as a game's topic has those that are running.
fn all() -> Topic {
    Topic::trusted("campaigns")
}

pub(super) async fn read(api: &Api, id: &str) -> Result<Option<Campaign>> {
    check_game_id("campaignId", id)?;
    Ok(api.records.get::<Stored>(id).await?.and_then(|stored| stored.0))
}

pub async fn put(api: Arc<Api>, admin: Admin, mut campaign: Campaign) -> Result<Campaign> {
    if campaign.rewarding_game.is_empty() {
        campaign.rewarding_game.clone_from(&campaign.advertised_game);
    }
    check(&api, &campaign).await?;
    let node = api.node.id();
    let will = Cleanup::Campaign(campaign.id.clone()).store(&api).await?;
    let games =
        |of: &Campaign| [&of.game, &of.advertised_game, &of.rewarding_game].map(String::clone);
    let stored = api.records.update(&campaign.id, |stored| match stored {
        Some(Stored(Some(old))) if games(old) != games(&campaign) => {
            Err(Error::failed_precondition("a campaign's games cannot change; give it another id"))
        }
        // After a long pause, the will may have been carried out, and nothing would project this.
        _ => api.node.check_alive(&node).map(|()| Some(Stored(Some(campaign.clone())))),
    });
    project(&api, stored.await?, api.env.now()).await?;
    audit::record(&api, "", &admin.did(Action::CampaignChanged, &campaign.id)).await?;
    will.finish();
    Ok(campaign)
}

/// The will, and the job.
pub async fn settle(api: &Api, id: &str, now: Timestamp) -> Result<()> {
    let same =
        |stored: Option<&Stored>| Ok(Some(Stored(stored.and_then(|stored| stored.0.clone()))));
    project(api, api.records.update(id, same).await?, now).await
}

async fn project(api: &Api, stored: Option<Versioned<Stored>>, now: Timestamp) -> Result<()> {
    let Some(Versioned { version, value: Stored(Some(campaign)) }) = stored else { return Ok(()) };
    let listed =
        Cell::new(PROMOTION, &campaign.id, serde_json::json!(campaign).to_string(), version);
    let game = Topic::game(&campaign.game);
    api.store.apply(&all(), std::slice::from_ref(&listed)).await?;
    if stamps::time_of(version, now).max(now) >= campaign.starts_at {
        return api.post(game, vec![listed.expiring(campaign.ends_at)]).await;
    }
    jobs::schedule(api, campaign.starts_at, &Job::StartCampaign { id: campaign.id.clone() })
        .await?;
    // It was postponed after it had started. Otherwise not even its id is sent early.
    if api.cell(&game, PROMOTION, &campaign.id).await?.is_some() {
        api.post(game, vec![Cell::marker(PROMOTION, &campaign.id, version)]).await?;
    }
    Ok(())
}

async fn check(api: &Api, campaign: &Campaign) -> Result<()> {
    let (Campaign { id, game, advertised_game, audience, starts_at, ends_at, link, .. }, now) =
        (campaign, api.env.now());
    check_game_id("id", id)?;
    if game == advertised_game || ![game, advertised_game].contains(&&campaign.rewarding_game) {
        return Err(Error::invalid_argument(
            "game and advertisedGame must differ, and rewardingGame must be one of them",
        ));
    }
    // Any time since 2001 has this many digits, and none in seconds or milliseconds does.
    let times = 10_i64.pow(15)..=now + micros(EXPIRY_AHEAD_MAX);
    if !times.contains(ends_at)
        || *starts_at != 0 && !times.contains(starts_at)
        || starts_at >= ends_at
    {
        return Err(Error::invalid_argument(
            "startsAt and endsAt must be microseconds since 1970, in that order, and at most 10 years ahead",
        ));
    }
    check_text("title", &campaign.title, REASON_BYTES_MAX)?;
    check_text("reward", &campaign.reward, REASON_BYTES_MAX)?;
    check_text("metadata", &campaign.metadata, METADATA_BYTES_MAX)?;
    check_text("link", link, METADATA_BYTES_MAX)?;
    let scheme = link.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    let is_safe = |scheme: String| {
        scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
            && !["javascript", "vbscript", "data", "file"].contains(&&*scheme)
    };
    if !link.is_empty() && !scheme.is_some_and(is_safe) {
        return Err(Error::invalid_argument(
            "link must be a URL, such as https://example.com or farm://open",
        ));
    }
    check_count(
        "audience",
        audience.never_played.len() + audience.has_played.len() + audience.age_bands.len(),
        AUDIENCE_GAMES_MAX,
    )?;
    audience.age_bands.iter().try_for_each(|band| band.parse::<AgeBand>().map(drop))?;
    let named = [game, advertised_game]
        .into_iter()
        .chain(&audience.never_played)
        .chain(&audience.has_played);
    concurrently(named.map(|game| games::check_exists(api, game))).await?;

    let others = api.values::<Campaign>(&all(), PROMOTION).await?;
    if *ends_at > now
        && others
            .iter()
            .filter(|other| other.game == *game && other.id != *id && other.ends_at > now)
            .count()
            >= CAMPAIGNS_MAX
    {
        return Err(Error::resource_exhausted(format!(
            "a game is limited to {CAMPAIGNS_MAX} campaigns that have not ended"
        )));
    }
    Ok(())
}

pub async fn list(
    api: Arc<Api>,
    _: Admin,
    request: ListCampaignsRequest,
) -> Result<ListCampaignsResponse> {
    let (cells, next_page_token) =
        paging::page(&api, &all(), Scan::all().limit(PAGE_CAMPAIGNS), &request.page_token).await?;
    let results = async |cell: &Cell| {
        let [views, clicks, claims] = counts::read(&api, &cell.key, [VIEW, CLICK, CLAIM]).await?;
        Ok(CampaignResults {
            campaign: cell.parse::<Campaign>(api.env.now()).into(),
            views,
            clicks,
            claims,
        })
    };
    Ok(ListCampaignsResponse {
        campaigns: concurrently(cells.iter().map(results)).await?,
        next_page_token,
    })
}
