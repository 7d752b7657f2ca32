//! Late rides, adjustments and credit notes.

use farebox_contract::CommandStatus;
use farebox_invoicing::{DocumentKind, Status};

use crate::office::{Office, Vary, charge};

#[tokio::test]
async fn a_late_ride_goes_on_the_next_invoice_at_its_own_months_rate() {
    let office = Office::with_invoice("[invoicing]\ntax_percent = 10", &[110]).await;
    office.world.configure("[invoicing]\ntax_percent = 20", &[]).await;
    office.send([charge("late", "c", 1100), charge("december", "c", 600).ending("2026-12-02T10:00:00Z")]).await;
    assert_eq!(office.close("2026-11").await.unwrap().late_lines, 1);
    office.close_december().await;
    let rates = office.invoicing.document("INV-000002").await.unwrap().amounts.rates;
    let rates: Vec<_> = rates.iter().map(|rate| (rate.percent.to_string(), rate.net, rate.tax)).collect();
    assert_eq!(rates, [("10".into(), 1000, 100), ("20".into(), 500, 100)]);
}

#[tokio::test]
async fn an_adjustment_may_arrive_before_its_charge() {
    let office = Office::new("").await;
    for event in [charge("r", "c", 0).revised(2, 30), charge("r", "c", 500), charge("r", "c", 0).revised(1, 70)] {
        office.send([event]).await;
    }
    office.close("2026-11").await.unwrap();
    assert_eq!(office.totals().await, [30]);
}

#[tokio::test]
async fn an_adjustment_after_the_close_gives_a_credit_note_with_the_rides_discount() {
    let office = Office::with_invoice("[loyalty]\nafter_rides = 1\npercent = 10", &[100, 1000]).await;
    office.world.configure("", &[]).await;
    office.send([charge("r1", "c", 0).revised(1, 0)]).await;
    assert_eq!(office.close_december().await.credit_notes, 1);
    assert_eq!(office.totals().await, [1000, -900]);
    assert_eq!(office.documents().await[1].kind, DocumentKind::CreditNote);
    assert_eq!(office.published_types().await, ["InvoiceIssued", "CreditNoteIssued"]);
}

#[tokio::test]
async fn a_ride_that_was_free_and_is_adjusted_upwards_keeps_its_rank() {
    let office = Office::with_invoice("[loyalty]\nafter_rides = 1\npercent = 50", &[0, 0, 20]).await;
    office.send([charge("r0", "c", 0).revised(1, 1000), charge("r1", "c", 0).revised(1, 100)]).await;
    office.close_december().await;
    assert_eq!(office.totals().await, [10, 1050]);
}

#[tokio::test]
async fn a_ride_moves_to_its_true_customer_and_currency() {
    let office = Office::with_invoice("", &[100]).await;
    office.send([charge("r0", "true", 0).revised(1, 300).with("currency", "USD")]).await;
    office.close_december().await;
    let shown = |it: &farebox_invoicing::Summary| format!("{} {} {}", it.customer_id, it.total, it.currency);
    assert_eq!(
        office.documents().await.iter().map(shown).collect::<Vec<_>>(),
        ["c 100 EUR", "c -100 EUR", "true 300 USD"]
    );
}

#[tokio::test]
async fn a_new_time_zone_moves_no_ride() {
    let office = Office::new("").await;
    let ride = charge("r", "c", 100).ending("2026-11-30T23:30:00Z");
    office.send([ride.clone()]).await;
    office.world.configure("timezone = 'Europe/Berlin'", &[]).await;
    office.send([ride.revised(1, 70)]).await;
    office.close("2026-11").await.unwrap();
    assert_eq!(office.totals().await, [70]);
}

#[tokio::test]
async fn four_credit_notes_add_up_to_their_invoice() {
    let office = Office::new("[invoicing]\ntax_percent = 20").await;
    let lines = [6833, 6833, 5750, 8500].into_iter().enumerate();
    office.send(lines.map(|(n, cents)| charge(&format!("r{n}"), "c", cents).with("taxable", true))).await;
    office.close("2026-11").await.unwrap();
    for line in 1..=4 {
        office.credit("INV-000001", Some(line)).await;
    }
    assert_eq!(office.totals().await, [33499, -8200, -8199, -6900, -10200]);
    let invoice = &office.documents().await[0];
    assert_eq!((invoice.due, invoice.status), (0, Status::Credited));
}

