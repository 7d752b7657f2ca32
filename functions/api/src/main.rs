#[cfg(test)]
mod tests;

use farebox_aws::lambda;
use farebox_operations::{Farebox, Outbox};
use farebox_web::Caller;
use lambda_http::tower::ServiceBuilder;
use lambda_http::{Request, RequestExt};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (stack, platform) = lambda::start().await?;
    let api = farebox_web::behind_gateway(Farebox::new(platform, Outbox::Bus(stack.bus())));
    lambda_http::run(ServiceBuilder::new().map_request(name_caller).service(api)).await
}

fn name_caller(mut request: Request) -> Request {
    if let Some(arn) = authorized_arn(&request) {
        request.extensions_mut().insert(Caller(arn));
    }
    request
}

/// The gateway writes the request's context, so a caller cannot choose this.
fn authorized_arn(request: &Request) -> Option<String> {
    request.request_context_ref()?.authorizer()?.iam.as_ref()?.user_arn.clone()
}
