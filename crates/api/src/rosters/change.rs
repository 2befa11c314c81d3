//! Changing a roster so that a crash at any step can be cleaned up: admit newcomers, store a will,
//! compare and set, and post the difference between the two projections.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_model::{
    Cell, Result, Timestamp, Topic, TopicKind,
    names::{READ, ROOM, check_name},
};
use guildhall_store::{Scan, Versioned, read_all};
use serde::{Deserialize, Serialize};

use super::{
    admission,
    projection::{INDEXED, Place, Projection},
    rules::{Kind, Roster},
};
use crate::{Api, cleanup::Cleanup, concurrently, friends, index, presence, stamps};

/// The will of one try at a change. Part of the data format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    id: String,
    /// Those who join or leave.
    focus: BTreeSet<String>,
    /// The cells that it does away with.
    removed: Vec<Place>,
}

/// One that was never written is void, at version zero.
pub async fn read(api: &Api, id: &str) -> Result<Versioned<Roster>> {
    check_name("the room's or team's id", id)?;
    Ok(api
        .records
        .read(id)
        .await?
        .unwrap_or_else(|| Versioned { version: 0, value: Roster::default() }))
}

/// Rewrites a roster, so that any attempt on it that is under way fails.
pub(super) async fn fence(api: &Api, id: &str) -> Result<Versioned<Roster>> {
    let same = |stored: Option<&Roster>| Ok(Some(stored.cloned().unwrap_or_default()));
    Ok(api.records.update(id, same).await?.expect("it has just been written"))
}

/// Returns the roster as `decide` left it.
pub async fn change(
    api: &Api,
    id: &str,
    mut decide: impl FnMut(&mut Roster, Timestamp) -> Result<()> + Send,
) -> Result<Roster> {
    // A crowd that wants the same seat then races only between nodes.
    let (_turn, mut race) = (api.turns.take(&Topic::room(id)).await, api.records.race());
    loop {
        let old = read(api, id).await?;
        let version = api.records.next_version(Some(old.version));
        let now = stamps::time_of(version, api.env.now());
        let mut tidied = old.value.clone();
        tidied.tidy(now);
        let mut new = Versioned { version, value: tidied.clone() };
        decide(&mut new.value, now)?;
        if new.value == tidied {
            return Ok(new.value);
        }
        let outcome = Box::pin(commit(api, id, &old, &new, now)).await?;
        if race.won(outcome).await? {
            return Ok(new.value);
        }
    }
}

/// For a change by which a player joins or leaves. A retry finds nothing to change, though the node
/// that took the first try may have died before the player's home topic showed it.
pub async fn change_membership(
    api: &Api,
    id: &str,
    player: &str,
    decide: impl FnMut(&mut Roster, Timestamp) -> Result<()> + Send,
) -> Result<()> {
    let mut roster = change(api, id, decide).await?;
    let listing = api.cell(&Topic::home(player), ROOM, &roster.listing(id).id).await?;
    let is_listed = listing.is_some_and(|cell| !cell.deleted);
    if matches!(roster.kind, Kind::Direct | Kind::GameRoom)
        || is_listed == roster.members.contains_key(player)
    {
        return Ok(());
    }
    roster.members.entry(player.into()).or_default();
    let focus = BTreeSet::from([player.to_owned()]);
    let removed = roster.project(id, &focus).0.into_keys().collect();
    settle(api, &Attempt { id: id.into(), focus, removed }).await
}

/// The inner result is that of the swap.
async fn commit(
    api: &Api,
    id: &str,
    old: &Versioned<Roster>,
    new: &Versioned<Roster>,
    now: Timestamp,
) -> Result<Result<bool>> {
    let [was, is] =
        [old, new].map(|roster| BTreeSet::from_iter(roster.value.members.keys().cloned()));
    for newcomer in is.difference(&was) {
        admission::admit(api, id, old.version, &new.value, newcomer, now).await?;
    }
    let focus = &was ^ &is;
    let (before, mut after) = (old.value.project(id, &focus), new.value.project(id, &focus));
    let removed = before.0.keys().filter(|place| !after.0.contains_key(place)).cloned().collect();
    after.0.retain(|place, cell| before.0.get(place) != Some(cell));

    let attempt = Attempt { id: id.into(), focus, removed };
    let will = Cleanup::Roster(attempt.clone()).store(api).await?;
    let outcome =
        api.records.swap(id, Some(old.version).filter(|version| *version != 0), new).await;
    match outcome {
        Ok(true) => {
            publish(api, id, new, after, &attempt.removed).await?;
            admission::release_seats(api, id, new, &attempt.focus).await?;
        }
        // The next try may find the team full, and would then leave its seat behind.
        Ok(false) if new.value.is_team() && !attempt.focus.is_empty() => {
            admission::release_seats(api, id, &read(api, id).await?, &attempt.focus).await?;
        }
        Ok(false) => {}
        Err(_) => settle(api, &attempt).await?,
    }
    will.finish();
    Ok(outcome)
}

