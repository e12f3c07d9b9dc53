//! Compiling the `device` declarations of the block that is run.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Observer;
use super::scope::Scope;
use super::syntax::ast::{Element, Expr};
use crate::circuit::NodeId;
use crate::model::device::{Device, DeviceInput, DeviceOutput, DeviceSettings, Registers, Scaling, Table};
use crate::model::{Access, ActionKind};
use crate::source::{Code, CompileResult, Diagnostic, Diagnostics, SignalPath, Span, declared_twice, fail};
use crate::value::{Bounds, Duration, Kind, Scalar, Type};

const DEVICE_KEYS: [&str; 6] = ["address", "unit", "poll", "timeout", "words", "gap"];
const LINE_KEYS: [&str; 9] =
    ["signal", "coil", "discrete_input", "input_register", "holding_register", "as", "raw", "scaled", "words"];
const PLACES_IN_A_TABLE: usize = 1 << 16;

impl Observer<'_> {
    pub fn devices(&self, diagnostics: &mut Diagnostics) -> Vec<Device> {
        let (mut devices, mut fed) = (Vec::<Device>::new(), FxHashSet::default());
        for element in self.workspace.block_of(self.top).iter().flat_map(|block| &block.devices) {
            if devices.iter().any(|earlier| earlier.name == element.kind.name) {
                diagnostics.add(declared_twice(element.kind.span, &element.kind.name));
            }
            let Some(mut compiler) = diagnostics.note(DeviceCompiler::new(self, element, &mut fed)) else { continue };
            for line in &element.children {
                diagnostics.note(compiler.line(line));
            }
            devices.push(compiler.device);
        }
        devices
    }
}

struct DeviceCompiler<'a> {
    observer: &'a Observer<'a>,
    device: Device,
    is_low_word_first: bool,
    /// The inputs that any device is read into.
    fed: &'a mut FxHashSet<NodeId>,
    written: FxHashSet<(bool, usize)>,
}

impl<'a> DeviceCompiler<'a> {
    fn new(observer: &'a Observer<'a>, element: &Element, fed: &'a mut FxHashSet<NodeId>) -> CompileResult<Self> {
        let given = Arguments::of(observer.scope(), element, &DEVICE_KEYS)?;
        let address = given.first()?;
        let settings = DeviceSettings {
            address: given.text(address)?.parse().or_else(|cause| refuse(address.span, format!("{cause}")))?,
            unit: given.number("unit", 0..=255)?.unwrap_or(1) as u8,
            poll: given.time("poll")?.unwrap_or(Duration::from_millis(100)),
            timeout: given.time("timeout")?.unwrap_or(Duration::from_millis(1000)),
            gap: given.number("gap", 0..=2000)?.unwrap_or(0),
        };
        let device = Device { name: element.kind.name.clone(), settings, inputs: Vec::new(), outputs: Vec::new() };
        let is_low_word_first = given.is_low_word_first()?.unwrap_or(false);
        Ok(Self { observer, device, is_low_word_first, fed, written: FxHashSet::default() })
    }

    fn line(&mut self, line: &Element) -> CompileResult<()> {
        let is_read = line.kind.name.is("read");
        if !is_read && !line.kind.name.is("write") || !line.children.is_empty() {
            return refuse(line.kind.span, "a device holds only `read(...)` and `write(...)`");
        }
        let given = Arguments::of(self.observer.scope(), line, &LINE_KEYS)?;
        if is_read { self.read(&given) } else { self.write(&given) }
    }

