//! Rust models and schemas cannot drift apart.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use farebox_contract::*;
use farebox_platform::Platform;
use farebox_platform::delivery::Consumer;
use farebox_testkit::assert_reads_what_it_declares;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xtask::schema::{Message, list, properties, requires};
use xtask::spec::Spec;

use crate::{assert_fails, checkout, push, remove_field};

const UNKNOWN: &str = "no-such-name";

fn spec() -> Spec {
    Spec::load(checkout()).unwrap()
}

fn event(name: &str) -> Message {
    spec().schemas.events.into_iter().find(|event| event.name == name).unwrap()
}

fn parse<Model: DeserializeOwned>(json: &Value) -> Result<(), String> {
    Model::deserialize(json).map(drop).map_err(|error| error.to_string())
}

/// Each example comes out of the model as it went in, and is valid. The model writes every field of the schema.
fn round_trip<Model: Serialize + DeserializeOwned>(event: &Message) -> Result<()> {
    for example in event.examples() {
        let written = json!(Model::deserialize(example).context("the model does not read the example")?);
        let field_names = |schema, value: &Value| {
            let in_model: BTreeSet<_> = value.as_object().unwrap().keys().map(String::as_str).collect();
            ensure!(in_model == fields(schema), "the model has {in_model:?}, and the schema {:?}", fields(schema));
            Ok(())
        };
        objects(&event.schema, &written, "")
            .into_iter()
            .try_for_each(|(_, schema, value)| field_names(schema, value))?;
        Event::validate(&event.wrap(&written).to_string())?;
        let changed = example.as_object().unwrap().iter().find(|(field, value)| written[field] != **value);
        ensure!(changed.is_none(), "the model changes {changed:?}");
        demands(&event.schema, example, parse::<Model>)?;
    }
    Ok(())
}

/// Model and schema require the same fields, and know the same names.
fn demands(schema: &Value, example: &Value, parse: fn(&Value) -> Result<(), String>) -> Result<()> {
    for (pointer, schema, _) in objects(schema, example, "") {
        let with = |field: &str, value: Option<Value>| {
            let mut changed = example.clone();
            let object = changed.pointer_mut(&pointer).unwrap().as_object_mut().unwrap();
            object.remove(field);
            if let Some(value) = value {
                object.insert(field.to_owned(), value);
            }
            parse(&changed)
        };
        for (field, rules) in properties(schema) {
            ensure!(with(field, None).is_err() == requires(schema, field), "only one side requires {field}");
            if rules["enum"].is_array() {
                let names = list(&rules["enum"]).iter().filter_map(Value::as_str).collect();
                same_names(with(field, Some(UNKNOWN.into())), names)?;
            }
        }
        if schema["additionalProperties"] == false {
            // Serde reads the tag apart from the fields.
            same_names(with(UNKNOWN, Some(json!(1))), &fields(schema) - &["type"].into())?;
        }
    }
    Ok(())
}

/// Refusing an unknown field or variant, serde lists the known ones between backticks.
fn same_names(refusal: Result<(), String>, in_schema: BTreeSet<&str>) -> Result<()> {
    let refusal = refusal.err().context("the model takes a name that the schema refuses")?;
    let in_model: BTreeSet<_> = refusal.split('`').skip(3).step_by(2).collect();
    ensure!(in_model == in_schema, "the model has {in_model:?}, and the schema {in_schema:?}");
    Ok(())
}

fn fields(schema: &Value) -> BTreeSet<&str> {
    properties(schema).into_iter().map(|(name, _)| name).collect()
}

