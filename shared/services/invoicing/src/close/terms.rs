use farebox_contract::{Code, Month};
use farebox_platform::settings::time_zone;
use farebox_platform::store::{Action, Kind, Store};
use farebox_platform::{Error, Fault};
use futures::TryStreamExt;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::aggregate::{Covered, Heading};
use crate::settings::{self, Loyalty, Seller, Settings};
use crate::{Invoicing, Parties, SERVICE};

/// One for each month that was closed, in order.
pub(crate) const PINNED: Kind<(Month, Terms)> = Kind::new(SERVICE, "terms");

/// The settings under which invoices are issued.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub settings_version: u64,
    pub zone: String,
    pub invoicing: settings::Invoicing,
    pub loyalty: Option<Loyalty>,
    pub seller: Option<Seller>,
}

impl Terms {
    pub(crate) fn of(settings: &Settings) -> Self {
        Self {
            settings_version: settings.version,
            zone: settings.zone().iana_name().unwrap_or("UTC").to_owned(),
            invoicing: settings.invoicing.clone(),
            loyalty: settings.loyalty,
            seller: settings.seller.clone(),
        }
    }

    pub(crate) fn zone(&self) -> Result<TimeZone, Error> {
        Ok(time_zone(&self.zone)?)
    }

    /// With no seller and nothing taxable, no rate is needed, and it counts as zero.
    pub(crate) fn tax_percent(&self, anything_taxable: bool) -> Result<Decimal, Error> {
        let unset = |why| {
            Error::refused(
                Code::TaxRateMissing,
                format!("{why}, so set tax_percent under [invoicing] in the settings (0 for none)"),
            )
        };
        match self.invoicing.tax_percent {
            Some(percent) => Ok(percent),
            None if anything_taxable => Err(unset("tax comes on top of some of these amounts")),
            None if self.seller.is_some() => Err(unset("the settings name a seller")),
            None => Ok(Decimal::ZERO),
        }
    }

    pub(crate) fn heading(
        &self,
        period: Option<Month>,
        covers: Vec<Covered>,
        parties: Parties,
        today: Date,
    ) -> Box<Heading> {
        let due_on = today.saturating_add(i32::from(self.invoicing.due_days).days());
        Box::new(Heading { period, covers, due_on, zone: self.zone.clone(), parties })
    }

    pub(super) fn pin(&self, month: Month) -> Action {
        PINNED.insert(PINNED.key("", month.to_string()), &(month, self.clone()))
    }
}

impl Invoicing {
    /// The month before which closes have taken rides as history, for good.
    pub async fn history_ends(&self) -> Result<Option<Month>, Fault> {
        let pinned = PINNED.read(self.store(), PINNED.range(""));
        pinned.try_fold(None, |latest, (_, terms)| std::future::ready(Ok(latest.max(terms.invoicing.from)))).await
    }
}

/// The terms of the month that is being closed, and of those before it.
pub(super) struct TermsByMonth {
    pub month: Month,
    pub current: Terms,
    earlier: Vec<(Month, Terms)>,
}

impl TermsByMonth {
    /// A close that has begun keeps the terms that it pinned. Any other takes the settings in force.
    pub(super) async fn read(store: &dyn Store, month: Month, settings: &Settings) -> Result<Self, Fault> {
        let mut earlier: Vec<_> = PINNED.read(store, PINNED.range("")).try_collect().await?;
        earlier.retain(|(closed, _)| *closed <= month);
        let current =
            earlier.pop_if(|(closed, _)| *closed == month).map_or_else(|| Terms::of(settings), |(_, terms)| terms);
        Ok(Self { month, current, earlier })
    }

    /// Late rides and corrections keep the rates of the first close that could have taken them.
    pub(super) fn of(&self, month: Month) -> &Terms {
        self.earlier.iter().find(|(closed, _)| month <= *closed).map_or(&self.current, |(_, terms)| terms)
    }

    /// A month that had its own close stays what it was then. Any other can still be made history.
    pub(super) fn is_history(&self, month: Month) -> bool {
        let had_its_own_close = self.earlier.iter().any(|(closed, _)| *closed == month);
        let terms = if had_its_own_close { self.of(month) } else { &self.current };
        Some(month) < terms.invoicing.from
    }

    /// A month that was closed with no rate has none to keep, should a taxable ride turn up late.
    pub(super) fn tax_percent(&self, month: Month, anything_taxable: bool) -> Result<Decimal, Error> {
        self.of(month).tax_percent(anything_taxable).or_else(|_| self.current.tax_percent(anything_taxable))
    }
}
