//! A simulator that runs PTX text over columns of threads.
