//! One POU as one network. The methods of [`PouLowering`] are spread over the files here by what they deal with.

mod actions;
mod bits;
mod branches;
mod calls;
mod carrying;
mod chart;
mod configuration;
mod feedback;
mod finish;
mod flow;
mod instance_paths;
mod instances;
mod jumps;
mod kept_inputs;
mod known;
mod listing;
mod loops;
mod paths;
mod power;
mod repeated_calls;
mod sheets;
mod slots;
mod statements;
mod text_calls;
mod variables;
mod wiring_state;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::names::Names;
use super::operand::Operand;
use super::signature::Port;
use crate::iec::order::OrderHazards;
use crate::iec::places::Places;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, Notation, Pou, PouBody};
use crate::iec::tree::Mention;
use crate::iec::types::Locals;
use crate::iec::{BodyLanguage, check};
use crate::limits;
use crate::model::network::{
    ChartWires, ElementWires, IndexCheck, Loop, MappedElement, Network, NodeKind, Term, VariableUse,
};
use crate::source::{Code, Diagnostic, Dialect, Span};
use crate::value::{Duration, Name, NameMap, Type, Value};
use branches::Control;
use carrying::OpenLoop;
use instances::BlockInstance;
use kept_inputs::InstanceUses;
use listing::Lister;
use slots::Slots;
use statements::TextPlace;
use wiring_state::WiringState;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// The diagram, with its period. It keeps the globals and the located variables.
    Main(Option<Duration>),
    /// A macro that keeps them.
    Alone,
    /// A macro that gets them from its caller, and hands back those that it changes.
    Called,
}

pub struct PouLowering<'t, 'a> {
    lowering: &'t mut Lowering<'a>,
    pou: &'t Pou,
    usage: Usage,
    elements: &'t [DrawnElement],
    places: Places<'t>,
    /// That of the running sheet.
    notation: Notation,
    /// The first box that runs statements.
    inline_text: Option<Span>,
    locals: Locals<'t>,
    /// The variables that a text body assigns.
    written: FxHashSet<Name>,
    names: Names,
    slots: Slots,
    instances: NameMap<BlockInstance>,
    instance_uses: InstanceUses,
    nodes: Vec<PendingNode>,
    /// The gates and edge detectors so far, each with its loop, so that none is made twice.
    gates: FxHashMap<(&'static str, Term, Option<usize>), usize>,
    loops: Vec<Loop>,
    /// Those around the running statement, outermost first.
    open_loops: Vec<OpenLoop>,
    checks: Vec<IndexCheck>,
    wiring: WiringState,
    hazards: OrderHazards,
    /// The element that is running.
    current: Option<usize>,
    text: TextPlace,
    control: Control,
    lister: Option<Lister<'t>>,
    /// One for each element, if any is in ladder.
    element_wires: Vec<ElementWires>,
    chart_wires: ChartWires,
    /// In a chart, the time since it last ran.
    elapsed: Option<Term>,
    /// What the last assignment has left in the part that it names.
    assigned: Term,
    source_map: Vec<MappedElement>,
    variable_uses: Vec<VariableUse>,
    /// How many of those know the node that their value goes into.
    placed_uses: usize,
    diagnostics: Vec<Diagnostic>,
}

/// A node that has no name yet, since that depends on what is written after it.
struct PendingNode {
    label: Label,
    ty: Option<Type>,
    /// None while it has been read but has not run.
    kind: Option<NodeKind>,
    element: Option<usize>,
    /// That of the statement that made it.
    span: Option<Span>,
    /// Its value, if that is the same in every scan.
    known: Option<Value>,
    doc: String,
    /// That of a variable which lies in the memory of another.
    address: Option<String>,
    is_retained: bool,
    is_instance: bool,
    /// It chooses a way, and is always good.
    is_decision: bool,
    is_hidden: bool,
    in_loop: Option<usize>,
    /// For a call of a function.
    is_reached: Option<Term>,
    /// It is a variable in a loop that has turned out not to write it, so what it reads is read in its place.
    is_alias: bool,
}

enum Label {
    /// The author gave it no name, so it is numbered after this.
    Stem(String),
    Named(Name),
    /// The value of the variable in this slot before the body runs.
    Start(usize),
    /// One of the values that it takes during a scan.
    Write(usize),
}

impl<'t, 'a> PouLowering<'t, 'a> {
    pub fn new(lowering: &'t mut Lowering<'a>, pou: &'t Pou, usage: Usage) -> Self {
        let locals: Locals = pou.variables.iter().rev().map(|variable| (variable.name.clone(), variable)).collect();
        let mut names = Names::default();
        locals.keys().chain(&["EN", "ENO"].map(Name::new)).for_each(|name| _ = names.reserve(name));
        let (elements, places, wiring) = (pou.elements(), Places::new(pou), WiringState::new(pou.elements()));
        let has_ladder = pou.sheets().any(|(.., notation)| notation == Notation::Ladder);
        let (slots, instances, nodes, gates, hazards, current, source_map, diagnostics) = Default::default();
        Self {
            lowering,
            pou,
            usage,
            elements,
            places,
            notation: pou.notation(),
            inline_text: None,
            locals,
            written: pou
                .mentions()
                .into_iter()
                .filter(|it| matches!(it, Mention::Write(_)))
                .map(|it| it.path().root.clone())
                .collect(),
            names,
            slots,
            instances,
            instance_uses: InstanceUses::default(),
            nodes,
            gates,
            loops: Vec::new(),
            open_loops: Vec::new(),
            checks: Vec::new(),
            wiring,
            hazards,
            current,
            text: TextPlace::default(),
            control: Control::new(),
            lister: pou.text().filter(|body| body.has_statements_to_list()).map(Lister::new),
            element_wires: vec![ElementWires::default(); if has_ladder { elements.len() } else { 0 }],
            chart_wires: ChartWires::default(),
            elapsed: None,
            assigned: Term::Open,
            source_map,
            variable_uses: Vec::new(),
            placed_uses: 0,
            diagnostics,
        }
    }

