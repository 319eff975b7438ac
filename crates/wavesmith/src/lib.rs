//! A fast GPU shader compiler with no LLVM inside.
