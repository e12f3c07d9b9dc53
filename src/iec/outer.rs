//! Declaring the types, constants and blocks of the diagram language to the Structured Text in the same file.

use std::sync::OnceLock;

use super::project::{OuterBlock, Pou, PouBody, PouKind, Project, Section, TypeRef, Variable};
use crate::source::Span;
use crate::value::{Kind, Name, Type, Value};

impl Project {
    pub(super) fn add_outer_type(&mut self, name: &Name, ty: &Type) {
        let outline = match ty.kind() {
            Kind::Enum(it) if it.name == *name => {
                TypeRef::Enum(it.variants.iter().map(|value| (value.clone(), None)).collect())
            }
            _ => TypeRef::Named(name.clone()),
        };
        if !self.types.contains_key(name) {
            self.types.insert(name.clone(), Variable::new(name.clone(), Section::Local, outline, Span::NOWHERE));
            self.outer.types.insert(name.clone(), ty.clone());
        }
    }

    /// A variable's initial value is the default of its type, so each constant gets a type of its own.
    pub(super) fn add_outer_constant(&mut self, name: &Name, value: &Value, span: Span) {
        let ty = Name::new(&format!("the type of {}", name.as_str()));
        self.outer.types.insert(ty.clone(), value.ty.clone().with_default(&value.leaves));
        let constant = Variable::new(name.clone(), Section::Global, TypeRef::Named(ty), span);
        self.globals.push(Variable { is_constant: true, ..constant });
    }

    pub(super) fn add_outer_block(&mut self, name: &Name, is_function: bool, is_built_in: bool) {
        let pou = Pou {
            name: name.clone(),
            declared_name: name.clone(),
            kind: if is_function { PouKind::Function } else { PouKind::FunctionBlock },
            doc: String::new(),
            variables: Vec::new(),
            body: PouBody::Text(Default::default(), Vec::new()),
            span: Span::NOWHERE,
        };
        self.outer.blocks.insert(name.clone(), OuterBlock { pou, is_built_in, network: OnceLock::new() });
    }
}
