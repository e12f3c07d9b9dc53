//! The steps of tests that act on a net or expect something of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Direction, Location, Reference};
use crate::circuit::NodeId;
use crate::compile::{CompiledTest, Program, TestCase};
use crate::model::script::{Step, StepKind};
use crate::source::Span;

pub fn references(program: &Program, tests: &[(TestCase, CompiledTest)], net: &BTreeSet<NodeId>) -> Vec<Reference> {
    let mut references = Vec::new();
    for of_one_block in tests.chunk_by(|(_, one), (_, next)| Arc::ptr_eq(&one.program, &next.program)) {
        let nodes = nodes_in(&of_one_block[0].1.program, program, net);
        for (case, test) in of_one_block {
            let mut steps = BTreeSet::new();
            find_steps(&test.script.steps, &nodes, &mut steps);
            let conditions =
                test.script.claim.iter().flat_map(|claim| claim.assumptions.iter().chain([&claim.condition]));
            steps.extend(
                conditions
                    .filter(|it| it.probe.sources().any(|node| nodes.contains(&node)))
                    .map(|it| (Direction::Read, it.span)),
            );
            for direction in [Direction::Write, Direction::Read] {
                let mut spans = steps.iter().filter(|(each, _)| *each == direction).map(|(_, span)| *span);
                let Some(span) = spans.next() else { continue };
                references.push(Reference {
                    direction,
                    location: Location::Test(case.span),
                    title: format!("test \"{}\"", case.name),
                    detail: program.workspace.sources.text(span).lines().next().unwrap_or_default().to_owned(),
                    span,
                    count: 1 + spans.count(),
                });
            }
        }
    }
    references
}

/// The same signals in a block that is tested on its own, from every instance of it in `program`.
fn nodes_in(tested: &Program, program: &Program, net: &BTreeSet<NodeId>) -> FxHashSet<NodeId> {
    let (block, mut nodes) = (tested.top.as_macro().map(|definition| definition.span), FxHashSet::default());
    for node in net {
        for place in program.top.site(*node).places {
            if place.unit.as_macro().map(|definition| definition.span) == block
                && let Some((path, _, _, leaf)) = place.unit.site(node - place.base).leaf()
                && let Some(signal) = tested.top.signal_at(&path)
            {
                nodes.extend(signal.wires.get(leaf).and_then(|wire| wire.node()));
            }
        }
    }
    nodes
}

fn find_steps(steps: &[Step], nodes: &FxHashSet<NodeId>, found: &mut BTreeSet<(Direction, Span)>) {
    let is_ours = |node: NodeId| nodes.contains(&node);
    for Step { kind, span } in steps {
        let is_read = match kind {
            StepKind::Act(act) => {
                if act.target.nodes.iter().copied().any(is_ours) {
                    found.insert((Direction::Write, *span));
                }
                act.value.as_ref().is_some_and(|value| value.sources().any(is_ours))
            }
            StepKind::Press(target, _) => {
                found.extend(target.nodes.iter().copied().any(is_ours).then_some((Direction::Write, *span)));
                false
            }
            StepKind::Expect(expectation, _) => expectation.sources().any(is_ours),
            StepKind::If(condition, inner) => {
                find_steps(inner, nodes, found);
                condition.sources().any(is_ours)
            }
            StepKind::AtScan(_, inner) => {
                find_steps(inner, nodes, found);
                false
            }
            StepKind::Wait(_) => false,
        };
        if is_read {
            found.insert((Direction::Read, *span));
        }
    }
}
