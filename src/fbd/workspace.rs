//! A file and all that it uses, and which names each of them can see.

use std::sync::Arc;

use super::Libraries;
use super::syntax::ast::{self, Ident};
use crate::iec::EmbeddedText;
use crate::model::ForeignFile;
use crate::model::network::Network;
use crate::model::panel::image::Image;
use crate::model::{Constant, Definitions, Member, Unit};
use crate::primitives::{self, Primitive};
use crate::source::{Code, CompileResult, Diagnostic, FileId, Report, Sources, Span, fail};
use crate::value::{Name, NameMap, Type};

#[derive(Debug)]
pub struct Workspace {
    pub sources: Sources,
    pub(super) libraries: &'static Libraries,
    pub(super) modules: Vec<Module>,
    pub(super) standard: Vec<FileId>,
}

#[derive(Debug, Default)]
pub(super) struct Module {
    pub tree: ast::File,
    pub uses: Vec<FileId>,
    pub definitions: Definitions,
    pub blocks: NameMap<Callee>,
    /// What stands for the tree, if the file is in another language.
    pub foreign: Option<Arc<dyn ForeignFile>>,
    /// The Structured Text in its tree.
    pub text: Option<EmbeddedText>,
    /// The folder that it was read as a part of.
    pub folder: Option<FileId>,
    pub symbols: NameMap<Arc<ast::Symbol>>,
    pub images: NameMap<Arc<Image>>,
}

/// A macro or a diagram, and the file whose names it sees.
#[derive(Clone, Debug)]
pub struct Definition {
    pub file: FileId,
    pub block: Arc<ast::Block>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Primitive(&'static Primitive),
    Macro(Definition),
    /// A block in another language.
    Network(Arc<Network>),
}

impl Workspace {
    pub(super) fn new(libraries: &'static Libraries) -> Self {
        Self { sources: Sources::default(), libraries, modules: Vec::new(), standard: Vec::new() }
    }

    pub fn report(&self, diagnostics: Vec<Diagnostic>) -> Report {
        Report { sources: self.sources.clone(), diagnostics }
    }

    pub fn tree(&self, file: FileId) -> &ast::File {
        &self.modules[file.index()].tree
    }

    pub fn foreign(&self, file: FileId) -> Option<&dyn ForeignFile> {
        self.modules[file.index()].foreign.as_deref()
    }

    pub fn folder_of(&self, file: FileId) -> Option<FileId> {
        self.modules[file.index()].folder
    }

    /// Whether it is one of the libraries that come with fbdsim.
    pub fn is_built_in(&self, file: FileId) -> bool {
        self.sources.get(file).is_some_and(|source| self.libraries.has(source))
    }

    /// Whether it is a macro that needs no `use`, such as TOGGLE.
    pub fn is_standard(&self, unit: &Unit) -> bool {
        unit.as_macro().is_some_and(|it| self.standard.contains(&it.span.file))
    }

    /// The tree that a unit of this workspace was compiled from, if it is a macro of a diagram's file.
    pub fn block_of(&self, unit: &Unit) -> Option<&Arc<ast::Block>> {
        self.block_at(unit.as_macro()?.span)
    }

    /// The block that a unit or a network with this span is. That of a text body lies inside its block's.
    pub fn block_at(&self, span: Span) -> Option<&Arc<ast::Block>> {
        let blocks = &self.modules.get(span.file.index())?.tree.blocks;
        blocks.get(blocks.partition_point(|block| block.span.end <= span.start)).filter(|it| it.span.contains(span))
    }

    pub fn definition_of(&self, unit: &Unit) -> Option<Definition> {
        self.block_of(unit).map(|block| Definition { file: block.span.file, block: block.clone() })
    }

    /// The statement that declares one of the members of such a unit.
    pub fn statement_of(&self, unit: &Unit, member: &Member) -> Option<&ast::Statement> {
        let (span, statements) = (member.declaration.as_ref()?.span, &self.block_of(unit)?.statements);
        statements.binary_search_by_key(&span, |statement| statement.span).ok().map(|position| &statements[position])
    }

    /// The files whose names `from` sees, nearest first.
    fn visible(&self, from: FileId) -> impl Iterator<Item = (FileId, &Module)> {
        let used = self.modules[from.index()].uses.iter().chain(&self.standard).copied();
        [from].into_iter().chain(used).map(|file| (file, &self.modules[file.index()]))
    }

