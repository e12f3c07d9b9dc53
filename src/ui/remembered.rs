//! The watch list, trends and breakpoints that are remembered for each file.

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::simulator::BreakOn;

/// Signals go by the text that was typed, so one that has gone from the diagram harms nothing and may come back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InspectorLists {
    pub watches: Vec<String>,
    pub trends: Vec<String>,
    pub plots: Vec<Plot>,
    pub breakpoints: Vec<(String, BreakOn)>,
}

/// Trends that are drawn on one scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plot {
    pub signals: Vec<String>,
    /// With none, the scale fits the values in view.
    pub range: Option<[f64; 2]>,
}

/// By the path of the file or the name of the built-in diagram, the last used first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RememberedLists(Vec<(String, InspectorLists)>);

impl RememberedLists {
    pub fn get(&self, file: &str) -> Option<&InspectorLists> {
        self.0.iter().find(|(each, _)| each == file).map(|(_, lists)| lists)
    }

    pub fn keep(&mut self, file: String, lists: InspectorLists) {
        self.0.retain(|(each, _)| *each != file);
        self.0.insert(0, (file, lists.within_limits()));
        self.0.truncate(limits::REMEMBERED_FILES);
    }
}

impl InspectorLists {
    fn within_limits(mut self) -> Self {
        fn cut<T>(list: &mut Vec<T>, text: fn(&T) -> &str) {
            list.retain(|entry| text(entry).len() <= limits::REMEMBERED_TEXT_BYTES);
            list.truncate(limits::REMEMBERED_SIGNALS);
        }
        cut(&mut self.watches, String::as_str);
        cut(&mut self.trends, String::as_str);
        cut(&mut self.breakpoints, |(text, _)| text);
        self.plots.iter_mut().for_each(|plot| plot.signals.retain(|signal| self.trends.contains(signal)));
        self.plots.retain(|plot| !plot.signals.is_empty());
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_used_longest_ago_and_what_is_past_the_limits_are_forgotten() {
        let mut remembered = RememberedLists::default();
        let texts: Vec<_> = ["x".repeat(5000)].into_iter().chain((0..5000).map(|n| format!("s{n}"))).collect();
        let plots = texts.iter().map(|text| Plot { signals: vec![text.clone()], range: None }).collect();
        for file in 0..=limits::REMEMBERED_FILES {
            remembered.keep(file.to_string(), InspectorLists::default());
            remembered.keep("often".into(), InspectorLists::default());
        }
        assert_eq!(["0", "1", "2", "often"].map(|file| remembered.get(file).is_some()), [false, false, true, true]);

        let breakpoints = texts.iter().map(|text| (text.clone(), BreakOn::Change)).collect();
        remembered.keep("large".into(), InspectorLists { watches: texts.clone(), trends: texts, plots, breakpoints });
        let kept = remembered.get("large").unwrap();
        let lengths = [kept.watches.len(), kept.trends.len(), kept.plots.len(), kept.breakpoints.len()];
        assert_eq!((lengths, kept.watches[0].as_str()), ([limits::REMEMBERED_SIGNALS; 4], "s0"));
    }
}
