//! Watched signals as the columns of a table.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::circuit::Sample;
use crate::compile::{Probe, Program, Understood, Wires};
use crate::syntax::ast::Role;
use crate::syntax::parse_expression_list;
use crate::value::{Kind, Part, Value};

/// What is watched: each expression, and a column for each scalar or string in it.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    probes: Vec<Probe>,
    /// Each one's `suffix` is its whole name, and its leaves count through all the probes.
    pub columns: Vec<Part>,
}

impl Columns {
    /// `list` has commas between its expressions. With none, all the diagram's outputs are watched.
    pub fn new(program: &Program, list: Option<&str>) -> Understood<Self> {
        let mut all = Self::default();
        match list {
            Some(list) => {
                for expr in parse_expression_list(list)? {
                    all.add(&list[expr.span.range()], program.probe_expression(&expr, None)?);
                }
            }
            None => {
                for (output, signal) in
                    program.top.pins(Role::Output).filter_map(|pin| Some((pin, pin.signal.clone()?)))
                {
                    all.add(&output.name.to_string(), Probe::of_signal(signal));
                }
            }
        }
        Ok(all)
    }

    pub fn add(&mut self, name: &str, probe: Probe) {
        let before = self.columns.last().map_or(0, |column| column.leaves().end);
        let column =
            |atom: Part| Part { suffix: atom_name(name, &atom.suffix), first_leaf: before + atom.first_leaf, ..atom };
        self.columns.extend(probe.ty().atoms().into_iter().map(column));
        self.probes.push(probe);
    }

    pub fn read(&self, wires: &dyn Wires, row: &mut Vec<Sample>) {
        row.clear();
        self.probes.iter().for_each(|probe| row.extend(probe.samples(wires)));
    }

    pub fn values(&self, row: &[Sample]) -> impl Iterator<Item = Value> {
        let value = |column: &Part| Value {
            ty: column.ty.clone(),
            leaves: row[column.leaves()].iter().map(|s| s.bits).collect(),
        };
        self.columns.iter().map(value)
    }
}

/// Indices go where the path has `[*]`, and the rest at its end.
fn atom_name(path: &str, mut suffix: &str) -> String {
    let mut name = path.to_owned();
    while let Some((index, rest)) = suffix.split_once(']').filter(|_| name.contains("[*]")) {
        (name, suffix) = (name.replacen("[*", index, 1), rest);
    }
    name + suffix
}

/// Writes a trace as CSV, row by row.
pub struct CsvTrace<W: Write>(csv::Writer<W>);

impl<W: Write> CsvTrace<W> {
    pub fn new(out: W, columns: &Columns) -> io::Result<Self> {
        let mut table = csv::Writer::from_writer(out);
        let names = columns.columns.iter().map(|column| as_text(&column.suffix).into_owned());
        table.write_record(["scan".to_owned()].into_iter().chain(names)).map_err(io_error)?;
        Ok(Self(table))
    }

    pub fn row(&mut self, scan: u64, values: impl Iterator<Item = Value>) -> io::Result<()> {
        let cell = |value: Value| match value.ty.kind() {
            Kind::Scalar(_) => value.plain(),
            _ => as_text(&value.plain()).into_owned(),
        };
        self.0.write_record([scan.to_string()].into_iter().chain(values.map(cell))).map_err(io_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A cell that a spreadsheet will show and not run as a formula.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    let could_run = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if could_run { format!("'{cell}").into() } else { cell.into() }
}

/// Keeps the kind of the error, so that a closed pipe is still known as one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
