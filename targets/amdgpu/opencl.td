// What front ends say of a kernel in IR metadata, which both formats draw on.

defvar OpenClVersion = (module_numbers "opencl.ocl.version", 2);
defvar PrintfFormats = (unless_empty (module_strings "llvm.printf.fmts"));
defvar HasPrintf = (has_module_metadata "llvm.printf.fmts");

defvar RequiredGroupSize = (metadata_numbers "reqd_work_group_size", 3);
defvar GroupSizeHint = (metadata_numbers "work_group_size_hint", 3);

defvar DeclaredName = (argument_string "kernel_arg_name");
defvar TypeName = (argument_string "kernel_arg_type");
defvar BaseTypeName = (argument_string "kernel_arg_base_type");
defvar TypeQualifiers = (argument_string "kernel_arg_type_qual");
defvar AccessQualifier = (argument_string "kernel_arg_access_qual");
defvar UnusedLists = (any (argument_number "kernel_arg_addr_space"));

defvar KindOfArgument = (first
  (when (has_word TypeQualifiers, "pipe"), Pipe),
  (lookup BaseTypeName, "sampler_t", Sampler, "queue_t", Queue),
  (when (one_of BaseTypeName,
          "image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t", "image2d_depth_t",
          "image2d_array_depth_t", "image2d_msaa_t", "image2d_array_msaa_t", "image2d_msaa_depth_t",
          "image2d_array_msaa_depth_t", "image3d_t"),
        Image),
  (when (one_of (space), Local), DynamicSharedPointer),
  (when (is_pointer), GlobalBuffer),
  ByValue);

// The OpenCL name of the type in `!vec_type_hint`.
defvar Hint = (metadata_type "vec_type_hint");
defvar HintScalar = (item Hint, 0);
defvar HintSign = (first (when (item Hint, 2), ""), "u");
defvar HintLanes = (first (lookup (item Hint, 1), 0, ""), (item Hint, 1));
defvar HintName = (first
  (join HintSign, (lookup HintScalar, "i8", "char", "i16", "short", "i32", "int", "i64", "long"), HintLanes),
  (when (one_of HintScalar, "half", "float", "double"), (join HintScalar, HintLanes)));
