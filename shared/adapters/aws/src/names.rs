//! How a stack's resources are named. `terraform/services.tf` follows the same rule.

use std::fmt;
use std::str::FromStr;

use farebox_contract::{Descriptor, excerpt};
use farebox_platform::Fault;

const MAX_CHARACTERS: usize = 24;

/// Terraform's variable `name`. It holds no underscore, so no two stacks can arrive at the same resource name.
#[derive(Clone, Debug)]
pub struct StackName(String);

impl StackName {
    pub(crate) fn resource(&self, name: &str) -> String {
        ["farebox_", &self.0, "_", name].concat()
    }

    pub(crate) fn bus(&self) -> String {
        self.resource("events")
    }

    /// The descriptor's name for one of this stack's tables.
    pub(crate) fn table_named(&self, resource: &str) -> Option<&'static str> {
        Descriptor::all_tables().find(|table| self.resource(table) == resource)
    }
}

impl FromStr for StackName {
    type Err = Fault;

    fn from_str(name: &str) -> Result<Self, Fault> {
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if (1..=MAX_CHARACTERS).contains(&name.len()) && name.bytes().all(allowed) {
            return Ok(Self(name.to_owned()));
        }
        Err(Fault::new(format!(
            "{:?} is not a stack's name: give Terraform's variable `name`, which has 1 to {MAX_CHARACTERS} \
             lowercase letters, digits and hyphens",
            excerpt(name)
        )))
    }
}

impl fmt::Display for StackName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
