//! Naming the nodes of a lowered body, and putting them in the order in which they are read: constants, inputs,
//! outputs and the rest.

use rustc_hash::FxHashMap;

use super::listing::Lister;
use super::slots::{Slot, Start};
use super::{Label, PouLowering, Usage};
use crate::iec::lower::operand::{Operand, initial_of};
use crate::iec::lower::signature::Port;
use crate::iec::project::{PouKind, Section};
use crate::iec::tree::TextBody;
use crate::iec::{comments, ladder};
use crate::model::network::{Drawing, ElementWires, Listing, Network, NetworkNode, NodeKind, Term, WhileDisabled};
use crate::model::{Declaration, DeclaredAddress, Role};
use crate::value::{Name, Value};

/// What becomes of one pending node.
#[derive(Default)]
struct NodePlan {
    is_read: bool,
    is_read_in_parts: bool,
    /// It is left out if it has none.
    name: Option<Name>,
    role: Option<Role>,
    /// What is read in its place.
    stand_in: Option<Term>,
}

impl PouLowering<'_, '_> {
    /// Declares the variables that nothing has used yet. One of a type that we lack does no harm, and is left out.
    pub(super) fn declare_the_rest(&mut self) {
        for variable in self.pou.variables.iter().filter(|it| !it.name.is("EN") && !it.name.is("ENO")) {
            let is_unused_global = variable.section == Section::Global && self.usage == Usage::Called;
            if !is_unused_global && self.instance_type(&variable.name).is_none() {
                _ = self.storage(&variable.name);
            }
        }
    }

    pub(super) fn finish(mut self) -> (Network, Vec<Port>) {
        self.current = None;
        self.declare_the_rest();
        let repeated_calls = self.settle_repeated_calls();
        self.place_idle_instances();
        let aliases = self.add_aliases();
        let mut listing = self.lister.take().map(Lister::finish);
        self.read_past_aliases(&mut listing);
        let mut plans = self.name_nodes();
        let slots = self.slots_as_declared();
        let mut ports: Vec<_> = slots.iter().map(|slot| self.settle_start(*slot, &mut plans)).collect();
        let mut order: Vec<_> = slots.iter().map(|slot| self.slots.all[*slot].start).collect();
        order.sort_by_key(|node| (plans[*node].role == Some(Role::Output), plans[*node].role == Some(Role::Input)));
        // A program that declares no output shows all that it writes.
        let shows_all = self.pou.kind == PouKind::Program && !self.slots.all.iter().any(is_declared_output);
        order.extend(
            slots.iter().zip(&mut ports).filter_map(|(slot, port)| self.settle_end(*slot, shows_all, port, &mut plans)),
        );
        for node in aliases {
            plans[node].role = Some(Role::Output);
            order.push(node);
        }
        order.extend(0..self.nodes.len());
        let mut is_listed = vec![false; self.nodes.len()];
        order.retain(|node| plans[*node].name.is_some() && !std::mem::replace(&mut is_listed[*node], true));
        ports.retain(|port| port.input.is_some() || port.output.is_some() || port.variable.section == Section::InOut);
        (self.into_network(&order, &plans, repeated_calls, listing), ports)
    }

    /// The terms that the loops and the checks work out.
    fn control_terms(&mut self) -> impl Iterator<Item = &mut Term> {
        let of_loops = self.loops.iter_mut().flat_map(|each| {
            [&mut each.starts, &mut each.goes_on].into_iter().chain(each.carried.iter_mut().map(|(_, next)| next))
        });
        let of_checks = self.checks.iter_mut().flat_map(|check| [&mut check.index, &mut check.is_reached]);
        of_loops.chain(of_checks).chain(self.nodes.iter_mut().filter_map(|node| node.is_reached.as_mut()))
    }

    /// Changes the reads in every term but those that feed nodes.
    fn change_other_reads(&mut self, listing: &mut Option<Listing>, change: &mut impl FnMut(&mut Term)) {
        self.control_terms().for_each(|term| term.change_reads(change));
        let mapped = self.source_map.iter_mut().flat_map(|it| [&mut it.value].into_iter().chain(&mut it.ran));
        let used = self.variable_uses.iter_mut().map(|each| &mut each.value);
        let drawn = self.element_wires.iter_mut().flat_map(ElementWires::terms_mut).chain(self.chart_wires.terms_mut());
        mapped
            .chain(used)
            .chain(drawn)
            .chain(listing.iter_mut().flat_map(Listing::terms_mut))
            .for_each(|it| it.change_reads(change));
    }

