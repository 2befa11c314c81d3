//! The event stream: a task that stays connected, and the copy that its frames keep current.

use std::{
    collections::VecDeque,
    convert::Infallible,
    future::poll_fn,
    ops::Deref,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures::{SinkExt, StreamExt};
use guildhall_env::Backoff;
use guildhall_model::{
    Error, ErrorCode, Reason, Result,
    proto::{ClientFrame, Event, Hello, Renew, event::Kind},
    retry,
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Sleep, sleep, timeout},
};

use crate::{
    Change, Replica, Transport,
    endpoint::retry_delay,
    session::Session,
    stream::{self, Incoming, Outgoing},
};

/// With this many frames untaken the task stops reading, and the server syncs it later.
const QUEUED_FRAMES_MAX: usize = 32;
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const RENEWAL_PAUSE_MIN: Duration = Duration::from_millis(250);

enum Signal {
    Events(Vec<Event>),
    /// It is answered with digests, which are right only once every earlier event has been applied.
    Disconnected(Error, oneshot::Sender<Vec<u8>>),
    Ended(Error),
}

/// A player's connection, and their copy of the topics it follows. It dereferences to that
/// [`Replica`], which changes only while the next change is being asked for.
pub struct Live {
    pub(crate) session: Arc<Session>,
    signals: mpsc::Receiver<Signal>,
    replica: Replica,
    changes: VecDeque<Change>,
    ended: Option<Error>,
    expiry_timer: Option<Pin<Box<Sleep>>>,
}

impl Live {
    pub(crate) fn start(session: Arc<Session>, transport: Transport) -> Self {
        let (sender, signals) = mpsc::channel(QUEUED_FRAMES_MAX);
        let connector = Connector { session: session.clone(), transport, signals: sender };
        session.endpoint.env().spawn(async move {
            tokio::select! {
                biased;
                () = connector.signals.closed() => {}
                error = connector.stay_connected() => connector.signal(Signal::Ended(error)).await,
            }
        });
        Self {
            session,
            signals,
            replica: Replica::default(),
            changes: VecDeque::new(),
            ended: None,
            expiry_timer: None,
        }
    }

    /// Waits for the next change. An error is final: the player is signed out or banned, as
    /// [`Reason::of`] says. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> Result<Change> {
        poll_fn(|cx| self.poll_next(cx)).await
    }

    /// Like [`Self::next`] without waiting, for a game's frame loop.
    pub fn try_next(&mut self) -> Result<Option<Change>> {
        if self.changes.is_empty() {
            self.replica.advance(self.session.now(), &mut self.changes);
        }
        while self.changes.is_empty()
            && let Ok(signal) = self.signals.try_recv()
        {
            self.handle(signal);
        }
        match (self.changes.pop_front(), &self.ended) {
            (None, Some(error)) => Err(error.clone()),
            (change, _) => Ok(change),
        }
    }

    /// Like [`Self::next`], for code that polls.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Result<Change>> {
        loop {
            if let Some(next) = self.try_next().transpose() {
                return Poll::Ready(next);
            }
            if let Poll::Ready(signal) = self.signals.poll_recv(cx) {
                let stopped = || Signal::Ended(Error::canceled("the runtime has stopped"));
                self.handle(signal.unwrap_or_else(stopped));
                continue;
            }
            let Some(expiry) = self.replica.next_expiry() else { return Poll::Pending };
            let wait = Duration::from_micros((expiry - self.session.now()).max(0) as u64);
            ready!(self.expiry_timer.insert(Box::pin(sleep(wait))).as_mut().poll(cx));
        }
    }

    fn handle(&mut self, signal: Signal) {
        self.replica.advance(self.session.now(), &mut self.changes);
        match signal {
            Signal::Events(events) => {
                for kind in events.into_iter().filter_map(|event| event.kind) {
                    self.replica.apply(kind, &mut self.changes);
                }
            }
            Signal::Disconnected(error, digests) => {
                if !digests.is_closed() {
                    drop(digests.send(self.replica.digests()));
                }
                self.replica.disconnect();
                self.changes.push_back(Change::Disconnected(error));
            }
            Signal::Ended(error) => {
                self.replica.disconnect();
                self.ended = Some(error);
            }
        }
    }
}

impl Deref for Live {
    type Target = Replica;

    fn deref(&self) -> &Replica {
        &self.replica
    }
}

struct Connector {
    session: Arc<Session>,
    transport: Transport,
    signals: mpsc::Sender<Signal>,
}

impl Connector {
    /// Returns only when the sign-in has ended or the player is banned.
    async fn stay_connected(&self) -> Error {
        let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(15));
        let (_, mut digests) = oneshot::channel();
        loop {
            let error = match self.session.access_token().await {
                Ok(token) => {
                    let Err(error) = self.connect(&token, digests, &mut backoff).await;
                    if matches!(Reason::of(&error), Some(Reason::Banned | Reason::SignedOut)) {
                        return error;
                    }
                    if error.code == ErrorCode::Unauthenticated {
                        self.session.refused(&token);
                    }
                    error
                }
                Err(error) if retry_delay(&error).is_none() => return error,
                Err(error) => error,
            };
            let delay = retry_delay(&error).unwrap_or_default();
            let answer;
            (answer, digests) = oneshot::channel();
            self.signal(Signal::Disconnected(error, answer)).await;
            sleep(delay).await;
            backoff.wait(self.session.endpoint.env()).await;
        }
    }

    async fn connect(
        &self,
        token: &str,
        mut digests: oneshot::Receiver<Vec<u8>>,
        backoff: &mut Backoff,
    ) -> Result<Infallible> {
        let endpoint = &self.session.endpoint;
        let opening = Box::pin(timeout(CONNECT_DEADLINE, stream::open(endpoint, self.transport)));
        let (mut outgoing, incoming) =
            opening.await.map_err(|late| endpoint.channel.unreachable(late))??;
        let hello =
            Hello { access_token: token.into(), digests: digests.try_recv().unwrap_or_default() };
        drop(digests);
        // If sending fails, the incoming half says why.
        drop(outgoing.send(ClientFrame { kind: hello.into() }).await);
        tokio::select! {
            biased;
            result = self.receive(incoming, backoff) => result,
            result = self.renew(outgoing, token.into()) => result,
        }
    }

    async fn receive(&self, mut incoming: Incoming, backoff: &mut Backoff) -> Result<Infallible> {
        loop {
            let events = incoming.next().await.expect("the stream is endless")?.events;
            for event in &events {
                match &event.kind {
                    Some(Kind::Ready(_)) => backoff.reset(),
                    Some(Kind::Error(error)) => {
                        let code = error.code.parse().unwrap_or(ErrorCode::Unknown);
                        let reason = Reason::parse(&error.reason);
                        let error = retry::after(
                            error.retry_after_seconds,
                            Error::new(code, &error.message),
                        );
                        return Err(reason
                            .into_iter()
                            .fold(error, |error, reason| reason.explains(error)));
                    }
                    _ => {}
                }
            }
            self.signal(Signal::Events(events)).await;
        }
    }

    async fn renew(&self, mut outgoing: Outgoing, mut presented: String) -> Result<Infallible> {
        loop {
            sleep(self.session.until_due().max(RENEWAL_PAUSE_MIN)).await;
            let access_token = self.session.access_token().await?;
            if access_token != presented {
                presented.clone_from(&access_token);
                drop(outgoing.send(ClientFrame { kind: Renew { access_token }.into() }).await);
            }
        }
    }

    async fn signal(&self, signal: Signal) {
        drop(self.signals.send(signal).await);
    }
}