    fn read(&mut self, given: &Arguments) -> CompileResult<()> {
        let signal = given.first()?;
        let whole = self.observer.target_in(given.scope, &SignalPath::TOP, signal)?;
        let (registers, targets) = if whole.access == Access::Command {
            if whole.operand_type(ActionKind::Send) != Ok(None) {
                return refuse(signal.span, "a device cannot send a command that carries a value; use an input");
            }
            (self.registers(given, &Type::BOOL)?, vec![Arc::new(whole)])
        } else {
            whole.operand_type(ActionKind::Set).map_err(|misuse| misuse.at(signal.span))?;
            (self.registers(given, &whole.ty)?, whole.ty.atoms().iter().map(|atom| whole.part(atom).into()).collect())
        };
        if let Some(twice) = targets.iter().find(|target| !self.fed.insert(target.nodes[0])) {
            return refuse(signal.span, format!("`{}` is read from two places", twice.path));
        }
        self.device.inputs.push(DeviceInput { registers, targets });
        Ok(())
    }

    fn write(&mut self, given: &Arguments) -> CompileResult<()> {
        let values = self.observer.probe_in(given.scope, given.first()?, None)?;
        let registers = self.registers(given, values.ty())?;
        if !registers.table.is_writable() {
            return refuse(
                given.span,
                format!("{registers} cannot be written; Modbus writes coils and holding registers"),
            );
        }
        if let Some(place) = registers.places().find(|place| !self.written.insert((registers.table.has_bits(), *place)))
        {
            return refuse(given.span, format!("{} is written twice", registers.table.describe(place..place + 1)));
        }
        self.device.outputs.push(DeviceOutput { registers, values });
        Ok(())
    }

    fn registers(&self, given: &Arguments, whole: &Type) -> CompileResult<Registers> {
        let (signal, ty) = (given.first()?, whole.innermost());
        let own = match ty.kind() {
            Kind::Enum(_) => Scalar::Int,
            Kind::Scalar(scalar) if scalar.repr().width() == 8 && scalar.is_number() => Scalar::Int,
            Kind::Scalar(scalar) if scalar.is_number() || *scalar == Scalar::Bool => *scalar,
            _ => return refuse(signal.span, format!("{ty} has no form on Modbus; convert it to a number")),
        };
        let (table, first) = given.place()?;
        let scaling = given.scaling()?;
        let raw = given.raw_type()?.unwrap_or(if scaling.is_some() { Scalar::Int } else { own });
        if table.has_bits() != (own == Scalar::Bool) || table.has_bits() != (raw == Scalar::Bool) {
            return refuse(given.span, "a BOOL lies in a coil or a discrete input, and a number in registers");
        }
        let registers = Registers {
            signal: self.observer.workspace.sources.text(signal.span).to_owned(),
            ty: ty.clone(),
            table,
            first,
            count: whole.leaf_count(),
            raw,
            is_low_word_first: given.is_low_word_first()?.unwrap_or(self.is_low_word_first),
            scaling,
        };
        if registers.places().end > PLACES_IN_A_TABLE {
            return refuse(given.span, format!("this takes {registers}, and the last is {}", PLACES_IN_A_TABLE - 1));
        }
        Ok(registers)
    }
}

/// The arguments of a device or of one of its lines. Only the first may go without its name.
struct Arguments<'a> {
    scope: Scope<'a>,
    span: Span,
    first_key: &'static str,
    values: Vec<(&'static str, &'a Expr)>,
}

impl<'a> Arguments<'a> {
    fn of(scope: Scope<'a>, element: &'a Element, keys: &[&'static str]) -> CompileResult<Self> {
        if !element.repeats.is_empty() {
            return refuse(element.kind.span, "this cannot be repeated; an array takes one place after another");
        }
        let mut given =
            Self { scope, span: element.kind.span.to(element.list), first_key: keys[0], values: Vec::new() };
        for (position, argument) in element.arguments.iter().enumerate() {
            let key = match &argument.name {
                None if position == 0 => keys[0],
                None => return refuse(argument.span(), format!("this needs a name: one of {}", keys[1..].join(", "))),
                Some(name) => keys.iter().copied().find(|key| name.name.is(key)).ok_or_else(|| {
                    let message = format!("`{}` is not one of {}", name.name, keys.join(", "));
                    Diagnostic::error(Code::BadDevice, name.span, message).suggest(name.name.as_str(), keys)
                })?,
            };
            if given.get(key).is_some() {
                return fail(Code::GivenTwice, argument.span(), format!("`{key}` is given twice"));
            }
            given.values.push((key, &argument.value));
        }
        Ok(given)
    }

    fn get(&self, key: &str) -> Option<&'a Expr> {
        self.values.iter().find(|(each, _)| *each == key).map(|(_, value)| *value)
    }

