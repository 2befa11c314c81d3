//! A connected cast, the schedule on which it speaks, and the search for a system's peak.

use std::{cell::RefCell, rc::Rc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    machine::{Server, own_cpu_seconds},
    scene::Cast,
    systems::{Member, Troupe},
    tally::{Ear, Tally},
};

/// How many calls or connections of a set-up are under way at once.
pub const CONCURRENCY: usize = 64;
/// A rate is sustained if everything arrives, and 99% of it within this.
const LATENCY_MAX: Duration = Duration::from_millis(500);
/// What has not arrived after this long without progress is missing.
const PATIENCE: Duration = Duration::from_secs(10);
const JOIN_DEADLINE: Duration = Duration::from_secs(120);

/// What a stretch at one rate measured. Rates are for each second.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub offered: f64,
    pub sends: f64,
    pub deliveries: f64,
    pub p99: Duration,
    /// Shares of a core.
    pub server_cpu: f64,
    pub own_cpu: f64,
}

impl Step {
    pub fn deliveries_per_cpu_second(&self) -> f64 {
        self.deliveries / self.server_cpu
    }
}

pub struct Stage<'a> {
    pub server: &'a Server,
    troupe: &'a dyn Troupe,
    cast: &'a Cast,
    tally: Rc<RefCell<Tally>>,
    members: Vec<Member>,
    turn: usize,
}

impl<'a> Stage<'a> {
    pub async fn gather(
        server: &'a Server,
        troupe: &'a dyn Troupe,
        cast: &'a Cast,
    ) -> Result<Self> {
        let tally = Rc::new(RefCell::new(Tally::new(cast)));
        let mut stage = Self { server, troupe, cast, tally, members: Vec::new(), turn: 0 };
        stage.reconnect(CONCURRENCY).await?;
        server.settle().await;
        Ok(stage)
    }

    /// Cuts every connection, and returns once all the players hold their state again.
    pub async fn reconnect(&mut self, at_once: usize) -> Result<()> {
        self.members.clear();
        self.tally = Rc::new(RefCell::new(Tally::new(self.cast)));
        // The old sockets close as their tasks are dropped.
        tokio::task::yield_now().await;
        let join = async |player| {
            let joining = self.troupe.join(self.cast, Ear { player, tally: self.tally.clone() });
            anyhow::Ok((player, timeout(JOIN_DEADLINE, joining).await??))
        };
        let joins = stream::iter(0..self.cast.players).map(join).buffer_unordered(at_once);
        let mut members: Vec<_> =
            joins.try_collect().await.context("a player could not connect")?;
        members.sort_by_key(|(player, _)| *player);
        self.members = members.into_iter().map(|(_, member)| member).collect();
        Ok(())
    }

    /// Has every speaker speak once, which opens whatever they speak through.
    pub async fn warm_up(&mut self, rate: f64) -> Result<()> {
        let time = Duration::from_secs_f64(self.cast.speakers.len() as f64 / rate);
        self.step(rate, time).await.map(drop)
    }

    /// Fails unless everything arrives.
    pub async fn step(&mut self, rate: f64, time: Duration) -> Result<Step> {
        let (started, cpu) = (Instant::now(), (self.server.cpu_seconds(), own_cpu_seconds()));
        let delivered = self.tally.borrow().delivered;
        self.tally.borrow_mut().latencies.reset();
        let sends = (rate * time.as_secs_f64()).round().max(1.0);
        for index in 0..sends as usize {
            let due = started + Duration::from_secs_f64(index as f64 / rate);
            if due > Instant::now() {
                sleep_until(due).await;
            }
            let speaker = self.cast.speakers[self.turn % self.cast.speakers.len()];
            self.turn += 1;
            self.members[speaker].say(self.tally.borrow_mut().send(speaker, due));
        }
        sleep_until(started + time).await;
        self.wait_for_deliveries().await?;

        let (tally, seconds) = (self.tally.borrow(), started.elapsed().as_secs_f64());
        Ok(Step {
            offered: rate,
            sends: sends / seconds,
            deliveries: (tally.delivered - delivered) as f64 / seconds,
            p99: Duration::from_micros(tally.latencies.value_at_quantile(0.99)),
            server_cpu: (self.server.cpu_seconds() - cpu.0) / seconds,
            own_cpu: (own_cpu_seconds() - cpu.1) / seconds,
        })
    }

    async fn wait_for_deliveries(&self) -> Result<()> {
        let began = Instant::now();
        loop {
            let (missing, last_delivery) = {
                let mut tally = self.tally.borrow_mut();
                tally.fault.take().map_or(Ok(()), Err)?;
                ensure!(
                    tally.wrong == 0,
                    "{} deliveries were repeats or to strangers",
                    tally.wrong
                );
                (tally.missing, tally.last_delivery)
            };
            if missing == 0 {
                return Ok(());
            }
            ensure!(
                last_delivery.max(began).elapsed() < PATIENCE,
                "{missing} deliveries are missing"
            );
            sleep(Duration::from_millis(2)).await;
        }
    }

    /// The highest rate that is sustained, in steps of `factor` up or down from `rate`.
    pub async fn peak(&mut self, mut rate: f64, factor: f64, time: Duration) -> Result<Step> {
        let (mut best, mut has_failed, mut is_broken) = (None, false, false);
        while !(has_failed && best.is_some()) {
            ensure!(rate >= 1.0, "no rate is sustained");
            if is_broken {
                self.reconnect(CONCURRENCY).await?;
            }
            self.server.settle().await;
            let outcome = self.step(rate, time).await;
            eprintln!("    {}", describe(rate, &outcome));
            is_broken = outcome.is_err();
            match outcome {
                Ok(step) if step.p99 <= LATENCY_MAX => (best, rate) = (Some(step), rate * factor),
                Err(error) if self.tally.borrow().wrong > 0 => bail!(error),
                _ => (has_failed, rate) = (true, rate / factor),
            }
        }
        Ok(best.expect("the loop ends with one"))
    }
}

pub fn describe(rate: f64, outcome: &Result<Step>) -> String {
    match outcome {
        Ok(step) => format!(
            "{rate:.0}/s: p99 {:.1?}, server {:.0}%, load {:.0}%, {:.0} deliveries a CPU-second",
            step.p99,
            step.server_cpu * 100.0,
            step.own_cpu * 100.0,
            step.deliveries_per_cpu_second(),
        ),
        Err(error) => format!("{rate:.0}/s: {error:#}"),
    }
}

/// Does something for each number, [`CONCURRENCY`] at a time, and gives the results in order.
pub async fn for_each<T>(
    numbers: impl IntoIterator<Item = usize>,
    work: impl AsyncFn(usize) -> Result<T>,
) -> Result<Vec<T>> {
    stream::iter(numbers).map(|number| work(number)).buffered(CONCURRENCY).try_collect().await
}
