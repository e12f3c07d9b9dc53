//! The names that a file takes from its own top level or from other files, and where each is declared.

use super::Bundle;
use crate::compile::library;
use crate::fbd::syntax::ast::{
    Block, Call, ConstantOrType, Element, Expr, ExprKind, Extent, Ident, Length, Parameter, Repeat, Test, TestStep,
    TestStepKind, TypeBody, TypeExpr, TypedName,
};
use crate::fbd::{Callee, Workspace};
use crate::iec::NameKind;
use crate::model::When;
use crate::source::{FileId, Span};
use crate::value::{Name, quote};

/// Names clash only within one of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Block,
    Symbol,
    Image,
    Type,
    Value,
}

impl Namespace {
    fn of(kind: NameKind) -> Self {
        match kind {
            NameKind::Pou => Self::Block,
            NameKind::Type => Self::Type,
            NameKind::Value => Self::Value,
        }
    }

    /// A name as it is written in the source.
    pub fn spell(self, name: &Name) -> String {
        if self == Self::Image { quote(name.as_str()) } else { name.to_string() }
    }
}

pub struct Reference<'a> {
    pub space: Namespace,
    pub name: &'a Name,
    /// None if it is not at the top level of any file.
    pub declared_in: Option<FileId>,
    pub span: Span,
    pub form: Form<'a>,
}

#[derive(Clone, Copy)]
pub enum Form<'a> {
    Plain,
    /// `Phase#`
    Prefix,
    /// This value of the type, written bare, whose name has another meaning somewhere in the diagram.
    AmbiguousVariant(&'a Name),
}

pub struct Scopes<'a> {
    bundle: &'a Bundle<'a>,
    pub workspace: &'a Workspace,
    standard: Vec<FileId>,
}

/// A file, and how many of its constants and types are in sight. Each of them sees only those above it.
type Place = (FileId, usize);

impl<'a> Scopes<'a> {
    pub fn new(bundle: &'a Bundle, workspace: &'a Workspace) -> Self {
        let standard = library::standard();
        let files = workspace.sources.iter().filter(|(_, source)| standard.iter().any(|it| it.is_same_file(source)));
        Self { bundle, workspace, standard: files.map(|(file, _)| file).collect() }
    }

    pub fn declared(&self, file: FileId) -> impl Iterator<Item = (Namespace, &'a Ident)> + use<'a> {
        self.declared_at((file, usize::MAX))
    }

    pub fn declares(&self, file: FileId, space: Namespace, name: &Name) -> bool {
        self.declared(file).any(|(each, ident)| each == space && ident.name == *name)
    }

    pub fn enumerates(&self, file: FileId, variant: &Name) -> bool {
        self.enumerations((file, usize::MAX), variant).next().is_some()
    }

    pub fn references(&self, file: FileId) -> Vec<Reference<'a>> {
        let (tree, (locals, enumerations, found)) = (self.workspace.tree(file), Default::default());
        let mut search = Search { scopes: self, place: (file, 0), locals, enumerations, found };
        for declaration in &tree.declarations {
            search.declaration(declaration);
            search.place.1 += 1;
        }
        let top = self.workspace.top(None).ok().and_then(|top| Some(top.definition()?.block.span));
        for block in &tree.blocks {
            let outside_tests = if Some(block.span) == top { &tree.tests[..] } else { &[] };
            search.inside(|search| search.block(block, outside_tests));
        }
        for (kind, ident) in tree.all_sections().flat_map(|section| &section.used) {
            let is_type = self.declaring(search.place, Namespace::Type, &ident.name).is_some();
            let space = if *kind == NameKind::Type && !is_type { Namespace::Block } else { Namespace::of(*kind) };
            search.note(space, ident, Form::Plain);
        }
        for symbol in &tree.symbols {
            search.inside(|search| {
                symbol.parameters.iter().for_each(|parameter| search.typed_name(parameter));
                search.exprs(&symbol.size);
                search.locals.extend(symbol.parameters.iter().map(|it| (Namespace::Value, &it.name.name)));
                symbol.elements.iter().for_each(|element| search.element(element));
            });
        }
        search.found
    }

