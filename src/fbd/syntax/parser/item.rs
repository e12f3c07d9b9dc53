//! Files, blocks, statements and declarations.

use std::sync::Arc;

use super::{FORMAT_VERSION, Parsed, Parser};
use crate::fbd::syntax::ast::{
    Address, Block, ConstantOrType, Expr, Extent, File, Layout, Note, Parameter, Position, Repeat, Statement, TypeBody,
    TypeExpr, TypedName, Use,
};
use crate::fbd::syntax::lexer::TokenKind;
use crate::model::Role;
use crate::source::{Code, Diagnostic};

const ITEM_KEYWORDS: [&str; 8] = ["diagram", "block", "use", "const", "type", "symbol", "image", "test"];
const BLOCK_KEYWORDS: [&str; 10] =
    ["in", "out", "command", "operator", "retain", "const", "period", "panel", "layout", "test"];

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut file = File::default();
        if let Err(error) = self.format_line() {
            self.errors.push(*error);
            return file;
        }
        while self.peek().kind != TokenKind::End {
            self.recovering(|parser| parser.item(&mut file));
        }
        file
    }

    /// A file with no such line is format 1, for ever.
    fn format_line(&mut self) -> Parsed<()> {
        if !self.eat("format") {
            return Ok(());
        }
        let span = self.peek().span;
        let version = self.small_integer()?;
        if (1..=FORMAT_VERSION as i32).contains(&version) {
            return Ok(());
        }
        let message = format!("this file is in format {version}, and this fbdsim reads formats up to {FORMAT_VERSION}");
        Err(Diagnostic::error(Code::NewerFormat, span, message).hint("open it with a newer fbdsim").into())
    }

    fn item(&mut self, file: &mut File) -> Parsed<()> {
        let first = self.peek();
        if self.is("block") || self.is("diagram") || (self.is("answer") && self.matches(self.ahead(1), "block")) {
            file.blocks.push(Arc::new(self.block()?));
        } else if self.is("symbol") {
            file.symbols.push(Arc::new(self.symbol()?));
        } else if self.is("image") {
            file.images.push(self.image()?);
        } else if self.is_at_section() {
            file.sections.push(self.section(None)?);
        } else if self.eat("dialect") {
            file.dialects.push(self.dialect()?);
        } else if self.eat("use") {
            file.uses.push(Use { path: self.string("a file name in quotes")?, span: self.since(first.span) });
        } else if self.eat("test") || self.eat_claim() {
            file.tests.push(self.test()?);
        } else if let Some(declaration) = self.declaration()? {
            file.declarations.push(declaration);
        } else {
            return Err(self
                .unexpected("`diagram`, `block` or a declaration")
                .suggest(self.text_of(first), ITEM_KEYWORDS)
                .into());
        }
        Ok(())
    }

    fn block(&mut self) -> Parsed<Block> {
        let doc = self.doc();
        let keyword = self.advance();
        let mut block = Block {
            is_diagram: self.matches(keyword, "diagram"),
            is_answer: self.matches(keyword, "answer") && self.eat("block"),
            name: self.name("a name")?,
            doc,
            parameters: if self.eat("(") { self.list(")", Self::parameter)? } else { Vec::new() },
            period: None,
            declarations: Vec::new(),
            statements: Vec::new(),
            text: None,
            panel: None,
            devices: Vec::new(),
            layout: None,
            tests: Vec::new(),
            braces: self.peek().span,
            span: keyword.span,
        };
        self.body(|parser| parser.block_entry(&mut block))?;
        (block.span, block.braces) = (self.since(keyword.span), self.since(block.braces));
        self.check_text_block(&block);
        Ok(block)
    }

    fn block_entry(&mut self, block: &mut Block) -> Parsed<()> {
        let first = self.peek();
        let is_repeated = if self.eat_keyword("period") {
            block.period.replace(self.expression()?).is_some()
        } else if self.is("panel") && ["{", "("].iter().any(|open| self.matches(self.ahead(1), open)) {
            block.panel.replace(self.element()?).is_some()
        } else if self.is("device") && Self::is_name(self.ahead(1)) && self.matches(self.ahead(2), "(") {
            self.advance();
            block.devices.push(self.element()?);
            false
        } else if self.is_at_section() {
            block.text.replace(self.section(Some(&block.name))?).is_some()
        } else if self.eat_keyword("layout") {
            let mut layout = Layout { positions: Vec::new(), notes: Vec::new(), span: first.span };
            self.body(|parser| parser.layout_entry(&mut layout))?;
            block.layout.replace(Layout { span: self.since(first.span), ..layout }).is_some()
        } else if self.eat_keyword("test") || self.eat_claim() {
            block.tests.push(self.test()?);
            false
        } else if let Some(declaration) = self.declaration()? {
            block.declarations.push(declaration);
            false
        } else {
            block.statements.push(self.statement()?);
            false
        };
        if is_repeated {
            return Err(Diagnostic::error(
                Code::GivenTwice,
                first.span,
                format!("`{}` is given twice", self.text_of(first)),
            )
            .into());
        }
        self.end_of_statement()
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        if !self.eat_keyword("type") {
            return self.typed_name().map(Parameter::Constant);
        }
        let name = self.name("a name for the type")?;
        Ok(Parameter::Type { name, default: self.eat("=").then(|| self.type_expression()).transpose()? })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let (doc, comment, first) = (self.doc(), self.comment(), self.peek());
        let is_retained = self.eat_keyword("retain");
        let retains_only_value = is_retained && self.eat_keyword("value");
        let is_operable = self.eat_keyword("operator");
        let is_input = self.eat_keyword("in");
        let is_output = !is_input && self.eat_keyword("out");
        let is_command = self.eat_keyword("command");
        let role = match (is_output, is_input || is_command) {
            (true, _) => Role::Output,
            (false, true) => Role::Input,
            (false, false) => Role::Local,
        };
        if is_operable && role != Role::Input {
            return Err(Diagnostic::error(Code::Syntax, first.span, "`operator` goes before `in` or `command`").into());
        }
        let name = self.name("a statement such as `name = BLOCK(...)`")?;
        let repeats = self.repeats()?;
        let head = self.since(name.span);
        let ty = self.eat_inline(":").then(|| self.type_expression()).transpose()?;
        let mut address = self.address()?;
        let value = self.initialiser()?;
        if value.is_none() && role != Role::Input {
            let error = match self.continues(self.peek()) {
                true => *self.unexpected("`=`"),
                false => Diagnostic::error(Code::BadDeclaration, name.span, format!("nothing feeds `{}`", name.name))
                    .hint("add `= ...` with a block or a wire"),
            };
            let is_slip = error.hint.is_none()
                && name.span == first.span
                && Self::is_name(self.peek())
                && self.continues(self.peek());
            return Err(if is_slip { error.suggest(name.name.as_str(), BLOCK_KEYWORDS) } else { error }.into());
        }
        let every = self.eat_inline("every").then(|| self.expression()).transpose()?;
        if address.is_none() {
            address = self.address()?;
        }
        let span = self.since(first.span);
        Ok(Statement {
            role,
            is_command,
            is_retained,
            retains_only_value,
            is_operable,
            name,
            repeats,
            head,
            ty,
            address,
            value,
            every,
            doc,
            comment,
            span,
        })
    }

    fn address(&mut self) -> Parsed<Option<Address>> {
        if !self.eat_inline("at") {
            return Ok(None);
        }
        if self.peek().kind != TokenKind::Address {
            return Err(self.unexpected("an address such as %QX0.1"));
        }
        let token = self.advance();
        // A primary, so that the `=` of a default that follows is not read as a comparison.
        let timeout = self.eat_inline("timeout").then(|| self.primary()).transpose()?;
        let is_writable = self.eat_inline("writable");
        let is_held = is_writable && self.eat_inline("held");
        Ok(Some(Address {
            text: self.text_of(token).to_ascii_uppercase(),
            timeout,
            is_writable,
            is_held,
            span: token.span,
        }))
    }

    fn initialiser(&mut self) -> Parsed<Option<Expr>> {
        self.eat_inline("=").then(|| self.expression()).transpose()
    }

    fn layout_entry(&mut self, layout: &mut Layout) -> Parsed<()> {
        let first = self.peek();
        if first.kind == TokenKind::String {
            let (text, [x, y]) = (self.string("a comment")?, self.coordinates()?);
            layout.notes.push(Note { text, x, y, span: self.since(first.span) });
        } else {
            let (name, [x, y]) = (self.name("the name of a box")?, self.coordinates()?);
            layout.positions.push(Position { name, x, y, span: self.since(first.span) });
        }
        Ok(())
    }

    fn coordinates(&mut self) -> Parsed<[i32; 2]> {
        let x = self.small_integer()?;
        self.expect(",")?;
        Ok([x, self.small_integer()?])
    }

    fn declaration(&mut self) -> Parsed<Option<ConstantOrType>> {
        if self.eat_keyword("const") {
            let name = self.name("a name for the constant")?;
            let ty = self.eat(":").then(|| self.type_expression()).transpose()?;
            self.expect("=")?;
            return Ok(Some(ConstantOrType::Constant { name, ty, value: self.expression()? }));
        }
        if !self.eat_keyword("type") {
            return Ok(None);
        }
        let name = self.name("a name for the type")?;
        self.expect("=")?;
        let body = self.type_body()?;
        let default = self.eat_inline("default").then(|| self.expression()).transpose()?;
        Ok(Some(ConstantOrType::Type { name, body, default }))
    }

    fn type_body(&mut self) -> Parsed<TypeBody> {
        if !self.matches(self.ahead(1), "{") {
            return self.type_expression().map(TypeBody::Alias);
        }
        let is_enum = self.eat("enum");
        if !is_enum && !self.eat("struct") {
            return Err(self.unexpected("`enum` or `struct`"));
        }
        self.advance();
        if is_enum {
            let value = |it: &mut Self| Ok((it.name("a name")?, it.eat("=").then(|| it.small_integer()).transpose()?));
            self.list("}", value).map(TypeBody::Enum)
        } else {
            self.list("}", Self::typed_name).map(TypeBody::Struct)
        }
    }

    pub(super) fn typed_name(&mut self) -> Parsed<TypedName> {
        let name = self.name("a name")?;
        self.expect(":")?;
        Ok(TypedName { name, ty: self.type_expression()?, default: self.initialiser()? })
    }

    fn type_expression(&mut self) -> Parsed<TypeExpr> {
        let name = self.name("a type")?;
        let dimensions = self.each_in_square_brackets(Self::extent)?;
        if name.name.is("array") && self.is("of") {
            let error = Diagnostic::error(
                Code::Syntax,
                self.since(name.span),
                "an array type starts with the type of its elements",
            );
            return Err(error.hint("write `INT[1..3]` for ARRAY[1..3] OF INT").into());
        }
        Ok(TypeExpr { span: self.since(name.span), name, dimensions })
    }

    fn extent(&mut self) -> Parsed<Extent> {
        let first = self.expression()?;
        Ok(if self.eat("..") { Extent::Range(first, self.expression()?) } else { Extent::Count(first) })
    }

    pub(super) fn repeats(&mut self) -> Parsed<Vec<Repeat>> {
        self.each_in_square_brackets(Self::repeat)
    }

    fn each_in_square_brackets<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.nested(self.in_brackets, |parser| {
            let mut items = Vec::new();
            while parser.eat_inline("[") {
                parser.descend()?;
                items.push(parser.bracketed("]", parse)?);
            }
            Ok(items)
        })
    }

    pub(super) fn repeat(&mut self) -> Parsed<Repeat> {
        let is_named = Self::is_name(self.peek()) && ["<", "in"].iter().any(|word| self.matches(self.ahead(1), word));
        let index = is_named.then(|| self.name("an index")).transpose()?;
        if is_named && self.eat("<") {
            return Ok(Repeat { index, extent: Extent::Count(self.expression()?) });
        }
        if is_named {
            self.advance();
        }
        Ok(Repeat { index, extent: self.extent()? })
    }
}
