use crate::support::{HEADER, assert_refused, field, rides};

fn file(spans: &[(&str, &str)]) -> String {
    spans.iter().fold(HEADER.to_owned(), |file, (start, end)| format!("{file}\nr,c,\"{start}\",\"{end}\""))
}

fn start(text: &str) -> String {
    field(&rides(file(&[(text, "2030-01-01T00:00Z")]), "timezone UTC; date-order dmy"), "startedAt").remove(0)
}

fn in_chicago(start: &str, end: &str) -> [String; 2] {
    let rows = rides(file(&[(start, end)]), "timezone America/Chicago");
    ["startedAt", "endedAt"].map(|key| field(&rows, key).remove(0))
}

#[test]
fn times_are_read_in_their_common_spellings() {
    for text in [
        "2026/11/02 20:05",
        "2.11.26 20.05.00",
        "02-NOV-26 08.05.00.000000 PM",
        "Monday, November 2nd, 2026 at 8:05\u{202f}p.m.",
        "Mon, 02 Nov 2026 20:05:00 GMT",
        "2026-11-03 01:35:00 +0530",
        "2026-11-02 14:05:00-06",
        "2026-11-02T21:05:00+01:00[Europe/Berlin]",
        "1793649900",
        "1793649900000",
    ] {
        assert_eq!(start(text), "2026-11-02T20:05:00Z", "{text}");
    }
    assert_eq!(start("2/11/2026 12:05:01,25 AM"), "2026-11-02T00:05:01.25Z");
    assert_eq!(start("2/11/2026 12:05 PM"), "2026-11-02T12:05:00Z");
}

#[test]
fn what_is_not_a_whole_time_is_rejected_with_its_value() {
    for (text, cause) in [
        ("2026-11-02", "no time of day"),
        ("46328 08:00", "spreadsheet's day number"),
        ("46328.5", "spreadsheet's day number"),
        ("11/30/2026 08:00", "not a date in the order dmy"),
        ("2026-02-30 08:00", "not a date and time"),
        ("2026-11-02 08:2", "not a date and time"),
        ("2026-11-02 20:45.0", "not a date and time"),
        ("2026-11-02 13:00 PM", "not a date and time"),
        ("2026-11-02 08:00 CST", "not a date and time"),
    ] {
        let reason = start(text);
        assert!(reason.starts_with(&format!("! startedAt: {text:?}")) && reason.contains(cause), "{reason}");
    }
}

#[test]
fn date_and_time_columns_may_overlap() {
    let file = "tripId,userId,Start Date,Start Time (local),End Date,End Time (UTC)\n\
                r,c,2026-11-02 00:00:00,08:00,2026-11-02,2026-11-02 07:20\n\
                r,c,2026-11-01,2026-11-02 08:00,2026-11-02,07:20\n\
                r,c,2026-11-02 00:00:00,,2026-11-02,";
    let rows = rides(file, "timezone Europe/Berlin");
    assert_eq!(field(&rows[..1], "startedAt"), ["2026-11-02T07:00:00Z"]);
    assert_eq!(field(&rows[..1], "endedAt"), ["2026-11-02T07:20:00Z"]);
    assert!(rows[1..].iter().all(|row| row.json.as_ref().unwrap_err().field == "startedAt"));
}

#[test]
fn the_last_row_can_decide_the_date_order_or_stop_the_file() {
    let unclear = ("01/02/2026 08:00", "01/02/2026 08:20");
    let first = |last| field(&rides(file(&[unclear, last]), "timezone UTC"), "startedAt").remove(0);
    let day_first = ("13/02/2026 08:00", "13/02/2026 08:20");
    let month_first = ("1/12/2026 23:50", "1/13/2026 0:10");
    assert_eq!(first(day_first), "2026-02-01T08:00:00Z");
    assert_eq!(first(month_first), "2026-01-02T08:00:00Z");
    assert_refused(file(&[unclear]), "", &["line 2", "--date-order", "--timezone"]);
    assert_refused(file(&[day_first, month_first]), "timezone UTC", &["line 2", "line 3", "--date-order"]);
    let with_offsets = ("2026-11-02T08:00Z", "2026-11-02T08:20Z");
    assert_refused(file(&[with_offsets, day_first]), "", &["line 3", "--timezone"]);
}

