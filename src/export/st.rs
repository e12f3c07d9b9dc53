//! An export as Structured Text.

use std::fmt::{self, Display};

use super::project::{
    Body, CONFIGURATION, DataType, Expression, INSTANCE, Initial, InstanceCall, Pou, PouKind, Project, RESOURCE,
    Section, Statement, TASK, Variable,
};
use crate::model::network::{Chart, ChartStep};
use crate::value::{Duration, Name};

const INDENT: &str = "    ";
const WIDTH: usize = 116;
/// A space at which a line may be broken. No name, string or comment holds a control character.
const BREAK: char = '\u{1}';

/// Each operator with its sign and how tightly that binds.
const OPERATORS: [(&str, &str, u8); 16] = [
    ("OR", "OR", 1),
    ("XOR", "XOR", 1),
    ("AND", "AND", 1),
    ("EQ", "=", 2),
    ("NE", "<>", 2),
    ("LT", "<", 2),
    ("LE", "<=", 2),
    ("GT", ">", 2),
    ("GE", ">=", 2),
    ("ADD", "+", 3),
    ("SUB", "-", 3),
    ("MUL", "*", 4),
    ("DIV", "/", 4),
    ("MOD", "MOD", 4),
    ("NOT", "NOT ", 5),
    ("NEG", "-", 5),
];

pub fn is_operator(name: &str) -> bool {
    OPERATORS.iter().any(|(own, ..)| *own == name)
}

pub fn print(project: &Project) -> String {
    let mut out = Printer::default();
    out.comment(&project.remark);
    if !project.types.is_empty() {
        out.line("");
        out.nested("TYPE", "END_TYPE", |out| project.types.iter().for_each(|(name, ty)| out.data_type(name, ty)));
    }
    project.pous.iter().for_each(|pou| out.pou(pou));
    out.line("");
    out.nested(&format!("CONFIGURATION {CONFIGURATION}"), "END_CONFIGURATION", |out| {
        out.nested(&format!("RESOURCE {RESOURCE} ON PLC"), "END_RESOURCE", |out| {
            out.line(&format!("TASK {TASK}(INTERVAL := {}, PRIORITY := 0);", time(project.period)));
            let program = project.pous.last().map_or("", |program| &program.name);
            out.line(&format!("PROGRAM {INSTANCE} WITH {TASK} : {program};"));
        });
    });
    out.text
}

pub fn print_statements(statements: &[Statement]) -> String {
    let mut out = Printer::default();
    out.statements(statements);
    out.text
}

/// In one unit, since matiec refuses a literal that leaves out a unit between two others.
pub fn time(time: Duration) -> String {
    let units = [("d", 86_400_000_000), ("h", 3_600_000_000), ("m", 60_000_000), ("s", 1_000_000), ("ms", 1000)];
    match units.into_iter().find(|(_, micros)| time.as_micros() % micros == 0) {
        _ if time == Duration::ZERO => "T#0s".to_owned(),
        Some((unit, micros)) => format!("T#{}{unit}", time.as_micros() / micros),
        None => format!("T#{}ms", time.as_millis()),
    }
}

