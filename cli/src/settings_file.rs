//! Settings as files on this machine.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use farebox_operations::{AllSections, Farebox};
use farebox_platform::settings::Source;

use crate::target::Target;

const USUAL_NAME: &str = "farebox.toml";

/// Reads and checks a settings file. The files it names are found from its folder.
pub fn read(path: &Path) -> Result<Source> {
    let in_file = |problem: String| anyhow!("{}: {problem}", path.display());
    let folder = path.parent().unwrap_or(Path::new(""));
    let read = Source::read::<AllSections>(&text(path).map_err(in_file)?, |name| text(&folder.join(name)));
    Ok(read.map_err(|error| in_file(error.to_string()))?.0)
}

fn text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    (File::open(path).and_then(|file| file.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)))
        .map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.len() > Source::MAX_BYTES {
        return Err(format!("is larger than the limit of {} KB", Source::MAX_BYTES / 1024));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err("is not UTF-8 text: save it as UTF-8".into());
    }
    Ok(text.into_owned())
}

/// Someone who has edited `farebox.toml` expects it to count, and a wrong charge is hard to take back.
pub async fn refuse_unapplied(farebox: &Farebox, target: &Target) -> Result<()> {
    if !Path::new(USUAL_NAME).exists() {
        return Ok(());
    }
    let written = read(Path::new(USUAL_NAME))?;
    let stored = farebox.applied_settings(None).await?.map(|applied| applied.source).unwrap_or_default();
    if !written.says_the_same_as(&stored) {
        bail!(
            "{USUAL_NAME} in this folder differs from the stored settings: \
             apply it with `{} config apply {USUAL_NAME}`, or move it away",
            target.command()
        );
    }
    Ok(())
}
