//! Calls in Structured Text and IL, with their outputs and in-outs.

use super::PouLowering;
use super::calls::CallInputs;
use super::wiring_state::CallResults;
use crate::iec::lower::functions::{self, Form};
use crate::iec::lower::operand::{Operand, all, negated, select, zero};
use crate::iec::lower::signature::{Port, Signature};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{PouKind, Section, Variable};
use crate::iec::tree::{Argument, Call, Direction, Expression, Path, Step};
use crate::model::network::Term;
use crate::source::Code;
use crate::value::{Name, Type};

impl PouLowering<'_, '_> {
    /// Gives a function's result.
    pub(super) fn call_in_text(&mut self, call: &Call) -> Checked<Option<Operand>> {
        if let Some(choices) = self.instance_choices(&call.callee)? {
            let arguments = &call.arguments;
            return self.for_chosen(choices, |this, it| {
                this.call_in_text(&Call { callee: it.clone(), arguments: arguments.clone() })
            });
        }
        let path = self.with_instance_as_root(&call.callee)?;
        let (name, callee) = (&path.root, self.instance_type(&path.root));
        if !path.steps.is_empty() {
            return Err(Problem::unsupported("a call of a method, or of another POU's action").at(path.span));
        }
        let function = self.lowering.function(name).filter(|_| callee.is_none());
        let results = match function {
            Some(_) if call.arguments.iter().all(|it| it.direction == Direction::In && !it.name.is("EN")) => {
                let wires = self.inputs_of(call, None)?.wires;
                return self.call_in_expression(name, Form::Call, wires).map(Some);
            }
            Some(function) => self.inputs_of(call, None).and_then(|it| self.call_function(name, function, None, it))?,
            None if name.is("TIME") && callee.is_none() && call.arguments.is_empty() => {
                return Ok(Some(Operand::new(Term::call("CLOCK", &Type::BOOL, []), Type::TIME)));
            }
            None => self.call_pou(call, name, callee).map_err(|problem| problem.at(path.span))?,
        };
        for output in call.arguments.iter().filter(|argument| argument.direction != Direction::In) {
            self.hand_over(output, &results)?;
        }
        let result = results.pins.into_iter().next().filter(|first| results.is_function && first.name == *name);
        Ok(result.map(|result| match result.valid {
            Some(valid) => Operand {
                term: select(valid, &result.value.ty, zero(&result.value.ty), result.value.term),
                ..result.value
            },
            None => result.value,
        }))
    }

    /// `callee` is the block that `name` is an instance of.
    fn call_pou(&mut self, call: &Call, name: &Name, callee: Option<Name>) -> Checked<CallResults> {
        if callee.is_none() && !self.lowering.pous.contains_key(name) {
            return Err(self.cannot_call(name));
        }
        let signature = self.lowering.signature(callee.as_ref().unwrap_or(name))?;
        if callee.is_none() && signature.kind == PouKind::FunctionBlock {
            return Err(needs_instance(name));
        }
        // An input of a type that we lack has no pin, so the arguments would go to the wrong ones.
        let declared = self.lowering.pous.get(signature.block.name()).copied().map_or(&[][..], |pou| &pou.variables);
        let is_input = |it: &&Variable| matches!(it.section, Section::Input | Section::InOut) && !it.name.is("EN");
        for input in declared.iter().filter(is_input).filter(|input| signature.port(&input.name).is_none()) {
            let within = format!("the input `{}` of `{}`", input.name, signature.block.name());
            let locals = declared.iter().map(|variable| (variable.name.clone(), variable)).collect();
            self.lowering.types.of(input, &locals).map_err(|problem| problem.within(&within))?;
        }
        let mut inputs = self.inputs_of(call, Some(&signature))?;
        self.check_in_outs(&inputs, &signature)?;
        let instance = (signature.kind != PouKind::Function).then_some(name);
        if instance.is_some() {
            // A function has no state, so what it gives on a way that is not taken is just passed over.
            inputs.enable = Some(all([self.control.is_reached()].into_iter().chain(inputs.enable)));
        }
        let results = self.call_block(instance, &signature, inputs)?;
        if let Some(node) = results.node {
            self.list(call.callee.span, &Term::node(node), true);
        }
        if let Some(node) = results.node.filter(|_| instance.is_some()) {
            self.map_statement(node, results.pins.first().map_or(Term::Open, |pin| pin.value.term.clone()));
        }
        Ok(results)
    }

