//! One sentence in the author's own terms: the contacts that decide a coil, or what a transition is waiting for.

use serde::{Deserialize, Serialize};

use super::past::Past;
use super::{Kind, Step};
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::model::Instance;
use crate::model::network::{Element, Item, Latching, Network, PinWire, Rung, Symbol, Term, listed};
use crate::source::Span;
use crate::value::Type;

/// How far along the chain of triggers a coil is looked for, as it is when a program's output is wired to a global.
const MOST_LINKS: usize = 4;
const MOST_NAMED: usize = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub sentence: String,
    /// Those of the elements that it means.
    pub elements: Vec<Span>,
}

/// An instance whose body is drawn.
struct Body<'a> {
    network: &'a Network,
    instance: Instance,
}

pub fn summary(past: &mut Past, steps: &[Step]) -> Option<Summary> {
    let chain = std::iter::successors(steps.first(), |step| step.causes.first().map(|cause| &steps[*cause]));
    let program = past.history.program_at(steps[0].scan).clone();
    let is_same = |step: &&Step| step.kind == Kind::Wire && step.value == steps[0].value && step.scan == steps[0].scan;
    chain.take(MOST_LINKS).take_while(is_same).find_map(|step| {
        let node = *step.nodes.last().filter(|_| step.signal.is_some())?;
        let site = program.top.site(node);
        let depth = site.places.iter().rposition(|place| place.unit.is_macro())?;
        let (place, instance) = (site.places[depth], program.instance(&site.instance_path(depth))?);
        let (body, span) = (Body { network: place.unit.network()?, instance }, place.member.declaration.as_ref()?.span);
        body.of_coil(past, step, node, span).or_else(|| body.of_chart(&past.at(step.scan), span))
    })
}

impl<'a> Body<'a> {
    fn truth(&self, term: Option<&Term>, engine: &Engine) -> bool {
        let probe = term.and_then(|term| self.network.probe(term, &self.instance, engine.program().dataflow.len()));
        probe.is_some_and(|probe| *probe.ty() == Type::BOOL && probe.is_true(engine))
    }

    /// Whether a contact is closed, or a box passes power on.
    fn conducts(&self, element: &Element, engine: &Engine) -> bool {
        let wires = element.id.and_then(|id| self.network.element_wires.get(id));
        let term = wires.and_then(|wires| match &element.symbol {
            Symbol::Box(call) => wires.output(&call.power_out()?.name),
            _ => wires.conducts.as_ref(),
        });
        self.truth(term, engine)
    }

    fn of_coil(&self, past: &mut Past, step: &Step, node: NodeId, span: Span) -> Option<Summary> {
        let (_, Element { symbol: Symbol::Coil(name, _), .. }) = self.network.drawing.element_at(span)? else {
            return None;
        };
        let (history, is_on) = (past.history, step.value.as_ref().filter(|it| it.ty == Type::BOOL)?.is_true());
        // Across an edit the elements were others.
        let change = past
            .since(node, step.scan)
            .scan()
            .filter(|scan| *scan > history.last_edit(step.scan).max(history.oldest()));
        let then = past.at(change.unwrap_or(step.scan));
        let (rung, coil, deciders) = self.deciding_coil(name, is_on, &then)?;
        let before = change.map(|scan| past.at(scan - 1));
        let has_changed =
            |it: &&Element| before.as_ref().is_some_and(|before| self.conducts(it, before) != self.conducts(it, &then));
        // A contact that only follows the coil, as one that seals it in does, is no cause.
        let is_other = |it: &&Element| it.symbol.operand().is_none_or(|text| !text.eq_ignore_ascii_case(name));
        let triggers: Vec<_> = deciders.iter().copied().filter(has_changed).filter(is_other).collect();
        let named = if triggers.is_empty() { &deciders } else { &triggers };
        let place = rung.place();
        let cause = named.first().map_or_else(
            || format!("nothing stands before its coil in {place}"),
            |first| {
                let (state, verb) = match (matches!(first.symbol, Symbol::Contact(..)), self.conducts(first, &then)) {
                    (true, true) => ("closed", "closed"),
                    (true, false) => ("open", "opened"),
                    (false, true) => ("on", "turned on"),
                    (false, false) => ("off", "turned off"),
                };
                let (are, were) = if named.len() == 1 { ("is", "was") } else { ("are", "were") };
                let did = match change.map(|scan| history.time_at(scan).as_seconds()) {
                    None => format!("{are} {state}"),
                    Some(time) if triggers.is_empty() => format!("{were} {state} at {time} s"),
                    Some(time) => format!("{verb} at {time} s"),
                };
                format!("{} in {place} {did}", names_of(named))
            },
        );
        let sentence = format!("`{name}` is {} because {cause}.", if is_on { "on" } else { "off" });
        Some(Summary { sentence, elements: named.iter().chain([&coil]).map(|it| it.span).collect() })
    }

    /// The last coil that has written the variable or else one that would have turned it over, and what decides its power.
    fn deciding_coil(
        &self,
        name: &str,
        is_on: bool,
        engine: &Engine,
    ) -> Option<(&'a Rung, &'a Element, Vec<&'a Element>)> {
        let mut idle = None;
        for rung in self.network.drawing.rungs.iter().rev() {
            for coil in rung.elements().into_iter().rev() {
                let Symbol::Coil(own, modifiers) = &coil.symbol else { continue };
                let wires = coil.id.and_then(|id| self.network.element_wires.get(id));
                if !own.eq_ignore_ascii_case(name)
                    || wires.is_some_and(|it| it.ran.is_some() && !self.truth(it.ran.as_ref(), engine))
                {
                    continue;
                }
                let Err(Power { is_on: has_power, deciders }) = self.follow(&rung.series, Power::rail(), coil, engine)
                else {
                    continue;
                };
                match modifiers.latching.map(|it| it == Latching::Set) {
                    Some(sets) if !has_power && sets != is_on => idle = idle.or(Some((rung, coil, deciders))),
                    Some(sets) if !has_power || sets != is_on => {}
                    _ => return Some((rung, coil, deciders)),
                }
            }
        }
        idle
    }

