//! What the world does to a stack or a local store.

use farebox_billing::Reason;
use farebox_contract::Month;
use farebox_customers::{Contact, Update};
use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::jobs;
use farebox_operations::{ApplyOptions, ApplyReport, AuditOptions, QuarantineFilter};
use farebox_platform::Error;

use crate::cloud::Cloud;
use crate::scenario::{Scenario, Tariff};

#[derive(Clone, Debug)]
pub enum Job {
    Ingest(String),
    Command(String),
    ImportContacts,
    Configure {
        tax_percent: i64,
        tariff: Tariff,
    },
    Reprice(Tariff),
    Adjust {
        rental: String,
        cents: i64,
    },
    Close(Month),
    Tick,
    /// The schedule of the notifications function.
    SendWaiting,
    RebuildViews,
    RetryQuarantine,
    Repair,
}

impl Job {
    /// The schedule runs again by itself, and nothing waits for a rebuild or a retry while faults strike.
    pub fn may_be_given_up(&self) -> bool {
        matches!(self, Self::Tick | Self::SendWaiting | Self::RebuildViews | Self::RetryQuarantine)
    }

    pub async fn perform(self, cloud: &Cloud, scenario: &Scenario) -> Result<(), Error> {
        let farebox = cloud.farebox();
        let reason = Reason::new("A simulated reason")?;
        match self {
            Self::Ingest(body) => cloud.ingest.send(body),
            Self::Command(body) => cloud.commands.send(body),
            Self::ImportContacts => {
                commands::update_contacts(&farebox, &scenario.customers().map(contact).collect::<Vec<_>>()).await?
            }
            Self::Configure { tax_percent, tariff } => {
                let applied =
                    admin::apply_settings(&farebox, scenario.settings(tax_percent, tariff), ApplyOptions::default());
                unless_overtaken(applied.await)?;
            }
            Self::Reprice(tariff) => {
                // A reason of its own makes each attempt's messages read differently.
                let reason = Reason::new(&format!("Repricing {}", cloud.fate.draw(..)))?;
                let options = ApplyOptions { reprice: Some(reason) };
                unless_overtaken(admin::apply_settings(&farebox, scenario.settings(20, tariff), options).await)?;
            }
            Self::Adjust { rental, cents } => {
                let amount = format!("{}.{:02}", cents / 100, cents % 100);
                match commands::adjust(&farebox, &rental, &amount, &reason).await {
                    // The ride may be a dead letter.
                    Err(Error::NotFound(why)) => {
                        commands::retry_quarantined(
                            &farebox,
                            QuarantineFilter { rental: Some(rental), ..Default::default() },
                        )
                        .await?;
                        return Err(Error::NotFound(why));
                    }
                    result => _ = result?,
                }
            }
            Self::Close(month) => _ = commands::close_month(&farebox, month).await?,
            Self::Tick => _ = jobs::tick(&farebox, cloud.fate.within(60_000)).await?,
            Self::SendWaiting => {
                _ = cloud.notifications(cloud.warm_platform()).send_waiting(jiff::Timestamp::MAX).await?;
            }
            Self::RebuildViews => _ = admin::rebuild_views(&farebox, None).await?,
            Self::RetryQuarantine => _ = commands::retry_quarantined(&farebox, QuarantineFilter::default()).await?,
            Self::Repair => {
                _ = admin::audit(&farebox, AuditOptions { repair: true, since: None }, &mut |_| Ok(())).await?
            }
        }
        Ok(())
    }
}

/// An operator who is told that a colleague has changed the tariff leaves it at that.
fn unless_overtaken(applied: Result<ApplyReport, Error>) -> Result<(), Error> {
    match applied {
        Ok(_) | Err(Error::Refused(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

fn contact(customer_id: String) -> Update {
    let email = Some(format!("{customer_id}@example.com"));
    let phone = Some("+15555550100".into());
    Update::new(Contact { customer_id, email, phone, ..Contact::default() }).unwrap()
}
