//! Amounts of money as people write them.

use farebox_contract::Currency;
use rust_decimal::Decimal;

use crate::cells::is_scientific;
use crate::numbers::{self, LoneMark};

/// What people write besides the one sign that the library knows.
const OTHER_SIGNS: [(&str, &[&str]); 13] = [
    ("CHF", &["fr", "sfr"]),
    ("CNY", &["￥", "元", "rmb"]),
    ("CZK", &["kc"]),
    ("DKK", &["dkr"]),
    ("GEL", &["₾"]),
    ("INR", &["rs"]),
    ("JPY", &["￥", "円"]),
    ("KRW", &["￦", "원"]),
    ("PLN", &["zl"]),
    ("RON", &["lei"]),
    ("RUB", &["руб"]),
    ("TRY", &["tl"]),
    ("UAH", &["грн"]),
];
/// As in `125,-`, which is no minus.
const NO_CENTS: [&str; 5] = [",-", ".-", ":-", ",–", ".–"];

/// An amount in whole units, with its sign and perhaps its currency's.
pub(crate) fn parse(text: &str, currency: Currency) -> Result<Decimal, &'static str> {
    let (before, digits, after) = split(text).ok_or("is not an amount")?;
    let after = NO_CENTS.iter().find_map(|dash| after.strip_prefix(dash)).unwrap_or(after);
    let around = [before, after].concat().replace(char::is_whitespace, "").replace('−', "-");
    let bracketed = around.strip_prefix('(').and_then(|rest| rest.split_once(')')).map(|(a, b)| [a, b].concat());
    let is_negative = bracketed.is_some() || around.contains('-');
    let unit = bracketed.unwrap_or_else(|| around.replacen(['-', '+'], "", 1));
    if !unit.is_empty() && !is_sign_of(currency, &unit) {
        return Err("is not an amount in the row's currency");
    }
    let amount = if is_scientific(digits) { with_exponent(digits, currency)? } else { in_full(digits, currency)? };
    Ok(if is_negative && !amount.is_zero() { -amount } else { amount })
}

/// The text before a number, the number, and the text after it.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let first_digit = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    // The point of `.50` belongs to the number, and that of `kr.50` to the sign.
    let start = match text[..first_digit].strip_suffix(['.', ',']) {
        Some(before) if !before.ends_with(char::is_alphabetic) => before.len(),
        _ => first_digit,
    };
    Some((&text[..start], &text[start..end], &text[end..]))
}

fn in_full(digits: &str, currency: Currency) -> Result<Decimal, &'static str> {
    numbers::parse(digits, |mark| match (currency.decimals(), mark) {
        (0, ',') => LoneMark::Thousands,
        (3, '.') => LoneMark::Decimal,
        _ => LoneMark::Unknown,
    })
}

/// It is exact only if its digits reach down to the currency's smallest unit.
fn with_exponent(digits: &str, currency: Currency) -> Result<Decimal, &'static str> {
    let (mantissa, exponent) = digits.split_once(['E', 'e']).unwrap_or((digits, ""));
    let decimals = mantissa.split_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len());
    let is_exact =
        exponent.parse::<u8>().is_ok_and(|power| decimals >= usize::from(power) + currency.decimals() as usize);
    if !is_exact {
        return Err("has an exponent, and so may have been rounded; export the amounts in full");
    }
    Decimal::from_scientific(&digits.replace(',', ".")).map_err(|_| "has too many digits")
}

fn is_sign_of(currency: Currency, written: &str) -> bool {
    let simple = |sign: &str| sign.trim_end_matches('.').to_lowercase();
    let written = simple(written);
    let code = simple(currency.code());
    let usual = iso_currency::Currency::from_code(currency.code()).map(|known| simple(&known.symbol().symbol));
    let usual = usual.unwrap_or_default();
    // `$`, `C$` and `CA$` all fit CAD. Brazil never writes its `R$` as `$`, which there means US dollars.
    let is_dollar = usual.contains('$') && code != "brl";
    let fits_dollar = is_dollar && written.strip_suffix('$').is_some_and(|country| code.starts_with(country));
    let is_other = OTHER_SIGNS.iter().any(|(owner, signs)| *owner == currency.code() && signs.contains(&&*written));
    written == code || written == usual || fits_dollar || is_other
}