#[test]
fn one_mistyped_date_does_not_decide_the_order() {
    assert_refused(file(&[("21/02/2026 08:00", "01/02/2026 08:20")]), "timezone UTC", &["--date-order"]);
}

#[test]
fn a_short_year_may_come_first() {
    let year_first = file(&[("26/11/02 08:00", "26/11/02 08:20"), ("26/11/03 08:00", "26/11/03 08:20")]);
    assert_refused(&year_first, "timezone UTC", &["--date-order ymd"]);
    assert_eq!(field(&rides(year_first, "timezone UTC; date-order ymd"), "startedAt")[0], "2026-11-02T08:00:00Z");
    let day_first = file(&[("02/11/26 08:00", "02/11/26 08:20"), ("13/11/26 08:00", "13/11/26 08:20")]);
    assert_eq!(field(&rides(day_first, "timezone UTC"), "startedAt")[0], "2026-11-02T08:00:00Z");
}

#[test]
fn a_repeated_hour_gives_the_shortest_ride_and_then_the_earlier() {
    for (local, utc) in [
        (["01:10", "01:30"], ["06:10", "06:30"]),
        (["01:50", "01:10"], ["06:50", "07:10"]),
        (["00:50", "01:10"], ["05:50", "06:10"]),
        (["01:50", "02:10"], ["07:50", "08:10"]),
    ] {
        let [start, end] = local.map(|time| format!("2026-11-01 {time}"));
        assert_eq!(in_chicago(&start, &end), utc.map(|time| format!("2026-11-01T{time}:00Z")));
    }
    assert!(in_chicago("2026-11-01 02:10", "2026-11-01 01:50")[0].contains("is before the start"));
}

#[test]
fn a_skipped_hour_is_not_charged_and_no_time_lies_in_it() {
    assert_eq!(in_chicago("2026-03-08 01:50", "2026-03-08 03:10"), ["2026-03-08T07:50:00Z", "2026-03-08T08:10:00Z"]);
    assert!(in_chicago("2026-03-08 01:50", "2026-03-08 02:10")[0].contains("does not exist in America/Chicago"));
}

fn start_under(headers: &str, cells: &str) -> String {
    let file = format!("rentalId;customerId;{headers}\nr;c;{cells}");
    field(&rides(file, "timezone Europe/Berlin"), "startedAt").remove(0)
}

const NOON_IN_JULY: &str = "2026-07-01 12:00;2026-07-01 12:20";

#[test]
fn a_header_names_the_zone_of_its_times() {
    for (header, utc) in [
        ("# (GMT)", "12:00"),
        ("#_gmt", "12:00"),
        ("#TimeUTC", "12:00"),
        ("UTC #", "12:00"),
        ("# [Z]", "12:00"),
        ("# in UTC", "12:00"),
        ("# (UTC+3)", "09:00"),
        ("# (GMT -05:00)", "17:00"),
        ("# (America/New_York)", "16:00"),
        ("# (CET)", "10:00"),
        ("# (local)", "10:00"),
    ] {
        let headers = ["Start", "End"].map(|name| header.replace('#', name)).join(";");
        assert_eq!(start_under(&headers, NOON_IN_JULY), format!("2026-07-01T{utc}:00Z"), "{header}");
    }
    let eastern = format!("rentalId;customerId;Start (EST);End (EST)\nr;c;{NOON_IN_JULY}");
    assert_refused(&eastern, "timezone Europe/Berlin", &["EST", "--timezone"]);
    assert_eq!(field(&rides(eastern, "timezone America/Toronto"), "startedAt"), ["2026-07-01T16:00:00Z"]);
}

