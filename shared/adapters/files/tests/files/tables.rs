use farebox_files::{ColumnMapping, DateOrder, Encoding, Oversize};
use sha2::{Digest, Sha256};

use crate::support::{HEADER, TIMES, assert_refused, field, rides};

const OPEN_QUOTE: &str = "! a quote opens a cell and does not close it";

#[test]
fn a_row_becomes_a_plain_ride() {
    let text = "007;c-1;2 Nov 2026 9:00 AM +01:00;2026-11-02T08:20:00Z;;b 1";
    let rows = rides(format!("Trips\r\n\r\nTrip Id;user_id;starttime;stoptime;Plan ID;Bike\r\n{text}\r\n"), "");
    let ride = r#"{"rentalId":"007","customerId":"c-1","startedAt":"2026-11-02T08:00:00Z","endedAt":"2026-11-02T08:20:00Z","bikeId":"b 1"}"#;
    let [row] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!((row.line, row.text.as_str(), row.json.as_deref()), (4, text, Ok(ride)));
    farebox_contract::Submission::read(ride).unwrap();
}

#[test]
fn missing_and_doubtful_columns_are_named_with_their_flags() {
    let words = ["--column customerId=HEADER", r#""rentalId=ride_id" or --column "rentalId=Trip Id""#, r#""who""#];
    let file = format!("ride_id,Trip Id,who,start,end\nr,t,c,{TIMES}");
    assert_refused(&file, "", &words);
    assert_refused(&file, "column customer=who", &["the fields are rentalId, customerId"]);
    assert_refused(&file, "column customerId=whom", &[r#""whom", which is not a header"#]);
    assert_refused(&file, "column customerId=who; column customerId=end", &["more than once"]);
    assert_refused("id,id,userId,start,end", "column rentalId=id", &["several columns"]);
    assert_eq!(field(&rides(&file, "column rentalId=TRIP_ID; column customerId=who"), "rentalId"), ["t"]);
}

#[test]
fn a_plus_joins_columns_unless_it_is_part_of_a_header() {
    let rows = rides(format!("a,b,a+c,start,end\n1,2,3,{TIMES}"), "column rentalId=a+b; column customerId=a+c");
    assert_eq!([field(&rows, "rentalId"), field(&rows, "customerId")], [["1 2"], ["3"]]);
}

#[test]
fn ids_that_would_merge_or_split_rides_are_rejected() {
    let ids = |id: &str| field(&rides(format!("{HEADER}\n{id},c,{TIMES}"), ""), "rentalId").remove(0);
    for damaged in ["1.23E+11", "\"1,23E+11\"", "1E+11", "1.2e11", "12.0", "NULL", "#N/A", "#REF!", ""] {
        assert!(ids(damaged).starts_with("! rentalId: "), "{damaged}");
    }
    for sound in ["00012", "1e11", "123e4567", "1.2", "#12", "'t Zand"] {
        assert_eq!(ids(sound), sound);
    }
    assert_eq!(ids("=\"007\""), "007");
}

#[test]
fn a_distance_is_read_only_in_a_known_unit() {
    let meters = |header: &str, cell: &str, flags: &str| {
        let file = format!("{HEADER},{header}\nr,c,{TIMES},").replace(',', ";") + cell;
        field(&rides(file, flags), "distanceMeters").remove(0)
    };
    assert_eq!(meters("Distance", "2.5", ""), "null");
    assert_eq!(meters("Distance", "2.5", "column distanceMiles=Distance"), "4023.36");
    assert_eq!(meters("Distance (Miles)", ".5", "column distanceMeters=Distance (Miles)"), "804.672");
    assert_eq!(meters("distance_km", "1,234", ""), "1234");
    assert_eq!(meters("distance_km", "1,234", "column distanceKm="), "null");
    assert_eq!(meters("distanceMeters", "1.2345E+03", ""), "1234.5");
    assert_eq!(meters("distanceMeters", "n/a", ""), "null");
    assert!(meters("distanceMeters", "1.234", "").contains("decimal mark or a thousands mark"));
    for bad in ["-1", "about 3", "1e99999999999", "1e-4294967295", "79228162514264337593543950335"] {
        assert!(meters("distanceKm", bad, "").starts_with("! distanceKm: "), "{bad}");
    }
    assert_refused(format!("{HEADER},distance_m,distance_km"), "", &["distanceKm=distance_km"]);
}

#[test]
fn a_quoted_cell_may_span_lines() {
    let rows = rides(format!("note,{HEADER}\n\"a, \"\"b\"\"\n\nc\",r1,c,{TIMES}\n\"Old\" Town,r2,c,{TIMES}"), "");
    assert_eq!(field(&rows, "rentalId"), ["r1", "r2"]);
    assert_eq!([rows[0].line, rows[1].line], [2, 5]);
}

#[test]
fn a_stray_quote_costs_only_its_own_row() {
    for last_note in ["plain", "\"quoted, well\"", "closes\""] {
        let file = format!("{HEADER},note\nr1,c,{TIMES},\"opens\nr2,c,{TIMES},\nr3,c,{TIMES},{last_note}\n");
        assert_eq!(field(&rides(file, ""), "rentalId"), [OPEN_QUOTE, "r2", "r3"], "{last_note}");
    }
    let neighbours = format!("{HEADER},note\nr1,c,{TIMES},\"opens\nr2,c,{TIMES},closes\"");
    assert_eq!(field(&rides(neighbours, ""), "rentalId"), [OPEN_QUOTE, "r2"]);
}

#[test]
fn a_row_of_the_wrong_width_or_size_is_rejected_alone() {
    let long = "x".repeat(300_000);
    let file = format!("{HEADER},note\nr1,c,{TIMES}\nr2,c,{TIMES},a,b\nr3,c,{TIMES},{long}\nr4,c,{TIMES},\n");
    let rows = rides(file, "");
    let expected = [
        "! the header has 5 cells, but the row has 4",
        "! the header has 5 cells, but the row has 6",
        "! the row is larger than the limit of 256 KB",
        "r4",
    ];
    assert_eq!(field(&rows, "rentalId"), expected);
    let whole = format!("r3,c,{TIMES},{long}");
    assert_eq!(rows[2].text, whole[..256 * 1024]);
    assert_eq!(rows[2].oversize, Some(Oversize { bytes: whole.len(), sha256: Sha256::digest(&whole).into() }));
    assert_eq!(rows[0].cells[..2], [("rentalId", "r1".into()), ("customerId", "c".into())]);
}

#[test]
fn joined_and_sorted_files_lose_no_ride() {
    let file = format!("r1,c,{TIMES}\n{HEADER}\nr2,c,{TIMES}\n\u{feff}{HEADER}\nr3,c,{TIMES}\n");
    assert_eq!(field(&rides(&file, ""), "rentalId"), ["r1", "r2", "r3"]);
    assert_refused(file + "customerId,rentalId,startedAt,endedAt\n", "", &["line 6", "other columns"]);
}

#[test]
fn a_bad_flag_says_what_would_be_right() {
    assert!("UserId".parse::<ColumnMapping>().unwrap_err().to_string().contains("FIELD=HEADER"));
    assert!("us".parse::<DateOrder>().unwrap_err().to_string().contains("mdy"));
    assert!("ansi".parse::<Encoding>().unwrap_err().to_string().contains("windows-1252"));
}
