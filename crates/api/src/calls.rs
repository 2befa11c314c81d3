//! Dispatches calls, in any of gRPC, gRPC-Web and Connect.

use std::{
    collections::{BTreeSet, HashMap},
    future::ready,
    sync::Arc,
};

use bytes::Bytes;
use connectrpc::{
    CodecFormat, Dispatcher, EncodedResponse, EncodedStream, Limits, MethodDescriptor, Payload,
    RequestContext, Response,
    dispatcher::{RequestStream, StreamingResult, UnaryResult},
};
use futures::StreamExt;
use guildhall_core::{
    Route,
    callers::{Audience, Credentials},
    gate_pass,
};
use guildhall_model::{
    Error, Result, limits::CLIENT_FRAME_BYTES_MAX, proto::STREAM_SERVICE_CONNECT_SPEC,
};
use tokio::sync::{Semaphore, oneshot};
use tracing::Instrument;

use crate::{
    method::{Method, path_of},
    peer::Peer,
    server::Server,
    standard, streaming,
};

const STANDARD_STREAMS_MAX: usize = 256;

/// The calls of one listener.
pub struct Calls {
    server: Arc<Server>,
    listener: Audience,
    methods: HashMap<&'static str, Arc<Method>>,
    /// Limits the streams of health and reflection, which need no credentials.
    standard_streams: Arc<Semaphore>,
}

/// Identifies the caller, decodes the request, and runs the feature's method.
async fn run(
    server: &Server,
    route: &Route,
    credentials: Credentials<'_>,
    request: &[u8],
    format: CodecFormat,
) -> Result<EncodedResponse> {
    let caller = server.app.identify(route.check, &credentials).await?;
    let work = (route.start)(caller, request, format)?;
    let pass = server.pass_gate_of(route).await?;
    // The work is a task of its own, so that a caller who hangs up cannot stop it half-way.
    let (sender, outcome) = oneshot::channel();
    let task = async { drop(sender.send(gate_pass::holding(pass, work).await)) };
    server.core.env.spawn(task.in_current_span());
    outcome.await.map_err(|_| Error::unavailable("the server is stopping"))?
}

impl Calls {
    pub fn new(server: Arc<Server>, listener: Audience) -> Self {
        let routes = server.app.routes.iter();
        let methods = routes
            .filter(|route| route.listener == listener && server.has_calls(listener))
            .map(|route| (path_of(route.spec), Arc::new(Method::new(route.clone()))))
            .collect();
        let standard_streams = Arc::new(Semaphore::new(STANDARD_STREAMS_MAX));
        Self { server, listener, methods, standard_streams }
    }

    fn limited(&self, stream: Result<EncodedStream>) -> Result<Response<EncodedStream>> {
        let permit = self.standard_streams.clone().try_acquire_owned().map_err(|_| {
            Error::resource_exhausted(format!(
                "a listener is limited to {STANDARD_STREAMS_MAX} streams of health and reflection"
            ))
        })?;
        // The closure keeps the permit for as long as the stream lasts.
        Ok(Response::new(Box::pin(stream?.inspect(move |_| _ = &permit))))
    }

    fn event_stream_path(&self) -> Option<&'static str> {
        self.server.has_streams(self.listener).then(|| path_of(STREAM_SERVICE_CONNECT_SPEC))
    }

    /// Returns the full names of the services that this listener has.
    fn services(&self) -> BTreeSet<&'static str> {
        let standard = [standard::CHECK, standard::REFLECT[0]];
        let paths = self.methods.keys().copied().chain(self.event_stream_path()).chain(standard);
        paths.filter_map(|path| path.split('/').next()).collect()
    }
}

impl Dispatcher for Calls {
    fn lookup(&self, path: &str) -> Option<MethodDescriptor> {
        if let Some(method) = self.methods.get(path) {
            return Some(MethodDescriptor::unary(false).with_spec(method.route.spec));
        }
        if self.event_stream_path() == Some(path) || standard::REFLECT.contains(&path) {
            let limits = Limits::default().with_max_message_size(CLIENT_FRAME_BYTES_MAX);
            return Some(MethodDescriptor::bidi_streaming().with_limits(limits));
        }
        match path {
            standard::CHECK => Some(MethodDescriptor::unary(false)),
            standard::WATCH => Some(MethodDescriptor::server_streaming()),
            _ => None,
        }
    }

    fn call_unary(
        &self,
        path: &str,
        context: RequestContext,
        request: Payload,
        format: CodecFormat,
    ) -> UnaryResult {
        let Some(method) = self.methods.get(path).cloned() else {
            let health = standard::check(&self.server, &self.services(), request.bytes(), format);
            return Box::pin(ready(health));
        };
        let server = self.server.clone();
        let peer = Peer::in_call(&context);
        let span = tracing::error_span!("call", request_id = peer.id(), method = method.name);
        let call = async move {
            let credentials = peer.credentials(context.headers(), method.route.listener);
            method.measure(run(&server, &method.route, credentials, request.bytes(), format)).await
        };
        Box::pin(call.instrument(span))
    }

    fn call_bidi_streaming(
        &self,
        path: &str,
        context: RequestContext,
        requests: RequestStream,
        format: CodecFormat,
    ) -> StreamingResult {
        let replies = if standard::REFLECT.contains(&path) {
            self.limited(Ok(standard::reflect(self.services(), requests, format)))
        } else {
            streaming::serve(self.server.clone(), &context, requests, format).map(Response::new)
        };
        Box::pin(ready(replies))
    }

    fn call_server_streaming(
        &self,
        _: &str,
        _: RequestContext,
        request: Bytes,
        format: CodecFormat,
    ) -> StreamingResult {
        let statuses = standard::watch(self.server.clone(), &self.services(), &request, format);
        Box::pin(ready(self.limited(statuses)))
    }

    fn call_client_streaming(
        &self,
        _: &str,
        _: RequestContext,
        _: RequestStream,
        _: CodecFormat,
    ) -> UnaryResult {
        Box::pin(async { Err(Error::unimplemented("there is no such call")) })
    }
}
