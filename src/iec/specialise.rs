//! Giving an instance a POU of its own, where its declaration or the configuration changes what is inside it.

use super::problem::{Checked, Problem};
use super::project::{Initial, Pou, Project, Section, TypeRef, Variable};
use super::tree::{Mention, Step};
use crate::limits;
use crate::source::Code;
use crate::value::Name;

pub fn apply(project: &mut Project) {
    if project.rules().is_guess && position_of(&Name::new("HYSTERESIS"), &project.pous).is_none() {
        project.pous.iter_mut().for_each(tell_hysteresis_apart);
    }
    project.pous.iter_mut().for_each(keep_statics_apart);
    for setting in std::mem::take(&mut project.instance_settings) {
        if let Err(problem) = configure(project, &setting) {
            project
                .problems
                .push(problem.within(&format!("the configuration's `{}`", setting.name.as_str())).at(setting.span));
        }
    }
    for at in 0..project.globals.len() {
        specialise_instance(&mut project.globals[at], &mut project.pous, 0);
    }
    for pou in 0..project.pous.len() {
        specialise_instances_in(pou, &mut project.pous, 0);
    }
}

/// Each POU's VAR_STAT is a list of globals of its own, which the copies of the POU share.
fn keep_statics_apart(pou: &mut Pou) {
    for list in pou.variables.iter_mut().filter_map(|it| it.list.as_mut()).filter(|list| list.is("VAR_STAT")) {
        *list = pou.name.clone();
    }
}

/// OpenPLC and CODESYS each have a block of that name, and only its pins say which is meant.
fn tell_hysteresis_apart(pou: &mut Pou) {
    let is_hysteresis = |it: &Variable| matches!(&it.ty, TypeRef::Named(ty) if ty.is("HYSTERESIS"));
    if !pou.variables.iter().any(is_hysteresis) {
        return;
    }
    let is_of_codesys = |pin: &Name| ["IN", "HIGH", "LOW", "OUT"].iter().any(|it| pin.is(it));
    let names_one = |mention: &Mention| match mention {
        Mention::Call { call, .. } => call.arguments.iter().any(|argument| is_of_codesys(&argument.name)),
        _ => matches!(mention.path().steps.first(), Some(Step::Field(pin)) if is_of_codesys(pin)),
    };
    let instances: Vec<_> = pou.mentions().into_iter().filter(names_one).map(|it| it.path().root.clone()).collect();
    for instance in pou.variables.iter_mut().filter(|it| is_hysteresis(it) && instances.contains(&it.name)) {
        instance.ty = TypeRef::Named(Name::new("Util.HYSTERESIS"));
    }
}

/// The path starts with the names of a configuration and a resource, or of neither.
fn configure(project: &mut Project, setting: &Variable) -> Checked<()> {
    let path: Vec<_> = setting.name.as_str().split('.').map(Name::new).collect();
    let find = |(at, name): (usize, &Name)| Some((at, project.programs.iter().position(|it| it.name == *name)?));
    let found = path[..path.len() - 1].iter().enumerate().take(3).find_map(find);
    let (at, program) =
        found.ok_or_else(|| Problem::new(Code::UnknownName, "no program has an instance of that name"))?;
    let name = project.programs[program].pou.clone();
    let Some(mut pou) = position_of(&name, &project.pous) else { return Ok(()) };
    if project.programs.iter().filter(|other| other.pou == name).count() > 1 {
        pou = copy(pou, &path[at], &mut project.pous);
        project.programs[program].pou = project.pous[pou].name.clone();
    }
    set(pou, &path[at + 1..], setting, &mut project.pous)
}