    pub fn run_body(mut self) -> (Network, Vec<Port>) {
        self.check();
        self.instance_uses = InstanceUses::of(self.pou, &self.drawn_targets());
        if let Some(body) = self.pou.text() {
            self.run_text(body);
        }
        let is_readable = self.pou.text().is_none_or(|body| body.problems.is_empty());
        if let Some((sheet, _, notation)) =
            self.pou.sheets().next().filter(|(sheet, ..)| is_readable && !sheet.is_empty())
        {
            self.run_sheet(sheet, notation);
        }
        if !self.elements.is_empty() && !self.loops.is_empty() {
            self.check_wires_from_loops();
        }
        for (variable, element) in std::mem::take(&mut self.hazards.found) {
            let (name, variable) = (self.places.name(element), variable.as_str());
            let message =
                format!("{name} stands below a box that comes after it in the file, and both use `{variable}`");
            let hint =
                "fbdsim runs boxes from the top down, and some tools in the order of the file; number them to be sure";
            self.report_at(Some(element), Problem::warning(Code::BoxOrder, message).hint(hint));
        }
        self.finish()
    }

    /// Reports what shows without running anything.
    fn check(&mut self) {
        if let PouBody::Faulty(problem) = &self.pou.body {
            let advice = "--top NAME runs another POU, and needs only what that POU calls";
            self.report_at(None, problem.clone().hint(advice));
        }
        let variable = |name: &Name| self.locals.get(name).map(|local| self.global_of(local).unwrap_or(local));
        let found = check::warnings(self.elements, &self.places, |name| {
            variable(name).or_else(|| self.lowering.types.globals.get(name).copied())
        });
        found.into_iter().for_each(|(element, problem)| self.report_at(Some(element), problem));
    }

