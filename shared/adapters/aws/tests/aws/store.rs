use std::collections::HashMap;
use std::sync::Arc;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::error::ErrorMetadata;
use aws_sdk_dynamodb::operation::batch_get_item::{BatchGetItemInput, BatchGetItemOutput};
use aws_sdk_dynamodb::operation::query::QueryOutput;
use aws_sdk_dynamodb::operation::scan::ScanOutput;
use aws_sdk_dynamodb::operation::transact_write_items::{TransactWriteItemsError, TransactWriteItemsOutput};
use aws_sdk_dynamodb::types::error::TransactionCanceledException;
use aws_sdk_dynamodb::types::{AttributeValue, CancellationReason, KeysAndAttributes};
use aws_smithy_mocks::{Rule, RuleMode, mock, mock_client};
use farebox_aws::DynamoStore;
use farebox_platform::clock::MAX_ATTEMPTS;
use farebox_platform::store::{Action, CommitError, Condition, Key, Kind, Store, Unmet};
use farebox_testkit::{TestClock, utc};
use futures::TryStreamExt;

const NOTES: Kind<()> = Kind::new("billing", "note");
const TABLE: &str = "farebox_demo_billing";

fn store(rules: &[&Rule]) -> DynamoStore {
    let client = mock_client!(aws_sdk_dynamodb, RuleMode::MatchAny, rules.iter().copied(), |config| config
        .retry_config(RetryConfig::disabled()));
    DynamoStore::new(client, crate::stack(), Arc::new(TestClock::at(utc("2026-12-05T12:00:00Z"))))
}

fn key(id: &str) -> Key {
    NOTES.key(id, "")
}

fn item(id: &str) -> HashMap<String, AttributeValue> {
    HashMap::from([("pk", format!("note#{id}")), ("sk", "#".into())].map(|(k, v)| (k.into(), AttributeValue::S(v))))
}

fn actions() -> [Action; 2] {
    [Action::Add(key("a"), 1), Action::Check(key("b"), Condition::Version(1))]
}

fn cancelled(codes: [&str; 2]) -> TransactWriteItemsError {
    let reasons = codes.map(|code| CancellationReason::builder().code(code).build());
    let cancelled = TransactionCanceledException::builder().set_cancellation_reasons(Some(reasons.into()));
    TransactWriteItemsError::TransactionCanceledException(cancelled.build())
}

