//! What a close tells its caller.

use farebox_contract::{Currency, Money, Month, Overflow, Totals};
use serde::Serialize;

use crate::Number;
use crate::aggregate::Issued;

/// What one call has issued.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CloseReport {
    pub month: Month,
    /// Invoices and credit notes.
    pub issued: usize,
    pub credit_notes: usize,
    pub rides: i64,
    pub first_number: Option<Number>,
    pub last_number: Option<Number>,
    pub totals: Totals,
    pub tax: Totals,
    pub discounts: Totals,
    /// Keys under `[seller]` that a document will need.
    pub missing_seller_details: Vec<&'static str>,
    /// Invoices whose buyer lacks a name or part of the address.
    pub incomplete_buyers: usize,
    /// False when time ran out. Closing again goes on from there.
    pub finished: bool,
    pub already_closed: bool,
    /// Rides and corrections that came after the month was closed, and wait for the next close.
    pub late_lines: u64,
}

impl CloseReport {
    pub(super) fn new(month: Month) -> Self {
        Self {
            month,
            issued: 0,
            credit_notes: 0,
            rides: 0,
            first_number: None,
            last_number: None,
            totals: Totals::default(),
            tax: Totals::default(),
            discounts: Totals::default(),
            missing_seller_details: Vec::new(),
            incomplete_buyers: 0,
            finished: true,
            already_closed: false,
            late_lines: 0,
        }
    }

    pub(super) fn count(&mut self, currency: Currency, issued: &Issued) -> Result<(), Overflow> {
        let document = &issued.document;
        let parties = &issued.details.parties;
        self.issued += 1;
        self.credit_notes += usize::from(issued.is_credit_note());
        self.rides += document.content.revenue.iter().map(|revenue| revenue.rides).sum::<i64>();
        self.first_number.get_or_insert_with(|| document.number.clone());
        self.last_number = Some(document.number.clone());
        self.missing_seller_details = parties.seller.missing();
        self.incomplete_buyers += usize::from(!parties.buyer.missing().is_empty());
        self.totals.add(Money::new(document.amounts.total, currency))?;
        self.tax.add(Money::new(document.amounts.tax, currency))?;
        self.discounts.add(Money::new(document.amounts.discount, currency))
    }
}
