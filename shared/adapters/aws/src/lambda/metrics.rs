//! The few metrics that `terraform/monitoring.tf` watches.

use std::{env, fmt};

use farebox_platform::clock::{Clock, SystemClock};
use serde_json::json;
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

/// Adds to a metric of the stack, in CloudWatch's embedded metric format. A metric costs only in hours with a value.
pub fn count(metric: &str, amount: usize) {
    let metrics =
        json!([{"Namespace": "farebox", "Dimensions": [["Stack"]], "Metrics": [{"Name": metric, "Unit": "Count"}]}]);
    let about = json!({"Timestamp": SystemClock.now().as_millisecond(), "CloudWatchMetrics": metrics});
    println!("{}", json!({"_aws": about, "Stack": env::var("FAREBOX_STACK").ok(), metric: amount}));
}

/// Calls its function with the `metric` field of each log event that has one, so that a service can be counted and
/// know nothing of CloudWatch.
pub struct OnMetric<F>(pub F);

impl<S: Subscriber, F: Fn(&str) + 'static> Layer<S> for OnMetric<F> {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut &*self);
    }
}

impl<F: Fn(&str)> Visit for &OnMetric<F> {
    fn record_str(&mut self, field: &Field, value: &str) {
        if field.name() == "metric" {
            (self.0)(value);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
}
