//! The local store and the files beside it, when disks, signals and other commands get in the way.

use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use farebox_billing::Billing;
use farebox_platform::Platform;
use farebox_platform::clock::SystemClock;
use farebox_platform::delivery::deliver;
use farebox_platform::settings::Policy;
use farebox_sqlite::SqliteStore;
use farebox_testkit::{event, ride};
use serde_json::json;

use crate::harness::{Folder, Ran, rides};

const STORE: &str = "farebox-data/farebox.db";

fn with_rides(count: usize) -> Folder {
    let ids: Vec<_> = (0..count).map(|n| format!("r{n}")).collect();
    let folder = Folder::new();
    folder.write("rides.csv", rides(&ids.iter().map(|rental| (&**rental, "c", 10)).collect::<Vec<_>>()));
    folder.farebox("run rides.csv").exits(0);
    folder
}

fn with_an_invoice() -> Folder {
    let folder = Folder::new();
    let seller = "name = 'Bikes'\nstreet = 'Markt 1'\npostcode = '04109'\ncity = 'Leipzig'\ncountry = 'DE'";
    folder.write("farebox.toml", format!("[invoicing]\ntax_percent = 0\n[seller]\n{seller}"));
    folder.farebox("config apply").exits(0);
    folder.pipe("run -", &rides(&[("r", "c", 10)])).exits(0);
    folder.farebox("close 2026-11").exits(0);
    folder
}

/// It is killed when the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let gives_up = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < gives_up, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Runs a line of shell, in which `$FAREBOX` is the program.
#[cfg(unix)]
fn shell(folder: &Folder, line: &str) -> Ran {
    let farebox = folder.command("");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line]).env("FAREBOX", farebox.get_program()).current_dir(folder.path(""));
    for (name, value) in farebox.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let output = shell.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// No file can grow past this many blocks of 512 bytes. With the signal ignored, a write fails as on a full disk.
#[cfg(unix)]
fn with_room_for(blocks: u32, folder: &Folder, arguments: &str) -> Ran {
    shell(folder, &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$FAREBOX\" {arguments}"))
}