    fn first(&self) -> CompileResult<&'a Expr> {
        self.get(self.first_key).map_or_else(|| refuse(self.span, format!("the {} is missing", self.first_key)), Ok)
    }

    fn text(&self, expr: &Expr) -> CompileResult<String> {
        self.scope.constant(expr, None)?.as_text().map_or_else(|| refuse(expr.span, "expected a text in quotes"), Ok)
    }

    fn number(&self, key: &str, range: RangeInclusive<usize>) -> CompileResult<Option<usize>> {
        let Some(expr) = self.get(key) else { return Ok(None) };
        match usize::try_from(self.scope.integer(expr)?) {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => fail(
                Code::OutOfRange,
                expr.span,
                format!("`{key}` has to be from {} to {}", range.start(), range.end()),
            ),
        }
    }

    fn time(&self, key: &str) -> CompileResult<Option<Duration>> {
        let Some(expr) = self.get(key) else { return Ok(None) };
        match Duration::from_bits(self.scope.constant(expr, Some(&Type::TIME))?.leaves[0]) {
            time if (1.0..=3_600_000.0).contains(&time.as_millis()) => Ok(Some(time)),
            _ => fail(Code::OutOfRange, expr.span, format!("`{key}` has to be from T#1ms to T#1h")),
        }
    }

    fn is_low_word_first(&self) -> CompileResult<Option<bool>> {
        let Some(expr) = self.get("words") else { return Ok(None) };
        match self.text(expr)?.as_str() {
            "high first" => Ok(Some(false)),
            "low first" => Ok(Some(true)),
            _ => refuse(expr.span, "`words` is \"high first\" or \"low first\""),
        }
    }

    fn place(&self) -> CompileResult<(Table, usize)> {
        let mut places = Vec::new();
        for table in Table::ALL {
            places.extend(self.number(table.name(), 0..=PLACES_IN_A_TABLE - 1)?.map(|first| (table, first)));
        }
        match places[..] {
            [only] => Ok(only),
            _ => refuse(self.span, format!("this needs exactly one of {}", Table::ALL.map(Table::name).join(", "))),
        }
    }

    fn raw_type(&self) -> CompileResult<Option<Scalar>> {
        let Some(expr) = self.get("as") else { return Ok(None) };
        match expr.as_name().and_then(|it| Scalar::named(it.name.as_str())) {
            Some(scalar) if scalar.is_number() && scalar.repr().width() >= 16 => Ok(Some(scalar)),
            _ => refuse(expr.span, "`as` takes a type of number with 16, 32 or 64 bits, such as INT or REAL"),
        }
    }

    fn scaling(&self) -> CompileResult<Option<Scaling>> {
        let ends = |expr: &Expr| {
            let pair = self.scope.constant(expr, Some(&Type::of(Scalar::Lreal).array(Bounds::from_zero(2))))?;
            match [0, 1].map(|end| f64::from_bits(pair.leaves[end])) {
                [low, high] if (high - low).is_normal() => Ok([low, high]),
                _ => refuse(expr.span, "the two ends of a range have to be finite and to differ"),
            }
        };
        match (self.get("raw"), self.get("scaled")) {
            (Some(raw), Some(scaled)) => Ok(Some(Scaling { raw: ends(raw)?, scaled: ends(scaled)? })),
            (None, None) => Ok(None),
            _ => refuse(self.span, "scaling takes both ranges, as in `raw: [0, 27648], scaled: [0.0, 100.0]`"),
        }
    }
}

fn refuse<T>(span: Span, message: impl Into<String>) -> CompileResult<T> {
    fail(Code::BadDevice, span, message)
}
