//! Checking a macro that cannot run on its own, because a parameter has no default.
//!
//! It is compiled with one set of stand-ins after another. An error that a stand-in causes goes away with another, or
//! changes its words, so what stays the same through all of them is the macro's own.

use super::expand::StandIn;
use super::syntax::ast::Block;
use super::{Definition, Workspace};
use crate::source::{Diagnostic, Report, Span};
use crate::value::{Bounds, Kind, Scalar, Type};

/// The numbers rise or fall from one parameter to the next, so that one trial suits a range such as `LOW..HIGH`.
const NUMBERS: [(i128, i128); 5] = [(2, 1), (9, -1), (1, 0), (100, 10), (30_000, 1)];
/// How many of the types in sight are tried, after the built-in ones.
const MOST_DECLARED: usize = 8;

impl Workspace {
    /// The errors that the macro has whatever its parameters are. `compile` makes one trial.
    pub fn errors_in(
        &self,
        definition: &Definition,
        compile: impl Fn(&StandIn) -> Result<(), Report>,
    ) -> Vec<Diagnostic> {
        let mut trials = Vec::new();
        for stand_in in self.stand_ins(definition) {
            match compile(&stand_in) {
                Ok(()) => return Vec::new(),
                // After passing a limit the compiler stops looking, so the trial says nothing about other errors.
                Err(report) if report.diagnostics.iter().any(|each| each.is_final) => {}
                Err(report) => trials.push(report.diagnostics),
            }
        }
        // A size that is refused hides the errors in all that depends on it.
        let is_thorough = |errors: &Vec<Diagnostic>| !errors.iter().any(|it| is_in_a_size(it.span, &definition.block));
        if trials.iter().filter(|errors| is_thorough(errors)).count() >= 2 {
            trials.retain(is_thorough);
        }
        let Some(mut common) = trials.pop().filter(|_| !trials.is_empty()) else { return Vec::new() };
        for errors in trials {
            common.retain(|it| errors.iter().any(|other| (other.span, &other.message) == (it.span, &it.message)));
        }
        common
    }

    /// No two have the same type or the same numbers.
    fn stand_ins(&self, definition: &Definition) -> impl Iterator<Item = StandIn> {
        let scalars = [Scalar::Real, Scalar::Dint, Scalar::Bool, Scalar::Dword, Scalar::Time].map(Type::of);
        let wider = [Kind::String(8).into(), Type::of(Scalar::Int).array(Bounds::from_zero(2))];
        let declared = self.visible_definitions(definition.file).flat_map(|(_, it)| it.types.values().cloned());
        let declared = declared.filter(|ty| matches!(ty.kind(), Kind::Enum(_) | Kind::Struct(..))).take(MOST_DECLARED);
        let numbers = (0..).flat_map(|round| NUMBERS.map(|(first, step)| (first + 10 * round, step)));
        let types = scalars.into_iter().chain(wider).chain(declared);
        types.zip(numbers).map(|(ty, (first, step))| StandIn { ty, first, step })
    }
}

/// Whether it lies in a statement's type or repeats, or among the block's constants and types.
fn is_in_a_size(span: Span, block: &Block) -> bool {
    match block.statements.iter().find(|statement| statement.span.contains(span)) {
        Some(statement) => {
            let is_in_repeats = statement.head.contains(span) && span != statement.name.span;
            is_in_repeats || statement.ty.as_ref().is_some_and(|ty| ty.span.contains(span))
        }
        None => block.span.contains(span) && !block.panel.as_ref().is_some_and(|panel| panel.span.contains(span)),
    }
}
