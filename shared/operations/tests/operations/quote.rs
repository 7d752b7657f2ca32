use farebox_operations::QuoteRequest;
use farebox_operations::queries;
use farebox_platform::Error;
use farebox_testkit::{World, utc};

use crate::support::{TARIFF, farebox, plans};

#[tokio::test]
async fn a_quote_uses_the_tariff_of_its_time_and_starts_on_a_whole_minute() {
    let world = World::default();
    let toml = format!("{TARIFF}clock = 'minute'\n[[tariff]]\nfile = 'new.json'\nfrom = 2027-01-01T00:00:00Z");
    world.configure(&toml, &[("plans.json", &plans("a", "1", "EUR")), ("new.json", &plans("b", "2", "EUR"))]).await;
    world.clock.set(utc("2026-12-05T12:00:59.5Z"));
    for (at, amount) in [(None, 100), (Some(utc("2027-01-01T00:00:00Z")), 400)] {
        let quote =
            queries::quote(&farebox(&world), QuoteRequest { seconds: 930, at, ..QuoteRequest::default() }).await;
        assert_eq!(quote.unwrap().amount, amount);
    }
}

#[tokio::test]
async fn an_error_names_the_part_of_the_request() {
    let farebox = farebox(&World::default());
    let usual = QuoteRequest::default;
    let cases = [
        (QuoteRequest { seconds: u64::MAX, ..usual() }, "seconds"),
        (QuoteRequest { seconds: 4000 * 86_400, ..usual() }, "seconds"),
        (QuoteRequest { meters: Some((-1).into()), ..usual() }, "meters"),
        (QuoteRequest { plan: Some("gold".into()), ..usual() }, "plan"),
    ];
    for (request, field) in cases {
        let result = queries::quote(&farebox, request).await;
        assert!(matches!(&result, Err(Error::Invalid(error)) if error.field == field), "{result:?}");
    }
}