fn files_in(folder: &Folder, name: &str) -> Vec<std::path::PathBuf> {
    folder.path(name).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_copy_of_the_file_has_what_was_charged_while_serve_runs() {
    let folder = with_rides(1);
    let mut serve = Running(folder.command("serve --port 0").stdout(Stdio::piped()).spawn().unwrap());
    std::io::Read::read_exact(serve.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    folder.pipe("run -", &rides(&[("later", "c", 10)])).exits(0);
    wait_until(|| {
        folder.write("copy/farebox.db", std::fs::read(folder.path(STORE)).unwrap());
        folder.farebox("--data copy charges").stdout.contains("later")
    });
}

#[test]
fn an_emptied_store_charges_nothing_again() {
    let folder = with_rides(1);
    folder.write(STORE, "");
    for command in ["run rides.csv", "charges", "audit"] {
        folder.farebox(command).exits(1).notes("farebox.db is empty").notes("restore a backup");
    }
}

#[tokio::test]
async fn the_audit_reports_unbooked_rides_only_once_their_writer_is_gone() {
    let folder = with_rides(1);
    let store = Arc::new(SqliteStore::open(&folder.path("farebox-data")).unwrap());
    // As `run` does, it charges first, and leaves the booking for later.
    let billing = Billing::new(Platform::new(store, Arc::new(SystemClock), Policy::Local));
    let ended = |rental| [event(rental, "RentalEnded", ride(rental, "c", 60)).to_string()].into_iter().collect();
    deliver(&billing, ended("under-way")).await;
    folder.farebox("audit").exits(0);
    deliver(&billing, ended("left")).await;
    drop(billing);
    folder.farebox("audit").exits(1).prints("charge left: invoicing never got its charge");
}

#[cfg(unix)]
#[test]
fn a_store_on_a_full_disk_is_listed_and_exported_and_a_write_says_why_it_fails() {
    // The index of SQLite's log takes 64 blocks, and this export far fewer.
    const BLOCKS: u32 = 32;
    let folder = with_rides(2);
    with_room_for(BLOCKS, &folder, "charges").exits(0).prints("r1");
    with_room_for(BLOCKS, &folder, "export backup.gz").exits(0);
    with_room_for(BLOCKS, &folder, "adjust r1 --amount 0 --reason Test").exits(1).notes("its disk is full");
    folder.farebox("--data new import backup.gz").exits(0);
    assert_eq!(folder.json("--data new charges"), folder.json("charges"));
}

#[cfg(unix)]
#[test]
fn documents_are_private_also_where_they_replace_a_public_file() {
    use std::os::unix::fs::PermissionsExt;

    let folder = with_an_invoice();
    let script = "umask 0; echo old > one.pdf; \"$FAREBOX\" invoice pdf INV-000001 --output one.pdf && \
                  \"$FAREBOX\" invoices export 2026-11 --kind pdf --output out";
    shell(&folder, script).exits(0);
    assert!(std::fs::read(folder.path("one.pdf")).unwrap().starts_with(b"%PDF"));
    for name in ["one.pdf", "out", "out/INV-000001.pdf"] {
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_document_that_does_not_fit_leaves_no_file_and_spoils_no_old_one() {
    let folder = with_an_invoice();
    folder.write("out/old.pdf", "old");
    // While this is open, the store needs no more room.
    let _store = SqliteStore::open(&folder.path("farebox-data")).unwrap();
    for name in ["new", "old"] {
        with_room_for(1, &folder, &format!("invoice pdf INV-000001 --output out/{name}.pdf"))
            .notes("cannot write out/");
    }
    assert_eq!(files_in(&folder, "out"), [folder.path("out/old.pdf")]);
    assert_eq!(folder.read("out/old.pdf"), "old");
}

#[cfg(target_os = "linux")]
#[test]
fn an_export_that_is_killed_leaves_nothing_behind() {
    let folder = with_rides(2000);
    std::fs::create_dir(folder.path("out")).unwrap();
    // The system kills it at its first write past this size.
    shell(&folder, "ulimit -c 0; ulimit -f 80; \"$FAREBOX\" export out/backup.gz; kill -l $?").prints("XFSZ");
    assert!(files_in(&folder, "out").is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn no_control_code_reaches_a_terminal_and_a_file_gets_the_text_exactly() {
    let folder = Folder::new();
    let name = "Eve\u{1b}[2J\u{9b}2J";
    folder.pipe("run -", &rides(&[("r", name, 10)])).exits(0);
    for arguments in ["charges --format csv", "charges --json", "customers --format csv"] {
        let shown = shell(&folder, &format!("script -qec '\"$FAREBOX\" {arguments}' /dev/null")).exits(0).prints("Eve");
        assert!(!shown.stdout.contains(['\u{1b}', '\u{9b}']), "{shown:?}");
    }
    folder.farebox("charges --format csv").prints(name);
    assert_eq!(folder.column("charges", "customerId"), [name]);
}

#[test]
fn from_after_to_is_wrong_usage_in_every_list() {
    let folder = with_rides(1);
    for list in ["charges", "invoices", "revenue", "notifications", "quarantine"] {
        folder.farebox(&format!("{list} --from 2026-11-03 --to 2026-11-02")).exits(2).notes("is after --to");
        folder.farebox(&format!("{list} --from 2026-11-02 --to 2026-11-02")).exits(0);
    }
}

#[test]
fn resume_skips_numbers_only_when_told_how_many() {
    let folder = with_an_invoice();
    folder.farebox("export backup.gz").exits(0);
    folder.farebox("--data new import backup.gz").exits(0);
    folder.farebox("--data new resume --last-number INV-000010").exits(1).notes("add --skip 9");
    let resumed = folder.farebox("--json --data new resume --last-number INV-000010 --skip 9");
    resumed.exits(0).reports(json!({"lostDocuments": 9}));
}
