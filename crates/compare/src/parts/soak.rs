//! A soak test with rate limits on, which lasts half an hour by default. Visiting players sign in,
//! change their presence, stay for a minute and leave. Meanwhile, every delivery between the
//! players who stay connected is checked.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use guildhall_model::proto::{SignInExternalRequest, Tokens};
use tokio::time::{interval, sleep};

use super::launch::{residents, visitor};
use crate::{
    Bench,
    load::LoadGenerator,
    machine::{Server, disk_bytes},
    results::{SOAK_DISK, SOAK_MEMORY},
    systems::{
        GUILDHALL, System,
        guildhall::{Connection, Game, Guildhall, RateLimits, Request, call},
    },
    wire::Grpc,
};

const VISITS_PER_SECOND: u32 = 50;
const CHANGES_PER_SECOND: f64 = 200.0;
const SAMPLES: u32 = 30;
const MIB: f64 = 1024.0 * 1024.0;

pub async fn run(bench: &Bench) -> Result<()> {
    let node = Guildhall::new(bench)?;
    let workload = residents(bench);
    let game = {
        let _server = node.start().await?;
        node.game(&workload).await?
    };
    let server = Server(vec![node.run(node.command(RateLimits::On)?).await?]);
    let mut load = LoadGenerator::connect(&server, &game, &workload).await?;
    let samples = bench.size(SAMPLES, 2);
    let whole = bench.size(bench.options.soak_time, Duration::from_secs(1));
    let stay = whole / samples;

    let mut ticks = interval(Duration::from_secs(1) / VISITS_PER_SECOND);
    let arrivals = stream::poll_fn(|cx| ticks.poll_tick(cx).map(Some)).enumerate().map(Ok);
    let churn = arrivals.try_for_each_concurrent(None, |(number, _)| {
        visit(&game, visitor(&workload, number), stay)
    });
    let watch = async {
        for sample in 1..=samples {
            load.step(bench.size(CHANGES_PER_SECOND, 20.0), stay).await?;
            let memory = server.memory_bytes()? / MIB;
            let disk = disk_bytes(&node.folder) as f64 / MIB;
            eprintln!("soak, sample {sample}: {memory:.0} MiB of memory, {disk:.0} MiB on disk");
            bench.results.record(SOAK_MEMORY, GUILDHALL, memory);
            bench.results.record(SOAK_DISK, GUILDHALL, disk);
        }
        Ok(())
    };
    tokio::select! {
        outcome = churn => outcome,
        outcome = watch => outcome,
    }
}

async fn visit(game: &Game, player: usize, stay: Duration) -> Result<()> {
    let http = Grpc::open(game.address).await?;
    let request = SignInExternalRequest { external_id: player.to_string(), ..Default::default() };
    let tokens: Tokens =
        call(&http, "AccountService/SignInExternal", &game.server_key, request).await?;
    drop(http);
    let Connection { events, mut calls, .. } = game.connect(&tokens).await?;
    let change_and_stay = async {
        calls.call(Request::set_presence("passing through".into())).await?;
        drop(calls);
        sleep(stay).await;
        Ok(())
    };
    tokio::select! {
        outcome = events.listen(|_| {}) => outcome,
        outcome = change_and_stay => outcome,
    }
}
