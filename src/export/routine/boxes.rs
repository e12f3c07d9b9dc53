//! The steps that one box stands for: its call or its formula, its EN, and the pins that are read from outside.

use std::rc::Rc;
use std::sync::Arc;

use super::build::{Draft, Routines, clock};
use super::expansion::micros;
use super::parts::{Call, Routine, RoutineSignal, Work};
use super::{circuits, standard};
use crate::model::formula::{Equation, Formula, Operator, Selection, SignalName};
use crate::model::network::WhileDisabled;
use crate::model::{Member, Origin, Role, Unit};
use crate::primitives::Primitive;
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Span};
use crate::value::{Name, Scalar, Type, Value};

struct BoxParts<'a> {
    member: &'a Member,
    indices: &'a [Formula],
    unit: &'a Unit,
    /// With the default of each that has no wire.
    inputs: Vec<Formula>,
    enable: Formula,
}

impl Routines<'_> {
    pub(super) fn box_works(
        &mut self,
        draft: &mut Draft,
        equation: &Equation,
        unit: &Arc<Unit>,
        wired: &[Option<Formula>],
        enable: Option<Formula>,
    ) -> CompileResult<Vec<Work>> {
        let member = &draft.unit.members[equation.member];
        let input = |(pin, wire): (&Member, &Option<Formula>)| {
            wire.clone().or_else(|| Some(pin.default.clone().unwrap_or(Value::default_of(pin.ty()?)).into()))
        };
        let inputs = unit.pins(Role::Input).zip(wired).filter_map(input).collect();
        let enable = Formula::all(enable.into_iter().chain(member.schedule.as_ref().map(|_| is_due(unit, draft.unit))));
        let (own, parts) =
            (SignalName::of(&member.name), BoxParts { member, indices: &equation.indices, unit, inputs, enable });
        let (mut works, mut outputs) = (Vec::new(), Vec::new());

        for ((pin, value), wire) in unit.pins(Role::Input).zip(&parts.inputs).zip(wired) {
            if draft.read.contains(&own.with_pin(pin.name.as_str())) {
                if wire.is_none() && pin.is_operable() {
                    return Err(parts.refusal("read an `operator` pin from outside its box"));
                }
                works.push(Work::Assign(self.declare_pin(draft, &parts, &pin.name, "")?.name, value.clone()));
            }
        }
        let is_sole = unit.sole_output().is_some() && member.ty().is_some();
        for pin in unit.pins(Role::Output) {
            let name = own.with_pin(pin.name.as_str());
            let is_same = |ty: Type| {
                Some(&ty) == member.ty() && Some(ty.default_leaves()) == member.ty().map(Type::default_leaves)
            };
            let mut signal = match member.type_of_pin(&pin.name) {
                Some(ty) if is_sole && is_same(ty.clone()) => {
                    draft.aliases.insert(name);
                    RoutineSignal::local(own.clone(), ty)
                }
                _ if is_sole || draft.read.contains(&name) => self.declare_pin(draft, &parts, &pin.name, "")?,
                _ => continue,
            };
            if let (Some(ty), Some(_)) = (member.ty().filter(|_| is_sole), &signal.name.pin) {
                let element = parts.element(Formula::zero(ty)).ty;
                works.push(Work::Assign(own.clone(), parts.element(signal.formula()).converted(&element)));
            }
            if parts.has_enable() && parts.while_disabled(pin, &signal).is_some() {
                let shown = std::mem::replace(&mut signal, self.declare_pin(draft, &parts, &pin.name, "_held")?);
                let idle = parts.while_disabled(pin, &signal).ok_or(CompileError::Secondary)?;
                works
                    .push(Work::Assign(shown.name, parts.enable.clone().select(idle, parts.element(signal.formula()))));
            }
            outputs.push((SignalName::of(&pin.name), signal));
        }

        let mut success = Formula::boolean(true);
        let work = match &unit.origin {
            Origin::Primitive(primitive) if !primitive.has_state => {
                let (_, signal) = outputs.pop().ok_or(CompileError::Secondary)?;
                let old = parts.element(Formula::leaf(
                    signal.ty.clone(),
                    Operator::Previous(signal.name.clone(), signal.ty.default_leaves()),
                ));
                let new = match primitive.name.is("PERIOD") {
                    true => Formula::number(&Type::TIME, unit.period.as_micros().into()),
                    false => Formula::apply(primitive, &old.ty, parts.inputs.clone()),
                };
                success = parts.success(primitive, &new);
                Work::Assign(signal.name, parts.enable.clone().select(old, new))
            }
            _ => Work::Call(self.call(
                draft,
                &parts,
                wired,
                outputs.into_iter().map(|(pin, it)| (pin, it.name)).collect(),
            )?),
        };
        for (pin, value) in [("EN", parts.enable.clone()), ("ENO", Formula::all([parts.enable.clone(), success]))] {
            if draft.read.contains(&own.with_pin(pin)) {
                works.push(Work::Assign(self.declare_pin(draft, &parts, &Name::new(pin), "")?.name, value));
            }
        }
        Ok([work].into_iter().chain(works).collect())
    }

    fn declare_pin(
        &self,
        draft: &mut Draft,
        parts: &BoxParts,
        pin: &Name,
        suffix: &str,
    ) -> CompileResult<RoutineSignal> {
        let ty = parts
            .member
            .type_of_pin(pin)
            .ok_or_else(|| parts.refusal("hold a pin whose type differs from box to box"))?;
        let signal = RoutineSignal {
            has_quality: self.carriers.has_signal(draft.unit, &parts.member.name, Some(pin)),
            is_retained: parts.member.is_retained(),
            ..RoutineSignal::local(
                SignalName::of(&parts.member.name).with_pin(&format!("{}{suffix}", pin.as_str())),
                ty,
            )
        };
        draft.declare(signal.clone());
        Ok(signal)
    }

    fn call(
        &mut self,
        draft: &Draft,
        parts: &BoxParts,
        wired: &[Option<Formula>],
        outputs: Vec<(SignalName, SignalName)>,
    ) -> CompileResult<Call> {
        let BoxParts { member, unit, .. } = parts;
        let mut all_calls = draft.unit.network().into_iter().flat_map(|network| {
            network
                .repeated_calls
                .iter()
                .map(|calls| calls.iter().map(|call| &network.nodes[*call].name).collect::<Vec<_>>())
        });
        let calls = all_calls.find(|calls| calls.contains(&&member.name)).unwrap_or_default();
        let is_shared = calls.len() > 1;
        // The calls of one instance need one type, so none of them may count on its own constants.
        let (known, is_count_read) =
            (if is_shared { &[][..] } else { wired }, is_shared || outputs.iter().any(|it| it.0.member.is("CV")));
        let callee = self.callee(unit, known, is_count_read, self.carriers.has_box(draft.unit, &member.name))?;
        let is_given = |pin: &Member, value: &Formula| {
            is_shared || (!pin.is_operable() && value.ty.depth() > 0 && !value.is_zero())
        };
        let pins = unit
            .pins(Role::Input)
            .zip(&parts.inputs)
            .zip(wired)
            .filter(|((pin, value), wire)| wire.is_some() || is_given(pin, value));
        let mut inputs: Vec<_> = pins.map(|((pin, value), _)| (SignalName::of(&pin.name), value.clone())).collect();
        inputs.extend(callee.has_pin(&clock().name).then(|| (clock().name, Formula::block("CLOCK", &Type::TIME, []))));
        Ok(Call {
            member: member.name.clone(),
            instance: calls.last().map_or(&member.name, |last| last).clone(),
            is_shared,
            follows: calls.iter().take_while(|call| ***call != member.name).last().map(|call| Name::clone(call)),
            callee,
            enable: parts.has_enable().then(|| parts.enable.clone()),
            inputs,
            outputs,
            phase: None,
            doc: if member.role == Role::Local { member.doc().to_owned() } else { String::new() },
            is_retained: false,
        })
    }

    /// `inputs` are given if they are the same in every call. `has_quality` counts for a built-in block.
    pub(super) fn callee(
        &mut self,
        unit: &Unit,
        inputs: &[Option<Formula>],
        is_count_read: bool,
        has_quality: bool,
    ) -> CompileResult<Rc<Routine>> {
        match &unit.origin {
            Origin::Primitive(primitive) => {
                let own = standard::of_primitive(primitive, unit, inputs, is_count_read, self.target)
                    .filter(|_| !has_quality);
                own.map_or_else(|| self.of_circuit(primitive, unit, has_quality), Ok).map(Rc::new)
            }
            Origin::Macro(definition) => {
                let is_plain = unit.members.iter().all(|pin| !self.carriers.has_signal(unit, &pin.name, None));
                let is_ours = definition.network.is_none() && self.program.workspace.is_built_in(definition.span.file);
                standard::of_stand_in(unit, self.target)
                    .filter(|_| is_plain && is_ours)
                    .map_or_else(|| self.of_macro(unit), |own| Ok(Rc::new(own)))
            }
        }
    }

    fn of_circuit(&mut self, primitive: &'static Primitive, unit: &Unit, has_quality: bool) -> CompileResult<Routine> {
        let mut routine = circuits::routine(primitive, unit).ok_or(CompileError::Secondary)?;
        routine.signals.iter_mut().for_each(|signal| signal.has_quality = has_quality);
        Ok(self.finished(routine))
    }
}

