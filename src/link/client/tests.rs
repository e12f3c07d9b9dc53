//! One diagram as the device of another, on loopback. The tests run each scan themselves, and wait for what they expect.

use std::net::SocketAddr;
use std::time::Instant;

use super::*;
use crate::compile::{Options, compile};
use crate::formats::recording;
use crate::link::{Links, Server, Side};
use crate::model::device::Table;
use crate::simulator::tests::{program, session};
use crate::source::Source;

const DEVICE: &str = "diagram Device {
    in  button: BOOL at %QX0.0
    in  level: INT = 13824 at %QW0
    in  swapped: DWORD = 16#0000_4228 at %QD0
    in  wide: INT = 300 at %QW1
    in  lamp: BOOL at %IX0.0
    in  valve: INT at %IW0
    in  speed: REAL at %ID0
}";

const CONTROLLER: &str = "diagram Controller {
    command start
    in  level: REAL
    in  flow: REAL
    in  small: SINT
    in  demand: REAL = 25.0
    out starts = counter.CV
    counter = CTU(start)

    device plant(\"127.0.0.1:1\", poll: T#1ms, timeout: T#500ms) {
        read(start, discrete_input: 0)
        read(level, input_register: 0, raw: [0, 27648], scaled: [0.0, 100.0])
        read(small, input_register: 1)
        read(flow, input_register: 2048, words: \"low first\")
        write(level > 40.0, coil: 0)
        write(demand, holding_register: 0, raw: [0, 1000], scaled: [0.0, 100.0])
        write(flow, holding_register: 2048)
    }
}";

struct Rig {
    address: SocketAddr,
    device: (Session, Links),
    own: (Session, Links),
    is_running: bool,
}

fn serving(session: &Session, address: SocketAddr) -> Links {
    Links { server: Some(Server::start(session, &[(Side::Field, address)]).unwrap()), client: None }
}

