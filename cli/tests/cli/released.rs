//! Every store that a release has written opens whole. `tests/released/write.py` makes them.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use farebox_contract::Descriptor;
use farebox_platform::store::{Action, Condition, Record, commit_each, scan};
use farebox_sqlite::SqliteStore;
use flate2::read::GzDecoder;
use futures::TryStreamExt;
use serde_json::{Value, json};

use crate::harness::Folder;

const STORE: &str = "farebox-data/farebox.db";
const PAYMENT: &str = "paymentId,invoiceNumber,amount,currency\np-3,INV-000004,250.00,EUR";
/// With the kept questions, they read every sort of record. Each is given [`PAYMENT`] as its input.
const WORK: [&str; 5] = ["audit", "audit --days 36500", "receivables", "payments import -", "tick"];

struct Release(PathBuf);

fn releases() -> Vec<Release> {
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/released").read_dir().unwrap();
    let releases: Vec<_> = kept.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).map(Release).collect();
    assert!(!releases.is_empty());
    releases
}

impl Release {
    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.join(name)).unwrap()
    }

    fn store(&self) -> Folder {
        let folder = Folder::new();
        let mut bytes = Vec::new();
        GzDecoder::new(&*self.read("farebox.db.gz")).read_to_end(&mut bytes).unwrap();
        folder.write(STORE, bytes);
        folder
    }

    /// Commands, each with the lines that the release printed.
    fn answers(&self) -> Vec<(String, Vec<Value>)> {
        serde_json::Deserializer::from_slice(&self.read("answers.jsonl")).into_iter().map(Result::unwrap).collect()
    }

    fn assert_same_answers(&self, folder: &Folder) {
        for (question, then) in self.answers() {
            let now = folder.json(&question);
            assert_eq!(now.len(), then.len(), "{question}");
            for line in then {
                assert!(now.iter().any(|now| says_as_much(now, &line)), "{question} no longer gives {line}: {now:#?}");
            }
        }
    }
}

/// A later release may add fields.
fn says_as_much(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => then.iter().all(|(field, then)| says_as_much(&now[field], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| says_as_much(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn a_released_store_gives_the_same_answers_and_work_goes_on_in_it() {
    for release in releases() {
        let folder = release.store();
        release.assert_same_answers(&folder);
        for command in WORK {
            folder.pipe(command, PAYMENT).exits(0);
        }
        let rides = "rentalId,customerId,startedAt,endedAt\n\
                     open,c-1,2025-02-20T08:00:00Z,2025-02-20T08:10:00Z\n\
                     new,c-1,2025-02-22T08:00:00Z,2025-02-22T08:10:00Z";
        folder.pipe("--json run -", rides).exits(0).reports(json!({"charged": 1, "duplicates": 1}));
        folder.farebox("--json close 2025-02").exits(0).reports(json!({"rides": 2, "lastNumber": "INV-000006"}));
        folder.farebox("invoice pdf INV-000001 --output old.pdf").exits(0);
        folder.farebox("audit").exits(0);
    }
}

#[test]
fn a_released_export_gives_the_same_answers() {
    for release in releases() {
        let folder = Folder::new();
        folder.write("export.gz", release.read("export.jsonl.gz"));
        folder.farebox("import export.gz").exits(0);
        release.assert_same_answers(&folder);
        folder.farebox("resume --last-number INV-000005").exits(0);
    }
}

/// It also shows that the tests above leave no sort of record unread.
#[tokio::test]
async fn each_sort_of_record_is_refused_in_a_newer_format() {
    let release = releases().remove(0);
    let (original, mut kinds) = (release.store(), BTreeMap::<_, Vec<Record>>::new());
    let store = SqliteStore::open(&original.path("farebox-data")).unwrap();
    for table in Descriptor::all_tables() {
        let records: Vec<_> = scan(&store, table, String::new()).try_collect().await.unwrap();
        // The others are only a count, or a place in a list.
        for record in records.into_iter().filter(|record| record.body.len() > 2) {
            kinds.entry(record.key.partition.split(['#', '*']).next().unwrap().to_owned()).or_default().push(record);
        }
    }
    assert!(kinds.len() > 25, "{:?}", kinds.keys());
    // These bookmarks of 0.1.0 are not read: the jobs work their places out again.
    for retired in ["auto-close", "booking", "daily-audit", "overdue", "tick"] {
        kinds.remove(retired);
    }
    let questions = release.answers().into_iter().map(|(question, _)| question);
    let commands: Vec<_> = WORK.map(String::from).into_iter().chain(questions).collect();
    for (kind, records) in kinds {
        let folder = release.store();
        let newer = records.into_iter().map(|mut record| {
            record.body[0] = u8::MAX;
            Action::Put(record, Condition::Always)
        });
        commit_each(&SqliteStore::open(&folder.path("farebox-data")).unwrap(), newer.collect()).await.unwrap();
        let refuses = |command: &String| folder.pipe(command, PAYMENT).stderr.contains("from a newer farebox: upgrade");
        assert!(commands.iter().any(refuses), "nothing refuses a newer {kind}");
    }
}

#[test]
fn a_store_with_a_newer_layout_is_refused_and_left_as_it_is() {
    const USER_VERSION_ENDS: usize = 63;
    let folder = releases()[0].store();
    let mut newer = std::fs::read(folder.path(STORE)).unwrap();
    newer[USER_VERSION_ENDS] = u8::MAX;
    folder.write(STORE, &newer);
    for command in ["charges", "tick", "config apply"] {
        folder.write("farebox.toml", "");
        folder.farebox(command).exits(1).notes("layout 255, from a newer farebox: upgrade");
    }
    assert!(std::fs::read(folder.path(STORE)).unwrap() == newer);
}
