use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use fbdsim::internals::{Desktop, Links, Options, Retained, Server, Session, Side, open, run_in_real_time};

const CLIENTS: usize = 20;
const SECONDS: f64 = 10.0;

/// The boiler in real time, while clients poll flat out. The result is the line that it prints, not the time taken.
#[divan::bench(sample_count = 1, sample_size = 1)]
fn boiler_under_polling() {
    let program = Arc::new(open::program(&Desktop, Path::new("boiler"), &Options::default()).expect("it is built in"));
    let (period, mut session) = (program.period, Session::new(program, 0, Retained::default()));
    let loopback = SocketAddr::from(([127, 0, 0, 1], 0));
    let server = Server::start(&session, &[(Side::Supervisor, loopback)]).expect("loopback has a free port");
    let (_, address) = server.addresses().next().expect("it has one listener");

    let clients: Vec<_> = (0..CLIENTS).map(|_| thread::spawn(move || poll(address))).collect();
    let (_never, stop) = std::sync::mpsc::channel();
    let mut links = Links { server: Some(server), client: None };
    let kept = run_in_real_time(&mut session, &mut links, (SECONDS / period.as_seconds()) as u64, &stop, |_, _| ());
    drop(links);
    let answers: Vec<_> = clients.into_iter().map(|client| client.join().unwrap().expect("it connects")).collect();
    eprintln!(
        "\n{} scans of {period}, {} missed, longest delay {:.1?}; {} reads, at least {} for each client",
        kept.scans,
        kept.missed,
        kept.worst_delay,
        answers.iter().sum::<u64>(),
        answers.iter().min().unwrap_or(&0),
    );
}

/// Reads 125 registers over and over until the server closes, and counts the answers.
fn poll(address: SocketAddr) -> io::Result<u64> {
    let mut stream = TcpStream::connect(address)?;
    let (request, mut response, mut count) = ([0, 1, 0, 0, 0, 6, 1, 3, 8, 0, 0, 125], [0; 259], 0);
    while stream.write_all(&request).and_then(|()| stream.read_exact(&mut response)).is_ok() {
        assert_eq!(response[7..9], [3, 250]);
        count += 1;
    }
    Ok(count)
}
