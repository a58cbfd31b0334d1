//! `ulpfuzz merge`.

use std::path::PathBuf;

use clap::Args;
use ulpfuzz::{Error, Status};

use crate::{
    console::{note, print_finding, print_summary},
    options::DEFAULT_OUT,
};

#[derive(Args)]
pub struct Arguments {
    /// The output folder of every shard
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for the whole
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

pub fn merge(Arguments { folders, out }: &Arguments) -> Result<Status, Error> {
    let summary = ulpfuzz::merge(folders, out)?;
    for finding in &summary.findings {
        finding.folder.iter().try_for_each(|folder| print_finding(finding, Some(&out.join(folder))))?;
    }
    print_summary(&summary, out)?;
    summary.error.iter().for_each(|cause| note(format_args!("error: {cause}")));
    Ok(summary.status())
}
