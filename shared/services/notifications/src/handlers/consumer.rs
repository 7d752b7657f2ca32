//! The two ways in which sending starts: a queue delivers facts, or someone goes through what waits.

use async_trait::async_trait;
use farebox_contract::Invalid;
use farebox_platform::delivery::{Consumer, Outcome};
use farebox_platform::{Fault, Platform};
use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};

use crate::handlers::enqueue::enqueue;
use crate::handlers::sending::SendingPass;
use crate::{Channel, Enqueued, Notice, Notifications, Report, SERVICE, ledger};

#[async_trait]
impl Consumer for Notifications {
    const NAME: &'static str = SERVICE;
    type Input = Notice;
    type Effect = Enqueued;

    fn read(body: &str) -> Result<Option<Notice>, Invalid> {
        Notice::read(body)
    }

    /// A fact is to come again while a message of it waits or is claimed, even once it is too old to be enqueued.
    async fn handle(&self, notices: Vec<Notice>) -> Vec<Outcome<Enqueued>> {
        let deadline = self.platform.clock.now() + Self::SENDING_TIME;
        let settings = match self.platform.settings_with::<crate::NotificationsSection>().await {
            Ok(settings) => settings,
            Err(fault) => return vec![Outcome::Retry(fault); notices.len()],
        };
        let mut outcomes = enqueue(&self.platform, &settings, &notices).await;
        let mut report = Report::default();
        for channel in Channel::ALL {
            let mut pass = SendingPass::new(self, &settings, deadline, &mut report);
            for (notice, outcome) in notices.iter().zip(&mut outcomes) {
                if channel.via(notice.kind(), &settings).is_some()
                    && let Err(fault) = pass.send_if_waiting(&notice.id(channel)).await
                {
                    *outcome = Outcome::Retry(fault);
                }
            }
            pass.close().await;
        }
        outcomes
    }

    fn platform(&self) -> &Platform {
        &self.platform
    }
}

impl Notifications {
    /// How long a function may start new sends, so that the last one still ends before the function's time-out.
    pub const SENDING_TIME: SignedDuration = SignedDuration::from_secs(40);

    /// Tries each message that waits, however old its fact is by now. None is started after `deadline`.
    pub async fn send_waiting(&self, deadline: Timestamp) -> Result<Report, Fault> {
        let mut report = Report::default();
        for channel in Channel::ALL {
            let mut line = ledger::line(&*self.platform.store, channel);
            let Some(mut id) = line.try_next().await? else { continue };
            let settings = self.platform.settings_with::<crate::NotificationsSection>().await?;
            let mut pass = SendingPass::new(self, &settings, deadline, &mut report);
            // The report has what went wrong.
            while pass.send_if_waiting(&id).await.is_ok() || !pass.has_halted() {
                let Some(next) = line.try_next().await? else { break };
                id = next;
            }
            pass.close().await;
        }
        Ok(report)
    }
}
