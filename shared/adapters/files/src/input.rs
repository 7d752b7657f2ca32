use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::Path;

use crate::archive::{self, Member};
use crate::error::Problem;
use crate::fields::Subject;
use crate::packing::Packing;
use crate::part::{Part, Request};
use crate::payment::has_warning_word;
use crate::source::Source;
use crate::stored::{Bytes, SharedFile, Stored};
use crate::{FileError, Layout, Progress, ReadOptions, Row, Unread};

const NAMED_AS_NO_PAYMENTS: &str = "its name says that its rows may not be money received; remove this sheet or file \
    and import the rest, or rename it if its rows are to be read as payments";

/// The rows of CSV, JSON Lines or a workbook, or of all such files in a zip archive. The path `-` is standard input.
///
/// An ambiguous file fails on opening, before it gives any row. After an error there are no more rows.
pub struct InputFile {
    name: String,
    progress: Progress,
    unread: Unread,
    skipped: Vec<Skipped>,
    parts: VecDeque<Part>,
}

/// A file of an archive, or a sheet of a workbook, that holds nothing to import.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

impl InputFile {
    /// A row gives a plain ride, which is the `data` of RentalEnded, or the event that a line holds.
    pub fn rides(path: &Path, options: &ReadOptions) -> Result<Self, FileError> {
        Self::open(path, Subject::Rides, options)
    }

    /// Like [`InputFile::rides`], but JSON Lines stay as they are written, as the API and the queues get them.
    pub fn events(path: &Path) -> Result<Self, FileError> {
        Self::open(path, Subject::Events, &ReadOptions::default())
    }

    /// A row gives a string for each contact field that it has, even where the cell is empty.
    pub fn contacts(path: &Path, options: &ReadOptions) -> Result<Self, FileError> {
        Self::open(path, Subject::Contacts, options)
    }

    /// A row gives strings, with `amount` as a decimal in whole units, such as `"12.50"`. An amount that JSON Lines
    /// give as a number stays one, and so does an event.
    pub fn payments(path: &Path, options: &ReadOptions) -> Result<Self, FileError> {
        Self::open(path, Subject::Payments, options)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    pub fn unread(&self) -> Unread {
        self.unread.clone()
    }

    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// One for each file or sheet that is still to be read.
    pub fn layouts(&self) -> impl Iterator<Item = Layout> {
        self.parts.iter().map(Part::layout)
    }

    fn open(path: &Path, subject: Subject, options: &ReadOptions) -> Result<Self, FileError> {
        let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let request = Request { subject, options, unread: Unread::default() };
        let in_file = |problem: Problem| problem.in_file(&name);
        let mut skipped = Vec::new();
        let parts = match Opened::at(path).map_err(in_file)? {
            Opened::Pipe(bytes) => vec![Part::of_pipe(&name, bytes, &request).map_err(in_file)?],
            Opened::File(file) => {
                let source = Source { stored: Stored::File(file), encoding: options.encoding };
                vec![Part::of_file(&name, source, &request).map_err(in_file)?]
            }
            Opened::Zip(file) => {
                parts_of(&name, archive::members(&name, file, options.encoding)?, &request, &mut skipped)?
            }
        };
        if parts.is_empty() {
            let reasons = skipped.iter().map(|Skipped { file, reason }| format!("\n{file}: {reason}"));
            return Err(in_file(Problem::Refused(format!("it holds nothing to read{}", String::from_iter(reasons)))));
        }
        let progress = Progress::of(parts.iter().map(Part::length).sum());
        skipped.iter_mut().for_each(Skipped::shorten);
        Ok(Self { name, progress, unread: request.unread, skipped, parts: parts.into() })
    }
}

impl Skipped {
    /// Keeps the cause, and drops the advice on how to read a file that nobody wants read.
    fn shorten(&mut self) {
        self.reason.truncate(self.reason.find([';', '\n']).unwrap_or(self.reason.len()));
    }
}

fn parts_of(
    archive: &str,
    members: Vec<Member>,
    request: &Request,
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<Part>, FileError> {
    let mut parts = Vec::new();
    for Member { name, source } in members {
        let own_name = name.strip_prefix(archive).unwrap_or(&name);
        match source.and_then(|source| Part::of_file(&name, source, request)) {
            Ok(part) if part.is_blank() => skipped.push(Skipped { file: name, reason: "it is empty".into() }),
            Ok(_) if request.subject == Subject::Payments && has_warning_word(own_name) => {
                return Err(Problem::Refused(NAMED_AS_NO_PAYMENTS.into()).in_file(&name));
            }
            Ok(part) => parts.push(part),
            Err(Problem::Unrelated(reason)) => skipped.push(Skipped { file: name, reason }),
            Err(problem) => return Err(problem.in_file(&name)),
        }
    }
    Ok(parts)
}

enum Opened {
    Pipe(Bytes),
    File(SharedFile),
    Zip(SharedFile),
}

impl Opened {
    fn at(path: &Path) -> Result<Self, Problem> {
        if path == Path::new("-") {
            return Self::pipe(Box::new(io::stdin()));
        }
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::pipe(Box::new(file));
        }
        let file = SharedFile::new(file)?;
        match Packing::of(Box::new(file.clone()))? {
            (Packing::Zip, _) => Ok(Self::Zip(file)),
            _ => Ok(Self::File(file)),
        }
    }

    fn pipe(bytes: Bytes) -> Result<Self, Problem> {
        match Packing::of(bytes)? {
            // An archive lists its files at its end.
            (Packing::Zip, bytes) => Ok(Self::Zip(SharedFile::spool(bytes)?)),
            (_, bytes) => Ok(Self::Pipe(bytes)),
        }
    }
}

impl Iterator for InputFile {
    type Item = Result<Row, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.parts.front_mut()?.next(&self.progress) {
                Ok(Some(row)) => return Some(Ok(row)),
                Ok(None) => _ = self.parts.pop_front(),
                Err(error) => {
                    self.parts.clear();
                    return Some(Err(error));
                }
            }
        }
    }
}
