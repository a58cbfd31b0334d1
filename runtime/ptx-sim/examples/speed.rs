//! Times the simulator on a module like a campaign's: 64 kernels of 16 f32 operations each, on 1,024 threads.

use std::time::{Duration, Instant};
use ulpfuzz_ptx_sim::{Buffer, Error, Module};

const KERNELS: usize = 64;
const INPUTS: usize = 3;
const OPERATIONS: usize = 16;
const THREADS: usize = 1024;

fn main() -> Result<(), Error> {
    let text = module();
    let instructions = text.matches(';').count() as f64;
    let scramble = |slot: usize| (slot as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    let inputs: Vec<u64> = (0..KERNELS * INPUTS * THREADS).map(scramble).collect();
    let mut outputs = vec![0; KERNELS * THREADS];

    let (mut parsing, mut running) = (Duration::MAX, Duration::MAX);
    for _ in 0..200 {
        let start = Instant::now();
        let module = Module::parse(&text)?;
        parsing = parsing.min(start.elapsed());
        let start = Instant::now();
        module.launch("main", THREADS / 64, 64, &mut [Buffer::ReadOnly(&inputs), Buffer::Writable(&mut outputs)])?;
        running = running.min(start.elapsed());
    }
    let each = |time: Duration| time.as_nanos() as f64 / instructions;
    println!("{instructions} instructions, best of 200");
    println!("parse: {parsing:.2?}, {:.0} ns per instruction", each(parsing));
    println!("run:   {running:.2?}, {:.2} ns per instruction and thread", each(running) / THREADS as f64);
    println!("{:.0} kernels per second", KERNELS as f64 / (parsing + running).as_secs_f64());
    Ok(())
}

fn module() -> String {
    let (registers, stride) = (KERNELS * (INPUTS + OPERATIONS), 8 * THREADS);
    let mut text = format!(
        ".version 8.1\n.target sm_90\n.address_size 64\n.entry main(.param .u64 a, .param .u64 b) {{
         .reg .b32 %f<{registers}>, %r<3>; .reg .b64 %in, %out;
         mov.u32 %r0, %ctaid.x; mov.u32 %r1, %tid.x; mad.lo.u32 %r2, %r0, 64, %r1;
         ld.param.u64 %in, [a]; mad.wide.u32 %in, %r2, 8, %in;
         ld.param.u64 %out, [b]; mad.wide.u32 %out, %r2, 8, %out;\n"
    );
    let operations = [
        ("add.rn", 2),
        ("mul.rn", 2),
        ("fma.rn", 3),
        ("min", 2),
        ("div.rn", 2),
        ("sub.rz", 2),
        ("abs", 1),
        ("sqrt.rn", 1),
    ];
    for register in 0..registers {
        let place = register % (INPUTS + OPERATIONS);
        if place < INPUTS {
            text += &format!("\tld.global.f32 %f{register}, [%in];\n\tadd.u64 %in, %in, {stride};\n");
            continue;
        }
        let (name, count) = operations[place % operations.len()];
        let sources: String = (1..=count).map(|back| format!(", %f{}", register - back)).collect();
        text += &format!("\t{name}.f32 %f{register}{sources};\n");
        if place + 1 == INPUTS + OPERATIONS {
            text += &format!("\tst.global.f32 [%out], %f{register};\n\tadd.u64 %out, %out, {stride};\n");
        }
    }
    text + "\tret;\n}\n"
}
