//! What an exam lays down for every file that it marks: the period, and what the names in its tests mean.

use super::expand::Expander;
use super::scope::Scope;
use super::syntax::ast::{Block, Test};
use super::{Definition, Observer, Workspace};
use crate::circuit::Signal;
use crate::model::script::Script;
use crate::model::{Constant, DEFAULT_PERIOD, Definitions, variant_of};
use crate::source::{Diagnostic, Diagnostics, FileId, Report, Sources};
use crate::value::{Duration, Kind, Name, NameMap, Type, Value};

pub struct Terms {
    pub period: Duration,
    /// The constants and the values of enumerations that the exam sees.
    values: NameMap<Term>,
    types: NameMap<Type>,
}

struct Term {
    constant: Constant,
    /// Whether the exam cannot mean a signal by this name, so that it stands even if a hand-in has one.
    hides_signal: bool,
}

impl Terms {
    pub fn of(exam: &Workspace) -> Result<Self, Report> {
        let diagram = exam.tree(FileId::MAIN).diagram();
        let (mut locals, mut period, mut diagnostics) =
            (Definitions::default(), DEFAULT_PERIOD, Diagnostics::default());
        if let Some(block) = diagram {
            let definition = Definition { file: FileId::MAIN, block: block.clone() };
            let preamble = Expander::new(exam, &mut diagnostics).preamble(&definition);
            (locals, period) = diagnostics.note(preamble).ok_or_else(|| exam.report(diagnostics.finish()))?;
        }
        let mut terms = Self { period, values: NameMap::default(), types: NameMap::default() };
        terms.gather(Scope { locals: &locals, ..Scope::of_file(exam, FileId::MAIN) }, diagram.map(|block| &**block));
        Ok(terms)
    }

    /// The nearest definition of a name stands, as it does in the exam itself.
    fn gather(&mut self, exam: Scope, diagram: Option<&Block>) {
        // A model answer shows which names are signals. Without one, only the exam's own constants are surely not.
        let model = diagram.filter(|diagram| !diagram.statements.is_empty());
        let mut add = |name: &Name, constant: Constant, is_own_constant: bool| {
            if model.is_none_or(|model| model.statement(name).is_none()) {
                let hides_signal = is_own_constant || model.is_some();
                self.values.entry(name.clone()).or_insert(Term { constant, hides_signal });
            }
        };
        let built_in = |file| exam.workspace.sources.get(file).is_some_and(|source| source.path.is_none());
        let files =
            || [(FileId::MAIN, exam.locals)].into_iter().chain(exam.workspace.visible_definitions(FileId::MAIN));
        for of_libraries in [false, true] {
            let layer = || files().filter(|(file, _)| (*file != FileId::MAIN && built_in(*file)) == of_libraries);
            for (name, constant) in layer().flat_map(|(_, definitions)| &definitions.constants) {
                add(name, constant.clone(), !of_libraries);
            }
            for (name, ty) in layer().flat_map(|(_, definitions)| &definitions.types) {
                self.types.entry(name.clone()).or_insert_with(|| ty.clone());
                let Kind::Enum(enumeration) = ty.kind() else { continue };
                for (position, variant) in (0..).zip(&enumeration.variants) {
                    let value = Value { ty: ty.clone(), leaves: vec![position] };
                    add(variant, Constant::Typed(Signal::constant(&value)), false);
                }
            }
        }
    }

    /// One of the exam's tests, for a hand-in. A name that the exam does not define is the hand-in's.
    pub fn script(&self, hand_in: Observer, test: &Test, sources: &Sources) -> Result<Script, Vec<Diagnostic>> {
        let theirs = hand_in.scope();
        let mut locals = theirs.locals.clone();
        for (name, ty) in &self.types {
            locals.types.insert(name.clone(), counterpart(ty, theirs).unwrap_or(ty).clone());
        }
        for (name, term) in
            self.values.iter().filter(|(name, it)| it.hides_signal || theirs.members.get(name).is_none())
        {
            locals.constants.insert(name.clone(), translated(&term.constant, theirs).unwrap_or(term.constant.clone()));
        }
        hand_in.script_in(Scope { locals: &locals, ..theirs }, test, sources)
    }
}

/// The hand-in's enumeration of the same name. Its signals are of that type, whose values may be in another order.
fn counterpart<'a>(ty: &Type, theirs: Scope<'a>) -> Option<&'a Type> {
    let Kind::Enum(ours) = ty.kind() else { return None };
    let named = theirs.all_definitions().find_map(|definitions| definitions.types.get(&ours.name));
    named.filter(|ty| matches!(ty.kind(), Kind::Enum(_)))
}

/// A value of one of the exam's enumerations, as the hand-in's value of the same name.
fn translated(constant: &Constant, theirs: Scope) -> Option<Constant> {
    let Constant::Typed(signal) = constant else { return None };
    let Kind::Enum(ours) = signal.ty.kind() else { return None };
    let name = &ours.variants[signal.as_constant()?.leaves[0] as usize];
    let others = theirs.all_definitions().flat_map(|definitions| definitions.types.values());
    let value = counterpart(&signal.ty, theirs).into_iter().chain(others).find_map(|ty| variant_of(ty, name))?;
    Some(Constant::Typed(Signal::constant(&value)))
}
