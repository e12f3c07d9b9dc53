//! A macro's own panel, shown for one of its instances, and the checks that are particular to process widgets.

use super::PanelCompiler;
use crate::fbd::Observer;
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Expr, Step};
use crate::model::panel::{ProcessKind, Property, Widget, WidgetKind};
use crate::model::{Access, Target};
use crate::source::{Code, CompileResult, fail, fail_with_hint};
use crate::value::{Kind, Type, Value};

impl PanelCompiler<'_> {
    pub(super) fn faceplate(&mut self, scope: Scope, path: &Expr) -> CompileResult<Vec<Widget>> {
        let not_a_macro =
            || fail(Code::BadWidget, path.span, "expected the path of one instance of a macro, such as `pump[1]`");
        let Some(read) = path.as_read().filter(|read| !read.is_prev) else { return not_a_macro() };
        let (mut name, mut steps, mut inner, mut reached) =
            (&read.root, read.steps.iter(), scope, self.instance.clone());
        let unit = loop {
            let Some(member) = inner.members.get(&name.name) else {
                return fail(Code::UnknownName, name.span, format!("there is no box called `{}` here", name.name));
            };
            let mut element = 0;
            for bounds in &member.dimensions {
                let Some(Step::Index { index: written, .. }) = steps.next() else { return not_a_macro() };
                let index = scope.integer(written)?;
                let Some(position) = bounds.position(index) else {
                    return fail(
                        Code::OutOfRange,
                        written.span,
                        format!("the index {index} is outside {}..{}", bounds.first, bounds.last()),
                    );
                };
                element = element * bounds.count + position;
            }
            reached = member.element_path(&reached, element);
            let Some(instance) = member.instances.get(element) else { return not_a_macro() };
            inner = Scope::observing(scope.workspace, &instance.unit, inner.base + instance.offset);
            match steps.next() {
                None => break &instance.unit,
                Some(Step::Field(field)) => name = field,
                Some(_) => return not_a_macro(),
            }
        };
        let Some(panel) = scope.workspace.block_of(unit).and_then(|block| block.panel.as_ref()) else {
            return fail_with_hint(
                Code::BadWidget,
                path.span,
                format!("{} has no faceplate", unit.name),
                "give the block a `panel { ... }`",
            );
        };
        let outer = std::mem::replace(&mut self.instance, reached);
        let widgets = self.repeated(inner, panel);
        self.instance = outer;
        Ok(widgets.into_iter().map(|widget| Widget { kind: WidgetKind::Column, ..widget }).collect())
    }

    /// Whether it is one of a macro's pins for the operator, to which the diagram has given a wire.
    pub(super) fn is_taken_over(&self, target: &Target) -> bool {
        let site = self.observer.top.site(target.nodes[0]);
        target.access == Access::Wire && site.places.last().is_some_and(|place| place.member.is_operable())
    }

    /// The input or the command that is wired straight to such a pin, and can be operated in its place.
    pub(super) fn source_of(&self, pin: &Target) -> Option<Target> {
        let drivers: Vec<_> = pin.nodes.iter().map(|node| self.observer.dataflow.driver(*node)).collect();
        let Observer { top, dataflow, .. } = self.observer;
        let source = Target::at(&top.site(drivers[0]).signal()?.0, top, dataflow)?;
        (source.nodes == drivers && source.access != Access::Wire).then_some(source)
    }
}

/// What a widget needs of its signal, if that is not what it has.
pub fn unmet_need(kind: WidgetKind, property: Property, ty: &Type) -> Option<&'static str> {
    if property == Property::Choice {
        let is_whole = ty.as_scalar().is_some_and(|ty| ty.is_integer() || ty.is_bit_string());
        let can_choose = is_whole || *ty == Type::BOOL || matches!(ty.kind(), Kind::Enum(_));
        return (!can_choose).then_some("a BOOL, an integer or an enumeration");
    }
    let WidgetKind::Process(kind) = kind else { return None };
    let is_number = ty.as_scalar().is_some_and(|ty| ty.is_integer() || ty.is_real());
    let (is_met, need) = match (kind, property) {
        (ProcessKind::Slider, Property::Input) | (ProcessKind::Bar | ProcessKind::Dial, Property::Value) => {
            (is_number, "a number")
        }
        (ProcessKind::Selector, Property::Input) => (matches!(ty.kind(), Kind::Enum(_)), "an enumeration"),
        (ProcessKind::Latch, Property::Input) => (*ty == Type::BOOL, "a BOOL"),
        (ProcessKind::Pen, Property::Signal) => (Value::default_of(ty).as_f64().is_some(), "one number or BOOL"),
        _ => return None,
    };
    (!is_met).then_some(need)
}
