//! An export is gzipped JSON Lines: a header, each record, and a trailer that shows that nothing was cut off.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use farebox_contract::Descriptor;
use farebox_platform::store::{Key, Record};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// Past the longest line that a record can give.
const MAX_LINE_BYTES: u64 = 1024 * 1024;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line {
    Farebox { format: u32, export: String },
    Record { table: String, partition: String, sort: String, version: u64, count: i64, body: String },
    End { records: usize },
}

pub(super) struct Writer<W: Write> {
    output: BufWriter<GzEncoder<W>>,
    records: usize,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(output: W, export: String) -> io::Result<Self> {
        let output = BufWriter::with_capacity(1 << 16, GzEncoder::new(output, Compression::fast()));
        let mut writer = Self { output, records: 0 };
        writer.line(&Line::Farebox { format: FORMAT, export })?;
        Ok(writer)
    }

    pub(super) fn record(&mut self, Record { key, version, count, body, .. }: Record) -> io::Result<()> {
        let table = key.table.to_owned();
        let body = BASE64_STANDARD.encode(body);
        self.records += 1;
        self.line(&Line::Record { table, partition: key.partition, sort: key.sort, version, count, body })
    }

    /// Says how many records it has written.
    pub(super) fn finish(mut self) -> io::Result<usize> {
        self.line(&Line::End { records: self.records })?;
        self.output.into_inner()?.finish()?;
        Ok(self.records)
    }

    fn line(&mut self, line: &Line) -> io::Result<()> {
        serde_json::to_writer(&mut self.output, line)?;
        writeln!(self.output)
    }
}

pub(super) struct Reader<R> {
    /// Tells this export from any other.
    pub export: String,
    input: BufReader<GzDecoder<R>>,
    text: String,
    records: usize,
}

impl<R: Read> Reader<R> {
    pub(super) fn new(input: R) -> io::Result<Self> {
        let input = BufReader::with_capacity(1 << 16, GzDecoder::new(input));
        let mut reader = Self { export: String::new(), input, text: String::new(), records: 0 };
        match reader.line() {
            Ok(Line::Farebox { format: FORMAT, export }) => Ok(Self { export, ..reader }),
            Ok(Line::Farebox { .. }) => Err(io::Error::other("it is from a newer farebox: upgrade this one")),
            _ => Err(io::Error::other("it is not an export of a farebox store")),
        }
    }

    /// No record is marked as a fact, so none is published a second time.
    pub(super) fn record(&mut self) -> io::Result<Option<Record>> {
        match self.line()? {
            Line::Record { table, partition, sort, version, count, body } => {
                let table = Descriptor::all_tables().find(|known| *known == table);
                let table =
                    table.ok_or_else(|| io::Error::other("it has a table from a newer farebox: upgrade this one"))?;
                let body = BASE64_STANDARD.decode(body).map_err(io::Error::other)?;
                self.records += 1;
                Ok(Some(Record { key: Key { table, partition, sort }, version, count, fact: false, body }))
            }
            // Reading to the end has gzip verify its checksum.
            Line::End { records } if records == self.records && self.input.fill_buf()?.is_empty() => Ok(None),
            _ => Err(io::Error::other("its records do not match its trailer")),
        }
    }

    fn line(&mut self) -> io::Result<Line> {
        self.text.clear();
        self.input.by_ref().take(MAX_LINE_BYTES).read_line(&mut self.text)?;
        serde_json::from_str(&self.text)
            .map_err(|error| io::Error::other(format!("it is cut short or damaged: {error}")))
    }
}
