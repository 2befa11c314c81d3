//! A text that a player wrote while muted or banned in some games must never be shown in those. The
//! games are stored in front of the cell's value, and taken off before anyone is sent it. No I/O.
//!
//! The same place holds the ids of the accounts that the text's author has since been merged into.
//!
//! Use this only for cells whose values Guildhall makes or checks, since any other value might begin
//! in the same way.

use serde::de::DeserializeOwned;

use crate::basics::*;

pub type Games = BTreeSet<String>;

/// No name and no JSON begins with this character.
const MARK: char = '\u{1}';
/// This comes before an account's id. No game's id begins with it.
const ACCOUNT_MARK: char = '@';

pub fn prefix(games: &Games) -> String {
    if games.is_empty() {
        return String::new();
    }
    format!("{MARK}{}{MARK}", Vec::from_iter(games.iter().map(String::as_str)).join(" "))
}

/// Returns the cell, hidden in some games.
pub fn hide(cell: Cell, games: &Games) -> Cell {
    if cell.deleted { cell } else { Cell { value: prefix(games) + &cell.value, ..cell } }
}

/// Returns the games in which a stored value is hidden, and the value itself.
pub fn split(stored: &str) -> (impl Iterator<Item = &str>, &str) {
    let (words, value) = split_words(stored);
    (words.filter(|word| !word.starts_with(ACCOUNT_MARK)), value)
}

fn split_words(stored: &str) -> (impl Iterator<Item = &str>, &str) {
    let parts = stored.strip_prefix(MARK).and_then(|rest| rest.split_once(MARK));
    let (words, value) = parts.unwrap_or(("", stored));
    (words.split_whitespace(), value)
}

/// Returns the games and the accounts in front of a value, so that an edit can keep them.
pub fn prefix_words(stored: &str) -> BTreeSet<String> {
    split_words(stored).0.map(String::from).collect()
}

/// Returns the accounts that the value's author has been merged into.
pub fn later_authors(stored: &str) -> impl Iterator<Item = &str> {
    split_words(stored).0.filter_map(|word| word.strip_prefix(ACCOUNT_MARK))
}

/// Returns the next version of a cell, which also names the account that its author is now part of.
/// Returns `None` if the cell names that account already.
pub fn with_later_author(cell: &Cell, account: &str) -> Option<Cell> {
    let mut words = prefix_words(&cell.value);
    let is_new = words.insert(format!("{ACCOUNT_MARK}{account}"));
    is_new.then(|| hide(Cell { timestamp: cell.timestamp + 1, ..plain(cell) }, &words))
}

/// Returns the cell as it is shown where it is not hidden.
pub fn plain(cell: &Cell) -> Cell {
    Cell { value: split(&cell.value).1.into(), ..cell.clone() }
}

/// Does what [`Cell::parse`] does, for a cell that may be hidden in some games.
pub fn parse<T: DeserializeOwned>(cell: &Cell, now: Timestamp) -> Option<T> {
    cell.is_live(now).then(|| serde_json::from_str(split(&cell.value).1).ok())?
}
