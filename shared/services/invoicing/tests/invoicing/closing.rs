use farebox_invoicing::{CloseMode, Handled, Invoicing, Usage};
use farebox_platform::Platform;
use farebox_platform::delivery::Outcome;
use farebox_platform::settings::Policy;
use farebox_testkit::{Mishap, World, utc};

use crate::office::{Office, Vary, charge};

const CUSTOMERS: i64 = 150;

/// More customers than one commit can take.
async fn busy_office() -> Office {
    let office = Office::new("").await;
    office.send((1..=CUSTOMERS).map(|n| charge(&format!("r{n}"), &format!("c{n:03}"), n))).await;
    office
}

fn one_invoice_each() -> Vec<i64> {
    (1..=CUSTOMERS).collect()
}

async fn refusal(office: &Office, month: &str) -> String {
    let refusal = office.close(month).await.unwrap_err().to_string();
    assert_eq!(office.invoicing.closed_and_closing().await.unwrap(), (None, None));
    refusal
}

#[tokio::test]
async fn a_close_run_twice_issues_once() {
    let office = busy_office().await;
    assert_eq!(office.close("2026-11").await.unwrap().issued, 150);
    let again = office.close("2026-11").await.unwrap();
    assert_eq!((again.issued, again.already_closed), (0, true));
    assert_eq!(office.totals().await, one_invoice_each());
}

#[tokio::test]
async fn two_closes_at_once_share_the_work() {
    let office = busy_office().await;
    let (one, other) = tokio::join!(office.close("2026-11"), office.close("2026-11"));
    assert_eq!(one.unwrap().issued + other.unwrap().issued, 150);
    assert_eq!(office.totals().await, one_invoice_each());
}

#[tokio::test]
async fn a_close_killed_at_any_commit_is_completed_by_the_next() {
    for mishap in [Mishap::Throttled, Mishap::AnswerLost] {
        for healthy_commits in 0.. {
            let office = busy_office().await;
            office.world.store.script(std::iter::repeat_n(Mishap::None, healthy_commits).chain([mishap]));
            if office.close("2026-11").await.is_ok() {
                assert!(healthy_commits > 10, "the close should take many commits");
                break;
            }
            office.close("2026-11").await.unwrap();
            assert_eq!(office.totals().await, one_invoice_each(), "{mishap:?} after {healthy_commits}");
        }
    }
}

#[tokio::test]
async fn a_close_that_is_resumed_keeps_the_settings_it_began_with() {
    let office = busy_office().await;
    office.world.store.script([Mishap::None; 5].into_iter().chain([Mishap::Throttled]));
    assert!(office.close("2026-11").await.is_err());
    office.world.configure("[invoicing]\ntax_percent = 50", &[]).await;
    office.travel_to("2027-01-05T12:00:00Z");
    assert!(office.close("2026-12").await.unwrap_err().to_string().contains("close 2026-11"));
    assert!(office.close("2026-11").await.unwrap().finished);
    assert!(office.documents().await.iter().all(|invoice| invoice.tax == 0));
}

#[tokio::test]
async fn rides_that_arrive_during_a_close_are_each_invoiced_once() {
    let office = busy_office().await;
    let arrivals = async {
        for n in 1..=CUSTOMERS {
            office.send([charge(&format!("during{n}"), &format!("c{:03}", n * 7 % CUSTOMERS + 1), 1000)]).await;
        }
    };
    let (closed, ()) = tokio::join!(office.close("2026-11"), arrivals);
    let november = closed.unwrap().rides;
    let december = office.close_december().await.rides;
    assert!(november > CUSTOMERS && december > 0, "some should make this close and some the next");
    assert_eq!(november + december, 2 * CUSTOMERS);
    assert_eq!(office.totals().await.iter().sum::<i64>(), one_invoice_each().iter().sum::<i64>() + 1000 * CUSTOMERS);
}

#[tokio::test]
async fn a_close_names_the_seller_details_that_its_documents_will_need() {
    let report = busy_office().await.close("2026-11").await.unwrap();
    assert_eq!(report.missing_seller_details, ["name", "street", "postcode", "city", "country"]);
}

