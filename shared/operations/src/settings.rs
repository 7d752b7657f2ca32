//! The settings as a whole, which only operations see.

use farebox_billing::BillingSection;
use farebox_contract::Invalid;
use farebox_invoicing::InvoicingSection;
use farebox_notifications::NotificationsSection;
use farebox_platform::Error;
use farebox_platform::settings::{self, Applied, Reader, Section, Settings};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::Farebox;

/// Reading it checks every service's keys, and opens every file that they name.
#[derive(Clone, Copy, Debug)]
pub struct AllSections;

impl Section for AllSections {
    fn read(reader: &mut Reader) -> Result<Self, Invalid> {
        BillingSection::read(reader)?;
        InvoicingSection::read(reader)?;
        NotificationsSection::read(reader)?;
        Ok(Self)
    }
}

impl Farebox {
    /// One version of the settings, or with `None` the newest.
    pub async fn applied_settings(&self, version: Option<u64>) -> Result<Option<Applied>, Error> {
        Ok(settings::applied(self.store(), version).await?)
    }

    /// The newest settings or the defaults, past any cache. A stack that has none yet can still be looked at.
    pub async fn newest_settings<S: Section>(&self) -> Result<Settings<S>, Error> {
        Ok(settings::or_defaults(self.applied_settings(None).await?.as_ref())?)
    }

    pub async fn zone(&self) -> Result<TimeZone, Error> {
        Ok(self.newest_settings::<()>().await?.zone())
    }

    /// In the operator's zone.
    pub async fn today(&self) -> Result<Date, Error> {
        Ok(self.zone().await?.to_datetime(self.platform.clock.now()).date())
    }
}
