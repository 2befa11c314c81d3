//! What must hold of a newcomer that one roster cannot tell.
//!
//! A seat is the reservation that keeps a player to one team of a game and kind. It is taken against
//! one version of a roster, and is stale once that roster has moved on without the player.

use std::{collections::BTreeSet, time::Duration};

use guildhall_model::{
    Error, Reason, Result, Timestamp, Topic,
    limits::{MARKER_HORIZON, ROOMS_PER_PLAYER_MAX},
    micros,
    names::ROOM,
    proto::Room,
};
use guildhall_store::{Record, Versioned};
use serde::{Deserialize, Serialize};

use super::{
    change::{fence, read},
    rules::{Kind, Roster, not_open},
};
use crate::{
    Api, concurrently, friends,
    jobs::{self, Job},
    teams::UNCONNECTED_GRACE,
};

#[derive(Serialize, Deserialize)]
struct Seat {
    team: String,
    version: Timestamp,
    /// The player has left the team.
    #[serde(default)]
    is_free: bool,
}

impl Record for Seat {
    const KIND: &'static str = "team-seat";

    fn lifetime(&self) -> Option<Duration> {
        self.is_free.then_some(MARKER_HORIZON)
    }
}

/// `version` is the one that `roster` is to replace.
pub async fn admit(
    api: &Api,
    id: &str,
    version: Timestamp,
    roster: &Roster,
    player: &str,
    now: Timestamp,
) -> Result<()> {
    // One who comes by a merge of accounts was in it before.
    if roster.kind != Kind::Direct && roster.members[player].joined_at == now {
        check_room_count(api, player).await?;
        let others = roster.members.keys().filter(|other| *other != player);
        let others = others.filter(|other| roster.is_party() || Some(*other) == roster.leader());
        if concurrently(others.map(|other| friends::either_blocks(api, player, other)))
            .await?
            .contains(&true)
        {
            return Err(not_open());
        }
    }
    if let Kind::Team { name, .. } = &roster.kind {
        let seat = Seat { team: id.into(), version, is_free: false };
        take_seat(api, player, [&roster.game, name], seat).await?;
    }
    if roster.is_party() {
        let job = Job::FreeSeat { team: id.into(), player: player.into() };
        jobs::schedule(api, now + micros(UNCONNECTED_GRACE + Duration::from_secs(1)), &job).await?;
    }
    Ok(())
}

async fn check_room_count(api: &Api, player: &str) -> Result<()> {
    let rooms = api.values::<Room>(&Topic::home(player), ROOM).await?;
    if rooms.iter().filter(|room| room.kind != "direct").count() >= ROOMS_PER_PLAYER_MAX {
        return Err(Error::resource_exhausted(format!(
            "a player is limited to {ROOMS_PER_PLAYER_MAX} groups, teams and games' rooms"
        )));
    }
    Ok(())
}

fn seat_id(api: &Api, player: &str, game: &str, kind: &str) -> String {
    api.auth.secret.derive(&["team seat", player, game, kind])
}

/// Lets the store forget the seats of those `players` who are not in the team.
pub async fn release_seats(
    api: &Api,
    team: &str,
    roster: &Versioned<Roster>,
    players: &BTreeSet<String>,
) -> Result<()> {
    let Kind::Team { name: kind, .. } = &roster.value.kind else { return Ok(()) };
    let release = |seat: Option<&Seat>| {
        // A seat that was taken against this version or a later one is for a join that is under way.
        let is_stale = |seat: &&Seat| seat.team == team && seat.version < roster.version;
        let stale = seat.filter(|seat| !seat.is_free).filter(is_stale);
        Ok(stale.map(|seat| Seat { team: String::new(), version: seat.version, is_free: true }))
    };
    for player in players.iter().filter(|player| !roster.value.members.contains_key(*player)) {
        api.records.update(&seat_id(api, player, &roster.value.game, kind), release).await?;
    }
    Ok(())
}

async fn take_seat(api: &Api, player: &str, [game, kind]: [&str; 2], wanted: Seat) -> Result<()> {
    let id = seat_id(api, player, game, kind);
    let mut race = api.records.race();
    let mut next = Versioned { version: 0, value: wanted };
    loop {
        let held = api.records.read::<Seat>(&id).await?;
        match held.as_ref().map(|held| &held.value).filter(|seat| !seat.is_free) {
            Some(seat) if seat.team == next.value.team && seat.version >= next.value.version => {
                return Ok(());
            }
            Some(seat) if seat.team != next.value.team => {
                let mut other = read(api, &seat.team).await?;
                if other.version <= seat.version {
                    other = fence(api, &seat.team).await?;
                }
                if other.value.members.contains_key(player) {
                    return Err(Reason::InTeam.explains(Error::failed_precondition(format!(
                        "the player is already in a team of the kind \"{kind}\", and must leave it first"
                    ))));
                }
            }
            _ => {}
        }
        let expected = held.map(|held| held.version);
        next.version = api.records.next_version(expected);
        if race.won(api.records.swap(&id, expected, &next).await).await? {
            return Ok(());
        }
    }
}
