//! The grammar of a whole `.st` file: its types, globals, POUs and configuration, in any order.

use rustc_hash::FxHashSet;

use super::lexer::TokenKind;
use super::mistakes::untyped_result;
use super::parser::Parser;
use super::statements::BODY_ENDS;
use crate::iec::ladder;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{
    Pou, PouBody, PouKind, ProgramInstance, ProgramWire, Project, Section, Trigger, TypeRef, Variable,
};
use crate::iec::tree::{Action, Statement, TextBody};
use crate::source::{Code, Span};
use crate::value::{Duration, Name, NameMap};

const STARTS: &str = "PROGRAM FUNCTION FUNCTION_BLOCK TYPE VAR_GLOBAL CONFIGURATION";

struct Task {
    priority: u32,
    trigger: Trigger,
}

impl Parser<'_> {
    /// An error inside a POU stays with it, and counts only if that is run. `list` is a name for the file's globals.
    pub(super) fn file(&mut self, project: &mut Project, list: Option<&Name>) {
        while !self.is_at_end() {
            let start = self.at;
            if let Err(problem) = self.item(project, list) {
                self.report(problem);
                self.at = self.at.max(start + 1);
                self.skip_to(STARTS);
            }
            project.problems.append(&mut self.problems);
        }
    }

    /// Whether something starts here that no body could start with.
    pub(super) fn is_at_item(&self) -> bool {
        self.is_any("PROGRAM FUNCTION FUNCTION_BLOCK TYPE CONFIGURATION")
    }

    fn item(&mut self, project: &mut Project, list: Option<&Name>) -> Checked<()> {
        let start = self.at;
        if let Some((word, kind)) = self.pou_keyword() {
            project.pous.push(self.pou(start, word, kind));
        } else if self.eat("TYPE") {
            for declared in self.variables(Section::Local, "END_TYPE") {
                // An error in a field may have lost another, so none of the type can be trusted.
                let ty = self.problems.first().map_or(declared.ty.clone(), |problem| TypeRef::Faulty(problem.clone()));
                let is_second = project.types.contains_key(&declared.name);
                let ty = if is_second { TypeRef::Faulty(declared_twice(&declared.name, declared.span)) } else { ty };
                project.types.insert(declared.name.clone(), Variable { ty, ..declared });
            }
        } else if self.is("VAR_GLOBAL") {
            let globals = self.section().unwrap_or_default().into_iter();
            project.globals.extend(globals.map(|global| Variable { list: list.cloned(), ..global }));
        } else if self.is_any("VAR_CONFIG VAR_ACCESS") {
            self.setting(project, &mut NameMap::default())?;
        } else if self.eat("CONFIGURATION") {
            let name = self.name("the configuration")?;
            if project.configuration.replace((name.clone(), self.span_from(start))).is_some() {
                self.report(Problem::unsupported("a second configuration").at(self.span_from(start)));
            }
            project.name = name;
            self.configuration(project);
        } else if self.is_any("INTERFACE NAMESPACE CLASS METHOD PROPERTY USING") {
            let word = self.next().text.to_ascii_uppercase();
            return Err(Problem::unsupported(word).at(self.span_from(start)));
        } else if !self.eat(";") {
            return Err(self.stray());
        }
        Ok(())
    }

    /// `word` is the keyword that has opened it, at the token `start`.
    fn pou(&mut self, start: usize, word: &str, kind: PouKind) -> Pou {
        while self.is_any("PUBLIC PRIVATE PROTECTED INTERNAL FINAL")
            && !self.ahead(1).starts_line
            && self.ahead(1).kind == TokenKind::Word
        {
            self.next();
        }
        let (name, span, mut variables) = (self.pou_name(word), self.span_from(start), Vec::new());
        if self.eat(":") {
            let result = self.type_ref();
            variables.extend(self.or_report(result).map(|ty| Variable::new(name.clone(), Section::Output, ty, span)));
        }
        if self.is_any("EXTENDS IMPLEMENTS") {
            let (start, word) = (self.at, self.next().text.to_ascii_uppercase());
            self.report(Problem::unsupported(word).at(self.span_from(start)));
            while !self.peek().starts_line {
                self.next();
            }
        }
        self.eat(";");
        let mut body = self.variables_and_body(&mut variables);
        self.close_pou(word, &name, span);
        while self.is_at_member() {
            self.member(&mut body);
        }
        let (declared_name, doc) = (name.clone(), String::new());
        let mut pou = Pou { name, declared_name, kind, doc, variables, body: self.finish_body(body, start), span };
        if let (Some(problem), PouBody::Text(body, _)) = (untyped_result(&pou), &mut pou.body) {
            body.problems.push(problem);
        }
        pou
    }

    /// A POU with nothing around its declarations and statements, which are all of the text.
    pub(super) fn bare_pou(&mut self, name: Name, kind: PouKind, span: Span) -> Pou {
        let mut variables = Vec::new();
        let body = self.variables_and_body(&mut variables);
        if !self.is_at_end() {
            let hint = "declarations come first, and the text ends with its `}`";
            self.report(self.expected("a statement").hint(hint));
        }
        let (declared_name, doc) = (name.clone(), String::new());
        Pou { name, declared_name, kind, doc, variables, body: self.finish_body(body, 0), span }
    }

    /// Its POU starts with the token at `start`.
    fn finish_body(&mut self, mut body: TextBody, start: usize) -> PouBody {
        let mut seen = FxHashSet::default();
        for action in body.actions.iter().filter(|action| !seen.insert(&action.name)) {
            self.report(declared_twice(&action.name, action.span));
        }
        (body.written, body.problems) = (self.written_from(start), std::mem::take(&mut self.problems));
        body.rungs.sort_by_key(|rung| rung.action.is_some());
        let elements = ladder::wire(&mut body.rungs, std::mem::take(&mut self.executed));
        PouBody::Text(Box::new(body), elements)
    }

    fn variables_and_body(&mut self, variables: &mut Vec<Variable>) -> TextBody {
        while let Some(section) = self.section() {
            variables.extend(section);
        }
        repeated(variables).for_each(|problem| self.report(problem));
        let mut body = TextBody::default();
        self.declares_rung = variables.iter().any(|variable| variable.name.is("RUNG"));
        self.skip_begin();
        loop {
            match self.late_declarations() {
                Some(problem) => {
                    self.report(problem);
                    self.skip_to(BODY_ENDS);
                }
                None if body.statements.is_empty()
                    && body.rungs.iter().all(|it| it.action.is_some())
                    && self.is_at_chart() =>
                {
                    self.chart(&mut body)
                }
                None if body.statements.is_empty() && self.is_at_rung() => body.rungs.extend(self.rungs(None)),
                None => body.statements.extend(self.statements_or_instructions()),
            }
            if !self.is_at_member() {
                return body;
            }
            self.member(&mut body);
        }
    }

    fn statements_or_instructions(&mut self) -> Vec<Statement> {
        if self.is_at_instructions() { self.instructions() } else { self.statements() }
    }

    pub(super) fn member(&mut self, body: &mut TextBody) {
        let (start, word, name) = (self.at, self.next().text.to_ascii_uppercase(), Name::new(self.next().text));
        let closer = format!("END_{word}");
        if word == "ACTION" {
            self.eat(":");
            let (first, mut action) = (self.at, Action::new(name, Span::NOWHERE));
            match self.is_at_rung() {
                true => body.rungs.extend(self.rungs(Some(&action.name))),
                false => action.statements = self.statements_or_instructions(),
            }
            action.written = self.written_around(first);
            self.eat(&closer);
            body.actions.push(Action { span: self.span_from(start), ..action });
        } else {
            let what = if word == "METHOD" { "methods" } else { "properties" };
            self.report(Problem::unsupported(what).at(self.span_from(start)));
            self.skip_to(&format!("{closer} {BODY_ENDS}"));
            self.eat(&closer);
        }
    }

    fn configuration(&mut self, project: &mut Project) {
        let mut tasks = NameMap::default();
        while !self.eat("END_CONFIGURATION") {
            let start = self.at;
            if let Err(problem) = self.setting(project, &mut tasks) {
                self.report(problem);
                self.at = self.at.max(start + usize::from(!self.is_at_end()));
                self.skip_to("; TASK PROGRAM END_RESOURCE END_CONFIGURATION");
                if self.is_at_end() {
                    return;
                }
            }
        }
    }

    fn setting(&mut self, project: &mut Project, tasks: &mut NameMap<Task>) -> Checked<()> {
        if self.is("VAR_GLOBAL") {
            project.globals.extend(self.section().unwrap_or_default());
        } else if self.eat("VAR_CONFIG") {
            project.instance_settings.extend(self.variables(Section::Local, "END_VAR"));
        } else if self.eat("VAR_ACCESS") {
            // It gives other devices names for variables, and changes nothing that runs.
            self.skip_to("END_VAR END_CONFIGURATION");
            self.expect("END_VAR")?;
        } else if self.eat("RESOURCE") {
            self.name("the resource").and_then(|_| self.expect("ON")).and_then(|()| self.name("a processor"))?;
        } else if self.eat("TASK") {
            tasks.insert(self.name("the task")?, self.task()?);
        } else if self.is("PROGRAM") {
            project.programs.push(self.program_instance(tasks)?);
        } else if !self.eat("END_RESOURCE") && !self.eat(";") {
            return Err(self.expected("RESOURCE, TASK, PROGRAM, VAR_GLOBAL or END_CONFIGURATION"));
        }
        Ok(())
    }

    fn task(&mut self) -> Checked<Task> {
        let (mut priority, mut event, mut period) = (u32::MAX, None, Duration::ZERO);
        self.expect("(")?;
        self.list(|parser| {
            let (start, setting) = (parser.at, parser.name("a setting")?);
            let text = parser.expect(":=").and_then(|()| parser.constant())?;
            let misfit = |what| {
                Problem::new(Code::BadDeclaration, format!("{setting} has to be {what}")).at(parser.span_from(start))
            };
            match setting.as_str().to_ascii_uppercase().as_str() {
                "INTERVAL" => period = text.parse().map_err(|_| misfit("a time, such as `T#100ms`"))?,
                "PRIORITY" => priority = text.parse().map_err(|_| misfit("a number"))?,
                "SINGLE" => event = Some(text),
                _ => return Err(misfit("one of INTERVAL, PRIORITY and SINGLE")),
            }
            Ok(())
        })?;
        self.expect(")")?;
        let cyclic = if period > Duration::ZERO { Trigger::Every(period) } else { Trigger::EachScan };
        Ok(Task { priority, trigger: event.map_or(cyclic, Trigger::Event) })
    }

    fn program_instance(&mut self, tasks: &NameMap<Task>) -> Checked<ProgramInstance> {
        let start = self.at;
        self.next();
        if self.is("RETAIN") {
            return Err(Problem::unsupported("RETAIN on a whole program").at(self.span_from(start)));
        }
        self.eat("NON_RETAIN");
        let (name, mut priority, mut trigger) = (self.name("the program's instance")?, u32::MAX, Trigger::EachScan);
        if self.eat("WITH") {
            let (at, name) = (self.at, self.name("a task")?);
            let unknown =
                || Problem::new(Code::UnknownName, format!("there is no task `{name}`")).at(self.span_from(at));
            let task =
                tasks.get(&name).ok_or_else(|| unknown().suggest(name.as_str(), tasks.keys().map(Name::as_str)))?;
            (priority, trigger) = (task.priority, task.trigger.clone());
        }
        let (pou, span) = (self.expect(":").and_then(|()| self.name("a program"))?, self.span_from(start));
        let mut wires = Vec::new();
        if self.eat("(") && !self.eat(")") {
            wires = self.list(Self::program_wire)?;
            self.expect(")")?;
        }
        Ok(ProgramInstance { name, pou, priority, trigger, wires, span })
    }

    /// `pin := value` or `pin => variable`
    fn program_wire(&mut self) -> Checked<ProgramWire> {
        let (start, pin) = (self.at, self.name("a pin")?);
        if self.is("WITH") {
            return Err(Problem::unsupported("a task for one instance inside a program").at(self.span_from(start)));
        }
        let is_output = self.eat("=>");
        if !is_output {
            self.expect(":=")?;
        }
        Ok(ProgramWire { pin, is_output, text: self.constant()?, span: self.span_from(start) })
    }
}

/// Does what has to wait until all of a project's files have been read.
pub fn finish(project: &mut Project) {
    let mut seen = FxHashSet::default();
    let twice = project.pous.iter().filter(|pou| !seen.insert(&pou.name));
    project.problems.extend(twice.map(|pou| declared_twice(&pou.name, pou.span)));
    project.problems.extend(repeated(&project.globals));

    // `motor.speed` has to mean a field of the variable `motor`, whatever a file is called.
    let variables = project.pous.iter().flat_map(|pou| &pou.variables).chain(&project.globals);
    let taken: FxHashSet<_> = variables.map(|it| &it.name).chain(project.types.keys()).cloned().collect();
    for global in &mut project.globals {
        global.list.take_if(|list| taken.contains(list));
    }
}

fn repeated(variables: &[Variable]) -> impl Iterator<Item = Problem> {
    let mut seen = FxHashSet::default();
    variables.iter().filter(move |it| !seen.insert(&it.name)).map(|it| declared_twice(&it.name, it.span))
}

fn declared_twice(name: &Name, span: Span) -> Problem {
    Problem::new(Code::DeclaredTwice, format!("`{name}` is declared twice")).at(span).hint("letter case does not count")
}
