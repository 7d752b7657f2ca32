use farebox_billing::Reason;
use farebox_contract::Invalid;
use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{
    ApplyOptions, ApplyReport, ChargeFilter, ChargeView, Farebox, Outbox, RunObserver, RunReport,
};
use farebox_platform::Error;
use farebox_platform::delivery::Message;
use farebox_platform::settings::Source;
use farebox_testkit::{World, source};
use futures::TryStreamExt;
use serde_json::json;

pub const TARIFF: &str = "[[tariff]]\nfile = 'plans.json'\n";

pub fn farebox(world: &World) -> Farebox {
    Farebox::new(world.platform.clone(), Outbox::Log(world.sqlite.clone()))
}

pub fn reason() -> Reason {
    Reason::new("A test").unwrap()
}

/// A pricing file with one plan, which charges `rate` for each started quarter of an hour.
pub fn plans(id: &str, rate: &str, currency: &str) -> String {
    let segments = json!([{"start": 0, "interval": 15, "rate": rate}]);
    let plan =
        json!({"plan_id": id, "currency": currency, "price": 0, "is_taxable": false, "per_min_pricing": segments});
    json!({"data": {"plans": [plan]}}).to_string()
}

/// The built-in tariff with another rate.
pub fn at_rate(rate: &str, currency: &str) -> Source {
    source(TARIFF, &[("plans.json", &plans("standard", rate, currency))])
}

pub async fn apply(farebox: &Farebox, source: Source) -> Result<ApplyReport, Error> {
    admin::apply_settings(farebox, source, ApplyOptions::default()).await
}

pub async fn run(farebox: &Farebox, messages: &[impl ToString]) -> RunReport {
    let input: Vec<_> = messages.iter().map(|message| Ok(Message::from(message.to_string()).into())).collect();
    let mut report = RunReport::default();
    commands::run(farebox, input.into_iter(), &mut report, &mut Unwatched).await.unwrap();
    report
}

struct Unwatched;

impl RunObserver for Unwatched {
    fn rejected(&mut self, _: &Message, _: &Invalid) -> Result<(), Error> {
        Ok(())
    }

    fn progressed(&mut self, _: &RunReport) {}

    fn catching_up(&mut self) {}
}

/// In the order of their rentals.
pub async fn charges(farebox: &Farebox) -> Vec<ChargeView> {
    let mut charges: Vec<_> =
        queries::all(farebox, ChargeFilter::default()).await.unwrap().try_collect().await.unwrap();
    charges.sort_by(|a, b| a.rental_id.cmp(&b.rental_id));
    charges
}

pub async fn amounts(farebox: &Farebox) -> Vec<i64> {
    charges(farebox).await.iter().map(|charge| charge.amount).collect()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    assert!(matches!(&result, Err(Error::Refused(reason)) if reason.message.contains(words)), "{result:?}");
}
