//! Tells a repeated request from another one under the same command id.
//!
//! Fingerprints are stored, so the JSON that is hashed here must stay as it is for any request that an earlier release
//! took. A new field of a command is left out of it where the request does not use that field.

use farebox_contract::{Currency, PaymentStatus, fingerprint};
use serde::Serialize;

use super::{Instruction, Request};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HashedRequest<'a> {
    command_id: &'a str,
    invoice: &'a str,
    command: HashedCommand<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum HashedCommand<'a> {
    CreateDraft { customer_id: &'a str, currency: Currency },
    AddLine { description: &'a str, amount: i64, taxable: bool },
    RemoveLine { line: u32 },
    Issue,
    Discard,
    RecordPayment { payment_id: &'a str, amount: i64, currency: Currency, status: &'static str },
    Credit { line: Option<u32>, reason: &'a str },
    WriteOff { reason: &'a str },
}

impl Request {
    pub(super) fn fingerprint(&self) -> String {
        // No pattern here has `..`, so a new field cannot be forgotten.
        let Self { command_id, invoice, command } = self;
        let command = match *command {
            Instruction::CreateDraft { ref customer_id, currency } => {
                HashedCommand::CreateDraft { customer_id, currency }
            }
            Instruction::AddLine { ref description, amount, taxable } => {
                HashedCommand::AddLine { description, amount, taxable }
            }
            Instruction::RemoveLine { line } => HashedCommand::RemoveLine { line },
            Instruction::Issue {} => HashedCommand::Issue,
            Instruction::Discard {} => HashedCommand::Discard,
            Instruction::RecordPayment { ref payment_id, amount, currency, status } => {
                let status = match status {
                    PaymentStatus::Approved => "approved",
                    PaymentStatus::Declined => "declined",
                    PaymentStatus::Reversed => "reversed",
                };
                HashedCommand::RecordPayment { payment_id, amount, currency, status }
            }
            Instruction::Credit { line, ref reason } => HashedCommand::Credit { line, reason },
            Instruction::WriteOff { ref reason } => HashedCommand::WriteOff { reason },
        };
        let hashed = HashedRequest { command_id, invoice, command };
        fingerprint(&[&serde_json::to_string(&hashed).expect("a request is plain data")])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Request;

    #[test]
    fn fingerprints_are_those_of_release_0_1_0() {
        let cases = [
            (json!({"type": "createDraft", "customerId": "c", "currency": "EUR"}), "fc7efc58adf56477b4bafee32c88bc80"),
            (json!({"type": "addLine", "description": "Lock", "amount": 35}), "8a8dfbbdac0b7b53e3f6111aeb0c4338"),
            (json!({"type": "removeLine", "line": 1}), "5c5df2f4f354421ccf132fec344f0a0f"),
            (json!({"type": "issue"}), "a3c1ab8af5a64b13255bf389a9755127"),
            (json!({"type": "discard"}), "7ddd4231b621eebc57a2263226d8397b"),
            (
                json!({"type": "recordPayment", "paymentId": "p", "amount": 5, "currency": "EUR", "status": "approved"}),
                "955fd1d617b43a1faa19da6ee15d444a",
            ),
            (
                json!({"type": "recordPayment", "paymentId": "p", "amount": 5, "currency": "EUR", "status": "declined"}),
                "6dfaadef24cb5afb64491dadc00dd9a3",
            ),
            (
                json!({"type": "recordPayment", "paymentId": "p", "amount": 5, "currency": "EUR", "status": "reversed"}),
                "14521f5ae01bb3b9b173bd72633fe1ae",
            ),
            (json!({"type": "credit", "reason": "x"}), "e926ae033194c964931dc1f6a9fab097"),
            (json!({"type": "credit", "line": 2, "reason": "x"}), "23ea7039353fd300495ea268c2bfd51c"),
            (json!({"type": "writeOff", "reason": "x"}), "acb2100c7410dc3de9a49833ffa7420f"),
        ];
        for (command, fingerprint) in cases {
            let request = json!({"commandId": "k", "invoice": "i", "command": command});
            let request: Request = serde_json::from_value(request).unwrap();
            assert_eq!(request.fingerprint(), fingerprint, "{command}");
        }
    }
}
