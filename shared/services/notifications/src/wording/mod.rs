//! The one place that turns a notice into words.

mod check;
mod depth;
mod variables;

use std::sync::LazyLock;

use farebox_contract::Invalid;
use farebox_customers::Contact;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::Value;

pub(crate) use check::check;
pub use check::{Preview, preview};

use crate::rules::address;
use crate::settings::{Settings, Templates, Wording};
use crate::{Mail, MessageKind, Notice};

/// A wording file with every template. It is the last fallback, and a start for an operator's own.
pub const BUILT_IN_WORDING: &str = include_str!("en.toml");
/// Instructions for one template, so that an endless loop ends.
const FUEL: u64 = 100_000;

static BUILT_IN: LazyLock<Wording> = LazyLock::new(|| BUILT_IN_WORDING.parse().expect("the built-in wording is valid"));

static ENGINE: LazyLock<Environment> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).build().expect("the usual delimiters are valid"));
    engine
});

/// One notice for one customer.
pub(crate) struct Letter<'a> {
    settings: &'a Settings,
    kind: MessageKind,
    /// The best first. Each template comes from the first that has it.
    wordings: Vec<&'a Wording>,
    variables: Value,
}

impl<'a> Letter<'a> {
    pub fn new(settings: &'a Settings, notice: &Notice, contact: Option<&Contact>) -> Self {
        let languages = [contact.and_then(|contact| contact.language.as_ref()), Some(&settings.notifications.language)];
        let mut wordings = Vec::new();
        for language in languages.into_iter().flatten() {
            wordings.extend(settings.notifications.wordings(language));
            if is_english(language) {
                wordings.push(&*BUILT_IN);
            }
        }
        wordings.push(&*BUILT_IN);
        Self { settings, kind: notice.kind(), wordings, variables: variables::of(notice, contact, settings) }
    }

    pub fn mail(&self) -> Result<Mail, Invalid> {
        let subject = one_line(&self.render("subject", self.find(|templates| &templates.subject), &self.variables)?);
        let text = self.render("text", self.find(|templates| &templates.text), &self.variables)?;
        // HTML from further down than the text would be in another language, or say something else.
        let body = self.templates().find(|templates| templates.html.is_some() || templates.text.is_some());
        let html = match body.and_then(|templates| templates.html.as_deref()) {
            Some(html) => self.render("html", html, &self.variables)?,
            None => {
                let layout = self.wordings.iter().find_map(|wording| wording.layout.as_deref()).unwrap_or_default();
                self.render("layout.html", layout, &variables::of_layout(&self.variables, &subject, &text))?
            }
        };
        Ok(Mail { from: address::from(self.settings)?, subject, text, html, pdf: None })
    }

    pub fn sms(&self) -> Result<String, Invalid> {
        self.render("sms", self.find(|templates| &templates.sms), &self.variables)
    }

    fn templates(&self) -> impl Iterator<Item = &'a Templates> {
        self.wordings.iter().filter_map(|wording| wording.kinds.get(&self.kind))
    }

    fn find(&self, part: fn(&Templates) -> &Option<String>) -> &'a str {
        self.templates().find_map(|templates| part(templates).as_deref()).unwrap_or_default()
    }

    /// The engine escapes where the name ends in `html`. Its own message may quote a customer's name, so it is left out.
    fn render(&self, part: &str, template: &str, variables: &Value) -> Result<String, Invalid> {
        let name = format!("{}.{part}", self.kind);
        let rendered = ENGINE.render_named_str(&name, template, Serde(variables));
        let failed = |error: minijinja::Error| format!("{} in line {}", error.kind(), error.line().unwrap_or(1));
        rendered.map(|text| text.trim().to_owned()).map_err(|error| Invalid::field(name, failed(error)))
    }
}

fn is_english(language: &str) -> bool {
    language.split(['-', '_']).next().is_some_and(|general| general.eq_ignore_ascii_case("en"))
}

/// Line breaks and other control characters become spaces.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_control() || matches!(c, ' ' | '\u{2028}' | '\u{2029}'));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
