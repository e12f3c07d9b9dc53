//! Calls of functions, function blocks and programs.

use std::rc::Rc;

use super::paths::Writing;
use super::{Label, Role, Translator};
use crate::compile::library::Dialect;
use crate::exchange::plcopen::Outcome;
use crate::exchange::plcopen::expression::{Expression, Path, Step, parse};
use crate::exchange::plcopen::model::{
    Edge, Element, ElementKind, Initial, Modifiers, Pin, PouKind, ProgramInstance, Schedule, Section, TypeRef, Variable,
};
use crate::exchange::plcopen::pous::{Port, Signature};
use crate::exchange::plcopen::standard::{self, Function};
use crate::exchange::plcopen::term::{Piece, Term, spelled};
use crate::value::{Name, Number, Type, Value};

pub struct Instance {
    pub node: usize,
    pub signature: Rc<Signature>,
}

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
struct Inputs {
    wires: Vec<(Name, Option<Term>)>,
    /// For each wire, the variable that it comes from if the pin is an in-out.
    variables: Vec<Option<Expression>>,
    enable: Option<Term>,
    /// ` every T#1s`
    schedule: String,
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

    fn call_block(&mut self, instance: Option<&Name>, signature: &Rc<Signature>, inputs: Inputs) -> Outcome<Outputs> {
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

    /// OpenPLC's timers are the built-in ones as long as their preset is fixed and above 0.
    fn callee(&mut self, signature: &Signature, arguments: &[(&str, Term)]) -> String {
        let wire = |name: &str| arguments.iter().find(|(pin, _)| *pin == name).map(|(_, wire)| wire);
        let is_fixed =
            wire("PT").is_some_and(|preset| preset.number > Some(Number::Integer(0))) && wire("IN").is_some();
        match signature.name.as_str().strip_suffix(&format!("_{}", Dialect::Openplc)) {
            Some(timer) if signature.is_variant && is_fixed => timer.to_owned(),
            _ => {
                self.importer.uses_variants |= signature.is_variant;
                spelled(&signature.name)
            }
        }
    }

    fn place_call(&mut self, instance: Option<&Name>, signature: &Rc<Signature>, call: Term) -> Outcome<usize> {
        let Some(name) = instance else {
            return Ok(self.add_node(Label::Stem(signature.name.as_str().to_lowercase()), Some(call)));
        };
        let node = self.instance(name, signature)?;
        if self.nodes[node].value.replace(call).is_some() {
            return Err(format!("more than one call of the instance `{}`", name.as_str()));
        }
        self.nodes[node].position = self.position;
        self.flow.note_write(name);
        Ok(node)
    }

    /// An input with no wire keeps what was assigned to it, or else its initial value.
    fn unwired(&mut self, instance: Option<&Name>, port: &Port) -> Outcome<Option<Term>> {
        let Some(instance) = instance else { return Ok(required(port)) };
        if let Some(slot) = self.slots.named.get(&pin_path(instance, &port.variable.name)) {
            return Ok(Some(self.read_slot(*slot)));
        }
        let Some(initial) = self.initial_of_pin(instance, &port.variable.name) else { return Ok(required(port)) };
        let leaves = self.importer.types.leaves(&initial, &port.declared.ty, &self.locals)?;
        Ok(Some(Term::literal(&Value { ty: port.declared.ty.clone(), leaves })))
    }

    fn initial_of_pin(&self, instance: &Name, pin: &Name) -> Option<Initial> {
        let Initial::Struct(members) = self.locals.get(instance)?.initial.as_ref()? else { return None };
        let is_it = |name: &Name| name == pin || standard::standard_pin(name).as_ref() == Some(pin);
        members.iter().find(|(name, _)| is_it(name)).map(|(_, initial)| initial.clone())
    }

    /// Makes a variable of each input that a box assigns, as in `timer.PT`.
    pub(super) fn declare_assigned_pins(&mut self) -> Outcome<()> {
        for element in self.elements.iter().filter(|element| element.is_sink()) {
            let (ElementKind::Variable(text) | ElementKind::Coil(text)) = &element.kind else { continue };
            let Some(Ok(Expression::Path(Path { root, steps }))) = text.contains('.').then(|| parse(text)) else {
                continue;
            };
            let (Some(callee), Some(Step::Field(pin))) = (self.instance_type(&root), steps.first()) else { continue };
            let signature = self.importer.signature(&callee)?;
            let port = signature.position(pin).map(|at| &signature.ports[at].variable);
            let port = port.filter(|port| port.section == Section::Input);
            let port = port.ok_or_else(|| format!("a write to `{root}.{pin}`, which is not an input"))?;
            if !self.slots.named.contains_key(&pin_path(&root, pin)) {
                let name = Name::new(&format!("{}_{}", root.as_str(), pin.as_str()));
                let initial = self.initial_of_pin(&root, &port.name).or_else(|| port.initial.clone());
                let slot =
                    self.declare(Variable { initial, ..Variable::new(name, Section::Local, port.ty.clone()) }, None)?;
                self.slots.named.extend([pin, &port.name].map(|pin| (pin_path(&root, pin), slot)));
            }
        }
        Ok(())
    }

    /// The function block that a variable is an instance of, if it is one.
    pub(super) fn instance_type(&self, name: &Name) -> Option<Name> {
        let Some(variable) = self.locals.get(name).or(self.importer.types.globals.get(name)) else {
            let is_called = self.instances.contains_key(name) && self.importer.pous.contains_key(name);
            return is_called.then(|| name.clone());
        };
        let TypeRef::Named(ty) = &variable.ty else { return None };
        let is_block = self.importer.pous.contains_key(ty)
            || (crate::value::Scalar::named(ty.as_str()).is_none()
                && !self.importer.project.types.contains_key(ty)
                && standard::function_block(ty.as_str(), self.importer.dialect).is_some());
        is_block.then(|| ty.clone())
    }

    /// A function has no instance, and a program is its own.
    pub(super) fn instance_name(&self, callee: &Name, written: Option<&Name>) -> Option<Name> {
        match self.importer.pous.get(callee).map(|pou| pou.kind) {
            Some(PouKind::Program) => Some(written.unwrap_or(callee).clone()),
            Some(PouKind::Function) => None,
            _ => written.filter(|_| self.importer.function(callee).is_none()).cloned(),
        }
    }

    fn instance(&mut self, name: &Name, signature: &Rc<Signature>) -> Outcome<usize> {
        if let Some(known) = self.instances.get(name) {
            return Ok(known.node);
        }
        let declared = self.locals.get(name).or(self.importer.types.globals.get(name)).copied();
        let is_lent =
            declared.is_some_and(|it| matches!(it.section, Section::Global | Section::InOut | Section::Input));
        if is_lent && self.role == Role::Called {
            return Err(format!("the instance `{}`, which it shares with other POUs", name.as_str()));
        }
        let index = name.as_str().split_once('[').map_or("", |(_, index)| index);
        if index.contains(char::is_alphabetic) {
            return Err(format!("the instance `{}`, which is chosen by a variable", name.as_str()));
        }
        let is_own = self.locals.get(name).is_some_and(|_| signature.kind != PouKind::Program);
        let label = if is_own { name.clone() } else { self.names.claim(name.as_str()) };
        let node = self.add_node(Label::Instance(label), None);
        self.nodes[node].doc = declared.map(|variable| format!("{}\n", variable.doc)).unwrap_or_default();
        self.instances.insert(name.clone(), Instance { node, signature: signature.clone() });
        Ok(node)
    }

    /// A pin of an instance, as it is at this point of the scan.
    pub(super) fn read_pin(&mut self, instance: &Name, callee: &Name, pin: &Name) -> Outcome<Term> {
        let signature = self.importer.signature(callee)?;
        let node = self.instance(instance, &signature)?;
        let (term, initial) = match signature.position(pin).map(|at| &signature.ports[at]) {
            Some(port @ (Port { output: Some(pin), .. } | Port { input: Some(pin), .. })) => {
                (Term::of(Piece::Node(node), None).pin(pin, Some(port.declared.ty.clone())), port.declared.initial())
            }
            _ if pin.is("ENO") => (eno(node), None),
            _ => return Err(format!("`{}.{pin}`, which is not a pin of `{callee}`", instance.as_str())),
        };
        self.flow.note_read(instance);
        Ok(if self.nodes[node].value.is_some() { term } else { term.previous(initial.as_ref()) })
    }

    /// An instance that is read but never called.
    pub(super) fn idle_call(&mut self, signature: &Signature) -> Term {
        let wires = signature.ports.iter().filter_map(|port| Some((port.input.as_deref()?, required(port)?)));
        let arguments: Vec<_> = wires.chain([("EN", Term::boolean(false))]).collect();
        Term::call(&self.callee(signature, &arguments), arguments, None)
    }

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
            let from = wire.scalar().unwrap_or(crate::value::Scalar::Lint);
            Term::apply(&format!("{}_TO_{}", from.name(), to.name()), [wire], Some(ty.clone()))
        }
        (None, _) => wire.fitted(ty),
    }
}

fn required(port: &Port) -> Option<Term> {
    port.is_required.then(|| Term::default_of(Some(&port.declared.ty)))
}

fn eno(node: usize) -> Term {
    Term::of(Piece::Node(node), None).pin("ENO", Some(Type::BOOL))
}

fn pin_path(instance: &Name, pin: &Name) -> Name {
    Name::new(&format!("{}.{}", instance.as_str(), pin.as_str()))
}
