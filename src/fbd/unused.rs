//! The warning for a box whose output goes nowhere.

use rustc_hash::FxHashSet;

use super::Workspace;
use super::syntax::ast::Test;
use super::syntax::{Holder, Mention};
use crate::model::{Role, Unit};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::value::Name;

pub fn warn(unit: &Unit, workspace: &Workspace, diagnostics: &mut Diagnostics) {
    let Some((definition, block)) = unit.as_macro().zip(workspace.block_of(unit)) else { return };
    let file_tests = workspace.tree(block.span.file).tests.iter().filter(|_| definition.is_diagram);
    let mentions = block.mentions().into_iter().chain(file_tests.flat_map(Test::mentions));
    let is_by_another =
        |mention: &Mention| !matches!(mention.holder, Holder::Statement(it) if it.name.name == mention.read.root.name);
    let read: FxHashSet<&Name> = mentions.filter(is_by_another).map(|mention| &mention.read.root.name).collect();

    for member in unit.members.iter().filter(|member| member.role == Role::Local && !read.contains(&member.name)) {
        let Some(declaration) = &member.declaration else { continue };
        let has_output = member.instances.first().is_none_or(|each| each.unit.pins(Role::Output).next().is_some());
        let is_kept = declaration.is_retained || declaration.address.is_some() || member.name.as_str().starts_with('_');
        if has_output && !is_kept {
            let warning = Diagnostic::warning(
                Code::UnusedOutput,
                declaration.name_span,
                format!("the output of `{}` goes nowhere", member.name),
            );
            diagnostics.add(
                warning.hint("wire it, declare it `out`, or start its name with _ if it is only there to be watched"),
            );
        }
    }
}