    fn read_past_aliases(&mut self, listing: &mut Option<Listing>) {
        let mut originals = FxHashMap::default();
        for (at, node) in self.nodes.iter_mut().enumerate().filter(|(_, node)| node.is_alias) {
            let read = node.kind.take().and_then(|kind| kind.terms()[0].as_node()).unwrap_or(at);
            originals.insert(at, originals.get(&read).copied().unwrap_or(read));
        }
        let mut change = |term: &mut Term| {
            if let Term::Read(read) = term {
                read.node = originals.get(&read.node).copied().unwrap_or(read.node);
            }
        };
        if !originals.is_empty() {
            let feeding = self.nodes.iter_mut().flat_map(|node| &mut node.kind).flat_map(NodeKind::terms_mut);
            feeding.for_each(|term| term.change_reads(&mut change));
            self.change_other_reads(listing, &mut change);
        }
    }

    /// A node for each further name of a variable's memory.
    fn add_aliases(&mut self) -> Vec<usize> {
        let mut nodes = Vec::new();
        for (name, variable, storage) in std::mem::take(&mut self.slots.aliases) {
            let value = self.load(&storage);
            let is_unnamed = |node: &usize| storage.bits.is_some() && matches!(self.nodes[*node].label, Label::Stem(_));
            let node = value.term.as_node().filter(is_unnamed).unwrap_or_else(|| {
                self.add_node(
                    Label::Stem(String::new()),
                    Some(value.ty.clone()),
                    Some(NodeKind::Wire(value.term.clone())),
                )
            });
            let alias = &mut self.nodes[node];
            (alias.label, alias.doc, alias.address) = (Label::Named(name), variable.doc, variable.address);
            nodes.push(node);
        }
        nodes
    }

    fn slots_as_declared(&self) -> Vec<usize> {
        let declared =
            self.pou.variables.iter().filter_map(|variable| Some(self.slots.named.get(&variable.name)?.slot));
        let mut is_listed = vec![false; self.slots.all.len()];
        declared.chain(0..self.slots.all.len()).filter(|at| !std::mem::replace(&mut is_listed[*at], true)).collect()
    }

    fn name_nodes(&mut self) -> Vec<NodePlan> {
        let mut plans: Vec<_> = self.nodes.iter().map(|_| NodePlan::default()).collect();
        for (reader, node) in self.nodes.iter_mut().enumerate() {
            for term in node.kind.iter_mut().flat_map(NodeKind::terms_mut) {
                for read in term.reads().into_iter().filter(|read| read.node != reader) {
                    plans[read.node].is_read = true;
                    plans[read.node].is_read_in_parts |= !read.steps.is_empty();
                }
            }
        }
        for read in self.control_terms().flat_map(|term| term.reads()) {
            plans[read.node].is_read = true;
            plans[read.node].is_read_in_parts |= !read.steps.is_empty();
        }
        for (at, (node, plan)) in self.nodes.iter().zip(&mut plans).enumerate() {
            // A name that starts with _ says that nothing is meant to read it.
            let unread = if plan.is_read { "" } else { "_" };
            plan.name = match &node.label {
                _ if node.is_alias => None,
                Label::Start(_) => None,
                Label::Named(name) => Some(name.clone()),
                Label::Write(slot) if self.is_final(at, *slot) => Some(self.slots.all[*slot].name.clone()),
                Label::Write(slot) => {
                    Some(self.names.numbered(&format!("{unread}{}", self.slots.all[*slot].name.as_str())))
                }
                Label::Stem(stem) => Some(self.names.numbered(&format!("{unread}{stem}").replace('`', ""))),
            };
        }
        plans
    }

    /// Whether the node goes by the variable's own name.
    fn is_final(&self, node: usize, slot: usize) -> bool {
        let slot = &self.slots.all[slot];
        slot.latest == Some(node) && self.start(slot) != Start::Input
    }

    /// Decides where a variable's starting value comes from.
    fn settle_start(&mut self, at: usize, plans: &mut [NodePlan]) -> Port {
        let slot = &self.slots.all[at];
        let (start, plan, initial) = (self.start(slot), &mut plans[slot.start], || Value::default_of(&slot.ty));
        let (is_read, mut claim) =
            (plan.is_read, |suffix| self.names.claim(&format!("{}_{suffix}", slot.name.as_str())));

        let (name, role, kind) = match start {
            Start::Constant => (Some(slot.name.clone()), Role::Local, NodeKind::Constant(initial())),
            Start::Input if slot.variable.section == Section::Output && !is_read => {
                (Some(slot.name.clone()), Role::Output, NodeKind::Wire(Term::Literal(initial())))
            }
            Start::Input => (Some(slot.name.clone()), Role::Input, NodeKind::Input),
            Start::Caller => (is_read.then(|| claim("in")), Role::Input, NodeKind::Input),
            Start::InitialValue if slot.ty.depth() > 0 => {
                (is_read.then(|| claim("initial")), Role::Local, NodeKind::Constant(initial()))
            }
            Start::InitialValue => {
                plan.stand_in = Some(Term::Literal(initial()));
                (None, Role::Local, NodeKind::Input)
            }
            Start::PreviousScan => {
                let last = Operand::new(Term::node(slot.latest.unwrap_or_default()), slot.ty.clone());
                let before = last.previous().term;
                // `prev` states the initial value of what it reads, so the parts of that need a wire for the whole.
                if plan.is_read_in_parts && initial_of(&slot.ty).is_some() {
                    (Some(claim("before")), Role::Local, NodeKind::Wire(before))
                } else {
                    plan.stand_in = Some(before);
                    (None, Role::Local, NodeKind::Input)
                }
            }
        };
        let pin = |wanted: Role| name.clone().filter(|_| role == wanted);
        let (variable, ty) = (slot.variable.clone(), slot.ty.clone());
        let port = Port { variable, ty, input: pin(Role::Input), output: pin(Role::Output), overwritten: None };
        (self.nodes[slot.start].kind, plan.name, plan.role) = (Some(kind), name, Some(role));
        port
    }

