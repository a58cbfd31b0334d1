//! What can go wrong, and the exit status of each kind.

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use kernels::text::TextError;

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Nothing new.
    Clean = 0,
    /// A new finding.
    Finding = 1,
    /// Bad usage or input.
    Usage = 2,
    /// A requested device or tool is missing or lost.
    Missing = 3,
    /// Nothing was judged.
    NothingJudged = 4,
    /// A fault of ulpfuzz.
    Internal = 70,
    /// A campaign was interrupted, and had found nothing new by then.
    Interrupted = 130,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Why a job could not be done. What a compiler or device does wrong is a finding, and not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request makes no sense.
    #[error("{0}")]
    Usage(String),
    /// A file is malformed.
    #[error("{}:{}", .0.display(), .1)]
    Text(PathBuf, TextError),
    /// A file cannot be read or written.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    /// A target, named first, is missing or lost.
    #[error("target {0} is not available: {1}")]
    Missing(String, String),
    /// ulpfuzz broke one of its own rules.
    #[error("internal error: {0}")]
    Internal(String),
}

impl Error {
    /// The exit status for it.
    pub fn status(&self) -> Status {
        match self {
            Self::Usage(_) | Self::Text(..) | Self::File(..) => Status::Usage,
            Self::Missing(..) => Status::Missing,
            Self::Internal(_) => Status::Internal,
        }
    }

    /// Turns an I/O error into one that names `path`.
    pub fn at<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::File(path.to_owned(), cause.into())
    }
}
