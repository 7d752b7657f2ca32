//! Finds events whose messages the ledger lacks.

use farebox_platform::settings;
use farebox_platform::{Error, Fault, Platform};
use futures::TryStreamExt;
use jiff::Timestamp;

use crate::Settings;
use crate::rules::notice::NEWS_FOR;
use crate::{Channel, Notice, ledger};

/// Says for each event, in order, whether the ledger has every entry that it is due. It only reads.
/// None is due for a fact that is old, or from before its message was switched on.
pub async fn are_in_ledger(platform: &Platform, events: &[&str]) -> Result<Vec<bool>, Error> {
    let now = platform.clock.now();
    let history = settings_since(platform, now - NEWS_FOR).await?;
    let mut owners = Vec::new();
    let mut keys = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let Some(notice) = Notice::read(event)?.filter(|notice| notice.is_news(now)) else { continue };
        let Some(then) = history.iter().position(|(from, _)| *from <= notice.happened_at()) else { continue };
        for channel in Channel::ALL {
            if history[..=then].iter().all(|(_, settings)| channel.via(notice.kind(), settings).is_some()) {
                owners.push(index);
                keys.push(ledger::key(&notice.id(channel)));
            }
        }
    }
    let mut enqueued = vec![true; events.len()];
    for (index, entry) in owners.into_iter().zip(platform.store.get(&keys).await?) {
        enqueued[index] &= entry.is_some();
    }
    Ok(enqueued)
}

/// Each version that has been in force since `time`, with its start. The newest is first.
async fn settings_since(platform: &Platform, time: Timestamp) -> Result<Vec<(Timestamp, Settings)>, Fault> {
    let mut history = Vec::new();
    let mut versions = settings::history(&*platform.store);
    while let Some(applied) = versions.try_next().await? {
        history.push((applied.at, applied.settings()?));
        if applied.at <= time {
            break;
        }
    }
    Ok(history)
}
