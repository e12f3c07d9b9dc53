//! Running a drawn body or action from its first network to its last, with its jumps, RETURNs and EXECUTE boxes.

use std::ops::Range;

use super::PouLowering;
use super::wiring_state::{CallResults, ResultPin};
use crate::iec::lower::operand::Operand;
use crate::iec::order::{self, Turn};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{ElementKind, Notation};
use crate::iec::tree::{Destination, jumped_over};
use crate::limits;
use crate::model::network::Term;
use crate::source::Code;
use crate::value::Name;

impl PouLowering<'_, '_> {
    /// `sheet` is a range of the POU's elements.
    pub(super) fn run_sheet(&mut self, sheet: Range<usize>, notation: Notation) {
        let outer = (std::mem::replace(&mut self.notation, notation), self.text.statement.take(), self.current);
        let (entry, elements) = (self.control.entry(), self.elements);
        self.wiring.start_afresh(sheet.clone());
        self.text.steps += sheet.len() * usize::from(self.text.is_in_action());
        for at in sheet.clone() {
            if let ElementKind::Faulty(problem) = &elements[at].kind {
                self.report_at(Some(at), problem.clone());
            }
        }
        let turns = order::turns(elements, sheet, notation, self.lowering.rules, |at| self.places.number(at));
        let label =
            |turn: &Turn| if let ElementKind::Label(name) = &elements[turn.element].kind { Some(name) } else { None };
        let jump = |turn: &Turn| match &elements[turn.element].kind {
            ElementKind::Jump(Destination::Label(name)) => Some(name),
            _ => None,
        };
        self.check_labels(&turns, label, jump);
        let mut done = 0;
        for mut repeated in jumped_over(turns.iter().map(|turn| (label(turn), jump(turn)))) {
            let last = turns[repeated.end - 1].element;
            repeated.end += turns[repeated.end..].iter().take_while(|it| self.is_before_jump(it.element, last)).count();
            repeated.start = repeated.start.max(done);
            self.run_turns(&turns[done..repeated.start]);
            let labels: Vec<_> = turns[repeated.clone()].iter().filter_map(label).cloned().collect();
            let ran =
                self.repeat_from_labels(elements[last].span, &labels, |this| this.run_turns(&turns[repeated.clone()]));
            self.or_report(ran);
            self.wiring.forget_power();
            done = repeated.end;
        }
        self.run_turns(&turns[done..]);
        self.arrive_at(&Destination::End, Some(&entry));
        self.wiring.forget_power();
        (self.notation, self.text.statement, self.current) = outer;
    }

