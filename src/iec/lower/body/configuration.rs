//! A configuration as the network that calls its programs.

use super::calls::CallInputs;
use super::{PouLowering, Usage};
use crate::iec::lower::operand::Operand;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{Edge, Modifiers, ProgramInstance, Section, Trigger, Variable};
use crate::model::network::{Network, Term};
use crate::source::Code;
use crate::value::{Name, Scalar, Value};

impl PouLowering<'_, '_> {
    /// Runs each program, and brings its inputs and outputs out to the panel.
    pub fn run_programs(mut self, programs: &[&ProgramInstance]) -> Network {
        for program in programs {
            let ran = self.run_program(program).map_err(|problem| problem.at(program.span));
            self.or_report(ran);
        }
        self.finish().0
    }

    fn run_program(&mut self, program: &ProgramInstance) -> Checked<()> {
        if !self.lowering.pous.contains_key(&program.pou) {
            let message = format!("a task runs the program `{}`, which the file does not hold", program.pou.as_str());
            let missing =
                Problem::new(Code::MissingProgram, message).hint("export it too, or run one POU with --top NAME");
            return Err(missing.suggest(program.pou.as_str(), self.lowering.pous.keys().map(Name::as_str)));
        }
        let (signature, mut inputs) = (self.lowering.signature(&program.pou)?, CallInputs::default());
        match &program.trigger {
            Trigger::Every(period) if self.usage != Usage::Main(Some(*period)) => {
                inputs.every = Some(Term::Literal(Value::scalar(Scalar::Time, period.bits())));
            }
            Trigger::Every(_) | Trigger::EachScan => {}
            Trigger::Event(event) => {
                let event = self.value_of(event);
                inputs.enable =
                    Some(self.modified(event, Modifiers { edge: Some(Edge::Rising), ..Modifiers::default() }).term);
            }
            Trigger::Faulty(problem) => return Err(problem.clone()),
        }
        let mut outputs = Vec::new();
        for port in signature.ports.iter().filter(|port| !port.is_shared()) {
            let own = &port.variable.name;
            let prefixed = format!("{}_{}", program.name.as_str(), own.as_str());
            let name = if self.names.reserve(own) { own.clone() } else { self.names.claim(&prefixed) };
            let section = if port.output.is_some() { Section::Output } else { Section::Input };
            let is_retained = port.variable.is_retained && port.output.is_none();
            let storage = self.declare_port(Variable { section, is_retained, ..port.variable.clone() }, name, &port.ty);
            match &port.output {
                Some(pin) => outputs.push((storage, pin, port.ty.clone())),
                None => inputs.wires.push((own.clone(), Some(self.load(&storage)))),
            }
        }
        // Two resources may each have an instance of this name.
        let name = match self.instances.contains_key(&program.name) {
            true => self.names.numbered(program.name.as_str()),
            false => program.name.clone(),
        };
        let node = self.call_block(Some(&name), &signature, inputs)?.node.unwrap_or_default();
        for (storage, pin, ty) in outputs {
            self.store(&storage, Operand::pin(node, pin, ty).term, true)?;
        }
        Ok(())
    }
}
