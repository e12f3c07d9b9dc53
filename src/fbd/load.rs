//! Reading a file and all that it uses into a workspace.

use std::sync::Arc;

use super::budget::CompileBudget;
use super::images::ImageReader;
use super::scope::Scope;
use super::syntax::ast::{self, Ident};
use super::syntax::parse_file;
use super::workspace::Module;
use super::{Callee, Definition, Libraries, Library, Workspace, text};
use crate::iec::FindVariant;
use crate::limits;
use crate::model::Definitions;
use crate::model::ForeignFile;
use crate::source::{
    Code, CompileResult, Diagnostic, DiagnosticResult, Diagnostics, FileId, Report, Source, Span, declared_twice, fail,
    fail_with_hint,
};
use crate::value::NameMap;

/// Reads the file with a given name from beside another, if there is one.
pub type FindFile<'a> = &'a dyn Fn(&Source, &str) -> DiagnosticResult<Option<Source>>;

/// Reads what is in another language than the diagram language: a source, and the files that hold its text.
pub type ReadForeign = fn(&Source, &[(FileId, &Source)]) -> DiagnosticResult<Arc<dyn ForeignFile>>;

impl Workspace {
    pub fn load(
        main: Source,
        libraries: &'static Libraries,
        find_file: FindFile,
        read_foreign: ReadForeign,
        find_variant: FindVariant,
    ) -> Result<Arc<Self>, Report> {
        let mut loader = Loader {
            workspace: Self::new(libraries),
            find_file,
            read_foreign,
            find_variant,
            diagnostics: Diagnostics::default(),
            budget: CompileBudget::default(),
            images: ImageReader::default(),
            open: Vec::new(),
        };
        let main = loader.register(main);
        for library in libraries.standard() {
            let file = loader.register(library.source.clone());
            loader.read(file);
            loader.workspace.standard.push(file);
        }
        loader.read(main);
        let Loader { workspace, diagnostics, .. } = loader;
        if diagnostics.has_errors() { Err(workspace.report(diagnostics.finish())) } else { Ok(Arc::new(workspace)) }
    }
}

