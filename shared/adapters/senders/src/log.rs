use std::io::Write;

use async_trait::async_trait;
use farebox_notifications::{Message, NotSent, Outgoing, Session};

/// Reaches nobody. It prints neither the address nor the text, which has the customer's name: logs cannot be erased.
pub(crate) struct Log;

#[async_trait]
impl Session for Log {
    async fn send(&mut self, Outgoing { id, kind, message, .. }: &Outgoing) -> Result<(), NotSent> {
        let channel = if matches!(message, Message::Sms(_)) { "SMS" } else { "e-mail" };
        // With standard error gone, the ledger still has the message.
        _ = writeln!(std::io::stderr(), "message {id}: {kind} by {channel}, to the log only");
        Ok(())
    }
}
