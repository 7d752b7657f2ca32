//! `farebox run`.

use std::path::PathBuf;

use anyhow::Result;
use farebox_billing::Settings;
use farebox_files::{DateOrder, InputFile, KnownPlan, ReadOptions};
use farebox_operations::admin;
use farebox_platform::settings;

use jiff::tz::TimeZone;

use super::feed::{Fed, Feed};
use super::options::{CsvForm, scratch_store};
use super::{Context, Status};
use crate::settings_file;

const COLUMNS: &str = "\
Fields for --column: rentalId, customerId, startedAt and endedAt; optionally pricingPlanId, reservedSeconds,
distanceMeters (or distanceKm, or distanceMiles), timezone, bikeId, startStationId and endStationId.
In place of endedAt: durationSeconds, durationMinutes or durationHours.
`--column FIELD=` leaves a recognised column unread.";

#[derive(clap::Args)]
#[command(after_help = COLUMNS)]
pub struct Run {
    /// CSV, .xlsx, or JSON Lines of plain rides or events, also in .gz, .xz or .zip; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    form: CsvForm,
    /// The zone of times without an offset, such as America/Chicago [default: the settings' timezone]
    #[arg(long, value_name = "ZONE", value_parser = settings::time_zone)]
    timezone: Option<TimeZone>,
    /// The order of day, month and year, where the file does not show it
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
    /// Write rejected rows here with their reasons, to mend and run again
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Show what would be charged, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Price every ride, charged before or not, under these settings
    #[arg(long, value_name = "FILE", requires = "dry_run")]
    config: Option<PathBuf>,
}

impl Run {
    pub async fn run(self, context: &Context) -> Result<Status> {
        let mut farebox = context.target.peek().await?;
        if let Some(config) = &self.config {
            farebox = admin::dry_run_under(&farebox, scratch_store()?, settings_file::read(config)?).await?;
        } else {
            settings_file::refuse_unapplied(&farebox, &context.target).await?;
        }
        let settings: Settings = farebox.newest_settings().await?;
        let options = ReadOptions {
            plans: plans(&settings),
            timezone: self.timezone.or(settings.timezone),
            date_order: self.date_order,
            ..self.form.into()
        };
        // Every file is opened first, so that an ambiguous one stops the run before anything is charged.
        let files = self.files.iter().map(|path| InputFile::rides(path, &options)).collect::<Result<Vec<_>, _>>()?;
        let farebox = match (self.dry_run, self.config) {
            (false, _) => context.target.create().await?,
            (true, None) => admin::dry_run(&farebox, scratch_store()?),
            (true, Some(_)) => farebox,
        };
        Feed { what: Fed::Rides, files, rejects: self.rejects, dry_run: self.dry_run }.run(&farebox, context).await
    }
}

fn plans(settings: &Settings) -> Vec<KnownPlan> {
    let mut plans = Vec::new();
    for tariff in settings.tariffs.tariffs() {
        for id in tariff.plan_ids() {
            let name = tariff.plan_name(id).map(str::to_owned);
            plans.push(KnownPlan { id: id.to_owned(), name, is_default: tariff.default_plan() == Some(id) });
        }
    }
    plans
}
