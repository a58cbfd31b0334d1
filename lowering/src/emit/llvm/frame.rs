//! How a function gets its values and gives its results: as arguments and a returned value, or through memory.

use kernels::{
    Kernel, Scalar, Type,
    ll::{Access, Param, Signature, Thread, Ty},
};

use super::body::{Body, Typed};
use crate::profile::Dialect;

/// The type that a value is passed as. Back ends disagree on where the bits of an `i1` vector lie.
fn carrier(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty.of(Scalar::Unsigned(32)) } else { ty }
}

/// Appends the kernel, between conversions from and to the types that are passed.
fn carried(body: &mut Body, kernel: &Kernel, arguments: Vec<Typed>) -> Vec<Typed> {
    let params = arguments.iter().zip(&kernel.params).map(|(argument, &ty)| body.cast("trunc", argument, ty)).collect();
    body.kernel(kernel, params).iter().map(|result| body.cast("zext", result, carrier(result.ty))).collect()
}

/// The kernel's parameters as a function's first arguments.
fn by_value(kernel: &Kernel) -> (Vec<Typed>, Vec<Param>) {
    let argument = |(at, &ty): (usize, &Type)| {
        (Typed { ty: carrier(ty), text: format!("%x{at}") }, Param::from(Ty::from(carrier(ty))))
    };
    kernel.params.iter().enumerate().map(argument).unzip()
}

/// The body of a function of values, which returns its one result or a struct of them.
pub fn values(body: &mut Body, kernel: &Kernel) -> Signature {
    let (arguments, params) = by_value(kernel);
    let (ty, returned) = match &carried(body, kernel, arguments)[..] {
        [only] => (only.ty.into(), only.text.clone()),
        results => {
            let ty = Ty::Struct(results.iter().map(|result| result.ty.into()).collect());
            let insert = |fields, (at, result)| body.name(format_args!("insertvalue {ty} {fields}, {result}, {at}"));
            let returned = results.iter().enumerate().fold("poison".to_owned(), insert);
            (ty, returned)
        }
    };
    body.text += &format!("  ret {ty} {returned}\n");
    Signature { params, returns: ty.into(), ..Signature::default() }
}

/// The body of a kernel that has an array for each parameter and result, which it indexes by the thread. If it
/// `is_uniform`, the parameters are arguments instead.
pub fn memory(
    body: &mut Body,
    kernel: &Kernel,
    dialect: &Dialect,
    has_opaque_pointers: bool,
    is_uniform: bool,
) -> Signature {
    let callee = format!("i32 @{}{}()", dialect.prefix, dialect.thread);
    let thread = body.value(Scalar::Unsigned(32).into(), format_args!("call {callee}"));
    body.declarations.insert(format!("declare {callee}"));
    let index = body.cast("zext", &thread, Scalar::Unsigned(64).into());

    let (mut arguments, mut params) = if is_uniform { by_value(kernel) } else { Default::default() };
    let mut loads = Vec::new();
    // The operand that names this thread's element of one more array.
    let mut next_array = |body: &mut Body, ty: Ty| {
        let pointer = if has_opaque_pointers { "ptr addrspace(1)".to_owned() } else { format!("{ty} addrspace(1)*") };
        let address = body.name(format_args!("getelementptr inbounds {ty}, {pointer} %x{}, {index}", params.len()));
        let operand = format!("{pointer} {address}, align {}", ty.align());
        let access = Access { param: params.len(), stride: ty.size(), offset: 0, ty };
        params.push(Ty::Pointer(pointer).into());
        (operand, access)
    };
    let load = |&ty: &Type| {
        let (operand, access) = next_array(body, carrier(ty).into());
        let value = body.value(carrier(ty), format_args!("load {}, {operand}", access.ty));
        loads.push(access);
        value
    };
    arguments.extend(kernel.params.iter().filter(|_| !is_uniform).map(load));
    let results = carried(body, kernel, arguments);
    let store = |result: &Typed| {
        let (operand, access) = next_array(body, result.ty.into());
        body.text += &format!("  store {result}, {operand}\n");
        access
    };
    let stores = results.iter().map(store).collect();
    body.text += "  ret void\n";
    let (convention, thread) = (Some(dialect.convention.to_owned()), Some(Thread::InGroup));
    Signature { convention, is_kernel: true, params, loads, stores, thread, ..Signature::default() }
}
