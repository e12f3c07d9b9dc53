//! An SFC body: its steps, the transitions that its wires lead through, and its actions.

use roxmltree::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::elements::{self, position};
use super::text;
use crate::iec::comments;
use crate::iec::dialect::{ChartRules, Rules};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, ElementKind, Notation, PouBody, Section, TypeRef, Variable};
use crate::iec::st;
use crate::iec::tree::{Action, ChartBody, Condition, Expression, Path, Statement, StatementKind, TextBody};
use crate::iec::xml::{Xml, name_of};
use crate::model::network::{Association, ChartStep, Qualifier, Transition};
use crate::source::{Code, FileId};
use crate::value::Name;

/// What a chart is made of, apart from the contacts and boxes of its conditions.
const PARTS: [&str; 10] = [
    "step",
    "macroStep",
    "jumpStep",
    "transition",
    "actionBlock",
    "selectionDivergence",
    "selectionConvergence",
    "simultaneousDivergence",
    "simultaneousConvergence",
    "comment",
];

/// How CODESYS marks a step's entry, main and exit action.
const STEP_ACTIONS: [(&str, Qualifier); 3] =
    [("a6b08bd8", Qualifier::P1), ("700a583f", Qualifier::Main), ("a2621e18", Qualifier::P0)];

/// The action that runs the boxes which are wired to conditions, by Beremiz's name for it.
const CONDITION_BOXES: &str = "COMPUTE_FUNCTION_BLOCKS";

struct Reader<'a> {
    file: FileId,
    rules: &'a Rules,
    pou: Node<'a, 'a>,
    by_id: FxHashMap<&'a str, Node<'a, 'a>>,
    /// The elements that each one's wires lead on to, in the order of the file.
    followers: FxHashMap<&'a str, Vec<Node<'a, 'a>>>,
    body: TextBody,
    own: ChartBody,
    elements: Vec<DrawnElement>,
    /// One for each transition that has a body of its own.
    results: Vec<Variable>,
}

/// `variables` gains what the transitions leave their results in.
pub fn read<'a>(
    file: FileId,
    pou: Node<'a, 'a>,
    sheet: Node<'a, 'a>,
    rules: &'a Rules,
    variables: &mut Vec<Variable>,
) -> Checked<PouBody> {
    let (by_id, followers, body, own, elements, results) = Default::default();
    let mut reader = Reader { file, rules, pou, by_id, followers, body, own, elements, results };
    for node in sheet.elements() {
        reader.by_id.extend(node.value("localId").map(|id| (id, node)));
        source_ids(node).for_each(|id| reader.followers.entry(id).or_default().push(node));
    }
    if let Some(step) = sheet.child("macroStep") {
        return Err(Problem::unsupported("a macro step").at(step.span(file)));
    }
    reader.read_sheet(sheet)?;
    let Reader { mut body, own, elements, mut results, .. } = reader;
    results.retain(|result| variables.iter().all(|declared| declared.name != result.name));
    variables.extend(results);
    body.chart = Some(own);
    body.list_actions();
    Ok(PouBody::Text(Box::new(body), elements))
}

fn source_ids<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = &'a str> {
    node.all("connectionPointIn").flat_map(|point| point.all("connection")).filter_map(|it| it.value("refLocalId"))
}

impl<'a> Reader<'a> {
    fn read_sheet(&mut self, sheet: Node<'a, 'a>) -> Checked<()> {
        let wired = self.read_wired_conditions(sheet);
        let (steps, mut transitions) = self.in_beremiz_order(sheet);
        for step in &steps {
            let own = self.step(*step)?;
            self.own.chart.steps.push(own);
            if self
                .elements
                .iter()
                .any(|it| it.is_block() && it.action.as_ref().is_some_and(|(name, _)| name.is(CONDITION_BOXES)))
            {
                self.start_condition_boxes();
            }
        }
        for action in self.pou.all("actions").flat_map(|actions| actions.all("action")) {
            self.add_action(name_of(self.file, action)?, action, false)?;
        }
        // Alternatives are tested from left to right, but matiec fires all that are TRUE, so there the order is free.
        transitions.sort_by_key(|node| position(*node).x);
        for node in transitions {
            self.transition(node, wired.get(&node.id()).cloned())?;
        }
        let mut placed: Vec<_> = steps.iter().map(|step| position(*step)).zip(0..).collect();
        placed.sort_by_key(|(at, _)| at.y);
        for comment in sheet.all("comment") {
            if let Some((_, step)) = comments::nearest(position(comment), &placed, |(at, _)| *at) {
                comments::append(&mut self.own.chart.steps[*step].comment, &comment.text_in("content"));
            }
        }
        Ok(())
    }

