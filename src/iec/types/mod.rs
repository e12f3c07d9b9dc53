//! Data types and initial values. A variable's initial value is carried as the default of its [`Type`].

mod constants;

use std::sync::Arc;

use super::problem::{Checked, Problem};
use super::project::{Initial, Project, TypeRef, Variable};
use super::st::{self, fit};
use crate::limits;
use crate::source::Code;
use crate::value::{Bits, Bounds, Enumeration, Field, Kind, Name, NameMap, Number, Scalar, Type, Value};

const DEFAULT_STRING_LENGTH: u32 = 80;
/// Types of the standard that have no counterpart here.
const UNSUPPORTED: [&str; 10] =
    ["WSTRING", "WCHAR", "POINTER", "ANY", "ANY_NUM", "ANY_INT", "ANY_REAL", "ANY_BIT", "ANY_STRING", "ANY_DATE"];

/// Those that are as wide as the processor are as on one of 64 bits.
const OF_CODESYS: [(&str, Scalar); 4] =
    [("BIT", Scalar::Bool), ("__XINT", Scalar::Lint), ("__UXINT", Scalar::Ulint), ("__XWORD", Scalar::Lword)];

/// The variables of the POU in which a constant is named.
pub type Locals<'a> = NameMap<&'a Variable>;

pub struct Types<'a> {
    project: &'a Project,
    /// By plain and by qualified name.
    pub globals: NameMap<&'a Variable>,
    /// The named types so far, and those that were given a name.
    pub resolved: NameMap<Type>,
    /// Each enumeration or structure with no name, by where it is declared.
    anonymous: rustc_hash::FxHashMap<crate::source::Span, Type>,
    /// The numbers so far of the enumeration that is being worked out, on which a later one may build.
    earlier_values: NameMap<i64>,
    depth: usize,
    steps: usize,
}