    fn report_at(&mut self, element: Option<usize>, problem: Problem) {
        let rung = element.map(|element| format!(", {}", self.places.of(element))).unwrap_or_default();
        let diagnostic =
            *problem.at(self.span_of(element)).about(&format!("in `{}`{rung}", self.pou.declared_name.as_str()));
        let alike = self.diagnostics.iter().filter(|known| known.severity == diagnostic.severity);
        if alike.clone().count() < limits::ERRORS && !alike.into_iter().any(|known| *known == diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Goes one statement or one expression deeper, unless that could overflow the stack.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.lowering.depth >= limits::NESTING_THROUGH_CALLS {
            let limit = limits::NESTING_THROUGH_CALLS;
            return Err(Problem::too_large(format!(
                "with the calls that lead here, this is nested more than {limit} deep"
            )));
        }
        self.lowering.depth += 1;
        let lowered = lower(self);
        self.lowering.depth -= 1;
        lowered
    }

    fn error_count(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    /// Reports a problem at the running element, and goes on without the result.
    fn or_report<T>(&mut self, checked: Checked<T>) -> Option<T> {
        checked.map_err(|problem| self.report_at(self.current, problem)).ok()
    }

    /// Warns where OpenPLC 3 and 4 differ, since a file does not say which of them wrote it.
    fn warn_of_dialect(&mut self, what: impl FnOnce() -> String) {
        let project = self.lowering.project;
        if project.dialect == Dialect::Openplc && !project.is_dialect_stated && !self.is_drawn_here() {
            let warning = Problem::warning(Code::DialectGuess, format!("{}, as in OpenPLC 3 and Beremiz", what()));
            self.report_at(
                self.current,
                warning.hint("for OpenPLC 4 give --dialect openplc4, and to confirm this, --dialect openplc"),
            );
        }
    }

    /// Warns where CODESYS differs from OpenPLC, if the file does not say which of them it is for.
    fn warn_of_codesys(&mut self, what: impl std::fmt::Display) {
        self.warn_of_tool(format!("{what} runs as in OpenPLC here, and can give another result in CODESYS"));
    }

    fn warn_of_tool(&mut self, message: String) {
        if self.lowering.project.rules().is_guess && !self.is_drawn_here() {
            let hint = "for CODESYS or TwinCAT give --dialect codesys, and to confirm this, --dialect openplc";
            self.report_at(self.current, Problem::warning(Code::DialectGuess, message).hint(hint));
        }
    }

    /// Whether it is ladder or a chart in a diagram's file, and so was written for no other tool.
    fn is_drawn_here(&self) -> bool {
        self.lowering.project.is_in_diagram && self.pou.language() != Some(BodyLanguage::Text)
    }

    /// Notes what shows how an element of a rung ran.
    fn show(&mut self, element: usize, note: impl FnOnce(&mut ElementWires)) {
        let (in_loop, ran) = (self.in_loop(), Some(self.control.is_reached()).filter(|it| *it != Term::boolean(true)));
        if let Some(wires) = self.element_wires.get_mut(element) {
            (wires.in_loop, wires.ran) = (in_loop, ran);
            note(wires);
        }
    }

    /// With no element, that of the running statement or else of the POU.
    fn span_of(&self, element: Option<usize>) -> Span {
        let statement = self.text.statement.as_ref().map(|(span, _)| *span);
        element.map(|element| self.elements[element].span).or(statement).unwrap_or(self.pou.span)
    }

    /// What messages call the running element or statement.
    fn current_name(&self) -> String {
        let statement = || self.text.statement.as_ref().map_or("the task", |(_, subject)| subject).to_owned();
        self.current.map_or_else(statement, |element| self.places.name(element))
    }

    /// Notes for the cross-reference that the running element reads or writes a variable.
    fn note_use(&mut self, variable: Name, is_write: bool, value: Term) {
        let title = self.current.map(|element| format!("{}: {}", self.places.of(element), self.places.name(element)));
        let title = title.or_else(|| Some(self.text.statement.as_ref()?.1.clone()));
        let (span, node) = (self.span_of(self.current), value.as_node().filter(|_| is_write));
        self.variable_uses.push(VariableUse { variable, is_write, value, title, span, node });
    }

    /// Notes what a name in a text body stands for at this point of the scan.
    fn list(&mut self, name: Span, term: &Term, is_call: bool) {
        if let Some(lister) = &mut self.lister {
            lister.note(name, term.clone(), is_call);
        }
    }

    /// Notes the node that the values which have been read since the last one go into.
    fn place_uses(&mut self, node: usize) {
        for read in &mut self.variable_uses[self.placed_uses..] {
            read.node.get_or_insert(node);
        }
        self.placed_uses = self.variable_uses.len();
    }

    fn add_node(&mut self, label: Label, ty: Option<Type>, kind: Option<NodeKind>) -> usize {
        let (known, doc, address, is_retained, is_instance, is_decision, is_reached, is_alias) = Default::default();
        let (element, in_loop) = (self.current, self.in_loop());
        let span = self.text.statement.as_ref().map(|(span, _)| *span);
        self.nodes.push(PendingNode {
            label,
            ty,
            kind,
            element,
            span,
            known,
            doc,
            address,
            is_retained,
            is_instance,
            is_decision,
            is_hidden: false,
            in_loop,
            is_reached,
            is_alias,
        });
        self.nodes.len() - 1
    }

    /// A node of its own for an operand, unless it only reads one.
    fn named(&mut self, stem: &'static str, operand: Operand) -> Operand {
        if matches!(&operand.term, Term::Open) || operand.term.as_read().is_some_and(|read| read.initial.is_none()) {
            return operand;
        }
        let node = self.gate(stem, operand.term.clone(), &operand.ty, |_, term| NodeKind::Wire(term));
        self.nodes[node].known = self.known(&operand.term);
        self.nodes[node].is_hidden =
            ["and", "or"].contains(&stem) && (self.notation == Notation::Ladder || self.current.is_none());
        Operand { term: Term::node(node), ..operand }
    }

    /// The one node with this stem that is made from `term`.
    fn gate(
        &mut self,
        stem: &'static str,
        term: Term,
        ty: &Type,
        kind: impl FnOnce(&mut Self, Term) -> NodeKind,
    ) -> usize {
        self.gates.get(&(stem, term.clone(), self.in_loop())).copied().unwrap_or_else(|| {
            let kind = kind(self, term.clone());
            self.gates.insert((stem, term, self.in_loop()), self.nodes.len());
            self.add_node(Label::Stem(stem.to_owned()), Some(ty.clone()), Some(kind))
        })
    }
}
