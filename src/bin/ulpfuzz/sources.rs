//! The files that `check` and `reduce` are given.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use kernels::{
    Columns,
    text::{Test, TextError},
};
use ulpfuzz::{Case, Error, Record, Written, read_ll, read_tests, read_text};
use walkdir::WalkDir;

/// A file of kernels.
pub struct Source {
    pub path: PathBuf,
    /// Its kernels, on their run lines.
    pub cases: Vec<Case>,
    /// The functions of a `.ll` file that are outside the subset, each with the reason.
    unread: Vec<(String, TextError)>,
    /// The finding that it belongs to.
    pub record: Option<Record>,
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

    /// A line for each function that is outside the subset.
    pub fn excuses(&self) -> impl Iterator<Item = String> {
        self.unread.iter().map(|(name, cause)| format!("{}: {name}: not run: {cause}", self.path.display()))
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
}

/// Whether a file's name says that it holds kernels.
pub fn holds_kernels(file: &Path) -> bool {
    is_ir(file) || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ulp"))
}

/// The kernels of a file, for the commands that take no LLVM IR.
pub fn read_ulp(file: &Path) -> Result<Vec<Test>, Error> {
    if is_ir(file) {
        return Err(Error::Usage(format!("{}: only `check` and `reduce` read .ll files", file.display())));
    }
    read_tests(file)
}

fn is_ir(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll"))
}

/// Adds the input that a reproducer gives in its `; Input:` comment, as the raw bits of each element.
fn add_noted_input(case: &mut Case, ir: &str) {
    let noted = ir.split(['\n', '\r']).find_map(|line| line.strip_prefix("; Input:")).unwrap_or_default();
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
