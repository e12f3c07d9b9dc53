//! An explanation as it is shown, with each library box that is not open as one step.
//!
//! The search pays no heed to boxes. Afterwards the steps inside a closed one are taken out, and what they lead to
//! outside it becomes the causes of the pin through which it was entered.

use rustc_hash::FxHashSet;

use serde::{Deserialize, Serialize};

use super::frontier::NodeAtScan;
use super::{Kind, Step};
use crate::circuit::{NodeId, Op};
use crate::compile::Program;
use crate::model::{OpenBoxes, Role};
use crate::source::SignalPath;
use crate::value::Name;

/// A library box that a step lies in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LibraryBox {
    path: SignalPath,
    block: Name,
    /// The output that hands the step's value out of it, if one does.
    pin: Option<(SignalPath, NodeId)>,
}

/// The steps that are shown. The root is the first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub steps: Vec<Step>,
    /// For each, the step of the search to go on from if it is folded.
    pub sources: Vec<usize>,
    /// Steps of the search that have to be explained before a closed box has a cause to show.
    pub missing: Vec<usize>,
    /// The other folded steps that closed boxes hide.
    pub hidden: Vec<usize>,
}

/// Outermost first. An input pin is fed from outside, and so does not lie in its box.
pub fn boxes_around(program: &Program, lead: &NodeAtScan) -> Vec<LibraryBox> {
    let site = program.top.site(lead.node);
    let copies = lead.route.iter().rev().take_while(|node| program.dataflow.node(**node).op == Op::Copy);
    let carriers: Vec<_> = [&lead.node].into_iter().chain(copies).map(|node| program.top.site(*node)).collect();
    let depths = site.library_boxes().filter(|depth| site.pin_role(*depth) != Some(Role::Input));
    let describe = |depth: usize| {
        let path = site.instance_path(depth + 1);
        let mut outputs = carriers.iter().filter(|it| it.pin_role(depth) == Some(Role::Output));
        let output = outputs.rfind(|it| it.instance_path(depth + 1) == path);
        let pin = output.and_then(|it| Some((it.signal()?.0, it.node)));
        Some(LibraryBox { path, block: site.places[depth].instance()?.unit.name.clone(), pin })
    };
    depths.filter_map(describe).collect()
}

impl Outline {
    pub fn new(found: &[Step], open: &OpenBoxes) -> Self {
        let (search, mut outline) = (Search { found, open }, Self::default());
        outline.add(search.shown(0, None), 0);
        let mut position = 0;
        while let Some(&source) = outline.sources.get(position) {
            let inside = search.inside(source);
            let causes = search.causes_outside(&inside);
            let mut folded = inside.steps.iter().copied().filter(|it| *it != source && found[*it].is_folded());
            match causes.first() {
                None => outline.missing.extend(folded.clone()),
                Some(first) if !inside.leads_to_trigger => outline.missing.push(*first),
                Some(_) => {}
            }
            outline.hidden.extend(folded.clone());

            let step = &mut outline.steps[position];
            step.hidden = inside.steps.len() - 1;
            if inside.steps.iter().any(|it| found[*it].kind == Kind::Fault)
                && causes.iter().all(|it| !found[*it].is_bad)
            {
                step.kind = Kind::Fault;
            }
            if let Some(unexplained) = folded.next().filter(|_| causes.is_empty()) {
                (step.folded, outline.sources[position]) = (found[unexplained].folded.clone(), unexplained);
            }
            for cause in causes {
                let added = outline.add(search.shown(cause, Some(source)), cause);
                outline.steps[position].causes.push(added);
            }
            position += 1;
        }
        outline
    }

    fn add(&mut self, step: Step, source: usize) -> usize {
        self.steps.push(step);
        self.sources.push(source);
        self.steps.len() - 1
    }
}

/// All the steps that the search has found.
struct Search<'a> {
    found: &'a [Step],
    open: &'a OpenBoxes,
}

/// What lies behind one step that is shown.
struct Inside {
    /// That step, and those of its closed box that explain it.
    steps: Vec<usize>,
    /// Their other causes. Following only triggers comes first.
    exits: Vec<usize>,
    /// Whether following only triggers leads out of the box.
    leads_to_trigger: bool,
}

impl Search<'_> {
    fn closed_box(&self, step: usize) -> Option<&LibraryBox> {
        self.found[step].boxes.iter().find(|it| !self.open.has(&it.path))
    }

    fn inside(&self, entry: usize) -> Inside {
        let closed = self.closed_box(entry).map(|it| &it.path);
        let is_hidden = |step: usize| {
            closed.is_some() && self.closed_box(step).map(|it| &it.path) == closed && !self.found[step].kind.is_event()
        };
        let triggers = std::iter::successors(Some(entry), |step| self.found[*step].causes.first().copied());
        let leads_to_trigger = triggers.skip(1).any(|step| !is_hidden(step));
        let (mut inside, mut due) = (Inside { steps: Vec::new(), exits: Vec::new(), leads_to_trigger }, vec![entry]);
        while let Some(step) = due.pop() {
            if step == entry || is_hidden(step) {
                inside.steps.push(step);
                due.extend(self.found[step].causes.iter().rev());
            } else {
                inside.exits.push(step);
            }
        }
        inside
    }

    /// A box may read one input in several places, and that is still one cause. Its settings come last.
    fn causes_outside(&self, inside: &Inside) -> Vec<usize> {
        let mut causes = inside.exits.clone();
        if inside.steps.len() > 1 {
            let mut seen = FxHashSet::default();
            causes.retain(|cause| seen.insert((&self.found[*cause].path, self.found[*cause].kind.is_action())));
            let others = usize::from(inside.leads_to_trigger).min(causes.len());
            causes[others..].sort_by_key(|cause| self.found[*cause].kind == Kind::Constant);
        }
        causes
    }

    /// A step without its causes, named after the pin of its closed box if it has one.
    fn shown(&self, source: usize, effect: Option<usize>) -> Step {
        let mut step = Step { causes: Vec::new(), ..self.found[source].clone() };
        let is_entered = |each: &&LibraryBox| {
            each.pin.is_some() && effect.is_none_or(|it| self.found[it].boxes.iter().all(|was| was.path != each.path))
        };
        let open = self.found[source].boxes.iter().take_while(|it| self.open.has(&it.path));
        step.open_box = open.filter(is_entered).last().map(|it| it.path.clone());

        let Some(LibraryBox { path, block, pin: Some((pin, node)) }) = self.closed_box(source) else { return step };
        // An action is told by the name of what it was aimed at.
        if !step.kind.is_action() || step.nodes.last() == Some(node) {
            (step.path, step.block, step.closed_box) = (pin.to_string(), Some(block.clone()), Some(path.clone()));
        }
        step
    }
}

impl Kind {
    fn is_action(self) -> bool {
        use Kind::*;
        matches!(self, Set(_) | Sent(_) | Force(_) | Mark(_) | Released(_) | MarkedGood(_))
    }

    /// Whether it comes from outside the diagram, so that no box may hide it.
    fn is_event(self) -> bool {
        self.is_action() || matches!(self, Self::Edit(_) | Self::NewInEdit(_) | Self::Clock)
    }
}
