//! The grammar of variables and types.

use super::initial::initial;
use super::lexer::TokenKind;
use super::parser::Parser;
use super::statements::BODY_ENDS;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{Initial, Section, TypeRef, Variable};
use crate::source::{Code, Span};
use crate::value::{Name, Scalar};

const SECTIONS: [(&str, Section); 8] = [
    ("VAR", Section::Local),
    ("VAR_INPUT", Section::Input),
    ("VAR_OUTPUT", Section::Output),
    ("VAR_IN_OUT", Section::InOut),
    ("VAR_TEMP", Section::Temporary),
    ("VAR_EXTERNAL", Section::Global),
    ("VAR_GLOBAL", Section::Global),
    // All instances and calls of the POU share it, as they do a global.
    ("VAR_STAT", Section::Global),
];
const SECTION_STARTS: &str = "VAR VAR_INPUT VAR_OUTPUT VAR_IN_OUT VAR_TEMP VAR_EXTERNAL VAR_GLOBAL VAR_STAT";

impl Parser<'_> {
    /// The variables of a list, if one starts here.
    pub(super) fn section(&mut self) -> Option<Vec<Variable>> {
        if self.is_any("VAR_INST VAR_ACCESS") {
            let (start, word) = (self.at, self.next().text);
            self.report(Problem::unsupported(word.to_ascii_uppercase()).at(self.span_from(start)));
            self.skip_to("END_VAR");
            self.next();
            return Some(Vec::new());
        }
        let (word, section) = SECTIONS.into_iter().find(|(word, _)| self.eat(word))?;
        let list = (word == "VAR_STAT").then(|| Name::new(word));
        let (mut is_constant, mut is_retained) = (false, false);
        while self.is_any("CONSTANT RETAIN NON_RETAIN PERSISTENT") && ![":", ","].contains(&self.ahead(1).text) {
            is_constant |= self.is("CONSTANT") && ![Section::Input, Section::InOut].contains(&section);
            is_retained |= self.is_any("RETAIN PERSISTENT");
            self.next();
        }
        let variables = self.variables(section, "END_VAR").into_iter();
        Some(variables.map(|variable| Variable { is_constant, is_retained, list: list.clone(), ..variable }).collect())
    }

    /// Up to `closer`, and that too.
    pub(super) fn variables(&mut self, section: Section, closer: &str) -> Vec<Variable> {
        let (opened, mut variables) = (self.span_from(self.at.saturating_sub(1)), Vec::new());
        while !self.eat(closer) {
            if self.is_at_end() || self.is_any(SECTION_STARTS) || self.is_any(BODY_ENDS) || self.is("END_TYPE") {
                self.report(Problem::new(Code::Syntax, format!("this list has no `{closer}`")).at(opened));
                break;
            }
            if !self.eat(";") {
                variables.extend(self.declaration(section, closer));
            }
        }
        self.eat(";");
        variables
    }

    /// `a, b AT %IX0.0 : BOOL := TRUE;`. After an error its names are still declared, so that their uses say no more.
    fn declaration(&mut self, section: Section, closer: &str) -> Vec<Variable> {
        let (start, mut names) = (self.at, Vec::new());
        let parsed = self.declared(&mut names, closer);
        if parsed.is_err() {
            self.at = self.at.max(start + 1);
            self.skip_to(&format!("; {closer} {SECTION_STARTS} {BODY_ENDS}"));
        }
        let (address, ty, initial) = parsed.unwrap_or_else(|problem| {
            self.report(problem.clone());
            (None, TypeRef::Faulty(problem), None)
        });
        let variable = |(name, span)| Variable {
            doc: self.trailing_comment().to_owned(),
            address: address.clone(),
            initial: initial.clone(),
            ..Variable::new(name, section, ty.clone(), span)
        };
        names.into_iter().map(variable).collect()
    }

    fn declared(
        &mut self,
        names: &mut Vec<(Name, Span)>,
        closer: &str,
    ) -> Checked<(Option<String>, TypeRef, Option<Initial>)> {
        let is_address = |parser: &Self| parser.is("AT") && parser.ahead(1).kind == TokenKind::Address;
        if is_address(self) {
            let unnamed = Variable::direct(self.ahead(1).text, self.span_from(self.at));
            names.extend(unnamed.map(|variable| (variable.name, variable.span)));
        } else {
            self.list(|parser| {
                let start = parser.at;
                parser.name("a variable")?;
                // The configuration names a variable by its path.
                while parser.eat(".") {
                    parser.name("a variable")?;
                }
                names.push((Name::new(&parser.text_from(start)), parser.span_from(start)));
                Ok(())
            })?;
        }
        let address_of =
            |parser: &mut Self| is_address(parser).then(|| [parser.next(), parser.next()][1].text.to_ascii_uppercase());
        let address = address_of(self);
        if self.is("EXTENDS") {
            return Err(Problem::unsupported("EXTENDS").at(self.span_from(self.at)));
        }
        self.expect(":")?;
        let (is_structure, ty) = (self.is_any("STRUCT UNION"), self.nested(Self::type_ref)?);
        // OpenPLC 4 writes it after the type.
        let address = address.or_else(|| address_of(self));
        let initial = self.eat(":=").then(|| self.initial_value()).transpose()?;
        if !self.eat(";") && !self.is(closer) && !is_structure {
            return Err(self.expected("`;`"));
        }
        Ok((address, ty, initial))
    }

    pub(super) fn type_ref(&mut self) -> Checked<TypeRef> {
        let start = self.at;
        let unsupported = |parser: &Self, what| TypeRef::Faulty(Problem::unsupported(what).at(parser.span_from(start)));
        if self.is("REF_TO") || (self.is_any("POINTER REFERENCE") && self.ahead(1).text.eq_ignore_ascii_case("TO")) {
            let what = if self.is("POINTER") { "pointers" } else { "references" };
            self.next();
            self.eat("TO");
            return self.nested(Self::type_ref).map(|_| unsupported(self, what));
        }
        if self.eat("STRUCT") {
            return Ok(TypeRef::Struct(self.variables(Section::Local, "END_STRUCT")));
        }
        if self.ahead(1).kind == TokenKind::Word && self.eat("UNION") {
            let union = unsupported(self, "UNION");
            self.variables(Section::Local, "END_UNION");
            return Ok(union);
        }
        if self.eat("ARRAY") {
            self.expect("[")?;
            let ranges = self.list(|parser| (!parser.eat("*")).then(|| parser.range()).transpose())?;
            let element =
                self.expect("]").and_then(|()| self.expect("OF")).and_then(|()| self.nested(Self::type_ref))?;
            return Ok(match ranges.into_iter().collect() {
                Some(ranges) => TypeRef::Array(ranges, element.into()),
                None => unsupported(self, "an array of any length, `ARRAY[*]`"),
            });
        }
        if self.is("(") {
            return self.enumeration();
        }
        self.name("a type")?;
        while self.eat(".") {
            self.name("a type")?;
        }
        let named = Name::new(&self.text_from(start));
        if named.is("STRING") || named.is("WSTRING") {
            let closer = [("(", ")"), ("[", "]")].into_iter().find(|(opener, _)| self.eat(opener));
            let length = closer.map(|(_, closer)| self.constant().and_then(|it| self.expect(closer).map(|()| it)));
            return Ok(if named.is("STRING") { TypeRef::String(length.transpose()?) } else { TypeRef::Named(named) });
        }
        if self.is_any("R_EDGE F_EDGE") {
            self.next();
            return Ok(unsupported(self, "R_EDGE and F_EDGE on an input; call an R_TRIG or an F_TRIG"));
        }
        let mut inside = (0..).map(|count| self.ahead(count)).take_while(|it| ![")", ";", ""].contains(&it.text));
        if self.is("(") && Scalar::named(named.as_str()).is_none() && !inside.any(|it| it.text == "..") {
            self.skip_to("; END_VAR");
            return Ok(unsupported(self, "arguments for the method FB_init"));
        }
        match self.ahead(2).text {
            _ if !self.is("(") => Ok(TypeRef::Named(named)),
            ":=" | "," | ")" => self.enumeration(),
            _ => {
                let limits = self.expect("(").and_then(|()| self.range())?;
                self.expect(")").map(|()| TypeRef::Subrange(limits, TypeRef::Named(named).into()))
            }
        }
    }

    /// CODESYS may name a base type after it.
    fn enumeration(&mut self) -> Checked<TypeRef> {
        self.expect("(")?;
        let value = |it: &mut Self| Ok((it.name("a value")?, it.eat(":=").then(|| it.constant()).transpose()?));
        let values = self.list(value)?;
        self.expect(")")?;
        self.at += usize::from(self.is_name());
        Ok(TypeRef::Enum(values))
    }

    fn range(&mut self) -> Checked<[String; 2]> {
        Ok([self.constant()?, self.expect("..").and_then(|()| self.constant())?])
    }

    /// The text of an expression, which is worked out once all constants are known.
    pub(super) fn constant(&mut self) -> Checked<String> {
        let start = self.at;
        self.expression().map(|_| self.text_from(start))
    }

    fn initial_value(&mut self) -> Checked<Initial> {
        let start = self.at;
        while !self.is_at_end() && !self.is_any("; : END_VAR END_STRUCT END_TYPE") {
            self.next();
        }
        if self.at == start { Err(self.expected("a value")) } else { Ok(initial(&self.text_from(start))) }
    }
}
