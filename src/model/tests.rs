use super::Access;
use crate::circuit::NodeId;
use crate::compile::{Options, Program, compile};
use crate::source::Source;

const PLANT: &str = "
type Tank = struct { level: REAL, ends: BOOL[1..2] }
block Cell {
    in x: INT
    operator command nudge: INT
    hidden = x + 1
    out tank: Tank = { level: INT_TO_REAL(hidden) }
}
diagram Plant {
    in speed: INT
    command go[2]
    cell[r in -1..0][c < 3] = Cell(speed)
    retain late = TON(go[0], T#1s)
}";

fn plant() -> Program {
    compile(Source::new("plant.fbd", PLANT), &|_, _| Ok(None), &Options::default()).unwrap_or_else(|it| panic!("{it}"))
}

#[test]
fn a_path_leads_through_boxes_and_into_values() {
    let program = plant();
    for (text, ty, access) in [
        ("speed", "INT", Access::Input),
        ("go[1]", "BOOL", Access::Command),
        ("cell[0][2].nudge.value", "INT", Access::Wire),
        ("cell[-1][2].hidden", "INT", Access::Wire),
        ("cell[-1][2].level", "REAL", Access::Wire),
        ("cell[0][*].tank.ends[2]", "BOOL[3]", Access::Wire),
        ("late.ET", "TIME", Access::Wire),
    ] {
        let target = program.target_at(&program.observer().path(text).unwrap()).expect(text);
        assert_eq!(
            (target.path.to_string().as_str(), target.ty.to_string().as_str(), target.access),
            (text, ty, access)
        );
        assert_eq!(target, program.target(text).unwrap());
    }
}

#[test]
fn a_path_to_nothing_finds_nothing() {
    let program = plant();
    for text in ["nobody", "speed[0]", "go[2]", "cell[1][0].x", "cell[0].x", "cell[0][0].tank.x", "late", "late.ENO"] {
        assert_eq!(program.target_at(&program.observer().path(text).unwrap()), None, "{text}");
    }
}

#[test]
fn the_path_of_a_node_leads_back_to_it() {
    let program = plant();
    let named =
        (0..program.dataflow.len() as NodeId).filter_map(|node| Some((node, program.top.site(node).signal()?.0)));
    let named: Vec<_> = named.collect();
    assert!(named.len() > 40);
    for (node, path) in named {
        assert_eq!(program.target_at(&path).map(|target| target.nodes), Some(vec![node]), "{path}");
    }
}
