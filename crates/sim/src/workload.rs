//! What players and a game's server do. Each does one thing at a time, so the order is known.

use std::{sync::Arc, time::Duration};

use guildhall_client::{Cell, Error, ErrorCode, GameServer, Player, Result};
use guildhall_model::{Topic, limits::VALUE_BYTES_MAX, micros, names::presence_type};
use tokio::time::{Instant, sleep};

use crate::{cluster::SKEW_MAX, promises, world::World};

pub const GAME: &str = "arena";
pub const LOBBY: &str = "custom/arena/lobby";

/// Most writes get a key of their own, so that a later one cannot hide a lost one.
fn key(world: &World, number: u32) -> String {
    if world.chance(0.4) { "again".into() } else { number.to_string() }
}

/// Notes the outcome. A call may fail for a passing reason only around a fault.
pub async fn call(
    world: &World,
    what: String,
    call: impl Future<Output = Result<impl Sized>>,
) -> Result<()> {
    let started = Instant::now();
    world.note(format_args!("{what}"));
    let outcome = call.await.map(drop);
    world.note(format_args!("{what}: {:?}", outcome.as_ref().map_err(ToString::to_string)));
    use ErrorCode::{FailedPrecondition, PermissionDenied, ResourceExhausted};
    if let Err(error) = &outcome
        && !matches!(error.code, FailedPrecondition | PermissionDenied | ResourceExhausted)
        && world.ledger.lock().is_calm_since(started)
    {
        world.fail(format!("with no fault, {what} failed: {error}"));
    }
    outcome
}

/// Repeats a call until its answer is not one that a fault explains, and returns that answer.
pub async fn answer<F: Future<Output = Result<impl Sized>>>(
    world: &World,
    what: &str,
    step: impl Fn() -> F,
) -> Result<()> {
    use ErrorCode::{
        Aborted, Canceled, DeadlineExceeded, Internal, Unauthenticated, Unavailable, Unknown,
    };
    loop {
        let started = Instant::now();
        let outcome = step().await.map(drop);
        world.note(format_args!("{what}: {:?}", outcome.as_ref().map_err(ToString::to_string)));
        let is_passing = |error: &Error| {
            matches!(
                error.code,
                Aborted | Canceled | DeadlineExceeded | Internal | Unavailable | Unknown
            ) || error.code == Unauthenticated
                && !world.ledger.lock().are_clocks_right_since(started)
        };
        if !outcome.as_ref().is_err_and(is_passing) {
            return outcome;
        }
        sleep(Duration::from_secs(2)).await;
    }
}

/// Proves that something is no longer allowed. Only the refusal that starts with `expected` will do.
/// `since` is when the call that took the right away began.
pub async fn expect_refusal<F: Future<Output = Result<impl Sized>>>(
    world: &World,
    what: &str,
    (expected, since): (&str, Instant),
    step: impl Fn() -> F,
) {
    let outcome = answer(world, what, step).await.map_err(|error| error.to_string());
    let is_right = outcome.as_ref().is_err_and(|error| error.starts_with(expected));
    if !is_right && world.ledger.lock().are_clocks_right_since(since) {
        world.fail(format!("promise 4: {what} gave {outcome:?}, and not {expected:?}"));
    }
}

