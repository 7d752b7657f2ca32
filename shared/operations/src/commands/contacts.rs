//! Stores contact data.

use crate::Farebox;
use farebox_contract::Invalid;
use farebox_customers::{Contact, Update};
use farebox_platform::Error;

pub async fn update_contacts(farebox: &Farebox, updates: &[Update]) -> Result<(), Error> {
    farebox_customers::update(&farebox.platform, updates).await
}

/// For each update, in order: why [`Farebox::update_contacts`] would refuse it.
pub async fn contact_refusals(farebox: &Farebox, updates: &[Update]) -> Result<Vec<Option<Invalid>>, Error> {
    Ok(farebox_customers::refusals(farebox.store(), updates).await?)
}

/// Checks contact data as it comes from an operator.
pub fn contact_update(contact: Contact) -> Result<Update, Invalid> {
    if let Some(email) = contact.email.as_deref().filter(|email| !email.trim().is_empty()) {
        farebox_notifications::check_email(email.trim()).map_err(|error| error.within("email"))?;
    }
    Update::new(contact)
}
