//! What comes from outside in one scan, as inputs of the circuit, and those inputs read back as actions.

use rustc_hash::FxHashMap;

use super::operations::{Symbol, stored_form};
use crate::circuit::NodeId;
use crate::model::{Access, ActionKind};
use crate::prove::cone::Cone;
use crate::prove::logic::words::{self, Word};
use crate::prove::logic::{Aig, Lit};
use crate::prove::problem::{Control, Subject};
use crate::prove::running::{Run, Step};
use crate::simulator::Action;
use crate::value::{Kind, Value};

pub struct Outside {
    controls: Vec<ControlBits>,
    /// For an input or a writable register: whether it is given a value in this scan, and which.
    pub given: FxHashMap<NodeId, Vec<(Lit, Symbol)>>,
    /// The seed, if this is a scan 0.
    pub seed: Word,
    /// The diagram is stopped after this scan, and started again.
    pub restarts: Lit,
    /// So many more scans like this one come before it.
    pub skipped: Word,
}

struct ControlBits {
    control: usize,
    /// An input has a value in every scan.
    happens: Lit,
    leaves: Vec<Word>,
    is_bad: Lit,
}

impl Outside {
    pub fn new(cone: &Cone, aig: &mut Aig, skip_width: usize) -> Self {
        let (seed, skipped) = (aig.inputs(64), aig.inputs(skip_width));
        let restarts = if cone.has_retained { aig.input() } else { Lit::FALSE };
        let mut outside = Self { controls: Vec::new(), given: FxHashMap::default(), seed, restarts, skipped };
        for position in &cone.controls {
            outside.add(cone.subject, *position, aig);
        }
        outside
    }

    fn add(&mut self, subject: &Subject, position: usize, aig: &mut Aig) {
        let Control { target, ty, can_fail } = &subject.controls[position];
        let happens = if target.access == Access::Input { Lit::TRUE } else { aig.input() };
        let (mut leaves, is_bad) = (Vec::new(), if *can_fail { aig.input() } else { Lit::FALSE });
        for atom in ty.iter().flat_map(|ty| ty.atoms()) {
            for repr in atom.ty.leaf_reprs() {
                let mut word = aig.inputs(repr.width() as usize);
                if let Kind::Enum(enumeration) = atom.ty.kind() {
                    let is_no_value = aig.is_at_least(&word, enumeration.variants.len() as i128);
                    word = aig.zero_if(is_no_value, &word);
                }
                leaves.push(word);
            }
        }
        let mut give = |node, when, bits| self.given.entry(node).or_default().push((when, Symbol { bits, is_bad }));
        let is_command = target.access == Access::Command;
        if is_command {
            give(target.nodes[0], Lit::TRUE, vec![happens]);
        }
        for (node, word) in target.nodes[usize::from(is_command)..].iter().zip(&leaves) {
            if target.access != Access::Stored {
                give(*node, happens, word.clone());
                continue;
            }
            // Beside the value, a register may note that it has been set.
            for (register, flag) in subject.program.state().writes_for(*node, 0) {
                give(register, happens, if flag == 1 { vec![Lit::TRUE] } else { word.clone() });
            }
        }
        self.controls.push(ControlBits { control: position, happens, leaves, is_bad });
    }

    /// What is TRUE if nothing is sent or written, and the bits of all inputs.
    pub fn levels(&self) -> (Vec<Lit>, Word) {
        let (inputs, others): (Vec<_>, Vec<_>) = self.controls.iter().partition(|bits| bits.happens == Lit::TRUE);
        let levels = inputs.into_iter().flat_map(|bits| bits.leaves.iter().flatten().copied().chain([bits.is_bad]));
        (others.into_iter().map(|bits| !bits.happens).chain([!self.restarts]).collect(), levels.collect())
    }

    /// The run in which the circuit's inputs are TRUE as `frames` lists them, by their gates in order.
    pub fn run(&self, subject: &Subject, aig: &Aig, frames: &[Vec<usize>]) -> Run {
        let (mut steps, mut before) = (Vec::new(), None::<Vec<u64>>);
        for inputs in frames {
            let values = aig.simulate(before.as_deref(), |gate| inputs.binary_search(&gate).is_ok().into());
            let before_in_run = before.as_deref().filter(|before| self.restarts.value_in(before) & 1 == 0);
            let actions = self.controls.iter().flat_map(|bits| bits.actions(subject, &values, before_in_run)).collect();
            let start = before_in_run.is_none().then(|| words::value_in(&self.seed, &values));
            steps.push(Step { start, actions, scans: 1 + words::value_in(&self.skipped, &values) });
            before = Some(values);
        }
        Run { steps }
    }
}

impl ControlBits {
    fn actions(&self, subject: &Subject, values: &[u64], before: Option<&[u64]>) -> Vec<Action> {
        let Control { target, ty, .. } = &subject.controls[self.control];
        let is_true = |lit: Lit, values: &[u64]| lit.value_in(values) & 1 == 1;
        let value_in = |values: &[u64]| {
            let ty = ty.clone()?;
            let leaves = ty.leaf_reprs().into_iter().zip(&self.leaves);
            let value = Value {
                leaves: leaves.map(|(repr, word)| stored_form(repr, words::value_in(word, values))).collect(),
                ty,
            };
            // Only what a recording can hold: no bytes behind the end of a string, and only one NaN.
            subject.program.value(&value.to_string(), &value.ty).ok()
        };
        let mut actions = Vec::new();
        let is_unchanged =
            target.access == Access::Input && before.is_some_and(|before| value_in(before) == value_in(values));
        if is_true(self.happens, values) && !is_unchanged {
            actions.extend(Action::new(target.verb(), target.clone(), value_in(values)));
        }
        if is_true(self.is_bad, values) != before.is_some_and(|before| is_true(self.is_bad, before)) {
            let verb = if is_true(self.is_bad, values) { ActionKind::MarkBad } else { ActionKind::MarkGood };
            actions.extend(Action::new(verb, target.clone(), None));
        }
        actions
    }
}
