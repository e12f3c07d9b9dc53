//! From a project to networks: which POUs run, each lowered once.

mod blocks;
mod body;
mod functions;
mod linking;
mod names;
mod operand;
mod signature;
mod typed;
mod variants;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use blocks::{LibraryPin, STANDARD as STANDARD_BLOCKS};
use body::{PouLowering, Usage};
pub use functions::{FUNCTIONS as STANDARD_FUNCTIONS, is_standard_function};
use signature::Signature;

use super::dialect::Rules;
use super::overlap::Overlaps;
use super::problem::{Checked, Problem};
use super::project::{
    DrawnElement, ElementKind, Notation, Pou, PouBody, PouKind, ProgramInstance, Project, Section, Trigger, Variable,
};
use super::tree::{Mention, Step};
use super::types::Types;
use super::{FindVariant, check};
use crate::limits;
use crate::model::network::Network;
use crate::source::{Code, Diagnostic, Span};
use crate::value::{Duration, Name, NameMap};

pub struct Lowering<'a> {
    project: &'a Project,
    rules: &'static Rules,
    find_variant: FindVariant,
    types: Types<'a>,
    overlaps: &'a Overlaps,
    pous: NameMap<&'a Pou>,
    /// Those of the POUs and standard blocks that have been called.
    signatures: NameMap<Rc<Signature>>,
    /// The functions that have been built in the dialect's own way.
    variants: FxHashMap<Name, Arc<Network>>,
    /// The POUs that are being lowered, outermost first.
    open: Vec<Name>,
    /// The statements and expressions that are being lowered in all of those.
    depth: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(project: &'a Project, overlaps: &'a Overlaps, find_variant: FindVariant) -> Self {
        let pous = project.pous.iter().rev().map(|pou| (pou.name.clone(), pou)).collect();
        let (rules, types, (signatures, variants, open)) = (project.rules(), project.new_types(), Default::default());
        let mut lowering =
            Self { project, rules, find_variant, types, overlaps, pous, signatures, variants, open, depth: 0 };
        lowering.add_outer_blocks();
        lowering
    }

    /// The named POU, or else what the project runs. `file` is what messages call it.
    pub fn diagram(mut self, file: &str, top: Option<&str>) -> Result<Arc<Network>, Box<Diagnostic>> {
        let programs = &self.project.programs;
        let top =
            top.filter(|top| programs.is_empty() || Name::new(top) != self.beside_pous(self.project.name.clone()));
        let mut network = match (top, &programs[..]) {
            (None, [only @ ProgramInstance { trigger: Trigger::EachScan | Trigger::Every(_), .. }])
                if let Some(pou) = self.pous.get(&only.pou).filter(|_| only.wires.is_empty()) =>
            {
                self.lower(pou, Usage::Main(only.period())).0
            }
            (None, [_, ..]) => self.configuration(self.project.name.clone(), Usage::Main(self.common_period())),
            _ => match self.chosen(file, top) {
                Ok(pou) => {
                    let own = programs.iter().filter(|program| program.pou == pou.name);
                    self.lower(pou, Usage::Main(own.chain(programs).find_map(ProgramInstance::period))).0
                }
                Err(error) => return self.unreadable().map(Arc::new).ok_or(error),
            },
        };
        let problems = self.project.problems.iter().filter(|it| top.is_none() || concerns_every_pou(it)).cloned();
        network
            .diagnostics
            .extend(problems.chain(self.shared_addresses(&network)).map(Problem::into_diagnostic).collect::<Vec<_>>());
        Ok(Arc::new(network))
    }

    /// An empty network with all that is wrong outside the POUs, if that may be why none could be chosen.
    fn unreadable(&self) -> Option<Network> {
        let causes = self.project.problems.iter().filter(|it| self.pous.is_empty() || concerns_every_pou(it));
        let diagnostics: Vec<_> = causes.cloned().map(Problem::into_diagnostic).collect();
        let span = diagnostics.iter().find(|cause| cause.is_error())?.span;
        Some(Network { diagnostics, ..Network::new(self.project.name.clone(), span, Vec::new()) })
    }

    /// A macro for each POU, and one for the whole configuration.
    pub fn library(mut self) -> NameMap<Arc<Network>> {
        let called = self.project.pous.iter().flat_map(Pou::elements).filter_map(|element| match &element.kind {
            ElementKind::Block { callee, .. } => Some((callee.clone(), ())),
            _ => None,
        });
        let in_text = self.project.pous.iter().flat_map(Pou::mentions).filter_map(|mention| match mention {
            Mention::Call { call, .. } => Some((call.callee.root.clone(), ())),
            _ => None,
        });
        let (called, mut blocks): (NameMap<()>, _) = (called.chain(in_text).collect(), NameMap::default());
        for pou in &self.project.pous {
            // A program that no other POU calls keeps its globals to itself.
            let network = match pou.kind == PouKind::Program && !called.contains_key(&pou.name) {
                true => Some(Arc::new(self.lower(pou, Usage::Alone).0)),
                false => self.signature(&pou.name).ok().and_then(|signature| signature.network().cloned()),
            };
            blocks.extend(network.map(|network| (pou.name.clone(), network)));
        }
        if !self.project.programs.is_empty() {
            let whole = self.whole_configuration(Usage::Alone);
            blocks.insert(whole.name.clone(), whole);
        }
        blocks
    }

    fn whole_configuration(&mut self, usage: Usage) -> Arc<Network> {
        let name = self.project.configuration.as_ref().map_or(&self.project.name, |(name, _)| name);
        let mut whole = self.configuration(name.clone(), usage);
        whole.diagnostics.extend(self.project.problems.iter().cloned().map(Problem::into_diagnostic));
        Arc::new(whole)
    }

    /// The longest that the period of each task is a multiple of.
    fn common_period(&self) -> Option<Duration> {
        self.project.programs.iter().filter_map(ProgramInstance::period).reduce(Duration::common_divisor)
    }

    fn chosen(&self, file: &str, top: Option<&str>) -> Result<&'a Pou, Box<Diagnostic>> {
        let pous = &self.project.pous;
        let names = || pous.iter().map(|pou| pou.name.as_str());
        let error = |message: String| Diagnostic::error(Code::UnknownName, Span::NOWHERE, message);

        if let Some(top) = top {
            let unknown = || error(format!("{file} has no POU called `{top}`")).suggest(top, names()).into();
            return self.pous.get(&Name::new(top)).copied().ok_or_else(unknown);
        }
        match (&pous.iter().filter(|pou| pou.kind == PouKind::Program).collect::<Vec<_>>()[..], &pous[..]) {
            (&[only], _) | (_, [only]) => Ok(only),
            (_, []) => Err(error(format!("{file} holds no POU")).into()),
            _ => Err(error(format!("{file} does not say which POU to run"))
                .hint(format!("choose one with --top: {}", names().collect::<Vec<_>>().join(", ")))
                .into()),
        }
    }

    /// A network that holds the globals, and runs each program in its task.
    fn configuration(&mut self, name: Name, usage: Usage) -> Network {
        let name = self.beside_pous(name);
        let mut programs: Vec<_> = self.project.programs.iter().collect();
        if self.rules.runs_tasks_by_priority {
            programs.sort_by_key(|program| program.priority);
        }
        let variables =
            self.project.globals.iter().map(|it| Variable { section: Section::Global, ..it.clone() }).collect();
        let span = self.project.configuration.as_ref().map_or(programs[0].span, |(_, span)| *span);
        let body = PouBody::Drawn(Notation::Fbd, Vec::new());
        let pou = Pou {
            declared_name: name.clone(),
            name,
            kind: PouKind::Program,
            doc: String::new(),
            variables,
            body,
            span,
        };
        PouLowering::new(self, &pou, usage).run_programs(&programs)
    }

    /// A name for the configuration that no POU has.
    fn beside_pous(&self, mut name: Name) -> Name {
        while self.pous.contains_key(&name) {
            name = Name::new(&format!("{}_configuration", name.as_str()));
        }
        name
    }

    fn lower(&mut self, pou: &Pou, usage: Usage) -> (Network, Vec<signature::Port>) {
        self.open.push(pou.name.clone());
        let lowered = PouLowering::new(self, pou, usage).run_body();
        self.open.pop();
        lowered
    }

    /// How to call a POU of the project, which is lowered on its first call, or else a standard function block.
    fn signature(&mut self, name: &Name) -> Checked<Rc<Signature>> {
        if let Some(start) = self.open.iter().position(|open| open == name) {
            let chain: Vec<_> = self.open[start..].iter().chain([name]).map(Name::as_str).collect();
            return Err(Problem::new(Code::ContainsItself, format!("the call is recursive: {}", chain.join(" > "))));
        }
        if let Some(known) = self.signatures.get(name) {
            return Ok(known.clone());
        }
        if self.open.len() >= limits::DEPTH {
            return Err(Problem::too_large(format!("calls are nested more than {} deep", limits::DEPTH)));
        }
        let signature = match self.pous.get(name).copied() {
            Some(_) if let Some(outer) = self.project.outer.blocks.get(name) => outer.signature()?,
            Some(pou) => {
                let (network, ports) = self.lower(pou, Usage::Called);
                Signature::of_network(Arc::new(network), pou.kind, ports)
            }
            None if let Some(problem) = functions::lacking(name) => return Err(problem),
            None => self.standard_block(name).ok_or_else(|| {
                let message = format!("the block `{}` is neither a standard one nor a POU of this file", name.as_str());
                let standard = blocks::STANDARD.split(' ').chain(functions::FUNCTIONS.split(' '));
                let known = self.pous.keys().map(Name::as_str).chain(standard);
                Problem::new(Code::UnknownName, message)
                    .hint("if it is from a library, export that library's POU with the project")
                    .suggest(name.as_str(), known)
            })?,
        };
        Ok(self.signatures.entry(name.clone()).or_insert(Rc::new(signature)).clone())
    }

    fn standard_block(&self, name: &Name) -> Option<Signature> {
        blocks::standard(name.as_str(), self.rules, self.find_variant)
    }

    /// The standard function of this name, unless the project has its own.
    fn function(&self, name: &Name) -> Option<functions::Function> {
        functions::named(name.as_str()).filter(|_| !self.pous.contains_key(name))
    }

    /// Whether more than one call could reach a global instance: from two POUs, or from two instances of one.
    fn is_shared_instance(&self, name: &Name) -> bool {
        let starts_with_it =
            |text: &String| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| Name::new(word) == *name);
        let mentions = |element: &DrawnElement| match &element.kind {
            ElementKind::Block { instance: Some(instance), .. } if instance == name => true,
            _ => element.texts().any(starts_with_it),
        };
        let is_named = |mention: &Mention| {
            let path = mention.path();
            path.root == *name || matches!(path.steps.first(), Some(Step::Field(field)) if field == name)
        };
        let reaches = |pou: &&Pou| pou.elements().iter().any(mentions) || pou.mentions().iter().any(is_named);
        match self.project.pous.iter().filter(reaches).collect::<Vec<_>>()[..] {
            [only] => {
                only.kind != PouKind::Program
                    || self.project.programs.iter().filter(|it| it.pou == only.name).count() > 1
            }
            _ => true,
        }
    }

    fn shared_addresses(&self, top: &Network) -> Vec<Problem> {
        let runs = |pou: &&Pou| pou.name == top.name || self.signatures.contains_key(&pou.name);
        let globals = self.project.globals.iter().map(|global| (global, "the globals".to_owned()));
        let locals = self.project.pous.iter().filter(runs).flat_map(|pou| {
            let located = pou.variables.iter().filter(|variable| variable.location().is_some());
            located.map(|variable| (variable, format!("`{}`", pou.declared_name.as_str())))
        });
        check::shared_addresses(globals.chain(locals))
    }
}

/// Text that could not be read, or a second declaration, may be what any POU needs.
pub fn concerns_every_pou(problem: &Problem) -> bool {
    matches!(problem.code(), Code::Syntax | Code::DeclaredTwice)
}
