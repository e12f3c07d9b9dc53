//! What each property of a widget takes, and what is written for it.

use super::{Signal, WidgetPath};
use crate::editing::EditedBlock;
use crate::editing::types::qualified_values;
use crate::editing::wires::with_time_prefix;
use crate::fbd::panel::unmet_need;
use crate::fbd::syntax::ast::{Argument, Element, Expr, ExprKind};
use crate::fbd::syntax::parse_expression;
use crate::model::Access;
use crate::model::panel::{COMMON, Property, PropertyType, WidgetKind, WidgetSpec};
use crate::value::{Kind, Name, Scalar, Type, Value, quote};

/// A property of a built-in widget, a parameter of a symbol, or a field of such a parameter.
#[derive(Clone, Debug)]
pub struct Slot {
    /// A field is named as in `of.tag`.
    pub name: String,
    pub(super) takes: Takes,
}

#[derive(Clone, Debug)]
pub(super) enum Takes {
    Property(WidgetKind, Property),
    Parameter(Type),
}

/// A slot of one widget, and what is written for it.
pub struct Setting<'a> {
    pub slot: Slot,
    pub value: Option<&'a Expr>,
    /// The source of `value`.
    pub source: &'a str,
    /// A field of a parameter is no argument of its own.
    pub(super) argument: Option<&'a Argument>,
}

impl Slot {
    pub(super) fn of_widget(spec: &WidgetSpec) -> Vec<Self> {
        spec.properties.iter().map(|property| Self::of_property(spec.kind, *property)).collect()
    }

    pub(super) fn of_property(kind: WidgetKind, property: Property) -> Self {
        Self { name: property.name().to_owned(), takes: Takes::Property(kind, property) }
    }

    pub(super) fn of_parameters(parameters: Vec<(Name, Type)>) -> Vec<Self> {
        parameters.into_iter().map(|(name, ty)| Self { name: name.to_string(), takes: Takes::Parameter(ty) }).collect()
    }

    pub(super) fn fields(&self) -> Vec<Self> {
        let Takes::Parameter(ty) = &self.takes else { return Vec::new() };
        let field = |it: crate::value::Field| Self {
            name: format!("{}.{}", self.name, it.name),
            takes: Takes::Parameter(it.ty),
        };
        ty.fields().into_iter().map(field).collect()
    }

    pub fn property(&self) -> Option<Property> {
        if let Takes::Property(_, property) = self.takes { Some(property) } else { None }
    }

    pub fn help(&self) -> String {
        match &self.takes {
            Takes::Property(_, property) => property.help().to_owned(),
            Takes::Parameter(ty) => format!("It takes {ty}."),
        }
    }

    /// What kind of value it takes, and so how that is best chosen.
    pub fn form(&self) -> PropertyType {
        match &self.takes {
            Takes::Property(_, property) => property.ty(),
            Takes::Parameter(ty) => match ty.kind() {
                Kind::Scalar(Scalar::Bool) => PropertyType::Bool,
                Kind::Scalar(Scalar::Time) => PropertyType::Time,
                Kind::Scalar(Scalar::Dword) => PropertyType::Colour,
                Kind::String(_) => PropertyType::Text,
                _ => PropertyType::Any,
            },
        }
    }

    /// The constants to choose from, each as its name and as source.
    pub fn choices(&self) -> Vec<(String, String)> {
        match (self.form(), &self.takes) {
            (PropertyType::Bool, _) => ["TRUE", "FALSE"].map(|it| (it.to_owned(), it.to_owned())).to_vec(),
            (PropertyType::Choice(choices), _) => choices.iter().map(|it| ((*it).to_owned(), quote(it))).collect(),
            (_, Takes::Parameter(ty)) => qualified_values(ty),
            _ => Vec::new(),
        }
    }

    /// Whether one element of the signal can be bound to it.
    pub fn fits(&self, signal: &Signal) -> bool {
        let Some(ty) = &signal.ty else { return self.form() == PropertyType::Instance };
        let (kind, property) = match &self.takes {
            Takes::Parameter(wanted) => return ty.widens_to(wanted),
            Takes::Property(kind, property) => (*kind, *property),
        };
        let (is_command, is_bool) = (signal.access == Access::Command, *ty == Type::BOOL);
        let is_input = matches!(signal.access, Access::Input | Access::Stored);
        let is_number = ty.as_scalar().is_some_and(|ty| ty.is_integer() || ty.is_real());
        let is_single = ty.depth() == 0;
        let is_of_its_form = match (property.ty(), kind) {
            (PropertyType::Action, _) => is_command || (is_input && is_bool && property == Property::Press),
            (PropertyType::Input, WidgetKind::Switch) => is_input && is_bool,
            (PropertyType::Input, WidgetKind::Entry) => is_input && is_single && !is_bool,
            (PropertyType::Input, _) => is_input && is_single,
            (PropertyType::Number, _) | (PropertyType::Any, WidgetKind::Digits) => is_number,
            (PropertyType::Any | PropertyType::Signal, _) => is_single,
            (PropertyType::Bool, _) => ty.widens_to(&Type::BOOL),
            (PropertyType::Time, _) => *ty == Type::TIME,
            (PropertyType::Colour, _) => ty.as_scalar() == Some(Scalar::Dword),
            (PropertyType::Text, _) => matches!(ty.kind(), Kind::String(_)),
            (PropertyType::Points | PropertyType::Pictures | PropertyType::Choice(_) | PropertyType::Instance, _) => {
                false
            }
        };
        is_of_its_form && unmet_need(kind, property, ty).is_none()
    }
}

