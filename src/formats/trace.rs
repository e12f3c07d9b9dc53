//! Watched signals as the columns of a table.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use super::table::{self, as_text};
use crate::circuit::Sample;
use crate::compile::{Engine, Program};
use crate::fbd::syntax::parse_expression_list;
use crate::model::{Probe, Role};
use crate::simulator::{History, Watch};
use crate::source::DiagnosticResult;
use crate::value::{Part, PathStep, Scalar, Type, Value};

/// A value of bad quality. Spreadsheets and pandas read it as a missing value.
const BAD: &str = "#N/A";

/// What is watched: each expression, and a column for each scalar or string in it.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    watched: Vec<(Watch, Type)>,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    /// Counted through all that is watched.
    leaves: Range<usize>,
}

/// The leaves of all columns in one scan. A signal has none while an edit has removed it or changed its type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row(Vec<Option<Sample>>);

impl Columns {
    /// `list` has commas between its expressions. With none, all the diagram's outputs are watched.
    pub fn new(program: &Arc<Program>, list: Option<&str>) -> DiagnosticResult<Self> {
        let mut all = Self::default();
        match list {
            Some(list) => {
                for expr in parse_expression_list(list)? {
                    all.add(&list[expr.span.range()], program, program.probe_expression(&expr, None)?);
                }
            }
            None => {
                for (output, signal) in
                    program.top.pins(Role::Output).filter_map(|pin| Some((pin, pin.signal.clone()?)))
                {
                    all.add(&output.name.to_string(), program, Probe::of_signal(signal));
                }
            }
        }
        Ok(all)
    }

    fn add(&mut self, name: &str, program: &Arc<Program>, probe: Probe) {
        let (before, ty) = (self.columns.last().map_or(0, |column| column.leaves.end), probe.ty().clone());
        let column = |atom: Part| Column {
            name: atom_name(name, &atom.steps),
            leaves: before + atom.first_leaf..before + atom.leaves().end,
            ty: atom.ty,
        };
        self.columns.extend(ty.atoms().into_iter().map(column));
        self.watched.push((Watch::found(name, program, probe), ty));
    }

    pub fn read(&mut self, engine: &Engine, Row(row): &mut Row) {
        row.clear();
        for (watch, ty) in &mut self.watched {
            match watch.probe(engine.program()).filter(|probe| probe.ty() == ty) {
                Some(probe) => row.extend(probe.samples(engine).into_iter().map(Some)),
                None => row.resize(row.len() + ty.leaf_count(), None),
            }
        }
    }

    /// Replays every scan that a history still has.
    pub(super) fn read_all(
        &mut self,
        history: &History,
        mut take: impl FnMut(&Self, &Engine, &Row) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut engine, mut row) = (history.engine_at(history.oldest()), Row::default());
        (history.oldest()..=history.present()).try_for_each(|scan| {
            history.seek(&mut engine, scan);
            self.read(&engine, &mut row);
            take(self, &engine, &row)
        })
    }
}

impl Row {
    pub fn samples(&self, column: &Column) -> &[Option<Sample>] {
        &self.0[column.leaves.clone()]
    }

    pub fn value(&self, column: &Column) -> Option<Value> {
        let leaves = self.samples(column).iter().map(|sample| Some(sample.as_ref()?.bits)).collect::<Option<_>>()?;
        Some(Value { ty: column.ty.clone(), leaves })
    }

    pub fn is_bad(&self, column: &Column) -> bool {
        self.samples(column).iter().flatten().any(|sample| sample.is_bad)
    }

    /// Whether a trace would show the two alike. It does not show the number behind a bad value.
    pub fn looks_like(&self, other: &Self, columns: &Columns) -> bool {
        let is_alike = |it: &Column| self.samples(it) == other.samples(it) || (self.is_bad(it) && other.is_bad(it));
        self == other || columns.columns.iter().all(is_alike)
    }
}

/// Indices go where the path has `[*]`, and the rest at its end.
fn atom_name(path: &str, steps: &[PathStep]) -> String {
    steps.iter().fold(path.to_owned(), |name, step| match step {
        PathStep::Index(_) if name.contains("[*]") => name.replacen("[*]", &step.to_string(), 1),
        _ => format!("{name}{step}"),
    })
}

/// Every scan that a history still has, as CSV.
pub fn write(history: &History, mut columns: Columns, out: impl Write) -> io::Result<()> {
    let mut table = CsvTrace::new(out, &columns)?;
    columns.read_all(history, |columns, engine, row| table.row(engine.scans() - 1, columns, row))?;
    table.finish()
}

/// Writes a trace as CSV, row by row.
pub struct CsvTrace<W: Write>(csv::Writer<W>);

impl<W: Write> CsvTrace<W> {
    pub fn new(out: W, columns: &Columns) -> io::Result<Self> {
        let mut table = table::writer(out);
        let names = columns.columns.iter().map(|column| as_text(&column.name).into_owned());
        table.write_record(["scan".to_owned()].into_iter().chain(names))?;
        Ok(Self(table))
    }

    pub fn row(&mut self, scan: u64, columns: &Columns, row: &Row) -> io::Result<()> {
        let cell = |column: &Column| match row.value(column) {
            None => String::new(),
            Some(_) if row.is_bad(column) => BAD.to_owned(),
            Some(value) => match value.plain() {
                number if value.ty.as_scalar().is_some_and(|ty| ty != Scalar::Char) => number,
                text if text == BAD => format!("'{text}"),
                text => as_text(&text).into_owned(),
            },
        };
        let cells = columns.columns.iter().map(cell);
        Ok(self.0.write_record([scan.to_string()].into_iter().chain(cells))?)
    }

    pub fn out(&self) -> &W {
        self.0.get_ref()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}
