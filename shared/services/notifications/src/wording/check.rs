//! Templates with sample data: to look at them, and to refuse a broken one before any customer meets it.

use farebox_contract::{Currency, Invalid, Month};
use farebox_customers::Contact;
use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::Value;

use super::{ENGINE, Letter, depth, is_english, variables};
use crate::rules::notice::{Account, Adjustment, Credit, Fact, Invoice, Payment, Ride, Sums};
use crate::settings::{Settings, Templates, Wording};
use crate::{Mail, MessageKind, Notice};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Preview {
    pub subject: String,
    pub text: String,
    pub html: String,
    pub sms: String,
}

/// The message that a sample customer with this language would get.
pub fn preview(settings: &Settings, kind: MessageKind, language: Option<String>) -> Result<Preview, Invalid> {
    let letter = Letter::new(settings, &sample(kind), Some(&customer(language)));
    let Mail { subject, text, html, .. } = letter.mail()?;
    Ok(Preview { subject, text, html, sms: letter.sms()? })
}

pub(crate) fn check(settings: &Settings) -> Result<(), Invalid> {
    let language = &settings.notifications.language;
    if settings.notifications.wordings(language).next().is_none() && !is_english(language) {
        return Err(Invalid::field(
            "language",
            format!("there is no wording for {language:?}: name one, or use \"en\""),
        ));
    }
    (settings.notifications.wording.iter()).try_for_each(|(language, wording)| {
        check_wording(wording, settings).map_err(|error| error.within(&format!("wording.{language}")))
    })
}

fn check_wording(wording: &Wording, settings: &Settings) -> Result<(), Invalid> {
    let variables = |kind| variables::of(&sample(kind), Some(&customer(None)), settings);
    if let Some(layout) = &wording.layout {
        check_template("layout", layout, &variables::of_layout(&variables(MessageKind::Receipt), "Subject", "Text"))?;
    }
    for (&kind, Templates { subject, text, html, sms }) in &wording.kinds {
        for (part, template) in [("subject", subject), ("text", text), ("html", html), ("sms", sms)] {
            let Some(template) = template else { continue };
            check_template(&format!("{kind}.{part}"), template, &variables(kind))?;
        }
    }
    Ok(())
}

fn check_template(name: &str, source: &str, variables: &Value) -> Result<(), Invalid> {
    depth::check(source).map_err(|error| error.within(name))?;
    let broken = |error: minijinja::Error| Invalid::field(name, error.to_string());
    let template = ENGINE.template_from_named_str(name, source).map_err(broken)?;
    // Rendering alone would miss a name in a branch that the sample does not take.
    let is_known = |used: &String| variables.get(used).is_some() || ENGINE.globals().any(|(global, _)| global == used);
    if let Some(unknown) = template.undeclared_variables(false).into_iter().filter(|used| !is_known(used)).min() {
        let known: Vec<_> = variables.as_object().into_iter().flatten().map(|(known, _)| known.as_str()).collect();
        return Err(Invalid::field(name, format!("there is no variable `{unknown}`; it has {}", known.join(", "))));
    }
    match template.render(Serde(variables)).map_err(broken)?.trim() {
        "" => Err(Invalid::field(name, "gives no text; to send no such message, list its kind under `off`")),
        _ => Ok(()),
    }
}

fn customer(language: Option<String>) -> Contact {
    Contact { name: Some("Sample Customer".into()), language, ..Contact::default() }
}

fn sample(kind: MessageKind) -> Notice {
    // 2026-11-02 at 08:00 UTC.
    let at = Timestamp::UNIX_EPOCH + SignedDuration::from_secs(1_793_606_400);
    let currency = Currency::EUR;
    let ended_at = at + SignedDuration::from_mins(20);
    let ride = Ride { rental_id: "r-1".into(), started_at: at, ended_at, amount: 100, taxable: false };
    let invoice = |due| Invoice { invoice_number: "INV-000001".into(), due, due_date: date(2026, 12, 18), at };
    let payment = Payment { payment_id: "p-1".into(), amount: 1190 };
    let reason = "The lock did not close".to_owned();
    let fact = match kind {
        MessageKind::Receipt => Fact::Receipt(ride),
        MessageKind::Adjustment => Fact::Adjustment(
            ride,
            Adjustment { revision: 1, previous_amount: 450, previous_currency: currency, reason, adjusted_at: at },
        ),
        MessageKind::Invoice => {
            Fact::Invoice(invoice(1190), Sums { period: Some(Month::of(date(2026, 11, 1))), tax: 190, total: 1190 })
        }
        MessageKind::Payment => Fact::Payment(invoice(0), payment),
        MessageKind::PaymentDeclined => Fact::PaymentDeclined(invoice(1190), payment),
        MessageKind::Overdue => Fact::Overdue(invoice(1190)),
        MessageKind::CreditNote => Fact::CreditNote(
            invoice(840),
            Credit { credit_note_number: "INV-000002".into(), total: -350, reason: Some(reason) },
        ),
    };
    Notice { account: Account { customer_id: "c-1".into(), currency }, fact }
}