    /// A file's own names come first, then those that it uses, then the standard ones.
    fn find<'a, T>(
        &'a self,
        from: FileId,
        ident: &Ident,
        table: fn(&Module) -> &NameMap<T>,
    ) -> CompileResult<Option<(FileId, &'a T)>> {
        let mut found = self.visible(from).filter_map(|(file, module)| Some((file, table(module).get(&ident.name)?)));
        let Some(first) = found.next() else { return Ok(None) };
        match found.find(|(file, _)| first.0 != from && *file != first.0 && !self.standard.contains(file)) {
            None => Ok(Some(first)),
            Some((second, _)) => {
                let [first, second] = [first.0, second].map(|file| self.sources.get(file).map_or("", |s| &s.name));
                fail(
                    Code::AmbiguousName,
                    ident.span,
                    format!("`{}` is declared in both {first} and {second}", ident.name),
                )
            }
        }
    }

    fn names<'a, T: 'a>(&'a self, from: FileId, table: fn(&Module) -> &NameMap<T>) -> impl Iterator<Item = &'a str> {
        self.visible(from).flat_map(move |(_, module)| table(module).keys().map(Name::as_str))
    }

    pub fn definition(&self, from: FileId, name: &Name) -> Option<Definition> {
        self.visible(from).find_map(|(_, module)| match module.blocks.get(name)? {
            Callee::Macro(definition) => Some(definition.clone()),
            _ => None,
        })
    }

    /// Every macro that `from` can use.
    pub fn definitions(&self, from: FileId) -> impl Iterator<Item = Definition> {
        self.visible(from).flat_map(|(file, module)| {
            module.tree.blocks.iter().map(move |block| Definition { file, block: block.clone() })
        })
    }

    /// Whether `from` sees a block of this name that is not built in.
    pub(super) fn has_block(&self, from: FileId, name: &Name) -> bool {
        self.visible(from).any(|(_, module)| module.blocks.contains_key(name))
    }

    pub fn callee_named(&self, from: FileId, name: &Name) -> Option<Callee> {
        self.visible(from)
            .find_map(|(_, module)| module.blocks.get(name).cloned())
            .or_else(|| primitives::named(name).map(Callee::Primitive))
    }

    pub fn callee(&self, from: FileId, ident: &Ident) -> CompileResult<Callee> {
        if let Some((_, callee)) = self.find(from, ident, |module| &module.blocks)? {
            return Ok(callee.clone());
        }
        primitives::named(&ident.name).map(Callee::Primitive).ok_or_else(|| {
            let built_in = primitives::all().map(|primitive| primitive.name.as_str());
            let error =
                Diagnostic::error(Code::UnknownName, ident.span, format!("there is no block called `{}`", ident.name));
            From::from(match self.libraries.holder_of(&ident.name) {
                Some(library) => error.hint(format!("put `use \"{library}\"` at the top of the file")),
                None => error
                    .hint("`fbdsim blocks` lists the built-in ones; another file's blocks need a `use`")
                    .suggest(ident.name.as_str(), self.names(from, |module| &module.blocks).chain(built_in)),
            })
        })
    }

    pub fn symbol(&self, from: FileId, ident: &Ident) -> CompileResult<Option<(FileId, &Arc<ast::Symbol>)>> {
        self.find(from, ident, |module| &module.symbols)
    }

    /// The symbols that `from` can use, nearest file first.
    pub fn symbols(&self, from: FileId) -> impl Iterator<Item = &ast::Symbol> {
        self.visible(from).flat_map(|(_, module)| &module.tree.symbols).map(|symbol| &**symbol)
    }

    pub fn symbol_names(&self, from: FileId) -> impl Iterator<Item = &str> {
        self.names(from, |module| &module.symbols)
    }

    pub fn image(&self, from: FileId, ident: &Ident) -> CompileResult<Option<(FileId, &Arc<Image>)>> {
        self.find(from, ident, |module| &module.images)
    }

    pub fn image_names(&self, from: FileId) -> impl Iterator<Item = &str> {
        self.names(from, |module| &module.images)
    }

    pub fn constant(&self, from: FileId, ident: &Ident) -> CompileResult<Option<(FileId, &Constant)>> {
        self.find(from, ident, |module| &module.definitions.constants)
    }

    pub fn named_type(&self, from: FileId, ident: &Ident) -> CompileResult<Option<&Type>> {
        Ok(self.find(from, ident, |module| &module.definitions.types)?.map(|(_, ty)| ty))
    }

    pub fn visible_definitions(&self, from: FileId) -> impl Iterator<Item = (FileId, &Definitions)> {
        self.visible(from).map(|(file, module)| (file, &module.definitions))
    }
}
