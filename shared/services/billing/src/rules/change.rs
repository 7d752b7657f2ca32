//! The changes that can be made to a charge.

use farebox_contract::{Code, Invalid, Money, Ride, check_text};
use farebox_platform::store::Record;
use farebox_platform::{Error, Platform};
use jiff::Timestamp;

use crate::queries::stored_bytes;
use crate::{Adjustment, Bill, Charge, Grounds, Settings, bill};

/// What a charge keeps free of its record, so that it can always be waived. The longest adjustment is smaller.
const BYTES_FOR_A_WAIVER: usize = 40 * 1024;
const MAX_REASON_CHARACTERS: usize = 500;

/// Why a charge is changed. The customer sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(String);

impl Reason {
    pub fn new(text: &str) -> Result<Self, Invalid> {
        check_text("reason", text.trim(), MAX_REASON_CHARACTERS)?;
        Ok(Self(text.trim().into()))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// An amount in whole units of the charge's currency, such as `1.50`.
    Amount(&'a str),
    /// A corrected ride, priced under these settings.
    Ride(&'a Ride, &'a Settings),
    /// The same ride, priced under these settings. An amount that was set by hand stays.
    Tariff(&'a Settings),
}

/// A charge before and after a change. They are equal where there was nothing to change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub before: Charge,
    pub after: Charge,
}

impl Change<'_> {
    /// What the change would make of a charge. Repeating a change has no further effect.
    pub fn apply(self, before: Charge, reason: &Reason, platform: &Platform) -> Result<Revision, Error> {
        let now = platform.clock.now();
        let mut after = before.clone();
        if let Some((bill, amount, grounds)) = self.decide(&before, now)? {
            let reason = reason.0.clone();
            let author = platform.actor.to_string();
            after.adjustments.push(Adjustment { bill, amount, grounds, reason, author, at: now });
            let is_waiver = grounds == Grounds::Manual && amount.amount == 0;
            if !is_waiver && stored_bytes(&after) + BYTES_FOR_A_WAIVER > Record::MAX_BODY_BYTES {
                return Err(Error::refused(
                    Code::TooManyAdjustments,
                    format!(
                        "the charge has {} adjustments, and no room for more: \
                     waive it with an amount of 0, and put what is owed on a manual invoice",
                        before.adjustments.len()
                    ),
                ));
            }
        }
        Ok(Revision { before, after })
    }

    fn decide(self, charge: &Charge, now: Timestamp) -> Result<Option<(Bill, Money, Grounds)>, Invalid> {
        let priced = |bill: Bill, grounds| (bill.clone(), bill.price.total, grounds);
        Ok(match self {
            Self::Amount(text) => {
                let amount = Money::parse(text, charge.amount().currency)?;
                if amount.amount < 0 {
                    return Err(Invalid::field("amount", "is the ride's new price, and cannot be negative"));
                }
                if amount == charge.amount() {
                    return Ok(None);
                }
                Some((charge.bill().clone(), amount, Grounds::Manual))
            }
            Self::Ride(ride, _) if ride == charge.ride() => None,
            Self::Ride(ride, settings) => Some(priced(bill(ride, settings, now)?, Grounds::Correction)),
            Self::Tariff(_) if charge.is_set_by_hand() => None,
            Self::Tariff(settings) => {
                let ride = charge.ride().clone();
                let old = &charge.bill().price;
                let price = settings.tariffs.price(&ride)?;
                if price.total == old.total && price.taxable == old.taxable {
                    return Ok(None);
                }
                Some(priced(Bill { ride, price, tariff_version: settings.version }, Grounds::Repricing))
            }
        })
    }
}

impl Revision {
    pub fn changed(&self) -> bool {
        self.before.revision() != self.after.revision()
    }
}
