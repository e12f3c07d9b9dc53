//! The links of one run.

use super::client::Client;
use super::server::Server;
use crate::simulator::Session;

#[derive(Default)]
pub struct Links {
    pub server: Option<Server>,
    pub client: Option<Client>,
}

impl Links {
    /// Runs one scan, with what has come in since the last.
    pub fn scan(&mut self, session: &mut Session) {
        let mut actions = self.server.as_mut().map(|server| server.actions(session)).unwrap_or_default();
        actions.extend(self.client.iter_mut().flat_map(|client| client.actions(session)));
        session.scan_with(actions);
    }

    /// Call it after a scan, and whenever the run has been paused, rewound or replaced.
    pub fn publish(&mut self, session: &Session, is_running: bool) {
        if let Some(server) = &mut self.server {
            server.publish(session, is_running);
        }
        if let Some(client) = &mut self.client {
            client.publish(session, is_running);
        }
    }
}
