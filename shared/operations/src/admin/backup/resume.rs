//! Lifts the hold of an imported store.

use farebox_contract::Code;
use farebox_platform::Error;
use farebox_platform::settings::Hold;

use crate::admin;
use crate::admin::audit::Found;
use crate::{AuditOptions, Difference, Farebox, Scope};

/// Lifts the hold of a store that has every document that was sent out. `last_number` is the newest of them.
pub async fn resume(farebox: &Farebox, last_number: Option<&str>) -> Result<u64, Error> {
    resume_skipping(farebox, last_number, 0, &mut |_| Ok(())).await
}

/// Lifts the hold if the audit passes, and if the store lacks exactly `skip` documents up to `last_number`, or none.
/// Says how many it lacks. Tells `remains` of each difference that does not keep the hold.
pub async fn resume_skipping(
    farebox: &Farebox,
    last_number: Option<&str>,
    skip: u64,
    remains: Found<'_>,
) -> Result<u64, Error> {
    if Hold::read(farebox.store()).await? != Some(Hold::Unconfirmed) {
        farebox.platform.settings().await?;
        return Err(Error::refused(Code::NotOnHold, "this store is not on hold"));
    }
    refuse_differences(farebox, remains).await?;
    let lost = farebox.invoicing.continue_after(last_number, skip).await?;
    farebox.catch_up().await?;
    Hold::Lifted { at: farebox.platform.clock.now() }.write(farebox.store()).await?;
    farebox.platform.settings.forget();
    Ok(lost)
}

/// How many documents up to `last_number` the store lacks.
pub async fn numbers_to_skip(farebox: &Farebox, last_number: Option<&str>) -> Result<u64, Error> {
    farebox.invoicing.numbers_to_skip(last_number).await
}

async fn refuse_differences(farebox: &Farebox, remains: Found<'_>) -> Result<(), Error> {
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
    admin::audit(farebox, AuditOptions::default(), &mut count).await?;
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
