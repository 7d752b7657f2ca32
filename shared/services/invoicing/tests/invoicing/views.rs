use farebox_invoicing::views;
use farebox_platform::store::{Action, Condition, Record, Store};
use jiff::civil::date;
use serde_json::json;

use crate::office::{Office, Vary, charge, payment};

async fn rows(office: &Office) -> Vec<Record> {
    let mut rows = Vec::new();
    for view in views::names() {
        rows.extend(office.world.sqlite.scan("invoicing", &format!("{view}#"), None, 10_000).await.unwrap().records);
    }
    rows
}

async fn pay_everything(office: &Office, invoices: i64) {
    for n in 1..=invoices {
        office.send([payment(&format!("p{n}"), &format!("INV-{n:06}"), 100 - n % 2, "approved")]).await;
    }
}

#[tokio::test]
async fn views_rebuilt_during_writes_equal_views_built_from_the_start() {
    let kept = Office::new("").await;
    let rebuilt = Office::new("").await;
    for office in [&kept, &rebuilt] {
        office.send((1..=60).map(|n| charge(&format!("r{n}"), &format!("c{n}"), 100))).await;
        office.close("2026-11").await.unwrap();
    }
    pay_everything(&kept, 40).await;
    let deletes: Vec<_> =
        rows(&rebuilt).await.into_iter().map(|row| Action::Delete(row.key, Condition::Always)).collect();
    rebuilt.world.sqlite.commit(&deletes).await.unwrap();

    let (count, ()) = tokio::join!(rebuilt.invoicing.rebuild_views(None), pay_everything(&rebuilt, 40));
    assert_eq!(count, Ok(60));
    assert_eq!(rows(&rebuilt).await, rows(&kept).await);
}

#[tokio::test]
async fn receivables_are_grouped_by_age() {
    let office = Office::new("").await;
    office.send(["a", "b", "c"].map(|customer| charge(customer, customer, 100))).await;
    office.close("2026-11").await.unwrap();
    office.send([payment("1", "INV-000001", 100, "approved"), payment("2", "INV-000002", 130, "approved")]).await;
    for (today, age) in
        [(date(2026, 12, 19), "not yet due"), (date(2027, 1, 18), "1-30 days"), (date(2027, 1, 19), "31-60 days")]
    {
        let ageing = office.invoicing.ageing(today).await.unwrap();
        let ageing: Vec<_> = ageing.iter().map(|group| (group.age.as_str(), group.due)).collect();
        assert_eq!(ageing, [(age, 100), ("owed to customers", -30)]);
    }
}

#[tokio::test]
async fn revenue_is_summed_by_local_day_and_plan_less_credits() {
    let office = Office::new("timezone = 'America/Chicago'").await;
    let night = charge("night", "b", 70).ending("2026-11-03T05:00:00Z");
    office.send([charge("day", "a", 100), night, charge("e", "a", 5).with("pricingPlanId", "e-bike")]).await;
    office.close("2026-11").await.unwrap();
    office.credit("INV-000002", None).await;
    let revenue = office.invoicing.revenue().await.unwrap();
    let revenue: Vec<_> =
        revenue.iter().map(|it| format!("{} {} {} {}", it.day, it.pricing_plan_id, it.rides, it.amount)).collect();
    assert_eq!(revenue, ["2026-11-02 e-bike 1 5", "2026-11-02 standard 2 100"]);
}

#[tokio::test]
async fn a_months_report_opens_where_the_last_one_closed() {
    let office = Office::with_invoice("[invoicing]\ntax_percent = 25", &[1000, 500]).await;
    office.credit("INV-000001", Some(2)).await;
    office.send([payment("p", "INV-000001", 600, "approved")]).await;
    office.command("INV-000001", json!({"type": "writeOff", "reason": "gone"})).await;
    let report = async |month: &str| office.invoicing.report(month.parse().unwrap()).await.unwrap().remove(0);
    let november = report("2026-11").await;
    let december = report("2026-12").await;
    assert_eq!((november.invoiced.net, november.invoiced.tax, november.closing_receivables), (1200, 300, 1500));
    assert_eq!(
        (december.opening_receivables, december.credited.total, december.credited.rates[0].tax),
        (1500, -500, -100)
    );
    assert_eq!((december.payments, december.written_off, december.closing_receivables), (600, 400, 0));
}

#[tokio::test]
async fn revenue_follows_a_ride_to_the_day_and_plan_that_a_correction_gives_it() {
    let office = Office::new("").await;
    office.send([charge("r", "c", 19_080).ending("2026-11-21T08:20:00Z")]).await;
    office.close("2026-11").await.unwrap();
    let corrected = charge("r", "c", 0).revised(1, 360).ending("2026-11-20T08:20:00Z").with("pricingPlanId", "night");
    office.send([corrected]).await;
    office.close_december().await;
    let days = async || -> Vec<_> {
        let days = office.invoicing.revenue().await.unwrap();
        days.iter().map(|it| format!("{} {} {} {}", it.day, it.pricing_plan_id, it.rides, it.amount)).collect()
    };
    assert_eq!(days().await, ["2026-11-20 night 1 360"]);
    office.credit("INV-000001", None).await;
    assert_eq!(days().await, ["2026-11-20 night 1 0"]);
}
