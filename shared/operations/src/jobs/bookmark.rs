//! Where the jobs keep their places, and how often they begin again.

use farebox_platform::job::Repeat;
use farebox_platform::{Error, ScanCost};

use crate::Farebox;

/// The jobs' own table. All that it holds can be worked out again, so a backup leaves it out.
pub(crate) const TABLE: &str = "operations";

/// For a job that reads every account or receivable.
pub(super) async fn daily_where_reads_cost(farebox: &Farebox) -> Result<Repeat, Error> {
    Ok(match farebox.platform.runtime.scan_cost {
        ScanCost::Free => Repeat::AtEveryCall,
        ScanCost::Metered => Repeat::Daily(farebox.zone().await?),
    })
}
