//! The HTTP API and the operator console. Like the command line, they only parse, call an operation and print.

mod api;
mod caller;
mod console;
mod input;
mod problem;
mod server;

use axum::middleware::from_fn_with_state;
use axum::{Extension, Router};
use farebox_operations::Farebox;

pub use caller::Caller;
pub use server::{Server, Token, keep_schedule};

/// How a handler gets its store or stack.
type App = Extension<Farebox>;

/// The API alone, for a gateway that has authorized the caller.
pub fn behind_gateway(farebox: Farebox) -> Router {
    api::router().layer(from_fn_with_state(farebox, caller::act_for_caller))
}
