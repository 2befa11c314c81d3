//! One event stream, whichever transport carries it.

use std::{sync::Arc, time::Duration};

use futures::{Stream, StreamExt, stream::FuturesUnordered};
use guildhall_core::{
    Gate, OpenStream, Rate, ReaderTags,
    callers::{Audience, Credentials, FromCaller, Player},
};
use guildhall_metrics::METRICS;
use guildhall_model::{
    Error, ErrorCode, Result, Topic,
    limits::DIGESTS_MAX,
    proto::{ClientFrame, WelcomeEvent, client_frame::Kind},
};
use guildhall_realtime::{Connection, Interests};
use tokio::time::timeout;

use crate::{
    drain::StreamToken,
    gate::Pass,
    peer::Peer,
    server::Server,
    stream_calls::{self, StreamCalls},
};

const HELLO_DEADLINE: Duration = Duration::from_secs(10);
/// A stream keeps its pass until it has been sent everything, but at most this long. Otherwise the
/// followers of one topic that cannot be read would fill the gate.
const GATE_HOLD_MAX: Duration = Duration::from_secs(2);
const PLAYER_CONNECTS: Rate = Rate::new("connections by one player", 60, 100);

/// What an open stream keeps.
struct Session {
    observers: Vec<Box<dyn OpenStream>>,
    connection: Arc<Connection>,
    calls: StreamCalls,
    _token: StreamToken,
}

/// Runs a stream until it ends. `write` sends the connection's frames, and returns when the client
/// has gone. An error is the reason to give the client.
pub async fn run<F: Future<Output = ()>>(
    server: &Arc<Server>,
    peer: Peer,
    input: impl Stream<Item = Result<ClientFrame>> + Unpin,
    write: impl FnOnce(Arc<Connection>) -> F,
) -> Result<()> {
    let outcome = serve(server, &peer, input, write).await;
    let code = outcome.as_ref().map_or_else(|error| error.code.as_str(), |()| "canceled");
    METRICS.streams_ended_total.with_label_values(&[code]).inc();
    tracing::debug!(request_id = peer.id(), code, "a stream ended");
    outcome
}

async fn serve<F: Future<Output = ()>>(
    server: &Arc<Server>,
    peer: &Peer,
    mut input: impl Stream<Item = Result<ClientFrame>> + Unpin,
    write: impl FnOnce(Arc<Connection>) -> F,
) -> Result<()> {
    // This is boxed, so that an open stream does not keep the memory that opening it took.
    let (player, session, pass) = Box::pin(open(server, peer, &mut input)).await?;
    let return_pass = async {
        drop(Box::pin(timeout(GATE_HOLD_MAX, session.connection.at_rest())).await);
        drop(pass);
        std::future::pending().await
    };

    let watch = async {
        let ending = tokio::select! {
            biased;
            result = listen(server, peer, player, &session, input) => result,
            reason = server.drain.time_to_move() => Err(reason),
            () = return_pass => Ok(()),
        };
        if ending.as_ref().is_err_and(|error| error.code != ErrorCode::Canceled) {
            session.connection.send_only_replies();
            Box::pin(session.calls.finish()).await;
        }
        ending
    };
    // This polls it only when it was itself woken, and not for every frame that is written.
    let mut watch = FuturesUnordered::from_iter([watch]);
    tokio::select! {
        biased;
        Some(result) = watch.next() => result,
        () = write(session.connection.clone()) => Ok(()),
    }
}

