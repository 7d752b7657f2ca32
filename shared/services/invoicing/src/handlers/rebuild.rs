//! Writes snapshots and the rows of views again from the events.

use farebox_contract::Code;
use farebox_platform::store::{Action, Condition, Versioned, in_parallel};
use farebox_platform::{Error, Fault};

use super::stream::replay;
use crate::Invoicing;
use crate::records::invoice::{SNAPSHOTS, snapshot_key};
use crate::views::{self, ALL, Projection, names};

const CHANGES_IN_A_PAGE: usize = 2000;

impl Invoicing {
    /// Writes one view, or all, again from the events, and the snapshots with them. Says for how many invoices.
    pub async fn rebuild_views(&self, name: Option<&str>) -> Result<usize, Error> {
        let views: Vec<_> = ALL.iter().copied().filter(|view| name.is_none_or(|name| name == view.name())).collect();
        if views.is_empty() {
            let known = names().collect::<Vec<_>>().join(", ");
            return Err(Error::not_found(
                Code::UnknownView,
                format!("there is no view {:?}; there are {known}", name.unwrap_or_default()),
            ));
        }
        let mut count = 0;
        let mut after = None;
        loop {
            let (ids, next) = self.invoice_ids(after.as_ref(), CHANGES_IN_A_PAGE).await?;
            self.rebuild(&ids, &views).await?;
            count += ids.len();
            after = next;
            if after.is_none() {
                return Ok(count);
            }
        }
    }

    /// Writes the snapshot and the rows of one invoice again.
    pub async fn rebuild_invoice(&self, id: &str) -> Result<(), Error> {
        self.rebuild(&[id.to_owned()], ALL).await
    }

    async fn rebuild(&self, ids: &[String], views: &[&dyn Projection]) -> Result<(), Error> {
        let commits = ids.chunks(self.store().commit_limit() / (views.len() + 1));
        let rebuilds: Vec<_> =
            commits.map(|ids| self.platform.transact(move || self.plan_rebuild(ids, views))).collect();
        in_parallel(rebuilds).await.into_iter().collect()
    }

    async fn plan_rebuild(&self, ids: &[String], views: &[&dyn Projection]) -> Result<((), Vec<Action>), Error> {
        let replays = in_parallel(ids.iter().map(|id| replay(self.store(), id)).collect()).await;
        let mut replayed = Vec::new();
        for (id, replay) in ids.iter().zip(replays) {
            let missing = || Fault::new(format!("events of invoice {id:?} are missing from the store"));
            replayed.push(replay?.ok_or_else(missing)?);
        }
        let snapshot_keys: Vec<_> = ids.iter().map(|id| snapshot_key(id)).collect();
        SNAPSHOTS.check_replaceable(self.store(), &snapshot_keys).await?;
        let invoices: Vec<_> = replayed.iter().map(|invoice| &invoice.value).collect();
        views::check_replaceable(self.store(), views, &invoices).await?;

        let mut actions = Vec::new();
        for (key, Versioned { value: invoice, version }) in snapshot_keys.into_iter().zip(replayed) {
            // This fails the commit if the invoice has moved on, so an old row never replaces a newer one.
            actions.push(SNAPSHOTS.put(key, &invoice, version, Condition::AtMost(version)));
            actions.extend(views.iter().filter_map(|view| view.write(&invoice)));
        }
        Ok(((), actions))
    }
}