#[tokio::test]
async fn a_month_ends_at_midnight_in_the_operators_zone() {
    let cases = [
        ("Pacific/Auckland", "2026-11", "2026-11-30T10:59:59Z", "2026-11-30T11:00:00Z"),
        // Summer time ended during October, and begins on the last day of March 2024.
        ("Europe/Berlin", "2026-10", "2026-10-31T22:59:59Z", "2026-10-31T23:00:00Z"),
        ("Europe/Berlin", "2024-03", "2024-03-31T21:59:59Z", "2024-03-31T22:00:00Z"),
    ];
    for (zone, month, last_second, midnight) in cases {
        let office = Office::new(&format!("timezone = {zone:?}")).await;
        office.send([charge("in", "c", 1).ending(last_second), charge("out", "c", 10).ending(midnight)]).await;
        office.travel_to(last_second);
        assert!(refusal(&office, month).await.contains("has not ended"));
        office.travel_to(midnight);
        office.close(month).await.unwrap();
        assert_eq!(office.totals().await, [1], "{zone} {month}");
    }
}

#[tokio::test]
async fn months_close_in_order_unless_the_earlier_ones_are_history() {
    let office = Office::new("").await;
    office.send([charge("old", "c", 100).ending("2026-10-10T10:00:00Z"), charge("new", "c", 200)]).await;
    assert!(refusal(&office, "2026-11").await.starts_with("2026-10 has rides"));
    office.world.configure("[invoicing]\nfrom = '2026-11'\n[loyalty]\nafter_rides = 1\npercent = 10", &[]).await;
    office.close("2026-11").await.unwrap();
    assert_eq!(office.totals().await, [180], "history counts for loyalty and is not invoiced");
}

#[tokio::test]
async fn a_seller_or_a_taxable_plan_needs_a_tax_rate() {
    for (settings, taxable) in [("[seller]\nname = 'Example Bikes'", false), ("", true)] {
        let office = Office::new(settings).await;
        office.send([charge("r", "c", 100).with("taxable", taxable)]).await;
        assert!(refusal(&office, "2026-11").await.contains("set tax_percent"));
    }
}

#[tokio::test]
async fn tax_is_added_or_contained_as_the_plan_says() {
    let office = Office::new("[invoicing]\ntax_percent = 19").await;
    office.send([charge("a", "added", 1000).with("taxable", true), charge("b", "contained", 1190)]).await;
    office.close("2026-11").await.unwrap();
    let amounts: Vec<_> = office.documents().await.iter().map(|it| (it.net, it.tax, it.total)).collect();
    assert_eq!(amounts, [(1000, 190, 1190); 2]);
}

#[tokio::test]
async fn loyalty_ranks_by_end_and_is_rounded_once() {
    let office = Office::new("[loyalty]\nafter_rides = 1\npercent = 10").await;
    let first = charge("z", "c", 1000).ending("2026-11-01T10:00:00Z");
    office.send([charge("a", "c", 5), charge("b", "c", 5), charge("c", "c", 5), first]).await;
    office.close("2026-11").await.unwrap();
    office.send([charge("d", "c", 100).ending("2026-12-01T10:00:00Z")]).await;
    office.close_december().await;
    assert_eq!(office.totals().await, [1015 - 2, 90]);
}

#[tokio::test]
async fn usage_that_totals_zero_needs_no_invoice_and_each_currency_has_its_own() {
    let office = Office::new("[invoicing]\nnumber_prefix = '2026/'\nfirst_number = 41\ndue_days = 10").await;
    office
        .send([
            charge("a", "free", 0),
            charge("b", "tourist", 100),
            charge("c", "tourist", 300).with("currency", "JPY"),
        ])
        .await;
    office.close("2026-11").await.unwrap();
    let shown = |it: &farebox_invoicing::Summary| {
        format!("{} {} {}", it.number.clone().unwrap(), it.currency, it.due_date.unwrap())
    };
    let invoices: Vec<_> = office.documents().await.iter().map(shown).collect();
    assert_eq!(invoices, ["2026/000041 EUR 2026-12-15", "2026/000042 JPY 2026-12-15"]);
}

