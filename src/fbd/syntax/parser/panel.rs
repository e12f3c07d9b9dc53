//! Panels, symbols and pictures. Every widget has the same form, so the parser knows none by name.

use super::{Parsed, Parser};
use crate::fbd::syntax::ast::{Element, Ident, Image, Symbol};
use crate::source::{Code, Diagnostic};
use crate::value::Name;

impl Parser<'_> {
    /// `kind[repeat](arguments) { children }`, where all but the kind is optional.
    pub(super) fn element(&mut self) -> Parsed<Element> {
        let kind = self.name("a widget")?;
        let repeats = self.repeats()?;
        let (head, open) = (self.since(kind.span), self.peek().span);
        let (arguments, list) = if self.eat_inline("(") {
            (self.list(")", Self::argument)?, self.since(open))
        } else {
            (Vec::new(), head.behind())
        };
        let mut children = Vec::new();
        if self.is("{") {
            self.body(|parser| parser.element().map(|child| children.push(child)))?;
        }
        Ok(Element { span: self.since(kind.span), kind, repeats, arguments, list, children })
    }

    pub(super) fn image(&mut self) -> Parsed<Image> {
        let (keyword, span) = (self.advance(), self.peek().span);
        let name = Ident { name: Name::new(&self.string("a name for the picture, in quotes")?), span };
        let mut lines = Vec::new();
        self.body(|parser| parser.string("a line of the picture, in quotes").map(|line| lines.push(line)))?;
        Ok(Image { name, lines, span: self.since(keyword.span) })
    }

    pub(super) fn symbol(&mut self) -> Parsed<Symbol> {
        let (doc, keyword) = (self.doc(), self.advance());
        let name = self.name("a name for the symbol")?;
        let parameters = if self.eat("(") { self.list(")", Self::typed_name)? } else { Vec::new() };
        let (mut size, mut elements) = (None, Vec::new());
        self.body(|parser| {
            if size.is_none() && parser.eat("size") {
                let width = parser.expression()?;
                parser.expect(",")?;
                size = Some([width, parser.expression()?]);
            } else {
                elements.push(parser.element()?);
            }
            Ok(())
        })?;
        let no_size = || {
            Diagnostic::error(Code::BadWidget, name.span, "this symbol has no size").hint("start it with `size 24, 24`")
        };
        Ok(Symbol { size: size.ok_or_else(no_size)?, name, parameters, elements, doc, span: self.since(keyword.span) })
    }
}
