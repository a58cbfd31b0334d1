//! Grids, scopes, memory, branches and loops.

use crate::{MODERN, Random, module, run};

/// Runs `body` on 10 groups of 60 threads: two whole tiles and part of a third. Input slot `n` holds `n`.
fn outputs(body: &str) -> Vec<u64> {
    run(&module(MODERN, body), 10, 60, &(0..1200).collect::<Vec<_>>(), 1).unwrap()
}

pub fn each_thread(expected: impl Fn(u64) -> u64) -> Vec<u64> {
    (0..600).map(expected).collect()
}

#[test]
fn threads_know_their_place() {
    let body = "mov.u16 h0, %tid.x; mov.u16 h1, %ctaid.x; mov.u16 h2, %nctaid.x; mov.u16 h3, %ntid.y;
                st.global.v4.b16 [out], {h0, h1, h2, h3};";
    assert_eq!(outputs(body), each_thread(|id| (id % 60) | (id / 60) << 16 | 10 << 32 | 1 << 48));
}

#[test]
fn the_oldest_form_of_entry() {
    let text = ".version 1.3 .target sm_10 /* two
                lines */ .entry main { .param .u64 a; .param .u64 b; .reg .u32 %r; .reg .u64 %p, %q;
                cvt.u32.u16 %r, %tid.x; mul.wide.u32 %q, %r, 8; // the slot
                ld.param.u64 %p, [b]; add.u64 %p, %p, %q; st.global.u32 [%p+0], %r; exit; }";
    assert_eq!(run(text, 1, 3, &[], 1), Ok(vec![0, 1, 2]));
}

#[test]
fn inner_blocks_hide_registers_and_labels() {
    let body = "mov.b32 r0, 1; { .reg .b32 r0; mov.b32 r0, 2; bra L; ret; L: { bra M; } }
                L: ret; M: st.global.b32 [out], r0;";
    assert_eq!(outputs(body), each_thread(|_| 1));
}

#[test]
fn narrow_accesses_touch_only_their_bytes() {
    let body = "st.global.b64 [out], -1; ld.global.s8 r0, [in]; st.global.b16 [out+2], r0; st.u8 [out+7], id;";
    let expected = |id: u64| id << 56 | 0x00ff_ffff_0000_ffff | u64::from(id as i8 as u16) << 16;
    assert_eq!(outputs(body), each_thread(expected));
}

#[test]
fn scattered_and_wide_accesses() {
    let body = "mad.wide.u32 in, id, 8, in; ld.global.nc.v2.u64 {d0, in}, [in]; add.u64 d0, d0, in;
                sub.u32 r0, 599, id; ld.param.u64 out, [outputs]; mad.wide.u32 out, r0, 8, out;
                add.u64 out, out, 16; st.global.u64 [out+-16], d0;";
    assert_eq!(outputs(body), each_thread(|id| 4 * (599 - id) + 1));
}

#[test]
fn threads_that_have_left_touch_no_memory() {
    let body = "setp.ge.u32 p0, id, 100; @p0 mov.u64 in, 0; @p0 ret; ld.global.u32 r0, [in]; st.global.u32 [out], r0;";
    assert_eq!(outputs(body), each_thread(|id| if id < 100 { id } else { 0 }));
}

#[test]
pub fn each_thread_loops_its_own_number_of_times() {
    let body = "add.u32 r0, id, 1; mov.u32 r1, 0;
        AGAIN: setp.eq.u32 p0, r0, 1; @p0 bra DONE;
               and.b32 r2, r0, 1; setp.eq.u32 p1, r2, 0; @p1 bra EVEN;
               mad.lo.u32 r0, r0, 3, 1; bra.uni COUNT;
        EVEN:  shr.u32 r0, r0, 1;
        COUNT: add.u32 r1, r1, 1; bra AGAIN;
        DONE:  st.global.u32 [out], r1;";
    let next = |&n: &u64| (n != 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    assert_eq!(outputs(body), each_thread(|id| std::iter::successors(Some(id + 1), next).count() as u64 - 1));
}

/// Random jumps make overlapping and irreducible loops, in which registers must not lose their columns.
#[test]
fn tangled_branches_agree_with_one_thread_at_a_time() {
    const BLOCKS: usize = 10;
    const VALUES: usize = 6;
    const FUEL: u32 = 12;
    let mut random = Random(1);
    for _ in 0..200 {
        let blocks: [_; BLOCKS] = std::array::from_fn(|_| [VALUES, VALUES, 6, BLOCKS].map(|limit| random.below(limit)));
        let mut body = format!(".reg .b32 v<{VALUES}>, t<{BLOCKS}>, fuel; mov.u32 fuel, {FUEL};");
        body.extend((0..VALUES).map(|n| format!("add.u32 v{n}, id, {n};")));
        body.extend(blocks.iter().enumerate().map(|(n, [to, from, bit, target])| {
            format!(
                "L{n}: mad.lo.u32 t{n}, v{from}, 5, {n}; xor.b32 v{to}, t{n}, id; bfe.u32 r0, v{to}, {bit}, 1;
                 setp.ne.u32 p0, r0, 0; setp.ne.and.u32 p0, fuel, 0, p0; @p0 sub.u32 fuel, fuel, 1; @p0 bra L{target};"
            )
        }));
        let expected = each_thread(|id| {
            let mut values: [u32; VALUES] = std::array::from_fn(|n| id as u32 + n as u32);
            let (mut at, mut fuel) = (0, FUEL);
            while let Some(&[to, from, bit, target]) = blocks.get(at) {
                values[to] = values[from].wrapping_mul(5).wrapping_add(at as u32) ^ id as u32;
                (at, fuel) = if values[to] >> bit & 1 == 1 && fuel > 0 { (target, fuel - 1) } else { (at + 1, fuel) };
            }
            values[0].into()
        });
        assert_eq!(outputs(&(body.clone() + "st.global.u32 [out], v0;")), expected, "{body}");
    }
}

#[test]
fn threads_that_did_not_write_a_register_read_junk() {
    let body = "setp.lt.u32 p0, id, 270; @p0 mov.u32 r4, id; st.global.u32 [out], r4;";
    assert_eq!(outputs(body), each_thread(|id| if id < 270 { id } else { 0xa5a5_a5a5 }));
}
