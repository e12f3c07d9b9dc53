//! The warning for a box whose output goes nowhere.

use rustc_hash::FxHashSet;

use super::fault::Faults;
use super::{Unit, Workspace};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{Element, Expr, Role, TestStep, TestStepKind};
use crate::value::Name;

pub fn warn(unit: &Unit, workspace: &Workspace, faults: &mut Faults) {
    let Some(block) = unit.block() else { return };
    let mut observed = Vec::new();
    block.panel.iter().for_each(|panel| in_element(panel, &mut observed));
    let file_tests = workspace.tree(block.span.file).tests.iter().filter(|_| block.is_diagram);
    block.tests.iter().chain(file_tests).for_each(|test| in_steps(&test.steps, &mut observed));

    let mut read: FxHashSet<&Name> = observed.into_iter().flat_map(Expr::reads).map(|read| &read.root.name).collect();
    for statement in &block.statements {
        let sources = statement.value.iter().flat_map(Expr::reads).map(|read| &read.root.name);
        read.extend(sources.filter(|source| **source != statement.name.name));
    }

    for member in unit.members.iter().filter(|member| member.role == Role::Local && !read.contains(&member.name)) {
        let Some(statement) = &member.statement else { continue };
        let has_output = member.instances.first().is_none_or(|each| each.unit.pins(Role::Output).next().is_some());
        let is_kept = statement.is_retained || statement.address.is_some() || member.name.as_str().starts_with('_');
        if has_output && !is_kept {
            let warning =
                Diagnostic::warning(statement.name.span, format!("the output of `{}` goes nowhere", member.name));
            faults.add(
                warning.hint("wire it, declare it `out`, or start its name with _ if it is only there to be watched"),
            );
        }
    }
}

fn in_element<'a>(element: &'a Element, found: &mut Vec<&'a Expr>) {
    found.extend(element.arguments.iter().map(|argument| &argument.value));
    element.children.iter().for_each(|child| in_element(child, found));
}

fn in_steps<'a>(steps: &'a [TestStep], found: &mut Vec<&'a Expr>) {
    for step in steps {
        match &step.kind {
            TestStepKind::Act { value, .. } => found.extend(value),
            TestStepKind::Expect { condition, .. } => found.push(condition),
            TestStepKind::If { condition, steps } => {
                found.push(condition);
                in_steps(steps, found);
            }
            TestStepKind::For { steps, .. } | TestStepKind::AtScan { steps, .. } => in_steps(steps, found),
            TestStepKind::Wait(_) => {}
        }
    }
}
