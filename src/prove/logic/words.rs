//! Arithmetic on words of bits, the lowest first. The words of one operation have one width, and results wrap.

use super::aig::{Aig, Lit};

pub type Word = Vec<Lit>;

pub fn constant(bits: u64, width: usize) -> Word {
    (0..width).map(|bit| Lit::of(bit < 64 && bits >> bit & 1 == 1)).collect()
}

pub fn resized(word: &[Lit], width: usize, is_signed: bool) -> Word {
    let fill = if is_signed { sign(word) } else { Lit::FALSE };
    word.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

pub fn sign(word: &[Lit]) -> Lit {
    word[word.len() - 1]
}

/// In the first of the runs that `values` holds.
pub fn value_in(word: &[Lit], values: &[u64]) -> u64 {
    word.iter().rev().fold(0, |bits, lit| bits << 1 | lit.value_in(values) & 1)
}

impl Aig {
    pub fn inputs(&mut self, width: usize) -> Word {
        (0..width).map(|_| self.input()).collect()
    }

    pub fn bitwise(&mut self, a: &[Lit], b: &[Lit], gate: fn(&mut Self, Lit, Lit) -> Lit) -> Word {
        a.iter().zip(b).map(|(a, b)| gate(self, *a, *b)).collect()
    }

    pub fn select_word(&mut self, condition: Lit, if_false: &[Lit], if_true: &[Lit]) -> Word {
        if_false.iter().zip(if_true).map(|(low, high)| self.select(condition, *low, *high)).collect()
    }

    pub fn zero_if(&mut self, condition: Lit, word: &[Lit]) -> Word {
        word.iter().map(|bit| self.and(!condition, *bit)).collect()
    }

    pub fn is_zero(&mut self, word: &[Lit]) -> Lit {
        !self.any(word.iter().copied())
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(a, b, Self::xor);
        self.is_zero(&differences)
    }

    pub fn less(&mut self, a: &[Lit], b: &[Lit], is_signed: bool) -> Lit {
        a.iter().zip(b).enumerate().fold(Lit::FALSE, |below, (bit, (x, y))| {
            let differs = self.xor(*x, *y);
            self.select(differs, below, if is_signed && bit + 1 == a.len() { *x } else { *y })
        })
    }

    /// For a word with no sign, and any bound.
    pub fn is_at_least(&mut self, word: &[Lit], bound: i128) -> Lit {
        match u64::try_from(bound) {
            Ok(bound) if u128::from(bound) >> word.len() == 0 => !self.less(word, &constant(bound, word.len()), false),
            _ => Lit::of(bound < 0),
        }
    }

    fn add_with_carry(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Word {
        let add = |(x, y): (&Lit, &Lit)| {
            let differs = self.xor(*x, *y);
            let sum = self.xor(differs, carry);
            carry = self.select(differs, *x, carry);
            sum
        };
        a.iter().zip(b).map(add).collect()
    }

    pub fn sum(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_with_carry(a, b, Lit::FALSE)
    }

    pub fn difference(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_with_carry(a, &b.iter().map(|bit| !*bit).collect::<Word>(), Lit::TRUE)
    }

    pub fn negated_if(&mut self, condition: Lit, word: &[Lit]) -> Word {
        let flipped: Word = word.iter().map(|bit| self.xor(*bit, condition)).collect();
        self.add_with_carry(&flipped, &constant(0, word.len()), condition)
    }

    pub fn product(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        // A row is added for each bit of the multiplier that is not 0.
        let rows = |word: &[Lit]| word.iter().filter(|bit| **bit != Lit::FALSE).count();
        let (a, b) = if rows(a) < rows(b) { (b, a) } else { (a, b) };
        let mut total = constant(0, a.len());
        for (shift, bit) in b.iter().enumerate() {
            let row = self.zero_if(!*bit, &a[..a.len() - shift]);
            let upper = self.sum(&total[shift..], &row);
            total.splice(shift.., upper);
        }
        total
    }

    /// The quotient, rounded towards 0, and the remainder. They mean nothing if `b` is 0.
    pub fn division(&mut self, a: &[Lit], b: &[Lit], is_signed: bool) -> [Word; 2] {
        let [sign_a, sign_b] = [a, b].map(|word| if is_signed { sign(word) } else { Lit::FALSE });
        let (dividend, divisor) = (self.negated_if(sign_a, a), self.negated_if(sign_b, b));
        // The remainder needs no more bits than the divisor has, which for a small constant are few.
        let width = divisor.iter().rposition(|bit| *bit != Lit::FALSE).map_or(1, |highest| highest + 1);
        let (divisor, mut rest, mut quotient) = (resized(&divisor, width + 1, false), constant(0, width), Word::new());
        for bit in dividend.into_iter().rev() {
            rest.insert(0, bit);
            let (fits, reduced) = (!self.less(&rest, &divisor, false), self.difference(&rest, &divisor));
            rest = self.select_word(fits, &rest[..width], &reduced);
            quotient.insert(0, fits);
        }
        let is_negative = self.xor(sign_a, sign_b);
        [self.negated_if(is_negative, &quotient), self.negated_if(sign_a, &resized(&rest, a.len(), false))]
    }

    /// Only as many bits of `by` count as it takes to name a place in the word, whose width is a power of two.
    pub fn shifted(&mut self, word: &[Lit], by: &[Lit], is_left: bool, rotates: bool) -> Word {
        let width = word.len() as isize;
        by.iter().take(width.ilog2() as usize).enumerate().fold(word.to_vec(), |word, (stage, bit)| {
            let from = |to: isize| if is_left { to - (1 << stage) } else { to + (1 << stage) };
            let moved = (0..width).map(from).map(|from| match rotates || (0..width).contains(&from) {
                true => word[from.rem_euclid(width) as usize],
                false => Lit::FALSE,
            });
            self.select_word(*bit, &word, &moved.collect::<Word>())
        })
    }

    /// The item at a position, which has to be below their number.
    pub fn picked(&mut self, position: &[Lit], items: &[&[Lit]]) -> Word {
        let mut layer: Vec<Word> = items.iter().map(|item| item.to_vec()).collect();
        for bit in position.iter().take(items.len().next_power_of_two().ilog2() as usize) {
            layer = layer.chunks(2).map(|pair| self.select_word(*bit, &pair[0], &pair[pair.len() - 1])).collect();
        }
        layer.swap_remove(0)
    }
}
