//! A close leaves three records that must agree: its place in the counter, the terms that it pinned, and its invoices.

use std::collections::BTreeSet;

use farebox_contract::Month;
use farebox_platform::Fault;
use farebox_platform::settings;
use futures::TryStreamExt;

use crate::Invoicing;
use crate::Settings;
use crate::records::invoice::SNAPSHOTS;
use crate::records::terms::{PinnedTerms, Terms};

impl Invoicing {
    /// The months whose close has begun, by the counter or by their pinned terms.
    pub async fn months_with_a_close(&self) -> Result<BTreeSet<Month>, Fault> {
        let pinned = PinnedTerms::read_all(self.store()).await?;
        let mut months: BTreeSet<_> = pinned.iter().map(|pinned| pinned.month).collect();
        let (closed, closing) = self.closed_and_closing().await?;
        months.extend([closed, closing].into_iter().flatten());
        Ok(months)
    }

    /// The months for which a close has issued invoices. It reads every invoice.
    pub async fn invoiced_months(&self) -> Result<BTreeSet<Month>, Fault> {
        let mut months = BTreeSet::new();
        let mut invoices = SNAPSHOTS.scan(self.store());
        while let Some(invoice) = invoices.try_next().await? {
            if let Ok(issued) = invoice.issued()
                && let Some(month) = issued.details.period
            {
                months.insert(month);
            }
        }
        Ok(months)
    }

    /// What is wrong with the records of a month whose close has begun.
    pub async fn check_close(&self, month: Month) -> Result<Vec<String>, Fault> {
        let mut problems = Vec::new();
        let (closed, closing) = self.closed_and_closing().await?;
        if closed < Some(month) && closing != Some(month) {
            problems.push("it had a close, but is recorded as open".into());
        }
        match PinnedTerms::read(self.store(), month).await? {
            Some(pinned) => self.check_terms(&pinned.terms, &mut problems).await?,
            None => problems.push("its terms are missing, so late rides would get another month's tax rate".into()),
        }
        Ok(problems)
    }

    async fn check_terms(&self, pinned: &Terms, problems: &mut Vec<String>) -> Result<(), Fault> {
        let version = pinned.settings_version;
        let settings = match settings::applied(self.store(), Some(version)).await? {
            Some(applied) => applied.settings()?,
            None if version == 0 => Settings::default(),
            None => {
                problems.push(format!("it was closed under version {version} of the settings, which is missing"));
                return Ok(());
            }
        };
        let expected = Terms::of(&settings);
        let agree = pinned.zone == expected.zone
            && pinned.invoicing == expected.invoicing
            && pinned.loyalty == expected.loyalty;
        if !agree {
            problems.push(format!("its terms differ from version {version} of the settings, which they came from"));
        }
        Ok(())
    }
}
