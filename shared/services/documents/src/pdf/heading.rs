//! The top of the first page: who bills whom, and what to do about it.

use farebox_invoicing::{Address, Document};
use jiff::civil::Date;

use super::sheets::{Column, Row, WIDTH};
use super::text::{BODY, HEADLINE, LABEL, MUTED, STRONG, TINT, TITLE, Text};
use super::{kind, money};

const LEFT: Column = Column::left(0.0, 280.0);
const RIGHT: Column = Column::right(WIDTH, 195.0);
const INSIDE_BOX: Column = Column::left(14.0, WIDTH - 28.0);

pub(super) fn rows(document: &Document) -> Vec<Row> {
    let title = [TITLE.text(kind(document)), STRONG.text(document.number.as_str())];
    let (labels, values): (Vec<_>, Vec<_>) =
        facts(document).map(|(label, value)| (MUTED.text(label), BODY.text(value))).unzip();
    vec![
        Row::new(0.0).cell(LEFT, seller(document)).cell(RIGHT, title),
        (Row::new(24.0).cell(LEFT, buyer(document)))
            .cell(Column::left(WIDTH - 165.0, 60.0), labels)
            .cell(Column::right(WIDTH, 100.0), values),
        Row::new(12.0).on(TINT).cell(INSIDE_BOX, payment_notice(document)),
        Row::new(9.0),
    ]
}

fn seller(document: &Document) -> impl Iterator<Item = Text> {
    let seller = &document.parties.seller;
    let ids = [("", &seller.email), ("VAT id ", &seller.vat_id), ("Company number ", &seller.company_id)];
    let ids = ids.into_iter().filter_map(|(label, id)| Some(MUTED.text(format!("{label}{}", id.as_ref()?))));
    seller.name.iter().map(|name| HEADLINE.text(name)).chain(address(&seller.address)).chain(ids)
}

fn buyer(document: &Document) -> Vec<Text> {
    let buyer = &document.parties.buyer;
    let id = format!("Customer {}", document.customer_id);
    let mut lines = vec![LABEL.text("Issued to"), STRONG.text(buyer.name.as_ref().unwrap_or(&id))];
    lines.extend(address(&buyer.address));
    if buyer.name.is_some() {
        lines.push(MUTED.text(id));
    }
    lines
}

fn address(Address { street, postcode, city, country }: &Address) -> [Text; 2] {
    let [street, postcode, city, country] = [street, postcode, city, country].map(|part| part.as_deref().unwrap_or(""));
    let place = match country {
        // Here the postcode follows the city.
        "AU" | "CA" | "GB" | "IE" | "NZ" | "US" => format!("{city} {postcode}"),
        _ => format!("{postcode} {city}"),
    };
    let parts: Vec<_> = [place.trim(), country].into_iter().filter(|part| !part.is_empty()).collect();
    [BODY.text(street), BODY.text(parts.join(", "))]
}

fn facts(document: &Document) -> impl Iterator<Item = (&'static str, String)> {
    let period = document.period.map(|month| month.first_day().strftime("%B %Y").to_string());
    let facts = [("Issued", Some(day(document.issued_on))), ("Due", document.due_on.map(day)), ("Period", period)];
    facts.into_iter().filter_map(|(label, value)| Some((label, value?)))
}

fn payment_notice(document: &Document) -> Vec<Text> {
    let number = &document.number;
    let total = money(document, document.amounts.total.abs());
    let Some(due_on) = document.due_on else {
        let origin = match &document.credits {
            Some((invoice, issued_on)) => format!("This credits invoice {invoice} of {}.", day(*issued_on)),
            None => "Corrections of earlier rides come to more than your new rides.".into(),
        };
        let mut lines = vec![HEADLINE.text(format!("{total} in your favour")), BODY.text(origin)];
        if let Some(reason) = &document.reason {
            lines.push(BODY.text(format!("Reason: {reason}")));
        }
        return lines;
    };
    let how = match &document.parties.seller.iban {
        Some(iban) => format!("Please pay to IBAN {iban}, with the reference {number}."),
        None => format!("Please give the reference {number} with your payment."),
    };
    vec![HEADLINE.text(format!("{total} due by {}", day(due_on))), BODY.text(how)]
}

fn day(date: Date) -> String {
    date.strftime("%-d %B %Y").to_string()
}
