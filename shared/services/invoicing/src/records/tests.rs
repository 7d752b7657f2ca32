//! The bytes of each kind of record. Stores hold them, so they must not change.

use std::collections::BTreeMap;

use farebox_contract::{
    Cause, Code, CommandStatus, Currency, InvoiceCommandCompleted, InvoiceHeader, Month, PaymentStatus,
};
use farebox_platform::store::Kind;
use jiff::Timestamp;
use jiff::civil::{Date, date};

use super::changes::CHANGES;
use super::content::Revenue;
use super::counter::{COUNTER, CloseCursor, Counter};
use super::invoice::SNAPSHOTS;
use super::invoiced::{INVOICED, Invoiced, InvoicedEntry, UncreditedShare};
use super::items::{ItemPages, ItemRecord, PAGES};
use super::lines::{ACCOUNTS, BOOKINGS, Booking, DIRECTORY, LINES, Line, LineCount, LineCounts};
use super::precheck::{Precheck, PrecheckBasis, UNFINISHED_PRECHECK};
use super::register::{REGISTER, Registered};
use super::results::{PAYMENTS, RESULTS, ResultRecord};
use super::terms::{InvoicingTerms, LoyaltyTerms, PINNED, PinnedTerms, SellerTerms, Terms};
use super::view_rows::{JournalEntry, JournalRow, Movement, ReceivableRow, RevenueRow, SummaryRecord};
use crate::aggregate::{
    Credit, Draft, DraftLine, Event, Invoice, IssueDetails, Issued, LineRange, NumberedDocument, Payment, Stage,
    WriteOff,
};
use crate::views::{BY_CUSTOMER, JOURNAL, RECEIVABLES, REVENUE};
use crate::{
    Account, Amounts, Change, Content, DocumentKind, Item, Number, Parties, Rate, RideDetails, SERVICE, Status,
    Subject, Summary, Tally, Tax,
};

// Neighbouring fields have different values, so that swapping two of them shows.

const EUR: Currency = Currency::EUR;
const ISSUED_ON: Date = date(2026, 12, 4);
const DUE_ON: Date = date(2026, 12, 18);
const AT: Timestamp = Timestamp::constant(1_796_371_200, 0);

fn november() -> Month {
    "2026-11".parse().unwrap()
}

fn ride() -> RideDetails {
    RideDetails {
        rental_id: "r".into(),
        started_at: "2026-11-02T08:00:00Z".parse().unwrap(),
        ended_at: "2026-11-02T08:20:00.5Z".parse().unwrap(),
        pricing_plan_id: "plan".into(),
    }
}

fn line() -> Line {
    Line { ride: ride().into(), revision: 2, taxable: true, amount: -90, rides: -1 }
}

fn line_counts() -> LineCounts {
    LineCounts(BTreeMap::from([((november(), EUR), LineCount { last: 5, last_taxable: 4, rides: 3 })]))
}

fn line_ranges() -> Vec<LineRange> {
    vec![LineRange { month: november(), currency: EUR, first: 1, last: 5 }]
}

fn items() -> Vec<Item> {
    let tax = Tax { percent: 19.into(), added: true };
    let subjects = [Subject::Ride(ride()), Subject::Correction(ride()), Subject::Text("Lock".into())];
    subjects.map(|subject| Item { subject, amount: 35, discount_percent: 10.into(), tax }).into()
}

fn amounts() -> Amounts {
    Amounts { discount: 11, net: 94, tax: 18, total: 112, rates: vec![Rate { percent: 19.into(), net: 94, tax: 18 }] }
}

fn revenue() -> Vec<Revenue> {
    vec![Revenue { day: date(2026, 11, 2), plan: "plan".into(), rides: 1, amount: 70 }]
}

fn document(sequence: u64) -> NumberedDocument {
    let content = Content { items_id: "items".into(), tally: Tally::of(&items()).unwrap(), revenue: revenue() };
    NumberedDocument { number: Number::new("N-", sequence), on: ISSUED_ON, content, amounts: amounts() }
}

fn seller() -> SellerTerms {
    SellerTerms {
        name: Some("name".into()),
        street: Some("street".into()),
        postcode: Some("code".into()),
        city: Some("city".into()),
        country: Some("DE".into()),
        vat_id: Some("vat".into()),
        company_id: Some("company".into()),
        email: Some("email".into()),
        iban: Some("iban".into()),
    }
}

