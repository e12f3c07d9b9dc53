//! Calls of functions and function blocks.

use std::rc::Rc;
use std::sync::Arc;

use super::wiring_state::{CallResults, ResultPin};
use super::{Label, PouLowering};
use crate::iec::lower::blocks;
use crate::iec::lower::functions::{self, Form, Function, FunctionCall};
use crate::iec::lower::operand::{Operand, all, negated, select, zero};
use crate::iec::lower::signature::{Port, Signature};
use crate::iec::lower::variants::Variant;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{ElementKind, PouKind, Section, Terminal};
use crate::iec::tree::Expression;
use crate::model::network::{BlockCall, BlockRef, Connection, NodeKind, Term};
use crate::source::{Code, Dialect};
use crate::value::{Name, Type};

/// The wires into a call, by the names that the file gives the pins.
#[derive(Default)]
pub struct CallInputs {
    pub wires: Vec<(Name, Option<Operand>)>,
    /// For each wire, the variable that it comes from if the pin is an in-out.
    pub variables: Vec<Option<Expression>>,
    pub enable: Option<Term>,
    pub every: Option<Term>,
}

impl PouLowering<'_, '_> {
    pub(super) fn call(&mut self, at: usize) -> Checked<CallResults> {
        let block = &self.elements[at];
        let ElementKind::Block { callee, instance } = &block.kind else { return Ok(CallResults::faulty()) };
        self.current = Some(at);
        if let Some(ran) = self.run_inline(at, callee) {
            return ran;
        }
        let (function, instance) = (self.lowering.function(callee), self.instance_name(callee, instance.as_ref()));
        // The declaration counts, since it may have given the instance a POU of its own.
        let declared = instance.as_ref().and_then(|instance| self.instance_type(instance));
        if let (Some(instance), Some(declared)) = (&instance, &declared) {
            self.check_drawn_as(block, callee, instance, declared)?;
        }
        let signature =
            function.is_none().then(|| self.lowering.signature(declared.as_ref().unwrap_or(callee))).transpose()?;
        let mut inputs = CallInputs::default();
        for pin in &block.inputs {
            let wire = self.input(pin)?;
            if pin.name.is("EN") {
                inputs.enable = wire.map(|wire| self.as_boolean(wire));
                continue;
            }
            if wire.is_none() && function.is_some() && !pin.is_loose {
                self.warn_of_open_pin(&pin.name);
            }
            let port = signature.as_ref().and_then(|signature| signature.port(&pin.name));
            let is_in_out = port.is_some_and(|port| port.variable.section == Section::InOut) && wire.is_some();
            inputs.variables.push(is_in_out.then(|| self.variable_at(pin)).transpose()?);
            inputs.wires.push((pin.name.clone(), wire));
        }
        let bypassed =
            (!block.bypasses.is_empty()).then(|| self.power_at(&block.bypasses)).map(|power| self.as_boolean(power));
        if let Some(bypassed) = bypassed {
            inputs.enable = Some(all(inputs.enable.into_iter().chain([negated(bypassed)])));
        }
        if instance.is_some() && self.control.is_reached() != Term::boolean(true) {
            inputs.enable = Some(all([self.control.is_reached()].into_iter().chain(inputs.enable)));
        }
        match (function, signature) {
            (_, Some(signature)) => self.call_block(instance.as_ref(), &signature, inputs),
            (Some(function), _) => {
                let wanted = self.only_target(at);
                self.call_function(callee, function, wanted, inputs)
            }
            _ => Ok(CallResults::faulty()),
        }
    }

    fn warn_of_open_pin(&mut self, pin: &Name) {
        let message = format!("the input {} of {} has no wire", pin.as_str(), self.current_name());
        self.report_at(self.current, Problem::warning(Code::LooseWire, message));
    }

