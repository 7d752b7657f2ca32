//! Settings that change a charged ride's price are applied only with a repricing. So outside of one, every charge that
//! nobody set by hand has the price that the settings in force give it.

use farebox_billing::{Charge, Settings};
use farebox_contract::Price;
use farebox_platform::Error;

use super::{Difference, Scope};
use crate::Farebox;

pub(super) async fn check_prices(farebox: &Farebox, charges: &[Charge]) -> Result<Vec<Difference>, Error> {
    // A repricing is marked in the commit that applies its settings, so the mark must be read after them.
    let settings = farebox.newest_settings().await?;
    if farebox_billing::repricing::is_unfinished(farebox.store()).await? {
        return Ok(Vec::new());
    }
    let difference = |charge: &Charge| {
        let problem = problem_with_price(charge, &settings)?;
        Some(Difference { scope: Scope::Price, id: charge.ride().rental_id.clone(), problem, repaired: false })
    };
    Ok(charges.iter().filter_map(difference).collect())
}

fn problem_with_price(charge: &Charge, settings: &Settings) -> Option<String> {
    if charge.is_set_by_hand() {
        return None;
    }
    let bill = charge.bill();
    if settings.version == 0 && bill.tariff_version > 0 {
        return Some("it was priced under settings, and the store has none".into());
    }
    let price = match settings.tariffs.price(&bill.ride) {
        Ok(price) => price,
        // Such as a plan whose price may be a pass's, which release 0.1.0 charged to each ride.
        Err(why) => return Some(format!("the settings cannot price it ({why})")),
    };
    if price.total == bill.price.total && price.taxable == bill.price.taxable {
        return None;
    }
    Some(format!("it is charged {}, and the tariff gives {}", in_words(&bill.price), in_words(&price)))
}

fn in_words(price: &Price) -> String {
    if price.taxable { format!("{} plus tax", price.total) } else { price.total.to_string() }
}
