//! Adds a consumer: a function crate and its descriptor.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::schema::requires;
use crate::spec::Spec;
use crate::{files, generated};

/// What is left of a role's 64 characters beside the longest names of a stack and a region.
const MAX_NAME_CHARACTERS: usize = 16;
/// Cargo or Terraform has another use for these.
const RESERVED: [&str; 8] = ["aws", "build", "deps", "examples", "farebox", "incremental", "scheduler", "xtask"];
const TEMPLATES: [(&str, &str); 5] = [
    ("schemas/services/{{name}}.json", include_str!("../templates/descriptor.json.in")),
    ("functions/{{name}}/Cargo.toml", include_str!("../templates/Cargo.toml.in")),
    ("functions/{{name}}/src/main.rs", include_str!("../templates/main.rs.in")),
    ("functions/{{name}}/src/handler.rs", include_str!("../templates/handler.rs.in")),
    ("functions/{{name}}/src/tests.rs", include_str!("../templates/tests.rs.in")),
];

/// Says what to do next.
pub fn new_consumer(root: &Path, name: &str, on: &str) -> Result<String> {
    let spec = Spec::load(root)?;
    spec.check()?;
    check_name(root, &spec, name)?;
    let events = &spec.schemas.events;
    let event = events.iter().filter(|event| event.name == on).max_by_key(|event| event.major).with_context(|| {
        let known: Vec<_> = events.iter().map(|event| event.name.as_str()).collect();
        format!("there is no event {on:?}; there are {}", known.join(", "))
    })?;
    let field = spec.schemas.ids_of(event).into_iter().find(|id| requires(&event.schema, id));
    let field = field.with_context(|| format!("{on} requires none of the ids in schemas/twin.json"))?;
    let example = &event.examples()[0];

    let values = [
        ("{{name}}", name.to_owned()),
        ("{{Event}}", on.to_owned()),
        ("{{major}}", event.major.to_string()),
        ("{{field}}", field.to_owned()),
        ("{{member}}", snake_case(field)),
    ];
    let fill = |text: &str| values.iter().fold(text.to_owned(), |text, (blank, value)| text.replace(blank, value));
    for (path, template) in TEMPLATES {
        files::write(&root.join(fill(path)), &fill(template))?;
    }
    files::write(&root.join(format!("functions/{name}/fixtures/{on}.json")), &format!("{:#}\n", event.wrap(example)))?;
    generated::write(root)?;
    Ok(fill(
        "Added functions/{{name}} and schemas/services/{{name}}.json. Its work goes in its src/handler.rs.
  cargo test -p farebox-{{name}}-function
  cargo xtask topology --accept    # its queue, rule and role",
    ))
}

fn check_name(root: &Path, spec: &Spec, name: &str) -> Result<()> {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    ensure!(
        name.len() <= MAX_NAME_CHARACTERS && name.split('-').all(is_word),
        "{name:?} will not do: a name is lowercase words with hyphens, such as fraud-check, \
         of at most {MAX_NAME_CHARACTERS} characters"
    );
    let taken = RESERVED.contains(&name)
        || spec.services.iter().any(|service| service.name == name)
        || spec.queues().any(|(_, queue)| queue.name == name)
        || root.join("functions").join(name).exists();
    ensure!(!taken, "the name {name} is taken");
    Ok(())
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}
