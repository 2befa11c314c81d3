//! From bytes to rows of text.

use std::io::Read;

use anyhow::{Result, anyhow};
use encoding_rs_io::DecodeReaderBytes;

use crate::decoration::is_decoration;
pub use crate::row::Row;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows are enough to tell the delimiter by.
const SAMPLE_ROWS: usize = 100;

pub fn read(file: impl Read) -> Result<Vec<Row>> {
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
    let mut rows = rows(text, delimiter(text)).collect::<Result<Vec<_>>>()?;
    let last_line = text.rsplit(['\r', '\n']).next().unwrap_or_default();
    if let Some(last) = rows.last_mut() {
        last.is_unfinished = last.fields.last().is_some_and(|value| last_line.ends_with(value));
    }
    Ok(rows)
}

/// Returns the delimiter that splits the most rows.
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
        let mut fields = Vec::from_iter(unquoted.map(String::from));
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        Ok(Row {
            line: lines.line_at(record.position().map_or(0, csv::Position::byte) as usize),
            fields,
            width: record.len(),
            is_unfinished: false,
        })
    });
    rows.filter(|row| !row.as_ref().is_ok_and(|row| is_decoration(&row.fields)))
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
