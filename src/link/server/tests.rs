//! Through real sockets, on loopback only. The tests run each scan themselves, so none depends on time.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::*;
use crate::compile::{Options, compile};
use crate::limits;
use crate::simulator::Retained;
use crate::source::Source;

const DIAGRAM: &str = "diagram Bus {
    type Gear = enum { Slow, Fast }
    command start at %MX0.0
    command dose: INT at %MW3
    in  switches[1968]: BOOL at %MX1.0
    in  words[123]: INT at %MW100
    in  trim: SINT at %MW1
    in  gear: Gear at %MW2
    in  setpoint: REAL = 1.5 at %MD1
    in  total: LINT = -2 at %ML2
    in  contact: BOOL at %IX1.2
    in  level: INT at %IW7 timeout T#50ms = 9
    out lamp = contact at %QX2.1
    out negated = -level at %QW4
    out kept: INT = prev kept + 1 at %MW0 writable
    edges = CTU(start)
    out starts = edges.CV
}";

struct Rig {
    session: Session,
    server: Server,
    supervisor: TcpStream,
    field: TcpStream,
}

fn program(text: &str) -> Arc<Program> {
    Arc::new(compile(Source::new("bus.fbd", text), &|_, _| Ok(None), &Options::default()).unwrap())
}

fn connect(server: &Server, side: Side) -> TcpStream {
    let stream = TcpStream::connect(server.addresses().find(|(each, _)| *each == side).unwrap().1).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream
}

fn ask_unit(mut stream: &TcpStream, unit: u8, request: &[u8]) -> Vec<u8> {
    stream.write_all(&[&[0xab, 0xcd, 0, 0, 0, request.len() as u8 + 1, unit], request].concat()).unwrap();
    let mut header = [0; 7];
    stream.read_exact(&mut header).unwrap();
    assert_eq!((&header[..5], header[6]), (&[0xab, 0xcd, 0, 0, 0][..], unit));
    let mut response = vec![0; usize::from(header[5]) - 1];
    stream.read_exact(&mut response).unwrap();
    response
}

/// What follows the function code in the answer, or the exception.
fn ask(stream: &TcpStream, function: u8, first: u16, second: u16, data: &[u8]) -> Result<Vec<u8>, u8> {
    let response = ask_unit(stream, 1, &[&[function][..], &first.to_be_bytes(), &second.to_be_bytes(), data].concat());
    assert_eq!(response[0] & 0x7f, function & 0x7f);
    if response[0] < 0x80 { Ok(response[1..].to_vec()) } else { Err(response[1]) }
}

fn counted(bytes: usize, fill: u8) -> Vec<u8> {
    [vec![bytes as u8], vec![fill; bytes]].concat()
}

fn is_closed(mut stream: &TcpStream) -> bool {
    stream.read(&mut [0]).map_or_else(|error| error.kind() == std::io::ErrorKind::ConnectionReset, |count| count == 0)
}

impl Rig {
    fn new() -> Self {
        let session = Session::new(program(DIAGRAM), 0, Retained::default());
        let loopback = "127.0.0.1:0".parse().unwrap();
        let mut server = Server::start(&session, &[(Side::Supervisor, loopback), (Side::Field, loopback)]).unwrap();
        assert!(server.map.problems.is_empty(), "{:?}", server.map.problems);
        server.publish(&session, true);
        Self { supervisor: connect(&server, Side::Supervisor), field: connect(&server, Side::Field), session, server }
    }

    fn scan(&mut self, count: usize) {
        for _ in 0..count {
            let actions = self.server.actions(&self.session);
            self.session.scan_with(actions);
        }
        self.server.publish(&self.session, true);
    }

    fn value(&self, text: &str) -> String {
        let engine = self.session.engine();
        engine.program().probe(text).unwrap().read(engine).value.to_string()
    }
}

#[test]
fn values_lie_where_openplc_has_them_with_the_high_word_first() {
    let rig = Rig::new();
    assert_eq!(ask(&rig.supervisor, 3, 2049, 4, &[]), Ok(vec![8, 0, 0, 0x3f, 0xc0, 0, 0, 0, 0]));
    assert_eq!(ask(&rig.supervisor, 3, 4104, 4, &[]), Ok(vec![8, 255, 255, 255, 255, 255, 255, 255, 254]));
    assert_eq!(ask(&rig.supervisor, 3, 4, 1, &[]), Ok(vec![2, 0xff, 0xf7]));
    assert_eq!(ask(&rig.supervisor, 4, 7, 1, &[]), Ok(vec![2, 0, 9]));
}

