//! Naming a translated body's statements, and writing them out.

use super::layout::{self, Figure};
use super::variables::{Slot, Start};
use super::{Label, Role, Translator};
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::model::{Language, Point, PouKind, Section};
use crate::formats::plcopen::order::has_positions;
use crate::formats::plcopen::pous::{Port, Signature};
use crate::formats::plcopen::term::{Form, Piece, Term, comment, spelled};
use crate::value::Value;

/// How the statements refer to one another.
#[derive(Default)]
struct Naming {
    nodes: Vec<String>,
    is_node_read: Vec<bool>,
    /// For each slot, whether its starting value is read in part, and whether as a whole.
    is_start_read: Vec<[bool; 2]>,
    /// For each slot, its starting value as it is written.
    starts: Vec<String>,
}

/// The paragraphs of a macro.
#[derive(Default)]
struct Sheet {
    constants: String,
    inputs: String,
    outputs: String,
    others: String,
    figures: Vec<Figure>,
    ports: Vec<Port>,
}

impl Translator<'_, '_> {
    /// Declares the variables that nothing has used yet. One of a type that we lack does no harm, and is left out.
    pub(super) fn declare_the_rest(&mut self) {
        for variable in self.pou.variables.iter().filter(|it| !it.name.is("EN") && !it.name.is("ENO")) {
            let is_unused_global = variable.section == Section::Global && self.role == Role::Called;
            if !is_unused_global && self.instance_type(&variable.name).is_none() {
                _ = self.slot(&variable.name);
            }
        }
    }

    pub(super) fn finish(mut self) -> Outcome<Signature> {
        self.position = None;
        self.declare_the_rest();
        for instance in std::mem::take(&mut self.instances).into_values() {
            if self.nodes[instance.node].value.is_none() {
                self.nodes[instance.node].value = Some(self.idle_call(&instance.signature));
            }
        }
        let (mut naming, mut sheet) = (self.name_nodes(), Sheet::default());
        let order = self.slots_as_declared();
        order.iter().for_each(|slot| self.write_start(*slot, &mut naming, &mut sheet));
        let shows_all = self.pou.kind == PouKind::Program && !self.slots.all.iter().any(is_declared_output);
        let mut is_written = vec![false; self.nodes.len()];
        for (port, at) in order.iter().enumerate() {
            let slot = &self.slots.all[*at];
            let Some(node) = slot.latest.filter(|_| self.start(slot) != Start::Input) else { continue };
            let is_read = naming.is_node_read[node] || naming.is_start_read[*at] != [false; 2];
            if is_declared_output(slot)
                || slot.variable.section == Section::Global
                || self.is_lent(slot)
                || shows_all
                || !is_read
            {
                sheet.outputs += &self.statement(node, "out ", &naming, &mut sheet.figures);
                (sheet.ports[port].output, is_written[node]) = (Some(naming.nodes[node].clone()), true);
            }
        }
        for (alias, slot) in &self.slots.aliases {
            let name = spelled(&self.slots.all[*slot].name);
            sheet.outputs += &format!("    out {} = {name}\n", spelled(alias));
        }
        for node in (0..self.nodes.len()).filter(|node| !is_written[*node]) {
            sheet.others += &self.statement(node, "", &naming, &mut sheet.figures);
        }
        let ports = std::mem::take(&mut sheet.ports)
            .into_iter()
            .filter(|port| port.input.is_some() || port.output.is_some() || port.variable.section == Section::InOut);
        self.importer.macros.push(self.whole(sheet));
        Ok(Signature::new(self.pou.name.clone(), ports.collect()).of_kind(self.pou.kind))
    }

    fn slots_as_declared(&self) -> Vec<usize> {
        let declared = self.pou.variables.iter().filter_map(|variable| self.slots.named.get(&variable.name).copied());
        let mut is_listed = vec![false; self.slots.all.len()];
        declared.chain(0..self.slots.all.len()).filter(|at| !std::mem::replace(&mut is_listed[*at], true)).collect()
    }

    fn name_nodes(&mut self) -> Naming {
        let mut naming = Naming {
            nodes: Vec::new(),
            is_node_read: vec![false; self.nodes.len()],
            is_start_read: vec![[false; 2]; self.slots.all.len()],
            starts: vec![Default::default(); self.slots.all.len()],
        };
        for (reader, node) in self.nodes.iter().enumerate() {
            for piece in node.value.iter().flat_map(|value| &value.pieces) {
                match *piece {
                    Piece::Node(node) => naming.is_node_read[node] |= node != reader,
                    Piece::Start { slot, is_whole } => naming.is_start_read[slot][usize::from(is_whole)] = true,
                    Piece::Text(_) => {}
                }
            }
        }
        for (at, node) in self.nodes.iter().enumerate() {
            let unread = if naming.is_node_read[at] { "" } else { "_" };
            naming.nodes.push(spelled(&match &node.label {
                Label::Instance(name) => name.clone(),
                Label::Write(slot) if self.is_final(at, *slot) => self.slots.all[*slot].name.clone(),
                Label::Write(slot) => self.names.numbered(&format!("{unread}{}", self.slots.all[*slot].name.as_str())),
                Label::Stem(stem) => self.names.numbered(&format!("{unread}{stem}")),
            }));
        }
        naming
    }

    /// Whether the node goes by the variable's own name.
    fn is_final(&self, node: usize, slot: usize) -> bool {
        let slot = &self.slots.all[slot];
        slot.latest == Some(node) && self.start(slot) != Start::Input
    }