/// `path` is not empty.
fn set(pou: usize, path: &[Name], setting: &Variable, pous: &mut Vec<Pou>) -> Checked<()> {
    let Pou { declared_name: name, variables, .. } = &pous[pou];
    let Some(at) = variables.iter().position(|variable| variable.name == path[0]) else {
        let problem =
            Problem::new(Code::UnknownName, format!("`{}` is not declared in `{}`", path[0].as_str(), name.as_str()));
        return Err(problem.suggest(path[0].as_str(), variables.iter().map(|variable| variable.name.as_str())));
    };
    match block_of(&variables[at], pous).filter(|_| path.len() > 1 && path.len() < limits::DEPTH) {
        Some(block) => {
            let own = copy(block, &path[0], pous);
            pous[pou].variables[at].ty = TypeRef::Named(pous[own].name.clone());
            set(own, &path[1..], setting, pous)
        }
        None => {
            let variable = &mut pous[pou].variables[at];
            if let Some(initial) = &setting.initial {
                variable.initial = Some(with_member(variable.initial.take(), &path[1..], initial));
            }
            variable.address = setting.address.clone().filter(|_| path.len() == 1).or(variable.address.take());
            Ok(())
        }
    }
}

/// Of two values for one member, the later counts.
fn with_member(whole: Option<Initial>, path: &[Name], value: &Initial) -> Initial {
    let Some((name, rest)) = path.split_first() else { return value.clone() };
    let mut members = if let Some(Initial::Struct(members)) = whole { members } else { Vec::new() };
    members
        .push((name.clone(), if rest.len() < limits::DEPTH { with_member(None, rest, value) } else { value.clone() }));
    Initial::Struct(members)
}

fn specialise_instances_in(pou: usize, pous: &mut Vec<Pou>, depth: usize) {
    for at in 0..pous[pou].variables.len() {
        if matches!(pous[pou].variables[at].initial, Some(Initial::Struct(_))) {
            let mut variable = pous[pou].variables[at].clone();
            specialise_instance(&mut variable, pous, depth);
            pous[pou].variables[at] = variable;
        }
    }
}

/// The caller gives an instance's inputs their initial values. Those of what the instance writes have to be in its POU.
fn specialise_instance(instance: &mut Variable, pous: &mut Vec<Pou>, depth: usize) {
    let (Some(block), Some(Initial::Struct(members))) = (block_of(instance, pous), &mut instance.initial) else {
        return;
    };
    let is_own = |variable: &Variable| variable.section != Section::Input || pous[block].writes(&variable.name);
    let inner = |name: &Name| pous[block].variables.iter().position(|it| it.name == *name && is_own(it));
    let values: Vec<_> = members.iter().filter_map(|(name, value)| Some((inner(name)?, value.clone()))).collect();
    if values.is_empty() || depth >= limits::DEPTH || pous.len() >= limits::SPECIALISATIONS {
        return;
    }
    members.retain(|(name, _)| inner(name).is_none());
    let own = copy(block, &instance.name, pous);
    instance.ty = TypeRef::Named(pous[own].name.clone());
    for (at, value) in values {
        let initial = &mut pous[own].variables[at].initial;
        *initial = Some(match (initial.take(), value) {
            (Some(Initial::Struct(earlier)), Initial::Struct(later)) => Initial::Struct([earlier, later].concat()),
            (_, value) => value,
        });
    }
    specialise_instances_in(own, pous, depth + 1);
}

fn block_of(variable: &Variable, pous: &[Pou]) -> Option<usize> {
    if let TypeRef::Named(name) = &variable.ty { position_of(name, pous) } else { None }
}

fn position_of(name: &Name, pous: &[Pou]) -> Option<usize> {
    pous.iter().position(|pou| pou.name == *name)
}

/// Gives the position of the copy, which is named after its instance.
fn copy(pou: usize, instance: &Name, pous: &mut Vec<Pou>) -> usize {
    let stem = format!("{}_{}", pous[pou].name.as_str(), instance.as_str());
    let mut names =
        [stem.clone()].into_iter().chain((2_usize..).map(|n| format!("{stem}_{n}"))).map(|it| Name::new(&it));
    let name = names.find(|name| position_of(name, pous).is_none()).unwrap_or_else(|| instance.clone());
    pous.push(Pou { name, ..pous[pou].clone() });
    pous.len() - 1
}
