//! Calls between Structured Text and the diagram language, in a file that holds both.

use std::sync::Arc;

use super::Lowering;
use super::body::Usage;
use super::signature::{Port, Signature};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, ElementKind, OuterBlock, PouKind, Section, TypeRef, Variable};
use crate::iec::st::meaningful_parts;
use crate::iec::tree::Step;
use crate::model::Role;
use crate::model::network::{Network, NetworkNode};
use crate::source::Code;
use crate::value::Name;

impl Lowering<'_> {
    pub(super) fn add_outer_blocks(&mut self) {
        for (name, block) in &self.project.outer.blocks {
            if !block.is_built_in || (self.function(name).is_none() && self.standard_block(name).is_none()) {
                self.pous.insert(name.clone(), &block.pou);
            }
        }
    }

    pub fn needs(&self, name: &Name) -> Vec<Name> {
        let (mut named, mut variables) = (Vec::new(), Vec::new());
        if self.project.is_configuration(name) {
            named.extend(self.project.programs.iter().map(|program| &program.pou));
        }
        if let Some(pou) = self.pous.get(name).copied() {
            variables.extend(&pou.variables);
            for path in pou.mentions().into_iter().map(|mention| mention.path()) {
                let field = if let Some(Step::Field(field)) = path.steps.first() { Some(field) } else { None };
                variables
                    .extend([&path.root].into_iter().chain(field).filter_map(|it| self.types.globals.get(it).copied()));
                named.extend(Some(&path.root).filter(|root| !pou.variables.iter().any(|it| it.name == **root)));
            }
        }
        // A rung may call a function in a box, or in the text of any element.
        let elements = self.pous.get(name).map_or(&[][..], |pou| pou.elements());
        let in_texts = elements.iter().flat_map(DrawnElement::texts).filter(|text| text.contains('('));
        let words: Vec<_> =
            in_texts.flat_map(|text| meaningful_parts(text).map(|part| Name::new(&text[part]))).collect();
        named.extend(words.iter().filter(|word| *word != name));
        named.extend(
            elements
                .iter()
                .filter_map(|it| if let ElementKind::Block { callee, .. } = &it.kind { Some(callee) } else { None }),
        );
        for variable in variables {
            let mut ty = &variable.ty;
            while let TypeRef::Array(_, element) = ty {
                ty = element;
            }
            named.extend(if let TypeRef::Named(block) = ty { Some(block) } else { None });
        }
        named.into_iter().filter(|name| self.pous.contains_key(*name)).cloned().collect()
    }

    pub fn as_macro(&mut self, name: &Name) -> Checked<Arc<Network>> {
        if self.project.is_configuration(name) {
            return Ok(self.whole_configuration(Usage::Alone));
        }
        let unknown = || Problem::new(Code::UnknownName, format!("there is no POU called `{name}`"));
        self.signature(name)?.network().cloned().ok_or_else(unknown)
    }

    pub fn configuration_alone(mut self) -> Arc<Network> {
        self.whole_configuration(Usage::Main(self.common_period()))
    }
}

impl OuterBlock {
    pub(super) fn signature(&self) -> Checked<Signature> {
        let (name, kind) = (&self.pou.name, self.pou.kind);
        let recursive = || Problem::new(Code::ContainsItself, format!("the call of `{name}` is recursive"));
        let network = self.network.get().ok_or_else(recursive)?.clone()?;
        let has_one_output = network.pins(Role::Output).count() == 1;
        let port = |node: &NetworkNode| {
            let (pin, ty) = (Some(node.name.clone()), node.ty.clone()?);
            let (section, input, output) = match node.role {
                Role::Input => (Section::Input, pin, None),
                Role::Output => (Section::Output, None, pin),
                Role::Local => return None,
            };
            let is_result = kind == PouKind::Function && output.is_some() && has_one_output;
            let own = if is_result { name } else { &node.name }.clone();
            let variable =
                Variable::new(own, section, TypeRef::Named(Name::new(&ty.to_string())), node.declaration.span);
            Some(Port { variable, ty, input, output, overwritten: None })
        };
        let mut ports: Vec<_> = network.nodes.iter().filter_map(port).collect();
        // A function's result is its first output.
        ports.sort_by_key(|port| port.output.is_some() && port.variable.name != *name);
        Ok(Signature::of_network(network, kind, ports))
    }
}
