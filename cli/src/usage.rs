//! Wrong usage that clap cannot be told about.

use std::fmt::Display;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command, Parser};
use jiff::civil::Date;

/// Exits on wrong usage, as clap does.
pub fn parse<P: Parser>() -> P {
    let matches = P::command().get_matches();
    if let Some(problem) = stray_option(&P::command(), &matches) {
        refuse::<P>(problem);
    }
    if let Some(problem) = reversed_days(&matches) {
        refuse::<P>(problem);
    }
    P::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

pub fn refuse<P: Parser>(problem: impl Display) -> ! {
    P::command().error(ErrorKind::ArgumentConflict, problem).exit()
}

/// A subcommand does not see a list's filter before it, and would act on everything. clap's own
/// `args_conflicts_with_subcommands` refuses the global options there too.
fn stray_option(command: &Command, matches: &ArgMatches) -> Option<String> {
    let (name, inner) = matches.subcommand()?;
    let own = command.get_arguments().filter(|option| !option.is_global_set());
    let mut given =
        own.filter(|option| matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine));
    match given.find_map(|option| option.get_long()) {
        Some(option) => Some(format!(
            "--{option} before `{name}` is for the list only: `farebox {} {name} --help` shows what may follow it",
            command.get_name()
        )),
        None => stray_option(command.find_subcommand(name)?, inner),
    }
}

/// Such a list would be empty, as if nothing had happened on those days.
fn reversed_days(matches: &ArgMatches) -> Option<String> {
    if let Some((_, inner)) = matches.subcommand() {
        return reversed_days(inner);
    }
    let from: &Date = matches.try_get_one("from").ok()??;
    let to: &Date = matches.try_get_one("to").ok()??;
    if from <= to {
        return None;
    }
    Some(format!("--from {from} is after --to {to}: give the earlier day as --from"))
}
