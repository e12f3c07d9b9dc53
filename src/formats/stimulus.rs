//! Reading a stimulus: a table with a row for each scan in which something is set or sent.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord, Trim};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::typed::{ValueError, typed_value};
use crate::compile::Program;
use crate::model::{Misuse, Target};
use crate::simulator::{Action, ActionError, Event, EventLog};
use crate::source::Diagnostic;
use crate::value::{Bits, Duration, Kind, Scalar, Type, Value};

#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
pub struct StimulusError {
    file: String,
    line: u64,
    cause: RowError,
}

#[derive(Debug, thiserror::Error)]
enum RowError {
    #[error("there is no header: no row has a `scan` or a `time` column")]
    NoHeader,
    #[error("in the column `{0}`: {1}")]
    InColumn(String, Box<CellError>),
    #[error(transparent)]
    Misuse(#[from] Misuse),
    #[error("`{cell}` is in column {column}, which has no name in the header")]
    UnnamedColumn { cell: String, column: usize },
    #[error("this row does not say in which scan it applies")]
    NoScan,
    #[error("`{0}` is before the start")]
    BeforeStart(String),
    #[error("`{path}` is given twice for scan {scan}")]
    GivenTwice { path: String, scan: u64 },
}

#[derive(Debug, thiserror::Error)]
enum CellError {
    #[error(transparent)]
    UnknownSignal(Box<Diagnostic>),
    #[error("`{0}` could be a fraction or thousands; write it with no thousands separator")]
    Ambiguous(String),
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error(transparent)]
    Action(#[from] ActionError),
}

/// `file` is what messages call the text.
pub fn read(file: &str, text: &str, program: &Program) -> Result<EventLog, StimulusError> {
    let at = |line, cause| StimulusError { file: file.to_owned(), line, cause };
    let table = || from_header(text).ok_or_else(|| at(1, RowError::NoHeader));
    let (delimiter, header, rows) = table()?;
    let (rows, table) =
        (table()?.2, Table::new(program, &header, delimiter, rows).map_err(|cause| at(line(&header), cause))?);

    let mut cells = Vec::new();
    for row in rows {
        table.read_row(&row, &mut cells).map_err(|cause| at(line(&row), cause))?;
    }
    cells.sort_unstable_by_key(|cell| (cell.scan, cell.line, cell.column));

    let (mut events, mut seen) = (EventLog::default(), FxHashSet::default());
    for together in cells.chunk_by(|a, b| a.scan == b.scan) {
        seen.clear();
        for cell in together {
            let action = table.action(cell).map_err(|cause| at(cell.line.into(), cause))?;
            if !seen.insert(action.target().nodes[0]) {
                let path = action.target().path.to_string();
                return Err(at(cell.line.into(), RowError::GivenTwice { path, scan: cell.scan }));
            }
            events.push(cell.scan, Event::Action(action));
        }
    }
    Ok(events)
}

/// One that sets or sends something. All are held until they are sorted, so it is kept small.
struct Cell {
    scan: u64,
    line: u32,
    column: u32,
    leaves: SmallVec<[Bits; 1]>,
}

struct Column {
    target: Arc<Target>,
    /// None for a command that carries no value.
    ty: Option<Type>,
}

/// The offset from which the text is a table. A title may stand above that.
pub fn start_of_header(text: &str) -> Option<usize> {
    Some(from_header(text)?.1.position()?.byte() as usize)
}

/// The delimiter, the header, and the rows below it.
fn from_header(text: &str) -> Option<(u8, StringRecord, impl Iterator<Item = StringRecord>)> {
    let with = |delimiter| {
        let mut rows = records(text, delimiter);
        let header = rows.find(|row| clock_column(row).is_some())?;
        Some((delimiter, header, rows))
    };
    [b',', b';', b'\t'].into_iter().filter_map(with).min_by_key(|(_, header, _)| line(header))
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut format = ReaderBuilder::new();
    format.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // Rows of any length from UTF-8 text in memory cannot fail to read.
    let rows = format.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(|row| past_line_breaks(row, text))
}

/// The reader places a row before the blank lines above it, and before the LF of a CRLF.
fn past_line_breaks(mut row: StringRecord, text: &str) -> StringRecord {
    if let Some(mut position) = row.position().cloned() {
        let breaks = text.as_bytes()[position.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
        position.set_line(position.line() + breaks.filter(|byte| **byte == b'\n').count() as u64);
        row.set_position(Some(position));
    }
    row
}

fn line(row: &StringRecord) -> u64 {
    row.position().map_or(1, csv::Position::line)
}

/// The position of the column that says when, and whether it counts scans.
fn clock_column(header: &StringRecord) -> Option<(usize, bool)> {
    let named = |name: &str| header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    named("scan").map(|column| (column, true)).or_else(|| Some((named("time")?, false)))
}

struct Table<'a> {
    program: &'a Program,
    clock: usize,
    counts_scans: bool,
    columns: Vec<Option<Column>>,
    delimiter: u8,
    has_decimal_commas: bool,
}

impl<'a> Table<'a> {
    fn new(
        program: &'a Program,
        header: &StringRecord,
        delimiter: u8,
        mut rows: impl Iterator<Item = StringRecord>,
    ) -> Result<Self, RowError> {
        let (clock, counts_scans) = clock_column(header).unwrap_or_default();
        let target = |(column, name): (usize, &str)| {
            if column == clock || name.is_empty() {
                return Ok(None);
            }
            // A header need not put backticks around a name with spaces in it.
            let target = program.target(name).or_else(|error| program.target(&format!("`{name}`")).map_err(|_| error));
            let target =
                target.map_err(|error| RowError::InColumn(name.to_owned(), CellError::UnknownSignal(error).into()))?;
            Ok(Some(Column { ty: target.operand_type(target.verb())?, target: target.into() }))
        };
        let columns = header.iter().enumerate().map(target).collect::<Result<_, RowError>>()?;
        let is_clear_decimal = |cell: &str| digits_around(cell, ',').is_some() && !could_be_grouped(cell, ',');
        let has_decimal_commas = rows.any(|row| row.iter().any(is_clear_decimal));
        Ok(Self { program, clock, counts_scans, columns, delimiter, has_decimal_commas })
    }

