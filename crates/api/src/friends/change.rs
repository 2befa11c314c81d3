//! Changing relationships so that a crash at any step can be cleaned up: store a will, take seats,
//! compare and set, project, release seats.

use std::collections::BTreeMap;

use guildhall_model::{Cell, Error, Result, Timestamp, Topic, names::Relation};
use guildhall_realtime::NodeId;
use guildhall_store::Versioned;

use super::{
    relationship::{Pair, Relationship},
    seats::{self, Rewrite, Seat},
};
use crate::{Api, cleanup::Cleanup, concurrently, index, rosters};

/// The type of a relationship's entry in a player's index.
pub const INDEXED: &str = "relationship";

pub enum Outcome {
    Changed,
    Unchanged,
    Refused(Error),
}

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    /// The one on this side.
    Player(usize),
    Import,
    /// A merge or an erasure, which no limit can refuse.
    Guildhall,
}

impl By {
    fn caller(self) -> Option<usize> {
        if let Self::Player(side) = self { Some(side) } else { None }
    }
}

type Decide<'a> = &'a (dyn Fn(&Pair, Relationship) -> Result<Relationship> + Sync);

struct Plan<'a> {
    pair: &'a Pair,
    expected: Option<Timestamp>,
    old: Relationship,
    new: Versioned<Relationship>,
}

/// Applies `decide` to each of some distinct pairs.
pub async fn change<'a>(
    api: &Api,
    mut pairs: Vec<&'a Pair>,
    by: By,
    decide: Decide<'_>,
) -> Result<BTreeMap<&'a Pair, Outcome>> {
    let (mut outcomes, mut race) = (BTreeMap::new(), api.records.race());
    loop {
        let plans = plan(api, &pairs, decide, &mut outcomes).await?;
        if !plans.is_empty() {
            let pairs = plans.iter().map(|plan| plan.pair.clone()).collect();
            let node = api.node.id();
            let will = Cleanup::Friendships(pairs).store(api).await?;
            index(api, &plans).await?;
            carry_out(api, &node, &plans, by, &mut outcomes).await?;
            will.finish();
        }
        pairs.retain(|pair| !outcomes.contains_key(pair));
        if pairs.is_empty() {
            return Ok(outcomes);
        }
        race.lost().await?;
    }
}

async fn plan<'a>(
    api: &Api,
    pairs: &[&'a Pair],
    decide: Decide<'_>,
    outcomes: &mut BTreeMap<&'a Pair, Outcome>,
) -> Result<Vec<Plan<'a>>> {
    let mut plans = Vec::new();
    let stored = concurrently(pairs.iter().map(|pair| read(api, pair))).await?;
    for (&pair, stored) in pairs.iter().zip(stored) {
        let expected = stored.as_ref().map(|stored| stored.version);
        let old = stored.map(|stored| stored.value).unwrap_or_default();
        match decide(pair, old) {
            Err(error) => drop(outcomes.insert(pair, Outcome::Refused(error))),
            Ok(new) if new == old => drop(outcomes.insert(pair, Outcome::Unchanged)),
            Ok(new) => {
                let version = api.records.next_version(expected);
                let new = Versioned { version, value: new.stamped(&old, version) };
                plans.push(Plan { pair, expected, old, new });
            }
        }
    }
    Ok(plans)
}

/// A relationship can exist that neither home topic shows, so each is listed before it is made.
/// One that does not last goes away by itself.
async fn index(api: &Api, plans: &[Plan<'_>]) -> Result<()> {
    let new = plans.iter().filter(|plan| !plan.old.is_lasting() && plan.new.value.is_lasting());
    index::add(api, INDEXED, new.flat_map(|plan| plan.pair.both_ways()).collect()).await
}

/// A plan that loses a race gets no outcome. `node` is the id under which the will is stored.
async fn carry_out<'a>(
    api: &Api,
    node: &NodeId,
    plans: &[Plan<'a>],
    by: By,
    outcomes: &mut BTreeMap<&'a Pair, Outcome>,
) -> Result<()> {
    let caller = by.caller();
    let needed = |plan: &Plan<'a>| {
        seats_only_in(plan.pair, &plan.new.value, &plan.old, plan.expected.unwrap_or(0))
    };
    let mut refused = Vec::new();
    for seat in
        seats::take(api, node, plans.iter().flat_map(needed).collect(), by != By::Guildhall).await?
    {
        if outcomes.insert(seat.pair, Outcome::Refused(seat.refusal(api, caller))).is_none() {
            refused.push(seat.pair.clone());
        }
    }
    repair(api, &refused, Rewrite::IfChanged).await?;

    let seated = Vec::from_iter(plans.iter().filter(|plan| !outcomes.contains_key(plan.pair)));
    let swaps = concurrently(seated.iter().map(|plan| swap(api, plan))).await?;
    let (mut standing, mut unneeded) = (Vec::new(), Vec::new());
    for (plan, swapped) in seated.into_iter().zip(swaps) {
        let Some(swapped) = swapped else {
            repair(api, std::slice::from_ref(plan.pair), Rewrite::IfChanged).await?;
            continue;
        };
        if swapped {
            outcomes.insert(plan.pair, Outcome::Changed);
            standing.push((plan.pair, plan.new.value));
            unneeded.extend(seats_only_in(plan.pair, &plan.old, &plan.new.value, plan.new.version));
        } else if let Some(winner) = read(api, plan.pair).await? {
            unneeded.extend(seats_only_in(
                plan.pair,
                &plan.new.value,
                &winner.value,
                winner.version,
            ));
        }
    }
    project(api, standing, caller).await?;
    let alters_block = |plan: &&Plan<'a>| {
        plan.old.has_block() != plan.new.value.has_block() && !plan.new.value.is_gone()
    };
    refresh_rosters(api, plans.iter().filter(alters_block).map(|plan| plan.pair).collect()).await?;
    seats::release(api, unneeded, Rewrite::IfChanged).await
}

