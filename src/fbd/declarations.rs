//! Constants, types and the extents of arrays: all that is worked out at compile time.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scope::Scope;
use super::syntax::ast::{ConstantOrType, Extent, Ident, Repeat, TypeBody, TypeExpr, TypedName};
use crate::circuit::Signal;
use crate::limits;
use crate::model::{Constant, Definitions, too_many_elements, within_limits};
use crate::source::{Code, CompileResult, Diagnostic, Diagnostics, Span, declared_twice, fail, fail_with_hint};
use crate::value::{Bounds, Enumeration, Field, Kind, Name, Scalar, Type};

/// The capacity of a `STRING` that states none.
const DEFAULT_STRING_BYTES: u32 = 80;

impl Definitions {
    /// Stops at the first error, since those below may depend on it.
    pub fn declare(
        &mut self,
        outer: Scope,
        declarations: &[ConstantOrType],
        diagnostics: &mut Diagnostics,
    ) -> Option<()> {
        declarations.iter().try_for_each(|declaration| diagnostics.note(self.declare_one(outer, declaration)))
    }

    fn declare_one(&mut self, outer: Scope, declaration: &ConstantOrType) -> CompileResult<()> {
        let scope = Scope { locals: self, ..outer };
        let (name, is_repeated) = match declaration {
            ConstantOrType::Constant { name, ty, value } => {
                let ty = ty.as_ref().map(|ty| scope.resolve_type(ty)).transpose()?;
                let constant = match scope.untyped(value)? {
                    Some(number) if ty.is_none() => Constant::Untyped(number),
                    _ => Constant::Typed(Signal::constant(&scope.constant(value, ty.as_ref())?)),
                };
                (name, self.constants.insert(name.name.clone(), constant).is_some())
            }
            ConstantOrType::Type { name, body, default } => {
                let mut ty = scope.declared_type(name, body)?;
                if let Some(default) = default {
                    let leaves = scope.constant(default, Some(&ty))?.leaves;
                    ty = ty.with_default(&leaves);
                }
                (name, self.types.insert(name.name.clone(), ty).is_some())
            }
        };
        if is_repeated { Err(declared_twice(name.span, &name.name).into()) } else { Ok(()) }
    }
}

impl Scope<'_> {
    fn declared_type(&self, name: &Ident, body: &TypeBody) -> CompileResult<Type> {
        let kind = match body {
            TypeBody::Alias(ty) => return self.resolve_type(ty),
            TypeBody::Enum(variants) => {
                check_names(name, variants.iter().map(|(variant, _)| variant))?;
                let values = variants.iter().map(|(variant, number)| (variant.name.clone(), number.map(i64::from)));
                Kind::Enum(Arc::new(Enumeration::new(name.name.clone(), values)))
            }
            TypeBody::Struct(fields) => {
                check_names(name, fields.iter().map(|field| &field.name))?;
                let fields =
                    fields.iter().map(|field| Ok(Field { name: field.name.name.clone(), ty: self.typed(field)? }));
                Kind::Struct(name.name.clone(), fields.collect::<CompileResult<_>>()?)
            }
        };
        within_limits(kind.into(), name.span)
    }

    /// The type of `name: TYPE = default`, with that default.
    pub fn typed(&self, declared: &TypedName) -> CompileResult<Type> {
        let ty = self.resolve_type(&declared.ty)?;
        let Some(default) = &declared.default else { return Ok(ty) };
        let leaves = self.constant(default, Some(&ty))?.leaves;
        Ok(ty.with_default(&leaves))
    }

    pub fn resolve_type(&self, written: &TypeExpr) -> CompileResult<Type> {
        let dimensions =
            written.dimensions.iter().map(|extent| self.bounds(extent)).collect::<CompileResult<Vec<_>>>()?;
        let ty = match dimensions.split_first() {
            Some((capacity, rest)) if written.name.name.is("string") => {
                Type::from(Kind::String(capacity.count as u32)).nested(rest)
            }
            _ => self.named_type(&written.name)?.nested(&dimensions),
        };
        within_limits(ty, written.span)
    }

    pub fn named_type(&self, ident: &Ident) -> CompileResult<Type> {
        let declared = match self.locals.types.get(&ident.name) {
            None => self.workspace.named_type(self.file, ident)?,
            local => local,
        };
        let built_in = || match ident.name.is("string") {
            true => Some(Kind::String(DEFAULT_STRING_BYTES).into()),
            false => Scalar::named(ident.name.as_str()).map(Type::of),
        };
        declared.cloned().or_else(built_in).ok_or_else(|| {
            let declared = self.all_definitions().flat_map(|definitions| definitions.types.keys()).map(Name::as_str);
            Diagnostic::error(Code::UnknownName, ident.span, format!("there is no type called `{}`", ident.name))
                .hint("the usual types are BOOL, INT, DINT, REAL, TIME and STRING; declare your own above their first use")
                .suggest(
                    ident.name.as_str(),
                    declared.chain(Scalar::all().map(|scalar| scalar.name())).chain(["STRING"]),
                )
                .into()
        })
    }

    fn bounds(&self, extent: &Extent) -> CompileResult<Bounds> {
        let (first, count, span) = match extent {
            Extent::Count(count) => (0, self.integer(count)?, count.span),
            Extent::Range(from, to) => {
                let first = self.integer(from)?;
                (first, self.integer(to)?.saturating_sub(first).saturating_add(1), from.span.to(to.span))
            }
        };
        match (i32::try_from(first), usize::try_from(count)) {
            (Ok(first), Ok(count @ 1..=limits::ELEMENTS)) => Ok(Bounds { first: first.into(), count }),
            _ if count < 1 => fail_with_hint(
                Code::BadDeclaration,
                span,
                "this has no elements",
                "a range includes both its ends: `1..3`",
            ),
            (Ok(_), _) => Err(too_many_elements(span)),
            (Err(_), _) => fail(Code::BadDeclaration, span, "an index has to fit a DINT"),
        }
    }

    pub fn dimensions(&self, repeats: &[Repeat], span: Span) -> CompileResult<Vec<Bounds>> {
        let dimensions = repeats.iter().map(|repeat| self.bounds(&repeat.extent)).collect::<CompileResult<Vec<_>>>()?;
        if Bounds::product(&dimensions) > limits::ELEMENTS { Err(too_many_elements(span)) } else { Ok(dimensions) }
    }

    /// The indices in force in the repetition at `position`.
    pub fn indices_at(&self, repeats: &[Repeat], dimensions: &[Bounds], position: usize) -> Vec<(Name, i64)> {
        let own = repeats.iter().zip(Bounds::indices(dimensions, position));
        let named = own.filter_map(|(repeat, value)| Some((repeat.index.as_ref()?.name.clone(), value)));
        self.indices.iter().cloned().chain(named).collect()
    }
}

fn check_names<'a>(of: &Ident, names: impl ExactSizeIterator<Item = &'a Ident>) -> CompileResult<()> {
    if !(1..=limits::NAMES).contains(&names.len()) {
        return fail(
            Code::BadDeclaration,
            of.span,
            format!("`{}` needs from 1 to {} names between its braces", of.name, limits::NAMES),
        );
    }
    let mut seen = FxHashSet::default();
    let mut repeated = names.filter(|ident| !seen.insert(&ident.name));
    repeated.next().map_or(Ok(()), |ident| Err(declared_twice(ident.span, &ident.name).into()))
}
