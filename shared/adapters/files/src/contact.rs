//! A contact, from the text of its fields.

use farebox_contract::{Invalid, country_code, visible};

use crate::cells::{bad_value, check_id, is_formula_error, is_placeholder, whole_of_decimal};
use crate::numbers::is_digits;
use crate::object::Object;
use crate::row::Cells;

/// Where people write `5 Main Street`, and not `Hauptstraße 5`.
const NUMBER_FIRST: [&str; 17] =
    ["AU", "CA", "FR", "GB", "HK", "IE", "IN", "KE", "LU", "MC", "MY", "NA", "NZ", "PH", "SG", "US", "ZA"];
/// Countries whose postcodes are so many digits and may begin with 0.
const POSTCODE_DIGITS: [(usize, &[&str]); 3] = [
    (4, &["AU", "NO", "NZ", "ZA"]),
    (5, &["DE", "ES", "FI", "FR", "IT", "KR", "LT", "MX", "MY", "SK", "TR", "UA", "US"]),
    (6, &["CO", "RO", "SG"]),
];

pub(crate) fn json(cells: &Cells) -> Result<String, Invalid> {
    let id = cells.require("customerId")?;
    check_id(id).map_err(|problem| bad_value("customerId", id, problem))?;
    let country = country(cells);
    let code = country.and_then(|country| country_code(country).ok());
    let mut object = Object::new();
    object.text("customerId", &visible(id));
    for field in ["name", "email", "phone", "language", "city"] {
        if let Some(text) = value(cells, field) {
            object.text(field, text);
        }
    }
    if let Some(street) = street(cells, code.as_deref())? {
        object.text("street", &street);
    }
    if let Some(written) = value(cells, "postcode") {
        let postcode = postcode(written, code.as_deref()).map_err(|problem| bad_value("postcode", written, problem))?;
        object.text("postcode", &postcode);
    }
    if let Some(country) = country {
        object.text("country", country);
    }
    Ok(object.finish())
}

/// One field from several cells, such as a first and a last name, of which some may be missing.
pub(crate) fn joined(parts: &[impl AsRef<str>]) -> String {
    let parts = || parts.iter().map(AsRef::as_ref);
    // Beside a given name, NA is the family name Na in capitals.
    let has_value = parts().any(|part| !is_missing(part));
    parts().filter(|part| !is_missing(part) || (has_value && *part == "NA")).collect::<Vec<_>>().join(" ")
}

fn is_missing(text: &str) -> bool {
    is_placeholder(text) || is_formula_error(text)
}

/// A mark for a missing value counts as an empty cell.
fn value<'a>(cells: &'a Cells, field: &str) -> Option<&'a str> {
    cells.get(field).map(|text| if is_missing(text) { "" } else { text })
}

fn country(cells: &Cells) -> Option<&str> {
    // NA is Namibia, unless the row shows that it is how this file marks a missing address.
    let is_namibia = cells.get("country") == Some("NA") && cells.get("city") != Some("NA");
    if is_namibia { Some("NA") } else { value(cells, "country") }
}

fn street(cells: &Cells, country: Option<&str>) -> Result<Option<String>, Invalid> {
    let number = value(cells, "houseNumber").unwrap_or_default();
    let number = whole_of_decimal(number).unwrap_or(number);
    let second_line = value(cells, "addressLine2").unwrap_or_default();
    let Some(street) = value(cells, "street") else {
        if number.is_empty() && second_line.is_empty() {
            return Ok(None);
        }
        let problem = "is missing beside a house number or a second line; name it with --column street=HEADER";
        return Err(Invalid::field("street", problem));
    };
    let mut words = street.split([' ', ',']);
    let has_number = words.next() == Some(number) || words.next_back() == Some(number);
    let first_line = if has_number {
        street.to_owned()
    } else if country.is_some_and(|country| NUMBER_FIRST.contains(&country)) {
        format!("{number} {street}")
    } else {
        format!("{street} {number}")
    };
    let lines: Vec<_> = [first_line.trim(), second_line].into_iter().filter(|line| !line.is_empty()).collect();
    Ok(Some(lines.join(", ")))
}

/// Undoes what saving it as a number does to a postcode: Leipzig's 04109 becomes 4109 or 4109.0.
fn postcode(written: &str, country: Option<&str>) -> Result<String, &'static str> {
    let of_decimal = whole_of_decimal(written);
    let digits = of_decimal.unwrap_or(written);
    let Some(country) = country else {
        if of_decimal.is_some() && digits.len() < 5 {
            return Err(
                "was saved as a number, and may have lost a leading zero; give the country, or export it as text",
            );
        }
        return Ok(digits.to_owned());
    };
    let length = POSTCODE_DIGITS.iter().find(|(_, countries)| countries.contains(&country));
    match length {
        // Helsinki's 00100 loses two.
        Some(&(length, _)) if is_digits(digits) && digits.len() + 2 >= length => Ok(format!("{digits:0>length$}")),
        _ => Ok(digits.to_owned()),
    }
}
