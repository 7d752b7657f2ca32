//! Works out one customer's invoices from their open lines.

use std::collections::{BTreeMap, HashSet};

use farebox_contract::{Currency, fingerprint};
use farebox_customers::Contact;
use farebox_platform::Error;
use farebox_platform::store::{Action, Versioned};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::open_accounts::{OpenAccount, OpenLines};
use crate::aggregate::{IssueDetails, USAGE_PREFIX};
use crate::handlers::content::{content_of, read_billed_rides};
use crate::records::invoiced::{Invoiced, InvoicedEntry};
use crate::records::lines::{LineRange, read_lines};
use crate::rules::rating::{LinesWithRates, rate};
use crate::rules::rounding::evened_out;
use crate::rules::terms::TermsByMonth;
use crate::{Content, EarlierDocuments, Invoicing, Parties};

/// One customer's part in a close, all worked out but for the numbers.
pub(super) struct PreparedCustomer {
    pub customer: String,
    /// Items that must be stored before the invoices.
    pub pages: Vec<Action>,
    /// Keeps the next close from taking the same lines.
    pub mark_invoiced: Action,
    pub invoices: Vec<UnnumberedInvoice>,
}

pub(super) struct UnnumberedInvoice {
    pub id: String,
    pub currency: Currency,
    pub content: Content,
    pub details: Box<IssueDetails>,
    pub earlier: Option<EarlierDocuments>,
}

/// What all the invoices of one batch share.
pub(super) struct BatchContext<'a> {
    pub terms: &'a TermsByMonth,
    pub zone: TimeZone,
    pub now: Timestamp,
    pub today: Date,
}

/// The lines that a close bills to one customer.
struct TakenLines {
    lines: Vec<LinesWithRates>,
    ranges: BTreeMap<Currency, Vec<LineRange>>,
    /// The rides that count for loyalty before these.
    rides_before: i64,
}

impl Invoicing {
    pub(super) fn batch_context<'a>(&self, terms: &'a TermsByMonth) -> Result<BatchContext<'a>, Error> {
        let zone = terms.current.zone()?;
        Ok(BatchContext { terms, now: self.platform.clock.now(), today: self.today(&zone), zone })
    }

    pub(super) async fn prepare_customer(
        &self,
        account: OpenAccount,
        contact: Option<Contact>,
        context: &BatchContext<'_>,
    ) -> Result<PreparedCustomer, Error> {
        let BatchContext { terms, ref zone, today, .. } = *context;
        let OpenAccount { customer, invoiced: Versioned { value: mut invoiced, version }, open } = account;
        let taken = self.take_lines(&customer, open, terms, &mut invoiced).await?;
        let billed = read_billed_rides(self.store(), &invoiced, &adjusted_rentals(&taken.lines)).await?;
        let mut items = rate(taken.lines, taken.rides_before, &billed, &mut invoiced)?;

        let parties = Parties::new(terms.current.seller.as_ref(), contact);
        let mut pages = Vec::new();
        let mut invoices = Vec::new();
        for (currency, line_ranges) in taken.ranges {
            let items = items.remove(&currency).unwrap_or_default();
            let (content, its_pages) = content_of(items, billed.placements(currency), zone, today)?;
            pages.extend(its_pages);
            let earlier = billed.documents(currency);
            let amounts = evened_out(earlier.as_ref(), &content.tally, content.tally.amounts()?)?;
            let mut entry =
                InvoicedEntry { currency, line_ranges, items_id: Some(content.items_id.clone()), invoice_id: None };
            if amounts.total != 0 || amounts.tax != 0 {
                let id = format!("{USAGE_PREFIX}{}-{}", terms.month, fingerprint(&[&customer, currency.code()]));
                let details =
                    terms.current.issue_details(Some(terms.month), entry.line_ranges.clone(), parties.clone(), today);
                entry.invoice_id = Some(id.clone());
                invoices.push(UnnumberedInvoice { id, currency, content, details, earlier });
            }
            invoiced.entries.push(entry);
        }
        let mark_invoiced = invoiced.write(&customer, version);
        Ok(PreparedCustomer { customer, pages, mark_invoiced, invoices })
    }

    /// Reads the open lines and counts their rides. Those that are history go into `invoiced` with no items.
    async fn take_lines(
        &self,
        customer: &str,
        open: Vec<OpenLines>,
        terms: &TermsByMonth,
        invoiced: &mut Invoiced,
    ) -> Result<TakenLines, Error> {
        let mut taken = TakenLines { lines: Vec::new(), ranges: BTreeMap::new(), rides_before: invoiced.rides };
        for OpenLines { range, added_tax } in open {
            let LineRange { month, currency, .. } = range;
            let is_history = terms.is_history(month);
            let tax_percent = terms.tax_percent(month, added_tax);
            // A taxable ride that came in after the close began, with no rate pinned, waits for the next close.
            if !is_history && tax_percent.is_err() {
                continue;
            }
            let lines = read_lines(self.store(), customer, range).await?;
            let rides: i64 = lines.iter().map(|line| i64::from(line.rides)).sum();
            invoiced.rides += rides;
            if is_history {
                taken.rides_before += rides;
                invoiced.entries.push(InvoicedEntry {
                    currency,
                    line_ranges: vec![range],
                    items_id: None,
                    invoice_id: None,
                });
            } else {
                let loyalty = terms.of(month).loyalty;
                taken.ranges.entry(currency).or_default().push(range);
                taken.lines.push(LinesWithRates { month, currency, tax_percent: tax_percent?, loyalty, lines });
            }
        }
        Ok(taken)
    }
}

/// Only these can be on an earlier document.
fn adjusted_rentals(months: &[LinesWithRates]) -> HashSet<&str> {
    let adjusted = months.iter().flat_map(|month| &month.lines).filter(|line| line.revision > 0);
    adjusted.map(|line| line.ride.rental_id.as_str()).collect()
}
