//! Every place where a piece can lock.
