//! The files that `check` and `reduce` are given, and the targets that each is to run on.

use std::path::{Path, PathBuf};

use clap::Args;
use enumset::EnumSet;
use itertools::Itertools;
use kernels::{Columns, text::TextError};
use reference::Freedom;
use ulpfuzz::{Case, Error, Record, Settings, Target, TargetSpec, Written, read_ll, read_tests, read_text};
use walkdir::WalkDir;

use crate::{
    run::{MAX_INPUTS, count},
    targeting::{Targeting, freedoms},
};

/// The most lanes of all the kernels in a batch, which bounds the memory.
const BATCH_LANES: usize = 1 << 22;

/// A target, and the freedoms that it is denied.
pub type Setting = (TargetSpec, EnumSet<Freedom>);

/// The inputs that are added to the run lines.
#[derive(Args)]
pub struct HardInputs {
    /// The hard inputs to add to each kernel's run lines
    #[arg(long, value_name = "N", default_value_t = Settings::default().inputs, value_parser = count(0..=MAX_INPUTS))]
    inputs: usize,
    /// The seed of those inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// A file of kernels.
pub struct Source {
    pub path: PathBuf,
    /// Its kernels, on their run lines.
    pub cases: Vec<Case>,
    /// The functions of a `.ll` file that are outside the subset, each with the reason.
    pub unread: Vec<(String, TextError)>,
    /// The finding that it belongs to.
    record: Option<Record>,
}

impl Source {
    /// Reads a file, or the file of this `name` in a finding's folder.
    pub fn read(path: &Path, name: &str) -> Result<Self, Error> {
        let (path, record) =
            if path.is_dir() { (path.join(name), Some(Record::read(path)?)) } else { (path.to_owned(), None) };
        if is_ir(&path) {
            let (functions, unread): (Vec<_>, _) = Written::all(read_ll(&path)?).into_iter().partition_result();
            let mut cases = functions.into_iter().map(Case::from).collect_vec();
            if let [only] = &mut cases[..] {
                add_noted_input(only, &read_text(&path)?);
            }
            return Ok(Self { cases, unread, path, record });
        }
        let mut cases = read_tests(&path)?.into_iter().map(|test| Case::new(test.kernel, test.inputs)).collect_vec();
        if let (Some(_), [only]) = (&record, &mut cases[..]) {
            prefer_written(only, &path.with_file_name("reduced.ll"));
        }
        Ok(Self { path, cases, unread: Vec::new(), record })
    }

    /// The file itself, or the findings and files of kernels in and below a folder.
    pub fn all_in(root: &Path) -> Result<Vec<Self>, Error> {
        let mut sources = Vec::new();
        let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|cause| {
                let path = cause.path().unwrap_or(root).to_owned();
                Error::File(
                    path,
                    cause.into_io_error().unwrap_or_else(|| std::io::Error::other("links go round in a circle")),
                )
            })?;
            match entry.path() {
                folder if folder.join("finding.json").is_file() => entries.skip_current_dir(),
                _ if entry.file_type().is_dir() => continue,
                file if entry.depth() == 0 || holds_kernels(file) => {}
                _ => continue,
            }
            sources.push(match Self::read(entry.path(), "reduced.ulp") {
                // LLVM's folders of tests hold files that are meant to be malformed, or that define nothing.
                Err(Error::Text(path, cause)) if entry.depth() > 0 && is_ir(&path) => {
                    Self { path, cases: Vec::new(), unread: vec![("the file".to_owned(), cause)], record: None }
                }
                source => source?,
            });
        }
        match sources.is_empty() {
            true => Err(Error::Usage(format!("{} holds no .ulp file, no .ll file and no finding", root.display()))),
            false => Ok(sources),
        }
    }

    /// Its kernels with their `hard` inputs, a module at a time.
    pub fn batches(&self, target: &Target, hard: &HardInputs) -> impl Iterator<Item = Vec<Case>> {
        // A finding may need all of its kernels in one module.
        let size = if self.record.is_some() {
            self.cases.len()
        } else {
            target.usual_batch().min(BATCH_LANES / hard.inputs.max(1))
        };
        let extended = |case: &Case| case.clone().with_hard_inputs(hard.inputs, hard.seed);
        self.cases.chunks(size.max(1)).map(move |cases| cases.iter().map(extended).collect())
    }
}

