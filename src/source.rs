//! Reading the files that users write.

use std::{fs::File, io::Read, path::Path};

use kernels::{
    ll,
    text::{Test, parse},
};

use crate::Error;

const MAX_FILE_MIB: u64 = 256;

/// The text of a file, in UTF-8 or in whatever its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes))
        .map_err(Error::at(path))?;
    if bytes.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(Error::Usage(format!("{}: a file has at most {MAX_FILE_MIB} MiB", path.display())));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The kernels of a `.ulp` file, whose expected results have been checked against the reference.
pub fn read_tests(path: &Path) -> Result<Vec<Test>, Error> {
    let in_file = |cause| Error::Text(path.to_owned(), cause);
    let tests = parse(&read_text(path)?).map_err(in_file)?;
    tests.iter().try_for_each(reference::check_expectations).map_err(in_file)?;
    Ok(tests)
}

/// The functions of a `.ll` file.
pub fn read_ll(path: &Path) -> Result<ll::Module, Error> {
    ll::parse(&read_text(path)?).map_err(|cause| Error::Text(path.to_owned(), cause))
}
