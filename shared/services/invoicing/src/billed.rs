//! What a customer's rides stand billed at, after every invoice, correction and credit note so far.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use farebox_contract::{Code, Currency};
use farebox_platform::store::Store;
use farebox_platform::{Error, Fault};
use rust_decimal::Decimal;

use crate::close::USAGE_PREFIX;
use crate::content::read_items;
use crate::revenue::{Placements, RidePlacement};
use crate::settled::{Settled, Statement};
use crate::stream::{SNAPSHOTS, snapshot_key};
use crate::{EarlierDocuments, Item, Tally, Tax};

#[derive(Default)]
pub(crate) struct Billed {
    /// By rental.
    rides: HashMap<String, BilledRide>,
    placements: BTreeMap<Currency, Placements>,
    documents: BTreeMap<Currency, EarlierDocuments>,
}

#[derive(Default)]
struct BilledRide {
    /// A correction or a repricing can take a ride from one currency or tax to another.
    amounts: BTreeMap<(Currency, Tax), BilledAmount>,
    discount_percent: Decimal,
}

#[derive(Clone, Copy, Default)]
struct BilledAmount {
    standing: i64,
    /// The most that has ever stood.
    highest: i64,
}

impl Billed {
    /// Reads all the customer's items, which only a correction or a credit needs, and keeps those of `rentals`.
    pub(crate) async fn read(store: &dyn Store, settled: &Settled, rentals: &HashSet<&str>) -> Result<Self, Error> {
        let mut billed = Self::default();
        if rentals.is_empty() {
            return Ok(billed);
        }
        let statements: Vec<_> = settled.statements.iter().filter(|statement| is_for_rides(statement)).collect();
        for Statement { currency, items_id, invoice_id, .. } in statements.iter().copied() {
            let Some(items_id) = items_id else { continue };
            let mut items = read_items(store, items_id).await?;
            billed.documents.entry(*currency).or_default().add_items(&Tally::of(&items)?)?;
            items.retain(|item| item.ride().is_some_and(|ride| rentals.contains(ride.rental_id.as_str())));
            for item in &items {
                billed.add(*currency, item);
            }
            if invoice_id.is_some() {
                billed.placements.entry(*currency).or_default().add_document(&items);
            }
        }
        billed.add_documents(store, &statements).await?;
        Ok(billed)
    }

    async fn add_documents(&mut self, store: &dyn Store, statements: &[&Statement]) -> Result<(), Error> {
        let ids: BTreeSet<_> = statements.iter().filter_map(|statement| statement.invoice_id.as_deref()).collect();
        let keys: Vec<_> = ids.iter().map(|id| snapshot_key(id)).collect();
        for (id, invoice) in ids.into_iter().zip(SNAPSHOTS.get_all(store, &keys).await?) {
            let missing =
                || Fault::with_code(Code::RecordsMissing, format!("invoice {id:?} is missing from the store"));
            let invoice = invoice.ok_or_else(missing)?.value;
            for document in invoice.issued()?.documents() {
                self.documents.entry(invoice.currency).or_default().add_amounts(&document.amounts)?;
            }
        }
        Ok(())
    }

    pub(crate) fn add(&mut self, currency: Currency, item: &Item) {
        let Some(ride) = item.ride() else { return };
        let billed = self.rides.entry(ride.rental_id.clone()).or_default();
        billed.discount_percent = item.discount_percent;
        let amount = billed.amounts.entry((currency, item.tax)).or_default();
        amount.standing += item.amount;
        amount.highest = amount.highest.max(amount.standing);
    }

    /// `None` for a ride that has not been billed.
    pub(crate) fn discount_percent(&self, rental: &str) -> Option<Decimal> {
        self.rides.get(rental).map(|billed| billed.discount_percent)
    }

    /// The most that can still be given back for a ride, and the tax under which it stands.
    pub(crate) fn refundable(&self, rental: &str, currency: Currency) -> Option<(i64, Tax)> {
        let amounts = self.rides.get(rental)?.amounts.iter();
        let in_currency = amounts.filter(|((billed_in, _), _)| *billed_in == currency);
        // Release 0.1.0 could leave a ride above zero under one tax, and below it under another.
        let sum: i64 = in_currency.clone().map(|(_, amount)| amount.standing).sum();
        let ((_, tax), largest) = in_currency.max_by_key(|(_, amount)| amount.standing)?;
        let refundable = sum.min(largest.standing);
        (refundable > 0).then_some((refundable, *tax))
    }

    /// A currency other than this one in which a ride stands billed.
    pub(crate) fn other_currency(&self, rental: &str, currency: Currency) -> Option<Currency> {
        let mut currencies = self.rides.get(rental)?.amounts.keys().map(|(billed_in, _)| *billed_in);
        currencies.find(|other| *other != currency && self.refundable(rental, *other).is_some())
    }

    /// The most that a ride has ever stood at under one tax.
    pub(crate) fn highest(&self, rental: &str, currency: Currency, tax: Tax) -> i64 {
        let amount = self.rides.get(rental).and_then(|billed| billed.amounts.get(&(currency, tax)));
        amount.map_or(0, |amount| amount.highest)
    }

    pub(crate) fn placements(&self, currency: Currency) -> Option<&Placements> {
        self.placements.get(&currency)
    }

    pub(crate) fn placement(&self, rental: &str, currency: Currency) -> Option<&RidePlacement> {
        self.placements(currency)?.of(rental)
    }

    pub(crate) fn documents(&self, currency: Currency) -> Option<EarlierDocuments> {
        self.documents.get(&currency).cloned()
    }
}

/// The credit of a manual invoice has a statement too.
fn is_for_rides(statement: &Statement) -> bool {
    statement.invoice_id.as_ref().is_none_or(|id| id.starts_with(USAGE_PREFIX))
}
