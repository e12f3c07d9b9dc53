//! A configuration as the network that calls its programs.

use super::calls::CallInputs;
use super::{PouLowering, Usage};
use crate::iec::lower::operand::Operand;
use crate::iec::lower::signature::{Port, Signature};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{Edge, Modifiers, ProgramInstance, ProgramWire, Section, Trigger, Variable};
use crate::iec::tree::Expression;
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
        let (mut outputs, wired) = (Vec::new(), self.wire_program(program, &signature, &mut inputs)?);
        let is_wired = |port: &Port| program.wires.iter().any(|wire| wire.pin == port.variable.name);
        for port in signature.ports.iter().filter(|port| !port.is_shared() && !is_wired(port)) {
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
        let results = self.call_block(Some(&name), &signature, inputs)?;
        for (wire, target) in wired {
            if let Some(pin) = results.pin(Some(&wire.pin)) {
                let ran = Some(results.succeeded.clone());
                self.assign(&target, pin.value, None, ran).map_err(|problem| problem.at(wire.span))?;
            }
        }
        let node = results.node.unwrap_or_default();
        for (storage, pin, ty) in outputs {
            self.store(&storage, Operand::pin(node, pin, ty).term, true)?;
        }
        Ok(())
    }

    /// Feeds the inputs that the configuration wires. Gives the outputs that it wires, each with its variable.
    fn wire_program<'p>(
        &mut self,
        program: &'p ProgramInstance,
        signature: &Signature,
        inputs: &mut CallInputs,
    ) -> Checked<Vec<(&'p ProgramWire, Expression)>> {
        let mut outputs = Vec::new();
        for wire in &program.wires {
            let sections: &[_] = if wire.is_output { &[Section::Output] } else { &[Section::Input, Section::InOut] };
            let pins = || signature.ports.iter().filter(|port| sections.contains(&port.variable.section));
            let Some(port) = pins().find(|port| port.variable.name == wire.pin) else {
                let side = if wire.is_output { "output" } else { "input" };
                let unknown =
                    Problem::new(Code::UnknownName, format!("`{}` has no {side} `{}`", program.pou, wire.pin));
                return Err(unknown
                    .suggest(wire.pin.as_str(), pins().map(|it| it.variable.name.as_str()))
                    .at(wire.span));
            };
            let written = self.parse(&wire.text).map_err(|problem| problem.at(wire.span))?;
            if wire.is_output {
                outputs.push((wire, written));
            } else if inputs.wires.iter().any(|(earlier, _)| *earlier == wire.pin) {
                return Err(Problem::new(Code::GivenTwice, format!("`{}` is given twice", wire.pin)).at(wire.span));
            } else {
                let value = self.evaluate_for(&written, Some(&port.ty)).map_err(|problem| problem.at(wire.span))?;
                inputs.variables.push((port.variable.section == Section::InOut).then_some(written));
                inputs.wires.push((wire.pin.clone(), Some(value)));
            }
        }
        Ok(outputs)
    }
}
