//! One ride's page, with its price and its adjustments.

use axum::Extension;
use axum::response::Redirect;
use farebox_billing::Reason;
use farebox_contract::Money;
use farebox_operations::ChargeView;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_platform::Actor;
use maud::{Markup, html};
use rust_decimal::Decimal;
use serde::Deserialize;

use super::layout::{Done, Page, Shown};
use super::parts::{address, duration, grouped, link, moment, money, reason_and_author_fields, tile};
use super::{Author, Id};
use crate::App;
use crate::input::{Form, Query};
use crate::problem::Problem;

#[derive(Deserialize)]
pub struct NewPrice {
    /// In whole units.
    amount: String,
    reason: String,
    author: String,
}

pub async fn show(
    Extension(farebox): App,
    Extension(Author(author)): Extension<Author>,
    Query(Id { id }): Query<Id>,
) -> Shown {
    let charge = queries::charge(&farebox, &id).await?;
    let zone = farebox.zone().await?;
    let content = html! {
        p.kind { "Ride of " (link("/customer", &charge.customer_id)) }
        h1 { (id) }
        div.tiles {
            (tile(if charge.taxable { "Price, plus tax" } else { "Price" }, money(charge.amount, charge.currency)))
            (tile("Duration", duration(charge.started_at, charge.ended_at)))
            div.tile {
                span { "Start and end" }
                p { (moment(charge.started_at, &zone)) }
                p { (moment(charge.ended_at, &zone)) }
            }
        }
        div.with-side {
            div {
                section.card {
                    h2 {
                        "What the tariff asks " small {
                            "plan " bdi { (charge.pricing_plan_id) } ", settings version " (charge.tariff_version)
                        }
                    }
                    (breakdown(&charge)?)
                }
                @if !charge.adjustments.is_empty() {
                    section.card {
                        h2 { "Adjustments" }
                        ol.history { @for change in &charge.adjustments { li {
                            strong {
                                (money(change.previous_amount, change.previous_currency)) " → "
                                (money(change.amount, change.currency))
                            }
                            p { (change.reason) }
                            p.muted { bdi { (change.author) } " · " (moment(change.at, &zone)) }
                        } } }
                    }
                }
            }
            form.card.stacked method="post" action=(address("/ride", &id)) {
                h2 { "Adjust the price" }
                label {
                    "New price in " (charge.currency)
                    input name="amount" inputmode="decimal" pattern=r"[0-9]+(\.[0-9]+)?" title="A number such as 1.50"
                        placeholder=(Money::new(charge.amount, charge.currency).units()) autocomplete="off" required;
                }
                (reason_and_author_fields(&author))
                p.muted { "If the ride is invoiced already, the difference goes on the customer’s next invoice." }
                button.primary { "Adjust" }
            }
        }
    };
    Ok(Page::new("/customers", id, content))
}

pub async fn adjust(
    Extension(farebox): App,
    Query(Id { id }): Query<Id>,
    Form(new): Form<NewPrice>,
) -> Result<Redirect, Problem> {
    let farebox = farebox.acting_as(Actor::new(&new.author)?);
    commands::adjust(&farebox, &id, &new.amount, &Reason::new(&new.reason)?).await?;
    Ok(Done::Adjusted.and_go_to(&address("/ride", &id)))
}

fn breakdown(charge: &ChargeView) -> Result<Markup, Problem> {
    // A rate may be finer than the currency, and is never rounded here.
    let units = |amount: Decimal| {
        let mut amount = amount.normalize();
        amount.rescale(amount.scale().max(charge.currency.decimals()));
        grouped(amount)
    };
    let amounts = charge.breakdown.iter().map(|line| line.amount()).collect::<Result<Vec<_>, _>>()?;
    let total = Money::round(amounts.iter().sum(), charge.currency)?;
    Ok(html! {
        table {
            thead { tr { th { "Item" } th.number { "Quantity" } th.number { "Rate" } th.number { "Amount" } } }
            @for (line, amount) in charge.breakdown.iter().zip(amounts) { tr {
                td { (line.label()) }
                td.number { (grouped(line.quantity)) }
                td.number { (units(line.rate)) }
                td.number { (units(amount)) }
            } }
            tfoot { tr { td colspan="3" { "Total" } td.number { (money(total.amount, total.currency)) } } }
        }
    })
}