async fn commit_cancelled_by(codes: [&'static str; 2]) -> (CommitError, usize) {
    let rule = mock!(Client::transact_write_items).then_error(move || cancelled(codes));
    (store(&[&rule]).commit(&actions()).await.unwrap_err(), rule.num_calls())
}

#[tokio::test]
async fn a_transaction_conflict_is_contention() {
    assert_eq!(commit_cancelled_by(["TransactionConflict", "None"]).await, (CommitError::Contended, 1));
}

#[tokio::test]
async fn a_failed_condition_counts_before_a_conflict_or_throttling() {
    for other in ["TransactionConflict", "ThrottlingError"] {
        let unmet = CommitError::Unmet(vec![Unmet { action: 1, stored: None }]);
        assert_eq!(commit_cancelled_by([other, "ConditionalCheckFailed"]).await, (unmet, 1));
    }
}

#[tokio::test]
async fn a_throttled_transaction_is_sent_again() {
    let rule = (mock!(Client::transact_write_items).sequence())
        .error(|| cancelled(["ThrottlingError", "None"]))
        .error(|| cancelled(["None", "ProvisionedThroughputExceeded"]))
        .output(|| TransactWriteItemsOutput::builder().build())
        .build();
    assert_eq!(store(&[&rule]).commit(&actions()).await, Ok(()));
    assert_eq!(rule.num_calls(), 3);
}

#[tokio::test]
async fn lasting_throttling_and_unknown_reasons_are_faults() {
    for (code, said, attempts) in
        [("ThrottlingError", "throttling", MAX_ATTEMPTS), ("Novel", "Novel", 1), ("None", "no reason", 1)]
    {
        let (error, calls) = commit_cancelled_by([code, "None"]).await;
        assert!(matches!(&error, CommitError::Fault(fault) if fault.to_string().contains(said)), "{error:?}");
        assert_eq!(calls, attempts as usize);
    }
}

#[tokio::test]
async fn a_refused_call_is_a_fault_in_plain_words() {
    let throttled = || ErrorMetadata::builder().code("ThrottlingException").message("Slow down").build();
    let rule = mock!(Client::transact_write_items).then_error(move || TransactWriteItemsError::generic(throttled()));
    let Err(CommitError::Fault(fault)) = store(&[&rule]).commit(&actions()).await else { panic!("it was no fault") };
    assert_eq!(fault.to_string(), "could not write to DynamoDB: ThrottlingException: Slow down");
}

/// Finds the first `processed` keys, and hands back the others.
fn answer(request: &BatchGetItemInput, processed: usize) -> BatchGetItemOutput {
    let asked = &request.request_items().unwrap()[TABLE];
    assert_eq!(asked.consistent_read(), Some(true));
    let (found, rest) = asked.keys().split_at(processed);
    let rest = KeysAndAttributes::builder().set_keys(Some(rest.to_vec())).build().unwrap();
    BatchGetItemOutput::builder().responses(TABLE, found.to_vec()).unprocessed_keys(TABLE, rest).build()
}

#[tokio::test]
async fn unprocessed_keys_are_asked_for_until_all_are_answered() {
    let rule = mock!(Client::batch_get_item).then_compute_output(|request| answer(request, 1));
    let keys: Vec<_> = (0..20).rev().map(|n| key(&n.to_string())).collect();
    let found = store(&[&rule]).get(&keys).await.unwrap();
    assert_eq!(found.into_iter().map(|record| record.unwrap().key).collect::<Vec<_>>(), keys);
    assert_eq!(rule.num_calls(), 20);
}

#[tokio::test]
async fn a_key_that_stays_unprocessed_is_never_reported_as_absent() {
    let rule = mock!(Client::batch_get_item).then_compute_output(|request| answer(request, 0));
    assert!(store(&[&rule]).get(&[key("a")]).await.unwrap_err().to_string().contains("throttling"));
}

#[tokio::test]
async fn a_scan_goes_on_after_an_empty_page() {
    let rule = mock!(Client::scan).then_compute_output(|request| {
        assert_eq!(request.consistent_read(), Some(true));
        match request.exclusive_start_key() {
            None => ScanOutput::builder().set_last_evaluated_key(Some(item("a"))).build(),
            Some(after) if *after == item("a") => ScanOutput::builder().items(item("b")).build(),
            Some(after) => panic!("the scan resumed at {after:?}"),
        }
    });
    let store = store(&[&rule]);
    let found: Vec<_> = NOTES.records(&store).map_ok(|record| record.key).try_collect().await.unwrap();
    assert_eq!(found, [key("b")]);
}

#[tokio::test]
async fn an_empty_page_of_a_range_keeps_its_next_one() {
    let rule = (mock!(Client::query).match_requests(|request| request.consistent_read() == Some(true)))
        .then_output(|| QueryOutput::builder().set_last_evaluated_key(Some(item("a"))).build());
    let page = store(&[&rule]).range(&NOTES.range("a"), None, 10).await.unwrap();
    assert_eq!((page.records, page.next), (vec![], Some(key("a"))));
}

/// Released stores have their items under these keys.
#[tokio::test]
async fn a_sharded_partition_keeps_its_stored_keys() {
    let rule = mock!(Client::batch_get_item).then_compute_output(|request| {
        let stored = request.request_items().unwrap()[TABLE].keys().iter().map(|key| [&key["pk"], &key["sk"]]);
        let stored: Vec<_> = stored.map(|key| key.map(|part| part.as_s().unwrap().as_str())).collect();
        assert_eq!(stored, [["list*#13", "#a"], ["list*#29", "#b"]]);
        answer(request, 2)
    });
    let keys = ["a", "b"].map(|sort| Kind::<()>::sharded("billing", "list").key("", sort));
    let found = store(&[&rule]).get(&keys).await.unwrap();
    assert_eq!(found.into_iter().map(|record| record.unwrap().key).collect::<Vec<_>>(), keys);
}
