//! Typing errors in what every invoice prints. Only new settings are held to this, so that stored ones stay usable.

use farebox_contract::{Invalid, country_code};
use iban::Iban;

use super::Seller;

/// What follows the country's prefix in the VAT ids of the EU, Britain and Switzerland: `9` is a digit, `X` a digit or
/// a letter, and any other character itself.
const VAT_ID_FORMS: &[(&str, &[&str])] = &[
    ("AT", &["U99999999"]),
    ("BE", &["9999999999"]),
    ("BG", &["999999999", "9999999999"]),
    ("CH", &["E999999999", "E999999999MWST", "E999999999TVA", "E999999999IVA"]),
    ("CY", &["99999999X"]),
    ("CZ", &["99999999", "999999999", "9999999999"]),
    ("DE", &["999999999"]),
    ("DK", &["99999999"]),
    ("EE", &["999999999"]),
    ("EL", &["999999999"]),
    ("ES", &["X9999999X"]),
    ("FI", &["99999999"]),
    ("FR", &["XX999999999"]),
    ("GB", &["999999999", "999999999999", "GD999", "HA999"]),
    ("HR", &["99999999999"]),
    ("HU", &["99999999"]),
    ("IE", &["9X99999X", "9999999XX"]),
    ("IT", &["99999999999"]),
    ("LT", &["999999999", "999999999999"]),
    ("LU", &["99999999"]),
    ("LV", &["99999999999"]),
    ("MT", &["99999999"]),
    ("NL", &["999999999B99"]),
    ("PL", &["9999999999"]),
    ("PT", &["999999999"]),
    ("SE", &["999999999999"]),
    ("SI", &["99999999"]),
    ("SK", &["9999999999"]),
    ("XI", &["999999999", "999999999999", "GD999", "HA999"]),
];
/// Elsewhere forms vary too much to list, but none has fewer digits. Romania's have from 2 to 10.
const FEWEST_DIGITS: usize = 5;

impl Seller {
    /// An error's field is a key of the settings.
    pub fn check_identifiers(&self) -> Result<(), Invalid> {
        if let Some(iban) = &self.iban
            && letters_and_digits(iban).parse::<Iban>().is_err()
        {
            let problem = format!("{iban:?} has the wrong length or check digits; compare it with a bank statement");
            return Err(Invalid::field("seller.iban", problem));
        }
        if let Some(vat_id) = &self.vat_id {
            check_vat_id(vat_id).map_err(|problem| Invalid::field("seller.vat_id", problem))?;
        }
        Ok(())
    }
}

fn check_vat_id(written: &str) -> Result<(), String> {
    let id = letters_and_digits(written);
    let prefix = match id.get(..2) {
        Some(start) if ["EL", "XI"].contains(&start) || country_code(start).is_ok() => start,
        _ => "",
    };
    let number = &id[prefix.len()..];
    let is_right = match VAT_ID_FORMS.iter().find(|(known, _)| *known == prefix) {
        Some((_, forms)) => forms.iter().any(|form| has_form(number, form)),
        None if prefix == "RO" => (2..=10).contains(&number.len()),
        None => number.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_DIGITS,
    };
    if is_right {
        return Ok(());
    }
    Err(format!("{written:?} does not have the form of its country's VAT ids; compare it with your registration"))
}

fn has_form(number: &str, form: &str) -> bool {
    let fits = |(character, wanted): (u8, u8)| match wanted {
        b'9' => character.is_ascii_digit(),
        b'X' => true,
        letter => character == letter,
    };
    number.len() == form.len() && number.bytes().zip(form.bytes()).all(fits)
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_uppercase()
}