/// The will.
pub async fn settle(api: &Api, pairs: &[Pair]) -> Result<()> {
    repair(api, pairs, Rewrite::Always).await
}

/// Rewriting a record makes any attempt that is still under way fail.
async fn repair(api: &Api, pairs: &[Pair], lists: Rewrite) -> Result<()> {
    let stored = concurrently(pairs.iter().map(|pair| rewrite(api, pair))).await?;
    let (mut standing, mut unneeded) = (Vec::new(), Vec::new());
    for (pair, Versioned { version, value }) in pairs.iter().zip(stored) {
        standing.push((pair, value));
        for side in 0..2 {
            let unused = Relation::ALL.iter().filter(|list| value.view(side) != Some(**list));
            unneeded.extend(unused.map(|&list| Seat { pair, side, list, version }));
        }
    }
    let strained = standing
        .iter()
        .filter(|(_, value)| value.is_or_was_strained())
        .map(|(pair, _)| *pair)
        .collect();
    project(api, standing, None).await?;
    refresh_rosters(api, strained).await?;
    seats::release(api, unneeded, lists).await
}

/// A block also hides invitations, and teammates' presence.
async fn refresh_rosters(api: &Api, pairs: Vec<&Pair>) -> Result<()> {
    concurrently(
        pairs.into_iter().map(|pair| rosters::refresh(api, [pair.player(0), pair.player(1)])),
    )
    .await
    .map(drop)
}

/// Sends a relationship as it stands again, for a retry whose first attempt may have got no further.
pub async fn project_again(api: &Api, pair: &Pair, caller: usize) -> Result<()> {
    let stored = read(api, pair).await?;
    project(api, Vec::from_iter(stored.map(|stored| (pair, stored.value))), Some(caller)).await
}

async fn project(
    api: &Api,
    standing: Vec<(&Pair, Relationship)>,
    caller: Option<usize>,
) -> Result<()> {
    let mut homes = BTreeMap::<Topic, Vec<Cell>>::new();
    for (pair, relationship) in standing {
        for side in 0..2 {
            // Nothing that a blocked player does reaches the blocker, not even as a repeat.
            if caller != Some(1 - side) || relationship.view(side) != Some(Relation::Blocked) {
                let home = homes.entry(Topic::home(pair.player(side))).or_default();
                home.extend(relationship.project(pair, side));
            }
        }
    }
    api.post_all(homes).await
}

fn seats_only_in<'a>(
    pair: &'a Pair,
    this: &Relationship,
    other: &Relationship,
    version: Timestamp,
) -> Vec<Seat<'a>> {
    let sides = (0..2).filter(|side| this.view(*side) != other.view(*side));
    sides.filter_map(|side| Some(Seat { pair, side, list: this.view(side)?, version })).collect()
}

pub async fn read(api: &Api, pair: &Pair) -> Result<Option<Versioned<Relationship>>> {
    api.records.read(&pair.id()).await
}

/// `None` if the store cannot say, which a close race can cause.
async fn swap(api: &Api, plan: &Plan<'_>) -> Result<Option<bool>> {
    Ok(api.records.swap(&plan.pair.id(), plan.expected, &plan.new).await.ok())
}

async fn rewrite(api: &Api, pair: &Pair) -> Result<Versioned<Relationship>> {
    let same = |stored: Option<&Relationship>| Ok(Some(stored.copied().unwrap_or_default()));
    Ok(api.records.update(&pair.id(), same).await?.expect("it has just been written"))
}
