// NVVM's intrinsics.
