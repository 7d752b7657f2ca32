use std::io::{Cursor, Write};

use farebox_files::InputFile;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{HEADER, TIMES, assert_refused, field, gzip, open, rides, rows};

/// The styles of `workbook`, by their number.
const DATE_AND_TIME: u8 = 1;
const DATE: u8 = 2;
const TIME: u8 = 3;
const FIVE_DIGITS: u8 = 4;

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn trip(id: &str) -> Vec<u8> {
    format!("{HEADER}\n{id},c,{TIMES}\n").into_bytes()
}

fn texts(cells: &str) -> String {
    cells.split(',').map(|text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)).collect()
}

fn number(value: &str, style: u8) -> String {
    format!(r#"<c s="{style}"><v>{value}</v></c>"#)
}

fn workbook(rows: &[String]) -> Vec<u8> {
    workbook_with_sheet("Trips", rows)
}

fn workbook_with_sheet(name: &str, rows: &[String]) -> Vec<u8> {
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |to: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}/{to}" Target="{target}"/></Relationships>"#)
    };
    let book = format!(
        r#"<workbook xmlns:r="{kind}"><sheets><sheet name="{name}" sheetId="1" r:id="a"/></sheets></workbook>"#
    );
    let formats = [0, 22, 14, 21, 164].map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).concat();
    let styles = format!(
        r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs>{formats}</cellXfs></styleSheet>"#
    );
    let sheet = format!("<worksheet><sheetData><row>{}</row></sheetData></worksheet>", rows.join("</row><row>"));
    zip(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml").as_bytes()),
        ("xl/styles.xml", styles.as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ])
}

