//! Measures how costs grow with size. It runs the same work alternately on a small server and on
//! one that is ten times as large.

use std::time::Duration;

use anyhow::{Result, ensure};
use guildhall_model::proto::{HistoryRequest, HistoryResponse};

use super::peers::connect_and_measure;
use crate::{
    Bench,
    checker::payload,
    load::for_each,
    machine::Server,
    results::*,
    systems::{
        System,
        guildhall::{Game, Guildhall, Request, call},
    },
    wire::Grpc,
    workload::{ROOM_SIZE, Workload, scramble},
};

const SIZES: [(&str, usize); 2] = [(SMALL, 1), (LARGE, 10)];
const HISTORY_ROOMS: usize = 10;

pub async fn run(bench: &Bench) -> Result<()> {
    connections(bench).await?;
    history(bench).await?;
    accounts(bench).await
}

/// Measures growth in the number of connections. The players are in rooms of 50, so that a message
/// has the same number of deliveries at both sizes.
async fn connections(bench: &Bench) -> Result<()> {
    let base = bench.size(19, 1) * ROOM_SIZE;
    let mut servers = Vec::new();
    for (size, times) in SIZES {
        let node = Guildhall::new(bench)?;
        let workload = Workload::rooms(base * times, base);
        let _server = node.start().await?;
        servers.push((size, node.game(&workload).await?, node, workload));
    }
    for round in 1..=bench.options.rounds {
        eprintln!("growth of connections, round {round}");
        for (size, game, node, workload) in &servers {
            let server = node.start().await?;
            let (mut load, cost) = connect_and_measure(&server, game, workload).await?;
            load.warm_up(bench.size(1000.0, 100.0)).await?;
            let time = Duration::from_millis(bench.size(3000, 200));
            let step = load.step(bench.size(300.0, 50.0), time).await?;
            bench.results.record(CONNECTIONS_COST, size, step.server_cpu / step.sends * 1e6);
            bench.results.record(CONNECTIONS_MEMORY, size, cost.memory_kib);
        }
    }
    Ok(())
}

/// A server of one of the two sizes. It keeps running through all rounds.
struct SizedServer {
    size: &'static str,
    count: usize,
    game: Game,
    server: Server,
}

impl SizedServer {
    async fn start_both(bench: &Bench, base: usize, workload: &Workload) -> Result<Vec<Self>> {
        let mut servers = Vec::new();
        for (size, times) in SIZES {
            let node = Guildhall::new(bench)?;
            let server = node.start().await?;
            servers.push(Self {
                size,
                count: base * times,
                game: node.game(workload).await?,
                server,
            });
        }
        Ok(servers)
    }

    /// Runs `work` `count` times. It opens a new connection each time it is called, because the
    /// server closes a connection that waits too long for its first call.
    async fn repeat(
        &self,
        count: usize,
        work: impl AsyncFn(&Game, &Grpc, usize) -> Result<()>,
    ) -> Result<()> {
        let calls = Grpc::open(self.game.address).await?;
        for_each(0..count, async |number| work(&self.game, &calls, number).await).await.map(drop)
    }

    async fn measure(
        &self,
        bench: &Bench,
        measure: &str,
        work: impl AsyncFn(&Game, &Grpc, usize) -> Result<()>,
    ) -> Result<()> {
        self.server.settle().await;
        let count = bench.size(4000, 20);
        let before = self.server.cpu_seconds();
        self.repeat(count, work).await?;
        let micros = (self.server.cpu_seconds() - before) / count as f64 * 1e6;
        bench.results.record(measure, self.size, micros);
        Ok(())
    }
}

async fn history(bench: &Bench) -> Result<()> {
    let players = HISTORY_ROOMS * ROOM_SIZE;
    let workload = Workload::rooms(bench.size(players, ROOM_SIZE), ROOM_SIZE);
    let send = async |game: &Game, calls: &Grpc, number: usize| {
        let player = scramble(number) as usize % workload.players;
        let request = Request::send_message(&game.rooms[workload.room(player)], payload(number));
        request.send(calls, &game.players[player].access_token).await.map(drop)
    };
    let read = async |game: &Game, calls: &Grpc, number: usize| {
        let player = number % workload.players;
        let room_id = game.rooms[workload.room(player)].clone();
        let request = HistoryRequest { room_id, ..Default::default() };
        let token = &game.players[player].access_token;
        let page: HistoryResponse = call(calls, "ChatService/History", token, request).await?;
        ensure!(!page.messages.is_empty(), "a room has no history");
        Ok(())
    };
    let servers = SizedServer::start_both(bench, bench.size(30_000, 20), &workload).await?;
    for sized in &servers {
        eprintln!("writing {} messages", sized.count);
        sized.repeat(sized.count, &send).await?;
    }
    for _ in 0..bench.options.rounds {
        for sized in &servers {
            sized.measure(bench, HISTORY_SEND, &send).await?;
            sized.measure(bench, HISTORY_READ, &read).await?;
        }
    }
    Ok(())
}

async fn accounts(bench: &Bench) -> Result<()> {
    let enter = async |game: &Game, calls: &Grpc, guest: usize, is_new: bool| {
        let tokens = game.sign_in_guest(calls, guest).await?;
        ensure!(tokens.created == is_new, "guest {guest} got the wrong account");
        Ok(())
    };
    let servers =
        SizedServer::start_both(bench, bench.size(100_000, 20), &Workload::hall(1)).await?;
    for sized in &servers {
        eprintln!("making {} accounts", sized.count);
        sized.repeat(sized.count, async |game, calls, n| enter(game, calls, n, true).await).await?;
    }
    for round in 1..=usize::from(bench.options.rounds) {
        let guest = |number: usize| round << 32 | number;
        for sized in &servers {
            let known = |number| scramble(guest(number)) as usize % sized.count;
            let sign_up =
                async |game: &Game, calls: &Grpc, n| enter(game, calls, guest(n), true).await;
            let sign_in =
                async |game: &Game, calls: &Grpc, n| enter(game, calls, known(n), false).await;
            sized.measure(bench, SIGN_UP, sign_up).await?;
            sized.measure(bench, SIGN_IN, sign_in).await?;
        }
    }
    Ok(())
}
