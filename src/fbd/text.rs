//! The Structured Text in a diagram's file: what it sees of the file, and what the file sees of it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::expand::Expander;
use super::scope::{Meaning, Scope};
use super::syntax::ast::{self, Ident};
use super::{Callee, Definition, Top, Workspace};
use crate::iec::{EmbeddedText, FindVariant, Linking, NameKind, SectionOwner, TextSection};
use crate::limits;
use crate::model::network::{Network, NetworkNode, NodeKind};
use crate::model::{Constant, Role, Unit};
use crate::source::{Code, Diagnostic, Diagnostics, FileId, Source, Span, declared_twice};
use crate::value::{Duration, Kind, Name, NameMap, Number, Scalar, Value};

/// None if the file has no such text, or if that cannot be read.
pub fn read(
    source: &Source,
    tree: &ast::File,
    find_variant: FindVariant,
    diagnostics: &mut Diagnostics,
) -> Option<EmbeddedText> {
    fn section<'a>(it: &'a ast::Section, owner: Option<SectionOwner<'a>>) -> TextSection<'a> {
        TextSection { inside: it.inside, list: it.list.as_ref().map(|list| &list.name), owner }
    }
    let bodies = tree.blocks.iter().filter_map(|block| {
        let ast::Block { name: Ident { name, span }, doc, is_diagram, .. } = &**block;
        let (text, is_diagram) = (block.text.as_ref()?, *is_diagram);
        Some(section(text, Some(SectionOwner { name, name_span: *span, doc, is_diagram, language: text.language })))
    });
    let mut sections: Vec<_> = tree.sections.iter().map(|it| section(it, None)).chain(bodies).collect();
    sections.sort_by_key(|section| section.inside);
    sections.first()?;

    let stated = tree.dialects.first().map(|dialect| &dialect.name);
    if let Some(other) = tree.dialects.iter().find(|other| Some(&other.name) != stated) {
        diagnostics.add(Diagnostic::error(Code::GivenTwice, other.span, "a file has only one dialect"));
    }
    let dialect = stated.and_then(|name| name.as_str().parse().ok()).or(source.dialect);
    let read = EmbeddedText::read(source, &sections, dialect, stated.is_some_and(|it| it.is("twincat")), find_variant);
    read.map_err(|errors| errors.into_iter().for_each(|error| diagnostics.add(error))).ok()
}

impl Workspace {
    /// Gives the file the text's POUs as macros. Its own declarations and macros have to be known.
    pub(super) fn link_text(&mut self, file: FileId, mut text: EmbeddedText, diagnostics: &mut Diagnostics) {
        let module = &self.modules[file.index()];
        let declared: Vec<_> = module.tree.all_sections().flat_map(|section| &section.declared).collect();
        for (_, pou) in declared.iter().filter(|(kind, _)| *kind == NameKind::Pou) {
            if module.tree.blocks.iter().any(|block| block.name.name == pou.name) {
                diagnostics.add(declared_twice(pou.span, &pou.name));
            }
        }
        for (_, ty) in declared.iter().filter(|(kind, _)| *kind == NameKind::Type) {
            if module
                .tree
                .declarations
                .iter()
                .any(|it| matches!(it, ast::ConstantOrType::Type { name, .. } if name.name == ty.name))
            {
                diagnostics.add(declared_twice(ty.span, &ty.name));
            }
        }
        let own: FxHashSet<_> = declared.iter().map(|(_, ident)| &ident.name).collect();
        let outer_blocks = self.show_names_to(&mut text, file, &own, diagnostics);
        // Any POU may be run on its own, and is lowered only then, so all that any of them calls has to be ready.
        let mut roots = [self.called_texts(file, &text), outer_blocks].concat();
        if file != FileId::MAIN {
            let pous = declared.iter().filter(|(kind, _)| *kind == NameKind::Pou).map(|(_, pou)| pou);
            let bodies = module.tree.blocks.iter().filter(|block| block.text.is_some()).map(|block| &block.name);
            roots.extend(pous.chain(bodies).filter(|pou| text.has(&pou.name)).cloned());
        }
        self.modules[file.index()].definitions.types.extend(text.types());

        let (open, done) = Default::default();
        let mut linker = Linker { workspace: self, file, text: &text, linking: text.linking(), open, done };
        for root in roots {
            if let Err(error) = linker.link(&root.name, root.span) {
                diagnostics.add(error);
                break;
            }
        }
        self.modules[file.index()].text = Some(text);
    }

