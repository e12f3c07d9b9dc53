//! A macro's body as a unit: declare the members, find their types, give them nodes, and wire them.

use std::sync::Arc;

use super::parameters::Arguments;
use super::{Expander, positive_time};
use crate::circuit::{Builder, NodeId, Signal};
use crate::fbd::expression::{ExpectedType, InferredType, Lowering, Wiring};
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Call, Expr, Statement};
use crate::fbd::{Callee, Definition};
use crate::model::{
    Declaration, DeclaredAddress, Definitions, Instance, Macro, Member, Members, Role, Task, Unit, add_enable_and_eno,
    within_limits,
};
use crate::primitives;
use crate::source::{Code, CompileError, CompileResult, SignalPath, declared_twice, fail, fail_with_hint};
use crate::value::{Bounds, Duration, Kind, Name, Type, Value};

pub(super) struct Body<'a, 'x> {
    pub expander: &'a mut Expander<'x>,
    definition: &'a Definition,
    locals: Definitions,
    pub task: Task,
    pub members: Members,
    /// One for each member that a statement declares, at the same position.
    pub pending: Vec<PendingMember<'a>>,
    pub owners: Vec<(NodeId, usize)>,
    pub is_sound: bool,
}

/// What is known of a statement while its block is being compiled.
pub(super) struct PendingMember<'a> {
    pub statement: &'a Statement,
    /// The type of one element, if the source states it.
    pub stated: Option<Type>,
    pub call: Option<BoxCall<'a>>,
    pub expected: ExpectedType,
    pub is_broken: bool,
    /// Whether the member's signal is its boxes' own output, with no node in between.
    pub is_direct: bool,
}

impl<'a> PendingMember<'a> {
    /// The expressions that feed it.
    pub fn wires(&self) -> Vec<&'a Expr> {
        match &self.call {
            Some(BoxCall { wiring, .. }) => wiring.pins.iter().chain([&wiring.enable]).flatten().copied().collect(),
            None => self.statement.value.iter().collect(),
        }
    }
}

pub(super) struct BoxCall<'a> {
    pub callee: Callee,
    pub wiring: Wiring<'a>,
    pub task: Task,
}

pub(super) fn build(
    expander: &mut Expander,
    definition: &Definition,
    mut locals: Definitions,
    task: Task,
) -> Option<Unit> {
    let block = &definition.block;
    let outer = Scope {
        period: task.period,
        budget: Some(&expander.budget),
        ..Scope::of_file(expander.workspace, definition.file)
    };
    locals.declare(outer, &block.declarations, expander.diagnostics)?;
    let (members, pending, owners) = Default::default();
    let mut body = Body { expander, definition, locals, task, members, pending, owners, is_sound: true };
    block.statements.iter().for_each(|statement| body.declare(statement));
    body.check_roots();
    body.infer_types();

    let mut builder = Builder::default();
    if task.is_gated {
        add_enable_and_eno(&mut builder, &mut body.members);
    }
    for pass in [Body::allocate, Body::wire] {
        for position in 0..body.pending.len() {
            body.owners.push((builder.next_id(), position));
            body.attempt(position, |body| pass(body, position, &mut builder));
        }
    }
    let Body { members, locals, owners, is_sound, .. } = body;
    let definition = Macro { span: block.span, doc: block.doc.clone(), is_diagram: block.is_diagram, network: None };
    is_sound.then(|| {
        Unit::of_macro(block.name.name.clone(), definition, members, builder.finish(), task.period, locals, owners)
    })
}

