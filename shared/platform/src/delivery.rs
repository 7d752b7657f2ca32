//! The one way in which a message reaches a handler, on Lambda, in the local program and in tests.

use std::borrow::Cow;

use async_trait::async_trait;
use farebox_contract::Invalid;

use crate::quarantine::waitlist::Turn;
use crate::{Error, Fault, Platform, quarantine};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// What the consumer reads. Empty for a row that could not be made into JSON.
    pub body: String,
    pub origin: Option<Origin>,
    /// Its message group, on a FIFO queue.
    pub group: Option<Box<str>>,
    pub unread: Option<Box<UnreadRow>>,
}

/// What is known of a row that could not be made into JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadRow {
    /// The text of each field that the file has a column for.
    pub cells: Vec<(&'static str, String)>,
    /// The whole row, where [`Origin::text`] is only its start.
    pub whole: Option<Checksum>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checksum {
    pub bytes: usize,
    pub sha256: [u8; 32],
}

/// Where in a file a message came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: std::sync::Arc<str>,
    pub line: u64,
    /// The line as the file has it.
    pub text: String,
}

impl From<String> for Message {
    fn from(body: String) -> Self {
        Self { body, origin: None, group: None, unread: None }
    }
}

/// What became of one message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome<Effect> {
    Done(Effect),
    /// It is of no concern to this consumer.
    Ignored,
    /// It can never succeed as it is. Once [`deliver`] has returned, it stands in quarantine.
    Rejected(Invalid),
    /// Deliver it again later.
    Retry(Fault),
}

impl<Effect> Outcome<Effect> {
    pub fn map<Other>(self, convert: impl FnOnce(Effect) -> Other) -> Outcome<Other> {
        match self {
            Self::Done(effect) => Outcome::Done(convert(effect)),
            Self::Ignored => Outcome::Ignored,
            Self::Rejected(reason) => Outcome::Rejected(reason),
            Self::Retry(fault) => Outcome::Retry(fault),
        }
    }

    pub fn into_result(self) -> Result<(), Error> {
        match self {
            Self::Done(_) | Self::Ignored => Ok(()),
            Self::Rejected(reason) => Err(reason.into()),
            Self::Retry(fault) => Err(fault.into()),
        }
    }

    pub fn needs_retry(&self) -> bool {
        matches!(self, Self::Retry(_))
    }
}

impl<Effect> From<Result<Effect, Error>> for Outcome<Effect> {
    fn from(result: Result<Effect, Error>) -> Self {
        match result {
            Ok(effect) => Self::Done(effect),
            Err(Error::Invalid(reason)) => Self::Rejected(reason),
            Err(Error::NotFound(reason) | Error::Refused(reason)) => {
                Self::Rejected(Invalid::whole(reason.message).with_code(reason.code))
            }
            Err(Error::Fault(fault)) => Self::Retry(fault),
        }
    }
}

#[async_trait]
pub trait Consumer: Send + Sync {
    /// Names the consumer in quarantine. A consumer of events has its descriptor's name.
    const NAME: &'static str;
    /// Whether messages are delivered one by one, so that each finds those before it done or in quarantine.
    const IS_ORDERED: bool = false;
    type Input: Send;
    type Effect: Send;

    /// Validates one message. `None` is one to ignore.
    fn read(body: &str) -> Result<Option<Self::Input>, Invalid>;

    /// For an ordered consumer: where in quarantine a message waits its turn. It must take any text.
    fn turn(_message: &Message) -> Option<Turn> {
        None
    }

    /// Gives one outcome for each input, in order. Any input may come again, at any time.
    async fn handle(&self, inputs: Vec<Self::Input>) -> Vec<Outcome<Self::Effect>>;

    fn platform(&self) -> &Platform;
}

/// What a batch keeps of a message that it has read: the message itself, or only a way to find it again. The text is
/// needed again only for quarantine or a retry, and takes most of the memory of a large batch.
#[async_trait]
pub trait Handle: Clone + Send + Sync {
    async fn message(&self) -> Result<Cow<'_, Message>, Fault>;
}

#[async_trait]
impl Handle for Message {
    async fn message(&self) -> Result<Cow<'_, Message>, Fault> {
        Ok(Cow::Borrowed(self))
    }
}

/// Messages that have been read for one consumer. Reading needs no port, so another thread can do it.
pub struct Batch<C: Consumer, H = Message> {
    /// A message without an outcome has an entry in `inputs`.
    messages: Vec<(H, Option<Outcome<C::Effect>>)>,
    inputs: Vec<C::Input>,
}

impl<C: Consumer> Batch<C> {
    pub fn push(&mut self, message: Message) {
        let outcome = self.read(&message.body);
        self.messages.push((message, outcome));
    }

    /// Adds a message that is already known to be bad.
    pub fn push_rejected(&mut self, message: Message, reason: Invalid) {
        self.messages.push((message, Some(Outcome::Rejected(reason))));
    }
}

impl<C: Consumer, H> Batch<C, H> {
    pub fn with_capacity(messages: usize) -> Self {
        Self { messages: Vec::with_capacity(messages), inputs: Vec::with_capacity(messages) }
    }

