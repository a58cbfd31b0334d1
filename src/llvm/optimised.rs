//! What `opt` has made of a function, read back as a kernel.

use itertools::Itertools;
use kernels::{
    Columns, Kernel, Modifier, Op, Scalar,
    ll::{self, Access, Reading, Signature, Ty},
};
use lowering::Function;
use reference::{Oracle, Place, Rules};

/// The optimised form of a function, and how its columns answer to the original's.
pub(crate) struct Optimised {
    reading: Reading,
    /// For each of its input columns, the original's.
    sources: Vec<usize>,
    /// For each output column of the original, its own, and the original's type.
    results: Vec<(usize, Scalar)>,
}

impl Optimised {
    /// Reads each of `functions` from what `opt` wrote, or says why it cannot.
    pub fn all(output: &str, functions: &[Function]) -> Vec<Result<Self, String>> {
        let module = ll::parse(output);
        let read = |function: &Function| {
            let all = &module.as_ref().map_err(|error| error.cause.clone())?.functions;
            let same = all.iter().find(|other| other.name == function.name).ok_or("the function is gone")?;
            let reading = same.reading.clone().map_err(|error| error.cause)?;
            Self::new(function, reading).ok_or_else(|| "its loads or stores have changed".to_owned())
        };
        functions.iter().map(|function| read(function).map_err(|cause| format!("opt's output: {cause}"))).collect()
    }

    fn new(original: &Function, reading: Reading) -> Option<Self> {
        let places = |wanted: Vec<Cell>, among: Vec<Cell>| -> Option<Vec<_>> {
            wanted.iter().map(|cell| among.iter().position(|other| other == cell)).collect()
        };
        let sources = places(inputs(&reading.signature), inputs(&original.signature))?;
        let results = places(outputs(&original.signature), outputs(&reading.signature))?;
        let results = results.into_iter().zip(original.lowered.kernel.output_scalars()).collect();
        Some(Self { reading, sources, results })
    }

    /// The kernel for the engine, which knows no flags, and takes freedoms with `minnum` that LLVM may not have.
    pub fn for_engine(&self) -> Kernel {
        let mut kernel = self.reading.kernel.clone();
        for form in kernel.body.iter_mut().map(|instruction| &mut instruction.form) {
            form.modifiers -= Modifier::FLAGS;
            form.op = match form.op {
                Op::MinNum => Op::MinimumNum,
                Op::MaxNum => Op::MaximumNum,
                op => op,
            };
        }
        kernel
    }

    /// Its inputs, given the original's.
    pub fn inputs(&self, original: &Columns) -> Columns {
        Columns::new(original.lanes(), self.sources.iter().map(|&column| original[column].to_vec()).collect())
    }

    /// The original's outputs, given its own.
    pub fn outputs(&self, own: &Columns) -> Columns {
        let column =
            |&(column, scalar): &(usize, Scalar)| own[column].iter().map(|bits| bits & scalar.mask()).collect();
        Columns::new(own.lanes(), self.results.iter().map(column).collect())
    }

    /// The original's outputs on a device that takes every liberty that the optimised function grants.
    pub fn evaluate(&self, rules: Rules, original_inputs: &Columns) -> Columns {
        if self.reading.overstates_poison {
            return self.evaluate_plainly(rules, original_inputs);
        }
        self.outputs(
            &Oracle::new(&self.reading.kernel, rules.language).evaluate_adversely(&self.inputs(original_inputs)),
        )
    }

    /// The same on a device that takes none.
    pub fn evaluate_plainly(&self, rules: Rules, original_inputs: &Columns) -> Columns {
        self.outputs(&Oracle::new(&self.reading.kernel, rules.language).evaluate(&self.inputs(original_inputs)))
    }

    /// Whether it allows what was obtained at one place of the original's outputs, if that can be told.
    pub fn allows(&self, rules: Rules, original_inputs: &Columns, obtained: &Columns, place: Place) -> Option<bool> {
        let (oracle, inputs) = (Oracle::new(&self.reading.kernel, rules), self.inputs(original_inputs));
        let (mut outputs, column) = (oracle.evaluate(&inputs), self.results[place.column].0);
        outputs[column][place.lane] = obtained[place.column][place.lane];
        let (judgement, place) = (oracle.judge(&inputs, &outputs), Place { column, ..place });
        let is_in_doubt = self.reading.overstates_poison && judgement.unjudged.contains(&place);
        (!is_in_doubt).then(|| !judgement.wrong.contains(&place))
    }
}

/// Where an element is: in which parameter or behind which pointer, if it is not returned, at which byte, and its width.
type Cell = (Option<usize>, u64, u32);

fn cells(param: Option<usize>, start: u64, ty: &Ty) -> impl Iterator<Item = Cell> + use<> {
    ty.elements().into_iter().map(move |(offset, scalar)| (param, start.wrapping_add(offset), scalar.bits()))
}

fn accessed(accesses: &[Access]) -> impl Iterator<Item = Cell> {
    accesses.iter().flat_map(|access| cells(Some(access.param), access.offset, &access.ty))
}

fn inputs(signature: &Signature) -> Vec<Cell> {
    let values = signature.params.iter().enumerate().flat_map(|(at, param)| cells(Some(at), 0, &param.ty));
    values.chain(accessed(&signature.loads)).collect_vec()
}

fn outputs(signature: &Signature) -> Vec<Cell> {
    cells(None, 0, &signature.returns.ty).chain(accessed(&signature.stores)).collect_vec()
}
