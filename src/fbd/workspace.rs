//! A file and all that it uses, and which names each of them can see.

use std::path::Path;
use std::sync::Arc;

use super::declarations::{Constant, Definitions};
use super::effort::Effort;
use super::scope::Scope;
use super::syntax::ast::{self, Ident};
use super::syntax::parse_file;
use crate::compile::library;
use crate::limits;
use crate::primitives::{self, Primitive};
use crate::source::{Diagnostic, Faults, FileId, Outcome, Report, Source, Sources, Span, fail, fail_with_hint};
use crate::value::{Name, NameMap, Type};

/// Reads the file with a given name from beside another, if there is one.
pub type FindFile<'a> = &'a dyn Fn(&Source, &str) -> Result<Option<Source>, String>;

#[derive(Debug, Default)]
pub struct Workspace {
    pub sources: Sources,
    modules: Vec<Module>,
    standard: Vec<FileId>,
}

#[derive(Debug, Default)]
struct Module {
    tree: ast::File,
    uses: Vec<FileId>,
    definitions: Definitions,
    blocks: NameMap<Arc<ast::Block>>,
    symbols: NameMap<Arc<ast::Symbol>>,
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
}

impl Workspace {
    pub fn load(main: Source, find_file: FindFile) -> Result<Arc<Self>, Report> {
        let mut loader = Loader {
            workspace: Self::default(),
            find_file,
            faults: Faults::default(),
            effort: Effort::default(),
            open: Vec::new(),
        };
        let main = loader.register(main);
        for source in library::standard() {
            let file = loader.register(source);
            loader.read(file);
            loader.workspace.standard.push(file);
        }
        loader.read(main);
        let Loader { workspace, faults, .. } = loader;
        if faults.has_errors() { Err(workspace.report(faults.finish())) } else { Ok(Arc::new(workspace)) }
    }

    pub fn report(&self, diagnostics: Vec<Diagnostic>) -> Report {
        Report { sources: self.sources.clone(), diagnostics }
    }

    pub fn tree(&self, file: FileId) -> &ast::File {
        &self.modules[file.index()].tree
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
    ) -> Outcome<Option<(FileId, &'a T)>> {
        let mut found = self.visible(from).filter_map(|(file, module)| Some((file, table(module).get(&ident.name)?)));
        let Some(first) = found.next() else { return Ok(None) };
        match found.find(|(file, _)| first.0 != from && *file != first.0 && !self.standard.contains(file)) {
            None => Ok(Some(first)),
            Some((second, _)) => {
                let [first, second] = [first.0, second].map(|file| self.sources.get(file).map_or("", |s| &s.name));
                fail(ident.span, format!("`{}` is declared in both {first} and {second}", ident.name))
            }
        }
    }

    fn names<'a, T: 'a>(&'a self, from: FileId, table: fn(&Module) -> &NameMap<T>) -> impl Iterator<Item = &'a str> {
        self.visible(from).flat_map(move |(_, module)| table(module).keys().map(Name::as_str))
    }

    pub fn definition(&self, from: FileId, name: &Name) -> Option<Definition> {
        self.visible(from).find_map(|(file, module)| Some(Definition { file, block: module.blocks.get(name)?.clone() }))
    }

    /// Every macro that `from` can use.
    pub fn definitions(&self, from: FileId) -> impl Iterator<Item = Definition> {
        self.visible(from).flat_map(|(file, module)| {
            module.tree.blocks.iter().map(move |block| Definition { file, block: block.clone() })
        })
    }

    pub fn callee_named(&self, from: FileId, name: &Name) -> Option<Callee> {
        self.definition(from, name).map(Callee::Macro).or_else(|| primitives::named(name).map(Callee::Primitive))
    }

    pub fn callee(&self, from: FileId, ident: &Ident) -> Outcome<Callee> {
        if let Some((file, block)) = self.find(from, ident, |module| &module.blocks)? {
            return Ok(Callee::Macro(Definition { file, block: block.clone() }));
        }
        primitives::named(&ident.name).map(Callee::Primitive).ok_or_else(|| {
            let built_in = primitives::all().map(|primitive| primitive.name.as_str());
            let error = Diagnostic::error(ident.span, format!("there is no block called `{}`", ident.name));
            From::from(match library::holder_of(&ident.name) {
                Some(library) => error.hint(format!("put `use \"{library}\"` at the top of the file")),
                None => error
                    .hint("`fbdsim blocks` lists the built-in ones; another file's blocks need a `use`")
                    .suggest(ident.name.as_str(), self.names(from, |module| &module.blocks).chain(built_in)),
            })
        })
    }

    pub fn symbol(&self, from: FileId, ident: &Ident) -> Outcome<Option<(FileId, &Arc<ast::Symbol>)>> {
        self.find(from, ident, |module| &module.symbols)
    }

    /// The parameters of the symbol with this name.
    pub fn symbol_parameters(&self, from: FileId, ident: &Ident) -> Option<&[ast::TypedName]> {
        Some(&self.symbol(from, ident).ok()??.1.parameters)
    }

    pub fn symbol_names(&self, from: FileId) -> impl Iterator<Item = &str> {
        self.names(from, |module| &module.symbols)
    }

    pub fn constant(&self, from: FileId, ident: &Ident) -> Outcome<Option<(FileId, &Constant)>> {
        self.find(from, ident, |module| &module.definitions.constants)
    }

    pub fn named_type(&self, from: FileId, ident: &Ident) -> Outcome<Option<&Type>> {
        Ok(self.find(from, ident, |module| &module.definitions.types)?.map(|(_, ty)| ty))
    }

    pub fn visible_definitions(&self, from: FileId) -> impl Iterator<Item = (FileId, &Definitions)> {
        self.visible(from).map(|(file, module)| (file, &module.definitions))
    }
}

struct Loader<'a> {
    workspace: Workspace,
    find_file: FindFile<'a>,
    faults: Faults,
    effort: Effort,
    /// The files that are being read, outermost first.
    open: Vec<FileId>,
}