impl<'a> Types<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut globals = NameMap::default();
        for global in project.globals.iter().rev() {
            globals.extend([(global.name.clone(), global), (global.qualified_name(), global)]);
        }
        let (resolved, anonymous, earlier_values) = Default::default();
        Self { project, globals, resolved, anonymous, earlier_values, depth: 0, steps: 0 }
    }

    pub fn of(&mut self, variable: &Variable, locals: &Locals) -> Checked<Type> {
        self.declared(variable, None, locals).map_err(|problem| problem.at(variable.span))
    }

    /// `name` is for an enumeration or a structure that the declaration defines.
    fn declared(&mut self, variable: &Variable, name: Option<&Name>, locals: &Locals) -> Checked<Type> {
        // Constants that are made of one another could otherwise take for ever without being deep.
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth >= limits::DEPTH || self.steps > limits::REPEATED_ITEMS {
            return Err(declaration(format!(
                "`{}` is defined by itself, or nested too deeply",
                variable.name.as_str()
            )));
        }
        self.depth += 1;
        let outer = std::mem::take(&mut self.earlier_values);
        let ty = self.resolve(&variable.ty, variable, name, locals).and_then(|ty| match &variable.initial {
            Some(initial) => self.initialised(ty, initial, locals),
            None => Ok(ty),
        });
        (self.depth, self.earlier_values) = (self.depth - 1, outer);
        ty
    }

    pub fn initialised(&mut self, ty: Type, initial: &Initial, locals: &Locals) -> Checked<Type> {
        let leaves = self.leaves(initial, &ty, locals)?;
        Ok(ty.with_default(&leaves))
    }

    fn resolve(&mut self, ty: &TypeRef, owner: &Variable, name: Option<&Name>, locals: &Locals) -> Checked<Type> {
        let ty = match (ty, name) {
            (TypeRef::Faulty(problem), _) => return Err(problem.clone()),
            (TypeRef::Named(name), _) => self.named(name)?,
            (TypeRef::String(length), _) => {
                let length = length.as_ref().map(|length| self.integer(length, locals)).transpose()?;
                Kind::String(length.map_or(DEFAULT_STRING_LENGTH, |length| length.max(1).unsigned_abs())).into()
            }
            (TypeRef::Array(ranges, element), _) => {
                let element = self.resolve(element, owner, None, locals)?;
                let bounds: Vec<_> = ranges.iter().map(|range| self.bounds(range, locals)).collect::<Checked<_>>()?;
                if bounds.len() + element.depth() > limits::DEPTH {
                    return Err(declaration(format!("an array has more than {} dimensions", limits::DEPTH)));
                }
                element.nested(&bounds)
            }
            (TypeRef::Subrange([lower, _], base), _) => {
                let base = self.resolve(base, owner, None, locals)?;
                self.initialised(base, &Initial::Simple(lower.clone()), locals)?
            }
            (TypeRef::Enum(values), Some(name)) => self.enumeration(name, values, locals)?,
            (TypeRef::Struct(fields), Some(name)) => self.structure(name, fields, locals)?,
            (_, None) if let Some(known) = self.anonymous.get(&owner.span) => known.clone(),
            (_, None) => {
                let stem = format!("{}_type", owner.name.as_str());
                let mut names = [stem.clone()].into_iter().chain((1_usize..).map(|n| format!("{stem}_{n}")));
                let is_free = |name: &Name| !self.resolved.contains_key(name) && !self.project.types.contains_key(name);
                let name = names.by_ref().map(|name| Name::new(&name)).find(is_free).unwrap_or(owner.name.clone());
                let ty = self.resolve(ty, owner, Some(&name), locals)?;
                self.resolved.insert(name, ty.clone());
                self.anonymous.entry(owner.span).or_insert(ty).clone()
            }
        };
        if ty.leaf_count() > limits::ELEMENTS {
            return Err(Problem::too_large(format!(
                "it has more than {} values, which is the limit",
                limits::ELEMENTS
            )));
        }
        Ok(ty)
    }

    pub fn named(&mut self, name: &Name) -> Checked<Type> {
        if let Some(scalar) = Scalar::named(name.as_str()).filter(|_| !self.project.types.contains_key(name)) {
            return Ok(scalar.into());
        }
        match (self.resolved.get(name), self.project.types.get(name)) {
            (Some(known), _) => Ok(known.clone()),
            (_, Some(definition)) => {
                let ty = self.declared(definition, Some(&definition.name), &Locals::default());
                let ty = ty.map_err(|problem| problem.at(definition.span))?;
                Ok(self.resolved.entry(definition.name.clone()).or_insert(ty).clone())
            }
            _ if let Some((_, scalar)) = OF_CODESYS.iter().find(|(own, _)| name.is(own)) => Ok((*scalar).into()),
            _ if name.is("STRING") => Ok(Kind::String(DEFAULT_STRING_LENGTH).into()),
            _ if name.is("") => Err(declaration("it has no type".to_owned())),
            _ if UNSUPPORTED.iter().any(|it| name.is(it)) => Err(Problem::unsupported(format_args!("the type {name}"))),
            _ if self.project.pous.iter().any(|pou| pou.name == *name) => Err(Problem::unsupported(format_args!(
                "an instance of `{}` inside a structure, or as a value",
                name.as_str()
            ))),
            _ => {
                let message = format!("the type `{}` is neither built in nor a data type of this file", name.as_str());
                let known =
                    self.project.types.keys().map(Name::as_str).chain(Scalar::all().map(|scalar| scalar.name()));
                Err(Problem::new(Code::UnknownName, message).suggest(name.as_str(), known))
            }
        }
    }

    fn enumeration(&mut self, name: &Name, values: &[(Name, Option<String>)], locals: &Locals) -> Checked<Type> {
        check_names(name, values.iter().map(|(name, _)| name))?;
        let mut last = -1;
        let numbered = |(value, stated): &(Name, Option<String>)| {
            last = stated.as_ref().map_or(Ok(last + 1), |stated| self.integer(stated, locals).map(i64::from))?;
            self.earlier_values.insert(value.clone(), last);
            Ok((value.clone(), Some(last)))
        };
        let numbered: Checked<Vec<_>> = values.iter().map(numbered).collect();
        self.earlier_values.clear();
        let enumeration = Enumeration::new(name.clone(), numbered?);
        let zero = enumeration.numbers.iter().position(|number| *number == 0);
        let first = zero.filter(|_| self.project.dialect.rules().enumerations_start_at_zero).unwrap_or(0);
        Ok(Type::from(Kind::Enum(Arc::new(enumeration))).with_default(&[first as Bits]))
    }

    fn structure(&mut self, name: &Name, members: &[Variable], locals: &Locals) -> Checked<Type> {
        check_names(name, members.iter().map(|member| &member.name))?;
        let fields = members.iter().map(|member| Ok(Field { name: member.name.clone(), ty: self.of(member, locals)? }));
        Ok(Kind::Struct(name.clone(), fields.collect::<Checked<_>>()?).into())
    }

    pub fn bounds(&mut self, [first, last]: &[String; 2], locals: &Locals) -> Checked<Bounds> {
        let (first, last) = (i64::from(self.integer(first, locals)?), i64::from(self.integer(last, locals)?));
        let count =
            usize::try_from(last - first).map_err(|_| declaration(format!("the array [{first}..{last}] is empty")))?;
        Ok(Bounds { first, count: count + 1 })
    }

    fn integer(&mut self, text: &str, locals: &Locals) -> Checked<i32> {
        Ok(self.leaves(&Initial::Simple(text.to_owned()), &Scalar::Dint.into(), locals)?[0] as i32)
    }

    fn leaves(&mut self, initial: &Initial, ty: &Type, locals: &Locals) -> Checked<Vec<Bits>> {
        let mut leaves = ty.default_leaves();
        match initial {
            // Older tools write a list without its brackets.
            Initial::Simple(text) if ty.element().is_some() && text.contains(',') && !text.starts_with('[') => {
                return self.leaves(&st::initial(&format!("[{text}]")), ty, locals);
            }
            Initial::Simple(text) => {
                let value = self.constant(&st::expression(text, self.project.dialect.rules())?, ty, locals);
                let misfit = || Problem::new(Code::TypeMismatch, format!("`{text}` is not a constant of type {ty}"));
                leaves = value.ok_or_else(misfit)?.leaves;
            }
            Initial::Array(runs) => {
                let mut at = 0;
                for (count, value) in runs {
                    let is_nested = matches!(value, Some(Initial::Array(_)));
                    let element = ty.element().map(|(_, inner)| if is_nested { inner } else { inner.innermost() });
                    let element = element.ok_or_else(|| declaration(format!("a {ty} has a list of initial values")))?;
                    let value = value.as_ref().map(|value| self.leaves(value, element, locals)).transpose()?;
                    for chunk in leaves[at..].chunks_exact_mut(element.leaf_count()).take(*count) {
                        if let Some(value) = &value {
                            chunk.copy_from_slice(value);
                        }
                        at += chunk.len();
                    }
                }
            }
            Initial::Struct(members) => {
                for (name, value) in members {
                    let part = field(ty, name)?;
                    let so_far = part.ty.clone().with_default(&leaves[part.leaves()]);
                    leaves[part.leaves()].copy_from_slice(&self.leaves(value, &so_far, locals)?);
                }
            }
        }
        Ok(leaves)
    }

    /// A value of one of the project's enumerations, of the named one if there is a name.
    pub fn enumerated(&mut self, ty: Option<&Name>, name: &Name) -> Option<Value> {
        if let Some(ty) = ty {
            return variant(&self.named(ty).ok()?, name);
        }
        let holds_it =
            |it: &&Variable| matches!(&it.ty, TypeRef::Enum(values) if values.iter().any(|it| it.0 == *name));
        let mut holders = self.project.types.values().filter(holds_it);
        match (holders.next(), holders.next()) {
            (Some(only), None) => self.enumerated(Some(&only.name), name),
            _ => None,
        }
    }
}

