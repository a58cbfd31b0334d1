//! Findings: what is kept of a failure.

mod mismatch;
mod report;
pub(crate) mod rule;
pub(crate) mod wording;

use std::{fs, path::Path};

use itertools::Itertools;
use kernels::text::Bits;
pub use mismatch::Mismatch;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use strum::Display;

use crate::{Error, Stage, TargetSpec, source::read_text};

/// The version of `finding.json`, `summary.json` and `baseline.toml`.
pub(crate) const FORMAT: u32 = 1;

/// The kinds of finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// A result that no rule allows.
    #[default]
    WrongResult,
    /// The compiler, the driver or the kernel crashed.
    Crash,
    /// The compiler refused the code.
    InvalidOutput,
    /// There was no answer in time.
    Hang,
}

/// `finding.json`. `docs/output.md` describes each field. Those with a default are missing from the earliest files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the file format is documented once")]
pub struct Record {
    pub format: u32,
    pub id: String,
    pub title: String,
    #[serde(default)]
    pub sentence: String,
    pub kind: Kind,
    pub target: String,
    pub device: String,
    pub driver: String,
    pub hardware: bool,
    pub deny: Vec<String>,
    pub ops: Vec<String>,
    pub lowerings: Vec<String>,
    #[serde(default)]
    pub kernel: String,
    pub inputs: Vec<String>,
    pub required: Vec<String>,
    pub obtained: Vec<String>,
    pub wrong: Option<WrongElement>,
    #[serde(default)]
    pub calculation: Vec<String>,
    pub log: String,
    pub stage: Option<Stage>,
    #[serde(default)]
    pub blame: Vec<String>,
    pub explanation: Option<String>,
    #[serde(default)]
    pub rule: String,
    #[serde(default)]
    pub reruns: Reruns,
    pub alone: bool,
    #[serde(default)]
    pub variants: Vec<Variant>,
    #[serde(default)]
    pub reproducers: Vec<String>,
    pub seed: Option<u64>,
    pub case: Option<u64>,
    pub ulpfuzz: String,
}

/// The one element that is wrong, as raw bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the file format is documented once")]
pub struct WrongElement {
    pub r#type: String,
    pub required: String,
    pub obtained: String,
}

/// How often the reduced kernel failed, of the times that it was compiled and run again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the file format is documented once")]
pub struct Reruns {
    pub failed: u32,
    pub of: u32,
}

/// One reduced kernel of a finding, in a line, and how many cases came to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the file format is documented once")]
pub struct Variant {
    pub kernel: String,
    pub hits: u64,
}

/// A failure, with the files that repeat it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What it is. `finding.json` and `report.md` are made from this.
    pub record: Record,
    /// The name and text of each other file of its folder.
    pub files: Vec<(String, String)>,
}

impl Finding {
    /// Reads a finding's folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let record = Record::read(folder)?;
        let entries: Vec<_> = fs::read_dir(folder).and_then(Iterator::collect).map_err(Error::at(folder))?;
        let names = entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        let names = names.filter_map(|entry| entry.file_name().into_string().ok());
        let is_its_own = |name: &String| name.ends_with(".ulp") || record.reproducers.contains(name);
        let files = names
            .filter(is_its_own)
            .sorted()
            .map(|name| Ok::<_, Error>((name.clone(), read_text(&folder.join(name))?)));
        Ok(Self { files: files.try_collect()?, record })
    }

    /// The text of `reduced.ulp`.
    pub fn reduced(&self) -> &str {
        self.files.iter().find(|file| file.0 == "reduced.ulp").map_or("", |file| &file.1)
    }
}

impl Record {
    /// Reads the `finding.json` of a finding's folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        read_stored(&folder.join("finding.json"))
    }
}

impl WrongElement {
    pub(crate) fn new(mismatch: &Mismatch) -> Self {
        let elements = mismatch.elements();
        let [required, obtained] = elements.map(|element| Bits(element).to_string());
        Self { r#type: elements[0].ty().to_string(), required, obtained }
    }
}

/// Reads a JSON file that has a `format`.
pub(crate) fn read_stored<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let text = read_text(path)?;
    check_format(path, serde_json::from_str::<Versioned>(&text).map_err(Error::at(path))?.format)?;
    serde_json::from_str(&text).map_err(Error::at(path))
}

pub(crate) fn check_format(path: &Path, format: u32) -> Result<(), Error> {
    let later = || Error::Usage(format!("{}: format {format} is from a later ulpfuzz", path.display()));
    (format <= FORMAT).then_some(()).ok_or_else(later)
}

/// The target, with the path of any program made independent of the current folder.
pub(crate) fn replayable(spec: &TargetSpec) -> TargetSpec {
    let mut spec = spec.clone();
    for program in spec.programs_mut().filter(|program| program.components().count() > 1) {
        *program = program.canonicalize().unwrap_or_else(|_| program.clone());
    }
    spec
}
