use std::process::{Command, Stdio};

use farebox_notifications::ledger::{self, CLAIM_LIFETIME, Entry, Status};
use farebox_sqlite::SqliteStore;
use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::harness::{Folder, Ran};
use crate::mail_server::{Act, MailServer, Step};

const SETTINGS: &str = "[notifications]\nenabled = true\nemail = 'smtp'\nfrom = 'billing@example.com'\n";

/// A store with notifications on, one customer, and her ride of an hour ago in rides.csv.
struct Office {
    folder: Folder,
    server: MailServer,
}

impl Office {
    fn new() -> Self {
        let office = Self { folder: Folder::new(), server: MailServer::start() };
        office.configure(SETTINGS).exits(0);
        office.folder.write("contacts.csv", "customerId,name,email\nc-1,Ada,ada@example.com\n");
        office.farebox("customers import contacts.csv").exits(0);
        office.write_rides(&[("r-1", 1)]);
        office
    }

    fn configure(&self, settings: &str) -> Ran {
        self.folder.write("settings.toml", settings);
        self.farebox("config apply settings.toml")
    }

    /// Each is a rental, and how many hours ago it ended.
    fn write_rides(&self, rides: &[(&str, i64)]) {
        let row = |&(rental, hours): &(&str, i64)| {
            let ended = Timestamp::now() - SignedDuration::from_hours(hours);
            format!("{rental},c-1,{:.0},{ended:.0}\n", ended - SignedDuration::from_mins(20))
        };
        let rows: String = rides.iter().map(row).collect();
        self.folder.write("rides.csv", format!("rentalId,customerId,startedAt,endedAt\n{rows}"));
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.folder.command(arguments);
        command.env("FAREBOX_SMTP_URL", &self.server.url);
        command
    }

