#[cfg(test)]
mod tests;

use farebox_aws::lambda::{self, queue};
use farebox_intake::Intake;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (stack, platform) = lambda::start().await?;
    let intake = Intake { platform, bus: stack.bus() };
    lambda::serve(|batch| queue::consume(&intake, batch)).await
}
