use farebox_contract::Month;
use farebox_invoicing::{Document, Summary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::office::{Office, Vary, charge};

const SETTINGS: &str = "[invoicing]\ntax_percent = 7.7\n[loyalty]\nafter_rides = 2\npercent = 12.5";

/// Each rental's charge and adjustments, any of which may change its customer, day and tax.
fn events() -> impl Strategy<Value = Vec<Value>> {
    let revision = (0..3, 1..29, 0..5000i64, any::<bool>());
    prop::collection::vec(prop::collection::vec(revision, 1..4), 1..12).prop_map(|rentals| {
        let revisions = rentals.into_iter().enumerate().flat_map(|(rental, revisions)| {
            revisions.into_iter().zip(0..).map(move |((customer, day, cents, taxable), revision)| {
                let event = charge(&format!("r{rental}"), &format!("c{customer}"), cents).with("taxable", taxable);
                let event = event.ending(&format!("2026-11-{day:02}T10:00:00Z"));
                if revision == 0 { event } else { event.revised(revision, cents) }
            })
        });
        revisions.collect()
    })
}

async fn closed(events: &[Value], batch: usize) -> (Office, Vec<Document>) {
    let office = Office::new(SETTINGS).await;
    for events in events.chunks(batch) {
        office.send(events.to_vec()).await;
    }
    office.close("2026-11").await.unwrap();
    let mut documents = Vec::new();
    for summary in office.documents().await {
        documents.push(office.invoicing.document(&summary.id).await.unwrap());
    }
    (office, documents)
}

#[derive(Clone, Debug)]
enum Step {
    /// A ride's charge, or its next revision. It ends so many months after the first that is open.
    Revise {
        rental: usize,
        cents: i64,
        taxable: bool,
        currency: &'static str,
        months_ahead: Option<usize>,
    },
    Close {
        tax_percent: u8,
    },
    Credit {
        document: usize,
        line: Option<u32>,
    },
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let currency = prop_oneof![3 => Just("EUR"), 1 => Just("JPY")];
    let revise = (0..3usize, 10..300i64, any::<bool>(), currency, prop::option::weighted(0.3, 0..2usize));
    let step = prop_oneof![
        4 => revise.prop_map(|(rental, cents, taxable, currency, months_ahead)| {
            Step::Revise { rental, cents, taxable, currency, months_ahead }
        }),
        3 => prop_oneof![Just(7), Just(19)].prop_map(|tax_percent| Step::Close { tax_percent }),
        2 => (0..9usize, prop::option::of(1..3u32)).prop_map(|(document, line)| Step::Credit { document, line }),
    ];
    prop::collection::vec(step, 4..24)
}

/// Takes the steps, closes the months that are left, and credits every line of every invoice. Items that happen to come
/// to zero have no invoice to credit; no seeded case has any.
async fn credit_everything_after(steps: Vec<Step>) -> Vec<Summary> {
    let office = Office::new("").await;
    let mut month: Month = "2026-11".parse().unwrap();
    let mut rides = [(0, month); 3];
    let last_closes = vec![Step::Close { tax_percent: 19 }; 3];
    for step in steps.into_iter().chain(last_closes) {
        match step {
            Step::Revise { rental, cents, taxable, currency, months_ahead } => {
                let (revisions, ends_in) = &mut rides[rental];
                if let Some(months) = months_ahead {
                    *ends_in = (0..months).fold(month, |month, _| month.next());
                }
                let event = charge(&format!("r{rental}"), "c", 0).revised(*revisions + 1, cents);
                let event = event.with("taxable", taxable).with("currency", currency);
                office.send([event.ending(&format!("{ends_in}-02T10:00:00Z"))]).await;
                *revisions += 1;
            }
            Step::Close { tax_percent } => {
                let settings =
                    format!("invoicing.tax_percent = {tax_percent}\nloyalty = {{ after_rides = 1, percent = 12.5 }}");
                office.world.configure(&settings, &[]).await;
                // Another customer's ride, so that no month stays open.
                office.send([charge(&month.to_string(), "d", 100).ending(&format!("{month}-02T10:00:00Z"))]).await;
                office.travel_to(&format!("{}-05T12:00:00Z", month.next()));
                office.close(&month.to_string()).await.unwrap();
                month = month.next();
            }
            Step::Credit { document, line } => _ = office.credit(&format!("INV-{:06}", document + 1), line).await,
        }
    }
    for summary in office.documents().await.iter().filter(|summary| summary.credits.is_none()) {
        for line in 1..=office.invoicing.document(&summary.id).await.unwrap().items.len() {
            office.credit(&summary.id, Some(line as u32)).await;
        }
    }
    office.documents().await.into_iter().filter(|summary| summary.customer_id == "c").collect()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_order_and_any_repeats_give_the_same_invoices(
        (in_order, jumbled) in events().prop_flat_map(|events| (Just(events.clone()), Just([events.clone(), events].concat()).prop_shuffle())),
        batch in 1..9usize,
    ) {
        prop_assert_eq!(block_on(closed(&in_order, 1)).1, block_on(closed(&jumbled, batch)).1);
    }

    #[test]
    fn credit_notes_for_every_line_undo_an_invoice_to_the_cent(events in events(), first in 1..6u32) {
        let (net, tax) = block_on(async {
            let (office, documents) = closed(&events, 100).await;
            for document in documents {
                for line in (first..=document.items.len() as u32).map(Some).chain([None]) {
                    office.credit(document.number.as_str(), line).await;
                }
            }
            office.documents().await.iter().fold((0, 0), |(net, tax), it| (net + it.net, tax + it.tax))
        });
        prop_assert_eq!((net, tax), (0, 0));
    }

    #[test]
    fn no_history_gives_back_more_tax_than_it_billed_and_crediting_it_all_leaves_nothing(steps in steps()) {
        let documents = block_on(credit_everything_after(steps));
        for currency in ["EUR", "JPY"] {
let mut total = 0;
let mut tax =  0;
            for document in documents.iter().filter(|document| document.currency.code() == currency) {
                total += document.total;
                tax += document.tax;
                prop_assert!(tax >= 0, "{documents:?}");
            }
            prop_assert_eq!((total, tax), (0, 0), "{:?}", documents);
        }
    }
}
