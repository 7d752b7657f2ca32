//! SMTP, command by command: what a failure means depends on how far the message had got.

use std::time::Duration;

use async_trait::async_trait;
use farebox_notifications::{NotSent, Outgoing, Session};
use farebox_platform::Fault;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::DEFAULT_MECHANISMS;
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use tokio::time::timeout;

use crate::mime::Mime;
use crate::server::{Server, Tls};

/// For connecting, with TLS and signing in. Some servers hold their greeting back for five seconds.
const CONNECTING: Duration = Duration::from_secs(8);
/// For each of the three commands before the message.
const COMMAND: Duration = Duration::from_secs(4);
/// For the message itself. Giving up here leaves it in doubt, so this is the longest.
const MESSAGE: Duration = Duration::from_secs(17);
const GOODBYE: Duration = Duration::from_secs(1);

/// "Closing the channel" and "authentication required" are about the session, and not about one message.
const SESSION_CODES: [u16; 2] = [421, 530];

struct Smtp(AsyncSmtpConnection);

struct Failure {
    /// The server's reply, if there was one.
    code: Option<u16>,
    words: String,
}

/// `origin` says where the URL is kept.
pub(crate) async fn connect(url: &str, origin: &str) -> Result<Box<dyn Session>, Fault> {
    let server = Server::parse(url).map_err(|problem| Fault::new(format!("{origin} {problem}")))?;
    let connection = within(CONNECTING, open(&server)).await.map_err(|Failure { words, .. }| {
        Fault::new(format!("cannot use the mail server {}:{}: {words}", server.host, server.port))
    })?;
    Ok(Box::new(Smtp(connection)))
}

async fn open(Server { host, port, tls, credentials }: &Server) -> Result<AsyncSmtpConnection, Error> {
    let hello = ClientId::default();
    let parameters = || TlsParameters::new(host.clone());
    let at_once = if *tls == Tls::FromTheStart { Some(parameters()?) } else { None };
    let mut connection =
        AsyncSmtpConnection::connect_tokio1((host.as_str(), *port), None, &hello, at_once, None).await?;
    if *tls == Tls::Upgrade {
        connection.starttls(parameters()?, &hello).await?;
    }
    if let Some(credentials) = credentials {
        connection.auth(DEFAULT_MECHANISMS, credentials).await?;
    }
    Ok(connection)
}

#[async_trait]
impl Session for Smtp {
    async fn send(&mut self, outgoing: &Outgoing) -> Result<(), NotSent> {
        let mime = Mime::of(outgoing)?;
        let (parameters, Mime { from, to, bytes, .. }) = (self.parameters(&mime)?, mime);
        within(COMMAND, self.0.command(Mail::new(Some(from), parameters)))
            .await
            .map_err(|failure| NotSent::Unavailable(failure.at("the `from` address")))?;
        within(COMMAND, self.0.command(Rcpt::new(to, Vec::new())))
            .await
            .map_err(|failure| failure.judge("the customer's address", NotSent::Unavailable))?;
        within(COMMAND, self.0.command(Data))
            .await
            .map_err(|failure| failure.judge("the start of the message", NotSent::Unavailable))?;
        within(MESSAGE, self.0.message(&bytes))
            .await
            .map_err(|failure| failure.judge("the end of the message", NotSent::Unknown))?;
        Ok(())
    }

    async fn close(&mut self) {
        _ = timeout(GOODBYE, self.0.abort()).await;
    }
}

impl Smtp {
    /// Bodies and names are encoded as ASCII, so only an address can need more.
    fn parameters(&self, mime: &Mime) -> Result<Vec<MailParameter>, NotSent> {
        match (mime.bytes.is_ascii(), self.0.server_info().supports_feature(Extension::SmtpUtfEight)) {
            (true, _) => Ok(Vec::new()),
            (false, true) => {
                Ok(vec![MailParameter::SmtpUtfEight, MailParameter::Body(MailBodyParameter::EightBitMime)])
            }
            (false, false) => Err(NotSent::Refused("the mail server takes only addresses in ASCII".into())),
        }
    }
}

async fn within<T>(limit: Duration, step: impl Future<Output = Result<T, Error>>) -> Result<T, Failure> {
    let silent = |_| Failure { code: None, words: format!("no answer in {} seconds", limit.as_secs()) };
    timeout(limit, step).await.map_err(silent)?.map_err(|error| {
        let code = error.status().map(u16::from);
        let words = match code {
            Some(code) => format!("it answered {code}"),
            None if error.is_response() => "its answer was cut off or unreadable".into(),
            None => error.to_string(),
        };
        Failure { code, words }
    })
}

impl Failure {
    fn at(&self, step: &str) -> String {
        format!("the mail server stopped at {step}: {}", self.words)
    }

    fn judge(self, step: &str, without_reply: fn(String) -> NotSent) -> NotSent {
        let reason = self.at(step);
        match self.code {
            None => without_reply(reason),
            Some(code) if SESSION_CODES.contains(&code) => NotSent::Unavailable(reason),
            Some(..500) => NotSent::Deferred(reason),
            Some(_) => NotSent::Refused(reason),
        }
    }
}
