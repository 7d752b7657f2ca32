//! Small pieces that several pages show.

use std::fmt::Display;

use farebox_contract::{Currency, Money};
use farebox_invoicing::{DocumentKind, Summary};
use farebox_operations::{CustomerView, Listing, Paging};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};

/// The address of the page about one thing.
pub fn address(path: &str, id: &str) -> String {
    form_urlencoded::Serializer::for_suffix(format!("{path}?"), path.len() + 1).append_pair("id", id).finish()
}

pub fn link(path: &str, id: &str) -> Markup {
    html! { a.id href=(address(path, id)) { (id) } }
}

/// A number with its thousands set apart.
pub fn grouped(number: impl Display) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    let mut group_start = text.find('.').unwrap_or(text.len());
    while group_start > first_digit + 3 {
        group_start -= 3;
        text.insert(group_start, ',');
    }
    text
}

pub fn money(amount: i64, currency: Currency) -> Markup {
    html! { span.money { (grouped(Money::new(amount, currency).units())) " " small { (currency) } } }
}

pub fn day(date: Date) -> String {
    date.strftime("%-d %b %Y").to_string()
}

pub fn moment(time: Timestamp, zone: &TimeZone) -> Markup {
    html! { time datetime=(time) title=(time) { (zone.to_datetime(time).strftime("%-d %b %Y, %H:%M")) } }
}

/// Such as `20:05` or `1:02:00`.
pub fn duration(from: Timestamp, to: Timestamp) -> String {
    let seconds = to.duration_since(from).as_secs();
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

pub fn tile(label: &str, value: impl maud::Render) -> Markup {
    html! { div.tile { span { (label) } strong { (value) } } }
}

pub fn empty(words: &str) -> Markup {
    html! { p.empty { (words) } }
}

/// A cursor only leads on, so the way back is the browser's, or to the start.
pub fn pager<T>(page: &str, paging: &Paging, listing: &Listing<T>) -> Markup {
    let separator = if page.contains('?') { '&' } else { '?' };
    html! {
        @if paging.cursor.is_some() || listing.next_cursor.is_some() {
            nav.pager aria-label="Pages" {
                @if paging.cursor.is_some() { a.button href=(page) { "First page" } }
                @if let Some(cursor) = &listing.next_cursor {
                    a.button href={ (page) (separator) "cursor=" (cursor) } { "Next page" }
                }
            }
        }
    }
}

pub fn reference(summary: &Summary) -> &str {
    summary.number.as_ref().map_or(&summary.id, |number| number.as_str())
}

pub fn status(summary: &Summary) -> Markup {
    let status = match summary.kind {
        DocumentKind::Invoice => summary.status.to_string(),
        DocumentKind::CreditNote => summary.kind.to_string(),
    };
    html! { span.badge.(status) { (status.replace('-', " ")) } }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CustomerColumn {
    Shown,
    Hidden,
}

pub fn invoice_table(invoices: &[Summary], customer_column: CustomerColumn) -> Markup {
    let with_customers = customer_column == CustomerColumn::Shown;
    html! {
        @if invoices.is_empty() { (empty("No invoices yet. Closing a month issues them.")) } @else {
            table {
                thead { tr {
                    th { "Number" } @if with_customers { th { "Customer" } }
                    th { "Month" } th { "Issued" } th { "Due on" } th { "Status" }
                    th.number { "Total" } th.number { "To pay" }
                } }
                @for invoice in invoices { tr {
                    td { (link("/invoice", reference(invoice))) }
                    @if with_customers { td { (link("/customer", &invoice.customer_id)) } }
                    td { @if let Some(month) = invoice.period { (month.first_day().strftime("%b %Y")) } }
                    td { (invoice.issued_on.map(day).unwrap_or_default()) }
                    td { (invoice.due_date.map(day).unwrap_or_default()) }
                    td { (status(invoice)) }
                    td.number { (money(invoice.total, invoice.currency)) }
                    td.number { @if invoice.due != 0 { (money(invoice.due, invoice.currency)) } }
                } }
            }
        }
    }
}

pub fn customer_table(customers: &[CustomerView]) -> Markup {
    html! {
        @if customers.is_empty() { (empty("No customers here. They appear with their first ride.")) } @else {
            table {
                thead { tr { th { "Customer" } th { "Name" } th { "E-mail" } th.number { "Rides" } } }
                @for CustomerView { contact, rides } in customers { tr {
                    td { (link("/customer", &contact.customer_id)) }
                    td { (contact.name.as_deref().unwrap_or_default()) }
                    td { (contact.email.as_deref().unwrap_or_default()) }
                    td.number { (grouped(rides)) }
                } }
            }
        }
    }
}

/// The fields of a form whose change is kept in a charge's history.
pub fn reason_and_author_fields(author: &str) -> Markup {
    html! {
        label { "Reason, which the customer sees" input name="reason" maxlength="500" required; }
        label { "Your name" input name="author" value=(author) maxlength="128" autocomplete="name" required; }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_set_apart() {
        let grouped = ["0", "999", "1000", "-100.50", "-123456.789", "1234567"].map(super::grouped);
        assert_eq!(grouped, ["0", "999", "1,000", "-100.50", "-123,456.789", "1,234,567"]);
    }
}
