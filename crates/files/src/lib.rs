//! Friend files: two columns of a game's own player ids, as people and spreadsheets save them.

mod graph;
mod header;
#[cfg(test)]
mod tests;

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use guildhall_model::names::check_name;
use indexmap::IndexSet;

pub use self::header::Header;

const DELIMITERS: [u8; 4] = *b",;\t|";
const PLACEHOLDERS: [&str; 8] =
    ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "N/A", "NULL", "\\N"];
/// How many rows are enough to tell the delimiter by.
const SAMPLE_ROWS: usize = 100;

pub struct Graph {
    pub players: IndexSet<String>,
    /// Positions in `players`, the lower first, each pair once.
    pub friendships: Vec<(usize, usize)>,
}

/// A line that is not blank, without empty fields at its ends.
struct Row {
    line: u64,
    fields: Vec<String>,
}

impl Graph {
    pub fn read(path: &Path, header: Header) -> Result<Self> {
        let read = || parse(File::open(path)?, header);
        read().with_context(|| path.display().to_string())
    }
}

fn parse(file: impl Read, header: Header) -> Result<Graph> {
    let text =
        std::io::read_to_string(DecodeReaderBytes::new(file)).map_err(|error| {
            match error.kind() {
                std::io::ErrorKind::InvalidData => {
                    anyhow!("this is not UTF-8 text; save it as \"CSV UTF-8\"")
                }
                _ => error.into(),
            }
        })?;
    let text = text.trim_start_matches('\u{feff}');
    let rows = rows(text, delimiter(text)).collect::<Result<Vec<_>>>()?;
    let rows = header::skip(&rows, header)?;
    ensure!(!rows.is_empty(), "there are no friendships in it");

    let (mut players, mut friendships) = (IndexSet::new(), IndexSet::new());
    for Row { line, fields } in rows {
        let [from, to] = &fields[..] else {
            bail!("line {line} has {} value(s), and a friendship is two ids", fields.len());
        };
        let [from, to] = [from, to].map(|id| {
            check_id(id)
                .with_context(|| format!("line {line}"))
                .map(|()| players.insert_full(id.clone()).0)
        });
        let (from, to) = (from?, to?);
        ensure!(from != to, "line {line} makes {:?} their own friend", players[from]);
        friendships.insert((from.min(to), from.max(to)));
    }
    Ok(Graph { players, friendships: friendships.into_iter().collect() })
}

fn check_id(id: &str) -> Result<()> {
    check_name("the id", id).map_err(|error| anyhow!(error.message.unwrap_or_default()))?;
    // Ids are matched letter for letter, so what a spreadsheet rewrote would be a new player.
    ensure!(
        !is_formatted_number(id),
        "{id:?} looks like an id that was reformatted as a number; export the columns as text"
    );
    let is_placeholder = PLACEHOLDERS.iter().any(|text| text.eq_ignore_ascii_case(id));
    ensure!(!is_placeholder, "{id:?} stands for a missing value, not for a player");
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

/// The one that splits the most rows in two.
fn delimiter(text: &str) -> u8 {
    let pairs = |delimiter: &u8| {
        rows(text, *delimiter)
            .take(SAMPLE_ROWS)
            .flatten()
            .filter(|row| row.fields.len() >= 2)
            .count()
    };
    DELIMITERS.into_iter().rev().max_by_key(pairs).unwrap_or(b',')
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut lines = LineCounter { text, offset: 0, line: 1 };
    let rows = reader.from_reader(text.as_bytes()).into_records().map(move |record| {
        let record = record?;
        // The reader takes a quote after a space for part of the value.
        let unquoted = record.iter().map(|field| {
            field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
        });
        let mut fields = Vec::from_iter(unquoted.skip_while(|f| f.is_empty()).map(String::from));
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        Ok(Row {
            line: lines.line_at(record.position().map_or(0, csv::Position::byte) as usize),
            fields,
        })
    });
    rows.filter(|row| !row.as_ref().is_ok_and(|row| row.fields.is_empty()))
}

/// The reader's own line numbers are those of the blank lines or the line break before a row.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: u64,
}

impl LineCounter<'_> {
    fn line_at(&mut self, offset: usize) -> u64 {
        let start = self.text.len() - self.text[offset..].trim_start_matches(['\r', '\n']).len();
        let passed = &self.text[std::mem::replace(&mut self.offset, start)..start];
        self.line += passed.matches('\n').count().max(passed.matches('\r').count()) as u64;
        self.line
    }
}
