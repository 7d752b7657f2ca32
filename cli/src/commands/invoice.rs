//! `farebox invoice`.

use anyhow::{Result, bail};
use farebox_contract::{Code, Currency, Money, PaymentStatus};
use farebox_documents::Format;
use farebox_invoicing::{Instruction, Request};
use farebox_operations::Farebox;
use farebox_operations::commands::{self, CommandOutcome};
use farebox_operations::queries;
use farebox_platform::Error;

use super::{Context, documents, invoice_details};
use crate::output::{note, printable};
use crate::settings_file;

#[derive(clap::Args)]
pub struct Invoice {
    #[command(subcommand)]
    action: Action,
    /// Repeating a command with the same id gives the first result [default: a new one]
    #[arg(long, global = true, value_name = "ID")]
    command_id: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show an invoice or a credit note with its numbered lines
    Show(Named),
    /// Show an invoice's events
    History(Named),
    /// Write an invoice or a credit note as a PDF
    Pdf(documents::Single),
    /// Write an invoice or a credit note as an e-invoice: UBL 2.1 under EN 16931
    Ubl(documents::Single),
    #[command(flatten)]
    Change(Change),
}

#[derive(clap::Subcommand)]
enum Change {
    /// Begin a manual invoice, such as a fee for a lost bike
    Create {
        /// A name of your choice for the draft, such as lost-bike-7
        id: String,
        #[arg(long, value_name = "ID")]
        customer: String,
        /// Such as EUR
        #[arg(long, value_name = "CODE")]
        currency: Currency,
    },
    /// Add a line to a draft
    AddLine {
        #[command(flatten)]
        draft: Named,
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        description: String,
        /// In whole units, such as 250.00
        #[arg(long, allow_negative_numbers = true)]
        amount: String,
        /// Add tax on top; otherwise the amount contains it
        #[arg(long)]
        taxable: bool,
    },
    /// Remove a line from a draft
    RemoveLine {
        #[command(flatten)]
        draft: Named,
        #[arg(long, value_name = "N")]
        line: u32,
    },
    /// Give a draft its number; after that it cannot change
    Issue(Named),
    /// Discard a draft
    Discard(Named),
    /// Record a payment
    Pay {
        #[command(flatten)]
        invoice: Named,
        /// The bank's or provider's reference; each counts once
        #[arg(long, value_name = "ID")]
        payment_id: String,
        /// In whole units, such as 12.50
        #[arg(long, allow_negative_numbers = true)]
        amount: String,
        /// Take the payment back instead
        #[arg(long)]
        reversed: bool,
    },
    /// Issue a credit note, for the whole invoice or one line
    Credit {
        #[command(flatten)]
        invoice: Named,
        /// Only this line, as `invoice show` numbers it
        #[arg(long, value_name = "N")]
        line: Option<u32>,
        /// Why. The customer sees it
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },
    /// Give up what is still due
    WriteOff {
        #[command(flatten)]
        invoice: Named,
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },
}

#[derive(clap::Args)]
struct Named {
    /// The invoice's number, or a draft's id
    #[arg(value_name = "NUMBER")]
    reference: String,
}

impl Invoice {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self.action {
            Action::Show(named) => invoice_details::show(&named.reference, context).await,
            Action::History(named) => invoice_details::history(&named.reference, context).await,
            Action::Pdf(single) => single.write(Format::Pdf, context).await,
            Action::Ubl(single) => single.write(Format::Ubl, context).await,
            Action::Change(change) => {
                let command_id = self.command_id.unwrap_or_else(|| format!("{:032x}", fastrand::u128(..)));
                change.run(command_id, context).await
            }
        }
    }
}

impl Change {
    async fn run(self, command_id: String, context: &Context) -> Result<()> {
        let farebox = match self {
            Self::Create { .. } => context.target.create().await?,
            _ => context.target.open().await?,
        };
        if matches!(self, Self::Issue(_) | Self::Credit { .. }) {
            settings_file::refuse_unapplied(&farebox, &context.target).await?;
        }
        if let Self::Create { customer, .. } = &self
            && !queries::knows_customer(&farebox, customer).await?
        {
            note(printable(&format!(
                "note: customer {customer:?} has no rides, invoices or contact data. Check the id, or store their \
                 contact data with `{} customers import` before you issue this draft.",
                context.target.command()
            )));
        }
        let (invoice, command) = self.into_instruction(&farebox).await?;
        let outcome = commands::execute_once(&farebox, &Request { command_id, invoice, command }).await?;
        farebox.catch_up().await?;
        let result = match outcome {
            CommandOutcome::Accepted(result) => result,
            CommandOutcome::Refused(refusal) => bail!(Error::Refused(refusal)),
            CommandOutcome::IdReused => {
                let message = "this --command-id was used for a different command, so nothing was done";
                bail!(Error::refused(Code::CommandIdReused, message))
            }
        };
        let issued = result.number.as_ref().map(|number| format!("Issued {number}. ")).unwrap_or_default();
        let standing = invoice_details::standing(&queries::summary(&farebox, &result.invoice_id).await?);
        context.output.result(&result, printable(&format!("{issued}{standing}")))
    }

    async fn into_instruction(self, farebox: &Farebox) -> Result<(String, Instruction)> {
        let money = async |named: &Named, amount: &str| -> Result<Money> {
            Ok(Money::parse(amount, queries::invoice(farebox, &named.reference).await?.currency)?)
        };
        let (instruction, named) = match self {
            Self::Create { id, customer, currency } => {
                (Instruction::CreateDraft { customer_id: customer, currency }, Named { reference: id })
            }
            Self::AddLine { draft, description, amount, taxable } => {
                (Instruction::AddLine { description, amount: money(&draft, &amount).await?.amount, taxable }, draft)
            }
            Self::RemoveLine { draft, line } => (Instruction::RemoveLine { line }, draft),
            Self::Issue(draft) => (Instruction::Issue {}, draft),
            Self::Discard(draft) => (Instruction::Discard {}, draft),
            Self::Pay { invoice, payment_id, amount, reversed } => {
                let Money { amount, currency } = money(&invoice, &amount).await?;
                let status = if reversed { PaymentStatus::Reversed } else { PaymentStatus::Approved };
                (Instruction::RecordPayment { payment_id, amount, currency, status }, invoice)
            }
            Self::Credit { invoice, line, reason } => (Instruction::Credit { line, reason }, invoice),
            Self::WriteOff { invoice, reason } => (Instruction::WriteOff { reason }, invoice),
        };
        Ok((named.reference, instruction))
    }
}
