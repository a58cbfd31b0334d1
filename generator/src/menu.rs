//! The forms that may be drawn.

use enumset::EnumSet;
use kernels::{Form, Modifier, Op, Scalar, Type};
use rustc_hash::FxHashMap;

use crate::{Filter, OpPattern};

/// What a target says of a scalar form that it supports. It then supports the form's vectors too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    /// The instructions that the form comes to. Long ones are drawn less, so that each takes a like share of the time.
    pub cost: u32,
    /// Whether what depends on its result cannot be judged, so that it is only ever returned.
    pub is_leaf: bool,
}

/// The forms that a target supports and the user wants.
#[derive(Clone, Debug)]
pub struct Menu {
    /// The scalar forms as a kernel would spell them: with all of `.ftz` or none.
    pub(crate) spelled: Vec<Form>,
    /// The same forms, each under its form with no modifier.
    pub(crate) variants: FxHashMap<Form, Vec<Form>>,
    pub(crate) offers: FxHashMap<Form, Offer>,
    /// The fast-math flags that are offered on a form, if any are.
    pub(crate) flags: FxHashMap<Form, EnumSet<Modifier>>,
    pub(crate) filter: Filter,
}

impl Menu {
    /// The menu of the forms that `filter` admits and for which `offer` has an answer, unless there is none.
    /// `offer` is also asked about each such form with each flag.
    pub fn new(filter: Filter, mut offer: impl FnMut(Form) -> Option<Offer>) -> Option<Self> {
        let fits = |form: &Form| (1..=Type::MAX_LEN).any(|len| filter.admits_types(form.with_len(len)));
        let offered: Vec<_> = Form::all_scalar().filter(fits).filter_map(|form| Some((form, offer(form)?))).collect();
        let mut flags = FxHashMap::<_, EnumSet<_>>::default();
        for &(form, _) in offered.iter().filter(|offered| offered.0.takes_flags()) {
            for flag in Modifier::FLAGS.iter().filter(|&flag| offer(form.with(flag)).is_some()) {
                *flags.entry(form).or_default() |= flag;
            }
        }
        let with_flags = |form: Form| form.with(flags.get(&form).copied().unwrap_or_default());
        let is_spelled =
            |form: &Form| !form.has(Modifier::FTZ) || form.has(Modifier::FtzIn) && form.with(Modifier::FTZ) == *form;
        let does_something = |form: &Form| {
            form.ty != form.source || form.op != Op::Bitcast && (form.op != Op::Cvt || form.is_arithmetic())
        };
        let spelled = offered.iter().map(|offered| offered.0).filter(is_spelled).filter(does_something);
        let spelled: Vec<_> = spelled.filter(|&form| filter.admits_op(with_flags(form))).collect();
        let mut variants = FxHashMap::<_, Vec<_>>::default();
        spelled.iter().for_each(|&form| variants.entry(form.without(form.modifiers)).or_default().push(form));
        let offers = offered.into_iter().collect();
        (!spelled.is_empty()).then_some(Self { spelled, variants, offers, flags, filter })
    }

    /// The flags that `form` may have.
    pub(crate) fn flags_of(&self, form: Form) -> EnumSet<Modifier> {
        self.flags.get(&form.with_len(1)).copied().unwrap_or_default()
    }

    /// Whether any kernel can hold an instruction that fits `pattern`.
    pub fn can_draw(&self, pattern: &OpPattern) -> bool {
        let vectors = Type::all().filter(|ty| ty.is_vector());
        let moves = vectors.flat_map(|ty| [Form::new(Op::Pack, ty), Form::new(Op::Extract(0), ty.scalar).from(ty)]);
        self.spelled
            .iter()
            .map(|&form| form.with(self.flags_of(form)))
            .chain(moves.filter(|&form| self.admits_move(form)))
            .any(|form| pattern.matches(form))
    }

    /// Whether a kernel may hold `form`, which only regroups elements or bits.
    pub(crate) fn admits_move(&self, form: Form) -> bool {
        let is_held = |scalar: Scalar| self.offers.contains_key(&Form::new(Op::Select, scalar));
        form.check().is_ok() && is_held(form.ty.scalar) && self.filter.admits_op(form) && self.filter.admits_types(form)
    }
}
