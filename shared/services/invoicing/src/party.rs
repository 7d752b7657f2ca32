use farebox_customers::Contact;
use serde::{Deserialize, Serialize};

use crate::settings::Seller;

/// Seller and buyer, as they were when an invoice was issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parties {
    pub seller: Party,
    pub buyer: Party,
}

/// A buyer has only a name and an address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Party {
    pub name: Option<String>,
    pub address: Address,
    pub vat_id: Option<String>,
    pub company_id: Option<String>,
    pub email: Option<String>,
    pub iban: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    /// ISO 3166, two letters.
    pub country: Option<String>,
}

impl Parties {
    pub fn new(seller: Option<&Seller>, buyer: Option<Contact>) -> Self {
        let Seller { name, street, postcode, city, country, vat_id, company_id, email, iban } =
            seller.cloned().unwrap_or_default();
        let seller =
            Party { name, address: Address { street, postcode, city, country }, vat_id, company_id, email, iban };
        let Contact { name, street, postcode, city, country, .. } = buyer.unwrap_or_default();
        Self { seller, buyer: Party { name, address: Address { street, postcode, city, country }, ..Party::default() } }
    }

    /// Fills in what was missing, and changes nothing that was known.
    pub fn completed_by(&self, current: Self) -> Self {
        Self { seller: self.seller.clone().or(current.seller), buyer: self.buyer.clone().or(current.buyer) }
    }
}

impl Party {
    /// What the name and the postal address lack, as the settings and the contact columns call it.
    pub fn missing(&self) -> Vec<&'static str> {
        let fields = std::iter::once(("name", &self.name)).chain(self.address.fields());
        fields.filter(|(_, value)| value.is_none()).map(|(key, _)| key).collect()
    }

    fn or(self, current: Self) -> Self {
        // Someone who has moved must not get the new street in the old city.
        let same_place = (self.address.fields().into_iter().zip(current.address.fields()))
            .all(|((_, then), (_, now))| then.is_none() || then == now);
        Self {
            name: self.name.or(current.name),
            address: if same_place { current.address } else { self.address },
            vat_id: self.vat_id.or(current.vat_id),
            company_id: self.company_id.or(current.company_id),
            email: self.email.or(current.email),
            iban: self.iban.or(current.iban),
        }
    }
}

impl Address {
    fn fields(&self) -> [(&'static str, &Option<String>); 4] {
        [("street", &self.street), ("postcode", &self.postcode), ("city", &self.city), ("country", &self.country)]
    }
}
