use std::borrow::Cow;
use std::sync::Arc;

use farebox_contract::{Invalid, visible};

/// One record of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The name of its file. In an archive or a workbook, that of the member or the sheet follows a slash.
    pub file: Arc<str>,
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// As the file has it. Of a row past the size limit, the first 256 KB.
    pub text: String,
    /// An object made of a table row's cells or of a line of JSON Lines. No schema has checked it yet.
    pub json: Result<String, Invalid>,
    /// Given only for a row past the size limit.
    pub oversize: Option<Oversize>,
    /// The unchecked text of each field that the row has, by the field's name. A ride or a line of JSON Lines has them
    /// only where `json` is an error, since its `json` otherwise says the same.
    pub cells: Vec<(&'static str, String)>,
}

/// Identifies the whole of a row of which only the start is kept. Its line ending is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Oversize {
    pub bytes: usize,
    pub sha256: [u8; 32],
}

/// The text of each field that a row has, by the field's name.
#[derive(Default)]
pub(crate) struct Cells(pub Vec<(&'static str, String)>);

impl Cells {
    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| *name == field).map(|(_, text)| text.as_str())
    }

    pub fn require(&self, field: &str) -> Result<&str, Invalid> {
        self.get(field).ok_or_else(|| Invalid::field(field, "is missing"))
    }

    /// As [`Row::cells`] has them.
    pub fn into_visible(mut self) -> Vec<(&'static str, String)> {
        for (_, text) in &mut self.0 {
            if let Cow::Owned(seen) = visible(text) {
                *text = seen;
            }
        }
        self.0
    }
}
