//! Turning some statements into a macro, with a pin for each wire that crosses their border.

use super::edited_block::typed_name;
use super::patch::{Patch, indented, rewritten, unindented};
use super::{EditedBlock, Refusal};
use crate::drawing::Point;
use crate::fbd::syntax::ast::{Parameter, Read, Statement, Step};
use crate::fbd::syntax::{Holder, INDENT, Mention};
use crate::model::Role;
use crate::source::Span;
use crate::value::{Kind, Name, Type};

/// A signal that crosses the border: a statement's own value, or one pin of its boxes.
struct Crossing<'a> {
    source: &'a Statement,
    pin: Option<Name>,
    /// The name of the macro's pin that carries it.
    name: Name,
}

impl Crossing<'_> {
    /// The path that reads the whole signal, in the block where its source is.
    fn path(&self) -> String {
        let pin = self.pin.as_ref().map(|pin| format!("{}.{pin}", "[*]".repeat(self.source.repeats.len())));
        format!("{}{}", self.source.name.name, pin.unwrap_or_default())
    }

    fn ty(&self, edited: EditedBlock) -> Option<Type> {
        let member = edited.unit.members.get(&self.source.name.name)?;
        let Some(pin) = &self.pin else { return Some(member.signal.as_ref()?.ty.clone()) };
        Some(member.instances.first()?.unit.members.get(pin)?.signal.as_ref()?.ty.clone().nested(&member.dimensions))
    }

    fn as_input(&self, edited: EditedBlock) -> Result<String, Refusal> {
        let ty = self.ty(edited).ok_or_else(|| Refusal::UnknownType(self.path()))?;
        let dimensions: String =
            std::iter::successors(ty.element(), |(_, inner)| inner.element()).map(|(it, _)| it.to_string()).collect();
        Ok(match ty.innermost().kind() {
            Kind::Command(value) => format!("command {}{dimensions}: {value}", self.name),
            _ if self.source.is_command && self.pin.is_none() => format!("command {}{dimensions}", self.name),
            _ => format!("in  {}: {ty}", self.name),
        })
    }
}

struct Border<'a> {
    edited: EditedBlock<'a>,
    inputs: Vec<Crossing<'a>>,
    outputs: Vec<Crossing<'a>>,
}

impl<'a> Border<'a> {
    /// Notes the crossing, and says how the path has to change to read it from the macro's pin.
    fn cross(&mut self, role: Role, source: &'a Statement, read: &Read, prefix: &str) -> Vec<(Span, String)> {
        let field = match (self.edited.pins(source), read.steps.get(source.repeats.len())) {
            (Some(_), Some(Step::Field(field))) => Some(field),
            _ => None,
        };
        let pin = field.map(|field| field.name.clone());
        let taken: Vec<_> = self.inputs.iter().chain(&self.outputs).map(|it| it.name.clone()).collect();
        let crossings = if role == Role::Input { &mut self.inputs } else { &mut self.outputs };
        let position =
            crossings.iter().position(|it| it.source.span == source.span && it.pin == pin).unwrap_or_else(|| {
                let joined = |pin: &Name| Name::new(&format!("{}_{}", source.name.name.as_str(), pin.as_str()));
                let name =
                    pin.as_ref().map_or(source.name.name.clone(), |pin| self.edited.free_name(&joined(pin), &taken));
                crossings.push(Crossing { source, pin, name });
                crossings.len() - 1
            });
        let dot = |field: Span| Span {
            start: read.span.start
                + self.edited.text(Span { end: field.start, ..read.span }).rfind('.').unwrap_or(0) as u32,
            ..field
        };
        let root = (read.root.span, format!("{prefix}{}", crossings[position].name));
        [root].into_iter().chain(field.map(|field| (dot(field.span), String::new()))).collect()
    }
}

