use farebox_notifications::Settings;
use farebox_notifications::{BUILT_IN_WORDING, MessageKind, check_settings, preview};
use farebox_testkit::source;

use super::*;

fn settings(toml: &str, files: &[(&str, &str)]) -> Result<Settings, String> {
    let settings = source(toml, files).settings().map_err(|error| error.to_string())?;
    check_settings(&settings).map(|()| settings).map_err(|error| error.to_string())
}

#[tokio::test]
async fn amounts_have_their_decimals_and_times_the_operators_zone() {
    let office = Office::with(&format!("timezone = 'Asia/Tokyo'\nseller.name = 'Example Bikes'\n{MAIL}")).await;
    office.deliver(&[changed(charged("r-1", "c-1"), json!({"currency": "JPY", "taxable": true}))]).await;
    let mail = office.mails().remove(0);
    assert_eq!(
        mail.text,
        "Hello Ada,\n\nThank you for riding. Your ride cost 150 JPY, plus tax.\n\n\
         Started: 2026-12-05 17:00 JST\nEnded: 2026-12-05 17:20 JST\nRide: r-1\n\nExample Bikes"
    );
    assert_eq!(mail.from.unwrap().name.unwrap(), "Example Bikes");
}

#[tokio::test]
async fn a_name_stays_text() {
    let office = Office::with("").await;
    let own = "receipt.subject = 'For {{ name }}'\noverdue.html = '<p>{{ name }}</p>'";
    office.world.configure(&format!("{MAIL}wording.en = 'en.toml'"), &[("en.toml", own)]).await;
    office.contact(json!({"customerId": "c-1", "name": "<b>{{ 1 }}\r\nBcc: x@example.com"})).await;
    office.deliver(&[charged("r-1", "c-1"), of_invoice("InvoiceOverdue", json!({}))]).await;
    let mails = office.mails();
    assert_eq!(mails[0].subject, "For <b>{{ 1 }} Bcc: x@example.com");
    assert!(mails[0].html.contains("Hello &lt;b&gt;{{ 1 }} Bcc") && !mails[0].html.contains("<b>"));
    assert_eq!(mails[1].html, "<p>&lt;b&gt;{{ 1 }} Bcc: x@example.com</p>");
}

#[test]
fn a_language_falls_back_template_by_template() {
    let files = [
        ("at", "receipt.subject = 'Servus'"),
        ("de", "receipt = { subject = 'Hallo', text = \"Fahrt: {{ amount | replace('.', ',') }}\" }"),
        ("fr", "receipt = { subject = 'Salut', html = '<p>Salut</p>', sms = 'Trajet' }"),
    ];
    let toml = "[notifications]\nlanguage = 'fr'\nwording = { de-AT = 'at', de = 'de', fr = 'fr' }";
    let settings = settings(toml, &files).unwrap();
    let receipt = |language: &str| preview(&settings, MessageKind::Receipt, Some(language.into())).unwrap();
    let austrian = receipt("de_at");
    assert_eq!([&austrian.subject, &austrian.text, &austrian.sms], ["Servus", "Fahrt: 1,00 EUR", "Trajet"]);
    assert!(austrian.html.contains(">Fahrt: 1,00 EUR</p>"));
    assert_eq!([receipt("de-CH").subject, receipt("ja").subject], ["Hallo", "Salut"]);
    assert!(receipt("en").subject.starts_with("Receipt"));
}

#[test]
fn the_built_in_wording_is_whole_and_passes_its_own_check() {
    let settings = settings("notifications.wording.en = 'en'", &[("en", BUILT_IN_WORDING)]).unwrap();
    let kinds = &settings.notifications.wording["en"].kinds;
    assert_eq!(kinds.len(), 7);
    assert!(kinds.values().all(|kind| kind.subject.is_some() && kind.text.is_some() && kind.sms.is_some()));
}

#[test]
fn mistakes_are_found_when_settings_are_applied() {
    let wording = [
        ("receipt.text = '{% if not name %}{{ total }}{% endif %}Hi'", "de.receipt.text: there is no variable `total`"),
        ("layout = '{{ amount }}'", "de.layout: there is no variable `amount`"),
        ("invoice.sms = '{{ total'", "de.invoice.sms: syntax error"),
        ("invoice.sms = '{{ total | shout }}'", "unknown filter"),
        ("invoice.sms = '{{ name.first }}'", "undefined value"),
        ("invoice.sms = ' '", "gives no text"),
        ("invoice.sms = '{% for a in range(999) %}{% for b in range(999) %}x{% endfor %}{% endfor %}'", "fuel"),
        ("reciept.text = 'x'", "de.toml: unknown value `reciept`"),
        ("receipt.body = 'x'", "unknown key `body`"),
    ];
    for (file, problem) in wording {
        let error = settings("notifications.wording.de = 'de.toml'", &[("de.toml", file)]).unwrap_err();
        assert!(error.starts_with("notifications.wording.de") && error.contains(problem), "{error}");
    }
    for (line, key) in [("email = 'smtp'", "from"), ("from = 'billing'", "from"), ("language = 'de'", "language")] {
        let error = settings(&format!("notifications.{line}"), &[]).unwrap_err();
        assert!(error.starts_with(&format!("notifications.{key}: ")), "{error}");
    }
}
