//! One rule for each test, with no store.

use farebox_contract::PaymentStatus::{self, Approved, Declined, Reversed};
use farebox_contract::{Currency, Money};
use farebox_invoicing::aggregate::{
    Command, DraftLine, Event, Invoice, IssueDetails, Payment, Refusal, WriteOff, decide, evolve,
};
use farebox_invoicing::{Content, Item, Number, Parties, Subject, Tally, Tax};
use jiff::civil::{Date, date};

const TODAY: Date = date(2026, 12, 5);
const DUE_ON: Date = date(2026, 12, 19);

struct Given(Option<Invoice>, Date);

/// An invoice that these commands have been through.
fn given(history: impl IntoIterator<Item = Command>) -> Given {
    let apply = |invoice: Option<Invoice>, command| {
        decide(invoice.as_ref(), command, TODAY).unwrap().into_iter().fold(invoice, evolve)
    };
    Given(history.into_iter().fold(None, apply), TODAY)
}

/// An issued invoice over 10.00, and then these commands.
fn given_issued(history: impl IntoIterator<Item = Command>) -> Given {
    given([draft(), issue(1000)].into_iter().chain(history))
}

impl Given {
    fn on(self, day: Date) -> Self {
        Self(self.0, day)
    }

    fn when(&self, command: Command) -> Result<Vec<Event>, Refusal> {
        decide(self.0.as_ref(), command, self.1)
    }
}

fn draft() -> Command {
    Command::Draft { id: "i".into(), customer: "c".into(), currency: Currency::EUR }
}

fn line() -> DraftLine {
    DraftLine { description: "Lost bike".into(), amount: 1000, taxable: false }
}

fn content(amount: i64) -> Content {
    let tax = Tax { percent: 0.into(), added: false };
    let item = Item { subject: Subject::Text("Lost bike".into()), amount, discount_percent: 0.into(), tax };
    Content { tally: Tally::of(&[item]).unwrap(), ..Content::default() }
}

fn issue(amount: i64) -> Command {
    let details = IssueDetails {
        period: None,
        line_ranges: vec![],
        due_on: DUE_ON,
        zone: "UTC".into(),
        parties: Parties::default(),
    };
    Command::Issue { number: Number::new("N-", 1), content: content(amount), details: details.into(), earlier: None }
}

fn credit(amount: i64) -> Command {
    Command::Credit {
        number: Number::new("N-", 2),
        content: content(-amount),
        line: None,
        reason: "found".into(),
        earlier: None,
    }
}

fn pay(id: &str, status: PaymentStatus, amount: i64) -> Command {
    Command::RecordPayment { id: id.into(), status, amount: Money::new(amount, Currency::EUR) }
}

fn reported(id: &str, status: PaymentStatus, amount: i64, received: i64) -> Event {
    Event::PaymentReported(Payment { id: id.into(), status, amount, received, on: TODAY })
}

fn write_off() -> Command {
    Command::WriteOff { reason: "gone".into() }
}

#[test]
fn only_a_draft_can_begin_an_invoice_and_only_once() {
    assert_eq!(given([]).when(Command::Discard), Err(Refusal::Unknown));
    assert_eq!(given([draft()]).when(draft()), Err(Refusal::Exists));
}

#[test]
fn a_removed_lines_number_is_not_used_again() {
    let invoice = given([draft(), Command::AddLine(line()), Command::RemoveLine(1)]);
    assert_eq!(invoice.when(Command::AddLine(line())), Ok(vec![Event::LineAdded { number: 2, line: line() }]));
    assert_eq!(invoice.when(Command::RemoveLine(1)), Err(Refusal::NoSuchLine(1)));
}

#[test]
fn an_empty_manual_invoice_is_not_issued() {
    assert_eq!(given([draft()]).when(issue(0)), Err(Refusal::NothingToBill));
}

#[test]
fn an_issued_invoice_never_changes() {
    for command in [Command::AddLine(line()), Command::RemoveLine(1), Command::Discard, issue(1)] {
        assert_eq!(given_issued([]).when(command), Err(Refusal::AlreadyIssued(Number::new("N-", 1))));
    }
}

