// Code object versions, processors and their features.

class CodeObject<int number, int abiVersion>
    : Row<"CodeObject", ["Number", "AbiVersion"]>, Distinct<["Number", "AbiVersion"]> {
  int Number = number;
  int AbiVersion = abiVersion;
}
def : CodeObject<4, 2>;
def : CodeObject<5, 3>;
def : CodeObject<6, 4>;

// A feature that the target ID names, in this order, and its bits in the ELF flags.
class Mode<int shift> : Row<"Mode", ["Name", "Any", "Off", "On"]>, Distinct<["Any"]> {
  int Any = !shl(1, shift);
  int Off = !shl(2, shift);
  int On = !shl(3, shift);
}
def sramecc : Mode<10>;
def xnack : Mode<8>;

// `features` are on unless `-mattr` or the kernel's `target-features` turn them off.
class Family<list<string> features> { list<string> Features = features; }
def Gfx6 : Family<[]>;
def Gfx9 : Family<["aperture-regs"]>;
def Cdna : Family<["aperture-regs", "mai-insts"]>;
def Rdna : Family<["aperture-regs", "wavefrontsize32", "workgroup-processors"]>;
def Gfx125 : Family<["aperture-regs", "wavefrontsize32"]>;

class Processor<int elfFlags, Family family, list<Mode> modes = [], list<string> aliases = []>
    : Row<"Processor", ["Names", "ElfFlags", "Features", "Modes", "Since"]>, Distinct<["Names", "ElfFlags"]> {
  list<string> Names = !listconcat([!subst("_", "-", NAME)], aliases);
  int ElfFlags = elfFlags;
  list<string> Features = family.Features;
  list<string> Modes = !foreach(mode, modes, !cast<string>(mode));
  // The first code object version that has it.
  int Since = 0;
}

// Its code runs on a whole family. The top byte of the flags is its revision.
class GenericProcessor<int elfFlags, Family family, list<Mode> modes = []>
    : Processor<!or(elfFlags, !shl(1, 24)), family, modes> {
  let Since = 6;
}

def gfx600 : Processor<0x20, Gfx6, [], ["tahiti"]>;
def gfx601 : Processor<0x21, Gfx6, [], ["pitcairn", "verde"]>;
def gfx602 : Processor<0x3a, Gfx6, [], ["hainan", "oland"]>;
def gfx700 : Processor<0x22, Gfx6, [], ["kaveri"]>;
def gfx701 : Processor<0x23, Gfx6, [], ["hawaii"]>;
def gfx702 : Processor<0x24, Gfx6>;
def gfx703 : Processor<0x25, Gfx6, [], ["kabini", "mullins"]>;
def gfx704 : Processor<0x26, Gfx6, [], ["bonaire"]>;
def gfx705 : Processor<0x3b, Gfx6>;
def gfx801 : Processor<0x28, Gfx6, [xnack], ["carrizo"]>;
def gfx802 : Processor<0x29, Gfx6, [], ["iceland", "tonga"]>;
def gfx803 : Processor<0x2a, Gfx6, [], ["fiji", "polaris10", "polaris11"]>;
def gfx805 : Processor<0x3c, Gfx6, [], ["tongapro"]>;
def gfx810 : Processor<0x2b, Gfx6, [xnack], ["stoney"]>;

def gfx900 : Processor<0x2c, Gfx9, [xnack]>;
def gfx902 : Processor<0x2d, Gfx9, [xnack]>;
def gfx904 : Processor<0x2e, Gfx9, [xnack]>;
def gfx906 : Processor<0x2f, Gfx9, [sramecc, xnack]>;
def gfx909 : Processor<0x31, Gfx9, [xnack]>;
def gfx90c : Processor<0x32, Gfx9, [xnack]>;
def gfx9_generic : GenericProcessor<0x51, Gfx9, [xnack]>;

def gfx908 : Processor<0x30, Cdna, [sramecc, xnack]>;
def gfx90a : Processor<0x3f, Cdna, [sramecc, xnack]>;
def gfx942 : Processor<0x4c, Cdna, [sramecc, xnack]>;
def gfx950 : Processor<0x4f, Cdna, [sramecc, xnack]>;
def gfx9_4_generic : GenericProcessor<0x5f, Cdna, [sramecc, xnack]>;

def gfx1010 : Processor<0x33, Rdna, [xnack]>;
def gfx1011 : Processor<0x34, Rdna, [xnack]>;
def gfx1012 : Processor<0x35, Rdna, [xnack]>;
def gfx1013 : Processor<0x42, Rdna, [xnack]>;
def gfx10_1_generic : GenericProcessor<0x52, Rdna, [xnack]>;
def gfx1030 : Processor<0x36, Rdna>;
def gfx1031 : Processor<0x37, Rdna>;
def gfx1032 : Processor<0x38, Rdna>;
def gfx1033 : Processor<0x39, Rdna>;
def gfx1034 : Processor<0x3e, Rdna>;
def gfx1035 : Processor<0x3d, Rdna>;
def gfx1036 : Processor<0x45, Rdna>;
def gfx10_3_generic : GenericProcessor<0x53, Rdna>;
def gfx1100 : Processor<0x41, Rdna>;
def gfx1101 : Processor<0x46, Rdna>;
def gfx1102 : Processor<0x47, Rdna>;
def gfx1103 : Processor<0x44, Rdna>;
def gfx1150 : Processor<0x43, Rdna>;
def gfx1151 : Processor<0x4a, Rdna>;
def gfx1152 : Processor<0x55, Rdna>;
def gfx1153 : Processor<0x58, Rdna>;
def gfx11_generic : GenericProcessor<0x54, Rdna>;
def gfx1200 : Processor<0x48, Rdna>;
def gfx1201 : Processor<0x4e, Rdna>;
def gfx12_generic : GenericProcessor<0x59, Rdna>;

def gfx1250 : Processor<0x49, Gfx125, [sramecc, xnack]>;
def gfx1251 : Processor<0x5a, Gfx125, [sramecc, xnack]>;
