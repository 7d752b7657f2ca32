//! The text of the settings, and how a service reads its section from it.

use std::collections::BTreeMap;

use farebox_contract::{Descriptor, Invalid, excerpt};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Section, Settings, time_zone};

/// The settings and the files they name, as the operator wrote them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub toml: String,
    pub files: BTreeMap<String, String>,
}

type Open<'a> = Box<dyn Fn(&str) -> Result<String, String> + 'a>;

/// Gives a section its keys, and the files that they name.
pub struct Reader<'a> {
    toml: &'a str,
    timezone: Option<TimeZone>,
    open: Open<'a>,
    opened: BTreeMap<String, String>,
}

/// The keys that all services share.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SharedKeys {
    timezone: Option<String>,
    publish_twins: bool,
}

impl Reader<'_> {
    /// `T` takes the top-level keys that it knows, and leaves the others.
    pub fn keys<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        parse_toml(self.toml)
    }

    pub fn timezone(&self) -> Option<&TimeZone> {
        self.timezone.as_ref()
    }

    /// An error's problem starts with the file's name.
    pub fn file<T>(&mut self, name: &str, parse: impl FnOnce(&str) -> Result<T, Invalid>) -> Result<T, Invalid> {
        let text = (self.open)(name).map_err(|problem| Invalid::whole(format!("{name}: {problem}")))?;
        let parsed = parse(&text).map_err(|error| Invalid::whole(format!("{name}: {error}")))?;
        self.opened.insert(name.to_owned(), text);
        Ok(parsed)
    }
}

impl Source {
    /// All of it must fit one record.
    pub const MAX_BYTES: usize = 350 * 1024;

    /// Checks settings, and gathers through `open` the files that `S` needs. An error's field is a key of the settings.
    pub fn read<S: Section>(
        toml: &str,
        open: impl Fn(&str) -> Result<String, String>,
    ) -> Result<(Self, Settings<S>), Invalid> {
        parse_toml::<BTreeMap<KnownKey, IgnoredAny>>(toml)?;
        let SharedKeys { timezone, publish_twins } = parse_toml(toml)?;
        let timezone = timezone.as_deref().map(time_zone).transpose().map_err(|error| error.within("timezone"))?;
        let mut reader = Reader { toml, timezone, open: Box::new(open), opened: BTreeMap::new() };
        let section = S::read(&mut reader)?;
        let source = Self { toml: toml.to_owned(), files: reader.opened };
        source.check_size()?;
        Ok((source, Settings { version: 0, on_hold: false, timezone: reader.timezone, publish_twins, section }))
    }

    fn check_size(&self) -> Result<(), Invalid> {
        let bytes = self.toml.len() + self.files.iter().map(|(name, text)| name.len() + text.len()).sum::<usize>();
        if bytes <= Self::MAX_BYTES {
            return Ok(());
        }
        Err(Invalid::whole(format!(
            "the settings and their files have {} KB; the limit is {} KB",
            bytes / 1024,
            Self::MAX_BYTES / 1024
        )))
    }

    pub fn settings<S: Section>(&self) -> Result<Settings<S>, Invalid> {
        let open = |name: &str| self.files.get(name).cloned().ok_or_else(|| "it was not stored".to_owned());
        Self::read(&self.toml, open).map(|(_, settings)| settings)
    }

    /// Whether both say the same, whatever their comments, spacing and line ends.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let same_text = |a: &String, b: &String| {
            let json = |text| serde_json::from_str::<serde_json::Value>(text).ok();
            a.lines().eq(b.lines()) || json(a).is_some_and(|a| Some(a) == json(b))
        };
        self.toml.parse::<toml::Table>().ok() == other.toml.parse().ok()
            && self.files.iter().all(|(name, text)| other.files.get(name).is_some_and(|other| same_text(text, other)))
    }
}

/// A top-level key that some service's descriptor lists.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct KnownKey(String);

impl TryFrom<String> for KnownKey {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        if known_keys().any(|known| known == key) {
            return Ok(Self(key));
        }
        let known: Vec<_> = known_keys().map(|known| format!("`{known}`")).collect();
        Err(format!("unknown key `{}`, expected one of {}", excerpt(&key), known.join(", ")))
    }
}

fn known_keys() -> impl Iterator<Item = &'static str> {
    Descriptor::all().iter().flat_map(|service| &service.settings).map(String::as_str)
}

/// An error names the key and the line.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    let explain = |key: String, error: &toml::de::Error| {
        let number = error.span().and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count());
        let line = number.and_then(|number| text.lines().nth(number)).unwrap_or_default();
        let place = number.map(|number| format!(" (line {}: {})", number + 1, excerpt(line.trim())));
        let problem = in_plain_words(&key, error.message().trim_end(), line);
        Invalid::field(key, problem + &place.unwrap_or_default())
    };
    let document = toml::Deserializer::parse(text).map_err(|error| explain(String::new(), &error))?;
    serde_path_to_error::deserialize(document)
        .map_err(|error| explain(error.path().to_string().trim_matches('.').into(), error.inner()))
}

/// The parser speaks of Rust's types, and does not know the usual slips.
fn in_plain_words(key: &str, message: &str, line: &str) -> String {
    let is_misplaced = message.starts_with("unknown field")
        && key.rsplit_once('.').is_some_and(|(_, name)| known_keys().any(|known| known == name));
    let expected = message.rsplit_once(", expected ").map_or("", |(_, expected)| expected);
    match (key, expected) {
        ("", _) if line.trim_start().starts_with('{') => {
            "this is JSON; settings are TOML, and name a pricing file with [[tariff]] and file = \"…\"".into()
        }
        ("", _) if line.contains(['“', '”', '„', '‘', '’']) => format!("{message}; use straight quotes"),
        ("", _) if line.contains('\\') => format!("{message}; write a path with / in place of \\"),
        _ if is_misplaced => "belongs at the top of the file, above the first [table]".into(),
        (_, "a sequence") if !key.contains('.') => {
            format!("each {key} starts with the line [[{key}]], in double brackets")
        }
        (_, "a sequence") => "must be a list, such as [\"a\", \"b\"]".into(),
        (_, "a string") => "must be text in quotes".into(),
        (_, "a boolean") => "must be true or false, without quotes".into(),
        (_, "u8" | "u16" | "u32" | "u64") => "must be a whole number within its range, without quotes".into(),
        _ => message.replace(" field `", " key `").replace("unknown variant", "unknown value"),
    }
}
