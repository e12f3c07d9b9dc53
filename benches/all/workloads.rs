//! Diagrams of four shapes and any size. Each drives itself and folds what it does into `checksum`.

use std::fmt::Write;

const NOISE: &str = "
    lcg: UDINT = prev lcg * 1664525 + 1013904223
    noise = lcg / 256
    out checksum: UDINT = prev checksum * 31 + total";

/// Many copies of one macro, mostly at rest: a square of cells that open their neighbours.
pub fn field(cells: usize) -> String {
    let around = |pin: &str, edge: &str| {
        let places = (0..9).filter(|n| *n != 4).map(|n| (n / 3, n % 3));
        places.map(|(r, c)| format!("prev cell[r + {r} - 1][c + {c} - 1].{pin} else {edge},")).collect::<String>()
    };
    let (side, mines, empties) = (cells.isqrt(), around("mine", "0"), around("empty", "FALSE"));
    format!(
        "block Cell {{
            in row: BOOL\n in column: BOOL\n in dig: BOOL\n in mark: BOOL\n in lay: BOOL\n in reset: BOOL
            in mines: INT[8]\n in empties: BOOL[8]
            here = AND(row, column)
            flag = RS(here and mark, reset)
            opened = RS(OR(here and dig, empties) and not flag, reset)
            mined = RS(here and lay, reset)
            out status: INT = SEL(flag and not opened, SEL(opened, 11, SEL(mined, ADD(mines), 9)), 10)
            out mine = BOOL_TO_INT(mined)
            out empty = EQ(status, 0)
        }}
        diagram Field {{ {NOISE}
            const N = {side}
            clock: UDINT = (prev clock + 1) mod (N * N)
            reset = clock = 0
            lay = clock < N * N / 6
            mark = not lay and noise mod 7 = 0
            dig = not lay and not mark
            x = noise mod N
            y = noise / 4096 mod N
            columns[n < N] = EQ(x, n)
            rows[n < N] = EQ(y, n)
            cell[r < N][c < N] = Cell(rows[r], columns[c], dig, mark, lay, reset, [{mines}], [{empties}])
            total = INT_TO_UDINT(ADD(cell[*][*].status))
        }}"
    )
}

/// Control loops whose REAL values change in every scan.
pub fn plant(loops: usize) -> String {
    format!(
        "block TankLoop {{
            in go: BOOL\n in halt: BOOL\n in target: REAL\n in drain: REAL
            high = TON(prev level > 70.0, T#500ms)
            trip = SR(high.Q, halt)
            press = R_TRIG(go)
            run = RS(press, halt or trip)
            ready = TON(run, T#200ms)
            error = SUB(target, prev level)
            integral: REAL = LIMIT(0.0, prev integral + error * 0.03125, 100.0)
            valve = SEL(ready.Q, 0.0, LIMIT(0.0, integral + error * 2.0, 100.0))
            level: REAL = LIMIT(0.0, prev level + (valve - drain) * 0.015625, 100.0)
            out alarm = trip or ready.Q and level < 35.0
        }}
        diagram Plant {{ {NOISE}
            const N = {loops}
            go = noise mod N
            halt = noise mod (3 * N + 1)
            drain = UDINT_TO_REAL(noise mod 41)
            loop[n < N] = TankLoop(go = n, halt = n, 30 + n * 7 mod 45, drain)
            total = INT_TO_UDINT(COUNT_TRUE(loop))
        }}"
    )
}

/// Random logic with no repeated macro, much of it changing in every scan.
pub fn tangle(blocks: usize) -> String {
    let mut text = format!("diagram Tangle {{ {NOISE}\n");
    let (mut bits, mut numbers) = (Vec::new(), Vec::new());
    for n in 0..32 {
        writeln!(text, "n{n} = UDINT_TO_INT(noise mod {})\nb{n} = GT(n{n}, 50)", 90 + n).unwrap();
        numbers.push(format!("n{n}"));
        bits.push(format!("b{n}"));
    }
    let mut random = fastrand::Rng::with_seed(1);
    for n in 32..blocks {
        let mut pick = |pool: &[String]| {
            let among = if random.u8(..10) < 7 { &pool[pool.len().saturating_sub(200)..] } else { &pool[..32] };
            random.choice(among).unwrap().clone()
        };
        let ([a, b, c], [x, y]) = ([(); 3].map(|()| pick(&bits)), [(); 2].map(|()| pick(&numbers)));
        let (call, pool, pin) = match random.u8(..20) {
            0..4 => (format!("AND({a}, not {b})"), &mut bits, ""),
            4..8 => (format!("OR({a}, not {b}, {c})"), &mut bits, ""),
            8..11 => (format!("XOR({a}, {b})"), &mut bits, ""),
            11..13 => (format!("RS({a}, {b})"), &mut bits, ""),
            13 => (format!("R_TRIG({a})"), &mut bits, ""),
            14 => (format!("TON({a}, T#20ms)"), &mut bits, ".Q"),
            15..17 => (format!("GT({x}, {y})"), &mut bits, ""),
            17..19 => (format!("SEL({a}, {x}, {y})"), &mut numbers, ""),
            _ => (format!("LIMIT(0, {x} + {y}, 150)"), &mut numbers, ""),
        };
        writeln!(text, "box{n} = {call}").unwrap();
        pool.push(format!("box{n}{pin}"));
    }
    let [bits, numbers] = [bits, numbers].map(|pool| pool.join(", "));
    text + &format!("total = INT_TO_UDINT(ADD(COUNT_TRUE({bits}), {numbers}))\n}}")
}

/// Conway's game on a torus, five blocks to a cell.
pub fn life(blocks: usize) -> String {
    let side = (blocks / 5).isqrt() + 1;
    format!(
        "block Cell {{
            in around: BOOL[8]\n in sown: BOOL
            count = COUNT_TRUE(around)
            born = EQ(count, 3)
            has_two = EQ(count, 2)
            stays = AND(has_two, prev alive)
            out alive = OR(born, stays, sown)
        }}
        diagram Life {{ {NOISE}
            const N = {side}
            period T#20ms
            first = FIRST_SCAN()
            cell[r < N][c < N] = Cell(sown: first and (r * r + c * c * c) mod 7 < 3, around: [
                prev cell[wrap r - 1][wrap c - 1], prev cell[wrap r - 1][c], prev cell[wrap r - 1][wrap c + 1],
                prev cell[r][wrap c - 1], prev cell[r][wrap c + 1],
                prev cell[wrap r + 1][wrap c - 1], prev cell[wrap r + 1][c], prev cell[wrap r + 1][wrap c + 1]])
            total = INT_TO_UDINT(COUNT_TRUE(cell[0]))
        }}"
    )
}
