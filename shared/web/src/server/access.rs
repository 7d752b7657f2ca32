//! Who may ask: a caller on this machine with the token, or a browser that has signed in with it.

use std::str::FromStr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state, map_response_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use farebox_contract::Invalid;
use farebox_platform::Fault;
use serde::Deserialize;
use subtle::ConstantTimeEq;

use super::mount::move_addresses;
use crate::console;
use crate::input::Form;
use crate::problem::Problem;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const COOKIE_NAME: &str = "farebox";

/// It has no `Debug` or `Display`, so that no log can have it by accident.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self, Fault> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)
            .map_err(|error| Fault::new(format!("the system gives no random numbers: {error}")))?;
        Ok(Self(hex::encode(bytes)))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    fn is(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }
}

impl FromStr for Token {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Invalid::whole("must be printable ASCII without spaces, and not empty"));
        }
        Ok(Self(text.to_owned()))
    }
}

struct Keys {
    token: Token,
    /// What the cookie holds. It opens only the console, and ends with the process.
    session: Token,
    /// Where a browser finds the console. It sends a cookie to every port of a host, but only under the cookie's path.
    /// This one is random, and told only at signing in, so no other server on this machine can ask for the cookie.
    base: Arc<str>,
}

#[derive(Deserialize)]
struct SignIn {
    token: String,
}

pub fn guard(private: Router, public: Router, token: Token) -> Result<Router, Fault> {
    let base = Arc::<str>::from(format!("/console/{}", Token::random()?.reveal()));
    let keys = Arc::new(Keys { token, session: Token::random()?, base: base.clone() });
    let entrance = get(async || console::sign_in(None)).post(sign_in).with_state(keys.clone());
    let for_browsers = (private.clone().merge(public.clone()))
        .layer(map_response_with_state(base.clone(), move_addresses))
        .layer(from_fn_with_state(keys.clone(), require_session));
    let for_programs = private.layer(from_fn_with_state(keys, require_token));
    let routes = for_programs.merge(public).route("/sign-in", entrance).nest_service(&base, for_browsers);
    Ok(routes.layer(from_fn(refuse_other_sites)))
}

/// A foreign Host is a site that has pointed its name at this machine. A foreign Origin is a site that sends a form.
async fn refuse_other_sites(request: Request, next: Next) -> Result<Response, Problem> {
    let forbidden = |field, problem| Err(Problem::invalid(StatusCode::FORBIDDEN, &Invalid::field(field, problem)));
    let Some(host) = host(request.headers()) else { return forbidden("Host", "must be 127.0.0.1 or localhost") };
    if request.headers().get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return forbidden("Origin", "must be this server: other sites may not call it");
    }
    Ok(next.run(request).await)
}

async fn require_token(State(keys): State<Arc<Keys>>, request: Request, next: Next) -> Response {
    let credentials = text(request.headers(), header::AUTHORIZATION).split_once(' ');
    let has_token =
        credentials.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("Bearer") && keys.token.is(token.trim()));
    if has_token { next.run(request).await } else { unauthorized(&request) }
}

async fn require_session(State(keys): State<Arc<Keys>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let mut cookies = text(headers, header::COOKIE).split(';').filter_map(|cookie| cookie.trim().split_once('='));
    let has_session = console::is_page(request.uri())
        && (request.method().is_safe() || headers.contains_key(header::ORIGIN))
        && cookies.any(|(name, value)| name == COOKIE_NAME && keys.session.is(value));
    if has_session { next.run(request).await } else { unauthorized(&request) }
}

fn unauthorized(request: &Request) -> Response {
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    if console::is_page(request.uri()) {
        return (StatusCode::UNAUTHORIZED, challenge, console::sign_in(None)).into_response();
    }
    let detail = "send the token of `farebox serve` in the header `Authorization: Bearer TOKEN`";
    (challenge, Problem::new(StatusCode::UNAUTHORIZED, detail)).into_response()
}

async fn sign_in(State(keys): State<Arc<Keys>>, Form(given): Form<SignIn>) -> Response {
    if !keys.token.is(given.token.trim()) {
        return (StatusCode::FORBIDDEN, console::sign_in(Some("That is not this server’s token."))).into_response();
    }
    let home = format!("{}/", keys.base);
    let cookie = format!("{COOKIE_NAME}={}; HttpOnly; SameSite=Strict; Path={home}", keys.session.reveal());
    ([(header::SET_COOKIE, cookie)], Redirect::to(&home)).into_response()
}

/// Any port will do, so that a tunnel can use another.
fn host(headers: &HeaderMap) -> Option<Authority> {
    let host: Authority = text(headers, header::HOST).parse().ok()?;
    let has_user = host.as_str().contains('@');
    let is_loopback = LOOPBACK_NAMES.iter().any(|name| name.eq_ignore_ascii_case(host.host()));
    if is_loopback && !has_user { Some(host) } else { None }
}

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    // Another program's cookie may hold any UTF-8.
    headers.get(name).and_then(|value| str::from_utf8(value.as_bytes()).ok()).unwrap_or_default()
}
