//! Seller and buyer, as an invoice stores them.

use farebox_platform::store::Stored;
use serde::{Deserialize, Serialize};

/// Seller and buyer, as they were when an invoice was issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Parties {
    pub seller: Party,
    pub buyer: Party,
}

/// A buyer has only a name and an address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Party {
    pub name: Option<String>,
    pub address: Address,
    pub vat_id: Option<String>,
    pub company_id: Option<String>,
    pub email: Option<String>,
    pub iban: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Address {
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    /// ISO 3166, two letters.
    pub country: Option<String>,
}
