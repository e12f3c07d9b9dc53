//! Arguments, exit codes and terminal output.

mod addresses;
mod alarms;
mod blocks;
mod check;
mod export;
mod failure;
mod finding;
mod fmt;
mod image;
mod import;
mod inputs;

mod link_flags;
mod marking;
mod prove;
mod render;
mod report;
mod run;
mod serve;
mod sokoban;
mod store_saver;
mod terminal;
mod test;
mod why;
mod window;

use std::path::Path;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::compile::{Options, Program};
use crate::formats::open;
use crate::host::Desktop;
use crate::source::{Dialect, Report};
use crate::value::{Duration, TimeError, nearest};
use failure::{Done, Failure};
use finding::{files_in, programs_in};
use terminal::show;

const EXAMPLES: &str = "\
Examples:
  fbdsim                              play Minesweeper
  fbdsim traffic_light                open a built-in diagram
  fbdsim project.xml                  run a PLCopen XML project
  fbdsim program.st                   run Structured Text or IL, or a folder of it
  fbdsim check pump.fbd               list its errors and warnings
  fbdsim test diagrams/               run the tests in every .fbd file below a folder
  fbdsim run pump.fbd --scans 500 --inputs start.csv --watch running
  fbdsim why pump.fbd running --inputs start.csv
  fbdsim export pump.fbd -o pump.st   write it as Structured Text for a controller
  fbdsim blocks TON                   explain a block";

/// Runs function-block diagrams scan by scan, with an operator panel.
#[derive(Parser)]
#[command(name = "fbdsim", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Window,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Test(test::Test),
    Prove(prove::Prove),
    Fmt(fmt::Fmt),
    Run(run::Run),
    Render(render::Render),
    Alarms(alarms::Alarms),
    Serve(serve::Serve),
    Addresses(addresses::Addresses),
    Why(why::Why),
    Import(import::Import),
    Export(export::Export),
    Report(report::HandOver),
    Image(image::Image),
    Blocks(blocks::Blocks),
    Sokoban(sokoban::Sokoban),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The flags of every command that loads a diagram.
#[derive(Args, Clone, Debug)]
struct Loading {
    /// Run this block on its own, in place of the file's diagram
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// The time between scans, such as 100ms, in place of the diagram's own
    #[arg(long, value_name = "TIME", value_parser = period)]
    period: Option<Duration>,
    /// The value of SEED [default: 0, or a fresh one in the window]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Whose rules a PLCopen project or a .st file runs by: openplc, openplc4 or codesys [default: those of the tool that wrote it]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| exit_with(&blame_the_command(error)));
    let done = match arguments.command {
        None => arguments.window.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Test(test)) => test.run(),
        Some(Command::Prove(prove)) => prove.run(),
        Some(Command::Fmt(fmt)) => fmt.run(),
        Some(Command::Run(run)) => run.run(),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Alarms(alarms)) => alarms.run(),
        Some(Command::Serve(serve)) => serve.run(),
        Some(Command::Addresses(addresses)) => addresses.run(),
        Some(Command::Why(why)) => why.run(),
        Some(Command::Import(import)) => import.run(),
        Some(Command::Export(export)) => export.run(),
        Some(Command::Report(report)) => report.run(),
        Some(Command::Image(image)) => image.run(),
        Some(Command::Blocks(blocks)) => blocks.run(),
        Some(Command::Sokoban(sokoban)) => sokoban.run(),
        Some(Command::Completions { shell }) => completions(shell),
    };
    match done {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Output(error)) => show(&Report::message(format!("cannot write the output: {error}"))),
        Err(Failure::Report(report)) => show(&report),
        Err(Failure::Shown) => {}
        Err(Failure::Undecided) => return ExitCode::from(3),
    }
    ExitCode::FAILURE
}

/// The error repeats the argument at fault, which may be a file's name with control characters in it.
fn exit_with(error: &clap::Error) -> ! {
    if error.use_stderr() && std::env::args_os().any(|it| it.to_string_lossy().contains(char::is_control)) {
        terminal::note(error.render().to_string().trim_end());
        std::process::exit(error.exit_code());
    }
    error.exit()
}

/// A mistyped command is taken for the window's FILE, and then whatever follows it gets the blame.
fn blame_the_command(error: clap::Error) -> clap::Error {
    let (mut program, first) = (Arguments::command(), std::env::args_os().nth(1).unwrap_or_default());
    let meant = nearest(&first.to_string_lossy(), program.get_subcommands().map(|it| it.get_name().to_owned()));
    match meant.filter(|meant| error.use_stderr() && first != **meant) {
        Some(meant) => {
            let message = format!("there is no command `{}`; did you mean `{meant}`?", first.display());
            program.error(clap::error::ErrorKind::InvalidSubcommand, message)
        }
        None => error,
    }
}

fn completions(shell: clap_complete::Shell) -> Done {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "fbdsim", &mut script);
    Ok(terminal::print(script)?)
}

#[derive(Debug, thiserror::Error)]
enum PeriodError {
    #[error(transparent)]
    Time(#[from] TimeError),
    #[error("it has to be longer than 0")]
    TooShort,
}

fn period(text: &str) -> Result<Duration, PeriodError> {
    Some(text.parse()?).filter(|period| *period > Duration::ZERO).ok_or(PeriodError::TooShort)
}

impl Loading {
    fn options(&self) -> Options {
        Options { top: self.top.clone(), period: self.period, dialect: self.dialect }
    }

    fn program(&self, file: &Path) -> Result<Program, Report> {
        open::program(&Desktop, file, &self.options())
    }
}