/// Reads the client's hello, and connects the player to their topics.
async fn open(
    server: &Server,
    peer: &Peer,
    input: &mut (impl Stream<Item = Result<ClientFrame>> + Unpin),
) -> Result<(Player, Session, Option<Pass>)> {
    let first = timeout(HELLO_DEADLINE, input.next()).await.map_err(|_| {
        Error::deadline_exceeded(format!("hello must be sent within {HELLO_DEADLINE:?}"))
    })?;
    let Some(ClientFrame { kind: Some(Kind::Hello(hello)) }) = first.transpose()? else {
        return Err(Error::invalid_argument("the first frame must be hello"));
    };
    let (digests, rest) = hello.digests.as_chunks();
    if digests.len() > DIGESTS_MAX || !rest.is_empty() {
        return Err(Error::invalid_argument(format!(
            "hello.digests must be eight bytes for each of at most {DIGESTS_MAX} topics"
        )));
    }
    // A forged token takes nobody's place at the gate, and is refused below.
    let is_genuine = server.app.authenticator().is_genuine(&hello.access_token, peer.address).await;
    let pass = if is_genuine { Some(server.pass_gate(Gate::Arrivals).await?) } else { None };
    let checks_asked = server.core.node.proxy().checks_asked();
    let player = identify(server, peer, &hello.access_token).await?;
    server.core.rates.spend(PLAYER_CONNECTS, &player.id)?;

    let _token = server.drain.streams.clone();
    let mut observers = Vec::with_capacity(server.app.stream_observers.len());
    for observer in &server.app.stream_observers {
        observers.push(observer.clone().stream_opened(&player).await?);
    }
    let roots = Topic::roots(&player.id, &player.game);
    let log_window = hello.log_window as usize;
    let ReaderTags { tags, older_cells_max } = tags_of(server, &player).await?;
    let game = &player.game;
    let interests =
        Interests { game, roots: &roots, held: digests, log_window, tags: &tags, older_cells_max };
    let connection = Arc::new(server.core.node.connect(&interests)?);
    if server.core.node.proxy().checks_asked() != checks_asked {
        connection.check_again();
    }
    if hello.wants_welcome {
        // An operator who has given the API to other nodes wants the calls to go there.
        connection.welcome(WelcomeEvent { takes_calls: server.core.node.roles().api });
    }
    Ok((player, Session { observers, connection, calls: StreamCalls::default(), _token }, pass))
}

/// Takes calls and new tokens, until a token expires or the sign-in ends. A client that has finished
/// sending still receives.
async fn listen(
    server: &Arc<Server>,
    peer: &Peer,
    mut player: Player,
    session: &Session,
    input: impl Stream<Item = Result<ClientFrame>> + Unpin,
) -> Result<()> {
    let mut input = input.chain(futures::stream::pending());
    let mut is_newly_checked = true;
    loop {
        if std::mem::take(&mut is_newly_checked) {
            for observer in &session.observers {
                observer.player_checked(&player).await?;
            }
        }
        let left = Duration::from_micros((player.expires_at - server.core.now()).max(0) as u64);
        let next_frame = async {
            let place = session.calls.place().await?;
            Result::<_>::Ok((input.next().await.expect("the input is endless")?, place))
        };
        let (frame, place) = tokio::select! {
            biased;
            stamp = session.connection.access_changed(player.admitted_as_of) => {
                player = server.app.authenticator().check_again(player).await?;
                player.admitted_as_of = player.admitted_as_of.max(stamp);
                give_tags(server, &player, &session.connection).await?;
                is_newly_checked = true;
                continue;
            }
            frame = timeout(left, next_frame) => frame.map_err(|_| Player::expired())??,
        };
        let renew = match frame.kind {
            Some(Kind::Renew(renew)) => renew,
            // A frame that is ready wins over the timeout, so the time is checked here too.
            Some(Kind::Call(_)) if left.is_zero() => return Err(Player::expired()),
            Some(Kind::Call(call)) => {
                stream_calls::start(server, peer, &player, &session.connection, call, place);
                continue;
            }
            _ => return Err(Error::invalid_argument("a frame after hello must be renew or call")),
        };
        let renewed = Box::pin(identify(server, peer, &renew.access_token)).await?;
        if renewed.id != player.id || renewed.game != player.game {
            return Err(Error::permission_denied(
                "renew.accessToken is for another player or game",
            ));
        }
        player = renewed;
        give_tags(server, &player, &session.connection).await?;
        is_newly_checked = true;
    }
}

async fn tags_of(server: &Server, player: &Player) -> Result<ReaderTags> {
    let Some(tagger) = &server.app.tagger else { return Ok(ReaderTags::default()) };
    tagger.tags(player).await
}

async fn give_tags(server: &Server, player: &Player, connection: &Connection) -> Result<()> {
    let ReaderTags { tags, older_cells_max } = tags_of(server, player).await?;
    connection.give_tags(&tags, older_cells_max);
    Ok(())
}

async fn identify(server: &Server, peer: &Peer, token: &str) -> Result<Player> {
    if token.is_empty() {
        return Err(Error::unauthenticated("accessToken is required"));
    }
    let credentials = Credentials {
        bearer: Some(token),
        address: peer.address,
        origin: peer.origin.as_ref(),
        listener: Audience::Public,
    };
    Player::from_caller(server.app.identify(Player::CHECK, &credentials).await?)
}