/// Each object in a value, with its JSON pointer and its schema.
fn objects<'a>(schema: &'a Value, value: &'a Value, pointer: &str) -> Vec<(String, &'a Value, &'a Value)> {
    let schema = list(&schema["oneOf"]).iter().find(|one| one["title"] == value["type"]).unwrap_or(schema);
    match value {
        Value::Array(items) => {
            let inner = |(index, item)| objects(&schema["items"], item, &format!("{pointer}/{index}"));
            items.iter().enumerate().flat_map(inner).collect()
        }
        Value::Object(members) => {
            let inner = |(key, member)| objects(&schema["properties"][key], member, &format!("{pointer}/{key}"));
            [(pointer.to_owned(), schema, value)].into_iter().chain(members.iter().flat_map(inner)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_event_agrees_with_its_model() {
    for mut event in spec().schemas.events {
        let agreed = match event.id().as_str() {
            "ChargeAdjusted.v1" => round_trip::<ChargeAdjusted>(&event),
            "ChargeCreated.v1" => round_trip::<ChargeCreated>(&event),
            "CreditNoteIssued.v1" => round_trip::<CreditNoteIssued>(&event),
            "InvoiceCommandCompleted.v1" => round_trip::<InvoiceCommandCompleted>(&event),
            "InvoiceIssued.v1" => round_trip::<InvoiceIssued>(&event),
            "InvoiceOverdue.v1" => round_trip::<InvoiceOverdue>(&event),
            "InvoicePaid.v1" => round_trip::<InvoicePaid>(&event),
            "PaymentDeclined.v1" => round_trip::<PaymentDeclined>(&event),
            "PaymentProcessed.v1" => round_trip::<PaymentProcessed>(&event),
            "PaymentRecorded.v1" => round_trip::<PaymentRecorded>(&event),
            // farebox only passes these two on. A ride's model is the part that billing reads.
            "RentalEnded.v1" => {
                keep_only(&mut event.schema, &Descriptor::of("billing").consumes[0].reads);
                round_trip::<Ride>(&event)
            }
            "RentalStarted.v1" => Ok(()),
            other => panic!("name the model of {other} here"),
        };
        agreed.with_context(|| event.id()).unwrap();
    }
}

fn keep_only(schema: &mut Value, fields: &[String]) {
    let keep = |object: &mut Value| object.as_object_mut().unwrap().retain(|field, _| fields.contains(field));
    keep(&mut schema["properties"]);
    schema["examples"].as_array_mut().unwrap().iter_mut().for_each(keep);
}

#[test]
fn every_example_is_valid() {
    for event in spec().schemas.events {
        event.examples().iter().for_each(|example| _ = Event::validate(&event.wrap(example).to_string()).unwrap());
    }
}

#[test]
fn the_command_agrees_with_its_model() {
    let command = spec().schemas.commands.remove(0);
    let parse = parse::<farebox_invoicing::Request>;
    for example in command.examples() {
        parse(example).unwrap();
        demands(&command.schema, example, parse).with_context(|| example.to_string()).unwrap();
    }
    let alternatives = list(&command.schema["properties"]["command"]["oneOf"]);
    let types: BTreeSet<_> = alternatives.iter().filter_map(|alternative| alternative["title"].as_str()).collect();
    assert_eq!(types, command.examples().iter().filter_map(|example| example["command"]["type"].as_str()).collect());
    same_names(parse(&json!({"commandId": "c", "invoice": "i", "command": {"type": UNKNOWN}})), types).unwrap();
}

#[test]
fn each_consumer_reads_what_it_declares() {
    assert_reads_what_it_declares::<farebox_billing::Billing>();
    assert_reads_what_it_declares::<farebox_invoicing::Invoicing>();
    assert_reads_what_it_declares::<farebox_notifications::Notifications>();
}

#[test]
fn a_schema_that_has_drifted_fails() {
    let after = |change: fn(&mut Value)| {
        let mut charge = event("ChargeCreated");
        change(&mut charge.schema);
        round_trip::<ChargeCreated>(&charge)
    };
    assert_fails(after(|it| it["properties"]["tip"] = json!({"type": "integer"})), "\"tip\"");
    assert_fails(after(|it| remove_field(it, "taxable")), "the model has");
    assert_fails(after(|it| remove_field(&mut it["properties"]["breakdown"]["items"], "rate")), "\"rate\"");
    assert_fails(after(|it| it["required"] = json!(["rentalId"])), "only one side requires amount");
    assert_fails(
        after(|it| push(&mut it["properties"]["breakdown"]["items"]["properties"]["item"]["enum"], "toll")),
        "toll",
    );
}

#[test]
fn a_model_that_has_drifted_fails() {
    #[derive(Serialize, Deserialize)]
    struct Grown {
        #[serde(flatten)]
        payment: PaymentProcessed,
        fee: Option<i64>,
    }
    #[derive(Serialize, Deserialize)]
    struct Shrunk {
        amount: i64,
    }
    assert_fails(round_trip::<Grown>(&event("PaymentProcessed")), "\"fee\"");
    assert_fails(round_trip::<Shrunk>(&event("PaymentProcessed")), "the model has {\"amount\"}");
}

/// Billing, with another model.
struct Reader<Model>(Platform, std::marker::PhantomData<Model>);

#[async_trait::async_trait]
impl<Model: DeserializeOwned + Send + Sync> Consumer for Reader<Model> {
    const NAME: &'static str = "billing";
    type Input = Model;
    type Effect = ();

    fn read(body: &str) -> Result<Option<Model>, Invalid> {
        Received::by(Self::NAME, body)?.map(|received| received.data()).transpose()
    }

    async fn handle(&self, _: Vec<Model>) -> Vec<farebox_platform::delivery::Outcome<()>> {
        Vec::new()
    }

    fn platform(&self) -> &Platform {
        &self.0
    }
}

#[test]
#[should_panic(expected = "bikeId")]
fn a_consumer_that_reads_more_than_it_declares_fails() {
    assert_reads_what_it_declares::<Reader<Value>>();
}

#[test]
#[should_panic(expected = "left: {}")]
fn a_consumer_that_reads_less_than_it_declares_fails() {
    assert_reads_what_it_declares::<Reader<serde::de::IgnoredAny>>();
}

#[test]
#[should_panic(expected = "helmetSize")]
fn a_consumer_that_reads_a_field_which_the_schema_lacks_fails() {
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Grown {
        #[serde(flatten)]
        ride: Ride,
        helmet_size: Option<u32>,
    }
    assert_reads_what_it_declares::<Reader<Grown>>();
}