    /// Beremiz follows the wires from each initial step, and its actions run in the order in which it comes to them.
    fn in_beremiz_order(&self, sheet: Node<'a, 'a>) -> (Vec<Node<'a, 'a>>, Vec<Node<'a, 'a>>) {
        let named: FxHashMap<_, _> = sheet.all("step").filter_map(|step| Some((step.name("name")?, step))).collect();
        let (mut due, mut seen, mut steps): (Vec<_>, _, _) =
            (sheet.all("step").collect(), FxHashSet::default(), Vec::new());
        due.sort_by_key(|step| !step.flag("initialStep"));
        due.reverse();
        while let Some(node) = due.pop() {
            if seen.insert(node.id()) {
                steps.extend((node.tag() == "step").then_some(node));
                due.extend(node.name("targetName").and_then(|name| named.get(&name)));
                due.extend(self.followers_of(node).iter().rev());
            }
        }
        (steps, sheet.all("transition").collect())
    }

    fn followers_of(&self, node: Node) -> &[Node<'a, 'a>] {
        node.attribute("localId").and_then(|id| self.followers.get(id.trim())).map_or(&[], Vec::as_slice)
    }

    fn step(&mut self, node: Node<'a, 'a>) -> Checked<ChartStep> {
        let (name, span, mut associations) = (name_of(self.file, node)?, node.span(self.file), Vec::new());
        for (mark, qualifier) in STEP_ACTIONS {
            let marked =
                node.below("attribute").filter(|it| it.value("guid").is_some_and(|guid| guid.starts_with(mark)));
            for action in marked.filter_map(|it| it.text()).map(str::trim).filter(|it| !it.is_empty()) {
                associations.push(Association {
                    action: Name::new(action),
                    qualifier,
                    time: None,
                    indicators: Vec::new(),
                    span,
                });
            }
        }
        let blocks = self.followers_of(node).iter().filter(|it| it.tag() == "actionBlock");
        for action in blocks.flat_map(|block| block.all("action")).collect::<Vec<_>>() {
            associations.push(self.association(action, &name)?);
        }
        Ok(ChartStep { name, is_initial: node.flag("initialStep"), comment: String::new(), associations, span })
    }

    fn association(&mut self, node: Node<'a, 'a>, step: &Name) -> Checked<Association> {
        let (span, letters) = (node.span(self.file), node.value("qualifier").unwrap_or("N"));
        let unknown = || Problem::new(Code::BadXml, format!("{letters:?} is no qualifier of an action")).at(span);
        let qualifier = Qualifier::named(letters).ok_or_else(unknown)?;
        let action = match (node.child("reference"), node.child("inline")) {
            (Some(reference), _) => name_of(self.file, reference)?,
            (None, Some(inline)) => {
                let name = Name::new(&format!("{}_INLINE{}", step.as_str(), self.body.actions.len() + 1));
                self.add_action(name.clone(), inline, true).map(|()| name)?
            }
            (None, None) => {
                return Err(Problem::new(Code::BadXml, "this action has neither a name nor a body").at(span));
            }
        };
        let mut declared = self.pou.all("actions").flat_map(|actions| actions.all("action"));
        if let Some(declared) = declared.find(|it| it.name("name").as_ref() == Some(&action)) {
            self.add_action(action.clone(), declared, false)?;
        }
        let time = node.value("duration").filter(|_| qualifier.is_timed()).map(str::to_owned);
        Ok(Association {
            action,
            qualifier,
            time,
            indicators: Vec::from_iter(node.value("indicator").map(str::to_owned)),
            span,
        })
    }

    /// Unless it is there already. `owner` holds its body.
    fn add_action(&mut self, name: Name, owner: Node<'a, 'a>, is_inline: bool) -> Checked<()> {
        if !is_inline && self.body.actions.iter().any(|known| known.name == name) {
            return Ok(());
        }
        let (span, sheet) = (owner.span(self.file), elements::sheet_in(owner));
        let text = sheet.as_ref().ok().and_then(|sheet| text::statements(self.file, *sheet, self.rules)).transpose()?;
        if text.is_none() {
            elements::add_drawn_action(self.file, &name, sheet, span, self.rules, &mut self.elements);
        }
        let mut text = text.unwrap_or_default();
        self.body.problems.append(&mut text.problems);
        self.body.actions.push(Action { name, statements: text.statements, written: text.written, is_inline, span });
        Ok(())
    }

