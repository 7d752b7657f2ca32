//! E-mail addresses and phone numbers.

use email_address::{EmailAddress, Options};
use farebox_contract::{Invalid, excerpt, visible};
use farebox_customers::Contact;

use crate::settings::{EmailSender, Settings};
use crate::{Channel, Mailbox};

/// E.164 has at most 15 digits, with the country's code.
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 7..=15;

/// Where a customer is reached, or else why not.
pub(crate) fn to(contact: Option<&Contact>, channel: Channel) -> Result<String, &'static str> {
    match channel {
        Channel::Email => {
            let written = contact.and_then(|contact| contact.email.as_deref());
            let mailbox = mailbox(written.ok_or("the customer has no e-mail address")?);
            mailbox.map(|mailbox| mailbox.address).ok_or("the customer's e-mail address is not valid")
        }
        Channel::Sms => {
            let written = contact.and_then(|contact| contact.phone.as_deref());
            phone(written.ok_or("the customer has no phone number")?)
                .ok_or("the customer's phone number is not + or 00, a country code and further digits")
        }
    }
}

pub fn check_email(written: &str) -> Result<(), Invalid> {
    match mailbox(written) {
        Some(_) => Ok(()),
        None => Err(Invalid::whole(format!(
            "{:?} is not an e-mail address such as ada@example.com; mend it, or leave it empty",
            excerpt(written)
        ))),
    }
}

/// An address without a name of its own gets the seller's.
pub(crate) fn from(settings: &Settings) -> Result<Option<Mailbox>, Invalid> {
    let wrong = || Invalid::field("from", "must be an e-mail address, such as billing@example.com");
    let Some(written) = &settings.notifications.from else {
        let is_needed = matches!(settings.notifications.email, EmailSender::Smtp | EmailSender::Ses);
        return if is_needed { Err(wrong()) } else { Ok(None) };
    };
    let Mailbox { name, address } = mailbox(written).ok_or_else(wrong)?;
    let name = name.or_else(|| settings.seller.as_ref()?.name.as_deref().map(crate::wording::one_line));
    Ok(Some(Mailbox { name, address }))
}

/// Takes `ada@example.com` and `Ada <ada@example.com>`.
fn mailbox(written: &str) -> Option<Mailbox> {
    let options = Options::default().with_required_tld().without_domain_literal();
    let parsed = EmailAddress::parse_with_options(written.trim(), options).ok()?;
    let name = parsed.display_part().trim_matches('"');
    let address = parsed.email();
    // Quoted local parts are legal, but in contact data they are mistakes.
    let is_plain = !written.contains(char::is_control) && !address.contains(|c: char| c == '"' || c.is_whitespace());
    if !is_plain {
        return None;
    }
    let name = if name.is_empty() { None } else { Some(name.to_owned()) };
    Some(Mailbox { name, address: address.to_owned() })
}

fn phone(written: &str) -> Option<String> {
    // In "+49 (0)221 …" the zero is for callers within the country.
    let compact = visible(written).replace("(0)", "").replace(is_a_separator, "");
    let digits = compact.strip_prefix('+').or_else(|| compact.strip_prefix("00"))?;
    let is_number = digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.starts_with('0');
    if !is_number || !PHONE_DIGITS.contains(&digits.len()) {
        return None;
    }
    Some(format!("+{digits}"))
}

/// Word processors and address books put other spaces and dashes in place of the typed ones.
fn is_a_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '-' | '.' | '/' | '(' | ')' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}
