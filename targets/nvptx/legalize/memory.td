// Loads, stores and copies that have no instruction.

def : Expand<(load i8, ReadablePtr:$p), (whole (load_byte $p))>;
def : Expand<(store i8:$x, WritablePtr:$p), (store_byte (held $x), $p)>;
// A flag goes through a 16-bit register, as in llc's PTX.
def : Expand<(store i1:$x, WritablePtr:$p), (store_byte (zext i16, $x), $p), [not_atomic]>;
def : Chunk<[load], ReadablePtr, [not_atomic]>;
def : Chunk<[store], WritablePtr, [not_atomic]>;

// ptxas takes no `.volatile` with `.local`, and would keep the value in a register.
let Priority = 75, When = [volatile, not_atomic] in {
  def : Expand<(load LocalPtr:$p), (load (addrspacecast PointerIn<GenericPtr>, $p))>;
  def : Expand<(store $x, LocalPtr:$p), (store $x, (addrspacecast PointerIn<GenericPtr>, $p))>;
}

let Priority = 1 in {
  def : Unsupported<[load, store], "tensor memory has only its own instructions", AnyType, TensorPtr>;
  def : Unsupported<[store], "constant memory is read-only", AnyType, ConstPtr>;
}

let Priority = 90 in
  def : Unsupported<!listconcat([load, store, load_byte, store_byte, compare_and_swap], AtomicUpdates),
                    "there are no clusters", AnyType, ClusterPtr, [Lacking<Hopper>]>;

//===--- Copies and fills ---===//

// Runs `step` for each multiple `$i` of `size` from `from` to below `to`.
class Steps<dag from, dag to, dag size, dag step> {
  dag Value = (seq from:$from, to:$to,
                   (when (ult $from, $to),
                         (seq (repeat (seq $from):$i, (seq step, (add $i, size):$next, (results $next, (ult $next, $to)))),
                              nothing),
                         nothing));
}
class Loop<dag from, dag to, int size, dag step> : Steps<from, to, (i64 size), step>;

defvar target_at = (ptradd $target, (zext $i));
defvar source_at = (ptradd $source, (zext $i));
defvar copy_byte = (With<[align1]> (store (load i8, source_at), target_at));

// `step` moves `size` bytes, and `byte_step` each of those left over.
class Blocks<int size, dag step, dag byte_step> {
  defvar whole_blocks = (and $length, !sub(0, size));
  dag Value = (seq Loop<(i64 0), whole_blocks, size, step>.Value,
                   !if(!eq(size, 1), (seq nothing), Loop<whole_blocks, (seq $length), 1, byte_step>.Value));
}

multiclass BlockMoves<Int unit, list<Choice> alignments> {
  defvar size = !div(unit.Width, 8);
  defvar aligned = With<[!head(alignments)]>;
  let When = [Among<alignments>] in {
    def : Expand<(clear_together $target, $length),
                 Steps<(mul (zext i64, (thread_in_block)), size), (seq $length), (mul (zext i64, (block_size)), size),
                       (aligned (store (unit 0), target_at))>.Value>;
    def : Expand<(memcpy $target, $source, $length),
                 Blocks<size, (aligned (store (load unit, source_at), target_at)), copy_byte>.Value>;
    def : Expand<(memset $target, $byte, $length),
                 (seq (mul (zext i64, $byte), 0x0101010101010101):$word,
                      Blocks<size, (aligned (store !if(!gt(size, 8), (join $word, $word), (trunc unit, $word)), target_at)),
                             (With<[align1]> (store $byte, target_at))>.Value)>;
  }
}
defm : BlockMoves<i8, [align1, align2]>;
defm : BlockMoves<i32, [align4]>;
defm : BlockMoves<i64, [align8]>;
defm : BlockMoves<i128, [align16, align32]>;

def : Expand<(fill_pattern $target, $x, $stride, $length), Steps<(i64 0), (seq $length), (seq $stride), (store $x, target_at)>.Value>;

class Flat<dag pointer> { dag Value = (bitcast IntsLike<PointerIn<GenericPtr>>, (addrspacecast PointerIn<GenericPtr>, pointer)); }
def : Expand<(memmove $target, $source, $length),
             (when (ule Flat<(seq $target)>.Value, Flat<(seq $source)>.Value),
                   (memcpy $target, $source, $length),
                   (seq (sub $length, 1):$last,
                        Loop<(i64 0), (seq $length), 1, (seq (sub $last, $i):$i, copy_byte)>.Value))>;

// Nothing else overlaps parameters, which may have no generic address to compare.
let Priority = 41 in
  def : Expand<(memmove Except<AnyPointer, [ParamPtr]>:$target, ParamPtr:$source, $length), (memcpy $target, $source, $length)>;

//===--- Masked accesses ---===//

def : Expand<(gather AnyLane, $p, $on, $otherwise), (when $on, (load T, $p), $otherwise)>;
def : Expand<(scatter AnyLane:$x, $p, $on), (when $on, (store $x, $p), nothing)>;

def ByteLanes : Vectors<AnyOf<[IntsMultipleOf<8>, AnyFloat, AnyPointer]>>;
def OddByteLanes : Vectors<Except<IntsMultipleOf<8>, [PowerOfTwoInts]>>;

// The lanes' addresses, from the number of lanes before each.
class Addresses<dag places> {
  dag Value = (ptradd (Like<T, U> (splat $p)), (mul (IntsLike<Like<T, U>> places), Bytes<T>));
}
defvar in_place = Addresses<(seq lane_numbers)>.Value;
defvar packed = Addresses<(lanes_before (zext IntsLike<Like<T, U>>, $on))>.Value;

// A lane of 2^n bytes is as aligned as its vector, up to its own size.
multiclass Masked<TypeSet t, With alignment> {
  def : Expand<(masked_load t, $p, $on, $otherwise), (alignment (gather in_place, $on, $otherwise))>;
  def : Expand<(masked_store t:$x, $p, $on), (alignment (scatter $x, in_place, $on))>;
  def : Expand<(expand_load t, $p, $on, $otherwise), (alignment (gather packed, $on, $otherwise))>;
  def : Expand<(compress_store t:$x, $p, $on), (alignment (scatter $x, packed, $on))>;
}
defm : Masked<Except<ByteLanes, [OddByteLanes]>, With<[]>>;
defm : Masked<OddByteLanes, With<[align1]>>;
def : Unsupported<[masked_load, masked_store, expand_load, compress_store],
                  "memory is accessed in whole bytes, so lanes that share one cannot be masked">;

//===--- The stack ---===//

defvar local = PointerIn<LocalPtr>;
def : Expand<(stack_save GenericPtr), (addrspacecast (stack_save local))>;
def : Expand<(stack_restore GenericPtr:$p), (stack_restore (addrspacecast local, $p))>;
def : Expand<(stack_allocate GenericPtr, $size, $alignment), (addrspacecast (stack_allocate local, (trunc $size), $alignment))>;
def : Unsupported<[stack_save, stack_restore, stack_allocate], "the stack cannot grow at run time", LocalPtr>;
def : Unsupported<[stack_save, stack_restore, stack_allocate], "the stack is not in this address space",
                  Except<AnyPointer, [LocalPtr]>>;