    /// Tells the text what each name means that it uses and does not declare. Gives those that are blocks.
    fn show_names_to(
        &self,
        text: &mut EmbeddedText,
        file: FileId,
        own: &FxHashSet<&Name>,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Ident> {
        let used = || self.tree(file).all_sections().flat_map(|section| &section.used);
        let as_types: FxHashSet<_> = used().filter(|(kind, _)| *kind == NameKind::Type).map(|it| &it.1.name).collect();
        let (mut seen, mut blocks) = (FxHashSet::default(), Vec::new());
        for (kind, ident) in used().filter(|(kind, it)| !own.contains(&it.name) && seen.insert((*kind, &it.name))) {
            let name = &ident.name;
            let ty = diagnostics.note(self.named_type(file, ident)).flatten().filter(|_| *kind != NameKind::Pou);
            if let Some(ty) = ty {
                text.add_type(name, ty);
            }
            if *kind == NameKind::Value {
                match Scope::of_file(self, file).meaning(ident) {
                    Ok(Meaning::Number(number)) => text.add_constant(name, &typed(number), ident.span),
                    Ok(Meaning::Constant(Constant::Typed(signal))) if let Some(value) = signal.as_constant() => {
                        text.add_constant(name, &value, ident.span);
                    }
                    Ok(Meaning::Variant(Value { ref ty, .. })) if let Kind::Enum(it) = ty.kind() => {
                        text.add_type(&it.name, ty);
                    }
                    _ => {}
                }
            } else if ty.is_none() && !text.has(name) && self.has_block(file, name) {
                let is_built_in = match diagnostics.note(self.callee(file, ident)) {
                    Some(Callee::Macro(definition)) => self.standard.contains(&definition.file),
                    _ => false,
                };
                text.add_block(name, !as_types.contains(name), is_built_in);
                blocks.push(ident.clone());
            }
        }
        blocks
    }

    /// The places where a box of the file calls one of the text's POUs.
    fn called_texts(&self, file: FileId, text: &EmbeddedText) -> Vec<Ident> {
        let blocks = &self.tree(file).blocks;
        let statements = blocks.iter().flat_map(|block| &block.statements);
        let mut called: Vec<_> = statements.flat_map(|it| &it.value).flat_map(ast::Expr::callees).cloned().collect();
        // Any macro may be put on a sheet, and is offered with its pins.
        called.extend(blocks.iter().filter(|it| it.text.is_some() && !it.is_diagram).map(|it| it.name.clone()));
        let mut seen = FxHashSet::default();
        called.retain(|callee| seen.insert(callee.name.clone()) && text.has(&callee.name));
        called
    }

    /// The macro of the diagram language that a network stands for, if it has nothing but that macro's pins.
    pub(super) fn declared_by(&self, network: &Network) -> Option<Definition> {
        let block = self.block_at(network.span).filter(|block| block.text.is_none())?;
        Some(Definition { file: block.span.file, block: block.clone() })
    }

    /// The period that the file's diagram states. A macro may not compile at another.
    fn own_period(&self, file: FileId) -> Option<Duration> {
        let block = self.tree(file).diagram()?.clone();
        Some(Expander::new(self, &mut Diagnostics::default()).preamble(&Definition { file, block }).ok()?.1)
    }
}

/// Takes the POUs and macros in such an order that the pins of each are known before it is called.
struct Linker<'a> {
    workspace: &'a mut Workspace,
    file: FileId,
    text: &'a EmbeddedText,
    linking: Linking<'a>,
    /// Outermost first.
    open: Vec<Name>,
    done: NameMap<()>,
}

