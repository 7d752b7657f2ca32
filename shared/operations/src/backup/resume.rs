//! Lifts the hold of an imported store.

use farebox_contract::Code;
use farebox_platform::Error;
use farebox_platform::settings::Hold;

use crate::audit::Found;
use crate::{AuditOptions, Difference, Farebox, Scope};

impl Farebox {
    /// Lifts the hold of a store that has every document that was sent out. `last_number` is the newest of them.
    pub async fn resume(&self, last_number: Option<&str>) -> Result<u64, Error> {
        self.resume_skipping(last_number, 0, &mut |_| Ok(())).await
    }

    /// Lifts the hold if the audit passes, and if the store lacks exactly `skip` documents up to `last_number`, or none.
    /// Says how many it lacks. Tells `remains` of each difference that does not keep the hold.
    pub async fn resume_skipping(
        &self,
        last_number: Option<&str>,
        skip: u64,
        remains: Found<'_>,
    ) -> Result<u64, Error> {
        if Hold::read(self.store()).await? != Some(Hold::Unconfirmed) {
            self.platform.settings().await?;
            return Err(Error::refused(Code::NotOnHold, "this store is not on hold"));
        }
        self.refuse_differences(remains).await?;
        let lost = self.invoicing.continue_after(last_number, skip).await?;
        self.catch_up().await?;
        Hold::Lifted { at: self.platform.clock.now() }.write(self.store()).await?;
        self.platform.settings.forget();
        Ok(lost)
    }

    async fn refuse_differences(&self, remains: Found<'_>) -> Result<(), Error> {
        let mut wrong_prices = 0;
        let mut others = 0;
        let mut count = |difference: Difference| {
            match difference.scope {
                // Nothing brings back an old version or a month's terms, so the hold would be for good.
                Scope::Settings | Scope::Close => remains(difference)?,
                Scope::Price => wrong_prices += 1,
                _ => others += 1,
            }
            Ok(())
        };
        self.audit(AuditOptions::default(), &mut count).await?;
        if others > 0 {
            return Err(Error::refused(Code::AuditFindsDifferences, format!("the audit finds differences ({others})")));
        }
        if wrong_prices > 0 {
            return Err(Error::refused(
                Code::AuditFindsWrongPrices,
                format!("the audit finds charges that do not have their tariff's price ({wrong_prices})"),
            ));
        }
        Ok(())
    }
}
