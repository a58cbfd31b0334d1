//! `ulpfuzz eval`.

use std::path::Path;

use itertools::Itertools;
use kernels::text::Bits;
use reference::{Language, Oracle};
use ulpfuzz::{Error, Status};

use crate::{console::print, sources::read_ulp};

pub fn eval(file: &Path) -> Result<Status, Error> {
    for test in read_ulp(file)? {
        let (results, types) =
            (Oracle::new(&test.kernel, Language::Ptx).evaluate(&test.inputs), test.kernel.result_types());
        let line = |lane| results.values(lane, &types).into_iter().map(Bits).format(", ");
        print((0..results.lanes()).format_with("", |lane, write| write(&format_args!("{}\n", line(lane)))))?;
    }
    Ok(Status::Clean)
}