impl Linker<'_> {
    /// `call` is the nearest known place that leads to it.
    fn link(&mut self, name: &Name, call: Span) -> Result<(), Diagnostic> {
        if let Some(start) = self.open.iter().position(|open| open == name) {
            return self.check_cycle(&self.open[start..], call);
        }
        if self.done.contains_key(name) {
            return Ok(());
        }
        if self.open.len() > limits::DEPTH {
            return Err(Diagnostic::too_large(call, format!("macros are nested more than {} deep", limits::DEPTH)));
        }
        self.open.push(name.clone());
        for (needed, span) in self.needs(name) {
            self.link(&needed, span.unwrap_or(call))?;
        }
        self.open.pop();
        self.done.insert(name.clone(), ());

        if self.text.has(name) {
            let network = self.linking.lower(name).map_err(|error| Diagnostic { span: call, ..error })?;
            self.workspace.modules[self.file.index()].blocks.insert(name.clone(), Callee::Network(network));
        } else if let Some(is_function) = self.linking.is_function(name) {
            self.linking.supply(name, self.callable(name, is_function));
        }
        Ok(())
    }

    /// A cycle within one language is reported by that language, and only where it runs.
    fn check_cycle(&self, cycle: &[Name], call: Span) -> Result<(), Diagnostic> {
        if cycle.iter().all(|name| self.text.has(name) == self.text.has(&cycle[0])) {
            return Ok(());
        }
        let chain: Vec<_> = cycle.iter().chain(&cycle[..1]).map(Name::to_string).collect();
        let error = Diagnostic::error(Code::ContainsItself, call, format!("{} contains itself", chain[0]));
        Err(error.hint(format!("the chain is {}", chain.join(" > "))))
    }

    fn needs(&self, name: &Name) -> Vec<(Name, Option<Span>)> {
        match self.workspace.modules[self.file.index()].blocks.get(name) {
            Some(Callee::Macro(Definition { block, .. })) => {
                let callees = block.statements.iter().flat_map(|it| &it.value).flat_map(ast::Expr::callees);
                callees.map(|callee| (callee.name.clone(), Some(callee.span))).collect()
            }
            _ => self.linking.needs(name).into_iter().map(|needed| (needed, None)).collect(),
        }
    }

    /// A block from outside the text, as the text calls it.
    fn callable(&self, name: &Name, is_function: bool) -> Result<Arc<Network>, Diagnostic> {
        let (workspace, mut diagnostics) = (&*self.workspace, Diagnostics::default());
        let refuse = |code, message: String| Diagnostic::error(code, Span::NOWHERE, message);
        let top = match workspace.callee_named(self.file, name) {
            Some(Callee::Macro(definition)) => Top::Block(definition),
            Some(Callee::Network(network)) => Top::Network(network),
            _ => return Err(refuse(Code::UnknownName, format!("there is no block called `{name}`"))),
        };
        let mut parameters = if let Top::Block(it) = &top { &it.block.parameters[..] } else { &[] }.iter();
        if let Some(parameter) = parameters.find(|parameter| !parameter.has_default()) {
            let message = format!("`{name}` needs its parameter `{}`, which text cannot give", parameter.name().name);
            return Err(refuse(Code::MissingParameter, message).hint("wrap it in a macro that gives the parameter"));
        }
        let unit = Expander::new(workspace, &mut diagnostics).top(&top, workspace.own_period(self.file));
        let Some(unit) = diagnostics.note(unit) else {
            let cause = diagnostics.finish().into_iter().next();
            return Err(cause.unwrap_or_else(|| refuse(Code::Failed, format!("`{name}` has an error"))));
        };
        if is_function && unit.has_memory() {
            let error = refuse(Code::NeedsBox, format!("`{name}` has state, so only an instance of it can be called"));
            return Err(error.hint(format!("declare one, as in `VAR one : {name}; END_VAR`, and call that")));
        }
        Ok(match top {
            Top::Block(definition) => Arc::new(pins_of(&unit, definition.block.span)),
            Top::Network(network) => network,
        })
    }
}

fn pins_of(unit: &Unit, span: Span) -> Network {
    let nodes = unit.pins(Role::Input).chain(unit.pins(Role::Output)).filter_map(|pin| {
        let ty = pin.signal.as_ref()?.ty.clone();
        let ty = if let Some(default) = &pin.default { ty.with_default(&default.leaves) } else { ty };
        let node = NetworkNode::new(pin.name.clone(), pin.role, NodeKind::Input);
        Some(NetworkNode { ty: Some(ty), declaration: pin.declaration.clone()?, ..node })
    });
    Network::new(unit.name.clone(), span, nodes.collect())
}

/// A constant of ST has a type, so a bare number gets the first of these that holds it.
fn typed(number: Number) -> Value {
    let integers =
        [Scalar::Dint, Scalar::Lint, Scalar::Ulint].into_iter().filter(|_| matches!(number, Number::Integer(_)));
    let mut values = integers.chain([Scalar::Lreal]).filter_map(|it| Some(Value::scalar(it, it.accept(number)?)));
    values.next().unwrap_or_else(|| Value::scalar(Scalar::Lreal, Scalar::Lreal.repr().real_bits(f64::NAN)))
}
