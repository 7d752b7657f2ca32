//! JSON logs, and the few metrics that `terraform/monitoring.tf` watches.

use std::env;

use farebox_contract::check_id;
use farebox_platform::clock::{Clock, SystemClock};
use serde::Deserialize;
use serde_json::json;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

/// Each warning from these modules counts once, so that they need know nothing of CloudWatch.
const COUNTED_WARNINGS: [(&str, &str); 2] =
    [("farebox_platform::quarantine", "Quarantined"), ("farebox_notifications", "UndeliveredMessages")];

pub(super) fn start() {
    let level = env::var("AWS_LAMBDA_LOG_LEVEL").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    let logs = tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false);
    logs.with_max_level(level.max(LevelFilter::WARN)).finish().with(WarningCounter).init();
}

/// Adds to a metric of the stack, in CloudWatch's embedded metric format. A metric costs only in hours with a value.
pub fn count(metric: &str, amount: usize) {
    let metrics =
        json!([{"Namespace": "farebox", "Dimensions": [["Stack"]], "Metrics": [{"Name": metric, "Unit": "Count"}]}]);
    let about = json!({"Timestamp": SystemClock.now().as_millisecond(), "CloudWatchMetrics": metrics});
    println!("{}", json!({"_aws": about, "Stack": env::var("FAREBOX_STACK").ok(), metric: amount}));
}

struct WarningCounter;

impl<S: Subscriber> Layer<S> for WarningCounter {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let about = event.metadata();
        if *about.level() == Level::WARN
            && let Some((_, metric)) = COUNTED_WARNINGS.iter().find(|(module, _)| about.target().starts_with(module))
        {
            count(metric, 1);
        }
    }
}

/// Logs one line with the chain and the rental of each event, and nothing else of it.
pub(crate) fn log_chains<'a>(step: &str, events: impl Iterator<Item = &'a str>) {
    #[derive(Deserialize)]
    struct Ids {
        id: String,
        correlationid: Option<String>,
        data: Rental,
    }
    #[derive(Deserialize)]
    struct Rental {
        #[serde(rename = "rentalId")]
        id: Option<String>,
    }
    let (mut chains, mut rentals) = (Vec::new(), Vec::new());
    let short = |id: &String| check_id("id", id).is_ok();
    for Ids { id, correlationid, data } in events.filter_map(|json| serde_json::from_str(json).ok()) {
        chains.extend(Some(correlationid.unwrap_or(id)).filter(short));
        rentals.extend(data.id.filter(short));
    }
    if !chains.is_empty() {
        tracing::info!(correlationIds = chains.join(" "), rentalIds = rentals.join(" "), "{step}");
    }
}
