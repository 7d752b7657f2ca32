//! The one handler for commands, whoever sends them.

mod fingerprint;
mod order;
mod prepare;
mod queue;
mod request;

use farebox_contract::{Cause, Code, CommandStatus, InvoiceCommandCompleted};
use farebox_platform::Error;
use farebox_platform::store::Action;

pub use prepare::Prepared;
pub use queue::Commands;
pub use request::{Instruction, Request};

use super::stream::Stream;
use crate::Invoicing;
use crate::aggregate::Event;
use crate::records::results::{RESULTS, ResultRecord};

/// The answer to the first request that had a command id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandResult {
    pub completed: InvoiceCommandCompleted,
    /// `None` if the command was accepted, or if release 0.1.0 refused it.
    pub refusal_code: Option<Code>,
    /// The command id was first used for a different request, so this one was not carried out.
    pub is_for_another_request: bool,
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
                    refusal_code = Some(refusal.code());
                    Vec::new()
                }
            };
            let result = ResultRecord::new(completed, request.fingerprint(), refusal_code);
            actions.push(RESULTS.insert(key, &result));
            Ok((result, actions))
        };
        let result = self.platform.transact(plan).await?;
        Ok(CommandResult {
            completed: result.completed(),
            refusal_code: result.refusal_code(),
            is_for_another_request: result.request_fingerprint != request.fingerprint(),
        })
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
        actions.extend(stream.into_actions(self.store(), result.at, Some(cause)).await?);
        Ok(actions)
    }
}
