use farebox_contract::Month;
use farebox_invoicing::{CloseMode, CloseReport};
use farebox_platform::Error;
use futures::{TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;

use crate::quarantine::Contents;
use crate::{Farebox, QuarantineFilter, QuarantineView};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Closed {
    #[serde(flatten)]
    pub report: CloseReport,
    /// Entries in quarantine that are, or may be, rides of this month or before. No invoice has them.
    pub quarantined: usize,
}

impl Farebox {
    /// Issues the month's invoices, or shows what they would be.
    pub async fn close(&self, month: Month, dry_run: bool) -> Result<Closed, Error> {
        self.refuse_during_repricing().await?;
        // A close that has begun has been through this.
        if self.invoicing.closed_and_closing().await?.1.is_none() {
            self.book_missing_charges(None, Timestamp::MAX).await?;
        }
        let report = self.invoicing.close(month, if dry_run { CloseMode::DryRun } else { CloseMode::Whole }).await?;
        let zone = self.zone().await?;
        let may_belong = |ended: Option<Timestamp>| ended.is_none_or(|ended| Month::at(ended, &zone) <= month);
        let entries = self.quarantined(QuarantineFilter::default()).await?;
        let rides = entries.try_filter(|entry| {
            future::ready(Contents::of(entry).may_be_a_ride() && may_belong(QuarantineView::from(entry).ended_at))
        });
        let quarantined = rides.try_fold(0, |count, _| future::ok(count + 1)).await?;
        if !dry_run {
            self.catch_up().await?;
        }
        Ok(Closed { report, quarantined })
    }
}
