//! Asking libcuda about itself.
