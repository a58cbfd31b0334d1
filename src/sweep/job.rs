//! One thread's part in a sweep: launching the kernel and judging what comes back.

use std::ops::Range;

use itertools::Itertools;
use kernels::{Builder, Columns, Instruction, Kernel};
use lowering::{Engine, IrModule, Lowered, Unsupported};
use reference::{Freedom, Judgement, Oracle, Place};
use runtime::{Failure, Runtime};
use targets::GROUP_SIZE;

use super::{
    space::{Block, Spread},
    table::{SweepRow, Worst},
};
use crate::{Case, Family, Mismatch, Target, llvm::Screen, tester::open, ulps::ulps};

/// The lanes of one launch. A simulator is fastest on what stays in the cache, and a device on large launches.
const SIMULATOR_LANES: usize = 1 << 10;
const DEVICE_LANES: usize = 1 << 15;

/// A kernel that applies one instruction to every combination of some values of each operand.
pub struct Program<'a> {
    target: &'a Target,
    /// The instruction by itself.
    single: &'a Kernel,
    kernel: Kernel,
    lowered: Lowered,
}

impl<'a> Program<'a> {
    pub fn new(single: &'a Kernel, spread: Spread, target: &'a Target) -> Result<Self, Unsupported> {
        let types =
            single.params.iter().zip(spread).flat_map(|(&ty, &values)| std::iter::repeat_n(ty, values as usize));
        let builder = Builder::new(&types.collect_vec());
        let mut params = builder.params().into_iter();
        let choices = spread.iter().map(|&values| params.by_ref().take(values as usize).collect_vec());
        let apply = |operands: Vec<_>| {
            builder.append(Instruction { operands: operands.into_iter().collect(), ..single.body[0] })
        };
        let results = choices.multi_cartesian_product().map(apply).collect_vec();
        let kernel = Kernel { name: single.name.clone(), ..builder.finish(&results) };
        Ok(Self { target, single, lowered: Engine::new(target.profile).lower(&kernel)?, kernel })
    }

    /// The operands of one result.
    fn operands(&self, inputs: &Columns, place: Place) -> Vec<u64> {
        self.kernel.body[place.column].inputs().map(|param| inputs[param.0][place.lane]).collect()
    }
}

/// A device with a program loaded, and the buffers that its launches share.
pub struct Job<'a> {
    program: &'a Program<'a>,
    runtime: &'a mut dyn Runtime,
    oracle: Oracle<'a>,
    inputs: Columns,
    slots: Vec<u64>,
}

impl<'a> Job<'a> {
    pub fn new(program: &'a Program<'a>, runtime: &'a mut dyn Runtime) -> Result<Self, Failure> {
        let code = match &program.target.llvm {
            Some(llvm) => {
                llvm.build(runtime, &mut Screen::default(), &IrModule::new(&llvm.profile, &[&program.lowered]))?.code
            }
            None => lowering::emit(&program.target.profile, &[&program.lowered]),
        };
        runtime.load(&code)?;
        let oracle = Oracle::new(&program.kernel, program.target.rules);
        Ok(Self { program, runtime, oracle, inputs: Columns::default(), slots: Vec::new() })
    }

    /// Runs and judges some lanes of a block, unless it `is_stopped` on the way.
    pub fn run(
        &mut self,
        block: &Block,
        lanes: Range<u64>,
        is_stopped: impl Fn() -> bool,
    ) -> Result<SweepRow, Failure> {
        let step = if self.program.target.spec.family.is_simulator() { SIMULATOR_LANES } else { DEVICE_LANES };
        let mut row = SweepRow::default();
        for first in lanes.clone().step_by(step).take_while(|_| !is_stopped()) {
            let count = step.min((lanes.end - first) as usize);
            if self.inputs.lanes() != count {
                self.inputs = Columns::new(count, vec![vec![0; count]; self.program.kernel.params.len()]);
            }
            block.write(first, &mut self.inputs);
            let outputs = self.launch()?;
            let (mut judgement, lowered) = (self.oracle.judge(&self.inputs, &outputs), &self.program.lowered);
            self.oracle
                .excuse(&mut judgement, &self.inputs, &outputs, || (&lowered.kernel, lowered.inputs(&self.inputs)));
            if self.program.target.spec.family == Family::AmdgpuSim {
                open::excuse(self.runtime, lowered, &self.oracle, [&self.inputs, &outputs], &mut judgement)?;
            }
            let (worst, wrong) = (self.worst(&outputs, &judgement), self.lowest_wrong(&outputs, &judgement));
            row.absorb(SweepRow { tally: judgement.tally, worst, wrong });
        }
        Ok(row)
    }

    fn launch(&mut self) -> Result<Columns, Failure> {
        let (lowered, count) = (&self.program.lowered, self.inputs.lanes());
        let lanes = count.next_multiple_of(GROUP_SIZE);
        self.slots.clear();
        lowered.write_inputs(&self.inputs, 0..count, lanes, &mut self.slots);
        let slots = self.runtime.run(lanes, &self.slots, lowered.output_columns())?;
        Ok(lowered.read_outputs(&mut slots.chunks(lanes), count))
    }

    fn lowest_wrong(&self, outputs: &Columns, judgement: &Judgement) -> Option<Box<Mismatch>> {
        let firsts = judgement.wrong.iter().unique_by(|place| place.column);
        let (operands, place) = firsts.map(|&place| (self.program.operands(&self.inputs, place), place)).min()?;
        let one_lane = |row: &[u64]| Columns::new(1, row.iter().map(|&bits| vec![bits]).collect());
        let case = Case::new(self.program.single.clone(), one_lane(&operands));
        let obtained = one_lane(&[outputs[place.column][place.lane]]);
        Some(Box::new(Mismatch::new(&case, &obtained, Place { lane: 0, column: 0 }, self.program.target.rules)))
    }

    fn worst(&self, outputs: &Columns, judgement: &Judgement) -> Option<Worst> {
        let is_on_nans = |(freedom, _)| matches!(freedom, Freedom::NanBits | Freedom::SnanPasses);
        if judgement.wrong.is_empty() && judgement.tally.allowed_by().all(is_on_nans) {
            return None;
        }
        let (scalar, mut errors) = (self.program.single.body[0].form.ty.scalar, self.oracle.evaluate(&self.inputs));
        for (column, obtained) in outputs.columns().iter().enumerate() {
            errors[column]
                .iter_mut()
                .zip(obtained)
                .for_each(|(preferred, &bits)| *preferred = ulps(scalar, *preferred, bits));
        }
        judgement.unjudged.iter().for_each(|place| errors[place.column][place.lane] = 0);
        let ulps = errors.columns().iter().flatten().copied().max().filter(|&ulps| ulps > 0)?;
        let first = |(column, errors): (usize, &Vec<u64>)| {
            let lane = errors.iter().position(|&error| error == ulps)?;
            Some(self.program.operands(&self.inputs, Place { lane, column }))
        };
        Some(Worst { ulps, input: errors.columns().iter().enumerate().filter_map(first).min()? })
    }
}
