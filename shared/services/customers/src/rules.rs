//! What a contact is, and how an update changes it.

use farebox_contract::{Invalid, check_id, check_text, country_code, visible};
use serde::{Deserialize, Serialize};

pub const MAX_FIELD_CHARACTERS: usize = 256;

/// An e-mail address or a phone number is kept as it was given. One that cannot be used is skipped when sending.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Contact {
    pub customer_id: String,
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub language: Option<String>,
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    pub country: Option<String>,
}

/// A change to a contact: `None` keeps a field, and empty text clears it.
#[derive(Clone, Debug)]
pub struct Update {
    fields: Contact,
    /// An operator has asked to store it even if the customer was erased.
    pub(crate) revives: bool,
}

impl Update {
    pub fn new(mut fields: Contact) -> Result<Self, Invalid> {
        fields.customer_id = visible(&fields.customer_id).into_owned();
        check_id("customerId", &fields.customer_id)?;
        for (key, field) in fields.fields() {
            let Some(text) = field.as_mut() else { continue };
            *text = text.trim().to_owned();
            match (key, text.as_str()) {
                (_, "") => {}
                ("country", _) => *text = country_code(text).map_err(|error| error.within(key))?,
                _ => check_text(key, text, MAX_FIELD_CHARACTERS)?,
            }
        }
        Ok(Self { fields, revives: false })
    }

    pub fn reviving(self) -> Self {
        Self { revives: true, ..self }
    }

    pub fn customer_id(&self) -> &str {
        &self.fields.customer_id
    }

    pub(crate) fn apply_to(&self, contact: &mut Contact) {
        contact.customer_id.clone_from(&self.fields.customer_id);
        for ((_, kept), (_, given)) in contact.fields().into_iter().zip(self.fields.clone().fields()) {
            match given.take() {
                Some(text) if text.is_empty() => *kept = None,
                Some(text) => *kept = Some(text),
                None => {}
            }
        }
    }
}

impl Contact {
    fn fields(&mut self) -> [(&'static str, &mut Option<String>); 8] {
        [
            ("name", &mut self.name),
            ("email", &mut self.email),
            ("phone", &mut self.phone),
            ("language", &mut self.language),
            ("street", &mut self.street),
            ("postcode", &mut self.postcode),
            ("city", &mut self.city),
            ("country", &mut self.country),
        ]
    }
}