#[test]
fn every_trip_file_of_an_archive_is_read_and_the_rest_is_named() {
    let archive = zip(&[
        ("a.csv", &trip("1")),
        ("__MACOSX/._a.csv", b"\0\x05"),
        ("README.txt", b"Trips, as they are.\n"),
        ("map.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\n{:"),
        ("empty.csv", b""),
        ("more.zip", &zip(&[("b.csv.gz", &gzip(&trip("2"))), ("c.jsonl", br#"{"rentalId":"3"}"#)])),
    ]);
    let file = open(InputFile::rides, archive, "").unwrap();
    let skipped: Vec<_> = file.skipped().iter().map(|skipped| skipped.file.rsplit('/').next().unwrap()).collect();
    assert_eq!(skipped, ["README.txt", "map.png", "empty.csv"]);
    let progress = file.progress();
    let rows: Vec<_> = file.map(Result::unwrap).collect();
    assert_eq!(field(&rows, "rentalId"), ["1", "2", "3"]);
    assert!(rows[1].file.ends_with("/more.zip/b.csv.gz"));
    assert_eq!(Some(progress.read()), progress.total());
}

#[test]
fn a_member_that_may_hold_rides_is_never_skipped() {
    let beside = |other: &[u8]| zip(&[("a.csv", &trip("1")), ("other", other)]);
    assert_refused(beside(format!("Fahrt,Kunde,Von,Bis\n2,c,{TIMES}").as_bytes()), "", &["/other", "--column"]);
    assert_refused(beside(b"BZh91AY&SY"), "", &["/other", "bzip2"]);
    assert_refused(zip(&[("a.csv", b"x,y\n1,2")]), "", &["nothing to read", "a.csv", "The headers are"]);
}

#[test]
fn a_sheet_or_member_that_is_named_as_refunds_stops_an_import_of_payments() {
    let lines = ["paymentId,invoiceNumber,amount,currency", "p,INV-000001,10,EUR"];
    let table = lines.join("\n");
    let sheet = |name| workbook_with_sheet(name, &lines.map(texts));
    let beside = |name| zip(&[("paid.csv", table.as_bytes()), (name, table.as_bytes())]);
    for (file, name) in [(sheet("Refunds"), "/Refunds"), (beside("failed/may.csv"), "/failed/may.csv")] {
        let refusal = open(InputFile::payments, file, "").err().unwrap().to_string();
        assert!(refusal.contains(name) && refusal.contains("rename it"), "{refusal}");
    }
    assert_eq!(field(&rows(InputFile::payments, sheet("May"), ""), "amount"), ["10"]);
    assert_eq!(field(&rides(zip(&[("returns.csv", &trip("1"))]), ""), "rentalId"), ["1"]);
}

#[test]
fn a_damaged_archive_or_a_bomb_gives_no_row() {
    let mut damaged = zip(&[("a.csv", &trip("1"))]);
    let directory = damaged.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    let mut swollen = damaged.clone();
    let checksum = directory + 16;
    let size = directory + 24;
    damaged[checksum] ^= 1;
    assert_refused(damaged, "", &["a.csv", "cannot be read"]);
    swollen[size + 3] = 0x7f;
    assert_refused(swollen, "", &["200 times its size"]);
    let nested = (0..4).fold(trip("1"), |inner, _| zip(&[("inner", &inner)]));
    assert_refused(nested, "", &["deep"]);
    let far_corner = r#"<c r="XFD1048576"><v>1</v></c>"#.to_owned();
    assert_refused(workbook(&[texts(HEADER), far_corner]), "", &["200 times its size"]);
}

#[test]
fn a_workbooks_dates_and_numbers_are_read_by_their_values() {
    let ride = |id: String, start: String| {
        [id, texts("c"), start, number("46328", DATE), number("0.34722222222222227", TIME)].concat()
    };
    let book = workbook(&[
        texts("rentalId,customerId,Start,End Date,End Time"),
        ride(number("123456789012345", 0), number("46328.333333333328", DATE_AND_TIME)),
        ride(number("417", FIVE_DIGITS), number("46328", DATE_AND_TIME)),
        ride(number("1.2345678901234567E+18", 0), number("46328", DATE_AND_TIME)),
        ride(number("5", 0), number("46328", DATE)),
    ]);
    let rows = rides(book, "timezone UTC; encoding windows-1252");
    assert_eq!(field(&rows[..2], "rentalId"), ["123456789012345", "00417"]);
    assert_eq!(field(&rows[..2], "startedAt"), ["2026-11-02T08:00:00Z", "2026-11-02T00:00:00Z"]);
    assert_eq!(field(&rows[..1], "endedAt"), ["2026-11-02T08:20:00Z"]);
    let reasons = field(&rows[2..], "rentalId");
    assert!(reasons[0].contains("rounded") && reasons[1].contains("no time of day"), "{reasons:?}");
    assert_eq!(rows[3].line, 5);
}

#[test]
fn xz_is_read_and_other_formats_are_called_by_their_names() {
    assert_eq!(field(&rides(XZ, ""), "rentalId"), ["r"]);
    assert_refused(&XZ[..XZ.len() - 30], "", &["cannot be read"]);
    assert_refused(b"BZh91AY&SY\xff", "", &["bzip2 -dc"]);
    assert_refused(b"\x28\xb5\x2f\xfd\x04\x58", "", &["zstd -dc"]);
    assert_refused(b"\xd0\xcf\x11\xe0\xa1\xb1", "", &[".xls"]);
    assert_refused(gzip(&[&b"a.csv"[..], &[0; 252], b"ustar\0", &trip("1")].concat()), "", &["tar -xf"]);
}

/// `{"rentalId":"r"}`, as xz compresses it.
const XZ: &[u8] = b"\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x16\x00\x00\x00\x74\x2f\xe5\xa3\
    \x01\x00\x0f\x7b\x22\x72\x65\x6e\x74\x61\x6c\x49\x64\x22\x3a\x22\x72\x22\x7d\x00\x9c\xd1\x65\xd4\
    \x4c\xa4\x20\xcb\x00\x01\x28\x10\xe5\x0b\x6c\x60\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04\x59\x5a";
