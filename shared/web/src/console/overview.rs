//! The first page: rides and revenue by day, and receivables by age.

use std::collections::{BTreeMap, BTreeSet};

use axum::Extension;
use axum::response::Redirect;
use farebox_contract::{Currency, Invalid, Money};
use farebox_invoicing::views::Ageing;
use farebox_operations::jobs;
use farebox_operations::queries;
use farebox_operations::{DayFigure, Figures, NotificationFilter, Paging, QuarantineFilter};
use jiff::civil::Date;
use jiff::{SignedDuration, ToSpan};
use maud::{Markup, html};
use serde::Deserialize;

use super::chart;
use super::layout::{Page, Shown};
use super::parts::{day, empty, grouped, moment, money, tile};
use crate::App;
use crate::input::Query;
use crate::problem::Problem;

const LENGTHS: [i16; 3] = [30, 90, 365];
const LONGEST_RECOMPUTING: SignedDuration = SignedDuration::from_secs(20);

#[derive(Deserialize)]
pub struct Asked {
    days: Option<i16>,
    /// Without it, the last day that has rides.
    to: Option<Date>,
}

pub async fn show(Extension(farebox): App, Query(asked): Query<Asked>) -> Shown {
    let length = asked.days.unwrap_or(LENGTHS[0]);
    if !LENGTHS.contains(&length) {
        return Err(Invalid::field("days", "must be 30, 90 or 365").into());
    }
    let Figures { as_of, days, receivables } = queries::figures(&farebox).await?;
    let zone = farebox.zone().await?;
    let to = asked.to.or(days.last().map(|last| last.day)).unwrap_or(farebox.today().await?);
    let from = to.saturating_sub((length - 1).days());
    let shown: Vec<_> = days.iter().filter(|figure| (from..=to).contains(&figure.day)).collect();
    let currencies: BTreeSet<_> = shown.iter().map(|figure| figure.currency).collect();
    let quarantine = queries::page(&farebox, &QuarantineFilter::default(), &Paging::first(1)).await?;
    let unknown = queries::page(&farebox, &NotificationFilter::unknown(), &Paging::default()).await?;
    let period = |length: i16, to: Date| format!("/?days={length}&to={to}");
    let content = html! {
        @if !quarantine.items.is_empty() {
            p.notice.warn {
                "Some input was set aside and has not had its effect. " a href="/quarantine" { "Open the quarantine" }
            }
        }
        @if !unknown.items.is_empty() {
            p.notice.warn {
                "Some messages may not have reached their customers. " a href="/messages" { "Look at them" }
            }
        }
        div.heading {
            div {
                h1 { (day(from)) " – " (day(to)) }
                form.muted method="post" action="/figures" {
                    @match as_of {
                        Some(time) => {
                            "Figures as of " (moment(time, &zone)) " (" (zone.iana_name().unwrap_or_default()) "). "
                        }
                        None => "The figures have not been computed yet. ",
                    }
                    button.plain { "Update now" }
                }
            }
            nav.segments aria-label="Period" {
                @if days.first().is_some_and(|first| first.day < from) {
                    a href=(period(length, to.saturating_sub(length.days()))) { "← Earlier" }
                }
                @for other in LENGTHS {
                    a href=(period(other, to)) aria-current=[(other == length).then_some("true")] { (other) " days" }
                }
                @if days.last().is_some_and(|last| last.day > to) {
                    a href=(period(length, to.saturating_add(length.days()))) { "Later →" }
                }
            }
        }
        @if shown.is_empty() { div.card { (empty("No rides ended on these days.")) } }
        @for currency in currencies { (takings(&shown, currency, from, to)?) }
        section.card {
            h2 { "Receivables by age" }
            @if receivables.is_empty() { (empty("No invoice is waiting for payment.")) }
            @for ages in receivables.chunk_by(|a, b| a.currency == b.currency) { (ageing(ages)?) }
        }
    };
    Ok(Page::new("/", "Overview", content))
}

pub async fn recompute(Extension(farebox): App) -> Result<Redirect, Problem> {
    jobs::refresh_figures(&farebox, farebox.platform().clock.now() + LONGEST_RECOMPUTING).await?;
    Ok(Redirect::to("/"))
}

fn takings(figures: &[&DayFigure], currency: Currency, from: Date, to: Date) -> Result<Markup, Problem> {
    let figures: BTreeMap<_, _> =
        figures.iter().filter(|figure| figure.currency == currency).map(|figure| (figure.day, *figure)).collect();
    let series = |value: fn(&DayFigure) -> i64| -> Vec<_> {
        let days = from.series(1.day()).take_while(|day| *day <= to);
        days.map(|day| (day, figures.get(&day).map_or(0, |figure| value(figure)))).collect()
    };
    let revenue = Money::sum(figures.values().map(|figure| figure.amount))?;
    let rides: i64 = figures.values().map(|figure| figure.rides).sum();
    let average = Money::round_minor(rust_decimal::Decimal::from(revenue) / rust_decimal::Decimal::from(rides.max(1)))?;
    let units = |amount| Money::new(amount, currency).units();
    let axis = |amount| grouped(units(amount).normalize());
    let exact = |amount| format!("{} {currency}", grouped(units(amount)));
    Ok(html! {
        div.tiles {
            (tile("Revenue", money(revenue, currency)))
            (tile("Rides", grouped(rides)))
            (tile("Average ride", money(average, currency)))
        }
        div.halves {
            section.card.revenue {
                h2 { "Revenue by day " small { (currency) " charged, invoiced or not" } }
                (chart::by_day("Revenue by day", &series(|figure| figure.amount), axis, exact))
            }
            section.card.rides {
                h2 { "Rides by day" }
                (chart::by_day("Rides by day", &series(|figure| figure.rides), grouped, grouped))
            }
        }
    })
}

/// Takes the ages of one currency, which are at least one.
fn ageing(ages: &[Ageing]) -> Result<Markup, Problem> {
    let largest = ages.iter().map(|age| age.due.abs()).max().unwrap_or(0);
    Ok(html! {
        table.ageing {
            thead { tr { th { "Past due" } th {} th.number { "Invoices" } th.number { "To pay" } } }
            @for age in ages { tr {
                td { (age.age) }
                td { (chart::share(age.due, largest)) }
                td.number { (grouped(age.invoices)) }
                td.number { (money(age.due, age.currency)) }
            } }
            tfoot { tr {
                td colspan="2" { "Total" }
                td.number { (grouped(ages.iter().map(|age| age.invoices).sum::<usize>())) }
                td.number { (money(Money::sum(ages.iter().map(|age| age.due))?, ages[0].currency)) }
            } }
        }
    })
}
