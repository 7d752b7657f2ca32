//! What is stored in the settings table.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Applied, Source};
use crate::store::{Kind, Stored};

pub const TABLE: &str = "settings";
/// Every version under its number, and the newest also under the empty sort key.
pub(super) const VERSIONS: Kind<Applied> = Kind::<AppliedRecord>::new(TABLE, "settings").converted();
pub(super) const HOLD: Kind<Hold> = Kind::new(TABLE, "hold");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub enum Hold {
    /// The store is incomplete, so no service works on it. Only the export with this id can complete it.
    Importing {
        export: String,
    },
    /// Services work, but do nothing that reaches a customer.
    Unconfirmed,
    Lifted {
        at: Timestamp,
    },
}

#[derive(Serialize, Deserialize, Stored)]
struct AppliedRecord {
    version: u64,
    at: Timestamp,
    source: SourceRecord,
}

impl From<&Applied> for AppliedRecord {
    fn from(applied: &Applied) -> Self {
        Self { version: applied.version, at: applied.at, source: SourceRecord::from(&applied.source) }
    }
}

impl From<AppliedRecord> for Applied {
    fn from(record: AppliedRecord) -> Self {
        Self { version: record.version, at: record.at, source: record.source.into() }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct SourceRecord {
    toml: String,
    files: BTreeMap<String, String>,
}

impl From<&Source> for SourceRecord {
    fn from(source: &Source) -> Self {
        Self { toml: source.toml.clone(), files: source.files.clone() }
    }
}

impl From<SourceRecord> for Source {
    fn from(record: SourceRecord) -> Self {
        Self { toml: record.toml, files: record.files }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_keeps_its_bytes() {
        let source = Source { toml: "a=1".into(), files: [("plans.json".into(), "[]".into())].into() };
        VERSIONS.assert_bytes(
            &Applied { version: 2, at: "2026-11-02T08:00:00Z".parse().unwrap(), source },
            b"\x01\x93\x02\xb42026-11-02T08:00:00Z\x92\xa3a=1\x81\xaaplans.json\xa2[]",
        );
    }

    #[test]
    fn a_hold_keeps_its_bytes() {
        HOLD.assert_bytes(&Hold::Importing { export: "e-1".into() }, b"\x01\x81\xa9Importing\x91\xa3e-1");
        HOLD.assert_bytes(&Hold::Unconfirmed, b"\x01\xabUnconfirmed");
        HOLD.assert_bytes(
            &Hold::Lifted { at: "2026-11-02T08:00:00Z".parse().unwrap() },
            b"\x01\x81\xa6Lifted\x91\xb42026-11-02T08:00:00Z",
        );
    }
}
