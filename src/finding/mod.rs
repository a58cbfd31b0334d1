//! Findings: what is kept of a failure, and what makes two failures one finding.

mod mismatch;
mod reduce;
mod report;

use std::path::Path;

use itertools::Itertools;
use kernels::{
    Constant, Kernel, Operand,
    shrink::Example,
    text::{Bits, Readable},
};
pub use mismatch::Mismatch;
use reduce::{Evidence, reduce};
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Case, Error, Outcome, TargetSpec, Tester, source::read_text};

/// The version of `finding.json` and `summary.json`.
pub(crate) const FORMAT: u32 = 1;

/// The kinds of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// A result that no rule allows.
    WrongResult,
    /// The compiler, the driver or the kernel crashed.
    Crash,
    /// The compiler refused the code.
    InvalidOutput,
    /// There was no answer in time.
    Hang,
}

/// `finding.json`. `docs/output.md` describes each field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the file format is documented once")]
pub struct Record {
    pub format: u32,
    pub id: String,
    pub title: String,
    pub kind: Kind,
    pub target: String,
    pub device: String,
    pub driver: String,
    pub hardware: bool,
    pub deny: Vec<String>,
    pub ops: Vec<String>,
    pub lowerings: Vec<String>,
    pub inputs: Vec<String>,
    pub required: Vec<String>,
    pub obtained: Vec<String>,
    pub log: String,
    pub alone: bool,
    pub ulpfuzz: String,
}

/// A failure, with the files that repeat it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What it is.
    pub record: Record,
    /// The text of `original.ulp`: the case as it was generated.
    pub original: String,
    /// The text of `reduced.ulp`.
    pub reduced: String,
    mismatch: Option<Mismatch>,
}

impl Finding {
    /// Reduces the failure of `batch[place]`, if its `outcome` is one.
    pub fn investigate(
        tester: &mut Tester,
        batch: &[Case],
        place: usize,
        outcome: &Outcome,
    ) -> Result<Option<Self>, Error> {
        let case = &batch[place];
        let Some((lane, evidence)) = Evidence::of(case, outcome, tester) else { return Ok(None) };
        let whole = Example { kernel: case.kernel.clone(), inputs: case.inputs.values(lane, &case.kernel.params) };
        let (module, reduced) = match &evidence {
            // Every candidate that hangs would cost a time-out, and what fails only among others cannot be tried alone.
            Evidence::Failed(fault) if fault.module.len() > 1 || fault.kind == Kind::Hang || tester.is_stopped() => {
                (fault.module.clone(), None)
            }
            Evidence::Failed(_) => (vec![place], reduce(tester, whole.clone(), &evidence)?),
            Evidence::Wrong(_) => match reduce(tester, whole.clone(), &evidence)? {
                None => ((0..batch.len()).filter(|&at| tester.engine.lower(&batch[at].kernel).is_ok()).collect(), None),
                reduced => (vec![place], reduced),
            },
        };
        let text = |example: &Example, evidence: &Evidence| match evidence {
            Evidence::Wrong(mismatch) => mismatch.test().to_string(),
            Evidence::Failed(_) => {
                Case::new(example.kernel.clone(), kernels::Columns::single(&example.inputs)).test(0).to_string()
            }
        };
        let original = module
            .iter()
            .map(|&at| if at == place { text(&whole, &evidence) } else { batch[at].test(lane).to_string() })
            .join("\n");
        let reduced_text =
            reduced.as_ref().map_or_else(|| original.clone(), |(example, evidence)| text(example, evidence));
        let (example, evidence) = reduced.unwrap_or((whole, evidence));
        let record = Record::new(tester, &example, &evidence, module.len() == 1);
        let mismatch = if let Evidence::Wrong(mismatch) = evidence { Some(mismatch) } else { None };
        let deny = if record.deny.is_empty() { String::new() } else { format!(" --deny {}", record.deny.join(",")) };
        let header = format!("# {}\n# Found with --target {}{deny}\n", record.title, record.target.escape_debug());
        Ok(Some(Self { original, reduced: header + &reduced_text, record, mismatch }))
    }
}

