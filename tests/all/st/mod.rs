//! Structured Text and IL.

mod calls;
mod dates;
mod errors;
mod files;
mod loops;
mod macros;
mod random;
mod statements;
mod strings;

use crate::support::Folder;

/// The watched values in each scan of 100 ms, as in `"0,1 0,2"`. `stimulus` is CSV after `scan`, with a space for each
/// line break.
#[track_caller]
pub fn trace(text: &str, stimulus: &str, watch: &str, scans: u32) -> String {
    let folder = Folder::with(&[("p.st", text), ("in.csv", &format!("scan{}\n", stimulus.replace(' ', "\n")))]);
    rows(&folder.run_line(&format!("run p.st --period 100ms --inputs in.csv --watch {watch} --scans {scans}")).ok())
}

fn rows(trace: &str) -> String {
    trace.lines().skip(1).map(|row| row.split_once(',').unwrap().1).collect::<Vec<_>>().join(" ")
}

fn program(variables: &str, body: &str) -> String {
    format!("PROGRAM Main\nVAR {variables} END_VAR\n{body}\nEND_PROGRAM\n")
}