    fn variable_at(&self, pin: &Terminal) -> Checked<Expression> {
        let mut sources = &pin.sources[..];
        for _ in 0..self.elements.len() {
            let [source] = sources else { break };
            let (element, results) = (&self.elements[source.element], &self.wiring.elements[source.element].results);
            match (&element.kind, results.as_ref().and_then(|results| results.pin(source.pin.as_ref())?.variable)) {
                (ElementKind::Variable(text), _) => return self.parse(text),
                (ElementKind::Junction(_), _) => sources = &element.inputs[0].sources,
                (_, Some(variable)) => return Ok(variable),
                _ => break,
            }
        }
        let message = || format!("the in-out pin {} of {} needs a variable", pin.name.as_str(), self.current_name());
        self.parse(pin.expression.as_ref().ok_or_else(|| Problem::new(Code::TypeMismatch, message()))?)
    }

    /// `wanted` is the type of the one variable that the result goes to.
    pub(super) fn call_function(
        &mut self,
        callee: &Name,
        function: Function,
        wanted: Option<Type>,
        inputs: CallInputs,
    ) -> Checked<CallResults> {
        let who = self.current_name();
        let call = FunctionCall { rules: self.lowering.rules, form: Form::Box, who: &who, wanted: wanted.as_ref() };
        let is_move = matches!(function, Function::BuiltIn(primitive) if primitive.name.is("MOVE"));
        let mut value = self.apply(&call, function, inputs.wires)?;
        let (is_guarded, enable) = (inputs.enable.is_some(), inputs.enable.filter(|it| *it != Term::boolean(true)));
        let (mut node, mut succeeded) = (None, enable.clone().unwrap_or(Term::boolean(true)));
        if !is_move && !value.is_faulty() {
            let (mut kind, condition) = self.function_node(value.term, Form::Box);
            let mut can_fail = false;
            if let NodeKind::Box(call) = &mut kind {
                call.inputs.splice(0..0, enable.clone().map(|enable| Connection::new(Name::new("EN"), Some(enable))));
                can_fail =
                    enable.is_some() || matches!(&call.block, BlockRef::Primitive(it, _) if it.success.is_some());
            }
            let own = self.add_node(Label::Stem(callee.as_str().to_lowercase()), Some(value.ty.clone()), Some(kind));
            let ran = if can_fail { eno(own) } else { succeeded };
            (node, succeeded, value.term) = (Some(own), all([ran].into_iter().chain(condition)), Term::node(own));
        }
        let value = Operand { text: if is_move { value.text.clone() } else { None }, ..value };
        let pins =
            vec![ResultPin { valid: enable.map(|_| succeeded.clone()), ..ResultPin::new(callee.clone(), value) }];
        Ok(CallResults { node, pins, succeeded, is_guarded, is_function: true })
    }

    fn apply(
        &mut self,
        call: &FunctionCall,
        function: Function,
        wires: Vec<(Name, Option<Operand>)>,
    ) -> Checked<Operand> {
        if let Some(guess) = call.guess_of_version(function, &wires) {
            self.warn_of_dialect(|| guess);
        }
        if let Some(guess) = call.guess_of_tool(function, &wires) {
            self.warn_of_tool(guess);
        }
        call.apply(function, wires)
    }

    /// The box for a call of a standard function, and what else its ENO depends on.
    fn function_node(&mut self, term: Term, form: Form) -> (NodeKind, Option<Term>) {
        let rules = self.lowering.rules;
        let Term::Apply(call) = &term else { return (NodeKind::Wire(term), None) };
        if Variant::differs(call, form, [rules, Dialect::Codesys.rules()]) {
            self.warn_of_codesys(&call.block.name);
        }
        let Some(mut variant) = Variant::of(call, form, rules) else { return (NodeKind::of_term(term), None) };
        let (name, succeeds) = (variant.name(call, rules), variant.succeeds.take());
        let network =
            self.lowering.variants.entry(name.clone()).or_insert_with(|| Arc::new(variant.into_network(name, call)));
        (
            NodeKind::Box(BlockCall { block: BlockRef::Network(network.clone()), ..BlockCall::of((**call).clone()) }),
            succeeds,
        )
    }