#[test]
fn writes_arrive_in_the_next_scan_and_are_recorded_once() {
    let mut rig = Rig::new();
    for _ in 0..2 {
        ask(&rig.supervisor, 16, 2050, 2, &[4, 0xc2, 0x28, 0, 0]).unwrap();
        ask(&rig.supervisor, 6, 1025, 0xff80, &[]).unwrap();
        ask(&rig.supervisor, 15, 8208, 10, &[2, 0b10, 0b10]).unwrap();
        rig.scan(1);
    }
    let actions: Vec<_> = rig.session.actions().map(|(scan, action)| format!("{scan} {action}")).collect();
    assert_eq!(
        actions,
        ["1 set setpoint = -42.0", "1 set trim = -128", "1 set switches[9] = TRUE", "1 set switches[17] = TRUE"]
    );
    assert_eq!(ask(&rig.supervisor, 1, 8208, 10, &[]), Ok(vec![2, 0b10, 0b10]));
}

#[test]
fn the_field_writes_inputs_and_reads_outputs() {
    let mut rig = Rig::new();
    ask(&rig.field, 5, 10, 0xff00, &[]).unwrap();
    ask(&rig.field, 6, 7, 0xfffe, &[]).unwrap();
    rig.scan(1);
    assert_eq!(ask(&rig.field, 2, 17, 1, &[]), Ok(vec![1, 1]));
    assert_eq!(ask(&rig.field, 4, 4, 1, &[]), Ok(vec![2, 0, 2]));
    assert_eq!(ask(&rig.supervisor, 2, 10, 1, &[]), Ok(vec![1, 1]));
    assert_eq!(ask(&rig.supervisor, 1, 17, 1, &[]), Ok(vec![1, 1]));
    assert_eq!(ask(&rig.field, 5, 8192, 0xff00, &[]), Err(2));
}

#[test]
fn a_command_is_sent_once_for_each_one_written_and_reads_as_zero() {
    let mut rig = Rig::new();
    for value in [0xff00, 0xff00, 0, 0xff00] {
        ask(&rig.supervisor, 5, 8192, value, &[]).unwrap();
    }
    ask(&rig.supervisor, 6, 1027, 12, &[]).unwrap();
    rig.scan(1);
    assert_eq!((rig.value("start").as_str(), ask(&rig.supervisor, 1, 8192, 1, &[])), ("TRUE", Ok(vec![1, 0])));
    rig.scan(10);
    assert_eq!([rig.value("starts"), rig.value("dose.value")], ["3", "12"]);
}

#[test]
fn a_flood_of_commands_is_told_to_wait() {
    let mut rig = Rig::new();
    (0..limits::MODBUS_WAITING_COMMANDS).for_each(|_| _ = ask(&rig.supervisor, 5, 8192, 0xff00, &[]).unwrap());
    assert_eq!(ask(&rig.supervisor, 5, 8192, 0xff00, &[]), Err(6));
    rig.scan(1);
    assert!(ask(&rig.supervisor, 5, 8192, 0xff00, &[]).is_ok());
}

#[test]
fn a_writable_variable_goes_on_from_the_value_written() {
    let mut rig = Rig::new();
    ask(&rig.supervisor, 6, 1024, 500, &[]).unwrap();
    rig.scan(3);
    assert_eq!(rig.value("kept"), "503");
    rig.session.seek(2);
    assert_eq!(rig.value("kept"), "502");
}

#[test]
fn each_quantity_has_its_bounds() {
    let rig = Rig::new();
    for (function, first, most) in
        [(1, 0, 2000), (2, 0, 2000), (3, 0, 125), (4, 0, 125), (15, 8200, 1968), (16, 1124, 123)]
    {
        let with = |count: u16| {
            let data = match function {
                15 => counted(usize::from(count).div_ceil(8), 0),
                // 124 registers do not fit a frame, so that request is cut short.
                16 => counted(usize::from(count.min(123)) * 2, 0),
                _ => Vec::new(),
            };
            ask(&rig.supervisor, function, first, count, &data).map(drop)
        };
        assert_eq!([0, 1, most, most + 1].map(with), [Err(3), Ok(()), Ok(()), Err(3)], "function {function}");
    }
}

