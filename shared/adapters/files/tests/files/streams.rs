use farebox_files::InputFile;

use crate::support::{HEADER, TIMES, assert_refused, field, gzip, open, rides};

#[test]
fn json_lines_that_need_no_mending_are_passed_on_with_their_numbers() {
    for first in ["not json", "[]", "{", "{\"cut\":"] {
        let rows = rides(format!("{first}\r\n  \r\n{{\"a\": 1}}\r\n{}\n{{}}", "x".repeat(300_000)), "");
        let found: Vec<_> = rows.iter().map(|row| (row.line, row.json.as_deref().ok())).collect();
        assert_eq!(found, [(1, Some(first)), (3, Some("{\"a\": 1}")), (4, None), (5, Some("{}"))]);
    }
    assert_eq!(rides("{'a': 1}", "").len(), 1);
    assert_eq!(rides("\n", ""), []);
}

#[test]
fn other_formats_get_one_message() {
    assert_refused("[{\"a\":1}]", "", &["JSON array"]);
    assert_refused("[\n{\"a\":1},\n{\"a\":2}\n]", "", &["JSON array"]);
    assert_refused("{\n  \"a\": 1\n}", "", &["several lines"]);
    assert_refused(b"PK\x03\x04\x14\0\xff", "", &["cannot be read", "Zip archive"]);
}

#[test]
fn other_encodings_need_their_flag() {
    let file = [format!("{HEADER}\nr1,c,{TIMES}\nr2,Zo").as_bytes(), b"\xeb,", TIMES.as_bytes()].concat();
    assert_refused(&file, "", &["line 3", "--encoding"]);
    assert_refused(b"{}\n{\"customerId\":\"\xeb\"}", "", &["line 2", "--encoding"]);
    assert_eq!(field(&rides(&file, "encoding windows-1252"), "customerId"), ["c", "Zoë"]);
    assert!(field(&rides(&file, "encoding utf-8"), "customerId")[1].contains("lost in decoding"));
    let unmarked: Vec<_> = HEADER.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(unmarked, "", &["--encoding"]);
}

#[test]
fn progress_counts_stored_bytes_and_a_cut_archive_gives_no_row() {
    let archive = gzip(format!("{HEADER}\n{}", format!("r,c,{TIMES}\n").repeat(5_000)).as_bytes());
    let file = open(InputFile::rides, &archive, "").unwrap();
    let progress = file.progress();
    assert_eq!(file.count(), 5_000);
    assert_eq!((progress.read(), progress.total()), (archive.len() as u64, Some(archive.len() as u64)));
    assert_refused(&archive[..archive.len() - 10], "", &["cannot be read"]);
}

#[cfg(unix)]
mod pipes {
    use std::io::{PipeReader, PipeWriter, Write};
    use std::os::fd::AsRawFd;

    use super::*;
    use crate::support::options;

    fn piped(bytes: &[u8]) -> (PipeReader, PipeWriter) {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(bytes).unwrap();
        (reader, writer)
    }

    fn rides_from(reader: &PipeReader) -> InputFile {
        InputFile::rides(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref(), &options("")).unwrap()
    }

    #[test]
    fn json_lines_arrive_before_the_pipe_closes() {
        let (reader, mut writer) = piped(b"{\"a\":1}\n");
        let mut file = rides_from(&reader);
        assert_eq!(file.next().unwrap().unwrap().text, "{\"a\":1}");
        writer.write_all(b"{\"customerId\":\"\xeb\"}\n{}").unwrap();
        drop(writer);
        assert_eq!(file.map(|row| row.unwrap().json.is_ok()).collect::<Vec<_>>(), [false, true]);
    }

    #[test]
    fn csv_is_read_as_from_a_file() {
        let text = format!("{HEADER}\n{}", format!("r,c,{TIMES}\n").repeat(2_000));
        let (reader, writer) = piped(&gzip(text.as_bytes()));
        drop(writer);
        let file = rides_from(&reader);
        let content = |row: farebox_files::Row| (row.line, row.text, row.json);
        assert!(file.map(Result::unwrap).map(content).eq(rides(text, "").into_iter().map(content)));
    }
}
