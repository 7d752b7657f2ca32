//! Reads an event for one consumer.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::head::{Head, major_of, text, unknown_major};
use crate::schema::EventVersion;
use crate::{Cause, Descriptor, Invalid};

/// An event as one consumer sees it: valid in every field that the consumer declares.
#[derive(Debug)]
pub struct Received<'a> {
    pub kind: &'static str,
    pub major: u32,
    pub cause: Cause,
    data: &'a str,
}

impl<'a> Received<'a> {
    /// Gives `None` for an event that `service` does not consume.
    pub fn by(service: &'static str, json: &'a str) -> Result<Option<Self>, Invalid> {
        Self::read(Descriptor::of(service), EventVersion::all(), json)
    }

    fn read(
        descriptor: &'static Descriptor,
        versions: &[EventVersion],
        json: &'a str,
    ) -> Result<Option<Self>, Invalid> {
        let head = Head::read(json)?;
        let kind = head.required_kind()?;
        if !descriptor.consumes(&kind) || !head.is_integration() {
            return Ok(None);
        }
        let version = text(head.dataversion).unwrap_or_default();
        let major = major_of(&version)?;
        let subscription = (descriptor.consumes.iter())
            .find(|subscription| subscription.event == kind && subscription.major == major)
            .ok_or_else(|| unknown_major(&kind, &version))?;
        subscription.schema(versions).check(json)?;
        let cause = Cause {
            event_id: text(head.id).unwrap_or_default().into_owned(),
            correlation_id: text(head.correlationid).map(Cow::into_owned),
        };
        let data = head.data.map_or("", RawValue::get);
        Ok(Some(Self { kind: &subscription.event, major, cause, data }))
    }

    /// Reads the data into a type that has only fields that the consumer declares.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        parse_json(self.data).map_err(|error| error.within("data"))
    }
}

/// Reads JSON into a type. An error names the field.
pub fn parse_json<T: DeserializeOwned>(json: &str) -> Result<T, Invalid> {
    serde_json::from_str(json).map_err(|error| {
        // Tracking the path costs time, so only a failure pays for it.
        let tracked = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json));
        let path = tracked.err().map(|error| error.path().to_string()).unwrap_or_default();
        Invalid::field(path.trim_matches(['.', '?']), error.to_string())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const LOCKED_V1: &str = r#"{"required": ["bike"], "properties": {"bike": {"type": "string"}}}"#;
    const LOCKED_V2: &str = r#"{"required": ["vehicle"], "properties": {
        "vehicle": {"required": ["id"], "properties": {"id": {"$ref": "../common.json#/definitions/id"}}}}}"#;

    /// A consumer in the middle of a move from one major version to the next.
    fn vehicle_in(version: &str, data: Value) -> Result<Value, Invalid> {
        let descriptor = json!({"name": "locks", "summary": "", "publishes": [], "owns": {}, "consumes": [
            {"event": "Locked", "major": 1, "reads": ["bike"]},
            {"event": "Locked", "major": 2, "reads": ["vehicle"]},
        ]});
        let descriptor = Box::leak(Box::new(serde_json::from_value(descriptor).unwrap()));
        let versions = [EventVersion::new("Locked", 1, LOCKED_V1), EventVersion::new("Locked", 2, LOCKED_V2)];
        let event = json!({"specversion": "1.0", "id": "e-1", "type": "Locked", "dataversion": version,
            "category": "integration", "data": data});
        let event = event.to_string();
        let received = Received::read(descriptor, &versions, &event)?.unwrap();
        let data: Value = received.data()?;
        Ok(if received.major == 1 { &data["bike"] } else { &data["vehicle"]["id"] }.clone())
    }

    #[test]
    fn two_major_versions_are_read_side_by_side_each_by_its_own_schema() {
        let old = json!({"bike": "b-1"});
        let new = json!({"vehicle": {"id": "b-2"}});
        assert_eq!(vehicle_in("1.4.0", old.clone()), Ok(json!("b-1")));
        assert_eq!(vehicle_in("2.0.0", new.clone()), Ok(json!("b-2")));
        assert_eq!(vehicle_in("2.0.0", old), Err(Invalid::field("data.vehicle", "is missing")));
        assert_eq!(vehicle_in("1.0.0", new.clone()), Err(Invalid::field("data.bike", "is missing")));
        assert_eq!(vehicle_in("2.0.0", json!({"vehicle": {"id": ""}})).unwrap_err().field, "data.vehicle.id");
        assert_eq!(vehicle_in("3.0.0", new).unwrap_err().field, "dataversion");
    }
}
