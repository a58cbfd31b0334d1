//! The output folder. Nothing in it is ever half written, and no finding of an earlier run is touched.

use std::{
    collections::HashSet,
    fs::{self, File, Permissions, TryLockError},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{Error, Finding, Record, Summary};

/// An output folder that this run has to itself.
#[derive(Debug)]
pub struct OutDir {
    path: PathBuf,
    /// The findings whose folders this run made, and so may improve.
    own: HashSet<String>,
    _lock: File,
}

impl OutDir {
    /// Opens or makes the folder.
    pub fn open(path: &Path) -> Result<Self, Error> {
        fs::create_dir_all(path.join("findings")).map_err(Error::at(path))?;
        let lock = File::create(path.join(".lock")).map_err(Error::at(path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), own: HashSet::new(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(Error::Usage(format!("another run is writing to {}; choose another --out", path.display())))
            }
            Err(TryLockError::Error(cause)) => Err(Error::File(path.to_owned(), cause)),
        }
    }

    /// Writes one finding to a folder that other processes may be adding to, and returns its path.
    pub fn add_finding(path: &Path, finding: &Finding) -> Result<PathBuf, Error> {
        let findings = path.join("findings");
        let lock = fs::create_dir_all(&findings).and_then(|()| File::open(&findings)).map_err(Error::at(path))?;
        lock.lock().map_err(Error::at(path))?;
        Self { path: path.to_owned(), own: HashSet::new(), _lock: lock }.write_finding(finding)
    }

    /// Writes a finding's folder, unless an earlier run has, and returns its path. If that run had another device or
    /// driver, this one's evidence goes into a folder inside it.
    pub fn write_finding(&mut self, finding: &Finding) -> Result<PathBuf, Error> {
        let mut folder = self.path.join("findings").join(&finding.record.id);
        let place = |record: &Record| format!("{}\n{}", record.device, record.driver);
        if Record::read(&folder).is_ok_and(|earlier| place(&earlier) != place(&finding.record)) {
            folder.push(format!("on-{}", &blake3::hash(place(&finding.record).as_bytes()).to_hex()[..8]));
        }
        let record = folder.join("finding.json");
        if record.exists() && !self.own.contains(&finding.record.id) {
            return Ok(folder);
        }
        self.own.insert(finding.record.id.clone());
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        replace(&folder.join("original.ulp"), &finding.original)?;
        replace(&folder.join("reduced.ulp"), &finding.reduced)?;
        replace(&folder.join("report.md"), &finding.report())?;
        // Written last, since it is what marks the folder as whole.
        replace_json(&record, &finding.record)?;
        Ok(folder)
    }

    /// Writes `summary.json`.
    pub fn write_summary(&self, summary: &Summary) -> Result<(), Error> {
        replace_json(&self.path.join("summary.json"), summary)
    }
}

fn replace_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    replace(path, &(serde_json::to_string_pretty(value).map_err(Error::at(path))? + "\n"))
}

fn replace(path: &Path, text: &str) -> Result<(), Error> {
    let mut builder = tempfile::Builder::new();
    let file = builder.permissions(Permissions::from_mode(0o666)).tempfile_in(path.parent().unwrap_or(path));
    let mut file = file.map_err(Error::at(path))?;
    file.write_all(text.as_bytes()).map_err(Error::at(path))?;
    file.persist(path).map(drop).map_err(Error::at(path))
}