    /// The power at the end of a series or, as an error, that which reaches the coil in it.
    fn follow(
        &self,
        series: &'a [Item],
        mut power: Power<'a>,
        coil: &Element,
        engine: &Engine,
    ) -> Result<Power<'a>, Power<'a>> {
        for item in series {
            power = match item {
                Item::Element(element) if std::ptr::eq(element, coil) => return Err(power),
                Item::Parallel(branches) => {
                    let ends = branches.iter().map(|branch| self.follow(branch, power.clone(), coil, engine));
                    Power::joined(ends.collect::<Result<_, _>>()?)
                }
                Item::Element(element) => match &element.symbol {
                    Symbol::Contact(..) => power.through(element, self.conducts(element, engine)),
                    Symbol::Box(call) => {
                        for pin in &call.outputs {
                            if let PinWire::Series(line) = &pin.wire {
                                let wires = element.id.and_then(|id| self.network.element_wires.get(id));
                                let is_on = self.truth(wires.and_then(|it| it.output(&pin.name)), engine);
                                self.follow(line, Power::rail().through(element, is_on), coil, engine)?;
                            }
                        }
                        Power::rail().through(element, self.conducts(element, engine))
                    }
                    Symbol::Read(..) | Symbol::Continuation(_) | Symbol::Gap => {
                        Power::rail().through(element, self.conducts(element, engine))
                    }
                    _ => power,
                },
            };
        }
        Ok(power)
    }

    /// For the condition of a transition or for a step, while that is active.
    fn of_chart(&self, engine: &Engine, span: Span) -> Option<Summary> {
        let (chart, wires) = (self.network.drawing.chart.as_ref()?, &self.network.chart_wires);
        let positions = chart.positions();
        let is_active = |name: &&_| self.truth(positions.get(*name).map(|step| &wires.steps[*step].is_active), engine);
        let step = match chart.transitions.iter().find(|it| it.span == span) {
            Some(transition) => transition.from.iter().find(is_active)?,
            None => chart.steps.iter().find(|step| step.span == span).map(|step| &step.name).filter(is_active)?,
        };
        let (mut reasons, mut elements) = (Vec::new(), Vec::new());
        for at in chart.leaving(step) {
            let transition = &chart.transitions[at];
            let missing = transition
                .terms
                .iter()
                .zip(&wires.transitions[at].terms)
                .filter(|(_, term)| !self.truth(Some(term), engine));
            let absent: Vec<_> =
                transition.from.iter().filter(|name| !is_active(name)).map(|name| name.as_str()).collect();
            let said =
                [(absent, "not active"), (missing.map(|(text, _)| text.as_str()).collect(), "FALSE")].into_iter();
            let said = said.filter(|(names, _)| !names.is_empty());
            let said: Vec<_> = said
                .map(|(names, state)| {
                    format!("{} {} {state}", listed(&names), if names.len() == 1 { "is" } else { "are" })
                })
                .collect();
            if said.is_empty() {
                return None;
            }
            reasons.push(format!("to {} because {}", listed(&transition.to), said.join(" and ")));
            elements.push(transition.span);
        }
        let reasons =
            if reasons.is_empty() { "because no transition leaves it".to_owned() } else { reasons.join(", nor ") };
        Some(Summary { sentence: format!("`{step}` has not moved on {reasons}."), elements })
    }
}

/// The power at a point of a rung, and the elements that decide it: the closed ones on its way, or the open ones that cut it off.
#[derive(Clone)]
struct Power<'a> {
    is_on: bool,
    deciders: Vec<&'a Element>,
}

impl<'a> Power<'a> {
    fn rail() -> Self {
        Self { is_on: true, deciders: Vec::new() }
    }

    fn through(mut self, element: &'a Element, conducts: bool) -> Self {
        match (self.is_on, conducts) {
            (true, false) => return Self { is_on: false, deciders: vec![element] },
            (false, true) => {}
            _ => self.deciders.push(element),
        }
        self
    }

    fn joined(ends: Vec<Self>) -> Self {
        let (is_on, mut deciders) = (ends.iter().any(|end| end.is_on), Vec::<&Element>::new());
        for element in ends.into_iter().filter(|end| end.is_on == is_on).flat_map(|end| end.deciders) {
            deciders.extend((!deciders.iter().any(|known| std::ptr::eq(*known, element))).then_some(element));
        }
        Self { is_on, deciders }
    }
}

fn names_of(elements: &[&Element]) -> String {
    let name = |element: &&Element| match &element.symbol {
        Symbol::Box(call) => call.instance.as_ref().unwrap_or(&call.callee).as_str().to_owned(),
        Symbol::Continuation(name) => name.as_str().to_owned(),
        other => other.operand().unwrap_or("a missing wire").to_owned(),
    };
    let more = elements.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
    listed(elements.iter().take(MOST_NAMED).map(name))
        + &more.map(|more| format!(", and {more} more,")).unwrap_or_default()
}
