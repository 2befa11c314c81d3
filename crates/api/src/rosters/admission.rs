//! What must hold of a newcomer that one roster cannot tell.
//!
//! A seat is the reservation that keeps a player to one team of a game and kind. It is taken against
//! one version of a roster, and is stale once that roster has moved on without the player.

use std::time::Duration;

use guildhall_model::{
    Error, Reason, Result, Timestamp, Topic, limits::ROOMS_PER_PLAYER_MAX, micros, names::ROOM,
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
}

impl Record for Seat {
    const KIND: &'static str = "team-seat";
}

/// `version` is the one that `new` is to replace.
pub async fn admit(
    api: &Api,
    id: &str,
    version: Timestamp,
    new: &Versioned<Roster>,
    player: &str,
) -> Result<()> {
    let roster = &new.value;
    // One who comes by a merge of accounts was in it before.
    if roster.kind != Kind::Direct && roster.members[player].joined_at == new.version {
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
        take_seat(api, player, [&roster.game, name], Seat { team: id.into(), version }).await?;
    }
    if roster.is_party() {
        let job = Job::FreeSeat { team: id.into(), player: player.into() };
        jobs::schedule(api, new.version + micros(UNCONNECTED_GRACE + Duration::from_secs(1)), &job)
            .await?;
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

async fn take_seat(api: &Api, player: &str, [game, kind]: [&str; 2], wanted: Seat) -> Result<()> {
    let (id, mut race) =
        (api.auth.secret.derive(&["team seat", player, game, kind]), api.records.race());
    let mut next = Versioned { version: 0, value: wanted };
    loop {
        let held = api.records.read::<Seat>(&id).await?;
        match held.as_ref().map(|held| &held.value) {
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
