//! Sharing a campaign's jobs among the devices of one model that a host has.

use itertools::Itertools;
use runtime::{Runtime, Selector};
use ulpfuzz::{Error, Target};

use crate::{targeting::Targeting, workers::worker};

pub struct Fleet<'a> {
    targeting: &'a Targeting,
    /// The targets that name no one device, each with the indices of all that it could be on.
    twins: Vec<(&'a Target, Vec<usize>)>,
}

impl<'a> Fleet<'a> {
    pub fn new(targeting: &'a Targeting, targets: impl Iterator<Item = &'a Target>) -> Result<Self, Error> {
        let free =
            targets.filter(|target| target.device.hardware && !matches!(target.spec.device, Some(Selector::Index(_))));
        let twins = free.map(|target| {
            let devices = worker()?.devices(&target.spec.backend()).map_err(|cause| target.spec.missing(cause))?;
            Ok::<_, Error>((target, devices.iter().positions(|device| *device == target.device).collect()))
        });
        Ok(Self { targeting, twins: twins.try_collect()? })
    }

    pub fn most_devices(&self) -> usize {
        self.twins.iter().map(|(_, indices)| indices.len()).max().unwrap_or(1)
    }

    pub fn open(&self, target: &Target, job: usize) -> Result<Box<dyn Runtime>, Error> {
        let mut own = target.clone();
        if let Some((_, indices)) = self.twins.iter().find(|(other, indices)| *other == target && indices.len() > 1) {
            own.spec.device = Some(Selector::Index(indices[job % indices.len()]));
        }
        self.targeting.reopen(&own)
    }
}
