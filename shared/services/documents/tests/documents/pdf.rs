use farebox_documents::pdf;
use farebox_invoicing::{Document, Item, Party, Subject};
use farebox_platform::Error;

use crate::samples::*;

/// The text of each page, as an independent reader finds it.
fn pages(document: &Document) -> Vec<String> {
    let file = lopdf::Document::load_mem(&pdf(document).unwrap()).unwrap();
    let text = |page| file.extract_text(&[page]).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    file.get_pages().into_keys().map(text).collect()
}

#[track_caller]
fn assert_says(document: &Document, phrases: &[&str]) {
    let text = pages(document).join(" ");
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in {text:?}");
    }
}

#[test]
fn an_invoice_shows_rides_in_local_time_and_how_to_pay() {
    assert_says(
        &document(vec![ride("r-1", 100, added(19)), discounted(ride("r-2", 200, added(19)))]),
        &[
            "Example Bikes GmbH Radweg 1 50667 Köln, DE VAT id DE123456789 Invoice INV-000007",
            "Issued to Example Rider Ringstraße 2",
            "3.33 EUR due by 18 December 2026",
            "IBAN DE02 1203 0000 0000 2020 51, with the reference INV-000007",
            "1 Ride r-1 02 Nov 2026, 09:00 09:20 0:20:05 1.00 2 Ride r-2 02 Nov 2026, 09:00 09:20 0:20:05 10% 2.00",
            "Subtotal 3.00 Loyalty discount -0.20 VAT 19% added 0.53 Total 3.33 EUR",
        ],
    );
}

#[test]
fn contained_tax_is_stated_and_not_added() {
    let invoice = document(vec![ride("r-1", 119, contained(19))]);
    assert_says(&invoice, &["Total 1.19 EUR VAT in this total Net VAT 19% 1.00 0.19"]);
    assert!(!pages(&invoice)[0].contains("Subtotal"));
    assert_says(&document(vec![ride("r-1", 119, contained(0))]), &["Total 1.19 EUR No tax is charged."]);
}

#[test]
fn with_several_rates_each_line_names_its_own() {
    assert_says(
        &document(vec![correction("r-1", -107, contained(7)), ride("r-2", 200, added(19))]),
        &["Correction of ride r-1 VAT 7% is included", "Ride r-2 VAT 19% is added", "7% -1.00 -0.07 19% 2.00 0.38"],
    );
}

#[test]
fn a_credit_note_states_the_amounts_it_is_given() {
    assert_says(
        &credit_note(),
        &[
            "Credit note INV-000007",
            "82.01 EUR in your favour This credits invoice INV-000003 of 1 December 2026. Reason: Flat tyre",
            "Subtotal -68.33 VAT 20% added -13.68 Total -82.01 EUR",
        ],
    );
}

#[test]
fn every_page_has_headings_and_a_number_and_no_ride_is_lost() {
    let pages = pages(&document((1..=200).map(|n| ride(&format!("r-{n}"), 50, contained(19))).collect()));
    assert!(pages.len() > 3);
    for (page, number) in pages.iter().zip(1..) {
        assert!(page.ends_with(&format!("Page {number} of {}", pages.len())), "{page}");
        assert!(page.contains("No. Description Start End Duration Amount, EUR"), "{page}");
    }
    let text = pages.join(" ");
    assert!((1..=200).all(|n| text.matches(&format!(" {n} Ride r-{n} ")).count() == 1));
}

#[test]
fn names_keep_their_letters_and_others_do_not_fail_the_document() {
    let mut invoice = document(vec![ride("(r)\\\n1", 100, added(19))]);
    invoice.parties.buyer.name = Some("Zoe\u{308} Łukasz Nguyễn Ελένη Їжак 李\0".into());
    assert_says(&invoice, &["Zoë Łukasz Nguyễn Ελένη Їжак \u{FFFD}\u{FFFD}", "Ride (r)\\ 1"]);
}

#[test]
fn long_text_wraps_and_loses_nothing() {
    let id = "W".repeat(128);
    let words = "lost bike ".repeat(25);
    let fee = Item { subject: Subject::Text(words.clone()), ..ride("", 25_000, added(19)) };
    let text = pages(&document(vec![ride(&id, 100, added(19)), fee])).join(" ");
    assert!(!text.contains(&id) && text.replace(' ', "").contains(&id));
    assert!(text.contains(&words));
}

#[test]
fn text_that_is_taller_than_a_page_is_cut() {
    let mut invoice = document(vec![ride("r-1", 100, added(19))]);
    invoice.parties.seller.email = Some("W".repeat(3000));
    assert_says(&invoice, &["WWW … Invoice INV-000007"]);
}

#[test]
fn a_buyer_without_contact_data_goes_by_id() {
    let mut invoice = document(vec![ride("r-1", 100, added(19))]);
    invoice.parties.buyer = Party::default();
    assert_says(&invoice, &["Issued to Customer c-1 Issued"]);
}

#[test]
fn missing_seller_details_are_named() {
    let mut invoice = document(vec![ride("r-1", 100, added(19))]);
    invoice.parties.seller.name = None;
    invoice.parties.seller.address.city = None;
    let Err(Error::Refused(why)) = pdf(&invoice) else { panic!("not refused") };
    let why = why.message;
    assert!(why.starts_with("the PDF of INV-000007 needs the seller's name, city (add to [seller]"), "{why}");
}

#[test]
fn the_same_document_gives_the_same_few_bytes() {
    let first = pdf(&credit_note()).unwrap();
    pdf(&document(vec![ride("другой", 1, added(7))])).unwrap();
    assert_eq!(first, pdf(&credit_note()).unwrap());
    assert!(first.len() < 20_000, "the fonts are not subset: {} bytes", first.len());
}