impl<'a> Patch<'a> {
    pub(super) fn make_macro(&mut self, names: &[Name], name: &str) -> Result<(), Refusal> {
        let (edited, name) = (self.edited, typed_name(name)?);
        self.check_block_name(&name)?;
        let chosen =
            edited.block.statements.iter().filter(|it| it.role != Role::Input && names.contains(&it.name.name));
        let chosen: Vec<&Statement> = chosen.collect();
        let first = chosen.first().ok_or(Refusal::NothingSelected)?;
        let instance = edited.free_name(&Name::new(&name.as_str().to_lowercase()), &[]);
        let is_chosen = |statement: &Statement| chosen.iter().any(|it| it.span == statement.span);

        let (mut border, mut inside) = (Border { edited, inputs: Vec::new(), outputs: Vec::new() }, Vec::new());
        for reference in edited.references() {
            let Mention { read, holder, .. } = reference.mention;
            let Some((ident, source)) = reference.ident.and_then(|it| Some((it, edited.block.statement(&it.name)?)))
            else {
                continue;
            };
            let is_own = ident.span == read.root.span;
            match (holder, is_chosen(source)) {
                (Holder::Statement(reader), false) if is_chosen(reader) => {
                    inside.extend(border.cross(Role::Input, source, read, ""))
                }
                (Holder::Statement(reader), true) if is_chosen(reader) => {}
                // An output keeps its name outside, but the pins of its box are no longer there.
                (_, true)
                    if source.role == Role::Output
                        && (!is_own || read.steps.len() <= source.repeats.len() || source.call().is_none()) => {}
                (Holder::Statement(_), true) => {
                    let changes = border.cross(Role::Output, source, read, &format!("{instance}."));
                    changes.into_iter().for_each(|(span, text)| self.replace(span, text));
                }
                (_, true) => self.replace(ident.span, format!("{instance}.{}", ident.name)),
                (_, false) => {}
            }
        }

        let parameters = used_parameters(edited, &chosen);
        let body = self.macro_body(&chosen, &border, inside)?;
        let list = parameters.iter().map(|it| parameter_text(edited, it)).collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() { list } else { format!("({list})") };
        self.insert_before(
            edited.block.span,
            &format!("block {name}{list} {{{}\n}}", indented(&format!("\n{body}"), INDENT)),
        );

        let arguments = border.inputs.iter().map(|input| format!("{}: {}", input.name, input.path()));
        let arguments: Vec<_> =
            arguments.chain(parameters.iter().map(|it| format!("{0}: {0}", it.name().name))).collect();
        let call = format!("{instance} = {name}({})", arguments.join(", "));
        for statement in &chosen {
            let output =
                (statement.role == Role::Output).then(|| format!("out {0} = {instance}.{0}", statement.name.name));
            let lines: Vec<_> =
                output.into_iter().chain((statement.span == first.span).then(|| call.clone())).collect();
            match &lines[..] {
                [] => self.remove_entry(statement.span),
                lines => self.replace(
                    self.with_comments(statement.span),
                    indented(&lines.join("\n"), self.indent_of(statement.span)),
                ),
            }
        }
        self.place_instance(&chosen, instance);
        Ok(())
    }

    fn macro_body(
        &self,
        chosen: &[&Statement],
        border: &Border,
        mut changes: Vec<(Span, String)>,
    ) -> Result<String, Refusal> {
        let edited = self.edited;
        let mut pins = border.inputs.iter().map(|input| input.as_input(edited)).collect::<Result<Vec<_>, _>>()?;
        for output in &border.outputs {
            let Statement { name, is_retained, .. } = output.source;
            match output.pin {
                Some(_) => pins.push(format!("out {} = {}", output.name, output.path())),
                None if *is_retained => {
                    changes.push((Span { end: name.span.start, ..output.source.span }, "retain out ".into()))
                }
                None => changes.push((Span { end: name.span.start, ..name.span }, "out ".into())),
            }
        }
        let text = edited.workspace.sources.get(edited.block.span.file).map_or("", |source| &source.text);
        let lines = |it: &&Statement| {
            unindented(&rewritten(text, self.with_comments(it.span), changes.clone()), self.indent_of(it.span))
        };
        let statements = chosen.iter().map(lines).collect::<Vec<_>>().join("\n");
        Ok(if pins.is_empty() { statements } else { format!("{}\n\n{statements}", pins.join("\n")) })
    }

    /// The new box goes where the first of those that it replaces was.
    fn place_instance(&mut self, chosen: &[&Statement], instance: Name) {
        let moved = chosen.iter().filter(|it| it.role == Role::Local || it.call().is_some());
        let names: Vec<_> = moved.map(|it| it.name.name.clone()).collect();
        let mut positions = self
            .edited
            .block
            .layout
            .iter()
            .flat_map(|layout| &layout.positions)
            .filter(|it| names.contains(&it.name.name));
        if let Some(first) = positions.next() {
            let Point { x, y } = Point::within_reach(first.x, first.y);
            self.replace(first.span, format!("{instance} {x}, {y}"));
        }
        positions.for_each(|position| self.remove_entry(position.span));
        self.made.push(instance);
    }
}

fn used_parameters<'a>(edited: EditedBlock<'a>, chosen: &[&Statement]) -> Vec<&'a Parameter> {
    let words =
        chosen.iter().flat_map(|it| edited.text(it.span).split(|letter| !unicode_ident::is_xid_continue(letter)));
    let words: Vec<_> = words.map(Name::new).collect();
    edited.block.parameters.iter().filter(|parameter| words.contains(&parameter.name().name)).collect()
}

fn parameter_text(edited: EditedBlock, parameter: &Parameter) -> String {
    match parameter {
        Parameter::Constant(constant) => format!("{}: {}", constant.name.name, edited.text(constant.ty.span)),
        Parameter::Type { name, .. } => format!("type {}", name.name),
    }
}
