//! Tests the rate limits when many clients share one IP address, as they do behind a mobile
//! carrier.

use std::time::Duration;

use futures::future::join_all;
use guildhall_client::{Endpoint, ErrorCode, Result};

use crate::{
    cluster::{ADMIN_KEY, Cluster, DAY},
    host::Process,
    workload::GAME,
    world::World,
};

#[tokio::test(start_paused = true)]
async fn players_refresh_while_strangers_have_used_up_the_allowance_of_their_address() -> Result<()>
{
    let world = World::new(1, false);
    let cluster = Cluster::start(&world, DAY);
    cluster.until_ready().await;
    let device = Process::new(&world, "device", Duration::ZERO);
    let endpoint = |address: &str| Endpoint::with_env(&format!("http://{address}"), device.env());
    endpoint("edge0:81")?.admin(ADMIN_KEY).create_game(GAME).await?;
    let edge = endpoint("edge0:80")?;
    let mut refresh_tokens = Vec::new();
    for index in 0..50 {
        let player = edge.sign_in_guest(GAME, &format!("{index:-<32}")).await?;
        refresh_tokens.push(player.tokens().await?.refresh_token);
    }

    // Without this setting, the SDK would wait and retry a refused call.
    let edge = edge.patience(Duration::ZERO);
    // These calls use up the address's allowance much faster than it refills.
    let crowd = async || {
        let outcomes = join_all((0..500).map(|_| edge.resume("not a token"))).await;
        let mut errors = outcomes.into_iter().filter_map(Result::err);
        errors.any(|error| error.code == ErrorCode::ResourceExhausted)
    };
    let mut rounds = 0;
    while !crowd().await {
        rounds += 1;
        assert!(rounds < 40, "the crowd was never refused");
    }
    let refreshing = join_all(refresh_tokens.iter().map(|token| edge.resume(token)));
    let (is_still_refused, refreshed) = tokio::join!(biased; crowd(), refreshing);
    cluster.stop();
    assert!(is_still_refused);
    refreshed.into_iter().try_for_each(|outcome| outcome.map(drop))
}
