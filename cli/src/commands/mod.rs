mod adjust;
mod audit;
mod backup;
mod charges;
mod close;
mod config;
mod customers;
mod demo;
mod documents;
mod feed;
mod finance;
mod invoice;
mod invoice_details;
mod invoices;
pub mod notifications;
mod options;
mod payments;
mod quarantine;
mod quote;
mod run;
mod serve;
mod submission;
mod validate;
mod watcher;

use anyhow::Result;

use crate::output::Output;
use crate::target::Target;

pub struct Context {
    pub target: Target,
    pub output: Output,
}

pub enum Status {
    Done,
    SomeRejected,
}

impl Status {
    fn after_rejecting(count: usize) -> Self {
        if count == 0 { Self::Done } else { Self::SomeRejected }
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a store with some months of made-up business, and serve the console on it
    Demo(demo::Demo),
    /// Bill the rides in CSV or JSON Lines files, each once
    Run(run::Run),
    /// Check events against the contract, with no store
    Validate(validate::Validate),
    /// Price one ride, line by line
    Quote(quote::Quote),
    /// List charges
    Charges(charges::Charges),
    /// Give a charge a new amount
    Adjust(adjust::Adjust),
    /// List customers, and import or erase their contact data
    Customers(customers::Customers),
    /// Issue a month's invoices
    Close(close::Close),
    /// List invoices and credit notes, or export a month's documents
    Invoices(invoices::Invoices),
    /// Show, write, pay or credit one invoice
    Invoice(invoice::Invoice),
    /// Record payments
    #[command(subcommand)]
    Payments(payments::Payments),
    /// Give finance its month: net, tax, credits, payments and receivables
    Report(finance::Report),
    /// Show what is still to be paid, by age
    Receivables(finance::Receivables),
    /// Show what was invoiced, by day and plan
    Revenue(finance::Revenue),
    /// List, resend and preview the messages to customers
    Notifications(notifications::Notifications),
    /// List and handle input that was set aside
    Quarantine(quarantine::Quarantine),
    /// Serve the HTTP API and the operator console on this machine
    Serve(serve::Serve),
    /// Apply or show the settings
    #[command(subcommand)]
    Config(config::Config),
    /// Reconcile counts, charges, lines, invoices and numbers; exit 1 on a difference
    Audit(audit::Audit),
    /// Write the whole store to a file
    Export(backup::Export),
    /// Fill a new store from an export
    Import(backup::Import),
    /// Turn issuing and mail on again after an import
    Resume(backup::Resume),
    /// Rebuild the views of invoices
    #[command(subcommand)]
    Views(finance::Views),
    /// Do what a stack's schedule does: notice overdue invoices, close months with auto_close, audit daily
    Tick,
    /// Deliver what a local consumer has missed, as every command that writes does
    CatchUp,
    /// Print a script that completes farebox's commands in your shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Run(command) => return command.run(context).await,
            Self::Validate(command) => return command.run(context),
            Self::Quarantine(command) => return command.run(context).await,
            Self::Customers(command) => return command.run(context).await,
            Self::Invoices(command) => return command.run(context).await,
            Self::Payments(command) => return command.run(context).await,
            Self::Demo(command) => command.run(context).await?,
            Self::Quote(command) => command.run(context).await?,
            Self::Charges(command) => command.run(context).await?,
            Self::Adjust(command) => command.run(context).await?,
            Self::Close(command) => command.run(context).await?,
            Self::Invoice(command) => command.run(context).await?,
            Self::Report(command) => command.run(context).await?,
            Self::Receivables(command) => command.run(context).await?,
            Self::Revenue(command) => command.run(context).await?,
            Self::Audit(command) => command.run(context).await?,
            Self::Export(command) => command.run(context).await?,
            Self::Import(command) => command.run(context).await?,
            Self::Resume(command) => command.run(context).await?,
            Self::Views(command) => command.run(context).await?,
            Self::Serve(command) => command.run(context).await?,
            Self::Completions { shell } => print_completions(shell)?,
            Self::Tick => close::tick(context).await?,
            Self::Config(command) => command.run(context).await?,
            Self::Notifications(command) => command.run(context).await?,
            Self::CatchUp => notifications::catch_up(context).await?,
        }
        Ok(Status::Done)
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <crate::Arguments as clap::CommandFactory>::command(), "farebox", &mut script);
    Output { json: false }.result(&(), String::from_utf8(script)?)
}
