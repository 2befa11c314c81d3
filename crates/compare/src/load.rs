//! The load generator. It connects a workload's clients, makes them send on a fixed schedule, and
//! searches for the highest rate that a system sustains.

use std::{cell::RefCell, rc::Rc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    checker::{Checker, Recorder},
    machine::{Server, own_cpu_seconds},
    systems::{Client, Connector},
    wire::bytes_passed,
    workload::Workload,
};

/// The number of calls or connection attempts that run at the same time during set-up.
pub const CONCURRENCY: usize = 64;
/// A rate counts as sustained if every delivery arrives, and 99% of them arrive within this time.
const LATENCY_MAX: Duration = Duration::from_millis(500);
/// When nothing has been delivered for this long, the remaining deliveries count as missing.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(10);
const CONNECT_DEADLINE: Duration = Duration::from_secs(120);

/// The measurements from one period of load at a fixed rate. All rates are per second.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The rate of sends that the schedule asked for.
    pub offered: f64,
    /// The rate of sends that was achieved, including the wait for the last deliveries.
    pub sends: f64,
    pub deliveries: f64,
    pub p99: Duration,
    pub longest_delay: Duration,
    /// The TCP payload in both directions, including the senders' calls and their replies.
    pub bytes_per_delivery: f64,
    /// The share of one core that the server used.
    pub server_cpu: f64,
    /// The share of one core that the load generator used.
    pub own_cpu: f64,
}

impl Step {
    pub fn deliveries_per_cpu_second(&self) -> f64 {
        self.deliveries / self.server_cpu
    }
}

pub struct LoadGenerator<'a> {
    pub server: &'a Server,
    connector: &'a dyn Connector,
    workload: &'a Workload,
    checker: Rc<RefCell<Checker>>,
    clients: Vec<Client>,
    sends_made: usize,
}

impl<'a> LoadGenerator<'a> {
    /// Returns a load generator whose players are not connected yet.
    pub fn new(server: &'a Server, connector: &'a dyn Connector, workload: &'a Workload) -> Self {
        let checker = Rc::new(RefCell::new(Checker::new(workload)));
        Self { server, connector, workload, checker, clients: Vec::new(), sends_made: 0 }
    }

    pub async fn connect(
        server: &'a Server,
        connector: &'a dyn Connector,
        workload: &'a Workload,
    ) -> Result<Self> {
        let mut load = Self::new(server, connector, workload);
        load.reconnect(CONCURRENCY).await?;
        server.settle().await;
        Ok(load)
    }

    /// Closes every connection and connects all players again, `at_once` at a time. Returns when
    /// every player has received their state.
    pub async fn reconnect(&mut self, at_once: usize) -> Result<()> {
        self.clients.clear();
        self.checker = Rc::new(RefCell::new(Checker::new(self.workload)));
        // Yielding lets the runtime drop the old clients' tasks, which closes their sockets.
        tokio::task::yield_now().await;
        let connect = async |player| {
            let recorder = Recorder { player, checker: self.checker.clone() };
            let connecting = self.connector.connect_player(self.workload, recorder);
            anyhow::Ok((player, timeout(CONNECT_DEADLINE, connecting).await??))
        };
        let connections =
            stream::iter(0..self.workload.players).map(connect).buffer_unordered(at_once);
        let mut clients: Vec<_> =
            connections.try_collect().await.context("a player could not connect")?;
        clients.sort_by_key(|(player, _)| *player);
        self.clients = clients.into_iter().map(|(_, client)| client).collect();
        Ok(())
    }

    /// Makes every sender send once, because a first send may open a connection or fill a cache.
    pub async fn warm_up(&mut self, rate: f64) -> Result<()> {
        let time = Duration::from_secs_f64(self.workload.senders.len() as f64 / rate);
        self.step(rate, time).await.map(drop)
    }

    /// Sends at `rate` for `time`, and returns the measurements. Fails unless every delivery
    /// arrives.
    pub async fn step(&mut self, rate: f64, time: Duration) -> Result<Step> {
        let started = Instant::now();
        let server_cpu_before = self.server.cpu_seconds();
        let own_cpu_before = own_cpu_seconds();
        let bytes_before = bytes_passed();
        let delivered_before = self.checker.borrow().delivered;
        self.checker.borrow_mut().latencies.reset();
        let sends = (rate * time.as_secs_f64()).round().max(1.0);
        for index in 0..sends as usize {
            let due = started + Duration::from_secs_f64(index as f64 / rate);
            if due > Instant::now() {
                sleep_until(due).await;
            }
            let sender = self.workload.senders[self.sends_made % self.workload.senders.len()];
            self.sends_made += 1;
            let number = self.checker.borrow_mut().record_send(sender, due);
            self.clients[sender].send(number);
        }
        sleep_until(started + time).await;
        self.wait_for_deliveries().await?;

        let checker = self.checker.borrow();
        let seconds = started.elapsed().as_secs_f64();
        let delivered = (checker.delivered - delivered_before) as f64;
        Ok(Step {
            offered: rate,
            sends: sends / seconds,
            deliveries: delivered / seconds,
            p99: Duration::from_micros(checker.latencies.value_at_quantile(0.99)),
            longest_delay: Duration::from_micros(checker.latencies.max()),
            bytes_per_delivery: (bytes_passed() - bytes_before) as f64 / delivered,
            server_cpu: (self.server.cpu_seconds() - server_cpu_before) / seconds,
            own_cpu: (own_cpu_seconds() - own_cpu_before) / seconds,
        })
    }

    async fn wait_for_deliveries(&self) -> Result<()> {
        let began = Instant::now();
        loop {
            let (missing, last_delivery) = {
                let mut checker = self.checker.borrow_mut();
                checker.first_error.take().map_or(Ok(()), Err)?;
                ensure!(
                    checker.wrong == 0,
                    "{} deliveries were repeats or to strangers",
                    checker.wrong
                );
                (checker.missing, checker.last_delivery)
            };
            if missing == 0 {
                return Ok(());
            }
            ensure!(
                last_delivery.max(began).elapsed() < DELIVERY_TIMEOUT,
                "{missing} deliveries are missing"
            );
            sleep(Duration::from_millis(2)).await;
        }
    }

    /// Finds the highest rate that the system sustains. The search starts at `rate`, and multiplies
    /// or divides it by `factor` after each step.
    pub async fn peak(&mut self, mut rate: f64, factor: f64, time: Duration) -> Result<Step> {
        let mut best = None;
        let mut has_failed = false;
        let mut is_broken = false;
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
                Ok(step) if step.p99 <= LATENCY_MAX => {
                    best = Some(step);
                    rate *= factor;
                }
                Err(error) if self.checker.borrow().wrong > 0 => bail!(error),
                _ => {
                    has_failed = true;
                    rate /= factor;
                }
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

/// Runs `work` for each number, [`CONCURRENCY`] at a time, and returns the results in order.
pub async fn for_each<T>(
    numbers: impl IntoIterator<Item = usize>,
    work: impl AsyncFn(usize) -> Result<T>,
) -> Result<Vec<T>> {
    stream::iter(numbers).map(|number| work(number)).buffered(CONCURRENCY).try_collect().await
}