impl Loader<'_> {
    fn register(&mut self, source: Source) -> FileId {
        self.workspace.modules.push(Module::default());
        self.workspace.sources.add(source)
    }

    fn read(&mut self, file: FileId) {
        let Some(source) = self.workspace.sources.get(file).cloned() else { return };
        let (tree, errors) = parse_file(file, &source.text);
        errors.into_iter().for_each(|error| self.faults.add(error));

        self.open.push(file);
        for used in &tree.uses {
            if self.faults.is_full() {
                break;
            }
            let found = self.used_file(&source, used);
            self.workspace.modules[file.index()].uses.extend(self.faults.note(found));
        }
        self.open.pop();

        let mut definitions = Definitions::default();
        if !self.faults.has_errors() {
            let scope = Scope { effort: Some(&self.effort), ..Scope::of_file(&self.workspace, file) };
            definitions.declare(scope, &tree.declarations, &mut self.faults);
        }
        let blocks = by_name(&tree.blocks, |block| &block.name, &mut self.faults);
        let symbols = by_name(&tree.symbols, |symbol| &symbol.name, &mut self.faults);
        let module = &mut self.workspace.modules[file.index()];
        *module = Module { uses: std::mem::take(&mut module.uses), tree, definitions, blocks, symbols };
    }

    fn used_file(&mut self, user: &Source, used: &ast::Use) -> Outcome<FileId> {
        let has_extension = Path::new(&used.path).extension().is_some();
        let file_name = if has_extension { used.path.clone() } else { format!("{}.fbd", used.path) };
        // A copy of a library that lies beside the diagram stands in for it everywhere.
        let places = [user, self.workspace.sources.main()];
        let beside = places.into_iter().find_map(|place| (self.find_file)(place, &file_name).transpose());
        let beside = beside.transpose().map_err(|cause| Diagnostic::error(used.span, cause))?;
        let source = beside.or_else(|| library::library(&file_name)).ok_or_else(|| missing(used, &file_name))?;

        let known = self.workspace.sources.iter().find(|(_, known)| known.is_same_file(&source)).map(|(file, _)| file);
        match known {
            Some(file) if self.open.contains(&file) => fail_with_hint(
                used.span,
                format!("{} would use itself", source.name),
                "move what the files share into a file of its own",
            ),
            Some(file) => Ok(file),
            None if self.open.len() >= limits::DEPTH => {
                fail(used.span, format!("files use one another more than {} deep", limits::DEPTH))
            }
            None => {
                let file = self.register(source);
                self.read(file);
                Ok(file)
            }
        }
    }
}

fn missing(used: &ast::Use, file_name: &str) -> Diagnostic {
    let libraries = library::libraries();
    let names = libraries.iter().map(library::library_name);
    Diagnostic::error(used.span, format!("there is no {file_name} beside this file, nor among the built-in libraries"))
        .suggest(&used.path, names)
}

fn by_name<T>(items: &[Arc<T>], name: fn(&T) -> &Ident, faults: &mut Faults) -> NameMap<Arc<T>> {
    let mut table = NameMap::default();
    for item in items {
        if table.insert(name(item).name.clone(), item.clone()).is_some() {
            faults.add(declared_twice(name(item).span, &name(item).name));
        }
    }
    table
}

pub fn declared_twice(span: Span, name: &Name) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is declared twice"))
        .hint("rename one of them; letter case does not count")
}
