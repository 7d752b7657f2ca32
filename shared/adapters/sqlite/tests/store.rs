use std::path::Path;
use std::time::{Duration, Instant};

use farebox_platform::outbox::FactLog;
use farebox_platform::store::{Action, Condition, Key, Record, Store};
use farebox_sqlite::{FILE_NAME, SqliteStore};
use tempfile::TempDir;

const LOG_NAME: &str = "farebox.db-wal";

fn put(name: &str, fact: bool) -> Action {
    let key = Key { table: "billing", partition: name.into(), sort: String::new() };
    Action::Put(Record { key, version: 1, count: 0, fact, body: vec![1] }, Condition::Always)
}

async fn unread(store: &SqliteStore, reader: &str) -> (Vec<u64>, Vec<String>) {
    let facts = store.unread(reader, "billing", 0, 10).await.unwrap();
    facts.into_iter().map(|(position, fact)| (position, fact.key.partition)).unzip()
}

#[tokio::test]
async fn it_conforms() {
    let folder = tempfile::tempdir().unwrap();
    farebox_testkit::conformance::check(&SqliteStore::open(folder.path()).unwrap(), "").await;
}

#[tokio::test]
async fn each_reader_gets_each_fact_once_even_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    store.commit(&[put("a", true), put("b", false), put("c", true)]).await.unwrap();
    let (positions, names) = unread(&store, "one").await;
    assert_eq!(names, ["a", "c"]);
    store.acknowledge("one", "billing", Some(positions[1])).await.unwrap();
    store.acknowledge("one", "billing", Some(positions[0])).await.unwrap();
    store.commit(&[put("a", true), put("d", true)]).await.unwrap();

    let store = SqliteStore::open(folder.path()).unwrap();
    assert_eq!(unread(&store, "one").await.1, ["d"], "a replaced fact is not new, and a cursor never goes back");
    assert_eq!(unread(&store, "two").await.1, ["a", "c", "d"]);
    store.acknowledge("two", "billing", None).await.unwrap();
    assert!(unread(&store, "two").await.1.is_empty());
}

#[test]
fn a_store_from_a_newer_farebox_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(folder.path().join(FILE_NAME)).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let refusal = SqliteStore::open(folder.path()).err().unwrap();
    assert!(refusal.to_string().contains("newer farebox"), "{refusal}");
}

#[cfg(unix)]
#[tokio::test]
async fn the_files_are_private_and_keep_nothing_of_an_erased_contact() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    let key = Key { table: "contacts", partition: "c".into(), sort: String::new() };
    let contact = Record { key: key.clone(), version: 1, count: 0, fact: false, body: b"zebra@example.com".into() };
    store.commit(&[Action::Put(contact, Condition::Always)]).await.unwrap();
    store.commit(&[Action::Delete(key, Condition::Always)]).await.unwrap();
    store.purge().await.unwrap();
    for file in folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("zebra"), "{file:?}");
    }
}

async fn names(store: &SqliteStore) -> Vec<String> {
    let page = store.scan("billing", "", None, 10).await.unwrap();
    page.records.into_iter().map(|record| record.key.partition).collect()
}

fn copy(from: &Path, names: &[&str]) -> TempDir {
    let to = tempfile::tempdir().unwrap();
    for name in names {
        std::fs::copy(from.join(name), to.path().join(name)).unwrap();
    }
    to
}

#[tokio::test]
async fn the_file_is_brought_up_to_date_when_the_store_falls_idle() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    store.commit(&[put("a", true)]).await.unwrap();
    let gives_up = Instant::now() + Duration::from_secs(60);
    while folder.path().join(LOG_NAME).metadata().unwrap().len() > 0 {
        assert!(Instant::now() < gives_up, "the commit stays in the log");
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(names(&SqliteStore::open(copy(folder.path(), &[FILE_NAME]).path()).unwrap()).await, ["a"]);
}

#[tokio::test]
async fn a_writer_that_leaves_brings_the_file_up_to_date_while_another_stays() {
    let folder = tempfile::tempdir().unwrap();
    let _stays = SqliteStore::open(folder.path()).unwrap();
    SqliteStore::open(folder.path()).unwrap().commit(&[put("a", true)]).await.unwrap();
    assert_eq!(names(&SqliteStore::open(copy(folder.path(), &[FILE_NAME]).path()).unwrap()).await, ["a"]);
}

#[test]
fn a_file_that_is_emptied_or_gone_is_refused_and_its_log_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(LOG_NAME), "commits").unwrap();
    assert!(SqliteStore::open(folder.path()).err().unwrap().to_string().contains("farebox.db is missing"));
    std::fs::write(folder.path().join(FILE_NAME), "").unwrap();
    assert!(SqliteStore::open(folder.path()).err().unwrap().to_string().contains("farebox.db is empty"));
    assert_eq!(std::fs::read(folder.path().join(LOG_NAME)).unwrap(), b"commits");
}

#[tokio::test]
async fn a_store_is_made_once_by_many_at_once_even_after_a_crash_in_the_making() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("farebox.db.new"), "half a store").unwrap();
    let stores = std::thread::scope(|scope| {
        let opening = [(); 8].map(|()| scope.spawn(|| SqliteStore::open(folder.path()).unwrap()));
        opening.map(|thread| thread.join().unwrap())
    });
    stores[0].commit(&[put("a", true)]).await.unwrap();
    for store in &stores {
        assert_eq!(names(store).await, ["a"]);
    }
    assert!(!folder.path().join("farebox.db.new").exists());
}

#[tokio::test]
async fn a_writer_counts_as_running_from_its_first_fact_to_its_end() {
    let folder = tempfile::tempdir().unwrap();
    let [writer, other] = [(); 2].map(|()| SqliteStore::open(folder.path()).unwrap());
    assert!(!other.has_running_writer());
    writer.commit(&[put("a", true)]).await.unwrap();
    assert!(other.has_running_writer());
    drop(writer);
    assert!(!other.has_running_writer());
}

#[cfg(unix)]
#[tokio::test]
async fn a_store_in_a_folder_that_takes_no_file_is_read_with_its_log() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    // An open snapshot keeps the commit in the log.
    let _snapshot = SqliteStore::snapshot(folder.path()).unwrap();
    store.commit(&[put("a", true)]).await.unwrap();
    let crashed = copy(folder.path(), &[FILE_NAME, LOG_NAME]);
    // Permissions do not bind root, but nobody can make a file under this name.
    std::os::unix::fs::symlink("no/such/folder", crashed.path().join("farebox.db-shm")).unwrap();

    let store = SqliteStore::open(crashed.path()).unwrap();
    assert_eq!(names(&store).await, ["a"]);
    let refusal = store.commit(&[put("b", true)]).await.unwrap_err().to_string();
    assert!(refusal.contains("cannot be written") && refusal.contains("read-only"), "{refusal}");
    std::fs::write(crashed.path().join(LOG_NAME), "").unwrap();
    assert!(store.scan("billing", "", None, 1).await.unwrap_err().to_string().contains("was changed"));
}