impl<'a> Body<'a, '_> {
    pub fn scope(&self) -> Scope<'_> {
        let outer = Scope::of_file(self.expander.workspace, self.definition.file);
        Scope {
            locals: &self.locals,
            members: &self.members,
            period: self.task.period,
            budget: Some(&self.expander.budget),
            ..outer
        }
    }

    /// The indices in force in one element of a member.
    pub fn indices(&self, position: usize, element: usize) -> Vec<(Name, i64)> {
        self.scope().indices_at(&self.pending[position].statement.repeats, &self.members[position].dimensions, element)
    }

    /// Does one step for a member. If it fails, the member is left out of all later ones.
    pub fn attempt<T>(&mut self, position: usize, step: impl FnOnce(&mut Self) -> CompileResult<T>) -> Option<T> {
        if self.pending[position].is_broken {
            return None;
        }
        let outcome = if self.expander.diagnostics.is_full() { Err(CompileError::Secondary) } else { step(self) };
        if outcome.is_err() {
            (self.is_sound, self.pending[position].is_broken) = (false, true);
            let member = self.members.at_mut(position);
            if member.signal.as_ref().is_none_or(|signal| signal.wires.is_empty()) {
                (member.signal, member.instances) = (None, Vec::new());
            }
        }
        self.expander.diagnostics.note(outcome)
    }

    fn declare(&mut self, statement: &'a Statement) {
        let name = statement.name.name.clone();
        if self.members.get(&name).is_some() || self.locals.constants.contains_key(&name) {
            self.is_sound = false;
            return self.expander.diagnostics.add(declared_twice(statement.name.span, &name));
        }
        self.members.push(Member::declared(name, statement.role, self.declaration(statement)));
        let expected = ExpectedType::None;
        self.pending.push(PendingMember {
            statement,
            stated: None,
            call: None,
            expected,
            is_broken: false,
            is_direct: false,
        });
        let position = self.pending.len() - 1;
        self.attempt(position, |body| body.read_statement(position));
    }

    fn declaration(&self, statement: &Statement) -> Declaration {
        let time = |expr: &Expr| {
            let time = Scope { members: &Members::default(), ..self.scope() }.constant(expr, Some(&Type::TIME));
            time.map(|time| Duration::from_bits(time.leaves[0])).map_err(CompileError::into_diagnostic)
        };
        Declaration {
            is_numbered: false,
            is_hidden: false,
            span: statement.span,
            name_span: statement.name.span,
            doc: statement.doc.clone(),
            value_span: statement.value.as_ref().map(|value| value.span),
            indices: statement.index_names(),
            is_command: statement.is_command,
            is_retained: statement.is_retained,
            retains_only_value: statement.retains_only_value,
            is_operable: statement.is_operable,
            address: statement.address.as_ref().map(|address| DeclaredAddress {
                text: address.text.clone(),
                timeout: address.timeout.as_ref().map(time),
                is_writable: address.is_writable,
                is_held: address.is_held,
                span: address.span,
            }),
        }
    }

    fn read_statement(&mut self, position: usize) -> CompileResult<()> {
        let statement = self.pending[position].statement;
        self.check_modifiers(statement)?;
        // Sizes and defaults are constants, so they see no signal.
        let scope = Scope { members: &Members::default(), ..self.scope() };
        let dimensions = scope.dimensions(&statement.repeats, statement.name.span)?;
        let stated = match (statement.ty.as_ref().map(|ty| scope.resolve_type(ty)).transpose()?, statement.is_command) {
            (None, true) => Some(Type::BOOL),
            (None, _) if statement.value.as_ref().is_some_and(Expr::is_open) => Some(Type::BOOL),
            (Some(value), true) => Some(Kind::Command(Arc::new(value)).into()),
            (stated, false) => stated,
        };
        let mut default = None;
        let whole = stated.clone().map(|ty| within_limits(ty.nested(&dimensions), statement.name.span)).transpose()?;
        if statement.role == Role::Input {
            let Some(element) = &stated else {
                return fail_with_hint(
                    Code::BadDeclaration,
                    statement.name.span,
                    "an input needs a type",
                    format!("write `in {}: BOOL`", statement.name.name),
                );
            };
            if let Some(value) = &statement.value {
                scope.spend(element.leaf_count() * Bounds::product(&dimensions), value.span)?;
                let leaves = scope.constant(value, Some(element))?.leaves.repeat(Bounds::product(&dimensions));
                default = whole.clone().map(|ty| Value { ty, leaves });
            }
        }
        let call = statement.call().map(|call| self.box_call(statement, call)).transpose()?;

        let (member, pending) = (self.members.at_mut(position), &mut self.pending[position]);
        (member.dimensions, member.default, member.signal) = (dimensions, default, whole.map(|ty| Signal::new(ty, [])));
        pending.expected = stated.clone().map_or(ExpectedType::None, ExpectedType::Stated);
        (pending.stated, pending.call) = (stated, call);
        Ok(())
    }

    fn check_modifiers(&self, statement: &Statement) -> CompileResult<()> {
        let name = &statement.name;
        if (name.name.is("EN") || name.name.is("ENO")) && (self.task.is_gated || !self.definition.block.is_diagram) {
            return fail_with_hint(
                Code::DeclaredTwice,
                name.span,
                "every block has an EN and an ENO already",
                "choose another name",
            );
        }
        match (&statement.every, &statement.value) {
            (Some(every), _) if statement.call().is_none() => {
                fail(Code::BadDeclaration, every.span, "only a box can have `every`")
            }
            (_, Some(default)) if statement.is_command && statement.role == Role::Input => {
                fail(Code::BadDeclaration, default.span, "a command has no default: it is absent until it is sent")
            }
            _ if statement.is_command && statement.is_retained => {
                fail(Code::BadDeclaration, name.span, "a command cannot be retained")
            }
            _ => Ok(()),
        }
    }

    fn box_call(&mut self, statement: &Statement, call: &'a Call) -> CompileResult<BoxCall<'a>> {
        let callee = self.expander.workspace.callee(self.definition.file, &call.callee)?;
        let wiring = match &callee {
            Callee::Primitive(primitive) => Wiring::of_primitive(primitive, call)?,
            Callee::Macro(definition)
                if Arc::ptr_eq(&definition.block, &self.definition.block)
                    && primitives::named(&call.callee.name).is_some() =>
            {
                let hint = "its name hides the built-in block, since letter case does not count; rename it";
                return fail_with_hint(
                    Code::ContainsItself,
                    call.callee.span,
                    format!("{} contains itself", definition.block.name.name),
                    hint,
                );
            }
            Callee::Macro(definition) => Wiring::of_macro(definition, call)?,
            Callee::Network(network) => Wiring::of_network(network, call)?,
        };
        let period = statement.every.as_ref().map_or(Ok(self.task.period), |every| self.period_of(every))?;
        Ok(BoxCall { callee, task: self.task.of_box(period, wiring.enable.is_some()), wiring })
    }

    fn period_of(&self, every: &Expr) -> CompileResult<Duration> {
        let asked = positive_time(Scope { members: &Members::default(), ..self.scope() }, every)?;
        self.task.check_every(asked, self.expander.scan_period, every.span)?;
        Ok(asked)
    }

    /// The unit of one box, or `None` if its types are still open and `must_settle` is not set.
    pub fn unit_of(&mut self, position: usize, element: usize, must_settle: bool) -> CompileResult<Option<Arc<Unit>>> {
        let pending = &self.pending[position];
        let Some(BoxCall { callee, wiring, task }) = &pending.call else { return Ok(None) };
        let indices = self.indices(position, element);
        let scope = Scope { indices: &indices, ..self.scope() };
        let expected = match &pending.expected {
            ExpectedType::Stated(_) if !callee.has_generic_output(None) => &ExpectedType::None,
            expected => expected,
        };
        match callee {
            Callee::Primitive(primitive) => {
                let types = scope.call_types(primitive, wiring, expected)?;
                let is_settled = must_settle || matches!(types.evidence, InferredType::Known(_));
                for ty in &types.pins {
                    scope.spend(within_limits(ty.clone(), wiring.span)?.leaf_count(), wiring.span)?;
                }
                is_settled.then(|| self.expander.primitive_unit(primitive, &types, *task, wiring.span)).transpose()
            }
            Callee::Network(network) => self.expander.network_unit(network, *task, false).map(Some),
            Callee::Macro(definition) => {
                let arguments = match Arguments::of_call(scope, definition, wiring, expected) {
                    Ok(arguments) if must_settle || !arguments.is_open => arguments,
                    Ok(_) | Err(CompileError::Secondary) => return Ok(None),
                    Err(error) => return Err(error),
                };
                let member = &self.members[position];
                self.expander
                    .diagnostics
                    .instance_path
                    .push(member.element_path(&SignalPath::TOP, element).to_string());
                let unit = self.expander.macro_unit(definition, arguments, *task, wiring.span);
                self.expander.diagnostics.instance_path.pop();
                unit.map(Some)
            }
        }
    }

    /// Gives a member its nodes, so that any other can be wired to it whatever their order.
    fn allocate(&mut self, position: usize, builder: &mut Builder) -> CompileResult<()> {
        let statement = self.pending[position].statement;
        let ty = self.members[position].signal.as_ref().map(|signal| signal.ty.clone());
        let instances = self.embed_boxes(position, builder)?;
        let outputs: Option<Vec<_>> =
            instances.iter().map(|each| Some(each.unit.sole_output()?.signal.as_ref()?.shifted(each.offset))).collect();
        let Some(ty) = ty.filter(|_| outputs.is_some()) else {
            if statement.role == Role::Output || statement.ty.is_some() || statement.address.is_some() {
                let message = format!(
                    "`{}` has no one value, since its block does not have just one output",
                    statement.name.name
                );
                return fail_with_hint(
                    Code::NotASignal,
                    statement.name.span,
                    message,
                    "give the box a line of its own, and name the pin here",
                );
            }
            self.members.at_mut(position).instances = instances;
            return Ok(());
        };

        let outputs = outputs.unwrap_or_default();
        let dimensions = &self.members[position].dimensions;
        let can_be_absent = statement.is_command && self.task.is_gated;
        let holds_other_default = |output: &Signal| {
            self.task.is_gated && output.ty.innermost().default_leaves() != ty.innermost().default_leaves()
        };
        let is_direct = outputs.first().is_some_and(|first| !holds_other_default(first))
            && !can_be_absent
            && outputs.iter().all(|output| output.ty.clone().nested(dimensions) == ty);
        let signal = if is_direct {
            Signal::new(ty, outputs.into_iter().flat_map(|output| output.wires))
        } else {
            Lowering { scope: self.scope(), builder }.check_size(ty.leaf_count(), 0, statement.name.span)?;
            builder.pins(&ty)
        };
        if statement.address.as_ref().is_some_and(|address| address.is_held) {
            signal.wires.iter().for_each(|wire| builder.keep_settings(*wire));
        }
        let member = self.members.at_mut(position);
        (member.signal, member.instances, self.pending[position].is_direct) = (Some(signal), instances, is_direct);
        Ok(())
    }

    fn embed_boxes(&mut self, position: usize, builder: &mut Builder) -> CompileResult<Vec<Instance>> {
        let (member, pending) = (&self.members[position], &self.pending[position]);
        let (Some(first), Some(call)) = (member.instances.first(), &pending.call) else { return Ok(Vec::new()) };
        let (first, count, span) =
            (first.unit.clone(), Bounds::product(&member.dimensions), pending.statement.name.span);
        let reads_index = |given: &&Expr| given.reads().iter().any(|read| pending.statement.has_index(&read.root.name));
        let may_differ = call.wiring.parameters.iter().flatten().any(reads_index);
        let (nodes, edges) = (first.circuit.size.saturating_mul(count), first.circuit.edges.saturating_mul(count));
        Lowering { scope: self.scope(), builder }.check_size(nodes, edges, span)?;

        let mut instances = Vec::with_capacity(count);
        for element in 0..count {
            let own = if may_differ && element > 0 { self.unit_of(position, element, true)? } else { None };
            let unit = own.unwrap_or_else(|| first.clone());
            instances.push(Instance { offset: builder.embed(&unit.circuit), unit });
            Lowering { scope: self.scope(), builder }.check_size(0, 0, span)?;
        }
        Ok(instances)
    }
}