fn parties() -> Parties {
    Parties::new(Some(&seller()), None)
}

fn details() -> IssueDetails {
    IssueDetails {
        period: Some(november()),
        line_ranges: line_ranges(),
        due_on: DUE_ON,
        zone: "UTC".into(),
        parties: parties(),
    }
}

fn draft_line() -> DraftLine {
    DraftLine { description: "Lock".into(), amount: 35, taxable: true }
}

fn credit() -> Credit {
    Credit { document: document(2), line: Some(3), reason: "found".into() }
}

fn payment(status: PaymentStatus) -> Payment {
    Payment { id: "p".into(), status, amount: 50, received: 40, on: DUE_ON }
}

fn write_off() -> WriteOff {
    WriteOff { amount: 12, reason: "gone".into(), on: DUE_ON }
}

fn invoice(stage: Stage) -> Invoice {
    Invoice { id: "i".into(), customer: "c".into(), currency: EUR, stage }
}

fn completed(status: CommandStatus) -> InvoiceCommandCompleted {
    InvoiceCommandCompleted {
        command_id: "k".into(),
        invoice_id: "i".into(),
        status,
        reason: Some("why".into()),
        number: Some("N-000001".into()),
        at: AT,
    }
}

fn invoiced() -> Invoiced {
    let entry = InvoicedEntry {
        currency: EUR,
        line_ranges: line_ranges(),
        items_id: Some("items".into()),
        invoice_id: Some("i".into()),
    };
    Invoiced {
        rides: 3,
        entries: vec![entry],
        withheld: BTreeMap::from([(("r".into(), EUR), 20)]),
        moving: BTreeMap::new(),
    }
}

#[test]
fn a_booking() {
    let booking = Booking { customer: "c".into(), month: november(), currency: EUR, line: line() };
    BOOKINGS.assert_bytes(
        &booking,
        b"\x01\x94\xa1c\xa72026-11\xa3EUR\x95\x94\xa1r\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\xce\x1d\xcde\x00\
          \xa4plan\x02\xc3\xd0\xa6\xff",
    );
}

#[test]
fn a_line() {
    LINES.assert_bytes(
        &line(),
        b"\x01\x95\x94\xa1r\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\xce\x1d\xcde\x00\xa4plan\x02\xc3\xd0\xa6\xff",
    );
}

#[test]
fn line_counts_of_a_customer() {
    ACCOUNTS.assert_bytes(&line_counts(), b"\x01\x81\x92\xa72026-11\xa3EUR\x93\x05\x04\x03");
}

#[test]
fn line_counts_that_a_reader_keeps() {
    Kind::new(SERVICE, "reader")
        .assert_bytes(&Account(line_counts()), b"\x01\x81\x92\xa72026-11\xa3EUR\x93\x05\x04\x03");
}

#[test]
fn an_entry_in_the_directory() {
    DIRECTORY.assert_bytes(&(), b"\x01\xc0");
}

#[test]
fn what_is_invoiced() {
    INVOICED.assert_bytes(
        &invoiced(),
        b"\x01\x93\x03\x91\x94\xa3EUR\x91\x94\xa72026-11\xa3EUR\x01\x05\xa5items\xa1i\x81\x92\xa1r\xa3EUR\x14",
    );
}

#[test]
fn what_is_invoiced_with_a_moving_ride() {
    let moving = BTreeMap::from([("r".into(), UncreditedShare { standing: 30, price: 90 })]);
    INVOICED.assert_bytes(
        &Invoiced { moving, ..invoiced() },
        b"\x01\x94\x03\x91\x94\xa3EUR\x91\x94\xa72026-11\xa3EUR\x01\x05\xa5items\xa1i\x81\x92\xa1r\xa3EUR\x14\x81\
          \xa1r\x92\x1eZ",
    );
}

#[test]
fn a_page_of_items() {
    PAGES.assert_bytes(
        &items().into_iter().map(ItemRecord::from).collect(),
        b"\x01\x93\x94\x81\xa4ride\x94\xa1r\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\xce\x1d\xcde\x00\xa4plan#\xa21\
          0\x92\xa219\xc3\x94\x81\xaacorrection\x94\xa1r\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\xce\x1d\xcde\x00\
          \xa4plan#\xa210\x92\xa219\xc3\x94\x81\xa4text\xa4Lock#\xa210\x92\xa219\xc3",
    );
}

