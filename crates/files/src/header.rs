//! Tells a file's title and column names from its ids. Any text can be an id, so a file is refused
//! if there is doubt.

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

#[derive(Clone, Copy, ValueEnum)]
pub enum Header {
    Auto,
    #[value(alias = "true")]
    Yes,
    #[value(alias = "false")]
    No,
}

/// Returns the index of the first row of ids, which is below any title and column names.
pub fn first_ids(rows: &[Row], header: Header) -> Result<usize> {
    let Some(first) = rows.iter().position(|row| row.fields.len() > 1) else {
        ensure!(rows.is_empty(), "no line has two ids separated by a comma, semicolon, tab or bar");
        return Ok(0);
    };
    let titles = rows.iter().take(TITLE_ROWS_MAX).take_while(|row| is_title(row)).count();
    let mut candidates = 0..rows.len().min(titles + 1);
    let named = candidates.find(|index| is_row_of_names(&rows[*index], &rows[index + 1..]));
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
        (Header::No, _) => Ok(0),
        (_, Some(index)) => Ok(index + 1),
        (Header::Yes, None) => Ok(first + 1),
        (Header::Auto, None) if looks_like_ids(&rows[first], &rows[first + 1..]) => Ok(0),
        (Header::Auto, None) => bail!(
            "line {} may be column names or two ids ({:?}); say which with --header yes or \
             --header no",
            rows[first].line,
            rows[first].fields.join(", "),
        ),
    }
}

/// Returns the index of a row of column names that comes below rows which look like ids. A title in
/// two cells looks like two ids, but its values do not appear again further down.
fn names_below_other_rows(rows: &[Row]) -> Option<usize> {
    (1..rows.len().min(TITLE_ROWS_MAX)).find(|index| {
        let names = &rows[*index];
        let below = &rows[index + 1..];
        !names.fields.iter().all(has_digit)
            && is_row_of_names(names, below)
            && !rows[..*index].iter().any(|above| has_value_repeated_below(above, &rows[*index..]))
    })
}

fn is_title(row: &Row) -> bool {
    row.fields.len() == 1 || row.fields.iter().any(|field| field.contains(' '))
}

/// Returns true if a row holds column names. Ids such as `player1` also look like column names, but
/// then the next row looks like names too.
fn is_row_of_names(row: &Row, below: &[Row]) -> bool {
    let is_name = |field: &String| has_word(field, &COLUMN_WORDS);
    let has_names = |row: &Row| row.fields.iter().filter(|field| is_name(field)).count() > 1;
    let numbered = row.fields.iter().all(has_digit);
    has_names(row)
        && !has_value_repeated_below(row, below)
        && !(numbered && below.first().is_none_or(has_names))
}

/// Returns true if `name` contains one of `words` as a whole word, in upper or lower case. A name
/// such as `blockerId` counts as two words.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let spellings = [name.to_lowercase(), name.to_snake_case()];
    spellings
        .iter()
        .flat_map(|name| name.split(|c: char| !c.is_alphabetic()))
        .any(|word| words.contains(&word))
}

/// Returns true if a row looks like the rows of ids below it.
fn looks_like_ids(row: &Row, below: &[Row]) -> bool {
    let ids = || below.iter().flat_map(|row| &row.fields);
    let lacks_digits =
        !below.is_empty() && ids().all(has_digit) && !row.fields.iter().all(has_digit);
    let has_spaces = |field: &String| field.contains(' ');
    let has_odd_spaces =
        row.fields.iter().any(has_spaces) && !below.is_empty() && !ids().any(has_spaces);
    has_value_repeated_below(row, below) || !(lacks_digits || has_odd_spaces)
}

/// Returns true if a value of this row appears again below, which suggests that it is an id. An
/// exact copy of the row is ignored if it has no digits, because it may be a repeated row of names.
fn has_value_repeated_below(row: &Row, below: &[Row]) -> bool {
    let others =
        below.iter().filter(|other| other.fields != row.fields || row.fields.iter().any(has_digit));
    others.flat_map(|row| &row.fields).any(|id| row.fields.contains(id))
}

#[allow(clippy::ptr_arg, reason = "it is used on iterators over strings")]
fn has_digit(field: &String) -> bool {
    field.contains(|c: char| c.is_ascii_digit())
}