/// Whether a box with `every` runs in this scan.
fn is_due(slow: &Unit, outer: &Unit) -> Formula {
    let length = |unit: &Unit| Formula::number(&Scalar::Lint.into(), unit.period.as_micros().into());
    micros(Formula::block("CLOCK", &Type::TIME, [])).combined("MOD", length(slow)).compared("LT", length(outer))
}

impl BoxParts<'_> {
    fn has_enable(&self) -> bool {
        self.enable != Formula::boolean(true)
    }

    /// The box's own, of a signal that has one for each box.
    fn element(&self, whole: Formula) -> Formula {
        self.indices.iter().cloned().fold(whole, Formula::element)
    }

    fn refusal(&self, what: &str) -> CompileError {
        let span = self.member.declaration.as_ref().map_or(Span::NOWHERE, |declaration| declaration.name_span);
        Diagnostic::error(Code::NotExported, span, format!("an export cannot {what}")).into()
    }

    /// What an output shows then, if it does not hold: a command is absent, and an in-out is handed back as it came.
    fn while_disabled(&self, pin: &Member, held: &RoutineSignal) -> Option<Formula> {
        if pin.is_command() {
            let absent = |it: Formula| it.replaced(&[Selection::Field(Name::new("present"))], Formula::boolean(false));
            let held = self.element(held.formula());
            return Some(if held.ty.innermost().depth() == 0 { Formula::zero(&held.ty) } else { held.mapped(&absent) });
        }
        let network = self.unit.network()?;
        let WhileDisabled::Reads(term) = &network.nodes.iter().find(|node| node.name == pin.name)?.while_disabled
        else {
            return None;
        };
        let source = &network.nodes[term.as_node()?].name;
        self.unit
            .pins(Role::Input)
            .zip(&self.inputs)
            .find(|(pin, _)| pin.name == *source)
            .map(|(_, value)| value.clone())
    }

    /// The ENO of a function.
    fn success(&self, primitive: &'static Primitive, result: &Formula) -> Formula {
        let is_bad = |value: &Formula| Formula::block("IS_BAD", &Type::BOOL, [value.clone()]);
        match primitive.name.as_str() {
            _ if primitive.success.is_none() => Formula::boolean(true),
            name @ ("DIV" | "MOD" | "MUX") => {
                Formula { ty: result.ty.clone(), operator: Operator::Block(name), operands: self.inputs.clone() }
                    .fails()
                    .inverted()
            }
            _ if result.ty.capacity().is_some() => {
                let numbers = self.inputs.iter().filter(|input| input.ty.capacity().is_none());
                Formula::all(numbers.map(|it| it.clone().compared("GE", Formula::zero(&it.ty))))
            }
            _ => Formula::any([is_bad(result).inverted()].into_iter().chain(self.inputs.iter().map(is_bad))),
        }
    }
}
