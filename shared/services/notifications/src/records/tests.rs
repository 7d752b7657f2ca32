//! Stores hold these bytes. A test here may change only by gaining bytes for a new field at the end of a struct.

use farebox_contract::Currency;
use farebox_testkit::utc;
use jiff::civil::date;

use super::*;
use crate::ledger::Status;
use crate::rules::notice::{Account, Adjustment, Credit, Fact, Invoice, Notice, Payment, Ride, Sums};
use crate::{Channel, Via};

fn entry(fact: Fact, channel: Channel, status: Status, via: Option<Via>) -> Entry {
    let notice = Notice { account: Account { customer_id: "c-1".into(), currency: Currency::EUR }, fact };
    Entry {
        notice,
        channel,
        status,
        at: utc("2026-11-03T09:00:00Z"),
        reason: Some("why".into()),
        via,
        token: 7,
        queued_at: utc("2026-11-02T08:20:00Z"),
        setbacks: 2,
    }
}

fn ride() -> Ride {
    Ride {
        rental_id: "r-1".into(),
        started_at: utc("2026-11-02T08:00:00Z"),
        ended_at: utc("2026-11-02T08:20:00Z"),
        amount: 100,
        taxable: true,
    }
}

fn invoice() -> Invoice {
    Invoice { invoice_number: "INV-1".into(), due: 119, due_date: date(2026, 12, 18), at: utc("2026-11-02T08:00:00Z") }
}

fn payment() -> Payment {
    Payment { payment_id: "p-1".into(), amount: 19 }
}

#[test]
fn a_receipt_keeps_its_bytes() {
    ENTRIES.assert_bytes(
        &entry(Fact::Receipt(ride()), Channel::Email, Status::Waiting, None),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xa7Receipt\x95\xa3r-1\xb42026-11-02T08:00:00Z\xb42026-11-02T08:20:00Z\
          d\xc3\xa5email\xa7waiting\xb42026-11-03T09:00:00Z\xa3why\xc0\x07\xb42026-11-02T08:20:00Z\x02",
    );
}

#[test]
fn an_adjustment_keeps_its_bytes() {
    let adjustment = Adjustment {
        revision: 1,
        previous_amount: 45,
        previous_currency: Currency::EUR,
        reason: "lock".into(),
        adjusted_at: utc("2026-11-03T09:00:00Z"),
    };
    ENTRIES.assert_bytes(
        &entry(Fact::Adjustment(ride(), adjustment), Channel::Email, Status::Sending, Some(Via::Smtp)),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xaaAdjustment\x92\x95\xa3r-1\xb42026-11-02T08:00:00Z\xb42026-11-02T08\
          :20:00Zd\xc3\x95\x01-\xa3EUR\xa4lock\xb42026-11-03T09:00:00Z\xa5email\xa7sending\xb42026-11-03T09:00:00Z\
          \xa3why\xa4smtp\x07\xb42026-11-02T08:20:00Z\x02",
    );
}

#[test]
fn an_invoice_keeps_its_bytes() {
    let sums = Sums { period: Some("2026-11".parse().unwrap()), tax: 19, total: 119 };
    ENTRIES.assert_bytes(
        &entry(Fact::Invoice(invoice(), sums), Channel::Email, Status::Sent, Some(Via::Ses)),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xa7Invoice\x92\x94\xa5INV-1w\xaa2026-12-18\xb42026-11-02T08:00:00Z\
          \x93\xa72026-11\x13w\xa5email\xa4sent\xb42026-11-03T09:00:00Z\xa3why\xa3ses\x07\xb42026-11-02T08:20:00Z\
          \x02",
    );
}

#[test]
fn a_payment_keeps_its_bytes() {
    ENTRIES.assert_bytes(
        &entry(Fact::Payment(invoice(), payment()), Channel::Sms, Status::Failed, Some(Via::Sns)),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xa7Payment\x92\x94\xa5INV-1w\xaa2026-12-18\xb42026-11-02T08:00:00Z\
          \x92\xa3p-1\x13\xa3sms\xa6failed\xb42026-11-03T09:00:00Z\xa3why\xa3sns\x07\xb42026-11-02T08:20:00Z\x02",
    );
}

#[test]
fn a_declined_payment_keeps_its_bytes() {
    ENTRIES.assert_bytes(
        &entry(Fact::PaymentDeclined(invoice(), payment()), Channel::Sms, Status::Skipped, None),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xafPaymentDeclined\x92\x94\xa5INV-1w\xaa2026-12-18\xb42026-11-02T08:0\
          0:00Z\x92\xa3p-1\x13\xa3sms\xa7skipped\xb42026-11-03T09:00:00Z\xa3why\xc0\x07\xb42026-11-02T08:20:00Z\
          \x02",
    );
}

#[test]
fn a_reminder_keeps_its_bytes() {
    ENTRIES.assert_bytes(
        &entry(Fact::Overdue(invoice()), Channel::Sms, Status::Unknown, Some(Via::Log)),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xa7Overdue\x94\xa5INV-1w\xaa2026-12-18\xb42026-11-02T08:00:00Z\xa3sms\
          \xa7unknown\xb42026-11-03T09:00:00Z\xa3why\xa3log\x07\xb42026-11-02T08:20:00Z\x02",
    );
}

#[test]
fn a_credit_note_keeps_its_bytes() {
    let credit = Credit { credit_note_number: "INV-2".into(), total: -35, reason: Some("kind".into()) };
    ENTRIES.assert_bytes(
        &entry(Fact::CreditNote(invoice(), credit), Channel::Email, Status::Sent, Some(Via::Log)),
        b"\x01\x99\x92\x92\xa3c-1\xa3EUR\x81\xaaCreditNote\x92\x94\xa5INV-1w\xaa2026-12-18\xb42026-11-02T08:00:00Z\
          \x93\xa5INV-2\xd0\xdd\xa4kind\xa5email\xa4sent\xb42026-11-03T09:00:00Z\xa3why\xa3log\x07\xb42026-11-02T0\
          8:20:00Z\x02",
    );
}

#[test]
fn a_place_in_a_line_keeps_its_bytes() {
    LINES.assert_bytes(&"m-1".to_owned(), b"\x01\xa3m-1");
}
