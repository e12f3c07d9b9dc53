//! PLCopen XML projects, translated to the diagram language.
//!
//! A PLCopen body is a sequence: it may read a variable, write it and read it again. The translation runs that
//! sequence on symbols, so that each write becomes a wire of its own and a read before the first write becomes `prev`.

mod body;
mod expression;
mod model;
mod order;
mod pous;
mod read;
mod standard;
mod term;
mod types;

use crate::compile::library::Dialect;
use crate::fbd::syntax::FORMAT_VERSION;
use crate::source::{Code, Diagnostic, Span};
use crate::value::{Duration, Name};
use body::{Role, Translator};
use model::{Body, Language, Pou, PouKind, ProgramInstance, Schedule, Section, Variable};
use pous::Importer;

/// An error says what cannot be translated, in words that follow "has".
type Outcome<T> = Result<T, String>;

/// What to make of a project.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// A diagram that runs the named POU, or else what the project runs.
    Diagram(Option<&'a str>),
    /// A macro for each POU that can be translated.
    Library,
}

#[derive(Debug)]
pub struct Translation {
    pub text: String,
    /// What the user should know before trusting the result.
    pub notes: Vec<String>,
}

/// `file` is what messages call the project. With no `dialect`, it is that of the tool which wrote the file.
pub fn translate(file: &str, xml: &str, goal: Goal, dialect: Option<Dialect>) -> Result<Translation, Box<Diagnostic>> {
    let project = read::project(xml).map_err(|cause| error(format!("cannot open {file}: {cause}")))?;
    let mut importer = Importer::new(&project, dialect.unwrap_or(project.dialect));
    if dialect.is_none() {
        importer.notes.push(format!("read in the {} dialect; --dialect chooses another", project.dialect));
    }
    match goal {
        Goal::Library => importer.library(),
        Goal::Diagram(top) => importer.diagram(file, top)?,
    }
    let notes = importer.notes.iter().map(|note| format!("{file}: {note}")).collect();
    Ok(Translation { text: importer.text(), notes })
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(Code::Unsupported, Span::NOWHERE, message)
}

impl<'a> Importer<'a> {
    fn library(&mut self) {
        // Programs come first, since one that no other calls keeps its globals to itself.
        let (programs, others): (Vec<_>, Vec<_>) = self.project.pous.iter().partition(|it| it.kind == PouKind::Program);
        let is_called = |name: &Name| {
            let calls = |element: &model::Element| matches!(&element.kind, model::ElementKind::Block { callee, .. } if callee == name);
            self.project.pous.iter().any(|pou| matches!(&pou.body, Body::Drawn(_, all) if all.iter().any(calls)))
        };
        let roles: Vec<_> =
            programs.iter().map(|it| if is_called(&it.name) { Role::Called } else { Role::Alone }).collect();
        programs.into_iter().zip(roles).for_each(|(pou, role)| self.translate(pou, role));
        others.into_iter().for_each(|pou| self.translate(pou, Role::Called));
        self.notes.extend(self.refusals.drain(..).map(|refusal| format!("{refusal}, so it is left out")));
    }

    fn diagram(&mut self, file: &str, top: Option<&str>) -> Result<(), Box<Diagnostic>> {
        let (mut running, missing): (Vec<_>, Vec<_>) =
            self.project.programs.iter().partition(|program| self.pous.contains_key(&program.pou));
        for program in missing.iter().filter(|_| top.is_none()) {
            self.notes.push(format!("a task runs `{}`, which the file does not hold", program.pou.as_str()));
        }
        if self.dialect == Dialect::Codesys {
            running.sort_by_key(|program| program.priority);
        }
        match (top, &running[..]) {
            (None, [only @ ProgramInstance { schedule: Schedule::EachScan | Schedule::Every(_), .. }]) => {
                self.translate(self.pous[&only.pou], Role::Main(period_of(only)));
            }
            (None, [_, ..]) => self.configuration(&running),
            _ => {
                let pou = self.chosen(file, top)?;
                let own = self.project.programs.iter().filter(|program| program.pou == pou.name);
                self.translate(pou, Role::Main(own.chain(&self.project.programs).find_map(period_of)));
            }
        }
        if self.refusals.is_empty() {
            return Ok(());
        }
        let message = format!("{file} needs what fbdsim cannot run:\n{}", self.refusals.join("\n"));
        let drawn = self.project.pous.iter().filter(|pou| matches!(pou.body, Body::Drawn(..)));
        let drawn: Vec<_> = drawn.map(|pou| pou.name.as_str()).collect();
        Err(Box::new(match drawn.len() {
            0 => error(message),
            _ => error(message).hint(format!(
                "--top NAME runs one POU, and needs only what that POU uses; in FBD or ladder are {}",
                drawn.join(", ")
            )),
        }))
    }

    fn chosen(&self, file: &str, top: Option<&str>) -> Result<&'a Pou, Box<Diagnostic>> {
        let pous = &self.project.pous;
        let names = || pous.iter().map(|pou| pou.name.as_str());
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

    /// A diagram that holds the globals, and runs each program in its task.
    fn configuration(&mut self, programs: &[&ProgramInstance]) {
        let mut name = self.project.name.clone();
        while self.pous.contains_key(&name) {
            name = Name::new(&format!("{}_configuration", name.as_str()));
        }
        let global = |global: &Variable| Variable { section: Section::Global, ..global.clone() };
        let variables = self.project.globals.iter().map(global).collect();
        let body = Body::Drawn(Language::Fbd, Vec::new());
        let pou = Pou { name, kind: PouKind::Program, doc: String::new(), variables, body };
        let period = programs.iter().filter_map(|program| period_of(program)).reduce(common_divisor);
        programs.iter().for_each(|program| self.translate(self.pous[&program.pou], Role::Called));
        if self.refusals.is_empty()
            && let Err(what) = Translator::new(self, &pou, Role::Main(period)).configure(programs)
        {
            self.refusals.push(format!("the configuration has {what}"));
        }
    }

    fn text(&self) -> String {
        let library = format!("use \"dialects/{}\"\n", self.dialect.to_string().to_lowercase());
        let head = format!("format {FORMAT_VERSION}\n// Imported from PLCopen XML, in the {} dialect.\n", self.dialect);
        let parts = [&head].into_iter().chain(self.uses_variants.then_some(&library)).chain([&self.types.text]);
        parts.chain(&self.macros).filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

fn period_of(program: &ProgramInstance) -> Option<Duration> {
    if let Schedule::Every(period) = program.schedule { Some(period) } else { None }
}

fn common_divisor(a: Duration, b: Duration) -> Duration {
    if b == Duration::ZERO { a } else { common_divisor(b, Duration::from_micros(a.as_micros() % b.as_micros())) }
}
