//! Invoicing's keys in the settings: `[invoicing]`, `[loyalty]` and `[seller]`.

mod identifiers;

use farebox_contract::{Invalid, Month, check_text, country_code};
use farebox_customers::MAX_FIELD_CHARACTERS;
use farebox_platform::settings::{self, Reader, Section};
use rust_decimal::Decimal;
use serde::Deserialize;

const MAX_DAYS: u16 = 365;
const MAX_PERCENT_DECIMALS: u32 = 4;
const MAX_PREFIX_CHARACTERS: usize = 32;
const MAX_FIRST_NUMBER: u64 = 1_000_000_000_000_000;

pub type Settings = settings::Settings<InvoicingSection>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct InvoicingSection {
    pub loyalty: Option<Loyalty>,
    pub invoicing: Invoicing,
    pub seller: Option<Seller>,
}

impl Section for InvoicingSection {
    fn read(reader: &mut Reader) -> Result<Self, Invalid> {
        let Self { loyalty, invoicing, seller } = reader.keys()?;
        Ok(Self {
            loyalty: loyalty.map(Loyalty::check).transpose().map_err(|error| error.within("loyalty"))?,
            invoicing: invoicing.check().map_err(|error| error.within("invoicing"))?,
            seller: seller.map(Seller::check).transpose().map_err(|error| error.within("seller"))?,
        })
    }
}

/// Each ride after a customer's first `after_rides` gets `percent` off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loyalty {
    pub after_rides: u32,
    pub percent: Decimal,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Invoicing {
    /// Earlier rides are history: they count for loyalty and are never invoiced.
    pub from: Option<Month>,
    pub tax_percent: Option<Decimal>,
    pub due_days: u16,
    pub auto_close: bool,
    /// How many days the schedule leaves for late rides before it closes a month.
    pub grace_days: u16,
    pub number_prefix: String,
    /// It counts only until the first invoice is issued.
    pub first_number: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seller {
    pub name: Option<String>,
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    pub country: Option<String>,
    pub vat_id: Option<String>,
    /// A registration number, for a seller who has no VAT id.
    pub company_id: Option<String>,
    pub email: Option<String>,
    pub iban: Option<String>,
}

impl Default for Invoicing {
    fn default() -> Self {
        Self {
            from: None,
            tax_percent: None,
            due_days: 14,
            auto_close: false,
            grace_days: 3,
            number_prefix: "INV-".into(),
            first_number: 1,
        }
    }
}

impl Loyalty {
    fn check(self) -> Result<Self, Invalid> {
        Ok(Self { percent: percentage("percent", self.percent)?, ..self })
    }
}

impl Invoicing {
    fn check(self) -> Result<Self, Invalid> {
        for (key, days) in [("due_days", self.due_days), ("grace_days", self.grace_days)] {
            if days > MAX_DAYS {
                return Err(Invalid::field(key, format!("must be from 0 to {MAX_DAYS}")));
            }
        }
        if !(1..=MAX_FIRST_NUMBER).contains(&self.first_number) {
            return Err(Invalid::field("first_number", format!("must be from 1 to {MAX_FIRST_NUMBER}")));
        }
        let prefix = &self.number_prefix;
        // A number becomes a file name and a payment reference, and its closing digits are its sequence number.
        if prefix.len() > MAX_PREFIX_CHARACTERS
            || !prefix.chars().all(|c| c.is_ascii_alphanumeric() || "-_/".contains(c))
            || prefix.starts_with(['-', '/'])
            || prefix.ends_with(|c: char| c.is_ascii_digit())
        {
            let problem = format!(
                "must be like \"INV-\" or \"2026/\": up to {MAX_PREFIX_CHARACTERS} letters, digits, - _ or /, \
                 not starting with - or / and not ending in a digit"
            );
            return Err(Invalid::field("number_prefix", problem));
        }
        Ok(Self {
            tax_percent: self.tax_percent.map(|percent| percentage("tax_percent", percent)).transpose()?,
            ..self
        })
    }
}

impl Seller {
    fn check(mut self) -> Result<Self, Invalid> {
        let Self { name, street, postcode, city, country, vat_id, company_id, email, iban } = &mut self;
        *country = country.as_deref().map(country_code).transpose().map_err(|error| error.within("country"))?;
        let address = [("name", name), ("street", street), ("postcode", postcode), ("city", city)];
        let ids = [("vat_id", vat_id), ("company_id", company_id), ("email", email), ("iban", iban)];
        for (key, text) in address.into_iter().chain(ids) {
            if let Some(text) = text {
                check_text(key, text.trim(), MAX_FIELD_CHARACTERS)?;
            }
        }
        Ok(self)
    }
}

fn percentage(key: &str, percent: Decimal) -> Result<Decimal, Invalid> {
    let percent = percent.normalize();
    if !(Decimal::ZERO..=Decimal::ONE_HUNDRED).contains(&percent) || percent.scale() > MAX_PERCENT_DECIMALS {
        let problem = format!("must be from 0 to 100 with up to {MAX_PERCENT_DECIMALS} decimals, such as 19");
        return Err(Invalid::field(key, problem));
    }
    Ok(percent)
}
