//! What looks after a store as a whole: settings, audit, backup and dry runs.

pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod config;
pub(crate) mod dry_run;
mod overlay;
pub(crate) mod views;

pub use audit::audit;

pub use backup::resume::{numbers_to_skip, resume, resume_skipping};
pub use backup::{export, import};
pub(crate) use config::refuse_during_repricing;
pub use config::{apply_settings, changes_tariff_in_force};
pub use dry_run::{dry_run, dry_run_under};
pub use views::rebuild_views;
