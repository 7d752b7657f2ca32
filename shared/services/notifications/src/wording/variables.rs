//! What templates can use. docs/notifications.md lists the same.

use farebox_contract::Money;
use farebox_customers::Contact;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::one_line;
use crate::Notice;
use crate::rules::notice::{Fact, Invoice, Payment, Ride};
use crate::settings::Settings;

/// What is not known is empty text, so that a template can test it and may also print it.
pub(super) fn of(notice: &Notice, contact: Option<&Contact>, settings: &Settings) -> Value {
    let zone = settings.zone();
    let text = |text: Option<&String>| text.map(|text| one_line(text)).unwrap_or_default();
    let money = |amount: i64| Money::new(amount, notice.account.currency).to_string();
    let unsigned = |amount: i64| money(amount.saturating_abs());
    let time = |time: Timestamp| {
        let zone_name = zone.to_offset_info(time).abbreviation().to_owned();
        format!("{} {zone_name}", zone.to_datetime(time).strftime("%Y-%m-%d %H:%M"))
    };
    let of_ride = |ride: &Ride| {
        json!({"rental_id": one_line(&ride.rental_id), "started": time(ride.started_at), "ended": time(ride.ended_at),
            "amount": money(ride.amount), "is_before_tax": ride.taxable})
    };
    let of_invoice = |invoice: &Invoice| {
        json!({"number": invoice.invoice_number, "due_date": invoice.due_date,
            "due": money(invoice.due.max(0)), "is_due": invoice.due > 0,
            "owed": unsigned(invoice.due.min(0)), "is_owed": invoice.due < 0})
    };
    let of_payment = |payment: &Payment| {
        json!({"payment_id": one_line(&payment.payment_id), "amount": unsigned(payment.amount),
            "is_reversal": payment.amount < 0})
    };
    let (shared, own) = match &notice.fact {
        Fact::Receipt(ride) => (of_ride(ride), json!({})),
        Fact::Adjustment(ride, change) => {
            let previous = Money::new(change.previous_amount, change.previous_currency);
            (of_ride(ride), json!({"previous_amount": previous.to_string(), "reason": one_line(&change.reason)}))
        }
        Fact::Invoice(invoice, sums) => {
            let period = sums.period.map(|month| month.to_string()).unwrap_or_default();
            (of_invoice(invoice), json!({"period": period, "total": money(sums.total), "tax": money(sums.tax)}))
        }
        Fact::Payment(invoice, payment) | Fact::PaymentDeclined(invoice, payment) => {
            (of_invoice(invoice), of_payment(payment))
        }
        Fact::Overdue(invoice) => (of_invoice(invoice), json!({})),
        Fact::CreditNote(invoice, credit) => {
            let number = &credit.credit_note_number;
            let reason = text(credit.reason.as_ref());
            let credited = if invoice.invoice_number == *number { None } else { Some(&invoice.invoice_number) };
            let own = json!({"number": number, "credited_invoice": text(credited), "total": unsigned(credit.total),
                "reason": reason});
            (of_invoice(invoice), own)
        }
    };
    let seller = settings.seller.as_ref();
    let parties = json!({
        "customer_id": one_line(notice.customer()),
        "name": text(contact.and_then(|contact| contact.name.as_ref())),
        "seller": text(seller.and_then(|seller| seller.name.as_ref())),
        "iban": text(seller.and_then(|seller| seller.iban.as_ref())),
    });
    merged([parties, shared, own])
}

/// The layout serves every kind, so it has only what they all have, and the text as paragraphs of lines.
pub(super) fn of_layout(variables: &Value, subject: &str, text: &str) -> Value {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let paragraphs: Vec<_> = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()).collect();
    json!({"customer_id": variables["customer_id"], "name": variables["name"], "seller": variables["seller"],
        "iban": variables["iban"], "subject": subject, "paragraphs": paragraphs})
}

fn merged(objects: [Value; 3]) -> Value {
    let fields = objects.iter().filter_map(Value::as_object).flatten();
    fields.map(|(name, value)| (name.clone(), value.clone())).collect()
}
