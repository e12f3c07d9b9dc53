//! What names mean at one place in the source.

use std::sync::LazyLock;

use super::Workspace;
use super::budget::CompileBudget;
use super::syntax::ast::Ident;
use crate::circuit::NodeId;
use crate::model::{Constant, DEFAULT_PERIOD, Definitions, Member, Members, Unit, variant_of};
use crate::source::{Code, CompileResult, Diagnostic, FileId, Span, fail};
use crate::value::{Duration, Name, Number, Part, Value};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub workspace: &'a Workspace,
    pub file: FileId,
    /// The enclosing block's parameters, constants and types.
    pub locals: &'a Definitions,
    /// The indices of the repetitions around this place, outermost first.
    pub indices: &'a [(Name, i64)],
    pub members: &'a Members,
    /// Where the members' nodes start.
    pub base: NodeId,
    pub period: Duration,
    /// A panel, a test or a watch may look inside macros, but has no state for `prev`.
    pub is_observer: bool,
    /// Whether signals may be read, as they may not in a constant.
    pub has_wires: bool,
    /// What the work is counted against. One expression that a user types needs no count.
    pub budget: Option<&'a CompileBudget>,
}

pub enum Meaning<'a> {
    Number(Number),
    Constant(&'a Constant),
    Member(&'a Member),
    Variant(Value),
    Seed,
}

/// Whose a name is. The nearer hides the further.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Own,
    /// From another of the user's files.
    Used,
    BuiltIn,
}

/// The part of a signal that lies at an address. An array's elements follow one another.
pub fn element_at(member: &Member, address: &Name) -> Option<Part> {
    let (distance, ty) = (member.address()?.distance_to(address.as_str())?, &member.signal.as_ref()?.ty);
    match ty.element() {
        None => (distance == 0).then(|| Part { steps: Vec::new(), ty: ty.clone(), first_leaf: 0 }),
        Some(_) => ty.atoms().into_iter().nth(distance),
    }
}

impl<'a> Scope<'a> {
    pub fn of_file(workspace: &'a Workspace, file: FileId) -> Self {
        static EMPTY: LazyLock<(Definitions, Members)> = LazyLock::new(Default::default);
        let (locals, members) = &*EMPTY;
        Self {
            workspace,
            file,
            locals,
            indices: &[],
            members,
            base: 0,
            period: DEFAULT_PERIOD,
            is_observer: false,
            has_wires: true,
            budget: None,
        }
    }

    /// Looking into an instance of a finished unit.
    pub fn observing(workspace: &'a Workspace, unit: &'a Unit, base: NodeId) -> Self {
        let file = unit.as_macro().map(|definition| definition.span.file).filter(|file| *file != FileId::NONE);
        let file = file.unwrap_or(FileId::MAIN);
        let outer = Self::of_file(workspace, file);
        Self { locals: &unit.locals, members: &unit.members, base, period: unit.period, is_observer: true, ..outer }
    }

    /// Counts the handling of so many values against the compiler's budget.
    pub fn spend(&self, values: usize, span: Span) -> CompileResult<()> {
        self.budget.map_or(Ok(()), |budget| budget.spend(values, span))
    }

