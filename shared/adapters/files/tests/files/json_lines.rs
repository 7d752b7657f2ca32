use farebox_files::InputFile;
use serde_json::json;

use crate::support::{field, json, rides, rows};

#[test]
fn a_rides_spelling_is_mended() {
    let line = r#"{"rental_id":12345678901234567890,"Who":"c","startedAt":"2026-11-02 09:00:00+0100","durationMinutes":20.5,
        "distanceKm":"1.250","reservedSeconds":"n/a","bikeId":"","pricingPlanId":7}"#;
    let ride = json!({
        "rentalId": "12345678901234567890", "customerId": "c", "startedAt": "2026-11-02T08:00:00Z",
        "endedAt": "2026-11-02T08:20:30Z", "distanceMeters": 1250, "pricingPlanId": "7"
    });
    assert_eq!(json(&rides(line.replace('\n', ""), "column customerId=Who")[0]), ride);
}

#[test]
fn what_would_be_a_guess_is_left_for_the_contract_to_refuse() {
    let line = r#"{"rentalId":1.0,"customerId":true,"startedAt":"2026-11-02 08:00:00","endedAt":"02/11/2026 08:20Z"}"#;
    assert_eq!(rides(line, "timezone UTC")[0].json.as_deref(), Ok(line));
    let unitless = r#"{"startedAt":"2026-11-02T08:00:00Z","duration":20}"#;
    assert!(field(&rides(unitless, ""), "endedAt")[0].contains("has no unit"));
}

#[test]
fn the_contracts_key_counts_before_a_similar_one_and_an_event_stays_as_it_is() {
    assert_eq!(field(&rides(r#"{"rental_id":"b","rentalId":"a"}"#, ""), "rentalId"), ["a"]);
    assert!(field(&rides(r#"{"rentalId":"a","rentalId":"b"}"#, ""), "rentalId")[0].contains("given twice"));
    assert_eq!(field(&rides(r#"{"pricingPlanId":"a"}"#, "column pricingPlanId="), "pricingPlanId"), ["null"]);
    let event = r#"{"specversion":"1.0","data":{"rentalId":1}}"#;
    assert_eq!(rides(event, "")[0].json.as_deref(), Ok(event));
}

#[test]
fn contacts_and_payments_are_read_as_from_a_table() {
    let contact =
        r#"{"customer_id":17,"name":null,"street":"Ring","houseNumber":5,"postcode":4109,"city":"nan","country":"DE"}"#;
    let read = json!({"customerId": "17", "street": "Ring 5", "postcode": "04109", "city": "", "country": "DE"});
    assert_eq!(json(&rows(InputFile::contacts, contact, "")[0]), read);
    let payment = r#"{"paymentId":1,"invoiceNumber":"i","amount":1250,"currency":" eur ","State":"Paid"}"#;
    let read = json!({"paymentId": "1", "invoiceNumber": "i", "amount": 1250, "currency": "EUR", "status": "approved"});
    assert_eq!(json(&rows(InputFile::payments, payment, "")[0]), read);
}
