//! From the rows of a file to the messages of a run.

use std::sync::Arc;

use farebox_files::Row;
use farebox_operations::Submitted;
use farebox_platform::delivery::{Checksum, Message, Origin, UnreadRow};

/// A file's row as a message, with its place in the file.
pub fn submission(file: Arc<str>, row: Row) -> Submitted {
    let origin = Some(Origin { file, line: row.line, text: row.text });
    match row.json {
        Ok(json) => Message { origin, ..json.into() }.into(),
        Err(problem) => {
            let whole = row.oversize.map(|whole| Checksum { bytes: whole.bytes, sha256: whole.sha256 });
            let unread = Some(Box::new(UnreadRow { cells: row.cells, whole }));
            Submitted { message: Message { origin, unread, ..String::new().into() }, problem: Some(problem) }
        }
    }
}
