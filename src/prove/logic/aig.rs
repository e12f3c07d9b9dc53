//! An and-inverter graph with latches.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

#[derive(Clone, Copy, Debug)]
pub enum Gate {
    False,
    /// It may have any value in each frame.
    Input,
    /// FALSE in the first frame, and then what `next` was in the frame before.
    Latch {
        next: Lit,
    },
    And(Lit, Lit),
}

/// An AND comes after its operands, and no two are alike.
pub struct Aig {
    gates: Vec<Gate>,
    ands: FxHashMap<(Lit, Lit), Lit>,
}

/// The question whether `bad` can be TRUE in a run that keeps `constraint` TRUE in every frame.
pub struct System {
    pub aig: Aig,
    pub bad: Lit,
    pub constraint: Lit,
}

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(value: bool) -> Self {
        Self(value.into())
    }

    pub fn of_gate(gate: usize) -> Self {
        Self(2 * gate as u32)
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ u32::from(inverts))
    }

    /// `values` holds those of 64 runs for each gate.
    pub fn value_in(self, values: &[u64]) -> u64 {
        if self.is_inverted() { !values[self.gate()] } else { values[self.gate()] }
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

impl Default for Aig {
    fn default() -> Self {
        Self { gates: vec![Gate::False], ands: FxHashMap::default() }
    }
}

impl Aig {
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    fn add(&mut self, gate: Gate) -> Lit {
        self.gates.push(gate);
        Lit::of_gate(self.gates.len() - 1)
    }

    pub fn input(&mut self) -> Lit {
        self.add(Gate::Input)
    }

    /// It reads `initial` in the first frame. Give it its next value with [`Self::feed`].
    pub fn latch(&mut self, initial: bool) -> Lit {
        self.add(Gate::Latch { next: Lit::FALSE }).inverted_if(initial)
    }

    pub fn feed(&mut self, latch: Lit, next: Lit) {
        self.gates[latch.gate()] = Gate::Latch { next: next.inverted_if(latch.is_inverted()) };
    }

    /// What `value` was in the frame before, or FALSE.
    pub fn delayed(&mut self, value: Lit) -> Lit {
        self.add(Gate::Latch { next: value })
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (Lit::FALSE, _) => Lit::FALSE,
            (Lit::TRUE, other) => other,
            _ if a == b => a,
            _ if a == !b => Lit::FALSE,
            (low, high) => *self.ands.entry((low, high)).or_insert_with(|| {
                self.gates.push(Gate::And(low, high));
                Lit::of_gate(self.gates.len() - 1)
            }),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.select(a, b, !b)
    }

    pub fn select(&mut self, condition: Lit, if_false: Lit, if_true: Lit) -> Lit {
        if if_false == if_true {
            return if_true;
        }
        let (low, high) = (self.and(!condition, if_false), self.and(condition, if_true));
        self.or(low, high)
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |all, lit| self.and(all, lit))
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Lit::not))
    }

    /// The gates that `roots` depend on in any frame, in order.
    pub fn support(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<usize> {
        let (mut is_met, mut due) = (vec![false; self.gates.len()], Vec::from_iter(roots));
        while let Some(lit) = due.pop() {
            match self.gates[lit.gate()] {
                _ if std::mem::replace(&mut is_met[lit.gate()], true) => {}
                Gate::And(a, b) => due.extend([a, b]),
                Gate::Latch { next } => due.push(next),
                Gate::False | Gate::Input => {}
            }
        }
        (0..is_met.len()).filter(|gate| is_met[*gate]).collect()
    }

    /// The values of the next frame in 64 runs. With no frame `before`, it is the first.
    pub fn simulate(&self, before: Option<&[u64]>, mut input: impl FnMut(usize) -> u64) -> Vec<u64> {
        self.evaluate(|gate| match self.gates[gate] {
            Gate::Latch { next } => before.map_or(0, |before| next.value_in(before)),
            _ => input(gate),
        })
    }

    /// The values of a frame in which the inputs and the latches have those that are `given`.
    pub fn evaluate(&self, mut given: impl FnMut(usize) -> u64) -> Vec<u64> {
        let mut values = Vec::with_capacity(self.gates.len());
        for (position, gate) in self.gates.iter().enumerate() {
            values.push(match *gate {
                Gate::False => 0,
                Gate::Input | Gate::Latch { .. } => given(position),
                Gate::And(a, b) => a.value_in(&values) & b.value_in(&values),
            });
        }
        values
    }
}
