//! Accepting clients. Each has a thread of its own, so a slow one holds up nobody else.

use std::io::{self, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::address::Side;
use super::image::Exchange;
use super::protocol;
use crate::limits;
use crate::link::frame;

/// How soon a new client, or the end, is noticed.
const POLL: Duration = Duration::from_millis(20);

/// Listens until it is dropped.
pub struct Listener {
    pub side: Side,
    pub address: SocketAddr,
    is_closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// A connection, which is closed when this is dropped.
struct Client {
    stream: TcpStream,
    /// In microseconds since the listener opened. Connecting counts as the first request.
    last_request: Arc<AtomicU64>,
    thread: JoinHandle<()>,
}

impl Listener {
    pub fn open(address: SocketAddr, side: Side, exchange: Arc<Exchange>) -> io::Result<Self> {
        let socket = TcpListener::bind(address)?;
        socket.set_nonblocking(true)?;
        let (address, is_closing) = (socket.local_addr()?, Arc::new(AtomicBool::new(false)));
        let is_told_to_close = is_closing.clone();
        let thread = thread::Builder::new().name("modbus".into()).spawn(move || {
            let (opened, mut clients) = (Instant::now(), Vec::new());
            while !is_told_to_close.load(Ordering::Relaxed) {
                match socket.accept().and_then(|(stream, _)| Client::serve(stream, side, exchange.clone(), opened)) {
                    Ok(client) => admit(&mut clients, client),
                    Err(_) => thread::sleep(POLL),
                }
            }
        })?;
        Ok(Self { side, address, is_closing, thread: Some(thread) })
    }
}

/// When there is no room, the client that has been silent for longest goes, so silent ones cannot lock others out.
fn admit(clients: &mut Vec<Client>, newcomer: Client) {
    clients.retain(|client| !client.thread.is_finished());
    let quietest = (0..clients.len()).min_by_key(|at| clients[*at].last_request.load(Ordering::Relaxed));
    if let Some(at) = quietest.filter(|_| clients.len() >= limits::MODBUS_CLIENTS) {
        clients.remove(at);
    }
    clients.push(newcomer);
}

impl Client {
    fn serve(stream: TcpStream, side: Side, exchange: Arc<Exchange>, opened: Instant) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let (own, last_request) = (stream.try_clone()?, Arc::new(AtomicU64::new(opened.elapsed().as_micros() as u64)));
        let stamp = last_request.clone();
        let thread = thread::Builder::new().name("modbus client".into()).spawn(move || {
            let mut incoming = BufReader::new(&own);
            while let Ok(request) = frame::read(&mut incoming) {
                stamp.store(opened.elapsed().as_micros() as u64, Ordering::Relaxed);
                let Ok(response) = protocol::answer(&request, side, &exchange) else { break };
                if (&own).write_all(&response).is_err() {
                    break;
                }
            }
            // It fails only if the other end has gone already.
            _ = own.shutdown(Shutdown::Both);
        })?;
        Ok(Self { stream, last_request, thread })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closing.store(true, Ordering::Relaxed);
        // Waiting frees the port for whoever opens it next.
        _ = self.thread.take().map(JoinHandle::join);
    }
}
