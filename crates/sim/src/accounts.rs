//! The account workload. While faults occur, accounts compete for handles, two accounts merge, a
//! device is signed out, and an account is deleted.

use std::{collections::BTreeMap, sync::Arc};

use guildhall_client::{Endpoint, ErrorCode, OtherDevices, Player, Reason, Result};
use guildhall_model::{Topic, names::PROFILE};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::{
    observer::Observer,
    promises::{check_friends, holders_of, record},
    store::Database,
    workload::{GAME, call},
    world::World,
};

/// The name under which the history records the device that is signed out.
const SPARE: &str = "the spare device";

pub struct Accounts {
    kept: Player,
    merged: Player,
    deleted: Player,
    friend: Player,
    spare: Observer,
    acknowledged: Mutex<Vec<&'static str>>,
}

impl Accounts {
    pub async fn set_up(world: &Arc<World>, endpoint: &Endpoint) -> Result<Self> {
        let secret = |name: &str| format!("{name:-<32}");
        let guest = async |name| endpoint.sign_in_guest(GAME, &secret(name)).await;
        let kept = guest("kept").await?;
        let merged = guest("merged").await?;
        let deleted = guest("deleted").await?;
        let friend = guest("friend").await?;
        for player in [&merged, &deleted] {
            player.request_friend(friend.id()).await?;
            friend.accept_friend(player.id()).await?;
        }
        let code = kept.create_transfer_code().await?.code;
        let spare = endpoint
            .redeem_transfer_code(GAME, &code, &secret("spare"), OtherDevices::Keep)
            .await?;
        let spare = Observer::connect(world, &spare, SPARE, Some(Reason::SignedOut));
        Ok(Self { kept, merged, deleted, friend, spare, acknowledged: Mutex::default() })
    }

