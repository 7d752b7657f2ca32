//! The server on a real socket, and its schedule.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::Duration;

use farebox_billing::Billing;
use farebox_platform::delivery::deliver;
use farebox_platform::outbox::FactLog;
use farebox_testkit::{event, ride, utc};
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};

use crate::{Served, TOKEN, server};

/// Only a test that would hang waits this long.
const PATIENCE: Duration = Duration::from_secs(90);
const HALF_A_HEAD: &str = "POST /v1/events HTTP/1.1\r\nHost: 127.";

struct Listening {
    address: SocketAddr,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
}

impl Listening {
    async fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let serving = server(&Served::locally().farebox).serve(listener, async { _ = stopped.await });
        Self { address, stop, serving: tokio::spawn(async { serving.await.unwrap() }) }
    }

    fn send(&self, text: &str) -> TcpStream {
        let mut client = TcpStream::connect(self.address).unwrap();
        client.set_read_timeout(Some(PATIENCE)).unwrap();
        client.write_all(text.as_bytes()).unwrap();
        client
    }

    /// It announces a body of two bytes.
    fn post(&self, body: &str) -> TcpStream {
        self.send(&format!(
            "POST /v1/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {TOKEN}\r\n\
             Connection: close\r\nContent-Length: 2\r\n\r\n{body}"
        ))
    }
}

/// All that the server sends until it closes the connection.
async fn answer(mut client: TcpStream) -> String {
    let mut text = String::new();
    spawn_blocking(move || client.read_to_string(&mut text).map(|_| text)).await.unwrap().unwrap()
}

#[tokio::test]
async fn stalled_clients_hold_up_no_write() {
    let listening = Listening::start().await;
    let mut stalled: Vec<_> = (0..40).map(|_| listening.post("[")).collect();
    assert!(answer(listening.post("[]")).await.starts_with("HTTP/1.1 200"));
    // The first is still waited for, so that write did not get its turn from a time-out.
    stalled[0].write_all(b"]").unwrap();
    assert!(answer(stalled.remove(0)).await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn a_request_that_stalls_is_ended() {
    let listening = Listening::start().await;
    let [in_the_head, in_the_body] = [listening.send(HALF_A_HEAD), listening.post("[")];
    assert!(answer(in_the_body).await.starts_with("HTTP/1.1 408"));
    assert_eq!(answer(in_the_head).await, "");
}

#[tokio::test]
async fn stalled_clients_do_not_keep_the_server_from_ending() {
    let listening = Listening::start().await;
    let stalled = [listening.send(HALF_A_HEAD), listening.post("[")];
    answer(listening.post("[]")).await;
    drop(listening.stop);
    timeout(PATIENCE, listening.serving).await.unwrap().unwrap();
    for client in stalled {
        assert_eq!(answer(client).await, "", "it is cut off, and not waited for until its time-out");
    }
}

#[tokio::test]
async fn the_schedule_goes_on_when_the_clock_is_set_back() {
    let served = Served::locally();
    let billing = Billing::new(served.world.platform.clone());
    let (stop, stopped) = watch::channel(());
    let charge_and_wait = async {
        for (now, rental) in [("2031-01-01T00:00:00Z", "r-1"), ("2026-12-05T12:00:00Z", "r-2")] {
            served.world.clock.set(utc(now));
            deliver(&billing, [event(rental, "RentalEnded", ride(rental, "c", 60)).to_string()].into_iter().collect())
                .await;
            assert_eq!(served.world.sqlite.unread("invoicing", "billing", 0, 1).await.unwrap().len(), 1);
            while !served.world.sqlite.unread("invoicing", "billing", 0, 1).await.unwrap().is_empty() {
                sleep(Duration::from_millis(20)).await;
            }
            // The other jobs have their turn under this clock too.
            sleep(Duration::from_millis(100)).await;
        }
        drop(stop);
    };
    let both = async { tokio::join!(farebox_web::keep_schedule(served.farebox.clone(), stopped), charge_and_wait) };
    timeout(PATIENCE, both).await.unwrap();
}
