use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::inputs::{Inputs, Progress, show_faults};
use super::{Done, Failure, terminal};
use crate::compile::{Engine, Program};
use crate::formats::files::FileError;
use crate::formats::kind::Kind;
use crate::formats::outputs::{Output, Outputs};
use crate::formats::trace::{Columns, CsvTrace, Row};
use crate::formats::vcd::VcdTrace;
use crate::host::Desktop;
use crate::simulator::{FaultLog, Retained};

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
    /// Scan 0, and each scan in which a watched value or its quality changed
    Changes,
    Last,
}

impl Run {
    pub fn run(self) -> Done {
        let (scenario, store) = self.inputs.scenario(&self.file)?;
        let scans = self.scans.unwrap_or_else(|| scenario.scans());
        let mut columns = Columns::new(&scenario.program, self.watch.as_deref())?;
        let store = store.filter(|_| scans > 0 && scenario.recorded_scans.is_none());

        let mut outputs = Outputs::on(&Desktop).reading_sources(&scenario.program.workspace.sources);
        outputs = outputs.reading([&self.file]).reading(&self.inputs.inputs);
        match &self.inputs.retained {
            Some(path) if store.is_some() => outputs.claim_store(path)?,
            only_read => outputs = outputs.reading(only_read),
        }
        let vcd = outputs.claim_if(self.vcd.as_deref(), Kind::Vcd)?;
        let mut dump = vcd.map(|output| Dump::new(output, &scenario.program, &columns)).transpose()?;
        let mut table = CsvTrace::new(terminal::results(), &columns)?;

        let (mut player, mut progress) = (scenario.player(), Progress::new(scans, self.rows != Rows::Last));
        let (mut row, mut before) = (Row::default(), Row::default());
        let (mut faults, mut has_tripped) = (FaultLog::default(), false);
        for scan in 0..scans {
            let is_read = !table.out().is_closed();
            if !is_read && dump.is_none() && store.is_none() {
                break;
            }
            player.scan()?;
            progress.note(&player.engine);
            has_tripped = show_faults(faults.extend(&player.engine), player.engine.program());
            if has_tripped {
                break;
            }
            let may_print = is_read && (self.rows != Rows::Last || scan + 1 == scans);
            if may_print || dump.is_some() {
                std::mem::swap(&mut row, &mut before);
                columns.read(&player.engine, &mut row);
                if let Some(dump) = &mut dump {
                    dump.row(&player.engine, &row)?;
                }
            }
            if may_print && (self.rows != Rows::Changes || scan == 0 || !row.looks_like(&before, &columns)) {
                table.row(scan, &columns, &row)?;
            }
        }
        drop(progress);

        dump.map(Dump::finish).transpose()?;
        if has_tripped {
            table.finish()?;
            return Err(Failure::Shown);
        }
        if let Some(mut store) = store {
            store.save(Retained::of(&player.engine))?;
        }
        Ok(table.finish()?)
    }
}

/// A VCD file, whose errors name it.
struct Dump {
    output: Output,
    trace: VcdTrace<BufWriter<Box<dyn Write>>>,
}

impl Dump {
    fn new(output: Output, program: &Program, columns: &Columns) -> Result<Self, FileError> {
        let trace = output.open().and_then(|file| VcdTrace::new(BufWriter::new(file), program, columns, 0));
        Ok(Self { trace: trace.map_err(|cause| output.fault(cause))?, output })
    }

    fn row(&mut self, engine: &Engine, row: &Row) -> Result<(), FileError> {
        self.trace.row(engine, row).map_err(|cause| self.output.fault(cause))
    }

    fn finish(self) -> Result<(), FileError> {
        self.trace.finish().map_err(|cause| self.output.fault(cause))
    }
}
