//! Who a request to the API comes from, where its body names no author.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use farebox_operations::Farebox;
use farebox_platform::Actor;
use farebox_platform::store::tolerating_newer;

/// The most that an actor's name may have.
const MAX_NAME_CHARACTERS: usize = 128;

/// The ARN that the gateway has authorized. A function adds it to each request as an extension.
#[derive(Clone, Debug)]
pub struct Caller(pub String);

impl Caller {
    /// The end of an ARN names the role and the session, so a long one loses its start.
    fn actor(&self) -> Actor {
        let excess = self.0.chars().count().saturating_sub(MAX_NAME_CHARACTERS);
        let name: String = self.0.chars().skip(excess).collect();
        Actor::new(&name).unwrap_or_else(|_| unnamed())
    }
}

/// A caller of whom only a token is known.
pub fn unnamed() -> Actor {
    Actor::new("api").expect("this is a valid name")
}

pub async fn act_for_caller(State(farebox): State<Farebox>, mut request: Request, next: Next) -> Response {
    let actor = request.extensions().get::<Caller>().map_or_else(unnamed, Caller::actor);
    request.extensions_mut().insert(farebox.acting_as(actor));
    tolerating_newer(next.run(request)).await
}
