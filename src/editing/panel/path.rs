//! Naming a widget in a way that outlasts edits elsewhere, and finding it again.

use crate::editing::EditedBlock;
use crate::fbd::syntax::ast::{Element, Symbol};
use crate::model::panel::{WIDGETS, WidgetKind, WidgetSpec};
use crate::source::{FileId, Span};
use crate::value::Name;

/// A widget's position among its container's children, from the panel or a symbol inwards.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct WidgetPath {
    /// The symbol that it is a part of, unless it is on the panel.
    pub symbol: Option<SymbolName>,
    pub steps: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SymbolName {
    pub name: Name,
    /// A new `use` renumbers the files, so this is only where to look first.
    file: FileId,
}

/// Where a new widget goes.
#[derive(Clone, Debug, PartialEq)]
pub struct WidgetPlace {
    /// The path that it will have.
    pub path: WidgetPath,
    /// Its `x` and `y`, in a canvas or a symbol.
    pub at: Option<[f32; 2]>,
}

impl WidgetPath {
    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn child(&self, position: usize) -> Self {
        Self { symbol: self.symbol.clone(), steps: [&self.steps[..], &[position]].concat() }
    }

    /// Its container, and its position there.
    pub fn split_last(&self) -> Option<(Self, usize)> {
        let (last, steps) = self.steps.split_last()?;
        Some((Self { symbol: self.symbol.clone(), steps: steps.to_vec() }, *last))
    }

    /// The path itself, then that of each container around it.
    pub fn outwards(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| Some(path.split_last()?.0))
    }
}

impl<'a> EditedBlock<'a> {
    pub fn symbol(self, wanted: &SymbolName) -> Option<&'a Symbol> {
        let files = || self.workspace.sources.iter().map(|(file, _)| file);
        let files = files().filter(|file| *file == wanted.file).chain(files());
        let mut symbols = files.flat_map(|file| &self.workspace.tree(file).symbols);
        symbols.find(|symbol| symbol.name.name == wanted.name).map(|symbol| &**symbol)
    }

    /// The symbol that an element shows, unless it is a built-in widget.
    pub fn symbol_of(self, element: &Element) -> Option<SymbolName> {
        let (file, symbol) = self.workspace.symbol(element.span.file, &element.kind).ok()??;
        Some(SymbolName { name: symbol.name.name.clone(), file })
    }

    /// What the catalogue says of an element, unless it is a symbol.
    pub fn spec_of(self, element: &Element) -> Option<&'static WidgetSpec> {
        WIDGETS.iter().find(|spec| element.kind.name.is(spec.name)).filter(|_| self.symbol_of(element).is_none())
    }

    /// A symbol as a whole counts as a canvas.
    pub fn widget_kind(self, path: &WidgetPath) -> Option<WidgetKind> {
        if path.is_root() && path.symbol.is_some() {
            return Some(WidgetKind::Canvas);
        }
        Some(self.spec_of(self.element(path)?).map_or(WidgetKind::Symbol, |spec| spec.kind))
    }

    /// A symbol as a whole is no element.
    pub fn element(self, path: &WidgetPath) -> Option<&'a Element> {
        match path.split_last() {
            Some((container, position)) => self.children(&container).get(position),
            None => self.block.panel.as_ref().filter(|_| path.symbol.is_none()),
        }
    }

    pub fn children(self, path: &WidgetPath) -> &'a [Element] {
        match path.symbol.as_ref().filter(|_| path.is_root()) {
            Some(symbol) => self.symbol(symbol).map_or(&[], |symbol| &symbol.elements),
            None => self.element(path).map_or(&[], |element| &element.children),
        }
    }

    pub fn widget_span(self, path: &WidgetPath) -> Option<Span> {
        match path.symbol.as_ref().filter(|_| path.is_root()) {
            Some(symbol) => Some(self.symbol(symbol)?.span),
            None => Some(self.element(path)?.span),
        }
    }

    /// The innermost widget under `root` whose text holds `span`.
    pub fn widget_around(self, root: &WidgetPath, span: Span) -> Option<WidgetPath> {
        let inner = |path: &WidgetPath| {
            self.children(path).iter().position(|child| child.span.contains(span)).map(|at| path.child(at))
        };
        std::iter::successors(self.widget_span(root)?.contains(span).then(|| root.clone()), inner).last()
    }

    /// The indices that a widget's properties can use: those of its containers, then its own.
    pub fn widget_indices(self, path: &WidgetPath) -> Vec<&'a Name> {
        let mut elements: Vec<_> = path.outwards().filter_map(|path| self.element(&path)).collect();
        elements.reverse();
        elements.iter().flat_map(|it| &it.repeats).flat_map(|it| &it.index).map(|index| &index.name).collect()
    }
}
