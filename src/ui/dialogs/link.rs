//! Where a diagram's devices are and what would be read and written there, before the user connects.

use eframe::egui::{Grid, RichText, Ui};

use crate::link::{DeviceState, Permission};
use crate::model::device::Device;
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::workbench::Workbench;

pub fn show(ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
    ui.set_width(520.0);
    ui.heading("Link to devices");
    let palette = Palette::of(ui);
    let Some(client) = workbench.client() else {
        for device in workbench.devices() {
            describe(ui, device, &device.settings.address.to_string(), RichText::new("not connected").weak());
        }
        ui.separator();
        ui.colored_label(
            palette.caution,
            "Writing can move real equipment. It stops while the run is paused or replayed.",
        );
        ui.horizontal(|ui| {
            for (label, permission) in
                [("Connect, read only", Permission::Read), ("Connect and write", Permission::ReadAndWrite)]
            {
                commands.extend(ui.button(label).clicked().then_some(Command::Connect(permission)));
            }
        });
        return;
    };
    for (device, address, state) in client.states() {
        let text = RichText::new(state.to_string());
        describe(
            ui,
            device,
            &address.to_string(),
            if matches!(state, DeviceState::Failing(_)) { text.color(palette.fault) } else { text },
        );
    }
    ui.separator();
    commands.extend(ui.button("Disconnect").clicked().then_some(Command::Disconnect));
}

fn describe(ui: &mut Ui, device: &Device, address: &str, state: RichText) {
    ui.separator();
    ui.strong(format!("{} at {address}, unit {}, every {}", device.name, device.settings.unit, device.settings.poll));
    ui.label(state);
    Grid::new(device.name.as_str()).spacing([16.0, 2.0]).show(ui, |ui| {
        for (verb, registers) in device.read().map(|it| ("Reads", it)).chain(device.written().map(|it| ("Writes", it)))
        {
            ui.weak(verb);
            ui.monospace(&registers.signal);
            ui.label(registers.to_string());
            ui.end_row();
        }
    });
}
