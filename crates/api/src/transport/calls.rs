//! Dispatches calls, in any of gRPC, gRPC-Web and Connect: authorise, decode, run, encode.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use buffa::Message;
use bytes::Bytes;
use connectrpc::{
    CodecFormat, Dispatcher, EncodedStream, Limits, MethodDescriptor, Payload, RequestContext,
    Response, Spec,
    dispatcher::{RequestStream, StreamingResult, UnaryResult},
};
use futures::StreamExt;
use guildhall_metrics::{Held, Histogram, IntCounter, METRICS};
use guildhall_model::{
    Error, Result, limits::CLIENT_FRAME_BYTES_MAX, proto::STREAM_SERVICE_CONNECT_SPEC,
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::{Semaphore, oneshot},
    time::Instant,
};
use tracing::Instrument;

use super::{Audience, Peer, decode, standard, streaming};
use crate::{Api, auth::Authorised, gate::Line, operators::Role};

const WATCHERS_MAX: usize = 256;

type Handler = Box<dyn Fn(RequestContext, Payload, CodecFormat) -> UnaryResult + Send + Sync>;

/// The calls of one listener.
pub struct Calls {
    api: Arc<Api>,
    listener: Audience,
    /// What an operator needs for the calls that are added next.
    role: Role,
    /// Where the calls that are added next wait, if anywhere.
    line: Option<Line>,
    /// For the streams that need no credentials.
    watchers: Arc<Semaphore>,
    unary: HashMap<&'static str, (Spec, Handler)>,
}

impl Calls {
    pub fn new(api: Arc<Api>, listener: Audience) -> Self {
        Self {
            api,
            listener,
            role: Role::Admin,
            line: None,
            watchers: Arc::new(Semaphore::new(WATCHERS_MAX)),
            unary: HashMap::new(),
        }
    }

    pub fn for_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn in_line(self, line: Option<Line>) -> Self {
        Self { line, ..self }
    }

    fn limited(&self, stream: Result<EncodedStream>) -> Result<Response<EncodedStream>> {
        let place = self.watchers.clone().try_acquire_owned().map_err(|_| {
            Error::resource_exhausted(format!(
                "a listener is limited to {WATCHERS_MAX} streams of health and reflection"
            ))
        })?;
        Ok(Response::new(Box::pin(stream?.inspect(move |_| _ = &place))))
    }

    fn has_streams(&self) -> bool {
        self.listener == Audience::Public && self.api.node.roles().proxy
    }

    /// Those that this listener serves, by their full names.
    fn services(&self) -> BTreeSet<&'static str> {
        let stream = Some(path_of(STREAM_SERVICE_CONNECT_SPEC)).filter(|_| self.has_streams());
        let paths =
            self.unary.keys().copied().chain(stream).chain([standard::CHECK, standard::REFLECT[0]]);
        paths.filter_map(|path| path.split('/').next()).collect()
    }

    pub fn add<Caller, Request, Reply, Answer>(
        mut self,
        spec: Spec,
        answer: fn(Arc<Api>, Caller, Request) -> Answer,
    ) -> Self
    where
        Caller: Authorised,
        Request: Message + DeserializeOwned + 'static,
        Reply: Message + Serialize + 'static,
        Answer: Future<Output = Result<Reply>> + Send + 'static,
    {
        let (api, listener, role, line) = (self.api.clone(), self.listener, self.role, self.line);
        let meter = Arc::new(Meter::new(spec));
        let handler: Handler = Box::new(move |context, request, format| {
            let (api, meter, peer) = (api.clone(), meter.clone(), Peer::in_call(&context));
            let span = tracing::error_span!("call", request_id = peer.id(), method = meter.method);
            let call = async move {
                let credentials = peer.credentials(context.headers(), listener);
                let caller = Caller::authorise(&api, &credentials).await?;
                caller.as_admin().map(|admin| admin.check_role(role)).transpose()?;
                let work = answer(api.clone(), caller, decode(request.bytes(), format)?);
                let pass = match line {
                    Some(line) => Some(Box::pin(api.pass_gate(line)).await?),
                    None => None,
                };
                // A task of its own, so that a caller who hangs up cannot stop it half-way.
                let (report, outcome) = oneshot::channel();
                api.env.spawn(async { drop((report.send(work.await), pass)) }.in_current_span());
                let reply =
                    outcome.await.map_err(|_| Error::unavailable("the server is stopping"))??;
                Response::new(reply).encode::<Reply>(format)
            };
            Box::pin(meter.around(call).instrument(span))
        });
        self.unary.insert(path_of(spec), (spec, handler));
        self
    }
}

