//! The client for Guildhall. It sends a workload's payloads, and reports those that arrive.

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use guildhall_model::proto::{ReadRequest, ReadResponse, Tokens};

use super::{
    Game, call, frames,
    requests::Request,
    stream::{Calls, Connection},
};
use crate::{
    checker::{Recorder, payload},
    load::for_each,
    systems::{Client, Connector, SendQueue},
    wire::Grpc,
    workload::{Scene, WRITERS, Workload},
};

/// Where one client's payloads go.
enum Destination {
    Presence,
    Room(String),
    Topic(String),
}

impl Game {
    /// Connects a player of the workload, and checks that they got the state of everyone whom they
    /// follow.
    pub(super) async fn connect_checked(
        &self,
        workload: &Workload,
        player: usize,
    ) -> Result<Connection> {
        let connection = self.connect(&self.players[player]).await?;
        let synced = connection.players_synced;
        let followed = workload.players_followed(player);
        ensure!(synced == followed, "the state of {synced} players came, and not of {followed}");
        Ok(connection)
    }

    fn destination(&self, workload: &Workload, player: usize) -> Destination {
        let room = workload.room(player);
        match workload.scene {
            Scene::Friends => Destination::Presence,
            Scene::Rooms | Scene::Hall => Destination::Room(self.rooms[room].clone()),
            Scene::Keys => Destination::Topic(self.topic_of(player)),
        }
    }
}

/// Sends each payload from the queue.
async fn send_queued(
    mut calls: Calls,
    destination: Destination,
    mut queue: SendQueue,
) -> Result<()> {
    for batch in 0.. {
        let value = payload(queue.recv().await.context("done")?);
        let request = match &destination {
            Destination::Presence => Request::set_presence(value),
            Destination::Room(id) => Request::send_message(id, value),
            Destination::Topic(topic) => Request::publish(topic, batch, &value),
        };
        calls.call(request).await?;
    }
    Ok(())
}

#[async_trait(?Send)]
impl Connector for Game {
    async fn connect_player(&self, workload: &Workload, recorder: Recorder) -> Result<Client> {
        let player = recorder.player;
        let destination = self.destination(workload, player);
        if workload.scene == Scene::Keys && player < WRITERS {
            // A writer is a game's server, so it has no stream.
            let calls = Calls::over_http(self.address, &self.server_key);
            return Ok(Client::spawn(recorder, |_, queue| send_queued(calls, destination, queue)));
        }
        let Connection { events, calls, .. } = self.connect_checked(workload, player).await?;
        Ok(Client::spawn(recorder, async move |recorder, queue| {
            let record = |frame: &[u8]| recorder.record_deliveries(frames::updated_values(frame));
            let listening = events.listen(record);
            let sending = send_queued(calls, destination, queue);
            tokio::try_join!(listening, sending).map(drop)
        }))
    }

    async fn fill_caches(&self, workload: &Workload) -> Result<()> {
        let calls = Grpc::open(self.address).await?;
        let read = async |player: usize| {
            let Tokens { player_id, access_token, .. } = &self.players[player];
            for topic in [format!("home/{player_id}"), format!("player/{player_id}")] {
                let mut request = ReadRequest { topic, ..Default::default() };
                loop {
                    let page: ReadResponse =
                        call(&calls, "TopicService/Read", access_token, request.clone()).await?;
                    request.page_token = page.next_page_token;
                    if request.page_token.is_empty() {
                        break;
                    }
                }
            }
            Ok(())
        };
        for_each(0..workload.players, read).await.map(drop)
    }

    fn over_grpc(&self) -> Option<Box<dyn Connector>> {
        Some(Box::new(Self { streams_over_grpc: true, ..self.clone() }))
    }
}