#[test]
fn a_draft_takes_no_money_and_a_discarded_one_nothing_at_all() {
    for command in [pay("p", Approved, 1), credit(1), write_off()] {
        assert_eq!(given([draft()]).when(command), Err(Refusal::StillADraft));
    }
    assert_eq!(given([draft(), Command::Discard]).when(issue(1)), Err(Refusal::Discarded));
}

#[test]
fn the_payment_that_covers_the_rest_makes_it_paid() {
    assert_eq!(given_issued([]).when(pay("a", Approved, 400)), Ok(vec![reported("a", Approved, 400, 400)]));
    let partly_paid = given_issued([pay("a", Approved, 400)]);
    assert_eq!(partly_paid.when(pay("b", Approved, 600)), Ok(vec![reported("b", Approved, 600, 600), Event::Paid]));
}

#[test]
fn too_much_is_recorded_and_owed_back() {
    let invoice = given_issued([pay("a", Approved, 1200)]);
    assert_eq!(invoice.0.as_ref().unwrap().issued().unwrap().due(), -200);
    assert_eq!(invoice.when(pay("b", Approved, 5)), Ok(vec![reported("b", Approved, 5, 5)]), "it is paid only once");
}

#[test]
fn a_repeated_payment_changes_nothing_and_an_altered_one_is_refused() {
    let invoice = given_issued([pay("a", Approved, 400)]);
    assert_eq!(invoice.when(pay("a", Approved, 400)), Ok(vec![]));
    assert!(matches!(invoice.when(pay("a", Approved, 500)), Err(Refusal::OtherAmount { .. })));
}

#[test]
fn a_declined_payment_moves_no_money() {
    assert_eq!(given_issued([]).when(pay("a", Declined, 1000)), Ok(vec![reported("a", Declined, 1000, 0)]));
}

#[test]
fn a_reversal_takes_its_payment_back_in_either_order() {
    let reversal = given_issued([pay("a", Approved, 1000)]).when(pay("a", Reversed, 1000));
    assert_eq!(reversal, Ok(vec![reported("a", Reversed, 1000, -1000)]));
    let overtaken = given_issued([pay("a", Reversed, 1000)]).when(pay("a", Approved, 1000));
    assert_eq!(overtaken, Ok(vec![reported("a", Approved, 1000, 0)]));
}

#[test]
fn a_payment_in_another_currency_is_refused() {
    let dollars =
        Command::RecordPayment { id: "a".into(), status: Approved, amount: Money::new(1, "USD".parse().unwrap()) };
    assert!(matches!(given_issued([]).when(dollars), Err(Refusal::WrongCurrency { .. })));
}

#[test]
fn a_write_off_takes_what_is_due_and_is_undone_by_a_late_payment() {
    let written_off = |amount, reason: &str| Event::WrittenOff(WriteOff { amount, reason: reason.into(), on: TODAY });
    assert_eq!(given_issued([pay("a", Approved, 400)]).when(write_off()), Ok(vec![written_off(600, "gone")]));
    let invoice = given_issued([write_off()]);
    assert_eq!(invoice.when(write_off()), Err(Refusal::NothingDue));
    let recovered = vec![reported("a", Approved, 300, 300), written_off(-300, "Settled after all")];
    assert_eq!(invoice.when(pay("a", Approved, 300)), Ok(recovered));
}

#[test]
fn a_credit_must_give_something_back() {
    assert_eq!(given_issued([]).when(credit(0)), Err(Refusal::NothingToCredit));
}

#[test]
fn an_invoice_falls_overdue_after_its_due_date_if_it_is_unpaid() {
    let day_after = DUE_ON.tomorrow().unwrap();
    assert_eq!(given_issued([]).on(DUE_ON).when(Command::NoticeOverdue), Ok(vec![]));
    assert_eq!(given_issued([]).on(day_after).when(Command::NoticeOverdue), Ok(vec![Event::FellOverdue]));
    assert_eq!(given_issued([credit(1000)]).on(day_after).when(Command::NoticeOverdue), Ok(vec![]));
}
