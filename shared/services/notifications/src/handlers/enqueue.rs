//! From facts to entries in the ledger.

use std::collections::HashSet;

use async_trait::async_trait;
use farebox_contract::Invalid;
use farebox_platform::delivery::{Consumer, Outcome};
use farebox_platform::{Error, Platform};

use crate::ledger::{self, Entry, ON_HOLD, Status};
use crate::rules::address;
use crate::settings::Settings;
use crate::{Channel, Notice, SERVICE};

/// An entry and its place in the line, for each channel.
const ACTIONS_FOR_A_NOTICE: usize = 2 * Channel::ALL.len();

/// A consumer that sends nothing, and so never waits for a server. What it enqueues is for
/// [`Notifications::send_waiting`](crate::Notifications::send_waiting).
pub struct Enqueuer(pub Platform);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enqueued {
    New,
    /// The ledger had the fact already.
    Duplicate,
}

#[async_trait]
impl Consumer for Enqueuer {
    const NAME: &'static str = SERVICE;
    type Input = Notice;
    type Effect = Enqueued;

    fn read(body: &str) -> Result<Option<Notice>, Invalid> {
        Notice::read(body)
    }

    async fn handle(&self, notices: Vec<Notice>) -> Vec<Outcome<Enqueued>> {
        match self.0.settings_with::<crate::NotificationsSection>().await {
            Ok(settings) => enqueue(&self.0, &settings, &notices).await,
            Err(fault) => vec![Outcome::Retry(fault); notices.len()],
        }
    }

    fn platform(&self) -> &Platform {
        &self.0
    }
}

/// What is switched off or too old is ignored, and costs no call to the store.
pub(crate) async fn enqueue(platform: &Platform, settings: &Settings, notices: &[Notice]) -> Vec<Outcome<Enqueued>> {
    let now = platform.clock.now();
    let is_wanted = |notice: &Notice| notice.is_news(now) && channels(notice, settings).next().is_some();
    let wanted: Vec<_> = notices.iter().enumerate().filter(|(_, notice)| is_wanted(notice)).collect();
    let mut outcomes = vec![Outcome::Ignored; notices.len()];
    for part in wanted.chunks(platform.store.commit_limit() / ACTIONS_FOR_A_NOTICE) {
        let (inputs, notices): (Vec<_>, Vec<_>) = part.iter().copied().unzip();
        let enqueued = enqueue_together(platform, settings, &notices).await;
        for (index, input) in inputs.into_iter().enumerate() {
            outcomes[input] = enqueued.as_ref().map(|enqueued| enqueued[index]).map_err(Error::clone).into();
        }
    }
    outcomes
}

async fn enqueue_together(
    platform: &Platform,
    settings: &Settings,
    notices: &[&Notice],
) -> Result<Vec<Enqueued>, Error> {
    let customers: Vec<_> = notices.iter().map(|notice| notice.customer()).collect();
    let contacts = farebox_customers::find(&*platform.store, &customers).await?;
    let mut entries = Vec::new();
    let mut seen = HashSet::new();
    let now = platform.clock.now();
    for (index, (&notice, contact)) in notices.iter().zip(contacts).enumerate() {
        for channel in channels(notice, settings).filter(|&channel| seen.insert(notice.id(channel))) {
            let entry = Entry::waiting(notice.clone(), channel, now);
            entries.push(match address::to(contact.as_ref(), channel) {
                Ok(_) if settings.on_hold => (index, entry.with(Status::Skipped, Some(ON_HOLD.into()), now)),
                Ok(_) => (index, entry),
                Err(reason) => (index, entry.with(Status::Skipped, Some(reason.into()), now)),
            });
        }
    }
    let keys: Vec<_> = entries.iter().map(|(_, entry)| ledger::key(&entry.id())).collect();
    let plan = || async {
        let mut enqueued = vec![Enqueued::Duplicate; notices.len()];
        let mut actions = Vec::new();
        for ((index, entry), stored) in entries.iter().zip(platform.store.get(&keys).await?) {
            if stored.is_none() {
                enqueued[*index] = Enqueued::New;
                actions.extend(entry.replacing(None));
            }
        }
        Ok((enqueued, actions))
    };
    platform.transact(plan).await
}

fn channels(notice: &Notice, settings: &Settings) -> impl Iterator<Item = Channel> {
    Channel::ALL.into_iter().filter(|channel| channel.via(notice.kind(), settings).is_some())
}
