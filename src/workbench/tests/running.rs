use std::net::Ipv4Addr;

use super::*;
use crate::link::{Links, Permission, Server, Side};
use crate::workbench::Update;

#[test]
fn a_job_that_panics_ends_with_a_message() {
    let mut workbench = open(host(), FILE);
    workbench.replay = workbench.start_job(|| panic!("a replay went wrong"));
    assert!(workbench.is_replaying());
    workbench.settle();
    assert!(!workbench.is_replaying() && workbench.take_updates().contains(&Update::Failed));
    assert!(workbench.problem_text().contains("a fault in fbdsim: a replay went wrong"));

    workbench.export = workbench.start_job(|| panic!("an export went wrong"));
    workbench.settle();
    assert!(workbench.problem_text().contains("an export went wrong"));
}

#[test]
fn an_edit_that_spoils_the_modbus_map_is_a_problem_until_it_is_mended() {
    let host = host();
    host.put(FILE, "diagram Bus {\n in a: INT at %MW0\n in b: INT at %MW1\n out sum = a + b\n}");
    let mut workbench = open(host, FILE);
    let server = Server::start(workbench.session(), &[(Side::Supervisor, (Ipv4Addr::LOCALHOST, 0).into())]).unwrap();
    workbench.link(Links { server: Some(server), client: None });
    workbench.retype("%MW1", "%MW0");
    let text = workbench.problem_text();
    assert!(text.contains("Modbus clients are refused until the addresses are mended"), "{text}");
    assert!(text.contains("cannot reach `b` at %MW0: it overlaps `a`") && text.contains("counter.fbd:3"), "{text}");

    workbench.undo();
    workbench.settle();
    assert_eq!(workbench.problem_text(), "");
}

#[test]
fn opening_connects_to_nothing_and_an_edit_of_a_device_ends_the_link() {
    let (host, device) = (host(), std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let declaration = format!("device plc(\"{}\") {{ read(a, input_register: 0) }}", device.local_addr().unwrap());
    host.put(FILE, &format!("diagram Bus {{\n in a: INT\n out twice = a * 2\n {declaration}\n}}"));
    let mut workbench = open(host, FILE);
    workbench.settle();
    assert!(workbench.client().is_none() && workbench.devices().len() == 1);

    workbench.connect(Permission::Read);
    device.accept().unwrap();
    workbench.retype("* 2", "* 3");
    assert!(workbench.client().is_some());
    workbench.retype("input_register: 0", "input_register: 1");
    assert!(workbench.client().is_none() && workbench.notice().unwrap().contains("a device has changed"));
}

#[test]
fn a_change_on_disk_keeps_the_state_and_a_broken_one_leaves_the_last_good_version_running() {
    let host = host();
    let mut workbench = open(host, FILE);
    workbench.count_up(1);
    host.put(FILE, &COUNTER.replace("0, 1)", "0, 10)"));
    workbench.settle();
    host.put(FILE, &COUNTER.replace("SEL", "SELL"));
    workbench.settle();
    assert!(
        workbench.take_updates().contains(&Update::ReloadedWithErrors) && workbench.problem_text().contains("SELL")
    );
    workbench.count_up(1);
    assert_eq!(workbench.total(), "11");
}

#[test]
fn typed_text_is_compiled_once_the_typing_pauses() {
    let mut workbench = open(host(), FILE);
    workbench.type_text(&workbench.document().main().clone(), "diagram Other {}", 10.0);
    let mut name_at = |now| {
        workbench.advance(now, |_| ());
        workbench.engine().program().name().to_string()
    };
    assert_eq!([name_at(10.25), name_at(10.5)], ["Counter", "Other"]);
}
