// The kinds of arguments. Those with no number came after the runtime metadata stream.

def ArgumentKind : Enumeration<1>;
class Kind<string name, int number = -1> : Enumerator<ArgumentKind, name, !if(!lt(number, 0), ?, number)>;

def ByValue : Kind<"by_value", 0>;
def GlobalBuffer : Kind<"global_buffer", 1>;
def DynamicSharedPointer : Kind<"dynamic_shared_pointer", 2>;
def Sampler : Kind<"sampler", 3>;
def Image : Kind<"image", 4>;
def Pipe : Kind<"pipe", 5>;
def Queue : Kind<"queue", 6>;
def HiddenGlobalOffsetX : Kind<"hidden_global_offset_x", 7>;
def HiddenGlobalOffsetY : Kind<"hidden_global_offset_y", 8>;
def HiddenGlobalOffsetZ : Kind<"hidden_global_offset_z", 9>;
def HiddenNone : Kind<"hidden_none", 10>;
def HiddenPrintfBuffer : Kind<"hidden_printf_buffer", 11>;
def HiddenDefaultQueue : Kind<"hidden_default_queue", 12>;
def HiddenCompletionAction : Kind<"hidden_completion_action", 13>;
def HiddenHostcallBuffer : Kind<"hidden_hostcall_buffer">;
def HiddenMultigridSync : Kind<"hidden_multigrid_sync_arg">;
def HiddenGridDimensions : Kind<"hidden_grid_dims">;
def HiddenHeap : Kind<"hidden_heap_v1">;
def HiddenDynamicGroupSize : Kind<"hidden_dynamic_lds_size">;
def HiddenPrivateBase : Kind<"hidden_private_base">;
def HiddenSharedBase : Kind<"hidden_shared_base">;
def HiddenQueuePointer : Kind<"hidden_queue_ptr">;

defvar Axes = ["X", "Y", "Z"];
foreach axis = Axes in {
  def HiddenBlockCount#axis : Kind<"hidden_block_count_" # !tolower(axis)>;
  def HiddenGroupSize#axis : Kind<"hidden_group_size_" # !tolower(axis)>;
  def HiddenRemainder#axis : Kind<"hidden_remainder_" # !tolower(axis)>;
}

def Access : Enumeration<1>;
def None : Enumerator<Access, "none", 0>;
def ReadOnly : Enumerator<Access, "read_only", 1>;
def WriteOnly : Enumerator<Access, "write_only", 2>;
def ReadWrite : Enumerator<Access, "read_write", 3>;
