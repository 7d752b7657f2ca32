//! The table of rides and other lines.

use farebox_invoicing::{Document, Item, RideDetails, Tax};

use super::sheets::{Column, Row, Sheets, WIDTH};
use super::text::{BODY, GREEN, HAIRLINE, LABEL, MUTED, SAVING, SMALL, Text};
use super::{money, tax_name};
use crate::wording;

const GAP: f32 = 12.0;
/// Keeps a measured cell from wrapping over a rounding error.
const SLACK: f32 = 0.1;
/// The one column that wraps. It takes the room that the others leave.
const DESCRIPTION: usize = 1;
const FIRST_FLUSH_RIGHT: usize = 4;

type Cells = [Text; 7];

pub(super) fn add(sheets: &mut Sheets, document: &Document) {
    let items = &document.items;
    let amount = format!("Amount, {}", document.currency);
    let labels = ["No.", "Description", "Start", "End", "Duration", "Discount", &amount].map(|label| LABEL.text(label));
    let columns = columns(&labels, items.iter().zip(1..).map(|(item, number)| cells(document, item, number)));
    let heading = [row(&columns, labels, None).ruled(GREEN, 0.0)];
    let several_taxes = items.iter().any(|item| item.tax != items[0].tax);
    for (item, number) in items.iter().zip(1..) {
        let note = if several_taxes { Some(SMALL.text(tax_note(document, item.tax))) } else { None };
        let line = row(&columns, cells(document, item, number), note).ruled(HAIRLINE, 0.0);
        match number {
            1 => sheets.add(&[heading[0].clone(), line], &[]),
            _ => sheets.add(&[line], &heading),
        }
    }
}

/// `note` goes under the description.
fn row(columns: &[Option<Column>; 7], cells: Cells, mut note: Option<Text>) -> Row {
    let mut row = Row::new(3.0);
    for (index, cell) in cells.into_iter().enumerate() {
        let Some(column) = columns[index] else { continue };
        let mut paragraphs = vec![cell];
        if index == DESCRIPTION
            && let Some(note) = note.take()
        {
            paragraphs.push(note);
        }
        row = row.cell(column, paragraphs);
    }
    row
}

/// Each column is as wide as its widest cell. One that has no content is left out.
fn columns(labels: &Cells, rows: impl Iterator<Item = Cells>) -> [Option<Column>; 7] {
    let widest = rows.fold([0.0_f32; 7], |widest, cells| std::array::from_fn(|i| widest[i].max(cells[i].width())));
    let mut widths: [_; 7] = std::array::from_fn(|i| {
        if widest[i] > 0.0 && i != DESCRIPTION { Some(widest[i].max(labels[i].width()) + SLACK) } else { None }
    });
    widths[DESCRIPTION] = Some(WIDTH - widths.iter().flatten().map(|width| width + GAP).sum::<f32>());
    let mut next = 0.0;
    std::array::from_fn(|i| {
        let width = widths[i]?;
        let left = next;
        next += width + GAP;
        Some(Column { left, width, flush_right: i >= FIRST_FLUSH_RIGHT })
    })
}

fn cells(document: &Document, item: &Item, number: usize) -> Cells {
    let [start, end, duration] = item.ride().map(|ride| times(document, ride)).unwrap_or_default();
    let discounted = !item.discount_percent.is_zero() && item.amount != 0;
    [
        MUTED.text(number.to_string()),
        BODY.text(wording::name(item)),
        BODY.text(start),
        BODY.text(end),
        BODY.text(duration),
        SAVING.text(if discounted { format!("{}%", item.discount_percent) } else { String::new() }),
        BODY.text(money(document, item.amount).units().to_string()),
    ]
}

fn times(document: &Document, ride: &RideDetails) -> [String; 3] {
    let [start, end] = [ride.started_at, ride.ended_at].map(|time| document.zone.to_datetime(time));
    let end_format = if end.date() == start.date() { "%H:%M" } else { "%d %b, %H:%M" };
    [start.strftime("%d %b %Y, %H:%M").to_string(), end.strftime(end_format).to_string(), wording::duration(ride)]
}

fn tax_note(document: &Document, Tax { percent, added }: Tax) -> String {
    match (percent.is_zero(), added) {
        (true, _) => format!("{} 0%", tax_name(document)),
        (_, true) => format!("{} {percent}% is added", tax_name(document)),
        (_, false) => format!("{} {percent}% is included", tax_name(document)),
    }
}
