//! Starting and ending the link to a diagram's devices. Only the user starts it.

use super::state::Workbench;
use crate::link::{Client, Links, Permission, Server};
use crate::model::device::Device;
use crate::source::Report;

impl Workbench {
    /// The server stays when another document is opened. The client does not.
    pub fn link(&mut self, links: Links) {
        self.runner.links = links;
    }

    pub fn server(&self) -> Option<&Server> {
        self.runner.links.server.as_ref()
    }

    pub fn client(&self) -> Option<&Client> {
        self.runner.links.client.as_ref()
    }

    /// Those that [`Self::connect`] would go to.
    pub fn devices(&self) -> &[Device] {
        &self.runner.own_session().present_engine().program().devices
    }

    pub fn connect(&mut self, permission: Permission) {
        if self.runner.own_session().is_replay() {
            return self.fail(Report::message("a replay has no link; restart the diagram first"));
        }
        match Client::start(self.runner.own_session().present_engine().program(), &[], permission) {
            Ok(client) => self.runner.links.client = Some(client),
            Err(cause) => self.fail(Report::message(format!("the link cannot start: {cause}"))),
        }
    }

    pub fn disconnect(&mut self) {
        let Some(client) = self.runner.links.client.take() else { return };
        for action in client.close(self.engine()) {
            self.runner.session.push(action);
        }
    }

    pub(super) fn keep_link_to_its_devices(&mut self) {
        let program = self.runner.own_session().present_engine().program().clone();
        if self.runner.links.client.as_mut().is_some_and(|client| !client.follow(&program)) {
            self.disconnect();
            self.notice = Some("The link has ended, because a device has changed".to_owned());
        }
    }
}
