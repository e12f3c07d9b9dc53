//! Matching a widget's arguments to its properties.

use std::sync::Arc;

use super::PanelCompiler;
use super::faceplate::unmet_need;
use crate::circuit::Signal;
use crate::fbd::expression::Lowering;
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Element, Expr, Ident};
use crate::model::panel::image::Image;
use crate::model::panel::{
    COMMON, Contact, Picture, ProcessKind, Property, PropertyType, Widget, WidgetKind, WidgetSpec,
};
use crate::model::{Access, ActionKind, Probe, Target};
use crate::source::{Code, CompileResult, Diagnostic, Span, fail, fail_with_hint};
use crate::value::{Bounds, Kind, Name, Repr, Scalar, Type, Value};

impl PanelCompiler<'_> {
    pub(super) fn bind_built_in(
        &mut self,
        scope: Scope,
        element: &Element,
        spec: &WidgetSpec,
    ) -> CompileResult<Widget> {
        let properties = || spec.properties.iter().chain(COMMON).copied();
        let given = arguments(element, &properties().map(Property::name).collect::<Vec<_>>(), spec.properties.len())?;
        if let Some((missing, _)) = properties().zip(&given).take(spec.required).find(|(_, given)| given.is_none()) {
            let names: Vec<_> = spec.properties[..spec.required].iter().map(|property| property.name()).collect();
            let message = format!("this {} has no `{}`", spec.name, missing.name());
            return fail_with_hint(
                Code::BadWidget,
                element.kind.span,
                message,
                format!("write {}({})", spec.name, names.join(", ")),
            );
        }
        self.bind(scope, Widget { kind: spec.kind, ..Widget::default() }, properties().zip(given))
    }

    pub(super) fn bind_symbol(
        &mut self,
        scope: Scope,
        element: &Element,
        picture: Arc<Picture>,
    ) -> CompileResult<Widget> {
        let own = picture.parameters.iter().map(|(name, _)| name.as_str());
        let names: Vec<_> = own.chain(COMMON.iter().map(|property| property.name())).collect();
        let mut given = arguments(element, &names, picture.parameters.len())?.into_iter();
        let argument = |((_, ty), given): (&(_, Type), Option<&Expr>)| match given {
            Some(given) => scope.probe(self.graph_size(), |lowering| lowering.lower_as(given, ty)),
            None => Ok(Probe::of_signal(Signal::constant(&Value::default_of(ty)))),
        };
        let values = picture.parameters.iter().zip(&mut given).map(argument).collect::<CompileResult<_>>()?;
        let widget = Widget { kind: WidgetKind::Symbol, picture: Some((picture, values)), ..Widget::default() };
        self.bind(scope, widget, COMMON.iter().copied().zip(given))
    }

    fn bind<'e>(
        &mut self,
        scope: Scope,
        mut widget: Widget,
        given: impl Iterator<Item = (Property, Option<&'e Expr>)>,
    ) -> CompileResult<Widget> {
        let given: Vec<_> = given.filter_map(|(property, expr)| Some((property, expr?))).collect();
        let is_target = |property: Property| {
            matches!(property.ty(), PropertyType::Action | PropertyType::Input | PropertyType::Signal)
        };
        let has_value = given.iter().any(|(property, _)| *property == Property::Value);
        let mut sent = None;
        for (property, expr) in given.iter().filter(|(property, _)| is_target(*property)) {
            let mut target = self.target(scope, expr)?;
            check_need(widget.kind, *property, &target.ty, expr)?;
            if *property != Property::Signal && !self.instance.is_top() && self.is_taken_over(&target) {
                let Some(source) = self.source_of(&target) else {
                    widget.values.push((Property::Enabled, Probe::of_signal(Signal::constant(&Value::boolean(false)))));
                    widget.targets.push((*property, target));
                    continue;
                };
                target = source;
            }
            let carried = check_target(widget.kind, *property, &target, has_value, expr.span)?;
            sent = sent.or(carried);
            widget.targets.push((*property, target));
        }
        for (property, expr) in given.iter().filter(|(property, _)| !is_target(*property)) {
            if *property == Property::Of {
                widget.children = self.faceplate(scope, expr)?;
                continue;
            }
            if *property == Property::Pictures {
                widget.images = images(scope, expr)?;
                continue;
            }
            let probe = scope.probe(self.graph_size(), |lowering| match (property, &sent) {
                (Property::Value, Some(ty)) => lowering.lower_as(expr, ty),
                _ => lower_property(lowering, property.ty(), expr),
            })?;
            check_need(widget.kind, *property, probe.ty(), expr)?;
            widget.values.push((*property, probe));
        }
        let normally = given.iter().find(|(property, _)| *property == Property::Normally).map(|(_, expr)| *expr);
        widget.contact = contact(scope, &widget, normally)?;
        if let Some((_, expr)) = given.iter().find(|(property, _)| *property == Property::Addresses) {
            self.shows_addresses &= scope.constant(expr, Some(&Type::BOOL))?.is_true();
        }
        widget.address = self.address(scope, &widget, &given);
        Ok(widget)
    }

    /// A value that is worked out from a signal, such as `not stop`, has no address.
    fn address(&self, scope: Scope, widget: &Widget, given: &[(Property, &Expr)]) -> Option<String> {
        let target = match widget.kind {
            _ if !self.shows_addresses => return None,
            WidgetKind::Lamp | WidgetKind::Readout => {
                let (_, shown) =
                    given.iter().find(|(property, _)| matches!(property, Property::On | Property::Value))?;
                self.target(scope, shown).ok()?
            }
            WidgetKind::Button => widget.target(Property::Press)?.clone(),
            _ => widget.target(Property::Input)?.clone(),
        };
        let member = self.observer.top.members.get(target.path.names().next()?)?;
        let (first, whole) = (&member.address()?.text, member.signal.as_ref()?);
        let leaf = whole.wires.iter().position(|wire| wire.node() == Some(target.nodes[0]))?;
        if leaf == 0 {
            return Some(first.clone());
        }
        // The bits of an array follow one another, eight to a byte.
        let (kind, place) = first.split_at_checked(3).filter(|_| *whole.ty.innermost() == Type::BOOL)?;
        let (byte, bit) = place.split_once('.')?;
        let bit = 8 * usize::from(byte.parse::<u16>().ok()?) + usize::from(bit.parse::<u8>().ok()?) + leaf;
        Some(format!("{kind}{}.{}", bit / 8, bit % 8))
    }

    fn target(&self, scope: Scope, expr: &Expr) -> CompileResult<Target> {
        if !self.open.is_empty() {
            return fail_with_hint(
                Code::BadWidget,
                expr.span,
                "a symbol is only a picture",
                "put `press` where the symbol is used",
            );
        }
        self.observer.target_in(scope, &self.instance, expr)
    }
}

