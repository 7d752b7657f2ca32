//! JSON logs.

use std::env;

use farebox_contract::check_id;
use serde::Deserialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::metrics::{self, OnMetric};

pub(super) fn start() {
    let level = env::var("AWS_LAMBDA_LOG_LEVEL").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    let logs = tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false);
    let counter = OnMetric(|metric: &str| metrics::count(metric, 1));
    // The alarms count warnings, so no level may hide those.
    logs.with_max_level(level.max(LevelFilter::WARN)).finish().with(counter).init();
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
    let mut chains = Vec::new();
    let mut rentals = Vec::new();
    let is_valid = |id: &str| check_id("id", id).is_ok();
    for Ids { id, correlationid, data } in events.filter_map(|json| serde_json::from_str(json).ok()) {
        let chain = correlationid.unwrap_or(id);
        if is_valid(&chain) {
            chains.push(chain);
        }
        if let Some(rental) = data.id
            && is_valid(&rental)
        {
            rentals.push(rental);
        }
    }
    if !chains.is_empty() {
        tracing::info!(correlationIds = chains.join(" "), rentalIds = rentals.join(" "), "{step}");
    }
}
