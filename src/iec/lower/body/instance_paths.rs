//! Which instance a path such as `timers[i].Q` or `GVL.timer` starts with. Each element of an array is an instance of
//! its own, so an index that varies chooses among them as a CASE would.

use std::borrow::Cow;

use super::PouLowering;
use super::instances::{element_type, pin_path};
use crate::iec::lower::operand::{Operand, all, constant, select};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{TypeRef, Variable};
use crate::iec::tree::{Expression, Path, Step};
use crate::limits;
use crate::model::network::Term;
use crate::source::Code;
use crate::value::{Bounds, Name, Number, Scalar, Type};

/// What a path may stand for, each with the condition under which it does.
pub type Choices = Vec<(Term, Path)>;

impl<'t> PouLowering<'t, '_> {
    /// Makes one name of `timers[2]` or `GVL.timer`, if the path starts with such an instance.
    pub(super) fn with_instance_as_root<'p>(&mut self, path: &'p Path) -> Checked<Cow<'p, Path>> {
        // A box names its instance in its own way, which recordings hold.
        if self.text.statement.is_none() {
            return self.declare_instance_at(&path.root).map(|()| Cow::Borrowed(path));
        }
        let mut path = self.without_list(path);
        if let Some(indices) = self.instance_indices(&path)? {
            let mut numbers = Vec::new();
            for (index, bounds) in &indices {
                let varies =
                    || Problem::unsupported(format_args!("a variable index into the instances `{}` here", path.root));
                let index = self.known_integer(&index.term).ok_or_else(varies)?;
                let outside = || format!("the index {index} is outside {}..{}", bounds.first, bounds.last());
                bounds.position(index).ok_or_else(|| Problem::new(Code::OutOfRange, outside()))?;
                numbers.push(index.to_string());
            }
            let root = Name::new(&format!("{}[{}]", path.root.as_str(), numbers.join(",")));
            path = Cow::Owned(Path { root, steps: path.steps[indices.len()..].to_vec(), span: path.span });
        }
        self.declare_instance_at(&path.root).map(|()| path)
    }

    fn without_list<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        if let Some(Step::Field(field)) = path.steps.first().filter(|_| !self.locals.contains_key(&path.root))
            && let Some(global) = self.lowering.types.globals.get(&pin_path(&path.root, field)).copied()
            && self.block_named_by(element_type(&global.ty)).is_some()
            && self.declaration(field).is_some_and(|plain| plain.span == global.span)
        {
            return Cow::Owned(Path { root: field.clone(), steps: path.steps[1..].to_vec(), span: path.span });
        }
        Cow::Borrowed(path)
    }

    fn array_of_instances(&self, name: &Name) -> Option<(&'t Variable, &'t [[String; 2]])> {
        let declared = self.declaration(name).filter(|_| !name.as_str().contains('['))?;
        let TypeRef::Array(ranges, element) = &declared.ty else { return None };
        self.block_named_by(element).map(|_| (declared, &ranges[..]))
    }

    pub(super) fn is_in_array_of_instances(&self, path: &Path) -> bool {
        self.array_of_instances(&self.without_list(path).root).is_some()
    }

    /// The indices that a path starts with, if they are those of an array of instances.
    fn instance_indices(&mut self, Path { root, steps, .. }: &Path) -> Checked<Option<Vec<(Operand, Bounds)>>> {
        let Some((declared, ranges)) = self.array_of_instances(root) else { return Ok(None) };
        if declared.initial.is_some() {
            return Err(Problem::unsupported("initial values for an array of instances"));
        }
        let mut indices = Vec::new();
        for (at, range) in ranges.iter().enumerate() {
            let Some(Step::Index(index)) = steps.get(at) else {
                return Err(Problem::new(
                    Code::TypeMismatch,
                    format!("`{root}` is an array of instances, and needs an index"),
                ));
            };
            indices.push((self.evaluate(index)?, self.lowering.types.bounds(range, &self.locals)?));
        }
        Ok(Some(indices))
    }

    /// None unless the path starts with an instance that is not the same in every scan.
    pub(super) fn instance_choices(&mut self, path: &Path) -> Checked<Option<Choices>> {
        let path = self.without_list(path);
        let Some(indices) = self.text.statement.is_some().then(|| self.instance_indices(&path)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        // In a loop that is written out, a condition on data may keep the first or the last pass from coming here.
        let is_fixed = |(index, bounds): &(Operand, Bounds)| {
            self.known_integer(&index.term)
                .is_some_and(|it| self.text.written_out == 0 || bounds.position(it).is_some())
        };
        if indices.iter().all(is_fixed) {
            return Ok(None);
        }
        let (mut dimensions, mut wires, lint) = (Vec::new(), Vec::new(), Type::of(Scalar::Lint));
        for (index, bounds) in indices {
            let index = Operand::new(index.exactly(&lint, || "an index".to_owned())?, lint.clone());
            let index = self.named("index", index).term;
            self.check_index(&path, bounds, &index);
            dimensions.push(bounds);
            wires.push(index);
        }
        if Bounds::product(&dimensions) > limits::CHOSEN_INSTANCES {
            let message = format!("a variable chooses among more than {} instances", limits::CHOSEN_INSTANCES);
            return Err(Problem::too_large(message));
        }
        let choice = |position| {
            let numbers = || Bounds::indices(&dimensions, position).map(i128::from);
            let is_it =
                |(wire, at): (&Term, i128)| Term::operator("EQ", &lint, [wire.clone(), constant(Scalar::Lint, at)]);
            let indices = numbers().map(|at| Step::Index(Expression::Number(Number::Integer(at))));
            let steps = indices.chain(path.steps[dimensions.len()..].iter().cloned()).collect();
            (all(wires.iter().zip(numbers()).map(is_it)), Path { root: path.root.clone(), steps, span: path.span })
        };
        self.text.steps += Bounds::product(&dimensions);
        Ok(Some((0..Bounds::product(&dimensions)).map(choice).collect()))
    }

    /// Does something to the one that is chosen. Gives what that gave for the last.
    pub(super) fn for_chosen<T: Default>(
        &mut self,
        choices: Choices,
        mut act: impl FnMut(&mut Self, &Path) -> Checked<T>,
    ) -> Checked<T> {
        let mut last = T::default();
        for (is_chosen, path) in choices {
            last = self.only_if(is_chosen, |this| act(this, &path))?;
            if self.text.steps > limits::STATEMENTS {
                break;
            }
        }
        Ok(last)
    }

    /// With an index out of range it is 0, and bad.
    pub(super) fn read_chosen(&mut self, choices: Choices) -> Checked<Operand> {
        let (dint, mut ty) = (Type::of(Scalar::Dint), Type::BOOL);
        let (mut positions, mut values) = (Vec::new(), Vec::new());
        for (position, (is_chosen, path)) in (0..).zip(choices) {
            let value = self.with_instance_as_root(&path).and_then(|path| self.read(&path))?;
            positions.push(select(is_chosen, &dint, constant(Scalar::Dint, -1), constant(Scalar::Dint, position)));
            values.push(value.term);
            ty = value.ty;
        }
        values.insert(0, Term::call("MAX", &dint, positions));
        Ok(self.named("chosen", Operand::new(Term::call("MUX", &ty, values), ty)))
    }
}
