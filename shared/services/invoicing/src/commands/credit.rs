use farebox_contract::Currency;
use farebox_platform::Error;
use farebox_platform::settings::time_zone;
use farebox_platform::store::Versioned;
use jiff::civil::Date;

use super::prepare::Prepared;
use crate::Settings;
use crate::aggregate::{Command, Invoice, Issued, Refusal};
use crate::billed::Billed;
use crate::content::read_items;
use crate::settled::{SETTLED, Statement};
use crate::{Content, Invoicing, Item, RideDetails, Subject};

impl Invoicing {
    pub(super) async fn prepare_credit(
        &self,
        invoice: &Invoice,
        line: Option<u32>,
        reason: String,
        settings: &Settings,
        today: Date,
    ) -> Result<Prepared, Error> {
        let (issued, key) = (invoice.issued()?, SETTLED.key(&invoice.customer, ""));
        let Versioned { value: mut settled, version } =
            SETTLED.get(self.store(), key.clone()).await?.unwrap_or_default();
        let items = read_items(self.store(), &issued.document.content.items_id).await?;
        let rentals = items.iter().filter_map(Item::ride).map(|ride| ride.rental_id.as_str()).collect();
        let mut billed = Billed::read(self.store(), &settled, &rentals).await?;
        let credited = give_back(issued, items, line, invoice.currency, &mut billed)?;
        let zone = time_zone(&issued.heading.zone)?;
        let (content, pages) = Content::of(&credited, billed.placements(invoice.currency), &zone, today)?;
        let earlier = billed.documents(invoice.currency);
        let (items_id, invoice_id) = (Some(content.items_id.clone()), Some(invoice.id.clone()));
        settled.statements.push(Statement { currency: invoice.currency, covers: Vec::new(), items_id, invoice_id });
        let (number, books) = self.draw_number(settings).await?;
        let alongside = vec![books, SETTLED.replace(key, &settled, version)];
        Ok(Prepared { command: Command::Credit { number, content, line, reason, earlier }, alongside, pages })
    }
}

/// The opposite of one line, or of all that are not credited yet, less what adjustments have given back since.
/// A line that is itself a refund stays: the customer is still owed it.
fn give_back(
    issued: &Issued,
    items: Vec<Item>,
    line: Option<u32>,
    currency: Currency,
    billed: &mut Billed,
) -> Result<Vec<Item>, Refusal> {
    if let Some(line) = line.filter(|line| !(1..=items.len()).contains(&(*line as usize))) {
        return Err(Refusal::NoSuchLine(line));
    }
    let mut opposites = Vec::new();
    for (item, number) in items.into_iter().zip(1..) {
        let is_chosen = line.is_none_or(|line| line == number);
        if !is_chosen || item.amount <= 0 || issued.is_credited(number) {
            continue;
        }
        let opposite = match item.ride() {
            Some(ride) => opposite_of_ride(&item, ride, currency, billed)?,
            None => Some(Item { amount: -item.amount, ..item }),
        };
        if let Some(opposite) = opposite {
            billed.add(currency, &opposite);
            opposites.push(opposite);
        }
    }
    Ok(opposites)
}

/// A ride is credited as it stands now, which a correction or a repricing may have changed since this line.
fn opposite_of_ride(
    item: &Item,
    ride: &RideDetails,
    currency: Currency,
    billed: &Billed,
) -> Result<Option<Item>, Refusal> {
    let rental = &ride.rental_id;
    let Some((refundable, tax)) = billed.refundable(rental, currency) else {
        return match billed.other_currency(rental, currency) {
            Some(currency) => Err(Refusal::BilledInOtherCurrency { rental: rental.clone(), currency }),
            None => Ok(None),
        };
    };
    // Under another tax the line counts as the same share of the ride. Rounding up lets all its lines cover the ride.
    let price_then = billed.highest(rental, currency, item.tax).max(item.amount).unsigned_abs();
    let price_now = billed.highest(rental, currency, tax).unsigned_abs();
    let share = (u128::from(item.amount.unsigned_abs()) * u128::from(price_now)).div_ceil(price_then.into());
    let amount = i64::try_from(share).map_or(refundable, |share| share.min(refundable));

    let ride = billed.placement(rental, currency).map_or(ride, |placement| &placement.ride).clone();
    let subject = match item.subject {
        Subject::Correction(_) => Subject::Correction(ride),
        _ => Subject::Ride(ride),
    };
    Ok(Some(Item { subject, amount: -amount, discount_percent: item.discount_percent, tax }))
}
