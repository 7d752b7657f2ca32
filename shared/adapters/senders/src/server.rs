//! The URL of a mail server. It holds a password, so no error quotes it.

use std::net::IpAddr;

use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::{SUBMISSION_PORT, SUBMISSIONS_PORT};
use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Server {
    pub host: String,
    pub port: u16,
    pub tls: Tls,
    pub credentials: Option<Credentials>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tls {
    FromTheStart,
    /// STARTTLS, with no falling back to plain text.
    Upgrade,
    Off,
}

impl Server {
    pub fn parse(url: &str) -> Result<Self, &'static str> {
        const FORM: &str = "must be like smtps://USER:PASSWORD@HOST:PORT or smtp://HOST:PORT?tls=off, \
                            with signs in the password percent-encoded";
        let url = Url::parse(url.trim()).map_err(|_| FORM)?;
        let host = url.host_str().filter(|_| url.path().len() <= 1 && url.fragment().is_none()).ok_or(FORM)?;
        let host = host.trim_matches(['[', ']']).to_owned();
        let is_this_machine = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let (tls, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Tls::FromTheStart, SUBMISSIONS_PORT),
            ("smtp", None) if is_this_machine => (Tls::Off, lettre::transport::smtp::SMTP_PORT),
            ("smtp", None | Some("tls=required")) => (Tls::Upgrade, SUBMISSION_PORT),
            ("smtp", Some("tls=off")) => (Tls::Off, lettre::transport::smtp::SMTP_PORT),
            _ => return Err(FORM),
        };
        let decoded = |text| percent_decode_str(text).decode_utf8().map(String::from).map_err(|_| FORM);
        let credentials = match (url.username(), url.password()) {
            ("", None) => None,
            (user, password) => Some(Credentials::new(decoded(user)?, decoded(password.ok_or(FORM)?)?)),
        };
        Ok(Self { host, port: url.port().unwrap_or(usual_port), tls, credentials })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_on_unless_the_url_says_otherwise() {
        let cases = [
            ("smtps://mail.example.com", Tls::FromTheStart, 465),
            ("smtp://mail.example.com", Tls::Upgrade, 587),
            ("smtp://localhost.example.com:25", Tls::Upgrade, 25),
            ("smtp://mail.example.com?tls=off", Tls::Off, 25),
            ("smtp://127.0.0.1:1025", Tls::Off, 1025),
            ("smtp://[::1]:1025/", Tls::Off, 1025),
            ("smtp://localhost?tls=required", Tls::Upgrade, 587),
        ];
        for (url, tls, port) in cases {
            assert_eq!(Server::parse(url).map(|server| (server.tls, server.port)), Ok((tls, port)), "{url}");
        }
    }

    #[test]
    fn credentials_are_decoded_and_a_doubtful_url_is_refused() {
        let server = Server::parse("smtps://a%40example.com:p%2F%23@mail.example.com\n").unwrap();
        assert_eq!(server.credentials, Some(Credentials::new("a@example.com".into(), "p/#".into())));
        for url in
            ["mail.example.com:25", "https://h", "smtp://h?tls=no", "smtp://u:1/x@h", "smtp://u:1#x@h", "smtp://u@h"]
        {
            assert!(Server::parse(url).is_err(), "{url}");
        }
    }
}
