//! Writes the tables of `docs/performance.md`. Each target is judged on the medians of the samples.

use crate::{
    results::*,
    systems::{CENTRIFUGO, GUILDHALL, NAKAMA, NATS, REDIS},
};

#[derive(Clone, Copy)]
enum Target {
    /// Our figure must be at least this many times the peer's figure.
    Times(f64, &'static str),
    /// The peer's figure must be at least this many times our figure.
    Fraction(f64, &'static str),
    AtMost(f64),
    AtLeast(f64),
    /// Our figure must be at most the better peer's figure.
    NoWorseThanPeers,
}

use Target::*;

const TARGETS: [(&str, &[Target]); 11] = [
    (PRESENCE_DELIVERIES, &[Times(4.0, CENTRIFUGO), Times(4.0, NAKAMA)]),
    (STEADY_DELIVERIES, &[Times(1.4, CENTRIFUGO), Times(1.4, NAKAMA)]),
    (STEADY_P99, &[NoWorseThanPeers]),
    (MEMORY, &[AtMost(16.0), Fraction(3.0, CENTRIFUGO)]),
    (MEMORY_AFTER_USE, &[AtMost(24.0)]),
    (MEMORY_OVER_GRPC, &[AtMost(40.0)]),
    (RECONNECTION, &[Fraction(5.0, NAKAMA)]),
    (CHAT_RATE, &[Times(12.0, NAKAMA)]),
    (WRITE_RATE, &[Times(10.0, NATS), Times(0.8, REDIS)]),
    (HALL_DELIVERIES, &[Times(1.5, CENTRIFUGO)]),
    (SUBSCRIPTIONS, &[AtLeast(200_000.0)]),
];
const WITHOUT_TARGET: [&str; 11] = [
    CONNECT_BYTES,
    DELIVERY_BYTES,
    PRESENCE_RATE,
    STEADY_RATE,
    CHAT_COST,
    WRITE_COST,
    HALL_RATE,
    PRESENCE_LOAD,
    CHAT_LOAD,
    WRITE_LOAD,
    HALL_LOAD,
];
/// The measures of growth, each with the factor by which it may rise at ten times the size.
const GROWTH: [(&str, f64); 6] = [
    (CONNECTIONS_COST, 1.3),
    (CONNECTIONS_MEMORY, 1.0),
    (SIGN_UP, 1.3),
    (SIGN_IN, 1.3),
    (HISTORY_SEND, 1.3),
    (HISTORY_READ, 1.3),
];
/// The cluster's kinds of work. Some have a limit on Cassandra's statements.
const CLUSTER_WORK: [(&str, Option<f64>); 7] = [
    (WARM_SIGN_UP, None),
    (WARM_CONNECT, Some(7.0)),
    (WARM_PRESENCE, Some(1.2)),
    (WARM_MESSAGE, Some(3.0)),
    (COLD_CONNECT, None),
    (COLD_PRESENCE, None),
    (COLD_MESSAGE, None),
];
const LAUNCH_P99_MILLIS_LIMIT: f64 = 1000.0;

pub fn markdown(results: &Results) -> String {
    let shown = |measure: &str, subject: &str| results.spread(measure, subject).map(spread);
    let beside_peers = |measure: &str| {
        let peers = results.subjects(measure).into_iter().filter(|system| system != GUILDHALL);
        let peers = peers.filter_map(|peer| Some(format!("{peer} {}", shown(measure, &peer)?)));
        Some(vec![measure.into(), shown(measure, GUILDHALL)?, Vec::from_iter(peers).join("<br>")])
    };
    let judged = TARGETS.iter().filter_map(|(measure, targets)| {
        let verdicts = targets.iter().map(|target| verdict(results, measure, *target));
        Some([beside_peers(measure)?, vec![Vec::from_iter(verdicts).join("<br>")]].concat())
    });
    let growth = GROWTH.iter().filter_map(|(measure, allowed)| {
        let ratio = results.median(measure, LARGE)? / results.median(measure, SMALL)?;
        let verdict = format!("{ratio:.2}×; at most {allowed}×: {}", outcome(ratio <= *allowed));
        Some(vec![measure.to_string(), shown(measure, SMALL)?, shown(measure, LARGE)?, verdict])
    });
    let soak = [SOAK_MEMORY, SOAK_DISK].into_iter().filter_map(|measure| {
        let samples = results.samples(measure, GUILDHALL);
        let range = |sixth: &[f64]| {
            let least = sixth.iter().copied();
            let most = sixth.iter().copied();
            format!("{:.0}–{:.0}", least.fold(f64::MAX, f64::min), most.fold(0.0, f64::max))
        };
        let sixths = samples.chunks(samples.len().div_ceil(6).max(1)).map(range);
        (!samples.is_empty()).then(|| [measure.into()].into_iter().chain(sixths).collect())
    });
    let tables = [
        table(&["work", GUILDHALL, "peers", "target"], judged),
        table(
            &["also measured", GUILDHALL, "peers"],
            WITHOUT_TARGET.into_iter().filter_map(beside_peers),
        ),
        table(&["from", SMALL, LARGE, "growth"], growth),
        cluster_table(results),
        fault_table(results),
        launch_table(results),
        table(&["sixth of the soak", "1", "2", "3", "4", "5", "6"], soak),
    ];
    String::from_iter(tables) + &results.notes().join("; ") + ".\n"
}

fn cluster_table(results: &Results) -> String {
    let row = |(work, limit): (&str, Option<f64>)| {
        let mut row = vec![work.to_owned()];
        for column in CLUSTER_CPU {
            row.push(number(results.median(work, column)?));
        }
        let statements = results.median(work, STATEMENTS)?;
        row.push(format!("{statements:.2}"));
        let judge = |most: f64| format!("at most {most}: {}", outcome(statements <= most));
        row.push(limit.map(judge).unwrap_or_default());
        Some(row)
    };
    let head = [&["for each"], &CLUSTER_CPU[..], &[STATEMENTS, "target"]].concat();
    table(&head, CLUSTER_WORK.into_iter().filter_map(row))
}

fn fault_table(results: &Results) -> String {
    let row = |what: String| {
        let figures = results.spread(ROUTER_KILLED, &what)?;
        Some(vec![what, spread(figures)])
    };
    table(&[ROUTER_KILLED, ""], results.subjects(ROUTER_KILLED).into_iter().filter_map(row))
}

fn launch_table(results: &Results) -> String {
    let row = |what: String| {
        let figures = results.spread(LAUNCH, &what)?;
        let mut verdict = String::new();
        if what == LAUNCH_P99 {
            let is_met = figures.median < LAUNCH_P99_MILLIS_LIMIT;
            verdict = format!("under {LAUNCH_P99_MILLIS_LIMIT}: {}", outcome(is_met));
        }
        Some(vec![what, spread(figures), verdict])
    };
    table(&[LAUNCH, "", "target"], results.subjects(LAUNCH).into_iter().filter_map(row))
}

fn verdict(results: &Results, measure: &str, target: Target) -> String {
    let of = |system: &str| results.median(measure, system);
    let judge = || {
        let own = of(GUILDHALL)?;
        Some(match target {
            Times(least, peer) => {
                let ratio = own / of(peer)?;
                (format!("{ratio:.1}× {peer}; {least}× wanted"), ratio >= least)
            }
            Fraction(least, peer) => {
                let ratio = of(peer)? / own;
                (format!("{ratio:.1}× less than {peer}; {least}× wanted"), ratio >= least)
            }
            AtMost(most) => (format!("at most {most}"), own <= most),
            AtLeast(least) => (format!("at least {}", number(least)), own >= least),
            NoWorseThanPeers => {
                let best = [CENTRIFUGO, NAKAMA].into_iter().filter_map(of).reduce(f64::min)?;
                (format!("at most {}", number(best)), own <= best)
            }
        })
    };
    judge().map_or("the peer was skipped".into(), |(text, met)| format!("{text}: {}", outcome(met)))
}

fn outcome(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}

/// Formats a Markdown table. Returns an empty string if there are no rows.
fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows = String::from_iter(rows.map(|row| format!("| {} |\n", row.join(" | "))));
    if rows.is_empty() {
        return rows;
    }
    format!("| {} |\n|{}\n{rows}\n", head.join(" | "), "---|".repeat(head.len()))
}

fn spread(Spread { median, least, most }: Spread) -> String {
    if least == most {
        return number(median);
    }
    format!("{} ({}–{})", number(median), number(least), number(most))
}

/// Formats a number with about three significant digits.
pub fn number(value: f64) -> String {
    match value {
        999_500.0.. => format!("{:.2}M", value / 1e6),
        99_950.0.. => format!("{:.0}k", value / 1e3),
        999.5.. => format!("{:.1}k", value / 1e3),
        99.95.. => format!("{value:.0}"),
        _ => format!("{value:.1}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_judged_on_medians_and_never_against_a_skipped_peer() {
        let results = Results::default();
        for (system, samples) in [(GUILDHALL, [900.0, 140.0, 100.0]), (CENTRIFUGO, [100.0; 3])] {
            samples
                .into_iter()
                .for_each(|value| results.record(PRESENCE_DELIVERIES, system, value));
        }
        let row = "| 140 (100–900) | Centrifugo 100 | 1.4× Centrifugo; 4× wanted: **missed**<br>the peer was skipped |";
        assert!(markdown(&results).contains(row), "{}", markdown(&results));
    }
}
