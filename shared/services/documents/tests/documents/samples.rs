use farebox_contract::Currency;
use farebox_invoicing::{
    Address, Document, DocumentKind, Item, Number, Parties, Party, RideDetails, Subject, Tally, Tax,
};
use jiff::civil::date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

pub fn added(percent: u32) -> Tax {
    Tax { percent: percent.into(), added: true }
}

pub fn contained(percent: u32) -> Tax {
    Tax { percent: percent.into(), added: false }
}

pub fn details(id: &str) -> RideDetails {
    let started_at: Timestamp = "2026-11-02T08:00:00Z".parse().unwrap();
    let ended_at = started_at + SignedDuration::from_secs(20 * 60 + 5);
    RideDetails { rental_id: id.into(), started_at, ended_at, pricing_plan_id: "single".into() }
}

pub fn ride(id: &str, amount: i64, tax: Tax) -> Item {
    Item { subject: Subject::Ride(details(id)), amount, discount_percent: 0.into(), tax }
}

pub fn correction(id: &str, amount: i64, tax: Tax) -> Item {
    Item { subject: Subject::Correction(details(id)), ..ride(id, amount, tax) }
}

pub fn discounted(item: Item) -> Item {
    Item { discount_percent: 10.into(), ..item }
}

fn party(name: &str, street: &str) -> Party {
    let [street, postcode, city, country] = [street, "50667", "Köln", "DE"].map(|text| Some(text.into()));
    Party { name: Some(name.into()), address: Address { street, postcode, city, country }, ..Party::default() }
}

/// An invoice or, where the items come to less than nothing, a credit note.
pub fn document(items: Vec<Item>) -> Document {
    let amounts = Tally::of(&items).unwrap().amounts().unwrap();
    let kind = DocumentKind::of(&amounts);
    let seller = Party {
        vat_id: Some("DE123456789".into()),
        iban: Some("DE02 1203 0000 0000 2020 51".into()),
        ..party("Example Bikes GmbH", "Radweg 1")
    };
    Document {
        kind,
        number: Number::new("INV-", 7),
        issued_on: date(2026, 12, 4),
        due_on: if kind == DocumentKind::Invoice { Some(date(2026, 12, 18)) } else { None },
        period: Some("2026-11".parse().unwrap()),
        credits: None,
        reason: None,
        customer_id: "c-1".into(),
        parties: Parties { seller, buyer: party("Example Rider", "Ringstraße 2") },
        currency: Currency::EUR,
        zone: TimeZone::get("Europe/Berlin").unwrap(),
        items,
        amounts,
    }
}

/// It gives back a cent more tax than its own line bears, as the last of several credit notes can.
pub fn credit_note() -> Document {
    let mut note = document(vec![ride("r-1", -6833, added(20))]);
    note.amounts.rates[0].tax -= 1;
    note.amounts.tax -= 1;
    note.amounts.total -= 1;
    let credits = Some((Number::new("INV-", 3), date(2026, 12, 1)));
    Document { credits, reason: Some("Flat tyre, see #123#".into()), ..note }
}
