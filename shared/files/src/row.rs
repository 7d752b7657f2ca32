use farebox_contract::Invalid;

/// One record of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// As the file has it. Of a row past the size limit, the first 256 KB.
    pub text: String,
    /// An object made of a table row's cells, or a line of JSON Lines, which nothing has validated yet.
    pub json: Result<String, Invalid>,
    /// Given only for a row past the size limit.
    pub oversize: Option<Oversize>,
    /// The unchecked text of each field that a table has a column for, by the field's name. A ride has them only
    /// where `json` is an error, since its `json` otherwise says the same. JSON Lines has none.
    pub cells: Vec<(&'static str, String)>,
}

/// Identifies the whole of a row of which only the start is kept. Its line ending is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Oversize {
    pub bytes: usize,
    pub sha256: [u8; 32],
}