/// A number as a value of a scalar type, or as the value of an enumeration that has it.
pub fn number_as(number: Number, ty: &Type) -> Option<Value> {
    let Kind::Enum(enumeration) = ty.kind() else { return fit(number, ty.as_scalar()?) };
    let position = enumeration.numbers.iter().position(|each| Number::Integer((*each).into()) == number)?;
    Some(Value { ty: ty.clone(), leaves: vec![position as Bits] })
}

pub fn variant(ty: &Type, name: &Name) -> Option<Value> {
    let Kind::Enum(enumeration) = ty.kind() else { return None };
    let position = enumeration.variants.iter().position(|variant| variant == name)?;
    Some(Value { ty: ty.clone(), leaves: vec![position as Bits] })
}

pub fn field(ty: &Type, name: &Name) -> Checked<crate::value::Part> {
    ty.field(name).ok_or_else(|| {
        Problem::new(Code::UnknownName, format!("{ty} has no field `{}`", name.as_str()))
            .suggest(name.as_str(), ty.fields().iter().map(|field| field.name.as_str()))
    })
}

fn check_names<'a>(of: &Name, mut names: impl ExactSizeIterator<Item = &'a Name>) -> Checked<()> {
    if !(1..=limits::NAMES).contains(&names.len()) {
        return Err(declaration(format!("`{}` needs from 1 to {} names", of.as_str(), limits::NAMES)));
    }
    let mut seen = NameMap::default();
    let repeated = names.find(|name| seen.insert((*name).clone(), ()).is_some());
    repeated.map_or(Ok(()), |name| Err(declaration(format!("`{}` has `{}` twice", of.as_str(), name.as_str()))))
}

fn declaration(message: String) -> Problem {
    Problem::new(Code::BadDeclaration, message)
}
