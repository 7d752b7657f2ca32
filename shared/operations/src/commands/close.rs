//! Closes a month.

use std::collections::BTreeSet;
use std::sync::Arc;

use farebox_billing::BillingSection;
use farebox_contract::{Code, Month};
use farebox_invoicing::{CloseMode, CloseReport};
use farebox_platform::Error;
use farebox_platform::settings::Hold;
use farebox_platform::store::Store;
use futures::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;

use crate::queries::quarantine::Contents;
use crate::{Farebox, QuarantineFilter, admin, jobs, queries};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Closed {
    #[serde(flatten)]
    pub report: CloseReport,
    /// Entries in quarantine that are, or may be, rides of this month or before. No invoice has them.
    pub quarantined: usize,
}

/// Issues the month's invoices.
pub async fn close_month(farebox: &Farebox, month: Month) -> Result<Closed, Error> {
    prepare(farebox).await?;
    let closed = issue(farebox, month).await?;
    farebox.catch_up().await?;
    Ok(closed)
}

/// The same close as a dry run, which writes to the empty store `scratch`.
pub async fn close_month_dry(farebox: &Farebox, scratch: Arc<dyn Store>, month: Month) -> Result<Closed, Error> {
    // Booking charges is no effect of the close: they are on their way to invoicing in any case.
    prepare(farebox).await?;
    let dry = admin::dry_run(farebox, scratch);
    // The hold keeps numbers from being used twice, and a dry run uses none.
    if Hold::read(dry.store()).await? == Some(Hold::Unconfirmed) {
        Hold::Lifted { at: dry.platform.clock.now() }.write(dry.store()).await?;
    }
    issue(&dry, month).await
}

/// Makes sure that invoicing has every charge, at its final price.
async fn prepare(farebox: &Farebox) -> Result<(), Error> {
    refuse_unless_prices_are_final(farebox).await?;
    let (_, closing) = farebox.invoicing.closed_and_closing().await?;
    // A close that has begun has been through this.
    if closing.is_none() {
        jobs::book_missing_charges(farebox, None, Timestamp::MAX).await?;
    }
    Ok(())
}

pub(crate) async fn refuse_unless_prices_are_final(farebox: &Farebox) -> Result<(), Error> {
    admin::refuse_during_repricing(farebox).await?;
    // Release 0.1.0 may have charged a pass's price to each ride, and a close would invoice that.
    let settings = farebox.newest_settings::<BillingSection>().await?;
    let tariffs = settings.tariffs.tariffs().iter();
    let plans: BTreeSet<_> = tariffs.flat_map(|tariff| tariff.undecided_plans_with_segments()).collect();
    if plans.is_empty() {
        return Ok(());
    }
    let plans: Vec<_> = plans.iter().map(|plan| format!("{plan:?}")).collect();
    let message = format!(
        "the price of these plans may be that of a pass, and release 0.1.0 charged it to each ride: {}. \
         List each in the settings under flat, to charge the price for each ride, or under passes, to charge it to none",
        plans.join(", ")
    );
    Err(Error::refused(Code::PlanUndecided, message))
}

async fn issue(farebox: &Farebox, month: Month) -> Result<Closed, Error> {
    let report = farebox.invoicing.close(month, CloseMode::Whole).await?;
    Ok(Closed { report, quarantined: quarantined_rides(farebox, month).await? })
}

async fn quarantined_rides(farebox: &Farebox, month: Month) -> Result<usize, Error> {
    let zone = farebox.zone().await?;
    let mut entries = queries::quarantined(farebox, QuarantineFilter::default()).await?;
    let mut rides = 0;
    while let Some(entry) = entries.try_next().await? {
        let contents = Contents::of(&entry);
        let may_belong = contents.ended_at().is_none_or(|ended| Month::at(ended, &zone) <= month);
        if contents.may_be_a_ride() && may_belong {
            rides += 1;
        }
    }
    Ok(rides)
}