    fn read_row(&self, row: &StringRecord, cells: &mut Vec<Cell>) -> Result<(), RowError> {
        let (scan, line) = (self.scan(row.get(self.clock).unwrap_or_default())?, line(row) as u32);
        for (column, cell) in row.iter().enumerate().filter(|(column, cell)| *column != self.clock && !cell.is_empty())
        {
            let Column { target, ty, .. } = self.column(column, cell)?;
            let value = self.value(cell, ty.as_ref().unwrap_or(&Type::BOOL));
            let value = value.map_err(|cause| RowError::InColumn(target.path.to_string(), cause.into()))?;
            if ty.is_some() || value.is_true() {
                cells.push(Cell { scan, line, column: column as u32, leaves: SmallVec::from_slice(&value.leaves) });
            }
        }
        Ok(())
    }

    fn column(&self, column: usize, cell: &str) -> Result<&Column, RowError> {
        let unnamed = || RowError::UnnamedColumn { cell: cell.to_owned(), column: column + 1 };
        self.columns.get(column).and_then(Option::as_ref).ok_or_else(unnamed)
    }

    fn scan(&self, cell: &str) -> Result<u64, RowError> {
        if cell.is_empty() {
            return Err(RowError::NoScan);
        }
        let (column, ty) = if self.counts_scans { ("scan", Scalar::Ulint.into()) } else { ("time", Type::TIME) };
        let bits =
            self.value(cell, &ty).map_err(|cause| RowError::InColumn(column.to_owned(), cause.into()))?.leaves[0];
        match Duration::from_bits(bits) {
            _ if self.counts_scans => Ok(bits),
            time if time < Duration::ZERO => Err(RowError::BeforeStart(cell.to_owned())),
            time => Ok(time.in_scans(self.program.period)),
        }
    }

    fn action(&self, cell: &Cell) -> Result<Action, RowError> {
        let Column { target, ty } = self.column(cell.column as usize, "")?;
        let value = ty.clone().map(|ty| Value { ty, leaves: cell.leaves.to_vec() });
        Action::new(target.verb(), target.clone(), value)
            .map_err(|cause| RowError::InColumn(target.path.to_string(), CellError::Action(cause).into()))
    }

    fn value(&self, cell: &str, ty: &Type) -> Result<Value, CellError> {
        let is_text = matches!(ty.kind(), Kind::String(_));
        let (has_comma, is_sure) =
            (digits_around(cell, ',').is_some(), self.delimiter == b';' || self.has_decimal_commas);
        let is_ambiguous = (could_be_grouped(cell, ',') && !is_sure)
            || (could_be_grouped(cell, '.') && (self.has_decimal_commas || (self.delimiter == b';' && !ty.is_real())));
        if is_ambiguous && !is_text {
            return Err(CellError::Ambiguous(cell.to_owned()));
        }
        let text = if has_comma && !is_text { cell.replace(',', ".") } else { cell.to_owned() };
        Ok(typed_value(&text, ty, self.program)?)
    }
}

fn digits_around(cell: &str, mark: char) -> Option<(&str, &str)> {
    let (whole, fraction) = cell.trim_start_matches(['-', '+']).split_once(mark)?;
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok();
    (whole.bytes().all(|byte| byte.is_ascii_digit())
        && is_number(whole)
        && is_number(fraction)
        && !fraction.contains('.'))
    .then_some((whole, fraction))
}

/// Whether a cell looks like `1,234`.
fn could_be_grouped(cell: &str, mark: char) -> bool {
    digits_around(cell, mark)
        .is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
}
