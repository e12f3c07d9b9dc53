//! The types that a statement can be given, and making and changing enumerations.

use super::edited_block::typed_name;
use super::patch::Patch;
use super::{EditedBlock, Field, Pin, Refusal};
use crate::fbd::Callee;
use crate::fbd::syntax::ast::{ConstantOrType, Ident, Statement, TypeBody, TypeExpr};
use crate::source::Span;
use crate::value::{Kind, Name, Scalar, Type};

/// An enumeration as it is declared.
pub struct WrittenEnumeration<'a> {
    pub name: &'a Ident,
    values: &'a [(Ident, Option<i32>)],
}

impl WrittenEnumeration<'_> {
    /// Such as `Off, Slow = 10, Fast`.
    pub fn values(&self) -> String {
        let value = |(name, number): &(Ident, Option<i32>)| match number {
            Some(number) => format!("{} = {number}", name.name.as_str()),
            None => name.name.as_str().to_owned(),
        };
        self.values.iter().map(value).collect::<Vec<_>>().join(", ")
    }
}

impl<'a> EditedBlock<'a> {
    /// The name of each type in sight, with its values if it is an enumeration. The commonest come first.
    pub fn type_names(self) -> Vec<(String, String)> {
        let common = [Scalar::Bool, Scalar::Int, Scalar::Real, Scalar::Time];
        let built_in = |scalar: Scalar| (scalar.name().to_owned(), String::new());
        let files = self.workspace.visible_definitions(self.block.span.file).map(|(_, it)| it);
        let declared = [&self.unit.locals].into_iter().chain(files).flat_map(|definitions| {
            let mut types: Vec<_> =
                definitions.types.iter().map(|(name, ty)| (name.to_string(), value_names(ty).join(", "))).collect();
            types.sort();
            types
        });
        let others = Scalar::all().filter(|scalar| !common.contains(scalar)).map(built_in);
        let text = ("STRING".to_owned(), String::new());
        common.map(built_in).into_iter().chain(declared).chain([text]).chain(others).collect()
    }

    /// The enumeration that a statement names as its type, if that is declared in the same file.
    pub fn enumeration_of(self, statement: &Statement) -> Option<WrittenEnumeration<'a>> {
        self.enumeration(&statement.ty.as_ref()?.name.name)
    }

    fn enumeration(self, wanted: &Name) -> Option<WrittenEnumeration<'a>> {
        let in_file = &self.workspace.tree(self.block.span.file).declarations;
        self.block.declarations.iter().chain(in_file).find_map(|declaration| match declaration {
            ConstantOrType::Type { name, body: TypeBody::Enum(values), .. } if name.name == *wanted => {
                Some(WrittenEnumeration { name, values })
            }
            _ => None,
        })
    }

    /// The constants to offer for a pin or a default that takes an enumeration, each as its name and as source.
    /// A generic pin, as of EQ, takes the type of the wire on another.
    pub fn enumeration_values(self, pin: &Pin) -> Vec<(String, String)> {
        let Some(statement) = self.block.statement(&pin.statement) else { return Vec::new() };
        let of_statement = |statement: &Statement| {
            let compiled = || Some(self.unit.members.get(&statement.name.name)?.signal.as_ref()?.ty.innermost());
            statement.ty.as_ref().and_then(|ty| self.declared_type(ty)).or_else(compiled)
        };
        let of_other_pin = || {
            let pins = self.pins(statement).filter(|pins| matches!(pins.callee, Callee::Primitive(_)))?;
            let sources = pins.inputs.iter().filter_map(|pin| self.block.statement(&pin.written?.as_read()?.root.name));
            sources.filter_map(of_statement).find(|ty| matches!(ty.kind(), Kind::Enum(_)))
        };
        let ty = match &pin.name {
            Some(_) => self.with_pin_type(pin, |ty| self.declared_type(ty)).flatten().or_else(of_other_pin),
            None => of_statement(statement),
        };
        ty.map(qualified_values).unwrap_or_default()
    }

    /// Whether a pin of a macro is declared as a STRING.
    pub(super) fn takes_text(self, pin: &Pin) -> bool {
        self.with_pin_type(pin, |ty| ty.name.name.is("STRING")) == Some(true)
    }

    fn with_pin_type<T>(self, pin: &Pin, look: impl FnOnce(&TypeExpr) -> T) -> Option<T> {
        let Callee::Macro(callee) = self.pins(self.block.statement(&pin.statement)?)?.callee else { return None };
        callee.block.statement(pin.name.as_ref()?)?.ty.as_ref().map(look)
    }

    fn declared_type(self, ty: &TypeExpr) -> Option<&'a Type> {
        let in_file = || self.workspace.named_type(ty.span.file, &ty.name).ok()?;
        self.unit.locals.types.get(&ty.name.name).or_else(in_file)
    }
}

/// Each value of an enumeration, as its name and as a literal such as `Mode#Auto`.
pub(super) fn qualified_values(ty: &Type) -> Vec<(String, String)> {
    let Kind::Enum(enumeration) = ty.kind() else { return Vec::new() };
    enumeration.variants.iter().map(|value| (value.as_str().to_owned(), format!("{ty}#{value}"))).collect()
}

fn value_names(ty: &Type) -> Vec<String> {
    qualified_values(ty).into_iter().map(|(name, _)| name).collect()
}

impl Patch<'_> {
    pub(super) fn add_enumeration(&mut self, name: &str, values: &str, statement: &Name) -> Result<(), Refusal> {
        let (edited, name) = (self.edited, typed_name(name)?);
        if edited.type_names().iter().any(|(taken, _)| *taken == name.to_string() || name.is(taken)) {
            return Err(Refusal::TypeNameTaken(name));
        }
        let first_block = edited.workspace.tree(edited.block.span.file).blocks[0].span;
        self.insert_before(first_block, &format!("type {name} = enum {{ {} }}", value_list(values)?));
        self.set(statement, Field::Type, &name.to_string())
    }

    pub(super) fn set_enumeration(&mut self, name: &Name, values: &str) -> Result<(), Refusal> {
        let declared = self.edited.enumeration(name).ok_or(Refusal::CannotBeWritten)?;
        let ((first, _), (last, _)) = declared.values.first().zip(declared.values.last()).ok_or(Refusal::NoValues)?;
        // The last value's number, if it has one, ends at the next comma, brace or line end.
        let rest = &self.file_text(last.span)[last.span.end as usize..];
        let number = rest.split([',', '}', '/', '\n']).next().unwrap_or_default().trim_end();
        self.replace(Span { end: last.span.end + number.len() as u32, ..first.span }, value_list(values)?);
        Ok(())
    }
}

/// Values as they were typed, with commas between them, as source.
fn value_list(typed: &str) -> Result<String, Refusal> {
    let value = |typed: &str| match typed.split_once('=') {
        Some((name, number)) if let Ok(number) = number.trim().parse::<i32>() => {
            Ok(format!("{} = {number}", typed_name(name)?))
        }
        _ => typed_name(typed).map(|name| name.to_string()),
    };
    let values = typed.split(',').filter(|it| !it.trim().is_empty()).map(value).collect::<Result<Vec<_>, _>>()?;
    if values.is_empty() { Err(Refusal::NoValues) } else { Ok(values.join(", ")) }
}
