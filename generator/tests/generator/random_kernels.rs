//! Kernels are valid, as asked for, and the same every time.

use arbitrary::Unstructured;
use enumset::EnumSet;
use kernels::{Form, Format, Kernel, Modifier, Op, Scalar, Type, text};
use ulpfuzz_generator::{Entropy, Filter, Menu, Mix, Offer, Stream, hard_inputs, random_kernel};

fn menu(filter: Filter) -> Menu {
    Menu::new(filter, |form| Some(Offer { cost: 1, is_leaf: form.has(Modifier::LOOSE) })).unwrap()
}

fn draw(menu: &Menu, blocks: u64, length: Option<usize>) -> Vec<Kernel> {
    let block = |block| {
        let mix = Mix::new(menu, &mut Entropy::seeded(0, Stream::Mix, block));
        (0..8).map(move |at| random_kernel(&mix, length, &mut Entropy::seeded(block, Stream::Kernel, at)))
    };
    (0..blocks).flat_map(block).collect()
}

fn assert_valid(kernel: &Kernel) {
    let named = Kernel { name: "drawn".to_owned(), ..kernel.clone() };
    let parsed = text::parse(&named.to_string()).unwrap_or_else(|cause| panic!("{cause}\n{named}"));
    assert_eq!(parsed[0].kernel.body, kernel.body, "{named}");
    assert!(kernel.live().into_iter().all(|is_live| is_live), "{named}");
    let reads_leaf = |input| kernel.definition(input).is_some_and(|source| source.form.has(Modifier::LOOSE));
    assert!(!kernel.body.iter().any(|instruction| instruction.inputs().any(reads_leaf)), "{named}");
}

#[test]
fn kernels_are_valid_and_exactly_as_long_as_asked() {
    let menu = menu(Filter::default());
    for (blocks, length) in [(40, 1), (40, 2), (40, 3), (100, 16), (4, 100)] {
        for kernel in draw(&menu, blocks, Some(length)) {
            assert_eq!(kernel.body.len(), length);
            assert_valid(&kernel);
        }
    }
}

#[test]
fn a_seed_decides_everything() {
    let cases = || {
        let with_inputs = |kernel| (hard_inputs(&kernel, 300, &mut Entropy::seeded(1, Stream::Inputs, 2)), kernel);
        draw(&menu(Filter::default()), 10, None).into_iter().map(with_inputs).collect::<Vec<_>>()
    };
    assert!(cases() == cases());
}

#[test]
fn filters_bind_idioms_too() {
    let types = [Format::F16.into(), Scalar::Float(Format::F32).times(2)];
    for ops in [&["add", "mul", "cvt"][..], &["sqrt"], &["cmp", "select"], &["exp2"], &["isnan"]] {
        let filter = Filter { ops: ops.iter().map(|op| op.parse().unwrap()).collect(), types: types.to_vec() };
        for kernel in draw(&menu(filter), 20, Some(12)) {
            assert_eq!(kernel.body.len(), 12);
            let is_listed = |ty: Type| types.contains(&ty) || ty.scalar == Scalar::Bool;
            for form in kernel.body.iter().map(|instruction| instruction.form) {
                assert!(ops.contains(&form.op.name()) && is_listed(form.ty) && is_listed(form.source), "{form}");
            }
        }
    }
}

#[test]
fn flags_come_only_where_they_are_offered_and_always_where_they_are_asked_for() {
    let forms = |menu: &Menu| draw(menu, 60, Some(4)).into_iter().flat_map(|kernel| kernel.body).map(|step| step.form);
    let offer = |form: Form| (!form.has(Modifier::FLAGS - Modifier::Nsz)).then_some(Offer { cost: 1, is_leaf: false });
    let some = Menu::new(Filter::default(), offer).unwrap();
    assert_eq!(forms(&some).flat_map(|form| form.modifiers & Modifier::FLAGS).collect::<EnumSet<_>>(), Modifier::Nsz);

    let asked = Filter { ops: ["add.nnan", "mul"].map(|op| op.parse().unwrap()).to_vec(), types: Vec::new() };
    assert!(forms(&menu(asked.clone())).all(|form| form.op == Op::Mul || form.has(Modifier::Nnan)));
    assert!(forms(&menu(asked.clone())).any(|form| form.op == Op::Add));
    assert!(!Menu::new(asked.clone(), offer).unwrap().can_draw(&asked.ops[0]));
}

#[test]
fn any_bytes_make_a_case() {
    let (menu, mut noise) = (menu(Filter::default()), Entropy::seeded(0, Stream::Kernel, 0));
    let random = (0..150).map(|length| (0..3 * length).map(|_| noise.bits() as u8).collect::<Vec<_>>());
    for bytes in random.chain([vec![0; 500], vec![255; 500]]) {
        let entropy = &mut Entropy::Bytes(Unstructured::new(&bytes));
        let kernel = random_kernel(&Mix::new(&menu, entropy), None, entropy);
        assert_valid(&kernel);
        assert_eq!(hard_inputs(&kernel, 70, entropy).lanes(), 70);
    }
}

#[test]
fn the_standard_load_keeps_to_few_loads_stores_and_selects() {
    let kernels = draw(&menu(Filter { types: vec![Format::F32.into()], ops: Vec::new() }), 60, Some(16));
    let mean = |count: fn(&Kernel) -> usize| kernels.iter().map(count).sum::<usize>() as f64 / kernels.len() as f64;
    assert!(mean(|kernel| kernel.params.len()) < 4.2);
    assert!(mean(|kernel| kernel.results.len()) < 3.2);
    assert!(mean(|kernel| kernel.body.iter().filter(|step| step.form.op == Op::Select).count()) < 1.3);
}

#[test]
fn the_longest_kernels_get_inputs() {
    let menu = menu(Filter::default());
    let mix = Mix::new(&menu, &mut Entropy::seeded(0, Stream::Mix, 0));
    let kernel = random_kernel(&mix, Some(text::MAX_INSTRUCTIONS), &mut Entropy::seeded(0, Stream::Kernel, 0));
    assert_valid(&kernel);
    assert_eq!(hard_inputs(&kernel, 512, &mut Entropy::seeded(0, Stream::Inputs, 0)).lanes(), 512);
}
