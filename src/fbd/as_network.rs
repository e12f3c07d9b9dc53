//! A macro as boxes and wires, for drawing. It can be had of one that does not compile.

use super::syntax::ast::{Expr, Read, Statement, Step};
use super::{Definition, InputPin, Workspace};
use crate::model::network::{
    BlockCall, BlockRef, Connection, Network, NetworkNode, NodeKind, Note, Selector, SignalRead, Term,
};
use crate::model::{Declaration, Role};
use crate::source::Span;
use crate::value::{NameMap, Type};

impl Workspace {
    pub fn network_of(&self, Definition { block, .. }: &Definition) -> Network {
        let positions = block.statements.iter().map(|statement| statement.name.name.clone()).zip(0..).collect();
        let nodes = block
            .statements
            .iter()
            .map(|statement| Reader { workspace: self, positions: &positions, statement }.node());
        let mut nodes: Vec<_> = nodes.collect();
        for placed in block.layout.iter().flat_map(|layout| &layout.positions) {
            if let Some(node) = positions.get(&placed.name.name) {
                nodes[*node].position = Some([placed.x, placed.y]);
            }
        }
        let notes = block.layout.iter().flat_map(|layout| &layout.notes);
        Network {
            doc: block.doc.clone(),
            notes: notes.map(|note| Note { text: note.text.clone(), position: [note.x, note.y] }).collect(),
            ..Network::new(block.name.name.clone(), block.span, nodes)
        }
    }

    /// A piece of source on one line, without its comments.
    pub fn source_line(&self, span: Span) -> String {
        let comments = &self.tree(span.file).comments;
        let inside = comments[comments.partition_point(|comment| comment.start < span.start)..].iter();
        let (mut text, mut start) = (String::new(), span.start);
        for comment in inside.take_while(|comment| comment.end <= span.end) {
            text += self.sources.text(Span { start, end: comment.start, ..span });
            text.push('\n');
            start = comment.end;
        }
        text += self.sources.text(Span { start, ..span });
        text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

struct Reader<'a> {
    workspace: &'a Workspace,
    positions: &'a NameMap<usize>,
    statement: &'a Statement,
}

impl Reader<'_> {
    fn node(&self) -> NetworkNode {
        let statement = self.statement;
        let kind = match (statement.value.as_ref().filter(|_| statement.role != Role::Input), self.call()) {
            (None, _) => NodeKind::Input,
            (_, Some(call)) => NodeKind::Box(call),
            (Some(value), None) if statement.call().is_some() => NodeKind::Wire(self.formula(value)),
            (Some(value), None) => NodeKind::Wire(self.term(value)),
        };
        let declaration = Declaration {
            span: statement.span,
            name_span: statement.name.span,
            value_span: statement.value.as_ref().map(|value| value.span),
            indices: statement.index_names(),
            is_retained: statement.is_retained,
            ..Declaration::default()
        };
        NetworkNode {
            declaration,
            comment: statement.comment.clone(),
            address: statement.address.as_ref().map(|address| address.text.clone()),
            ..NetworkNode::new(statement.name.name.clone(), statement.role, kind)
        }
    }

    fn call(&self) -> Option<BlockCall> {
        let pins = self.workspace.pins(self.statement.span.file, self.statement.call()?)?;
        let connection = |InputPin { name, written, is_parameter, .. }| Connection {
            pin: name,
            term: written.map(|value| self.term(value)),
            is_parameter,
            span: written.map(|value| value.span),
        };
        Some(BlockCall {
            block: BlockRef::Named(pins.callee.name().clone(), None),
            outputs: pins.callee.outputs(),
            inputs: pins.inputs.into_iter().map(connection).collect(),
            every: self.statement.every.as_ref().map(|every| self.formula(every)),
        })
    }

    fn term(&self, expr: &Expr) -> Term {
        let read = |expr: &Expr| expr.as_read().and_then(|read| self.read(read)).map(|read| Term::Read(Box::new(read)));
        let inverted = || expr.inverted().and_then(read).filter(|read| read.reads().len() == 1);
        match read(expr).filter(|read| read.reads().len() == 1) {
            _ if expr.is_open() => Term::Open,
            Some(read) => read,
            None => inverted().map_or_else(|| self.formula(expr), |read| Term::operator("NOT", &Type::BOOL, [read])),
        }
    }

    fn formula(&self, expr: &Expr) -> Term {
        let reads = expr.reads().into_iter().filter_map(|read| self.read(read));
        Term::Formula(self.workspace.source_line(expr.span), reads.collect())
    }

    /// None if it starts at a constant, or at one of the statement's own indices.
    fn read(&self, read: &Read) -> Option<SignalRead> {
        let node = *self.positions.get(&read.root.name).filter(|_| !self.statement.has_index(&read.root.name))?;
        let selector = |step: &Step| match step {
            Step::Field(field) => Selector::Field(field.name.clone()),
            Step::Index { index, wraps } => Selector::Index { index: self.formula(index), wraps: *wraps },
            Step::All(_) => Selector::All,
        };
        let [initial, fallback] = [&read.initial, &read.fallback].map(|it| it.as_ref().map(|expr| self.formula(expr)));
        let steps = read.steps.iter().map(selector).collect();
        Some(SignalRead { node, steps, is_prev: read.is_prev, initial, fallback, span: Some(read.span) })
    }
}

#[cfg(test)]
mod tests {
    use crate::compile;
    use crate::source::Source;

    #[test]
    fn a_node_has_the_plain_comments_above_its_statement_and_its_address() {
        let text = "// Of the file.\ndiagram D {\n in start: BOOL at %IX0.0 // Behind it.\n\n // Seals in\n //until stopped.\n \
                    /// Its help.\n out motor: BOOL = start or prev motor\n}";
        let workspace = compile::load(Source::new("d.fbd", text), &|_, _| Ok(None)).unwrap();
        let program = compile::Program::new(&workspace, &workspace.top(None).unwrap(), None).unwrap();
        let network = workspace.network_of(&workspace.definition_of(&program.top).unwrap());
        let found: Vec<_> = network.nodes.iter().map(|node| (node.comment.as_str(), node.address.as_deref())).collect();
        assert_eq!(found, [("", Some("%IX0.0")), ("Seals in\nuntil stopped.", None)]);
    }
}