    /// Gives for each transition that has a wire to its condition the position of the element at the end of that.
    fn read_wired_conditions(&mut self, sheet: Node<'a, 'a>) -> FxHashMap<roxmltree::NodeId, usize> {
        let is_wired = |it: &Node| it.child("condition").is_some_and(|it| it.below("connection").next().is_some());
        let ends: Vec<_> =
            sheet.all("transition").filter(is_wired).filter(|it| self.lone_value(*it).is_none()).collect();
        let logic = sheet
            .elements()
            .filter(|it| !PARTS.contains(&it.tag()) && !["addData", "documentation"].contains(&it.tag()));
        let nodes: Vec<_> =
            ends.iter().filter_map(|end| end.child("condition")).chain(logic).filter(|_| !ends.is_empty()).collect();
        let name = Name::new(CONDITION_BOXES);
        let in_action = |element| DrawnElement { action: Some((name.clone(), Notation::Fbd)), ..element };
        let (mut all, mut wired) = (elements::elements_of(self.file, &nodes, self.rules), FxHashMap::default());
        wired.extend(ends.iter().map(Node::id).zip(0..));
        for declared in self.pou.all("transitions").flat_map(|it| it.all("transition")) {
            let is_user = |it: &Node| it.below("reference").any(|to| to.name("name") == declared.name("name"));
            if let Some(end) =
                sheet.all("transition").find(is_user).and_then(|_| self.with_boxes_of(declared, &mut all))
            {
                wired.extend(sheet.all("transition").filter(is_user).map(|user| (user.id(), end)));
            }
        }
        self.elements = all.into_iter().map(in_action).collect();
        wired
    }

    /// Beremiz runs the boxes and edges of a drawn transition with those on the chart. Gives where its result arrives.
    fn with_boxes_of(&self, declared: Node<'a, 'a>, all: &mut Vec<DrawnElement>) -> Option<usize> {
        let (name, sheet) = (declared.name("name")?, elements::sheet_in(declared).ok()?);
        let has_state = |it: Node| it.tag() == "block" || it.value("edge").is_some_and(|edge| edge != "none");
        if self.rules.chart != ChartRules::Matiec || !sheet.elements().any(has_state) {
            return None;
        }
        let (mut own, first) = (Vec::new(), all.len());
        elements::add_drawn_action(self.file, &name, Ok(sheet), declared.span(self.file), self.rules, &mut own);
        let end = own.iter().position(|element| element.target().is_some_and(|target| name.is(target)))?;
        own[end].kind = ElementKind::Junction(name);
        own.iter_mut()
            .flat_map(|it| &mut it.inputs)
            .flat_map(|pin| &mut pin.sources)
            .for_each(|it| it.element += first);
        all.extend(own);
        Some(first + end)
    }

    /// Beremiz has the first initial step set that action, so that each condition sees its boxes as of the scan before.
    fn start_condition_boxes(&mut self) {
        let (name, [first]) = (Name::new(CONDITION_BOXES), &mut self.own.chart.steps[..]) else { return };
        let qualifier = Qualifier::S;
        first.associations.push(Association {
            action: name.clone(),
            qualifier,
            time: None,
            indicators: Vec::new(),
            span: first.span,
        });
        self.body.actions.push(Action::new(name, first.span));
    }

    /// The variable box that is all there is to a condition, as CODESYS writes each one.
    fn lone_value(&self, transition: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
        let mut wires = transition.child("condition")?.below("connection");
        let source = self.by_id.get(wires.next().filter(|_| wires.next().is_none())?.value("refLocalId")?)?;
        let is_plain = !source.flag("negated") && source.value("edge").is_none_or(|edge| edge == "none");
        (source.tag() == "inVariable" && is_plain).then_some(*source)
    }

    fn transition(&mut self, node: Node<'a, 'a>, wire: Option<usize>) -> Checked<()> {
        let (span, from) = (node.span(self.file), self.steps_before(node));
        let (to, jumps) = self.steps_after(node);
        if from.is_empty() {
            let warning = Problem::warning(Code::LooseWire, "this transition has no step before it, so it never fires");
            self.own.warnings.push(warning.at(span));
            return Ok(());
        } else if to.is_empty() {
            return Err(Problem::new(Code::LooseWire, "this transition has no step after it").at(span));
        }
        let condition = node
            .child("condition")
            .ok_or_else(|| Problem::new(Code::Syntax, "this transition has no condition").at(span))?;
        let (mut terms, mut test) = match wire {
            Some(end) => (vec![elements::as_expression(&self.elements, end)], Condition::Wire(end)),
            None => self.written_condition(node, condition).map_err(|problem| problem.at(span))?,
        };
        if condition.flag("negated") {
            terms = vec![format!("NOT ({})", terms.join(" AND "))];
            if let Condition::Expression(_, test, _) = &mut test {
                *test = Expression::Operation("NOT", vec![test.clone()]);
            }
        }
        let priority = node.value("priority").and_then(|it| it.parse().ok());
        self.own.add(Transition { name: None, from, to, jumps, priority, terms, span }, test);
        Ok(())
    }

