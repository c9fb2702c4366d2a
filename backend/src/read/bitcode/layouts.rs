//! The fields of each kind of debug node, by the names that text gives them.

use super::codes::metadata as code;

#[derive(Clone, Copy)]
pub enum Field {
    Skipped,
    Number(&'static str),
    Signed(&'static str),
    /// The number plus one, or zero for nothing.
    OptionalNumber(&'static str),
    /// A node's number.
    Reference(&'static str),
    /// The number of a node, a string or a constant plus one, or zero for nothing.
    Any(&'static str),
    /// The same for a node, which need not be looked at yet.
    Node(&'static str),
    /// One bit of the record's first field. It takes no field of its own.
    Bit(&'static str, u32),
    /// A number, or if that bit is set, as `Any`.
    Size(&'static str, u32),
}

use Field::*;

pub type Layout = (&'static str, &'static [Field]);

pub const INSTRUCTION_LOCATION: Layout =
    ("DILocation", &[Number("line"), Number("column"), Node("scope"), Node("inlinedAt")]);

/// A record's first field has flags and its version. Older writers leave out the last fields. Unknown kinds have none.
#[rustfmt::skip]
pub fn layout_of(code: u64, fields: &[u64]) -> Layout {
    let (version, count) = (fields.first().map_or(0, |first| first >> 1), fields.len());
    match code {
        code::LOCATION => ("DILocation", &[Skipped, Number("line"), Number("column"), Reference("scope"), Node("inlinedAt")]),
        code::FILE => ("DIFile", &[Skipped, Any("filename"), Any("directory")]),
        code::LEXICAL_BLOCK => ("DILexicalBlock", &[Skipped, Node("scope"), Node("file")]),
        code::LEXICAL_BLOCK_FILE => ("DILexicalBlockFile", &[Skipped, Node("scope"), Node("file")]),
        code::SUBPROGRAM if version & 2 != 0 => ("DISubprogram", &[
            Skipped, Node("scope"), Any("name"), Any("linkageName"), Node("file"), Number("line"), Node("type"),
            Number("scopeLine"), Node("containingType"), Number("spFlags"), Number("virtualIndex"), Number("flags"),
            Node("unit"), Node("templateParams"), Node("declaration"), Node("retainedNodes"),
        ]),
        code::SUBPROGRAM if version & 1 != 0 => ("DISubprogram", &[
            Skipped, Node("scope"), Any("name"), Any("linkageName"), Node("file"), Number("line"), Node("type"),
            Number("isLocal"), Number("isDefinition"), Number("scopeLine"), Node("containingType"), Number("virtuality"),
            Number("virtualIndex"), Number("flags"), Skipped, Node("unit"), Node("templateParams"), Node("declaration"),
            Node("retainedNodes"),
        ]),
        // It names no unit, so only its lines are kept.
        code::SUBPROGRAM => ("DISubprogram", &[Skipped, Skipped, Any("name"), Any("linkageName"), Node("file")]),
        code::UNIT => ("DICompileUnit", &[
            Skipped, Number("language"), Node("file"), Any("producer"), Skipped, Skipped, Skipped, Skipped,
            Number("emissionKind"), Node("enums"), Node("retainedTypes"), Skipped, Node("globals"), Node("imports"),
        ]),
        code::BASIC_TYPE => ("DIBasicType", &[Skipped, Number("tag"), Any("name"), Size("size", 1), Skipped, Number("encoding")]),
        code::DERIVED_TYPE => ("DIDerivedType", &[
            Skipped, Number("tag"), Any("name"), Node("file"), Number("line"), Node("scope"), Node("baseType"),
            Size("size", 1), Number("align"), Size("offset", 1), Number("flags"), Any("extraData"),
            OptionalNumber("dwarfAddressSpace"),
        ]),
        code::COMPOSITE_TYPE => ("DICompositeType", &[
            Skipped, Number("tag"), Any("name"), Node("file"), Number("line"), Node("scope"), Node("baseType"),
            Size("size", 2), Number("align"), Skipped, Number("flags"), Node("elements"), Skipped, Node("vtableHolder"),
            Node("templateParams"), Skipped, Node("discriminator"),
        ]),
        code::SUBROUTINE_TYPE => ("DISubroutineType", &[Skipped, Number("flags"), Node("types"), Number("cc")]),
        code::STRING_TYPE => ("DIStringType", &[Skipped, Skipped, Any("name")]),
        code::SUBRANGE_TYPE => ("DISubrangeType", &[Skipped, Any("name")]),
        code::FIXED_POINT_TYPE => ("DIFixedPointType", &[Skipped, Skipped, Any("name")]),
        code::SUBRANGE if version == 0 => ("DISubrange", &[Skipped, Number("count"), Signed("lowerBound")]),
        code::SUBRANGE if version == 1 => ("DISubrange", &[Skipped, Any("count"), Signed("lowerBound")]),
        code::SUBRANGE => ("DISubrange", &[Skipped, Any("count"), Any("lowerBound"), Any("upperBound")]),
        // The words of its value follow.
        code::ENUMERATOR if version & 2 != 0 => ("DIEnumerator", &[Skipped, Bit("isUnsigned", 1), Skipped, Any("name")]),
        code::ENUMERATOR => ("DIEnumerator", &[Skipped, Bit("isUnsigned", 1), Signed("value"), Any("name")]),
        code::NAMESPACE if count == 3 => ("DINamespace", &[Skipped, Bit("exportSymbols", 1), Node("scope"), Any("name")]),
        code::NAMESPACE => ("DINamespace", &[Skipped, Bit("exportSymbols", 1), Node("scope"), Skipped, Any("name")]),
        code::MODULE if count >= 8 => ("DIModule", &[Skipped, Skipped, Node("scope"), Any("name")]),
        code::MODULE => ("DIModule", &[Skipped, Node("scope"), Any("name")]),
        code::TEMPLATE_TYPE => ("DITemplateTypeParameter", &[Skipped, Any("name"), Node("type"), Number("defaulted")]),
        code::TEMPLATE_VALUE if count == 5 => {
            ("DITemplateValueParameter", &[Skipped, Number("tag"), Any("name"), Node("type"), Any("value")])
        }
        code::TEMPLATE_VALUE => ("DITemplateValueParameter", &[
            Skipped, Number("tag"), Any("name"), Node("type"), Number("defaulted"), Any("value"),
        ]),
        code::GLOBAL_VARIABLE if version >= 2 => ("DIGlobalVariable", &[
            Skipped, Node("scope"), Any("name"), Any("linkageName"), Node("file"), Number("line"), Node("type"),
            Number("isLocal"), Number("isDefinition"), Node("declaration"), Node("templateParams"), Number("align"),
        ]),
        code::GLOBAL_VARIABLE => ("DIGlobalVariable", &[
            Skipped, Node("scope"), Any("name"), Any("linkageName"), Node("file"), Number("line"), Node("type"),
            Number("isLocal"), Number("isDefinition"), Skipped, Node("declaration"), Number("align"),
        ]),
        code::GLOBAL_EXPRESSION => ("DIGlobalVariableExpression", &[Skipped, Node("var"), Node("expr")]),
        code::LOCAL_VARIABLE => ("DILocalVariable", &[
            Skipped, Node("scope"), Any("name"), Node("file"), Number("line"), Node("type"), Number("arg"),
            Number("flags"), Number("align"),
        ]),
        code::LABEL => ("DILabel", &[Skipped, Node("scope"), Any("name"), Node("file"), Number("line")]),
        code::IMPORT => ("DIImportedEntity", &[
            Skipped, Number("tag"), Node("scope"), Node("entity"), Number("line"), Any("name"), Node("file"),
        ]),
        // Its operators follow.
        code::EXPRESSION => ("DIExpression", &[Skipped]),
        _ => ("DINode", &[]),
    }
}

/// Line tables need only so many fields of any node.
pub const FIELDS_OF_LINES: usize = 5;
