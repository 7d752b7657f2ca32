//! Announces the invoices that have become overdue.

use async_trait::async_trait;
use farebox_invoicing::Invoicing;
use farebox_platform::Error;
use farebox_platform::job::{Bookmark, Cursor, Job, Progress};
use jiff::Timestamp;
use jiff::civil::Date;

use super::bookmark::{TABLE, daily_where_reads_cost};
use crate::Farebox;

pub(super) const BOOKMARK: Bookmark<Option<Cursor>> = Bookmark::new(TABLE, "overdue");

/// Says how many invoices it announced. A run reads every receivable that is past its due date.
pub(super) async fn notice_overdue(farebox: &Farebox, deadline: Timestamp) -> Result<usize, Error> {
    let repeat = daily_where_reads_cost(farebox).await?;
    let Some(mut run) = BOOKMARK.due_run(&farebox.platform, &repeat, |_| None).await? else { return Ok(0) };
    let mut job = OverdueNotices { invoicing: &farebox.invoicing, today: farebox.today().await?, announced: 0 };
    BOOKMARK.resume(&farebox.platform, &mut job, &mut run, deadline).await?;
    Ok(job.announced)
}

struct OverdueNotices<'a> {
    invoicing: &'a Invoicing,
    today: Date,
    announced: usize,
}

#[async_trait]
impl Job for OverdueNotices<'_> {
    type Place = Option<Cursor>;
    type Error = Error;

    async fn step(&mut self, cursor: &mut Option<Cursor>) -> Result<Progress, Error> {
        let after = cursor.as_ref().map(|cursor| cursor.key_in(farebox_invoicing::SERVICE));
        let (announced, next) = self.invoicing.notice_overdue(self.today, after.as_ref()).await?;
        self.announced += announced;
        *cursor = next.map(Cursor::from);
        Ok(Progress::with_next_page(cursor))
    }
}