    fn declared_at(&self, (file, count): Place) -> impl Iterator<Item = (Namespace, &'a Ident)> + use<'a> {
        let tree = self.workspace.tree(file);
        let blocks = tree.blocks.iter().map(|block| (Namespace::Block, &block.name));
        let symbols = tree.symbols.iter().map(|symbol| (Namespace::Symbol, &symbol.name));
        let images = tree.images.iter().map(|image| (Namespace::Image, &image.name));
        let in_text = tree.all_sections().flat_map(|it| &it.declared).filter(|(kind, _)| *kind != NameKind::Value);
        let in_text = in_text.map(|(kind, ident)| (Namespace::of(*kind), ident));
        tree.declarations.iter().take(count).map(name_of).chain(blocks).chain(symbols).chain(images).chain(in_text)
    }

    /// Nearest first.
    fn visible(&self, place: Place) -> impl Iterator<Item = Place> {
        let others = self.bundle.used_by(place.0).chain(self.standard.iter().copied());
        [place].into_iter().chain(others.map(|file| (file, usize::MAX)))
    }

    fn declaring(&self, from: Place, space: Namespace, name: &Name) -> Option<FileId> {
        let has_it = |place: &Place| self.declared_at(*place).any(|(each, ident)| each == space && ident.name == *name);
        self.visible(from).find(has_it).map(|(file, _)| file)
    }

    /// The types of a file that have this value.
    fn enumerations(&self, (file, count): Place, variant: &Name) -> impl Iterator<Item = &'a Name> {
        let declarations = self.workspace.tree(file).declarations.iter().take(count).enumerate();
        declarations.filter_map(move |(above, declaration)| match declaration {
            ConstantOrType::Type { name, body, .. } if self.has_variant((file, above), body, variant) => {
                Some(&name.name)
            }
            _ => None,
        })
    }

    fn has_variant(&self, place: Place, body: &TypeBody, variant: &Name) -> bool {
        match body {
            TypeBody::Enum(variants) => variants.iter().any(|(each, _)| each.name == *variant),
            TypeBody::Alias(TypeExpr { name, dimensions, .. }) if dimensions.is_empty() => {
                let is_there = |place| self.enumerations(place, variant).any(|ty| *ty == name.name);
                self.visible(place).any(is_there)
            }
            _ => false,
        }
    }

    /// How many constants and types of all the files give a value this name.
    fn meanings_of(&self, name: &Name) -> usize {
        let in_file = |file| {
            usize::from(self.declares(file, Namespace::Value, name))
                + self.enumerations((file, usize::MAX), name).count()
        };
        self.workspace.sources.iter().map(|(file, _)| in_file(file)).sum()
    }
}

fn name_of(declaration: &ConstantOrType) -> (Namespace, &Ident) {
    match declaration {
        ConstantOrType::Constant { name, .. } => (Namespace::Value, name),
        ConstantOrType::Type { name, .. } => (Namespace::Type, name),
    }
}

struct Search<'s, 'a> {
    scopes: &'s Scopes<'a>,
    place: Place,
    /// The parameters, statements, indices and so on that hide names from outside.
    locals: Vec<(Namespace, &'a Name)>,
    /// The types that the present block declares.
    enumerations: Vec<(&'a Name, &'a TypeBody)>,
    found: Vec<Reference<'a>>,
}

impl<'a> Search<'_, 'a> {
    fn inside(&mut self, search: impl FnOnce(&mut Self)) {
        let (locals, enumerations) = (self.locals.len(), self.enumerations.len());
        search(self);
        self.locals.truncate(locals);
        self.enumerations.truncate(enumerations);
    }

    fn note(&mut self, space: Namespace, Ident { name, span }: &'a Ident, form: Form<'a>) {
        if !self.locals.contains(&(space, name)) {
            let declared_in = self.scopes.declaring(self.place, space, name);
            self.found.push(Reference { space, name, declared_in, span: *span, form });
        }
    }

