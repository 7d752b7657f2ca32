//! A dry run is the real code on a store whose writes go nowhere.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use farebox_platform::clock::Clock;
use farebox_platform::settings::{self, Applied, Policy, Source};
use farebox_platform::store::Store;
use farebox_platform::{Error, Platform};
use jiff::Timestamp;

use super::overlay::Overlay;
use crate::{Farebox, Outbox};

/// A farebox that sees what this one has stored, and writes only to the empty store `scratch`. It publishes nothing,
/// and sends nothing.
pub fn dry_run(farebox: &Farebox, scratch: Arc<dyn Store>) -> Farebox {
    let real = &farebox.platform;
    let overlay = Arc::new(Overlay::new(real.store.clone(), scratch));
    let platform = Platform::new(overlay, Arc::new(NoWaiting(real.clock.clone())), real.runtime);
    Farebox::new(platform.acting_as(real.actor.clone()), Outbox::Closed)
}

/// A dry run under other settings, on the empty store `scratch` alone. It knows of no charge, so it prices every ride.
pub async fn dry_run_under(farebox: &Farebox, scratch: Arc<dyn Store>, source: Source) -> Result<Farebox, Error> {
    let clock = farebox.platform.clock.clone();
    settings::apply(&*scratch, &Applied { version: 1, at: clock.now(), source }).await?;
    Ok(Farebox::new(Platform::new(scratch, clock, Policy::Local), Outbox::Closed))
}

/// No other process sees what a dry run writes, so there is never one to wait for.
struct NoWaiting(Arc<dyn Clock>);

#[async_trait]
impl Clock for NoWaiting {
    fn now(&self) -> Timestamp {
        self.0.now()
    }

    async fn sleep(&self, _: Duration) {}

    async fn back_off(&self, attempt: u32) {
        self.0.back_off(attempt).await;
    }
}
