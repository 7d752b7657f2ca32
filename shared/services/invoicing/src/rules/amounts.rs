//! Items add up exactly in a [`Tally`]. Rounding happens once, when a tally becomes [`Amounts`].

use std::collections::BTreeMap;

use farebox_contract::{Money, Overflow};
use rust_decimal::Decimal;
use serde::Serialize;

use crate::records::content::Subtotal;
use crate::{Item, Tally, Tax};

/// What a document comes to, in minor units.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Amounts {
    /// What loyalty took off the items' amounts. The rest is stated after it.
    pub discount: i64,
    pub net: i64,
    pub tax: i64,
    pub total: i64,
    pub rates: Vec<Rate>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rate {
    pub percent: Decimal,
    pub net: i64,
    pub tax: i64,
}

impl Tally {
    pub fn of(items: &[Item]) -> Result<Self, Overflow> {
        Self::gather(items.iter().map(|item| {
            let discount = percent_of(item.amount, item.discount_percent, Decimal::ONE_HUNDRED);
            Subtotal { tax: item.tax, amount: item.amount, discount }
        }))
    }

    pub fn sum<'a>(tallies: impl IntoIterator<Item = &'a Self>) -> Result<Self, Overflow> {
        Self::gather(tallies.into_iter().flat_map(|tally| tally.0.iter().cloned()))
    }

    fn gather(parts: impl Iterator<Item = Subtotal>) -> Result<Self, Overflow> {
        let mut sums = BTreeMap::<Tax, (i64, Decimal)>::new();
        for part in parts {
            let (amount, discount) = sums.entry(part.tax).or_default();
            *amount = Money::sum([*amount, part.amount])?;
            *discount = discount.checked_add(part.discount).ok_or(Overflow)?;
        }
        Ok(Self(sums.into_iter().map(|(tax, (amount, discount))| Subtotal { tax, amount, discount }).collect()))
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.iter().all(|subtotal| subtotal.amount == 0 && subtotal.discount.is_zero())
    }

    /// `None` if nothing is given back under any tax.
    pub(crate) fn tax_of_largest_refund(&self) -> Option<Tax> {
        let refunds = self.0.iter().filter(|subtotal| subtotal.amount < 0);
        refunds.min_by_key(|subtotal| subtotal.amount).map(|subtotal| subtotal.tax)
    }

    /// Rounds the discount once, and the tax once for each rate.
    pub fn amounts(&self) -> Result<Amounts, Overflow> {
        let mut exact_discount = Decimal::ZERO;
        let mut discount = 0;
        let mut rates = Vec::new();
        for subtotals in self.0.chunk_by(|a, b| a.tax.percent == b.tax.percent) {
            let mut before_tax = 0;
            let mut with_tax = 0;
            for subtotal in subtotals {
                // Each subtotal takes what the running sum gains, so the shares add up to the rounded whole.
                exact_discount = exact_discount.checked_add(subtotal.discount).ok_or(Overflow)?;
                let so_far = Money::round_minor(exact_discount)?;
                let discounted = Money::sum([subtotal.amount, discount, -so_far])?;
                discount = so_far;
                if subtotal.tax.added {
                    before_tax = discounted;
                } else {
                    with_tax = discounted;
                }
            }
            rates.push(Rate::new(subtotals[0].tax.percent, before_tax, with_tax)?);
        }
        Amounts::new(discount, rates)
    }
}

impl Rate {
    fn new(percent: Decimal, before_tax: i64, with_tax: i64) -> Result<Self, Overflow> {
        let added = percent_of(before_tax, percent, Decimal::ONE_HUNDRED);
        let contained = percent_of(with_tax, percent, Decimal::ONE_HUNDRED + percent);
        let net = Money::sum([before_tax, with_tax, -Money::round_minor(contained)?])?;
        Ok(Self { percent, net, tax: Money::round_minor(added + contained)? })
    }
}

/// An `i64` times a percentage is far inside a decimal's range.
fn percent_of(amount: i64, percent: Decimal, whole: Decimal) -> Decimal {
    Decimal::from(amount) * percent / whole
}

impl Amounts {
    fn new(discount: i64, rates: Vec<Rate>) -> Result<Self, Overflow> {
        let net = Money::sum(rates.iter().map(|rate| rate.net))?;
        let tax = Money::sum(rates.iter().map(|rate| rate.tax))?;
        Ok(Self { discount, net, tax, total: Money::sum([net, tax])?, rates })
    }

    pub fn plus(&self, other: &Self) -> Result<Self, Overflow> {
        self.combine(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Overflow> {
        self.combine(other, -1)
    }

    fn combine(&self, other: &Self, sign: i64) -> Result<Self, Overflow> {
        let mut sums: BTreeMap<_, _> = self.rates.iter().map(|rate| (rate.percent, rate.clone())).collect();
        for rate in &other.rates {
            let sum = sums.entry(rate.percent).or_insert(Rate { percent: rate.percent, net: 0, tax: 0 });
            sum.net = Money::sum([sum.net, sign * rate.net])?;
            sum.tax = Money::sum([sum.tax, sign * rate.tax])?;
        }
        let rates = sums.into_values().filter(|rate| rate.net != 0 || rate.tax != 0).collect();
        Self::new(Money::sum([self.discount, sign * other.discount])?, rates)
    }
}
