//! Whether a command is allowed, and which events it leads to.

use std::collections::BTreeSet;

use farebox_contract::{Money, PaymentStatus};
use jiff::civil::Date;

use super::{Command, Credit, Event, Invoice, Issued, NumberedDocument, Payment, Refusal, WriteOff};
use crate::rules::rounding::evened_out;
use crate::{Content, EarlierDocuments, Number, Tally};

// At these limits an invoice still fits one record. None of them stops it from being paid off or credited whole.
pub(super) const MAX_LINES: usize = 100;
pub(super) const MAX_LINE_CREDITS: usize = 50;
pub(super) const MAX_DECLINES: usize = 100;
pub(super) const MAX_PAYMENTS: usize = 100;
/// Beyond [`MAX_PAYMENTS`]: payments of all that is left. It takes a reversal to make room for a second one.
const MAX_FINAL_PAYMENTS: usize = 20;

/// No events means that the command has had its effect already.
pub fn decide(invoice: Option<&Invoice>, command: Command, today: Date) -> Result<Vec<Event>, Refusal> {
    let Some(invoice) = invoice else {
        let Command::Draft { id, customer, currency } = command else { return Err(Refusal::Unknown) };
        return Ok(vec![Event::Drafted { id, customer, currency }]);
    };
    match command {
        Command::Draft { .. } => Err(Refusal::Exists),
        Command::AddLine(line) => {
            let draft = invoice.draft()?;
            if draft.lines.len() >= MAX_LINES {
                return Err(Refusal::TooManyLines);
            }
            Ok(vec![Event::LineAdded { number: draft.last_line + 1, line }])
        }
        Command::RemoveLine(number) if invoice.draft()?.lines.contains_key(&number) => {
            Ok(vec![Event::LineRemoved { number }])
        }
        Command::RemoveLine(number) => Err(Refusal::NoSuchLine(number)),
        Command::Discard => invoice.draft().map(|_| vec![Event::Discarded]),
        Command::Issue { number, content, details, earlier } => {
            invoice.draft()?;
            let amounts = evened_out(earlier.as_ref(), &content.tally, content.tally.amounts()?)?;
            if details.period.is_none() && amounts.total <= 0 {
                return Err(Refusal::NothingToBill);
            }
            let document = NumberedDocument { number, on: today, content, amounts };
            Ok(vec![Event::Issued { document, details }])
        }
        Command::SupplyDetails(current) => {
            let frozen = &invoice.issued()?.details.parties;
            let completed = frozen.completed_by(*current);
            if completed == *frozen {
                return Ok(Vec::new());
            }
            Ok(vec![Event::DetailsSupplied(completed.into())])
        }
        Command::RecordPayment { amount, .. } if amount.currency != invoice.currency => {
            Err(Refusal::WrongCurrency { invoice: invoice.currency, payment: amount.currency })
        }
        Command::RecordPayment { id, status, amount } => pay(payable(invoice)?, id, status, amount, today),
        Command::Credit { number, content, line, reason, earlier } => {
            // A close's credit note may bill rides beside its refunds. Whoever credits it whole may mean to cancel it.
            let issued = if line.is_some() { invoice.issued()? } else { payable(invoice)? };
            if line.is_some() && issued.credits.len() >= MAX_LINE_CREDITS {
                return Err(Refusal::TooManyLineCredits);
            }
            let document = credit_note(issued, number, content, earlier.as_ref(), today)?;
            let consequences = consequences(issued, document.amounts.total, 0, today);
            let mut events = vec![Event::Credited(Credit { document, line, reason })];
            events.extend(consequences);
            Ok(events)
        }
        Command::WriteOff { reason } => match invoice.issued()?.due() {
            amount @ 1.. => Ok(vec![Event::WrittenOff(WriteOff { amount, reason, on: today })]),
            _ => Err(Refusal::NothingDue),
        },
        Command::NoticeOverdue => {
            let issued = invoice.issued()?;
            let is_overdue = issued.due() > 0 && today > issued.details.due_on;
            if is_overdue && !issued.overdue_noticed { Ok(vec![Event::FellOverdue]) } else { Ok(Vec::new()) }
        }
    }
}

