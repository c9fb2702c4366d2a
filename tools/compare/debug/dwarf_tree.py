"""Reads what llvm-dwarfdump prints, and turns it into facts that do not depend on addresses, forms or order."""

import re
from dataclasses import dataclass, field

ENTRY = re.compile(r"0x([0-9a-f]+):( +)DW_TAG_(\w+)")
ATTRIBUTE = re.compile(r" +DW_AT_(\w+)\t\((.*?)\)?")
REFERENCES = {"type", "import", "containing_type", "friend", "discr", "count"}
ORIGINS = ("abstract_origin", "specification")
# These say where code and data lie, or only save a debugger some work.
IGNORED = {
    "low_pc",
    "high_pc",
    "frame_base",
    "location",
    "stmt_list",
    "inline",
    "object_pointer",
    "GNU_pubnames",
    "LLVM_sysroot",
    *ORIGINS,
}
# LLVM has the first only for C, and the second only for labels.
IGNORED |= {"prototyped", "decl_column"}
# These mean the same as leaving them out.
DEFAULTS = {'producer=""', "lower_bound=0"}
VARIABLES = {"variable", "formal_parameter"}
# The order of these among their siblings matters.
ORDERED = {"formal_parameter", "member", "inheritance", "enumerator", "subrange_type", "variant"}


@dataclass(eq=False)
class Entry:
    tag: str
    parent: "Entry | None"
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)


class Tree:
    def __init__(self, dump: str, has_blocks: bool) -> None:
        """Without `has_blocks`, lexical blocks are left out of paths."""
        self.has_blocks = has_blocks
        self.entries: dict[int, Entry] = {}
        self.paths: dict[Entry, str] = {}
        around: list[tuple[int, Entry]] = []
        for line in dump.splitlines():
            if found := ENTRY.fullmatch(line):
                while around and around[-1][0] >= len(found[2]):
                    around.pop()
                entry = self.entries[int(found[1], 16)] = Entry(found[3], around[-1][1] if around else None)
                if entry.parent:
                    entry.parent.children.append(entry)
                around.append((len(found[2]), entry))
            elif found := ATTRIBUTE.fullmatch(line):
                around[-1][1].attributes[found[1]] = found[2]

    def target(self, value: str) -> Entry:
        return self.entries[int(value.split()[0], 16)]

    def origin(self, entry: Entry) -> Entry | None:
        # LLVM's blocks refer to abstract ones, which have no attributes.
        names = [name for name in ORIGINS if name in entry.attributes and entry.tag != "lexical_block"]
        return self.target(entry.attributes[names[0]]) if names else None

    def attributes(self, entry: Entry) -> dict[str, str]:
        origin = self.origin(entry)
        inherited = self.attributes(origin) if origin else {}
        inherited.pop("declaration", None)
        return inherited | entry.attributes

    def path(self, entry: Entry) -> str:
        """Names an entry by its scopes. One that has no name is told by its type or its line."""
        if entry not in self.paths:
            self.paths[entry] = "itself"
            known, origin = self.attributes(entry), self.origin(entry)
            words = [known.get(name, "") for name in ("MIPS_linkage_name", "name", "call_line", "call_column")]
            if entry.tag.endswith("_type") and not any(words):
                parts = [
                    entry,
                    *(child for child in entry.children if child.tag in ("formal_parameter", "subrange_type")),
                ]
                words = [
                    known.get("decl_line", ""),
                    *(self.value("type", part.attributes.get("type", "")) for part in parts),
                ]
            own = f"{entry.tag}({' '.join(filter(None, words))})"
            if entry.parent and entry.tag == "lexical_block" and not self.has_blocks:
                own = self.path(entry.parent)
            elif origin and entry.parent and not entry.parent.parent:
                own = self.path(origin) + ("" if "abstract_origin" in entry.attributes else " defined")
            elif entry.parent and entry.parent.parent:
                own = f"{self.path(entry.parent)}/{own}"
            self.paths[entry] = own
        return self.paths[entry]

    def value(self, name: str, text: str) -> str:
        if name in REFERENCES and re.match(r'0x[0-9a-f]{8,}( "|$)', text):
            return self.path(self.target(text))
        if re.fullmatch(r"0x[0-9a-f]+|-?\d+", text):
            return str(int(text, 0) % 2**64)
        if found := re.fullmatch(r"<0x\w+> ([0-9a-f ]+)", text):
            return str(int.from_bytes(bytes.fromhex(found[1]), "little") % 2**128)
        return text

    def facts(self) -> dict[str, Entry]:
        """A line for each entry: its path, its place among its like if that matters, and its attributes."""
        facts, places = {}, dict[tuple[Entry | None, str], int]()
        for entry in self.entries.values():
            known = {
                name: self.value(name, text) for name, text in self.attributes(entry).items() if name not in IGNORED
            }
            if entry.tag == "subprogram":
                known.pop("calling_convention", None)  # LLVM has numbers of its own for kernels.
            if entry.tag in VARIABLES:
                is_static = entry.attributes.get("location", "").startswith("DW_OP_addr") and entry.tag == "variable"
                # Where any other is, and so its class, is checked by running it.
                address_class = known.pop("address_class", None)
                if is_static:
                    # LLVM calls a variable generic if the IR does, though it gives the global address.
                    known["address_class"] = "5" if address_class == "12" else str(address_class)
                elif self.is_in_code(entry):
                    known.pop("const_value", None)
            words = sorted({f"{name}={text}" for name, text in known.items()} - DEFAULTS)
            # Parameters that an optimizer has dropped leave gaps, and static members have no order.
            if entry.tag in ORDERED and "external" not in known and not self.origin(entry):
                place = places[entry.parent, entry.tag] = places.get((entry.parent, entry.tag), 0) + 1
                words.append(f"place={place}")
            facts[" ".join([self.path(entry), *words])] = entry
        return facts

    def is_in_code(self, entry: Entry) -> bool:
        return bool(entry.parent and entry.parent.tag in ("subprogram", "lexical_block", "inlined_subroutine"))
