//! The failures of SES and SNS, which the emulator never shows. The real SDK talks to a socket of the test's own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_sesv2::config::{Credentials, SharedCredentialsProvider};
use farebox_notifications::{Mail, Mailbox, Message, MessageKind, NotSent, Outgoing, Sender, Via};
use farebox_senders::StackSender;

/// Gives every request this answer and hangs up. The number counts the requests.
fn service(answer: String) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::<AtomicUsize>::default();
    let counter = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = BufReader::new(&stream);
            let head: Vec<_> = (&mut request).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            request.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
            counter.fetch_add(1, Ordering::SeqCst);
            stream.write_all(answer.as_bytes()).unwrap();
        }
    });
    (url, requests)
}

async fn send(via: Via, url: &str) -> Result<(), NotSent> {
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new("us-east-1"))
        .credentials_provider(SharedCredentialsProvider::new(Credentials::new("test", "test", None, None, "test")))
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .retry_config(RetryConfig::standard())
        .endpoint_url(url);
    let from = Some(Mailbox { name: None, address: "billing@example.com".into() });
    let mail = Mail { from, subject: "Hello".into(), text: "Hello".into(), html: "Hello".into(), pdf: None };
    let (to, message) = match via {
        Via::Ses => ("ada@example.com", Message::Email(mail)),
        _ => ("+15555550100", Message::Sms("Hello".into())),
    };
    let outgoing = Outgoing { id: "1".into(), token: 1, kind: MessageKind::Receipt, to: to.into(), message };
    StackSender::new(&config.build(), "test").connect(via).await.unwrap().send(&outgoing).await
}

fn error(via: Via, status: u16, code: &str) -> String {
    let body = match via {
        Via::Ses => format!(r#"{{"__type":"{code}","message":"about ada@example.com"}}"#),
        _ => {
            format!("<ErrorResponse><Error><Code>{code}</Code><Message>+15555550100</Message></Error></ErrorResponse>")
        }
    };
    format!("HTTP/1.1 {status} Error\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

#[tokio::test]
async fn an_error_is_judged_after_one_attempt_and_without_its_words() {
    let cases = [
        (Via::Ses, 400, "MessageRejected", NotSent::Refused as fn(String) -> NotSent),
        (Via::Ses, 400, "SendingPausedException", NotSent::Unavailable),
        (Via::Ses, 403, "AccessDeniedException", NotSent::Unavailable),
        (Via::Ses, 429, "TooManyRequestsException", NotSent::Unavailable),
        (Via::Ses, 500, "InternalFailure", NotSent::Unknown),
        (Via::Sns, 400, "InvalidParameter", NotSent::Refused),
        (Via::Sns, 400, "Throttling", NotSent::Unavailable),
        (Via::Sns, 500, "InternalError", NotSent::Unknown),
    ];
    for (via, status, code, verdict) in cases {
        let (url, requests) = service(error(via, status, code));
        let reason = format!("{} answered {status} {code}", via.to_string().to_uppercase());
        assert_eq!(send(via, &url).await, Err(verdict(reason)));
        assert_eq!(requests.load(Ordering::SeqCst), 1, "{code}");
    }
}

#[tokio::test]
async fn a_lost_answer_is_unknown_and_no_connection_is_not() {
    for via in [Via::Ses, Via::Sns] {
        let (url, requests) = service(String::new());
        assert!(matches!(send(via, &url).await, Err(NotSent::Unknown(_))));
        assert_eq!(requests.load(Ordering::SeqCst), 1);

        let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        assert!(matches!(send(via, &format!("http://{closed}")).await, Err(NotSent::Unavailable(_))));
    }
}
