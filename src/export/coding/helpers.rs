//! The POUs of `helpers.st`, each added to an export when it is first needed for a type.

use super::library::Library;
use crate::export::project::{Body, DataType, Initial, Pou, PouKind, Section, Statement, Variable};
use crate::iec::variable_lists;
use crate::value::{Kind, Type, Value};

const HELPERS: &str = include_str!("helpers.st");

/// Each name that a variable has in one of them.
pub fn variable_names() -> impl Iterator<Item = String> {
    let declarations =
        HELPERS.split("\n\n").flat_map(|text| variable_lists(text, 0..text.len())).flat_map(|it| it.declarations);
    declarations.flat_map(|it| it.names).map(|name| name.as_str().to_owned())
}

fn template(stem: &str) -> Option<&'static str> {
    let declares = |text: &&str| {
        text.lines().nth(1).is_some_and(|head| head.split(' ').nth(1).map(|name| &name[1..]) == Some(stem))
    };
    HELPERS.split("\n\n").skip(1).find(declares)
}

impl Library {
    /// `choices` counts the inputs of one that takes any number.
    pub fn helper(&mut self, stem: &str, ty: &Type, choices: usize) -> &Pou {
        let text = template(stem).unwrap_or_else(|| unreachable!("{stem} is in helpers.st"));
        let count = if choices > 0 { choices.to_string() } else { String::new() };
        let wanted =
            if text.contains("$T") { format!("{stem}{count}_{}", self.data_type(ty)) } else { stem.to_owned() };
        if !self.helpers.contains_key(&wanted) {
            let name = self.names.global(&wanted, "Helper");
            self.helpers.insert(wanted.clone(), name.clone());
            let mut pieces = text.split('$');
            let mut filled = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let (word, rest) = piece
                    .split_at(piece.find(|it: char| !it.is_ascii_alphabetic() && it != '_').unwrap_or(piece.len()));
                filled += &if word == stem { name.clone() } else { self.placeholder(word, &name, ty, choices) };
                filled += rest;
            }
            self.pous.push(read(name, &filled));
        }
        let name = &self.helpers[&wanted];
        self.pous.iter().rfind(|pou| pou.name == *name).unwrap_or_else(|| unreachable!("no helper uses itself"))
    }

    fn placeholder(&mut self, word: &str, helper: &str, ty: &Type, choices: usize) -> String {
        let (repr, own) = (ty.leaf_reprs()[0], self.data_type(ty).to_string());
        let value = |bits| Value { ty: ty.clone(), leaves: vec![bits] };
        let lines = |lines: Vec<String>| lines.join("\n");
        match word {
            "T" => own,
            "ZERO" => self.literal(&value(0), false),
            "MINUS_ONE" => if repr.is_signed() { "-1" } else { "1" }.to_owned(),
            "MOST" => self.literal(&value(repr.wrap(*repr.range().end())), false),
            "LEAST" if repr.is_signed() => format!("{own}#{} - {own}#1", repr.range().start() + 1),
            "LEAST" => "0".to_owned(),
            "REAL_MOST" => format!("{}.0", repr.range().end()),
            "REAL_LEAST" => format!("{}.0", repr.range().start()),
            "WIDTH" => repr.width().to_string(),
            "UNIT" => if self.target.rules().counts_seconds { "1000000.0" } else { "1000.0" }.to_owned(),
            "FOREVER" => if self.is_for_matiec() { "T#10000d" } else { "T#49d" }.to_owned(),
            "COUNTER" => format!("CTU_{own}").replace("CTU_INT", "CTU"),
            "INPUTS" => (0..choices).map(|at| format!("IN{at} : {own}; ")).collect(),
            "CHOICES" => lines((0..choices).map(|at| format!("    {at}: {helper} := IN{at};")).collect()),
            "POSITIONS" if let Kind::Enum(enumeration) = ty.kind() => {
                let positions = 0..enumeration.variants.len() as u64;
                lines(
                    positions.map(|at| format!("    {}: {helper} := {at};", self.literal(&value(at), false))).collect(),
                )
            }
            other => self.helper(other, ty, 0).name.clone(),
        }
    }
}

fn read(name: String, text: &str) -> Pou {
    let (lists, mut lines) = (variable_lists(text, 0..text.len()), text.lines());
    let doc = lines.next().unwrap_or_default().trim_start_matches("(* ").trim_end_matches(" *)").to_owned();
    let result = lines.next().and_then(|head| head.split_once(" : ")).map(|(_, ty)| DataType::Named(ty.to_owned()));
    let mut variables = Vec::new();
    for list in &lists {
        let section =
            [("VAR_INPUT", Section::Input), ("VAR_OUTPUT", Section::Output)].into_iter().find(|it| it.0 == list.head);
        variables.extend(list.declarations.iter().map(|it| Variable {
            section: section.map_or(Section::Local, |(_, section)| section),
            initial: (!it.initial.is_empty()).then(|| Initial::Simple(it.initial.clone())),
            ..Variable::local(it.names[0].as_str().to_owned(), DataType::Named(it.ty.clone()))
        }));
    }
    let body = text[lists.last().map_or(0, |list| list.range.end)..].trim().rsplit_once('\n').unwrap_or_default().0;
    let (kind, body) =
        (result.map_or(PouKind::FunctionBlock, PouKind::Function), vec![Statement::Text(body.to_owned())]);
    Pou { name, kind, doc, variables, body: Body::Text(body) }
}
