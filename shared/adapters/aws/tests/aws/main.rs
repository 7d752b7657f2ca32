//! What the emulator hides is tested here, against mocked answers.

mod bus;
mod metrics;
mod queue;
mod store;
mod stream;

use farebox_aws::lambda::Failures;
use farebox_aws::{Stack, StackName};

fn stack() -> StackName {
    "demo".parse().unwrap()
}

fn identifiers(failures: Failures) -> Vec<String> {
    failures.batch_item_failures.into_iter().map(|failure| failure.item_identifier).collect()
}

#[test]
fn a_stack_name_cannot_run_into_a_resource_name() {
    for name in ["", "a_b", "Prod", "a b", "köln", &"x".repeat(25)] {
        assert!(name.parse::<StackName>().unwrap_err().to_string().contains("Terraform's variable `name`"), "{name}");
    }
    assert!(["eu-1", "default", &"x".repeat(24)].iter().all(|name| name.parse::<StackName>().is_ok()));
}

#[tokio::test]
#[ignore = "tests/local-aws/run.py runs it on the emulator"]
async fn conformance() {
    let endpoint = std::env::var("AWS_ENDPOINT_URL").unwrap_or_default();
    assert!(endpoint.starts_with("http://127.0.0.1:"), "the suite writes to the stack, so it is for the emulator only");
    let stack = Stack::connect(&std::env::var("FAREBOX_STACK").unwrap()).await.unwrap();
    farebox_testkit::conformance::check(&*stack.store(), &format!("run {}:", std::process::id())).await;
}
