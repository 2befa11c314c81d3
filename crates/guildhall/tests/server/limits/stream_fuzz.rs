//! Seeded sequences of frames on the WebSocket, checked against a model of its states.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{
    Message,
    protocol::frame::{
        Frame,
        coding::{Data, OpCode},
    },
};

use super::Capped;
use crate::harness::*;

/// With eight players, too few for any to reach the limit on connections.
const SEEDS: usize = 248;
const STEPS_MAX: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Step {
    Hello,
    Renew,
    Ping,
    Pong,
    ForgedHello,
    ForgedRenew,
    OthersRenew,
    Empty,
    Garbage,
    Oversized,
    NotUtf8,
    StrayFragment,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    New,
    Open,
    Closed,
    /// With the start of the error.
    Refused(&'static str),
}

const ILL_FORMED: State =
    State::Refused("invalid_argument: a frame must be well-formed and at most 60000 bytes");

/// The model.
fn after(state: State, step: Step) -> State {
    use {State::*, Step::*};
    match (state, step) {
        (Closed | Refused(_), _) | (_, Ping | Pong) => state,
        (_, Close) => Closed,
        (_, Oversized | NotUtf8 | StrayFragment) => ILL_FORMED,
        (_, Garbage) => Refused("invalid_argument: malformed JSON"),
        (New, Hello) | (Open, Renew) => Open,
        (New, ForgedHello) | (Open, ForgedRenew) => Refused("unauthenticated"),
        (Open, OthersRenew) => Refused("permission_denied: renew.accessToken is for another"),
        (New, _) => Refused("invalid_argument: the first frame must be hello"),
        (Open, _) => Refused("invalid_argument: a frame after hello must be renew"),
    }
}

/// SplitMix64, so that a seed means the same with every version of every library.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Mostly one that lets the stream go on, since nearly any other ends it.
    fn step(&mut self, state: State) -> Step {
        use Step::*;
        let right = if state == State::New { Hello } else { Renew };
        if self.below(3) > 0 {
            return self.pick(&[right, right, Ping, Pong]);
        }
        self.pick(&[
            Hello,
            Renew,
            ForgedHello,
            ForgedRenew,
            OthersRenew,
            Empty,
            Garbage,
            Oversized,
            NotUtf8,
            StrayFragment,
            Close,
        ])
    }
}

/// A step as text or binary, and whole or in two fragments.
fn messages(step: Step, dice: &mut Dice, own: &str, others: &str) -> Vec<Message> {
    let part = |bytes: &[u8], kind: Data, is_last: bool| {
        Message::Frame(Frame::message(bytes.to_vec(), OpCode::Data(kind), is_last))
    };
    let hello = |token: &str| json!({"hello": {"accessToken": token}}).to_string();
    let renew = |token: &str| json!({"renew": {"accessToken": token}}).to_string();
    let forged = &own[..1 + dice.below(own.len() - 8)];
    let body = match step {
        Step::Ping => return vec![Message::Ping(vec![0_u8; dice.below(126)].into())],
        Step::Pong => return vec![Message::Pong(vec![0_u8; dice.below(126)].into())],
        Step::Close => return vec![Message::Close(None)],
        Step::NotUtf8 => return vec![part(&[0xff], Data::Text, true)],
        Step::StrayFragment => return vec![part(&[0], Data::Continue, true)],
        Step::Hello => hello(own),
        Step::Renew => renew(own),
        Step::ForgedHello => hello(forged),
        Step::ForgedRenew => renew(forged),
        Step::OthersRenew => renew(others),
        Step::Empty => "{}".to_owned(),
        Step::Oversized => " ".repeat(60_001),
        // No JSON ends in a comma.
        Step::Garbage => {
            let mut text = hello(own);
            text.truncate(dice.below(text.len()));
            text.extend((0..dice.below(20)).map(|_| char::from(dice.below(256) as u8)));
            text + ","
        }
    };
    let body = body.as_bytes();
    let kind = dice.pick(&[Data::Text, Data::Binary]);
    if dice.below(2) == 0 {
        return vec![part(body, kind, true)];
    }
    let (first, rest) = body.split_at(dice.below(body.len()));
    vec![part(first, kind, false), part(rest, Data::Continue, true)]
}

/// Reads up to a control frame, before which the stream must not have failed.
fn read_until(socket: &mut Socket, wanted: impl Fn(&Message) -> bool) {
    loop {
        match socket.socket.read().unwrap() {
            message if wanted(&message) => return,
            Message::Text(text) => {
                let frame: Value = serde_json::from_str(&text).unwrap();
                let events = frame["events"].as_array().unwrap();
                assert!(events.iter().all(|event| event.get("error").is_none()), "{frame}");
            }
            message => assert!(!message.is_close(), "the server closed the stream"),
        }
    }
}

/// Sends without waiting for answers, and gives the state that the stream was seen to end in.
fn run(seed: usize, player: &User, other: &User) -> State {
    let mut dice = Dice(seed as u64);
    let mut socket = player.http.socket();
    socket.socket.get_ref().set_nodelay(true).unwrap();
    let mut state = State::New;
    let mut steps = Vec::new();
    let mut was_open = false;
    for _ in 0..=dice.below(STEPS_MAX) {
        let step = dice.step(state);
        for message in messages(step, &mut dice, &player.token, &other.token) {
            socket.socket.send(message).unwrap();
        }
        steps.push(step);
        state = after(state, step);
        was_open |= state == State::Open;
        if !matches!(state, State::New | State::Open) {
            break;
        }
    }
    // Shown only if the test fails.
    println!("seed {seed}: {steps:?} must end in {state:?}");

    let hello = json!({"hello": {"accessToken": player.token}});
    match state {
        State::New | State::Open => {
            // Frames are taken in order, so the answer comes after all of them.
            let last = b"last".to_vec();
            socket.socket.send(Message::Ping(last.clone().into())).unwrap();
            let answer = Message::Pong(last.into());
            read_until(&mut socket, |message| *message == answer);
            if state == State::New {
                socket.send(hello);
            }
            player.set("seed", &format!("seed {seed}"));
            socket.until_value(&format!("seed {seed}"));
        }
        State::Closed => read_until(&mut socket, Message::is_close),
        State::Refused(expected) => {
            // A good hello must not bring it back. After an ill-formed frame nothing more is read.
            if state != ILL_FORMED {
                socket.send(hello);
            }
            let events = socket.until(|event| event.get("error").is_some());
            let error = describe_error(&events.last().unwrap()["error"]);
            assert!(error.starts_with(expected), "{error}");
            assert!(was_open || events.len() == 1, "sent without a hello: {events:?}");
            assert!(socket.socket.read().unwrap().is_close());
        }
    }
    state
}

#[test]
fn any_sequence_of_frames_ends_as_the_model_says() {
    let server = Capped::with(&[]);
    let users: [User; 8] = players(&server);
    let endings = std::collections::BTreeSet::from_iter(
        (0..SEEDS).map(|seed| run(seed, &users[seed % 8], &users[(seed + 1) % 8])),
    );
    assert_eq!(endings.len(), 9, "the seeds miss a state of the model: {endings:?}");
    assert!(server.is_ready());
}
