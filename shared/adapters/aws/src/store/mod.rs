//! The store port on DynamoDB, with a table for each one that a descriptor owns. Every read is consistent.

pub(crate) mod item;
mod shards;
mod transaction;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError::TransactionCanceledException;
use aws_sdk_dynamodb::types::KeysAndAttributes;
use farebox_platform::Fault;
use farebox_platform::clock::{Clock, MAX_ATTEMPTS};
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store, in_parallel, is_sharded};

use crate::{StackName, sdk};
use item::Item;

const MAX_TRANSACTION_ACTIONS: usize = 100;
const MAX_BATCH_KEYS: usize = 100;
const READING: &str = "read from DynamoDB";

pub struct DynamoStore {
    client: Client,
    stack: StackName,
    clock: Arc<dyn Clock>,
}

impl DynamoStore {
    pub fn new(client: Client, stack: StackName, clock: Arc<dyn Clock>) -> Self {
        Self { client, stack, clock }
    }

    /// The records that exist among distinct keys of one table.
    async fn get_batch(&self, keys: &[&Key]) -> Result<Vec<Record>, Fault> {
        let table = keys[0].table;
        let name = self.stack.resource(keys[0].table);
        let mut wanted: Vec<Item> = keys.iter().map(|key| item::of_key(key)).collect();
        let mut found = Vec::new();
        let mut fruitless = 0;
        while fruitless < MAX_ATTEMPTS {
            let asked = wanted.len();
            let request = KeysAndAttributes::builder().set_keys(Some(wanted)).consistent_read(true);
            let call = self.client.batch_get_item().request_items(&name, request.build().map_err(Fault::new)?);
            let answer = call.send().await.map_err(|error| sdk::fault(READING, &error))?;
            found.extend(answer.responses.into_iter().flat_map(HashMap::into_values).flatten());
            let unprocessed = answer.unprocessed_keys.into_iter().flat_map(HashMap::into_values);
            wanted = unprocessed.flat_map(|rest| rest.keys).collect();
            if wanted.is_empty() {
                return records(table, found);
            }
            self.clock.back_off(fruitless).await;
            if wanted.len() >= asked {
                fruitless += 1;
            }
        }
        Err(Fault::new("DynamoDB is throttling reads; try again"))
    }

    async fn query(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let query = (self.client.query().table_name(self.stack.resource(range.table)).consistent_read(true))
            .expression_attribute_values(":partition", item::text(&range.partition))
            .expression_attribute_values(":first", item::sort_key(&range.first))
            .set_exclusive_start_key(after.map(item::of_key))
            .set_limit(limit.try_into().ok());
        let query = match &range.last {
            // DynamoDB refuses bounds that are the wrong way round.
            Some(last) if *last < range.first => return Ok(Page::default()),
            Some(last) => query
                .key_condition_expression("pk = :partition AND sk BETWEEN :first AND :last")
                .expression_attribute_values(":last", item::sort_key(last)),
            None => query.key_condition_expression("pk = :partition AND sk >= :first"),
        };
        let answer = query.send().await.map_err(|error| sdk::fault(READING, &error))?;
        page(range.table, answer.items, answer.last_evaluated_key)
    }
}

#[async_trait]
impl Store for DynamoStore {
    fn commit_limit(&self) -> usize {
        MAX_TRANSACTION_ACTIONS
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        let distinct = Vec::from_iter(BTreeSet::from_iter(keys));
        let batches = distinct.chunk_by(|a, b| a.table == b.table).flat_map(|keys| keys.chunks(MAX_BATCH_KEYS));
        let reads = batches.map(|keys| self.get_batch(keys)).collect();
        let mut found = HashMap::new();
        for records in in_parallel(reads).await {
            found.extend(records?.into_iter().map(|record| (record.key.clone(), record)));
        }
        Ok(keys.iter().map(|key| found.get(key).cloned()).collect())
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        if !is_sharded(&range.partition) {
            return self.query(range, after, limit).await;
        }
        // A start key must be of the partition that is queried, so each shard starts at a bound.
        let first = after.map_or(&range.first, |after| (&after.sort).max(&range.first));
        let of_shard = async |partition| {
            self.query(&Range { partition, first: first.clone(), ..range.clone() }, None, shards::share_of(limit)).await
        };
        let pages = in_parallel(shards::all(&range.partition).map(&of_shard).collect()).await;
        Ok(shards::merge(pages.into_iter().collect::<Result<_, _>>()?, after, limit))
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let mut scan = (self.client.scan().table_name(self.stack.resource(table)).consistent_read(true))
            .set_exclusive_start_key(after.map(item::of_key))
            .set_limit(limit.try_into().ok());
        if !prefix.is_empty() {
            scan = scan
                .filter_expression("begins_with(pk, :prefix)")
                .expression_attribute_values(":prefix", item::text(prefix));
        }
        let answer = scan.send().await.map_err(|error| sdk::fault(READING, &error))?;
        page(table, answer.items, answer.last_evaluated_key)
    }

    /// Even one action is a transaction: the SDK gives that a token, so its own retry cannot apply an `Add` twice.
    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        if actions.is_empty() {
            return Ok(());
        }
        for attempt in 0..MAX_ATTEMPTS {
            let write = |action: &Action| transaction::write(self.stack.resource(action.key().table), action);
            let writes = actions.iter().map(write).collect::<Result<_, _>>().map_err(Fault::new)?;
            let Err(error) = self.client.transact_write_items().set_transact_items(Some(writes)).send().await else {
                return Ok(());
            };
            let Some(TransactionCanceledException(cancelled)) = error.as_service_error() else {
                return Err(sdk::fault("write to DynamoDB", &error).into());
            };
            match transaction::refusal(actions, cancelled.cancellation_reasons())? {
                Some(refusal) => return Err(refusal),
                None => self.clock.back_off(attempt).await,
            }
        }
        Err(Fault::new("DynamoDB is throttling writes; try again").into())
    }
}

fn records(table: &'static str, items: Vec<Item>) -> Result<Vec<Record>, Fault> {
    items.into_iter().map(|item| item::record(table, item)).collect()
}

fn page(table: &'static str, items: Option<Vec<Item>>, last: Option<Item>) -> Result<Page, Fault> {
    let next = match last {
        Some(last) if !last.is_empty() => Some(item::key(table, &last)?),
        _ => None,
    };
    Ok(Page { records: records(table, items.unwrap_or_default())?, next })
}
