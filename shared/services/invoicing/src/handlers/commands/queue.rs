//! Takes commands from the FIFO queue.

use async_trait::async_trait;
use farebox_contract::{Invalid, InvoiceCommandCompleted, check_limits, parse_json};
use farebox_platform::delivery::{Consumer, Message, Outcome};
use farebox_platform::quarantine::waitlist::Turn;
use farebox_platform::{Actor, Error, Platform};

use crate::handlers::resume_numbering::refuse_on_hold;
use crate::{Instruction, Invoicing, Request};

/// A message does not say who sent it, so this is the actor of every command from the queue.
const QUEUE: &str = "queue";

/// The consumer of the FIFO command queue.
#[derive(Clone)]
pub struct Commands(pub Invoicing);

impl Commands {
    async fn execute_in_turn(&self, request: &Request) -> Result<InvoiceCommandCompleted, Error> {
        request.check()?;
        self.enter_old_entries().await?;
        self.refuse_out_of_turn(request).await?;
        // A refusal would be for good, and the hold is not.
        let draws_a_number = matches!(request.command, Instruction::Issue {} | Instruction::Credit { .. });
        if draws_a_number && !self.is_answered(&request.command_id).await? {
            refuse_on_hold(&*self.0.settings().await?)?;
        }
        let invoicing = Invoicing::new(self.0.platform.acting_as(Actor::new(QUEUE)?));
        Ok(invoicing.submit(request).await?.completed)
    }
}

#[async_trait]
impl Consumer for Commands {
    const NAME: &'static str = "invoicing-commands";
    const IS_ORDERED: bool = true;
    type Input = Request;
    type Effect = InvoiceCommandCompleted;

    fn read(body: &str) -> Result<Option<Request>, Invalid> {
        check_limits(body)?;
        parse_json(body).map(Some)
    }

    fn turn(message: &Message) -> Option<Turn> {
        super::order::turn_of(message)
    }

    async fn handle(&self, requests: Vec<Request>) -> Vec<Outcome<InvoiceCommandCompleted>> {
        let mut outcomes = Vec::new();
        for request in &requests {
            outcomes.push(self.execute_in_turn(request).await.into());
        }
        outcomes
    }

    fn platform(&self) -> &Platform {
        &self.0.platform
    }
}
