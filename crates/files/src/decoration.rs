//! What query tools and exports add around a table's rows and values.

use anyhow::{Result, ensure};

use crate::row::Row;

/// A spreadsheet takes a value that starts with one of these for a formula, so exports escape it.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

const TIMINGS: [&str; 3] = ["Time: ", "Completion time: ", "Elapsed: "];
const TOTALS: [&str; 5] = ["total", "totals", "grandtotal", "sum", "count"];

/// Refuses the last row of a table if a spreadsheet seems to have added it.
pub fn check_not_totals(row: &Row, table: &[Row]) -> Result<()> {
    let is_last = table.last().is_some_and(|last| last.line == row.line);
    let label = row.fields.iter().find(|field| !field.is_empty());
    ensure!(
        !(is_last && label.is_some_and(|label| is_one_of(label, &TOTALS))),
        "it looks like a line of totals and not like a row; remove it"
    );
    Ok(())
}

/// Compares a label with known names by their letters and digits alone, in upper or lower case.
pub fn is_one_of(label: &str, names: &[&str]) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    names.iter().any(|name| letters(name) == letters(label))
}

/// Whether a line is blank, a rule, a query's count of rows or time, or the fence around text from a chat.
pub fn is_decoration(fields: &[String]) -> bool {
    let is_rule = fields.iter().any(|field| field.contains("--") || field.contains(['─', '═']))
        && fields.iter().all(|field| field.chars().all(is_of_a_rule));
    match fields {
        [] => true,
        [only] => {
            is_rule
                || only.starts_with("```")
                || is_row_count(only)
                || TIMINGS.iter().any(|start| only.starts_with(start))
        }
        _ => is_rule,
    }
}

fn is_of_a_rule(c: char) -> bool {
    let is_box_drawing = ('\u{2500}'..='\u{257f}').contains(&c);
    is_box_drawing || "-=+:| ".contains(c)
}

/// Recognises lines such as `(2 rows)`, `(2 Zeilen)`, `(2 rows affected)`, `2 rows in set (0.00 sec)` or
/// `2 rows selected.`
fn is_row_count(text: &str) -> bool {
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let Some((count, words)) = inside.unwrap_or(text).split_once(' ') else { return false };
    count.parse::<u64>().is_ok() && (inside.is_some() || words.starts_with("row"))
}

/// Takes the escapes for spreadsheets off the values below a table's column names.
pub fn unescape(rows: &mut [Row]) {
    let width = rows.iter().map(|row| row.fields.len()).max().unwrap_or(0);
    let has_prefix = |column: usize| {
        let values = rows.iter().filter_map(|row| row.fields.get(column));
        let mut values = values.filter(|value| !value.is_empty() && *value != "NULL").peekable();
        values.peek().is_some() && values.all(|value| value.starts_with('\''))
    };
    // Some exports put an apostrophe before every text. One name that starts so proves nothing.
    let mut prefixed = Vec::from_iter((0..width).map(has_prefix));
    if prefixed.iter().filter(|is_prefixed| **is_prefixed).count() < 2
        && prefixed.first() != Some(&true)
    {
        prefixed.fill(false);
    }
    for row in rows {
        for (value, is_prefixed) in row.fields.iter_mut().zip(&prefixed) {
            *value = unescaped(value, *is_prefixed).to_owned();
        }
    }
}

fn unescaped(value: &str, is_column_prefixed: bool) -> &str {
    if let Some(text) = value.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')) {
        return text;
    }
    let Some(rest) = value.strip_prefix('\'') else { return value };
    let is_number = !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
    if is_column_prefixed {
        // With one at its end too, it is quoted as in SQL.
        rest.strip_suffix('\'').unwrap_or(rest)
    } else if is_number || rest.starts_with(FORMULA_STARTS) {
        rest
    } else {
        value
    }
}
