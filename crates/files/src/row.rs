//! One row of a file.

/// A line that is not blank, without empty fields at its end.
pub struct Row {
    pub line: u64,
    pub fields: Vec<String>,
    /// How many fields it had, counting the empty ones at its end.
    pub width: usize,
    /// Whether it is the last row, and the file ends without a line break.
    pub is_unfinished: bool,
}
