//! The bytes of what the jobs store. A released format never changes.

use farebox_invoicing::Account;
use farebox_platform::job::{Cursor, Run};
use jiff::Timestamp;

use super::auto_close::{MISDATED, MisdatedSettings};
use super::booking::BookingPlace;
use super::daily_audit::AuditPlace;
use super::figures::record::{AgeingRecord, DaySum, MARKS, Mark, SUMS, Sums, UnfinishedRefresh};
use super::{auto_close, booking, daily_audit, overdue, schedule};

const TIME: Timestamp = Timestamp::UNIX_EPOCH;
const TIME_BYTES: &[u8] = b"\xb41970-01-01T00:00:00Z";
const CURSOR_BYTES: &[u8] = b"\x92\xa1p\xa1s";

fn cursor() -> Option<Cursor> {
    Some(Cursor { partition: "p".into(), sort: "s".into() })
}

/// Of a run that began at [`TIME`] and has not finished.
fn run_bytes(place: &[&[u8]]) -> Vec<u8> {
    [b"\x01\x93", TIME_BYTES, b"\xc2", &place.concat()].concat()
}

#[test]
fn bookmarks() {
    schedule::BOOKMARK.assert_bytes(&Run::begin(TIME, ()), &run_bytes(&[b"\xc0"]));
    overdue::BOOKMARK.assert_bytes(&Run::begin(TIME, cursor()), &run_bytes(&[CURSOR_BYTES]));
    auto_close::BOOKMARK.assert_bytes(&Run::begin(TIME, "2026-11".parse().unwrap()), &run_bytes(&[b"\xa72026-11"]));

    let place = BookingPlace { since: TIME, after: cursor() };
    booking::BOOKMARK.assert_bytes(&Run::begin(TIME, place), &run_bytes(&[b"\x92", TIME_BYTES, CURSOR_BYTES]));

    let place =
        AuditPlace { since: TIME, scope: "lines".into(), after: cursor(), checked: 3, differences: 2, repaired: 1 };
    let bytes = run_bytes(&[b"\x96", TIME_BYTES, b"\xa5lines", CURSOR_BYTES, b"\x03\x02\x01"]);
    daily_audit::BOOKMARK.assert_bytes(&Run::begin(TIME, place), &bytes);
}

#[test]
fn misdated_settings() {
    MISDATED.assert_bytes(&MisdatedSettings { version: 7, first_seen: TIME }, &[b"\x01\x92\x07", TIME_BYTES].concat());
}

#[test]
fn figures() {
    let currency = "EUR".parse().unwrap();
    let sums = Sums {
        edition: 1,
        basis: "UTC".into(),
        days: [(("2026-11-02".parse().unwrap(), currency), DaySum { rides: 2, amount: 100 })].into(),
        receivables: vec![AgeingRecord { age: "due".into(), invoices: 3, due: 50, currency }],
        as_of: Some(TIME),
        refresh: Some(UnfinishedRefresh { began: TIME, after: Some("c".into()) }),
    };
    let bytes = [
        b"\x01\x96\x01\xa3UTC",
        &b"\x81\x92\xaa2026-11-02\xa3EUR\x92\x02\xc4\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x64"[..],
        b"\x91\x94\xa3due\x03\x32\xa3EUR",
        TIME_BYTES,
        b"\x92",
        TIME_BYTES,
        b"\xa1c",
    ];
    SUMS.assert_bytes(&sums, &bytes.concat());
    MARKS.assert_bytes(&Mark { edition: 1, counted: Account::default() }, b"\x01\x92\x01\x80");
}
