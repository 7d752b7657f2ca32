//! What a newcomer does first.

use std::collections::BTreeSet;

use crate::harness::{Folder, rides};

#[test]
fn the_demo_has_every_feature_in_use_and_a_clean_audit() {
    let folder = Folder::new();
    folder.farebox("demo --no-serve").exits(0).prints("farebox --data farebox-demo invoices");
    let seen = |list: &str, field: &str| -> BTreeSet<String> {
        let values = folder.column(&format!("--data farebox-demo {list}"), field);
        values.iter().map(|value| value.as_str().unwrap().to_owned()).collect()
    };
    assert!(seen("invoices", "status").is_superset(&["overdue", "paid", "written-off"].map(String::from).into()));
    assert_eq!(seen("invoices", "kind").len(), 2);
    assert_eq!(seen("invoices --status draft", "id").len(), 1);
    assert_eq!(seen("quarantine", "id").len(), 2);
    assert_eq!(seen("notifications", "kind").len(), 7);
    assert_eq!(seen("notifications --status unknown", "id").len(), 1);
    folder.farebox("--data farebox-demo invoice pdf INV-000001 --output first.pdf").exits(0);
    folder.farebox("--data farebox-demo invoice ubl INV-000001 --output first.xml").exits(0);
    folder.farebox("--data farebox-demo audit").exits(0);
    folder.farebox("demo --no-serve").exits(0);
}

#[test]
fn the_demo_leaves_a_real_store_alone() {
    let folder = Folder::new();
    folder.pipe("run -", &rides(&[("r-1", "c-1", 10)])).exits(0);
    folder.farebox("--data farebox-data demo --no-serve").exits(1).notes("name a new folder");
    assert_eq!(folder.json("charges").len(), 1);
}

/// Each `console` block of the page is commands, and under each the lines that it prints.
#[test]
fn the_tutorial_prints_what_it_says() {
    let folder = Folder::with_examples();
    let blocks: Vec<_> = include_str!("../../../docs/tutorial.md").split("```console\n").skip(1).collect();
    assert!(blocks.len() > 4);
    for block in blocks {
        let (block, _) = block.split_once("```").unwrap();
        for step in block.split("$ farebox ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap();
            let mut ran = folder.farebox(command).exits(0);
            for line in expected.lines().filter(|line| !line.contains('…')) {
                ran = ran.prints(line);
            }
        }
    }
}