impl Rig {
    fn new(permission: Permission) -> Self {
        let (device, own) = (session(DEVICE), session(CONTROLLER));
        let links = serving(&device, "127.0.0.1:0".parse().unwrap());
        let (_, address) = links.server.as_ref().unwrap().addresses().next().unwrap();
        let addresses = [(Name::new("plant"), address.to_string().parse().unwrap())];
        let client = Client::start(own.engine().program(), &addresses, permission).unwrap();
        Self {
            address,
            device: (device, links),
            own: (own, Links { server: None, client: Some(client) }),
            is_running: true,
        }
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(began.elapsed().as_secs() < 60, "it never came about");
            for ((session, links), is_running) in [(&mut self.device, true), (&mut self.own, self.is_running)] {
                if is_running {
                    links.scan(session);
                }
                links.publish(session, is_running);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Waits for three whole polls, so that any write would have arrived.
    fn let_it_poll(&mut self) {
        for _ in 0..3 {
            let began = Instant::now();
            self.until(|rig| rig.own.1.client.as_ref().unwrap().links[0].poller.mailbox().answers[0].1 > began);
        }
    }
}

#[test]
fn values_cross_in_both_directions_and_the_run_replays_with_no_network() {
    let mut rig = Rig::new(Permission::ReadAndWrite);
    rig.until(|rig| ["lamp", "valve", "speed"].map(|it| rig.device.0.shows(it)) == ["TRUE", "250", "42.0"]);
    assert_eq!(["level", "IS_BAD(small)", "starts"].map(|it| rig.own.0.shows(it)), ["50.0", "TRUE", "0"]);
    rig.device.0.queue("set button = TRUE");
    rig.own.0.queue("set demand = 1.0e9");
    rig.until(|rig| rig.own.0.shows("starts") == "1" && rig.device.0.shows("valve") == "32767");
    rig.let_it_poll();

    let (own, _) = rig.own;
    assert_eq!(own.actions().count(), 5, "only changes are recorded");
    let text = recording::write(own.history()).unwrap();
    let scenario =
        recording::read("run", &text).unwrap().scenario(&own.engine().program().workspace, &Options::default(), None);
    let replay = scenario.unwrap().session().unwrap();
    assert_eq!(["starts", "flow"].map(|it| replay.shows(it)), ["1", "42.0"]);
}

#[test]
fn nothing_is_written_unless_it_is_allowed_and_the_run_is_live() {
    let mut rig = Rig::new(Permission::Read);
    rig.until(|rig| rig.own.0.shows("level") == "50.0");
    rig.let_it_poll();
    assert_eq!(rig.device.0.actions().count(), 0);

    let interruptions: [fn(&mut Rig); 3] = [
        |rig| rig.is_running = false,
        |rig| (_, rig.is_running) = (rig.own.0.seek(0), false),
        |rig| {
            rig.own.0 = crate::simulator::Scenario::new(rig.own.0.engine().program().clone(), Default::default())
                .session()
                .unwrap()
        },
    ];
    for interrupt in interruptions {
        let mut rig = Rig::new(Permission::ReadAndWrite);
        rig.until(|rig| rig.device.0.shows("valve") == "250");
        interrupt(&mut rig);
        rig.let_it_poll();
        rig.device.0.queue("set valve = 7");
        rig.let_it_poll();
        assert_eq!(rig.device.0.shows("valve"), "7");
    }
}

#[test]
fn inputs_turn_bad_while_the_device_is_away_and_it_is_found_again() {
    let mut rig = Rig::new(Permission::ReadAndWrite);
    rig.until(|rig| rig.own.0.shows("level") == "50.0");
    rig.device.1 = Links::default();
    rig.until(|rig| rig.own.0.shows("IS_BAD(level)") == "TRUE");
    assert!(matches!(rig.own.1.client.as_ref().unwrap().states().next().unwrap().2, DeviceState::Failing(_)));
    rig.own.0.release_all();
    for _ in 0..3 {
        rig.own.1.scan(&mut rig.own.0);
        assert_eq!(rig.own.0.shows("IS_BAD(level)"), "TRUE", "releasing all forces must not make an old value good");
    }
    rig.device.0 = session(DEVICE);
    rig.device.1 = serving(&rig.device.0, rig.address);
    rig.until(|rig| rig.own.0.shows("IS_BAD(level)") == "FALSE" && rig.device.0.shows("valve") == "250");
}

#[test]
fn an_edit_of_a_device_is_not_followed() {
    let mut rig = Rig::new(Permission::ReadAndWrite);
    let client = rig.own.1.client.as_mut().unwrap();
    for (old, new, is_followed) in [("CTU", "CTD", true), ("1:1", "1:2", false), ("coil: 0", "coil: 1", false)] {
        assert_eq!(client.follow(&program(&CONTROLLER.replace(old, new))), is_followed, "{new}");
    }
}

#[test]
fn requests_are_grouped_within_the_limits_and_split_no_value() {
    let at = |table, places| Extent { table, places };
    let reals: Vec<_> = (0..100).map(|n| at(Table::HoldingRegisters, 2 * n..2 * n + 2)).collect();
    let ranges = |extents: Vec<Extent>| extents.into_iter().map(|it| it.places).collect::<Vec<_>>();
    assert_eq!(ranges(requests::reads(reals.clone(), 0)), [0..124, 124..200]);
    let written = requests::writes(reals.into_iter().map(|it| (it, vec![1, 2])).collect());
    assert_eq!(
        written.iter().map(|(it, words)| (it.places.len(), words.len())).collect::<Vec<_>>(),
        [(122, 122), (78, 78)]
    );
    assert_eq!(
        ranges(requests::reads((0..2001).map(|n| at(Table::Coils, n..n + 1)).collect(), 0)),
        [0..2000, 2000..2001]
    );

    let apart = vec![at(Table::Coils, 5..6), at(Table::DiscreteInputs, 6..7), at(Table::Coils, 0..1)];
    assert_eq!(ranges(requests::reads(apart.clone(), 3)), [0..1, 5..6, 6..7]);
    assert_eq!(ranges(requests::reads(apart, 4)), [0..6, 6..7]);
}

#[test]
fn a_wrong_declaration_is_an_error_that_names_the_cause() {
    for (old, new, cause) in [
        ("127.0.0.1:1", "127.0.0.1", "a host and a port"),
        ("poll:", "pol:", "`pol` is not one of"),
        ("poll: T#1ms", "unit: 256", "from 0 to 255"),
        ("read(small", "read(starts", "can only be forced"),
        ("read(small", "read(flow", "read from two places"),
        ("coil: 0", "discrete_input: 0", "cannot be written"),
        ("coil: 0", "holding_register: 9", "a BOOL lies in a coil"),
        ("holding_register: 2048", "holding_register: 0", "holding register 0 is written twice"),
        ("holding_register: 2048", "holding_register: 65535", "the last is 65535"),
        ("raw: [0, 1000], ", "", "both ranges"),
        ("[0, 1000]", "[5, 5]", "to differ"),
        ("\"low first\"", "\"little\"", "\"high first\" or"),
    ] {
        let source = Source::new("bad.fbd", &CONTROLLER.replace(old, new));
        let report = compile(source, &|_, _| Ok(None), &Options::default()).unwrap_err().to_string();
        assert!(report.contains(cause), "{new}: {report}");
    }
}
