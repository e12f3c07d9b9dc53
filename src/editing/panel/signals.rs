//! The signals that a widget can be bound to.

use std::collections::VecDeque;

use super::WidgetPath;
use crate::compile::Program;
use crate::editing::EditedBlock;
use crate::editing::edited_block::capitalised;
use crate::model::{Access, Member, Unit};
use crate::source::SignalPath;
use crate::value::{Bounds, Kind, Name, PathStep, Type};

/// The list ends here. Any other path can still be typed.
const MOST_SIGNALS: usize = 2000;
/// A larger array is listed only as a whole.
const MOST_ELEMENTS: usize = 32;

/// A signal, an array of signals, or an instance of a macro that has a faceplate.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// It has a `[*]` for each of `dimensions`.
    pub path: SignalPath,
    pub dimensions: Vec<Bounds>,
    /// The type of one element. An instance has none.
    pub ty: Option<Type>,
    pub access: Access,
}

impl Signal {
    /// The diagram's own signals, then those inside its boxes, shallowest first.
    pub fn all_in(program: &Program) -> Vec<Self> {
        let (mut found, mut units) = (Vec::new(), VecDeque::from([(SignalPath::TOP, Vec::new(), &*program.top)]));
        while let Some((outer, around, unit)) = units.pop_front().filter(|_| found.len() < MOST_SIGNALS) {
            for member in unit.members.iter().filter(|member| !member.is_enable()) {
                let (path, dimensions) = (every_element(&outer, member), [&around[..], &member.dimensions].concat());
                if let Some(signal) = &member.signal {
                    let whole = Self::of(program, outer.child(&member.name), around.clone(), &signal.ty);
                    let fields = whole.iter().flat_map(|whole| whole.fields()).collect::<Vec<_>>();
                    found.extend(whole.into_iter().chain(fields));
                }
                // A built-in block with one output has nothing more to show than that.
                let inner = member.instances.first().map(|instance| &*instance.unit);
                if let Some(inner) = inner.filter(|inner| inner.is_macro() || member.signal.is_none()) {
                    found.extend(Self::faceplate(program, inner, &path, &dimensions));
                    units.push_back((path, dimensions, inner));
                }
            }
        }
        found
    }

    /// What stands for a box or a pin that is dragged from the sheet of `instance`. `pin` is the path of the signal that
    /// the sheet shows there, and `owner` is the box, if all of it is held. Of an array, every element is meant.
    pub fn dragged(program: &Program, instance: &SignalPath, owner: Option<&Name>, pin: Option<&str>) -> Option<Self> {
        let opened = |path: &SignalPath| {
            let step = |step: &PathStep| if let PathStep::Index(_) = step { PathStep::All } else { step.clone() };
            instance.with(path.steps().iter().skip(instance.steps().len()).map(step))
        };
        let of_path = |path: SignalPath| {
            let ty = program.probe_at(&path)?.ty().clone();
            let open = path.steps().iter().filter(|step| **step == PathStep::All).count();
            let (dimensions, element) = peeled(&ty, open);
            Self::of(program, path, dimensions, element)
        };
        let unit = program.instance(instance)?.unit;
        let member = owner.and_then(|owner| unit.members.get(owner));
        let boxed = member.and_then(|it| Some((every_element(instance, it), it, &*it.instances.first()?.unit)));
        let faceplate =
            boxed.as_ref().and_then(|(path, it, inner)| Self::faceplate(program, inner, path, &it.dimensions));
        let shown = || of_path(opened(&program.observer().path(pin?)?));
        // A box with no outputs, such as an alarm, may sum up its state in a structure.
        let status = || {
            let (path, ..) = boxed.as_ref()?;
            Self::all_in(program).into_iter().find(|it| it.path.starts_with(path) && it.is_structure())
        };
        faceplate.or_else(shown).or_else(status)
    }

