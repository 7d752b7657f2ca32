//! What follows the lines: how they lead to the total, and the tax in it.

use farebox_contract::{Money, Overflow};
use farebox_invoicing::{Amounts, Document};

use super::sheets::{Column, Row, WIDTH};
use super::text::{BODY, GREEN, HAIRLINE, LABEL, MUTED, SAVING, SMALL, STRONG, Style};
use super::{money, tax_name};
use crate::wording::{DISCOUNT, DISCOUNT_RETURNED, ROUNDING};

const LEFT: f32 = WIDTH - 270.0;

pub(super) fn sums(document: &Document) -> Result<Vec<Row>, Overflow> {
    let Amounts { discount, total, .. } = document.amounts;
    let subtotal = Money::sum(document.items.iter().map(|item| item.amount))?;
    let on_top = Money::sum([total, discount, -subtotal])?;
    let figure = |amount| money(document, amount).units().to_string();
    let mut steps = Vec::new();
    if discount != 0 {
        steps.push(sum(SAVING, if discount > 0 { DISCOUNT } else { DISCOUNT_RETURNED }, &figure(-discount)));
    }
    if on_top != 0 {
        steps.push(sum(BODY, &name_of_addition(document), &figure(on_top)));
    }
    if let Some(last) = steps.pop() {
        steps.insert(0, sum(BODY, "Subtotal", &figure(subtotal)));
        steps.push(last.ruled(GREEN, LEFT));
    }
    let has_times = document.items.iter().any(|item| item.ride().is_some());
    let mut note = Vec::new();
    if has_times && let Some(zone) = document.zone.iana_name() {
        let discount_note = if discount == 0 { "" } else { " Amounts are before the discount." };
        note.push(SMALL.text(format!("Times are in {zone}. Durations are hours:minutes:seconds.{discount_note}")));
    }
    let mut rows = vec![Row::new(4.0).cell(Column::left(0.0, WIDTH), note)];
    rows.extend(steps);
    rows.push(sum(STRONG, "Total", &money(document, total).to_string()));
    Ok(rows)
}

fn sum(style: Style, label: &str, figure: &str) -> Row {
    Row::new(3.0)
        .cell(Column::left(LEFT, 135.0), [style.text(label)])
        .cell(Column::right(WIDTH, 130.0), [style.text(figure)])
}

fn name_of_addition(document: &Document) -> String {
    let mut added = document.items.iter().map(|item| item.tax).filter(|tax| tax.added && !tax.percent.is_zero());
    match added.next() {
        None => ROUNDING.into(),
        Some(first) if added.all(|tax| tax == first) => format!("{} {}% added", tax_name(document), first.percent),
        Some(_) => format!("{} added", tax_name(document)),
    }
}

pub(super) fn tax_by_rate(document: &Document) -> Vec<Row> {
    let name = tax_name(document);
    let rates = &document.amounts.rates;
    if rates.iter().all(|rate| rate.percent.is_zero()) {
        return vec![Row::new(3.0).cell(Column::left(LEFT, WIDTH - LEFT), [MUTED.text("No tax is charged.")])];
    }
    let row = |style: Style, [rate, net, tax]: [&str; 3]| {
        (Row::new(2.0).cell(Column::left(LEFT, 90.0), [style.text(rate)]))
            .cell(Column::right(WIDTH - 90.0, 88.0), [style.text(net)])
            .cell(Column::right(WIDTH, 88.0), [style.text(tax)])
    };
    let heading = row(LABEL, [&format!("{name} in this total"), "Net", name]).ruled(HAIRLINE, LEFT);
    let rates = rates.iter().map(|rate| {
        let [net, tax] = [rate.net, rate.tax].map(|amount| money(document, amount).units().to_string());
        row(MUTED, [&format!("{}%", rate.percent), &net, &tax])
    });
    [Row::new(6.0), heading].into_iter().chain(rates).collect()
}
