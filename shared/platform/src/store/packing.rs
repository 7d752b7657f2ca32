//! Many actions in few commits.

use futures::StreamExt;

use super::{Action, CommitError, Store};

/// How many commits one handler has under way at once.
const PARALLEL_COMMITS: usize = 8;
/// DynamoDB takes 4 MB in a transaction of 100 actions.
const BYTES_PER_ACTION: usize = 32 * 1024;

/// Packs groups into packs that fill a commit. Commits of one group would collide with each other, so a group is
/// never split between packs; one that is too large for a commit gets a pack of its own.
pub fn pack_commits<G>(
    groups: impl IntoIterator<Item = G>,
    limit: usize,
    actions: impl Fn(&G) -> usize,
) -> Vec<Vec<G>> {
    let mut packs: Vec<Vec<G>> = Vec::new();
    let mut used = 0;
    for group in groups {
        let needed = actions(&group);
        match packs.last_mut() {
            Some(pack) if used + needed <= limit => {
                used += needed;
                pack.push(group);
            }
            _ => {
                used = needed;
                packs.push(vec![group]);
            }
        }
    }
    packs
}

/// A sort key that orders as `text` does. Most comparisons end within the number, and then follow no pointer, which
/// is most of the cost of sorting a large batch.
pub fn quick_order(text: &str) -> (u128, &str) {
    let mut start = [0; 16];
    let length = text.len().min(start.len());
    start[..length].copy_from_slice(&text.as_bytes()[..length]);
    (u128::from_be_bytes(start), text)
}

/// Runs the work a few at a time, and gives the results in order.
pub async fn in_parallel<Work: Future>(work: Vec<Work>) -> Vec<Work::Output> {
    futures::stream::iter(work).buffered(PARALLEL_COMMITS).collect().await
}

/// Commits actions that need not succeed together, in as few commits as their number and size allow.
/// Of several with one key, the last counts.
pub async fn commit_each(store: &dyn Store, mut actions: Vec<Action>) -> Result<(), CommitError> {
    actions.reverse();
    actions.sort_by(|a, b| a.key().cmp(b.key()));
    actions.dedup_by(|a, b| a.key() == b.key());
    let weight = |action: &Action| match action {
        Action::Put(record, _) => record.body.len() / BYTES_PER_ACTION + 1,
        _ => 1,
    };
    let commits = pack_commits(actions, store.commit_limit(), weight);
    let results = in_parallel(commits.iter().map(|actions| store.commit(actions)).collect()).await;
    results.into_iter().collect()
}
