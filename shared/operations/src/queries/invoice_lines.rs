//! The lines of an invoice, a credit note or a draft.

use async_trait::async_trait;
use farebox_invoicing::aggregate::{DraftLine, Stage};
use farebox_invoicing::{Item, Subject};
use farebox_platform::Error;
use rust_decimal::Decimal;
use serde::Serialize;

use super::list::{List, Page};
use crate::Farebox;

/// Takes a number, or a draft's id.
#[derive(Clone, Debug)]
pub struct LinesOf(pub String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct InvoiceLine {
    /// What commands call the line.
    pub line: u32,
    #[serde(flatten)]
    pub subject: Subject,
    pub amount: i64,
    pub taxable: bool,
    pub discount_percent: Decimal,
}

impl InvoiceLine {
    fn issued(line: u32, Item { subject, amount, discount_percent, tax }: Item) -> Self {
        Self { line, subject, amount, taxable: tax.added, discount_percent }
    }

    fn drafted(line: u32, DraftLine { description, amount, taxable }: DraftLine) -> Self {
        Self { line, subject: Subject::Text(description), amount, taxable, discount_percent: Decimal::ZERO }
    }
}

#[async_trait]
impl List for LinesOf {
    type Item = InvoiceLine;
    type Position = u32;

    fn name(&self) -> Vec<&str> {
        vec!["lines", &self.0]
    }

    async fn read(&self, farebox: &Farebox, after: Option<u32>, limit: usize) -> Result<Page<InvoiceLine, u32>, Error> {
        let Self(reference) = self;
        let after = after.unwrap_or(0);
        let rest = match farebox.invoicing.invoice(reference).await?.stage {
            Stage::Discarded => Vec::new(),
            Stage::Draft(draft) => {
                let later = draft.lines.into_iter().filter(|(line, _)| *line > after);
                later.map(|(line, drafted)| InvoiceLine::drafted(line, drafted)).collect()
            }
            Stage::Issued(issued) => {
                let named = issued.documents().find(|document| document.number.is(reference));
                let content = &named.unwrap_or(&issued.document).content;
                let items = farebox.invoicing.items(content, after as usize, limit + 1).await?;
                let numbers = after.saturating_add(1)..u32::MAX;
                numbers.zip(items).map(|(line, item)| InvoiceLine::issued(line, item)).collect()
            }
        };
        Ok(Page::first_of(rest, limit, |line| line.line))
    }
}
