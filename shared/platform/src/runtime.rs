//! How the place where farebox runs behaves. The wiring says so once, so that no service asks whether it runs locally.

use std::time::Duration;

use jiff::SignedDuration;

use crate::settings::{CACHE_LIFETIME, Policy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Runtime {
    /// How long settings are used before they are read again. A change reaches every process within this time.
    pub settings_lifetime: SignedDuration,
    /// Whether a commit checks that the settings which it used are still the newest.
    pub guards_commits: bool,
    /// Whether every service's defaults apply while there are no settings. If not, work waits for settings.
    pub uses_default_settings: bool,
    /// Whether consumers take messages at any time, and not only while a command runs.
    pub consumes_unattended: bool,
    pub scan_cost: ScanCost,
    /// How long a stored fact usually takes to reach its consumers.
    pub fact_delay: Duration,
    /// The most lines that scheduled work may hold in memory at once, where memory is scarce.
    pub max_lines_in_memory: Option<u64>,
}

/// What it costs to read every record of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanCost {
    /// The schedule scans whenever it runs.
    Free,
    /// Each read is paid for, so the schedule scans once a day at most.
    Metered,
}

impl From<Policy> for Runtime {
    fn from(policy: Policy) -> Self {
        match policy {
            Policy::Local => Self {
                settings_lifetime: SignedDuration::ZERO,
                guards_commits: true,
                uses_default_settings: true,
                consumes_unattended: false,
                scan_cost: ScanCost::Free,
                fact_delay: Duration::from_millis(100),
                max_lines_in_memory: None,
            },
            Policy::Stack { use_builtin_tariff } => Self {
                settings_lifetime: CACHE_LIFETIME,
                // The settings' one key would be in every transaction, so a change waits out the cache instead.
                guards_commits: false,
                uses_default_settings: use_builtin_tariff,
                consumes_unattended: true,
                scan_cost: ScanCost::Metered,
                fact_delay: Duration::from_secs(5),
                // A line takes about 2 KB, and a function has little memory.
                max_lines_in_memory: Some(30_000),
            },
        }
    }
}
