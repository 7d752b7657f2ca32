//! schemas/asyncapi.yaml. Free text is written as JSON, which is YAML too.

use std::fmt::{Result, Write};

use farebox_contract::Descriptor;
use serde_json::json;

use crate::schema::Message;
use crate::spec::Spec;

const HEAD: &str = concat!(
    "# Written by `cargo xtask generate` from the descriptors and schemas beside it. Change those.
asyncapi: 3.0.0
info:
  title: farebox
  version: ",
    env!("CARGO_PKG_VERSION"),
    "
  description: Billing for bike and scooter sharing. Delivery is at least once and, except for commands, in no order.
defaultContentType: application/json
"
);
const BUS: &str = "events";
const TWIN: &str = "Twin";
const PLAIN_RIDE: &str = "PlainRide";

struct Channel<'a> {
    name: &'a str,
    fifo: bool,
    description: &'a str,
    messages: Vec<String>,
}

pub fn document(spec: &Spec) -> anyhow::Result<String> {
    let mut yaml = HEAD.to_owned();
    channels(&mut yaml, spec)?;
    operations(&mut yaml, spec)?;
    messages(&mut yaml, spec)?;
    Ok(yaml)
}

fn published(spec: &Spec, service: &Descriptor) -> Vec<String> {
    spec.schemas.events.iter().filter(|event| service.publishes(&event.name)).map(Message::id).collect()
}

/// A queue takes its commands. One that has none is a way in for the events that its service publishes.
fn queues(spec: &Spec) -> impl Iterator<Item = (&Descriptor, Channel<'_>)> {
    spec.queues().map(|(service, queue)| {
        let commands = spec.schemas.commands.iter().filter(|command| command.queue() == Some(&queue.name));
        let mut messages: Vec<_> = commands.map(Message::id).collect();
        if messages.is_empty() {
            messages = published(spec, service);
            if service.publishes("RentalEnded") {
                messages.push(PLAIN_RIDE.to_owned());
            }
        }
        (service, Channel { name: &queue.name, fifo: queue.fifo, description: "An SQS queue.", messages })
    })
}

fn channels(yaml: &mut String, spec: &Spec) -> Result {
    let bus = Channel {
        name: BUS,
        fifo: false,
        description: "An EventBridge bus. An event is an entry's detail, and its type is the detail-type.",
        messages: spec.schemas.events.iter().map(Message::id).chain([TWIN.to_owned()]).collect(),
    };
    writeln!(yaml, "\nchannels:")?;
    for Channel { name, fifo, description, messages } in [bus].into_iter().chain(queues(spec).map(|(_, queue)| queue)) {
        writeln!(yaml, "  {name}:")?;
        writeln!(yaml, "    address: farebox_{{stack}}_{name}{}", if fifo { ".fifo" } else { "" })?;
        writeln!(yaml, "    description: {description}")?;
        writeln!(yaml, "    parameters:\n      stack: {{ description: The stack's name. }}\n    messages:")?;
        for id in messages {
            writeln!(yaml, "      {id}: {{ $ref: '#/components/messages/{id}' }}")?;
        }
    }
    Ok(())
}

fn operations(yaml: &mut String, spec: &Spec) -> Result {
    writeln!(yaml, "\noperations:")?;
    for service in &spec.services {
        for (_, queue) in queues(spec).filter(|(owner, _)| owner.name == service.name) {
            operation(yaml, service, "receive", queue.name, &queue.messages)?;
        }
        let consumed: Vec<_> = service.consumes.iter().map(|to| format!("{}.v{}", to.event, to.major)).collect();
        if !consumed.is_empty() {
            operation(yaml, service, "receive", BUS, &consumed)?;
            writeln!(yaml, "    x-reads:")?;
            for (id, subscription) in consumed.iter().zip(&service.consumes) {
                writeln!(yaml, "      {id}: {}", json!(subscription.reads))?;
            }
        }
        let mut sent = published(spec, service);
        if service.name == "relay" {
            sent.push(TWIN.to_owned());
        }
        if !sent.is_empty() {
            operation(yaml, service, "send", BUS, &sent)?;
        }
    }
    Ok(())
}

fn operation(yaml: &mut String, service: &Descriptor, action: &str, channel: &str, messages: &[String]) -> Result {
    writeln!(yaml, "  {}.{action}.{channel}:\n    action: {action}", service.name)?;
    writeln!(yaml, "    summary: {}", json!(service.summary))?;
    writeln!(yaml, "    channel: {{ $ref: '#/channels/{channel}' }}\n    messages:")?;
    messages.iter().try_for_each(|id| writeln!(yaml, "      - $ref: '#/channels/{channel}/messages/{id}'"))
}

fn messages(yaml: &mut String, spec: &Spec) -> Result {
    writeln!(yaml, "\ncomponents:\n  messages:")?;
    let in_envelope = "    payload:\n        allOf:\n          - $ref: envelope.json\n          - properties:";
    for event in &spec.schemas.events {
        let id = event.id();
        let name = &event.name;
        let major = event.major;
        writeln!(yaml, "    {id}:\n      name: {name}\n      summary: {}", json!(event.description()))?;
        writeln!(yaml, "  {in_envelope}\n              type: {{ const: {name} }}")?;
        writeln!(yaml, r"              dataversion: {{ pattern: '^{major}\.\d+\.\d+$' }}")?;
        writeln!(yaml, "              category: {{ const: integration }}")?;
        writeln!(yaml, "              data: {{ $ref: events/{id}.json }}\n      examples:")?;
        event.examples().iter().try_for_each(|data| writeln!(yaml, "        - payload: {}", event.wrap(data)))?;
    }
    writeln!(yaml, "    {TWIN}:\n      summary: An event with ids only, published where the settings ask for it.")?;
    writeln!(yaml, "  {in_envelope}\n              category: {{ const: notification }}")?;
    writeln!(yaml, "              data: {{ $ref: twin.json }}")?;
    writeln!(yaml, "    {PLAIN_RIDE}:\n      summary: The data of RentalEnded, with no envelope.")?;
    writeln!(yaml, "      payload: {{ $ref: events/RentalEnded.v1.json }}")?;
    for command in &spec.schemas.commands {
        let id = command.id();
        let name = &command.name;
        writeln!(yaml, "    {id}:\n      name: {name}\n      summary: {}", json!(command.description()))?;
        writeln!(yaml, "      payload: {{ $ref: commands/{id}.json }}\n      examples:")?;
        command.examples().iter().try_for_each(|example| writeln!(yaml, "        - payload: {example}"))?;
    }
    Ok(())
}
