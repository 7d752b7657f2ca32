//! During a rolling upgrade, this release meets records to which the next one has added a field.

use farebox_contract::Code;
use farebox_platform::store::{Action, Condition, Record, Store};
use serde_json::json;

use crate::office::Office;

async fn only_record(office: &Office, prefix: &str) -> Record {
    let page = office.world.sqlite.scan("invoicing", prefix, None, 2).await.unwrap();
    let [record] = page.records.try_into().unwrap();
    record
}

#[tokio::test]
async fn neither_a_command_nor_a_rebuild_drops_a_field_that_it_does_not_know() {
    for prefix in ["invoice#", "receivables*", "revenue*", "journal*"] {
        let office = Office::with_invoice("", &[100]).await;
        let mut newer = only_record(&office, prefix).await;
        // After the format byte comes the length of MessagePack's array of fields.
        newer.body[1] += 1;
        newer.body.push(7);
        office.world.sqlite.commit(&[Action::Put(newer.clone(), Condition::Always)]).await.unwrap();

        let command = office.command_as("k", "INV-000001", json!({"type": "writeOff", "reason": "gone"})).await;
        assert_eq!(command.unwrap_err().code(), Code::NewerRecord, "{prefix}");
        let rebuild = office.invoicing.rebuild_views(None).await;
        assert_eq!(rebuild.unwrap_err().code(), Code::NewerRecord, "{prefix}");
        assert_eq!(only_record(&office, prefix).await, newer);
    }
}
