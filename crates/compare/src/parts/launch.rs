//! Launch day: with rate limits on, sign-ups and reconnections arrive three times as fast as the
//! server can take them, while the players who are connected go on changing their presence.

use std::{cell::Cell, time::Duration};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep_until};

use crate::{
    Bench,
    machine::Server,
    results::LAUNCH,
    scene::Cast,
    stage::{CONCURRENCY, Stage},
    systems::{
        System,
        guildhall::{Game, Guildhall},
    },
    wire::{Grpc, Refusal},
};

const OVERLOAD: f64 = 3.0;

/// The graph's first fifth, who stay connected while the others come and go.
pub fn residents(bench: &Bench) -> Cast {
    Cast::friends(bench.graph.friend_lists(), bench.graph.players.len() / 5)
}

/// One of the others.
pub fn visitor(cast: &Cast, turn: usize) -> usize {
    cast.players + turn % (cast.friends.len() - cast.players)
}

struct Door<'a> {
    game: &'a Game,
    cast: &'a Cast,
    arrivals: Cell<usize>,
}

impl Door<'_> {
    /// In turn a new player and a known one, each on new connections. False if told when to retry.
    async fn arrive(&self) -> Result<bool> {
        let (game, number) = (self.game, self.arrivals.replace(self.arrivals.get() + 1));
        let connecting = async {
            if number % 2 == 1 {
                return game.connect(&game.players[visitor(self.cast, number / 2)]).await.map(drop);
            }
            game.sign_in_guest(&Grpc::open(game.api).await?, number).await.map(drop)
        };
        match connecting.await {
            Ok(()) => Ok(true),
            Err(error) if error.downcast_ref().is_some_and(|no: &Refusal| no.has_retry_time) => {
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    /// Arrivals a second, when each waits for an earlier one.
    async fn capacity(&self, time: Duration) -> Result<f64> {
        let started = Instant::now();
        let turns = stream::iter(std::iter::from_fn(|| (started.elapsed() < time).then_some(())));
        let arrivals = turns.map(|()| self.arrive()).buffer_unordered(CONCURRENCY);
        let admitted: Vec<bool> = arrivals.try_collect().await?;
        Ok(admitted.iter().filter(|admitted| **admitted).count() as f64
            / started.elapsed().as_secs_f64())
    }

    /// Whether each was admitted, and how long after it was due its answer came.
    async fn flood(&self, rate: f64, time: Duration) -> Result<Vec<(bool, Duration)>> {
        let started = Instant::now();
        let dues = (0..(rate * time.as_secs_f64()) as usize)
            .map(|index| started + Duration::from_secs_f64(index as f64 / rate));
        let on_time = stream::iter(dues).then(async |due| {
            if due > Instant::now() {
                sleep_until(due).await;
            }
            due
        });
        let answer = async |due: Instant| Ok((self.arrive().await?, due.elapsed()));
        // Within the limit on open files.
        on_time.map(answer).buffer_unordered(12_000).try_collect().await
    }
}

pub async fn run(bench: &Bench) -> Result<()> {
    let (node, cast) = (Guildhall::new(bench)?, residents(bench));
    let game = {
        let _server = node.start().await?;
        node.game(&cast).await?
    };
    let server = Server(vec![node.run(node.command(true)?).await?]);
    let mut stage = Stage::gather(&server, &game, &cast).await?;
    let (rate, time) = (bench.size(200.0, 20.0), Duration::from_millis(bench.size(8000, 200)));
    stage.warm_up(5.0 * rate).await?;
    let door = Door { game: &game, cast: &cast, arrivals: Cell::new(0) };
    let record = |column, value| bench.results.record(LAUNCH, column, value);
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;

    for round in 1..=bench.options.rounds {
        eprintln!("launch day, round {round}");
        server.settle().await;
        let (capacity, _) = tokio::try_join!(door.capacity(time), stage.step(rate, time))?;
        let started = Instant::now();
        let flood = async { Ok((door.flood(OVERLOAD * capacity, time).await?, started.elapsed())) };
        let ((mut answers, took), served) = tokio::try_join!(flood, stage.step(rate, time))?;
        ensure!(!answers.is_empty(), "nobody arrived");
        answers.sort_by_key(|(_, wait)| *wait);
        let admitted = answers.iter().filter(|(admitted, _)| *admitted).count();
        let per_second = |count: usize| count as f64 / took.as_secs_f64();
        record("capacity, in arrivals a second", capacity);
        record("offered a second", answers.len() as f64 / time.as_secs_f64());
        record("admitted a second", per_second(admitted));
        record("given a retry time, a second", per_second(answers.len() - admitted));
        record(
            "p99 until an arrival is answered, in ms",
            millis(answers[answers.len() * 99 / 100].1),
        );
        record("p99 of deliveries to connected players, in ms", millis(served.p99));
    }
    Ok(())
}
