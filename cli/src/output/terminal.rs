//! Keeps users' text from steering a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// A message with its control characters spelt out. Lines stay lines.
pub fn printable(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| c.is_control() && c != '\n')
}

/// Like [`printable`], for text that must stay on its line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    spell_out(text, char::is_control)
}

/// Like [`printable`], for text that may be a whole file, with tabs and Windows line ends.
pub(super) fn for_a_terminal(text: &str) -> String {
    spell_out(&text.replace("\r\n", "\n"), |c| c.is_control() && !matches!(c, '\n' | '\t')).into_owned()
}

fn spell_out(text: &str, is_unsafe: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_unsafe) {
        return text.into();
    }
    let spelt = |c: char| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spelt).collect::<String>().into()
}

/// One line of JSON.
pub(super) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, EscapeAllControls))?;
    writeln!(out)
}

/// JSON itself escapes only the control characters below the space. Terminals obey those from U+007F to U+009F too.
struct EscapeAllControls;

impl Formatter for EscapeAllControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, control)) = text.char_indices().find(|(_, c)| c.is_control()) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(control))?;
            text = &text[at + control.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// Standard error for a log, which writes each entry in one call.
pub struct Log;

impl Write for Log {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        super::note(String::from_utf8_lossy(entry).trim_end());
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
