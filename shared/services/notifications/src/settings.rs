//! Notifications' keys in the settings.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use farebox_contract::Invalid;
use farebox_platform::settings::{self, Reader, Section, parse_toml};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub type Settings = settings::Settings<NotificationsSection>;

#[derive(Clone, Debug)]
pub struct NotificationsSection {
    pub notifications: Notifications,
    pub seller: Option<Seller>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    notifications: Notifications<String>,
    seller: Option<Seller>,
}

/// What messages say of the seller. The table is invoicing's, which checks it.
#[derive(Clone, Debug, Deserialize)]
pub struct Seller {
    pub name: Option<String>,
    pub iban: Option<String>,
}

impl Section for NotificationsSection {
    fn read(reader: &mut Reader) -> Result<Self, Invalid> {
        let Keys { notifications, seller } = reader.keys()?;
        Ok(Self { notifications: notifications.check(reader).map_err(|error| error.within("notifications"))?, seller })
    }
}

/// `Text` is a file's name as the settings are written, and its content once they are checked.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications<Text = Wording> {
    pub enabled: bool,
    pub email: EmailSender,
    pub sms: SmsSender,
    pub from: Option<String>,
    /// The kinds that are not sent.
    pub off: BTreeSet<MessageKind>,
    /// For customers who have no language, or one without a wording.
    pub language: String,
    pub wording: BTreeMap<String, Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EmailSender {
    Off,
    Log,
    Smtp,
    Ses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SmsSender {
    Off,
    Log,
    Sns,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MessageKind {
    Receipt,
    Adjustment,
    Invoice,
    Payment,
    PaymentDeclined,
    Overdue,
    CreditNote,
}

/// The templates of one language.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Wording {
    /// The HTML around the text of each kind that has no HTML of its own.
    pub layout: Option<String>,
    #[serde(flatten)]
    pub kinds: BTreeMap<MessageKind, Templates>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Templates {
    pub subject: Option<String>,
    pub text: Option<String>,
    pub html: Option<String>,
    pub sms: Option<String>,
}

impl<Text> Default for Notifications<Text> {
    fn default() -> Self {
        Self {
            enabled: false,
            email: EmailSender::Log,
            sms: SmsSender::Off,
            from: None,
            off: BTreeSet::new(),
            language: "en".into(),
            wording: BTreeMap::new(),
        }
    }
}

impl Notifications<String> {
    /// The templates and the `from` address are checked only when settings are applied, by [`crate::check_settings`].
    fn check(self, reader: &mut Reader) -> Result<Notifications, Invalid> {
        let Self { enabled, email, sms, from, off, language, wording: names } = self;
        let mut wording = BTreeMap::new();
        for (language, name) in names {
            let key = format!("wording.{language}");
            let templates = reader.file(&name, str::parse).map_err(|error| error.within(&key))?;
            if wording.insert(language_tag(&language), templates).is_some() {
                return Err(Invalid::field(key, "this language has a wording already"));
            }
        }
        Ok(Notifications { enabled, email, sms, from, off, language: language_tag(&language), wording })
    }
}

impl Notifications {
    pub fn sends(&self, kind: MessageKind) -> bool {
        self.enabled && !self.off.contains(&kind)
    }

    /// The wording for `de-AT`, and then the one for `de`.
    pub fn wordings<'a>(&'a self, language: &str) -> impl Iterator<Item = &'a Wording> + use<'a> {
        let tag = language_tag(language);
        let general = tag.split_once('-').and_then(|(language, _)| self.wording.get(language));
        self.wording.get(&tag).into_iter().chain(general)
    }
}

fn language_tag(written: &str) -> String {
    written.to_lowercase().replace('_', "-")
}

impl FromStr for Wording {
    type Err = Invalid;

    fn from_str(toml: &str) -> Result<Self, Invalid> {
        parse_toml(toml)
    }
}
