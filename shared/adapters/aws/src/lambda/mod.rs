//! What every function's `main` needs.

mod containment;
mod invocation;
mod messages;
pub mod metrics;
pub mod queue;
pub mod stream;
pub(crate) mod telemetry;

use std::env;
use std::sync::Arc;

use farebox_platform::clock::SystemClock;
use farebox_platform::settings::Policy;
use farebox_platform::{Fault, Platform};
use lambda_runtime::{LambdaEvent, service_fn};
use serde::de::DeserializeOwned;

/// The records that are to come again. Queues and streams take this answer in the same form.
pub use aws_lambda_events::sqs::SqsBatchResponse as Failures;
pub use invocation::Invocation;
pub use lambda_runtime::Error;
pub use messages::SqsBatch;

use crate::Stack;

/// Turns on JSON logs, and finds the function's stack in its environment. It calls no AWS service.
pub async fn start() -> Result<(Stack, Platform), Fault> {
    telemetry::start();
    let name = env::var("FAREBOX_STACK").map_err(|_| Fault::new("set FAREBOX_STACK to the name of the stack"))?;
    let stack = Stack::assume(&name).await?;
    let use_builtin_tariff = env::var("FAREBOX_USE_BUILTIN_TARIFF").is_ok_and(|value| value == "true");
    let platform = Platform::new(stack.store(), Arc::new(SystemClock), Policy::Stack { use_builtin_tariff });
    Ok((stack, platform))
}

/// Answers invocations until Lambda stops the process. An error fails the whole invocation.
pub async fn serve<Event, Answer>(handle: impl Fn(Event) -> Answer) -> Result<(), Error>
where
    Event: DeserializeOwned,
    Answer: Future<Output = Result<Failures, Fault>>,
{
    let answer = async |event: LambdaEvent<Event>| handle(event.payload).await.map_err(Error::from);
    lambda_runtime::run(service_fn(&answer)).await
}
