//! Stretching a routed sheet, where a wire has found no way and its connector needs room.

use crate::drawing::{Part, PinId, Wire};

/// Gives the pin a connector. The pin and all that lies further right move aside, so no wire changes its way.
pub fn insert_connector(parts: &mut [Part], wires: &mut [Wire], at: PinId) {
    let inlet = &mut parts[at.part].inputs[at.pin];
    let room = inlet.lead();
    inlet.use_connector();
    let (distance, cut) = ((inlet.lead() - room).max(0), parts[at.part].at.x);

    parts.iter_mut().filter(|part| part.at.x >= cut).for_each(|part| part.at.x += distance);
    for Wire { from, points, .. } in wires {
        points.iter_mut().filter(|point| point.x >= cut).for_each(|point| point.x += distance);
        // A part that lies across the cut has stayed, with its outputs.
        points[0] = parts[from.part].output_point(from.pin);
    }
}
