//! tests/einvoice holds the program's documents to the official rules. These pin what those rules leave open.

use farebox_documents::{Format, ubl};
use farebox_invoicing::{Document, Number, Party, Tax};
use farebox_platform::Error;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::samples::*;

/// The content of each element of this name.
fn all<'a>(xml: &'a str, name: &str) -> Vec<&'a str> {
    let start = format!("<{name}");
    let end = format!("</{name}>");
    let elements = xml.split(&start).skip(1).filter(|rest| rest.starts_with([' ', '>']));
    elements.map(|rest| rest.split_once('>').unwrap().1.split(&end).next().unwrap()).collect()
}

fn cents(xml: &str, name: &str) -> i64 {
    all(xml, name)[0].replace('.', "").parse().unwrap()
}

fn refusal(document: &Document) -> String {
    match ubl(document) {
        Err(Error::Refused(why)) => why.message,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn lines_that_contain_tax_add_up_to_the_net_amount() {
    let xml = ubl(&document(vec![ride("r", 50, contained(20)); 3])).unwrap();
    assert_eq!(all(&xml, "cbc:LineExtensionAmount"), ["1.25", "0.42", "0.41", "0.42"]);
    assert_eq!(all(&xml, "cbc:PayableAmount"), ["1.50"]);
    assert!(all(&xml, "cac:AllowanceCharge").is_empty());
}

#[test]
fn the_discount_is_an_allowance_without_tax_for_each_rate() {
    let items = [ride("r-1", 1070, contained(7)), ride("r-2", 2000, added(19))];
    let xml = ubl(&document(items.map(discounted).into())).unwrap();
    assert_eq!(all(&xml, "cbc:Amount"), ["1.00", "2.00"]);
    assert_eq!(all(&xml, "cbc:AllowanceChargeReason"), ["Loyalty discount"; 2]);
}

#[test]
fn a_credit_note_states_the_amounts_it_is_given_as_positive() {
    let xml = ubl(&credit_note()).unwrap();
    assert_eq!(all(&xml, "cbc:CreditNoteTypeCode"), ["381"]);
    assert_eq!((cents(&xml, "cbc:TaxAmount"), cents(&xml, "cbc:PayableAmount")), (1368, 8201));
    assert_eq!(all(all(&xml, "cac:BillingReference")[0], "cbc:ID"), ["INV-000003"]);
}

#[test]
fn a_ride_is_described_in_local_time() {
    let xml = ubl(&document(vec![ride("r-1", 100, added(19))])).unwrap();
    let times = "2026-11-02T09:00:00+01:00 to 2026-11-02T09:20:05+01:00 (0:20:05), plan single";
    assert_eq!(all(&xml, "cbc:Description"), [times]);
}

#[test]
fn text_stays_text() {
    let xml = ubl(&document(vec![ride("</cbc:Name>&\r\0\u{FFFF}é", 100, added(19))])).unwrap();
    assert_eq!(all(&xml, "cbc:Name"), ["Ride &lt;/cbc:Name&gt;&amp;&#13;\u{FFFD}\u{FFFD}é"]);
}

#[test]
fn everything_that_is_missing_is_named_at_once() {
    let mut invoice = document(vec![ride("r-1", 100, added(19))]);
    invoice.parties.seller = Party::default();
    invoice.parties.buyer = Party::default();
    let why = refusal(&invoice);
    assert!(why.contains("the seller's name, country, vat_id (add to [seller]"), "{why}");
    assert!(why.contains("the name, country of customer \"c-1\" (add to their contact data)"), "{why}");
}

#[test]
fn a_seller_without_a_vat_id_needs_a_company_id() {
    let mut invoice = document(vec![ride("r-1", 100, added(0))]);
    for (vat_id, need) in [(None, "vat_id or company_id"), (Some("12-345".into()), "starts with no country code")] {
        invoice.parties.seller.vat_id = vat_id;
        assert!(refusal(&invoice).contains(need));
    }
    invoice.parties.seller.company_id = Some("HRB 1".into());
    assert!(ubl(&invoice).is_ok());
}

#[test]
fn a_third_decimal_is_refused_and_never_rounded() {
    let dinars = |amount| Document { currency: "KWD".parse().unwrap(), ..document(vec![ride("r", amount, added(0))]) };
    assert_eq!(all(&ubl(&dinars(1250)).unwrap(), "cbc:PayableAmount"), ["1.25"]);
    assert!(refusal(&dinars(1255)).contains("allows two decimals, and it would have to state 1.255 KWD"));
}

#[test]
fn tax_that_is_a_whole_yen_off_is_refused() {
    let note = Document { currency: "JPY".parse().unwrap(), ..credit_note() };
    assert!(refusal(&note).contains("tax of 1368 JPY is too far from 20% of 6833 JPY"));
}

#[test]
fn a_slash_in_a_number_makes_no_folder() {
    let note = Document { number: Number::new("2026/A_", 7), ..credit_note() };
    assert_eq!(Format::ALL.map(|format| format.file_name(&note)), ["2026-A_000007.pdf", "2026-A_000007.xml"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 200, failure_persistence: None, ..Config::default() })]

    #[test]
    fn lines_less_allowances_give_each_rate_its_taxable_amount(
        lines in prop::collection::vec((-900_i64..1000, prop::sample::select(&[0, 7, 19]), any::<[bool; 2]>()), 1..12),
    ) {
        let items = lines.iter().map(|&(amount, percent, [added, is_discounted])| {
            let item = ride("r", amount, Tax { percent: percent.into(), added });
            if is_discounted { discounted(item) } else { item }
        });
        let document = document(items.collect());
let xml = ubl(&document).unwrap();
let sign =  if document.amounts.total < 0 { -1 } else { 1 };
        for rate in &document.amounts.rates {
            let at_this_rate = |group: &&str| all(group, "cbc:Percent") == [rate.percent.to_string()];
            let lines = [all(&xml, "cac:InvoiceLine"), all(&xml, "cac:CreditNoteLine")].concat();
            let lines = lines.into_iter().filter(at_this_rate).map(|line| cents(line, "cbc:LineExtensionAmount"));
            let changes = all(&xml, "cac:AllowanceCharge").into_iter().filter(at_this_rate).map(|change| {
                cents(change, "cbc:Amount") * if all(change, "cbc:ChargeIndicator") == ["true"] { 1 } else { -1 }
            });
            prop_assert_eq!(lines.chain(changes).sum::<i64>(), sign * rate.net);
        }
        prop_assert_eq!(cents(&xml, "cbc:PayableAmount"), sign * document.amounts.total);
        prop_assert!(!xml.contains("Rounding"));
    }
}

#[test]
fn kosovo_has_the_code_that_the_standard_lists() {
    let mut document = document(vec![ride("r", 50, contained(20))]);
    document.parties.buyer.address.country = Some("XK".into());
    assert_eq!(all(&ubl(&document).unwrap(), "cbc:IdentificationCode")[1], "1A");
}