    /// The type of the variable that a block's result goes to, if it goes nowhere else.
    fn only_target(&mut self, block: usize) -> Option<Type> {
        let readers =
            self.wiring.elements[block].readers.iter().filter(|it| !it.pin.as_ref().is_some_and(|pin| pin.is("ENO")));
        let mut targets = readers.map(|reader| self.elements[reader.element].target());
        let written =
            self.elements[block].outputs.iter().filter(|pin| !pin.name.is("ENO")).flat_map(|pin| &pin.expression);
        let mut targets = targets.by_ref().chain(written.map(|text| Some(text.as_str())));
        let target = targets.next()?.filter(|_| targets.next().is_none())?;
        self.type_written(target)
    }

    pub(super) fn call_in_expression(
        &mut self,
        callee: &Name,
        form: Form,
        wires: Vec<(Name, Option<Operand>)>,
    ) -> Checked<Operand> {
        let function =
            if form == Form::Operator { functions::named(callee.as_str()) } else { self.lowering.function(callee) };
        let function = function.ok_or_else(|| Problem::new(Code::UnknownName, format!("`{callee}` is no function")))?;
        let who = format!("{callee} in {}", self.current_name());
        let value =
            self.apply(&FunctionCall { rules: self.lowering.rules, form, who: &who, wanted: None }, function, wires)?;
        Ok(match self.function_node(value.term.clone(), form) {
            (NodeKind::Box(call), _) if matches!(call.block, BlockRef::Network(_)) => {
                let label = Label::Stem(call.block.name().as_str().to_lowercase());
                let node = self.add_node(label, Some(value.ty.clone()), Some(NodeKind::Box(call)));
                Operand { term: Term::node(node), ..value }
            }
            _ => value,
        })
    }

    pub(super) fn call_block(
        &mut self,
        instance: Option<&Name>,
        signature: &Rc<Signature>,
        inputs: CallInputs,
    ) -> Checked<CallResults> {
        if let Some(instance) = instance {
            self.instance(instance, signature)?;
        }
        let (mut wires, mut variables) = (vec![None; signature.ports.len()], vec![None; signature.ports.len()]);
        let mut given = inputs.variables.into_iter();
        for (position, (name, wire)) in inputs.wires.into_iter().enumerate() {
            let variable = given.next().flatten();
            if wire.is_some() {
                let port = self.port_for(signature, &name, position)?;
                (wires[port], variables[port]) = (wire, variable);
            }
        }
        let (is_guarded, enable) = (inputs.enable.is_some(), inputs.enable.filter(|it| *it != Term::boolean(true)));
        let is_gated = enable.is_some() || inputs.every.is_some();
        let mut connections: Vec<_> = enable.map(|it| Connection::new(Name::new("EN"), Some(it))).into_iter().collect();
        let mut shared = vec![None; signature.ports.len()];
        for (at, port) in signature.ports.iter().enumerate() {
            shared[at] = port.is_shared().then(|| self.shared_storage(&port.variable)).transpose()?;
            let Some(pin) = &port.input else { continue };
            let is_given = wires[at].is_some();
            let wire = match (wires[at].take(), &shared[at]) {
                (None, Some(storage)) => Some(self.load(storage)),
                (None, None) => self.unwired(instance, signature, port)?,
                (wire, _) => wire,
            };
            let mut term = self.argument(signature, at, wire);
            let kept = instance.filter(|_| is_given).and_then(|instance| self.kept_input(instance, port));
            if let Some((storage, given)) = kept.zip(term.clone()) {
                term = Some(Term::node(self.store(&storage, given, false)?));
            }
            connections.push(Connection::new(pin.clone(), term));
        }
        let block = blocks::for_call(&signature.block, &connections);
        if let Some(timer) = blocks::timer_of_dialect(&block) {
            self.warn_of_codesys(format_args!("{timer} with a PT that is 0 or changes"));
        }
        let call = BlockCall { block, inputs: connections, outputs: signature.outputs(), every: inputs.every };
        let is_function = signature.kind == PouKind::Function;
        let has_one_output = is_function && call.outputs.len() == 1;
        let node = self.place_call(instance, signature, call)?;

        let (succeeded, mut pins) = (if is_gated { eno(node) } else { Term::boolean(true) }, Vec::new());
        for ((port, variable), shared) in signature.ports.iter().zip(variables).zip(shared) {
            let Some(pin) = port.last_pin() else { continue };
            let mut value = Operand::pin(node, pin, port.ty.clone());
            value.text = instance.map(|instance| format!("{}.{}", instance.as_str(), port.variable.name.as_str()));
            if has_one_output && port.output.is_some() && port.ty.depth() == 0 {
                value.term = Term::node(node);
            }
            if let Some(storage) = shared.filter(|_| port.output.is_some()) {
                let old = if is_gated { self.load(&storage).term } else { Term::Open };
                self.store(&storage, select(succeeded.clone(), &port.ty, old, value.term.clone()), true)?;
            }
            if let Some(instance) = instance.filter(|_| port.overwritten.is_some()) {
                self.keep_overwritten(instance, port, value.term.clone(), succeeded.clone())?;
            }
            if let Some(variable) = variable.as_ref().filter(|_| port.output.is_some()) {
                self.assign(variable, value.clone(), None, Some(succeeded.clone()))?;
            }
            if matches!(port.variable.section, Section::Output | Section::InOut) {
                let valid = (is_function && is_gated).then(|| succeeded.clone());
                pins.push(ResultPin { name: port.variable.name.clone(), value, valid, variable });
            }
        }
        Ok(CallResults { node: Some(node), pins, succeeded, is_guarded, is_function })
    }