#[test]
fn a_zone_in_only_one_of_the_two_headers_stops_the_file_unless_the_other_time_is_clear() {
    let file = |headers: &str, cells: &str| format!("rentalId;customerId;{headers}\nr;c;{cells}");
    for (headers, zone) in [("Start;End (UTC)", "Europe/Berlin"), ("Start (GMT);End", "America/Chicago")] {
        let file = file(headers, NOON_IN_JULY);
        assert_refused(&file, &format!("timezone {zone}"), &["names a time zone, but", "line 2", "--timezone"]);
        let rows = rides(file, "timezone UTC");
        assert_eq!(field(&rows, "startedAt"), ["2026-07-01T12:00:00Z"]);
        assert_eq!(field(&rows, "endedAt"), ["2026-07-01T12:20:00Z"]);
    }
    for (headers, cells) in [
        ("Start;End (CET)", NOON_IN_JULY),
        ("Start;End (Europe/Paris)", NOON_IN_JULY),
        ("Start;End (UTC)", "2026-07-01 12:00+02:00;2026-07-01 10:20"),
        ("Start (local);End (UTC)", "2026-07-01 12:00;2026-07-01 10:20"),
        ("Start (Europe/Berlin);End (UTC)", "2026-07-01 12:00;2026-07-01 10:20"),
        ("Start;End (UTC);Time Zone", "2026-07-01 12:00;2026-07-01 10:20;+02:00"),
    ] {
        let rows = rides(file(headers, cells), "timezone Europe/Berlin");
        assert_eq!(field(&rows, "startedAt"), ["2026-07-01T10:00:00Z"], "{headers}");
        assert_eq!(field(&rows, "endedAt"), ["2026-07-01T10:20:00Z"], "{headers}");
    }
}

#[test]
fn a_column_names_the_zone_of_each_row() {
    let beside = |zone: &str| start_under("Start;End;Time Zone", &format!("{NOON_IN_JULY};{zone}"));
    for (zone, utc) in [("UTC", "12"), ("Z", "12"), ("+03:00", "09"), ("Asia/Tokyo", "03"), ("CEST", "10"), ("", "10")]
    {
        assert_eq!(beside(zone), format!("2026-07-01T{utc}:00:00Z"), "{zone}");
    }
    for unclear in ["CST", "Mars/Olympus", "(UTC+01:00) Berlin"] {
        assert!(beside(unclear).starts_with('!'), "{unclear}");
    }
    assert_eq!(start_under("Start UTC;End UTC;tz", &format!("{NOON_IN_JULY};Asia/Tokyo")), "2026-07-01T12:00:00Z");
    let french = format!("rentalId;customerId;Start;End;Fuseau\nr;c;{NOON_IN_JULY};UTC");
    assert_refused(&french, "timezone Europe/Paris", &["--column \"timezone=Fuseau\""]);
    assert_eq!(field(&rides(&french, "column timezone=Fuseau"), "startedAt"), ["2026-07-01T12:00:00Z"]);
    assert_eq!(
        field(&rides(&french, "timezone Europe/Paris; column timezone="), "startedAt"),
        ["2026-07-01T10:00:00Z"]
    );
}

#[test]
fn a_duration_stands_in_for_the_end_but_its_unit_is_never_guessed() {
    let file = |header: &str, cell: &str| format!("rentalId;customerId;Start;{header}\nr;c;2026-11-02T08:00Z;{cell}");
    let end = |header: &str, cell: &str, flags: &str| field(&rides(file(header, cell), flags), "endedAt").remove(0);
    for (header, cell, flags) in [
        ("Duration (s)", "1230", ""),
        ("DurationMins", "20,5", ""),
        ("duration_minutes", "20:30", ""),
        ("Duration", "0:20:30", ""),
        ("Duration", "00:20:30", ""),
        ("Duration", "PT20M30S", ""),
        ("Duration", "20 min 30 sec", ""),
        ("tripduration", "1230", "column durationSeconds=tripduration"),
        ("Duration (Minutes);End", "21;2026-11-02T08:20:30Z", ""),
    ] {
        assert_eq!(end(header, cell, flags), "2026-11-02T08:20:30Z", "{header} {cell}");
    }
    for unitless in ["1230", "20:30"] {
        assert_refused(file("Duration", unitless), "", &["durationSeconds=Duration", "durationMinutes=Duration"]);
    }
    for bad in ["-1", "", "1.230", "20m ago", "99999999999999999999"] {
        assert!(end("Duration (s)", bad, "").starts_with("! durationSeconds: "), "{bad}");
    }
}
