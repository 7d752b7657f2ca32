use std::sync::mpsc;

use farebox_aws::lambda::metrics::OnMetric;
use tracing_subscriber::layer::SubscriberExt;

#[test]
fn an_event_counts_by_its_metric_field_and_not_by_its_module() {
    let (sender, counted) = mpsc::channel();
    let counter = OnMetric(move |metric: &str| sender.send(metric.to_owned()).unwrap());
    tracing::subscriber::with_default(tracing_subscriber::registry().with(counter), || {
        tracing::warn!(metric = "Quarantined", consumer = "billing", "quarantined");
        tracing::warn!(target: "farebox_platform::quarantine", consumer = "billing", "another warning");
        tracing::warn!(target: "any_module", metric = "UndeliveredMessages", "a message needs attention");
    });
    assert_eq!(counted.try_iter().collect::<Vec<_>>(), ["Quarantined", "UndeliveredMessages"]);
}
