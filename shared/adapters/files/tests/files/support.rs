use std::io::Write;
use std::path::Path;

use farebox_files::{FileError, InputFile, KnownPlan, ReadOptions, Row};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::tz::TimeZone;
use serde_json::Value;

pub const HEADER: &str = "rentalId,customerId,startedAt,endedAt";
pub const TIMES: &str = "2026-11-02T08:00:00Z,2026-11-02T08:20:00Z";

pub type Open = fn(&Path, &ReadOptions) -> Result<InputFile, FileError>;

/// From flags such as `timezone UTC; column a=b`.
pub fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    for (flag, value) in flags.split("; ").filter_map(|flag| flag.split_once(' ')) {
        match flag {
            "column" => options.columns.push(value.parse().unwrap()),
            "timezone" => options.timezone = Some(TimeZone::get(value).unwrap()),
            "date-order" => options.date_order = Some(value.parse().unwrap()),
            "encoding" => options.encoding = Some(value.parse().unwrap()),
            "ignore-column" => options.ignored_columns.push(value.into()),
            "status" => options.statuses.push(value.parse().unwrap()),
            // The first is the default.
            "plans" => {
                let plan = |(index, id): (usize, &str)| KnownPlan { id: id.into(), name: None, is_default: index == 0 };
                options.plans = value.split(' ').enumerate().map(plan).collect();
            }
            _ => panic!("no flag {flag}"),
        }
    }
    options
}

pub fn open(open: Open, bytes: impl AsRef<[u8]>, flags: &str) -> Result<InputFile, FileError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    open(file.path(), &options(flags))
}

pub fn rows(reader: Open, bytes: impl AsRef<[u8]>, flags: &str) -> Vec<Row> {
    open(reader, bytes, flags).unwrap().map(Result::unwrap).collect()
}

pub fn rides(bytes: impl AsRef<[u8]>, flags: &str) -> Vec<Row> {
    rows(InputFile::rides, bytes, flags)
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, flags: &str, words: &[&str]) {
    let message = open(InputFile::rides, bytes, flags).err().expect("the file is refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

pub fn json(row: &Row) -> Value {
    serde_json::from_str(row.json.as_ref().unwrap()).unwrap()
}

/// One field of each row, or else the row's reason after a `!`.
pub fn field(rows: &[Row], key: &str) -> Vec<String> {
    let value = |row: &Row| match row.json.as_ref().map(|_| json(row)[key].take()) {
        Ok(Value::String(text)) => text,
        Ok(other) => other.to_string(),
        Err(reason) => format!("! {reason}"),
    };
    rows.iter().map(value).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
