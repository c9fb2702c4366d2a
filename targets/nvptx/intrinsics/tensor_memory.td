// Tensor memory: its allocation, the movement of data, and their ordering.

foreach access = ["ld", "st"] in
  def : Command<"tcgen05.wait." # access, "tcgen05.wait::" # access # ".sync.aligned", [TensorMemory]>;