    fn of(program: &Program, path: SignalPath, around: Vec<Bounds>, ty: &Type) -> Option<Self> {
        let (own, element) = peeled(ty, usize::MAX);
        let path = path.with(own.iter().map(|_| PathStep::All));
        let mut signal =
            Self { path, dimensions: [around, own].concat(), ty: Some(element.clone()), access: Access::Wire };
        signal.access = program.target_at(&signal.element(0).path)?.access;
        Some(signal)
    }

    fn faceplate(program: &Program, unit: &Unit, path: &SignalPath, dimensions: &[Bounds]) -> Option<Self> {
        program.workspace.block_of(unit)?.panel.as_ref()?;
        Some(Self { path: path.clone(), dimensions: dimensions.to_vec(), ty: None, access: Access::Wire })
    }

    fn is_structure(&self) -> bool {
        self.ty.as_ref().is_some_and(|ty| matches!(ty.kind(), Kind::Struct(..)))
    }

    fn fields(&self) -> Vec<Self> {
        let fields = self.ty.iter().filter(|_| self.is_structure()).flat_map(Type::fields);
        fields.map(|field| Self { path: self.path.child(&field.name), ty: Some(field.ty), ..self.clone() }).collect()
    }

    /// Counted row by row.
    fn element(&self, position: usize) -> Self {
        let mut indices = Bounds::indices(&self.dimensions, position);
        let step = |step: &PathStep| match step {
            PathStep::All => indices.next().map_or(PathStep::All, PathStep::Index),
            step => step.clone(),
        };
        Self { path: SignalPath::TOP.with(self.path.steps().iter().map(step)), dimensions: Vec::new(), ..self.clone() }
    }

    /// Each element of a small array, the first of a large one, or the signal itself if it is no array.
    pub fn elements(&self) -> Vec<Self> {
        let count = Some(Bounds::product(&self.dimensions)).filter(|count| *count <= MOST_ELEMENTS);
        (0..count.unwrap_or(1)).map(|position| self.element(position)).collect()
    }

    /// Its path, with these names for its indices.
    pub fn text(&self, indices: &[&Name]) -> String {
        indices.iter().fold(self.path.to_string(), |text, index| text.replacen("[*]", &format!("[{index}]"), 1))
    }

    /// Its path in words, as a caption.
    pub fn label(&self) -> String {
        let words = self.path.to_string().replace("[*]", "").replace(['`', ']'], "");
        capitalised(&words.replace(['_', '.', '['], " "))
    }

    pub fn description(&self) -> String {
        match (&self.ty, self.access) {
            (None, _) => "faceplate".to_owned(),
            (_, Access::Command) => "command".to_owned(),
            (Some(ty), Access::Input | Access::Stored) => format!("{ty} input"),
            (Some(ty), Access::Wire) => ty.to_string(),
        }
    }
}

impl EditedBlock<'_> {
    /// What the widget at `path` can see: the diagram's signals or, in a symbol, only its parameters.
    pub fn signals_for(self, program: &Program, path: &WidgetPath) -> Vec<Signal> {
        let Some(symbol) = &path.symbol else { return Signal::all_in(program) };
        let parameters = self.symbol(symbol).into_iter().flat_map(|symbol| self.workspace.parameters_of(symbol));
        let signal = |(name, ty): (Name, Type)| {
            let whole = Signal { path: name.into(), dimensions: Vec::new(), ty: Some(ty), access: Access::Wire };
            [vec![whole.clone()], whole.fields()].concat()
        };
        parameters.flat_map(signal).collect()
    }
}

fn every_element(outer: &SignalPath, member: &Member) -> SignalPath {
    outer.child(&member.name).with(member.dimensions.iter().map(|_| PathStep::All))
}

/// Up to `most` of a type's outer dimensions, and what is left of it.
fn peeled(ty: &Type, most: usize) -> (Vec<Bounds>, &Type) {
    let levels: Vec<_> = std::iter::successors(ty.element(), |(_, inner)| inner.element()).take(most).collect();
    (levels.iter().map(|(bounds, _)| *bounds).collect(), levels.last().map_or(ty, |(_, inner)| inner))
}
