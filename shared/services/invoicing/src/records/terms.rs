//! The settings under which invoices are issued. A close pins them, so that a later change cannot reach its month.

use farebox_contract::Month;
use farebox_platform::Fault;
use farebox_platform::store::{Action, Key, Kind, Store, Stored};
use futures::TryStreamExt;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::SERVICE;
use crate::settings::{self, Loyalty, Seller, Settings};

/// One for each month whose close has begun, in order.
pub(super) const PINNED: Kind<PinnedTerms> = Kind::new(SERVICE, "terms");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct PinnedTerms {
    pub month: Month,
    pub terms: Terms,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Terms {
    pub settings_version: u64,
    pub zone: String,
    pub invoicing: InvoicingTerms,
    pub loyalty: Option<LoyaltyTerms>,
    pub seller: Option<SellerTerms>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct InvoicingTerms {
    pub from: Option<Month>,
    pub tax_percent: Option<Decimal>,
    pub due_days: u16,
    pub auto_close: bool,
    pub grace_days: u16,
    pub number_prefix: String,
    pub first_number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct LoyaltyTerms {
    pub after_rides: u32,
    pub percent: Decimal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct SellerTerms {
    pub name: Option<String>,
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    pub country: Option<String>,
    pub vat_id: Option<String>,
    pub company_id: Option<String>,
    pub email: Option<String>,
    pub iban: Option<String>,
}

impl PinnedTerms {
    /// Oldest first.
    pub async fn read_all(store: &dyn Store) -> Result<Vec<Self>, Fault> {
        PINNED.read(store, PINNED.range("")).try_collect().await
    }

    pub async fn read(store: &dyn Store, month: Month) -> Result<Option<Self>, Fault> {
        Ok(PINNED.get(store, key(month)).await?.map(|pinned| pinned.value))
    }

    pub fn insert(&self) -> Action {
        PINNED.insert(key(self.month), self)
    }
}

fn key(month: Month) -> Key {
    PINNED.key("", month.to_string())
}

// The settings are taken apart without `..`, so whoever adds a key must decide whether a close pins it.
impl Terms {
    pub fn of(settings: &Settings) -> Self {
        let settings::Invoicing { from, tax_percent, due_days, auto_close, grace_days, number_prefix, first_number } =
            settings.invoicing.clone();
        Self {
            settings_version: settings.version,
            zone: settings.zone().iana_name().unwrap_or("UTC").to_owned(),
            invoicing: InvoicingTerms {
                from,
                tax_percent,
                due_days,
                auto_close,
                grace_days,
                number_prefix,
                first_number,
            },
            loyalty: settings.loyalty.map(|Loyalty { after_rides, percent }| LoyaltyTerms { after_rides, percent }),
            seller: settings.seller.clone().map(SellerTerms::from),
        }
    }
}

impl From<Seller> for SellerTerms {
    fn from(Seller { name, street, postcode, city, country, vat_id, company_id, email, iban }: Seller) -> Self {
        Self { name, street, postcode, city, country, vat_id, company_id, email, iban }
    }
}
