//! The tables of `docs/performance.md`, with each target judged on the medians.

use crate::{
    results::*,
    systems::{CENTRIFUGO, GUILDHALL, NAKAMA, NATS, REDIS},
};

#[derive(Clone, Copy)]
enum Target {
    /// At least so many times a peer's figure.
    Times(f64, &'static str),
    /// A peer's figure is at least so many times ours.
    Fraction(f64, &'static str),
    AtMost(f64),
    AtLeast(f64),
    /// No more than the better peer's, plus so much.
    Within(f64),
}

use Target::*;

const TARGETS: [(&str, &[Target]); 9] = [
    (PRESENCE_DELIVERIES, &[Times(1.5, CENTRIFUGO), Times(3.0, NAKAMA)]),
    (STEADY_P99, &[Within(5.0)]),
    (MEMORY, &[AtMost(16.0), Fraction(3.0, CENTRIFUGO)]),
    (MEMORY_OVER_GRPC, &[AtMost(40.0)]),
    (RECONNECTION, &[Fraction(2.0, NAKAMA)]),
    (CHAT_RATE, &[Times(5.0, NAKAMA)]),
    (WRITE_RATE, &[Times(10.0, NATS), Times(0.8, REDIS)]),
    (HALL_DELIVERIES, &[Times(1.5, CENTRIFUGO)]),
    (SUBSCRIPTIONS, &[AtLeast(200_000.0)]),
];
const BESIDE: [&str; 11] = [
    MEMORY_AFTER_USE,
    PRESENCE_RATE,
    STEADY_RATE,
    STEADY_DELIVERIES,
    CHAT_COST,
    WRITE_COST,
    HALL_RATE,
    PRESENCE_LOAD,
    CHAT_LOAD,
    WRITE_LOAD,
    HALL_LOAD,
];
/// Each with the growth that is allowed.
const GROWTH: [(&str, f64); 6] = [
    (CONNECTIONS_COST, 1.3),
    (CONNECTIONS_MEMORY, 1.0),
    (SIGN_UP, 1.3),
    (SIGN_IN, 1.3),
    (HISTORY_SEND, 1.3),
    (HISTORY_READ, 1.3),
];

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
    let cluster = CLUSTER_WORK.iter().filter_map(|work| {
        let costs = CLUSTER_COLUMNS.iter().map(|column| results.median(work, column).map(number));
        [Some(work.to_string())].into_iter().chain(costs).collect()
    });
    let launch = results.subjects(LAUNCH).into_iter();
    let launch = launch.filter_map(|what| Some(vec![what.clone(), shown(LAUNCH, &what)?]));
    let soak = [SOAK_MEMORY, SOAK_DISK].into_iter().filter_map(|measure| {
        let samples = results.samples(measure, GUILDHALL);
        let range = |sixth: &[f64]| {
            let (least, most) = (sixth.iter().copied(), sixth.iter().copied());
            format!("{:.0}–{:.0}", least.fold(f64::MAX, f64::min), most.fold(0.0, f64::max))
        };
        let sixths = samples.chunks(samples.len().div_ceil(6).max(1)).map(range);
        (!samples.is_empty()).then(|| [measure.into()].into_iter().chain(sixths).collect())
    });
    let tables = [
        table(&["work", GUILDHALL, "peers", "target"], judged),
        table(&["also measured", GUILDHALL, "peers"], BESIDE.into_iter().filter_map(beside_peers)),
        table(&["from", SMALL, LARGE, "growth"], growth),
        table(&[&["for each"], &CLUSTER_COLUMNS[..]].concat(), cluster),
        table(&[LAUNCH, ""], launch),
        table(&["sixth of the soak", "1", "2", "3", "4", "5", "6"], soak),
    ];
    String::from_iter(tables) + &results.notes().join("; ") + ".\n"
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
            Within(slack) => {
                let best = [CENTRIFUGO, NAKAMA].into_iter().filter_map(of).reduce(f64::min)?;
                (format!("at most {}", number(best + slack)), own <= best + slack)
            }
        })
    };
    judge().map_or("the peer was skipped".into(), |(text, met)| format!("{text}: {}", outcome(met)))
}

fn outcome(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}

/// Nothing, if it has no rows.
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

/// To three digits at most.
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
        let row = "| 140 (100–900) | Centrifugo 100 | 1.4× Centrifugo; 1.5× wanted: **missed**<br>the peer was skipped |";
        assert!(markdown(&results).contains(row), "{}", markdown(&results));
    }
}
