//! All the Structured Text in one diagram's file, as one project.

use std::sync::Arc;

use super::lower::{Lowering, concerns_every_pou};
use super::problem::Problem;
use super::project::{PouKind, Project};
use super::st::{self, TextSection};
use super::{FindVariant, IecFile};
use crate::model::ForeignFile;
use crate::model::network::Network;
use crate::source::{Diagnostic, Dialect, Source, Span};
use crate::value::{Name, NameMap, Type, Value};

#[derive(Debug)]
pub struct EmbeddedText(IecFile);

/// Lowers the POUs one at a time, each once, since the diagram's macros have to be compiled in between.
pub struct Linking<'a> {
    project: &'a Project,
    lowering: Lowering<'a>,
}

impl EmbeddedText {
    /// With no dialect it is read as a `.st` file is. With `counts_bytes`, addresses count as TwinCAT's do.
    pub fn read(
        source: &Source,
        sections: &[TextSection],
        dialect: Option<Dialect>,
        counts_bytes: bool,
        find_variant: FindVariant,
    ) -> Result<Self, Vec<Diagnostic>> {
        let project = Project::new(Name::new("Project"), Dialect::Openplc, dialect);
        let mut project = Project { counts_bytes, names_its_tool: false, is_in_diagram: true, ..project };
        let mut problems: Vec<_> = sections.iter().filter_map(|it| it.read(&source.text, &mut project).err()).collect();
        st::finish(&mut project);
        problems.extend(project.problems.iter().filter(|it| concerns_every_pou(it)).cloned());
        if !problems.is_empty() {
            return Err(problems.into_iter().map(Problem::into_diagnostic).collect());
        }
        IecFile::new(&source.name, Ok(project), find_variant).map(Self).map_err(|error| vec![*error])
    }

    /// Whether it has a POU or a configuration of this name.
    pub fn has(&self, name: &Name) -> bool {
        self.0.project.pous.iter().any(|pou| pou.name == *name) || self.0.project.is_configuration(name)
    }

    /// Those that can be worked out from what is known so far.
    pub fn types(&self) -> NameMap<Type> {
        let mut types = self.0.types();
        types.retain(|name, _| !self.0.project.outer.types.contains_key(name));
        types
    }

    pub fn as_file(&self) -> &dyn ForeignFile {
        &self.0
    }

    pub fn library(&self) -> &'static str {
        self.0.library()
    }

    pub fn add_type(&mut self, name: &Name, ty: &Type) {
        self.0.project.add_outer_type(name, ty);
    }

    pub fn add_constant(&mut self, name: &Name, value: &Value, span: Span) {
        self.0.project.add_outer_constant(name, value, span);
    }

    /// One that `is_built_in` gives way to a standard function or block of its name.
    pub fn add_block(&mut self, name: &Name, is_function: bool, is_built_in: bool) {
        self.0.project.add_outer_block(name, is_function, is_built_in);
    }

    pub fn linking(&self) -> Linking<'_> {
        Linking { project: &self.0.project, lowering: self.0.lowering() }
    }

    /// A POU or the configuration as the whole diagram or, with no name, what the text would run as a `.st` file.
    pub fn diagram(&self, top: Option<&Name>) -> Result<Arc<Network>, Box<Diagnostic>> {
        match top {
            Some(name) if self.0.project.is_configuration(name) => Ok(self.0.lowering().configuration_alone()),
            _ => self.0.diagram(top.map(Name::as_str)),
        }
    }
}

impl Linking<'_> {
    /// The POUs and outer blocks that a POU or the configuration names.
    pub fn needs(&self, name: &Name) -> Vec<Name> {
        self.lowering.needs(name)
    }

    /// None unless it is an outer block.
    pub fn is_function(&self, name: &Name) -> Option<bool> {
        self.project.outer.blocks.get(name).map(|block| block.pou.kind == PouKind::Function)
    }

    /// Says how to call an outer block, or why it cannot be called.
    pub fn supply(&self, name: &Name, network: Result<Arc<Network>, Diagnostic>) {
        if let Some(block) = self.project.outer.blocks.get(name) {
            block.network.get_or_init(|| network.map_err(Problem::from));
        }
    }

    /// A POU or the configuration as a macro. All that it needs has to have been supplied.
    pub fn lower(&mut self, name: &Name) -> Result<Arc<Network>, Diagnostic> {
        self.lowering.as_macro(name).map_err(Problem::into_diagnostic)
    }
}
