use std::sync::{Arc, Mutex};

use aws_sdk_eventbridge::Client;
use aws_sdk_eventbridge::operation::describe_event_bus::{DescribeEventBusError, DescribeEventBusOutput};
use aws_sdk_eventbridge::operation::put_events::PutEventsOutput;
use aws_sdk_eventbridge::types::error::ResourceNotFoundException;
use aws_sdk_eventbridge::types::{PutEventsRequestEntry, PutEventsResultEntry};
use aws_smithy_mocks::{Rule, RuleMode, mock, mock_client};
use farebox_aws::EventBridgeBus;
use farebox_contract::{Event, MAX_EVENT_BYTES};
use farebox_platform::Error;
use farebox_platform::outbox::Bus;
use farebox_testkit::{event, ride};

type Calls = Arc<Mutex<Vec<Vec<PutEventsRequestEntry>>>>;

fn bus_with(rules: [&Rule; 2]) -> EventBridgeBus {
    EventBridgeBus::new(mock_client!(aws_sdk_eventbridge, RuleMode::MatchAny, rules), &crate::stack())
}

fn found() -> Rule {
    mock!(Client::describe_event_bus).then_output(|| DescribeEventBusOutput::builder().build())
}

/// It fails an entry whose source is `fail-CODE` with that code.
fn bus() -> (EventBridgeBus, Calls) {
    let calls = Calls::default();
    let seen = calls.clone();
    let put = mock!(Client::put_events).then_compute_output(move |request| {
        seen.lock().unwrap().push(request.entries().to_vec());
        let result = |entry: &PutEventsRequestEntry| match entry.source().unwrap().strip_prefix("fail-") {
            Some(code) => PutEventsResultEntry::builder().error_code(code).build(),
            None => PutEventsResultEntry::builder().event_id("id").build(),
        };
        PutEventsOutput::builder().set_entries(Some(request.entries().iter().map(result).collect())).build()
    });
    (bus_with([&found(), &put]), calls)
}

fn sample(source: &str, bytes: usize) -> Event {
    let mut json = event("e-1", "RentalEnded", ride("r-1", "c-1", 60));
    json["source"] = source.into();
    json["padding"] = "".into();
    json["padding"] = "x".repeat(bytes.saturating_sub(json.to_string().len())).into();
    Event::validate(&json.to_string()).unwrap()
}

fn entries_in_each(calls: &Calls) -> Vec<usize> {
    calls.lock().unwrap().iter().map(Vec::len).collect()
}

#[tokio::test]
async fn one_failed_entry_fails_only_its_event() {
    let (bus, calls) = bus();
    let mut events = vec![sample("rentals", 0); 25];
    events[13] = sample("fail-ThrottlingException", 0);
    let answers = bus.publish(&events).await;
    assert_eq!((0..25).filter(|&index| answers[index].is_err()).collect::<Vec<_>>(), [13]);
    assert_eq!(entries_in_each(&calls), [10, 10, 5]);
}

#[tokio::test]
async fn only_an_event_that_the_bus_will_never_take_is_invalid() {
    let events = ["fail-MalformedDetail", "fail-InternalFailure", "fail-AccessDeniedException"].map(|s| sample(s, 0));
    let answers = bus().0.publish(&events).await;
    assert!(matches!(answers[..], [Err(Error::Invalid(_)), Err(Error::Fault(_)), Err(Error::Fault(_))]), "{answers:?}");
}

#[tokio::test]
async fn large_events_are_split_between_calls_and_the_largest_travels_alone() {
    let (bus, calls) = bus();
    let events = [100_000, 100_000, 100_000, MAX_EVENT_BYTES, 0].map(|bytes| sample("rentals", bytes));
    assert_eq!(bus.publish(&events).await, vec![Ok(()); 5]);
    assert_eq!(entries_in_each(&calls), [2, 1, 1, 1]);
}

#[tokio::test]
async fn a_source_that_aws_reserves_stays_in_the_event_only() {
    let (bus, calls) = bus();
    let event = sample("aws.iot", 0);
    assert_eq!(bus.publish(std::slice::from_ref(&event)).await, [Ok(())]);
    let entry = PutEventsRequestEntry::builder().event_bus_name("farebox_demo_events").source("farebox.intake");
    assert_eq!(calls.lock().unwrap()[0], [entry.detail_type("RentalEnded").detail(event.json()).build()]);
}

#[tokio::test]
async fn an_entry_without_an_answer_is_not_accepted() {
    let put = mock!(Client::put_events).then_output(|| PutEventsOutput::builder().build());
    assert!(bus_with([&found(), &put]).publish(&[sample("rentals", 0)]).await[0].is_err());
}

#[tokio::test]
async fn nothing_is_published_until_the_bus_is_known_to_exist() {
    let describe = (mock!(Client::describe_event_bus).sequence())
        .error(|| DescribeEventBusError::ResourceNotFoundException(ResourceNotFoundException::builder().build()))
        .output(|| DescribeEventBusOutput::builder().build())
        .build();
    let accepted = || PutEventsResultEntry::builder().event_id("id").build();
    let put = mock!(Client::put_events).then_output(move || PutEventsOutput::builder().entries(accepted()).build());
    let bus = bus_with([&describe, &put]);
    let events = [sample("rentals", 0)];
    assert!(bus.publish(&events).await[0].as_ref().unwrap_err().to_string().contains("farebox_demo_events"));
    assert_eq!([bus.publish(&events).await, bus.publish(&events).await], [[Ok(())], [Ok(())]]);
    assert_eq!((describe.num_calls(), put.num_calls()), (2, 2));
}
