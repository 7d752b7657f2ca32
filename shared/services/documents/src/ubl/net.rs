//! EN 16931 states lines without tax, and for each rate they must add up exactly to its taxable amount.

use std::collections::BTreeMap;

use farebox_contract::{Money, Overflow};
use farebox_invoicing::{Document, DocumentKind};
use rust_decimal::Decimal;

/// A document's amounts without tax, in minor units. A credit note's have their signs turned, as UBL wants them.
pub(super) struct Net {
    /// One for each item.
    pub lines: Vec<i64>,
    pub rates: BTreeMap<Decimal, NetRate>,
}

#[derive(Default)]
pub(super) struct NetRate {
    pub taxable: i64,
    pub tax: i64,
    /// What the lines come to beyond `taxable`: the discount without its tax, or else a cent of rounding.
    pub allowance: i64,
    pub is_discounted: bool,
    with_tax: i64,
    contained_tax: i64,
}

impl Net {
    pub fn of(document: &Document) -> Result<Self, Overflow> {
        let sign = if document.kind == DocumentKind::CreditNote { -1 } else { 1 };
        let mut rates = BTreeMap::new();
        for rate in &document.amounts.rates {
            let taxable = sign * rate.net;
            let tax = sign * rate.tax;
            rates.insert(rate.percent, NetRate { taxable, tax, allowance: -taxable, ..NetRate::default() });
        }
        let mut lines = Vec::with_capacity(document.items.len());
        for item in &document.items {
            let percent = item.tax.percent;
            let rate = rates.entry(percent).or_default();
            let mut net = sign * item.amount;
            if !item.tax.added {
                // Each line gives up what the tax in the running sum gains, so no rounding error builds up.
                rate.with_tax = Money::sum([rate.with_tax, net])?;
                let so_far =
                    Money::round_minor(Decimal::from(rate.with_tax) * percent / (Decimal::ONE_HUNDRED + percent))?;
                net -= so_far - rate.contained_tax;
                rate.contained_tax = so_far;
            }
            rate.allowance = Money::sum([rate.allowance, net])?;
            rate.is_discounted |= !item.discount_percent.is_zero();
            lines.push(net);
        }
        Ok(Self { lines, rates })
    }

    pub fn sum(&self, part: impl Fn(&NetRate) -> i64) -> Result<i64, Overflow> {
        Money::sum(self.rates.values().map(part))
    }
}
