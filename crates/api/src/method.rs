//! A route with its metrics. Every transport measures its calls here.

use std::sync::Arc;

use connectrpc::Spec;
use guildhall_core::Route;
use guildhall_metrics::{Held, Histogram, IntCounter, METRICS};
use guildhall_model::{Reason, Result};
use tokio::time::Instant;

pub struct Method {
    pub route: Arc<Route>,
    /// The service and the method, such as `PresenceService/Set`.
    pub name: &'static str,
    successes: IntCounter,
    seconds: Histogram,
}

pub fn path_of(spec: Spec) -> &'static str {
    spec.procedure.trim_start_matches('/')
}

impl Method {
    pub fn new(route: Arc<Route>) -> Self {
        let name = path_of(route.spec).trim_start_matches("guildhall.v1.");
        let service = name.split('/').next().unwrap_or_default();
        let successes = METRICS.calls_total.with_label_values(&[name, "ok"]);
        let seconds = METRICS.call_seconds.with_label_values(&[service]);
        Self { route, name, successes, seconds }
    }

    /// Counts, times and logs a call.
    pub async fn measure<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let _in_flight = Held::new(&METRICS.calls_in_flight);
        let started = Instant::now();
        let outcome = call.await;
        let took = started.elapsed();
        self.seconds.observe(took.as_secs_f64());
        let code = outcome.as_ref().err().map(|error| error.code.as_str());
        match code {
            Some(code) => METRICS.calls_total.with_label_values(&[self.name, code]).inc(),
            None => self.successes.inc(),
        }
        // The error's message is not logged, since it may quote what a player wrote.
        tracing::debug!(code = code.unwrap_or("ok"), micros = took.as_micros() as u64, "answered");
        outcome.map_err(|error| Reason::own_or_general(&error).explains(error))
    }
}
