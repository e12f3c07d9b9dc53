//! Forcing a signal, marking it bad, and releasing it.

use eframe::egui::{Button, Key, TextEdit, Ui};

use crate::compile::Engine;
use crate::formats::typed::typed_value;
use crate::model::{ActionKind, Target};
use crate::simulator::Action;
use crate::source::{DiagnosticResult, SignalPath};
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::value::{Type, Value};

pub struct ForceForm {
    path: SignalPath,
    text: String,
}

impl ForceForm {
    pub fn new(path: &str, engine: &Engine) -> DiagnosticResult<Self> {
        let target = engine.program().target(path)?;
        let value = target.probe().read(engine).value;
        Ok(Self { path: target.path, text: value.as_text().unwrap_or_else(|| value.to_string()) })
    }

    /// The signal is looked up in each frame, since the file may be reloaded while this is open.
    pub fn show(&mut self, ui: &mut Ui, engine: &Engine, commands: &mut Vec<Command>) {
        ui.heading(format!("Force {}", self.path));
        let Some(target) = engine.program().target_at(&self.path) else {
            ui.weak("It is no longer in the diagram.");
            return;
        };
        ui.weak(format!("The {} keeps this value from the next scan until it is released.", target.ty));
        let mut act = |verb, value| commands.extend(Action::new(verb, target.clone(), value).map(Command::Act));
        let typed = typed_value(&self.text, &target.ty, engine.program());
        ui.horizontal(|ui| {
            self.value_choice(ui, &target, typed.as_ref().ok())
                .into_iter()
                .for_each(|value| act(ActionKind::Force, Some(value)));
            ui.separator();
            if ui.button("Mark bad").on_hover_text("Gives it bad quality, as a failed sensor would").clicked() {
                act(ActionKind::MarkBad, None);
            }
            if ui
                .add_enabled(
                    target.nodes.iter().any(|node| engine.overrides().contains_key(node)),
                    Button::new("Release"),
                )
                .clicked()
            {
                [ActionKind::Release, ActionKind::MarkGood].into_iter().for_each(|verb| act(verb, None));
            }
        });
        if let Err(cause) = typed {
            ui.colored_label(Palette::of(ui).fault, cause.to_string());
        }
    }

    fn value_choice(&mut self, ui: &mut Ui, target: &Target, typed: Option<&Value>) -> Option<Value> {
        if target.ty == Type::BOOL {
            let choices = [true, false]
                .map(Value::boolean)
                .map(|value| ui.button(format!("Force {value}")).clicked().then_some(value));
            return choices.into_iter().flatten().next();
        }
        let field = ui.add(TextEdit::singleline(&mut self.text).desired_width(160.0));
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Forced value"));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let is_clicked = ui.add_enabled(typed.is_some(), Button::new("Force value")).clicked();
        typed.filter(|_| is_entered || is_clicked).cloned()
    }
}
