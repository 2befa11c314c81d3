//! The main workload of the players and the game's server. Each client makes one call at a time, so
//! the order of its calls is known.

use std::{sync::Arc, time::Duration};

use guildhall_client::{Cell, Error, ErrorCode, GameServer, Player, Result};
use guildhall_model::{Topic, limits::VALUE_BYTES_MAX, micros, names::presence_type};
use tokio::time::{Instant, sleep};

use crate::{cluster::SKEW_MAX, promises, world::World};

pub const GAME: &str = "arena";
pub const LOBBY: &str = "custom/arena/lobby";

/// Chooses the key for a write. Most writes get their own key, so that a later write cannot hide
/// the loss of an earlier one.
fn key(world: &World, number: u32) -> String {
    if world.chance(0.4) { "again".into() } else { number.to_string() }
}

/// Runs a call and adds its outcome to the trace. The run fails if the call has an unexpected error
/// while there is no recent fault.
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
        && world.history.lock().is_fault_free_since(started)
    {
        world.fail(format!("with no fault, {what} failed: {error}"));
    }
    outcome
}

/// Repeats a call while it fails with an error that a fault can explain. Returns the first other
/// outcome.
pub async fn retry_until_answered<F: Future<Output = Result<impl Sized>>>(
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
        let is_transient = |error: &Error| {
            matches!(
                error.code,
                Aborted | Canceled | DeadlineExceeded | Internal | Unavailable | Unknown
            ) || error.code == Unauthenticated
                && !world.history.lock().are_clocks_right_since(started)
        };
        if !outcome.as_ref().is_err_and(is_transient) {
            return outcome;
        }
        sleep(Duration::from_secs(2)).await;
    }
}

/// Checks that a call is refused with an error that starts with `expected`. No other error counts.
/// `since` is the start time of the call that removed the permission.
pub async fn expect_refusal<F: Future<Output = Result<impl Sized>>>(
    world: &World,
    what: &str,
    expected: &str,
    since: Instant,
    step: impl Fn() -> F,
) {
    let outcome = retry_until_answered(world, what, step).await.map_err(|error| error.to_string());
    let is_right = outcome.as_ref().is_err_and(|error| error.starts_with(expected));
    if !is_right && world.history.lock().are_clocks_right_since(since) {
        world.fail(format!("promise 4: {what} gave {outcome:?}, and not {expected:?}"));
    }
}

pub async fn play(world: Arc<World>, player: Player, others: Vec<String>, until: Instant) {
    let me = player.id();
    let mine = Topic::player(player.id());
    while Instant::now() < until {
        sleep(world.millis(0..1500)).await;
        let number = world.next_number();
        let started = Instant::now();
        let other = world.pick(&others).expect("there are several players");
        let theirs = Topic::player(other);
        let action = world.below(20);
        let named = |action: &str| format!("{me} {action} {other}");
        match action {
            0 if world.chance(0.3) => {
                let oversized = "x".repeat(VALUE_BYTES_MAX + 1);
                let set = || player.set_presence([("oversized", &oversized)]);
                expect_refusal(&world, "a value over the limit", "invalid_argument", started, set)
                    .await;
            }
            0..=9 => {
                let key = key(&world, number);
                let set = player.set_presence([(&key, number.to_string())]);
                if call(&world, format!("{me} sets {key}={number}"), set).await.is_ok() {
                    promises::check_acknowledged(
                        &world,
                        &mine,
                        (&presence_type(GAME), &key),
                        number,
                        started,
                    );
                }
                if started.elapsed() > Duration::from_secs(1)
                    && world.history.lock().is_only_a_router_down()
                {
                    world.fail(format!(
                        "with one router down, a write took {:?}",
                        started.elapsed()
                    ));
                }
            }
            10..=14 => {
                world.history.lock().record_possible_grant(me, &[(me, &theirs), (other, &mine)]);
                drop(match action {
                    10 => call(&world, named("accepts"), player.accept_friend(other)).await,
                    _ => call(&world, named("asks"), player.request_friend(other)).await,
                });
            }
            15..=17 => {
                let blocks = action == 15;
                let outcome = if blocks {
                    world.history.lock().blocks.insert((me.into(), other.clone()), false);
                    call(&world, named("blocks"), player.block(other)).await
                } else {
                    call(&world, named("removes"), player.remove_friend(other)).await
                };
                if outcome.is_ok() {
                    world.history.lock().record_ended_friendship(me, other, blocks, started);
                    let refusal = "permission_denied: you may not read this topic";
                    expect_refusal(&world, &named("reads"), refusal, started, || {
                        player.read(theirs.as_str())
                    })
                    .await;
                }
            }
            _ => {
                world
                    .history
                    .lock()
                    .blocks
                    .entry((me.into(), other.clone()))
                    .and_modify(|is_certain| *is_certain = false);
                drop(call(&world, named("unblocks"), player.unblock(other)).await);
            }
        }
    }
}

pub async fn run_game_server(
    world: Arc<World>,
    server: GameServer,
    players: Vec<String>,
    until: Instant,
) {
    let lobby = Topic::trusted(LOBBY);
    while Instant::now() < until {
        sleep(world.millis(0..1000)).await;
        let number = world.next_number();
        let started = Instant::now();
        if world.chance(0.2) {
            publish_short_lived(&world, &server, number).await;
            continue;
        }
        if world.chance(0.75) {
            let key = key(&world, number);
            let topic = if world.chance(0.7) { lobby.clone() } else { Topic::game(GAME) };
            let publish = server.publish(vec![
                Cell::new("t", &key, number.to_string(), 0).in_topic(topic.as_str()),
            ]);
            if call(&world, format!("the game publishes {key}={number}"), publish).await.is_ok() {
                promises::check_acknowledged(&world, &topic, ("t", &key), number, started);
            }
            continue;
        }
        // Each call is repeated until it is acknowledged, so that the checks know who follows the
        // lobby in the end.
        let player = world.pick(&players).expect("there are players");
        let pause = || sleep(Duration::from_secs(1));
        if world.chance(0.6) {
            world.history.lock().record_possible_grant(GAME, &[(player, &lobby)]);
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
            world.history.lock().record_revocation(GAME, player, &lobby, started);
        }
    }
}

/// Writes a permanent value, an expiring value or a marker to one of three keys.
async fn publish_short_lived(world: &World, server: &GameServer, number: u32) {
    let value = Cell::new("brief", world.below(3).to_string(), format!("text {number}"), 0);
    let cell = match world.below(4) {
        0 => value,
        1 => Cell::marker(value.r#type, value.key, 0),
        // The expiry is close to the present, so that clock skew makes the nodes disagree on
        // whether the cell has expired.
        _ => value.expiring(world.now() - micros(SKEW_MAX) + micros(world.millis(0..300_000))),
    };
    // The call is repeated until it is acknowledged, so that the checks know what every client must
    // hold in the end.
    let publish = || server.publish(vec![cell.clone().in_topic(format!("game/{GAME}"))]);
    while call(world, format!("the game publishes {cell:?}"), publish()).await.is_err() {
        sleep(Duration::from_secs(1)).await;
    }
}
