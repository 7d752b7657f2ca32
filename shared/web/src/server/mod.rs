//! What `farebox serve` puts around the routes.

mod access;
mod connections;
mod mount;
mod schedule;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::Response;
use axum::{Extension, Router};
use farebox_operations::Farebox;
use farebox_platform::store::tolerating_newer;
use farebox_platform::{Actor, Fault};
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::{RwLock, Semaphore};

pub use access::Token;
pub use schedule::keep_schedule;

use crate::input::read_body;
use crate::problem::Problem;
use crate::{api, caller, console};

/// Writers that wait for the store must not use up the threads.
const WRITES_AT_ONCE: usize = 32;
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A local store's connection is held while a write waits for another process, so reads get one of their own.
pub struct Server {
    pub reader: Farebox,
    pub writer: Farebox,
    pub token: Token,
    /// Which store this is, for the console's heading.
    pub label: String,
    /// Whom the console proposes as the author of a change.
    pub author: String,
}

struct Workers {
    reader: Farebox,
    writer: Farebox,
    /// The actor of a form that asks for no name.
    author: Actor,
    writes: Semaphore,
    at_work: Arc<RwLock<()>>,
}

impl Server {
    /// Answers until `stop` is ready, and then finishes the requests that are under way. It waits for no stalled client.
    pub async fn serve(
        self,
        listener: TcpListener,
        stop: impl Future<Output = ()> + Send + 'static,
    ) -> Result<(), Fault> {
        let at_work = Arc::new(RwLock::new(()));
        connections::serve(listener, self.router(at_work.clone())?, &at_work, stop).await;
        Ok(())
    }

    /// The API and the console, for callers on this machine who have the token.
    pub fn into_router(self) -> Result<Router, Fault> {
        self.router(Arc::default())
    }

    fn router(self, at_work: Arc<RwLock<()>>) -> Result<Router, Fault> {
        let Self { reader, writer, token, label, author } = self;
        let writes = Semaphore::new(WRITES_AT_ONCE);
        let actor = Actor::new(&author).map_err(Fault::new)?;
        let workers = Arc::new(Workers { reader, writer: writer.without_sender(), author: actor, writes, at_work });
        let routes = api::router().merge(console::router()).layer(from_fn_with_state(workers, on_own_thread));
        let framed = routes.layer(from_fn_with_state(Arc::<str>::from(label), console::frame));
        let guarded = access::guard(framed.layer(Extension(console::Author(author))), console::assets(), token)?;
        Ok(guarded.layer(map_response(with_safety_headers)))
    }
}

/// SQLite blocks the thread that calls it, and so does rendering a document.
async fn on_own_thread(State(workers): State<Arc<Workers>>, request: Request, next: Next) -> Result<Response, Problem> {
    // A request gets a thread, or a turn to write, only once it is whole. So a slow client holds up nobody.
    let (parts, body) = request.into_parts();
    let body = read_body(&parts.headers, body).await?;
    let mut request = Request::from_parts(parts, body.into());
    let _at_work = workers.at_work.read().await;
    // The first rendering of a document may store details of its buyer.
    let is_document = ["/pdf", "/ubl"].iter().any(|format| request.uri().path().ends_with(format));
    let only_reads = request.method().is_safe() && !is_document;
    let farebox = if only_reads { &workers.reader } else { &workers.writer };
    let _permit = if only_reads { None } else { Some(workers.writes.acquire().await) };
    let actor = if console::is_page(request.uri()) { workers.author.clone() } else { caller::unnamed() };
    request.extensions_mut().insert(farebox.acting_as(actor));
    let answering =
        tokio::task::spawn_blocking(move || Handle::current().block_on(tolerating_newer(next.run(request))));
    Ok(answering.await.map_err(Fault::new)?)
}

async fn with_safety_headers(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With no-referrer, a browser would send a form with the Origin "null".
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
