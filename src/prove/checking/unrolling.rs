//! Frames of a circuit as clauses of a SAT solver. A gate is put in only when something asks for it.

use batsat::{Callbacks, SolverInterface, SolverOpts, lbool};

use crate::limits;
use crate::prove::budget::{Budget, Stop};
use crate::prove::logic::{Aig, Gate, Lit};

pub type Literal = batsat::Lit;

pub struct Unrolling<'a> {
    aig: &'a Aig,
    budget: &'a Budget<'a>,
    solver: batsat::Solver<Interruption<'a>>,
    truth: Literal,
    /// For each frame and gate.
    known: Vec<Vec<Literal>>,
    /// Otherwise the latches of frame 0 may have any values.
    starts_at_reset: bool,
}

struct Interruption<'a>(&'a Budget<'a>);

impl Callbacks for Interruption<'_> {
    fn stop(&self) -> bool {
        self.0.check_now_and_then().is_err()
    }
}

impl<'a> Unrolling<'a> {
    pub fn new(aig: &'a Aig, starts_at_reset: bool, budget: &'a Budget) -> Self {
        let mut solver = batsat::Solver::new(SolverOpts::default(), Interruption(budget));
        let truth = Literal::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { aig, budget, solver, truth, known: Vec::new(), starts_at_reset }
    }

    pub fn fresh(&mut self) -> Literal {
        Literal::new(self.solver.new_var_default(), true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.solver.add_clause_reuse(&mut Vec::from_iter(clause));
    }

    /// Says that at least one of `clause` is TRUE in a frame.
    pub fn require(&mut self, frame: usize, clause: &[Lit]) {
        let clause: Vec<_> = clause.iter().map(|lit| self.literal(frame, *lit)).collect();
        self.add(clause);
    }

    pub fn literal(&mut self, frame: usize, lit: Lit) -> Literal {
        if self.known.len() <= frame {
            self.known.resize_with(frame + 1, || vec![Literal::UNDEF; self.aig.gates().len()]);
        }
        let mut due = vec![(frame, lit.gate())];
        while let Some((frame, gate)) = due.last().copied() {
            let waiting = due.len();
            let mut operand = |frame: usize, lit: Lit| {
                let known = self.known(frame, lit);
                due.extend(known.is_none().then_some((frame, lit.gate())));
                known
            };
            let literal = match self.aig.gates()[gate] {
                _ if self.known[frame][gate] != Literal::UNDEF => Some(self.known[frame][gate]),
                Gate::Latch { next } if frame > 0 => operand(frame - 1, next),
                Gate::And(a, b) => operand(frame, a).zip(operand(frame, b)).map(|(a, b)| self.and(a, b)),
                Gate::Latch { .. } if !self.starts_at_reset => Some(self.fresh()),
                Gate::Input => Some(self.fresh()),
                Gate::False | Gate::Latch { .. } => Some(!self.truth),
            };
            if let Some(literal) = literal {
                self.known[frame][gate] = literal;
                due.truncate(waiting - 1);
            }
        }
        self.known[frame][lit.gate()] ^ lit.is_inverted()
    }

    fn known(&self, frame: usize, lit: Lit) -> Option<Literal> {
        Some(self.known.get(frame)?[lit.gate()]).filter(|it| *it != Literal::UNDEF).map(|it| it ^ lit.is_inverted())
    }

    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        if a == !self.truth || b == !self.truth || a == !b {
            return !self.truth;
        } else if a == self.truth || a == b {
            return b;
        } else if b == self.truth {
            return a;
        }
        let both = self.fresh();
        self.add([!both, a]);
        self.add([!both, b]);
        self.add([both, !a, !b]);
        both
    }

    /// Whether the clauses can be satisfied along with these.
    pub fn solve(&mut self, assumptions: &[Literal]) -> Result<bool, Stop> {
        let entries = self.known.len() * self.aig.gates().len();
        if self.solver.num_vars() as usize > limits::PROOF_GATES || entries > 8 * limits::PROOF_GATES {
            return Err(Stop::TooLarge);
        }
        self.budget.check()?;
        let answer = self.solver.solve_limited(assumptions);
        if answer == lbool::UNDEF { Err(Stop::TurnIsOver) } else { Ok(answer == lbool::TRUE) }
    }

    /// Whether the last failure to satisfy them rests on this assumption.
    pub fn needed(&self, assumption: Literal) -> bool {
        self.solver.unsat_core_contains_var(assumption.var())
    }

    /// In the last solution. What is not in the solver counts as FALSE.
    pub fn value(&self, frame: usize, lit: Lit) -> bool {
        self.known(frame, lit).map_or(lit.is_inverted(), |literal| self.solver.value_lit(literal) == lbool::TRUE)
    }

    pub fn true_inputs(&self, frame: usize) -> Vec<usize> {
        let inputs = self.aig.gates().iter().enumerate().filter(|(_, gate)| matches!(gate, Gate::Input));
        inputs.map(|(gate, _)| gate).filter(|gate| self.value(frame, Lit::of_gate(*gate))).collect()
    }
}
