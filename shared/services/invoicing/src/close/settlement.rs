use std::collections::BTreeMap;

use farebox_contract::{Currency, fingerprint};
use farebox_platform::Error;
use farebox_platform::store::{Action, Versioned};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::CloseReport;
use super::customers::{OpenAccount, OpenRun};
use super::rating::{RatedRun, rate};
use super::terms::TermsByMonth;
use crate::aggregate::{Command, Covered, Heading};
use crate::billed::Billed;
use crate::books::Books;
use crate::rounding::evened_out;
use crate::settled::{SETTLED, Statement};
use crate::stream::Stream;
use crate::usage::read_lines;
use crate::{Content, EarlierDocuments, Invoicing, Parties, views};

/// Ids that a close gives to its invoices start with this, and no others may.
pub(crate) const USAGE_PREFIX: &str = "usage-";
/// Its events, snapshot and number. The rows of the views come on top.
const ACTIONS_FOR_AN_INVOICE: usize = 3;

/// One customer's part in a close, all worked out but for the numbers.
pub(super) struct Settlement {
    pub customer: String,
    pub pages: Vec<Action>,
    settled: Action,
    invoices: Vec<UnnumberedInvoice>,
}

struct UnnumberedInvoice {
    id: String,
    currency: Currency,
    content: Content,
    heading: Box<Heading>,
    earlier: Option<EarlierDocuments>,
}

/// What all the settlements of one batch share.
pub(super) struct Occasion<'a> {
    pub terms: &'a TermsByMonth,
    pub zone: TimeZone,
    pub now: Timestamp,
    pub today: Date,
}

impl Invoicing {
    pub(super) fn occasion<'a>(&self, terms: &'a TermsByMonth) -> Result<Occasion<'a>, Error> {
        let zone = terms.current.zone()?;
        Ok(Occasion { terms, now: self.platform.clock.now(), today: self.today(&zone), zone })
    }

    pub(super) async fn settle(
        &self,
        account: OpenAccount,
        contact: Option<farebox_customers::Contact>,
        Occasion { terms, zone, today, .. }: &Occasion<'_>,
    ) -> Result<Settlement, Error> {
        let OpenAccount { customer, settled: Versioned { value: mut settled, version }, runs } = account;
        let (mut rides_before, mut rated) = (settled.rides, Vec::new());
        let mut covers = BTreeMap::<Currency, Vec<Covered>>::new();
        for OpenRun { lines: run, anything_taxable } in runs {
            let (is_history, tax_percent) =
                (terms.is_history(run.month), terms.tax_percent(run.month, anything_taxable));
            // A taxable ride that came in after the close began, with no rate pinned, waits for the next close.
            if !is_history && tax_percent.is_err() {
                continue;
            }
            let lines = read_lines(self.store(), &customer, run).await?;
            let rides: i64 = lines.iter().map(|line| i64::from(line.rides)).sum();
            settled.rides += rides;
            if is_history {
                rides_before += rides;
                settled.statements.push(Statement {
                    currency: run.currency,
                    covers: vec![run],
                    items_id: None,
                    invoice_id: None,
                });
            } else {
                let (month, currency, loyalty) = (run.month, run.currency, terms.of(run.month).loyalty);
                covers.entry(currency).or_default().push(run);
                rated.push(RatedRun { month, currency, tax_percent: tax_percent?, loyalty, lines });
            }
        }
        let adjusted = rated.iter().flat_map(|run| &run.lines).filter(|line| line.revision > 0);
        let adjusted = adjusted.map(|line| line.ride.rental_id.as_str()).collect();
        let billed = Billed::read(self.store(), &settled, &adjusted).await?;
        let parties = Parties::new(terms.current.seller.as_ref(), contact);
        let (mut pages, mut invoices) = (Vec::new(), Vec::new());
        let mut items = rate(rated, rides_before, &billed, &mut settled)?;
        for (currency, covers) in covers {
            let items = items.remove(&currency).unwrap_or_default();
            let (content, its_pages) = Content::of(&items, billed.placements(currency), zone, *today)?;
            let earlier = billed.documents(currency);
            let amounts = evened_out(earlier.as_ref(), &content.tally, content.tally.amounts()?)?;
            let items_id = Some(content.items_id.clone());
            let id = || format!("{USAGE_PREFIX}{}-{}", terms.month, fingerprint(&[&customer, currency.code()]));
            let invoice_id = ((amounts.total, amounts.tax) != (0, 0)).then(id);
            if let Some(id) = &invoice_id {
                let heading = terms.current.heading(Some(terms.month), covers.clone(), parties.clone(), *today);
                invoices.push(UnnumberedInvoice { id: id.clone(), currency, content, heading, earlier });
            }
            pages.extend(its_pages);
            settled.statements.push(Statement { currency, covers, items_id, invoice_id });
        }
        let settled = SETTLED.replace(SETTLED.key(&customer, ""), &settled, version);
        Ok(Settlement { customer, pages, settled, invoices })
    }
}

impl Settlement {
    pub(super) fn has_invoices(&self) -> bool {
        !self.invoices.is_empty()
    }

    pub(super) fn actions_needed(&self) -> usize {
        1 + self.invoices.len() * (ACTIONS_FOR_AN_INVOICE + views::ALL.len())
    }

    /// Draws the numbers, and issues each invoice through its aggregate.
    pub(super) fn issue(
        self,
        books: &mut Books,
        occasion: &Occasion,
        report: &mut CloseReport,
    ) -> Result<Vec<Action>, Error> {
        let (terms, mut actions) = (occasion.terms, vec![self.settled]);
        for UnnumberedInvoice { id, currency, content, heading, earlier } in self.invoices {
            let number = books.draw_number(&terms.current.invoicing);
            let mut stream = Stream::empty(id.clone());
            stream.apply(Command::Draft { id, customer: self.customer.clone(), currency }, occasion.today)?;
            stream.apply(Command::Issue { number, content, heading, earlier }, occasion.today)?;
            report.count(currency, stream.existing()?.issued()?)?;
            actions.extend(stream.into_actions(occasion.now, None));
        }
        Ok(actions)
    }
}
