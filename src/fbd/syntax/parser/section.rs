//! A body in an IEC language, as in `st { ... }`, and the dialect that it is read in.

use super::{Parsed, Parser};
use crate::fbd::syntax::ast::{Block, Ident, Section};
use crate::fbd::syntax::lexer::TokenKind;
use crate::iec::{self, BodyLanguage, NameKind, OuterName, Outline};
use crate::source::{Code, Diagnostic, Dialect, Span};

impl Parser<'_> {
    pub(super) fn is_at_section(&self) -> bool {
        BodyLanguage::ALL.iter().any(|it| self.is(it.keyword()))
            && (1..=2).any(|distance| self.ahead(distance).kind == TokenKind::Section)
    }

    /// `owner` is the block whose body it is.
    pub(super) fn section(&mut self, owner: Option<&Ident>) -> Parsed<Section> {
        let first = self.advance().span;
        let language = BodyLanguage::of_keyword(&self.text[first.range()]).unwrap_or(BodyLanguage::Text);
        if language != BodyLanguage::Text && owner.is_none() {
            let error = Diagnostic::error(Code::Syntax, first, format!("{} is the body of a block", language.name()));
            return Err(error.hint(format!("write `diagram Main {{ {} {{ ... }} }}`", language.keyword())).into());
        }
        let list = (self.peek().kind != TokenKind::Section).then(|| self.name("`{`")).transpose()?;
        let braces = self.advance().span;
        let rest = &self.text[braces.start as usize + 1..braces.end as usize];
        let Some(length) = iec::closing_brace(rest) else {
            let error =
                Diagnostic::error(Code::Syntax, Span { end: braces.start + 1, ..braces }, "this `{` is never closed");
            return Err(error.hint("a comment or a pragma in it may lack its end").into());
        };
        let (start, Outline { mut declared, mut used }) = (braces.start as usize + 1, Outline::of(&rest[..length]));
        // It is the block that declares that name.
        used.extend(
            declared.extract_if(.., |it| it.kind == NameKind::Pou && owner.is_some_and(|own| own.name == it.name)),
        );
        let place = |OuterName { name, range, kind }| {
            (kind, Ident { name, span: Span::new(braces.file, start + range.start..start + range.end) })
        };
        Ok(Section {
            language,
            list,
            declared: declared.into_iter().map(place).collect(),
            used: used.into_iter().map(place).collect(),
            inside: Span::new(braces.file, start..start + length),
        })
    }

    pub(super) fn dialect(&mut self) -> Parsed<Ident> {
        let name = self.name("a dialect")?;
        match name.name.as_str().parse::<Dialect>() {
            Ok(_) => Ok(name),
            Err(cause) => Err(Diagnostic::error(Code::UnknownName, name.span, cause.to_string()).into()),
        }
    }

    /// A body is either text or boxes.
    pub(super) fn check_text_block(&mut self, block: &Block) {
        let declarations = block.declarations.iter().map(|declaration| declaration.name().span);
        let parameters = block.parameters.iter().map(|parameter| parameter.name().span);
        let mut others = block.statements.iter().map(|it| it.name.span).chain(declarations).chain(parameters);
        if let Some((span, Section { language, .. })) = others.next().zip(block.text.as_ref()) {
            let message =
                format!("`{}` has a body in {}, so it declares everything there", block.name.name, language.name());
            let hint =
                format!("beside `{} {{ ... }}` a block can have a period, a panel and tests", language.keyword());
            self.errors.push(Diagnostic::error(Code::BadDeclaration, span, message).hint(hint));
        }
    }
}
