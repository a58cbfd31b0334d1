//! Tests of the recordings, and of the forms that they are made of.

mod ptxas;
mod replay;
