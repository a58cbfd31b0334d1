//! What a replay found.

use std::{collections::BTreeMap, fmt, iter};

use itertools::Itertools;
use ptx_sim::{Choice, Point};

use crate::{Probe, Recording};

/// How a recording compares with the simulator. It prints as a page of text.
#[derive(Clone, Debug, Default)]
pub struct Report {
    heading: String,
    /// The results that the manual fixes, and that are equal.
    pub exact: usize,
    /// The results that it leaves open, and that are legal.
    pub open: usize,
    /// The text of each probe that breaks the manual as the simulator reads it, and an example.
    pub departures: BTreeMap<String, String>,
    habits: BTreeMap<Point, BTreeMap<String, Habit>>,
    answers: Vec<(String, String)>,
}

/// What the device does at one open point, in one probe.
#[derive(Clone, Debug)]
struct Habit {
    /// The choices that give every such result. `None` stands for the usual one.
    fitting: Vec<Option<Choice>>,
    /// The result that ruled out the usual one.
    example: Option<String>,
}

impl Report {
    pub(crate) fn new(recording: &Recording) -> Self {
        let Recording { device, driver, header, .. } = recording;
        let kind = if recording.hardware { "" } else { "; not hardware" };
        let level = recording.optimisation.map_or("the default level".into(), |level| format!("O={level}"));
        let next = recording.next_version.as_deref().unwrap_or("accepted");
        let probes: usize = recording.groups.iter().map(|(group, _)| group.probes.len()).sum();
        let heading = format!(
            "{device} ({driver}{kind}): {probes} probes for {} in PTX {}, at {level}\nThe next version of PTX: {next}",
            header.0, header.1
        );
        Self { heading, ..Self::default() }
    }

    /// The choices that give all of the device's results at `point`, in the probe with this text.
    pub fn fitting(&self, point: Point, text: &str) -> Option<&[Option<Choice>]> {
        Some(&self.habits.get(&point)?.get(text)?.fitting)
    }

    pub(crate) fn depart(&mut self, probe: &Probe, example: impl FnOnce() -> String) {
        self.departures.entry(probe.text.clone()).or_insert_with(example);
    }

    pub(crate) fn observe(
        &mut self,
        point: Point,
        probe: &Probe,
        agrees: impl Fn(Option<Choice>) -> bool,
        example: impl FnOnce() -> String,
    ) {
        self.open += 1;
        let habits = self.habits.entry(point).or_default();
        let Some(habit) = habits.get_mut(&probe.text) else {
            let all = iter::once(None).chain(Choice::ALL.iter().copied().map(Some));
            let habit = Habit {
                fitting: all.filter(|&choice| agrees(choice)).collect(),
                example: (!agrees(None)).then(example),
            };
            habits.insert(probe.text.clone(), habit);
            return;
        };
        habit.fitting.retain(|&choice| agrees(choice));
        if habit.example.is_none() && !habit.fitting.contains(&None) {
            habit.example = Some(example());
        }
    }

    pub(crate) fn answer(&mut self, question: &str, lines: String) {
        self.answers.push((question.into(), lines));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        writeln!(f, "{} exact results, {} open ones, {} departures", self.exact, self.open, self.departures.len())?;
        for (text, example) in &self.departures {
            writeln!(f, "  {text}: {example}")?;
        }
        for (point, habits) in &self.habits {
            let usual = habits.values().filter(|habit| habit.example.is_none()).count();
            writeln!(f, "\nOpen: {point}. {usual} of {} probes agree with the simulator", habits.len())?;
            for (text, habit) in habits {
                let Some(example) = &habit.example else { continue };
                let choices = habit.fitting.iter().flatten().join(", or ");
                writeln!(f, "  {text}: {} ({example})", if choices.is_empty() { "no choice fits" } else { &choices })?;
            }
        }
        for (question, answers) in &self.answers.iter().chunk_by(|(question, _)| question) {
            write!(f, "\n{question}\n{}", answers.map(|(_, lines)| lines).join(""))?;
        }
        Ok(())
    }
}
