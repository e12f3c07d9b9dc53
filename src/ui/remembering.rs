//! Keeping the inspector's lists in the settings, and setting them up again when their file is opened.

use super::app::App;
use super::remembered::InspectorLists;

impl App {
    /// A file whose lists the user has never changed gets no entry, so that its watch list follows its outputs.
    pub(super) fn remember_lists(&mut self) {
        let (Some(file), lists) = (self.file_of_lists(), self.lists()) else { return };
        if lists != self.views.first_lists || self.settings.lists.get(&file).is_some() {
            self.settings.lists.keep(file, lists);
        }
    }

    /// The views have to be new.
    pub(super) fn restore_lists(&mut self) {
        let remembered = self.file_of_lists().and_then(|file| self.settings.lists.get(&file)).cloned();
        let (inspector, runner) = (&mut self.views.inspector, &mut self.workbench.runner);
        let Some(InspectorLists { watches, trends, plots, breakpoints }) = remembered else {
            inspector.watch.add_outputs(runner.session.engine().program());
            self.views.first_lists = self.lists();
            return;
        };
        inspector.watch.restore(&watches);
        inspector.trends.plots.0 = plots;
        trends.iter().for_each(|text| runner.session.keep_trend(text));
        breakpoints.iter().for_each(|(text, on)| runner.keep_breakpoint(text, *on));
    }

    fn lists(&self) -> InspectorLists {
        let (inspector, runner) = (&self.views.inspector, &self.workbench.runner);
        InspectorLists {
            watches: inspector.watch.texts().map(str::to_owned).collect(),
            trends: runner.own_session().trends().iter().map(|trend| trend.text().to_owned()).collect(),
            plots: inspector.trends.plots.0.clone(),
            breakpoints: runner.breakpoints().iter().map(|it| (it.text().to_owned(), it.on())).collect(),
        }
    }

    /// None for a new diagram that has not been saved. Each block that is run with `--top` has lists of its own.
    fn file_of_lists(&self) -> Option<String> {
        let document = self.workbench.document();
        let file = match &document.main().path {
            Some(path) => path.to_string_lossy().into_owned(),
            None if document.is_untitled() => return None,
            None => document.main().name.clone(),
        };
        Some(document.options.top.as_ref().map_or_else(|| file.clone(), |top| format!("{file} --top {top}")))
    }
}
