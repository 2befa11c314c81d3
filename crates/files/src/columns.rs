//! Finds a table's columns by their names. The order of the columns and the case of the names do
//! not matter.

use std::io::Read;

use anyhow::{Context, Result, ensure};

use crate::{
    Sheet,
    decoration::{self, is_one_of},
    header::TITLE_ROWS_MAX,
    ids::{check_id, empty_if_placeholder},
    rows::{self, Row},
};

/// The names that one column may have. The usual name comes first.
pub type Names = &'static [&'static str];

/// Reads a table, and calls `parse` with each row's line number and its values in the order of
/// `columns`. The first of `columns` holds an id, and the file must have it. Any other column or
/// value that is missing is read as empty.
pub fn read<T, const N: usize>(
    file: impl Read,
    columns: [Names; N],
    mut parse: impl FnMut(u64, [&str; N]) -> Result<Option<T>>,
) -> Result<Sheet<T>> {
    let mut rows = rows::read(file)?;
    let is_header = |row: &Row| row.fields.iter().any(|name| is_one_of(name, columns[0]));
    let header_index = rows.iter().take(TITLE_ROWS_MAX + 1).position(is_header).with_context(|| {
        let usual = Vec::from_iter(columns.iter().map(|names| names[0])).join(", ");
        format!("no line at the top names a column {}; the columns are {usual}, with commas, semicolons, tabs or bars between them", columns[0][0])
    })?;
    let mut below = rows.split_off(header_index + 1);
    let header = &rows[header_index].fields;
    // If two exports were joined into one file, the row of names appears again.
    below.retain(|row| row.fields != *header);
    decoration::unescape(&mut below);
    let full_rows = below.iter().filter(|row| row.width >= header.len()).count();

    let mut positions = [None; N];
    for (position, names) in positions.iter_mut().zip(columns) {
        let found = Vec::from_iter((0..header.len()).filter(|at| is_one_of(&header[*at], names)));
        if let [one, other, ..] = found[..] {
            anyhow::bail!(
                "both {:?} and {:?} could be the column {}; rename one",
                header[one],
                header[other],
                names[0]
            );
        }
        *position = found.first().copied();
    }
    let sheet = Sheet::from_rows(&below, |row| {
        let Row { line, fields, width, is_unfinished } = row;
        let is_short = *width < header.len();
        ensure!(
            !(is_short && *is_unfinished && full_rows > 0 && full_rows + 1 == below.len()),
            "it has fewer values than every other row; was the file cut off?"
        );
        ensure!(
            !(is_short && *width == 1 && fields[0].contains(' ')),
            "{:?} looks like a remark and not like a row; remove it",
            fields[0]
        );
        decoration::check_not_totals(row, &below)?;
        ensure!(
            fields.len() <= header.len(),
            "it has more values than there are columns; is a quote missing?"
        );
        let more_lines: usize = fields
            .iter()
            .map(|field| field.split(['\n', '\r']).filter(|line| !line.is_empty()).skip(1).count())
            .sum();
        ensure!(
            more_lines == 0,
            "a value spans lines, so the next {more_lines} line(s) are left out too; close its quote, or put it on one line"
        );
        let mut values = positions
            .map(|position| position.and_then(|at| fields.get(at)).map_or("", String::as_str));
        check_id(values[0])?;
        for value in &mut values {
            *value = empty_if_placeholder(value)?;
        }
        parse(*line, values)
    });
    let ignored =
        (0..header.len()).filter(|at| !positions.contains(&Some(*at)) && !header[*at].is_empty());
    Ok(Sheet { ignored_columns: ignored.map(|at| header[at].clone()).collect(), ..sheet })
}
