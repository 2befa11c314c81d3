//! A player's calls travel on the event stream while that is connected. One socket then carries
//! everything.

use std::collections::BTreeMap;

use buffa::Message;
use connectrpc::Spec;
use guildhall_model::{
    Error, ErrorCode, Reason, Result,
    limits::CLIENT_FRAME_BYTES_MAX,
    proto::{Call, ClientFrame, ErrorEvent, ReplyEvent, call::Request, reply_event::Outcome},
    retry,
};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

/// A larger request goes over HTTP. The rest of the frame is for the method's name.
const REQUEST_BYTES_MAX: usize = CLIENT_FRAME_BYTES_MAX - 256;

/// The calls of one connection. Those that are waiting fail when it is dropped.
pub struct StreamCalls {
    frames: mpsc::UnboundedSender<ClientFrame>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    takes_calls: bool,
    last_id: u32,
    waiting: BTreeMap<u32, Waiting>,
}

struct Waiting {
    /// The parts of the reply that have come so far.
    body: Vec<u8>,
    caller: oneshot::Sender<Result<Vec<u8>>>,
}

impl StreamCalls {
    pub fn new(frames: mpsc::UnboundedSender<ClientFrame>) -> Self {
        Self { frames, state: Mutex::default() }
    }

    /// Says whether new calls may use this stream.
    pub fn set_takes_calls(&self, takes_calls: bool) {
        self.state.lock().takes_calls = takes_calls;
    }

    /// Sends a call, and returns a future of its reply. Returns `None` if the call must go over HTTP.
    pub fn start<R: Message, Q: Message>(
        &self,
        spec: Spec,
        request: &Q,
    ) -> Option<impl Future<Output = Result<R>> + use<R, Q>> {
        let request = request.encode_to_vec();
        let mut state = self.state.lock();
        if !state.takes_calls || request.len() > REQUEST_BYTES_MAX {
            return None;
        }
        state.last_id = state.last_id.wrapping_add(1);
        let id = state.last_id;
        let method = spec.procedure.trim_start_matches("/guildhall.v1.").into();
        let call = Call { id, method, request: Some(Request::Proto(request)) };
        self.frames.send(ClientFrame { kind: call.into() }).ok()?;

        let (caller, reply) = oneshot::channel();
        state.waiting.insert(id, Waiting { body: Vec::new(), caller });
        Some(async {
            let body = reply.await.map_err(|_| Error::unavailable("the event stream broke"))??;
            R::decode_from_slice(&body).map_err(|error| Error::internal(error.to_string()))
        })
    }

    pub fn is_awaited(&self) -> bool {
        self.state.lock().waiting.values().any(|waiting| !waiting.caller.is_closed())
    }

    pub fn receive(&self, ReplyEvent { id, outcome, more }: ReplyEvent) {
        let mut state = self.state.lock();
        let Some(mut waiting) = state.waiting.remove(&id) else { return };
        match outcome {
            Some(Outcome::Error(error)) => return drop(waiting.caller.send(Err(error_of(&error)))),
            Some(Outcome::Proto(part)) => waiting.body.extend(part),
            _ => {}
        }
        if more {
            state.waiting.insert(id, waiting);
        } else {
            drop(waiting.caller.send(Ok(waiting.body)));
        }
    }
}

/// Returns the error that a call over HTTP would have given.
pub fn error_of(event: &ErrorEvent) -> Error {
    let code = event.code.parse().unwrap_or(ErrorCode::Unknown);
    let error = retry::after(event.retry_after_seconds, Error::new(code, &event.message));
    match Reason::parse(&event.reason) {
        Some(reason) => {
            let fields = event.fields.iter().map(|(name, value)| (name.as_str(), value.clone()));
            reason.explains_with(error, &Vec::from_iter(fields))
        }
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_on_the_stream_keeps_its_reason_and_fields() {
        let mut event = ErrorEvent { reason: "denied".into(), ..Default::default() };
        event.fields.insert("message".into(), "Não & 否".into());
        let error = error_of(&event);
        assert_eq!(Reason::of(&error), Some(Reason::Denied));
        assert_eq!(Reason::fields(&error)["message"], "Não & 否");
    }
}
