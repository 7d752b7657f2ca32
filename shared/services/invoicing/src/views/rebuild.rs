use farebox_contract::Code;
use farebox_platform::store::{Action, Condition, Versioned, in_parallel};
use farebox_platform::{Error, Fault};

use super::{ALL, Projection, names};
use crate::Invoicing;
use crate::stream::{SNAPSHOTS, replay, snapshot_key};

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
        let (mut count, mut after) = (0, None);
        loop {
            let (ids, next) = self.invoice_ids(after.as_ref(), CHANGES_IN_A_PAGE).await?;
            self.rebuild(&ids, &views).await?;
            (count, after) = (count + ids.len(), next);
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
        let mut actions = Vec::new();
        for (id, replayed) in ids.iter().zip(in_parallel(ids.iter().map(|id| replay(self.store(), id)).collect()).await)
        {
            let Versioned { value: invoice, version } =
                replayed?.ok_or_else(|| Fault::new(format!("events of invoice {id:?} are missing from the store")))?;
            // This fails the commit if the invoice has moved on, so an old row never replaces a newer one.
            actions.push(SNAPSHOTS.put(snapshot_key(id), &invoice, version, Condition::AtMost(version)));
            actions.extend(views.iter().filter_map(|view| view.write(&invoice)));
        }
        Ok(((), actions))
    }
}
