//! Instances of function blocks, whose pins can be read and assigned apart from their call.

use std::rc::Rc;

use super::{Label, Role, Translator};
use crate::compile::library::Dialect;
use crate::formats::plcopen::expression::{Expression, Path, Step, parse};
use crate::formats::plcopen::model::{ElementKind, Initial, PouKind, Section, TypeRef, Variable};
use crate::formats::plcopen::pous::{Port, Signature};
use crate::formats::plcopen::term::{Piece, Term, spelled};
use crate::formats::plcopen::{Outcome, standard};
use crate::value::{Name, Number, Scalar, Type, Value};

pub struct Instance {
    pub node: usize,
    pub signature: Rc<Signature>,
}

impl Translator<'_, '_> {
    /// OpenPLC's timers are the built-in ones as long as their preset is fixed and above 0.
    pub(super) fn callee(&mut self, signature: &Signature, arguments: &[(&str, Term)]) -> String {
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

    pub(super) fn place_call(
        &mut self,
        instance: Option<&Name>,
        signature: &Rc<Signature>,
        call: Term,
    ) -> Outcome<usize> {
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
    pub(super) fn unwired(&mut self, instance: Option<&Name>, port: &Port) -> Outcome<Option<Term>> {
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
            || (Scalar::named(ty.as_str()).is_none()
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
}

fn required(port: &Port) -> Option<Term> {
    port.is_required.then(|| Term::default_of(Some(&port.declared.ty)))
}

pub fn eno(node: usize) -> Term {
    Term::of(Piece::Node(node), None).pin("ENO", Some(Type::BOOL))
}

fn pin_path(instance: &Name, pin: &Name) -> Name {
    Name::new(&format!("{}.{}", instance.as_str(), pin.as_str()))
}
