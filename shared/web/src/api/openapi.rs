//! Adds to the generated document what all routes share, and the schemas that the contract has already.

use farebox_contract::Descriptor;
use farebox_intake::Intake;
use farebox_platform::delivery::Consumer;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::events::MAX_EVENTS;
use crate::problem::{MEDIA_TYPE, Problem};

static SCHEMAS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../schemas");

const PROBLEMS: [(&str, &str); 9] = [
    ("400", "The request is malformed; `field` says where"),
    ("401", "The token is missing or wrong"),
    ("403", "The caller, the Host or the Origin is not allowed"),
    ("404", "There is no such thing"),
    ("409", "The state forbids it; `code` says why, and `detail` what would have to change"),
    ("408", "The body did not arrive in time"),
    ("413", "The body is past the limit"),
    ("422", "Every event was rejected, or the Idempotency-Key belongs to another request"),
    ("503", "A passing fault: send the same request again"),
];

#[derive(OpenApi)]
#[openapi(
    info(
        title = "farebox",
        description = "Billing for bike and scooter sharing. Amounts are integers in minor units."
    ),
    components(schemas(Problem))
)]
struct Frame;

pub fn complete(generated: &utoipa::openapi::OpenApi) -> Value {
    let mut document = json!(Frame::openapi().merge_from(generated.clone()));
    for operation in values(&mut document["paths"]).flat_map(values) {
        let has_body = operation.get("requestBody").is_some();
        for (status, _) in PROBLEMS.iter().filter(|(status, _)| has_body || !["408", "413", "422"].contains(status)) {
            operation["responses"][status] = json!({"$ref": format!("#/components/responses/{status}")});
        }
    }
    let components = &mut document["components"];
    for (status, description) in PROBLEMS {
        let content = json!({MEDIA_TYPE: {"schema": reference("Problem")}});
        components["responses"][status] = json!({"description": description, "content": content});
    }
    let description = "For `farebox serve`. A stack takes AWS Signature Version 4 for the service execute-api instead.";
    components["securitySchemes"]["token"] = json!({"type": "http", "scheme": "bearer", "description": description});
    open_contact(&mut components["schemas"]);
    add_submissions(&mut components["schemas"]);
    let list = json!({"type": "array", "maxItems": MAX_EVENTS, "items": reference("Submission")});
    document["paths"]["/v1/events"]["post"]["requestBody"]["content"]["application/json"]["schema"] =
        json!({"anyOf": [reference("Submission"), list]});
    document["paths"]["/v1/customer/contact"]["patch"]["requestBody"]["content"]["application/json"]["schema"] =
        reference("ContactChange");
    document["security"] = json!([{"token": []}]);
    document
}

/// A request may have no field but a contact's. An answer has further ones beside them.
fn open_contact(schemas: &mut Value) {
    schemas["ContactChange"] = schemas["Contact"].clone();
    schemas["Contact"]["additionalProperties"] = true.into();
}

/// A submission is a plain ride, or a whole event of a type that intake publishes.
fn add_submissions(schemas: &mut Value) {
    for (name, definition) in contract("common.json")["definitions"].as_object().into_iter().flatten() {
        schemas[format!("common.{name}")] = definition.clone();
    }
    let mut forms = vec![reference("RentalEnded")];
    for event in &Descriptor::of(Intake::NAME).publishes {
        schemas[event] = contract(&format!("events/{event}.v1.json"));
        let mut whole = contract("envelope.json");
        whole["title"] = json!(format!("{event} event"));
        whole["properties"]["type"] = json!({"const": event});
        whole["properties"]["dataversion"]["pattern"] = json!(r"^1\.[0-9]+\.[0-9]+$");
        whole["properties"]["data"] = reference(event);
        forms.push(whole);
    }
    schemas["Submission"] = json!({"anyOf": forms});
}

fn contract(file: &str) -> Value {
    let text = SCHEMAS.get_file(file).and_then(|file| file.contents_utf8()).expect("the contract has this schema");
    let text = text
        .replace("../common.json", "common.json")
        .replace("common.json#/definitions/", "#/components/schemas/common.");
    let mut schema: serde_json::Map<_, _> = serde_json::from_str(&text).expect("a schema is a JSON object");
    schema.remove("$schema");
    schema.into()
}

fn reference(schema: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{schema}")})
}

fn values(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|fields| fields.values_mut())
}
