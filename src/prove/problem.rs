//! What is asked, and all that the world outside can do to the diagram meanwhile.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{NodeId, Op};
use crate::compile::{Engine, Program};
use crate::model::{Access, Member, Probe, Role, Target, Variable};
use crate::value::Type;

/// Whether some run ends with a scan in which `goal` is `wanted`.
#[derive(Clone)]
pub struct Problem {
    pub goal: Probe,
    pub wanted: bool,
    /// It has to be TRUE in the scan before that.
    pub after: Option<Probe>,
    /// They are TRUE in every scan of the run.
    pub assumptions: Vec<Probe>,
}

/// A program, with the ways into it.
pub struct Subject {
    pub program: Arc<Program>,
    pub controls: Vec<Control>,
    /// For each input, and each register that a `writable` wire has: its position among the controls.
    pub control_of: FxHashMap<NodeId, usize>,
    /// What drives the `writable` wires that a link can mark bad.
    pub failing_wires: FxHashSet<NodeId>,
    /// For each retained register: which of the retained variables restores it, and from which leaf.
    restored_from: FxHashMap<NodeId, (usize, usize)>,
    /// Planning is slow, and the standard checks ask hundreds of questions of one subject.
    fresh: OnceCell<Engine>,
}

/// One number, string or command that can be set or sent.
pub struct Control {
    pub target: Arc<Target>,
    /// None for a command that carries no value.
    pub ty: Option<Type>,
    /// Whether a link marks it bad after a time-out.
    pub can_fail: bool,
}

impl Problem {
    pub fn probes(&self) -> impl Iterator<Item = &Probe> {
        [&self.goal].into_iter().chain(&self.after).chain(&self.assumptions)
    }
}

impl Subject {
    /// Without `allows_writes`, nobody sets a `writable` wire.
    pub fn new(program: &Arc<Program>, allows_writes: bool) -> Self {
        let is_input = |member: &Member| member.role == Role::Input;
        let is_writable = |member: &Member| allows_writes && member.address().is_some_and(|it| it.is_writable);
        let from_devices = program.devices.iter().flat_map(|device| &device.inputs).flat_map(|input| &input.targets);
        let from_devices: FxHashSet<_> = from_devices.map(|target| target.nodes[0]).collect();
        let mut subject = Self {
            program: program.clone(),
            controls: Vec::new(),
            control_of: FxHashMap::default(),
            failing_wires: FxHashSet::default(),
            restored_from: FxHashMap::default(),
            fresh: OnceCell::new(),
        };
        let is_open = |unit: &_, member: &Member| {
            is_input(member)
                && (std::ptr::eq(unit, &*program.top) || member.is_operable() || member.address().is_some())
        };
        for (instance, member) in program.top.find_members(|unit, it| is_open(unit, it) || is_writable(it)) {
            let has_timeout = member.address().is_some_and(|address| address.timeout.is_some());
            for target in
                program.target_at(&instance.child(&member.name)).into_iter().flat_map(|it| parts(program, it, member))
            {
                let can_fail =
                    target.access != Access::Command && (has_timeout || from_devices.contains(&target.nodes[0]));
                if target.access != Access::Stored || allows_writes {
                    subject.add(target, can_fail);
                }
            }
        }
        for (position, variable) in program.state().retained.iter().enumerate() {
            for (leaf, register) in &variable.registers {
                // Any other input can have any value in any scan anyway.
                let control = subject.control_of.get(register).map(|control| &subject.controls[*control]);
                let is_command = control.is_some_and(|control| control.target.access == Access::Command);
                if is_command || matches!(program.dataflow.node(*register).op, Op::Prev { .. }) {
                    subject.restored_from.insert(*register, (position, *leaf));
                }
            }
        }
        subject
    }

    fn add(&mut self, target: Target, can_fail: bool) {
        let Ok(ty) = target.operand_type(target.verb()) else { return };
        if can_fail && target.access == Access::Stored {
            self.failing_wires.extend(target.nodes.iter().map(|node| self.program.dataflow.driver(*node)));
        }
        let registers = |node: &NodeId| self.program.state().writes_for(*node, 0).map(|(register, _)| register);
        let fed: Vec<_> = match target.access {
            Access::Stored => target.nodes.iter().flat_map(registers).collect(),
            _ => target.nodes.clone(),
        };
        if fed.iter().any(|node| !self.control_of.contains_key(node)) {
            self.control_of.extend(fed.into_iter().map(|node| (node, self.controls.len())));
            self.controls.push(Control { target: target.into(), ty, can_fail });
        }
    }

    /// One that has not scanned.
    pub fn engine(&self, seed: u64) -> Engine {
        self.fresh.get_or_init(|| Engine::new(self.program.clone(), 0)).with_seed(seed)
    }

    /// The variable and the leaf from which a restart gives a register its value, if that is retained.
    pub fn restorer(&self, register: NodeId) -> Option<(&Variable, usize)> {
        self.restored_from.get(&register).map(|(position, leaf)| (&self.program.state().retained[*position], *leaf))
    }
}

fn parts(program: &Program, whole: Target, member: &Member) -> Vec<Target> {
    match whole.ty.element() {
        _ if !member.is_command() => whole.ty.atoms().iter().map(|atom| whole.part(atom)).collect(),
        Some(_) => whole.ty.parts().iter().flat_map(|part| parts(program, whole.part(part), member)).collect(),
        None => program.target_at(&whole.path).into_iter().collect(),
    }
}
