//! Holds the schemas to the ones last released.

mod changes;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::files;
use crate::schema::{Message, Schemas};
use crate::spec::Spec;
use changes::{Change, Effect, changes};

const RELEASED: &str = "schemas/released";

pub fn check(root: &Path, spec: &Spec) -> Result<()> {
    let old = Schemas::load(&root.join(RELEASED))?;
    let new = &spec.schemas;
    let mut breaks = Vec::new();
    // An event's readers validate what they read, so a value that is newly allowed breaks them too.
    for change in changes(&old.envelope, &new.envelope) {
        breaks.push(format!("the envelope: {change}; every producer and consumer depends on it"));
    }
    breaks.extend(changes(&old.twin, &new.twin).iter().map(|change| format!("thin twins: {change}")));
    for event in &old.events {
        for change in changes(&event.schema, successor(event, &new.events)) {
            breaks.push(format!("{}: {change}; {}", event.id(), readers(spec, event, &change)));
        }
    }
    // Only farebox reads commands, so it may take more than it did.
    for command in &old.commands {
        for change in changes(&command.schema, successor(command, &new.commands)) {
            if change.effect == Effect::MayNarrow {
                breaks.push(format!("{}: {change}", command.id()));
            }
        }
    }
    ensure!(
        breaks.is_empty(),
        "these changes break released schemas, and so belong in a new major version:\n  {}",
        breaks.join("\n  ")
    );
    Ok(())
}

/// Makes today's schemas the released ones, unless they break those.
pub fn release(root: &Path) -> Result<()> {
    let spec = Spec::load(root)?;
    if root.join(RELEASED).exists() {
        check(root, &spec)?;
    }
    spec.check()?;
    for folder in ["", "events", "commands"] {
        let released = root.join(RELEASED).join(folder);
        fs::create_dir_all(&released)?;
        for path in files::list(&root.join("schemas").join(folder), "json")? {
            fs::copy(&path, released.join(path.file_name().unwrap_or_default()))?;
        }
    }
    Ok(())
}

fn successor<'a>(old: &Message, current: &'a [Message]) -> &'a Value {
    current.iter().find(|new| new.id() == old.id()).map_or(&Value::Null, |new| &new.schema)
}

fn readers(spec: &Spec, event: &Message, change: &Change) -> String {
    let field = change.path.split(['.', '[']).next().unwrap_or_default();
    let mut readers = spec.consumers(event);
    readers.retain(|(_, subscription)| field.is_empty() || subscription.reads.iter().any(|read| read == field));
    let names: Vec<_> = readers.iter().map(|(service, _)| service.name.as_str()).collect();
    if names.is_empty() { "other teams may read it".into() } else { format!("read by {}", names.join(", ")) }
}
