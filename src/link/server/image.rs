//! What the scan and the clients share: the last scan's values, and the writes that wait for the next.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwap;
use rmodbus::ErrorKind;

use super::address::{STATUS, STATUS_REGISTERS, Side};
use super::map::{Map, Writing};
use crate::compile::Engine;
use crate::limits;
use crate::model::device::Table;
use crate::value::Value;

/// The numbers are what the status register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Running = 1,
    Paused = 2,
    Rewound = 3,
}

/// The mapped signals at the end of one scan.
pub struct Image {
    map: Arc<Map>,
    /// One for each point, as it goes on the wire.
    values: Vec<u64>,
    scans: u64,
    bad_signals: usize,
}

/// A value for one of the map's points. A plain command has none.
pub struct Written {
    pub point: usize,
    pub value: Option<Value>,
    pub is_command: bool,
}

/// Reading takes no lock, so a client whose thread is put aside cannot hold up the scan.
pub struct Exchange {
    latest: ArcSwap<(Image, RunState)>,
    /// It is never locked while a socket is used.
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    writes: VecDeque<Written>,
    commands: usize,
}

impl Image {
    pub fn of(map: &Arc<Map>, engine: &Engine) -> Self {
        let (mut values, mut bad_signals) = (Vec::with_capacity(map.points.len()), 0);
        for point in &map.points {
            let (value, is_bad) = point.read(engine);
            values.push(value);
            bad_signals += usize::from(is_bad);
        }
        Self { map: map.clone(), values, scans: engine.scans(), bad_signals }
    }
}

impl Exchange {
    pub fn new(image: Image) -> Self {
        Self { latest: ArcSwap::from_pointee((image, RunState::Paused)), waiting: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn publish(&self, image: Image, state: RunState) {
        let mut waiting = self.lock();
        if !Arc::ptr_eq(&image.map, &self.latest.load().0.map) {
            *waiting = Waiting::default();
        }
        self.latest.store(Arc::new((image, state)));
    }

    pub fn has_writes(&self) -> bool {
        !self.lock().writes.is_empty()
    }

    /// The writes for the next scan: those up to and with the first command.
    pub fn take_writes(&self) -> Vec<Written> {
        let mut waiting = self.lock();
        let command = waiting.writes.iter().position(|write| write.is_command);
        waiting.commands -= usize::from(command.is_some());
        let count = command.map_or(waiting.writes.len(), |at| at + 1);
        waiting.writes.drain(..count).collect()
    }

    /// One number for each coil or register.
    pub fn read(&self, side: Side, table: Table, places: Range<usize>) -> Result<Vec<u16>, ErrorKind> {
        if places.end > side.length_of(table) {
            return Err(ErrorKind::IllegalDataAddress);
        }
        let (image, state) = &**self.latest.load();
        check_is_whole(&image.map)?;
        let status = [*state as u16, image.scans as u16, image.bad_signals as u16];
        let at = |place: usize| match image.map.cell(side, table, place) {
            Some(cell) => (image.values[cell.point] >> (16 * cell.words_after)) as u16,
            None if table == Table::InputRegisters && (STATUS..STATUS + STATUS_REGISTERS).contains(&place) => {
                status[place - STATUS]
            }
            None => 0,
        };
        Ok(places.map(at).collect())
    }

    /// Takes all of a write or none of it.
    pub fn write(&self, side: Side, table: Table, first: usize, values: &[u16]) -> Result<(), ErrorKind> {
        let map = self.latest.load().0.map.clone();
        check_is_whole(&map)?;
        let writes = decode(&map, side, table, first, values)?;
        let commands = writes.iter().filter(|write| write.is_command).count();

        let mut waiting = self.lock();
        let (image, state) = &**self.latest.load();
        let is_flooded = commands > 0 && waiting.commands >= limits::MODBUS_WAITING_COMMANDS;
        if *state != RunState::Running || is_flooded || !Arc::ptr_eq(&map, &image.map) {
            return Err(ErrorKind::SlaveDeviceBusy);
        }
        waiting.commands += commands;
        for write in writes {
            // A scan sees only the last value written before it, as in a PLC, so a fast writer builds up no backlog.
            let mut same_scan = waiting.writes.iter_mut().rev().take_while(|earlier| !earlier.is_command);
            match same_scan.find(|earlier| earlier.point == write.point) {
                Some(earlier) => *earlier = write,
                None => waiting.writes.push_back(write),
            }
        }
        Ok(())
    }
}

/// An edit in the window can spoil the map, and serving the rest of it would pass for serving it all.
fn check_is_whole(map: &Map) -> Result<(), ErrorKind> {
    if map.problems.is_empty() { Ok(()) } else { Err(ErrorKind::SlaveDeviceFailure) }
}

fn decode(map: &Map, side: Side, table: Table, first: usize, values: &[u16]) -> Result<Vec<Written>, ErrorKind> {
    let places = first..first + values.len();
    // A write that reaches nothing at all is a mistake, and the client should hear of it.
    if places.end > side.length_of(table) || !places.clone().any(|place| map.cell(side, table, place).is_some()) {
        return Err(ErrorKind::IllegalDataAddress);
    }
    let (mut writes, mut at) = (Vec::new(), 0);
    while at < values.len() {
        let Some(cell) = map.cell(side, table, first + at) else {
            at += 1;
            continue;
        };
        let point = &map.points[cell.point];
        // Half of a number would be a wild value for a scan, so only whole ones are taken.
        let places = point.address.size().places();
        let words = values.get(at..at + places).filter(|_| cell.words_after + 1 == places);
        let (words, writing) = words.zip(point.writing).ok_or(ErrorKind::IllegalDataAddress)?;
        let number = words.iter().fold(0, |number, word| number << 16 | u64::from(*word));
        let value = point.value_of(number).ok_or(ErrorKind::IllegalDataValue)?;
        match writing {
            Writing::Pulse if number == 0 => {}
            Writing::Pulse => writes.push(Written { point: cell.point, value: None, is_command: true }),
            _ => writes.push(Written { point: cell.point, value: Some(value), is_command: writing == Writing::Send }),
        }
        at += places;
    }
    Ok(writes)
}