    /// An in-out is copied in and out, so the callee must have no second way to the same variable.
    fn check_in_outs(&self, inputs: &CallInputs, signature: &Signature) -> Checked<()> {
        let paths = inputs
            .variables
            .iter()
            .flatten()
            .filter_map(|it| if let Expression::Path(path) = it { Some(path) } else { None });
        let paths: Vec<_> = paths.collect();
        for (at, path) in paths.iter().enumerate() {
            let is_local = self.locals.get(&path.root).is_some_and(|local| local.section != Section::Global);
            let is_its_global = !is_local && signature.port(&path.root).is_some_and(Port::is_shared);
            if is_its_global || paths[..at].iter().any(|other| overlap(path, other)) {
                let what = format!("an in-out such as `{}`, which the callee also reaches by another name", path.root);
                return Err(Problem::unsupported(what).at(path.span));
            }
        }
        Ok(())
    }

    fn cannot_call(&mut self, name: &Name) -> Problem {
        match self.storage(name) {
            Err(problem) => problem,
            Ok(Some(_)) => Problem::new(Code::TypeMismatch, format!("`{name}` is a variable, and cannot be called")),
            Ok(None) if self.lowering.standard_block(name).is_some() => needs_instance(name),
            Ok(None) if let Some(problem) = functions::lacking(name) => problem,
            Ok(None) => {
                let known = self.locals.keys().chain(self.lowering.pous.keys()).map(Name::as_str);
                Problem::new(Code::UnknownName, format!("`{name}` is neither an instance nor a function"))
                    .hint("if it is from a library, add that library's POU to the file")
                    .suggest(name.as_str(), known.chain(functions::FUNCTIONS.split(' ')))
            }
        }
    }

    /// A standard function has no signature.
    fn inputs_of(&mut self, call: &Call, signature: Option<&Signature>) -> Checked<CallInputs> {
        let mut inputs = CallInputs::default();
        for Argument { name, value, .. } in call.arguments.iter().filter(|it| it.direction == Direction::In) {
            if !name.is("") && inputs.wires.iter().any(|(earlier, _)| earlier == name) {
                return Err(Problem::new(Code::GivenTwice, format!("`{name}` is given twice")));
            }
            if name.is("EN") {
                inputs.enable = Some(self.condition(value)?);
                continue;
            }
            let position = inputs.wires.len();
            let port = signature.map(|it| self.port_for(it, name, position).map(|at| &it.ports[at])).transpose()?;
            let is_in_out = port.is_some_and(|port| port.variable.section == Section::InOut);
            inputs.variables.push(is_in_out.then(|| value.clone()));
            inputs.wires.push((name.clone(), Some(self.evaluate_for(value, port.map(|port| &port.ty))?)));
        }
        let is_given = |at: usize| {
            inputs.wires.iter().enumerate().any(|(position, (name, _))| {
                signature.is_some_and(|it| self.port_for(it, name, position).is_ok_and(|port| port == at))
            })
        };
        let mut ports = signature.into_iter().flat_map(|signature| signature.ports.iter().enumerate());
        match ports.find(|(at, port)| port.variable.section == Section::InOut && !is_given(*at)) {
            Some((_, port)) => Err(Problem::new(
                Code::UnwiredPin,
                format!("{} needs a variable for the in-out `{}`", self.current_name(), port.variable.name),
            )),
            None => Ok(inputs),
        }
    }

    /// Writes the variable after a `=>`. A function that is disabled leaves it as it is.
    fn hand_over(&mut self, output: &Argument, results: &CallResults) -> Checked<()> {
        let name = &output.name;
        let is_there = name.is("ENO") || results.pins.iter().any(|pin| pin.name == *name) || name.is("OUT");
        let Some(mut pin) = results.pin(Some(name)).filter(|_| is_there) else {
            let unknown = Problem::new(Code::UnknownName, format!("{} has no output `{name}`", self.current_name()));
            return Err(unknown.suggest(name.as_str(), results.pins.iter().map(|pin| pin.name.as_str())));
        };
        if output.direction == Direction::NegatedOut {
            pin.value = Operand::boolean(negated(self.as_boolean(pin.value)));
        }

        self.assign(&output.value, pin.value, None, pin.valid).map(drop)
    }
}

/// Whether one is sure to hold the other.
fn overlap(one: &Path, other: &Path) -> bool {
    let is_same = |steps: (&Step, &Step)| match steps {
        (Step::Field(one), Step::Field(other)) => one == other,
        (Step::Index(Expression::Number(one)), Step::Index(Expression::Number(other))) => one == other,
        _ => false,
    };
    one.root == other.root && one.steps.iter().zip(&other.steps).all(is_same)
}

fn needs_instance(block: &Name) -> Problem {
    Problem::new(Code::TypeMismatch, format!("{block} is a function block, and only an instance of it can be called"))
        .hint(format!("declare one, as in `VAR one : {block}; END_VAR`, and call that"))
}
