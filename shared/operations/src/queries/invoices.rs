//! The list of invoices, credit notes and drafts.

use std::cmp::Reverse;

use async_trait::async_trait;
use farebox_contract::{Month, check_id};
use farebox_invoicing::{Number, Status, Summary};
use farebox_platform::Error;
use futures::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use super::list::{List, Order, Page};
use super::paging::foreign_cursor;
use super::scan::{self, ScanPosition};
use crate::{Days, Farebox};

#[derive(Clone, Debug, Default)]
pub struct InvoiceFilter {
    pub customer: Option<String>,
    pub period: Option<Month>,
    /// Without it, everything that has a number.
    pub status: Option<Status>,
    /// Days of issue.
    pub days: Days,
    /// A customer's list also has their drafts, which count as the newest.
    pub with_drafts: bool,
    /// By number.
    pub order: Order,
}

/// The sequence number, which is the highest for a draft, and the invoice's id.
type Rank = (u64, String);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Position {
    Rank(Rank),
    Scan(ScanPosition),
}

type Summaries = Page<Summary, Position>;

#[async_trait]
impl List for InvoiceFilter {
    type Item = Summary;
    type Position = Position;

    fn name(&self) -> Vec<&str> {
        vec!["invoices", self.customer.as_deref().unwrap_or_default()]
    }

    async fn read(&self, farebox: &Farebox, after: Option<Position>, limit: usize) -> Result<Summaries, Error> {
        let today = farebox.today().await?;
        let mut page = self.candidates(farebox, after, limit).await?.map(|summary| summary.as_of(today));
        page.items.retain(|summary| self.matches(summary));
        Ok(page)
    }
}

impl InvoiceFilter {
    /// As the API and the console list them.
    pub fn newest_first(customer: Option<String>) -> Self {
        Self { customer, with_drafts: true, order: Order::NewestFirst, ..Self::default() }
    }

    fn matches(&self, summary: &Summary) -> bool {
        let has_the_status = match self.status {
            Some(status) => status == summary.status,
            None => summary.number.is_some() || self.with_drafts,
        };
        has_the_status
            && self.period.is_none_or(|period| Some(period) == summary.period)
            && summary.issued_on.is_none_or(|day| self.days.include(day))
    }

    async fn candidates(&self, farebox: &Farebox, after: Option<Position>, limit: usize) -> Result<Summaries, Error> {
        if self.customer.is_none() && matches!(self.status, Some(Status::Draft | Status::Discarded)) {
            return scan_invoices(farebox, after, limit).await;
        }
        let after = match after {
            None => None,
            Some(Position::Rank(rank)) => Some(rank),
            Some(Position::Scan(_)) => return Err(foreign_cursor().into()),
        };
        let page = match &self.customer {
            Some(customer) => self.of_customer(farebox, customer, after, limit).await?,
            None => self.numbered(farebox, after.map(|(sequence, _)| sequence), limit).await?,
        };
        Ok(page.map_position(Position::Rank))
    }

    async fn of_customer(
        &self,
        farebox: &Farebox,
        customer: &str,
        after: Option<Rank>,
        limit: usize,
    ) -> Result<Page<Summary, Rank>, Error> {
        check_id("customerId", customer)?;
        let mut theirs = farebox.invoicing.invoices_of(customer).await?;
        if self.order == Order::OldestFirst {
            return Ok(Page::last(theirs));
        }
        if let Some(after) = after {
            theirs.retain(|summary| rank(summary) < after);
        }
        theirs.sort_by_cached_key(|summary| Reverse(rank(summary)));
        Ok(Page::first_of(theirs, limit, rank))
    }

    async fn numbered(
        &self,
        farebox: &Farebox,
        after: Option<u64>,
        limit: usize,
    ) -> Result<Page<Summary, Rank>, Error> {
        if self.order == Order::NewestFirst {
            let rest = farebox.invoicing.numbered_before(after.unwrap_or(u64::MAX), limit + 1).await?;
            return Ok(Page::first_of(rest, limit, rank));
        }
        let first = after.map_or(0, |sequence| sequence.saturating_add(1));
        // Numbers are read in batches, so looking one past the limit would read a whole batch twice.
        let items: Vec<_> = farebox.invoicing.numbered(first).take(limit).try_collect().await?;
        let next = if items.len() == limit { items.last().map(rank) } else { None };
        Ok(Page { items, next })
    }
}

fn rank(summary: &Summary) -> Rank {
    (summary.number.as_ref().map_or(u64::MAX, Number::sequence), summary.id.clone())
}

/// What has no number stands in no index but its customer's.
async fn scan_invoices(farebox: &Farebox, after: Option<Position>, limit: usize) -> Result<Summaries, Error> {
    let after = match after {
        None => None,
        Some(Position::Scan(position)) => Some(position),
        Some(Position::Rank(_)) => return Err(foreign_cursor().into()),
    };
    let after = scan::key_in(farebox_invoicing::SERVICE, after)?;
    let (invoices, next) = farebox.invoicing.page_of_invoices(after.as_ref(), limit).await?;
    let items = invoices.iter().flat_map(Summary::all_of).collect();
    Ok(Page { items, next: next.map(|key| Position::Scan(key.into())) })
}
