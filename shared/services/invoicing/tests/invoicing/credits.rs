//! A credit follows its ride through changes of tax, month and currency.

use serde_json::Value;

use crate::office::{Office, Vary, charge};

const TAX: &str = "[invoicing]\ntax_percent = 19";

fn ride(cents: i64, taxable: bool) -> Value {
    charge("r", "c", cents).with("taxable", taxable)
}

async fn invoiced(ride: Value) -> Office {
    let office = Office::new(TAX).await;
    office.send([ride]).await;
    office.close("2026-11").await.unwrap();
    office
}

/// Each document's total and tax.
async fn amounts(office: &Office) -> Vec<(i64, i64)> {
    office.documents().await.iter().map(|summary| (summary.total, summary.tax)).collect()
}

#[tokio::test]
async fn a_ride_that_no_longer_has_tax_on_top_is_credited_without_it() {
    let office = invoiced(ride(10_000, true)).await;
    office.send([ride(0, false).revised(1, 10_000)]).await;
    office.close_december().await;
    office.credit("INV-000001", None).await;
    assert_eq!(amounts(&office).await, [(11_900, 1900), (-1900, -303), (-10_000, -1597)]);
}

#[tokio::test]
async fn a_ride_that_now_has_tax_on_top_is_credited_with_it() {
    let office = invoiced(ride(10_000, false)).await;
    office.send([ride(0, true).revised(1, 10_000)]).await;
    office.close_december().await;
    office.credit("INV-000001", None).await;
    assert_eq!(amounts(&office).await, [(10_000, 1597), (1900, 303), (-11_900, -1900)]);
}

#[tokio::test]
async fn a_net_price_that_was_restated_as_gross_is_credited_whole() {
    let office = invoiced(ride(10_000, true)).await;
    office.send([ride(0, false).revised(1, 11_900), charge("other", "d", 119)]).await;
    office.close_december().await;
    office.credit("INV-000001", None).await;
    assert_eq!(amounts(&office).await, [(11_900, 1900), (119, 19), (-11_900, -1900)]);
}

#[tokio::test]
async fn a_ride_that_moved_to_a_month_with_another_rate_is_credited_at_that_rate() {
    let office = invoiced(ride(10_000, true)).await;
    office.world.configure("[invoicing]\ntax_percent = 7", &[]).await;
    office.send([ride(0, true).revised(1, 10_000).ending("2026-12-01T00:10:00Z")]).await;
    office.close_december().await;
    office.credit("INV-000001", None).await;
    assert_eq!(amounts(&office).await, [(11_900, 1900), (-1200, -1200), (-10_700, -700)]);
}

#[tokio::test]
async fn a_credited_ride_stays_at_zero_in_any_currency_tax_and_month() {
    let changes = [
        ride(0, false).revised(1, 11_900),
        ride(0, true).revised(1, 16_000).with("currency", "JPY"),
        ride(0, true).revised(1, 16_000).with("currency", "JPY").ending("2027-01-02T10:00:00Z"),
    ];
    for change in changes {
        let office = invoiced(ride(10_000, true)).await;
        office.credit("INV-000001", None).await;
        // The other customer's ride makes December close.
        office.send([change.clone(), charge("other", "d", 119)]).await;
        office.close_december().await;
        office.close_january().await;
        assert_eq!(amounts(&office).await, [(11_900, 1900), (-11_900, -1900), (119, 19)], "{change}");
    }
}

#[tokio::test]
async fn a_credited_ride_that_moves_at_a_lower_price_is_billed_only_above_its_credit() {
    for moved in [ride(0, false), ride(0, true).ending("2026-12-01T00:10:00Z")] {
        for (price, billed) in [(10_000, None), (10_100, Some(100))] {
            let office = invoiced(ride(10_000, true)).await;
            office.credit("INV-000001", None).await;
            office.send([moved.clone().revised(1, 1000), charge("other", "d", 119)]).await;
            office.close_december().await;
            office.send([moved.clone().revised(2, price)]).await;
            office.close_january().await;
            let is_taxable = moved["data"]["taxable"] == true;
            let rise = billed.map(|cents| if is_taxable { cents * 119 / 100 } else { cents });
            let expected: Vec<_> = [11_900, -11_900, 119].into_iter().chain(rise).collect();
            assert_eq!(office.totals().await, expected, "{moved} at {price}");
        }
    }
}

#[tokio::test]
async fn a_part_that_was_credited_moves_along_as_a_share() {
    let office = invoiced(ride(300, false)).await;
    office.send([ride(0, false).revised(1, 400)]).await;
    office.close_december().await;
    office.credit("INV-000001", None).await;
    office.send([ride(0, false).revised(2, 8000).with("currency", "JPY")]).await;
    office.close_january().await;
    assert_eq!(office.totals().await, [300, 100, -300, -100, 2000]);
}

#[tokio::test]
async fn a_credit_names_the_currency_in_which_its_ride_is_billed_now() {
    let office = invoiced(ride(100, false)).await;
    office.send([ride(0, false).revised(1, 120).with("currency", "USD")]).await;
    office.close_december().await;
    assert!(office.credit("INV-000001", None).await.reason.unwrap().contains("now billed in USD"));
    office.credit("INV-000003", None).await;
    assert_eq!(office.totals().await, [100, -100, 120, -120]);
}

#[tokio::test]
async fn refunds_that_each_round_up_give_back_no_more_tax_than_was_billed() {
    // 10 cents contain 1.6 of tax, and three such rides 4.8.
    let office = Office::with_invoice(TAX, &[10, 10, 10, 1]).await;
    office.credit("INV-000001", Some(1)).await;
    office.send([charge("r1", "c", 0).revised(1, 0)]).await;
    office.close_december().await;
    office.send([charge("r2", "c", 0).revised(1, 0)]).await;
    office.close_january().await;
    assert_eq!(amounts(&office).await, [(31, 5), (-10, -2), (-10, -2), (-10, -1)]);
}
