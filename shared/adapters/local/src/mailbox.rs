//! The stand-in for a queue: messages wait for one consumer, and come again if it cannot take them.

use std::sync::Arc;

use async_trait::async_trait;
use farebox_platform::clock::MAX_ATTEMPTS;
use farebox_platform::delivery::{Batch, Consumer, Delivered, Handle, Message, Outcome, deliver};

/// Messages that wait for one consumer, whose type is hidden.
#[async_trait]
pub trait Mailbox<Effect>: Send {
    fn push(&mut self, message: Message);

    /// The answers are in the order of the messages.
    async fn deliver(self: Box<Self>) -> Vec<Delivered<Effect>>;
}

pub(crate) struct MailboxOf<C: Consumer> {
    pub consumer: Arc<C>,
    pub batch: Batch<C>,
}

#[async_trait]
impl<C: Consumer<Effect: Into<Effect>>, Effect> Mailbox<Effect> for MailboxOf<C> {
    fn push(&mut self, message: Message) {
        self.batch.push(message);
    }

    async fn deliver(self: Box<Self>) -> Vec<Delivered<Effect>> {
        let delivered = deliver_with_retries(&*self.consumer, self.batch).await;
        let convert =
            |Delivered { message, outcome }| Delivered { message, outcome: Outcome::map(outcome, Into::into) };
        delivered.into_iter().map(convert).collect()
    }
}

/// Delivers, and redelivers for a while as a queue would. What still needs a retry after that is the caller's.
pub(crate) async fn deliver_with_retries<C: Consumer, H: Handle>(
    consumer: &C,
    batch: Batch<C, H>,
) -> Vec<Delivered<C::Effect, H>> {
    let mut delivered = deliver(consumer, batch).await;
    for attempt in 0..MAX_ATTEMPTS {
        if !delivered.iter().any(|answer| answer.outcome.needs_retry()) {
            break;
        }
        consumer.platform().clock.back_off(attempt).await;
        let mut again = Batch::default();
        let mut retried = Vec::new();
        for answer in delivered.iter_mut().filter(|answer| answer.outcome.needs_retry()) {
            match answer.message.message().await {
                Ok(message) => {
                    again.push_handle(&message.body, answer.message.clone());
                    retried.push(answer);
                }
                Err(fault) => answer.outcome = Outcome::Retry(fault),
            }
        }
        for (earlier, latest) in retried.into_iter().zip(deliver(consumer, again).await) {
            *earlier = latest;
        }
    }
    delivered
}
