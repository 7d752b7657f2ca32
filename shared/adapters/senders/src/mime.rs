use farebox_notifications::{Mail, Message, NotSent, Outgoing};
use lettre::Address;
use lettre::message::header::{self, ContentType, HeaderName, HeaderValue, Headers};
use lettre::message::{Attachment, Mailbox, Mailboxes, MultiPart};

/// An e-mail as it goes over the wire.
pub(crate) struct Mime {
    pub from: Address,
    /// The sender with its name, encoded as in the header.
    #[cfg_attr(not(feature = "aws"), expect(dead_code))]
    pub from_header: String,
    pub to: Address,
    pub bytes: Vec<u8>,
}

impl Mime {
    pub fn of(Outgoing { id, token, to, message, .. }: &Outgoing) -> Result<Self, NotSent> {
        let refused = |reason: &str| NotSent::Refused(reason.to_owned());
        let Message::Email(Mail { from: Some(sender), subject, text, html, pdf }) = message else {
            return Err(refused("it is not an e-mail with a `from` address"));
        };
        let from = address(&sender.address).ok_or_else(|| refused("the `from` address is not valid"))?;
        let to = address(to).ok_or_else(|| refused("the customer's e-mail address is not valid"))?;
        let mut body = MultiPart::alternative_plain_html(text.clone(), html.clone());
        if let Some(pdf) = pdf {
            let media_type = ContentType::parse("application/pdf").expect("it is a media type");
            let attachment = Attachment::new(pdf.file_name.clone()).body(pdf.bytes.clone(), media_type);
            body = MultiPart::mixed().multipart(body).singlepart(attachment);
        }
        let author = Mailbox::new(sender.name.clone(), from.clone());
        let builder = lettre::Message::builder()
            .from(author.clone())
            .to(to.clone().into())
            .subject(subject)
            // Mail programs hide a second message with the same id, and an operator who resends wants it seen.
            .message_id(Some(format!("<{id}.{token:x}@{}>", from.domain())))
            // Keeps out-of-office replies away.
            .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into()));
        let message = builder.multipart(body).map_err(|_| refused("its addresses do not fit an e-mail's header"))?;
        Ok(Self { from, from_header: encoded(author), to, bytes: message.formatted() })
    }
}

/// A domain has a form in ASCII that every server takes, and SES takes no other. The part before the @ has none.
fn address(written: &str) -> Option<Address> {
    let (user, domain) = written.rsplit_once('@')?;
    Address::new(user, idna::domain_to_ascii(domain).ok()?).ok()
}

fn encoded(author: Mailbox) -> String {
    let mut headers = Headers::new();
    headers.set(header::From::from(Mailboxes::from(author)));
    headers.to_string().trim_start_matches("From: ").replace("\r\n", "")
}
