//! Calls of functions and function blocks.

use std::rc::Rc;

use super::instances::eno;
use super::paths::Writing;
use super::{Label, Translator};
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::expression::{Expression, parse};
use crate::formats::plcopen::model::{Element, ElementKind, Pin, PouKind, Section};
use crate::formats::plcopen::pous::{Port, Signature};
use crate::formats::plcopen::standard::Function;
use crate::formats::plcopen::term::{Piece, Term};
use crate::value::{Name, Scalar, Type, Value};

/// What a block gave when it ran.
pub struct Outputs {
    pub node: Option<usize>,
    /// The first is a function's result.
    pins: Vec<Output>,
    /// Its ENO.
    pub succeeded: Term,
    /// Whether its EN has a wire.
    pub is_guarded: bool,
    is_function: bool,
}

#[derive(Clone)]
pub struct Output {
    name: Name,
    term: Term,
    /// It reads 0 unless this is TRUE.
    valid: Option<Term>,
    /// The variable that an in-out pin stands for.
    variable: Option<Expression>,
}

/// The wires into a call, by the names that the file gives the pins.
#[derive(Default)]
pub struct Inputs {
    pub wires: Vec<(Name, Option<Term>)>,
    /// For each wire, the variable that it comes from if the pin is an in-out.
    variables: Vec<Option<Expression>>,
    pub enable: Option<Term>,
    /// ` every T#1s`
    pub schedule: String,
}

impl Output {
    fn new(name: Name, term: Term) -> Self {
        Self { name, term, valid: None, variable: None }
    }

    pub fn value(self, is_exposed: bool) -> Term {
        match self.valid.filter(|_| is_exposed) {
            Some(valid) => Term::select(valid, Term::default_of(self.term.ty.as_ref()), self.term),
            None => self.term,
        }
    }
}

impl Outputs {
    /// Tools call a function's result OUT, Out1, Out2, nothing, or by the function's name.
    pub fn pin(&self, name: Option<&Name>, block: &Element) -> Outcome<Output> {
        if let Some(name) = name.filter(|name| name.is("ENO")) {
            return Ok(Output::new(name.clone(), self.succeeded.clone()));
        }
        let named = self.pins.iter().find(|pin| Some(&pin.name) == name);
        let found = named.or(self.pins.first().filter(|_| self.is_function || name.is_none()));
        found.cloned().ok_or_else(|| {
            let callee = if let ElementKind::Block { callee, .. } = &block.kind { callee.as_str() } else { "" };
            format!("a wire from the output `{}`, which `{callee}` lacks", name.map_or("", Name::as_str))
        })
    }
}

impl Translator<'_, '_> {
    pub(super) fn call(&mut self, block: &Element) -> Outcome<Outputs> {
        let ElementKind::Block { callee, instance } = &block.kind else { return Err("a call of no block".into()) };
        let function = self.importer.function(callee);
        let signature = if function.is_none() { Some(self.importer.signature(callee)?) } else { None };
        let mut inputs = Inputs::default();
        for pin in &block.inputs {
            self.position = Some(block.position);
            let wire = self.input(pin)?;
            if pin.name.is("EN") {
                inputs.enable = wire.map(|wire| wire.fitted(&Type::BOOL));
                continue;
            }
            let port = signature.as_ref().and_then(|it| Some(&it.ports[it.position(&pin.name)?]));
            let is_in_out = port.is_some_and(|port| port.variable.section == Section::InOut);
            inputs.variables.push(if is_in_out && pin.is_wired() { Some(self.variable_at(pin)?) } else { None });
            inputs.wires.push((pin.name.clone(), wire));
        }
        self.position = Some(block.position);
        match (function, signature) {
            (Some(function), _) => Ok(self.call_standard(callee, function, inputs)),
            (_, Some(signature)) => {
                let instance = self.instance_name(callee, instance.as_ref());
                self.call_block(instance.as_ref(), &signature, inputs)
            }
            _ => Err("a call of no block".into()),
        }
    }

    fn variable_at(&self, pin: &Pin) -> Outcome<Expression> {
        let mut links = &pin.links[..];
        // The wires have been followed already, so they hold no loop.
        while let [link] = links {
            let source = &self.elements[link.source];
            match (&source.kind, self.flow.outputs(link.source)) {
                (ElementKind::Variable(text), _) => return parse(text),
                (ElementKind::Junction, _) => links = &source.inputs[0].links,
                (_, Some(outputs)) if let Some(it) = outputs.pin(link.pin.as_ref(), source)?.variable => return Ok(it),
                _ => break,
            }
        }
        let no_variable = || format!("no variable on the in-out pin `{}`", pin.name.as_str());
        parse(pin.expression.as_ref().ok_or_else(no_variable)?)
    }

    fn call_standard(&mut self, callee: &Name, function: Function, inputs: Inputs) -> Outputs {
        let mut applied = function.apply(inputs.wires, self.importer.dialect);
        let (is_guarded, enable) = (inputs.enable.is_some(), inputs.enable.filter(|enable| !enable.is_true()));
        let (node, term, succeeded) = if callee.is("MOVE") && applied.arguments.len() == 1 {
            (None, applied.arguments.remove(0), enable.clone().unwrap_or_else(|| Term::boolean(true)))
        } else {
            let arguments = applied.arguments.into_iter().map(|it| ("", it)).chain(enable.clone().map(|it| ("EN", it)));
            let call = Term::call(&applied.callee, arguments, applied.ty.clone());
            let node = self.add_node(Label::Stem(callee.as_str().to_lowercase()), Some(call));
            let succeeded = if enable.is_some() || function.can_fail() { eno(node) } else { Term::boolean(true) };
            (Some(node), Term::of(Piece::Node(node), applied.ty), succeeded)
        };
        let valid = enable.map(|_| succeeded.clone());
        let pins = vec![Output { valid, ..Output::new(callee.clone(), term) }];
        Outputs { node, pins, succeeded, is_guarded, is_function: true }
    }

