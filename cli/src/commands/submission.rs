use std::sync::Arc;

use farebox_files::Row;
use farebox_operations::Submitted;
use farebox_platform::delivery::{Message, Origin};

/// A file's row as a message, with its place in the file.
pub fn submission(file: Arc<str>, row: Row) -> Submitted {
    let Row { line, text, json, .. } = row;
    let (body, problem) = match json {
        Ok(json) => (json, None),
        Err(problem) => (String::new(), Some(problem)),
    };
    Submitted { message: Message { body, origin: Some(Origin { file, line, text }) }, problem }
}