/// Its lines, with nothing in them that could end a comment, start one, or upset an XML reader.
pub fn comment_lines(text: &str) -> Vec<String> {
    let is_unfit = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
    let line = |line: &str| line.replace(is_unfit, " ").trim().replace("(*", "( *").replace("*)", "* )");
    text.split(['\r', '\n']).map(line).filter(|line| !line.is_empty()).collect()
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn line(&mut self, line: &str) {
        let mut current = INDENT.repeat(self.depth);
        for (at, piece) in line.split(BREAK).enumerate() {
            if at > 0 && current.len() + piece.len() >= WIDTH {
                self.text += &(std::mem::replace(&mut current, INDENT.repeat(self.depth + 1)) + "\n");
            } else if at > 0 {
                current.push(' ');
            }
            current += piece;
        }
        self.text += current.trim_end();
        self.text.push('\n');
    }

    fn comment(&mut self, text: &str) {
        comment_lines(text).iter().for_each(|line| self.line(&format!("(* {line} *)")));
    }

    fn indented(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.line(head);
        self.depth += 1;
        inside(self);
        self.depth -= 1;
    }

    fn nested(&mut self, head: &str, end: &str, inside: impl FnOnce(&mut Self)) {
        self.indented(head, inside);
        self.line(end);
    }

    fn data_type(&mut self, name: &str, ty: &DataType) {
        let DataType::Structure(fields) = ty else { return self.line(&format!("{name} : {ty};")) };
        self.nested(&format!("{name} : STRUCT"), "END_STRUCT;", |out| {
            fields.iter().for_each(|(name, ty)| out.data_type(name, ty))
        });
    }

    fn pou(&mut self, pou: &Pou) {
        let (word, result) = match &pou.kind {
            PouKind::Program => ("PROGRAM", String::new()),
            PouKind::FunctionBlock => ("FUNCTION_BLOCK", String::new()),
            PouKind::Function(result) => ("FUNCTION", format!(" : {result}")),
        };
        self.line("");
        self.comment(&pou.doc);
        self.nested(&format!("{word} {}{result}", pou.name), &format!("END_{word}"), |out| {
            pou.lists().iter().for_each(|list| out.variables(list));
            out.line("");
            match &pou.body {
                Body::Text(statements) | Body::Sheet(statements) => out.statements(statements),
                Body::Chart(chart, actions) => out.chart(chart, actions),
                Body::Ladder(_) => unreachable!("rungs are kept only for XML"),
            }
        });
    }

    fn variables(&mut self, list: &[&Variable]) {
        let word = match list[0].section {
            Section::Input => "VAR_INPUT",
            Section::Output => "VAR_OUTPUT",
            Section::Constant => "VAR CONSTANT",
            Section::Local => "VAR",
        };
        self.nested(&format!("{word}{}", if list[0].is_retained { " RETAIN" } else { "" }), "END_VAR", |out| {
            for Variable { name, ty, initial, address, doc, .. } in list {
                let address = address.as_ref().map(|address| format!(" AT {address}")).unwrap_or_default();
                let initial =
                    initial.as_ref().map(|initial| format!(" := {}", initial_text(initial))).unwrap_or_default();
                let doc = Some(comment_lines(doc).join(" ")).filter(|doc| !doc.is_empty());
                out.line(&format!(
                    "{name}{address} : {ty}{initial};{}",
                    doc.map(|it| format!(" (* {it} *)")).unwrap_or_default()
                ));
            }
        });
    }

    fn chart(&mut self, chart: &Chart, actions: &[Vec<Statement>]) {
        let steps = |names: &[Name]| match names {
            [only] => only.as_str().to_owned(),
            _ => format!("({})", names.iter().map(Name::as_str).collect::<Vec<_>>().join(", ")),
        };
        for ChartStep { name, is_initial, comment, associations, .. } in &chart.steps {
            self.comment(comment);
            self.nested(
                &format!("{}STEP {}:", if *is_initial { "INITIAL_" } else { "" }, name.as_str()),
                "END_STEP",
                |out| {
                    for it in associations {
                        let time = it.time.as_ref().map(|time| format!(", {time}")).unwrap_or_default();
                        out.line(&format!("{}({}{time});", it.action.as_str(), it.qualifier.letters()));
                    }
                },
            );
        }
        for it in &chart.transitions {
            let priority = it.priority.map(|priority| format!(" (PRIORITY := {priority})")).unwrap_or_default();
            let head = format!("TRANSITION{priority} FROM {} TO {}", steps(&it.from), steps(&it.to));
            self.nested(&head, "END_TRANSITION", |out| out.line(&format!(":= {};", it.condition())));
        }
        for (action, statements) in chart.actions.iter().zip(actions) {
            self.nested(&format!("ACTION {}:", action.name.as_str()), "END_ACTION", |out| out.statements(statements));
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
        if statements.iter().all(|statement| matches!(statement, Statement::Comment(_))) {
            // matiec takes no empty list of statements.
            self.line("IF FALSE THEN RETURN; END_IF;");
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let mut otherwise: &[Statement] = &[];
        let end = match statement {
            Statement::Comment(text) => return self.comment(text),
            Statement::Text(text) => return text.lines().for_each(|line| self.line(line)),
            Statement::Assign(variable, value) => return self.line(&format!("{variable} := {};", value.breakable())),
            Statement::Call(InstanceCall { instance, enable, inputs, outputs, .. }) => {
                let inputs = inputs.iter().map(|(pin, value)| format!("{pin} := {}", value.breakable()));
                let pins = inputs.chain(outputs.iter().map(|(pin, variable)| format!("{pin} => {variable}")));
                let call = format!("{instance}({});", with_commas(pins));
                let Some(enable) = enable else { return self.line(&call) };
                self.indented(&format!("IF {} THEN", enable.breakable()), |out| out.line(&call));
                "END_IF;"
            }
            Statement::If(branches, rest) => {
                for (at, (condition, body)) in branches.iter().enumerate() {
                    let word = if at == 0 { "IF" } else { "ELSIF" };
                    self.indented(&format!("{word} {} THEN", condition.breakable()), |out| out.statements(body));
                }
                otherwise = rest;
                "END_IF;"
            }
            Statement::Case(selector, branches, rest) => {
                self.indented(&format!("CASE {} OF", selector.breakable()), |out| {
                    branches
                        .iter()
                        .for_each(|(labels, body)| out.indented(&format!("{labels}:"), |out| out.statements(body)));
                });
                otherwise = rest;
                "END_CASE;"
            }
            Statement::For(counter, [first, last], step, body) => {
                let step = step.as_ref().map(|step| format!(" BY {step}")).unwrap_or_default();
                self.indented(&format!("FOR {counter} := {first} TO {last}{step} DO"), |out| out.statements(body));
                "END_FOR;"
            }
            Statement::While(condition, body) => {
                self.indented(&format!("WHILE {} DO", condition.breakable()), |out| out.statements(body));
                "END_WHILE;"
            }
            Statement::Repeat(body, condition) => {
                self.indented("REPEAT", |out| out.statements(body));
                self.line(&format!("UNTIL {}", condition.breakable()));
                "END_REPEAT;"
            }
        };
        if !otherwise.is_empty() {
            self.indented("ELSE", |out| out.statements(otherwise));
        }
        self.line(end);
    }
}

fn with_commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(&format!(",{BREAK}"))
}

fn initial_text(initial: &Initial) -> String {
    match initial {
        Initial::Simple(text) => text.clone(),
        Initial::Array(runs) => {
            let run = |(count, it): &(usize, Initial)| {
                if *count == 1 { initial_text(it) } else { format!("{count}({})", initial_text(it)) }
            };
            format!("[{}]", with_commas(runs.iter().map(run)))
        }
        Initial::Structure(fields) => {
            format!("({})", with_commas(fields.iter().map(|(name, it)| format!("{name} := {}", initial_text(it)))))
        }
    }
}

impl Expression {
    fn sign(&self) -> Option<(&'static str, u8)> {
        let Self::Operator(name, _) = self else { return None };
        OPERATORS.iter().find(|(own, ..)| own == name).map(|(_, sign, strength)| (*sign, *strength))
    }

    fn breakable(&self) -> String {
        let (operands, (sign, strength)) = match self {
            Self::Text(text) => return text.clone(),
            Self::Function { name, inputs, is_formal } => {
                let input = |(pin, it): &(String, Self)| {
                    if *is_formal { format!("{pin} := {}", it.breakable()) } else { it.breakable() }
                };
                return format!("{name}({})", with_commas(inputs.iter().map(input)));
            }
            Self::Operator(_, operands) => (operands, self.sign().unwrap_or_default()),
        };
        let operand = |(at, operand): (usize, &Self)| {
            let text = operand.breakable();
            // Only a sum or a product goes on from its left without brackets, so that no reader has to think.
            let goes_on = at == 0 && (3..=4).contains(&strength);
            let is_loose = operand.sign().is_some_and(|(_, own)| own < strength || (own == strength && !goes_on));
            if is_loose || (text.starts_with('-') && strength > 2 && !goes_on) { format!("({text})") } else { text }
        };
        match &operands.iter().enumerate().map(operand).collect::<Vec<_>>()[..] {
            [only] => format!("{sign}{only}"),
            several => several.join(&format!("{BREAK}{sign} ")),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.breakable().replace(BREAK, " "))
    }
}

impl Display for DataType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => out.write_str(name),
            Self::String(None) => out.write_str("STRING"),
            Self::String(Some(capacity)) => write!(out, "STRING[{capacity}]"),
            Self::Array(dimensions, element) => {
                let ranges: Vec<_> = dimensions.iter().map(|it| format!("{}..{}", it.first, it.last())).collect();
                write!(out, "ARRAY[{}] OF {element}", ranges.join(", "))
            }
            Self::Enumeration(values) => write!(out, "({})", with_commas(values.iter().cloned())),
            Self::Structure(_) => out.write_str("STRUCT"),
        }
    }
}
