//! What an accountant would check, from the documents alone.

use std::collections::BTreeMap;

use farebox_contract::Currency;
use farebox_invoicing::{Document, Item};

use super::charges::Charges;
use super::invoices::Documents;
use super::{Verdict, require};

/// A currency, and whether tax comes on top.
type Treatment = (Currency, bool);
/// Total and tax, by customer and currency.
type Sums<'a> = BTreeMap<(&'a str, Currency), (i64, i64)>;

#[derive(Debug, Default)]
struct Ride {
    stands_at: BTreeMap<Treatment, i64>,
    credited: Option<(Treatment, i64)>,
}

/// A ride stands at its charge. One that was credited stands at zero, unless its price has risen since.
pub fn each_ride_stands_at_what_is_owed(charges: &Charges, documents: &Documents) -> Verdict {
    let mut rides = BTreeMap::<&str, Ride>::new();
    for (_, document) in documents {
        for item in &document.items {
            let Some(details) = item.ride() else { continue };
            let ride = rides.entry(&details.rental_id).or_default();
            let treatment = (document.currency, item.tax.added);
            *ride.stands_at.entry(treatment).or_default() += item.amount;
            if document.credits.is_some() {
                ride.credited = Some((treatment, -item.amount));
            }
        }
    }
    for (rental, charge) in charges {
        let mut ride = rides.remove(rental.as_str()).unwrap_or_default();
        let treatment = (charge.currency, charge.taxable);
        let owed = match ride.credited {
            None => charge.amount,
            Some((credited_as, credited)) if credited_as == treatment => (charge.amount - credited).max(0),
            Some(_) => 0,
        };
        let standing = ride.stands_at.remove(&treatment).unwrap_or(0);
        let stands_elsewhere = ride.stands_at.values().any(|amount| *amount != 0);
        require!(standing == owed && !stands_elsewhere, "{rental} owes {owed}, and stands at {standing} and {ride:?}");
    }
    Ok(())
}

/// A total is its items less the discount and plus any tax on top, but for the cents that are rounded.
pub fn each_document_adds_up(documents: &Documents) -> Verdict {
    for (_, document) in documents {
        let thousandths: i64 = document.items.iter().map(in_thousandths).sum();
        let error = (1000 * document.amounts.total - thousandths).abs();
        require!(error <= 500 * roundings_in(document), "it should come to {thousandths} thousandths: {document:?}");
    }
    Ok(())
}

/// The scenario's discount is 10%.
fn in_thousandths(item: &Item) -> i64 {
    let tenths = item.amount * if item.discount_percent.is_zero() { 10 } else { 9 };
    let percent: i64 = item.tax.percent.to_string().parse().unwrap();
    tenths * (100 + if item.tax.added { percent } else { 0 })
}

/// How many half cents a document may be off.
fn roundings_in(document: &Document) -> i64 {
    let has_tax_on_top = document.items.iter().any(|item| item.tax.added);
    let own = if has_tax_on_top { 2 + document.amounts.rates.len() as i64 } else { 1 };
    // A refund takes up the cents that earlier documents have rounded.
    let has_refund = document.items.iter().any(|item| item.amount < 0);
    if has_refund { own + 6 } else { own }
}

/// At no time has more tax gone back than was billed.
pub fn sums_by_customer(documents: &Documents) -> Result<Sums<'_>, String> {
    let mut sums = Sums::new();
    for (_, document) in documents {
        let (total, tax) = sums.entry((document.customer_id.as_str(), document.currency)).or_default();
        *total += document.amounts.total;
        *tax += document.amounts.tax;
        require!(*tax >= 0, "{} gives back {} more tax than was billed", document.number, -*tax);
    }
    Ok(sums)
}
