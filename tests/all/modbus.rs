//! `addresses` and `serve`. The protocol is tested beside its code.

use crate::support::{Folder, project, run_in};

#[test]
fn missing_addresses_are_offered_and_then_assigned_around_those_in_use() {
    let text = "\u{feff}diagram D {\r\n  in a[2]: BOOL // Größe\r\n  command go at %MX0.1\r\n  /// Hot, or not\r\n  \
                in t: REAL = 1.0\r\n  out q = a[0] and go\r\n  in wait: TIME\r\n}";
    let folder = Folder::with(&[("d.fbd", text)]);
    let offered = folder.run(&["addresses", "d.fbd"]);
    assert!(offered.err.contains("these have no address: a, t, q") && offered.err.contains("--assign"), "{offered:?}");
    assert_eq!(
        folder.run(&["addresses", "d.fbd", "--assign"]).ok(),
        "listener,table,offset,count,address,signal,type,access,help\n\
         modbus,coil,0,1,%QX0.0,q,BOOL,read,\n\
         modbus,coil,8193,1,%MX0.1,go,BOOL,command,\n\
         modbus,coil,8194,1,%MX0.2,a[0],BOOL,read_write,\n\
         modbus,coil,8195,1,%MX0.3,a[1],BOOL,read_write,\n\
         modbus,holding_register,2048,2,%MD0,t,REAL,read_write,\"Hot, or not\"\n\
         field,discrete_input,0,1,%QX0.0,q,BOOL,read,\n"
    );
    let written = std::fs::read_to_string(folder.path("d.fbd")).unwrap();
    assert_eq!(written.replace(" at %MX0.2", "").replace(" at %MD0", "").replace(" at %QX0.0", ""), text);
}

#[test]
fn an_overlap_fails_and_names_its_place() {
    let folder = Folder::with(&[("d.fbd", "diagram D {\n in a: INT at %MW1\n in b: INT at %mw1\n}")]);
    let ran = folder.run(&["addresses", "d.fbd"]);
    assert!(ran.code == 1 && ran.err.contains("overlaps `a`") && ran.err.contains("d.fbd:3"), "{ran:?}");
}

#[test]
fn serve_listens_only_where_it_is_asked_to() {
    let folder = Folder::with(&[("d.fbd", "diagram D { in a: INT at %MW1 }")]);
    assert_eq!(folder.run(&["serve", "d.fbd"]).code, 2);
    let out = folder.run(&["serve", "d.fbd", "--field", "0", "--scans", "3"]).ok();
    assert!(out.starts_with("field listening on 127.0.0.1:") && out.contains("\n3 scans"), "{out}");

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let ran = folder.run(&["serve", "d.fbd", "--modbus", &address, "--scans", "1"]);
    assert!(ran.code == 1 && ran.err.contains(&format!("cannot listen on {address}")), "{ran:?}");
}

#[test]
fn an_imported_project_keeps_its_addresses_and_its_outputs_can_be_written() {
    let out = run_in(project(), &["addresses", ".ci/conveyor.xml"]).ok();
    for row in ["modbus,coil,0,1,%QX0.0,motor,BOOL,read_write,", "field,coil,1,1,%IX0.1,start_button,BOOL,read_write,"]
    {
        assert!(out.contains(row), "{out}");
    }
}

#[test]
fn serve_refuses_a_map_that_it_cannot_serve_whole() {
    for (second, cause) in [("in b: INT at %MW0", "overlaps `a`"), ("in b: TIME at %ML0", "no form on Modbus")] {
        let folder = Folder::with(&[("d.fbd", &format!("diagram D {{\n in a: INT at %MW0\n {second}\n}}"))]);
        let ran = folder.run_line("serve d.fbd --modbus 0 --scans 1");
        ran.fails_with(cause);
        assert_eq!(ran.out, "");
    }
}

#[cfg(unix)]
#[test]
fn serve_goes_on_from_its_retained_values() {
    let folder = Folder::with(&[("d.fbd", "diagram D {\n period T#1ms\n retain out n: INT = prev n + 1\n}")]);
    for store in ["", "--retained kept/n.json"] {
        for _ in 0..2 {
            folder.run_line(&format!("serve d.fbd --modbus 0 --scans 3 --record r.jsonl {store}")).ok();
        }
        assert_eq!(folder.run_line("run d.fbd --inputs r.jsonl").ok(), "scan,n\n0,4\n1,5\n2,6\n");
    }
    assert_eq!(folder.run_line("run d.fbd --scans 1 --retained kept/n.json").ok(), "scan,n\n0,7\n");
}

#[cfg(unix)]
#[test]
fn an_interrupted_server_saves_every_write_that_it_has_taken() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::{Command, Stdio};

    for signal in ["-INT", "-TERM"] {
        let text = "diagram D {\n period T#1h\n retain in a: INT at %MW0\n out y = a\n}";
        let folder = Folder::with(&[("d.fbd", text)]);
        let mut command = folder.command("serve d.fbd --modbus localhost:0 --record r.jsonl --retained s.json");
        let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
        let listening = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut client = std::net::TcpStream::connect(listening.rsplit(' ').next().unwrap()).unwrap();
        let (write_42, mut echo) = ([0, 1, 0, 0, 0, 6, 1, 6, 4, 0, 0, 42], [0; 12]);
        client.write_all(&write_42).and_then(|()| client.read_exact(&mut echo)).unwrap();
        Command::new("sh").args(["-c", &format!("kill {signal} {}", server.id())]).status().unwrap();
        assert!(server.wait().unwrap().success());
        assert_eq!(folder.run_line("run d.fbd --inputs r.jsonl").ok(), "scan,y\n0,0\n1,42\n");
        assert_eq!(folder.run_line("run d.fbd --scans 1 --retained s.json").ok(), "scan,y\n0,42\n");
    }
}
