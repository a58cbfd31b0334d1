//! Kernels to code: target profiles, legalisation rules and emitters.
