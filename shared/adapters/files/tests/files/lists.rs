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
        ("125,00 kr", "SEK", "125.00"),
        ("kr. 125,-", "DKK", "125"),
        ("Fr.12.50", "CHF", "12.50"),
        ("CA$12.50", "CAD", "12.50"),
        ("250 Kč", "CZK", "250"),
        ("1.23450E+03", "EUR", "1234.50"),
        ("\u{202a}12.50\u{202c}", "EUR", "12.50"),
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
    for (cell, currency) in
        [("$12.50", "SEK"), ("$12.50", "CHF"), ("US$12.50", "CAD"), ("12 kr", "EUR"), ("R$12", "USD")]
    {
        assert!(amount(cell, currency).contains("not an amount in the row's currency"), "{cell}");
    }
    assert!(amount("-1.23E+03", "EUR").contains("exponent"));
    assert!(amount("12", "Euro").starts_with("! currency: \"Euro\""));
}

fn contact(headers: &str, cells: &str, key: &str) -> String {
    field(&rows(InputFile::contacts, format!("customerId;{headers}\nc;{cells}"), ""), key).remove(0)
}

#[test]
fn a_house_number_and_a_second_line_join_the_street() {
    let street = |cells| contact("Address Line 1;House No;Address Line 2;Country", cells, "street");
    assert_eq!(street("Ring;5a;Hof;DE"), "Ring 5a, Hof");
    assert_eq!(street("Main St;5;nan;US"), "5 Main St");
    assert_eq!(street("Ring 5;5;;DE"), "Ring 5");
    assert_eq!(street(";;;DE"), "");
    assert!(contact("House Number", "5", "street").contains("--column street="));
    let joined = rows(InputFile::contacts, "customerId,A,House Number\nc,Main St,5", "column street=House Number+A");
    assert_eq!(field(&joined, "street"), ["5 Main St"]);
}

#[test]
fn a_mark_for_a_missing_value_is_no_name_and_a_name_is_no_mark() {
    for (cells, name) in
        [("Ada;nan", "Ada"), ("Nan;Null", "Nan Null"), ("JIWON;NA", "JIWON NA"), ("NA;NA", ""), ("#N/A;None", "")]
    {
        assert_eq!(contact("First Name;Last Name", cells, "name"), name);
    }
    assert_eq!(contact("City;Country", "Nan;TH", "city"), "Nan");
    assert_eq!(contact("City;Country", "Windhoek;NA", "country"), "NA");
    assert_eq!(contact("City;Country", "NA;NA", "country"), "");
    assert_eq!(contact("Name", "علی\u{200c}رضا ❤\u{fe0f}", "name"), "علی\u{200c}رضا ❤\u{fe0f}");
}

#[test]
fn a_postcode_that_was_saved_as_a_number_gets_its_zero_back() {
    for (cells, postcode) in
        [("4109.0;DE", "04109"), ("4109;de", "04109"), ("4109.0;CH", "4109"), ("150;NO", "0150"), ("80331.0;", "80331")]
    {
        assert_eq!(contact("Postcode;Country", cells, "postcode"), postcode);
    }
    assert!(contact("Postcode", "4109.0", "postcode").contains("leading zero"));
}
