//! Reading a stimulus: a table with a row for each scan in which something is set or sent.

use csv::{ReaderBuilder, StringRecord, Trim};
use rustc_hash::FxHashSet;

use crate::compile::Program;
use crate::fbd::syntax::ast::{Expr, ExprKind};
use crate::fbd::syntax::parse_expression;
use crate::model::{Access, ActionKind, Target};
use crate::simulator::Action;
use crate::value::{Duration, Kind, Number, Scalar, Type, Value};

/// The actions, each with its scan, in order. An error starts with its line number.
pub fn read(text: &str, program: &Program) -> Result<Vec<(u64, Action)>, String> {
    let (delimiter, header, rows) =
        from_header(text).ok_or("1: there is no header: no row has a `scan` or a `time` column")?;
    let rows: Vec<_> = rows.collect();
    let table =
        Table::new(program, &header, delimiter, &rows).map_err(|cause| format!("{}: {cause}", line(&header)))?;

    let (mut actions, mut seen) = (Vec::new(), FxHashSet::default());
    for row in &rows {
        for (scan, action) in table.row(row).map_err(|cause| format!("{}: {cause}", line(row)))? {
            if !seen.insert((scan, action.target().nodes[0])) {
                return Err(format!("{}: `{}` is given twice for scan {scan}", line(row), action.target().path));
            }
            actions.push((scan, action));
        }
    }
    actions.sort_by_key(|(scan, _)| *scan);
    Ok(actions)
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
    columns: Vec<Option<Target>>,
    delimiter: u8,
    has_decimal_commas: bool,
}

impl<'a> Table<'a> {
    fn new(program: &'a Program, header: &StringRecord, delimiter: u8, rows: &[StringRecord]) -> Result<Self, String> {
        let (clock, counts_scans) = clock_column(header).unwrap_or_default();
        let target = |(column, name): (usize, &str)| {
            if column == clock || name.is_empty() {
                return Ok(None);
            }
            // A header need not put backticks around a name with spaces in it.
            let target = program.target(name).or_else(|error| program.target(&format!("`{name}`")).map_err(|_| error));
            let target = target.map_err(|error| format!("in the column `{name}`: {error}"))?;
            target.operand_type(if target.access == Access::Command { ActionKind::Send } else { ActionKind::Set })?;
            Ok(Some(target))
        };
        let columns = header.iter().enumerate().map(target).collect::<Result<_, String>>()?;
        let is_clear_decimal = |cell: &str| digits_around(cell, ',').is_some() && !could_be_grouped(cell, ',');
        let has_decimal_commas = rows.iter().flatten().any(is_clear_decimal);
        Ok(Self { program, clock, counts_scans, columns, delimiter, has_decimal_commas })
    }

    fn row(&self, row: &StringRecord) -> Result<Vec<(u64, Action)>, String> {
        let scan = self.scan(row.get(self.clock).unwrap_or_default())?;
        let mut actions = Vec::new();
        for (column, cell) in row.iter().enumerate().filter(|(column, cell)| *column != self.clock && !cell.is_empty())
        {
            let Some(Some(target)) = self.columns.get(column) else {
                return Err(format!("`{cell}` is in column {}, which has no name in the header", column + 1));
            };
            let action =
                self.action(target, cell).map_err(|cause| format!("in the column `{}`: {cause}", target.path))?;
            actions.extend(action.map(|action| (scan, action)));
        }
        Ok(actions)
    }

    fn scan(&self, cell: &str) -> Result<u64, String> {
        if cell.is_empty() {
            return Err("this row does not say in which scan it applies".into());
        }
        if self.counts_scans {
            return Ok(self
                .value(cell, &Scalar::Ulint.into())
                .map_err(|cause| format!("in the column `scan`: {cause}"))?
                .leaves[0]);
        }
        let time = Duration::from_bits(
            self.value(cell, &Type::TIME).map_err(|cause| format!("in the column `time`: {cause}"))?.leaves[0],
        );
        if time < Duration::ZERO {
            Err(format!("`{cell}` is before the start"))
        } else {
            Ok(time.in_scans(self.program.period))
        }
    }

    fn action(&self, target: &Target, cell: &str) -> Result<Option<Action>, String> {
        let verb = if target.access == Access::Command { ActionKind::Send } else { ActionKind::Set };
        let value = target.operand_type(verb)?.map(|ty| self.value(cell, &ty)).transpose()?;
        if value.is_none() && !self.value(cell, &Type::BOOL)?.is_true() {
            return Ok(None);
        }
        Action::new(verb, target.clone(), value).map(Some)
    }

    fn value(&self, cell: &str, ty: &Type) -> Result<Value, String> {
        let is_text = matches!(ty.kind(), Kind::String(_));
        let (has_comma, is_sure) =
            (digits_around(cell, ',').is_some(), self.delimiter == b';' || self.has_decimal_commas);
        let is_ambiguous = (could_be_grouped(cell, ',') && !is_sure)
            || (could_be_grouped(cell, '.') && (self.has_decimal_commas || (self.delimiter == b';' && !is_real(ty))));
        if is_ambiguous && !is_text {
            return Err(format!("`{cell}` could be a fraction or thousands; write it with no thousands separator"));
        }
        typed_value(&if has_comma && !is_text { cell.replace(',', ".") } else { cell.to_owned() }, ty, self.program)
    }
}

fn is_real(ty: &Type) -> bool {
    ty.as_scalar().is_some_and(Scalar::is_real)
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

/// A value as a person types it into a cell or a field: text needs no quotes, and a bare time is in milliseconds.
pub fn typed_value(text: &str, ty: &Type, program: &Program) -> Result<Value, String> {
    if let Kind::String(capacity) = ty.kind() {
        return match text.len() <= *capacity as usize {
            true => Ok(Value::string_cut_to(text, *capacity)),
            false => Err(format!("`{text}` is longer than the {capacity} bytes that there is room for")),
        };
    }
    let text = &*text.trim().trim_start_matches('+').replace('−', "-");
    // A trace writes these, so a stimulus may hold them.
    if is_real(ty) && ["nan", "inf", "-inf"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return program.value(&format!("{ty}#{text}"), ty).map_err(|error| error.to_string());
    }
    if *ty == Type::TIME {
        let time = if text.parse::<f64>().is_ok() { format!("{text}ms") } else { text.to_owned() };
        return time.parse().map(|time: Duration| Value::scalar(Scalar::Time, time.bits()));
    }
    let misfit = || format!("`{text}` is not a value of type {ty}");
    let expr = parse_expression(text).ok().filter(|expr| is_literal(expr, ty));
    // An accountant's (5) means -5.
    let expr = expr.filter(|_| !text.starts_with('(')).ok_or_else(misfit)?;
    match expr.kind {
        // A spreadsheet may write a whole number as 5.0.
        ExprKind::Number(Number::Real(real)) if !is_real(ty) => {
            let bits =
                ty.as_scalar().filter(|_| real.fract() == 0.0).and_then(|ty| ty.accept(Number::Integer(real as i128)));
            bits.map(|bits| Value { ty: ty.clone(), leaves: vec![bits] }).ok_or_else(misfit)
        }
        _ => program.value(text, ty).map_err(|error| error.to_string()),
    }
}

/// Arithmetic is left out, or a date such as 2026-01-02 would be read as 2023.
fn is_literal(expr: &Expr, ty: &Type) -> bool {
    match expr.kind {
        ExprKind::Call(_) | ExprKind::With { .. } => false,
        ExprKind::Read(_) => ty.as_scalar().is_none(),
        _ => true,
    }
}