    fn check_labels<'n>(
        &mut self,
        turns: &[Turn],
        label: impl Fn(&Turn) -> Option<&'n Name>,
        jump: impl Fn(&Turn) -> Option<&'n Name>,
    ) {
        let mut labels = rustc_hash::FxHashSet::default();
        for (turn, name) in turns.iter().filter_map(|turn| Some((turn, label(turn)?))) {
            if !labels.insert(name) {
                self.report_at(
                    Some(turn.element),
                    Problem::new(Code::DeclaredTwice, format!("there is a label `{name}` already")),
                );
            }
        }
        for (turn, name) in turns.iter().filter_map(|turn| Some((turn, jump(turn).filter(|it| !labels.contains(it))?)))
        {
            self.report_at(Some(turn.element), Problem::new(Code::UnknownName, format!("there is no label `{name}`")));
        }
    }

    /// A network is finished before a jump in it is made. In a CFC each element is a step of its own.
    fn is_before_jump(&self, element: usize, jump: usize) -> bool {
        let is_label = matches!(self.elements[element].kind, ElementKind::Label(_));
        self.notation != Notation::Cfc && !is_label && self.places.number(element) == self.places.number(jump)
    }

    fn run_turns(&mut self, turns: &[Turn]) {
        let mut jumps = Vec::<(usize, Term, Destination)>::new();
        for Turn { element, is_placed } in turns.iter().copied() {
            if jumps.first().is_some_and(|(jump, ..)| !self.is_before_jump(element, *jump)) {
                self.jump(std::mem::take(&mut jumps));
            }
            self.hazards.turn = is_placed.then_some(element);
            self.run(element);
            self.current = Some(element);
            match &self.elements[element].kind {
                ElementKind::Label(name) => {
                    self.arrive_at(&Destination::Label(name.clone()), None);
                    self.wiring.forget_power();
                }
                ElementKind::Jump(destination) => {
                    let pin = &self.elements[element].inputs[0];
                    let power =
                        self.input(pin).map(|power| power.map_or(Term::boolean(false), |it| self.as_boolean(it)));
                    let condition = self.or_report(power).unwrap_or(Term::Open);
                    let condition = self.decision(condition);
                    if let Some(node) = condition.as_node() {
                        self.map_to(node, element, condition.clone(), None);
                    }
                    jumps.push((element, condition, destination.clone()));
                }
                _ => {}
            }
        }
        self.jump(jumps);
        self.hazards.turn = None;
    }

    fn jump(&mut self, jumps: Vec<(usize, Term, Destination)>) {
        for (element, condition, destination) in jumps {
            self.current = Some(element);
            self.leave_if(condition, destination);
        }
    }

    /// An EXECUTE box, or a box that calls an action. None for any other.
    pub(super) fn run_inline(&mut self, at: usize, callee: &Name) -> Option<Checked<CallResults>> {
        let block = &self.elements[at];
        if block.statements.is_none() && !self.has_action(callee) {
            return None;
        }
        Some((|| {
            let enable = block.inputs.iter().find(|pin| pin.name.is("EN")).map(|pin| self.input(pin)).transpose()?;
            let enable = enable.flatten().map(|wire| self.as_boolean(wire));
            let condition = enable.clone().unwrap_or(Term::boolean(true));
            self.only_if(condition.clone(), |this| {
                let Some(text) = &block.statements else { return this.run_action(callee) };
                this.inline_text.get_or_insert(block.span);
                this.current = None;
                text.problems.iter().for_each(|problem| this.report_at(None, problem.clone()));
                if text.problems.is_empty() {
                    this.run_with_jumps(&text.statements);
                }
                (this.text.statement, this.current) = (None, Some(at));
                Ok(())
            })?;
            self.wiring.forget_power();
            let pins = vec![ResultPin::new(Name::new("ENO"), Operand::boolean(condition.clone()))];
            Ok(CallResults { node: None, pins, succeeded: condition, is_guarded: enable.is_some(), is_function: false })
        })())
    }

    pub(super) fn has_action(&self, name: &Name) -> bool {
        self.pou.text().is_some_and(|body| body.actions.iter().any(|action| action.name == *name))
            || self.pou.sheet_of(name).is_some()
    }

    pub(super) fn run_action(&mut self, name: &Name) -> Checked<()> {
        if let Some(start) = self.text.actions.iter().position(|open| open == name) {
            let chain: Vec<_> = self.text.actions[start..].iter().chain([name]).map(Name::as_str).collect();
            return Err(Problem::new(Code::ContainsItself, format!("the call is recursive: {}", chain.join(" > "))));
        }
        if self.text.actions.len() >= limits::DEPTH || self.text.steps > limits::STATEMENTS {
            return Err(Problem::too_large(format!(
                "calls of actions are nested more than {} deep, or are too many",
                limits::DEPTH
            )));
        }
        self.text.actions.push(name.clone());
        let (loops, pou) = (std::mem::take(&mut self.text.loops), self.pou);
        if let Some((sheet, notation)) = pou.sheet_of(name) {
            self.run_sheet(sheet, notation);
        } else if let Some(action) = pou.text().and_then(|body| body.actions.iter().find(|it| it.name == *name)) {
            let current = self.current.take();
            let statement = self.text.statement.clone();
            self.run_to_the_end(&action.statements);
            (self.current, self.text.statement) = (current, statement);
        }
        self.text.loops = loops;
        self.text.actions.pop();
        Ok(())
    }

    /// A wire has one value in a scan, so none can lead out of networks that a jump repeats. A variable can.
    pub(super) fn check_wires_from_loops(&mut self) {
        let carried: rustc_hash::FxHashSet<_> =
            self.loops.iter().flat_map(|it| &it.carried).map(|(node, _)| *node).collect();
        let is_within =
            |inner, outer| std::iter::successors(inner, |it: &usize| self.loops[*it].outer).any(|it| it == outer);
        let leak = self.nodes.iter().find_map(|node| {
            let mut reads =
                node.kind.iter().flat_map(|kind| kind.terms()).chain(&node.is_reached).flat_map(Term::reads);
            reads.find_map(|read| {
                let around = self.nodes[read.node].in_loop.filter(|_| !carried.contains(&read.node))?;
                (read.is_prev || !is_within(node.in_loop, around)).then_some(self.loops[around].span)
            })
        });
        if let Some(span) = leak {
            let problem = Problem::unsupported("a wire out of the networks that this jump repeats, or back into them");
            self.report_at(None, problem.hint("pass the value through a variable").at(span));
        }
    }
}
