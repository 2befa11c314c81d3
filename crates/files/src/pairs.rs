//! Reads files of friendships and of blocks. Both have two columns of ids.

use std::{collections::HashSet, io::Read};

use anyhow::{Result, bail, ensure};
use guildhall_model::proto::ExternalPair;

use crate::{
    Header, Sheet, decoration, header,
    ids::check_id,
    rows::{self, Row},
};

/// Reads friendships. The file may list a friendship in either direction, or in both.
pub fn friends(file: impl Read, header: Header) -> Result<Sheet<ExternalPair>> {
    let (_, rows) = read(file, header)?;
    let mut seen = HashSet::new();
    Ok(Sheet::from_rows(&rows, |row| {
        let [from, to] = ids(row, &rows)?;
        let is_new = seen.insert((from.min(to).to_owned(), from.max(to).to_owned()));
        Ok(is_new.then(|| ExternalPair { from: from.into(), to: to.into() }))
    }))
}

/// Reads blocks. The player in the first column blocks the player in the second, unless the
/// columns' names say otherwise.
pub fn blocks(file: impl Read, header: Header) -> Result<Sheet<ExternalPair>> {
    let (names, rows) = read(file, header)?;
    let mut seen = HashSet::new();
    let is_reversed = names.as_ref().is_some_and(names_the_blocked_first);
    Ok(Sheet::from_rows(&rows, |row| {
        let [first, second] = ids(row, &rows)?.map(String::from);
        let (from, to) = if is_reversed { (second, first) } else { (first, second) };
        Ok(seen.insert((from.clone(), to.clone())).then_some(ExternalPair { from, to }))
    }))
}

fn names_the_blocked_first(names: &Row) -> bool {
    let has = |column: usize, words: &[&str]| {
        names.fields.get(column).is_some_and(|name| header::has_word(name, words))
    };
    let blocks = |column| has(column, &["blocker", "by", "from", "source"]);
    !blocks(0) && (blocks(1) || has(0, &["blocked", "to", "target"]))
}

/// Returns the row of column names, if there is one, and the rows of ids. Empty fields at the start
/// of a row are dropped, because a table may begin in any column.
fn read(file: impl Read, header: Header) -> Result<(Option<Row>, Vec<Row>)> {
    let mut rows = rows::read(file)?;
    for Row { fields, .. } in &mut rows {
        fields.drain(..fields.iter().take_while(|field| field.is_empty()).count());
    }
    let mut below = rows.split_off(header::first_ids(&rows, header)?);
    let names = rows.pop();
    // If two exports were joined into one file, the row of names appears again.
    below.retain(|row| names.as_ref().is_none_or(|names| names.fields != row.fields));
    decoration::unescape(&mut below);
    ensure!(!below.is_empty(), "there are no rows in it");
    Ok((names, below))
}

fn ids<'a>(row: &'a Row, table: &[Row]) -> Result<[&'a str; 2]> {
    decoration::check_not_totals(row, table)?;
    let [from, to] = &row.fields[..] else {
        bail!("it has {} value(s), and needs two ids", row.fields.len());
    };
    check_id(from).and(check_id(to))?;
    ensure!(from != to, "it names {from:?} twice");
    Ok([from, to])
}