    /// Says where a variable's starting value comes from, with a statement if that takes one.
    fn write_start(&mut self, at: usize, naming: &mut Naming, sheet: &mut Sheet) {
        let slot = &self.slots.all[at];
        let (name, Slot { declared, variable, .. }) = (spelled(&slot.name), slot);
        let (doc, ty, initial) =
            (comment("    ///", &variable.doc), &declared.written, Value::default_of(&declared.ty));
        let [is_part_read, is_whole_read] = naming.is_start_read[at];
        let (mut start, mut input, mut output) = (name.clone(), None, None);
        match self.start(slot) {
            Start::Constant => {
                sheet.constants += &format!("{}    const {name}: {ty} = {initial}\n", comment("    //", &variable.doc));
            }
            Start::Input if variable.section == Section::Output && !is_part_read && !is_whole_read => {
                sheet.outputs += &format!("{doc}    out {name}: {ty} = {initial}{}\n", self.address(slot));
                output = Some(name);
            }
            Start::Input => {
                let (retain, address) = (self.retain(slot), self.address(slot));
                sheet.inputs += &format!("{doc}    {retain}in  {name}: {ty}{address}{}\n", declared.initialiser());
                sheet.figures.extend(slot.position.map(|position| figure(&name, position, 0)));
                input = Some(name);
            }
            Start::Caller if is_part_read || is_whole_read => {
                start = spelled(&self.names.claim(&format!("{}_in", slot.name.as_str())));
                sheet.inputs += &format!("    in  {start}: {ty}{}\n", declared.initialiser());
                sheet.figures.extend(slot.position.map(|position| figure(&start, position, 0)));
                input = Some(start.clone());
            }
            Start::Caller => {}
            Start::InitialValue if declared.ty.depth() > 0 && (is_part_read || is_whole_read) => {
                start = spelled(&self.names.claim(&format!("{}_initial", slot.name.as_str())));
                sheet.constants += &format!("    const {start}: {ty} = {initial}\n");
            }
            Start::InitialValue => start = render(&Term::literal(&initial), naming),
            Start::PreviousScan if declared.initial().is_none() => start = format!("prev {name}"),
            Start::PreviousScan => {
                start = format!("prev({name}, initial: {initial})");
                if is_part_read {
                    let before = spelled(&self.names.claim(&format!("{}_before", slot.name.as_str())));
                    sheet.others += &format!("    {before}: {ty} = {start}\n");
                    start = before;
                }
            }
        }
        naming.starts[at] = start;
        let (variable, declared) = (variable.clone(), declared.clone());
        sheet.ports.push(Port { variable, declared, input, output, is_required: false, is_generic: false });
    }

    fn retain(&self, slot: &Slot) -> &'static str {
        if slot.variable.is_retained && !self.is_lent(slot) { "retain " } else { "" }
    }

    fn address(&self, slot: &Slot) -> String {
        let address = slot.variable.address.as_ref().filter(|_| !self.is_lent(slot));
        address.map(|address| format!(" at {address}")).unwrap_or_default()
    }

    fn statement(&self, at: usize, role: &str, naming: &Naming, figures: &mut Vec<Figure>) -> String {
        let (node, name) = (&self.nodes[at], &naming.nodes[at]);
        let (mut doc, mut retain, mut ty, mut address) = (String::new(), "", String::new(), String::new());
        if let Label::Write(slot) = node.label {
            let (is_final, slot) = (self.is_final(at, slot), &self.slots.all[slot]);
            ty = format!(": {}", slot.declared.written);
            if is_final {
                (doc, retain, address) =
                    (comment("    ///", &slot.variable.doc), self.retain(slot), self.address(slot));
            }
        }
        if address.contains("%Q") || address.contains("%M") {
            address += " writable";
        }
        let value = node.value.as_ref().map(|value| render(value, naming)).unwrap_or_default();
        let is_box = node.value.as_ref().is_some_and(|value| value.form == Form::Call);
        let pins = if is_box { value.matches(", ").count().max(1) + 1 } else { 0 };
        figures.extend(node.position.map(|position| figure(name, position, pins)));
        format!("{doc}{}    {retain}{role}{name}{ty} = {value}{address}\n", comment("    ///", &node.doc))
    }

    fn whole(&self, sheet: Sheet) -> String {
        let (keyword, period) = match self.role {
            Role::Main(period) => ("diagram", period.map(|period| format!("    period {period}\n"))),
            _ => ("block", None),
        };
        let paragraphs = [period.unwrap_or_default(), sheet.constants, sheet.inputs, sheet.outputs, sheet.others];
        let body = paragraphs.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n");
        // A rung's contacts are not boxes here, so its shape says little about where the gates should stand.
        let is_arranged = has_positions(self.elements) && self.language != Language::Ladder;
        let layout = if is_arranged { layout::section(sheet.figures) } else { String::new() };
        let doc = comment("///", &format!("{}\n{}", self.pou.doc, self.flow.spare_comments()));
        format!("{doc}{keyword} {} {{\n{body}{layout}}}\n", spelled(&self.pou.name))
    }
}

fn is_declared_output(slot: &Slot) -> bool {
    let is_written = slot.latest.is_some();
    is_written && (matches!(slot.variable.section, Section::Output | Section::InOut) || slot.variable.address.is_some())
}

fn figure(name: &str, position: Point, pins: usize) -> Figure {
    let width = (name.chars().count().min(40) as i32 / 2 + 4).max(if pins > 0 { 8 } else { 5 });
    Figure {
        name: name.to_owned(),
        position,
        size: Point { x: width, y: if pins > 0 { pins.min(200) as i32 + 3 } else { 2 } },
    }
}

fn render(term: &Term, naming: &Naming) -> String {
    let text = term.pieces.iter().map(|piece| match piece {
        Piece::Text(text) => text.as_str(),
        Piece::Node(node) => &naming.nodes[*node],
        Piece::Start { slot, .. } => &naming.starts[*slot],
    });
    text.collect()
}