    fn written_condition(&mut self, node: Node<'a, 'a>, condition: Node<'a, 'a>) -> Checked<(Vec<String>, Condition)> {
        let (span, inline) = (node.span(self.file), condition.child("inline"));
        let text =
            match (self.lone_value(node), condition.child("reference"), inline.and_then(|it| it.elements().next())) {
                (Some(value), ..) => value.text_in("expression"),
                (_, Some(reference), _) => name_of(self.file, reference)?.as_str().to_owned(),
                (.., Some(sheet)) if sheet.tag() == "ST" => bare(&condition.text_in("inline")).to_owned(),
                (.., Some(sheet)) => {
                    let name = inline
                        .and_then(|it| it.name("name"))
                        .unwrap_or_else(|| Name::new(&format!("TRANSITION{}", self.own.conditions.len() + 1)));
                    self.add_transition_body(name.clone(), sheet.parent().unwrap_or(sheet))?;
                    name.as_str().to_owned()
                }
                _ => String::new(),
            };
        let test =
            st::expression(&text, self.rules).map_err(|problem| problem.within("the condition of a transition"))?;
        for declared in self.pou.all("transitions").flat_map(|all| all.all("transition")) {
            let name = name_of(self.file, declared)?;
            if test.mentions().iter().any(|mention| mention.path().root == name) {
                self.add_transition_body(name, declared)?;
            }
        }
        Ok((st::and_terms(&text), Condition::Expression(Vec::new(), test, span)))
    }

    /// It becomes an action that writes a variable of its name.
    fn add_transition_body(&mut self, name: Name, owner: Node<'a, 'a>) -> Checked<()> {
        if self.results.iter().any(|known| known.name == name) {
            return Ok(());
        }
        let (span, sheet) = (owner.span(self.file), elements::sheet_in(owner)?);
        self.results.push(Variable::new(name.clone(), Section::Temporary, TypeRef::Named(Name::new("BOOL")), span));
        let text: String = sheet.descendants().filter(Node::is_text).filter_map(|it| it.text()).collect();
        let assignment = |value| Statement {
            kind: StatementKind::Assign(Path { root: name.clone(), steps: Vec::new(), span }, value),
            span,
        };
        match st::expression(bare(&text), self.rules).ok().filter(|_| sheet.tag() == "ST") {
            Some(value) => {
                let written = format!("{} := {};", name.as_str(), st::and_terms(bare(&text)).join(" AND ")).into();
                self.body.actions.push(Action {
                    name: name.clone(),
                    statements: vec![assignment(value)],
                    written,
                    is_inline: false,
                    span,
                });
            }
            None => {
                self.add_action(name.clone(), owner, false)?;
                let action = self.body.actions.last_mut().filter(|_| sheet.tag() == "IL");
                if let Some(action) = action.filter(|it| {
                    !matches!(it.statements.last(), Some(Statement { kind: StatementKind::Assign(..), .. }))
                }) {
                    action.statements.push(assignment(Expression::Accumulator));
                    action.written = format!("{}\nST {}", action.written.text.trim_end(), name.as_str()).into();
                }
            }
        }
        Ok(())
    }

    fn steps_before(&self, transition: Node<'a, 'a>) -> Vec<Name> {
        let sources = |node| source_ids(node).filter_map(|id| self.by_id.get(id).copied()).collect();
        nearest_steps(transition, sources).iter().filter_map(|step| step.name("name")).collect()
    }

    /// All of them, and those among them that a jump leads to.
    fn steps_after(&self, transition: Node<'a, 'a>) -> (Vec<Name>, Vec<Name>) {
        let ends = nearest_steps(transition, |node| self.followers_of(node).to_vec());
        let all = ends.iter().filter_map(|end| end.name("name").or(end.name("targetName")));
        (all.collect(), ends.iter().filter_map(|end| end.name("targetName")).collect())
    }
}

/// The steps and jumps that are reached through nothing but branches, from left to right.
fn nearest_steps<'a>(transition: Node<'a, 'a>, next: impl Fn(Node<'a, 'a>) -> Vec<Node<'a, 'a>>) -> Vec<Node<'a, 'a>> {
    let (mut due, mut seen, mut steps) = (next(transition), FxHashSet::default(), Vec::new());
    while let Some(node) = due.pop().filter(|_| seen.len() <= crate::limits::NAMES) {
        match node.tag() {
            _ if !seen.insert(node.id()) => {}
            "step" | "jumpStep" => steps.push(node),
            branch if branch.ends_with("vergence") => due.extend(next(node)),
            _ => {}
        }
    }
    steps.sort_by_key(|step| (position(*step).x, step.range().start));
    steps
}

/// A condition without the `:=` and the `;` that some tools put around it.
fn bare(text: &str) -> &str {
    text.trim().trim_start_matches(":=").trim_end_matches(';').trim()
}