#[test]
fn the_id_of_items() {
    assert_eq!(ItemPages::of(items()).items_id, "8747325ead936a9fc5fe1fd70eeac74c");
}

#[test]
fn the_counter() {
    let closing = Some(CloseCursor { month: november().next(), after: Some("c".into()) });
    let counter = Counter { used: Some(1..=9), lost: vec![4..=5], closed: Some(november()), closing };
    COUNTER.assert_bytes(&counter, b"\x01\x94\x92\x01\t\x91\x92\x04\x05\xa72026-11\x92\xa72026-12\xa1c");
}

#[test]
fn a_registered_number() {
    REGISTER
        .assert_bytes(&Registered { number: "N-000001".into(), invoice_id: "i".into() }, b"\x01\x92\xa8N-000001\xa1i");
}

#[test]
fn pinned_terms() {
    let invoicing = InvoicingTerms {
        from: Some(november()),
        tax_percent: Some(19.into()),
        due_days: 14,
        auto_close: true,
        grace_days: 3,
        number_prefix: "N-".into(),
        first_number: 7,
    };
    let loyalty = Some(LoyaltyTerms { after_rides: 5, percent: 10.into() });
    let terms = Terms { settings_version: 2, zone: "UTC".into(), invoicing, loyalty, seller: Some(seller()) };
    PINNED.assert_bytes(
        &PinnedTerms { month: november().next(), terms },
        b"\x01\x92\xa72026-12\x95\x02\xa3UTC\x97\xa72026-11\xa219\x0e\xc3\x03\xa2N-\x07\x92\x05\xa210\x99\xa4name\
          \xa6street\xa4code\xa4city\xa2DE\xa3vat\xa7company\xa5email\xa4iban",
    );
}

#[test]
fn an_unfinished_precheck() {
    let valid_for = PrecheckBasis { month: november().next(), newest_closed: None, settings_version: 2 };
    let precheck = Precheck { valid_for, after: Some("c".into()), earliest_open: november(), has_invoices: true };
    UNFINISHED_PRECHECK.assert_bytes(&Some(precheck), b"\x01\x94\x93\xa72026-12\xc0\x02\xa1c\xa72026-11\xc3");
}

#[test]
fn the_snapshot_of_a_draft() {
    let draft = Draft { lines: BTreeMap::from([(1, draft_line())]), last_line: 2 };
    SNAPSHOTS.assert_bytes(
        &invoice(Stage::Draft(draft)),
        b"\x01\x94\xa1i\xa1c\xa3EUR\x81\xa5Draft\x92\x81\x01\x93\xa4Lock#\xc3\x02",
    );
}

#[test]
fn the_snapshot_of_a_discarded_draft() {
    SNAPSHOTS.assert_bytes(&invoice(Stage::Discarded), b"\x01\x94\xa1i\xa1c\xa3EUR\xa9Discarded");
}

#[test]
fn the_snapshot_of_an_issued_invoice() {
    let issued = Issued {
        document: document(1),
        details: details(),
        credits: vec![credit()],
        payments: [PaymentStatus::Approved, PaymentStatus::Declined, PaymentStatus::Reversed].map(payment).into(),
        write_offs: vec![write_off()],
        overdue_noticed: true,
    };
    SNAPSHOTS.assert_bytes(
        &invoice(Stage::Issued(issued.into())),
        b"\x01\x94\xa1i\xa1c\xa3EUR\x81\xa6Issued\x96\x94\xa8N-000001\xaa2026-12-04\x93\xa5items\x91\x93\x92\xa219\
          \xc3i\xa510.50\x91\x94\xaa2026-11-02\xa4plan\x01F\x95\x0b^\x12p\x91\x93\xa219^\x12\x95\xa72026-11\x91\
          \x94\xa72026-11\xa3EUR\x01\x05\xaa2026-12-18\xa3UTC\x92\x96\xa4name\x94\xa6street\xa4code\xa4city\xa2DE\
          \xa3vat\xa7company\xa5email\xa4iban\x96\xc0\x94\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\x91\x93\x94\xa8N-000002\
          \xaa2026-12-04\x93\xa5items\x91\x93\x92\xa219\xc3i\xa510.50\x91\x94\xaa2026-11-02\xa4plan\x01F\x95\x0b^\
          \x12p\x91\x93\xa219^\x12\x03\xa5found\x93\x95\xa1p\xa8approved2(\xaa2026-12-18\x95\xa1p\xa8declined2(\
          \xaa2026-12-18\x95\xa1p\xa8reversed2(\xaa2026-12-18\x91\x93\x0c\xa4gone\xaa2026-12-18\xc3",
    );
}

