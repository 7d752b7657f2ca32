//! No limit stops an invoice from being paid off or credited.

use farebox_invoicing::Status;
use farebox_platform::delivery::Outcome;

use crate::office::{Office, payment};

async fn report_many(office: &Office, status: &str) -> Vec<bool> {
    let reports = (0..=100).map(|n| payment(&format!("p{n:03}"), "INV-000001", 1, status));
    office.send(reports).await.iter().map(|outcome| matches!(outcome, Outcome::Done(_))).collect()
}

#[tokio::test]
async fn a_payment_counts_after_any_number_of_declines() {
    let office = Office::with_invoice("", &[500]).await;
    report_many(&office, "declined").await;
    office.send([payment("real", "INV-000001", 200, "approved")]).await;
    assert_eq!(office.documents().await[0].due, 300);
}

#[tokio::test]
async fn after_a_hundred_part_payments_one_can_be_reversed_and_the_rest_paid() {
    let office = Office::with_invoice("", &[500]).await;
    assert_eq!(report_many(&office, "approved").await, [vec![true; 100], vec![false]].concat());
    office.send([payment("p007", "INV-000001", 1, "reversed")]).await;
    office.send([payment("rest", "INV-000001", 401, "approved")]).await;
    let invoice = &office.documents().await[0];
    assert_eq!((invoice.due, invoice.status), (0, Status::Paid));
}

#[tokio::test]
async fn after_fifty_line_credits_the_rest_can_be_credited() {
    let office = Office::with_invoice("", &[100; 60]).await;
    for line in 1..=50 {
        office.credit("INV-000001", Some(line)).await;
    }
    assert!(office.credit("INV-000001", Some(51)).await.reason.unwrap().contains("credit the rest"));
    office.credit("INV-000001", None).await;
    assert_eq!(office.totals().await.last(), Some(&-1000));
    assert_eq!(office.documents().await[0].due, 0);
}