#[test]
fn each_table_has_its_end() {
    let rig = Rig::new();
    for (stream, lengths) in [(&rig.supervisor, [16384, 8192, 16384, 8192]), (&rig.field, [8192; 4])] {
        for (function, length) in (1..).zip(lengths) {
            assert!(ask(stream, function, length - 1, 1, &[]).unwrap()[1..].iter().all(|byte| *byte == 0));
            for (first, count) in [(length - 1, 2), (length, 1), (u16::MAX, 2)] {
                assert_eq!(ask(stream, function, first, count, &[]), Err(2), "function {function} at {first}");
            }
        }
    }
}

#[test]
fn malformed_requests_get_their_exceptions() {
    let rig = Rig::new();
    for function in [0, 7, 8, 17, 23, 43, 0x81, 255] {
        assert_eq!(ask_unit(&rig.supervisor, 1, &[function]), [function | 0x80, 1]);
    }
    for function in [1, 2, 3, 4, 5, 6, 15, 16] {
        assert_eq!(ask_unit(&rig.supervisor, 1, &[function, 0]), [function | 0x80, 3]);
    }
    assert_eq!(ask(&rig.supervisor, 5, 8192, 1, &[]), Err(3));
    assert_eq!(ask(&rig.supervisor, 15, 8200, 9, &counted(1, 0)), Err(3));
    assert_eq!(ask(&rig.supervisor, 15, 8200, 8, &counted(2, 0)), Err(3));
    assert_eq!(ask(&rig.supervisor, 16, 1124, 2, &counted(2, 0)), Err(3));
    assert_eq!(ask(&rig.supervisor, 16, 1124, 2, &[4, 0, 0]), Err(3));
    assert_eq!(ask(&rig.supervisor, 16, 1124, 2, &[255, 0, 0]), Err(3));
    assert_eq!(ask(&rig.supervisor, 6, 1025, 128, &[]), Err(3), "too large for a SINT");
    assert_eq!(ask(&rig.supervisor, 6, 1026, 2, &[]), Err(3), "no such gear");
}

#[test]
fn any_unit_is_answered() {
    let rig = Rig::new();
    for unit in [0, 1, 247, 255] {
        assert_eq!(ask_unit(&rig.supervisor, unit, &[4, 0, 7, 0, 1]), [4, 2, 0, 9]);
    }
}

#[test]
fn a_write_that_touches_anything_else_changes_nothing() {
    let mut rig = Rig::new();
    assert_eq!(ask(&rig.supervisor, 5, 17, 0xff00, &[]), Err(2), "an output");
    assert_eq!(ask(&rig.supervisor, 6, 2050, 1, &[]), Err(2), "the high half");
    assert_eq!(ask(&rig.supervisor, 6, 2051, 1, &[]), Err(2), "the low half");
    assert_eq!(ask(&rig.supervisor, 16, 1247, 2, &counted(4, 1)), Err(2), "nothing but a gap");
    rig.scan(2);
    assert_eq!(rig.session.actions().count(), 0);
}

#[test]
fn a_write_that_spans_gaps_sets_what_is_mapped() {
    let mut rig = Rig::new();
    ask(&rig.field, 15, 0, 16, &counted(2, 0xff)).unwrap();
    ask(&rig.field, 16, 0, 10, &counted(20, 1)).unwrap();
    rig.scan(1);
    assert_eq!([rig.value("contact"), rig.value("level")], ["TRUE", "257"]);
}

#[test]
fn wide_inputs_and_outputs_are_on_both_listeners() {
    let mut rig = Rig::new();
    rig.session.edit(program("diagram Bus { in x: REAL at %ID1\n out y: LREAL = x at %QL0\n out z = -x at %QD0 }"));
    rig.scan(1);
    ask(&rig.field, 16, 2050, 2, &[4, 0x3f, 0xc0, 0, 0]).unwrap();
    rig.scan(1);
    let asked =
        [(&rig.supervisor, 4, 2050), (&rig.supervisor, 3, 10240), (&rig.supervisor, 3, 12288), (&rig.field, 4, 2048)];
    let high_words = asked.map(|(stream, function, first)| ask(stream, function, first, 1, &[]).unwrap()[1..].to_vec());
    assert_eq!(high_words, [[0x3f, 0xc0], [0xbf, 0xc0], [0x3f, 0xf8], [0xbf, 0xc0]]);
}