    /// Makes a variable's last value an output, if it should be one, and gives its node.
    fn settle_end(&self, at: usize, shows_all: bool, port: &mut Port, plans: &mut [NodePlan]) -> Option<usize> {
        let slot = &self.slots.all[at];
        let node = slot.latest.filter(|_| slot.variable.section != Section::Chart)?;
        if self.start(slot) == Start::Input {
            if self.pou.kind == PouKind::Function || self.usage != Usage::Called {
                return None;
            }
            port.overwritten.clone_from(&plans[node].name);
        } else {
            let is_read = plans[node].is_read || plans[slot.start].is_read;
            let is_shared = slot.variable.section == Section::Global || self.is_kept_by_caller(slot);
            if is_read && !is_declared_output(slot) && !is_shared && !shows_all {
                return None;
            }
            port.output.clone_from(&plans[node].name);
        }
        plans[node].role = Some(Role::Output);
        Some(node)
    }

    fn declaration_of(&self, at: usize) -> Declaration {
        let node = &self.nodes[at];
        let span = node.span.unwrap_or(self.span_of(node.element));
        let plain = Declaration {
            span,
            name_span: span,
            doc: node.doc.clone(),
            is_retained: node.is_retained,
            is_numbered: match node.label {
                Label::Stem(_) => true,
                Label::Write(slot) => !self.is_final(at, slot),
                Label::Named(_) | Label::Start(_) => false,
            },
            is_hidden: node.is_hidden
                && !matches!(node.label, Label::Write(slot) if self.slots.all[slot].variable.section != Section::Chart || self.is_final(at, slot)),
            ..Declaration::default()
        };
        let slot = match node.label {
            Label::Write(slot) if self.is_final(at, slot) => &self.slots.all[slot],
            Label::Start(slot) if matches!(self.start(&self.slots.all[slot]), Start::Input | Start::Constant) => {
                &self.slots.all[slot]
            }
            _ => return plain,
        };
        let (variable, is_own, is_written) =
            (&slot.variable, !self.is_kept_by_caller(slot), matches!(node.label, Label::Write(_)));
        let address = |text: &String| DeclaredAddress {
            text: text.clone(),
            timeout: None,
            is_writable: is_written && ["%I", "%Q", "%M"].iter().any(|area| text.starts_with(area)),
            is_held: is_written && variable.is_physical_input(),
            span: variable.span,
        };
        Declaration {
            doc: variable.doc.clone(),
            is_retained: variable.is_retained && is_own,
            retains_only_value: variable.is_retained && is_own && is_written,
            address: variable.address.as_ref().filter(|_| is_own).map(address),
            ..if is_written { plain } else { Declaration { span: variable.span, name_span: variable.span, ..plain } }
        }
    }

    /// A text keeps its variables, and nothing that lies between them.
    fn while_disabled(&self, at: usize, plans: &[NodePlan]) -> WhileDisabled {
        let node = &self.nodes[at];
        if self.pou.text().is_none() || node.is_instance {
            return WhileDisabled::Held;
        }
        let variable = if let Label::Write(slot) = node.label { Some(&self.slots.all[slot]) } else { None };
        match variable.filter(|slot| slot.latest == Some(at)).map(|slot| (self.start(slot), slot)) {
            Some((Start::PreviousScan, slot)) => {
                WhileDisabled::Reads(Operand::new(Term::node(at), slot.ty.clone()).previous().term)
            }
            Some((Start::Caller, slot)) if plans[slot.start].name.is_some() => {
                WhileDisabled::Reads(Term::node(slot.start))
            }
            _ if plans[at].role == Some(Role::Output) => WhileDisabled::Held,
            _ => WhileDisabled::Computed,
        }
    }

