use std::io;

/// Something is wrong with a file as a whole.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct FileError {
    file: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    /// The text says what is wrong and what resolves it.
    #[error("{0}")]
    Refused(String),
    /// It shows no sign of holding what is imported. In an archive or a workbook it is skipped.
    #[error("{0}")]
    Unrelated(String),
}

pub(crate) const NOT_UTF8: &str =
    "has bytes that are not UTF-8; name the file's encoding, such as --encoding windows-1252";

impl Problem {
    pub fn not_utf8(line: u64) -> Self {
        Self::Refused(format!("line {line} {NOT_UTF8}"))
    }

    pub fn in_file(self, file: &str) -> FileError {
        FileError { file: file.to_owned(), problem: self }
    }
}
