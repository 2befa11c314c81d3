//! Simulates a launch day, with rate limits on. Sign-ups and reconnections arrive three times as
//! fast as the server can handle them. Meanwhile, the connected players keep changing their
//! presence.

use std::{cell::Cell, time::Duration};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep_until};

use crate::{
    Bench,
    load::{CONCURRENCY, LoadGenerator},
    machine::Server,
    results::{LAUNCH, LAUNCH_P99},
    systems::{
        System,
        guildhall::{Game, Guildhall, RateLimits},
    },
    wire::{Grpc, Refusal},
    workload::Workload,
};

const OVERLOAD: f64 = 3.0;

/// Returns a workload for the first fifth of the graph. These players stay connected while the
/// others come and go.
pub fn residents(bench: &Bench) -> Workload {
    Workload::friends(bench.graph.friend_lists(), bench.graph.players.len() / 5)
}

/// Returns a player who is not one of the [`residents`]. Rising numbers cycle through all such
/// players.
pub fn visitor(workload: &Workload, number: usize) -> usize {
    workload.players + number % (workload.friends.len() - workload.players)
}

/// How the server answered an arriving player.
#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Admitted,
    RetryLater,
}

struct ArrivalGenerator<'a> {
    game: &'a Game,
    workload: &'a Workload,
    arrivals_started: Cell<usize>,
}

impl ArrivalGenerator<'_> {
    /// Makes one player arrive on a new connection. The arrivals alternate between a sign-up and
    /// the reconnection of an existing player.
    async fn arrive(&self) -> Result<Answer> {
        let game = self.game;
        let number = self.arrivals_started.replace(self.arrivals_started.get() + 1);
        let connecting = async {
            if number % 2 == 1 {
                return game
                    .connect(&game.players[visitor(self.workload, number / 2)])
                    .await
                    .map(drop);
            }
            game.sign_in_guest(&Grpc::open(game.address).await?, number).await.map(drop)
        };
        match connecting.await {
            Ok(()) => Ok(Answer::Admitted),
            Err(error) if error.downcast_ref().is_some_and(|no: &Refusal| no.has_retry_time) => {
                Ok(Answer::RetryLater)
            }
            Err(error) => Err(error),
        }
    }

    /// Measures how many arrivals the server admits per second. A new arrival starts only when an
    /// earlier one has finished, so the server is not overloaded.
    async fn capacity(&self, time: Duration) -> Result<f64> {
        let started = Instant::now();
        let starts = stream::iter(std::iter::from_fn(|| (started.elapsed() < time).then_some(())));
        let arrivals = starts.map(|()| self.arrive()).buffer_unordered(CONCURRENCY);
        let answers: Vec<Answer> = arrivals.try_collect().await?;
        let admitted = answers.iter().filter(|answer| **answer == Answer::Admitted).count();
        Ok(admitted as f64 / started.elapsed().as_secs_f64())
    }

    /// Starts arrivals at a fixed rate. Returns the answer to each arrival, and the time from when
    /// the arrival was due until that answer.
    async fn flood(&self, rate: f64, time: Duration) -> Result<Vec<(Answer, Duration)>> {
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
        // The cap keeps the number of sockets within the limit on open files.
        on_time.map(answer).buffer_unordered(12_000).try_collect().await
    }
}

pub async fn run(bench: &Bench) -> Result<()> {
    let node = Guildhall::new(bench)?;
    let workload = residents(bench);
    let game = {
        let _server = node.start().await?;
        node.game(&workload).await?
    };
    let server = Server(vec![node.run(node.command(RateLimits::On)?).await?]);
    let mut load = LoadGenerator::connect(&server, &game, &workload).await?;
    let rate = bench.size(200.0, 20.0);
    let time = Duration::from_millis(bench.size(8000, 200));
    load.warm_up(5.0 * rate).await?;
    let generator =
        ArrivalGenerator { game: &game, workload: &workload, arrivals_started: Cell::new(0) };
    let record = |column, value| bench.results.record(LAUNCH, column, value);
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;

    for round in 1..=bench.options.rounds {
        eprintln!("launch day, round {round}");
        server.settle().await;
        let (capacity, _) = tokio::try_join!(generator.capacity(time), load.step(rate, time))?;
        let started = Instant::now();
        let flood =
            async { Ok((generator.flood(OVERLOAD * capacity, time).await?, started.elapsed())) };
        let ((mut answers, took), served) = tokio::try_join!(flood, load.step(rate, time))?;
        ensure!(!answers.is_empty(), "nobody arrived");
        answers.sort_by_key(|(_, wait)| *wait);
        let admitted = answers.iter().filter(|(answer, _)| *answer == Answer::Admitted).count();
        let per_second = |count: usize| count as f64 / took.as_secs_f64();
        record("capacity, in arrivals a second", capacity);
        record("offered a second", answers.len() as f64 / time.as_secs_f64());
        record("admitted a second", per_second(admitted));
        record("given a retry time, a second", per_second(answers.len() - admitted));
        record(LAUNCH_P99, millis(answers[answers.len() * 99 / 100].1));
        record("p99 of deliveries to connected players, in ms", millis(served.p99));
    }
    Ok(())
}