    /// A constant or a value of an enumeration, whichever is declared nearer.
    fn value(&mut self, ident: &'a Ident) {
        let (scopes, place, name) = (self.scopes, self.place, &ident.name);
        let constant = scopes.declaring(place, Namespace::Value, name);
        if self.locals.contains(&(Namespace::Value, name)) || constant == Some(place.0) {
            return self.note(Namespace::Value, ident, Form::Plain);
        }
        let local = self.enumerations.iter().find(|(_, body)| scopes.has_variant(place, body, name));
        let mut places = scopes.visible(place).filter(|each| constant.is_none() || *each == place);
        let outer = places.find_map(|each| Some((scopes.enumerations(each, name).next()?, Some(each.0))));
        match local.map(|(ty, _)| (*ty, None)).or(outer) {
            None => self.note(Namespace::Value, ident, Form::Plain),
            Some((ty, declared_in)) if scopes.meanings_of(name) > usize::from(declared_in.is_some()) => {
                let form = Form::AmbiguousVariant(name);
                self.found.push(Reference { space: Namespace::Type, name: ty, declared_in, span: ident.span, form });
            }
            Some(_) => {}
        }
    }

    fn block(&mut self, block: &'a Block, outside_tests: &'a [Test]) {
        for parameter in &block.parameters {
            let space = match parameter {
                Parameter::Constant(constant) => {
                    self.typed_name(constant);
                    Namespace::Value
                }
                Parameter::Type { default, .. } => {
                    self.types(default);
                    Namespace::Type
                }
            };
            self.locals.push((space, &parameter.name().name));
        }
        for declaration in &block.declarations {
            self.declaration(declaration);
            let (space, ident) = name_of(declaration);
            self.locals.push((space, &ident.name));
            if let ConstantOrType::Type { name, body, .. } = declaration {
                self.enumerations.push((&name.name, body));
            }
        }
        self.exprs(&block.period);
        // Types and extents are worked out before there are any signals to hide a constant.
        for statement in &block.statements {
            self.types(&statement.ty);
            self.extents(statement.repeats.iter().map(|repeat| &repeat.extent));
        }
        self.locals.extend(block.statements.iter().map(|statement| (Namespace::Value, &statement.name.name)));
        for statement in &block.statements {
            self.exprs(statement.every.iter().chain(statement.address.iter().flat_map(|address| &address.timeout)));
            self.with_indices(&statement.repeats, |search| search.exprs(&statement.value));
        }
        if let Some(panel) = &block.panel {
            self.element(panel);
        }
        for element in block.devices.iter().flat_map(|device| device.children.iter().chain([device])) {
            self.exprs(element.arguments.iter().map(|argument| &argument.value));
        }
        for test in block.tests.iter().chain(outside_tests) {
            self.exprs(&test.seed);
            self.steps(&test.steps);
        }
    }

    fn declaration(&mut self, declaration: &'a ConstantOrType) {
        match declaration {
            ConstantOrType::Constant { ty, value, .. } => {
                self.types(ty);
                self.exprs([value]);
            }
            ConstantOrType::Type { body, default, .. } => {
                match body {
                    TypeBody::Alias(ty) => self.types([ty]),
                    TypeBody::Struct(fields) => fields.iter().for_each(|field| self.typed_name(field)),
                    TypeBody::Enum(_) => {}
                }
                self.exprs(default);
            }
        }
    }

    fn typed_name(&mut self, typed: &'a TypedName) {
        self.types([&typed.ty]);
        self.exprs(&typed.default);
    }

    fn types(&mut self, types: impl IntoIterator<Item = &'a TypeExpr>) {
        for ty in types {
            self.note(Namespace::Type, &ty.name, Form::Plain);
            self.extents(&ty.dimensions);
        }
    }

    fn extents(&mut self, extents: impl IntoIterator<Item = &'a Extent>) {
        for extent in extents {
            match extent {
                Extent::Count(count) => self.exprs([count]),
                Extent::Range(first, last) => self.exprs([first, last]),
            }
        }
    }