    pub fn meaning(&self, ident: &Ident) -> CompileResult<Meaning<'a>> {
        let name = &ident.name;
        if let Some((_, index)) = self.indices.iter().rfind(|(index, _)| index == name) {
            return Ok(Meaning::Number(Number::Integer((*index).into())));
        }
        if let Some(member) = self.members.get(name).filter(|_| !self.locals.constants.contains_key(name)) {
            return Ok(Meaning::Member(member));
        }
        let constant = match self.locals.constants.get(name) {
            Some(local) => Some((Nearness::Own, local)),
            None => self.workspace.constant(self.file, ident)?.map(|(file, it)| (self.nearness(file), it)),
        };
        // A value of an enumeration hides a constant from further away, as any nearer name does.
        let nearer_than = constant.map(|(nearness, _)| nearness).or(name.is("seed").then_some(Nearness::BuiltIn));
        match (self.variant(ident, nearer_than)?, constant) {
            (Some(value), _) => Ok(Meaning::Variant(value)),
            (None, Some((_, Constant::Untyped(number)))) => Ok(Meaning::Number(*number)),
            (None, Some((_, constant))) => Ok(Meaning::Constant(constant)),
            (None, None) if name.is("seed") => Ok(Meaning::Seed),
            (None, None) if !name.as_str().starts_with('%') => Err(self.unknown(ident).into()),
            (None, None) if !self.is_observer => fail(
                Code::NotASignal,
                ident.span,
                "logic reads a signal by its name; only tests, claims and watches take an address",
            ),
            (None, None) => match self.members.iter().find(|member| element_at(member, name).is_some()) {
                Some(member) => Ok(Meaning::Member(member)),
                None => fail(Code::UnknownName, ident.span, format!("no signal is at {}", name.as_str())),
            },
        }
    }

    fn nearness(&self, file: FileId) -> Nearness {
        match self.workspace.sources.get(file) {
            _ if file == self.file => Nearness::Own,
            Some(source) if self.workspace.libraries.has(source) => Nearness::BuiltIn,
            _ => Nearness::Used,
        }
    }

    pub fn hides_constant(&self, ident: &Ident) -> bool {
        self.members.get(&ident.name).is_some()
            && Scope { members: &Members::default(), ..*self }.meaning(ident).is_ok()
    }

    /// The nearest value of an enumeration that has this name.
    fn variant(&self, ident: &Ident, nearer_than: Option<Nearness>) -> CompileResult<Option<Value>> {
        if nearer_than == Some(Nearness::Own) {
            return Ok(None);
        }
        let files = self.workspace.visible_definitions(self.file).map(|(file, it)| (self.nearness(file), it));
        let mut matches = Vec::new();
        for (nearness, definitions) in [(Nearness::Own, self.locals)].into_iter().chain(files) {
            let values = definitions.types.values().filter_map(|ty| variant_of(ty, &ident.name));
            matches.extend(values.map(|value| (nearness, value)));
        }
        let nearest = matches.iter().map(|(nearness, _)| *nearness).min();
        let nearest = nearest.filter(|nearest| nearer_than.is_none_or(|rival| *nearest < rival));
        let mut matches = matches.into_iter().filter(|(each, _)| Some(*each) == nearest).map(|(_, value)| value);
        let Some(first) = matches.next() else { return Ok(None) };
        match matches.find(|other| other.ty != first.ty) {
            Some(second) => {
                fail(Code::AmbiguousName, ident.span, format!("`{}` could mean `{first}` or `{second}`", ident.name))
            }
            None => Ok(Some(first)),
        }
    }

    /// The constant that a value of an enumeration hides, which is still meant where no enumeration fits.
    pub fn hidden_constant(&self, ident: &Ident) -> Option<&'a Constant> {
        let Ok(Meaning::Variant(_)) = self.meaning(ident) else { return None };
        Some(self.workspace.constant(self.file, ident).ok()??.1)
    }

    fn unknown(&self, ident: &Ident) -> Diagnostic {
        let members = self.members.iter().map(|member| &member.name);
        let constants = self.all_definitions().flat_map(|definitions| definitions.constants.keys());
        let names = members.chain(self.indices.iter().map(|(name, _)| name)).chain(constants);
        Diagnostic::error(
            Code::UnknownName,
            ident.span,
            format!("there is no signal or constant called `{}`", ident.name),
        )
        .suggest(ident.name.as_str(), names.map(Name::as_str))
    }

    pub fn all_definitions(&self) -> impl Iterator<Item = &'a Definitions> {
        [self.locals]
            .into_iter()
            .chain(self.workspace.visible_definitions(self.file).map(|(_, definitions)| definitions))
    }
}
