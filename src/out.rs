//! The output folder. Nothing in it is ever half written, and no finding of an earlier run is touched.

use std::{
    collections::HashMap,
    fs::{self, File, Permissions, TryLockError},
    io::{ErrorKind, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{Baseline, Error, Finding, Record, Summary, Variant};

/// Where files are written before they are moved into place. What a killed run left there is cleared away.
const STAGING: &str = ".staging";
/// The hash of the `baseline.toml` that was last written, by which a user's changes to it are noticed.
const BASELINE_HASH: &str = ".baseline-hash";

/// An output folder that this run has to itself.
#[derive(Debug)]
pub struct OutDir {
    path: PathBuf,
    /// The folders that this run made, and so may improve, by id and place.
    own: HashMap<(String, String), PathBuf>,
    /// The seed of the campaign that this run goes on with, whose folders are its own too.
    resumed: Option<u64>,
    _lock: File,
}

fn place(record: &Record) -> String {
    format!("{}\n{}\n{}\n{}", record.target, record.device, record.driver, record.deny.join(","))
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..8].to_owned()
}

impl OutDir {
    /// Opens or makes the folder.
    pub fn open(path: &Path) -> Result<Self, Error> {
        fs::create_dir_all(path.join("findings")).map_err(Error::at(path))?;
        let lock = File::create(path.join(".lock")).map_err(Error::at(path))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => {
                Error::Usage(format!("another run is writing to {}; choose another --out", path.display()))
            }
            TryLockError::Error(cause) => Error::File(path.to_owned(), cause),
        })?;
        // Nothing depends on it being gone.
        _ = fs::remove_dir_all(path.join(STAGING));
        Ok(Self { path: path.to_owned(), own: HashMap::new(), resumed: None, _lock: lock })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes over the findings of the campaign with this seed.
    pub fn resume(&mut self, seed: u64) {
        self.resumed = Some(seed);
    }

    /// Writes one finding to a folder that other processes may be adding to, and returns its path.
    pub fn add_finding(path: &Path, finding: &Finding) -> Result<PathBuf, Error> {
        let findings = path.join("findings");
        let lock = fs::create_dir_all(&findings).and_then(|()| File::open(&findings)).map_err(Error::at(path))?;
        lock.lock().map_err(Error::at(path))?;
        let mut out = Self { path: path.to_owned(), own: HashMap::new(), resumed: None, _lock: lock };
        Ok(path.join(out.write_finding(finding, false)?))
    }

    /// Writes a finding's folder, and returns its path within this one.
    ///
    /// If an earlier run has the folder, this one's evidence goes into a folder inside it: always if it is from another
    /// target, device or driver, and otherwise only if the finding `is_new` and this is another example of it.
    pub fn write_finding(&mut self, finding: &Finding, is_new: bool) -> Result<PathBuf, Error> {
        let (record, here) = (&finding.record, place(&finding.record));
        if record.id.is_empty() || !record.id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-') {
            return Err(Error::Usage(format!("`{}` is not the id of a finding", record.id.escape_debug())));
        }
        let (key, top) = ((record.id.clone(), here.clone()), Path::new("findings").join(&record.id));
        let inner =
            [here.clone(), here.clone() + &record.kernel].map(|text| top.join(format!("on-{}", short_hash(&text))));
        let mut folder = top.clone();
        for candidate in self.own.get(&key).cloned().into_iter().chain([top]).chain(inner) {
            folder = candidate;
            let whole = self.path.join(&folder);
            if self.own.get(&key) == Some(&folder) || !whole.join("finding.json").exists() {
                break;
            }
            match Record::read(&whole).ok().filter(|earlier| place(earlier) == here) {
                Some(earlier) if self.resumed.is_some() && earlier.seed == self.resumed => break,
                // The earliest records do not hold their kernel, which the next baseline needs.
                Some(earlier) if earlier.kernel == record.kernel || !is_new && !earlier.kernel.is_empty() => {
                    return Ok(folder);
                }
                _ => {}
            }
        }
        self.write_record(&folder, record, finding.files.clone())?;
        self.own.insert(key, folder.clone());
        Ok(folder)
    }

    /// Brings the list of variants up to date, if the finding's `folder` is this run's own.
    pub fn write_variants(&self, folder: &Path, variants: &[Variant]) -> Result<(), Error> {
        let record = Record::read(&self.path.join(folder))?;
        let is_own =
            self.own.values().any(|own| own == folder) || self.resumed.is_some() && record.seed == self.resumed;
        if !is_own || record.variants == variants {
            return Ok(());
        }
        self.write_record(folder, &Record { variants: variants.to_vec(), ..record }, Vec::new())
    }

    fn write_record(&self, folder: &Path, record: &Record, mut files: Vec<(String, String)>) -> Result<(), Error> {
        // The record comes last, since it is what marks a folder as whole.
        files.extend([("report.md".to_owned(), record.report()), ("finding.json".to_owned(), json(record)?)]);
        self.write(folder, &files)
    }

    /// Writes `summary.json`.
    pub fn write_summary(&self, summary: &Summary) -> Result<(), Error> {
        self.write(Path::new(""), &[("summary.json", json(summary)?)])
    }

    /// Writes `summary.json`, and the reports that are made from it.
    pub fn write_reports(&self, summary: &Summary) -> Result<(), Error> {
        // A record that has been damaged costs the reports only that finding's details.
        let record = |folder: String| Some((folder.clone(), Record::read(&self.path.join(folder)).ok()?));
        let records = summary.findings.iter().filter_map(|finding| record(finding.folder.clone()?)).collect();
        let (page, junit) = (crate::report::html(summary, &records), crate::report::junit(summary, &records)?);
        self.write(Path::new(""), &[("summary.json", json(summary)?), ("report.html", page), ("junit.xml", junit)])
    }

    /// Writes the reports of a run that could not start, so that an earlier run's do not pass for its own. Those of
    /// a run that can still be resumed are kept: they do not look clean either.
    pub fn write_failure(path: &Path, unstarted: &Summary) -> Result<(), Error> {
        let out = Self::open(path)?;
        let is_resumable = Summary::read(path).is_ok_and(|earlier| earlier.has_started() && !earlier.complete);
        if is_resumable { Ok(()) } else { out.write_reports(unstarted) }
    }

    /// Writes `baseline.toml`. If a user has changed the one that is there, and `next` does not come from it, that one
    /// is kept under another name.
    pub fn write_baseline(&self, next: &Baseline, comes_from: &Baseline) -> Result<(), Error> {
        let (path, text) = (self.path.join("baseline.toml"), next.to_string());
        let mut is_only_copy = false;
        match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            earlier => {
                let hash = blake3::hash(&earlier.map_err(Error::at(&path))?).to_hex();
                let is_ours = fs::read_to_string(self.path.join(BASELINE_HASH)).is_ok_and(|written| written == *hash);
                is_only_copy = !is_ours
                    && Baseline::read(&path).is_ok_and(|earlier| earlier.to_string() == comes_from.to_string());
                if !is_ours && !is_only_copy {
                    fs::rename(&path, self.path.join(format!("baseline.edited-{}.toml", &hash[..8])))
                        .map_err(Error::at(&path))?;
                }
            }
        }
        // What carries a user's changes on is still the user's.
        let hash = if is_only_copy { String::new() } else { blake3::hash(text.as_bytes()).to_hex().to_string() };
        self.write(Path::new(""), &[("baseline.toml", text), (BASELINE_HASH, hash)])
    }

    /// Writes files into a `folder` within this one. None is replaced until all have reached the disk.
    pub fn write(&self, folder: &Path, files: &[(impl AsRef<Path>, String)]) -> Result<(), Error> {
        let (folder, staging) = (self.path.join(folder), self.path.join(STAGING));
        let stage = || tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempdir_in(&staging);
        let staged = fs::create_dir_all(&staging).and_then(|()| stage()).map_err(Error::at(&folder))?;
        for (name, text) in files {
            let written = File::create(staged.path().join(name))
                .and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.sync_data()));
            written.map_err(Error::at(&folder.join(name)))?;
        }
        if !folder.exists() {
            return fs::rename(staged.path(), &folder).map_err(Error::at(&folder));
        }
        files.iter().try_for_each(|(name, _)| {
            fs::rename(staged.path().join(name), folder.join(name)).map_err(Error::at(&folder.join(name)))
        })
    }
}

impl Drop for OutDir {
    fn drop(&mut self) {
        // This fails, as it should, while another process is writing there.
        _ = fs::remove_dir(self.path.join(STAGING));
    }
}

fn json(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string_pretty(value).map_err(|cause| Error::Internal(cause.to_string()))? + "\n")
}
