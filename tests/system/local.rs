//! Runs the YAML files beside it against the local program. tests/local-aws runs the same files against a stack.

mod validate;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use farebox_contract::Descriptor;
use farebox_platform::Platform;
use farebox_platform::clock::SystemClock;
use farebox_platform::delivery::Outcome;
use farebox_platform::outbox::{FactLog, relay};
use farebox_platform::settings::Policy;
use farebox_sqlite::SqliteStore;
use farebox_testkit::RecordingBus;
use serde::Deserialize;
use serde_json::{Map, Value};
use tempfile::TempDir;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/system");
const MOST_FACTS: usize = 10_000;

type Rows = Vec<Map<String, Value>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SystemTest {
    steps: Vec<Step>,
    #[serde(default)]
    events: BTreeMap<String, Rows>,
    #[serde(default)]
    twins: BTreeMap<String, Rows>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Step {
    Send { send: Vec<Value> },
    Run { run: Vec<String>, prints: Option<Rows> },
}

/// Gives the events that were published.
async fn run(yaml: &str) -> Result<Vec<Value>> {
    let test: SystemTest = serde_saphyr::from_str(yaml)?;
    let folder = TempDir::new()?;
    let folder = folder.path();
    printed(farebox(folder, &["config", "apply", &format!("{FOLDER}/settings.toml")]), &[0])?;
    for step in test.steps {
        match step {
            Step::Send { send } => {
                fs::write(folder.join("input"), json_lines(&send))?;
                printed(farebox(folder, &["run", "input"]), &[0, 3])?;
            }
            Step::Run { run, prints } => {
                let found = printed(farebox(folder, &run), &[0]).with_context(|| run.join(" "))?;
                prints.map_or(Ok(()), |wanted| compare(&found, &wanted)).with_context(|| run.join(" "))?;
            }
        }
    }
    let published = published(folder).await?;
    for (category, kinds) in [("integration", test.events), ("notification", test.twins)] {
        for (kind, wanted) in kinds {
            let found = published.iter().filter(|event| event["type"] == kind && event["category"] == category);
            let found: Vec<_> = found.map(|event| event["data"].clone()).collect();
            compare(&found, &wanted).with_context(|| format!("{kind} ({category})"))?;
        }
    }
    Ok(published)
}

fn farebox(folder: &Path, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_farebox")).arg("--json").args(arguments).current_dir(folder).output().unwrap()
}

fn printed(Output { status, stdout, stderr }: Output, statuses: &[i32]) -> Result<Vec<Value>> {
    ensure!(status.code().is_some_and(|code| statuses.contains(&code)), "{status}: {}", String::from_utf8(stderr)?);
    String::from_utf8(stdout)?.lines().map(|line| Ok(line.parse()?)).collect()
}

fn json_lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// The local program has no bus, so the relay is run over the facts that it has stored.
async fn published(folder: &Path) -> Result<Vec<Value>> {
    let store = Arc::new(SqliteStore::open(&folder.join("farebox-data"))?);
    let platform = Platform::new(store.clone(), Arc::new(SystemClock), Policy::Local);
    let bus = RecordingBus::default();
    for table in Descriptor::all_tables() {
        let facts: Vec<_> =
            store.unread("test", table, 0, MOST_FACTS).await?.into_iter().map(|(_, fact)| fact).collect();
        let outcomes = relay(&platform, &bus, farebox_operations::events_of, &facts).await;
        outcomes.into_iter().try_for_each(Outcome::into_result)?;
    }
    Ok(bus.events())
}

/// In any order, and by the fields that the wanted rows name. A field that is absent counts as null.
fn compare(found: &[Value], wanted: &Rows) -> Result<()> {
    let fields = || wanted.iter().flat_map(Map::keys);
    let sorted = |rows: &[Value]| {
        let cut = |row: &Value| Value::from_iter(fields().map(|field| (field, row[field].clone()))).to_string();
        let mut rows: Vec<_> = rows.iter().map(cut).collect();
        rows.sort();
        rows.join("\n")
    };
    let expected = sorted(&wanted.iter().cloned().map(Value::from).collect::<Vec<_>>());
    ensure!(sorted(found) == expected, "wanted\n{expected}\nfound\n{}", json_lines(found));
    Ok(())
}

#[tokio::test]
async fn every_file_passes() {
    let mut published = Vec::new();
    for path in fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "yaml") {
            let passed = run(&fs::read_to_string(&path).unwrap()).await;
            published.extend(passed.with_context(|| path.display().to_string()).unwrap());
        }
    }
    assert!(!published.is_empty());
    // xtask/checks gives these to a CloudEvents SDK.
    fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/published.jsonl"), json_lines(&published)).unwrap();
}

#[tokio::test]
async fn a_wrong_expectation_fails() {
    let cases = [
        ("rides: 2", "rides: 3", "customers"),
        ("    - { rentalId: r-2, amount: 100 }\n", "", "ChargeCreated (integration)"),
        ("amount: null", "amount: 50", "ChargeCreated (notification)"),
        ("twins:", "twin:", "unknown field"),
    ];
    for (right, wrong, words) in cases {
        let error = run(&include_str!("charged-once.yaml").replace(right, wrong)).await.unwrap_err();
        assert!(error.to_string().contains(words), "{error:#}");
    }
}
