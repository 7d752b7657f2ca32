//! The bus port on EventBridge.

use async_trait::async_trait;
use aws_sdk_eventbridge::Client;
use aws_sdk_eventbridge::types::{PutEventsRequestEntry, PutEventsResultEntry};
use farebox_contract::{Event, Invalid};
use farebox_platform::outbox::Bus;
use farebox_platform::store::{in_parallel, pack_commits};
use farebox_platform::{Error, Fault};
use tokio::sync::OnceCell;

use crate::lambda::telemetry::log_chains;
use crate::{StackName, sdk};

const MAX_CALL_ENTRIES: usize = 10;
/// One event of the contract's largest size is past this. It travels alone, within the 1 MB that a call may have.
const MAX_CALL_BYTES: usize = 250_000;

pub struct EventBridgeBus {
    client: Client,
    name: String,
    exists: OnceCell<()>,
}

impl EventBridgeBus {
    pub fn new(client: Client, stack: &StackName) -> Self {
        Self { client, name: stack.bus(), exists: OnceCell::new() }
    }

    /// EventBridge accepts events for a bus that does not exist, and drops them.
    async fn check_exists(&self) -> Result<(), Fault> {
        let described = self.client.describe_event_bus().name(&self.name).send().await;
        described.map(drop).map_err(|error| sdk::fault(&format!("find the bus {}", self.name), &error))
    }

    async fn put(&self, events: Vec<&Event>) -> Vec<Result<(), Error>> {
        let sent = async {
            self.exists.get_or_try_init(|| self.check_exists()).await?;
            let entries = events.iter().map(|event| self.entry(event)).collect();
            let sent = self.client.put_events().set_entries(Some(entries)).send().await;
            sent.map_err(|error| sdk::fault("publish", &error))
        };
        match sent.await {
            Ok(answer) => (0..events.len()).map(|index| accepted(answer.entries().get(index))).collect(),
            Err(fault) => vec![Err(fault.into()); events.len()],
        }
    }

    fn entry(&self, event: &Event) -> PutEventsRequestEntry {
        let entry = PutEventsRequestEntry::builder().event_bus_name(&self.name);
        entry.source(source(event)).detail_type(event.kind()).detail(event.json()).build()
    }
}

#[async_trait]
impl Bus for EventBridgeBus {
    async fn publish(&self, events: &[Event]) -> Vec<Result<(), Error>> {
        // An entry takes at least a tenth of a call, which keeps the call within both of its limits.
        let share = |event: &&Event| {
            (source(event).len() + event.kind().len() + event.json().len()).max(MAX_CALL_BYTES / MAX_CALL_ENTRIES)
        };
        let calls = pack_commits(events, MAX_CALL_BYTES, share).into_iter().map(|events| self.put(events));
        let answers = in_parallel(calls.collect()).await.concat();
        log_chains(
            "published",
            events.iter().zip(&answers).filter(|(_, answer)| answer.is_ok()).map(|(event, _)| event.json()),
        );
        answers
    }
}

/// AWS keeps `aws.` for its own events. The event itself, which is the entry's `detail`, keeps its source.
fn source(event: &Event) -> &str {
    match event.source().get(..4) {
        Some(start) if start.eq_ignore_ascii_case("aws.") => "farebox.intake",
        _ => event.source(),
    }
}

fn accepted(entry: Option<&PutEventsResultEntry>) -> Result<(), Error> {
    match entry {
        Some(PutEventsResultEntry { error_code: Some(code), error_message, .. }) => {
            let problem = format!("the bus refused it: {code}: {}", error_message.as_deref().unwrap_or_default());
            match code.as_str() {
                // These blame the event. Any other, such as a missing permission, can be mended while it waits.
                "MalformedDetail" | "InvalidArgument" => Err(Invalid::whole(problem).into()),
                _ => Err(Fault::new(problem).into()),
            }
        }
        Some(PutEventsResultEntry { event_id: Some(_), .. }) => Ok(()),
        _ => Err(Fault::new("the bus did not say that it has the event").into()),
    }
}
