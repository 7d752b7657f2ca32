//! Turns the lines of a JSON Lines file into the objects that farebox takes.

use std::io;
use std::sync::Arc;

use farebox_contract::{Invalid, check_limits, excerpt};

use crate::cells::is_garbled;
use crate::error::{NOT_UTF8, Problem};
use crate::fields::{Kind, Subject};
use crate::json_text::without_reason;
use crate::keys::{Keys, Read, Sorted};
use crate::lines::{Line, Lines, trim};
use crate::members::Members;
use crate::part::Request;
use crate::payment::AmountForm;
use crate::rejects::Form;
use crate::row::Cells;
use crate::source::Text;
use crate::unread_keys::UnreadKeys;
use crate::{Row, StatusMapping, contact, payment, ride_line};

pub(crate) struct JsonLines {
    subject: Subject,
    /// A decoder shows bytes that it cannot read only by the replacement character.
    is_decoded: bool,
    keys: Keys,
    statuses: Vec<StatusMapping>,
    unread: UnreadKeys,
    found: Found,
}

/// What a prescan of the whole file has shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Found {
    Nothing,
    /// So nothing need be parsed a second time.
    OnlyExactLines,
    Anything,
}

/// What becomes of one line.
enum Reading {
    AsWritten,
    Mended(String),
    Rejected(Invalid, Cells),
    /// A value that is read has bytes that are not UTF-8.
    Garbled(Cells),
}

impl JsonLines {
    /// For a pipe, where a doubtful line is rejected alone, since those before it have had their effect.
    pub fn new(request: &Request) -> Result<Self, Problem> {
        Ok(Self {
            subject: request.subject,
            is_decoded: request.options.encoding.is_some(),
            keys: Keys::new(request)?,
            statuses: request.options.statuses.clone(),
            unread: UnreadKeys::new(request),
            found: Found::Anything,
        })
    }

    /// Looks through the whole file, and refuses it if anything about it is in doubt.
    pub fn prescan(text: Text, request: &Request) -> Result<Self, Problem> {
        let mut json = Self { found: Found::Nothing, ..Self::new(request)? };
        let mut lines = Lines::new(text);
        let mut line = Line::default();
        while lines.read(&mut line)? {
            let text = without_reason(trim(&line.text));
            if text.is_empty() {
                continue;
            }
            let found = match json.read(&line, &text) {
                Reading::Garbled(_) if line.is_lossy => return Err(Problem::not_utf8(line.number)),
                Reading::AsWritten => Found::OnlyExactLines,
                _ => Found::Anything,
            };
            json.found = json.found.max(found);
        }
        match json.unread.refusal() {
            Some(refusal) => Err(Problem::Refused(refusal)),
            None => Ok(json),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.found == Found::Nothing
    }

    pub fn form(&self) -> Form {
        Form::JsonLines { is_decoded: self.is_decoded }
    }

    pub fn next(&mut self, file: &Arc<str>, lines: &mut Lines<Text>) -> io::Result<Option<Row>> {
        let mut line = Line::default();
        while lines.read(&mut line)? {
            let text = without_reason(trim(&line.text));
            if text.is_empty() && line.flaw.is_none() {
                continue;
            }
            let is_exact = self.found == Found::OnlyExactLines && line.flaw.is_none();
            let reading = if is_exact { Reading::AsWritten } else { self.read(&line, &text) };
            let (json, cells) = match reading {
                Reading::AsWritten => (Ok(text.into_owned()), Cells::default()),
                Reading::Mended(json) => (Ok(json), Cells::default()),
                Reading::Rejected(reason, cells) => (Err(reason), cells),
                Reading::Garbled(cells) => (Err(Invalid::whole(format!("the row {NOT_UTF8}"))), cells),
            };
            let oversize = line.oversize();
            let cells = cells.into_visible();
            return Ok(Some(Row { file: file.clone(), line: line.number, text: line.text, json, oversize, cells }));
        }
        Ok(None)
    }

    fn read(&mut self, line: &Line, text: &str) -> Reading {
        if let Some(flaw) = line.flaw {
            return Reading::Rejected(flaw.into(), Cells::default());
        }
        let is_lossy = line.is_lossy || (self.is_decoded && text.contains(char::REPLACEMENT_CHARACTER));
        let untouched = if is_lossy { Reading::Garbled(Cells::default()) } else { Reading::AsWritten };
        if self.subject == Subject::Events {
            return untouched;
        }
        let members = match serde_json::from_str::<Members>(text) {
            Ok(members) => members,
            // Rides are held to their schema next, which says what is wrong.
            Err(_) if self.subject == Subject::Rides || is_lossy => return untouched,
            Err(error) => {
                return Reading::Rejected(
                    Invalid::whole(format!("it is not a valid JSON object: {error}")),
                    Cells::default(),
                );
            }
        };
        let is_event = match self.subject {
            Subject::Payments => members.has("specversion") && !members.has("paymentId"),
            Subject::Rides => members.has("specversion"),
            _ => false,
        };
        if is_event {
            return untouched;
        }
        let sorted = match self.keys.sort(&members) {
            Ok(sorted) => sorted,
            Err(reason) => return Reading::Rejected(reason, Cells::default()),
        };
        if is_lossy && sorted.read.iter().any(|read| is_garbled(read.field, read.value.0)) {
            return Reading::Garbled(cells(&sorted));
        }
        let mended = self.unread.note(&sorted, line.number).and_then(|()| self.mend(&sorted, text));
        mended.unwrap_or_else(|reason| Reading::Rejected(reason, cells(&sorted)))
    }

    fn mend(&self, line: &Sorted, text: &str) -> Result<Reading, Invalid> {
        if self.subject == Subject::Rides && ride_line::is_exact(line) {
            return Ok(Reading::AsWritten);
        }
        check_limits(text)?;
        if self.subject == Subject::Rides {
            return ride_line::mend(line).map(Reading::Mended);
        }
        line.read.iter().try_for_each(check_scalar)?;
        if self.subject == Subject::Contacts {
            return contact::json(&cells(line)).map(Reading::Mended);
        }
        let is_number = line.read.iter().any(|read| read.field.kind == Kind::Amount && read.value.is_number());
        let form = if is_number { AmountForm::JsonNumber } else { AmountForm::WholeUnits };
        payment::json(&cells(line), form, &self.statuses).map(Reading::Mended)
    }
}

/// A status of `false` goes on, to be rejected with the flag that gives it a meaning.
fn check_scalar(Read { field, value, .. }: &Read) -> Result<(), Invalid> {
    if value.is_string() || value.is_number() || value.is_null() || field.kind == Kind::Status {
        return Ok(());
    }
    Err(Invalid::field(field.name, format!("must be text, not {}", excerpt(value.0))))
}

/// Null is as good as no key, except that a payment with a null status is not known to be approved.
fn cells(line: &Sorted) -> Cells {
    let given = line.read.iter().filter(|read| !read.value.is_null() || read.field.kind == Kind::Status);
    let cell = |Read { field, value, .. }: &Read| {
        let text = value.text();
        let text = if field.kind == Kind::Id { &text } else { trim(&text) };
        (field.name, field.read(text).into_owned())
    };
    Cells(given.map(cell).collect())
}
