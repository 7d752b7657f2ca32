//! Asks Terraform for the module's plan. The provider is mocked, so it takes no credentials and calls no AWS service.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::files;
use crate::schema::list;

/// Starts every made-up ARN. The provider checks that they are well formed.
pub const ARN: &str = "arn:aws:lambda:eu-central-1:123456789012:";
/// What AWS would give a resource, and others refer to it by.
pub const IDENTIFIERS: [&str; 6] = ["id", "arn", "url", "invoke_arn", "execution_arn", "stream_arn"];
const PREFIX: &str = "farebox_stack_";
const MOCK: &str = r#"mock_provider "aws" {
  mock_data "aws_caller_identity" { defaults = { account_id = "123456789012" } }
  mock_data "aws_partition" { defaults = { partition = "aws" } }
  mock_data "aws_region" { defaults = { region = "eu-central-1" } }
}
run "plan" { command = plan }
"#;

pub struct Resource {
    pub address: String,
    pub kind: String,
    /// What the module sets by itself.
    pub declared: Value,
    /// The same with references to other resources, and with random text for what only AWS would know.
    pub wired: Value,
}

/// With every optional service switched on.
pub fn resources(root: &Path) -> Result<Vec<Resource>> {
    let folder = root.join("target/topology");
    write_caller(root, &folder)?;
    terraform(&folder, &["init", "-upgrade", "-input=false", "-no-color"])?;
    // A plan does not know ARNs, and so cannot say what refers to what. A second one is given an ARN for each resource.
    let first = plan(&folder, "")?;
    let second = plan(&folder, &overrides(&first)?)?;
    let resource = |(first, second): (&Value, &Value)| Resource {
        address: text(&first["address"]).trim_start_matches("module.farebox.").to_owned(),
        kind: text(&first["type"]).to_owned(),
        declared: files::sorted(first["change"]["after"].clone()),
        wired: files::sorted(second["change"]["after"].clone()),
    };
    Ok(first.iter().zip(&second).map(resource).collect())
}

fn write_caller(root: &Path, folder: &Path) -> Result<()> {
    let mut optional = Vec::new();
    for path in files::list(&root.join("schemas/services"), "json")? {
        let descriptor = files::read_json(&path)?;
        files::write(&folder.join("packages").join(text(&descriptor["name"])).join("bootstrap.zip"), "")?;
        if descriptor["optional"] == true {
            optional.push(descriptor["name"].clone());
        }
    }
    let module =
        json!({"source": "../../terraform", "name": "stack", "packages": "packages", "optional_services": optional});
    let providers = json!({"required_providers": {"aws": {"source": "hashicorp/aws"}}});
    let caller = json!({"terraform": providers, "module": {"farebox": module}});
    files::write(&folder.join("main.tf.json"), &caller.to_string())?;
    files::write(&folder.join("plan.tftest.hcl"), MOCK)
}

fn overrides(resources: &[Value]) -> Result<String> {
    let mut blocks = String::new();
    for resource in resources {
        let known = &resource["change"]["after"];
        let unknown = &resource["change"]["after_unknown"];
        let Some(name) = ["name", "function_name"].iter().find_map(|key| known[key].as_str()) else { continue };
        let noun = text(&resource["type"]).rsplit('_').next().unwrap_or_default();
        let name = name.rsplit(PREFIX).next().unwrap_or_default();
        let made_up = |key: &'static str| match key {
            "id" => (key, name.to_owned()),
            "stream_arn" => (key, format!("{ARN}{noun}:{name}/stream")),
            _ => (key, format!("{ARN}{noun}:{name}")),
        };
        let values = Value::from_iter(IDENTIFIERS.into_iter().filter(|key| unknown[key] == true).map(made_up));
        let target = text(&resource["address"]);
        writeln!(blocks, "override_resource {{\n target = {target}\n override_during = plan\n values = {values}\n}}")?;
    }
    Ok(blocks)
}

fn plan(folder: &Path, overrides: &str) -> Result<Vec<Value>> {
    files::write(&folder.join("plan.tftest.hcl"), &format!("{MOCK}{overrides}"))?;
    let output = terraform(folder, &["test", "-json", "-verbose"])?;
    let line = output.lines().find(|line| line.contains(r#""type":"test_plan""#)).context("Terraform gave no plan")?;
    let mut resources = list(&line.parse::<Value>()?["test_plan"]["resource_changes"]).to_vec();
    resources.retain(|resource| resource["mode"] == "managed");
    Ok(resources)
}

fn terraform(folder: &Path, arguments: &[&str]) -> Result<String> {
    let done = Command::new("terraform").args(arguments).current_dir(folder).env("CHECKPOINT_DISABLE", "1").output();
    let done = done.context("cannot run terraform: put version 1.11 or later on the PATH")?;
    let output = String::from_utf8_lossy(&done.stdout);
    let errors = String::from_utf8_lossy(&done.stderr);
    let diagnostics = || output.lines().filter(|line| line.contains(r#""@level":"error""#)).take(3).collect::<String>();
    ensure!(done.status.success(), "terraform {} failed:\n{}{errors}", arguments[0], diagnostics());
    Ok(output.into_owned())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
