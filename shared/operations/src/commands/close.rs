use farebox_contract::Month;
use farebox_invoicing::{CloseMode, CloseReport};
use farebox_platform::Error;
use futures::{TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;

use crate::admin;
use crate::jobs;
use crate::queries;
use crate::queries::quarantine::Contents;
use crate::{Farebox, QuarantineFilter, QuarantineView};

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
    close(farebox, month, false).await
}

/// Issues the month's invoices, or shows what they would be.
pub async fn close(farebox: &Farebox, month: Month, dry_run: bool) -> Result<Closed, Error> {
    admin::refuse_during_repricing(farebox).await?;
    // A close that has begun has been through this.
    if farebox.invoicing.closed_and_closing().await?.1.is_none() {
        jobs::book_missing_charges(farebox, None, Timestamp::MAX).await?;
    }
    let report = farebox.invoicing.close(month, if dry_run { CloseMode::DryRun } else { CloseMode::Whole }).await?;
    let zone = farebox.zone().await?;
    let may_belong = |ended: Option<Timestamp>| ended.is_none_or(|ended| Month::at(ended, &zone) <= month);
    let entries = queries::quarantined(farebox, QuarantineFilter::default()).await?;
    let rides = entries.try_filter(|entry| {
        future::ready(Contents::of(entry).may_be_a_ride() && may_belong(QuarantineView::from(entry).ended_at))
    });
    let quarantined = rides.try_fold(0, |count, _| future::ok(count + 1)).await?;
    if !dry_run {
        farebox.catch_up().await?;
    }
    Ok(Closed { report, quarantined })
}
