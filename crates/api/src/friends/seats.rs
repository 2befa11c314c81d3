//! Reservations that keep each player's lists within their limits: taken first, released last.
//!
//! A seat remembers the version of the relationship that it was taken against. A release names a
//! version at which the seat was not needed, and leaves a seat taken at or after that one alone.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use guildhall_model::{
    Error, Result, Timestamp,
    limits::{BLOCKS_MAX, FRIEND_REQUESTS_MAX, MARKER_HORIZON},
    names::Relation,
};
use guildhall_realtime::NodeId;
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use super::relationship::Pair;
use crate::{Api, concurrently};

/// A place for the other player of a pair in one of a player's lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat<'a> {
    pub pair: &'a Pair,
    pub side: usize,
    pub list: Relation,
    pub version: Timestamp,
}

/// One list of one player: the other players, each with the version of their seat.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Seats(BTreeMap<String, Timestamp>);

impl Record for Seats {
    const KIND: &'static str = "seats";

    fn lifetime(&self) -> Option<Duration> {
        self.0.is_empty().then_some(MARKER_HORIZON)
    }
}

impl<'a> Seat<'a> {
    fn other(&self) -> &'a str {
        self.pair.player(1 - self.side)
    }

    /// Why the seat was refused, in words for the player on side `caller`.
    pub fn refusal(&self, api: &Api, caller: Option<usize>) -> Error {
        let whose = match caller {
            Some(side) if side == self.side => "your",
            Some(_) => "the other player's",
            None => "a player's",
        };
        let (list, limit) = (name(self.list), limit(api, self.list));
        Error::resource_exhausted(format!("{whose} {list} is full; the limit is {limit}"))
    }
}

pub fn limit(api: &Api, list: Relation) -> usize {
    match list {
        Relation::Friend => api.settings.friends_max,
        Relation::Blocked => BLOCKS_MAX,
        _ => FRIEND_REQUESTS_MAX,
    }
}

pub fn name(list: Relation) -> &'static str {
    match list {
        Relation::Friend => "friend list",
        Relation::Blocked => "list of blocked players",
        Relation::Sent => "list of sent requests",
        _ => "list of received requests",
    }
}

/// The other players in one list.
pub async fn taken(api: &Api, player: &str, list: Relation) -> Result<Vec<String>> {
    let seats = api.records.get::<Seats>(&id(player, list)).await?;
    Ok(seats.unwrap_or_default().0.into_keys().collect())
}

fn id(player: &str, list: Relation) -> String {
    format!("{player}/{}", list.as_str())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rewrite {
    IfChanged,
    /// Also makes a reservation fail that timed out and has not landed yet.
    Always,
}

/// Returns the seats for which there was no room. `node` is the id under which the will is stored.
pub async fn take<'a>(
    api: &Api,
    node: &NodeId,
    seats: Vec<Seat<'a>>,
    is_limited: bool,
) -> Result<BTreeSet<Seat<'a>>> {
    edit(api, seats, Rewrite::IfChanged, |held, seat| {
        // After a long pause, the will may have been carried out, and nothing would free this seat.
        // A pause after this check is harmless, since the will then makes the swap fail.
        api.node.check_alive(node)?;
        let fits = !is_limited
            || held.0.len() < limit(api, seat.list)
            || held.0.contains_key(seat.other());
        if fits {
            let version = held.0.entry(seat.other().into()).or_default();
            *version = seat.version.max(*version);
        }
        Ok(fits)
    })
    .await
}

pub async fn release(api: &Api, seats: Vec<Seat<'_>>, rewrite: Rewrite) -> Result<()> {
    let release = |held: &mut Seats, seat: &Seat<'_>| {
        if held.0.get(seat.other()).is_some_and(|taken| *taken < seat.version) {
            held.0.remove(seat.other());
        }
        Ok(true)
    };
    edit(api, seats, rewrite, release).await.map(drop)
}

/// Writes each list once, however many of its seats change. Returns those that `apply` refused.
async fn edit<'a>(
    api: &Api,
    seats: Vec<Seat<'a>>,
    rewrite: Rewrite,
    apply: impl Fn(&mut Seats, &Seat<'a>) -> Result<bool> + Sync,
) -> Result<BTreeSet<Seat<'a>>> {
    let mut lists = BTreeMap::<String, Vec<Seat<'a>>>::new();
    for seat in seats {
        lists.entry(id(seat.pair.player(seat.side), seat.list)).or_default().push(seat);
    }
    let apply = &apply;
    let edit_list = |(id, seats): (String, Vec<Seat<'a>>)| async move {
        let mut refused = Vec::new();
        let decide = |stored: Option<&Seats>| {
            let empty = Seats::default();
            let mut held = stored.unwrap_or(&empty).clone();
            refused.clear();
            for seat in &seats {
                if !apply(&mut held, seat)? {
                    refused.push(*seat);
                }
            }
            Ok(Some(held)
                .filter(|held| rewrite == Rewrite::Always || held != stored.unwrap_or(&empty)))
        };
        api.records.update(&id, decide).await?;
        Ok(refused)
    };
    Ok(concurrently(lists.into_iter().map(edit_list)).await?.into_iter().flatten().collect())
}
