//! Adding, declaring, renaming and deleting statements, and keeping the uses of a macro's pins in step.

use super::edited_block::typed_name;
use super::patch::{Patch, indented, unindented};
use super::wires::with_time_prefix;
use super::{EditedBlock, Pin, Refusal};
use crate::drawing::Point;
use crate::fbd::Callee;
use crate::fbd::syntax::Holder;
use crate::fbd::syntax::ast::{Repeat, Statement};
use crate::iec::NameKind;
use crate::model::Role;
use crate::simulator::Rename;
use crate::source::Span;
use crate::value::{Name, quote};

/// A new gate has this many inputs.
const GATE_INPUTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminal {
    Input,
    Command,
    Output,
}

/// A part of a statement that can be typed in a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The words before its name, such as `out`.
    Keywords,
    /// Such as `[n < 3]`.
    Repeats,
    Type,
    /// What feeds it, or an input's default.
    Value,
    Help,
}

impl Field {
    pub fn text<'a>(self, edited: EditedBlock<'a>, statement: &'a Statement) -> &'a str {
        if self == Self::Help { &statement.doc } else { edited.text(self.span(statement)).trim() }
    }

    /// The span of the field, or the empty span where it would be written.
    fn span(self, statement: &Statement) -> Span {
        let Statement { span, name, head, ty, value, .. } = statement;
        match self {
            Self::Keywords | Self::Help => Span { end: name.span.start, ..*span },
            Self::Repeats => Span { start: name.span.end, ..*head },
            Self::Type => ty.as_ref().map_or(head.behind(), |ty| ty.span),
            Self::Value => value.as_ref().map_or(span.behind(), |value| value.span),
        }
    }
}

/// Reads `5 x 8` or `5, 8`.
fn rows_and_columns(text: &str) -> Option<[u32; 2]> {
    let (rows, columns) = text.split_once(['x', 'X', '×', ','])?;
    Some([rows.trim().parse().ok()?, columns.trim().parse().ok()?])
}