fn pay(issued: &Issued, id: String, status: PaymentStatus, money: Money, on: Date) -> Result<Vec<Event>, Refusal> {
    let reports = || issued.payments.iter().filter(|payment| payment.id == id);
    if let Some(known) = reports().find(|known| known.amount != money.amount) {
        return Err(Refusal::OtherAmount { id: id.clone(), known: Money::new(known.amount, money.currency) });
    }
    let was = |status| reports().any(|known| known.status == status);
    let received = match status {
        _ if was(status) => return Ok(Vec::new()),
        // A reversal may overtake its payment. Then neither moves money.
        PaymentStatus::Approved if !was(PaymentStatus::Reversed) => money.amount,
        PaymentStatus::Reversed if was(PaymentStatus::Approved) => -money.amount,
        _ => 0,
    };
    check_payment_limits(issued, &id, status, money.amount)?;
    // What is left unpaid must still be an amount that can be stated.
    Money::sum([issued.billed(), -issued.received(), -received])?;
    let mut events = vec![Event::PaymentReported(Payment { id, status, amount: money.amount, received, on })];
    events.extend(consequences(issued, 0, received, on));
    Ok(events)
}

/// Rounds everything credited so far, and takes off the earlier notes. So together they match the invoice to the cent.
fn credit_note(
    issued: &Issued,
    number: Number,
    content: Content,
    earlier: Option<&EarlierDocuments>,
    on: Date,
) -> Result<NumberedDocument, Refusal> {
    let notes = || issued.credits.iter().map(|credit| &credit.document);
    let so_far = Tally::sum(notes().map(|document| &document.content.tally).chain([&content.tally]))?;
    let rest = notes().try_fold(so_far.amounts()?, |rest, document| rest.minus(&document.amounts))?;
    let amounts = evened_out(earlier, &content.tally, rest)?;
    if content.tally.is_zero() || amounts.total >= 0 {
        return Err(Refusal::NothingToCredit);
    }
    Ok(NumberedDocument { number, on, content, amounts })
}

/// What follows when more is `billed` or `received`.
fn consequences(issued: &Issued, billed: i64, received: i64, on: Date) -> Vec<Event> {
    let unpaid = issued.billed() - issued.received();
    let still_unpaid = unpaid + billed - received;
    let recovered = issued.written_off() - still_unpaid.max(0);
    let mut events = Vec::new();
    if recovered > 0 {
        events.push(Event::WrittenOff(WriteOff { amount: -recovered, reason: "Settled after all".into(), on }));
    }
    if unpaid > 0 && still_unpaid <= 0 && issued.received() + received > 0 {
        events.push(Event::Paid);
    }
    events
}

fn payable(invoice: &Invoice) -> Result<&Issued, Refusal> {
    let issued = invoice.issued()?;
    if issued.is_credit_note() {
        return Err(Refusal::IsCreditNote);
    }
    Ok(issued)
}

fn check_payment_limits(issued: &Issued, id: &str, status: PaymentStatus, amount: i64) -> Result<(), Refusal> {
    let (declines, others): (Vec<_>, Vec<_>) =
        issued.payments.iter().partition(|payment| payment.status == PaymentStatus::Declined);
    if status == PaymentStatus::Declined {
        return if declines.len() < MAX_DECLINES { Ok(()) } else { Err(Refusal::TooManyDeclines) };
    }
    // A payment and its reversal count as one.
    let payments: BTreeSet<_> = others.iter().map(|payment| payment.id.as_str()).collect();
    let is_final = status == PaymentStatus::Approved && (1..=amount).contains(&(issued.billed() - issued.received()));
    let limit = if is_final { MAX_PAYMENTS + MAX_FINAL_PAYMENTS } else { MAX_PAYMENTS };
    if payments.contains(id) || payments.len() < limit { Ok(()) } else { Err(Refusal::TooManyPayments) }
}
