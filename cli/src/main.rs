//! The `farebox` program. It parses and prints; `farebox-operations` does the work.

mod commands;
mod output;
mod remedy;
mod settings_file;
mod target;
mod usage;

use std::process::ExitCode;

use clap::Parser;
use farebox_platform::store::tolerating_newer;

use commands::{Command, Context, Status};
use output::Output;
use target::Target;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Billing for bike and scooter sharing: rides in; charges, invoices and messages out.
#[derive(Parser)]
#[command(name = "farebox", version)]
#[command(after_help = "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some input was rejected.")]
struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print one JSON object a line, with amounts in minor units
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let Arguments { target, json, command } = usage::parse();
    if target.is_ambiguous() {
        usage::refuse::<Arguments>("--data and --stack name different stores; give one");
    }
    let farebox = target.command();
    let context = Context { target, output: Output { json } };
    match tolerating_newer(command.run(&context)).await {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::SomeRejected) => ExitCode::from(3),
        Err(error) => {
            let code = remedy::code_of(&error);
            Output { json }.failure(&remedy::explain(&error, code, &farebox), code);
            ExitCode::FAILURE
        }
    }
}
