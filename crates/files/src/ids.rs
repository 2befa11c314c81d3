//! Checks a game's own player ids, and detects those that a spreadsheet has damaged.

use anyhow::{Result, anyhow, ensure};
use guildhall_model::names::check_name;

const PLACEHOLDERS: [&str; 9] =
    ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "N/A", "NULL", "NaN", "\\N"];

pub fn check_id(id: &str) -> Result<()> {
    check_name("the id", id).map_err(|error| anyhow!(error.message.unwrap_or_default()))?;
    // Ids must match exactly, so an id that a spreadsheet has rewritten would create a new player.
    ensure!(
        !is_formatted_number(id),
        "{id:?} looks like an id that was reformatted as a number; export the columns as text"
    );
    ensure!(
        !id.starts_with('\''),
        "{id:?} starts with an apostrophe, which may be an escape for spreadsheets; export the ids without one"
    );
    ensure!(!is_placeholder(id), "{id:?} stands for a missing value, not for a player");
    Ok(())
}

/// Returns true for a number that a spreadsheet has formatted, such as `7.6E+16`, `12.0` or
/// `1,234`.
fn is_formatted_number(id: &str) -> bool {
    let is_decimal = id.replace(',', ".").parse::<f64>().is_ok();
    let groups = Vec::from_iter(id.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']));
    let is_grouped = groups.len() > 1
        && groups.iter().all(|group| group.parse::<u16>().is_ok() && group.len() <= 3)
        && groups[1..].iter().all(|group| group.len() == 3);
    is_grouped || is_decimal && (id.contains("E+") || id.ends_with(".0") || id.ends_with(".00"))
}

fn is_placeholder(field: &str) -> bool {
    PLACEHOLDERS.iter().any(|text| text.eq_ignore_ascii_case(field))
}

/// Returns an empty text for a placeholder such as `NULL`, and any other value unchanged.
///
/// Unlike the check for ids, this is case-sensitive, because "Null" may be a player's name. A
/// formula's error such as `#REF!` is refused, because it does not mean that there is no value.
pub fn empty_if_placeholder(value: &str) -> Result<&str> {
    let is_missing = PLACEHOLDERS.contains(&value);
    ensure!(!(is_missing && value.starts_with('#')), "{value:?} is a spreadsheet's error");
    Ok(if is_missing { "" } else { value })
}
