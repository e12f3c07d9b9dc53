//! What a routine is made of.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::formula::{Counter, Formula, Operator, SignalName, TypedBody, TypedInstance};
use crate::model::network::Rung;
use crate::model::{Member, Role, Unit};
use crate::source::Span;
use crate::value::{Bounds, Name, Type};

pub struct Routine {
    pub name: Name,
    pub kind: RoutineKind,
    pub doc: String,
    pub span: Span,
    pub signals: Vec<RoutineSignal>,
    pub steps: Vec<Step>,
    /// What is exported in place of the signals and steps, unless the routine is run in phases.
    pub written: Option<WrittenRoutine>,
    needs: OnceCell<FxHashMap<SignalName, FxHashSet<SignalName>>>,
}

pub struct WrittenRoutine {
    pub signals: Vec<RoutineSignal>,
    pub instances: Vec<(TypedInstance, Rc<Routine>)>,
    pub functions: Vec<Rc<Routine>>,
    pub body: TypedBody,
    pub rungs: Vec<Rung>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum RoutineKind {
    Program,
    Block,
    Function,
    /// The target has it under this name, so it is only its pins here.
    Standard,
    /// The same for one of `helpers.st`, with the type that it is for.
    Helper(&'static str, Type),
}

#[derive(Clone)]
pub struct RoutineSignal {
    pub name: SignalName,
    /// Its default is the signal's initial value.
    pub ty: Type,
    pub role: Role,
    pub doc: String,
    pub address: Option<String>,
    pub is_retained: bool,
    pub is_operable: bool,
    /// Whether something reads its quality, and that can be bad.
    pub has_quality: bool,
    pub span: Span,
}

#[derive(Clone)]
pub struct Step {
    /// It is done for each value of these, to the elements at `indices` of what it writes.
    pub counters: Vec<Counter>,
    pub indices: Vec<Formula>,
    pub comment: String,
    pub span: Span,
    pub work: Work,
}

#[derive(Clone)]
pub enum Work {
    Assign(SignalName, Formula),
    Call(Call),
    Loop(Loop),
}

#[derive(Clone)]
pub struct Call {
    pub member: Name,
    /// It is another than `member` for all but the last call of an instance that has several.
    pub instance: Name,
    pub is_shared: bool,
    /// The member whose call has to come before it.
    pub follows: Option<Name>,
    pub callee: Rc<Routine>,
    pub enable: Option<Formula>,
    pub inputs: Vec<(SignalName, Formula)>,
    /// Each pin, and the signal that it goes to.
    pub outputs: Vec<(SignalName, SignalName)>,
    /// If the callee is run in phases: which one this is, and the phase in which each of its inputs arrives.
    pub phase: Option<(usize, Rc<[usize]>)>,
    pub doc: String,
    pub is_retained: bool,
}

#[derive(Clone)]
pub struct Loop {
    pub starts: Formula,
    pub goes_on: Formula,
    /// Each with its value for the first pass, and that for the next.
    pub carried: Vec<(SignalName, Formula, Formula)>,
    pub steps: Vec<Step>,
}

impl Routine {
    pub fn new(name: Name, kind: RoutineKind) -> Self {
        let (doc, signals, steps, written, needs) = Default::default();
        Self { name, kind, doc, span: Span::NOWHERE, signals, steps, written, needs }
    }

    /// One that has the pins of a unit, and nothing else.
    pub fn of_pins(name: &str, kind: RoutineKind, unit: &Unit) -> Self {
        let pins = unit.pins(Role::Input).chain(unit.pins(Role::Output));
        Self { signals: pins.filter_map(RoutineSignal::of_member).collect(), ..Self::new(Name::new(name), kind) }
    }

    pub fn pins(&self, role: Role) -> impl Iterator<Item = &RoutineSignal> {
        self.signals.iter().filter(move |signal| signal.role == role)
    }

    pub fn has_pin(&self, name: &SignalName) -> bool {
        self.signals.iter().any(|signal| signal.name == *name && signal.role != Role::Local)
    }

    pub fn calls(&self) -> Vec<&Call> {
        self.steps.iter().flat_map(Step::calls).map(|(_, call)| call).collect()
    }

    /// Whether an input has a part in an output within one scan.
    pub fn needs(&self, output: &SignalName, input: &SignalName) -> bool {
        let is_open = matches!(self.kind, RoutineKind::Block | RoutineKind::Program) && !self.steps.is_empty();
        !is_open || self.needs.get_or_init(|| self.trace_outputs()).get(output).is_some_and(|it| it.contains(input))
    }

    fn trace_outputs(&self) -> FxHashMap<SignalName, FxHashSet<SignalName>> {
        let mut sources = FxHashMap::<SignalName, Vec<SignalName>>::default();
        for step in &self.steps {
            let reads = step.reads();
            for (output, written) in step.writes().into_iter().enumerate() {
                let needed = reads.iter().enumerate().filter(|(input, _)| step.needs(output, *input));
                sources.entry(written).or_default().extend(needed.flat_map(|(_, reads)| reads).map(|it| it.0.clone()));
            }
        }
        let trace = |output: &RoutineSignal| {
            let (mut found, mut due) = (FxHashSet::default(), vec![&output.name]);
            while let Some(next) = due.pop() {
                due.extend(sources.get(next).into_iter().flatten().filter(|source| found.insert((*source).clone())));
            }
            (output.name.clone(), found)
        };
        self.pins(Role::Output).map(trace).collect()
    }
}

impl RoutineSignal {
    pub fn local(name: SignalName, ty: Type) -> Self {
        let (doc, address, is_retained, is_operable, has_quality) = Default::default();
        Self { name, ty, role: Role::Local, doc, address, is_retained, is_operable, has_quality, span: Span::NOWHERE }
    }

    pub fn of_member(member: &Member) -> Option<Self> {
        let (ty, default) = (member.ty()?.clone(), member.default.as_ref());
        Some(Self {
            role: member.role,
            doc: member.doc().to_owned(),
            address: member.address().map(|address| address.text.clone()),
            is_retained: member.is_retained(),
            is_operable: member.is_operable(),
            span: member.declaration.as_ref().map_or(Span::NOWHERE, |declaration| declaration.name_span),
            ..Self::local(SignalName::of(&member.name), default.map_or(ty.clone(), |it| ty.with_default(&it.leaves)))
        })
    }

    pub fn formula(&self) -> Formula {
        Formula::signal(self.name.clone(), &self.ty)
    }
}

/// A signal, and as many of its first indices as are constant.
pub type PartRead = (SignalName, Vec<i128>);

impl Step {
    pub fn new(work: Work) -> Self {
        Self { counters: Vec::new(), indices: Vec::new(), comment: String::new(), span: Span::NOWHERE, work }
    }

    pub fn change_formulas(&mut self, change: &mut impl FnMut(Formula) -> Formula) {
        let own: Vec<_> = match &mut self.work {
            Work::Assign(_, value) => vec![value],
            Work::Call(call) => call.inputs.iter_mut().map(|(_, value)| value).chain(&mut call.enable).collect(),
            Work::Loop(Loop { starts, goes_on, carried, steps }) => {
                steps.iter_mut().for_each(|step| step.change_formulas(change));
                carried.iter_mut().flat_map(|(_, first, next)| [first, next]).chain([starts, goes_on]).collect()
            }
        };
        for formula in own {
            *formula = change(std::mem::replace(formula, Formula::boolean(false)));
        }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        match &self.work {
            Work::Assign(_, value) => vec![value],
            Work::Call(call) => call.inputs.iter().map(|(_, value)| value).chain(&call.enable).collect(),
            Work::Loop(Loop { starts, goes_on, carried, steps }) => {
                let own = carried.iter().flat_map(|(_, first, next)| [first, next]).chain([starts, goes_on]);
                own.chain(steps.iter().flat_map(Self::formulas)).collect()
            }
        }
    }

    /// Each with the step that makes it, also inside a loop.
    pub fn calls(&self) -> Vec<(&Self, &Call)> {
        match &self.work {
            Work::Call(call) => vec![(self, call)],
            Work::Loop(inner) => inner.steps.iter().flat_map(Self::calls).collect(),
            Work::Assign(..) => Vec::new(),
        }
    }

    /// For a call, its outputs and then a mark that it is done.
    pub fn writes(&self) -> Vec<SignalName> {
        match &self.work {
            Work::Assign(signal, _) => vec![signal.clone()],
            Work::Call(call) => call.outputs.iter().map(|it| it.1.clone()).chain([done(&call.member)]).collect(),
            Work::Loop(own) => {
                own.carried.iter().map(|it| it.0.clone()).chain(own.steps.iter().flat_map(Self::writes)).collect()
            }
        }
    }

    /// What it reads in this scan. For a call, first what it needs to run at all, and then what each input reads.
    pub fn reads(&self) -> Vec<Vec<PartRead>> {
        match &self.work {
            Work::Assign(_, value) => vec![reads_of([value])],
            Work::Call(call) => {
                let mut first = reads_of(&call.enable);
                first.extend(call.follows.iter().map(|member| (done(member), Vec::new())));
                [first].into_iter().chain(call.inputs.iter().map(|(_, value)| reads_of([value]))).collect()
            }
            Work::Loop(own) => {
                let (mut all, written) = (reads_of(self.formulas()), FxHashSet::from_iter(self.writes()));
                all.extend(own.steps.iter().flat_map(Self::reads).flatten());
                all.retain(|(signal, _)| !written.contains(signal));
                vec![all]
            }
        }
    }

    /// By their positions in [`Self::writes`] and [`Self::reads`].
    pub fn needs(&self, output: usize, input: usize) -> bool {
        let (Work::Call(call), Some(input)) = (&self.work, input.checked_sub(1)) else { return true };
        call.outputs.get(output).is_none_or(|(pin, _)| call.callee.needs(pin, &call.inputs[input].0))
    }

    /// A step for each value of its counters.
    pub fn unrolled(&self) -> Vec<Self> {
        let dimensions: Vec<_> = self.counters.iter().map(|counter| counter.bounds).collect();
        let element = |element: usize| {
            let values = Bounds::indices(&dimensions, element).map(Formula::index);
            let mut step = Self { counters: Vec::new(), ..self.clone() };
            for (counter, value) in self.counters.iter().zip(values) {
                step.change_formulas(&mut |formula| formula.with_counter(counter, &value));
                step.indices = step.indices.into_iter().map(|index| index.with_counter(counter, &value)).collect();
            }
            step.comment.retain(|_| element == 0);
            step
        };
        (0..Bounds::product(&dimensions)).map(element).collect()
    }
}

fn done(member: &Name) -> SignalName {
    SignalName::of(member).with_pin("`done`")
}

fn reads_of<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> Vec<PartRead> {
    let (mut found, mut due) = (Vec::new(), Vec::from_iter(formulas));
    while let Some(mut formula) = due.pop() {
        let mut indices = Vec::new();
        while let (Operator::Element, [array, index]) = (&formula.operator, &formula.operands[..]) {
            indices.push(index);
            formula = array;
        }
        if let Operator::Signal(signal) = &formula.operator {
            found.push((signal.clone(), indices.iter().rev().map_while(|index| index.as_integer()).collect()));
        }
        due.extend(indices.into_iter().chain(&formula.operands));
    }
    found
}
