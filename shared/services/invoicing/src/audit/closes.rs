//! A close leaves three records that must agree: its place in the books, the terms that it pinned, and its invoices.

use std::collections::BTreeSet;

use farebox_contract::Month;
use farebox_platform::Fault;
use farebox_platform::settings;
use futures::TryStreamExt;

use crate::Invoicing;
use crate::Settings;
use crate::close::{PINNED, Terms};
use crate::stream::SNAPSHOTS;

impl Invoicing {
    /// The months whose close has begun, by the books or by their pinned terms.
    pub async fn months_with_a_close(&self) -> Result<BTreeSet<Month>, Fault> {
        let pinned = PINNED.read(self.store(), PINNED.range(""));
        let mut months: BTreeSet<_> = pinned.map_ok(|(month, _)| month).try_collect().await?;
        let (closed, closing) = self.closed_and_closing().await?;
        months.extend(closed);
        months.extend(closing);
        Ok(months)
    }

    /// The months for which a close has issued invoices. It reads every invoice.
    pub async fn invoiced_months(&self) -> Result<BTreeSet<Month>, Fault> {
        let mut months = BTreeSet::new();
        let mut invoices = SNAPSHOTS.scan(self.store());
        while let Some(invoice) = invoices.try_next().await? {
            if let Ok(issued) = invoice.issued() {
                months.extend(issued.heading.period);
            }
        }
        Ok(months)
    }

    /// What is wrong with the records of a month whose close has begun.
    pub async fn check_close(&self, month: Month) -> Result<Vec<String>, Fault> {
        let mut problems = Vec::new();
        let (closed, closing) = self.closed_and_closing().await?;
        if closed < Some(month) && closing != Some(month) {
            problems.push("it had a close, and the books have it as open".into());
        }
        match PINNED.get(self.store(), PINNED.key("", month.to_string())).await? {
            Some(pinned) => problems.extend(self.check_terms(&pinned.value.1).await?),
            None => problems.push("its terms are missing, so late rides would get another month's tax rate".into()),
        }
        Ok(problems)
    }

    async fn check_terms(&self, pinned: &Terms) -> Result<Option<String>, Fault> {
        let version = pinned.settings_version;
        let settings = match settings::applied(self.store(), Some(version)).await? {
            Some(applied) => applied.settings()?,
            None if version == 0 => Settings::default(),
            None => {
                return Ok(Some(format!("it was closed under version {version} of the settings, which is missing")));
            }
        };
        let expected = Terms::of(&settings);
        let agree = pinned.zone == expected.zone
            && pinned.invoicing == expected.invoicing
            && pinned.loyalty == expected.loyalty;
        Ok((!agree).then(|| format!("its terms differ from version {version} of the settings, which they came from")))
    }
}
