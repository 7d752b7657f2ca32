use farebox_contract::{Currency, Money, Overflow};
use rust_decimal::Decimal;

fn currency(code: &str) -> Currency {
    code.parse().unwrap()
}

#[test]
fn amounts_show_their_currencys_decimals() {
    let shown = ["EUR", "JPY", "KWD"].map(|code| Money::new(-1500, currency(code)).to_string());
    assert_eq!(shown, ["-15.00 EUR", "-1500 JPY", "-1.500 KWD"]);
}

#[test]
fn halves_round_away_from_zero() {
    let rounded = [125, 124, -125].map(|mills| Money::round(Decimal::new(mills, 3), Currency::EUR).unwrap().amount);
    assert_eq!(rounded, [13, 12, -13]);
}

#[test]
fn a_written_amount_is_never_rounded() {
    assert_eq!(Money::parse("1.5", Currency::EUR).unwrap().amount, 150);
    assert!(Money::parse("1.505", Currency::EUR).unwrap_err().problem.contains("EUR has 2"));
    assert!(Money::parse("1,50", Currency::EUR).unwrap_err().problem.contains("like 1.50"));
    assert!(Money::parse("1.5", currency("JPY")).is_err());
}

#[test]
fn huge_amounts_are_errors() {
    assert_eq!(Money::round(Decimal::MAX, Currency::EUR), Err(Overflow));
    assert_eq!(Money::sum([i64::MAX, i64::MAX]), Err(Overflow));
    assert_eq!(Money::sum([1 << 53]), Err(Overflow));
}

#[test]
fn a_currency_needs_a_minor_unit() {
    assert!("XAU".parse::<Currency>().is_err());
    assert!("euro".parse::<Currency>().is_err());
}

#[test]
fn a_point_before_three_digits_may_mark_thousands() {
    assert!(Money::parse("1.000", Currency::EUR).unwrap_err().problem.contains("write 1000.00"));
    assert!(Money::parse("12.500", currency("JPY")).unwrap_err().problem.contains("write 12500"));
    let read = [("1.000", "KWD"), ("0.500", "EUR"), ("1.5000", "EUR"), ("1234.500", "EUR")];
    assert_eq!(read.map(|(text, code)| Money::parse(text, currency(code)).unwrap().amount), [1000, 50, 150, 123_450]);
}
