//! Putting a hand-in in the place of an exercise's answer, so that it runs against the exam's own plant.
//!
//! The answer's block gives way to one that only calls the hand-in, through a file in between. A file's names reach no
//! further than the file that uses it, so nothing of the hand-in's can stand in for anything of the exam's.

use super::hand_in::HandIn;
use crate::compile::{self, Options, Program, library};
use crate::fbd::Callee;
use crate::formats::exercise::{AnswerPin, Exercise};
use crate::formats::open;
use crate::host::Desktop;
use crate::model::{Member, Role};
use crate::source::{Code, Diagnostic, FileId, Report, Source, Sources, Span};
use crate::value::Name;

/// No file on disk can have these names.
const HAND_IN: &str = "<hand-in>.fbd";
const ADAPTER: &str = "<adapter>.fbd";

pub struct Plant {
    exercise: Exercise,
    /// The exercise's file, and all that it uses.
    sources: Sources,
}

impl Plant {
    pub fn of(program: &Program) -> Option<Self> {
        Some(Self { exercise: Exercise::of(program)?, sources: program.workspace.sources.clone() })
    }

    /// `exam` holds the exam and all that it uses.
    pub fn with(&self, hand_in: &HandIn, exam: &Sources, options: &Options) -> Result<Program, Report> {
        let (workspace, answer) = (hand_in.workspace(exam, options)?, &self.exercise.answer);
        let name = &answer.block.name.name;
        let is_named = workspace.callee_named(FileId::MAIN, name).is_some_and(|it| !matches!(it, Callee::Primitive(_)));
        let top = workspace.top(options.top.as_deref().or(is_named.then_some(name.as_str())))?;
        let alone = Program::new(&workspace, &top, options.period)?;
        let home = top.definition().and_then(|it| workspace.sources.get(it.file)).unwrap_or(workspace.sources.main());

        let find_theirs = |user: &Source, file_name: &str| match hand_in.find_own(user, file_name, exam, options)? {
            // Otherwise it would next be looked for beside the exam.
            None if library::library(file_name).is_none() => {
                Err(Diagnostic::error(Code::BadFile, Span::NOWHERE, format!("this hand-in has no {file_name}")).into())
            }
            found => Ok(found),
        };
        let user = Source::new(ADAPTER, &format!("use \"{HAND_IN}\""));
        let seen_from_outside = compile::load(user, &|user, file_name| match file_name {
            HAND_IN => Ok(Some(home.clone())),
            _ => find_theirs(user, file_name),
        })?;
        let callee = seen_from_outside.callee_named(FileId::MAIN, alone.name());
        let callee =
            callee.ok_or_else(|| Report::message(format!("`{}` cannot be wired to the plant", alone.name())))?;
        let adapter = Source::new(ADAPTER, &format!("use \"{HAND_IN}\"\n{}", self.adapter(&alone, &callee)?));

        let ours = |source: &Source| match self.sources.get(answer.file) {
            Some(holder) if holder.is_same_file(source) => self.with_stand_in(holder),
            _ => source.clone(),
        };
        let is_ours = |user: &Source| self.sources.iter().any(|(_, source)| source.is_same_file(user));
        let find = |user: &Source, file_name: &str| match file_name {
            ADAPTER if is_ours(user) => Ok(Some(adapter.clone())),
            HAND_IN if user.name == ADAPTER => Ok(Some(home.clone())),
            _ if is_ours(user) => Ok(open::used(&Desktop, user, file_name, None)?.as_ref().map(ours)),
            _ => find_theirs(user, file_name),
        };
        compile::compile(ours(self.sources.main()), &find, &Options { period: options.period, ..Options::default() })
    }

    fn with_stand_in(&self, holder: &Source) -> Source {
        let (pins, block) = (&self.exercise.pins, &self.exercise.answer.block);
        let wires = pins.iter().filter(|pin| pin.role == Role::Input).map(|pin| format!("{0}: {0}", pin.name));
        let stand_in =
            self.wrapper(&block.name.name.to_string(), "`the hand-in`", wires.collect(), |pin| pin.name.clone());
        let mut text = holder.text.to_string();
        text.replace_range(block.span.range(), &stand_in);
        Source { text: format!("{text}\nuse \"{ADAPTER}\"\n").into(), ..holder.clone() }
    }

    /// A pin of the hand-in is known by its address, or else by its name.
    fn adapter(&self, alone: &Program, callee: &Callee) -> Result<String, Report> {
        let theirs = |pin: &AnswerPin| {
            let is_at = |member: &&Member| {
                member
                    .address()
                    .zip(pin.address.as_ref())
                    .is_some_and(|(own, wanted)| own.distance_to(wanted) == Some(0))
            };
            alone.top.members.iter().find(is_at).map_or(&pin.name, |member| &member.name).clone()
        };
        let (inputs, outputs): (Vec<_>, _) =
            (callee.inputs(0).into_iter().map(|(name, _)| name).collect(), callee.outputs());
        let mut wires = Vec::new();
        for pin in &self.exercise.pins {
            if pin.role == Role::Output && !outputs.contains(&theirs(pin)) {
                let address =
                    pin.address.as_ref().map(|address| format!("at {address}, and none ")).unwrap_or_default();
                return Err(Report::message(format!(
                    "`{}` has no output {address}called `{}`",
                    alone.name(),
                    pin.name
                )));
            }
            // An input that the hand-in has no use for is no fault.
            wires.extend(
                (pin.role == Role::Input && inputs.contains(&theirs(pin)))
                    .then(|| format!("{}: {}", theirs(pin), pin.name)),
            );
        }
        for output in &outputs {
            let earlier = Name::new(&format!("{}_in", output.as_str()));
            wires.extend(inputs.contains(&earlier).then(|| format!("{earlier}: prev `the box`.{output}")));
        }
        Ok(self.wrapper("`the hand-in`", &alone.name().to_string(), wires, theirs))
    }

    /// A block with the answer's pins, and nothing in it but one box.
    fn wrapper(&self, name: &str, callee: &str, wires: Vec<String>, output: impl Fn(&AnswerPin) -> Name) -> String {
        let pins = self.exercise.pins.iter().map(|pin| pin.declaration(&format!("`the box`.{}", output(pin))));
        format!(
            "block {name} {{\n{}\n`the box` = {callee}({})\n}}",
            pins.collect::<Vec<_>>().join("\n"),
            wires.join(", ")
        )
    }
}
