// HSA metadata, for code object versions 4 to 6.

def HsaModule : Group<ModuleScope>;
def HsaKernel : Group<KernelScope>;
def HsaArgument : Group<ArgumentScope>;

let In = HsaModule in {
  def : Key<"amdhsa.version", Array<U32, 2>, (tuple 1, (lookup (version), 4, 1, 5, 2, 6, 2))>;
  def : Key<"amdhsa.target", Text, (target_id)>;
  def : Key<"amdhsa.printf", Repeated<Text>, PrintfFormats>;
  def : Key<"amdhsa.kernels", Repeated<HsaKernel>>;
}

defvar HiddenStart = 8;
defvar HiddenBytes = (first
  (when (attribute "amdgpu-no-implicitarg-ptr"), 0),
  (item (attribute_numbers "amdgpu-implicitarg-num-bytes", 1), 0),
  (lookup (version), 4, 56),
  256);
defvar HasHidden = (at_most 1, HiddenBytes);
defvar ArgumentBytes = (first (when HasHidden, (add (align_to (explicit_size), HiddenStart), HiddenBytes)),
                              (explicit_size));

// A range of sizes that no processor can meet counts as none.
defvar LargestGroup = 1024;
defvar FlatSizes = (attribute_numbers "amdgpu-flat-work-group-size", 2);
defvar FlatSizesFit = (all (at_most 1, (item FlatSizes, 0)), (at_most (item FlatSizes, 0), (item FlatSizes, 1)),
                           (at_most (item FlatSizes, 1), LargestGroup));

// All zero means no clusters, and all 1024 means clusters of a size that the launch chooses.
defvar ClusterSize = (attribute_numbers "amdgpu-cluster-dims", 3);
defvar HasFixedClusters = (not (one_of ClusterSize, (tuple 0, 0, 0), (tuple 1024, 1024, 1024)));

defvar OtherHintName = (join (first (when (starts_with HintScalar, "i"), (join HintSign, HintScalar)), "unknown"),
                             HintLanes);

// Only the machine code tells, so the user does.
class FromCode<string name, ValueType type = U32> : Key<name, type> { let Given = true; }

let In = HsaKernel in {
  def HsaKernelName : Key<".name", Text, (kernel_name)>;
  def : Key<".symbol", Text, (join (kernel_name), ".kd")>;
  def : Key<".kind", Text, (first (when (attribute "device-init"), "init"), (when (attribute "device-fini"), "fini"))>;
  def : Key<".language", Text, (when OpenClVersion, "OpenCL C")>;
  def : Key<".language_version", Array<U32, 2>, OpenClVersion>;
  def : Key<".device_enqueue_symbol", Text, (metadata_symbol "associated", ".amdgpu.kernel.runtime.handle")>;

  def : Key<".kernarg_segment_size", U32, (align_to ArgumentBytes, 4)>;
  def : Key<".kernarg_segment_align", U32, (max (explicit_alignment), (first (when HasHidden, HiddenStart), 4))>;
  // Code that is written by hand may use other group memory than the IR does.
  let Given = true in def : Key<".group_segment_fixed_size", U32, (group_segment_size)>;
  let Required = true in {
    def : FromCode<".private_segment_fixed_size">;
    def : FromCode<".sgpr_count">;
    def : FromCode<".vgpr_count">;
  }
  def : FromCode<".agpr_count">;
  def : FromCode<".sgpr_spill_count">;
  def : FromCode<".vgpr_spill_count">;
  let Since = 5 in def : FromCode<".uses_dynamic_stack", Boolean>;

  def : Key<".wavefront_size", U32,
            (first (when (feature "wavefrontsize64"), 64), (when (feature "wavefrontsize32"), 32),
                   (when (feature "workgroup-processors"), 32), 64)>;
  def : Key<".max_flat_workgroup_size", U32, (first (when FlatSizesFit, (item FlatSizes, 1)), LargestGroup)>;
  def : Key<".reqd_workgroup_size", Array<U32, 3>, RequiredGroupSize>;
  def : Key<".workgroup_size_hint", Array<U32, 3>, GroupSizeHint>;
  def : Key<".vec_type_hint", Text, (first HintName, OtherHintName)>;
  foreach index = 0...2 in {
    defvar most = (item (attribute_numbers "amdgpu-max-num-workgroups", 3), index);
    def : Key<".max_num_workgroups_" # !tolower(Axes[index]), U32, (when (not (one_of most, 0, 0xffffffff)), most)>;
  }
  let Since = 5 in {
    def : Key<".uniform_work_group_size", U32, (lookup (attribute "uniform-work-group-size"), "true", 1)>;
    def : Key<".workgroup_processor_mode", U32,
              (when (feature "workgroup-processors"), (first (when (feature "cumode"), 0), 1))>;
  }
  let Since = 6 in def : Key<".cluster_dims", Array<U32, 3>, (when HasFixedClusters, ClusterSize)>;

  def : Key<".args", Repeated<HsaArgument>>;
}

let In = HsaArgument in {
  def HsaName : Key<".name", Text, (first DeclaredName, (argument_name))>;
  def HsaTypeName : Key<".type_name", Text, TypeName>;
  let OnHidden = true in {
    def HsaOffset : Key<".offset", U32, (offset)>;
    def HsaSize : Key<".size", U32, (size)>;
  }
  def HsaKind : Key<".value_kind", ArgumentKind, KindOfArgument>;
  def HsaSpace : Key<".address_space", AddressSpace,
                     (when (one_of KindOfArgument, GlobalBuffer, DynamicSharedPointer), (space))>;
  def : Key<".pointee_align", U32, (when (one_of (space), Local), (first (pointee_alignment), 1))>;
  def : Key<".access", Access, (when (one_of AccessQualifier, ReadOnly, WriteOnly, ReadWrite), AccessQualifier)>;
  def : Key<".actual_access", Access,
            (when (is_no_alias), (first (when (is_read_only), ReadOnly), (when (is_write_only), WriteOnly)))>;
  foreach word = ["const", "restrict", "volatile", "pipe"] in
    def : Key<".is_" # word, Flag, (has_word TypeQualifiers, word)>;
}

def Hsa : MessagePack<HsaModule> {
  let Selects = (all (is_kernel), (is_reachable));
  let Checks = UnusedLists;
  // llc takes such lists, so IR that has them is in use.
  let ToleratesShortLists = true;
  let HiddenCondition = HasHidden;
  let HiddenAlignment = HiddenStart;
  let MostHiddenBytes = 256;
  let Begin = ".amdgpu_metadata";
  let End = ".end_amdgpu_metadata";
  let Section = ".note";
  let SectionAlignment = 4;
  let NoteOwner = "AMDGPU";
  let NoteType = 32;
  let NameKey = HsaKernelName;
  let OffsetKey = HsaOffset;
  let SizeKey = HsaSize;
  let Columns = [Column<"kind", HsaKind>, Column<"space", HsaSpace>, Column<"type", HsaTypeName>,
                 Column<"name", HsaName>];
}

// A module with constructors or destructors has one more kernel, which the runtime launches to run them.
class ImpliedKernel<string table, string kind> : Row<"ImpliedKernel", ["List", "Name", "Definition"]> {
  string List = table;
  string Name = "amdgcn.device." # kind;
  string Definition = "define amdgpu_kernel void @" # Name # "() \"device-" # kind #
                      "\" \"amdgpu-flat-work-group-size\"=\"1,1\" { ret void }";
}
def : ImpliedKernel<"llvm.global_ctors", "init">;
def : ImpliedKernel<"llvm.global_dtors", "fini">;
