//! `baseline.toml`: the findings that a user knows of. `docs/findings.md` describes the file.

mod next;
mod replay;
mod scope;

use std::path::Path;

use enumset::EnumSet;
use itertools::Itertools;
use kernels::text::{Position, UnknownName, parse};
use reference::Freedom;
pub use replay::Known;
pub use scope::Scope;
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::{Case, Error, Kind, Target, TargetSpec, finding::check_format, source::read_text};

/// A baseline. The default one knows nothing.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// The file as it was written, with its comments.
    document: DocumentMut,
    hardware: bool,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "format")]
    _format: u32,
    #[serde(default)]
    hardware: bool,
    #[serde(default)]
    known: Vec<Entry>,
}

/// One known bug. What is left out restricts nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    ids: Vec<String>,
    title: String,
    kind: Kind,
    reason: String,
    link: String,
    target: Option<String>,
    device: Option<String>,
    driver: Option<String>,
    deny: Vec<String>,
    fixed: bool,
    flaky: bool,
    reproducer: String,
    /// What the device gave for the reproducer.
    obtained: Vec<String>,
    /// The versions that gave it.
    found_with: Option<String>,
    #[serde(skip)]
    cases: Vec<Case>,
}

impl Baseline {
    /// Reads a baseline, and checks all of it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = read_text(path)?.replace("\r\n", "\n");
        let bad = |cause: String| Error::Usage(format!("{}: {cause}", path.display()));
        // The library's own message would quote the whole line, however long.
        let malformed = |cause: toml_edit::TomlError| {
            let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
            Error::Text(
                path.to_owned(),
                Position { line: before.matches('\n').count() + 1, column }.error(cause.message()),
            )
        };
        let document: DocumentMut = text.parse().map_err(malformed)?;
        check_format(
            path,
            document.get("format").and_then(|format| format.as_integer()?.try_into().ok()).unwrap_or(0),
        )?;
        let File { hardware, known: mut entries, .. } =
            toml_edit::de::from_str(&text).map_err(|cause| malformed(cause.into()))?;
        for (number, entry) in (1..).zip(&mut entries) {
            entry
                .complete()
                .map_err(|cause| bad(format!("entry {number} ({}): {cause}", entry.ids.iter().take(1).format(""))))?;
        }
        Ok(Self { document, hardware, entries })
    }

    /// What tells it from other baselines, unless it is empty.
    pub fn fingerprint(&self) -> Option<String> {
        (!self.document.is_empty())
            .then(|| blake3::hash(self.document.to_string().as_bytes()).to_hex()[..16].to_owned())
    }

    /// Refuses a run on software alone, if the baseline was written on hardware: a GPU whose driver has died is not
    /// missed by Vulkan, which offers a software driver in its place.
    pub fn check_devices(&self, targets: &[Target]) -> Result<(), Error> {
        match targets.first().filter(|_| self.hardware && targets.iter().all(|target| !target.device.hardware)) {
            Some(Target { spec, device, .. }) => Err(spec.missing(format!(
                "the baseline was written on hardware, and {} is not hardware; check the GPU's driver, or use a baseline of this device's own",
                device.name
            ))),
            None => Ok(()),
        }
    }
}

impl Entry {
    fn complete(&mut self) -> Result<(), String> {
        if self.ids.is_empty() {
            return Err("it has no `ids`".to_owned());
        }
        self.ids.iter_mut().for_each(|id| *id = id.trim().to_lowercase());
        if let Some(target) = &mut self.target {
            *target = target.parse::<TargetSpec>()?.to_string();
        }
        if let Some(name) = self.deny.iter().find(|name| name.parse::<Freedom>().is_err()) {
            return Err(UnknownName::new("rule", name, EnumSet::<Freedom>::all()).to_string());
        }
        if !self.reproducer.trim().is_empty() {
            let tests = parse(&self.reproducer).map_err(|cause| format!("in its reproducer, at {cause}"))?;
            self.cases = tests.into_iter().map(|test| Case::new(test.kernel, test.inputs)).collect();
        }
        Ok(())
    }
}
