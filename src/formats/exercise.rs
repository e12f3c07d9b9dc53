//! An exercise: a diagram with a plant, tests, and one block that is the student's to write.

use crate::compile::Program;
use crate::fbd::Definition;
use crate::fbd::syntax::INDENT;
use crate::iec::BodyLanguage;
use crate::model::{Member, Role};
use crate::source::SignalPath;
use crate::value::{Name, Type, Value};

pub struct Exercise {
    /// The first line of the diagram's help.
    pub title: String,
    /// The rest of that.
    pub task: String,
    pub answer: Definition,
    /// The box that the answer is.
    pub instance: SignalPath,
    pub pins: Vec<AnswerPin>,
}

/// A line of the I/O list.
#[derive(Clone)]
pub struct AnswerPin {
    pub name: Name,
    pub role: Role,
    pub is_command: bool,
    /// What it reads with no wire, in its type.
    pub default: Value,
    pub address: Option<String>,
    pub help: String,
}

impl Exercise {
    pub fn of(program: &Program) -> Option<Self> {
        let answer = program.workspace.answer()?;
        let is_answer =
            |member: &Member| member.instances.first().is_some_and(|it| it.unit.name == answer.block.name.name);
        let (outer, member) = program.top.find_members(|_, member| is_answer(member)).into_iter().next()?;
        let unit = &member.instances[0].unit;
        let pin = |member: &Member| {
            // The diagram's signal of the same name outlasts whatever the student does to the answer.
            let outside = program.top.members.get(&member.name);
            let ty = &member.signal.as_ref()?.ty;
            Some(AnswerPin {
                name: member.name.clone(),
                role: member.role,
                is_command: member.is_command(),
                default: member.default.clone().unwrap_or_else(|| Value::default_of(ty)),
                address: outside.and_then(Member::address).or(member.address()).map(|it| it.text.clone()),
                help: outside.map(Member::doc).filter(|it| !it.is_empty()).unwrap_or(member.doc()).replace('\n', " "),
            })
        };
        let pins = unit.pins(Role::Input).chain(unit.pins(Role::Output)).filter_map(pin).collect();
        let (title, task) = program.top.help().split_once('\n').unwrap_or((program.top.help(), ""));
        let (title, task) = (title.trim_end_matches('.').to_owned(), task.trim().to_owned());
        Some(Self { title, task, instance: member.element_path(&outer, 0), answer, pins })
    }

    /// The text of an answer that does nothing yet. With no language it is made of boxes.
    pub fn starter(&self, language: Option<BodyLanguage>) -> String {
        let mut lines = Vec::new();
        if let Some(language) = language {
            lines.push(format!("{} {{", language.keyword()));
            for (role, section) in [(Role::Input, "VAR_INPUT"), (Role::Output, "VAR_OUTPUT")] {
                lines.push(format!("{INDENT}{section}"));
                for AnswerPin { name, default, help, .. } in self.pins.iter().filter(|pin| pin.role == role) {
                    let initial = if default.is_zero() { String::new() } else { format!(" := {default}") };
                    let comment = if help.is_empty() { String::new() } else { format!(" // {help}") };
                    lines.push(format!("{INDENT}{INDENT}{name} : {}{initial};{comment}", default.ty));
                }
                lines.push(format!("{INDENT}END_VAR"));
            }
            let logic = if language == BodyLanguage::Ladder { "RUNG;" } else { ";" };
            lines.extend([String::new(), format!("{INDENT}{logic}"), "}".to_owned()]);
        } else {
            for pin in &self.pins {
                lines.extend((!pin.help.is_empty()).then(|| format!("/// {}", pin.help)));
                lines.push(pin.declaration(&pin.default.to_string()));
            }
        }
        let body: String = lines.iter().map(|line| format!("{INDENT}{line}").trim_end().to_owned() + "\n").collect();
        format!("answer block {} {{\n{body}}}", self.answer.block.name.name)
    }
}

impl AnswerPin {
    pub fn ty(&self) -> &Type {
        &self.default.ty
    }

    /// As a statement. `source` feeds it, if it is an output.
    pub fn declaration(&self, source: &str) -> String {
        let (name, ty) = (&self.name, self.ty());
        match self.role {
            Role::Input if self.is_command => format!("command {name}"),
            Role::Input if self.default.is_zero() => format!("in  {name}: {ty}"),
            Role::Input => format!("in  {name}: {ty} = {}", self.default),
            _ => format!("out {name}: {ty} = {source}"),
        }
    }
}
