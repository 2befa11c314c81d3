//! Half an hour of churn, with rate limits on. Players come, sign in, change their
//! presence, stay a minute and go, while every delivery between the residents is checked.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use guildhall_model::proto::{SignInExternalRequest, Tokens};
use tokio::time::{interval, timeout};

use super::launch::{residents, visitor};
use crate::{
    Bench,
    machine::{Server, disk_bytes},
    results::{SOAK_DISK, SOAK_MEMORY},
    stage::Stage,
    systems::{
        GUILDHALL, System,
        guildhall::{Game, Guildhall, call},
    },
    wire::Grpc,
};

const VISITS_PER_SECOND: u32 = 50;
const CHANGES_PER_SECOND: f64 = 200.0;
const SAMPLES: u32 = 30;
const MIB: f64 = 1024.0 * 1024.0;

pub async fn run(bench: &Bench) -> Result<()> {
    let (node, cast) = (Guildhall::new(bench)?, residents(bench));
    let game = {
        let _server = node.start().await?;
        node.game(&cast).await?
    };
    let server = Server(vec![node.run(node.command(true)?).await?]);
    let mut stage = Stage::gather(&server, &game, &cast).await?;
    let (samples, whole) =
        bench.size((SAMPLES, bench.options.soak_time), (2, Duration::from_secs(1)));
    let stay = whole / samples;

    let mut ticks = interval(Duration::from_secs(1) / VISITS_PER_SECOND);
    let arrivals = stream::poll_fn(|cx| ticks.poll_tick(cx).map(Some)).enumerate().map(Ok);
    let churn = arrivals
        .try_for_each_concurrent(None, |(turn, _)| visit(&game, visitor(&cast, turn), stay));
    let watch = async {
        for sample in 1..=samples {
            stage.step(bench.size(CHANGES_PER_SECOND, 20.0), stay).await?;
            let (memory, disk) =
                (server.memory_bytes()? / MIB, disk_bytes(&node.folder) as f64 / MIB);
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
    let calls = Grpc::open(game.api).await?;
    let request = SignInExternalRequest { external_id: player.to_string(), ..Default::default() };
    let tokens: Tokens =
        call(&calls, "AccountService/SignInExternal", &game.server_key, request).await?;
    let (mut stream, _) = game.connect(&tokens).await?;
    game.set_presence(&calls, player, "passing through".into()).await?;
    drop(calls);
    let listen = async {
        loop {
            stream.next().await?;
        }
    };
    timeout(stay, listen).await.unwrap_or(Ok(()))
}
