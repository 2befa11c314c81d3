//! Records what was sent, and checks that each recipient got it exactly once. This module does no
//! I/O.

use std::{cell::RefCell, rc::Rc};

use anyhow::Error;
use hdrhistogram::Histogram;
use tokio::time::Instant;

use crate::workload::{Workload, scramble};

const MARK: u8 = b'#';
const DIGITS: usize = 10;

/// Returns the payload that every system carries, marked with the number of the send. It is 40
/// bytes of JSON, because Nakama's chat accepts only JSON.
pub fn payload(number: usize) -> String {
    format!(r#"{{"text":"in the lobby now, #{number:0DIGITS$}"}}"#)
}

/// Finds the number in a payload. It searches for the mark, because a system may have wrapped the
/// payload in more JSON.
pub fn number_in(text: &[u8]) -> Option<usize> {
    let start = text.iter().position(|byte| *byte == MARK)? + 1;
    let mut number = 0;
    for digit in text.get(start..start + DIGITS)? {
        number = 10 * number + char::from(*digit).to_digit(10)? as usize;
    }
    Some(number)
}

/// The recipients that have not received a send yet. Only their count and the sum of their hashes
/// are kept. If the right players received the send, both reach zero together.
#[derive(Clone, Copy)]
struct Pending {
    count: u64,
    sum: u64,
}

struct Sent {
    due: Instant,
    sender: usize,
    pending: Pending,
}

pub struct Checker {
    recipients_by_sender: Vec<Pending>,
    sent: Vec<Sent>,
    pub missing: u64,
    pub delivered: u64,
    /// The number of deliveries that went to the wrong player, or that came twice.
    pub wrong: u64,
    pub last_delivery: Instant,
    /// The time from when a send was due until each of its deliveries, in microseconds.
    pub latencies: Histogram<u64>,
    /// The error of the first call or connection that failed.
    pub first_error: Option<Error>,
}

impl Checker {
    pub fn new(workload: &Workload) -> Self {
        let mut recipients_by_sender = vec![Pending { count: 0, sum: 0 }; workload.players];
        for &sender in &workload.senders {
            let recipients = workload.recipients(sender);
            let sum = recipients.iter().map(|player| scramble(*player)).fold(0, u64::wrapping_add);
            recipients_by_sender[sender] = Pending { count: recipients.len() as u64, sum };
        }
        Self {
            recipients_by_sender,
            sent: Vec::new(),
            missing: 0,
            delivered: 0,
            wrong: 0,
            last_delivery: Instant::now(),
            latencies: Histogram::new(3).expect("three digits are allowed"),
            first_error: None,
        }
    }

    /// Records a send, and returns the number to put in its payload.
    pub fn record_send(&mut self, sender: usize, due: Instant) -> usize {
        let pending = self.recipients_by_sender[sender];
        self.missing += pending.count;
        self.sent.push(Sent { due, sender, pending });
        self.sent.len() - 1
    }

    fn record_delivery(&mut self, player: usize, number: usize, now: Instant) {
        match self.sent.get_mut(number) {
            Some(sent) if sent.sender == player => {}
            Some(Sent { due, pending, .. }) if pending.count > 0 => {
                *pending = Pending {
                    count: pending.count - 1,
                    sum: pending.sum.wrapping_sub(scramble(player)),
                };
                self.wrong += u64::from(pending.count == 0 && pending.sum != 0);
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

/// The handle through which one client reports its deliveries and errors to the [`Checker`].
#[derive(Clone)]
pub struct Recorder {
    pub player: usize,
    pub checker: Rc<RefCell<Checker>>,
}

impl Recorder {
    /// Records each [`payload`] as delivered now. It ignores other data, such as the news that a
    /// friend has come online.
    pub fn record_deliveries<'a>(&self, payloads: impl IntoIterator<Item = &'a [u8]>) {
        let now = Instant::now();
        let mut checker = self.checker.borrow_mut();
        for number in payloads.into_iter().filter_map(number_in) {
            checker.record_delivery(self.player, number, now);
        }
    }

    pub fn fail(&self, error: Error) {
        self.checker.borrow_mut().first_error.get_or_insert(error);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delivery_that_is_missing_repeated_or_to_a_stranger_shows() {
        let workload = Workload::friends(vec![vec![1, 2], vec![0], vec![0], vec![]], 4);
        for (receivers, missing, wrong) in [
            (&[0, 2, 1][..], 0, 0),
            (&[0, 1], 1, 0),
            (&[1, 1], 0, 1),
            (&[1, 3], 0, 1),
            (&[1, 2, 2], 0, 1),
        ] {
            let checker = Rc::new(RefCell::new(Checker::new(&workload)));
            let text = payload(checker.borrow_mut().record_send(0, Instant::now()));
            for &player in receivers {
                Recorder { player, checker: checker.clone() }
                    .record_deliveries([text.as_bytes(), b"online"]);
            }
            let checker = checker.borrow();
            assert_eq!((checker.missing, checker.wrong), (missing, wrong), "{receivers:?}");
        }
    }
}
