//! Instances of function blocks, whose pins can be read and assigned apart from their call.

use std::rc::Rc;

use super::slots::Storage;
use super::{Label, PouLowering, Usage};
use crate::iec::lower::blocks;
use crate::iec::lower::operand::{Operand, initial_of, select};
use crate::iec::lower::signature::{Port, Signature, standard_pin};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, Initial, PouKind, Section, TypeRef, Variable};
use crate::iec::tree::{Expression, Path};
use crate::model::network::{BlockCall, NodeKind, Term};
use crate::source::Code;
use crate::value::{Name, Scalar, Type, Value};

pub struct BlockInstance {
    /// The node of its first call, which is there before that call is made.
    pub node: usize,
    /// Those of the calls so far. Each starts from the state that the one before has left.
    pub calls: Vec<usize>,
    pub signature: Rc<Signature>,
}

impl<'t> PouLowering<'t, '_> {
    pub(super) fn place_call(
        &mut self,
        instance: Option<&Name>,
        signature: &Rc<Signature>,
        call: BlockCall,
    ) -> Checked<usize> {
        let Some(name) = instance else {
            let label = Label::Stem(signature.block.name().as_str().to_lowercase());
            let node = self.add_node(label, None, Some(NodeKind::Box(call)));
            self.nodes[node].is_reached = Some(self.is_evaluated()).filter(|it| *it != Term::boolean(true));
            return Ok(node);
        };
        self.instance(name, signature)?;
        if let Some(outer) = self.open_loops.len().checked_sub(1) {
            self.enter_loops_with(name, outer);
        }
        let node = self.add_call(name, call, self.open_loops.len());
        self.wiring.note_write(name, self.lowering.rules.rereads_contacts);
        Ok(node)
    }

    /// An input with no wire keeps what was assigned to it, by the caller or by the block, or else its initial value.
    pub(super) fn unwired(
        &mut self,
        instance: Option<&Name>,
        signature: &Rc<Signature>,
        port: &Port,
    ) -> Checked<Option<Operand>> {
        let Some(instance) = instance else { return Ok(None) };
        if let Some(storage) = self.kept_input(instance, port) {
            return Ok(Some(self.load(&storage)));
        }
        let stated = self.stated_type(instance, port)?;
        Ok(match &port.overwritten {
            Some(pin) => {
                let ty = stated.unwrap_or(port.ty.clone());
                Some(self.pin_now(instance, signature, pin, ty)?)
            }
            None => stated.map(|ty| Operand::literal(Value::default_of(&ty))),
        })
    }

    /// The variable of an input, if it has one.
    pub(super) fn kept_input(&self, instance: &Name, port: &Port) -> Option<Storage> {
        self.slots.named.get(&pin_path(instance, &port.variable.name)).cloned()
    }

    /// Keeps what a block has left in one of its inputs, where the caller assigns that input by name.
    pub(super) fn keep_overwritten(&mut self, instance: &Name, port: &Port, value: Term, ran: Term) -> Checked<()> {
        if let Some(storage) = self.kept_input(instance, port) {
            let old = self.load(&storage).term;
            self.store(&storage, select(ran, &port.ty, old, value), true)?;
        }
        Ok(())
    }

    /// The type of a pin with the initial value that the declaration of its instance gives it, if that gives one.
    pub(super) fn stated_type(&mut self, instance: &Name, port: &Port) -> Checked<Option<Type>> {
        let Some(initial) = self.initial_of_pin(instance, &port.variable.name) else { return Ok(None) };
        self.lowering.types.initialised(port.ty.clone(), &initial, &self.locals).map(Some)
    }

    /// A POU has taken over the values for its own outputs and locals, so those that are left have to be for inputs.
    fn check_initial_values(&mut self, declared: &Variable, signature: &Signature) -> Checked<()> {
        let Some(Initial::Struct(members)) = &declared.initial else { return Ok(()) };
        let (instance, pou) = (&declared.name, self.lowering.pous.get(signature.block.name()).copied());
        for (name, _) in members {
            match signature.port(name) {
                Some(port) if port.variable.section == Section::Input => {}
                Some(port) => {
                    if self.stated_type(instance, port)?.is_some_and(|ty| initial_of(&ty).is_some()) {
                        let what = format!("an initial value for the output `{name}` of `{instance}`");
                        return Err(Problem::unsupported(what));
                    }
                }
                None if pou.is_some_and(|pou| pou.variables.iter().any(|variable| variable.name == *name)) => {}
                None => {
                    let message = format!("`{instance}` has an initial value for `{name}`, but no pin of that name");
                    let known = signature.ports.iter().map(|port| port.variable.name.as_str());
                    return Err(Problem::new(Code::UnknownName, message).suggest(name.as_str(), known));
                }
            }
        }
        Ok(())
    }

    /// A box may be drawn as another block than its instance is declared as. The declared one runs, if it has the pins.
    pub(super) fn check_drawn_as(
        &mut self,
        block: &DrawnElement,
        callee: &Name,
        instance: &Name,
        declared: &Name,
    ) -> Checked<()> {
        let standard = |name| self.lowering.standard_block(name).map(|signature| signature.block.name().clone());
        let is_same = match self.lowering.pous.get(declared) {
            Some(pou) => pou.declared_name == *callee,
            None => standard(declared) == standard(callee),
        };
        if is_same {
            return Ok(());
        }
        let message = format!("`{instance}` is declared as {declared}, but drawn as {callee}");
        let signature = self.lowering.signature(declared)?;
        if block.inputs.iter().any(|pin| !pin.name.is("EN") && signature.port(&pin.name).is_none()) {
            return Err(Problem::new(Code::BadDeclaration, message));
        }
        self.report_at(
            self.current,
            Problem::warning(Code::BadDeclaration, message).hint(format!("it runs as {declared}")),
        );
        Ok(())
    }

    /// Where a name is declared. For an external that is its global, and for `timers[1]` the array.
    pub(super) fn declaration(&self, name: &Name) -> Option<&'t Variable> {
        let name = &without_indices(name);
        let local = self.locals.get(name).map(|local| self.global_of(local).unwrap_or(local));
        local.or(self.lowering.types.globals.get(name).copied())
    }

    fn initial_of_pin(&self, instance: &Name, pin: &Name) -> Option<Initial> {
        let Initial::Struct(members) = self.declaration(instance)?.initial.as_ref()? else { return None };
        let is_it = |name: &Name| name == pin || standard_pin(name).as_ref() == Some(pin);
        members.iter().rfind(|(name, _)| is_it(name)).map(|(_, initial)| initial.clone())
    }

    /// What the boxes and coils of a drawn body write, where that may be a pin such as `timer.PT`.
    pub(super) fn drawn_targets(&self) -> Vec<Path> {
        let targets = self.elements.iter().flat_map(|element| {
            let at_pins =
                element.outputs.iter().filter(|_| element.is_block()).flat_map(|pin| pin.expression.as_deref());
            element.target().into_iter().chain(at_pins)
        });
        let parsed = targets.filter(|target| target.contains('.')).filter_map(|target| self.parse(target).ok());
        parsed.filter_map(|target| if let Expression::Path(path) = target { Some(path) } else { None }).collect()
    }

    fn declare_kept_inputs(&mut self, instance: &Name, signature: &Signature) -> Checked<()> {
        let is_input = |port: &&Port| matches!(port.variable.section, Section::Input | Section::InOut);
        let is_retained = self.declaration(instance).is_some_and(|declared| declared.is_retained);
        for (position, port) in signature.ports.iter().filter(is_input).enumerate() {
            let (spellings, own) = (signature.spellings(port), &port.variable);
            if own.section == Section::Input
                && self.instance_uses.needs_variable(&without_indices(instance), &spellings, position)
            {
                let name = self.names.claim(&format!("{}_{}", instance.as_str(), own.name.as_str()));
                let variable =
                    Variable { is_retained, ..Variable::new(name.clone(), Section::Local, own.ty.clone(), own.span) };
                let ty = self.stated_type(instance, port)?.unwrap_or(port.ty.clone());
                let storage = self.declare_port(variable, name, &ty);
                self.slots.named.extend(spellings.iter().map(|pin| (pin_path(instance, pin), storage.clone())));
            }
        }
        Ok(())
    }

    /// So that its inputs have their variables before any is read or assigned.
    pub(super) fn declare_instance_at(&mut self, name: &Name) -> Checked<()> {
        if let Some(callee) = self.instance_type(name) {
            let signature = self.lowering.signature(&callee)?;
            self.instance(name, &signature)?;
        }
        Ok(())
    }

    pub(super) fn is_instance(&mut self, path: &Path) -> bool {
        self.with_instance_as_root(path)
            .is_ok_and(|path| path.steps.is_empty() && self.instance_type(&path.root).is_some())
    }

    /// The function block that a variable is an instance of, if it is one.
    pub(super) fn instance_type(&self, name: &Name) -> Option<Name> {
        let Some(variable) = self.declaration(name) else {
            let is_called = self.instances.contains_key(name) && self.lowering.pous.contains_key(name);
            return is_called.then(|| name.clone());
        };
        self.block_named_by(if name.as_str().contains('[') { element_type(&variable.ty) } else { &variable.ty })
    }

    pub(super) fn block_named_by(&self, ty: &TypeRef) -> Option<Name> {
        let TypeRef::Named(ty) = ty else { return None };
        let is_data = Scalar::named(ty.as_str()).is_some() || self.lowering.project.types.contains_key(ty);
        let is_known = || self.lowering.signatures.contains_key(ty) || self.lowering.standard_block(ty).is_some();
        (self.lowering.pous.contains_key(ty) || (!is_data && is_known())).then(|| ty.clone())
    }

    /// A function has no instance, and a program is its own.
    pub(super) fn instance_name(&self, callee: &Name, written: Option<&Name>) -> Option<Name> {
        match self.lowering.pous.get(callee).map(|pou| pou.kind) {
            Some(PouKind::Program) => Some(written.unwrap_or(callee).clone()),
            Some(PouKind::Function) => None,
            _ => written.filter(|_| self.lowering.function(callee).is_none()).cloned(),
        }
    }

    pub(super) fn instance(&mut self, name: &Name, signature: &Rc<Signature>) -> Checked<usize> {
        if let Some(known) = self.instances.get(name) {
            return Ok(known.node);
        }
        let declared = self.declaration(name);
        let is_global = declared.is_some_and(|it| it.section == Section::Global);
        let is_kept_by_caller = declared.is_some_and(|it| matches!(it.section, Section::InOut | Section::Input));
        if self.usage == Usage::Called
            && (is_kept_by_caller || (is_global && self.lowering.is_shared_instance(&without_indices(name))))
        {
            return Err(Problem::unsupported(format_args!("sharing the instance `{}` between POUs", name.as_str())));
        }
        let is_fresh = |it: &Variable| it.section == Section::Temporary || self.pou.kind == PouKind::Function;
        if self.pou.text().is_some() && declared.is_some_and(is_fresh) {
            return Err(Problem::unsupported(format_args!(
                "an instance such as `{name}` in a function or in VAR_TEMP"
            )));
        }
        if ["CTU", "CTD", "CTUD", "F_TRIG"]
            .iter()
            .any(|block| blocks::stem_of(signature.block.name()) == *block || signature.block.name().is(block))
            && signature.network().is_none()
        {
            self.warn_of_codesys(self.instance_type(name).unwrap_or(name.clone()));
        }
        let index = name.as_str().split_once('[').map_or("", |(_, index)| index);
        if index.contains(char::is_alphabetic) {
            return Err(Problem::unsupported(format_args!("choosing the instance `{}` by a variable", name.as_str())));
        }
        if let Some(declared) = declared {
            let checked = self.check_initial_values(declared, signature);
            self.or_report(checked.map_err(|problem| problem.at(declared.span)));
        }
        let is_own = self.locals.contains_key(name) && signature.kind != PouKind::Program;
        let label = Label::Named(if is_own { name.clone() } else { self.names.claim(name.as_str()) });
        let node = self.add_node(label, None, None);
        (self.nodes[node].is_instance, self.nodes[node].in_loop) = (true, None);
        self.nodes[node].doc = declared.map(|variable| variable.doc.clone()).unwrap_or_default();
        self.nodes[node].is_retained = declared.is_some_and(|variable| variable.is_retained);
        self.instances.insert(name.clone(), BlockInstance { node, calls: Vec::new(), signature: signature.clone() });
        self.declare_kept_inputs(name, signature)?;
        Ok(node)
    }

    /// A pin of an instance, as it is at this point of the scan.
    pub(super) fn read_pin(&mut self, instance: &Name, callee: &Name, pin: &Name) -> Checked<Operand> {
        let signature = self.lowering.signature(callee)?;
        let (own, ty) = match signature.port(pin).and_then(|port| Some((port.last_pin()?, port))) {
            Some((pin, port)) => (pin, self.stated_type(instance, port)?.unwrap_or(port.ty.clone())),
            None if pin.is("ENO") => (pin, Type::BOOL),
            None => {
                let message = format!("`{}` has no pin `{}`", instance.as_str(), pin.as_str());
                let known = signature.ports.iter().map(|port| port.variable.name.as_str());
                return Err(Problem::new(Code::UnknownName, message).suggest(pin.as_str(), known));
            }
        };
        let value = self.pin_now(instance, &signature, own, ty)?;
        self.wiring.note_read(instance);
        self.note_use(
            pin_path(instance, pin),
            false,
            Operand::pin(self.instances[instance].node, own, Type::BOOL).term,
        );
        Ok(value)
    }

    /// A call that is not made passes its state on unchanged, so the latest one counts, whichever way it is on.
    fn pin_now(&mut self, instance: &Name, signature: &Rc<Signature>, pin: &Name, ty: Type) -> Checked<Operand> {
        let first = self.instance(instance, signature)?;
        if !self.open_loops.is_empty() && self.instance_uses.may_repeat(&without_indices(instance)) {
            self.enter_loops_with(instance, self.open_loops.len());
        }
        Ok(match self.instances[instance].calls.last() {
            Some(latest) => Operand::pin(*latest, pin, ty),
            None => Operand::pin(first, pin, ty).previous(),
        })
    }
}

pub fn element_type(ty: &TypeRef) -> &TypeRef {
    if let TypeRef::Array(_, element) = ty { element } else { ty }
}

fn without_indices(name: &Name) -> Name {
    name.as_str().split_once('[').map_or_else(|| name.clone(), |(array, _)| Name::new(array))
}

pub fn pin_path(instance: &Name, pin: &Name) -> Name {
    Name::new(&format!("{}.{}", instance.as_str(), pin.as_str()))
}