fn images(scope: Scope, names: &Expr) -> CompileResult<Vec<Arc<Image>>> {
    let Some(names) = names.as_quoted_names().filter(|names| !names.is_empty()) else {
        let hint = "let a signal choose among several with `image([\"off\", \"on\"], running)`";
        return fail_with_hint(Code::BadWidget, names.span, "expected the name of a picture, in quotes", hint);
    };
    let image = |ident: &Ident| {
        let (name, workspace) = (ident.name.as_str(), scope.workspace);
        let (_, image) = workspace.image(scope.file, ident)?.ok_or_else(|| {
            Diagnostic::error(Code::UnknownName, ident.span, format!("there is no picture called `{name}`"))
                .hint("drop its file on the panel in the editor, or add what `fbdsim image FILE` prints")
                .suggest(name, workspace.image_names(scope.file))
        })?;
        Ok(image.clone())
    };
    names.iter().map(image).collect()
}

fn contact(scope: Scope, widget: &Widget, normally: Option<&Expr>) -> CompileResult<Option<Contact>> {
    let is_input = |press: &Target| press.access != Access::Command && press.ty == Type::BOOL;
    let is_momentary = widget.target(Property::Press).is_some_and(is_input) && widget.value(Property::Value).is_none();
    let is_switch = matches!(widget.kind, WidgetKind::Switch | WidgetKind::Process(ProcessKind::Latch));
    Ok(match normally {
        Some(expr) if is_switch || !is_momentary => {
            let message = "`normally` is for a push button: a `press` on a BOOL input, with no `value`";
            return fail_with_hint(Code::BadWidget, expr.span, message, "a command is a pulse, and cannot be held");
        }
        Some(expr) if scope.constant(expr, None)?.as_text().is_some_and(|it| it.eq_ignore_ascii_case("closed")) => {
            Some(Contact::NormallyClosed)
        }
        _ if is_switch => Some(Contact::Switch),
        _ => is_momentary.then_some(Contact::NormallyOpen),
    })
}

fn check_need(kind: WidgetKind, property: Property, ty: &Type, expr: &Expr) -> CompileResult<()> {
    unmet_need(kind, property, ty)
        .map_or(Ok(()), |need| fail(Code::TypeMismatch, expr.span, format!("expected {need}, found {ty}")))
}

