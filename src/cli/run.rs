use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::{Done, Loading};
use crate::engine::Engine;
use crate::exchange::trace::{Columns, CsvTrace};
use crate::exchange::{files, stimulus};
use crate::simulator::scan_with;

/// Run a diagram with no window, and print a trace as CSV
#[derive(Args)]
pub struct Run {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// How many scans to run
    #[arg(long, value_name = "N")]
    scans: u64,
    /// A stimulus (CSV) to apply
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Signals or expressions, with commas between them [default: all outputs]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    watch: Option<String>,
    /// Which scans get a row
    #[arg(long, value_enum, default_value_t = Rows::All)]
    rows: Rows,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rows {
    All,
    /// Scan 0, and each scan in which a watched value changed
    Changes,
    Last,
}

impl Run {
    pub fn run(self) -> Done {
        let program = Arc::new(self.loading.program(&self.file)?);
        let columns = Columns::new(&program, self.watch.as_deref())?;
        let mut actions = Vec::new();
        if let Some(path) = &self.inputs {
            actions = stimulus::read(&files::read_text(path)?, &program)
                .map_err(|cause| format!("{}:{cause}", path.display()))?;
        }
        let mut engine = Engine::new(program, self.loading.seed.unwrap_or(0));
        let mut trace = CsvTrace::new(io::stdout().lock(), &columns)?;
        let (mut row, mut before, mut actions) = (Vec::new(), Vec::new(), &actions[..]);
        for scan in 0..self.scans {
            let due;
            (due, actions) = actions.split_at(actions.iter().take_while(|(at, _)| *at == scan).count());
            scan_with(&mut engine, due.iter().map(|(_, action)| action));
            if self.rows != Rows::Last || scan + 1 == self.scans {
                columns.read(&engine, &mut row);
                if self.rows != Rows::Changes
                    || scan == 0
                    || row.iter().zip(&before).any(|(a, b): (_, &crate::circuit::Sample)| a.bits != b.bits)
                {
                    trace.row(scan, columns.values(&row))?;
                }
                std::mem::swap(&mut row, &mut before);
            }
        }
        Ok(trace.finish()?)
    }
}
