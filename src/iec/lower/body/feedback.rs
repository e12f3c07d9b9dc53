//! Reading a block that has not run yet, which gives its value of the scan before.

use rustc_hash::FxHashSet;

use super::{Label, PouLowering};
use crate::iec::lower::functions::{self, Function};
use crate::iec::lower::operand::Operand;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{ElementKind, Source, Terminal};
use crate::iec::tree::Expression;
use crate::model::network::Term;
use crate::primitives::PinType;
use crate::source::Code;
use crate::value::{Name, Type};

impl<'t> PouLowering<'t, '_> {
    /// The wire that closes a loop, or that comes from a block with a later number.
    pub(super) fn early_output(&mut self, block: usize, pin: Option<&Name>) -> Checked<Operand> {
        let element = &self.elements[block];
        let ElementKind::Block { callee, instance } = &element.kind else { return Ok(Operand::faulty()) };
        if let (Some(instance), Some(pin)) = (self.instance_name(callee, instance.as_ref()), pin) {
            return self.read_pin(&instance, &self.instance_type(&instance).unwrap_or(callee.clone()), pin);
        }
        if pin.is_some_and(|pin| pin.is("ENO")) || element.outputs.iter().filter(|it| !it.name.is("ENO")).count() > 1 {
            return Err(Problem::unsupported(format_args!(
                "a loop through one of several outputs of the function `{callee}`"
            )));
        }
        if self.wiring.elements[block].early.is_none() {
            let ty = self.result_type(block, callee)?;
            let ty = ty.clone().with_default(&vec![0; ty.leaf_count()]);
            let node = self.add_node(Label::Stem("feedback".into()), Some(ty.clone()), None);
            self.wiring.elements[block].early = Some(Operand::new(Term::node(node), ty).previous());
        }
        Ok(self.wiring.elements[block].early.clone().unwrap_or_else(Operand::faulty))
    }

    /// The type that a function will give. For a generic one that is the first that shows on the wires which have to
    /// share it: from what feeds them, or else from what they feed, or else from a number on them.
    fn result_type(&mut self, block: usize, callee: &Name) -> Checked<Type> {
        if self.generic_pins(block).is_none() {
            let fixed = self.source_type(&Source { element: block, pin: None });
            return fixed.ok_or_else(|| Problem::new(Code::TypeMismatch, format!("`{callee}` has no result")));
        }
        let (mut upstream, mut downstream) = (vec![block], Vec::new());
        let (mut seen, mut written, mut of_number) = (FxHashSet::default(), None, None);
        while let Some(at) = upstream.pop().or_else(|| downstream.pop().filter(|_| written.is_none())) {
            let Some(pins) = self.generic_pins(at).filter(|_| seen.insert(at)) else { continue };
            for source in pins.into_iter().flat_map(|pin| &pin.sources) {
                if let Some(ty) = self.source_type(source) {
                    return Ok(ty);
                }
                of_number = of_number.or(self.number_type(source.element));
                upstream.push(source.element);
            }
            for reader in self.wiring.elements[at].readers.clone() {
                let is_fed = |pin: &&Terminal| pin.sources.iter().any(|source| source.element == at);
                if reader.pin.is_some_and(|pin| pin.is("ENO")) {
                    continue;
                } else if self.generic_pins(reader.element).is_some_and(|pins| pins.iter().any(is_fed)) {
                    downstream.push(reader.element);
                } else if let Some(target) = self.elements[reader.element].target() {
                    written = written.or(self.type_written(target));
                } else if let Some(pin) = self.elements[reader.element].inputs.iter().find(is_fed) {
                    written = written.or(self.pin_type(reader.element, Some(&pin.name)));
                }
            }
        }
        written.or(functions::is_logical(callee).then_some(Type::BOOL)).or(of_number).ok_or_else(|| {
            let message = format!("nothing says what type the loop through {} carries", self.places.name(block));
            Problem::new(Code::TypeMismatch, message).hint("pass it through a variable")
        })
    }

    /// For a connector or a generic function, the inputs that have the type of its output.
    fn generic_pins(&self, at: usize) -> Option<Vec<&'t Terminal>> {
        let element = &self.elements[at];
        let primitive = match &element.kind {
            ElementKind::Junction(_) => return Some(element.inputs.iter().collect()),
            ElementKind::Block { callee, .. } => match self.lowering.function(callee)? {
                function @ Function::BuiltIn(primitive) if function.fixed_type().is_none() => primitive,
                _ => return None,
            },
            _ => return None,
        };
        let pins = element.inputs.iter().filter(|pin| !pin.name.is("EN")).enumerate();
        Some(
            pins.filter(|(at, _)| primitive.pin(*at).is_none_or(|pin| pin.ty == PinType::T))
                .map(|(_, pin)| pin)
                .collect(),
        )
    }

    /// The type on a wire, if the element that it comes from decides that alone.
    fn source_type(&mut self, source: &Source) -> Option<Type> {
        let result = self.wiring.elements[source.element].results.as_ref().and_then(|it| it.pin(source.pin.as_ref()));
        match &self.elements[source.element].kind {
            _ if source.pin.as_ref().is_some_and(|pin| pin.is("ENO")) => Some(Type::BOOL),
            _ if let Some(result) = result.filter(|result| result.value.is_typed()) => Some(result.value.nominal()),
            ElementKind::Variable(text) => self.type_written(text),
            ElementKind::Block { callee, .. } => match self.lowering.function(callee) {
                Some(function) => function.fixed_type(),
                None => {
                    self.pin_type(source.element, source.pin.as_ref()).or_else(|| self.pin_type(source.element, None))
                }
            },
            ElementKind::Junction(_) => None,
            _ => Some(Type::BOOL),
        }
    }

    /// The type of a pin of a POU or a function block, or with no name that of a function's result.
    fn pin_type(&mut self, block: usize, pin: Option<&Name>) -> Option<Type> {
        let ElementKind::Block { callee, .. } = &self.elements[block].kind else { return None };
        let signature = self.lowering.signature(callee).ok()?;
        pin.map_or(signature.ports.first(), |pin| signature.port(pin)).map(|port| port.ty.clone())
    }

    fn number_type(&self, at: usize) -> Option<Type> {
        let ElementKind::Variable(text) = &self.elements[at].kind else { return None };
        if let Ok(Expression::Number(number)) = self.parse(text) { Some(number.default_type().into()) } else { None }
    }
}
