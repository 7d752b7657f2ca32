use farebox_files::InputFile;

use crate::support::{HEADER, TIMES, assert_refused, field, open, rides};

fn with_column(header: &str, values: &[&str]) -> String {
    values.iter().fold(format!("{HEADER},{header}"), |file, value| format!("{file}\nr,c,{TIMES},{value}"))
}

fn payments_refusal(header: &str, value: &str, flags: &str) -> Option<String> {
    let file = format!("{header};paymentId;invoice;amount;currency\n{value};p;i;1;EUR");
    open(InputFile::payments, file, flags).err().map(|error| error.to_string())
}

#[test]
fn unread_columns_are_named_but_not_the_reason_or_a_final_delimiter() {
    let file = format!("farebox_reason,{HEADER},Kiosk,,Duration,\nwhy,r,c,{TIMES},,x,20,");
    assert_eq!(open(InputFile::rides, file, "").unwrap().unread().names(), ["Kiosk", "column 7", "Duration"]);
}

#[test]
fn a_column_of_plans_is_known_by_its_values() {
    for (header, values, plans) in [
        ("Abonnement", &["", "x", "ANNUAL"][..], "plans single annual"),
        ("Tarif", &["77", "2"], "plans 1 2"),
        ("Kategorie", &["A", "B", "NULL"], "plans A B"),
    ] {
        let file = with_column(header, values);
        assert_refused(&file, plans, &[&format!("--column \"pricingPlanId={header}\"")]);
        assert_eq!(rides(&file, &format!("{plans}; column pricingPlanId=")).len(), values.len());
    }
}

#[test]
fn a_plans_id_that_a_column_holds_by_chance_stops_nothing() {
    for (header, values, plans) in [
        ("Dock", &["1", "2"][..], "plans 1 2"),
        ("Gender", &["F", "M"], "plans F M"),
        ("Wind", &["2", "7"], "plans 1 2"),
        ("Bike Type", &["Standard"], "plans standard annual"),
        ("Plan ID,Former Plan", &["single,annual"], "plans single annual"),
    ] {
        assert_eq!(rides(with_column(header, values), plans).len(), values.len(), "{header}");
    }
}

#[test]
fn a_column_that_is_headed_as_a_time_zone_stops_the_file_whatever_it_holds() {
    let file = |header: &str, value: &str| {
        format!("rentalId,customerId,Start,End,{header}\nr,c,2026-10-31 23:10,2026-10-31 23:20,{value}")
    };
    for header in ["Local Time Zone", "rider_tz", "localTz", "Zeitzone"] {
        let file = file(header, "Eastern Standard Time");
        assert_refused(&file, "timezone Europe/Berlin", &[&format!("--column \"timezone={header}\""), "line 2"]);
        let rows = rides(file, "timezone America/New_York; column timezone=");
        assert_eq!(field(&rows, "startedAt"), ["2026-11-01T03:10:00Z"]);
    }
    for (header, value) in [("Local Time Zone", ""), ("Local Time Zone", "NULL"), ("Platz", "7"), ("Zone", "B")] {
        let rows = rides(file(header, value), "timezone Europe/Berlin");
        assert_eq!(field(&rows, "startedAt"), ["2026-10-31T22:10:00Z"], "{header}");
    }
}

#[test]
fn a_payments_column_is_harmless_or_waved_through() {
    for (header, value) in [
        ("Booking Date", "2026-12-01"),
        ("IBAN", "DE02"),
        ("Remarks", "thanks"),
        ("Reference", "RF18 5390"),
        ("Type", ""),
        ("", "0"),
    ] {
        assert_eq!(payments_refusal(header, value, ""), None, "{header}");
    }
    for (header, value) in [
        ("Refund Date", "2026-12-01"),
        ("種別", "返金"),
        ("Remarks", "sent, then returned"),
        ("Reference", "REFUND of p0"),
        ("", "x"),
    ] {
        let name = if header.is_empty() { "column 1" } else { header };
        assert!(payments_refusal(header, value, "").unwrap().contains(&format!("--ignore-column \"{name}\"")));
        assert_eq!(payments_refusal(header, value, &format!("ignore-column {name}")), None);
    }
    assert_eq!(payments_refusal("State", "Texas", "column status="), None);
}

#[test]
fn a_printed_flag_lets_no_shell_run_a_header() {
    assert!(payments_refusal("$(id) it's", "x", "").unwrap().ends_with(r"--ignore-column '$(id) it'\''s'"));
}

#[test]
fn bytes_that_are_not_utf8_matter_only_where_they_are_read() {
    let table = [HEADER.as_bytes(), b",Caf\xe9\nr,c,", TIMES.as_bytes(), b",\"Jury\x92s\nInn\xa0\""].concat();
    assert_eq!(field(&rides(table, ""), "rentalId"), ["r"]);
    assert_eq!(field(&rides(b"{\"rentalId\":\"r\",\"kiosk\":\"Caf\xe9\"}", ""), "rentalId"), ["r"]);
}
