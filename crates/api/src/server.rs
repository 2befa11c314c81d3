//! What the two listeners of one node share.

use std::{collections::HashMap, sync::Arc, time::Duration};

use guildhall_core::{App, Core, Gate, Route, callers::Audience};
use guildhall_metrics::METRICS;
use guildhall_model::{Error, Result, retry};

use crate::{
    drain::Drain,
    gate::{Pass, Queue},
    method::Method,
    settings::Settings,
};

pub struct Server {
    pub(crate) app: App,
    pub(crate) core: Arc<Core>,
    pub(crate) settings: Settings,
    pub(crate) drain: Drain,
    /// The calls that an event stream can make, by name.
    pub(crate) stream_methods: HashMap<&'static str, Arc<Method>>,
    /// There is one for each [`Gate`].
    gates: [Queue; 2],
}

impl Server {
    pub fn new(app: App, settings: Settings) -> Arc<Self> {
        let core = app.core.clone();
        let drain = Drain::new(core.clone());
        let gates = std::array::from_fn(|_| Queue::new(core.env.cores()));
        let routes = app.routes.iter().filter(|route| route.listener == Audience::Public);
        let methods = routes.filter(|_| core.node.roles().proxy).cloned().map(Method::new);
        let stream_methods = methods.map(|method| (method.name, Arc::new(method))).collect();
        Arc::new(Self { app, core, settings, drain, stream_methods, gates })
    }

    /// Says why the node should be sent no new clients, if it should not.
    pub fn readiness(&self) -> Result<(), &'static str> {
        self.core.store.trouble().map_or_else(|| self.core.node.readiness(), Err)
    }

    /// Leaves the cluster. It returns within `deadline`, whatever clients and other nodes do.
    pub async fn drain(&self, deadline: Duration) {
        self.drain.run(deadline).await;
    }

    /// Whether this node serves the calls of a listener. Every node serves the admin's.
    pub(crate) fn has_calls(&self, listener: Audience) -> bool {
        listener == Audience::Admin || self.core.node.roles().api
    }

    pub(crate) fn has_streams(&self, listener: Audience) -> bool {
        listener == Audience::Public && self.core.node.roles().proxy
    }

    /// Waits at the route's gate, if it has one.
    pub(crate) async fn pass_gate_of(&self, route: &Route) -> Result<Option<Pass>> {
        let Some(gate) = route.gate else { return Ok(None) };
        Box::pin(self.pass_gate(gate)).await.map(Some)
    }

    pub(crate) async fn pass_gate(&self, gate: Gate) -> Result<Pass> {
        let may_refuse = self.core.rates.are_enabled();
        let entering = self.gates[gate as usize].enter(may_refuse, self.core.env.random_fraction());
        entering.await.map_err(|wait| {
            METRICS.arrivals_refused_total.inc();
            let seconds = wait.as_secs() as u32 + 1;
            let message =
                format!("too many players are arriving at once; try again in {seconds} s");
            retry::after(seconds, Error::unavailable(message))
        })
    }
}
