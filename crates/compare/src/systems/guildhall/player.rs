//! A player as the Rust SDK makes one: a stream, and an HTTP/2 connection of their own for calls.

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use buffa::{Message, MessageView};
use bytes::Bytes;
use guildhall_env::Env;
use guildhall_model::{
    WEBSOCKET_PATH, WEBSOCKET_PROTO_PROTOCOL,
    proto::{event::KindView, *},
};

use super::{Game, call};
use crate::{
    scene::{self, Cast, Scene, WRITERS},
    stage::for_each,
    systems::{Lines, Member, Troupe},
    tally::{Ear, payload},
    wire::{Grpc, Refusal, Replies, WebSocket},
};

pub enum Stream {
    WebSocket(Box<WebSocket>),
    Grpc { replies: Box<Replies>, _connection: Grpc },
}

impl Stream {
    pub async fn next(&mut self) -> Result<Bytes> {
        match self {
            Self::WebSocket(socket) => socket.next().await,
            Self::Grpc { replies, .. } => replies.next().await,
        }
    }

    async fn listen(mut self, ear: &Ear) -> Result<()> {
        loop {
            let frame = self.next().await?;
            let frame = ServerFrameView::decode_view(&frame)?;
            let updates = frame.events.iter().filter_map(|event| match &event.kind {
                Some(KindView::Update(update)) => Some(update),
                _ => None,
            });
            ear.hear(
                updates.flat_map(|update| update.cells.iter()).map(|cell| cell.value.as_bytes()),
            );
        }
    }
}

impl Game {
    /// Returns at `ready`, with the number of players whose state has come.
    pub async fn connect(&self, tokens: &Tokens) -> Result<(Stream, usize)> {
        let hello = Hello { access_token: tokens.access_token.clone(), digests: Vec::new() };
        let hello = ClientFrame { kind: Some(hello.into()) }.encode_to_vec();
        let mut stream = if self.streams_over_grpc {
            let connection = Grpc::open(self.proxy).await?;
            let replies = connection.stream("/guildhall.v1.StreamService/Connect", &hello).await?;
            Stream::Grpc { replies: Box::new(replies), _connection: connection }
        } else {
            let mut socket =
                WebSocket::open(self.proxy, WEBSOCKET_PATH, Some(WEBSOCKET_PROTO_PROTOCOL)).await?;
            socket.send(hello).await?;
            Stream::WebSocket(Box::new(socket))
        };
        let mut players = 0;
        loop {
            let frame = stream.next().await?;
            for event in ServerFrameView::decode_view(&frame)?.events.iter() {
                match &event.kind {
                    Some(KindView::Sync(sync)) if !sync.more => {
                        players += usize::from(sync.topic.starts_with("player/"))
                    }
                    Some(KindView::Ready(_)) => return Ok((stream, players)),
                    Some(KindView::Error(error)) => {
                        let has_retry_time = error.retry_after_seconds > 0;
                        return Err(
                            Refusal { message: error.message.into(), has_retry_time }.into()
                        );
                    }
                    _ => {}
                }
            }
        }
    }

    pub async fn set_presence(&self, calls: &Grpc, player: usize, value: String) -> Result<()> {
        let request = SetPresenceRequest {
            values: [("status".into(), value)].into_iter().collect(),
            timestamp: Env::system().now(),
            remove: Vec::new(),
        };
        let token = &self.players[player].access_token;
        call::<SetPresenceResponse>(calls, "PresenceService/Set", token, request).await.map(drop)
    }

    pub async fn send(&self, calls: &Grpc, player: usize, room: usize, text: String) -> Result<()> {
        let (room_id, client_id) = (self.rooms[room].clone(), Env::system().random_id());
        let request = SendRequest { room_id, client_id, text, ..Default::default() };
        let token = &self.players[player].access_token;
        call::<SendResponse>(calls, "ChatService/Send", token, request).await.map(drop)
    }

    async fn publish(&self, calls: &Grpc, writer: usize, batch: usize, value: &str) -> Result<()> {
        let (topic, now) = (self.topic_of(writer), Env::system().now());
        let cell = |key: usize| Cell::new("key", key.to_string(), value, now).in_topic(&topic);
        let request = PublishRequest { cells: scene::keys(batch).map(cell).collect() };
        call::<PublishResponse>(calls, "TopicService/Publish", &self.server_key, request).await?;
        Ok(())
    }

    /// One call at a time, as the order of a player's changes matters.
    async fn speak(
        &self,
        scene: Scene,
        player: usize,
        room: usize,
        mut lines: Lines,
    ) -> Result<()> {
        let mut number = lines.recv().await.context("done")?;
        let calls = Grpc::open(self.api).await?;
        for turn in 0.. {
            match scene {
                Scene::Friends => self.set_presence(&calls, player, payload(number)).await?,
                Scene::Rooms | Scene::Hall => {
                    self.send(&calls, player, room, payload(number)).await?
                }
                Scene::Keys => self.publish(&calls, player, turn, &payload(number)).await?,
            }
            number = lines.recv().await.context("done")?;
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Troupe for Game {
    async fn join(&self, cast: &Cast, ear: Ear) -> Result<Member> {
        let (game, scene, player, room) =
            (self.clone(), cast.scene, ear.player, cast.room(ear.player));
        if scene == Scene::Keys && player < WRITERS {
            return Ok(Member::spawn(ear, async move |_, lines| {
                game.speak(scene, player, room, lines).await
            }));
        }
        let (stream, players) = self.connect(&self.players[player]).await?;
        let friends = cast.friends.get(player).map_or(0, Vec::len);
        ensure!(
            players == friends + 1,
            "the state of {players} players came, with {friends} friends"
        );
        Ok(Member::spawn(ear, async move |ear, lines| {
            tokio::try_join!(stream.listen(&ear), game.speak(scene, player, room, lines)).map(drop)
        }))
    }

    async fn fill_caches(&self, cast: &Cast) -> Result<()> {
        let calls = Grpc::open(self.api).await?;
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
        for_each(0..cast.players, read).await.map(drop)
    }

    fn over_grpc(&self) -> Option<Box<dyn Troupe>> {
        Some(Box::new(Self { streams_over_grpc: true, ..self.clone() }))
    }
}
