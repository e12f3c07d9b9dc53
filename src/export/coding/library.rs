//! What all the POUs of an export share: names, types, helper functions and messages.

use rustc_hash::FxHashMap;

use super::names::{LocalNames, Names};
use crate::export::project::{DataType, Pou};
use crate::source::{Code, Diagnostic, Dialect, Span};
use crate::value::{Bounds, Kind, Name, Scalar, Type};

/// What a STRING with no length holds wherever it is read.
const PLAIN_STRING: u32 = 80;

pub struct Library {
    pub target: Dialect,
    pub names: Names,
    pub types: Vec<(String, DataType)>,
    pub pous: Vec<Pou>,
    pub messages: Vec<Diagnostic>,
    /// What is being coded, for messages.
    pub span: Span,
    /// The name of each helper, by its text.
    pub(super) helpers: FxHashMap<String, String>,
    /// Each enumeration and structure, with the names of its values or fields.
    declared: FxHashMap<Type, (String, Vec<String>)>,
    arrays: FxHashMap<DataType, String>,
}

impl Library {
    pub fn new(target: Dialect) -> Self {
        let (types, pous, messages, helpers, declared, arrays) = Default::default();
        Self {
            target,
            names: Names::new(target),
            types,
            pous,
            messages,
            span: Span::NOWHERE,
            helpers,
            declared,
            arrays,
        }
    }

    pub fn is_for_matiec(&self) -> bool {
        self.target != Dialect::Codesys
    }

    pub fn warn(&mut self, message: String) {
        self.report(Diagnostic::warning(Code::NotExported, self.span, message));
    }

    pub fn report(&mut self, message: Diagnostic) {
        if self.messages.iter().all(|known| known.message != message.message) {
            self.messages.push(message);
        }
    }

    pub fn data_type(&mut self, ty: &Type) -> DataType {
        match ty.kind() {
            Kind::Scalar(scalar) => DataType::Named(self.elementary(*scalar).to_owned()),
            Kind::String(capacity) if self.is_for_matiec() => {
                if *capacity > PLAIN_STRING {
                    self.warn(format!(
                        "a STRING in {} has no length of its own, so more than {PLAIN_STRING} bytes may be cut off",
                        self.target
                    ));
                }
                DataType::String(None)
            }
            Kind::String(capacity) => DataType::String(Some(*capacity)),
            Kind::Array(..) => DataType::Named(self.array(ty)),
            _ => DataType::Named(self.declaration(ty).0),
        }
    }

    pub fn elementary(&mut self, scalar: Scalar) -> &'static str {
        if scalar == Scalar::Char || (scalar.counts_nanos() && self.is_for_matiec()) {
            let error =
                Diagnostic::error(Code::NotExported, self.span, format!("{} has no {}", self.target, scalar.name()));
            self.report(error.hint(if scalar == Scalar::Char {
                "use a BYTE or a STRING"
            } else {
                "use the type without the L"
            }));
        }
        scalar.name()
    }

    /// It gets a name, since only then can it be assigned as a whole. matiec cannot start an array of arrays.
    fn array(&mut self, ty: &Type) -> String {
        let (dimensions, element) = (dimensions(ty), self.data_type(ty.innermost()));
        let extent =
            |it: &Bounds| if it.first == 0 { it.count.to_string() } else { format!("{}to{}", it.first, it.last()) };
        let wanted = format!("{element}_{}", dimensions.iter().map(extent).collect::<Vec<_>>().join("x"));
        let array = DataType::Array(dimensions, Box::new(element));
        if !self.arrays.contains_key(&array) {
            let name = self.names.global(&wanted, "Type");
            self.types.push((name.clone(), array.clone()));
            self.arrays.insert(array.clone(), name);
        }
        self.arrays[&array].clone()
    }

    /// The name of an enumeration or a structure, and those of its parts.
    pub fn declaration(&mut self, ty: &Type) -> (String, Vec<String>) {
        if let Some(known) = self.declared.get(ty) {
            return known.clone();
        }
        let (fields, mut taken) = (ty.fields(), LocalNames::default());
        let types: Vec<_> = fields.iter().map(|field| self.data_type(&field.ty)).collect();
        let (own, parts) = match ty.kind() {
            Kind::Enum(enumeration) => (enumeration.name.clone(), enumeration.variants.clone()),
            Kind::Struct(name, _) => (name.clone(), fields.iter().map(|field| field.name.clone()).collect()),
            _ => (Name::new("Command"), fields.iter().map(|field| field.name.clone()).collect()),
        };
        let part = |part: &Name| {
            let given = self.names.local(part.as_str(), &mut taken);
            self.names.note(part.as_str(), given)
        };
        let parts: Vec<_> = parts.iter().map(part).collect();
        let given = self.names.global(own.as_str(), "Type");
        let name = self.names.note(own.as_str(), given);
        let body = match ty.kind() {
            Kind::Enum(_) => DataType::Enumeration(parts.clone()),
            _ => DataType::Structure(parts.iter().cloned().zip(types).collect()),
        };
        self.types.push((name.clone(), body));
        self.declared.entry(ty.clone()).or_insert((name, parts)).clone()
    }

    pub fn field(&mut self, ty: &Type, name: &Name) -> String {
        self.declaration(ty).1.swap_remove(ty.fields().iter().take_while(|field| field.name != *name).count())
    }
}

pub fn dimensions(ty: &Type) -> Vec<Bounds> {
    std::iter::successors(ty.element(), |(_, inner)| inner.element()).map(|(bounds, _)| bounds).collect()
}
