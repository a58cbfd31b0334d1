//! Tests of the simulator through its public interface.

mod calls;
mod choices;
mod control;
mod errors;
mod instructions;
mod mutation;

use ulpfuzz_ptx_sim::{Buffer, Error, Module};

const MODERN: &str = ".version 8.8 .target sm_100 .address_size 64";

/// A module with `body` on line 2. There `id` is the thread's number, and `in` and `out` point at its slots.
fn module(header: &str, body: &str) -> String {
    format!(
        "{header} .visible .entry main(.param .u64 inputs, .param .u64 outputs) {{ \
         .reg .pred p<5>; .reg .b16 h<5>; .reg .b32 r<5>, id; .reg .b64 d<5>, in, out; \
         mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mov.u32 r2, %tid.x; mad.lo.u32 id, r0, r1, r2; \
         ld.param.u64 in, [inputs]; cvta.to.global.u64 in, in; mad.wide.u32 in, id, 8, in; \
         ld.param.u64 out, [outputs]; mad.wide.u32 out, id, 8, out;\n{body}\n}}"
    )
}

/// Runs a grid with `slots` output slots for each thread.
fn run(text: &str, groups: usize, group_size: usize, inputs: &[u64], slots: usize) -> Result<Vec<u64>, Error> {
    let mut outputs = vec![0; groups * group_size * slots];
    let buffers = &mut [Buffer::ReadOnly(inputs), Buffer::Writable(&mut outputs)];
    Module::parse(text)?.launch("main", groups, group_size, buffers)?;
    Ok(outputs)
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }
}
