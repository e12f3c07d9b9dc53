//! Declaring variables, and the value that each has at this point of the scan.

use super::bits::{BitField, extract, has_bits, insert};
use super::slots::{Slot, Start, Storage};
use super::{Label, PendingNode, PouLowering, Usage};
use crate::iec::lower::operand::{Operand, select};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{PouKind, Section, Variable};
use crate::model::network::{NodeKind, Term};
use crate::source::Code;
use crate::value::{Name, Type, Value};

impl<'t> PouLowering<'t, '_> {
    /// Where the variable is that the body means by this name, if there is one.
    pub(super) fn storage(&mut self, name: &Name) -> Checked<Option<Storage>> {
        if let Some(known) = self.slots.named.get(name) {
            return Ok(Some(known.clone()));
        }
        let storage = if let Some(local) = self.locals.get(name).copied() {
            let is_free = !name.is("EN") && !name.is("ENO");
            self.declare(self.with_global(local), is_free.then(|| local.name.clone()))?
        } else if let Some(global) = self.lowering.types.globals.get(name).copied() {
            self.shared_storage(global)?
        } else if let Some(located) = Variable::direct(name.as_str(), self.span_of(self.current)) {
            self.shared_storage(&located)?
        } else {
            return Ok(None);
        };
        self.slots.named.insert(name.clone(), storage.clone());
        Ok(Some(storage))
    }

    /// The global that an external stands for, if the file declares one.
    pub(super) fn global_of(&self, local: &Variable) -> Option<&'t Variable> {
        self.lowering.types.globals.get(&local.qualified_name()).copied().filter(|_| local.section == Section::Global)
    }

    fn with_global(&self, local: &Variable) -> Variable {
        match self.global_of(local) {
            Some(global) => Variable { name: local.name.clone(), ..global.clone() },
            // The hardware supplies it, so it has to be open to setting.
            None if local.section == Section::Global => {
                Variable { is_constant: local.is_constant && local.initial.is_some(), ..local.clone() }
            }
            None => local.clone(),
        }
    }

    /// Where a global or located variable that is declared elsewhere is kept here.
    pub(super) fn shared_storage(&mut self, variable: &Variable) -> Checked<Storage> {
        let is_same = |local: &&&Variable| {
            let local = self.with_global(local);
            [local.section, variable.section] == [Section::Global; 2] && local.list == variable.list
        };
        let is_declared = self.locals.get(&variable.name).filter(is_same).is_some();
        let own = if is_declared { self.storage(&variable.name)? } else { None };
        own.map_or_else(|| self.declare(variable.clone(), None), Ok)
    }

    /// With no `name`, it gets one that is free.
    pub(super) fn declare(&mut self, variable: Variable, name: Option<Name>) -> Checked<Storage> {
        let global = (variable.section == Section::Global).then(|| variable.qualified_name());
        if let Some(known) = global.as_ref().and_then(|global| self.slots.globals.get(global)) {
            return Ok(known.clone());
        }
        let within = format!("the variable `{}`", variable.name.as_str());
        let storage = self.new_storage(variable, name).map_err(|problem| problem.within(&within))?;
        self.slots.globals.extend(global.map(|global| (global, storage.clone())));
        Ok(storage)
    }

    fn new_storage(&mut self, variable: Variable, name: Option<Name>) -> Checked<Storage> {
        let ty = self.lowering.types.of(&variable, &self.locals)?;
        if let Some(inner) = self.lowering.overlaps.overrun_by(&variable, &ty) {
            let what =
                format!("`{}` in the memory of `{}`, which is {ty}", inner.name.as_str(), variable.name.as_str());
            return Err(Problem::unsupported(what).at(variable.span));
        }
        let Some(overlap) = self.lowering.overlaps.of(&variable) else { return Ok(self.add_slot(variable, name, ty)) };
        let (whole, mut whole_type) = (overlap.whole, self.lowering.types.of(overlap.whole, &self.locals)?);
        let bits = (whole_type != ty).then(|| BitField { first: overlap.first_bit, ty: ty.clone() });
        if bits.is_some() && !(has_bits(&whole_type) && (has_bits(&ty) || ty == Type::BOOL)) {
            let what = format!("a {ty} in the memory of `{}`, which is {whole_type}", whole.name.as_str());
            return Err(Problem::unsupported(what).at(variable.span));
        }
        let slot = match self.slots.located.get(whole.location().map_or("", String::as_str)) {
            Some(slot) => *slot,
            None => {
                for (part, first_bit) in self.lowering.overlaps.initialised_parts(whole) {
                    let (mut leaves, part) = (whole_type.default_leaves(), self.lowering.types.of(part, &self.locals)?);
                    let width = part.leaf_reprs()[0].width();
                    leaves[0] |= (part.default_leaves()[0] & u64::MAX >> (64 - width)) << first_bit;
                    leaves[0] = whole_type.leaf_reprs()[0].wrap(leaves[0].into());
                    whole_type = if part == whole_type { part } else { whole_type.with_default(&leaves) };
                }
                if bits.is_none() {
                    return Ok(self.add_slot(variable, name, whole_type));
                }
                let is_local = self.locals.get(&whole.name).is_some_and(|local| local.span == whole.span);
                let storage = self.add_slot(whole.clone(), is_local.then(|| whole.name.clone()), whole_type);
                self.slots.named.extend(is_local.then(|| (whole.name.clone(), storage.clone())));
                storage.slot
            }
        };
        let storage = Storage { slot, bits };
        let name = name.or_else(|| storage.bits.is_some().then(|| self.names.claim(variable.name.as_str())));
        self.slots.aliases.extend(name.map(|name| (name, variable, storage.clone())));
        Ok(storage)
    }

    /// A variable that stands for a port of a program, whose type has been worked out there.
    pub(super) fn declare_port(&mut self, variable: Variable, name: Name, ty: &Type) -> Storage {
        self.add_slot(variable, Some(name), ty.clone())
    }

    fn add_slot(&mut self, variable: Variable, name: Option<Name>, ty: Type) -> Storage {
        let slot = self.slots.all.len();
        let address = self.lowering.overlaps.of(&variable).and_then(|overlap| overlap.whole.location());
        self.slots.located.extend(address.map(|address| (address.clone(), slot)));
        let name = name.unwrap_or_else(|| self.names.claim(variable.name.as_str()));
        let start = self.add_node(Label::Start(slot), Some(ty.clone()), None);
        let is_local = [Section::Local, Section::Output].contains(&variable.section) && variable.address.is_none();
        let starts_afresh = variable.section == Section::Temporary || (is_local && self.pou.kind == PouKind::Function);
        let is_known = variable.is_constant || (starts_afresh && self.written.contains(&variable.name));
        (self.nodes[start].element, self.nodes[start].span, self.nodes[start].in_loop) = (None, None, None);
        self.nodes[start].known = is_known.then(|| Value::default_of(&ty));
        self.slots.all.push(Slot { variable, name, is_shared_by_ways: has_long_array(&ty), ty, start, latest: None });
        Storage::whole(slot)
    }

    pub(super) fn start(&self, slot: &Slot) -> Start {
        let Variable { section, is_constant, .. } = slot.variable;
        match section {
            _ if is_constant => Start::Constant,
            _ if slot.latest.is_none() => Start::Input,
            _ if self.is_kept_by_caller(slot) => Start::Caller,
            Section::Input => Start::Input,
            Section::Temporary => Start::InitialValue,
            Section::Local | Section::Output if self.pou.kind == PouKind::Function => Start::InitialValue,
            _ => Start::PreviousScan,
        }
    }

    /// Whether the caller keeps the variable.
    pub(super) fn is_kept_by_caller(&self, slot: &Slot) -> bool {
        let is_shared = matches!(slot.variable.section, Section::Global | Section::InOut);
        self.usage == Usage::Called && (is_shared || slot.variable.location().is_some())
    }

    pub(super) fn type_of(&self, storage: &Storage) -> Type {
        storage.bits.as_ref().map_or(&self.slots.all[storage.slot].ty, |bits| &bits.ty).clone()
    }

    pub(super) fn load(&mut self, storage: &Storage) -> Operand {
        let node = self.seen_here(storage.slot, self.slots.all[storage.slot].latest);
        let Slot { name, ty, start, .. } = &self.slots.all[storage.slot];
        let (name, whole) = (name.clone(), Operand::new(Term::node(node), ty.clone()));
        self.nodes[*start].element = self.nodes[*start].element.or(self.current);
        self.hazards.note(&name, false);
        self.wiring.note_read(&name);
        self.note_use(name.clone(), false, whole.term.clone());
        if self.wiring.is_unstored(&name) {
            self.warn_of_dialect(|| {
                format!("`{}` is read before the block that has just run writes it", name.as_str())
            });
        }
        match &storage.bits {
            Some(bits) => self.named("part", Operand::new(extract(&whole, bits), bits.ty.clone())),
            None => whole,
        }
    }

    /// Gives the node that holds the new value. `value` has to widen to the variable's type, and is of it if `is_exact`.
    pub(super) fn store(&mut self, storage: &Storage, mut value: Term, mut is_exact: bool) -> Checked<usize> {
        if let Some(bits) = &storage.bits {
            (value, is_exact) = (insert(&self.load(&Storage::whole(storage.slot)), bits, value), true);
        }
        let Slot { variable, name, .. } = &self.slots.all[storage.slot];
        if variable.is_constant {
            return Err(Problem::new(
                Code::TypeMismatch,
                format!("{} writes to the constant `{}`", self.current_name(), name.as_str()),
            ));
        }
        self.hazards.note(name, true);
        self.wiring.note_write(name, self.lowering.rules.rereads_contacts);
        if let Slot { is_shared_by_ways: true, ty, latest, .. } = &self.slots.all[storage.slot] {
            let (ty, old) = (ty.clone(), self.seen_here(storage.slot, *latest));
            value = select(self.control.is_reached(), &ty, Term::node(old), value);
        }
        let node = self.write(storage.slot, value, is_exact);
        self.note_use(self.slots.all[storage.slot].name.clone(), true, Term::node(node));
        Ok(node)
    }

    pub(super) fn write(&mut self, slot: usize, mut value: Term, is_exact: bool) -> usize {
        // A loop that writes a variable carries it, whether or not it reads it.
        self.seen_here(slot, self.slots.all[slot].latest);
        let ty = &self.slots.all[slot].ty;
        let known = self.known_as(&value, ty);
        // A field of a box's value could be mistaken for one of its pins, and its type for the type to work in.
        let (ty, has_fields) = (ty.clone(), !ty.fields().is_empty());
        if let Term::Apply(call) = &value
            && !call.is_operator
            && (has_fields || call.result_type() != ty)
        {
            let own_type = call.result_type();
            value = self.named("value", Operand::new(value, own_type)).term;
        }
        let can_take_name = |node: &usize| {
            let PendingNode { label, in_loop, .. } = &self.nodes[*node];
            matches!(label, Label::Stem(_)) && *in_loop == self.in_loop() && is_exact && !has_fields
        };
        let node = match value.as_node().filter(can_take_name) {
            Some(node) => node,
            None => self.add_node(Label::Write(slot), None, Some(NodeKind::Wire(value))),
        };
        let written = &mut self.nodes[node];
        (written.label, written.ty, written.known) = (Label::Write(slot), Some(ty), known);
        self.slots.set_latest(slot, node);
        node
    }
}

fn has_long_array(ty: &Type) -> bool {
    ty.leaf_count() >= 8 && (ty.element().is_some() || ty.fields().iter().any(|field| has_long_array(&field.ty)))
}
