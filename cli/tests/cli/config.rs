use serde_json::json;

use crate::harness::{Folder, rides};

const PLANS: &str = "examples/system_pricing_plans.json";

#[test]
fn settings_are_stored_with_their_files_and_shown_by_version() {
    let folder = Folder::with_examples();
    folder.farebox("config show --json").exits(0).reports(json!({"version": 0}));
    let applied = folder.farebox("config apply examples/farebox.toml").exits(0);
    assert_eq!(applied.stdout, "These settings are now in force, as version 1.\n");
    folder.farebox("config apply examples/farebox.toml").exits(0).prints("already in force");
    folder.write("other.toml", "max_ride_days = 3");
    folder.farebox("config apply other.toml").exits(0).prints("the built-in 0.50 EUR");
    folder.farebox("config show").prints("# Version 2").prints("max_ride_days = 3");
    assert_eq!(folder.farebox("config show --version 1 --file system_pricing_plans.json").stdout, folder.read(PLANS));
}

#[test]
fn an_error_names_both_files_and_the_key() {
    let folder = Folder::with_examples();
    folder.write(PLANS, folder.read(PLANS).replace("per_min_pricing", "per_minute_pricing"));
    let place = "examples/farebox.toml: tariff[0].file: system_pricing_plans.json: data.plans[0].per_minute_pricing";
    folder.farebox("config apply examples/farebox.toml").exits(1).notes(place).notes("did you mean per_min_pricing?");
    folder.write("large.toml", "#".repeat(400_000));
    folder.farebox("config apply large.toml").exits(1).notes("limit of 350 KB");
    assert!(!folder.path("farebox-data").exists());
}

#[test]
fn files_are_read_as_windows_saves_them() {
    let folder = Folder::with_examples();
    let windows = |name| format!("\u{feff}{}", folder.read(name).replace('\n', "\r\n"));
    folder.write("examples/farebox.toml", windows("examples/farebox.toml"));
    folder.write(PLANS, windows(PLANS).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.farebox("config apply examples/farebox.toml").exits(0);
    assert_eq!(folder.column("quote --seconds 600", "amount"), [220]);
    folder.write("latin.toml", b"# K\xf6ln");
    folder.farebox("config apply latin.toml").exits(1).notes("save it as UTF-8");
}

#[test]
fn nothing_is_charged_while_the_farebox_toml_here_is_unapplied() {
    let folder = Folder::with_examples();
    folder.write("farebox.toml", format!("[[tariff]]\nfile = '{PLANS}'\ndefault_plan = 'single'"));
    for command in ["run examples/rides.csv", "run examples/rides.csv --dry-run", "quarantine retry"] {
        folder.farebox(command).exits(1).notes("farebox config apply farebox.toml");
    }
    folder.farebox("quote --seconds 1").exits(0).notes("differs from the stored settings");
    folder.farebox("config apply").exits(0);
    folder.write("farebox.toml", folder.read("farebox.toml") + "\n# A comment changes nothing.");
    folder.farebox("run examples/rides.csv").exits(0);
    folder.write(PLANS, folder.read(PLANS).replace("0.12", "0.13"));
    folder.farebox("run examples/rides.csv").exits(1).notes("differs from the stored settings");
}

#[test]
fn rides_charged_under_the_wrong_tariff_are_repriced_in_one_step() {
    let folder = Folder::with_examples();
    let apply = "config apply examples/farebox.toml";
    folder.pipe("run -", &rides(&[("r-1", "c-1", 10)])).exits(0);
    folder.farebox(apply).exits(1).notes("--reprice");
    let change = "1 charge, from 0.50 EUR to 2.20 EUR";
    folder.farebox(&format!("{apply} --reprice --dry-run")).exits(0).prints(&format!("Would adjust {change}"));
    assert_eq!(folder.column("charges", "amount"), [50]);
    folder.farebox(&format!("{apply} --reprice")).exits(0).prints(&format!("Adjusted {change}"));
    folder.farebox("charges").prints("0.50 EUR → 2.20 EUR: The tariff was corrected");
}
