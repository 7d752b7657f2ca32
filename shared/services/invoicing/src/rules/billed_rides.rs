//! What a customer's rides stand billed at, after every invoice, correction and credit note so far.

use std::collections::{BTreeMap, HashMap, HashSet};

use farebox_contract::{Currency, Overflow};
use rust_decimal::Decimal;

use super::revenue::{Placements, RidePlacement};
use crate::records::invoiced::InvoicedEntry;
use crate::{Amounts, EarlierDocuments, Item, Tally, Tax};

#[derive(Default)]
pub(crate) struct BilledRides {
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

impl BilledRides {
    /// Counts in the items of one close or credit. Of single rides, it keeps only `rentals`.
    pub(crate) fn add_entry(
        &mut self,
        entry: &InvoicedEntry,
        mut items: Vec<Item>,
        rentals: &HashSet<&str>,
    ) -> Result<(), Overflow> {
        self.documents.entry(entry.currency).or_default().add_items(&Tally::of(&items)?)?;
        items.retain(|item| item.ride().is_some_and(|ride| rentals.contains(ride.rental_id.as_str())));
        for item in &items {
            self.add(entry.currency, item);
        }
        if entry.invoice_id.is_some() {
            self.placements.entry(entry.currency).or_default().add_document(&items);
        }
        Ok(())
    }

    /// Counts in what one invoice or credit note has stated.
    pub(crate) fn add_amounts(&mut self, currency: Currency, amounts: &Amounts) -> Result<(), Overflow> {
        self.documents.entry(currency).or_default().add_amounts(amounts)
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
        if refundable > 0 { Some((refundable, *tax)) } else { None }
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
