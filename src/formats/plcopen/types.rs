//! Data types and initial values. A variable's initial value is carried as the default of its [`Type`].

use std::sync::Arc;

use super::Outcome;
use super::expression::{self, Expression, Path, Step, fit};
use super::model::{Initial, Project, Section, TypeRef, Variable};
use super::term::{Names, comment};
use crate::limits;
use crate::value::{Bits, Bounds, Enumeration, Field, Kind, Name, NameMap, Number, Scalar, Type, Value};

const DEFAULT_STRING_LENGTH: u32 = 80;

#[derive(Clone, Debug)]
pub struct Declared {
    pub ty: Type,
    pub written: String,
    /// Whether the type as it is written does not give the initial value, for the whole and for each part.
    has_own_initial: bool,
}

/// The variables of the POU in which a constant is named.
pub type Locals<'a> = NameMap<&'a Variable>;

pub struct Types<'a> {
    project: &'a Project,
    /// By plain and by qualified name.
    pub globals: NameMap<&'a Variable>,
    resolved: NameMap<Declared>,
    names: Names,
    depth: usize,
    steps: usize,
    /// The declarations so far, each below those that it needs.
    pub text: String,
}

impl Declared {
    pub fn initial(&self) -> Option<Value> {
        self.has_own_initial.then(|| Value::default_of(&self.ty))
    }

    /// ` = value`, if that needs saying.
    pub fn initialiser(&self) -> String {
        self.initial().map(|value| format!(" = {value}")).unwrap_or_default()
    }

    pub fn plain(ty: Type) -> Self {
        Self { written: ty.to_string(), ty, has_own_initial: false }
    }
}

