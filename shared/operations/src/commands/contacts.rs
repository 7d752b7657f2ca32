//! Stores contact data.

use farebox_contract::Invalid;
use farebox_customers::{Contact, Update};
use farebox_platform::Error;

use crate::Farebox;

pub async fn update_contacts(farebox: &Farebox, updates: &[Update]) -> Result<(), Error> {
    farebox_customers::update(&farebox.platform, updates).await
}

/// For each update, in order: why [`update_contacts`] would refuse it.
pub async fn contact_refusals(farebox: &Farebox, updates: &[Update]) -> Result<Vec<Option<Invalid>>, Error> {
    Ok(farebox_customers::refusals(farebox.store(), updates).await?)
}

/// Checks contact data as it comes from an operator.
pub fn contact_update(contact: Contact) -> Result<Update, Invalid> {
    let email = contact.email.as_deref().unwrap_or_default().trim();
    if !email.is_empty() {
        farebox_notifications::check_email(email).map_err(|error| error.within("email"))?;
    }
    Update::new(contact)
}