/// Whether a file's name says that it holds kernels.
pub fn holds_kernels(file: &Path) -> bool {
    is_ir(file) || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ulp"))
}

fn is_ir(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll"))
}

/// Adds the input that a reproducer gives in its `; Input:` comment, as the raw bits of each element.
fn add_noted_input(case: &mut Case, ir: &str) {
    let noted = ir.lines().find_map(|line| line.strip_prefix("; Input:")).unwrap_or_default();
    let words = noted.split(|letter: char| !letter.is_ascii_alphanumeric());
    let bits = words.filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()).collect_vec();
    let scalars = case.kernel.input_scalars();
    if bits.len() == scalars.len() {
        let columns = bits.iter().zip(scalars).map(|(bits, scalar)| vec![bits & scalar.mask()]);
        case.inputs.append(Columns::new(1, columns.collect()));
    }
}

/// Gives a finding's case its function in `file`, if that computes the same. A user's own text may be all that fails.
fn prefer_written(case: &mut Case, file: &Path) {
    let is_same = |written: &Written| {
        let (own, other) = (written.kernel(), &case.kernel);
        own.params == other.params && own.body == other.body && own.results == other.results
    };
    if let Some(written) = read_ll(file).into_iter().flat_map(Written::all).flatten().find(is_same) {
        *case = Case { inputs: case.inputs.clone(), ..written.into() };
    }
}

/// Each target, once, with all the files that it is to run. With no `--target`, a finding runs where it was found.
pub fn plan<'s>(sources: &'s [Source], targeting: &Targeting) -> Result<Vec<(Setting, Vec<&'s Source>)>, Error> {
    let has_own_target = |source: &Source| source.record.is_some() && targeting.specs.is_empty();
    let usual = if sources.iter().all(has_own_target) { Vec::new() } else { targeting.specs()? };
    let mut plan: Vec<(Setting, Vec<&Source>)> = Vec::new();
    for source in sources {
        let bad_record =
            |cause| Error::Usage(format!("{}: {cause}", source.path.with_file_name("finding.json").display()));
        let mut recorded = source.record.iter().flat_map(|record| &record.deny).map(|name| freedoms(name));
        let denied = recorded.fold_ok(targeting.denied(), |all, more| all | more).map_err(bad_record)?;
        let specs = match source.record.as_ref().filter(|_| has_own_target(source)) {
            Some(record) => vec![recorded_target(record, &source.path).map_err(bad_record)?],
            None => usual.clone(),
        };
        for key in specs.into_iter().map(|spec| (spec, denied)) {
            match plan.iter_mut().find(|entry| entry.0 == key) {
                Some(entry) => entry.1.push(source),
                None => plan.push((key, vec![source])),
            }
        }
    }
    Ok(plan)
}

/// The target that a finding names. A finding may come from anyone, so it cannot have a program of its own run.
fn recorded_target(record: &Record, file: &Path) -> Result<TargetSpec, String> {
    let spec: TargetSpec = record.target.parse()?;
    let folder = file.canonicalize().map_err(|cause| cause.to_string())?.with_file_name("");
    let is_installed = |program: &Path| {
        program.components().count() == 1
            || program
                .canonicalize()
                .map_or(program.is_absolute(), |real| real == program && !real.starts_with(&folder))
    };
    match spec.programs().all(is_installed) && spec.llc_args.iter().chain(&spec.opt_args).all(|flag| is_harmless(flag))
    {
        true => Ok(spec),
        false => Err(format!(
            "the target `{spec}` names a program that may have come with the finding, or has a flag that may run one; if you trust it, pass that as --target"
        )),
    }
}

/// Whether a flag for LLVM only chooses how code is compiled. Others can load a plug-in or write a file.
fn is_harmless(flag: &str) -> bool {
    const FAMILIES: [&str; 8] =
        ["nvptx-", "amdgpu-", "spirv-ext", "global-isel", "fast-isel", "mattr=", "fp-contract=", "passes="];
    let name = flag.trim_start_matches('-');
    flag.starts_with('-')
        && FAMILIES.iter().any(|family| name.starts_with(family))
        && !["/", "file", "dump", "dot", "view"].iter().any(|word| name.contains(word))
}