impl<'a> Types<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (mut globals, mut names) = (NameMap::default(), Names::default());
        for global in project.globals.iter().rev() {
            globals.extend([(global.name.clone(), global), (global.qualified_name(), global)]);
        }
        project.types.keys().for_each(|name| _ = names.reserve(name));
        Self { project, globals, resolved: NameMap::default(), names, depth: 0, steps: 0, text: String::new() }
    }

    pub fn of(&mut self, variable: &Variable, locals: &Locals) -> Outcome<Declared> {
        self.nested(|types| {
            let mut declared = types.resolve(&variable.ty, &variable.name, locals)?;
            if let Some(initial) = &variable.initial {
                let leaves = types.leaves(initial, &declared.ty, locals)?;
                declared.has_own_initial |= leaves != declared.ty.default_leaves();
                declared.ty = declared.ty.with_default(&leaves);
            }
            Ok(declared)
        })
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        // Constants that are made of one another could otherwise take for ever without being deep.
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth >= limits::DEPTH || self.steps > limits::REPEATED_ITEMS {
            return Err("a type or a constant that is defined by itself, or nested too deeply".into());
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    /// A structure or an enumeration that has no name takes one after its `owner`.
    fn resolve(&mut self, ty: &TypeRef, owner: &Name, locals: &Locals) -> Outcome<Declared> {
        let declared = match ty {
            TypeRef::Named(name) => self.named(name)?,
            TypeRef::String(length) => {
                let length = length.as_ref().map(|length| self.integer(length, locals)).transpose()?;
                let length = length.map_or(DEFAULT_STRING_LENGTH, |length| length.max(1).unsigned_abs());
                Declared::plain(Kind::String(length).into())
            }
            TypeRef::Array(ranges, element) => {
                let element = self.resolve(element, owner, locals)?;
                let bounds: Vec<_> = ranges.iter().map(|range| self.bounds(range, locals)).collect::<Outcome<_>>()?;
                if bounds.len() + element.ty.depth() > limits::DEPTH {
                    return Err(format!("an array of more than {} dimensions", limits::DEPTH));
                }
                // A string's length stays next to its name, and an inner array's bounds go last.
                let is_array = element.ty.element().is_some() && element.written.ends_with(']');
                let stem = if is_array { element.ty.innermost().to_string() } else { element.written };
                let ty = element.ty.nested(&bounds);
                let written = match is_array {
                    true => ty.to_string(),
                    false => bounds.iter().fold(stem, |written, bounds| format!("{written}{bounds}")),
                };
                Declared { ty, written, has_own_initial: element.has_own_initial }
            }
            TypeRef::Enum(_) | TypeRef::Struct(_) => {
                let name = self.names.claim(&format!("{}_type", owner.as_str()));
                self.define(&Variable::new(name, Section::Local, ty.clone()), locals)?
            }
        };
        within_limit(declared)
    }

    pub fn named(&mut self, name: &Name) -> Outcome<Declared> {
        if let Some(scalar) = Scalar::named(if name.is("LTIME") { "TIME" } else { name.as_str() }) {
            return Ok(Declared::plain(scalar.into()));
        }
        match (self.resolved.get(name), self.project.types.get(name)) {
            (Some(known), _) => Ok(known.clone()),
            (_, Some(definition)) => self.nested(|types| types.define(definition, &Locals::default())),
            _ if name.is("STRING") => Ok(Declared::plain(Kind::String(DEFAULT_STRING_LENGTH).into())),
            _ => Err(format!("the type `{}`, which is neither built in nor a data type of this file", name.as_str())),
        }
    }

    fn define(&mut self, definition: &Variable, locals: &Locals) -> Outcome<Declared> {
        let name = definition.name.clone();
        let mut declared = within_limit(match &definition.ty {
            TypeRef::Enum(variants) if variants.is_empty() => return Err(format!("the empty enumeration `{name}`")),
            TypeRef::Struct(fields) if fields.is_empty() => return Err(format!("the empty structure `{name}`")),
            TypeRef::Enum(variants) => {
                let listed: Vec<_> = variants.iter().map(Name::to_string).collect();
                let ty =
                    Kind::Enum(Arc::new(Enumeration::new(name.clone(), variants.iter().map(|it| (it.clone(), None)))))
                        .into();
                Declared { written: format!("enum {{ {} }}", listed.join(", ")), ..Declared::plain(ty) }
            }
            TypeRef::Struct(fields) => self.structure(&name, fields, locals)?,
            other => self.resolve(other, &name, locals)?,
        })?;
        let mut default = String::new();
        if let Some(initial) = &definition.initial {
            declared.ty = declared.ty.clone().with_default(&self.leaves(initial, &declared.ty, locals)?);
            default = format!(" default {}", Value::default_of(&declared.ty));
            declared.has_own_initial = true;
        }
        self.text += &format!("{}type {name} = {}{default}\n", comment("//", &definition.doc), declared.written);
        declared.written = name.to_string();
        self.resolved.insert(name, declared.clone());
        Ok(declared)
    }

    fn structure(&mut self, name: &Name, members: &[Variable], locals: &Locals) -> Outcome<Declared> {
        let (mut fields, mut written, mut has_own_initial) = (Vec::new(), "struct {\n".to_owned(), false);
        for member in members {
            let declared = self.of(member, locals)?;
            let doc = comment("    //", &member.doc);
            written += &format!("{doc}    {}: {}{},\n", member.name, declared.written, declared.initialiser());
            has_own_initial |= declared.has_own_initial && declared.ty.depth() > 0;
            fields.push(Field { name: member.name.clone(), ty: declared.ty });
        }
        Ok(Declared { ty: Kind::Struct(name.clone(), fields.into()).into(), written: written + "}", has_own_initial })
    }

    fn bounds(&mut self, [first, last]: &[String; 2], locals: &Locals) -> Outcome<Bounds> {
        let (first, last) = (i64::from(self.integer(first, locals)?), i64::from(self.integer(last, locals)?));
        let count = usize::try_from(last - first).map_err(|_| format!("the empty array [{first}..{last}]"))?;
        Ok(Bounds { first, count: count + 1 })
    }

    fn integer(&mut self, text: &str, locals: &Locals) -> Outcome<i32> {
        Ok(self.leaves(&Initial::Simple(text.to_owned()), &Scalar::Dint.into(), locals)?[0] as i32)
    }

    pub fn leaves(&mut self, initial: &Initial, ty: &Type, locals: &Locals) -> Outcome<Vec<Bits>> {
        let mut leaves = ty.default_leaves();
        match initial {
            Initial::Simple(text) => {
                let value = self.constant(&expression::parse(text)?, ty, locals);
                leaves = value.ok_or_else(|| format!("the value {text:?}, which is not a constant {ty}"))?.leaves;
            }
            Initial::Array(runs) => {
                let mut at = 0;
                for (count, value) in runs {
                    let is_nested = matches!(value, Some(Initial::Array(_)));
                    let element = ty.element().map(|(_, inner)| if is_nested { inner } else { inner.innermost() });
                    let element = element.ok_or_else(|| format!("a list of initial values for a {ty}"))?;
                    let value = value.as_ref().map(|value| self.leaves(value, element, locals)).transpose()?;
                    for chunk in leaves[at..].chunks_exact_mut(element.leaf_count()).take(*count) {
                        value.iter().for_each(|value| chunk.copy_from_slice(value));
                        at += chunk.len();
                    }
                }
            }
            Initial::Struct(members) => {
                for (name, value) in members {
                    let part = ty.field(name).ok_or_else(|| format!("a value for `{name}`, which {ty} lacks"))?;
                    leaves[part.leaves()].copy_from_slice(&self.leaves(value, &part.ty, locals)?);
                }
            }
        }
        Ok(leaves)
    }

    fn constant(&mut self, expression: &Expression, ty: &Type, locals: &Locals) -> Option<Value> {
        let value = match expression {
            Expression::Number(number) => return fit(*number, ty.as_scalar()?),
            Expression::Literal(value) => value.clone(),
            Expression::Variant(_, name) => variant(ty, name)?,
            Expression::Path(Path { root, steps }) => {
                let name =
                    if let [Step::Field(name)] = &steps[..] { name } else { steps.is_empty().then_some(root)? };
                variant(ty, name).or_else(|| self.named_constant(name, locals))?
            }
            Expression::Operation(operator, operands) => {
                let mut operand = |position: usize| {
                    Some(i128::from(
                        self.constant(operands.get(position)?, &Scalar::Lint.into(), locals)?.leaves[0] as i64,
                    ))
                };
                let result = match *operator {
                    "NEG" => -operand(0)?,
                    "ADD" => operand(0)? + operand(1)?,
                    "SUB" => operand(0)? - operand(1)?,
                    "MUL" => operand(0)? * operand(1)?,
                    _ => return None,
                };
                return fit(Number::Integer(result), ty.as_scalar()?);
            }
            Expression::Call(..) => return None,
        };
        match (value.ty.as_scalar(), ty.kind()) {
            _ if value.ty == *ty => Some(value),
            (Some(from), Kind::Scalar(to)) if from != Scalar::Time => fit(from.repr().number(value.leaves[0]), *to),
            (_, Kind::String(capacity)) => Some(Value::string_cut_to(&value.as_text()?, *capacity)),
            _ => None,
        }
    }

    fn named_constant(&mut self, name: &Name, locals: &Locals) -> Option<Value> {
        let local = locals.get(name).filter(|local| local.initial.is_some());
        let constant = *local.or(self.globals.get(name)).filter(|variable| variable.is_constant)?;
        Some(Value::default_of(&self.of(constant, locals).ok()?.ty))
    }

    /// A value of one of the project's enumerations, of the named one if there is a name.
    pub fn enumerated(&mut self, ty: Option<&Name>, name: &Name) -> Option<Value> {
        if let Some(ty) = ty {
            return variant(&self.named(ty).ok()?.ty, name);
        }
        let holds_it = |it: &&Variable| matches!(&it.ty, TypeRef::Enum(variants) if variants.contains(name));
        let mut holders = self.project.types.values().filter(holds_it);
        match (holders.next(), holders.next()) {
            (Some(only), None) => self.enumerated(Some(&only.name), name),
            _ => None,
        }
    }
}

pub fn variant(ty: &Type, name: &Name) -> Option<Value> {
    let Kind::Enum(enumeration) = ty.kind() else { return None };
    let position = enumeration.variants.iter().position(|variant| variant == name)?;
    Some(Value { ty: ty.clone(), leaves: vec![position as Bits] })
}

fn within_limit(declared: Declared) -> Outcome<Declared> {
    if declared.ty.leaf_count() > limits::ELEMENTS {
        return Err(format!("a type with more than {} values in it", limits::ELEMENTS));
    }
    Ok(declared)
}
