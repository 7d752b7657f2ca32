//! Where an invoice's seller and buyer come from, and how missing details are filled in later.

use farebox_customers::Contact;

use crate::records::terms::SellerTerms;
use crate::{Address, Parties, Party};

impl Parties {
    pub(crate) fn new(seller: Option<&SellerTerms>, buyer: Option<Contact>) -> Self {
        let SellerTerms { name, street, postcode, city, country, vat_id, company_id, email, iban } =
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