/// The will.
pub async fn settle(api: &Api, Attempt { id, focus, removed }: &Attempt) -> Result<()> {
    let roster = fence(api, id).await?;
    let cells = roster.value.project(id, focus);
    let removed =
        Vec::from_iter(removed.iter().filter(|place| !cells.0.contains_key(place)).cloned());
    publish(api, id, &roster, cells, &removed).await?;
    admission::release_seats(api, id, &roster, focus).await
}

/// Projects again what depends on whether one of two players blocks the other. The caller has a will.
pub async fn refresh(api: &Api, players: [&str; 2]) -> Result<()> {
    for entry in read_all(&*api.store, &index::topic(players[0]), Scan::of_type(INDEXED)).await? {
        let between = |roster: &Roster| {
            let mut cells = roster.project(&entry.key, &[players[0].into()].into());
            cells.0.retain(|_, cell| {
                cell.unless_blocked
                    .as_ref()
                    .is_some_and(|(pair, _)| pair.iter().all(|one| players.contains(&one.as_str())))
            });
            cells
        };
        if !entry.deleted && !between(&read(api, &entry.key).await?.value).0.is_empty() {
            let roster = fence(api, &entry.key).await?;
            publish(api, &entry.key, &roster, between(&roster.value), &[]).await?;
        }
    }
    Ok(())
}

async fn publish(
    api: &Api,
    id: &str,
    roster: &Versioned<Roster>,
    cells: Projection,
    removed: &[Place],
) -> Result<()> {
    let mut topics = BTreeMap::<Topic, Vec<Cell>>::new();
    let add = |topics: &mut BTreeMap<_, Vec<_>>, topic: &str, cell: Cell| {
        topics
            .entry(Topic::trusted(topic))
            .or_default()
            .push(Cell { timestamp: roster.version, ..cell });
    };
    for (topic, r#type, key) in removed {
        add(&mut topics, topic, Cell::marker(r#type, key, 0));
        if r#type == ROOM && topic.starts_with("home/") {
            // A mark has its message's time, which another node's clock may have put ahead.
            let home = Topic::trusted(topic.as_str());
            let marked_at = api.cell(&home, READ, key).await?.map_or(0, |mark| mark.timestamp);
            let marker = Cell::marker(READ, key, roster.version.max(marked_at));
            topics.entry(home).or_default().push(marker);
        }
    }
    let mut guarded = Vec::new();
    for ((topic, ..), projected) in cells.0 {
        match projected.unless_blocked {
            Some((pair, instead)) => guarded.push((topic, pair, projected.cell, instead)),
            None => add(&mut topics, &topic, projected.cell),
        }
    }
    // The indexes come first: a block that is not read below then finds this roster, and refreshes it.
    if !guarded.is_empty() {
        api.post_all(topics.extract_if(.., |topic, _| topic.kind().is_none()).collect()).await?;
    }
    let blocks = concurrently(
        guarded.iter().map(|(_, [one, other], ..)| friends::either_blocks(api, one, other)),
    )
    .await?;
    for ((topic, _, cell, instead), is_blocked) in guarded.into_iter().zip(blocks) {
        add(&mut topics, &topic, if is_blocked { instead } else { cell });
    }

    let shown =
        topics.extract_if(.., |topic, _| matches!(topic.kind(), Some(TopicKind::Player { .. })));
    let shown = Vec::from_iter(shown.map(|(topic, cells)| presence::show(api, topic, cells)));
    futures::try_join!(api.post_all(topics), concurrently(shown))?;
    if roster.value.is_team() && !roster.value.exists() {
        api.wipe(&Topic::room(id)).await?;
    }
    Ok(())
}
