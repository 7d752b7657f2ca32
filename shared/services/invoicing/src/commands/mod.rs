//! The one handler for commands, whoever sends them.

mod credit;
mod order;
mod prepare;
mod queue;
mod request;

use farebox_contract::{Cause, Code, CommandStatus, InvoiceCommandCompleted, Money, PaymentProcessed};
use farebox_platform::Error;
use farebox_platform::store::{Action, Kind};
use serde::{Deserialize, Serialize};

pub use queue::Commands;
pub use request::{Instruction, Request};

use crate::aggregate::{Command, Event};
use crate::stream::{Stream, unknown};
use crate::{Handled, Invoicing, SERVICE, books};

/// By command id.
pub(crate) const RESULTS: Kind<StoredResult> = Kind::of_facts(SERVICE, "result");

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredResult {
    pub completed: InvoiceCommandCompleted,
    request_fingerprint: String,
    /// As text, so that a code from a newer release leaves the record readable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    refusal_code: Option<String>,
}

/// The answer to the first request that had a command id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandResult {
    pub completed: InvoiceCommandCompleted,
    /// `None` if the command was accepted, or if release 0.1.0 refused it.
    pub refusal_code: Option<Code>,
    /// The command id was first used for a different request, so this one was not carried out.
    pub is_for_another_request: bool,
}

impl StoredResult {
    fn answer_to(self, request: &Request) -> CommandResult {
        CommandResult {
            completed: self.completed,
            refusal_code: self.refusal_code.and_then(|code| code.parse().ok()),
            is_for_another_request: self.request_fingerprint != request.fingerprint(),
        }
    }
}

impl Invoicing {
    /// A refusal is a result like any other: it is stored and published, and changes nothing else.
    pub async fn submit(&self, request: &Request) -> Result<CommandResult, Error> {
        request.check()?;
        let plan = || async {
            let key = RESULTS.key(&request.command_id, "");
            if let Some(first) = RESULTS.get(self.store(), key.clone()).await? {
                return Ok((first.value, Vec::new()));
            }
            let mut completed = InvoiceCommandCompleted {
                command_id: request.command_id.clone(),
                invoice_id: request.invoice.clone(),
                status: CommandStatus::Accepted,
                reason: None,
                number: None,
                at: self.platform.clock.now(),
            };
            let mut refusal_code = None;
            let mut actions = match self.carry_out(request, &mut completed).await {
                Ok(actions) => actions,
                Err(Error::Fault(fault)) => return Err(fault.into()),
                Err(refusal) => {
                    completed.status = CommandStatus::Refused;
                    completed.reason = Some(refusal.to_string());
                    refusal_code = Some(refusal.code().to_string());
                    Vec::new()
                }
            };
            let result = StoredResult { completed, request_fingerprint: request.fingerprint(), refusal_code };
            actions.push(RESULTS.insert(key, &result));
            Ok((result, actions))
        };
        Ok(self.platform.transact(plan).await?.answer_to(request))
    }

    pub async fn execute(&self, request: &Request) -> Result<InvoiceCommandCompleted, Error> {
        Ok(self.submit(request).await?.completed)
    }

    /// Whether the request's command id has been used for a different request.
    pub async fn answered_another(&self, request: &Request) -> Result<bool, Error> {
        let first = RESULTS.get(self.store(), RESULTS.key(&request.command_id, "")).await?;
        Ok(first.is_some_and(|first| first.value.answer_to(request).is_for_another_request))
    }

    async fn carry_out(&self, request: &Request, result: &mut InvoiceCommandCompleted) -> Result<Vec<Action>, Error> {
        let mut stream = Stream::find(self.store(), &request.invoice).await?;
        result.invoice_id.clone_from(&stream.id);
        let settings = self.settings().await?;
        let today = self.today(&settings.zone());
        let prepared = self.prepare(&stream, request.command.clone(), &settings, today).await?;
        let mut actions = prepared.apply(&mut stream, today, self.store()).await?;
        result.number = stream.new_events.iter().find_map(Event::number).map(ToString::to_string);
        let cause = Cause { event_id: request.command_id.clone(), correlation_id: None };
        stream.actor = self.platform.actor.clone();
        actions.extend(stream.into_actions(result.at, Some(cause)));
        Ok(actions)
    }

    /// A payment that is refused leaves no result, so it can be retried from quarantine once its invoice exists.
    pub(crate) async fn record_payment(&self, payment: &PaymentProcessed, cause: &Cause) -> Result<Handled, Error> {
        let PaymentProcessed { payment_id, invoice_number, amount, currency, status } = payment;
        let today = self.today(&self.settings().await?.zone());
        books::look_up(self.store(), invoice_number).await?.ok_or_else(|| unknown(invoice_number))?;
        let plan = || async {
            let mut stream = Stream::find(self.store(), invoice_number).await?;
            let prepared = self.prepare_payment(&stream, payment_id.clone(), *status, Money::new(*amount, *currency));
            let mut actions = prepared.await?.apply(&mut stream, today, self.store()).await?;
            let handled = if stream.new_events.is_empty() { Handled::Duplicate } else { Handled::Applied };
            actions.extend(stream.into_actions(self.platform.clock.now(), Some(cause.clone())));
            Ok((handled, actions))
        };
        self.platform.transact(plan).await
    }

    /// For farebox's own commands, which can be repeated freely and need no result. Says whether it had an effect.
    pub(crate) async fn apply(&self, id: &str, command: Command) -> Result<bool, Error> {
        let today = self.today(&self.settings().await?.zone());
        let plan = || async {
            let mut stream = Stream::by_id(self.store(), id).await?;
            stream.apply(command.clone(), today)?;
            Ok((!stream.new_events.is_empty(), stream.into_actions(self.platform.clock.now(), None)))
        };
        self.platform.transact(plan).await
    }
}
