//! Translating each POU that is needed, once, and gathering what stands in the way.

use std::rc::Rc;

use super::body::{Role, Translator};
use super::model::{Body, ElementKind, Pou, PouKind, Project, Section, Variable};
use super::types::{Declared, Types};
use super::{Outcome, standard};
use crate::compile::library::Dialect;
use crate::limits;
use crate::value::{Name, NameMap};

/// How to call a block.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Name,
    pub ports: Vec<Port>,
    positions: NameMap<usize>,
    pub kind: PouKind,
    /// Whether it is a macro in the dialect's library.
    pub is_variant: bool,
}

/// A variable that a caller can reach. One that the block both receives and changes has two pins.
#[derive(Clone, Debug)]
pub struct Port {
    pub variable: Variable,
    pub declared: Declared,
    pub input: Option<String>,
    pub output: Option<String>,
    /// Whether the input needs a wire even for its default.
    pub is_required: bool,
    /// Whether the block takes its type from this pin.
    pub is_generic: bool,
}

pub struct Importer<'a> {
    pub project: &'a Project,
    pub dialect: Dialect,
    pub types: Types<'a>,
    pub pous: NameMap<&'a Pou>,
    /// `None` for a POU that cannot be translated.
    signatures: NameMap<Option<Rc<Signature>>>,
    /// The POUs that are being translated, outermost first.
    open: Vec<&'a Name>,
    /// Each macro, below those that it uses.
    pub macros: Vec<String>,
    pub uses_variants: bool,
    /// One line for each POU that cannot be translated.
    pub refusals: Vec<String>,
    pub notes: Vec<String>,
}

impl Signature {
    pub fn new(name: Name, ports: Vec<Port>) -> Self {
        let positions = ports.iter().enumerate().rev().map(|(at, port)| (port.variable.name.clone(), at)).collect();
        Self { name, ports, positions, kind: PouKind::FunctionBlock, is_variant: false }
    }

    pub fn of_kind(self, kind: PouKind) -> Self {
        Self { kind, ..self }
    }

    pub fn into_variant(self) -> Self {
        Self { is_variant: true, ..self }
    }

    pub fn position(&self, name: &Name) -> Option<usize> {
        self.positions.get(name).or_else(|| self.positions.get(&standard::standard_pin(name)?)).copied()
    }
}

impl Port {
    /// Whether it is passed to the block unasked.
    pub fn is_shared(&self) -> bool {
        self.variable.section == Section::Global || self.variable.location().is_some()
    }
}

impl<'a> Importer<'a> {
    pub fn new(project: &'a Project, dialect: Dialect) -> Self {
        let pous = project.pous.iter().rev().map(|pou| (pou.name.clone(), pou)).collect();
        let (signatures, open, macros, uses_variants, refusals, notes) = Default::default();
        let types = Types::new(project);
        Self { project, dialect, types, pous, signatures, open, macros, uses_variants, refusals, notes }
    }

    /// A POU of the project, or else a standard function block.
    pub fn signature(&mut self, name: &Name) -> Outcome<Rc<Signature>> {
        if self.open.contains(&name) {
            return Err(format!("a recursive call of `{name}`"));
        }
        if self.open.len() >= limits::DEPTH {
            return Err(format!("calls that are nested more than {} deep", limits::DEPTH));
        }
        if let Some(pou) = self.pous.get(name) {
            self.translate(pou, Role::Called);
        } else if !self.signatures.contains_key(name) {
            let standard = standard::function_block(name.as_str(), self.dialect);
            let unknown = || format!("the library block `{}`, which the file does not define", name.as_str());
            self.signatures.insert(name.clone(), Some(Rc::new(standard.ok_or_else(unknown)?)));
        }
        self.signatures[name].clone().ok_or_else(|| format!("a call of `{name}`"))
    }

    /// Does nothing if the POU has been translated already.
    pub fn translate(&mut self, pou: &'a Pou, role: Role) {
        if self.signatures.contains_key(&pou.name) {
            return;
        }
        self.open.push(&pou.name);
        let translated = self.survey(pou).and_then(|()| Translator::new(self, pou, role).translate());
        self.open.pop();
        let signature = translated.map_err(|what| self.refusals.push(format!("`{}` has {what}", pou.name.as_str())));
        self.signatures.insert(pou.name.clone(), signature.ok().map(Rc::new));
    }

    /// Lists all that is plainly unsupported, so that the user does not meet it one thing at a time.
    fn survey(&mut self, pou: &'a Pou) -> Outcome<()> {
        let elements = match &pou.body {
            Body::Drawn(_, elements) => elements,
            Body::Unsupported(what) => return Err(what.clone()),
        };
        let (mut obstacles, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for element in elements {
            obstacles.extend(match &element.kind {
                ElementKind::Unsupported(what) if !obstacles.contains(what) => Some(what.clone()),
                ElementKind::Block { callee, .. } if seen.insert(callee) && self.function(callee).is_none() => {
                    self.signature(callee).err()
                }
                _ => None,
            });
        }
        if obstacles.is_empty() { Ok(()) } else { Err(obstacles.join("; ")) }
    }

    /// The standard function of this name, unless the project has its own.
    pub fn function(&self, name: &Name) -> Option<standard::Function> {
        standard::function(name.as_str()).filter(|_| !self.pous.contains_key(name))
    }
}