pub async fn play(world: Arc<World>, player: Player, others: Vec<String>, until: Instant) {
    let (me, mine) = (player.id(), Topic::player(player.id()));
    while Instant::now() < until {
        sleep(world.millis(0..1500)).await;
        let (number, started) = (world.next_number(), Instant::now());
        let other = world.pick(&others).expect("there are several players");
        let (theirs, action) = (Topic::player(other), world.below(20));
        let named = |action: &str| format!("{me} {action} {other}");
        match action {
            0 if world.chance(0.3) => {
                let oversized = "x".repeat(VALUE_BYTES_MAX + 1);
                let set = || player.set_presence([("oversized", &oversized)]);
                expect_refusal(
                    &world,
                    "a value over the limit",
                    ("invalid_argument", started),
                    set,
                )
                .await;
            }
            0..=9 => {
                let key = key(&world, number);
                let set = player.set_presence([(&key, number.to_string())]);
                if call(&world, format!("{me} sets {key}={number}"), set).await.is_ok() {
                    promises::acknowledged(
                        &world,
                        &mine,
                        (&presence_type(GAME), &key),
                        number,
                        started,
                    );
                }
                if started.elapsed() > Duration::from_secs(1)
                    && world.ledger.lock().is_only_a_router_down()
                {
                    world.fail(format!(
                        "with one router down, a write took {:?}",
                        started.elapsed()
                    ));
                }
            }
            10..=14 => {
                world.ledger.lock().may_grant(me, &[(me, &theirs), (other, &mine)]);
                drop(match action {
                    10 => call(&world, named("accepts"), player.accept_friend(other)).await,
                    _ => call(&world, named("asks"), player.request_friend(other)).await,
                });
            }
            15..=17 => {
                let blocks = action == 15;
                let outcome = if blocks {
                    world.ledger.lock().blocks.insert((me.into(), other.clone()), false);
                    call(&world, named("blocks"), player.block(other)).await
                } else {
                    call(&world, named("removes"), player.remove_friend(other)).await
                };
                if outcome.is_ok() {
                    world.ledger.lock().ended_friendship(me, other, blocks, started);
                    let refusal = ("permission_denied: you may not read this topic", started);
                    expect_refusal(&world, &named("reads"), refusal, || {
                        player.read(theirs.as_str())
                    })
                    .await;
                }
            }
            _ => {
                world
                    .ledger
                    .lock()
                    .blocks
                    .entry((me.into(), other.clone()))
                    .and_modify(|stands| *stands = false);
                drop(call(&world, named("unblocks"), player.unblock(other)).await);
            }
        }
    }
}

pub async fn host(world: Arc<World>, server: GameServer, players: Vec<String>, until: Instant) {
    let lobby = Topic::trusted(LOBBY);
    while Instant::now() < until {
        sleep(world.millis(0..1000)).await;
        let (number, started) = (world.next_number(), Instant::now());
        if world.chance(0.2) {
            publish_briefly(&world, &server, number).await;
            continue;
        }
        if world.chance(0.75) {
            let (key, topic) = (
                key(&world, number),
                if world.chance(0.7) { lobby.clone() } else { Topic::game(GAME) },
            );
            let publish = server.publish(vec![
                Cell::new("t", &key, number.to_string(), 0).in_topic(topic.as_str()),
            ]);
            if call(&world, format!("the game publishes {key}={number}"), publish).await.is_ok() {
                promises::acknowledged(&world, &topic, ("t", &key), number, started);
            }
            continue;
        }
        // Repeated until acknowledged, so that who follows the lobby in the end is certain.
        let player = world.pick(&players).expect("there are players");
        let pause = || sleep(Duration::from_secs(1));
        if world.chance(0.6) {
            world.ledger.lock().may_grant(GAME, &[(player, &lobby)]);
            while call(&world, format!("the game links {player}"), server.link(player, LOBBY))
                .await
                .is_err()
            {
                pause().await;
            }
        } else {
            while call(&world, format!("the game unlinks {player}"), server.unlink(player, LOBBY))
                .await
                .is_err()
            {
                pause().await;
            }
            world.ledger.lock().revoked(GAME, player, &lobby, started);
        }
    }
}

/// Gives one of a few keys a value that lasts, a value that expires, or a marker.
async fn publish_briefly(world: &World, server: &GameServer, number: u32) {
    let value = Cell::new("brief", world.below(3).to_string(), format!("text {number}"), 0);
    let cell = match world.below(4) {
        0 => value,
        1 => Cell::marker(value.r#type, value.key, 0),
        // Within the clocks' skew, so some nodes think that it has expired and others do not.
        _ => value.expiring(world.now() - micros(SKEW_MAX) + micros(world.millis(0..300_000))),
    };
    // Repeated until acknowledged, so that what everyone must hold in the end is certain.
    let publish = || server.publish(vec![cell.clone().in_topic(format!("game/{GAME}"))]);
    while call(world, format!("the game publishes {cell:?}"), publish()).await.is_err() {
        sleep(Duration::from_secs(1)).await;
    }
}
