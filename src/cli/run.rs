use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::inputs::{Inputs, Progress};
use super::{Done, outputs};
use crate::compile::Program;
use crate::engine::Engine;
use crate::exchange::trace::{Columns, CsvTrace, Row};
use crate::exchange::vcd::VcdTrace;
use crate::simulator::Retained;

/// Run a diagram with no window, and print a trace as CSV
#[derive(Args)]
pub struct Run {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// How many scans to run [default: all of a recording, or up to the last row of a stimulus]
    #[arg(long, value_name = "N", required_unless_present = "inputs")]
    scans: Option<u64>,
    /// Signals or expressions, with commas between them [default: all outputs]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    watch: Option<String>,
    /// Which scans get a row
    #[arg(long, value_enum, default_value_t = Rows::All)]
    rows: Rows,
    /// Also write every change of the watched signals to this file, as VCD
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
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
        outputs::check_place(self.vcd.as_deref(), self.inputs.files().chain([&*self.file]))?;
        let (scenario, store) = self.inputs.scenario(&self.file)?;
        let scans = self.scans.unwrap_or_else(|| scenario.scans());
        let mut columns = Columns::new(&scenario.program, self.watch.as_deref())?;
        let mut dump = self.vcd.as_deref().map(|path| Dump::new(path, &scenario.program, &columns)).transpose()?;
        let mut table = CsvTrace::new(io::stdout().lock(), &columns)?;

        let (mut player, mut progress) = (scenario.player(), Progress::new(scans, self.rows != Rows::Last));
        let (mut row, mut before) = (Row::default(), Row::default());
        for scan in 0..scans {
            player.scan()?;
            progress.note(&player.engine);
            let may_print = self.rows != Rows::Last || scan + 1 == scans;
            if may_print || dump.is_some() {
                std::mem::swap(&mut row, &mut before);
                columns.read(&player.engine, &mut row);
                dump.iter_mut().try_for_each(|dump| dump.row(&player.engine, &row))?;
            }
            if may_print && (self.rows != Rows::Changes || scan == 0 || !row.has_values_of(&before)) {
                table.row(scan, &columns, &row)?;
            }
        }
        drop(progress);

        dump.map(Dump::finish).transpose()?;
        if let Some(mut store) = store.filter(|_| scans > 0 && scenario.recorded_scans.is_none()) {
            store.save(Retained::of(&player.engine))?;
        }
        Ok(table.finish()?)
    }
}

/// A VCD file, whose errors name it.
struct Dump<'a> {
    path: &'a Path,
    trace: VcdTrace<BufWriter<File>>,
}

impl<'a> Dump<'a> {
    fn new(path: &'a Path, program: &Program, columns: &Columns) -> Result<Self, String> {
        let trace = File::create(path).and_then(|file| VcdTrace::new(BufWriter::new(file), program, columns, 0));
        Ok(Self { path, trace: naming(path, trace)? })
    }

    fn row(&mut self, engine: &Engine, row: &Row) -> Result<(), String> {
        naming(self.path, self.trace.row(engine, row))
    }

    fn finish(self) -> Result<(), String> {
        naming(self.path, self.trace.finish())
    }
}

fn naming<T>(path: &Path, written: io::Result<T>) -> Result<T, String> {
    written.map_err(|cause| format!("cannot write {}: {cause}", path.display()))
}
