use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::records::Record;
use crate::spreadsheet::{guard_value, unguard};
use crate::{DateOrder, PrivateFile, json_text};

/// The column or key that holds a row's reason. It comes first, so that a row with too few or too many cells keeps
/// its shape.
pub(crate) const REASON: &str = "farebox_reason";
/// Tells spreadsheets that the file is UTF-8, and overrules the `--encoding` that the first file needed.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The form of an input file. Files of equal layouts can share a rejects file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(pub(crate) Form);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    JsonLines { is_decoded: bool },
    Csv { delimiter: u8, headers: Vec<String>, date_order: Option<DateOrder> },
}

/// The header of the reason column keeps the date order, which a few rows may no longer show.
pub(crate) fn date_order_in_header(header: &str) -> Option<DateOrder> {
    header.strip_prefix(REASON)?.trim_matches([' ', '(', ')']).parse().ok()
}

/// Rejected rows with their reasons, in the form of their input. The file takes its name at the end, so it may replace
/// the rejects file that is being read.
pub struct Rejects {
    output: Output,
}

enum Output {
    JsonLines(BufWriter<PrivateFile>),
    Csv { writer: Box<csv::Writer<PrivateFile>>, delimiter: u8, old_reason: Option<usize> },
}

impl Rejects {
    /// Refuses to replace a file that holds anything but rejects.
    pub fn create(path: &Path, layout: &Layout) -> io::Result<Self> {
        if path.is_file() && !holds_rejects(path)? {
            let advice = "it exists and is not a file of rejected rows; choose another name";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, advice));
        }
        let mut file = PrivateFile::create(path)?;
        if layout.0 != (Form::JsonLines { is_decoded: false }) {
            file.write_all(BYTE_ORDER_MARK.as_bytes())?;
        }
        let Form::Csv { delimiter, headers, date_order } = &layout.0 else {
            return Ok(Self { output: Output::JsonLines(BufWriter::new(file)) });
        };
        let mut writer = Box::new(csv::WriterBuilder::new().delimiter(*delimiter).flexible(true).from_writer(file));
        let old_reason = headers.iter().position(|header| header.starts_with(REASON));
        let reason = date_order.map_or(REASON.to_owned(), |order| format!("{REASON} ({order})"));
        write_row(&mut writer, &reason, headers.iter(), old_reason)?;
        Ok(Self { output: Output::Csv { writer, delimiter: *delimiter, old_reason } })
    }

    /// `row_text` is the `text` of a `Row`.
    pub fn write(&mut self, row_text: &str, reason: &str) -> io::Result<()> {
        match &mut self.output {
            Output::JsonLines(file) => writeln!(file, "{}", json_text::with_reason(row_text, reason)),
            Output::Csv { writer, delimiter, old_reason } => {
                // A reason of several lines could be taken for rows behind a stray quote.
                let reason = reason.replace(['\n', '\r'], " ");
                write_row(writer, &reason, Record::of(row_text, *delimiter).cells(), *old_reason)
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        let file = match self.output {
            Output::JsonLines(file) => file.into_inner().map_err(|error| error.into_error())?,
            Output::Csv { writer, .. } => writer.into_inner().map_err(|error| error.into_error())?,
        };
        file.finish()
    }
}

fn write_row(
    writer: &mut csv::Writer<PrivateFile>,
    reason: &str,
    cells: impl Iterator<Item = impl AsRef<str>>,
    old_reason: Option<usize>,
) -> io::Result<()> {
    writer.write_field(guard_value(reason).as_ref())?;
    for (_, cell) in cells.enumerate().filter(|(index, _)| Some(*index) != old_reason) {
        writer.write_field(guard_value(unguard(cell.as_ref())).as_ref())?;
    }
    Ok(writer.write_record(None::<&[u8]>)?)
}

fn holds_rejects(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    Ok(start.trim_start_matches(BYTE_ORDER_MARK).is_empty() || start.contains(REASON))
}