    fn with_indices(&mut self, repeats: &'a [Repeat], search: impl FnOnce(&mut Self)) {
        self.inside(|inner| {
            let indices = repeats.iter().flat_map(|repeat| &repeat.index);
            inner.locals.extend(indices.map(|index| (Namespace::Value, &index.name)));
            search(inner);
        });
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        for expr in exprs {
            match &expr.kind {
                ExprKind::Call(call) if !call.is_operator => {
                    self.call(call);
                    continue;
                }
                ExprKind::Read(read) => self.value(&read.root),
                ExprKind::Variant { ty, .. } => self.note(Namespace::Type, ty, Form::Prefix),
                _ => {}
            }
            self.exprs(expr.children());
        }
    }

    fn call(&mut self, call: &'a Call) {
        self.note(Namespace::Block, &call.callee, Form::Plain);
        let callee = self.scopes.workspace.callee_named(self.place.0, &call.callee.name);
        let parameters = if let Some(Callee::Macro(found)) = &callee { &found.block.parameters[..] } else { &[] };
        let takes_type = |pin: &Ident| {
            parameters.iter().any(|it| matches!(it, Parameter::Type { name, .. } if name.name == pin.name))
        };
        for argument in &call.arguments {
            match argument.value.as_name().filter(|_| argument.name.as_ref().is_some_and(takes_type)) {
                Some(ty) => self.note(Namespace::Type, ty, Form::Plain),
                None => self.exprs([&argument.value]),
            }
        }
    }

    fn element(&mut self, element: &'a Element) {
        self.note(Namespace::Symbol, &element.kind, Form::Plain);
        self.pictures(element);
        self.extents(element.repeats.iter().map(|repeat| &repeat.extent));
        self.with_indices(&element.repeats, |search| {
            search.exprs(element.arguments.iter().map(|argument| &argument.value));
            element.children.iter().for_each(|child| search.element(child));
        });
    }

    /// The pictures that an `image` names, unless a symbol has taken that word.
    fn pictures(&mut self, element: &Element) {
        let (scopes, kind) = (self.scopes, &element.kind.name);
        if !kind.is("image") || scopes.declaring(self.place, Namespace::Symbol, kind).is_some() {
            return;
        }
        let argument = element.arguments.iter().find(|it| it.name.as_ref().is_none_or(|it| it.name.is("pictures")));
        for Ident { name, span } in argument.and_then(|it| it.value.as_quoted_names()).unwrap_or_default() {
            let (space, declared_in) = (Namespace::Image, scopes.declaring(self.place, Namespace::Image, &name));
            let mut images = declared_in.iter().flat_map(|file| &scopes.workspace.tree(*file).images);
            if let Some(image) = images.find(|image| image.name.name == name) {
                self.found.push(Reference { space, name: &image.name.name, declared_in, span, form: Form::Plain });
            }
        }
    }

    fn steps(&mut self, steps: &'a [TestStep]) {
        for step in steps {
            match &step.kind {
                TestStepKind::Act { target, value, .. } => self.exprs([target].into_iter().chain(value)),
                TestStepKind::Press(target, length) => self
                    .exprs([target].into_iter().chain(length.iter().map(|(Length::Time(it) | Length::Scans(it))| it))),
                TestStepKind::Claim(_, condition) => self.exprs([condition]),
                TestStepKind::Wait(Length::Time(length) | Length::Scans(length)) => self.exprs([length]),
                TestStepKind::Expect { condition, tolerance, when } => {
                    self.exprs([condition].into_iter().chain(tolerance));
                    if let When::Within(length) | When::Always(Some(length)) | When::Never(Some(length)) = when {
                        let (Length::Time(length) | Length::Scans(length)) = length;
                        self.exprs([length]);
                    }
                }
                TestStepKind::For { repeats, steps } => {
                    self.extents(repeats.iter().map(|repeat| &repeat.extent));
                    self.with_indices(repeats, |search| search.steps(steps));
                }
                TestStepKind::If { condition: expr, steps } | TestStepKind::AtScan { scan: expr, steps } => {
                    self.exprs([expr]);
                    self.steps(steps);
                }
            }
        }
    }
}
