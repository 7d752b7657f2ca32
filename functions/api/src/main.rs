use farebox_aws::lambda;
use farebox_operations::{Farebox, Outbox};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (stack, platform) = lambda::start().await?;
    lambda_http::run(farebox_web::behind_gateway(Farebox::new(platform, Outbox::Bus(stack.bus())))).await
}