    pub async fn play(&self, world: &World, until: Instant) {
        let started = Instant::now();
        let sign_out = async {
            if self.call_once(world, "sign-out", self.kept.sign_out_other_devices()).await {
                world.history.lock().record_revocation(
                    GAME,
                    SPARE,
                    &Topic::player(self.kept.id()),
                    started,
                );
            }
        };
        let delete = async {
            if self.call_once(world, "deletion", self.deleted.delete()).await {
                let events = ["player.deleted", "player.erased"];
                let expected = events.map(|r#type| (r#type, self.deleted.id().to_owned()));
                world.history.lock().webhooks_expected.extend(expected);
            }
        };
        tokio::join!(
            biased;
            sign_out,
            self.call_once(world, "merge", self.kept.merge(&self.merged, &[])),
            delete,
            take_handles(world, &self.kept, until),
            take_handles(world, &self.merged, until),
            take_handles(world, &self.deleted, until),
        );
    }

    /// Makes players take handles again. It runs days later, so it reuses handles that were
    /// released long ago.
    pub async fn play_again(&self, world: &World, until: Instant) {
        tokio::join!(biased; take_handles(world, &self.kept, until), take_handles(world, &self.friend, until));
    }

    /// Makes a call once, at a random time. Returns whether the call was acknowledged.
    async fn call_once(
        &self,
        world: &World,
        name: &'static str,
        step: impl Future<Output = Result<impl Sized>>,
    ) -> bool {
        sleep(world.millis(0..25_000)).await;
        let is_done = call(world, format!("the {name}"), step).await.is_ok();
        self.acknowledged.lock().extend(is_done.then_some(name));
        is_done
    }

    pub fn check_at_rest(&self, world: &World) -> Result<(), String> {
        let database = world.database.lock();
        let history = world.history.lock();
        let players = [&self.kept, &self.merged, &self.deleted, &self.friend].map(Player::id);
        let [kept, merged, deleted, friend] =
            players.map(|id| record(&database, &format!("account/{id}")));
        let is_merged = merged["state"]["merged"].is_object();
        let is_erased = deleted["state"]["erased"].is_object();
        let has_spare = !kept["sign_ins"][1].is_null();
        let is_friend = |id| is_friend(&database, self.friend.id(), id);
        let was = |step| self.acknowledged.lock().contains(&step);
        let broken = [
            (was("merge") && !is_merged, "1: an acknowledged merge is lost"),
            (
                was("deletion") && deleted["state"] == "active",
                "1: an acknowledged deletion is lost",
            ),
            (was("sign-out") && has_spare, "1: an acknowledged sign-out is lost"),
            (
                !has_spare && self.spare.ending() != Some(Reason::SignedOut),
                "4: a device that was signed out was not told so",
            ),
            (!is_merged && merged["state"] != "active", "5: a merge is stuck"),
            // A wrong clock may have delayed the next attempt at the erasure.
            (deleted["state"] == "erasing" && history.are_jobs_on_time(), "5: an erasure is stuck"),
            (
                deleted["state"]["deleting"].is_object() && history.are_jobs_on_time(),
                "5: an erasure that is due has not run",
            ),
            (
                is_merged != kept["aliases"][self.merged.id()].is_object(),
                "5: only one account knows of the merge",
            ),
            (
                is_merged != is_friend(self.kept.id()) || is_merged == is_friend(self.merged.id()),
                "5: a friend did not follow the merge",
            ),
            (
                deleted["state"] != "erasing" && is_erased == is_friend(self.deleted.id()),
                "5: a friendship does not match the erasure",
            ),
        ];
        if let Some((_, promise)) = broken.iter().find(|(is_broken, _)| *is_broken) {
            return Err(format!("promise {promise}"));
        }
        players.iter().try_for_each(|id| check_friends(&database, &history, id))?;
        check_claims(&database, players.into_iter().zip([kept, merged, deleted, friend]))
    }
}

async fn take_handles(world: &World, player: &Player, until: Instant) {
    while Instant::now() < until {
        sleep(world.millis(0..4000)).await;
        let handle = *world.pick(&["ada", "ADA", "bob", ""]).expect("there are some");
        let take = async {
            match player.set_handle(handle).await.map_err(|error| (error.code, error)) {
                Ok(_) | Err((ErrorCode::AlreadyExists | ErrorCode::Unauthenticated, _)) => Ok(()),
                Err((_, error)) => Err(error),
            }
        };
        drop(call(world, format!("{} takes {handle:?}", player.id()), take).await);
    }
}

fn is_friend(database: &Database, player: &str, other: &str) -> bool {
    database
        .cell(&Topic::home(player), "relation", other)
        .is_some_and(|cell| cell.value == "friend")
}

/// Checks that each unique value, such as a handle, has one holder, and that its claim leads to
/// that holder. It also checks that other players see the handle that the account has.
fn check_claims<'a>(
    database: &Database,
    accounts: impl Iterator<Item = (&'a str, Value)>,
) -> Result<(), String> {
    let mut holders = BTreeMap::new();
    for (id, account) in accounts {
        let handle = &account["profile"]["handle"];
        let ways = account["ways_in"].as_array();
        let claims = ways.into_iter().flatten().map(|way| &way["id"]).chain([&handle["claim"]]);
        for claim in claims.filter_map(Value::as_str) {
            let holder = holders_of(database, &format!("claim/{claim}")).pop().unwrap_or_default();
            let leads_here = holder == id || account["aliases"][&holder].is_object();
            if holders.insert(claim.to_owned(), id).is_some() || !leads_here {
                return Err(format!("promise 5: {claim} is held by {id}, and leads to {holder}"));
            }
        }
        let shown =
            database.cell(&Topic::player(id), PROFILE, "handle").map_or("", |cell| &cell.value);
        let expected = if account["state"] == "active" {
            handle["value"].as_str().unwrap_or_default()
        } else {
            ""
        };
        if shown != expected {
            return Err(format!("promise 2: {id} shows the handle {shown:?}, and has {handle}"));
        }
    }
    Ok(())
}