    fn farebox(&self, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn kill_a_run_at(&self, step: Step) {
        self.server.set(Some((step, Act::Hold)));
        let mut run = self.command("run rides.csv").stdout(Stdio::null()).spawn().unwrap();
        self.server.wait_until_holding();
        run.kill().unwrap();
        run.wait().unwrap();
        self.server.set(None);
    }

    /// What the ledger will say once every claim has expired.
    async fn statuses_later(&self) -> Vec<Status> {
        let store = SqliteStore::open(&self.folder.path("farebox-data")).unwrap();
        let entries: Vec<Entry> = ledger::entries(&store).try_collect().await.unwrap();
        entries.iter().map(|entry| entry.status(Timestamp::now() + CLAIM_LIFETIME)).collect()
    }
}

#[tokio::test]
async fn no_kill_repeats_a_message_or_hides_its_loss() {
    let before_the_claim = (Step::Greeting, 1, Status::Sent);
    let between_claim_and_send = (Step::From, 0, Status::Unknown);
    let after_the_send = (Step::End, 1, Status::Unknown);
    for (step, mails, status) in [before_the_claim, between_claim_and_send, after_the_send] {
        let office = Office::new();
        office.kill_a_run_at(step);
        office.farebox("--json run rides.csv").exits(0).reports(json!({"duplicates": 1}));
        office.farebox("catch-up").exits(0);
        let statuses = office.statuses_later().await;
        assert_eq!((office.server.taken().len(), statuses), (mails, vec![status]), "killed at {step:?}");
    }
}

#[test]
fn an_outage_delays_messages_and_fails_no_work() {
    let office = Office::new();
    office.write_rides(&[("r-1", 1), ("r-2", 2), ("r-3", 71), ("old", 73)]);
    office.server.set(Some((Step::Greeting, Act::HangUp)));
    let run = office.farebox("--json run rides.csv").exits(0).reports(json!({"charged": 4}));
    assert_eq!(run.stderr.matches("the work is stored, but messages wait").count(), 1, "{run:#?}");
    office.farebox("catch-up").exits(1).notes("cannot use the mail server 127.0.0.1:");
    assert_eq!(office.folder.column("notifications", "status"), ["waiting"; 3]);

    office.server.set(None);
    let racing: Vec<_> = (0..3).map(|_| office.command("catch-up").spawn().unwrap()).collect();
    assert!(racing.into_iter().all(|mut command| command.wait().unwrap().success()));
    assert_eq!(office.folder.column("notifications", "status"), ["sent"; 3]);
    assert_eq!(office.server.taken().len(), 3);
}

#[test]
fn a_servers_answer_decides_the_status_and_its_words_are_kept_nowhere() {
    let cases = [
        (Step::Greeting, Act::Say("554 not for ada@example.com"), "waiting"),
        (Step::From, Act::Say("550 not for ada@example.com"), "waiting"),
        (Step::To, Act::Say("452 ada@example.com is full"), "waiting"),
        (Step::To, Act::Say("530 sign in to write to ada@example.com"), "waiting"),
        (Step::To, Act::Say("what is ada@example.com"), "waiting"),
        (Step::To, Act::Say("550 ada@example.com is unknown"), "failed"),
        (Step::End, Act::Say("451 later for ada@example.com"), "waiting"),
        (Step::End, Act::Say("554 spam for ada@example.com"), "failed"),
        (Step::End, Act::HangUp, "unknown"),
    ];
    for (step, act, status) in cases {
        let office = Office::new();
        office.server.set(Some((step, act)));
        let run = office.farebox("run rides.csv").exits(0).notes("note: ");
        let listed = office.farebox("--json notifications").reports(json!({"status": status}));
        assert!(!format!("{run:?} {listed:?}").contains("ada@"), "{run:?} {listed:?}");

        office.server.set(None);
        office.farebox("catch-up").exits(0);
        let by_itself = usize::from(status != "failed");
        assert_eq!(office.server.taken().len(), by_itself, "{listed:?}");
        let id = listed.json()[0]["id"].as_str().unwrap().to_owned();
        office.farebox(&format!("--json notifications resend {id}")).reports(json!({"sent": 1}));
        assert_eq!(office.server.taken().len(), by_itself + 1);
    }
}

#[test]
fn nothing_goes_out_in_plain_text_where_tls_is_required() {
    let mut office = Office::new();
    office.server.url = office.server.url.replace("//", "//user:secret@") + "?tls=required";
    let run = office.farebox("run rides.csv").exits(0).notes("STARTTLS is not supported");
    assert!(office.server.taken().is_empty() && !run.stderr.contains("secret"));
}

#[test]
fn turning_it_on_finds_no_backlog() {
    let office = Office::new();
    office.configure("").exits(0);
    office.farebox("run rides.csv").exits(0);
    office.configure(&format!("{SETTINGS}sms = 'log'")).exits(0);
    office.farebox("catch-up").exits(0);
    office.farebox("notifications").prints("No messages.");

    office.write_rides(&[("r-2", 1)]);
    office.farebox("run rides.csv --dry-run").exits(0);
    assert_eq!(office.server.taken().len(), 0);
    office.farebox("run rides.csv").exits(0);
    assert_eq!(office.server.taken().len(), 1);
    assert_eq!(office.folder.column("notifications --status skipped", "channel"), ["sms"]);
}

#[test]
fn a_wording_is_checked_stored_and_previewed() {
    let office = Office::new();
    let settings = format!("{SETTINGS}wording.de = 'de.toml'");
    office.folder.write("de.toml", "receipt.subject = 'Quittung: {{ betrag }}'");
    office.configure(&settings).exits(1).notes("wording.de.receipt.subject: there is no variable `betrag`");
    office.folder.write("de.toml", "receipt.subject = 'Quittung: {{ amount }}'");
    office.configure(&settings).exits(0);
    office.folder.write("de.toml", office.farebox("notifications wording").stdout);
    office.farebox("notifications preview --language de").prints("Subject: Quittung: 1.00 EUR");
    office.farebox("notifications preview --language de --config settings.toml").prints("Subject: Receipt");
    office.farebox("notifications preview overdue --html").prints("<!DOCTYPE html>");
    office.farebox("notifications resend").exits(2);
    office.farebox("notifications resend 1a --status sent").exits(2);
}

#[test]
fn a_domain_with_an_umlaut_goes_through_a_server_that_takes_only_ascii() {
    let office = Office::new();
    office.folder.write("contacts.csv", "customerId,email\nc-1,ada@bücher.example\n");
    office.farebox("customers import contacts.csv").exits(0);
    office.farebox("run rides.csv").exits(0);
    assert!(office.server.taken().concat().contains("To: ada@xn--bcher-kva.example"));
}

#[test]
fn a_mailed_invoice_keeps_the_details_that_it_showed() {
    let office = Office::new();
    let seller = |name| {
        format!("{SETTINGS}[seller]\nname = '{name}'\nstreet = 'A 1'\npostcode = '1'\ncity = 'B'\ncountry = 'DE'")
    };
    office.folder.write("old.csv", crate::harness::rides(&[("old", "c-1", 10)]));
    office.farebox("run old.csv").exits(0);
    office.farebox("close 2026-11").exits(0);
    office.configure(&seller("First Bikes")).exits(0);
    office.farebox("notifications resend --status failed").exits(0);
    assert!(office.server.taken().concat().contains("INV-000001.pdf"));
    office.configure(&seller("Second Bikes")).exits(0);
    office.folder.write("contacts.csv", "customerId,country\nc-1,DE\n");
    office.farebox("customers import contacts.csv").exits(0);
    office.configure(&format!("{}\ncompany_id = 'HRB 1'", seller("Second Bikes"))).exits(0);
    office.farebox("invoice ubl INV-000001 --output invoice.xml").exits(0);
    assert!(office.folder.read("invoice.xml").contains("First Bikes"));
}

#[test]
fn a_ride_that_is_charged_during_a_hold_is_in_the_ledger_and_is_sent_only_when_asked() {
    let office = Office::new();
    office.farebox("export backup.gz").exits(0);
    for command in ["import backup.gz", "run rides.csv", "resume --last-number none", "audit --repair", "catch-up"] {
        office.farebox(&format!("--data new {command}")).exits(0);
    }
    office.farebox("--data new --json notifications").reports(json!({"about": "r-1", "status": "skipped"}));
    assert_eq!(office.server.taken().len(), 0);
    office.farebox("--data new notifications resend --status skipped").exits(0);
    assert_eq!(office.server.taken().len(), 1);
}
