//! A configuration as the diagram that calls its programs.

use super::calls::Inputs;
use super::{Role, Translator};
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::expression::parse;
use crate::formats::plcopen::model::{Edge, Modifiers, ProgramInstance, Schedule, Section, Variable};
use crate::formats::plcopen::pous::Signature;
use crate::formats::plcopen::term::{Piece, Term};
use crate::value::Name;

impl Translator<'_, '_> {
    /// Runs each program, and brings its inputs and outputs out to the panel.
    pub fn configure(mut self, programs: &[&ProgramInstance]) -> Outcome<Signature> {
        for program in programs {
            let (signature, mut inputs) = (self.importer.signature(&program.pou)?, Inputs::default());
            match &program.schedule {
                Schedule::Every(period) if self.role != Role::Main(Some(*period)) => {
                    inputs.schedule = format!(" every {period}");
                }
                Schedule::Every(_) | Schedule::EachScan => {}
                Schedule::Event(trigger) => {
                    let trigger = self.evaluate(&parse(trigger)?)?;
                    let rising = Modifiers { edge: Some(Edge::Rising), ..Modifiers::default() };
                    inputs.enable = Some(self.modified(trigger, rising)?);
                }
                Schedule::Unsupported(what) => return Err(what.clone()),
            }
            let mut outputs = Vec::new();
            for port in signature.ports.iter().filter(|port| !port.is_shared()) {
                let own = &port.variable.name;
                let prefixed = format!("{}_{}", program.name.as_str(), own.as_str());
                let name = if self.names.reserve(own) { own.clone() } else { self.names.claim(&prefixed) };
                let section = if port.output.is_some() { Section::Output } else { Section::Input };
                let is_retained = port.variable.is_retained && port.output.is_none();
                let slot = self.declare(Variable { section, is_retained, ..port.variable.clone() }, Some(name))?;
                match &port.output {
                    Some(pin) => outputs.push((slot, pin, port.declared.ty.clone())),
                    None => inputs.wires.push((own.clone(), Some(self.read_slot(slot)))),
                }
            }
            // Two resources may each have an instance of this name.
            let is_taken = self.instances.contains_key(&program.name);
            let name = if is_taken {
                Name::new(&format!("{}_{}", program.name.as_str(), self.nodes.len()))
            } else {
                program.name.clone()
            };
            self.call_block(Some(&name), &signature, inputs)?;
            for (slot, pin, ty) in outputs {
                self.write_slot(slot, Term::of(Piece::Node(self.instances[&name].node), None).pin(pin, Some(ty)))?;
            }
        }
        self.finish()
    }
}
