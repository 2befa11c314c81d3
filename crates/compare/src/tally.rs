//! What was sent, and whether each of its audience got it exactly once. No I/O.

use std::{cell::RefCell, rc::Rc};

use anyhow::Error;
use hdrhistogram::Histogram;
use tokio::time::Instant;

use crate::scene::{Cast, scramble};

const MARK: u8 = b'#';
const DIGITS: usize = 10;

/// What every system carries: 40 bytes of JSON, since Nakama's chat takes nothing else.
pub fn payload(number: usize) -> String {
    format!(r#"{{"text":"in the lobby now, #{number:0DIGITS$}"}}"#)
}

/// The payload may have been wrapped in more JSON.
fn number_in(text: &[u8]) -> Option<usize> {
    let start = text.iter().position(|byte| *byte == MARK)? + 1;
    str::from_utf8(text.get(start..start + DIGITS)?).ok()?.parse().ok()
}

/// Who has yet to get something: how many, and the sum of their hashes.
#[derive(Clone, Copy)]
struct Owed {
    count: u64,
    sum: u64,
}

struct Sent {
    due: Instant,
    speaker: usize,
    owed: Owed,
}

pub struct Tally {
    audiences: Vec<Owed>,
    sent: Vec<Sent>,
    pub missing: u64,
    pub delivered: u64,
    /// To a stranger, or twice.
    pub wrong: u64,
    pub last_delivery: Instant,
    /// In microseconds.
    pub latencies: Histogram<u64>,
    /// The first call or connection that failed.
    pub fault: Option<Error>,
}

impl Tally {
    pub fn new(cast: &Cast) -> Self {
        let mut audiences = vec![Owed { count: 0, sum: 0 }; cast.players];
        for &speaker in &cast.speakers {
            let audience = cast.audience(speaker);
            let sum = audience.iter().map(|player| scramble(*player)).fold(0, u64::wrapping_add);
            audiences[speaker] = Owed { count: audience.len() as u64, sum };
        }
        Self {
            audiences,
            sent: Vec::new(),
            missing: 0,
            delivered: 0,
            wrong: 0,
            last_delivery: Instant::now(),
            latencies: Histogram::new(3).expect("three digits are allowed"),
            fault: None,
        }
    }

    /// Gives the number to send.
    pub fn send(&mut self, speaker: usize, due: Instant) -> usize {
        let owed = self.audiences[speaker];
        self.missing += owed.count;
        self.sent.push(Sent { due, speaker, owed });
        self.sent.len() - 1
    }

    fn hear(&mut self, player: usize, number: usize, now: Instant) {
        match self.sent.get_mut(number) {
            Some(sent) if sent.speaker == player => {}
            Some(Sent { due, owed, .. }) if owed.count > 0 => {
                *owed =
                    Owed { count: owed.count - 1, sum: owed.sum.wrapping_sub(scramble(player)) };
                self.wrong += u64::from(owed.count == 0 && owed.sum != 0);
                self.missing -= 1;
                self.delivered += 1;
                self.last_delivery = now;
                let micros = (now - *due).as_micros() as u64;
                self.latencies.record(micros).expect("the histogram grows as needed");
            }
            _ => self.wrong += 1,
        }
    }
}

/// One player's way to the tally.
#[derive(Clone)]
pub struct Ear {
    pub player: usize,
    pub tally: Rc<RefCell<Tally>>,
}

impl Ear {
    /// Ignores what is not a [`payload`], such as a friend coming online.
    pub fn hear<'a>(&self, payloads: impl IntoIterator<Item = &'a [u8]>) {
        let (now, mut tally) = (Instant::now(), self.tally.borrow_mut());
        for number in payloads.into_iter().filter_map(number_in) {
            tally.hear(self.player, number, now);
        }
    }

    pub fn fail(&self, error: Error) {
        self.tally.borrow_mut().fault.get_or_insert(error);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delivery_that_is_missing_repeated_or_to_a_stranger_shows() {
        let cast = Cast::friends(vec![vec![1, 2], vec![0], vec![0], vec![]], 4);
        for (hearers, missing, wrong) in [
            (&[0, 2, 1][..], 0, 0),
            (&[0, 1], 1, 0),
            (&[1, 1], 0, 1),
            (&[1, 3], 0, 1),
            (&[1, 2, 2], 0, 1),
        ] {
            let tally = Rc::new(RefCell::new(Tally::new(&cast)));
            let text = payload(tally.borrow_mut().send(0, Instant::now()));
            for &player in hearers {
                Ear { player, tally: tally.clone() }.hear([text.as_bytes(), b"online"]);
            }
            let tally = tally.borrow();
            assert_eq!((tally.missing, tally.wrong), (missing, wrong), "{hearers:?}");
        }
    }
}
