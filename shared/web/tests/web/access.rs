use farebox_testkit::ride;

use crate::{Served, TOKEN, encoded};

const HOST: (&str, &str) = ("host", "localhost:8470");

#[tokio::test]
async fn every_route_needs_the_token() {
    let served = Served::locally();
    let document = served.get("/v1/openapi.json").await.json;
    let routes = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    for route in
        routes.chain(["GET /v1/openapi.json", "GET /", "POST /quarantine/retry", "GET /nothing"].map(String::from))
    {
        for credentials in ["", "Bearer ", "Bearer the-toke", "Bearer the-tokens", "Basic the-token"] {
            let reply = served.bare(&route, &[HOST, ("authorization", credentials)], "{}").await;
            assert_eq!(reply.status, 401, "{route} with {credentials:?}");
        }
    }
}

#[tokio::test]
async fn other_sites_are_turned_away_even_with_the_token() {
    let served = Served::locally();
    for host in ["example.com", "127.0.0.1.example.com:8470", "example.com@localhost", ""] {
        let reply = served.bare("GET /", &[("host", host), ("authorization", "Bearer the-token")], "").await;
        assert_eq!(reply.problem(), (403, "Host"));
    }
    for origin in ["http://example.com", "http://127.0.0.1:3000", "null"] {
        assert_eq!(served.with("POST /v1/events", &[("origin", origin)], "[]").await.problem(), (403, "Origin"));
    }
    assert_eq!(served.with("POST /v1/events", &[("origin", "http://127.0.0.1:8470")], "[]").await.status, 200);
}

#[tokio::test]
async fn a_session_opens_only_the_console_and_does_not_hold_the_token() {
    let served = Served::locally();
    assert_eq!(served.bare("POST /sign-in", &[HOST], "token=wrong").await.status, 403);
    let signed_in = served.bare("POST /sign-in", &[HOST], format!("token={TOKEN}")).await;
    let set_cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    let cookie = ("cookie", set_cookie.split(';').next().unwrap());
    assert!(!set_cookie.contains(TOKEN));
    let home = signed_in.headers["location"].to_str().unwrap();
    assert!(home.len() > 40 && set_cookie.ends_with(&format!("Path={home}")), "{set_cookie}");

    let overview = served.bare(&format!("GET {home}"), &[HOST, cookie], "").await;
    assert!(overview.text.contains(&format!("href=\"{home}invoices\"")), "{}", overview.text);
    assert_eq!(served.bare(&format!("GET {home}"), &[HOST], "").await.status, 401);
    for route in ["GET /", "GET /v1/charges", &format!("GET {home}v1/charges"), &format!("POST {home}figures")] {
        let reply = served.bare(route, &[HOST, cookie], "").await;
        assert!(reply.status == 401 && !reply.text.contains(home), "{route}");
    }
    let origin = ("origin", "http://localhost:8470");
    assert_eq!(
        served.bare(&format!("POST {home}figures"), &[HOST, cookie, origin], "").await.headers["location"],
        home
    );
    assert!(!served.bare("POST /sign-in", &[HOST], "").await.text.contains("secret-folder"));
}

#[tokio::test]
async fn markup_in_an_id_stays_text() {
    let served = Served::locally();
    let id = "\"><img src=x>";
    served.report([ride(id, id, 60)]).await;
    served.send("POST /v1/events", ride(id, id, 61)).await;
    served.close_november().await;
    let named =
        ["/customer?id=", "/ride?id=", "/search?q=", "/invoice?id="].map(|page| format!("{page}{}", encoded(id)));
    for page in
        named.iter().map(String::as_str).chain(["/customers", "/invoices", "/invoice?id=INV-000001", "/quarantine"])
    {
        let reply = served.get(page).await;
        assert!(reply.text.contains("&gt;&lt;img src=x&gt;") && !reply.text.contains("<img src=x"), "{page}");
        assert!(reply.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    }
}