    /// Reads `body`, and keeps only the handle on its message.
    pub fn push_handle(&mut self, body: &str, handle: H) {
        let outcome = self.read(body);
        self.messages.push((handle, outcome));
    }

    /// Gives the outcome of a message that the handler is not to see.
    fn read(&mut self, body: &str) -> Option<Outcome<C::Effect>> {
        match C::read(body) {
            Ok(Some(input)) => {
                self.inputs.push(input);
                None
            }
            Ok(None) => Some(Outcome::Ignored),
            Err(reason) => Some(Outcome::Rejected(reason)),
        }
    }

    pub fn len(&self) -> usize {
        self.messages.len()
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }
}

impl<C: Consumer, H> Default for Batch<C, H> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<C: Consumer, M: Into<Message>> FromIterator<M> for Batch<C> {
    fn from_iter<I: IntoIterator<Item = M>>(messages: I) -> Self {
        let mut batch = Self::default();
        for message in messages {
            batch.push(message.into());
        }
        batch
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivered<Effect, H = Message> {
    pub message: H,
    pub outcome: Outcome<Effect>,
}

/// Hands a batch to its consumer and quarantines what is rejected. It answers for each message, in order.
pub async fn deliver<C: Consumer, H: Handle>(consumer: &C, batch: Batch<C, H>) -> Vec<Delivered<C::Effect, H>> {
    if C::IS_ORDERED {
        return deliver_in_order(consumer, batch).await;
    }
    let handled = if batch.inputs.is_empty() { Vec::new() } else { consumer.handle(batch.inputs).await };
    let mut handled = handled.into_iter();
    let mut delivered: Vec<_> = (batch.messages.into_iter())
        .map(|(message, known)| {
            let outcome = known.unwrap_or_else(|| handled.next().unwrap_or_else(unanswered::<C>));
            Delivered { message, outcome }
        })
        .collect();
    quarantine_rejected(consumer, &mut delivered).await;
    delivered
}

/// A rejected message that does not reach quarantine is to be retried.
async fn quarantine_rejected<C: Consumer, H: Handle>(consumer: &C, delivered: &mut [Delivered<C::Effect, H>]) {
    let mut rejected: Vec<Delivered<()>> = Vec::new();
    let mut outcomes = Vec::new();
    for Delivered { message: handle, outcome } in delivered {
        let Outcome::Rejected(reason) = outcome else { continue };
        match handle.message().await {
            Ok(message) => {
                rejected.push(Delivered { message: message.into_owned(), outcome: Outcome::Rejected(reason.clone()) });
                outcomes.push(outcome);
            }
            Err(fault) => *outcome = Outcome::Retry(fault),
        }
    }
    quarantine::set_aside(consumer.platform(), C::NAME, &mut rejected).await;
    for (outcome, stored) in outcomes.into_iter().zip(rejected) {
        if let Outcome::Retry(fault) = stored.outcome {
            *outcome = Outcome::Retry(fault);
        }
    }
}

/// It stops at the first fault, since any later message might depend on that one.
async fn deliver_in_order<C: Consumer, H: Handle>(consumer: &C, batch: Batch<C, H>) -> Vec<Delivered<C::Effect, H>> {
    let mut inputs = batch.inputs.into_iter();
    let mut delivered = Vec::new();
    let mut first_fault = None;
    for (message, known) in batch.messages {
        let mut outcome = match (first_fault.clone(), known) {
            (Some(fault), _) => Outcome::Retry(fault),
            (None, Some(outcome)) => outcome,
            (None, None) => consumer.handle(Vec::from_iter(inputs.next())).await.pop().unwrap_or_else(unanswered::<C>),
        };
        if let Outcome::Rejected(reason) = &outcome
            && let Err(fault) = quarantine_in_turn(consumer, &message, reason).await
        {
            outcome = Outcome::Retry(fault);
        }
        if let Outcome::Retry(fault) = &outcome {
            first_fault = Some(fault.clone());
        }
        delivered.push(Delivered { message, outcome });
    }
    delivered
}

async fn quarantine_in_turn<C: Consumer>(consumer: &C, handle: &impl Handle, reason: &Invalid) -> Result<(), Fault> {
    let message = handle.message().await?;
    quarantine::keep(consumer.platform(), C::NAME, &message, reason, C::turn(&message)).await
}

fn unanswered<C: Consumer>() -> Outcome<C::Effect> {
    Outcome::Retry(Fault::new(format!("{} gave no answer for this message", C::NAME)))
}

/// Outcomes that a handler fills in as it learns them, in any order.
pub struct Answers<Effect>(Vec<Option<Outcome<Effect>>>);

impl<Effect> Answers<Effect> {
    pub fn new(inputs: usize) -> Self {
        Self(std::iter::repeat_with(|| None).take(inputs).collect())
    }

    pub fn set(&mut self, input: usize, outcome: Outcome<Effect>) {
        self.0[input] = Some(outcome);
    }

    /// Whatever has no outcome yet is to be retried, because of `fault`.
    pub fn or_retry(self, fault: Option<Fault>) -> Vec<Outcome<Effect>> {
        let fault = fault.unwrap_or_else(|| Fault::new("the handler did not get to this message"));
        self.0.into_iter().map(|outcome| outcome.unwrap_or_else(|| Outcome::Retry(fault.clone()))).collect()
    }
}
