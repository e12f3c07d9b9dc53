//! Each operation as a circuit of bits, with its quality. The tests hold these to `circuit::step`.

use rustc_hash::FxHashMap;

use crate::circuit::{Comparison, Node, Op, Sample, Shift, step};
use crate::prove::logic::words::{self, Word, sign};
use crate::prove::logic::{Aig, Lit};
use crate::value::{Bits, Repr};

type Join<'a> = dyn FnMut(&mut Aig, &[Lit], &[Lit]) -> Word + 'a;

/// An operation that has no circuit is still exact if its operands rest on no more than so many different bits.
const MOST_BITS_IN_A_TABLE: usize = 6;

/// A leaf's value and its quality.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub bits: Word,
    pub is_bad: Lit,
}

#[derive(Default)]
pub struct Operations {
    pub aig: Aig,
    /// The results that are left open. The same operation on the same bits has the same result.
    open: FxHashMap<(Node, Vec<Word>), Symbol>,
}

impl Symbol {
    pub fn good(bits: Word) -> Self {
        Self { bits, is_bad: Lit::FALSE }
    }

    pub fn constant(repr: Repr, bits: Bits) -> Self {
        Self::good(words::constant(bits, repr.width() as usize))
    }
}

impl Operations {
    /// Whether some result may be any value, so that a run of the circuit need not be one of the diagram.
    pub fn has_open_results(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn select(&mut self, condition: Lit, if_false: &Symbol, if_true: &Symbol) -> Symbol {
        let bits = self.aig.select_word(condition, &if_false.bits, &if_true.bits);
        Symbol { bits, is_bad: self.aig.select(condition, if_false.is_bad, if_true.is_bad) }
    }

    /// Operations that have no operands, and loops, are the caller's.
    pub fn apply(&mut self, node: Node, operands: &[&Symbol]) -> Symbol {
        let first = operands[0];
        let (Symbol { bits, is_bad: own }, inherited) = match node.op {
            Op::IsBad(_) => return Symbol::good(vec![first.is_bad]),
            Op::MarkGood => return Symbol::good(first.bits.clone()),
            Op::Select | Op::Gate => (self.select(first.bits[0], operands[1], operands[2]), first.is_bad),
            Op::Pick => (self.pick(&first.bits, &operands[1..]), first.is_bad),
            _ => {
                let values: Vec<_> = operands.iter().map(|operand| &operand.bits[..]).collect();
                (
                    self.exact(node, &values).unwrap_or_else(|| self.without_circuit(node, &values)),
                    self.inherited(node, operands),
                )
            }
        };
        Symbol { bits, is_bad: self.aig.or(own, inherited) }
    }

    /// A good FALSE decides an AND, and a good TRUE an OR.
    fn inherited(&mut self, node: Node, operands: &[&Symbol]) -> Lit {
        let any_bad = self.aig.any(operands.iter().map(|operand| operand.is_bad));
        if node.repr != Repr::Bool || !matches!(node.op, Op::And | Op::Or) || any_bad == Lit::FALSE {
            return any_bad;
        }
        operands.iter().fold(any_bad, |is_bad, operand| {
            let decides = self.aig.and(!operand.is_bad, operand.bits[0].inverted_if(node.op == Op::And));
            self.aig.and(is_bad, !decides)
        })
    }

    fn pick(&mut self, position: &[Lit], items: &[&Symbol]) -> Symbol {
        let is_outside = self.aig.is_at_least(position, items.len() as i128);
        let bits = self.aig.picked(position, &items.iter().map(|item| &item.bits[..]).collect::<Vec<_>>());
        let qualities: Vec<_> = items.iter().map(|item| std::slice::from_ref(&item.is_bad)).collect();
        let is_bad = self.aig.picked(position, &qualities)[0];
        Symbol { bits: self.aig.zero_if(is_outside, &bits), is_bad: self.aig.or(is_outside, is_bad) }
    }

    /// The result is bad if the operation itself fails.
    fn exact(&mut self, Node { op, repr }: Node, operands: &[&[Lit]]) -> Option<Symbol> {
        let (aig, first, is_signed) = (&mut self.aig, operands[0], repr.is_signed());
        let mut fold =
            |join: &mut Join| operands[1..].iter().fold(first.to_vec(), |left, right| join(aig, &left, right));
        let bits = match op {
            Op::Copy => first.to_vec(),
            Op::MarkBad => return Some(Symbol { bits: first.to_vec(), is_bad: operands[1][0] }),
            Op::Compare(comparison, of) => vec![compare(aig, comparison, of, first, operands[1])],
            Op::Min | Op::Max => fold(&mut |aig, left, right| {
                let (low, high) = if op == Op::Min { (right, left) } else { (left, right) };
                let takes_right = compare(aig, Comparison::Less, repr, low, high);
                aig.select_word(takes_right, left, right)
            }),
            Op::Convert(from) if repr == Repr::Bool => vec![!aig.is_zero(magnitude(from, first))],
            Op::Neg | Op::Abs if repr.is_real() => {
                [magnitude(repr, first), &[if op == Op::Neg { !sign(first) } else { Lit::FALSE }]].concat()
            }
            _ if repr.is_real() => return None,
            Op::Convert(from) if !from.is_real() => words::resized(first, repr.width() as usize, from.is_signed()),
            Op::Not => first.iter().map(|bit| !*bit).collect(),
            Op::And => fold(&mut |aig, a, b| aig.bitwise(a, b, Aig::and)),
            Op::Or => fold(&mut |aig, a, b| aig.bitwise(a, b, Aig::or)),
            Op::Xor => fold(&mut |aig, a, b| aig.bitwise(a, b, Aig::xor)),
            Op::Add => fold(&mut Aig::sum),
            Op::Sub => fold(&mut Aig::difference),
            Op::Mul => fold(&mut Aig::product),
            Op::Neg => aig.negated_if(Lit::TRUE, first),
            Op::Abs => aig.negated_if(if is_signed { sign(first) } else { Lit::FALSE }, first),
            Op::Div | Op::Mod => {
                let bits = fold(&mut |aig, a, b| aig.division(a, b, is_signed)[usize::from(op == Op::Mod)].clone());
                let is_bad = has_zero_divisor(aig, repr, operands);
                return Some(Symbol { bits: aig.zero_if(is_bad, &bits), is_bad });
            }
            Op::Shift(direction) => {
                let rotates = matches!(direction, Shift::RotateLeft | Shift::RotateRight);
                let bits =
                    aig.shifted(first, operands[1], matches!(direction, Shift::Left | Shift::RotateLeft), rotates);
                let is_outside = if rotates { Lit::FALSE } else { aig.is_at_least(operands[1], first.len() as i128) };
                aig.zero_if(is_outside, &bits)
            }
            _ => return None,
        };
        Some(Symbol::good(bits))
    }

    fn without_circuit(&mut self, node: Node, operands: &[&[Lit]]) -> Symbol {
        let mut gates: Vec<_> = operands.concat().into_iter().map(Lit::gate).filter(|gate| *gate != 0).collect();
        gates.sort_unstable();
        gates.dedup();
        if gates.len() <= MOST_BITS_IN_A_TABLE {
            return self.table(node, operands, &gates);
        }
        let aig = &mut self.aig;
        let open = self.open.entry((node, operands.iter().map(|word| word.to_vec()).collect())).or_insert_with(|| {
            let is_bad = match node.op {
                Op::Add | Op::Sub | Op::Mul => Lit::FALSE,
                Op::Convert(from) if !from.is_real() || node.repr == Repr::F64 => Lit::FALSE,
                Op::Div | Op::Mod => has_zero_divisor(aig, node.repr, operands),
                _ => aig.input(),
            };
            Symbol { bits: aig.inputs(node.repr.width() as usize), is_bad }
        });
        open.clone()
    }

    /// Works the operation out for each combination of the gates' values.
    fn table(&mut self, node: Node, operands: &[&[Lit]], gates: &[usize]) -> Symbol {
        let row = |row: usize| {
            let is_true =
                |lit: &Lit| gates.binary_search(&lit.gate()).is_ok_and(|at| row >> at & 1 == 1) != lit.is_inverted();
            let operand = |position: usize| {
                let bits = operands[position].iter().rev().fold(0, |bits, lit| bits << 1 | u64::from(is_true(lit)));
                Sample::good(stored_form(node.operand_repr(position), bits))
            };
            let Sample { bits, is_bad } = step(node, operands.len(), operand);
            Symbol { is_bad: Lit::of(is_bad), ..Symbol::constant(node.repr, bits) }
        };
        let rows: Vec<_> = (0..1 << gates.len()).map(row).collect();
        self.pick(&gates.iter().copied().map(Lit::of_gate).collect::<Word>(), &rows.iter().collect::<Vec<_>>())
    }
}

/// A leaf as the engine holds it, from as many bits as it is wide.
pub fn stored_form(repr: Repr, bits: u64) -> Bits {
    if repr.is_real() { bits } else { repr.wrap(bits.into()) }
}

/// The bits that are all 0 only in a zero.
fn magnitude(repr: Repr, word: &[Lit]) -> &[Lit] {
    &word[..word.len() - usize::from(repr.is_real())]
}

fn has_zero_divisor(aig: &mut Aig, repr: Repr, operands: &[&[Lit]]) -> Lit {
    let zeros: Vec<_> = operands[1..].iter().map(|divisor| aig.is_zero(magnitude(repr, divisor))).collect();
    aig.any(zeros)
}

fn compare(aig: &mut Aig, comparison: Comparison, repr: Repr, a: &[Lit], b: &[Lit]) -> Lit {
    let ((a, is_number_a), (b, is_number_b)) = (ordered(aig, repr, a), ordered(aig, repr, b));
    let is_signed = repr.is_signed() && !repr.is_real();
    let holds = match comparison {
        Comparison::Equal | Comparison::Unequal => aig.equal(&a, &b),
        Comparison::Less => aig.less(&a, &b, is_signed),
        Comparison::AtMost => !aig.less(&b, &a, is_signed),
    };
    aig.all([holds, is_number_a, is_number_b]).inverted_if(comparison == Comparison::Unequal)
}

/// A word that is ordered as the number is, and whether it is a number and not NaN.
fn ordered(aig: &mut Aig, repr: Repr, word: &[Lit]) -> (Word, Lit) {
    if !repr.is_real() {
        return (word.to_vec(), Lit::TRUE);
    }
    let size = magnitude(repr, word);
    let (is_zero, is_nan) = (aig.is_zero(size), aig.is_at_least(size, i128::from(repr.real_bits(f64::INFINITY)) + 1));
    let is_negative = aig.and(sign(word), !is_zero);
    (size.iter().map(|bit| aig.xor(*bit, is_negative)).chain([!is_negative]).collect(), !is_nan)
}
