use super::*;

fn caller(authorizer: &str) -> Option<String> {
    let context = format!(r#"{{"http": {{"method": "GET"}}, "timeEpoch": 0 {authorizer}}}"#);
    let event = format!(r#"{{"version": "2.0", "rawPath": "/v1/charges", "requestContext": {context}}}"#);
    let request = name_caller(lambda_http::request::from_str(&event).unwrap());
    request.extensions().get::<Caller>().map(|caller| caller.0.clone())
}

#[test]
fn the_caller_is_whom_the_gateway_has_authorized() {
    let authorizer = r#", "authorizer": {"iam": {"userArn": "arn:aws:iam::123456789012:user/ada"}}"#;
    assert_eq!(caller(authorizer).as_deref(), Some("arn:aws:iam::123456789012:user/ada"));
    assert_eq!(caller(""), None);
}
