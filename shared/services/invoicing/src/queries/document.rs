//! An invoice or a credit note in full, as its PDF and UBL show it.

use farebox_contract::{Currency, Month, check_id};
use farebox_platform::Error;
use farebox_platform::settings::time_zone;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::aggregate::{Command, Invoice};
use crate::records::items::read_items;
use crate::records::terms::SellerTerms;
use crate::{Amounts, DocumentKind, Invoicing, Item, Number, Parties, Settings};

/// All that an invoice or a credit note says. A credit note's items and amounts are negative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub kind: DocumentKind,
    pub number: Number,
    pub issued_on: Date,
    /// A credit note has none.
    pub due_on: Option<Date>,
    /// The month that was closed. Late rides and corrections may be from before it.
    pub period: Option<Month>,
    /// The number and date of the invoice that a credit note credits.
    pub credits: Option<(Number, Date)>,
    pub reason: Option<String>,
    pub customer_id: String,
    pub parties: Parties,
    pub currency: Currency,
    pub zone: TimeZone,
    pub items: Vec<Item>,
    pub amounts: Amounts,
}

impl Invoicing {
    /// It only reads. Details that were missing at issue are taken from today's settings and contact data.
    pub async fn document(&self, reference: &str) -> Result<Document, Error> {
        check_id("number", reference)?;
        let invoice = self.invoice(reference).await?;
        let issued = invoice.issued()?;
        let credit = issued.credits.iter().find(|credit| credit.document.number.is(reference));
        let document = credit.map_or(&issued.document, |credit| &credit.document);
        let kind = DocumentKind::of(&document.amounts);
        let due_on = match kind {
            DocumentKind::Invoice => Some(issued.details.due_on),
            DocumentKind::CreditNote => None,
        };
        let settings = self.settings().await?;
        Ok(Document {
            kind,
            number: document.number.clone(),
            issued_on: document.on,
            due_on,
            period: issued.details.period,
            credits: credit.map(|_| (issued.document.number.clone(), issued.document.on)),
            reason: credit.map(|credit| credit.reason.clone()),
            customer_id: invoice.customer.clone(),
            parties: issued.details.parties.completed_by(self.current_parties(&invoice, &settings).await?),
            currency: invoice.currency,
            zone: time_zone(&issued.details.zone)?,
            items: read_items(self.store(), &document.content.items_id).await?,
            amounts: document.amounts.clone(),
        })
    }

    /// Makes the details that a document has shown part of its invoice, so that it reads the same from now on.
    pub async fn freeze_details(&self, document: &Document) -> Result<(), Error> {
        let invoice = self.invoice(document.number.as_str()).await?;
        if invoice.issued()?.details.parties == document.parties {
            return Ok(());
        }
        self.apply(&invoice.id, Command::SupplyDetails(Box::new(document.parties.clone()))).await.map(drop)
    }

    pub(crate) async fn current_parties(&self, invoice: &Invoice, settings: &Settings) -> Result<Parties, Error> {
        let contact = farebox_customers::find(self.store(), &[&invoice.customer]).await?.pop().flatten();
        let seller = settings.seller.clone().map(SellerTerms::from);
        Ok(Parties::new(seller.as_ref(), contact))
    }
}