#[tokio::test]
async fn a_month_with_no_rides_stays_open() {
    let office = Office::new("").await;
    assert_eq!(office.close("2026-11").await.unwrap().issued, 0);
    office.send([charge("r", "c", 100)]).await;
    assert_eq!(office.close("2026-11").await.unwrap().issued, 1);
}

#[tokio::test]
async fn a_charge_delivered_again_after_the_close_is_not_billed_again() {
    let office = Office::with_invoice("", &[100]).await;
    assert_eq!(office.send([charge("r0", "c", 100)]).await, [Outcome::Done(Handled::Duplicate)]);
    assert_eq!(office.close_december().await.issued, 0);
}

#[tokio::test]
async fn one_customer_can_have_twenty_thousand_rides() {
    let office = Office::new("").await;
    office.send((0..20_000).map(|n| charge(&format!("r{n}"), "fleet", 50))).await;
    office.close("2026-11").await.unwrap();
    let document = office.invoicing.document("INV-000001").await.unwrap();
    assert_eq!((document.items.len(), document.amounts.total), (20_000, 1_000_000));
}

#[tokio::test]
async fn only_an_operator_closes_a_stack_with_a_customer_too_large_for_a_function() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    // On SQLite's own limit, booking so many takes one commit.
    let invoicing = Invoicing::new(Platform { store: world.sqlite.clone(), ..world.platform.clone() });
    let usage: Usage = serde_json::from_value(charge("r", "fleet", 50)["data"].take()).unwrap();
    let charges = (0..=world.platform.runtime.max_lines_in_memory.unwrap())
        .map(|n| Usage { rental_id: n.to_string(), ..usage.clone() });
    invoicing.book_all(charges.collect()).await.unwrap();
    let month = "2026-11".parse().unwrap();
    let scheduled = CloseMode::Until(utc("2027-01-01T00:00:00Z"));
    let refusal = invoicing.close(month, scheduled).await.unwrap_err().to_string();
    assert!(refusal.contains("\"fleet\" has 30001 lines") && refusal.contains("close 2026-11"), "{refusal}");
    // Nor does the schedule take over from an operator who was interrupted.
    world.store.script([Mishap::None, Mishap::Throttled]);
    assert!(Invoicing::new(world.platform.clone()).close(month, CloseMode::Whole).await.is_err());
    assert_eq!(invoicing.closed_and_closing().await.unwrap(), (None, Some(month)));
    assert_eq!(invoicing.close(month, scheduled).await.unwrap_err().to_string(), refusal);
    assert_eq!(invoicing.close(month, CloseMode::Whole).await.unwrap().issued, 1);
}

#[tokio::test]
async fn a_scheduled_close_that_is_overtaken_keeps_its_deadline() {
    let office = busy_office().await;
    office.world.store.script([Mishap::None, Mishap::Contended]);
    let scheduled = CloseMode::Until(utc("2026-12-01T00:00:00Z"));
    let report = office.invoicing.close("2026-11".parse().unwrap(), scheduled).await.unwrap();
    assert_eq!((report.finished, report.issued), (false, 0));
}

#[tokio::test]
async fn a_month_of_free_rides_stays_open_for_a_paid_one() {
    let office = Office::with_invoice("", &[0]).await;
    office.send([charge("paid", "other", 300)]).await;
    assert_eq!(office.close("2026-11").await.unwrap().issued, 1);
    assert_eq!(office.invoicing.report("2026-11".parse().unwrap()).await.unwrap()[0].invoiced.total, 300);
}

#[tokio::test]
async fn a_month_whose_rides_were_waived_does_not_hold_up_the_next() {
    let office = Office::new("").await;
    office.send([charge("waived", "c", 500)]).await;
    office.send([charge("waived", "c", 0).revised(1, 0), charge("r", "c", 70).ending("2026-12-02T10:00:00Z")]).await;
    assert_eq!(office.close("2026-11").await.unwrap().issued, 0);
    assert_eq!(office.invoicing.closed_and_closing().await, Ok((None, None)));
    assert_eq!(office.close_december().await.rides, 2);
    assert_eq!(office.totals().await, [70]);
}
