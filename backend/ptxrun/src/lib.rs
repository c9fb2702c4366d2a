//! Runs PTX in an interpreter or on a GPU.