#[test]
fn a_change_with_every_event() {
    let events = vec![
        Event::Drafted { id: "i".into(), customer: "c".into(), currency: EUR },
        Event::LineAdded { number: 1, line: draft_line() },
        Event::LineRemoved { number: 1 },
        Event::Discarded,
        Event::Issued { document: document(1), details: details().into() },
        Event::DetailsSupplied(parties().into()),
        Event::PaymentReported(payment(PaymentStatus::Approved)),
        Event::Paid,
        Event::Credited(credit()),
        Event::WrittenOff(write_off()),
        Event::FellOverdue,
    ];
    let header = InvoiceHeader {
        invoice_id: "i".into(),
        invoice_number: "N-000001".into(),
        customer_id: "c".into(),
        currency: EUR,
        due: 62,
        due_date: DUE_ON,
        at: AT,
    };
    let cause = Cause { event_id: "e".into(), correlation_id: Some("chain".into()) };
    let change = Change { at: AT, cause: Some(cause), events, header: Some(header), actor: None };
    CHANGES.assert_bytes(
        &change,
        b"\x01\x94\xb42026-12-04T08:00:00Z\x92\xa1e\xa5chain\x9b\x81\xa7Drafted\x93\xa1i\xa1c\xa3EUR\x81\xa9LineAd\
          ded\x92\x01\x93\xa4Lock#\xc3\x81\xabLineRemoved\x91\x01\xa9Discarded\x81\xa6Issued\x92\x94\xa8N-000001\
          \xaa2026-12-04\x93\xa5items\x91\x93\x92\xa219\xc3i\xa510.50\x91\x94\xaa2026-11-02\xa4plan\x01F\x95\x0b^\
          \x12p\x91\x93\xa219^\x12\x95\xa72026-11\x91\x94\xa72026-11\xa3EUR\x01\x05\xaa2026-12-18\xa3UTC\x92\x96\
          \xa4name\x94\xa6street\xa4code\xa4city\xa2DE\xa3vat\xa7company\xa5email\xa4iban\x96\xc0\x94\xc0\xc0\xc0\
          \xc0\xc0\xc0\xc0\xc0\x81\xafDetailsSupplied\x92\x96\xa4name\x94\xa6street\xa4code\xa4city\xa2DE\xa3vat\
          \xa7company\xa5email\xa4iban\x96\xc0\x94\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\x81\xafPaymentReported\x95\xa1p\
          \xa8approved2(\xaa2026-12-18\xa4Paid\x81\xa8Credited\x93\x94\xa8N-000002\xaa2026-12-04\x93\xa5items\x91\
          \x93\x92\xa219\xc3i\xa510.50\x91\x94\xaa2026-11-02\xa4plan\x01F\x95\x0b^\x12p\x91\x93\xa219^\x12\x03\xa5\
          found\x81\xaaWrittenOff\x93\x0c\xa4gone\xaa2026-12-18\xabFellOverdue\x97\xa1i\xa8N-000001\xa1c\xa3EUR>\
          \xaa2026-12-18\xb42026-12-04T08:00:00Z",
    );
}

#[test]
fn a_change_with_an_actor() {
    let change =
        Change { at: AT, cause: None, events: vec![Event::Discarded], header: None, actor: Some("ann".into()) };
    CHANGES.assert_bytes(&change, b"\x01\x95\xb42026-12-04T08:00:00Z\xc0\x91\xa9Discarded\xc0\xa3ann");
}

#[test]
fn the_result_of_a_command() {
    RESULTS.assert_bytes(
        &ResultRecord::new(completed(CommandStatus::Accepted), "hash".into(), None),
        b"\x01\x92\x96\xa1k\xa1i\xa8accepted\xa3why\xa8N-000001\xb42026-12-04T08:00:00Z\xa4hash",
    );
}

#[test]
fn the_result_of_a_refused_command() {
    let result = ResultRecord::new(completed(CommandStatus::Refused), "hash".into(), Some(Code::NothingDue));
    RESULTS.assert_bytes(
        &result,
        b"\x01\x93\x96\xa1k\xa1i\xa7refused\xa3why\xa8N-000001\xb42026-12-04T08:00:00Z\xa4hash\xabnothing-due",
    );
}

