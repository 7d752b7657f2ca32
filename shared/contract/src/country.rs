use celes::Country;

use crate::{Invalid, excerpt};

/// The two capital letters of a country in ISO 3166, or XK for Kosovo. It takes two or three letters, or the English name.
pub fn country_code(written: &str) -> Result<String, Invalid> {
    // The library knows names without their spaces and signs. A code has none: "N/A" is not Namibia.
    let is_name = written.chars().filter(|c| c.is_alphabetic()).count() > 3;
    let plain = if is_name { written.replace([' ', '-', '\'', '.'], "") } else { written.to_owned() };
    let plain = plain.to_lowercase();
    match plain.parse::<Country>().or_else(|_| Country::from_alias(&plain)) {
        // A number is more likely a dialling code than the standard's own.
        Ok(country) if !plain.contains(char::is_numeric) => Ok(country.alpha2.to_owned()),
        _ => Err(Invalid::whole(format!(
            "{:?} is not a country code such as DE, GB or DEU, nor a country's English name",
            excerpt(written)
        ))),
    }
}
