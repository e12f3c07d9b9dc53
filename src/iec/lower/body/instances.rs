//! Instances of function blocks, whose pins can be read and assigned apart from their call.

use std::rc::Rc;

use super::{Label, PouLowering, Usage};
use crate::iec::expression::{Expression, Path, Step};
use crate::iec::lower::operand::{Operand, initial_of, select, zero};
use crate::iec::lower::signature::{Port, Signature, standard_pin};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, Initial, PouKind, Section, TypeRef, Variable};
use crate::model::network::{BlockCall, Connection, NodeKind, Term};
use crate::source::Code;
use crate::value::{Name, Scalar, Type, Value};

pub struct BlockInstance {
    pub node: usize,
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
            return Ok(self.add_node(label, None, Some(NodeKind::Box(call))));
        };
        let node = self.instance(name, signature)?;
        if self.nodes[node].kind.is_some() {
            let problem = Problem::unsupported(format_args!("a second call of the instance `{}`", name.as_str()));
            return Err(problem.hint("if they are meant to be two, give each a name of its own"));
        }
        (self.nodes[node].kind, self.nodes[node].element) = (Some(NodeKind::Box(call)), self.current);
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
        if let Some(storage) = self.slots.named.get(&pin_path(instance, &port.variable.name)).cloned() {
            return Ok(Some(self.load(&storage)));
        }
        let stated = self.stated_type(instance, port)?;
        Ok(match &port.overwritten {
            Some(pin) => {
                let ty = stated.unwrap_or(port.ty.clone());
                Some(Operand::pin(self.instance(instance, signature)?, pin, ty).previous())
            }
            None => stated.map(|ty| Operand::literal(Value::default_of(&ty))),
        })
    }

    /// Keeps what a block has left in one of its inputs, where the caller assigns that input by name.
    pub(super) fn keep_overwritten(&mut self, instance: &Name, port: &Port, value: Term, ran: Term) -> Checked<()> {
        if let Some(storage) = self.slots.named.get(&pin_path(instance, &port.variable.name)).cloned() {
            let old = self.load(&storage).term;
            self.store(&storage, select(ran, &port.ty, old, value), true)?;
        }
        Ok(())
    }

    /// The type of a pin with the initial value that the declaration of its instance gives it, if that gives one.
    fn stated_type(&mut self, instance: &Name, port: &Port) -> Checked<Option<Type>> {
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

    /// Where a name is declared. For an external, that is its global.
    fn declaration(&self, name: &Name) -> Option<&'t Variable> {
        let local = self.locals.get(name).map(|local| self.global_of(local).unwrap_or(local));
        local.or(self.lowering.types.globals.get(name).copied())
    }

    fn initial_of_pin(&self, instance: &Name, pin: &Name) -> Option<Initial> {
        let Initial::Struct(members) = self.declaration(instance)?.initial.as_ref()? else { return None };
        let is_it = |name: &Name| name == pin || standard_pin(name).as_ref() == Some(pin);
        members.iter().rfind(|(name, _)| is_it(name)).map(|(_, initial)| initial.clone())
    }

    /// Makes a variable of each input that a box assigns, as in `timer.PT`.
    pub(super) fn declare_assigned_pins(&mut self) {
        for (at, element) in self.elements.iter().enumerate() {
            let written =
                element.outputs.iter().filter(|_| element.is_block()).flat_map(|pin| pin.expression.as_deref());
            for target in element.target().into_iter().chain(written).filter(|target| target.contains('.')) {
                let Ok(Expression::Path(Path { root, steps })) = self.parse(target) else { continue };
                if let (Some(callee), Some(Step::Field(pin))) = (self.instance_type(&root), steps.first()) {
                    self.current = Some(at);
                    let declared = self.declare_pin(&root, &callee, pin);
                    self.or_report(declared);
                }
            }
        }
    }

    fn declare_pin(&mut self, instance: &Name, callee: &Name, pin: &Name) -> Checked<()> {
        let signature = self.lowering.signature(callee)?;
        let input = signature.port(pin).map(|port| &port.variable).filter(|port| port.section == Section::Input);
        if let Some(port) = input.filter(|_| !self.slots.named.contains_key(&pin_path(instance, pin))) {
            let name = Name::new(&format!("{}_{}", instance.as_str(), pin.as_str()));
            let initial = self.initial_of_pin(instance, &port.name).or_else(|| port.initial.clone());
            let variable = Variable { initial, ..Variable::new(name, Section::Local, port.ty.clone(), port.span) };
            let storage = self.declare(variable, None)?;
            self.slots.named.extend([pin, &port.name].map(|pin| (pin_path(instance, pin), storage.clone())));
        }
        Ok(())
    }

    /// The function block that a variable is an instance of, if it is one.
    pub(super) fn instance_type(&self, name: &Name) -> Option<Name> {
        let Some(variable) = self.declaration(name) else {
            let is_called = self.instances.contains_key(name) && self.lowering.pous.contains_key(name);
            return is_called.then(|| name.clone());
        };
        let TypeRef::Named(ty) = &variable.ty else { return None };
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

    fn instance(&mut self, name: &Name, signature: &Rc<Signature>) -> Checked<usize> {
        if let Some(known) = self.instances.get(name) {
            return Ok(known.node);
        }
        let declared = self.declaration(name);
        let is_global = declared.is_some_and(|it| it.section == Section::Global);
        let is_kept_by_caller = declared.is_some_and(|it| matches!(it.section, Section::InOut | Section::Input));
        if self.usage == Usage::Called && (is_kept_by_caller || (is_global && self.lowering.is_shared_instance(name))) {
            return Err(Problem::unsupported(format_args!("sharing the instance `{}` between POUs", name.as_str())));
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
        self.nodes[node].doc = declared.map(|variable| variable.doc.clone()).unwrap_or_default();
        self.nodes[node].is_retained = declared.is_some_and(|variable| variable.is_retained);
        self.instances.insert(name.clone(), BlockInstance { node, signature: signature.clone() });
        Ok(node)
    }

    /// A pin of an instance, as it is at this point of the scan.
    pub(super) fn read_pin(&mut self, instance: &Name, callee: &Name, pin: &Name) -> Checked<Operand> {
        let signature = self.lowering.signature(callee)?;
        let node = self.instance(instance, &signature)?;
        let value = match signature.port(pin).and_then(|port| Some((port.last_pin()?, port))) {
            Some((pin, port)) => Operand::pin(node, pin, self.stated_type(instance, port)?.unwrap_or(port.ty.clone())),
            None if pin.is("ENO") => Operand::pin(node, pin, Type::BOOL),
            None => {
                let message = format!("`{}` has no pin `{}`", instance.as_str(), pin.as_str());
                let known = signature.ports.iter().map(|port| port.variable.name.as_str());
                return Err(Problem::new(Code::UnknownName, message).suggest(pin.as_str(), known));
            }
        };
        self.wiring.note_read(instance);
        self.note_use(pin_path(instance, pin), false, value.term.clone());
        Ok(if self.nodes[node].kind.is_some() { value } else { value.previous() })
    }

    /// An instance that is read but never called keeps its initial values.
    pub(super) fn place_idle_instances(&mut self) {
        for (name, BlockInstance { node, signature }) in std::mem::take(&mut self.instances) {
            if self.nodes[node].kind.is_some() {
                continue;
            }
            let mut inputs = vec![Connection::new(Name::new("EN"), Some(Term::boolean(false)))];
            for port in &signature.ports {
                let Some(pin) = port.input.clone() else { continue };
                let stated = self.stated_type(&name, port);
                let stated = self.or_report(stated).flatten().map(|ty| Term::Literal(Value::default_of(&ty)));
                inputs.push(Connection::new(pin, stated.or(signature.network().is_none().then(|| zero(&port.ty)))));
            }
            let call = BlockCall { block: signature.block.clone(), inputs, outputs: signature.outputs(), every: None };
            self.nodes[node].kind = Some(NodeKind::Box(call));
        }
    }
}

fn pin_path(instance: &Name, pin: &Name) -> Name {
    Name::new(&format!("{}.{}", instance.as_str(), pin.as_str()))
}
