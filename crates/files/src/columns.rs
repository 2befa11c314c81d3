//! Finding a table's columns by their names, in any order and case.

use std::io::Read;

use anyhow::{Context, Result, ensure};

use crate::{
    Sheet,
    header::TITLE_ROWS_MAX,
    ids::{check_id, or_empty},
    rows::{self, Row},
};

/// The names that one column may have, the usual one first.
pub type Names = &'static [&'static str];

/// The first column is an id and must be there. A column or a value that is missing reads as empty.
pub fn read<T, const N: usize>(
    file: impl Read,
    columns: [Names; N],
    mut parse: impl FnMut(u64, [&str; N]) -> Result<Option<T>>,
) -> Result<Sheet<T>> {
    let rows = rows::read(file)?;
    let is_header = |row: &Row| row.fields.iter().any(|name| is_one_of(name, columns[0]));
    let at = rows.iter().take(TITLE_ROWS_MAX + 1).position(is_header).with_context(|| {
        let usual = Vec::from_iter(columns.iter().map(|names| names[0])).join(", ");
        format!("no line at the top names a column {}; the columns are {usual}", columns[0][0])
    })?;
    let (header, mut places) = (&rows[at].fields, [None; N]);
    for (place, names) in places.iter_mut().zip(columns) {
        let found = Vec::from_iter((0..header.len()).filter(|at| is_one_of(&header[*at], names)));
        if let [one, other, ..] = found[..] {
            anyhow::bail!(
                "both {:?} and {:?} could be the column {}; rename one",
                header[one],
                header[other],
                names[0]
            );
        }
        *place = found.first().copied();
    }
    let sheet = Sheet::of(&rows[at + 1..], |Row { line, fields }| {
        // Two exports that were joined.
        if fields == header {
            return Ok(None);
        }
        ensure!(
            fields.len() <= header.len(),
            "it has more values than there are columns; is a quote missing?"
        );
        ensure!(
            !fields.iter().any(|field| field.contains(['\n', '\r'])),
            "a value spans lines; is a quote left open?"
        );
        let mut values =
            places.map(|place| place.and_then(|at| fields.get(at)).map_or("", String::as_str));
        check_id(values[0])?;
        for value in &mut values {
            *value = or_empty(value)?;
        }
        parse(*line, values)
    });
    let ignored =
        (0..header.len()).filter(|at| !places.contains(&Some(*at)) && !header[*at].is_empty());
    Ok(Sheet { ignored_columns: ignored.map(|at| header[at].clone()).collect(), ..sheet })
}

fn is_one_of(name: &str, names: Names) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    names.iter().any(|known| letters(known) == letters(name))
}
