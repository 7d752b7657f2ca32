//! What is stored in the contacts table.

use farebox_platform::store::{Kind, Stored};
use serde::{Deserialize, Serialize};

use crate::Contact;

pub const TABLE: &str = "contacts";
/// By customer.
pub(crate) const CONTACTS: Kind<Contact> = Kind::<ContactRecord>::new(TABLE, "contact").converted();
/// By customer: it keeps an import from bringing erased data back. It holds nothing but the id.
pub(crate) const ERASED: Kind<()> = Kind::new(TABLE, "erased");
/// One mark, which says that no contact has an id with invisible characters.
pub(crate) const NO_OLD_IDS: Kind<()> = Kind::new(TABLE, "no-old-ids");

#[derive(Serialize, Deserialize, Stored)]
struct ContactRecord {
    customer_id: String,
    name: Option<String>,
    email: Option<String>,
    phone: Option<String>,
    language: Option<String>,
    street: Option<String>,
    postcode: Option<String>,
    city: Option<String>,
    country: Option<String>,
}

impl From<&Contact> for ContactRecord {
    fn from(contact: &Contact) -> Self {
        Self {
            customer_id: contact.customer_id.clone(),
            name: contact.name.clone(),
            email: contact.email.clone(),
            phone: contact.phone.clone(),
            language: contact.language.clone(),
            street: contact.street.clone(),
            postcode: contact.postcode.clone(),
            city: contact.city.clone(),
            country: contact.country.clone(),
        }
    }
}

impl From<ContactRecord> for Contact {
    fn from(record: ContactRecord) -> Self {
        Self {
            customer_id: record.customer_id,
            name: record.name,
            email: record.email,
            phone: record.phone,
            language: record.language,
            street: record.street,
            postcode: record.postcode,
            city: record.city,
            country: record.country,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contact_keeps_its_bytes() {
        let contact = Contact {
            customer_id: "c-1".into(),
            name: Some("Ada".into()),
            email: Some("ada@example.com".into()),
            phone: Some("+4922112345".into()),
            language: Some("de".into()),
            street: Some("Ring-1".into()),
            postcode: Some("50667".into()),
            city: Some("Bonn".into()),
            country: Some("DE".into()),
        };
        CONTACTS.assert_bytes(
            &contact,
            b"\x01\x99\xa3c-1\xa3Ada\xafada@example.com\xab+4922112345\xa2de\xa6Ring-1\xa550667\xa4Bonn\xa2DE",
        );
        ERASED.assert_bytes(&(), b"\x01\xc0");
    }
}
