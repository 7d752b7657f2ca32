//! `farebox audit`.

use anyhow::{Result, bail};
use farebox_operations::admin;
use farebox_operations::{AuditOptions, AuditReport, Difference, Scope};
use farebox_platform::Fault;
use jiff::{SignedDuration, Timestamp};

use super::Context;
use crate::output::{counted, printable};

#[derive(clap::Args)]
pub struct Audit {
    /// Publish again what a consumer never got, and rebuild snapshots, views and the record of the settings in force
    #[arg(long)]
    repair: bool,
    /// Only what was written in the last N days
    #[arg(long, value_name = "N")]
    days: Option<u16>,
}

impl Audit {
    pub async fn run(self, context: &Context) -> Result<()> {
        let farebox = context.target.existing().await?;
        let output = context.output;
        let since = self.days.map(|days| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days)));
        let mut wrong_prices = 0;
        let mut show = |difference: Difference| {
            wrong_prices += usize::from(difference.scope == Scope::Price);
            Ok(output.result(&difference, in_words(&difference)).map_err(Fault::new)?)
        };
        let report = admin::audit(&farebox, AuditOptions { repair: self.repair, since }, &mut show).await?;
        let AuditReport { checked, differences, repaired } = report;
        let left = counted(differences, "difference", "differences");
        let repaired = if self.repair { format!(", {repaired} repaired") } else { String::new() };
        output.result(&report, format_args!("{}, {left}{repaired}.", counted(checked, "check", "checks")))?;
        let advice = match differences {
            0 => return Ok(()),
            _ if differences == wrong_prices => "`config apply --reprice --dry-run` shows what a repricing would mend",
            _ if self.repair => "docs/backup.md says what each kind means",
            _ => "try `audit --repair`",
        };
        bail!("the records do not agree; {advice}")
    }
}

pub fn in_words(Difference { scope, id, problem, repaired }: &Difference) -> String {
    let remark = match scope {
        _ if *repaired => " (repaired)",
        Scope::Price => "; run `farebox config apply --reprice`",
        _ => "",
    };
    printable(&format!("{scope} {id}: {problem}{remark}")).into_owned()
}
