mod access;
mod commands;
mod events;
mod figures;
mod lists;
mod serving;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request};
use farebox_operations::{Farebox, Outbox};
use farebox_testkit::World;
use farebox_web::Server;
use serde_json::Value;
use tower::ServiceExt;

const TOKEN: &str = "the-token";

struct Served {
    world: World,
    farebox: Farebox,
    router: Router,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    text: String,
    json: Value,
}

impl Served {
    fn locally() -> Self {
        let world = World::default();
        let outbox = Outbox::Log(world.sqlite.clone());
        Self::new(world, outbox)
    }

    fn new(world: World, outbox: Outbox) -> Self {
        let farebox = Farebox::new(world.platform.clone(), outbox);
        Self { world, router: server(&farebox).into_router().unwrap(), farebox }
    }

    /// `line` is like `GET /v1/charges`. Only the given headers are sent.
    async fn bare(&self, line: &str, headers: &[(&str, &str)], body: impl ToString) -> Reply {
        let (method, uri) = line.split_once(' ').unwrap();
        let request = headers.iter().fold(Request::builder(), |request, (name, value)| request.header(*name, *value));
        let request = request.method(method).uri(uri).body(Body::from(body.to_string())).unwrap();
        let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let text = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into_owned();
        let json = serde_json::from_str(&text).unwrap_or_default();
        Reply { status: parts.status.as_u16(), headers: parts.headers, text, json }
    }

    async fn with(&self, line: &str, headers: &[(&str, &str)], body: impl ToString) -> Reply {
        let bearer = format!("Bearer {TOKEN}");
        self.bare(line, &[&[("host", "127.0.0.1:8470"), ("authorization", &bearer)], headers].concat(), body).await
    }

    async fn send(&self, line: &str, body: impl ToString) -> Reply {
        self.with(line, &[], body).await
    }

    async fn get(&self, uri: &str) -> Reply {
        self.send(&format!("GET {uri}"), "").await
    }

    async fn report(&self, rides: impl IntoIterator<Item = Value>) {
        let reply = self.send("POST /v1/events", Value::from_iter(rides)).await;
        assert_eq!(reply.status, 200, "{}", reply.text);
    }

    /// One field of every item, over all pages.
    async fn all(&self, uri: &str, field: &str) -> Vec<Value> {
        let mut found = Vec::new();
        let mut next = uri.to_owned();
        loop {
            let page = self.get(&next).await;
            assert!(page.status == 200 && page.text.len() < 3_000_000, "{}", page.status);
            found.extend(page.json["items"].as_array().unwrap().iter().map(|item| item[field].clone()));
            let Some(cursor) = page.json["nextCursor"].as_str() else { return found };
            next = format!("{uri}&cursor={cursor}");
        }
    }

    async fn close_november(&self) {
        farebox_operations::commands::close_month(&self.farebox, "2026-11".parse().unwrap()).await.unwrap();
    }
}

impl Reply {
    /// The status, and the field that the problem names.
    fn problem(&self) -> (u16, &str) {
        assert_eq!(self.headers["content-type"], "application/problem+json", "{}", self.text);
        assert_eq!(self.json["status"], self.status);
        (self.status, self.json["field"].as_str().unwrap_or_default())
    }
}

fn server(farebox: &Farebox) -> Server {
    let reader = farebox.clone();
    let writer = farebox.clone();
    let token = TOKEN.parse().unwrap();
    Server { reader, writer, token, label: "secret-folder".into(), author: "operator".into() }
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
