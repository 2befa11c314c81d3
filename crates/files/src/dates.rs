//! Parses the end of a ban, in the formats that databases, spreadsheets and people use.

use anyhow::{Context, Result, bail, ensure};
use guildhall_model::Timestamp;
use jiff::{
    civil::{Date, Time},
    fmt::strtime::BrokenDownTime,
};

const FOR_EVER: [&str; 6] = ["", "never", "forever", "for ever", "permanent", "infinity"];

/// These formats leave no doubt about which number is the day.
const DATES: [&str; 16] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%Y%m%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
    "%a %b %d %Y",
    "%A, %d %B %Y",
    "%A, %B %d, %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"];
/// There is no format with dots, because nobody writes dots where the month comes first.
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const OFFSETS: [&str; 3] = ["%:z", "%z", "%:::z"];

/// No ban that is worth importing ended before 1980.
const EARLIEST: Timestamp = 315_532_800_000_000;

/// This records whether a column's unambiguous dates put the day or the month first. It decides how
/// a date such as 03/04/2031 is read.
#[derive(Clone, Copy, Default)]
pub struct DayMonthOrder {
    has_day_first: bool,
    has_month_first: bool,
}

impl DayMonthOrder {
    pub fn of_column<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let mut order = Self::default();
        for value in values.filter(|value| !value.starts_with(|c: char| !c.is_ascii_digit())) {
            let day_first = parse(value, &DAY_FIRST[..MONTH_FIRST.len()]).is_some();
            let month_first = parse(value, &MONTH_FIRST).is_some();
            order.has_day_first |= day_first && !month_first;
            order.has_month_first |= month_first && !day_first;
        }
        order
    }

    /// Parses the end of a ban. Returns microseconds since 1970, or zero for a ban that never ends.
    pub fn parse_end(self, value: &str) -> Result<Timestamp> {
        // People put an apostrophe before a date to keep a spreadsheet from rewriting it.
        let value = value.trim_start_matches('\'');
        if FOR_EVER.contains(&value.to_lowercase().as_str()) {
            return Ok(0);
        }
        let time = match (parse(value, &DAY_FIRST), parse(value, &MONTH_FIRST)) {
            (Some(day_first), Some(month_first)) if day_first != month_first => {
                match (self.has_day_first, self.has_month_first) {
                    (true, false) => Some(day_first),
                    (false, true) => Some(month_first),
                    _ => bail!(
                        "until is {value:?}, in which either number could be the day; write it like 2031-04-03"
                    ),
                }
            }
            (day_first, month_first) => day_first.or(month_first),
        };
        let time = time.or_else(|| parse(value, &DATES)).or_else(|| unix_time(value));
        let is_zero = ["0", "-1"].contains(&value)
            || ["0000-00-00", "0001-01-01"].iter().any(|zero| value.starts_with(zero));
        ensure!(
            !is_zero && time.is_none_or(|time| time >= EARLIEST),
            "until is {value:?}, which some systems use for a ban that never ends and others for one \
             that is over; write \"never\", or remove the row"
        );
        time.with_context(|| {
            format!("until is {value:?}, and must be like 2031-04-03, 2031-04-03 17:30 or 2031-04-03T17:30:00+09:00: a date with all four digits of its year, and an offset in place of a zone's name")
        })
    }
}

/// Parses a number of seconds, milliseconds or microseconds since 1970. The number of digits tells
/// the unit, which works for the next two centuries.
fn unix_time(value: &str) -> Option<Timestamp> {
    let unit = match value.len() {
        10 => 1_000_000,
        13 => 1000,
        16 => 1,
        _ => return None,
    };
    Some(value.parse::<Timestamp>().ok()? * unit)
}

/// Parses a date in one of `formats`, which a time and an offset may follow. Without an offset, the
/// time is in UTC.
fn parse(value: &str, formats: &[&str]) -> Option<Timestamp> {
    formats.iter().find_map(|format| {
        let (fields, rest) = parse_prefix(value, format)?;
        // A year with two digits would be read as a year of the first century, so it is refused.
        let date = fields.to_date().ok().filter(|date| date.year() >= 1000)?;
        let (time, offset_seconds) = time_and_offset(rest)?;
        let since_1970 = date.to_datetime(time).duration_since(Date::constant(1970, 1, 1).into());
        Some(since_1970.as_micros() as Timestamp - i64::from(offset_seconds) * 1_000_000)
    })
}

fn time_and_offset(text: &str) -> Option<(Time, i32)> {
    if text.is_empty() {
        return Some((Time::midnight(), 0));
    }
    let text = text.strip_prefix(['T', 't', ' ', ','])?.trim_start();
    // Spreadsheets put a narrow space before AM and PM.
    let text = text.replace('\u{202f}', " ");
    let with_time = TIMES.iter().find_map(|format| {
        let (fields, rest) = parse_prefix(&text, format)?;
        Some((fields.to_time().ok()?, offset_seconds(rest)?))
    });
    with_time.or_else(|| Some((Time::midnight(), offset_seconds(&text)?)))
}

/// Parses an offset from UTC. A zone's name is refused, because a name such as CST or IST stands
/// for several zones.
fn offset_seconds(text: &str) -> Option<i32> {
    // JavaScript writes "GMT+0900 (Japan Standard Time)", and Java "+09:00[Asia/Tokyo]".
    let text = text
        .split_once(['(', '['])
        .filter(|(offset, _)| offset.contains(['+', '-']))
        .map_or(text, |(offset, _)| offset);
    let text =
        text.trim().trim_start_matches("UTC").trim_start_matches("GMT").trim_end_matches(" UTC");
    if ["", "Z", "z"].contains(&text) {
        return Some(0);
    }
    if let (2, Ok(hours)) = (text.len(), text.parse::<i32>())
        && text.starts_with(['+', '-'])
    {
        return Some(hours * 3600);
    }
    let fields = OFFSETS.iter().find_map(|format| BrokenDownTime::parse(format, text).ok())?;
    Some(fields.offset()?.seconds())
}

/// Parses the start of `text` in `format`. Returns the parsed fields and the rest of the text.
fn parse_prefix<'a>(text: &'a str, format: &str) -> Option<(BrokenDownTime, &'a str)> {
    let (fields, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    Some((fields, text.get(length..)?))
}
