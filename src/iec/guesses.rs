//! The declarations whose meaning depends on a dialect that nobody has stated. Lowering warns of the statements.

use super::overlap::Overlaps;
use super::problem::Problem;
use super::project::{Project, TypeRef, Variable};
use super::types::{Locals, Types};
use crate::limits;
use crate::source::{Code, Span};
use crate::value::Kind;

pub fn warnings(project: &Project) -> Vec<Problem> {
    if !project.rules().is_guess || project.pous.is_empty() {
        return Vec::new();
    }
    let warning = |(span, what): (Span, String)| {
        let hint = "for CODESYS or TwinCAT give --dialect codesys, and to confirm this, --dialect openplc";
        Problem::warning(Code::DialectGuess, what).at(span).hint(hint)
    };
    let mut found: Vec<_> = enumerations(project).chain(tasks(project)).chain(addresses(project)).collect();
    found.sort_by_key(|(span, _)| span.start);
    found.into_iter().take(limits::ERRORS).map(warning).collect()
}

fn variables(project: &Project) -> impl Iterator<Item = &Variable> {
    project.globals.iter().chain(project.pous.iter().flat_map(|pou| &pou.variables))
}

fn enumerations(project: &Project) -> impl Iterator<Item = (Span, String)> {
    let (mut types, declared) = (Types::new(project), project.types.values().chain(variables(project)));
    declared.filter(|it| matches!(it.ty, TypeRef::Enum(_)) && it.initial.is_none()).filter_map(move |declared| {
        let ty = types.of(declared, &Locals::default()).ok()?;
        let Kind::Enum(enumeration) = ty.kind() else { return None };
        let zero = enumeration.numbers.iter().position(|number| *number == 0).filter(|at| *at > 0)?;
        let (name, first, zero) = (&declared.name, &enumeration.variants[0], &enumeration.variants[zero]);
        Some((declared.span, format!("`{name}` starts at {first} here, as in OpenPLC, and at {zero} in CODESYS")))
    })
}

fn tasks(project: &Project) -> Option<(Span, String)> {
    let [first, second] = project.programs.array_windows().find(|[first, second]| first.priority > second.priority)?;
    let (earlier, later) = (&first.name, &second.name);
    Some((second.span, format!("`{later}` runs after `{earlier}` here, as in OpenPLC, and before it in CODESYS")))
}

fn addresses(project: &Project) -> Vec<(Span, String)> {
    let overlaps = Overlaps::laid_out(project, true);
    let sharing = |part: &Variable| {
        let whole = overlaps.of(part).map(|overlap| overlap.whole).filter(|whole| whole.address != part.address)?;
        let (name, whole) = (&part.name, &whole.name);
        Some((part.span, format!("`{name}` is apart from `{whole}` here, as in OpenPLC, and in its memory in CODESYS")))
    };
    variables(project).filter_map(sharing).collect()
}
