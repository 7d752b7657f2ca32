//! Finds the files in a zip archive, and the sheets in a workbook.

use std::io::{self, Read};

use zip::{CompressionMethod as Method, ZipArchive};

use crate::error::Problem;
use crate::packing::{Packing, damaged};
use crate::source::Source;
use crate::stored::{SharedFile, Stored};
use crate::{Encoding, FileError, workbook};

/// Operators publish a year as a zip of the months' zips, which may hold workbooks.
const MAX_DEPTH: usize = 3;
/// Trip files shrink to a tenth or so. What swells far more was made to fill a disk.
const MAX_SWELLING: u64 = 200;
const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;
/// A workbook's texts are held in memory.
const MAX_WORKBOOK_BYTES: u64 = 1 << 30;

/// A file of an archive, or a sheet of a workbook.
pub(crate) struct Member {
    pub name: String,
    pub source: Result<Source, Problem>,
}

/// The members of `file`, in the order in which it has them.
pub(crate) fn members(name: &str, file: SharedFile, encoding: Option<Encoding>) -> Result<Vec<Member>, FileError> {
    let allowance = Allowance(file.length.saturating_mul(MAX_SWELLING).max(ALWAYS_ALLOWED_BYTES));
    let mut search = Search { encoding, allowance, found: Vec::new() };
    search.archive(name, file, 1).map_err(|problem| problem.in_file(name))?;
    Ok(search.found)
}

/// How many more bytes may be unpacked.
pub(crate) struct Allowance(u64);

impl Allowance {
    pub fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            Problem::Refused(format!(
                "it unpacks to more than {MAX_SWELLING} times its size; if you trust it, unpack it or save it as CSV"
            ))
        })?;
        Ok(())
    }
}

struct Search {
    encoding: Option<Encoding>,
    allowance: Allowance,
    found: Vec<Member>,
}

impl Search {
    fn archive(&mut self, name: &str, file: SharedFile, depth: usize) -> Result<(), Problem> {
        if depth > MAX_DEPTH {
            return Err(Problem::Refused(format!("archives lie more than {MAX_DEPTH} deep in it; unpack it")));
        }
        let mut archive = ZipArchive::new(file.clone()).map_err(damaged)?;
        let holds = |path: &str| archive.index_for_name(path).is_some();
        if holds("xl/workbook.xml") {
            self.measure_workbook(&mut archive)?;
            self.found.extend(workbook::sheets(name, file, &mut self.allowance)?);
            return Ok(());
        }
        if holds("[Content_Types].xml") && holds("word/document.xml") {
            return Err(Problem::Unrelated("this is a Word document, not a table".into()));
        }
        if holds("xl/workbook.bin") || (holds("mimetype") && holds("content.xml")) {
            return Err(Problem::Refused("this is an OpenDocument or .xlsb file; save it as .xlsx or CSV".into()));
        }
        if archive.has_duplicate_names() {
            return Err(Problem::Refused("it holds several files of one name; unpack it, and keep each".into()));
        }
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(damaged)?;
            let path = entry.name().map_err(damaged)?;
            if entry.is_dir() || is_system_file(&path) {
                continue;
            }
            if entry.encrypted() {
                return Err(Problem::Refused("it needs a password; unpack it".into()));
            }
            if !matches!(entry.compression(), Method::Stored | Method::Deflated | Method::Deflate64) {
                return Err(Problem::Refused("it is compressed in another way than Deflate; unpack it".into()));
            }
            self.allowance.spend(entry.size())?;
            let name = format!("{name}/{path}");
            let stored = Stored::InZip { archive: archive.clone(), index, length: entry.size() };
            if let Err(problem) = self.file(&name, stored, depth) {
                self.found.push(Member { name, source: Err(problem) });
            }
        }
        Ok(())
    }

    fn file(&mut self, name: &str, stored: Stored, depth: usize) -> Result<(), Problem> {
        if let (Packing::Zip, bytes) = Packing::of(stored.bytes()?)? {
            return self.archive(name, SharedFile::spool(bytes)?, depth + 1);
        }
        self.found.push(Member { name: name.to_owned(), source: Ok(Source { stored, encoding: self.encoding }) });
        Ok(())
    }

    /// The sizes that an archive states may be false, so this unpacks it once, to nowhere.
    fn measure_workbook(&mut self, archive: &mut ZipArchive<SharedFile>) -> Result<(), Problem> {
        let mut total = 0;
        for index in 0..archive.len() {
            let room = self.allowance.0.min(MAX_WORKBOOK_BYTES);
            let mut part = archive.by_index(index).map_err(damaged)?.take(room + 1);
            let length = io::copy(&mut part, &mut io::sink())?;
            self.allowance.spend(length)?;
            total += length;
            if total > MAX_WORKBOOK_BYTES {
                return Err(Problem::Refused("the workbook unpacks to more than 1 GB; save it as CSV".into()));
            }
        }
        Ok(())
    }
}

/// What macOS, Windows and Office leave beside a person's files.
fn is_system_file(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    path.contains("__MACOSX/")
        || name.starts_with("._")
        || name.starts_with("~$")
        || matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini")
}