#[tokio::test]
async fn a_line_is_credited_once_and_a_whole_credit_takes_the_rest() {
    let office = Office::with_invoice("", &[100, 200]).await;
    let mut statuses = Vec::new();
    for line in [Some(1), Some(1), Some(3), None, None] {
        statuses.push(office.credit("INV-000001", line).await.status == CommandStatus::Accepted);
    }
    assert_eq!(statuses, [true, false, false, true, false]);
    assert!(office.credit("INV-000002", None).await.reason.unwrap().contains("credit note"));
    assert_eq!(office.totals().await, [300, -100, -200]);
}

#[tokio::test]
async fn an_adjustment_does_not_return_what_a_credit_has() {
    let office = Office::with_invoice("", &[500]).await;
    office.credit("INV-000001", None).await;
    office.send([charge("r0", "c", 0).revised(1, 100)]).await;
    office.close_december().await;
    assert_eq!(office.totals().await, [500, -500]);
}

#[tokio::test]
async fn a_credit_does_not_return_what_an_adjustment_has() {
    let office = Office::with_invoice("", &[500]).await;
    office.send([charge("r0", "c", 0).revised(1, 100)]).await;
    office.close_december().await;
    office.credit("INV-000001", None).await;
    assert_eq!(office.totals().await, [500, -400, -100]);
}

#[tokio::test]
async fn a_credited_ride_that_moves_to_another_month_is_not_billed_anew() {
    let office = Office::with_invoice("", &[500]).await;
    office.credit("INV-000001", None).await;
    office.send([charge("r0", "c", 0).revised(1, 500).ending("2026-12-01T00:10:00Z")]).await;
    office.close_december().await;
    assert_eq!(office.totals().await, [500, -500]);
}

#[tokio::test]
async fn a_credit_during_a_close_cannot_double_a_refund() {
    for head_start in 0..25 {
        let office = Office::with_invoice("", &[500]).await;
        office.send([charge("r0", "c", 0).revised(1, 0)]).await;
        let mut close = Box::pin(futures::future::maybe_done(office.close_december()));
        for _ in 0..head_start {
            _ = futures::poll!(&mut close);
        }
        tokio::join!(close, office.credit("INV-000001", None));
        assert_eq!(office.totals().await, [500, -500], "after {head_start} steps");
    }
}

#[tokio::test]
async fn undoing_an_adjustment_of_a_credited_ride_in_a_later_month_bills_nothing() {
    let office = Office::with_invoice("", &[1000]).await;
    office.credit("INV-000001", None).await;
    office.send([charge("r0", "c", 0).revised(1, 200)]).await;
    office.close_december().await;
    office.send([charge("r0", "c", 0).revised(2, 1100)]).await;
    office.travel_to("2027-02-05T12:00:00Z");
    office.close("2027-01").await.unwrap();
    assert_eq!(office.totals().await, [1000, -1000, 100]);
}

#[tokio::test]
async fn crediting_a_whole_invoice_does_not_take_back_a_refund_on_it() {
    let office = Office::with_invoice("", &[1000]).await;
    office.send([charge("r0", "c", 0).revised(1, 200), charge("late", "c", 1000)]).await;
    office.close_december().await;
    office.credit("INV-000002", None).await;
    assert_eq!(office.totals().await, [1000, 200, -1000]);
}

#[tokio::test]
async fn a_customer_whose_credit_note_covers_the_rest_is_not_overdue() {
    let office = Office::with_invoice("", &[1000]).await;
    office.send([charge("r0", "c", 0).revised(1, 0)]).await;
    office.close_december().await;
    assert_eq!(office.invoicing.notice_overdue("2027-01-05".parse().unwrap(), None).await, Ok((0, None)));
}

#[tokio::test]
async fn old_rides_that_are_brought_in_after_a_close_can_be_history() {
    let office = Office::with_invoice("", &[100]).await;
    office.world.configure("[invoicing]\nfrom = '2026-11'", &[]).await;
    office.send([charge("old", "c", 1000).ending("2026-03-01T10:00:00Z")]).await;
    assert_eq!(office.close_december().await.issued, 0);
}
