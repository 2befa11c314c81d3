//! Telling a title and column names from ids. Any text can be an id, so a doubtful case is refused.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use heck::ToSnakeCase;

use crate::rows::Row;

const COLUMN_WORDS: [&str; 23] = [
    "from",
    "to",
    "source",
    "target",
    "player",
    "friend",
    "user",
    "account",
    "node",
    "id",
    "uid",
    "userid",
    "playerid",
    "friendid",
    "blocker",
    "blocked",
    "requester",
    "addressee",
    "inviter",
    "invitee",
    "sender",
    "receiver",
    "recipient",
];

/// A title takes a few lines at most.
pub const TITLE_ROWS_MAX: usize = 10;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Header {
    Auto,
    #[value(alias = "true")]
    Yes,
    #[value(alias = "false")]
    No,
}

/// The rows that hold ids.
pub fn skip(rows: &[Row], header: Header) -> Result<&[Row]> {
    let Some(first) = rows.iter().position(|row| row.fields.len() > 1) else {
        ensure!(rows.is_empty(), "no line has two ids separated by a comma, semicolon, tab or bar");
        return Ok(rows);
    };
    let titles = rows.iter().take(TITLE_ROWS_MAX).take_while(|row| is_title(row)).count();
    let mut candidates = 0..rows.len().min(titles + 1);
    let named = candidates.find(|index| names_columns(&rows[*index], &rows[index + 1..]));
    let names_further_down = names_below_other_rows(rows).filter(|_| named.is_none());
    if let (Header::Auto, Some(index)) = (header, names_further_down) {
        bail!(
            "line {} may be column names below a title, or two ids ({:?}); say which with --header \
             yes or --header no",
            rows[index].line,
            rows[index].fields.join(", "),
        );
    }
    match (header, named.or(names_further_down)) {
        (Header::No, _) => Ok(rows),
        (_, Some(index)) => Ok(&rows[index + 1..]),
        (Header::Yes, None) => Ok(&rows[first + 1..]),
        (Header::Auto, None) if is_like(&rows[first], &rows[first + 1..]) => Ok(rows),
        (Header::Auto, None) => bail!(
            "line {} may be column names or two ids ({:?}); say which with --header yes or \
             --header no",
            rows[first].line,
            rows[first].fields.join(", "),
        ),
    }
}

/// A title in two cells reads like two ids, but then nothing in it comes again below.
fn names_below_other_rows(rows: &[Row]) -> Option<usize> {
    (1..rows.len().min(TITLE_ROWS_MAX)).find(|index| {
        let (names, below) = (&rows[*index], &rows[index + 1..]);
        !names.fields.iter().all(has_digit)
            && names_columns(names, below)
            && !rows[..*index].iter().any(|above| recurs(above, &rows[*index..]))
    })
}

fn is_title(row: &Row) -> bool {
    row.fields.len() == 1 || row.fields.iter().any(|field| field.contains(' '))
}

/// Ids such as `player1` read like column names, but then the next row does too.
fn names_columns(row: &Row, below: &[Row]) -> bool {
    let is_name = |field: &String| has_word(field, &COLUMN_WORDS);
    let has_names = |row: &Row| row.fields.iter().filter(|field| is_name(field)).count() > 1;
    let numbered = row.fields.iter().all(has_digit);
    has_names(row) && !recurs(row, below) && !(numbered && below.first().is_none_or(has_names))
}

/// In any case, and also within `blockerId`.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let spellings = [name.to_lowercase(), name.to_snake_case()];
    spellings
        .iter()
        .flat_map(|name| name.split(|c: char| !c.is_alphabetic()))
        .any(|word| words.contains(&word))
}

/// Whether a row could be one more of those below it.
fn is_like(row: &Row, below: &[Row]) -> bool {
    let ids = || below.iter().flat_map(|row| &row.fields);
    let lacks_digits =
        !below.is_empty() && ids().all(has_digit) && !row.fields.iter().all(has_digit);
    let has_spaces = |field: &String| field.contains(' ');
    let has_odd_spaces =
        row.fields.iter().any(has_spaces) && !below.is_empty() && !ids().any(has_spaces);
    recurs(row, below) || !(lacks_digits || has_odd_spaces)
}

fn recurs(row: &Row, below: &[Row]) -> bool {
    let others =
        below.iter().filter(|other| other.fields != row.fields || row.fields.iter().any(has_digit));
    others.flat_map(|row| &row.fields).any(|id| row.fields.contains(id))
}

#[allow(clippy::ptr_arg, reason = "it is used on iterators over strings")]
fn has_digit(field: &String) -> bool {
    field.contains(|c: char| c.is_ascii_digit())
}
