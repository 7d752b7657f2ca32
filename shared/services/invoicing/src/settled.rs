//! What has been invoiced to one customer. Closes and credits both write it, so they cannot overlook each other.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Month};
use farebox_platform::store::Kind;
use serde::{Deserialize, Serialize};

use crate::SERVICE;
use crate::aggregate::Covered;

/// By customer.
pub(crate) const SETTLED: Kind<Settled> = Kind::new(SERVICE, "settled");

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settled {
    /// The rides that count for loyalty.
    pub rides: i64,
    pub statements: Vec<Statement>,
    pub withheld: Withheld,
    /// By rental: credited rides that have left one month, and wait for the close of a later one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub moving: BTreeMap<String, UncreditedShare>,
}

/// How much of a ride's price credit notes had left standing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct UncreditedShare {
    pub standing: i64,
    pub price: i64,
}

/// By rental: what adjustments would have given back, had a credit not done so first. A later rise uses this up
/// before it bills anything.
pub(crate) type Withheld = BTreeMap<(String, Currency), i64>;

/// What one close or one credit has settled in one currency.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub currency: Currency,
    /// The lines that it took. A credit takes none.
    pub covers: Vec<Covered>,
    /// Lines that are history have no items.
    pub items_id: Option<String>,
    /// Items that come to zero have no invoice.
    pub invoice_id: Option<String>,
}

impl Settled {
    /// The first line of a month that no close has taken.
    pub(crate) fn next_line(&self, month: Month, currency: Currency) -> u64 {
        let mut runs = self.statements.iter().flat_map(|statement| &statement.covers);
        runs.rfind(|run| (run.month, run.currency) == (month, currency)).map_or(1, |run| run.last + 1)
    }

    pub(crate) fn has_credits(&self) -> bool {
        self.statements.iter().any(|statement| statement.covers.is_empty())
    }
}