#[test]
fn the_invoice_of_a_payment() {
    PAYMENTS.assert_bytes(&"N-000001".to_owned(), b"\x01\xa8N-000001");
}

#[test]
fn a_row_by_customer_with_every_kind_and_status() {
    let summary = |(kind, status)| Summary {
        number: Some(Number::new("N-", 2)),
        kind,
        id: "i".into(),
        customer_id: "c".into(),
        period: Some(november()),
        issued_on: Some(ISSUED_ON),
        due_date: Some(DUE_ON),
        currency: EUR,
        net: 94,
        tax: 18,
        discount: 11,
        total: 112,
        due: 62,
        status,
        credits: Some(Number::new("N-", 1)),
    };
    let summaries = [
        (DocumentKind::Invoice, Status::Draft),
        (DocumentKind::Invoice, Status::Discarded),
        (DocumentKind::CreditNote, Status::Issued),
        (DocumentKind::Invoice, Status::Overdue),
        (DocumentKind::Invoice, Status::Paid),
        (DocumentKind::Invoice, Status::Credited),
        (DocumentKind::Invoice, Status::WrittenOff),
    ]
    .map(summary);
    let row = summaries.clone().map(SummaryRecord::from);
    BY_CUSTOMER.rows().assert_bytes(
        &row.to_vec(),
        b"\x01\x97\x9f\xa8N-000002\xa7invoice\xa1i\xa1c\xa72026-11\xaa2026-12-04\xaa2026-12-18\xa3EUR^\x12\x0bp>\
          \xa5draft\xa8N-000001\x9f\xa8N-000002\xa7invoice\xa1i\xa1c\xa72026-11\xaa2026-12-04\xaa2026-12-18\xa3EUR\
          ^\x12\x0bp>\xa9discarded\xa8N-000001\x9f\xa8N-000002\xabcredit-note\xa1i\xa1c\xa72026-11\xaa2026-12-04\
          \xaa2026-12-18\xa3EUR^\x12\x0bp>\xa6issued\xa8N-000001\x9f\xa8N-000002\xa7invoice\xa1i\xa1c\xa72026-11\
          \xaa2026-12-04\xaa2026-12-18\xa3EUR^\x12\x0bp>\xa7overdue\xa8N-000001\x9f\xa8N-000002\xa7invoice\xa1i\
          \xa1c\xa72026-11\xaa2026-12-04\xaa2026-12-18\xa3EUR^\x12\x0bp>\xa4paid\xa8N-000001\x9f\xa8N-000002\xa7in\
          voice\xa1i\xa1c\xa72026-11\xaa2026-12-04\xaa2026-12-18\xa3EUR^\x12\x0bp>\xa8credited\xa8N-000001\x9f\xa8\
          N-000002\xa7invoice\xa1i\xa1c\xa72026-11\xaa2026-12-04\xaa2026-12-18\xa3EUR^\x12\x0bp>\xabwritten-off\
          \xa8N-000001",
    );
    assert_eq!(row.map(Summary::from), summaries);
}

#[test]
fn a_row_of_receivables() {
    let row = ReceivableRow {
        number: "N-000001".into(),
        id: "i".into(),
        customer_id: "c".into(),
        due_date: DUE_ON,
        due: 62,
        currency: EUR,
        overdue_noticed: true,
    };
    RECEIVABLES.rows().assert_bytes(&row, b"\x01\x97\xa8N-000001\xa1i\xa1c\xaa2026-12-18>\xa3EUR\xc3");
}

#[test]
fn a_row_of_revenue() {
    REVENUE.rows().assert_bytes(
        &RevenueRow { currency: EUR, days: revenue() },
        b"\x01\x92\xa3EUR\x91\x94\xaa2026-11-02\xa4plan\x01F",
    );
}

#[test]
fn a_row_of_the_journal() {
    let movements = [Movement::Issued((&amounts()).into()), Movement::Received(50), Movement::WrittenOff(12)];
    let entries = movements.map(|movement| JournalEntry { month: november(), movement }).into();
    JOURNAL.rows().assert_bytes(
        &JournalRow { currency: EUR, entries },
        b"\x01\x92\xa3EUR\x93\x92\xa72026-11\x81\xa6Issued\x95\x0b^\x12p\x91\x93\xa219^\x12\x92\xa72026-11\x81\xa8\
          Received2\x92\xa72026-11\x81\xaaWrittenOff\x0c",
    );
}
