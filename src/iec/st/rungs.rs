//! The grammar of ladder as text, as in `RUNG <[start] | [motor]> [/stop] (motor);`.

use super::TextLanguage;
use super::lexer::TokenKind;
use super::parser::{Parser, is_keyword};
use super::statements::BODY_ENDS;
use crate::iec::problem::{Checked, Problem};
use crate::limits;
use crate::model::network::{
    Edge, Element, Item, Latching, Modifiers, PinWire, Rung, RungBox, RungPin, Series, Symbol,
};
use crate::source::Code;
use crate::value::Name;

const FORMS: &str = "a contact is `[start]` or `[/stop]`, a coil `(motor)`, and branches are `<[a] | [b]>`";

impl Parser<'_> {
    /// A variable may be called `rung` too.
    pub(super) fn is_at_rung(&self) -> bool {
        self.is("RUNG") && ![":=", "."].contains(&self.ahead(1).text) && !self.declares_rung
    }

    /// Up to the end of the POU or the action.
    pub(super) fn rungs(&mut self, action: Option<&Name>) -> Vec<Rung> {
        let mut rungs = Vec::new();
        while !self.is_at_body_end() {
            let start = self.at;
            match self.rung() {
                Ok(rung) => rungs.push(Rung { action: action.cloned(), ..rung }),
                Err(problem) => {
                    self.report(problem);
                    self.at = self.at.max(start + 1);
                    self.skip_to(&format!("RUNG ACTION {BODY_ENDS}"));
                }
            }
        }
        rungs
    }

    fn rung(&mut self) -> Checked<Rung> {
        let start = self.at;
        self.expect("RUNG")?;
        let label = (self.ahead(1).text == ":").then(|| self.name("a label")).transpose()?;
        self.at += usize::from(label.is_some());
        let series = self.series(0)?;
        if !self.eat(";") {
            return Err(self.expected("a contact, a coil, a box or `;`").hint(FORMS));
        }
        let (comment, span) = self.with_comments(start);
        Ok(Rung { label, series, comment, span, ..Rung::default() })
    }

    fn series(&mut self, depth: usize) -> Checked<Series> {
        if depth > limits::BRANCH_DEPTH {
            let message = format!("branches and boxes lie more than {} deep in one another", limits::BRANCH_DEPTH);
            return Err(Problem::too_large(message).at(self.span_from(self.at)));
        }
        let mut series = Series::new();
        loop {
            let start = self.at;
            let symbol = if self.is("<") {
                series.extend(self.branches(depth)?);
                continue;
            } else if self.eat("..") {
                Symbol::Gap
            } else if self.eat("[") {
                self.contact().and_then(|symbol| self.expect("]").map(|()| symbol))?
            } else if self.eat("(") {
                self.coil().and_then(|symbol| self.expect(")").map(|()| symbol))?
            } else if self.is_at_box() {
                Symbol::Box(self.rung_box(depth)?.into())
            } else {
                return Ok(series);
            };
            let span = self.span_from(start);
            let turn = self.eat("@").then(|| self.turn()).transpose()?;
            series.push(Item::Element(Element { span, turn, ..Element::new(symbol) }));
        }
    }

    fn turn(&mut self) -> Checked<u32> {
        let turn = self.peek().text.parse().ok().filter(|turn| *turn > 0);
        turn.ok_or_else(|| self.expected("a number from 1 on")).inspect(|_| self.at += 1)
    }

    fn is_at_box(&self) -> bool {
        let is_function = self.is_any("AND OR XOR MOD") && self.ahead(1).text == "(";
        is_function || (self.is_name() && !self.is("RUNG") && !self.is_at_body_end())
    }

    /// One branch alone is a series.
    fn branches(&mut self, depth: usize) -> Checked<Series> {
        self.expect("<")?;
        let mut branches = vec![self.series(depth + 1)?];
        while self.eat("|") {
            branches.push(self.series(depth + 1)?);
        }
        if !self.eat(">") {
            return Err(self.expected("`|` or `>`").hint(FORMS));
        }
        Ok(if branches.len() > 1 { vec![Item::Parallel(branches)] } else { branches.remove(0) })
    }

    fn contact(&mut self) -> Checked<Symbol> {
        if self.eat(">") {
            return self.name("a connector").map(Symbol::Continuation);
        }
        let (is_value, modifiers) = (self.eat("="), self.modifiers("P N"));
        let text = self.constant()?;
        Ok(if is_value { Symbol::Read(text, modifiers) } else { Symbol::Contact(text, modifiers) })
    }

    fn coil(&mut self) -> Checked<Symbol> {
        if self.eat(">") {
            return self.name("a connector").map(Symbol::Connector);
        } else if self.ahead(1).kind == TokenKind::Word && self.eat("JMP") {
            return self.name("a label").map(Symbol::Jump);
        } else if self.eat("RETURN") {
            return Ok(Symbol::Return);
        }
        let (is_value, modifiers) = (self.eat("="), self.modifiers("S R P N"));
        let text = self.constant()?;
        Ok(if is_value { Symbol::Write(text, modifiers) } else { Symbol::Coil(text, modifiers) })
    }

    /// A letter among `letters` is a name unless something that could be one follows it.
    fn modifiers(&mut self, letters: &str) -> Modifiers {
        let mut modifiers = Modifiers::default();
        loop {
            let (letter, next) = (self.peek(), self.ahead(1));
            let is_operand = match next.kind {
                TokenKind::Word => !is_keyword(next.text),
                TokenKind::Address => true,
                _ => next.text == "/" || (next.text == "(" && next.range.start > letter.range.end),
            };
            if !is_operand || !self.is_any(letters) {
                return Modifiers { is_negated: self.eat("/"), ..modifiers };
            }
            match self.next().text.to_ascii_uppercase().as_str() {
                "S" => modifiers.latching = Some(Latching::Set),
                "R" => modifiers.latching = Some(Latching::Reset),
                "P" => modifiers.edge = Some(Edge::Rising),
                _ => modifiers.edge = Some(Edge::Falling),
            }
        }
    }

    /// `TON delay(-IN, PT := T#5s, Q-, ET => elapsed)`
    fn rung_box(&mut self, depth: usize) -> Checked<RungBox> {
        let start = self.at;
        let runs_last = self.ahead(1).kind == TokenKind::Word && self.eat("LAST");
        let (callee, instance) = (self.dotted()?, (!self.is("(")).then(|| self.dotted()).transpose()?);
        self.expect("(").map_err(|problem| problem.hint(FORMS))?;
        let mut call =
            RungBox { callee, instance, inputs: Vec::new(), outputs: Vec::new(), statements: None, runs_last };
        if !self.is(")") {
            self.list(|parser| parser.pin(&mut call, depth))?;
        }
        if !self.eat(")") {
            return Err(self.expected("`,` or `)`"));
        }
        if self.eat("DO") {
            let body = self.enclosed("END_DO", TextLanguage::StructuredText)?;
            call.statements = Some(body.written.text.trim().to_owned());
            self.executed.insert(self.span_from(start), body);
        }
        Ok(call)
    }

    /// The name of a block or an instance, which may have a library's name before it or an index after it.
    fn dotted(&mut self) -> Checked<Name> {
        let start = self.at;
        if self.peek().kind != TokenKind::Word {
            return Err(self.expected("`(`").hint(FORMS));
        }
        self.path().map(|_| Name::new(&self.text_from(start)))
    }

    fn pin(&mut self, call: &mut RungBox, depth: usize) -> Checked<()> {
        let (start, takes_power, modifiers) = (self.at, self.eat("-"), self.modifiers("S R P N"));
        if self.peek().kind != TokenKind::Word {
            return Err(self.expected("the name of a pin"));
        }
        let name = Name::new(self.next().text);
        let (is_input, wire) = if takes_power || self.eat("-") {
            (takes_power, PinWire::Power)
        } else if self.is_any(":= =>") {
            let is_input = self.next().text == ":=";
            let wire = match self.peek().text {
                "," | ")" => PinWire::Open,
                "<" => PinWire::Series(self.branches(depth)?),
                _ => PinWire::Text(self.constant()?),
            };
            (is_input, wire)
        } else {
            let hint = "`-IN` takes the power, `Q-` passes it on, `PT := T#5s` reads and `ET => elapsed` writes";
            return Err(self.expected("`:=`, `=>` or `-`").hint(hint));
        };
        let pins = if is_input { &mut call.inputs } else { &mut call.outputs };
        let repeated = pins.iter().find(|it| it.name == name || (it.wire == PinWire::Power && wire == PinWire::Power));
        if let Some(earlier) = repeated {
            let message = match earlier.name == name {
                true => format!("`{name}` is given twice"),
                false => {
                    format!("the power runs through `{}` already, and cannot run through `{name}` too", earlier.name)
                }
            };
            return Err(Problem::new(Code::GivenTwice, message).at(self.span_from(start)));
        }
        pins.push(RungPin { name, modifiers, wire });
        Ok(())
    }
}
