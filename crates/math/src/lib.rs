//! Fixed-point numbers, vectors, angles and geometry queries for retick.
