//! The `cablefield` command. It parses and prints, and computes nothing.

mod about;
mod analogy;
mod effort;
mod ending;
mod explore;
mod field;
mod graph;
mod input;
mod model;
mod picture;
mod printer;
mod report;
mod run;
mod sample;
mod validate;
mod values;

use crate::{Result, catch, with_threads};
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use printer::Printer;
use std::ffi::OsString;
use std::path::PathBuf;
#[doc(hidden)]
pub use values::duration;

/// The exit status of a run that was stopped before it had done what was asked.
const UNFINISHED: u8 = 3;

/// Random fields on cable systems: the Villain model, the Gaussian free field, and their local sets.
#[derive(Parser)]
#[command(name = "cablefield", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
struct Common {
    /// The seed; without one, one is drawn and reported
    #[arg(long, global = true)]
    seed: Option<u64>,
    /// The number of threads; one for each core unless given. It never changes a result
    #[arg(long, global = true)]
    threads: Option<usize>,
    /// Print one line of JSON for each result
    #[arg(long, global = true)]
    json: bool,
    /// Write the result to a file: .npz, .csv or .json; a graph as .csv, .json or .graphml; a picture as .png or .svg
    #[arg(long, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    picture: picture::Options,
}

#[derive(Subcommand)]
enum Task {
    /// Say what was read, and how; with --at, its potential theory
    Graph(graph::Options),
    /// Draw one field
    Sample(sample::Options),
    /// Draw one field and explore its local sets and clusters
    Explore(explore::Options),
    /// Estimate observables, with errors
    Run(run::Options),
    /// Merge stored runs into a table or a plot, and say what is missing; the exit status is 3 if anything is
    Report(report::Options),
    /// Put the Villain model beside the free field and the dual integer heights, over several betas
    Analogy(analogy::Options),
    /// Put exact laws beside measured ones; the exit status is 1 if one fails
    Validate,
}

/// Runs the command with these arguments, of which the first is its name, and returns its exit status: 0 for success,
/// 1 for a failed validation, 2 for bad input and 3 for an unfinished run or report.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    // Levels and values are often negative, and may start a list like -1,2.
    let signed = |argument: clap::Arg| {
        let takes_values = argument.get_action().takes_values() && !argument.is_positional();
        argument.allow_hyphen_values(takes_values)
    };
    let parsed = Arguments::command().mut_subcommands(|task| task.mut_args(signed)).try_get_matches_from(arguments);
    let (mut arguments, matches) =
        match parsed.and_then(|matches| Ok((Arguments::from_arg_matches(&matches)?, matches))) {
            Ok(parsed) => parsed,
            Err(error) => {
                _ = error.print();
                return error.exit_code() as u8;
            }
        };
    cablefield_numerics::memory::set_last_resort(ending::exit_for_want_of_memory);
    let outcome = catch(|| match arguments.common.threads {
        Some(threads) => with_threads(threads, || perform(&mut arguments, &matches)).flatten(),
        None => perform(&mut arguments, &matches),
    });
    outcome.unwrap_or_else(|error| {
        ending::complain(format_args!("error: {error}"));
        ending::REFUSED
    })
}

fn perform(Arguments { task, common }: &mut Arguments, matches: &ArgMatches) -> Result<u8> {
    common.picture.claim(&mut common.out, !matches!(task, Task::Validate))?;
    if let Some(path) = &common.out
        && !matches!(task, Task::Graph(_))
    {
        cablefield_output::Format::of(path)?;
    }
    let printer = &Printer { json: common.json };
    match task {
        Task::Graph(options) => graph::perform(options, common, printer)?,
        Task::Sample(options) => sample::perform(options, common, printer)?,
        Task::Explore(options) => {
            explore::perform(options, matches.subcommand().map_or(matches, |own| own.1), common, printer)?
        }
        Task::Run(options) => return run::perform(options, common, printer),
        Task::Report(options) => return report::perform(options, common, printer),
        Task::Analogy(options) => analogy::perform(options, common, printer)?,
        Task::Validate => return validate::perform(common, printer),
    }
    Ok(0)
}

impl Common {
    fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(cablefield_numerics::fresh_seed)
    }
}