    fn address_of(&self, at: usize) -> Option<String> {
        match self.nodes[at].label {
            Label::Start(slot) | Label::Write(slot) => self.slots.all[slot].variable.address.clone(),
            _ => self.nodes[at].address.clone(),
        }
    }

    /// Pairs of an element and a pending node that it made. An input belongs to no one element.
    fn made_nodes(&self) -> impl Iterator<Item = (usize, usize)> {
        let gates = self.nodes.iter().enumerate().filter(|(_, node)| matches!(node.label, Label::Stem(_)));
        let results = self.wiring.elements.iter().enumerate().filter_map(|(at, state)| Some((at, state.node?)));
        gates.filter_map(|(at, node)| Some((node.element?, at))).chain(results)
    }

    fn into_network(
        mut self,
        order: &[usize],
        plans: &[NodePlan],
        repeated_calls: Vec<Vec<usize>>,
        mut listing: Option<Listing>,
    ) -> Network {
        let last_calls: FxHashMap<_, _> =
            repeated_calls.iter().map(|calls| (calls[0], calls[calls.len() - 1])).collect();
        let mut positions = vec![None; self.nodes.len()];
        order.iter().enumerate().for_each(|(position, node)| positions[*node] = Some(position));
        let mut renumber = |term: &mut Term| {
            let Term::Read(read) = term else { return };
            if let Some(last) = last_calls.get(&read.node).filter(|_| read.is_prev) {
                read.node = *last;
            }
            match plans[read.node].stand_in.clone() {
                Some(Term::Read(before)) => {
                    (read.node, read.is_prev, read.initial) = (before.node, true, before.initial)
                }
                Some(literal) => return *term = literal,
                None => {}
            }
            match positions[read.node] {
                Some(position) => read.node = position,
                None => *term = Term::Open,
            }
        };
        self.change_other_reads(&mut listing, &mut renumber);
        let mut nodes = Vec::new();
        for at in order.iter().copied() {
            let (declaration, address, plan) = (self.declaration_of(at), self.address_of(at), &plans[at]);
            let mut kind = match self.nodes[at].kind.take() {
                Some(NodeKind::Wire(term)) => NodeKind::of_term(term),
                other => other.unwrap_or(NodeKind::Wire(Term::Open)),
            };
            kind.terms_mut().into_iter().for_each(|term| term.change_reads(&mut renumber));
            let (name, role) = (plan.name.clone().unwrap_or_else(|| Name::new("")), plan.role.unwrap_or(Role::Local));
            let mut while_disabled = self.while_disabled(at, plans);
            if let WhileDisabled::Reads(term) = &mut while_disabled {
                term.change_reads(&mut renumber);
            }
            let (ty, in_loop, is_reached) =
                (self.nodes[at].ty.clone(), self.nodes[at].in_loop, self.nodes[at].is_reached.take());
            nodes.push(NetworkNode {
                declaration,
                ty,
                address,
                in_loop,
                is_reached,
                while_disabled,
                ..NetworkNode::new(name, role, kind)
            });
        }
        let mut rungs = self.pou.rungs(&self.places, self.lowering.rules).unwrap_or_default();
        ladder::describe_variables(&mut rungs, |name| self.declaration(name));
        let made = self.made_nodes().filter_map(|(element, node)| Some((element, positions[node]?)));
        let spare_comments = comments::attach(&mut nodes, self.elements, &self.places, made);
        self.source_map.retain_mut(|element| {
            positions.get(element.node).copied().flatten().map(|position| element.node = position).is_some()
        });
        for each in &mut self.variable_uses {
            each.node = each.node.and_then(|node| positions[node]);
        }
        for (node, _) in self.loops.iter_mut().flat_map(|each| &mut each.carried) {
            *node = positions[*node].unwrap_or_default();
        }
        Network {
            name: self.pou.name.clone(),
            doc: format!("{}\n{spare_comments}", self.pou.doc.trim()).trim().to_owned(),
            span: self.pou.span,
            period: if let Usage::Main(period) = self.usage { period } else { None },
            nodes,
            repeated_calls: repeated_calls
                .iter()
                .map(|calls| calls.iter().filter_map(|call| positions[*call]).collect())
                .collect(),
            loops: self.loops,
            checks: self.checks,
            inline_text: self.inline_text,
            listing,
            drawing: Drawing { rungs, chart: self.pou.text().and_then(TextBody::whole_chart) },
            element_wires: self.element_wires,
            chart_wires: self.chart_wires,
            notes: Vec::new(),
            source_map: self.source_map,
            variable_uses: self.variable_uses,
            diagnostics: self.diagnostics,
        }
    }
}

fn is_declared_output(slot: &Slot) -> bool {
    let is_written = slot.latest.is_some();
    is_written && (matches!(slot.variable.section, Section::Output | Section::InOut) || slot.variable.address.is_some())
}
