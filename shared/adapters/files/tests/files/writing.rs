use std::fs;

use farebox_files::{Cell, CsvExport, InputFile, Rejects};

use crate::support::{HEADER, TIMES, field, open, rides};

/// The rejects file that holds the rows of `bytes` after the first `accepted`.
pub fn reject(bytes: impl AsRef<[u8]>, flags: &str, accepted: usize, reason: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = open(InputFile::rides, bytes, flags).unwrap();
    let path = folder.path().join("rejects");
    let mut rejects = Rejects::create(&path, &file.layouts().next().unwrap()).unwrap();
    file.skip(accepted).for_each(|row| rejects.write(&row.unwrap().text, reason).unwrap());
    rejects.finish().unwrap();
    fs::read_to_string(path).unwrap()
}

#[test]
fn rejects_are_safe_in_a_spreadsheet_and_keep_one_reason() {
    let first = reject(format!("Trips\n{HEADER},note\n007,=1+1,{TIMES},'@a"), "", 0, "first");
    let second = reject(&first, "", 0, "-a, b");
    assert_eq!(second, format!("\u{feff}farebox_reason,{HEADER},note\n\"'-a, b\",'007,'=1+1,{TIMES},'@a\n"));
    let rows = rides(second, "");
    assert_eq!([field(&rows, "rentalId"), field(&rows, "customerId")], [["007"], ["=1+1"]]);
}

#[test]
fn rejects_keep_the_date_order_and_outlast_the_encoding_flag() {
    let flags = "timezone UTC; encoding windows-1252";
    let file = b"tripId;userId;start;end\nr1;c;2/13/2026 8:00;2/13/2026 8:20\nr2;Zo\xeb;2/1/2026 8:00;2/1/2026 8:20";
    assert_eq!(rides(reject(file, flags, 1, "why"), flags)[0].json, rides(file, flags)[1].json);
    assert_eq!(field(&rides(reject(b"{\"a\":\"\xeb\"}", flags, 0, "why"), flags), "a"), ["ë"]);
}

#[test]
fn a_row_that_was_not_mended_is_rejected_again() {
    let file = format!("{HEADER},note\nr1,c,{TIMES}\nr2,c,{TIMES},a,\nr3,\"c,{TIMES},\n");
    let rows = rides(reject(file, "", 0, "why"), "");
    assert_eq!(rows.iter().map(|row| row.json.is_err()).collect::<Vec<_>>(), [true; 3]);
}

#[test]
fn json_lines_keep_their_text_behind_one_reason() {
    let rejects = reject(reject("{\"a\": 1.0}\n{}\n{\"cut\nplain", "", 0, "first"), "", 0, "a \"b\"");
    let lines = [r#","a": 1.0}"#, "}", r#","cut"#, r#","text":"plain"}"#];
    assert_eq!(rejects, lines.map(|rest| format!("{}{rest}\n", r#"{"farebox_reason":"a \"b\"""#)).concat());
    assert_eq!(rides(rejects, "")[0].json.as_deref(), Ok("{\"a\": 1.0}"));
}

#[test]
fn rejects_replace_only_rejects_and_only_at_the_end() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let trips = format!("{HEADER}\nr,c,{TIMES}");
    let layout = open(InputFile::rides, &trips, "").unwrap().layouts().next().unwrap();
    fs::write(&file, &trips).unwrap();
    assert!(Rejects::create(file.path(), &layout).is_err());

    let earlier = reject(&trips, "", 0, "why");
    fs::write(&file, &earlier).unwrap();
    let rejects = Rejects::create(file.path(), &layout).unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), earlier);
    rejects.finish().unwrap();
    assert_eq!(rides(fs::read(&file).unwrap(), ""), []);
}

#[test]
fn exported_text_stays_text_and_numbers_stay_numbers() {
    let mut output = Vec::new();
    let mut export = CsvExport::new(&mut output, ["id", "amount"]).unwrap();
    for (id, amount) in [("=A1", "-12.50"), ("-1", "3"), (" @a,b", "-1+1"), ("007", "")] {
        export.row([Cell::text(id), Cell::number(amount)]).unwrap();
    }
    export.finish().unwrap();
    assert_eq!(String::from_utf8(output).unwrap(), "id,amount\n'=A1,-12.50\n'-1,3\n\"' @a,b\",'-1+1\n007,\n");
}
