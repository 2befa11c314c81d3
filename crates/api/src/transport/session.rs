//! One event stream, whichever transport carries it.

use std::{sync::Arc, time::Duration};

use futures::{Stream, StreamExt, stream::FuturesUnordered};
use guildhall_metrics::METRICS;
use guildhall_model::{
    Error, Result, Topic,
    limits::DIGESTS_MAX,
    proto::{ClientFrame, client_frame::Kind},
};
use guildhall_realtime::Connection;
use tokio::time::timeout;

use super::{Audience, Peer};
use crate::{
    Api, accounts,
    auth::{Authorised, Credentials, Player, Rate},
    gate::{Line, Pass},
    presence::Online,
};

const HELLO_DEADLINE: Duration = Duration::from_secs(10);
/// So that the followers of one topic that cannot be read do not fill the gate.
const GATE_HOLD_MAX: Duration = Duration::from_secs(2);

/// Runs a stream until it ends. `write` sends the connection's frames, and returns when the client
/// has gone. An error is the reason to give the client.
pub async fn run<F: Future<Output = ()>>(
    api: &Arc<Api>,
    peer: Peer,
    input: impl Stream<Item = Result<ClientFrame>> + Unpin,
    write: impl FnOnce(Arc<Connection>) -> F,
) -> Result<()> {
    let outcome = serve(api, &peer, input, write).await;
    let code = outcome.as_ref().map_or_else(|error| error.code.as_str(), |()| "canceled");
    METRICS.streams_ended_total.with_label_values(&[code]).inc();
    tracing::debug!(request_id = peer.id(), code, "a stream ended");
    outcome
}

async fn serve<F: Future<Output = ()>>(
    api: &Arc<Api>,
    peer: &Peer,
    mut input: impl Stream<Item = Result<ClientFrame>> + Unpin,
    write: impl FnOnce(Arc<Connection>) -> F,
) -> Result<()> {
    // Boxed, so that an open stream does not keep the memory that opening it took.
    let (player, online, connection, pass) = Box::pin(greet(api, peer, &mut input)).await?;
    let give_way = async {
        drop(Box::pin(timeout(GATE_HOLD_MAX, connection.at_rest())).await);
        drop(pass);
        std::future::pending().await
    };

    let watch = async {
        tokio::select! {
            biased;
            result = listen(api, peer, player, &online, &connection, input) => result,
            reason = api.turn_to_move() => Err(reason),
            () = give_way => Ok(()),
        }
    };
    // This polls it only when it was itself woken, and not for every frame that is written.
    let mut watch = FuturesUnordered::from_iter([watch]);
    tokio::select! {
        biased;
        Some(result) = watch.next() => result,
        () = write(connection.clone()) => Ok(()),
    }
}

async fn greet(
    api: &Arc<Api>,
    peer: &Peer,
    input: &mut (impl Stream<Item = Result<ClientFrame>> + Unpin),
) -> Result<(Player, Online, Arc<Connection>, Option<Pass>)> {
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
    // A forged token takes nobody's place in the line, and is refused below.
    let is_signed = api.verify_access_token(&hello.access_token, peer.address).await.is_ok();
    let pass = if is_signed { Some(api.pass_gate(Line::Arrivals).await?) } else { None };
    let player = authorise(api, peer, &hello.access_token).await?;
    api.auth.rates.spend(Rate::PLAYER_CONNECTS, &player.id)?;
    let online = Online::begin(api, &player).await?;
    let connection =
        api.node.connect(&player.game, &Topic::roots(&player.id, &player.game), digests)?;
    Ok((player, online, Arc::new(connection), pass))
}

/// Takes renewals until the token expires or the sign-in ends. A client that has finished sending
/// still receives.
async fn listen(
    api: &Api,
    peer: &Peer,
    mut player: Player,
    online: &Online,
    connection: &Connection,
    input: impl Stream<Item = Result<ClientFrame>> + Unpin,
) -> Result<()> {
    let mut input = input.chain(futures::stream::pending());
    loop {
        online.set_invisible(player.is_invisible).await?;
        let left = Duration::from_micros((player.expires_at - api.env.now()).max(0) as u64);
        let frame = tokio::select! {
            biased;
            stamp = connection.access_changed(player.admitted_as_of) => {
                player = Box::pin(accounts::admit_now(api, player)).await?;
                player.admitted_as_of = player.admitted_as_of.max(stamp);
                continue;
            }
            frame = timeout(left, input.next()) => frame.ok().flatten().ok_or_else(Player::expired)?,
        };
        let Some(Kind::Renew(renew)) = frame?.kind else {
            return Err(Error::invalid_argument("a frame after hello must be renew"));
        };
        let renewed = Box::pin(authorise(api, peer, &renew.access_token)).await?;
        if (&renewed.id, &renewed.game) != (&player.id, &player.game) {
            return Err(Error::permission_denied(
                "renew.accessToken is for another player or game",
            ));
        }
        player = renewed;
    }
}

async fn authorise(api: &Api, peer: &Peer, token: &str) -> Result<Player> {
    if token.is_empty() {
        return Err(Error::unauthenticated("accessToken is required"));
    }
    Player::authorise(
        api,
        &Credentials {
            bearer: Some(token),
            address: peer.address,
            origin: peer.origin.as_ref(),
            listener: Audience::Public,
        },
    )
    .await
}
