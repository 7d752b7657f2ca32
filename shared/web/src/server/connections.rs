//! Accepts connections and ends them. axum's own loop sets no time-out, and waits for every client when it stops.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{RwLock, watch};
use tokio::time::sleep;

use crate::input::READ_TIMEOUT;

/// What a client gets at a stop: first to finish sending its request, and then to take its answer.
const GRACE: Duration = Duration::from_secs(1);

/// Each request holds `at_work` for reading while farebox works on it. Those are never cut off.
pub async fn serve(mut listener: TcpListener, router: Router, at_work: &RwLock<()>, stop: impl Future<Output = ()>) {
    // Each connection holds a receiver, so the channel closes when the last has ended.
    let stopping = watch::Sender::new(());
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            (stream, _) = Listener::accept(&mut listener) => {
                tokio::spawn(answer(stream, router.clone(), stopping.subscribe()));
            }
            () = &mut stop => break,
        }
    }
    drop(listener);
    stopping.send_replace(());
    let only_stalled_clients_are_left = async {
        sleep(GRACE).await;
        let _no_more_work = at_work.write().await;
        sleep(GRACE).await;
    };
    tokio::select! {
        () = stopping.closed() => {}
        () = only_stalled_clients_are_left => {}
    }
}

async fn answer(stream: TcpStream, router: Router, mut stopping: watch::Receiver<()>) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    // A connection that fails is its client's concern.
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
    }
    tokio::select! {
        _ = connection => {}
        // The sender is dropped when the server has ended.
        _ = stopping.changed() => {}
    }
}