impl Patch<'_> {
    pub(super) fn add_box(&mut self, block: &Name, library: Option<&str>, at: Point) -> Result<(), Refusal> {
        let EditedBlock { workspace, block: around, .. } = self.edited;
        let required = match (workspace.callee_named(around.span.file, block), library) {
            (Some(callee @ Callee::Primitive(primitive)), _) => {
                let count = primitive.inputs.len() + if callee.is_extensible() { GATE_INPUTS } else { 0 };
                let is_gate = count == 1 || primitive.inputs.is_empty();
                let pins = callee.inputs(count).into_iter().filter(|(_, is_required)| *is_required);
                pins.map(|(pin, _)| if is_gate { "?".into() } else { format!("{pin}: ?") }).collect()
            }
            (Some(Callee::Macro(_) | Callee::Network(_)), _) => Vec::new(),
            (None, Some(library)) => {
                self.add_use(library);
                Vec::new()
            }
            (None, None) => return Err(Refusal::NoSuchBlock(block.clone())),
        };
        self.place_box(block, &required, at);
        Ok(())
    }

    pub(super) fn place_box(&mut self, block: &Name, required: &[String], at: Point) {
        let stem = block.as_str().to_lowercase();
        let name = self.edited.numbered_name(&if stem.ends_with(char::is_numeric) { stem + "_" } else { stem }, &[]);
        self.add_statements(Role::Local, &format!("{name} = {block}({})", required.join(", ")));
        self.place_new(vec![(name, at)]);
    }

    pub(super) fn add_use(&mut self, library: &str) {
        let tree = self.edited.workspace.tree(self.edited.block.span.file);
        let line = format!("use {}", quote(library));
        match tree.uses.last() {
            Some(last) => self.replace(last.span.behind(), format!("\n{line}")),
            None => self.insert_before(tree.blocks[0].span, &line),
        }
    }

    /// Puts an item of the file above another, and above that one's help.
    pub(super) fn insert_before(&mut self, item: Span, text: &str) {
        let help = self.help_of(item);
        self.replace(Span { end: help.start, ..help }, format!("{text}\n\n"));
    }

    pub(super) fn add_terminal(&mut self, terminal: Terminal, at: Point) {
        let (stem, role) = match terminal {
            Terminal::Input => ("input", Role::Input),
            Terminal::Command => ("button", Role::Input),
            Terminal::Output => ("output", Role::Output),
        };
        let name = self.edited.numbered_name(stem, &[]);
        self.add_statements(
            role,
            &match terminal {
                Terminal::Input => format!("in  {name}: BOOL"),
                Terminal::Command => format!("command {name}"),
                Terminal::Output => format!("out {name} = ?"),
            },
        );
        if role == Role::Output {
            self.name_the_only_output();
        }
        self.place_new(vec![(name, at)]);
    }

    /// Inputs go behind the last input, so that no argument without a name changes its pin.
    pub(super) fn add_statements(&mut self, role: Role, lines: &str) {
        let block = self.edited.block;
        let precedes = |it: &&Statement| role == Role::Local || it.role == role;
        let fallback = || block.statements.iter().rfind(|it| it.role == Role::Input && role == Role::Output);
        match block.statements.iter().rfind(precedes).or_else(fallback) {
            Some(last) => {
                let gap = if role == Role::Local && last.role != Role::Local { "\n" } else { "" };
                self.insert_after(block.span, last.span, &format!("{gap}{lines}"));
            }
            None => {
                let opening = Span { end: block.braces.start + 1, ..block.braces };
                let gap = if block.period.is_some() { "\n" } else { "" };
                let anchor = block.period.as_ref().map_or(opening, |period| period.span);
                self.insert_after(block.span, anchor, &format!("{gap}{lines}"));
            }
        }
    }

    /// A box's name alone reads its output only while it has just one. Before it gets another, each use names the pin.
    pub(super) fn name_the_only_output(&mut self) {
        let edited = self.edited;
        let [only] = edited.block.pins(Role::Output).collect::<Vec<_>>()[..] else { return };
        let needs_value =
            |it: &Statement| it.role == Role::Output || it.ty.is_some() || it.is_retained || it.address.is_some();
        let split: Vec<_> = edited.calls().filter(|(_, statement, _)| needs_value(statement)).collect();
        for reference in edited.references().into_iter().filter(|reference| reference.ident.is_none()) {
            let (path, root) = (reference.mention.read, &reference.mention.read.root);
            let holder =
                edited.workspace.tree(root.span.file).blocks.iter().rfind(|it| it.span.start < root.span.start);
            let source = holder.and_then(|block| block.statement(&root.name));
            if source.is_none_or(|source| !split.iter().any(|(_, it, _)| it.span == source.span)) {
                let missing = source.map_or(0, |source| source.repeats.len().saturating_sub(path.steps.len()));
                self.replace(reference.prefix.behind(), format!("{}.{only}", "[*]".repeat(missing)));
            }
        }
        for (block, statement, _) in split {
            let Some(value) = &statement.value else { continue };
            let names = (1_usize..).map(|number| Name::new(&format!("{}_{number}", statement.name.name.as_str())));
            let Some(name) = names.into_iter().find(|name| block.statement(name).is_none()) else { continue };
            let call = statement.every.as_ref().map_or(value.span, |every| value.span.to(every.span));
            let index = |it: &Repeat| it.index.as_ref().map_or("[*]".into(), |index| format!("[{}]", index.name));
            self.replace(call, format!("{name}{}.{only}", statement.repeats.iter().map(index).collect::<String>()));
            let repeats = Field::Repeats.text(edited, statement);
            let text = unindented(edited.text(call), self.indent_of(statement.span));
            self.insert_after(block.span, statement.span, &format!("{name}{repeats} = {text}"));
            self.renamed(Some(&block.name.name), &statement.name.name, &name);
        }
    }

    /// What read the statements is left open, and the widgets that showed them go too.
    pub(super) fn delete(&mut self, names: &[Name]) -> Result<(), Refusal> {
        let edited = self.edited;
        for name in names {
            self.remove_entry(edited.statement(name)?.span);
        }
        self.forget_positions(names);
        for (_, statement, call) in edited.calls() {
            let pins = edited.pins(statement).into_iter().flat_map(|pins| pins.inputs);
            let gone: Vec<_> =
                pins.filter(|pin| names.contains(&pin.name)).filter_map(|pin| Some(pin.written?.span)).collect();
            self.remove_arguments(call.list, &call.arguments, |argument| gone.contains(&argument.value.span));
        }
        let loses_every_output = edited.block.pins(Role::Output).all(|output| names.contains(output));
        for reference in edited.references() {
            match reference.mention.holder {
                _ if !reference.ident.map_or(loses_every_output, |ident| names.contains(&ident.name)) => {}
                Holder::Widget(_) if reference.ident.is_none() => {}
                Holder::Widget(element) if element.children.is_empty() => self.remove_entry(element.span),
                Holder::Statement(_) | Holder::Widget(_) => self.replace(reference.mention.span, "?"),
                Holder::Test => {}
            }
        }
        Ok(())
    }

    pub(super) fn rename(&mut self, from: &Name, to: &str) -> Result<(), Refusal> {
        let (edited, to) = (self.edited, typed_name(to)?);
        if to != *from && edited.is_taken(&to) {
            return Err(Refusal::NameTaken(to));
        }
        let positions = edited.block.layout.iter().flat_map(|layout| &layout.positions).map(|position| &position.name);
        let arguments = edited.calls().flat_map(|(_, _, call)| &call.arguments).filter_map(|it| it.name.as_ref());
        let paths = edited.references().into_iter().filter_map(|reference| reference.ident);
        let idents = [&edited.statement(from)?.name].into_iter().chain(positions).chain(arguments).chain(paths);
        idents.filter(|ident| ident.name == *from).for_each(|ident| self.replace(ident.span, to.to_string()));
        self.renamed(Some(&edited.block.name.name), from, &to);
        self.made.push(to);
        Ok(())
    }

    pub(super) fn rename_block(&mut self, to: &str) -> Result<(), Refusal> {
        let (edited, to) = (self.edited, typed_name(to)?);
        let from = &edited.block.name;
        if to != from.name && !edited.block.is_diagram {
            self.check_block_name(&to)?;
        }
        let idents = edited.calls().map(|(_, _, call)| &call.callee).chain([from]);
        idents.for_each(|ident| self.replace(ident.span, to.to_string()));
        self.rename_in_texts(&to)?;
        self.renamed(None, &from.name, &to);
        Ok(())
    }

    pub(super) fn check_block_name(&self, name: &Name) -> Result<(), Refusal> {
        let tree = self.edited.workspace.tree(self.edited.block.span.file);
        let in_text = tree.all_sections().flat_map(|section| &section.declared).filter(|it| it.0 == NameKind::Pou);
        let mut own = in_text.map(|(_, pou)| pou).chain(tree.blocks.iter().map(|block| &block.name));
        if let Some(taken) = own.find(|own| own.name == *name) {
            return Err(Refusal::BlockNameTaken(taken.name.to_string()));
        }
        let known = self.edited.workspace.callee_named(self.edited.block.span.file, name);
        known.map_or(Ok(()), |known| Err(Refusal::BlockNameTaken(known.name().to_string())))
    }

    fn renamed(&mut self, block: Option<&Name>, from: &Name, to: &Name) {
        let text = |name: &Name| name.as_str().to_owned();
        self.renames.push(Rename { block: block.map(text), from: text(from), to: text(to) });
    }

    pub(super) fn set(&mut self, name: &Name, field: Field, text: &str) -> Result<(), Refusal> {
        let statement = self.edited.statement(name)?;
        let span = field.span(statement);
        let text = &if field == Field::Value { with_time_prefix(text) } else { text.to_owned() }[..];
        match field {
            Field::Help if !self.starts_line(statement.span) => return Err(Refusal::SharesLine),
            Field::Help => {
                let lines: String = text.lines().map(|line| format!("/// {}\n", line.trim())).collect();
                let indent = self.indent_of(statement.span);
                self.replace(
                    self.help_of(statement.span),
                    indented(&lines, indent) + if text.is_empty() { "" } else { indent },
                );
            }
            Field::Keywords => {
                if statement.role != Role::Output && text.split(' ').any(|word| word == "out") {
                    self.name_the_only_output();
                }
                self.replace(span, if text.is_empty() { String::new() } else { format!("{text:3} ") });
            }
            Field::Repeats if text.is_empty() || text.starts_with('[') => self.replace(span, text),
            Field::Repeats if let Some([rows, columns]) = rows_and_columns(text) => {
                self.replace(span, format!("[r < {rows}][c < {columns}]"))
            }
            Field::Repeats if text.contains("..") && !text.contains(" in ") => {
                self.replace(span, format!("[n in {text}]"))
            }
            Field::Repeats if text.contains(['<', '.']) => self.replace(span, format!("[{text}]")),
            Field::Repeats => self.replace(span, format!("[n < {text}]")),
            Field::Type if text.is_empty() => self.replace(Span { start: statement.head.end, ..span }, ""),
            Field::Type => {
                self.replace(span, if statement.ty.is_some() { text.to_owned() } else { format!(": {text}") })
            }
            Field::Value if statement.role != Role::Input => {
                self.feed(&Pin { statement: name.clone(), name: None }, text)?
            }
            Field::Value if text.is_empty() && statement.value.is_some() => {
                let before = self.edited.text(Span { end: span.start, ..statement.span });
                let kept = before.trim_end().trim_end_matches('=').trim_end();
                self.replace(Span { start: statement.span.start + kept.len() as u32, ..span }, "");
            }
            Field::Value if statement.value.is_some() || text.is_empty() => self.replace(span, text),
            Field::Value => self.replace(span, format!(" = {text}")),
        }
        Ok(())
    }
}