impl Record {
    fn new(tester: &mut Tester, example: &Example, evidence: &Evidence, alone: bool) -> Self {
        let (target, kernel, kind) = (tester.target, &example.kernel, evidence.kind());
        let ops = kernel.body.iter().map(|instruction| kernel.mnemonic(instruction)).collect_vec();
        let fired = tester.engine.lower(kernel).map(|lowered| lowered.fired).unwrap_or_default();
        let bits = |values: &[Constant]| values.iter().map(|&value| Bits(value).to_string()).collect();
        let subject = match (evidence, &ops[..]) {
            (Evidence::Failed(_), _) if !alone => "a module of several kernels".to_owned(),
            (_, [first, second, rest @ ..]) if rest.len() > 2 => {
                format!("{first} then {second} and {} more", rest.len())
            }
            _ => ops.join(" then "),
        };
        let (symptom, title, required, obtained, log) = match evidence {
            Evidence::Wrong(mismatch) => {
                let [required, obtained] = mismatch.elements();
                let [required, obtained] = [required, obtained].map(|value| match mismatch.symptom() {
                    mismatch::Symptom::NanBits => Bits(value).to_string(),
                    _ => Readable(value).to_string(),
                });
                let title = format!("{subject}{} gives {obtained}, not {required}", operands(example));
                (
                    mismatch.symptom().to_string(),
                    title,
                    bits(&mismatch.required),
                    bits(&mismatch.obtained),
                    String::new(),
                )
            }
            Evidence::Failed(fault) => {
                let what = match kind {
                    Kind::Hang => "hangs",
                    Kind::Crash => "crashes",
                    _ => "is rejected by",
                };
                (
                    kind.to_string(),
                    format!("{subject} {what} the compiler or device"),
                    Vec::new(),
                    Vec::new(),
                    fault.log.clone(),
                )
            }
        };

        let words =
            if alone { ops.iter().take(3).map(|op| op.replace('.', "-")).collect() } else { vec!["module".to_owned()] };
        let identity = [target.spec.to_string(), symptom.clone(), shape(kernel)].join("\n");
        Self {
            format: FORMAT,
            id: format!("{}-{symptom}-{}", words.join("-"), &blake3::hash(identity.as_bytes()).to_hex()[..8]),
            title,
            kind,
            target: replayable(&target.spec).to_string(),
            device: target.device.name.clone(),
            driver: target.device.driver.clone(),
            hardware: target.device.hardware,
            deny: target.rules.denied.iter().map(|freedom| freedom.to_string()).collect(),
            ops,
            lowerings: fired.into_iter().flatten().unique().map(|rule| rule.to_string()).collect(),
            inputs: bits(&example.inputs),
            required,
            obtained,
            log,
            alone,
            ulpfuzz: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }

    /// Reads the `finding.json` of a finding's folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("finding.json");
        let record: Self = serde_json::from_str(&read_text(&path)?).map_err(Error::at(&path))?;
        if record.format > FORMAT {
            return Err(Error::Usage(format!("{}: format {} is from a later ulpfuzz", path.display(), record.format)));
        }
        Ok(record)
    }
}

/// The inputs and literals of an example, if they are few: " of -0.0 and the constant 0.0".
fn operands(example: &Example) -> String {
    let literals =
        example.kernel.body.iter().flat_map(|instruction| &instruction.operands).filter_map(|operand| match operand {
            Operand::Constant(constant) => Some(format!("the constant {}", Readable(*constant))),
            Operand::Value(_) => None,
        });
    let all = example.inputs.iter().map(|&input| Readable(input).to_string()).chain(literals).collect_vec();
    if (1..=4).contains(&all.len()) { format!(" of {}", all.join(" and ")) } else { String::new() }
}

/// A kernel's forms, and how many literals each has.
fn shape(kernel: &Kernel) -> String {
    kernel
        .body
        .iter()
        .map(|step| format!("{} {}", step.form, step.operands.len() - step.inputs().count()))
        .sorted()
        .join("\n")
}

/// The target, with the path of any program made independent of the current folder.
fn replayable(spec: &TargetSpec) -> TargetSpec {
    let mut spec = spec.clone();
    if let Some(program) = spec.ptxas.as_mut().filter(|program| program.components().count() > 1) {
        *program = program.canonicalize().unwrap_or_else(|_| program.clone());
    }
    spec
}
