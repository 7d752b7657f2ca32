//! What billing stores.

mod adjusted;
mod charge;
mod price;
#[cfg(test)]
mod tests;

use farebox_platform::settings;
use farebox_platform::store::Kind;

pub(crate) use adjusted::Adjusted;

use crate::{Charge, SERVICE};
use adjusted::AdjustedRecord;
use charge::ChargeRecord;

/// By rental. A charge is at once the proof that its ride has been seen and the outbox record of ChargeCreated.
pub const CHARGES: Kind<Charge> = Kind::<ChargeRecord>::of_facts(SERVICE, "charge").converted();
/// By rental and revision: the outbox records of ChargeAdjusted.
pub(crate) const ADJUSTMENTS: Kind<Adjusted> = Kind::<AdjustedRecord>::of_facts(SERVICE, "adjustment").converted();
/// By customer. Only the record's count is used.
pub const RIDES: Kind<()> = Kind::new(SERVICE, "rides");
/// Present while charges may still have prices from before the version of the settings that it carries.
pub(crate) const REPRICING: Kind<()> = Kind::new(settings::TABLE, "repricing");