fn path_of(spec: Spec) -> &'static str {
    spec.procedure.trim_start_matches('/')
}

/// Counts, times and logs one method's calls.
struct Meter {
    method: &'static str,
    successes: IntCounter,
    seconds: Histogram,
}

impl Meter {
    fn new(spec: Spec) -> Self {
        let method = path_of(spec).trim_start_matches("guildhall.v1.");
        let service = method.split('/').next().unwrap_or_default();
        let successes = METRICS.calls_total.with_label_values(&[method, "ok"]);
        Self { method, successes, seconds: METRICS.call_seconds.with_label_values(&[service]) }
    }

    async fn around<T>(self: Arc<Self>, call: impl Future<Output = Result<T>>) -> Result<T> {
        let (started, _held) = (Instant::now(), Held::new(&METRICS.calls_in_flight));
        let (outcome, took) = (call.await, started.elapsed());
        self.seconds.observe(took.as_secs_f64());
        let code = outcome.as_ref().err().map(|error| error.code.as_str());
        match code {
            Some(code) => METRICS.calls_total.with_label_values(&[self.method, code]).inc(),
            None => self.successes.inc(),
        }
        // Not the message, which may quote what a player wrote.
        tracing::debug!(code = code.unwrap_or("ok"), micros = took.as_micros() as u64, "answered");
        outcome
    }
}

impl Dispatcher for Calls {
    fn lookup(&self, path: &str) -> Option<MethodDescriptor> {
        if [standard::CHECK, standard::WATCH].contains(&path) {
            let is_unary = path == standard::CHECK;
            return Some(if is_unary {
                MethodDescriptor::unary(false)
            } else {
                MethodDescriptor::server_streaming()
            });
        }
        let is_stream = self.has_streams() && path == path_of(STREAM_SERVICE_CONNECT_SPEC);
        if is_stream || standard::REFLECT.contains(&path) {
            let limits = Limits::default().with_max_message_size(CLIENT_FRAME_BYTES_MAX);
            return Some(MethodDescriptor::bidi_streaming().with_limits(limits));
        }
        self.unary.get(path).map(|(spec, _)| MethodDescriptor::unary(false).with_spec(*spec))
    }

    fn call_unary(
        &self,
        path: &str,
        context: RequestContext,
        request: Payload,
        format: CodecFormat,
    ) -> UnaryResult {
        match self.unary.get(path) {
            Some((_, handler)) => handler(context, request, format),
            None => Box::pin(std::future::ready(standard::check(
                &self.api,
                &self.services(),
                request.bytes(),
                format,
            ))),
        }
    }

    fn call_bidi_streaming(
        &self,
        path: &str,
        context: RequestContext,
        requests: RequestStream,
        format: CodecFormat,
    ) -> StreamingResult {
        Box::pin(std::future::ready(match standard::REFLECT.contains(&path) {
            true => self.limited(Ok(standard::reflect(self.services(), requests, format))),
            false => {
                streaming::serve(self.api.clone(), &context, requests, format).map(Response::new)
            }
        }))
    }

    fn call_server_streaming(
        &self,
        _: &str,
        _: RequestContext,
        request: Bytes,
        format: CodecFormat,
    ) -> StreamingResult {
        let statuses = standard::watch(self.api.clone(), &self.services(), &request, format);
        Box::pin(std::future::ready(self.limited(statuses)))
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
