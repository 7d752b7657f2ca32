//! How far the check before a scheduled close has come.

use farebox_contract::Month;
use farebox_platform::store::{Kind, Stored};
use serde::{Deserialize, Serialize};

use crate::SERVICE;

/// The check that a deadline has cut short, if there is one.
pub const UNFINISHED_PRECHECK: Kind<Option<Precheck>> = Kind::new(SERVICE, "survey");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Precheck {
    pub valid_for: PrecheckBasis,
    /// The last customer who has been checked.
    pub after: Option<String>,
    /// The first month that is not closed and has something to invoice.
    pub earliest_open: Month,
    pub has_invoices: bool,
}

/// If any of this changes, the check starts again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct PrecheckBasis {
    pub month: Month,
    pub newest_closed: Option<Month>,
    pub settings_version: u64,
}
