//! Each document rounds its own tax. Over several documents those cents could give back more than was billed, so a
//! document with a refund on it is held against the customer's earlier ones.

use farebox_contract::{Money, Overflow};

use crate::{Amounts, Rate, Tally};

/// The sum of a customer's invoices and credit notes for rides, in one currency.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EarlierDocuments {
    /// Their items, unrounded.
    items: Tally,
    amounts: Amounts,
}

impl EarlierDocuments {
    pub(crate) fn add_items(&mut self, items: &Tally) -> Result<(), Overflow> {
        self.items = Tally::sum([&self.items, items])?;
        Ok(())
    }

    pub(crate) fn add_amounts(&mut self, amounts: &Amounts) -> Result<(), Overflow> {
        self.amounts = self.amounts.plus(amounts)?;
        Ok(())
    }

    /// Takes the next document's items, and its amounts as it would round them alone. Gives the amounts to state.
    pub(crate) fn even_out(&self, items: &Tally, amounts: Amounts) -> Result<Amounts, Overflow> {
        let Some(refunded) = items.tax_of_largest_refund() else { return Ok(amounts) };
        let afterwards = self.amounts.plus(&amounts)?;
        let correction = if Tally::sum([&self.items, items])?.is_zero() {
            // Nothing stands billed any more, so no cent does either.
            Rate { percent: refunded.percent, net: -afterwards.net, tax: -afterwards.tax }
        } else if afterwards.tax < 0 && amounts.tax < 0 {
            let tax = -afterwards.tax.max(amounts.tax);
            // A price that contains its tax comes to the same total, however that is split.
            let net = if refunded.added { 0 } else { -tax };
            Rate { percent: refunded.percent, net, tax }
        } else {
            return Ok(amounts);
        };
        if correction.net == 0 && correction.tax == 0 {
            return Ok(amounts);
        }
        let Rate { net, tax, .. } = correction;
        amounts.plus(&Amounts { discount: 0, net, tax, total: Money::sum([net, tax])?, rates: vec![correction] })
    }
}

/// A document's amounts, evened out if there are earlier documents to hold it against.
pub(crate) fn evened_out(earlier: Option<&EarlierDocuments>, items: &Tally, own: Amounts) -> Result<Amounts, Overflow> {
    match earlier {
        Some(earlier) => earlier.even_out(items, own),
        None => Ok(own),
    }
}
