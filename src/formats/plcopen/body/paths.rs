//! Reading and assigning what an expression names.

use super::Translator;
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::expression::{Expression, Path, Step};
use crate::formats::plcopen::model::Storage;
use crate::formats::plcopen::term::{Form, Piece, Term};
use crate::formats::plcopen::types::variant;
use crate::value::{Name, Scalar, Type, Value};

/// How a value is written.
#[derive(Default)]
pub struct Writing {
    pub storage: Option<Storage>,
    /// The variable holds unless this is TRUE.
    pub guard: Option<Term>,
}

impl Translator<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Outcome<Term> {
        match expression {
            Expression::Number(number) => Ok(Term::number(*number)),
            Expression::Literal(value) => Ok(Term::literal(value)),
            Expression::Variant(ty, name) => {
                let value = self.importer.types.enumerated(Some(ty), name);
                value.as_ref().map(Term::literal).ok_or_else(|| format!("the unknown value `{ty}#{name}`"))
            }
            Expression::Path(path) => self.read(path),
            Expression::Operation(function, operands) => {
                let unnamed = |operand| Ok((Name::new(""), Some(self.evaluate(operand)?)));
                let inputs = operands.iter().map(unnamed).collect::<Outcome<_>>()?;
                self.call_in_expression(&Name::new(function), inputs)
            }
            Expression::Call(callee, arguments) => {
                let named = |(name, value): &(Name, _)| Ok((name.clone(), Some(self.evaluate(value)?)));
                let inputs = arguments.iter().map(named).collect::<Outcome<_>>()?;
                self.call_in_expression(callee, inputs)
            }
        }
    }

    /// The variable that a path starts with, and the steps from there. `GVL.level` and `timer.PT` may be variables.
    fn root<'p>(&mut self, Path { root, steps }: &'p Path) -> Outcome<Option<(usize, &'p [Step])>> {
        if let [Step::Field(field), rest @ ..] = &steps[..] {
            let joined = Name::new(&format!("{}.{}", root.as_str(), field.as_str()));
            if let Some(slot) = self.slot(&joined)? {
                return Ok(Some((slot, rest)));
            }
        }
        if self.instance_type(root).is_some() {
            return Ok(None);
        }
        Ok(self.slot(root)?.map(|slot| (slot, &steps[..])))
    }

    fn read(&mut self, path: &Path) -> Outcome<Term> {
        if path.root.is("EN") && path.steps.is_empty() {
            return Ok(Term::boolean(true));
        }
        let (whole, steps) = match (self.root(path)?, self.instance_type(&path.root), &path.steps[..]) {
            (Some((slot, steps)), ..) => (self.read_slot(slot), steps),
            (_, Some(callee), [Step::Field(pin), rest @ ..]) => (self.read_pin(&path.root, &callee, pin)?, rest),
            (_, Some(_), _) => return Err(format!("the instance `{}` used as a value", path.root.as_str())),
            _ => return self.enumerated(path).as_ref().map(Term::literal).ok_or_else(|| undeclared(path)),
        };
        steps.iter().try_fold(whole, |whole, step| match step {
            Step::Bit(bit) => {
                let masked = Term::infix(whole.clone().converted(&WORDS), "and", mask(&whole, *bit)?, Some(WORDS));
                Ok(Term::infix(masked, "<>", Term::default_of(None), Some(Type::BOOL)))
            }
            _ => {
                let suffix = self.suffix(whole.ty.as_ref(), step)?;
                Ok(self.part(whole, suffix))
            }
        })
    }

    fn enumerated(&mut self, Path { root, steps }: &Path) -> Option<Value> {
        match &steps[..] {
            [Step::Field(name)] => self.importer.types.enumerated(Some(root), name),
            [] => self.importer.types.enumerated(None, root).or_else(|| {
                // Its enumeration has no name, or shares this value's name with one that the body does not use.
                self.declare_the_rest();
                let mut values = self.slots.all.iter().filter_map(|slot| variant(&slot.declared.ty, root));
                values.next().filter(|first| values.all(|other| other.ty == first.ty))
            }),
            _ => None,
        }
    }

    /// `.field` or `[index]`, with the type that it leads to.
    fn suffix(&mut self, whole: Option<&Type>, step: &Step) -> Outcome<Term> {
        let described = || whole.map_or_else(|| "a number".to_owned(), Type::to_string);
        match step {
            Step::Field(name) => {
                let part = whole.and_then(|ty| ty.field(name));
                let part = part.ok_or_else(|| format!("the field `{name}`, which {} lacks", described()))?;
                Ok(Term::text(part.suffix(), Some(part.ty)))
            }
            Step::Index(index) => {
                let element = whole.and_then(Type::element).ok_or_else(|| format!("an index on {}", described()))?;
                let index = self.evaluate(index)?;
                let is_bits = index.scalar().is_some_and(Scalar::is_bit_string);
                let index = if is_bits { index.converted(&Scalar::Lint.into()) } else { index };
                Ok(Term::text("[".into(), Some(element.1.clone())).and(index).then("]"))
            }
            Step::Bit(bit) => Err(format!("a part of the bit .{bit}")),
        }
    }

    fn part(&mut self, whole: Term, suffix: Term) -> Term {
        let mut whole = self.named("whole", whole);
        if let Some(Piece::Start { is_whole, .. }) = whole.pieces.first_mut() {
            *is_whole = false;
        }
        Term { ty: suffix.ty.clone(), ..whole.and(suffix) }
    }

    /// Gives the node that holds the variable's new value.
    pub(super) fn assign(&mut self, target: &Expression, value: Term, writing: Writing) -> Outcome<usize> {
        let Expression::Path(path) = target else { return Err("a write to something that is not a variable".into()) };
        if path.root.is("ENO") {
            return Err("a write to its own ENO".into());
        }
        let (slot, steps) = self.root(path)?.ok_or_else(|| undeclared(path))?;
        let (steps, bit) = if let [rest @ .., Step::Bit(bit)] = steps { (rest, Some(*bit)) } else { (steps, None) };
        let mut suffix = Term::text(String::new(), Some(self.slots.all[slot].declared.ty.clone()));
        for step in steps {
            let next = self.suffix(suffix.ty.as_ref(), step)?;
            suffix = Term { ty: next.ty.clone(), ..suffix.and(next) };
        }

        let mut new = bit.map(|_| Type::BOOL).or(suffix.ty.clone()).iter().fold(value, Term::fitted);
        new = match writing.storage {
            Some(Storage::Set) => Term::apply("OR", [self.read(path)?, new], Some(Type::BOOL)),
            Some(Storage::Reset) => Term::apply("AND", [self.read(path)?, new.negated()], Some(Type::BOOL)),
            None => new,
        };
        if let Some(guard) = writing.guard.filter(|guard| !guard.is_true()) {
            new = Term::select(guard, self.read(path)?, new);
        }
        if let Some(bit) = bit {
            let word =
                self.read(&Path { root: path.root.clone(), steps: path.steps[..path.steps.len() - 1].into() })?;
            let (mask, wide) = (mask(&word, bit)?, word.clone().converted(&WORDS));
            let cleared = Term::infix(wide.clone(), "and", mask.clone().negated(), Some(WORDS));
            new = word
                .ty
                .iter()
                .fold(Term::select(new, cleared, Term::infix(wide, "or", mask, Some(WORDS))), Term::fitted);
        }
        if !steps.is_empty() {
            let whole = self.read_slot(slot).then(" with ").and(suffix).then(" = ").and(new);
            new = Term { form: Form::Compound, ..whole };
        }
        self.write_slot(slot, new)
    }
}

/// Wide enough for the bits of any integer.
const WORDS: Type = Type::of(Scalar::Lword);

fn mask(word: &Term, bit: u32) -> Outcome<Term> {
    let has_bit = word.scalar().is_some_and(|it| (it.is_integer() || it.is_bit_string()) && bit < it.repr().width());
    let mask = has_bit.then(|| Term::literal(&Value::scalar(Scalar::Lword, 1 << bit)));
    mask.ok_or_else(|| format!("the bit .{bit} of a value that has no such bit"))
}

fn undeclared(path: &Path) -> String {
    let field = if let Some(Step::Field(field)) = path.steps.first() { format!(".{field}") } else { String::new() };
    format!("`{}{field}`, which is not a variable that it can reach", path.root.as_str())
}
