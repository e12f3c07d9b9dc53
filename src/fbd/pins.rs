//! The pins of a box, read off its block's declaration. They can be had of a diagram that does not compile.

use super::expression::Wiring;
use super::syntax::ast::{Call, Expr};
use super::{Callee, Workspace};
use crate::model::Role;
use crate::source::FileId;
use crate::value::Name;

pub struct Pins<'a> {
    pub callee: Callee,
    /// EN if it is wired, then the inputs, then the parameters that are given.
    pub inputs: Vec<InputPin<'a>>,
}

pub struct InputPin<'a> {
    pub name: Name,
    pub written: Option<&'a Expr>,
    pub is_required: bool,
    pub is_parameter: bool,
}

impl Workspace {
    /// None if there is no such block, or if the call names a pin that it does not have.
    pub fn pins<'a>(&self, file: FileId, call: &'a Call) -> Option<Pins<'a>> {
        let callee = self.callee(file, &call.callee).ok()?;
        let (wiring, parameters) = match &callee {
            Callee::Primitive(primitive) => (Wiring::as_written(primitive, call).ok()?, &[][..]),
            Callee::Macro(definition) => (Wiring::of_macro(definition, call).ok()?, &definition.block.parameters[..]),
            Callee::Network(network) => (Wiring::of_network(network, call).ok()?, &[][..]),
        };
        let pin = |name, written| InputPin { name, written, is_required: false, is_parameter: false };
        let enable = wiring.enable.map(|enable| pin(Name::new("EN"), Some(enable)));
        let inputs = callee.inputs(wiring.pins.len()).into_iter().zip(wiring.pins);
        let inputs = inputs.map(|((name, is_required), written)| InputPin { is_required, ..pin(name, written) });
        let parameters = parameters.iter().zip(wiring.parameters).filter(|(_, written)| written.is_some());
        let parameters =
            parameters.map(|(it, written)| InputPin { is_parameter: true, ..pin(it.name().name.clone(), written) });
        Some(Pins { inputs: enable.into_iter().chain(inputs).chain(parameters).collect(), callee })
    }
}

impl<'a> Pins<'a> {
    pub fn input(&self, name: &Name) -> Option<&InputPin<'a>> {
        self.inputs.iter().find(|pin| pin.name == *name)
    }
}

impl Callee {
    pub fn name(&self) -> &Name {
        match self {
            Self::Primitive(primitive) => &primitive.name,
            Self::Macro(definition) => &definition.block.name.name,
            Self::Network(network) => &network.name,
        }
    }

    pub fn is_extensible(&self) -> bool {
        matches!(self, Self::Primitive(primitive) if primitive.more.is_some())
    }

    /// Each input's name, and whether it has to be wired. A block that takes any number is given `count`.
    pub fn inputs(&self, count: usize) -> Vec<(Name, bool)> {
        match self {
            Self::Primitive(primitive) => {
                let input = |position| Some((primitive.pin_name(position), primitive.pin(position)?.default.is_none()));
                (0..count).map_while(input).collect()
            }
            Self::Macro(definition) => definition.block.pins(Role::Input).map(|name| (name.clone(), false)).collect(),
            Self::Network(network) => network.pins(Role::Input).map(|name| (name.clone(), false)).collect(),
        }
    }

    pub fn outputs(&self) -> Vec<Name> {
        match self {
            Self::Primitive(primitive) => primitive.outputs.iter().map(|pin| pin.name.clone()).collect(),
            Self::Macro(definition) => definition.block.pins(Role::Output).cloned().collect(),
            Self::Network(network) => network.pins(Role::Output).cloned().collect(),
        }
    }
}
