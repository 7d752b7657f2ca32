use std::fs;

use farebox_testkit::{event, ride};
use serde_json::json;
use tempfile::TempDir;

use crate::{farebox, json_lines, printed};

#[test]
fn validate_reports_by_line_and_path_and_opens_no_store() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let good = event("e-1", "RentalEnded", ride("r-1", "c-1", 60));
    let validate = |text: String, status| {
        fs::write(folder.join("events.jsonl"), text).unwrap();
        printed(farebox(folder, &["validate", "events.jsonl"]), &[status]).unwrap()
    };
    let valid = json_lines(&[good.clone(), ride("r-2", "c-1", 60)]);
    assert_eq!(validate(valid, 0), [json!({"read": 2, "valid": 2, "invalid": 0})]);

    let mut wrong_bike = good.clone();
    wrong_bike["data"]["bikeId"] = json!(7);
    let misspelt = event("e-2", "RentalEndet", json!({}));
    let nobody = ride("r-3", "", 60);
    let found = validate(format!("\u{feff}{good}\r\n\r\n{wrong_bike}\r\n{{\"id\":\r\n{misspelt}\r\n{nobody}"), 3);
    let (summary, problems) = found.split_last().unwrap();
    let places: Vec<_> = problems.iter().map(|problem| json!([problem["line"], problem["path"]])).collect();
    assert_eq!(json!(places), json!([[3, "data.bikeId"], [4, ""], [5, "type"], [6, "customerId"]]));
    assert_eq!(*summary, json!({"read": 5, "valid": 1, "invalid": 4}));

    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    assert_eq!(farebox(folder, &["validate", "missing.jsonl"]).status.code(), Some(1));
}