#[test]
fn while_paused_or_rewound_reads_see_the_present_and_writes_are_busy() {
    let mut rig = Rig::new();
    rig.scan(4);
    assert_eq!(ask(&rig.supervisor, 4, 1024, 2, &[]), Ok(vec![4, 0, 1, 0, 5]));
    for (scan, state) in [(4, 2), (1, 3)] {
        rig.session.seek(scan);
        rig.server.publish(&rig.session, false);
        assert_eq!(ask(&rig.supervisor, 4, 1024, 2, &[]), Ok(vec![4, 0, state, 0, 5]));
        assert_eq!(ask(&rig.supervisor, 3, 1024, 1, &[]), Ok(vec![2, 0, 5]));
        assert_eq!(ask(&rig.supervisor, 6, 1025, 1, &[]), Err(6));
    }
}

#[test]
fn an_input_turns_bad_after_its_timeout_until_it_is_written() {
    let mut rig = Rig::new();
    for _ in 0..2 {
        ask(&rig.field, 6, 7, 9, &[]).unwrap();
        rig.scan(5);
        assert_eq!(rig.value("IS_BAD(negated)"), "FALSE");
        rig.scan(1);
        assert_eq!(rig.value("IS_BAD(negated)"), "TRUE");
        assert_eq!(ask(&rig.supervisor, 4, 1026, 1, &[]), Ok(vec![2, 0, 2]));
        rig.session.release_all();
        rig.scan(1);
        assert_eq!(rig.value("IS_BAD(negated)"), "TRUE", "releasing all forces must not make an old value good");
    }
}

#[test]
fn the_map_follows_an_edit() {
    let mut rig = Rig::new();
    ask(&rig.supervisor, 6, 1025, 1, &[]).unwrap();
    rig.session.edit(program("diagram Bus { in other: INT = 77 at %QW0 }"));
    rig.scan(1);
    rig.scan(1);
    assert_eq!(ask(&rig.supervisor, 3, 0, 1, &[]), Ok(vec![2, 0, 77]));
}

#[test]
fn garbled_slow_and_silent_clients_disturb_nobody() {
    let rig = Rig::new();
    ask(&rig.supervisor, 4, 7, 1, &[]).unwrap();
    let mut garbled = connect(&rig.server, Side::Supervisor);
    garbled.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    assert!(is_closed(&garbled));

    let mut slow = connect(&rig.server, Side::Supervisor);
    slow.write_all(&[0, 1, 0, 0, 0, 6, 1, 4]).unwrap();
    ask(&rig.supervisor, 4, 7, 1, &[]).unwrap();
    slow.write_all(&[0, 7, 0, 1]).unwrap();
    let mut answer = [0; 11];
    slow.read_exact(&mut answer).unwrap();
    assert_eq!(answer[7..], [4, 2, 0, 9]);

    let newer: Vec<_> = (0..limits::MODBUS_CLIENTS).map(|_| connect(&rig.server, Side::Supervisor)).collect();
    assert!(is_closed(&rig.supervisor) && is_closed(&slow), "those that have been silent for longest go");
    for newcomer in &newer {
        ask(newcomer, 4, 7, 1, &[]).unwrap();
    }
}

#[test]
fn nothing_is_served_while_an_edit_has_spoiled_the_map() {
    let mut rig = Rig::new();
    rig.session.edit(program("diagram D {\n in a: INT at %MW0\n in b: INT at %MW0\n}"));
    rig.scan(1);
    assert_eq!([3, 6].map(|function| ask(&rig.supervisor, function, 1024, 1, &[])), [Err(4), Err(4)]);
}

#[test]
fn what_cannot_be_mapped_is_reported_with_its_cause() {
    for (statement, cause) in [
        ("in b: BOOL at %QX0.1", "overlaps `a[1]` at %QX0.1"),
        ("in b: REAL at %IW0", "REAL needs an address such as %MD0"),
        ("in b: TIME at %ML0", "no form on Modbus"),
        ("in b: BYTE at %IB0", "the kinds that are mapped"),
        ("in b: BOOL at %I*", "the kinds that are mapped"),
        ("in b: BOOL at %IX0.8", "a bit from 0 to 7"),
        ("in b[2]: INT at %QW1023", "the last address of its kind is %QW1023"),
        ("in b: INT at %IW0 timeout 5", "TIME"),
        ("out b = a[0] at %QX1.0 timeout T#1s", "only an input"),
    ] {
        let map = Map::of(&program(&format!("diagram D {{\n in a[2]: BOOL at %QX0.0\n {statement}\n}}")));
        assert_eq!((map.points.len(), map.problems.len()), (2, 1), "{statement}");
        assert!(map.problems[0].message.contains(cause), "{}", map.problems[0].message);
    }
}
