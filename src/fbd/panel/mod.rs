//! Compiling a panel declaration into widgets.

pub mod automatic;
mod binding;
mod faceplate;
mod rewriting;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use faceplate::unmet_need;
pub use rewriting::with_contact;

use super::scope::Scope;
use super::syntax::ast::{self, Element, Expr};
use super::{Observer, Workspace};
use crate::circuit::Builder;
use crate::limits;
use crate::model::panel::{Picture, WIDGETS, Widget};
use crate::model::{Member, Members, Role};
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Diagnostics, FileId, SignalPath, Span, fail};
use crate::value::{Bounds, Name, Scalar, Type};

pub fn compile(observer: Observer, diagnostics: &mut Diagnostics) -> Widget {
    let mut compiler = PanelCompiler {
        observer,
        diagnostics,
        pictures: FxHashMap::default(),
        open: Vec::new(),
        instance: SignalPath::TOP,
        weight: 0,
        shows_addresses: observer.top.members.iter().any(|member| member.address().is_some()),
    };
    let block = observer.workspace.block_of(observer.top);
    let declared = block.and_then(|block| block.panel.as_ref());
    let made = declared.is_none().then(|| automatic::panel(observer.top));
    let root = declared.or(made.as_ref().and_then(Option::as_ref));
    root.and_then(|root| compiler.repeated(observer.scope(), root).pop()).unwrap_or_default()
}

impl Workspace {
    /// A symbol's parameters, up to the first whose type is wrong.
    pub fn parameters_of(&self, symbol: &ast::Symbol) -> Vec<(Name, Type)> {
        let scope = Scope::of_file(self, symbol.span.file);
        symbol.parameters.iter().map_while(|it| Some((it.name.name.clone(), scope.typed(it).ok()?))).collect()
    }
}

struct PanelCompiler<'a> {
    observer: Observer<'a>,
    diagnostics: &'a mut Diagnostics,
    /// Each symbol's picture, by the span of its name; `None` if it has errors.
    pictures: FxHashMap<Span, Option<Arc<Picture>>>,
    /// The symbols that are being compiled, outermost first.
    open: Vec<Span>,
    /// The path of the instance whose faceplate is being compiled.
    instance: SignalPath,
    weight: usize,
    shows_addresses: bool,
}

impl PanelCompiler<'_> {
    fn all(&mut self, scope: Scope, elements: &[Element]) -> Vec<Widget> {
        elements.iter().flat_map(|element| self.repeated(scope, element)).collect()
    }

    fn repeated(&mut self, scope: Scope, element: &Element) -> Vec<Widget> {
        let widgets = scope.dimensions(&element.repeats, element.kind.span).and_then(|dimensions| {
            let one = |position| {
                let indices = scope.indices_at(&element.repeats, &dimensions, position);
                self.widget(Scope { indices: &indices, ..scope }, element)
            };
            (0..Bounds::product(&dimensions)).map(one).collect()
        });
        self.diagnostics.note(widgets).unwrap_or_default()
    }

    fn widget(&mut self, scope: Scope, element: &Element) -> CompileResult<Widget> {
        let name = &element.kind;
        let (mut widget, has_children) = match scope.workspace.symbol(scope.file, name)? {
            Some((file, symbol)) => {
                let picture = self.picture(file, symbol, name.span)?;
                self.weight += picture.weight;
                (self.bind_symbol(scope, element, picture)?, false)
            }
            None => {
                let spec = WIDGETS.iter().find(|spec| name.name.is(spec.name)).ok_or_else(|| {
                    let names = WIDGETS.iter().map(|spec| spec.name).chain(scope.workspace.symbol_names(scope.file));
                    Diagnostic::error(
                        Code::UnknownName,
                        name.span,
                        format!("there is no widget or symbol called `{}`", name.name),
                    )
                    .suggest(name.name.as_str(), names)
                })?;
                (self.bind_built_in(scope, element, spec)?, spec.has_children)
            }
        };
        self.weight += 1;
        if self.weight > limits::REPEATED_ITEMS {
            return fail(
                Code::TooLarge,
                name.span,
                format!("with this the panel has more than {} widgets and shapes", limits::REPEATED_ITEMS),
            );
        }
        if let Some(child) = element.children.first().filter(|_| !has_children) {
            return fail(Code::BadWidget, child.span, format!("{} cannot hold other widgets", name.name));
        }
        widget.children.extend(self.all(scope, &element.children));
        Ok(Widget { span: element.span, ..widget })
    }

    fn picture(&mut self, file: FileId, symbol: &ast::Symbol, used_at: Span) -> CompileResult<Arc<Picture>> {
        let key = symbol.name.span;
        if let Some(known) = self.pictures.get(&key) {
            return known.clone().ok_or(CompileError::Secondary);
        }
        if self.open.contains(&key) {
            return fail(Code::ContainsItself, used_at, format!("the symbol {} contains itself", symbol.name.name));
        }
        if self.open.len() >= limits::DEPTH {
            return fail(Code::TooLarge, used_at, format!("symbols are nested more than {} deep", limits::DEPTH));
        }
        self.open.push(key);
        let picture = self.new_picture(file, symbol).map(Arc::new);
        self.open.pop();
        self.pictures.insert(key, picture.as_ref().ok().cloned());
        picture
    }

    fn new_picture(&mut self, file: FileId, symbol: &ast::Symbol) -> CompileResult<Picture> {
        let outer = Scope { is_observer: true, ..Scope::of_file(self.observer.workspace, file) };
        let (mut builder, mut members, mut parameters) = (Builder::default(), Members::default(), Vec::new());
        for parameter in &symbol.parameters {
            let (name, ty) = (&parameter.name.name, outer.typed(parameter)?);
            members.push(Member::pin(name.clone(), Role::Input, builder.pins(&ty)));
            parameters.push((name.clone(), ty));
        }
        let length = |expr: &Expr| {
            Ok::<_, CompileError>(outer.constant(expr, Some(&Scalar::Lreal.into()))?.as_f64().unwrap_or(0.0) as f32)
        };
        let size = [length(&symbol.size[0])?, length(&symbol.size[1])?];

        let before = self.weight;
        let shapes = self.all(Scope { members: &members, ..outer }, &symbol.elements);
        // Of a symbol's shapes few are visible at a time, so each use counts for a share of them.
        let weight =
            (std::mem::replace(&mut self.weight, before) - before).div_ceil(if self.open.len() == 1 { 8 } else { 1 });
        Ok(Picture { span: symbol.span, size, shapes, parameters, weight })
    }

    /// The number of nodes that the probes being built can read.
    fn graph_size(&self) -> usize {
        if self.open.is_empty() { self.observer.dataflow.len() } else { limits::NODES / 2 }
    }
}
