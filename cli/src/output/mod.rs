//! Results go to standard output, as words or as JSON. Everything else goes to standard error.

mod list;
mod table;
mod terminal;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use farebox_contract::Code;
use serde::Serialize;
use serde_json::json;

pub use list::{Format, Listed, Value};
pub use table::Table;
pub use terminal::{Log, one_line, printable};

use terminal::{for_a_terminal, write_json};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a command's one result.
    pub fn result(self, value: &impl Serialize, words: impl Display) -> Result<()> {
        let mut out = io::stdout();
        let printed = if self.json {
            write_json(&mut out, value)
        } else if out.is_terminal() {
            writeln!(out, "{}", for_a_terminal(words.to_string().trim_end()))
        } else {
            writeln!(out, "{}", words.to_string().trim_end())
        };
        unless_unread(printed.map_err(Into::into))
    }

    /// Says why a command has failed. With `--json`, standard error ends with the same as an object. Standard output
    /// has only results, so that no script takes an error for one.
    pub fn failure(self, message: &str, code: Option<Code>) {
        note(format_args!("error: {}", printable(message)));
        if self.json {
            _ = write_json(&mut io::stderr(), &json!({ "error": message, "code": code }));
        }
    }
}

/// A reader such as `head` has seen enough. That is no failure, and must not hide the command's own status.
fn unless_unread(printed: Result<()>) -> Result<()> {
    let is_unread =
        |error: &anyhow::Error| error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe);
    printed.or_else(|error| if is_unread(&error) { Ok(()) } else { Err(error) })
}

pub fn note(message: impl Display) {
    // With standard error gone there is nobody to tell.
    _ = writeln!(io::stderr(), "{}", for_a_terminal(&message.to_string()));
}

/// Such as `1 ride` or `15,201 rides`.
pub fn counted(count: usize, singular: &str, plural: &str) -> String {
    format!("{} {}", indicatif::HumanCount(count as u64), if count == 1 { singular } else { plural })
}
