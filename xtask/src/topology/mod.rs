//! Guards terraform/topology.txt: the resources that Terraform plans, and how they are wired.

mod plan;
mod text;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::files;

pub const GOLDEN: &str = "terraform/topology.txt";

pub fn check(root: &Path) -> Result<()> {
    let changes = changes(&files::read_if_any(&root.join(GOLDEN))?, &planned(root)?);
    ensure!(changes.is_empty(), "the topology has changed:\n{changes}If that is meant: cargo xtask topology --accept");
    Ok(())
}

/// Writes the file, and says what has changed.
pub fn accept(root: &Path) -> Result<String> {
    let old = files::read_if_any(&root.join(GOLDEN))?;
    let new = planned(root)?;
    files::write(&root.join(GOLDEN), &new)?;
    Ok(changes(&old, &new))
}

/// A diff, and after it a warning for each resource whose data would not survive.
pub fn changes(old: &str, new: &str) -> String {
    let lost = old.lines().filter(|line| line.contains(text::HOLDS_DATA) && !new.lines().any(|kept| kept == *line));
    let warnings =
        lost.map(|line| format!("DATA LOSS: this is renamed, rekeyed or removed, which deletes it: {line}\n"));
    files::diff(old, new) + &warnings.collect::<String>()
}

fn planned(root: &Path) -> Result<String> {
    Ok(text::describe(&plan::resources(root)?))
}
