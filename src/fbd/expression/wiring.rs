//! Matching the arguments of a call to its block's pins and parameters.

use crate::fbd::Definition;
use crate::fbd::syntax::ast::{Argument, Call, Expr, Ident};
use crate::model::Role;
use crate::model::network::Network;
use crate::primitives::Primitive;
use crate::source::{Code, CompileResult, Diagnostic, Span, fail, fail_with_hint};
use crate::value::Name;

/// A call's arguments, in the order of its block's pins and parameters.
#[derive(Debug)]
pub struct Wiring<'e> {
    pub pins: Vec<Option<&'e Expr>>,
    pub parameters: Vec<Option<&'e Expr>>,
    pub enable: Option<&'e Expr>,
    /// The span of the block's name.
    pub span: Span,
}

enum ArgumentPlace {
    Pin(usize),
    Parameter(usize),
}

impl<'e> Wiring<'e> {
    /// Pins that have to be wired may be missing from it.
    pub fn as_written(primitive: &Primitive, call: &'e Call) -> CompileResult<Self> {
        let fewest = primitive.inputs.len() + usize::from(primitive.more.is_some());
        let mut wiring =
            Self { pins: vec![None; fewest], parameters: Vec::new(), enable: None, span: call.callee.span };
        let most = if primitive.more.is_some() { usize::MAX } else { fewest };
        let names = || (0..fewest + usize::from(primitive.more.is_some())).map(|pin| primitive.pin_name(pin)).collect();
        wiring.fill(call, most, |name| primitive.pin_position(name).map(ArgumentPlace::Pin), names)?;
        Ok(wiring)
    }

    pub fn of_primitive(primitive: &Primitive, call: &'e Call) -> CompileResult<Self> {
        let wiring = Self::as_written(primitive, call)?;
        let is_missing =
            |pin: &usize| wiring.pins[*pin].is_none() && primitive.pin(*pin).is_some_and(|p| p.default.is_none());
        match (0..wiring.pins.len()).find(is_missing) {
            Some(pin) => fail_with_hint(
                Code::UnwiredPin,
                wiring.span,
                format!("the pin {} of this {} has no wire", primitive.pin_name(pin), primitive.name),
                format!("`fbdsim blocks {}` lists its pins", primitive.name),
            ),
            None => Ok(wiring),
        }
    }

    pub fn of_macro(definition: &Definition, call: &'e Call) -> CompileResult<Self> {
        let parameters = definition.block.parameters.iter().map(|parameter| &parameter.name().name);
        Self::of_names(definition.block.pins(Role::Input).collect(), parameters.collect(), call)
    }

    pub fn of_network(network: &Network, call: &'e Call) -> CompileResult<Self> {
        Self::of_names(network.pins(Role::Input).collect(), Vec::new(), call)
    }

    fn of_names(pins: Vec<&Name>, parameters: Vec<&Name>, call: &'e Call) -> CompileResult<Self> {
        let slot = |name: &Name| {
            let among = |names: &[&Name]| names.iter().position(|each| *each == name);
            among(&pins).map(ArgumentPlace::Pin).or_else(|| among(&parameters).map(ArgumentPlace::Parameter))
        };
        let span = call.callee.span;
        let mut wiring =
            Self { pins: vec![None; pins.len()], parameters: vec![None; parameters.len()], enable: None, span };
        wiring.fill(call, pins.len(), slot, || pins.iter().chain(&parameters).copied().cloned().collect())?;
        Ok(wiring)
    }

    fn fill(
        &mut self,
        call: &'e Call,
        most_pins: usize,
        slot_named: impl Fn(&Name) -> Option<ArgumentPlace>,
        names: impl Fn() -> Vec<Name>,
    ) -> CompileResult<()> {
        let block = &call.callee.name;
        let unknown = |pin: &Ident| {
            Diagnostic::error(Code::UnknownName, pin.span, format!("{block} has no input called `{}`", pin.name))
                .suggest(pin.name.as_str(), names().iter().map(Name::as_str))
        };
        let mut unnamed = 0..most_pins;
        for Argument { name, value } in &call.arguments {
            let slot = match name {
                Some(name) if name.name.is("EN") && slot_named(&name.name).is_none() => None,
                Some(name) => Some(slot_named(&name.name).ok_or_else(|| unknown(name))?),
                None => match unnamed.next() {
                    Some(pin) => Some(ArgumentPlace::Pin(pin)),
                    None => {
                        return fail(
                            Code::ExtraArgument,
                            value.span,
                            format!("{block} has no more inputs: it takes {most_pins}"),
                        );
                    }
                },
            };
            let place = match slot {
                None => &mut self.enable,
                Some(ArgumentPlace::Parameter(position)) => &mut self.parameters[position],
                Some(ArgumentPlace::Pin(position)) => {
                    self.pins.resize(self.pins.len().max(position + 1), None);
                    &mut self.pins[position]
                }
            };
            if place.replace(value).is_some() {
                let hint = "arguments with no name fill the pins from the first";
                return fail_with_hint(
                    Code::GivenTwice,
                    name.as_ref().map_or(value.span, |name| name.span),
                    "this pin is wired twice",
                    hint,
                );
            }
        }
        Ok(())
    }
}
