//! The console's search.

use farebox_contract::check_id;
use farebox_invoicing::{Number, Summary};
use farebox_platform::Error;

use crate::queries::{self, CustomerFilter};
use crate::{ChargeView, CustomerView, Farebox, Paging};

const MAX_CUSTOMERS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// Those whose id starts with the text.
    pub customers: Vec<CustomerView>,
    pub charge: Option<ChargeView>,
    pub invoice: Option<Summary>,
}

/// Looks an id or a number up by key, and scans nothing. An invoice is also found by the digits of its number.
pub async fn search(farebox: &Farebox, text: &str) -> Result<Found, Error> {
    if check_id("text", text).is_err() {
        return Ok(Found::default());
    }
    let riders = CustomerFilter::Riders { prefix: Some(text.to_owned()) };
    let mut customers = queries::page(farebox, &riders, &Paging::first(MAX_CUSTOMERS)).await?.items;
    if customers.first().is_none_or(|first| first.contact.customer_id != text) {
        customers.splice(..0, if_found(queries::known_customer(farebox, text).await)?);
    }
    let mut invoice = if_found(queries::summary(farebox, text).await)?;
    if invoice.is_none()
        && let Ok(sequence) = text.parse()
    {
        let settings: farebox_invoicing::Settings = farebox.newest_settings().await?;
        let number = Number::new(&settings.invoicing.number_prefix, sequence);
        invoice = if_found(queries::summary(farebox, number.as_str()).await)?;
    }
    Ok(Found { customers, charge: if_found(queries::charge(farebox, text).await)?, invoice })
}

fn if_found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::NotFound(_)) => Ok(None),
        other => other.map(Some),
    }
}
