//! All the nodes that carry one signal, where it enters them, and where it leaves.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::readers::{Readers, before_queue};
use super::variables::Variables;
use crate::circuit::{NodeId, Op};
use crate::compile::Program;
use crate::model::{OpenBoxes, Role, Site, Unit};
use crate::source::FileId;

pub struct Net<'a> {
    pub program: &'a Program,
    readers: &'a Readers,
    open: &'a OpenBoxes,
    pub nodes: BTreeSet<NodeId>,
    /// Those of them that no other feeds.
    pub writers: Vec<NodeId>,
    pub reads: Vec<Read>,
    /// Of each imported POU that it touches, by where the instance starts and how deep it lies.
    variables: BTreeMap<(NodeId, usize), Variables<'a>>,
    due: Vec<NodeId>,
    /// The operations with no name that have been passed, and whether with `prev`.
    passed: FxHashSet<(NodeId, bool)>,
}

/// A pin or a named wire that the signal reaches.
#[derive(Clone, Copy)]
pub struct Read {
    pub from: NodeId,
    pub by: NodeId,
    pub is_prev: bool,
    pub is_in_expression: bool,
}

impl<'a> Net<'a> {
    pub fn around(program: &'a Program, readers: &'a Readers, open: &'a OpenBoxes, seeds: &[NodeId]) -> Self {
        let (nodes, writers, reads, variables, passed) = Default::default();
        let mut net = Self { program, readers, open, nodes, writers, reads, variables, passed, due: seeds.to_vec() };
        while let Some(node) = net.due.pop() {
            if net.nodes.insert(node) {
                let site = program.top.site(node);
                net.join_variables(&site);
                net.go_upstream(&site);
                if !site.places.last().is_some_and(|place| place.member.is_enable() && place.member.role == Role::Input)
                {
                    net.go_downstream(node);
                }
            }
        }
        net.writers.sort_unstable();
        net.reads.sort_unstable_by_key(|read| read.by);
        net
    }

    /// The position in `places` of the outermost box around the node that is not looked into.
    pub fn sealed_box(&self, site: &Site) -> Option<usize> {
        let sources = &self.program.workspace.sources;
        let is_built_in = |unit: &Unit| {
            let file = unit.as_macro().map_or(FileId::NONE, |definition| definition.span.file);
            sources.get(file).is_none_or(|source| source.path.is_none())
        };
        let inner = |depth: usize| site.places[depth].instance().map(|instance| &*instance.unit);
        let library = site.closed_boxes(self.open).find(|depth| inner(*depth).is_some_and(is_built_in));
        library.or_else(|| (0..site.places.len()).find(|depth| inner(*depth).is_some_and(|unit| !unit.is_macro())))
    }

    /// The variables of the instance that has `places[depth]`, if it is of an imported POU that the net touches.
    pub fn variables_at(&self, site: &Site, depth: usize) -> Option<&Variables<'a>> {
        self.variables.get(&(site.places[depth].base, depth))
    }

    pub fn holds_variable(&self, site: &Site) -> bool {
        (0..site.places.len()).filter_map(|depth| self.variables_at(site, depth)?.held_by(site.node)).next().is_some()
    }

    fn load_variables(&mut self, site: &Site<'a>) {
        for (depth, place) in site.places.iter().enumerate() {
            if let Some(network) = place.unit.network() {
                self.variables.entry((place.base, depth)).or_insert_with(|| Variables::new(network, place));
            }
        }
    }

    fn join_variables(&mut self, site: &Site<'a>) {
        self.load_variables(site);
        let all = (0..site.places.len()).filter_map(|depth| self.variables_at(site, depth));
        let others: Vec<_> = all.flat_map(|variables| variables.other_values(site.node)).collect();
        self.due.extend(others.into_iter().filter(|node| !self.nodes.contains(node)));
    }

    /// What a coil or a box assigns is a variable of its own, even if its value is just another's.
    fn is_assigned(&self, site: &Site) -> bool {
        (0..site.places.len()).filter_map(|depth| self.variables_at(site, depth)).any(|it| it.is_assigned(site.node))
    }

    /// Whether the node lies in a sealed box, and is not one of its inputs.
    fn is_sealed_off(&self, site: &Site) -> bool {
        self.sealed_box(site).is_some_and(|depth| site.pin_role(depth) != Some(Role::Input))
    }

    fn go_upstream(&mut self, site: &Site) {
        let (program, flow) = (self.program, &self.program.dataflow);
        if self.is_assigned(site) {
            return;
        }
        if flow.node(site.node).op != Op::Copy || self.is_sealed_off(site) {
            return self.writers.push(site.node);
        }
        let is_named = |node| program.top.site(node).signal().is_some();
        let mut feeder = before_queue(program, flow.operand(site.node, 0));
        // A wire in a box with an EN passes a gate, which holds it while the box is disabled.
        while flow.node(feeder).op == Op::Gate && !is_named(feeder) {
            feeder = flow.operand(feeder, 2);
        }
        if is_named(feeder) { self.due.push(feeder) } else { self.writers.push(site.node) }
    }

    fn go_downstream(&mut self, from: NodeId) {
        let (program, readers, flow) = (self.program, self.readers, &self.program.dataflow);
        let mut ways = vec![Read { from, by: from, is_prev: false, is_in_expression: false }];
        while let Some(way) = ways.pop() {
            for by in readers.of(way.by) {
                let (site, op) = (program.top.site(by), flow.node(by).op);
                if self.is_sealed_off(&site) || (op == Op::Gate && flow.operand(by, 2) != way.by) {
                    continue;
                }
                if site.signal().is_some() {
                    self.reads.push(Read { by, ..way });
                    self.load_variables(&site);
                    if op == Op::Copy && !way.is_prev && !way.is_in_expression && !self.is_assigned(&site) {
                        self.due.push(by);
                    }
                    continue;
                }
                let is_prev = way.is_prev || matches!(op, Op::Prev { .. });
                let is_in_expression = way.is_in_expression || !matches!(op, Op::Prev { .. } | Op::Gate | Op::Copy);
                if self.passed.insert((by, is_prev)) {
                    ways.push(Read { from, by, is_prev, is_in_expression });
                }
            }
        }
    }
}