/// Says what is wrong with a widget's target, or else gives the type of the `value` that it needs.
fn check_target(
    kind: WidgetKind,
    property: Property,
    target: &Target,
    has_value: bool,
    span: Span,
) -> CompileResult<Option<Type>> {
    let path = &target.path;
    let verb = match (property, target.access) {
        (Property::Signal, _) => return Ok(None),
        (Property::RightPress | Property::Command, _) | (Property::Press, Access::Command) => ActionKind::Send,
        (Property::Input, Access::Command) if kind == WidgetKind::Entry && !target.ty.fields().is_empty() => {
            ActionKind::Send
        }
        _ => ActionKind::Set,
    };
    match (property, target.operand_type(verb).map_err(|misuse| misuse.at(span))?) {
        (Property::Input, Some(ty)) if kind == WidgetKind::Switch && ty != Type::BOOL => {
            fail(Code::TypeMismatch, span, format!("a switch needs a BOOL, and `{path}` is {ty}"))
        }
        (Property::Input, Some(ty)) if !ty.parts().is_empty() => {
            fail(Code::BadWidget, span, format!("`{path}` is {ty}; bind one part of it"))
        }
        (Property::Input, carried) => Ok(carried.filter(|_| verb == ActionKind::Send)),
        (Property::RightPress, Some(_)) => {
            fail(Code::BadWidget, span, format!("`{path}` carries a value, which a right click cannot give"))
        }
        (_, Some(ty)) if !has_value && (verb == ActionKind::Send || ty != Type::BOOL) => {
            fail(Code::BadWidget, span, format!("add `value: ...` with the {ty} that a press gives to `{path}`"))
        }
        (_, carried) => Ok(carried),
    }
}

/// The argument for each of `names`, of which the first `positional` may be given with no name.
fn arguments<'e>(element: &'e Element, names: &[&str], positional: usize) -> CompileResult<Vec<Option<&'e Expr>>> {
    let mut given = vec![None; names.len()];
    let mut unnamed = 0..positional;
    for argument in &element.arguments {
        let position = match &argument.name {
            Some(name) => names
                .iter()
                .position(|each| name.name.is(each) || (!each.is_ascii() && name.name == Name::new(each)))
                .ok_or_else(|| {
                    Diagnostic::error(
                        Code::UnknownName,
                        name.span,
                        format!("{} has no property called `{}`", element.kind.name, name.name),
                    )
                    .suggest(name.name.as_str(), names)
                })?,
            None => unnamed.next().ok_or_else(|| {
                Diagnostic::error(Code::BadWidget, argument.value.span, "this property needs its name")
            })?,
        };
        if given[position].replace(&argument.value).is_some() {
            return fail(Code::GivenTwice, argument.value.span, format!("`{}` is given twice", names[position]));
        }
    }
    Ok(given)
}

fn lower_property(lowering: &mut Lowering, ty: PropertyType, expr: &Expr) -> CompileResult<Signal> {
    let lreal = Type::of(Scalar::Lreal);
    match ty {
        PropertyType::Bool => lowering.lower_as(expr, &Type::BOOL),
        PropertyType::Time => lowering.lower_as(expr, &Type::TIME),
        PropertyType::Colour => lowering.lower_as(expr, &Scalar::Dword.into()),
        PropertyType::Points => {
            let point = lreal.array(Bounds::from_zero(2));
            let points = lowering.lower(expr, Some(&point.clone().array(Bounds::from_zero(1))))?;
            let count = points.ty.element().map_or(2, |(bounds, _)| bounds.count);
            lowering.widen(points, &point.array(Bounds::from_zero(count)), expr.span)
        }
        PropertyType::Number => match lowering.lower(expr, Some(&lreal))? {
            number if number.ty.as_scalar().is_some_and(|ty| ty.is_integer() || ty.is_real()) => {
                Ok(Signal::new(lreal, [lowering.builder.convert(number.wire(), Repr::F64)]))
            }
            other => fail(Code::TypeMismatch, expr.span, format!("expected a number, found {}", other.ty)),
        },
        PropertyType::Text => match lowering.lower(expr, None)? {
            text if matches!(text.ty.kind(), Kind::String(_)) => Ok(text),
            other => fail(Code::TypeMismatch, expr.span, format!("expected a text in quotes, found {}", other.ty)),
        },
        PropertyType::Choice(choices) => {
            let typed = lowering.scope.constant(expr, None).ok().and_then(|value| value.as_text());
            let Some(typed) = typed else {
                return fail(
                    Code::TypeMismatch,
                    expr.span,
                    format!("expected a text in quotes, such as \"{}\"", choices[0]),
                );
            };
            match choices.iter().find(|choice| choice.eq_ignore_ascii_case(&typed)) {
                Some(choice) => Ok(Signal::constant(&Value::string(choice))),
                None => {
                    Err(Diagnostic::error(Code::BadWidget, expr.span, format!("\"{typed}\" is not one of the choices"))
                        .suggest(&typed, choices)
                        .into())
                }
            }
        }
        PropertyType::Any
        | PropertyType::Action
        | PropertyType::Input
        | PropertyType::Signal
        | PropertyType::Pictures
        | PropertyType::Instance => lowering.lower(expr, None),
    }
}
