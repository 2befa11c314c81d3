//! The same work on a server of one size and on one ten times as large, in turn.

use std::time::Duration;

use anyhow::{Result, ensure};
use guildhall_model::proto::{HistoryRequest, HistoryResponse};

use super::peers::gather;
use crate::{
    Bench,
    machine::Server,
    results::*,
    scene::{Cast, ROOM_SIZE, scramble},
    stage::for_each,
    systems::{
        System,
        guildhall::{Game, Guildhall, call},
    },
    tally::payload,
    wire::Grpc,
};

const SIZES: [(&str, usize); 2] = [(SMALL, 1), (LARGE, 10)];
const HISTORY_ROOMS: usize = 10;

pub async fn run(bench: &Bench) -> Result<()> {
    connections(bench).await?;
    history(bench).await?;
    accounts(bench).await
}

/// In rooms of 50, so that a message has as many deliveries at both sizes.
async fn connections(bench: &Bench) -> Result<()> {
    let (base, mut entrants) = (bench.size(19, 1) * ROOM_SIZE, Vec::new());
    for (size, times) in SIZES {
        let (node, cast) = (Guildhall::new(bench)?, Cast::rooms(base * times, base));
        let _server = node.start().await?;
        entrants.push((size, node.game(&cast).await?, node, cast));
    }
    for round in 1..=bench.options.rounds {
        eprintln!("growth of connections, round {round}");
        for (size, game, node, cast) in &entrants {
            let server = node.start().await?;
            let (mut stage, kib_each) = gather(&server, game, cast).await?;
            stage.warm_up(bench.size(1000.0, 100.0)).await?;
            let time = Duration::from_millis(bench.size(3000, 200));
            let step = stage.step(bench.size(300.0, 50.0), time).await?;
            bench.results.record(CONNECTIONS_COST, size, step.server_cpu / step.sends * 1e6);
            bench.results.record(CONNECTIONS_MEMORY, size, kib_each);
        }
    }
    Ok(())
}

/// A server that stays up.
struct Entrant {
    size: &'static str,
    count: usize,
    game: Game,
    server: Server,
}

impl Entrant {
    async fn both(bench: &Bench, base: usize, cast: &Cast) -> Result<Vec<Self>> {
        let mut entrants = Vec::new();
        for (size, times) in SIZES {
            let node = Guildhall::new(bench)?;
            let server = node.start().await?;
            entrants.push(Self { size, count: base * times, game: node.game(cast).await?, server });
        }
        Ok(entrants)
    }

    /// On a new connection, because the server closes one that waits long for its first call.
    async fn repeat(
        &self,
        count: usize,
        work: impl AsyncFn(&Game, &Grpc, usize) -> Result<()>,
    ) -> Result<()> {
        let calls = Grpc::open(self.game.api).await?;
        for_each(0..count, async |number| work(&self.game, &calls, number).await).await.map(drop)
    }

    async fn measure(
        &self,
        bench: &Bench,
        measure: &str,
        work: impl AsyncFn(&Game, &Grpc, usize) -> Result<()>,
    ) -> Result<()> {
        self.server.settle().await;
        let (count, before) = (bench.size(4000, 20), self.server.cpu_seconds());
        self.repeat(count, work).await?;
        let micros = (self.server.cpu_seconds() - before) / count as f64 * 1e6;
        bench.results.record(measure, self.size, micros);
        Ok(())
    }
}

async fn history(bench: &Bench) -> Result<()> {
    let players = HISTORY_ROOMS * ROOM_SIZE;
    let cast = Cast::rooms(bench.size(players, ROOM_SIZE), ROOM_SIZE);
    let send = async |game: &Game, calls: &Grpc, number: usize| {
        let player = scramble(number) as usize % cast.players;
        game.send(calls, player, cast.room(player), payload(number)).await
    };
    let read = async |game: &Game, calls: &Grpc, number: usize| {
        let player = number % cast.players;
        let room_id = game.rooms[cast.room(player)].clone();
        let (request, token) =
            (HistoryRequest { room_id, ..Default::default() }, &game.players[player].access_token);
        let page: HistoryResponse = call(calls, "ChatService/History", token, request).await?;
        ensure!(!page.messages.is_empty(), "a room has no history");
        Ok(())
    };
    let entrants = Entrant::both(bench, bench.size(30_000, 20), &cast).await?;
    for entrant in &entrants {
        eprintln!("writing {} messages", entrant.count);
        entrant.repeat(entrant.count, &send).await?;
    }
    for _ in 0..bench.options.rounds {
        for entrant in &entrants {
            entrant.measure(bench, HISTORY_SEND, &send).await?;
            entrant.measure(bench, HISTORY_READ, &read).await?;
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
    let entrants = Entrant::both(bench, bench.size(100_000, 20), &Cast::hall(1)).await?;
    for entrant in &entrants {
        eprintln!("making {} accounts", entrant.count);
        entrant
            .repeat(entrant.count, async |game, calls, n| enter(game, calls, n, true).await)
            .await?;
    }
    for round in 1..=usize::from(bench.options.rounds) {
        let guest = |number: usize| round << 32 | number;
        for entrant in &entrants {
            let known = |number| scramble(guest(number)) as usize % entrant.count;
            let sign_up =
                async |game: &Game, calls: &Grpc, n| enter(game, calls, guest(n), true).await;
            let sign_in =
                async |game: &Game, calls: &Grpc, n| enter(game, calls, known(n), false).await;
            entrant.measure(bench, SIGN_UP, sign_up).await?;
            entrant.measure(bench, SIGN_IN, sign_in).await?;
        }
    }
    Ok(())
}
