use farebox_files::InputFile;
use serde_json::json;

use crate::support::{field, json, rows};

fn amount(cell: &str, currency: &str) -> String {
    let file = format!("Payment ID;Invoice;Amount;Currency\np;i;{cell};{currency}");
    field(&rows(InputFile::payments, file, ""), "amount").remove(0)
}

#[test]
fn a_contact_has_a_key_for_each_column_of_the_file() {
    let file = "Customer No,First Name,Last Name,E-Mail,Phone,ZIP,Country\nc-1,Ada,Example,,'+264 61,01067,NA\n";
    let contact = json!({
        "customerId": "c-1", "name": "Ada Example", "email": "", "phone": "+264 61", "postcode": "01067", "country": "NA"
    });
    assert_eq!(json(&rows(InputFile::contacts, file, "")[0]), contact);
}

#[test]
fn a_payment_is_an_object_of_strings() {
    let file = "paymentId,invoiceNumber,amount,currency,status\np-1,2026-7,\"12,50\",eur,Paid\n";
    let payment = json!({ "paymentId": "p-1", "invoiceNumber": "2026-7", "amount": "12.50", "currency": "EUR", "status": "approved" });
    assert_eq!(json(&rows(InputFile::payments, file, "")[0]), payment);
}

#[test]
fn amounts_are_read_as_people_write_them() {
    for (cell, currency, expected) in [
        ("$12.50 ", "USD", "12.50"),
        ("1.234,50 €", "EUR", "1234.50"),
        ("1\u{a0}234,5", "EUR", "1234.5"),
        ("CHF 1'234.50", "CHF", "1234.50"),
        ("1,23,456.00", "INR", "123456.00"),
        ("1,234,567", "USD", "1234567"),
        ("($3.00)", "USD", "-3.00"),
        ("3,00-", "EUR", "-3.00"),
        ("−.5", "EUR", "-0.5"),
        ("¥1,800", "JPY", "1800"),
        ("1.250", "KWD", "1.250"),
    ] {
        assert_eq!(amount(cell, currency), expected);
    }
}

#[test]
fn a_doubtful_amount_is_rejected() {
    for cell in ["1.234", "1,234", "1,2,3", "12.34.56", "12 50", "1.2E+3", "--1", "$12", "12 USD", "about 12", ".", ""]
    {
        assert!(amount(cell, "EUR").starts_with("! amount: "), "{cell}");
    }
    assert!(amount("-1.23E+03", "EUR").contains("exponent"));
    assert!(amount("12", "Euro").starts_with("! currency: \"Euro\""));
}
