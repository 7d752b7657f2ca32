//! Announces invoices that are unpaid after their due date.

use farebox_platform::Error;
use farebox_platform::store::{Key, Range, in_parallel};
use jiff::civil::Date;

use crate::aggregate::Command;
use crate::records::view_rows::ReceivableRow;
use crate::views::RECEIVABLES;
use crate::{Handled, Invoicing};

const RECEIVABLES_IN_A_PAGE: usize = 500;

impl Invoicing {
    /// Announces each invoice on the next page of receivables that is unpaid after its due date, once. Says how many
    /// that were, and gives the key to go on from.
    pub async fn notice_overdue(&self, today: Date, after: Option<&Key>) -> Result<(usize, Option<Key>), Error> {
        // Keys start with the due date, and those of today sort after the date alone.
        let past_due = Range { last: Some(today.to_string()), ..RECEIVABLES.rows().range("") };
        let page = self.store().range(&past_due, after, RECEIVABLES_IN_A_PAGE).await?;
        let mut notices = Vec::new();
        for record in &page.records {
            let receivable = RECEIVABLES.rows().decode(record)?;
            if receivable.due > 0 && !receivable.overdue_noticed {
                notices.push(self.notice_if_owed(receivable));
            }
        }
        let mut noticed = 0;
        for handled in in_parallel(notices).await {
            if handled? == Some(Handled::Applied) {
                noticed += 1;
            }
        }
        Ok((noticed, page.next))
    }

    /// `None` where a credit note from a later close, or too much paid on another invoice, has left nothing to ask for.
    async fn notice_if_owed(&self, receivable: ReceivableRow) -> Result<Option<Handled>, Error> {
        let balance = self.balance(&receivable.customer_id).await?;
        if !balance.amounts().any(|due| due.currency == receivable.currency && due.amount > 0) {
            return Ok(None);
        }
        Ok(Some(self.apply(&receivable.id, Command::NoticeOverdue).await?))
    }
}
