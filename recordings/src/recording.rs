//! A device's results, and their file.

use std::{fs, io, path::Path};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use runtime::{Capabilities, Failure, Runtime};
use serde::{Deserialize, Serialize};
use targets::{Code, GROUP_SIZE, PtxVersion};

use crate::{
    Group, Header, Probe, plan,
    probe::{columns, known_type},
};

/// Starts the unpacked file. A change to the types that are stored needs a new number.
const MAGIC: &[u8] = b"ulpfuzz recording 1\n";

/// The output columns of a probe, or the reason why there are none.
pub type Outcome = Result<Vec<u64>, String>;

/// What a device computed. It holds its own instructions and inputs, so it outlives changes to the plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    /// The device's name.
    pub device: String,
    /// The driver and the compiler.
    pub driver: String,
    /// False for a simulator.
    pub hardware: bool,
    /// The compiler's optimisation level, if it was not the default.
    pub optimisation: Option<u8>,
    /// What the modules were written for.
    pub header: Header,
    /// Why a module in the next version of PTX was refused, if it was.
    pub next_version: Option<String>,
    /// Each group, with the outcome of each of its probes.
    pub groups: Vec<(Group, Vec<Outcome>)>,
}

/// Why a recording could not be made, written or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The device is not one for PTX.
    #[error("the device does not take PTX")]
    NotPtx,
    /// The device stopped working.
    #[error(transparent)]
    Device(Failure),
    /// The file could not be written, read or unpacked.
    #[error(transparent)]
    File(#[from] io::Error),
    /// The file holds something else.
    #[error("not a recording, or one in another format")]
    Format,
}

impl Recording {
    /// Runs the whole plan on a device that was opened with this `optimisation`.
    pub fn make(runtime: &mut dyn Runtime, optimisation: Option<u8>) -> Result<Self, Error> {
        let device = runtime.device().clone();
        let Capabilities::Ptx(chip, version @ PtxVersion(major, minor)) = device.capabilities else {
            return Err(Error::NotPtx);
        };
        let header = Header(chip, version);
        let record = |group: Group| outcomes(runtime, header, &group, &group.probes).map(|outcomes| (group, outcomes));
        let groups = plan(header).into_iter().map(record).collect::<Result<Vec<_>, _>>()?;

        let newer = Header(chip, PtxVersion(major, minor + 1));
        let refusal = groups.first().and_then(|(group, _)| runtime.load(&Code::Ptx(group.module(newer, &[]))).err());
        Ok(Self {
            device: device.name,
            driver: device.driver,
            hardware: device.hardware,
            optimisation,
            header,
            next_version: refusal.map(|failure| failure.to_string()),
            groups,
        })
    }

    /// Writes the file: postcard's encoding, under gzip.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        io::Write::write_all(&mut packer, &postcard::to_extend(self, MAGIC.to_vec()).map_err(io::Error::other)?)?;
        Ok(fs::write(path, packer.finish()?)?)
    }

    /// Reads what [`Self::save`] wrote.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        io::Read::read_to_end(&mut GzDecoder::new(fs::File::open(path)?), &mut bytes)?;
        let recording: Option<Self> = bytes.strip_prefix(MAGIC).and_then(|body| postcard::from_bytes(body).ok());
        recording.filter(Self::is_whole).ok_or(Error::Format)
    }

    fn is_whole(&self) -> bool {
        self.groups.iter().all(|(group, outcomes)| {
            let fits = |(probe, outcome): (&Probe, &Outcome)| {
                outcome.iter().all(|outputs| outputs.len() == probe.results.len() * group.lanes())
            };
            !group.sources.is_empty()
                && group.lanes() > 0
                && group.lanes().is_multiple_of(GROUP_SIZE)
                && group
                    .probes
                    .iter()
                    .flat_map(|probe| &probe.results)
                    .chain(&group.sources)
                    .all(|ty| known_type(ty).is_some())
                && group.probes.len() == outcomes.len()
                && group.probes.iter().zip(outcomes).all(fits)
        })
    }
}

/// Runs `probes` in one module. If that fails, each half is tried, so that one probe cannot cost the others.
fn outcomes(runtime: &mut dyn Runtime, header: Header, group: &Group, probes: &[Probe]) -> Result<Vec<Outcome>, Error> {
    let (code, lanes) = (Code::Ptx(group.module(header, probes)), group.lanes());
    match runtime.load(&code).and_then(|()| runtime.run(lanes, &group.inputs, columns(probes))) {
        Ok(outputs) => {
            let mut outputs = outputs.into_iter();
            Ok(probes.iter().map(|probe| Ok(outputs.by_ref().take(probe.results.len() * lanes).collect())).collect())
        }
        Err(failure @ (Failure::Lost(_) | Failure::Misuse(_))) => Err(Error::Device(failure)),
        Err(failure) if probes.len() == 1 => Ok(vec![Err(failure.to_string())]),
        Err(_) => {
            let (first, second) = probes.split_at(probes.len() / 2);
            Ok([outcomes(runtime, header, group, first)?, outcomes(runtime, header, group, second)?].concat())
        }
    }
}
