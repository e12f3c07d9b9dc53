//! Boxes whose block comes from another file than the one that places them. Their insides are not their user's work,
//! so what explains a diagram treats each as one box until it is opened.

use serde::{Deserialize, Serialize};

use super::site::{Place, Site};
use super::{Role, Unit};
use crate::source::{FileId, SignalPath};

/// The library boxes that are looked into. To open one opens those around it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OpenBoxes {
    These(Vec<SignalPath>),
    All,
}

impl Default for OpenBoxes {
    fn default() -> Self {
        Self::These(Vec::new())
    }
}

impl OpenBoxes {
    pub fn has(&self, path: &SignalPath) -> bool {
        match self {
            Self::These(paths) => paths.iter().any(|open| open.starts_with(path)),
            Self::All => true,
        }
    }

    pub fn open(&mut self, path: SignalPath) {
        if !self.has(&path)
            && let Self::These(paths) = self
        {
            paths.push(path);
        }
    }

    /// Those around it stay open, and those inside it close too.
    pub fn close(&mut self, path: &SignalPath) {
        if let (Self::These(paths), Some((outer, _))) = (self, path.split_last()) {
            paths.iter_mut().filter(|open| open.starts_with(path)).for_each(|open| open.clone_from(&outer));
        }
    }

    /// Opens the boxes that would hide a node. A pin can be seen from outside.
    pub fn uncover(&mut self, site: &Site) {
        if let Some(depth) = site.library_boxes().filter(|depth| site.pin_role(*depth).is_none()).last() {
            self.open(site.instance_path(depth + 1));
        }
    }
}

impl Site<'_> {
    /// Their positions in `places`, outermost first.
    pub fn library_boxes(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|depth| self.places[*depth].is_library_box())
    }

    /// Those of them that are not open.
    pub fn closed_boxes(&self, open: &OpenBoxes) -> impl Iterator<Item = usize> {
        self.library_boxes().filter(|depth| !open.has(&self.instance_path(depth + 1)))
    }

    /// Whether the node is an input or an output of the box at `places[depth]`, if it is either.
    pub fn pin_role(&self, depth: usize) -> Option<Role> {
        let (role, (.., named_at)) = (self.places.get(depth + 1)?.member.role, self.signal()?);
        (named_at <= depth + 1 && role != Role::Local).then_some(role)
    }
}

impl Place<'_> {
    pub fn is_library_box(&self) -> bool {
        self.instance().is_some_and(|instance| instance.unit.is_library_block_in(self.unit))
    }
}

impl Unit {
    /// Whether it is a macro from another file than `outer`, which places it.
    pub fn is_library_block_in(&self, outer: &Self) -> bool {
        // The POUs of one project may each have a file of their own.
        let is_pou = |unit: &Self| unit.network().is_some_and(|network| network.span.file != FileId::NONE);
        let is_apart = self.as_macro().zip(outer.as_macro()).is_some_and(|(own, it)| own.span.file != it.span.file);
        is_apart && !(is_pou(self) && is_pou(outer))
    }
}
