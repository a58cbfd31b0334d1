//! What a kernel must compute: the rules of each language, and the oracle.
