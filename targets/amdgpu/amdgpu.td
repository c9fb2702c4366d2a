// AMDGPU: kernel metadata, and no instructions.

include "schema/metadata.td"

include "amdgpu/processors.td"
include "amdgpu/spaces.td"
include "amdgpu/arguments.td"
include "amdgpu/opencl.td"
include "amdgpu/runtime.td"
include "amdgpu/hsa.td"
include "amdgpu/hsa_hidden.td"

def : Row<"Conventions", ["Architecture", "Vendor", "System", "DefaultProcessor", "DefaultVersion", "VersionFlag",
                          "VersionFlagScale", "VersionDirective", "ElfMachine", "ElfOsAbi", "GroupSpace",
                          "GroupSizeAttribute", "GroupAlignmentLimit"]> {
  string Architecture = "amdgcn";
  string Vendor = "amd";
  string System = "amdhsa";
  string DefaultProcessor = "gfx700";

  int DefaultVersion = 6;
  string VersionFlag = "amdhsa_code_object_version";
  int VersionFlagScale = 100;
  string VersionDirective = ".amdhsa_code_object_version";

  int ElfMachine = 224;
  int ElfOsAbi = 64;

  int GroupSpace = 3;
  // IR whose group memory has been laid out already says its size here.
  string GroupSizeAttribute = "amdgpu-lds-size";
  // A variable there is aligned to its size, rounded up to a power of two, or to this.
  int GroupAlignmentLimit = 16;
}
