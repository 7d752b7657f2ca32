use std::fmt;
use std::str::FromStr;

use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Invalid, excerpt};

/// The largest integer that every JSON reader holds exactly.
const MAX_MINOR_UNITS: i64 = (1 << 53) - 1;

/// An ISO 4217 currency that has a minor unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Currency {
    code: &'static str,
    decimals: u32,
}

impl Currency {
    pub const EUR: Self = Self { code: "EUR", decimals: 2 };

    pub fn code(self) -> &'static str {
        self.code
    }

    pub fn decimals(self) -> u32 {
        self.decimals
    }
}

impl FromStr for Currency {
    type Err = Invalid;

    fn from_str(code: &str) -> Result<Self, Invalid> {
        iso_currency::Currency::from_code(code)
            .and_then(|known| Some(Self { code: known.code(), decimals: known.exponent()?.into() }))
            .ok_or_else(|| Invalid::whole(format!("{:?} is not an ISO 4217 currency code such as EUR", excerpt(code))))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code)
    }
}

impl Serialize for Currency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code)
    }
}

impl<'de> Deserialize<'de> for Currency {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the amount is too large: the limit is {MAX_MINOR_UNITS} minor units")]
pub struct Overflow;

/// An exact amount, in the currency's minor units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    pub amount: i64,
    pub currency: Currency,
}

impl Money {
    pub const fn new(amount: i64, currency: Currency) -> Self {
        Self { amount, currency }
    }

    /// Adds minor units of one currency.
    pub fn sum(amounts: impl IntoIterator<Item = i64>) -> Result<i64, Overflow> {
        within_limit(amounts.into_iter().map(i128::from).sum::<i128>().to_i64())
    }

    /// Rounds a fractional number of minor units, half away from zero.
    pub fn round_minor(minor: Decimal) -> Result<i64, Overflow> {
        within_limit(minor.round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero).to_i64())
    }

    /// Rounds whole units, such as euros, to the currency's minor unit.
    pub fn round(units: Decimal, currency: Currency) -> Result<Self, Overflow> {
        let minor = units.checked_mul(10_i64.pow(currency.decimals).into()).ok_or(Overflow)?;
        Ok(Self::new(Self::round_minor(minor)?, currency))
    }

    /// Reads an amount that a person wrote in whole units, such as `1.50`. It never rounds.
    pub fn parse(text: &str, currency: Currency) -> Result<Self, Invalid> {
        let wrong = |problem: String| Invalid::field("amount", format!("{:?} {problem}", excerpt(text)));
        let units = Decimal::from_str_exact(text.trim())
            .map_err(|_| wrong(format!("is not a number; write it like {}", Self::new(150, currency).units())))?;
        if could_be_thousands(units) && currency.decimals < 3 {
            let thousands = Self::round(units * Decimal::ONE_THOUSAND, currency).map_or(units, Self::units);
            return Err(wrong(format!(
                "has three decimals, and {currency} has {}; if the point marks thousands, write {thousands}",
                currency.decimals
            )));
        }
        if units.normalize().scale() > currency.decimals {
            return Err(wrong(format!("has too many decimals: {currency} has {}", currency.decimals)));
        }
        Self::round(units, currency).map_err(|_| wrong("is too large".into()))
    }

    /// The amount in whole units, with exactly the currency's decimals.
    pub fn units(self) -> Decimal {
        Decimal::new(self.amount, self.currency.decimals)
    }
}

/// In much of the world `1.000` is a thousand.
fn could_be_thousands(units: Decimal) -> bool {
    units.scale() == 3 && (Decimal::ONE..Decimal::ONE_THOUSAND).contains(&units.abs())
}

fn within_limit(amount: Option<i64>) -> Result<i64, Overflow> {
    match amount {
        Some(amount) if (-MAX_MINOR_UNITS..=MAX_MINOR_UNITS).contains(&amount) => Ok(amount),
        _ => Err(Overflow),
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.units(), self.currency)
    }
}
