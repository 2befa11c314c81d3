//! A game's own player ids, and what a spreadsheet may have made of them.

use anyhow::{Result, anyhow, ensure};
use guildhall_model::names::check_name;

const PLACEHOLDERS: [&str; 9] =
    ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "N/A", "NULL", "NaN", "\\N"];

pub fn check_id(id: &str) -> Result<()> {
    check_name("the id", id).map_err(|error| anyhow!(error.message.unwrap_or_default()))?;
    // Ids are matched letter for letter, so what a spreadsheet rewrote would be a new player.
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

/// Such as `7.6E+16`, `12.0` or `1,234`.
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

/// Of another column. "Null" may be a name, and a formula's error is not the same as no value.
pub fn or_empty(value: &str) -> Result<&str> {
    let is_missing = PLACEHOLDERS.contains(&value);
    ensure!(!(is_missing && value.starts_with('#')), "{value:?} is a spreadsheet's error");
    Ok(if is_missing { "" } else { value })
}
