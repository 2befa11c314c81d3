//! A client that rides out the death of a router, as the SDKs do. It retries a call that is refused,
//! takes a change from a snapshot too, and ignores repeats.
//!
//! Only the test of that fault uses it. Everywhere else, each of those would hide a bug.

use std::{collections::HashSet, time::Duration};

use anyhow::{Context, Result};
use async_trait::async_trait;
use tokio::time::{Instant, sleep};

use super::{
    Game, frames,
    requests::Request,
    stream::{Calls, Events},
};
use crate::{
    checker::{Recorder, number_in, payload},
    systems::{Client, Connector, SendQueue},
    wire::Refusal,
    workload::Workload,
};

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// The cluster has noticed a dead router well before this time.
const RETRY_DEADLINE: Duration = Duration::from_secs(20);

/// Connects players who change their presence. The game must be new, because a snapshot would
/// otherwise bring payloads that an earlier load generator sent.
pub struct PatientPlayers(pub Game);

#[async_trait(?Send)]
impl Connector for PatientPlayers {
    async fn connect_player(&self, workload: &Workload, recorder: Recorder) -> Result<Client> {
        let connection = self.0.connect_checked(workload, recorder.player).await?;
        Ok(Client::spawn(recorder, async move |recorder, queue| {
            let listening = listen(connection.events, &recorder);
            let sending = send_queued(connection.calls, queue);
            tokio::try_join!(listening, sending).map(drop)
        }))
    }
}

async fn listen(events: Events, recorder: &Recorder) -> Result<()> {
    let mut seen = HashSet::new();
    let take = |frame: &[u8]| {
        let values = frames::updated_values(frame).chain(frames::synced_values(frame));
        let is_new = |value: &&[u8]| number_in(value).is_some_and(|number| seen.insert(number));
        recorder.record_deliveries(values.filter(is_new));
    };
    events.listen(take).await
}

async fn send_queued(mut calls: Calls, mut queue: SendQueue) -> Result<()> {
    loop {
        let number = queue.recv().await.context("done")?;
        let request = Request::set_presence(payload(number));
        let started = Instant::now();
        while let Err(error) = calls.call(request.clone()).await {
            if !error.is::<Refusal>() || started.elapsed() > RETRY_DEADLINE {
                return Err(error);
            }
            eprintln!("    retrying a call: {error:#}");
            sleep(RETRY_PAUSE).await;
        }
    }
}
