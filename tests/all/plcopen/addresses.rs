//! Located variables: inputs that are written, memory that is shared, and Modbus.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use super::xml::*;
use super::{CODESYS, OPENPLC, refusal, trace};
use crate::support::Folder;

#[test]
fn a_button_stays_an_input_though_a_coil_resets_it() {
    let body = ladder(&[
        contact(2, "start", "1") + &with(SET, coil(3, "belt", "2")),
        contact(4, "finished", "1") + &with(RESET, coil(5, "start", "4")),
    ]);
    let variables = ["start: BOOL @%IX0.0", "finished: BOOL @%IX0.1", "belt: BOOL @%QX0.0"];
    let stimulus = ",start,finished 1,1, 2,,1 3,,0";
    assert_eq!(trace(&program(&variables, &body), &[], stimulus, "belt,start", 4), "0,0 1,1 1,0 1,1");

    let main = pou("program", "Main", &[("externalVars", &["start: BOOL", "finished: BOOL", "belt: BOOL"])], &body);
    let resource = task("T#10ms", "Main") + &task("T#10ms", "Idle") + &section("globalVars", &variables);
    let project = project(&(main + &pou("program", "Idle", &[], "<FBD/>")), &resource);
    assert_eq!(trace(&project, &[], stimulus, "belt,start", 4), "0,0 1,1 1,0 1,1");
}

#[test]
fn an_input_holds_what_was_written_until_it_is_set_from_outside() {
    let project = program(&["level: INT @%IW0"], &fbd(&[assign(1, "level", "level + 1")]));
    assert_eq!(trace(&project, &[], ",level 2,50", "level", 4), "1 2 51 51");
}

#[test]
fn in_codesys_addresses_of_different_sizes_share_memory() {
    let body = fbd(&[
        assign(1, "word", "16#0201") + &assign(3, "low", "first") + &assign(5, "high", "%MB1"),
        assign(7, "%MX3.7", "TRUE") + &assign(9, "second", "%MW1") + &assign(11, "whole", "%MD0"),
    ]);
    let variables =
        ["word: WORD @%MW0", "first: BOOL @%MX0.0", "low: BOOL", "high: BYTE", "second: WORD", "whole: DWORD"];
    let run = |dialect| trace(&program(&variables, &body), dialect, "", "low,high,second,whole", 1);
    assert_eq!([CODESYS, OPENPLC].map(run), ["1,2,32768,2147484161", "0,0,0,0"]);
}

#[test]
fn in_codesys_contacts_and_coils_are_bits_of_the_input_and_output_words() {
    let body = ladder(&[contact(2, "button", "1"), coil(3, "lamp", "2"), coil(4, "%QX0.0", "2")]);
    let variables = ["inputs: WORD @%IW0", "button: BOOL @%IX1.1", "outputs: INT @%QW0", "lamp: BOOL @%QX1.7"];
    let project = program(&variables, &body);
    assert_eq!(trace(&project, CODESYS, ",inputs 0,511 1,512", "button,outputs", 2), "0,0 1,-32767");
}

#[test]
fn memory_is_shared_between_programs_and_twincat_counts_it_in_bytes() {
    let writer =
        pou("program", "Writer", &[("localVars", &["flag: BOOL @%MX2.1"])], &fbd(&[assign(1, "flag", "TRUE")]));
    let locals = ["one: INT @%MW1", "two: INT @%MW4", "n: INT"];
    let reader =
        |locals: &[&str]| pou("program", "Reader", &[("localVars", locals)], &fbd(&[assign(1, "n", "one + two")]));
    let tasks = task("T#10ms", "Writer") + &task("T#10ms", "Reader");
    let run = |product, locals| {
        trace(&written_by(product, &project(&(writer.clone() + &reader(locals)), &tasks)), &[], "", "n", 1)
    };
    assert_eq!(run("CODESYS", &locals), "2");
    assert_eq!(run("TwinCAT PLC Control", &["one: INT @%MW0", "two: INT @%MW2", "n: INT"]), "2");
}

#[test]
fn memory_that_cannot_be_shared_faithfully_is_refused() {
    let body = fbd(&[assign(1, "part", "part + 1"), assign(3, "whole", "whole")]);
    for variables in [
        ["whole: REAL @%MD0", "part: INT @%MW1"],
        ["whole: INT[0..9] @%MW0", "part: INT @%MW3"],
        ["whole: DINT @%MW0", "part: INT @%MW1"],
    ] {
        let told = refusal(&written_by("CODESYS", &program(&variables, &body)));
        assert!(told.contains("in the memory of `whole`"), "{told}");
    }
    let apart = written_by("CODESYS", &program(&["whole: INT[0..9] @%MW0", "part: INT @%MW10"], &body));
    assert_eq!(trace(&apart, &[], "", "part", 1), "1");
}

#[test]
fn a_configuration_completes_an_open_address() {
    let variables = ["lamp: BOOL @%Q*", "button: BOOL @%I*"];
    let main = pou("program", "Main", &[("localVars", &variables)], &fbd(&[assign(1, "lamp", "button")]));
    let settings = ["r.the_Main.lamp: BOOL @%QX1.2", "r.the_Main.button: BOOL @%IX0.3"];
    let project = with_settings(&settings, &project(&main, &task("T#10ms", "Main")));
    let map = Folder::with(&[("p.xml", &project)]).run_line("addresses p.xml").ok();
    assert!(map.contains("modbus,coil,10,1,%QX1.2,lamp") && map.contains("discrete_input,3,1,%IX0.3,button"), "{map}");
}

#[test]
fn an_enumeration_goes_over_modbus_as_the_number_of_the_file() {
    let variables = ["shown: Speed @%QW0", "wanted: Speed = Slow @%QW1"];
    let project = program(&variables, &fbd(&[assign(1, "shown", "wanted")]));
    let project = with_types(&[("Speed", &enumeration(&["Stop=0", "Slow=10", "Fast=20"]))], &project);
    let folder = Folder::with(&[("p.xml", &project)]);
    folder.run_line("import p.xml -o p.fbd").ok();
    for file in ["p.xml", "p.fbd"] {
        let mut command = folder.command(&format!("serve {file} --modbus 0 --scans 6000"));
        let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
        let listening = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut client = std::net::TcpStream::connect(listening.rsplit(' ').next().unwrap()).unwrap();
        let mut ask = |request: [u8; 5], reply: &mut [u8]| {
            client.write_all(&[&[0, 1, 0, 0, 0, 6, 1], &request[..]].concat()).unwrap();
            client.read_exact(reply).unwrap();
            reply[reply.len() - 1]
        };
        let (read_shown, write_wanted) = ([3, 0, 0, 0, 1], [6, 0, 1, 0, 20]);
        let first = std::iter::repeat_with(|| ask(read_shown, &mut [0; 11])).find(|number| *number != 0);
        ask(write_wanted, &mut [0; 12]);
        let then = std::iter::repeat_with(|| ask(read_shown, &mut [0; 11])).find(|number| Some(*number) != first);
        server.kill().and_then(|()| server.wait()).unwrap();
        assert_eq!([first, then], [Some(10), Some(20)]);
    }
}