    /// What goes on the pin of a port. A standard block that lacks what it cannot do without gets a warning.
    fn argument(&mut self, signature: &Signature, at: usize, wire: Option<Operand>) -> Option<Term> {
        let Port { variable, ty, .. } = &signature.ports[at];
        let Some(wire) = wire else {
            let is_loose =
                |at: usize| self.elements[at].inputs.iter().any(|pin| pin.is_loose && pin.name == variable.name);
            match &signature.block {
                BlockRef::Network(_) => return None,
                _ if variable.name.is("PT") => {
                    let warning = Problem::warning(
                        Code::NoPreset,
                        format!("{} has no PT, so its time is 0", self.current_name()),
                    );
                    self.report_at(self.current, warning.hint("wire a time such as `T#5s` to it"));
                }
                _ if at == 0 && signature.port(&Name::new("QD")).is_none() && !self.current.is_some_and(is_loose) => {
                    self.warn_of_open_pin(&variable.name);
                }
                _ => {}
            }
            return Some(zero(ty));
        };
        let who = || format!("the input {} of {}", variable.name.as_str(), self.current_name());
        let fitted =
            if let BlockRef::Primitive(..) = signature.block { wire.exactly(ty, who) } else { wire.fitted(ty, who) };
        Some(self.or_report(fitted).unwrap_or(Term::Open))
    }

    pub(super) fn port_for(&self, signature: &Signature, name: &Name, position: usize) -> Checked<usize> {
        let is_input = |port: &Port| matches!(port.variable.section, Section::Input | Section::InOut);
        let mut inputs = (0..signature.ports.len()).filter(|at| is_input(&signature.ports[*at]));
        let port = if name.is("") { inputs.nth(position) } else { signature.position(name) };
        port.filter(|at| signature.ports[*at].input.is_some() || is_input(&signature.ports[*at])).ok_or_else(|| {
            let known = signature.ports.iter().filter(|port| is_input(port)).map(|port| port.variable.name.as_str());
            if name.is("") {
                let message = format!("{} takes {} inputs, and is given more", self.current_name(), known.count());
                return Problem::new(Code::ExtraArgument, message);
            }
            Problem::new(Code::UnknownName, format!("{} has no input `{}`", self.current_name(), name.as_str()))
                .suggest(name.as_str(), known)
        })
    }
}

pub fn eno(node: usize) -> Term {
    Operand::pin(node, &Name::new("ENO"), Type::BOOL).term
}
