//! Decides which field each key of a JSON line holds.

use std::collections::BTreeMap;

use farebox_contract::Invalid;

use crate::ColumnMapping;
use crate::columns::unknown_fields;
use crate::error::Problem;
use crate::fields::{Field, Kind, plain};
use crate::members::{Members, Value};
use crate::part::Request;
use crate::unread::{MAX_NAME_BYTES, MAX_NAMES};

/// How sure it is that a key holds a field. Where a line has several keys for one field, the surest is read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    /// Such as `rental_id`.
    Similar,
    Exact,
    /// By `--column`.
    Named,
}

/// A member of a line that is read.
pub(crate) struct Read<'a> {
    pub field: &'static Field,
    pub how: Match,
    pub key: &'a str,
    pub value: Value<'a>,
}

/// The members of one line.
pub(crate) struct Sorted<'a> {
    pub read: Vec<Read<'a>>,
    pub unread: Vec<(&'a str, Value<'a>)>,
    /// It has a key that `--column FIELD=` leaves out, or whose field another key gives.
    pub has_displaced: bool,
}

pub(crate) struct Keys {
    fields: &'static [Field],
    mappings: Vec<ColumnMapping>,
    known: BTreeMap<String, Option<(&'static Field, Match)>>,
}

impl Keys {
    pub fn new(request: &Request) -> Result<Self, Problem> {
        let fields = request.subject.fields();
        let problems = unknown_fields(fields, &request.options.columns);
        if !problems.is_empty() {
            return Err(Problem::Refused(problems.join("\n")));
        }
        Ok(Self { fields, mappings: request.options.columns.clone(), known: BTreeMap::new() })
    }

    pub fn sort<'a>(&mut self, members: &'a Members) -> Result<Sorted<'a>, Invalid> {
        let mut sorted = Sorted { read: Vec::with_capacity(members.0.len()), unread: Vec::new(), has_displaced: false };
        for (key, value) in &members.0 {
            match self.field_of(key) {
                Some((field, how)) => sorted.add(Read { field, how, key, value: *value })?,
                None => {
                    sorted.has_displaced |=
                        !self.mappings.is_empty() && self.fields.iter().any(|field| field.key == key);
                    sorted.unread.push((key, *value));
                }
            }
        }
        sorted.choose_ending();
        Ok(sorted)
    }

    fn field_of(&mut self, key: &str) -> Option<(&'static Field, Match)> {
        if let Some(found) = self.known.get(key) {
            return *found;
        }
        let found = self.find(key);
        if self.known.len() < MAX_NAMES && key.len() <= MAX_NAME_BYTES {
            self.known.insert(key.to_owned(), found);
        }
        found
    }

    fn find(&self, key: &str) -> Option<(&'static Field, Match)> {
        let simple = plain(key);
        for mapping in self.mappings.iter().filter(|mapping| !mapping.headers.is_empty()) {
            if mapping.headers == key || (!simple.is_empty() && plain(&mapping.headers) == simple) {
                return self.fields.iter().find(|field| mapping.is_for(field.name)).map(|field| (field, Match::Named));
            }
        }
        // Producers may add keys of their own, so only a status is known by more than its name.
        let holds = |field: &&Field| match field.kind {
            Kind::Zone => false,
            Kind::Status => field.is_known_as(&simple),
            _ => plain(field.name) == simple,
        };
        let field = self.fields.iter().find(holds)?;
        let is_left_unread =
            self.mappings.iter().any(|mapping| mapping.is_for(field.name) && mapping.headers.is_empty());
        // `durationSeconds` says more than `duration` does.
        let is_unitless = field.kind == Kind::Duration { seconds_per_unit: None };
        let is_duration = matches!(field.kind, Kind::Duration { .. });
        let is_exact = if is_duration { !is_unitless } else { field.key == key };
        let how = if is_exact { Match::Exact } else { Match::Similar };
        if is_left_unread { None } else { Some((field, how)) }
    }
}

impl<'a> Sorted<'a> {
    fn add(&mut self, mut new: Read<'a>) -> Result<(), Invalid> {
        let Some(other) = self.read.iter_mut().find(|other| other.field.key == new.field.key) else {
            self.read.push(new);
            return Ok(());
        };
        let is_duration = matches!(new.field.kind, Kind::Duration { .. });
        if new.how == other.how && new.value.0 != other.value.0 && !is_duration {
            return Err(Invalid::field(new.field.key, format!("is given twice, as {:?} and {:?}", other.key, new.key)));
        }
        if new.how > other.how {
            std::mem::swap(other, &mut new);
        }
        self.has_displaced = true;
        self.unread.push((new.key, new.value));
        Ok(())
    }

    /// A duration counts only where the line has no end.
    fn choose_ending(&mut self) {
        let has_end = self.read.iter().any(|read| read.field.kind == Kind::End && !read.value.is_null());
        let duration = self.read.iter().position(|read| matches!(read.field.kind, Kind::Duration { .. }));
        if has_end && let Some(index) = duration {
            let Read { key, value, .. } = self.read.remove(index);
            self.unread.push((key, value));
        }
    }
}
