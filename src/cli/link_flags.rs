//! The flags that open Modbus listeners, and those that connect to a diagram's devices.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use clap::Args;

use super::failure::CommandError;
use super::terminal::say;
use super::{Failure, show};
use crate::compile::Program;
use crate::link::{Client, Permission, Server, Side};
use crate::model::device::{HostAndPort, NotHostAndPort};
use crate::simulator::Session;
use crate::source::{Code, Diagnostic, Report, Span};
use crate::value::Name;

#[derive(Args, Clone, Debug)]
pub struct LinkFlags {
    /// Serve Modbus TCP to an HMI. A port alone listens on 127.0.0.1
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = socket_address)]
    modbus: Option<SocketAddr>,
    /// Serve Modbus TCP to the plant's side, which writes %I and reads %Q
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = socket_address)]
    field: Option<SocketAddr>,
    /// Connect to the diagram's devices, and read from them
    #[arg(long)]
    connect: bool,
    /// Write to them as well
    #[arg(long, requires = "connect")]
    write: bool,
    /// Find a device at another address than the one that it declares. It can be repeated
    #[arg(long, value_name = "NAME=HOST:PORT", value_parser = device_address, requires = "connect")]
    device: Vec<(Name, HostAndPort)>,
}

impl LinkFlags {
    /// Connects, if that was asked for, and says where to.
    pub(super) fn client(&self, program: &Arc<Program>) -> Result<Option<Client>, Failure> {
        if !self.connect {
            return Ok(None);
        }
        if program.devices.is_empty() {
            return Err(CommandError::NoDevices(program.name().clone()).into());
        }
        let is_declared = |name: &Name| program.devices.iter().any(|device| device.name == *name);
        if let Some((name, _)) = self.device.iter().find(|(name, _)| !is_declared(name)) {
            let error =
                Diagnostic::error(Code::BadDevice, Span::NOWHERE, format!("there is no device called `{name}`"));
            return Err(
                Box::new(error.suggest(name.as_str(), program.devices.iter().map(|it| it.name.as_str()))).into()
            );
        }
        let (permission, what) =
            if self.write { (Permission::ReadAndWrite, "read and write") } else { (Permission::Read, "read only") };
        let client = Client::start(program, &self.device, permission).map_err(CommandError::NoLink)?;
        for (device, address, _) in client.states() {
            say(format_args!("{} is at {address}, unit {}: {what}", device.name, device.settings.unit))?;
        }
        Ok(Some(client))
    }

    /// Opens the listeners, if any were asked for, and says where they are.
    pub(super) fn server(&self, session: &Session) -> Result<Option<Server>, Failure> {
        let asked = [(Side::Supervisor, self.modbus), (Side::Field, self.field)];
        let asked: Vec<_> = asked.into_iter().filter_map(|(side, address)| Some((side, address?))).collect();
        if asked.is_empty() {
            return Ok(None);
        }
        let mut server = Server::start(session, &asked)?;
        // Whoever reads the lines below may write at once.
        server.publish(session, true);
        for (side, address) in server.addresses() {
            show(&Report { diagnostics: exposure(address).into_iter().collect(), ..Report::default() });
            say(format_args!("{} listening on {address}", side.name()))?;
        }
        Ok(Some(server))
    }
}

fn exposure(address: SocketAddr) -> Option<Diagnostic> {
    let message = format!("Modbus has no authentication: anyone who can reach {address} can operate this diagram");
    (!address.ip().is_loopback()).then(|| Diagnostic::warning(Code::ExposedPort, Span::NOWHERE, message))
}

fn device_address(text: &str) -> Result<(Name, HostAndPort), String> {
    let (name, address) = text.split_once('=').ok_or("write the device's name first, as in plc=192.168.0.10:502")?;
    Ok((Name::new(name), address.parse().map_err(|cause: NotHostAndPort| cause.to_string())?))
}

const ADDRESS_ADVICE: &str = "write a port such as 5020, or an address and a port such as 127.0.0.1:5020";

#[derive(Debug, thiserror::Error)]
enum SocketAddressError {
    #[error("{0}; {ADDRESS_ADVICE}")]
    Unresolved(#[from] io::Error),
    #[error("{ADDRESS_ADVICE}")]
    NoAddress,
}

fn socket_address(text: &str) -> Result<SocketAddr, SocketAddressError> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    // Many Modbus clients know only IPv4.
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(SocketAddressError::NoAddress)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_alone_is_on_loopback_and_any_other_address_gets_a_warning() {
        for (text, is_exposed) in
            [("5020", false), ("localhost:5020", false), ("[::1]:5020", false), ("0.0.0.0:5020", true)]
        {
            let address = socket_address(text).unwrap();
            assert_eq!((address.port(), exposure(address).is_some()), (5020, is_exposed), "{text}");
        }
        assert!(socket_address("127.0.0.1").is_err() && socket_address("70000").is_err());
    }
}
