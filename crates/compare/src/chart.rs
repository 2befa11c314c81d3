//! Draws a bar chart for each of the main measures. A bar shows the median, and a line shows the
//! range of the samples.

use std::fmt::Write;

use crate::{report::number, results::*, systems::GUILDHALL};

const PANELS: [(&str, &str); 8] = [
    (PRESENCE_DELIVERIES, "more"),
    (STEADY_DELIVERIES, "more"),
    (HALL_DELIVERIES, "more"),
    (STEADY_P99, "less"),
    (CHAT_RATE, "more"),
    (MEMORY, "less"),
    (WRITE_RATE, "more"),
    (RECONNECTION, "less"),
];
const PANEL_WIDTH: usize = 440;
const PANEL_HEIGHT: usize = 116;
const LABEL_WIDTH: f64 = 80.0;
const BAR_WIDTH_MAX: f64 = 280.0;

pub fn svg(results: &Results) -> String {
    let width = 2 * PANEL_WIDTH;
    let height = PANELS.len() / 2 * PANEL_HEIGHT + 10;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="{width}" height="{height}" fill="#fff"/>
"##
    );
    for (index, (measure, better)) in PANELS.into_iter().enumerate() {
        let x = index % 2 * PANEL_WIDTH + 12;
        let y = index / 2 * PANEL_HEIGHT + 22;
        let _ = writeln!(
            svg,
            r##"<g transform="translate({x} {y})"><text font-weight="bold">{measure}</text><text y="15" fill="#59636e">{better} is better</text>
{}</g>"##,
            bars(results, measure)
        );
    }
    svg + "</svg>\n"
}

fn bars(results: &Results, measure: &str) -> String {
    let systems = results.subjects(measure).into_iter();
    let spreads =
        Vec::from_iter(systems.filter_map(|name| Some((results.spread(measure, &name)?, name))));
    let longest = spreads.iter().map(|(spread, _)| spread.most).fold(f64::MIN_POSITIVE, f64::max);
    let length = |value: f64| value.max(0.0) / longest * BAR_WIDTH_MAX;
    let bar = |(row, (Spread { median, least, most }, name)): (usize, &(Spread, String))| {
        let y = 24 + row * 21;
        let colour = if name == GUILDHALL { "#0969da" } else { "#afb8c1" };
        let middle = y + 8;
        let baseline = y + 12;
        let [from, to] = [least, most].map(|value| LABEL_WIDTH + length(*value));
        format!(
            r##"<text y="{baseline}">{name}</text><rect x="{LABEL_WIDTH}" y="{y}" width="{:.1}" height="16" fill="{colour}"/><path d="M{from:.1} {middle}H{to:.1}" stroke="#1f2328"/><text x="{:.1}" y="{baseline}">{}</text>
"##,
            length(*median),
            to + 6.0,
            number(*median),
        )
    };
    spreads.iter().enumerate().map(bar).collect()
}
