//! The boxes that can be put into a rung, and how each is wired at first.

use crate::editing::Draft;
use crate::fbd::Callee;
use crate::formats::reference::Entry;
use crate::iec::{STANDARD_BLOCKS, STANDARD_FUNCTIONS};
use crate::model::Role;
use crate::model::network::{Modifiers, PinWire, RungBox, RungPin};
use crate::primitives::{self, PinType, Primitive};
use crate::source::FileId;
use crate::value::Name;

#[derive(Clone, Debug, PartialEq)]
pub struct BoxOffer {
    pub name: Name,
    pub help: String,
    pub has_instance: bool,
    /// Each pin with its type, which is empty where that depends on the wires.
    inputs: Vec<(Name, String)>,
    outputs: Vec<(Name, String)>,
}

/// The standard's blocks and functions, and then the macros of the main file but `except`.
pub fn box_offers(draft: &Draft, except: &Name) -> Vec<BoxOffer> {
    let names = STANDARD_BLOCKS.split_whitespace().chain(STANDARD_FUNCTIONS.split_whitespace());
    let mut offers: Vec<_> =
        names.filter_map(|name| primitives::named(&Name::new(name))).map(BoxOffer::of_primitive).collect();
    let Some(workspace) = &draft.workspace else { return offers };
    for block in
        workspace.tree(FileId::MAIN).blocks.iter().filter(|block| !block.is_diagram && block.name.name != *except)
    {
        let (name, entry) = (block.name.name.clone(), Entry::of_macro(block, &workspace.sources, ""));
        let [inputs, outputs] = [(Role::Input, "in"), (Role::Output, "out")].map(|(role, kind)| {
            match workspace.callee_named(FileId::MAIN, &name) {
                Some(Callee::Network(network)) => {
                    let pins = network.nodes.iter().filter(|node| node.role == role);
                    pins.map(|pin| (pin.name.clone(), pin.ty.as_ref().map(ToString::to_string).unwrap_or_default()))
                        .collect()
                }
                _ => entry
                    .pins
                    .iter()
                    .filter(|pin| pin.kind == kind)
                    .map(|pin| (Name::new(&pin.name), pin.ty.clone()))
                    .collect(),
            }
        });
        offers.push(BoxOffer { name, help: entry.help, has_instance: true, inputs, outputs });
    }
    offers
}

impl BoxOffer {
    fn of_primitive(block: &Primitive) -> Self {
        let ty = |ty: Option<PinType>| {
            if let Some(PinType::Is(scalar)) = ty { scalar.name().to_owned() } else { String::new() }
        };
        let count = if block.more.is_some() { block.inputs.len().max(2) } else { block.inputs.len() };
        Self {
            name: block.name.clone(),
            help: block.help.clone(),
            has_instance: block.has_state,
            inputs: (0..count).map(|at| (block.pin_name(at), ty(block.pin(at).map(|pin| pin.ty)))).collect(),
            outputs: block.outputs.iter().map(|pin| (pin.name.clone(), ty(Some(pin.ty)))).collect(),
        }
    }

    /// None where it depends on the wires.
    pub fn type_of(&self, pin: &Name) -> Option<&str> {
        self.inputs
            .iter()
            .chain(&self.outputs)
            .find(|(name, ty)| name == pin && !ty.is_empty())
            .map(|(_, ty)| ty.as_str())
    }

    /// The power runs through the first BOOL pins of a block, and through EN and ENO of a function or of a block that has none.
    pub(super) fn wired(&self, instance: Option<Name>) -> RungBox {
        let side = |pins: &[(Name, String)], enable: &str, takes_power: bool| {
            let power = pins.iter().position(|(_, ty)| ty == "BOOL").filter(|_| takes_power);
            let pin = |name: &Name, wire| RungPin { name: name.clone(), modifiers: Modifiers::default(), wire };
            let own = pins.iter().enumerate().map(|(at, (name, _))| match name.as_str() {
                _ if Some(at) == power => pin(name, PinWire::Power),
                "PT" => pin(name, PinWire::Text("T#1s".to_owned())),
                "PV" => pin(name, PinWire::Text("10".to_owned())),
                _ => pin(name, PinWire::Open),
            });
            power.is_none().then(|| pin(&Name::new(enable), PinWire::Power)).into_iter().chain(own).collect()
        };
        let (inputs, outputs) = (side(&self.inputs, "EN", self.has_instance), side(&self.outputs, "ENO", true));
        RungBox { callee: self.name.clone(), instance, inputs, outputs, statements: None, runs_last: false }
    }
}