impl Setting<'_> {
    fn literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.value?.kind { Some(value) } else { None }
    }

    /// Whether its field holds plain words, and not source.
    fn is_words(&self) -> bool {
        let takes_words = matches!(self.slot.form(), PropertyType::Text | PropertyType::Choice(_));
        self.value.map_or(takes_words, |_| self.literal().and_then(Value::as_text).is_some())
    }

    /// What its field shows. A text has no quotes there.
    pub fn shown(&self) -> String {
        self.literal().and_then(Value::as_text).unwrap_or_else(|| self.source.to_owned())
    }

    /// The source for what has been typed into its field.
    pub fn source_of(&self, typed: &str) -> String {
        let is_quoted = parse_expression(typed).is_ok_and(|expr| expr.as_quoted_names().is_some());
        match typed {
            "" if self.slot.property() == Some(Property::Label) => quote(""),
            _ if self.is_words() && !is_quoted && !typed.is_empty() => quote(typed),
            _ => with_time_prefix(typed.trim()),
        }
    }

    /// Red, green, blue and alpha, if a colour is written as a literal.
    pub fn colour(&self) -> Option<[u8; 4]> {
        let literal = self.literal().filter(|value| value.ty.as_scalar() == Some(Scalar::Dword))?;
        Some((literal.leaves[0] as u32).to_be_bytes())
    }

    /// The corners, if they are written as plain numbers.
    pub fn points(&self) -> Option<Vec<[f32; 2]>> {
        let inside = self.source.strip_prefix('[').filter(|_| self.slot.form() == PropertyType::Points)?;
        let numbers = inside.split([',', '[', ']']).map(str::trim).filter(|number| !number.is_empty());
        let numbers: Vec<f32> = numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?;
        Some(numbers.as_chunks().0.to_vec())
    }
}

impl<'a> EditedBlock<'a> {
    /// A widget's own slots, in the order in which arguments with no name fill them, and then those that all have.
    pub fn settings(self, element: &'a Element) -> Vec<Setting<'a>> {
        let (kind, own) = match self.spec_of(element) {
            Some(spec) => (spec.kind, Slot::of_widget(spec)),
            None => {
                let symbol = self.symbol_of(element).and_then(|name| self.symbol(&name));
                (
                    WidgetKind::Symbol,
                    symbol.map(|it| Slot::of_parameters(self.workspace.parameters_of(it))).unwrap_or_default(),
                )
            }
        };
        let common = COMMON.iter().filter(|property| !own.iter().any(|own| own.name == property.name()));
        let common: Vec<_> = common.map(|property| Slot::of_property(kind, *property)).collect();
        let mut unnamed = element.arguments.iter().filter(|argument| argument.name.is_none());
        let mut settings = Vec::new();
        for slot in own.into_iter().chain(common) {
            let argument = unnamed.next().or(named(&element.arguments, &slot.name));
            let written_fields = match argument.map(|argument| &argument.value.kind) {
                Some(ExprKind::Struct(fields)) => Some(&fields[..]),
                Some(_) => None,
                None => Some(&[][..]),
            };
            let fields = slot.fields();
            settings.push(Setting { argument, ..self.setting(slot, argument) });
            for field in fields.into_iter().filter(|_| written_fields.is_some()) {
                let written = field.name.split_once('.').and_then(|(_, name)| named(written_fields?, name));
                settings.push(self.setting(field, written));
            }
        }
        settings
    }

    fn setting(self, slot: Slot, written: Option<&'a Argument>) -> Setting<'a> {
        let value = written.map(|argument| &argument.value);
        Setting { slot, value, source: value.map_or("", |value| self.text(value.span)), argument: None }
    }

    pub fn setting_of(self, path: &WidgetPath, property: Property) -> Option<Setting<'a>> {
        self.settings(self.element(path)?).into_iter().find(|setting| setting.slot.property() == Some(property))
    }
}

fn named<'a>(arguments: &'a [Argument], wanted: &str) -> Option<&'a Argument> {
    let wanted = Name::new(wanted.trim_matches('`'));
    arguments.iter().find(|argument| argument.name.as_ref().is_some_and(|name| name.name == wanted))
}