struct Loader<'a> {
    workspace: Workspace,
    find_file: FindFile<'a>,
    read_foreign: ReadForeign,
    find_variant: FindVariant,
    diagnostics: Diagnostics,
    budget: CompileBudget,
    images: ImageReader,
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
        if !source.language.is_diagram() {
            let added = self.add_foreign(file, &source);
            self.diagnostics.note(added);
            return;
        }
        let (tree, errors) = parse_file(file, &source.text);
        // A line that does not parse is left out, and its picture would be called damaged as well.
        let images = self.images.read(if errors.is_empty() { &tree.images } else { &[] }, &mut self.diagnostics);
        errors.into_iter().for_each(|error| self.diagnostics.add(error));

        self.open.push(file);
        for used in &tree.uses {
            if self.diagnostics.is_full() {
                break;
            }
            let found = self.used_file(&source, used);
            self.workspace.modules[file.index()].uses.extend(self.diagnostics.note(found));
        }
        self.open.pop();

        let text = text::read(&source, &tree, self.find_variant, &mut self.diagnostics);
        if let Some(text) = &text {
            let library = self.used_file(&source, &ast::Use { path: text.library().to_owned(), span: Span::NOWHERE });
            let module = &mut self.workspace.modules[file.index()];
            module.uses.extend(self.diagnostics.note(library));
            module.definitions.types = text.types();
        }
        let mut definitions = Definitions::default();
        if !self.diagnostics.has_errors() {
            let scope = Scope { budget: Some(&self.budget), ..Scope::of_file(&self.workspace, file) };
            definitions.declare(scope, &tree.declarations, &mut self.diagnostics);
        }
        let blocks = by_name(&tree.blocks, |block| &block.name, &mut self.diagnostics);
        let drawn = blocks.into_iter().filter(|(_, block)| block.text.is_none());
        let blocks = drawn.map(|(name, block)| (name, Callee::Macro(Definition { file, block }))).collect();
        let symbols = by_name(&tree.symbols, |symbol| &symbol.name, &mut self.diagnostics);
        let module = &mut self.workspace.modules[file.index()];
        *module = Module {
            uses: std::mem::take(&mut module.uses),
            tree,
            definitions,
            blocks,
            symbols,
            images,
            foreign: None,
            folder: None,
            text: None,
        };
        if let Some(text) = text.filter(|_| !self.diagnostics.has_errors()) {
            self.workspace.link_text(file, text, &mut self.diagnostics);
        }
    }

    fn add_foreign(&mut self, file: FileId, source: &Source) -> CompileResult<()> {
        let files = if source.is_folder() { self.files_of(file, source)? } else { vec![file] };
        let texts: Vec<_> = files.iter().filter_map(|file| Some((*file, self.workspace.sources.get(*file)?))).collect();
        let foreign = (self.read_foreign)(source, &texts)?;
        let library = self.used_file(source, &ast::Use { path: foreign.library().to_owned(), span: Span::NOWHERE })?;
        for each in files {
            self.workspace.modules[each.index()].uses.push(library);
        }
        let module = &mut self.workspace.modules[file.index()];
        module.definitions.types = foreign.types();
        // Nothing can use the main file, so of that only what runs is lowered.
        if file != FileId::MAIN {
            module.blocks = foreign.blocks().into_iter().map(|(name, block)| (name, Callee::Network(block))).collect();
        }
        module.foreign = Some(foreign);
        Ok(())
    }

    /// Registers the files of a folder. Each sees the names of them all, which the folder holds.
    fn files_of(&mut self, folder: FileId, source: &Source) -> CompileResult<Vec<FileId>> {
        let (mut files, mut bytes) = (Vec::new(), 0);
        for name in source.text.lines() {
            let gone = || Diagnostic::error(Code::BadFile, Span::NOWHERE, format!("there is no {}{name}", source.name));
            let found = (self.find_file)(source, name)?.ok_or_else(gone)?;
            bytes += found.text.len();
            if bytes > limits::FILE_BYTES || files.len() >= limits::FOLDER_FILES {
                let (folder, most) = (&source.name, limits::FILE_BYTES >> 20);
                let message = format!("the files of {folder} are larger than {most} MiB together, which is the limit");
                return fail(Code::TooLarge, Span::NOWHERE, message);
            }
            let file = self.register(found);
            self.workspace.modules[file.index()] =
                Module { uses: vec![folder], folder: Some(folder), ..Module::default() };
            files.push(file);
        }
        Ok(files)
    }

    fn used_file(&mut self, user: &Source, used: &ast::Use) -> CompileResult<FileId> {
        let file_name = used.file_name();
        // A copy of a library that lies beside the diagram stands in for it everywhere.
        let places = [user, self.workspace.sources.main()];
        let beside = places.into_iter().find_map(|place| (self.find_file)(place, &file_name).transpose());
        let beside = beside.transpose().map_err(|cause| Diagnostic { span: used.span, ..*cause })?;
        let libraries = self.workspace.libraries;
        let built_in = || Some(libraries.get(&file_name)?.source.clone());
        let source = beside.or_else(built_in).ok_or_else(|| missing(used, &file_name, libraries))?;

        let same = self.workspace.sources.iter().filter(|(_, known)| known.is_same_file(&source));
        let known = same.map(|(file, _)| file).find(|file| self.workspace.folder_of(*file).is_none());
        match known {
            Some(file) if self.open.contains(&file) => fail_with_hint(
                Code::ContainsItself,
                used.span,
                format!("{} would use itself", source.name),
                "move what the files share into a file of its own",
            ),
            Some(file) => Ok(file),
            None if self.open.len() >= limits::DEPTH => {
                fail(Code::TooLarge, used.span, format!("files use one another more than {} deep", limits::DEPTH))
            }
            None => {
                let file = self.register(source);
                self.read(file);
                Ok(file)
            }
        }
    }
}

fn missing(used: &ast::Use, file_name: &str, libraries: &Libraries) -> Diagnostic {
    let names = libraries.iter().map(Library::name);
    Diagnostic::error(
        Code::BadFile,
        used.span,
        format!("there is no {file_name} beside this file, nor among the built-in libraries"),
    )
    .suggest(&used.path, names)
}

fn by_name<T>(items: &[Arc<T>], name: fn(&T) -> &Ident, diagnostics: &mut Diagnostics) -> NameMap<Arc<T>> {
    let mut table = NameMap::default();
    for item in items {
        if table.insert(name(item).name.clone(), item.clone()).is_some() {
            diagnostics.add(declared_twice(name(item).span, &name(item).name));
        }
    }
    table
}
