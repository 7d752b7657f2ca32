use crate::{Invalid, excerpt};

/// An ISO 3166 country code, in capitals.
pub fn country_code(written: &str) -> Result<String, Invalid> {
    let code = written.to_uppercase();
    match code.len() == 2 && code.parse::<iso_currency::Country>().is_ok() {
        true => Ok(code),
        false => {
            Err(Invalid::whole(format!("{:?} is not a two-letter country code such as DE or GB", excerpt(written))))
        }
    }
}
