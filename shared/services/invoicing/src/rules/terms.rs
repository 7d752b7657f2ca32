//! Which tax rate, due date and discount apply, and which months are history.

use farebox_contract::{Code, Month};
use farebox_platform::Error;
use farebox_platform::settings::time_zone;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rust_decimal::Decimal;

use crate::aggregate::{IssueDetails, LineRange};
use crate::records::terms::{PinnedTerms, Terms};
use crate::{Parties, Settings};

/// Whether tax comes on top of any of some amounts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddedTax {
    OnSome,
    OnNone,
}

impl Terms {
    pub fn zone(&self) -> Result<TimeZone, Error> {
        Ok(time_zone(&self.zone)?)
    }

    /// With no seller and no tax to add, no rate is needed, and it counts as zero.
    pub fn tax_percent(&self, added_tax: AddedTax) -> Result<Decimal, Error> {
        let unset = |why| {
            Error::refused(
                Code::TaxRateMissing,
                format!("{why}, so set tax_percent under [invoicing] in the settings (0 for none)"),
            )
        };
        match self.invoicing.tax_percent {
            Some(percent) => Ok(percent),
            None if added_tax == AddedTax::OnSome => Err(unset("tax comes on top of some of these amounts")),
            None if self.seller.is_some() => Err(unset("the settings name a seller")),
            None => Ok(Decimal::ZERO),
        }
    }

    pub fn issue_details(
        &self,
        period: Option<Month>,
        line_ranges: Vec<LineRange>,
        parties: Parties,
        today: Date,
    ) -> Box<IssueDetails> {
        let due_on = today.saturating_add(i32::from(self.invoicing.due_days).days());
        Box::new(IssueDetails { period, line_ranges, due_on, zone: self.zone.clone(), parties })
    }
}

/// The terms of the month that is being closed, and of those before it.
pub struct TermsByMonth {
    pub month: Month,
    pub current: Terms,
    earlier: Vec<PinnedTerms>,
}

impl TermsByMonth {
    /// A close that has begun keeps the terms that it pinned. Any other takes the settings in force.
    pub fn new(month: Month, mut pinned: Vec<PinnedTerms>, settings: &Settings) -> Self {
        pinned.retain(|pinned| pinned.month <= month);
        let current = match pinned.pop_if(|pinned| pinned.month == month) {
            Some(own) => own.terms,
            None => Terms::of(settings),
        };
        Self { month, current, earlier: pinned }
    }

    /// Late rides and corrections keep the rates of the first close that could have taken them.
    pub fn of(&self, month: Month) -> &Terms {
        self.earlier.iter().find(|pinned| month <= pinned.month).map_or(&self.current, |pinned| &pinned.terms)
    }

    /// A month that had its own close stays what it was then. Any other can still be made history.
    pub fn is_history(&self, month: Month) -> bool {
        let had_its_own_close = self.earlier.iter().any(|pinned| pinned.month == month);
        let terms = if had_its_own_close { self.of(month) } else { &self.current };
        terms.invoicing.from.is_some_and(|from| month < from)
    }

    /// A month that was closed with no rate has none to keep, should a taxable ride turn up late.
    pub fn tax_percent(&self, month: Month, added_tax: AddedTax) -> Result<Decimal, Error> {
        self.of(month).tax_percent(added_tax).or_else(|_| self.current.tax_percent(added_tax))
    }
}