    pub(super) fn call_in_expression(&mut self, callee: &Name, wires: Vec<(Name, Option<Term>)>) -> Outcome<Term> {
        if let Some(function) = self.importer.function(callee) {
            return Ok(function.apply(wires, self.importer.dialect).into_expression());
        }
        let signature = self.importer.signature(callee)?;
        if signature.kind != PouKind::Function || signature.ports.iter().any(|it| it.variable.section == Section::InOut)
        {
            return Err(format!("a call of `{callee}` inside an expression"));
        }
        let outputs = self.call_block(None, &signature, Inputs { wires, ..Inputs::default() })?;
        outputs.pins.into_iter().next().map(|result| result.term).ok_or_else(|| format!("no result from `{callee}`"))
    }

    pub(super) fn call_block(
        &mut self,
        instance: Option<&Name>,
        signature: &Rc<Signature>,
        inputs: Inputs,
    ) -> Outcome<Outputs> {
        let (mut wires, mut variables) = (vec![None; signature.ports.len()], vec![None; signature.ports.len()]);
        let mut given = inputs.variables.into_iter();
        for (position, (name, wire)) in inputs.wires.into_iter().enumerate() {
            let variable = given.next().flatten();
            if wire.is_some() {
                let port = port_for(signature, &name, position)?;
                (wires[port], variables[port]) = (wire, variable);
            }
        }
        let (mut arguments, mut shared) = (Vec::new(), vec![None; signature.ports.len()]);
        for (at, port) in signature.ports.iter().enumerate() {
            shared[at] = port.is_shared().then(|| self.shared_slot(&port.variable)).transpose()?;
            let Some(pin) = &port.input else { continue };
            let wire = match (wires[at].take(), shared[at]) {
                (None, Some(slot)) => Some(self.read_slot(slot)),
                (None, None) => self.unwired(instance, port)?,
                (wire, _) => wire,
            };
            arguments.extend(wire.map(|wire| (pin.as_str(), argument(wire, port))));
        }
        let callee = self.callee(signature, &arguments);
        let (is_guarded, enable) = (inputs.enable.is_some(), inputs.enable.filter(|enable| !enable.is_true()));
        let is_gated = enable.is_some() || !inputs.schedule.is_empty();
        let call = Term::call(&callee, arguments.into_iter().chain(enable.map(|it| ("EN", it))), None);
        let node = self.place_call(instance, signature, call.then(&inputs.schedule))?;

        let is_function = signature.kind == PouKind::Function;
        let succeeded = if is_gated { eno(node) } else { Term::boolean(true) };
        let mut pins = Vec::new();
        let has_one_output = is_function && signature.ports.iter().filter(|port| port.output.is_some()).count() == 1;
        for ((port, variable), shared) in signature.ports.iter().zip(variables).zip(shared) {
            let Some(pin) = port.output.as_ref().or(port.input.as_ref()) else { continue };
            let whole = Term::of(Piece::Node(node), Some(port.declared.ty.clone()));
            let is_whole = has_one_output && port.output.is_some() && port.declared.ty.depth() == 0;
            let term = if is_whole { whole } else { whole.pin(pin, Some(port.declared.ty.clone())) };
            if let Some(slot) = shared.filter(|_| port.output.is_some()) {
                let old = if is_gated { self.read_slot(slot) } else { term.clone() };
                self.write_slot(slot, Term::select(succeeded.clone(), old, term.clone()))?;
            }
            if let Some(variable) = variable.as_ref().filter(|_| port.output.is_some()) {
                self.assign(variable, term.clone(), Writing { storage: None, guard: Some(succeeded.clone()) })?;
            }
            if matches!(port.variable.section, Section::Output | Section::InOut) {
                let valid = (is_function && is_gated).then(|| succeeded.clone());
                pins.push(Output { name: port.variable.name.clone(), term, valid, variable });
            }
        }
        Ok(Outputs { node: Some(node), pins, succeeded, is_guarded, is_function })
    }
}

fn port_for(signature: &Signature, name: &Name, position: usize) -> Outcome<usize> {
    let mut inputs = (0..signature.ports.len()).filter(|at| signature.ports[*at].variable.section == Section::Input);
    let port = if name.is("") { inputs.nth(position) } else { signature.position(name) };
    let is_input = |at: &usize| {
        let port = &signature.ports[*at];
        port.input.is_some() || port.variable.section == Section::InOut
    };
    port.filter(is_input)
        .ok_or_else(|| format!("a wire to the input `{}`, which `{}` lacks", name.as_str(), signature.name))
}

/// A counter takes its type from this wire, so it has to be just the one that the counter has at home.
fn argument(wire: Term, port: &Port) -> Term {
    let ty = &port.declared.ty;
    match (ty.as_scalar().filter(|_| port.is_generic && wire.ty.as_ref() != Some(ty)), wire.number) {
        (Some(scalar), Some(number)) if let Some(bits) = scalar.accept(number) => {
            Term::literal(&Value::scalar(scalar, bits))
        }
        (Some(to), _) => {
            let from = wire.scalar().unwrap_or(Scalar::Lint);
            Term::apply(&format!("{}_TO_{}", from.name(), to.name()), [wire], Some(ty.clone()))
        }
        (None, _) => wire.fitted(ty),
    }
}
