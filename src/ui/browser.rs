//! Opening the window in a web page.

use eframe::{WebOptions, WebRunner};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use web_sys::HtmlCanvasElement;

use super::app::{App, Launch};
use super::waking::repainter;
use crate::host::Browser;
use crate::workbench::{Setup, Workbench};

/// `fragment` is what stands behind the `#` of the page's address. `seed` is random.
#[wasm_bindgen]
pub async fn start(canvas: HtmlCanvasElement, fragment: String, seed: u32) -> Result<(), JsValue> {
    fastrand::seed(seed.into());
    let create: eframe::AppCreator = Box::new(move |creation| {
        Browser::set_up(repainter(&creation.egui_ctx));
        let setup = Setup { host: &Browser, data_folder: Some(Browser::data_folder()), seed: None };
        let (workbench, is_panel_only) = Workbench::from_link(setup, &Browser, &fragment);
        let launch = Launch { workbench, inputs: None, is_panel_only };
        Ok(Box::new(App::new(&creation.egui_ctx, creation.storage, launch)))
    });
    WebRunner::new().start(canvas, WebOptions::default(), create).await
}
