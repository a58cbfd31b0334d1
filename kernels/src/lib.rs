//! What a kernel is: types, operations and the text form.
