//! Variables, and the value that each has at this point of the scan.

use rustc_hash::FxHashMap;

use super::{Label, Role, Translator};
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::model::{Point, PouKind, Section, TypeRef, Variable};
use crate::formats::plcopen::term::{Form, Piece, Term};
use crate::formats::plcopen::types::Declared;
use crate::value::{Name, NameMap, Scalar};

pub struct Slot {
    pub variable: Variable,
    /// In the macro. It is the variable's own unless that is taken.
    pub name: Name,
    pub declared: Declared,
    /// The node of the latest write.
    pub latest: Option<usize>,
    /// Where it is first read.
    pub position: Option<Point>,
}

#[derive(Default)]
pub struct Slots {
    pub all: Vec<Slot>,
    /// By the name that the body uses.
    pub named: NameMap<usize>,
    globals: NameMap<usize>,
    located: FxHashMap<String, usize>,
    /// Further names for one address.
    pub aliases: Vec<(Name, usize)>,
}

/// Where a variable's value comes from before the body writes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Constant,
    /// An input with the variable's name.
    Input,
    /// An input beside the output that has the variable's name.
    Caller,
    InitialValue,
    PreviousScan,
}

impl Translator<'_, '_> {
    /// The slot of the variable that the body means by this name, if there is one.
    pub(super) fn slot(&mut self, name: &Name) -> Outcome<Option<usize>> {
        if let Some(known) = self.slots.named.get(name) {
            return Ok(Some(*known));
        }
        let slot = if let Some(local) = self.locals.get(name).copied() {
            let is_free = !name.is("EN") && !name.is("ENO");
            self.declare(self.with_global(local), is_free.then(|| local.name.clone()))?
        } else if let Some(global) = self.importer.types.globals.get(name).copied() {
            self.shared_slot(global)?
        } else if let Some(located) = direct_variable(name) {
            self.shared_slot(&located)?
        } else {
            return Ok(None);
        };
        self.slots.named.insert(name.clone(), slot);
        Ok(Some(slot))
    }

    /// An external is the global of its name, if the file declares one.
    fn with_global(&self, local: &Variable) -> Variable {
        let global = self.importer.types.globals.get(&local.qualified_name());
        match global {
            _ if local.section != Section::Global => local.clone(),
            Some(global) => Variable { name: local.name.clone(), ..(*global).clone() },
            // The hardware supplies it, so it has to be open to setting.
            None => Variable { is_constant: local.is_constant && local.initial.is_some(), ..local.clone() },
        }
    }

    /// The slot here of a global or located variable that is declared elsewhere.
    pub(super) fn shared_slot(&mut self, variable: &Variable) -> Outcome<usize> {
        let is_same = |local: &&&Variable| {
            let local = self.with_global(local);
            [local.section, variable.section] == [Section::Global; 2] && local.list == variable.list
        };
        let is_declared = self.locals.get(&variable.name).filter(is_same).is_some();
        let own = if is_declared { self.slot(&variable.name)? } else { None };
        own.map_or_else(|| self.declare(variable.clone(), None), Ok)
    }

    /// With no `name`, it gets one that is free.
    pub(super) fn declare(&mut self, variable: Variable, name: Option<Name>) -> Outcome<usize> {
        let global = (variable.section == Section::Global).then(|| variable.qualified_name());
        if let Some(known) = global.as_ref().and_then(|global| self.slots.globals.get(global)) {
            return Ok(*known);
        }
        let declared = self.importer.types.of(&variable, &self.locals);
        let declared = declared.map_err(|what| format!("{what}, in the variable `{}`", variable.name.as_str()))?;
        let same_place = variable.location().and_then(|address| self.slots.located.get(address)).copied();
        if let Some(slot) = same_place.filter(|slot| self.slots.all[*slot].declared.ty == declared.ty) {
            self.slots.aliases.extend(name.map(|name| (name, slot)));
            return Ok(slot);
        }
        if let Some(address) = variable.location().filter(|_| same_place.is_some()) {
            return Err(format!("variables of different types at the address {address}"));
        }
        let slot = self.slots.all.len();
        self.slots.globals.extend(global.map(|global| (global, slot)));
        self.slots.located.extend(variable.location().map(|address| (address.clone(), slot)));
        let name = name.unwrap_or_else(|| self.names.claim(variable.name.as_str()));
        self.slots.all.push(Slot { variable, name, declared, latest: None, position: None });
        Ok(slot)
    }

    pub(super) fn start(&self, slot: &Slot) -> Start {
        let Variable { section, is_constant, .. } = slot.variable;
        match section {
            _ if is_constant => Start::Constant,
            _ if slot.latest.is_none() => Start::Input,
            _ if self.is_lent(slot) => Start::Caller,
            Section::Input => Start::Input,
            Section::Temporary => Start::InitialValue,
            Section::Local | Section::Output if self.pou.kind == PouKind::Function => Start::InitialValue,
            _ => Start::PreviousScan,
        }
    }

    /// Whether the caller keeps the variable.
    pub(super) fn is_lent(&self, slot: &Slot) -> bool {
        let is_shared = matches!(slot.variable.section, Section::Global | Section::InOut);
        self.role == Role::Called && (is_shared || slot.variable.location().is_some())
    }

    pub(super) fn read_slot(&mut self, at: usize) -> Term {
        let slot = &mut self.slots.all[at];
        slot.position = slot.position.or(self.position);
        self.races.note(&slot.name, false);
        self.flow.note_read(&slot.name);
        let piece = slot.latest.map_or(Piece::Start { slot: at, is_whole: true }, Piece::Node);
        Term::of(piece, Some(slot.declared.ty.clone()))
    }

    /// Gives the node that holds the new value.
    pub(super) fn write_slot(&mut self, at: usize, value: Term) -> Outcome<usize> {
        let slot = &self.slots.all[at];
        if slot.variable.is_constant {
            return Err(format!("a write to the constant `{}`", slot.name.as_str()));
        }
        self.races.note(&slot.name, true);
        self.flow.note_write(&slot.name);
        // A field of a box's value could be mistaken for one of its pins.
        let (ty, has_fields) = (slot.declared.ty.clone(), !slot.declared.ty.fields().is_empty());
        let value = if has_fields && value.form == Form::Call { self.named("value", value) } else { value };
        let can_take_name = |node: usize| {
            let is_same_type = value.ty.as_ref().is_none_or(|own| *own == ty);
            matches!(self.nodes[node].label, Label::Stem(_)) && is_same_type && !has_fields
        };
        let node = match value.pieces[..] {
            [Piece::Node(node)] if can_take_name(node) => node,
            _ => self.add_node(Label::Write(at), Some(value)),
        };
        self.nodes[node].label = Label::Write(at);
        self.slots.all[at].latest = Some(node);
        Ok(node)
    }
}

/// The variable that an address such as `%IX0.1` stands for when it is used as a name.
fn direct_variable(name: &Name) -> Option<Variable> {
    let address = name.as_str().strip_prefix('%')?.to_ascii_uppercase();
    let scalar = match address.chars().nth(1)? {
        'B' => Scalar::Byte,
        'W' => Scalar::Word,
        'D' => Scalar::Dword,
        'L' => Scalar::Lword,
        _ => Scalar::Bool,
    };
    let (name, ty) = (Name::new(&address.replace('.', "_")), TypeRef::Named(Name::new(scalar.name())));
    Some(Variable { address: Some(format!("%{address}")), ..Variable::new(name, Section::Local, ty) })
}
