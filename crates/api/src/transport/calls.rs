//! Dispatches calls, in any of gRPC, gRPC-Web and Connect: authorise, decode, run, encode.

use std::{collections::HashMap, sync::Arc};

use buffa::Message;
use bytes::Bytes;
use connectrpc::{
    CodecFormat, Dispatcher, Limits, MethodDescriptor, Payload, RequestContext, Response, Spec,
    dispatcher::{RequestStream, StreamingResult, UnaryResult},
};
use guildhall_model::{
    Error, Result, limits::CLIENT_FRAME_BYTES_MAX, proto::STREAM_SERVICE_CONNECT_SPEC,
};
use http::header::AUTHORIZATION;
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::oneshot;

use super::{Audience, Peer, decode, streaming};
use crate::{
    Api,
    auth::{Authorised, Credentials},
    operators::Role,
};

type Handler = Box<dyn Fn(RequestContext, Payload, CodecFormat) -> UnaryResult + Send + Sync>;

/// The calls of one listener.
pub struct Calls {
    api: Arc<Api>,
    listener: Audience,
    /// What an operator needs for the calls that are added next.
    role: Role,
    /// Whether the calls that are added next wait at the gate.
    are_arrivals: bool,
    unary: HashMap<&'static str, (Spec, Handler)>,
}

impl Calls {
    pub fn new(api: Arc<Api>, listener: Audience) -> Self {
        Self { api, listener, role: Role::Admin, are_arrivals: false, unary: HashMap::new() }
    }

    pub fn for_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn arrivals(self, add: impl FnOnce(Self) -> Self) -> Self {
        Self { are_arrivals: false, ..add(Self { are_arrivals: true, ..self }) }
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
        let (api, Self { listener, role, are_arrivals, .. }) = (self.api.clone(), &self);
        let (listener, role, is_arrival) = (*listener, *role, *are_arrivals);
        let handler: Handler = Box::new(move |context, request, format| {
            let api = api.clone();
            Box::pin(async move {
                let Peer { address, origin } = peer(&context);
                let credentials = Credentials {
                    bearer: bearer(&context),
                    address,
                    origin: origin.as_ref(),
                    listener,
                };
                let caller = Caller::authorise(&api, &credentials).await?;
                caller.as_admin().map(|admin| admin.check_role(role)).transpose()?;
                let work = answer(api.clone(), caller, decode(request.bytes(), format)?);
                let pass = if is_arrival { Some(Box::pin(api.pass_gate()).await?) } else { None };
                // A task of its own, so that a caller who hangs up cannot stop it half-way.
                let (report, outcome) = oneshot::channel();
                api.env.spawn(async { drop((report.send(work.await), pass)) });
                let reply =
                    outcome.await.map_err(|_| Error::unavailable("the server is stopping"))??;
                Response::new(reply).encode::<Reply>(format)
            })
        });
        self.unary.insert(path_of(spec), (spec, handler));
        self
    }
}

fn path_of(spec: Spec) -> &'static str {
    spec.procedure.trim_start_matches('/')
}

fn bearer(context: &RequestContext) -> Option<&str> {
    let (scheme, token) = context.header(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn peer(context: &RequestContext) -> Peer {
    context.extensions().get().cloned().expect("every connection adds it")
}

impl Dispatcher for Calls {
    fn lookup(&self, path: &str) -> Option<MethodDescriptor> {
        let has_streams = self.listener == Audience::Public && self.api.node.roles().proxy;
        if has_streams && path == path_of(STREAM_SERVICE_CONNECT_SPEC) {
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
            None => Box::pin(no_such_call()),
        }
    }

    fn call_bidi_streaming(
        &self,
        _: &str,
        context: RequestContext,
        requests: RequestStream,
        format: CodecFormat,
    ) -> StreamingResult {
        let frames = streaming::serve(self.api.clone(), peer(&context), requests, format);
        Box::pin(async { Ok(Response::new(frames)) })
    }

    fn call_server_streaming(
        &self,
        _: &str,
        _: RequestContext,
        _: Bytes,
        _: CodecFormat,
    ) -> StreamingResult {
        Box::pin(no_such_call())
    }

    fn call_client_streaming(
        &self,
        _: &str,
        _: RequestContext,
        _: RequestStream,
        _: CodecFormat,
    ) -> UnaryResult {
        Box::pin(no_such_call())
    }
}

async fn no_such_call<T>() -> Result<T> {
    Err(Error::unimplemented("there is no such call"))
}
