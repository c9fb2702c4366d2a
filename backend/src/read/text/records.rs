//! The syntax of debug records, and of the calls that older IR has in their place.

use smallvec::SmallVec;

use super::body::BodyReader;
use crate::ir::{NodeRef, Value};
use crate::read::builder::{Assignment, RecordKind, VariableRecord};
use crate::support::diagnostic::Result;

impl BodyReader<'_, '_> {
    /// The part in parentheses. Where variables are not described, it makes nothing at all, so the code is that of the
    /// module without it.
    pub(super) fn record(&mut self, kind: Option<RecordKind>, is_call: bool) -> Result<()> {
        let Some(kind) = kind.filter(|_| self.builder.module.describes_variables) else {
            return self.parser.skip_brackets(b'(', b')');
        };
        self.parser.expect(b'(')?;
        let operands = if kind == RecordKind::Label { SmallVec::new() } else { self.record_operands()? };
        // Before LLVM 6, an offset came next, which was always zero.
        if is_call && self.parser.eat_word("i64") {
            self.parser.number()?;
            self.parser.expect(b',')?;
        }
        let subject = self.node_argument()?;
        let mut record = VariableRecord { kind, operands, subject, expression: None, location: None, assignment: None };
        if kind != RecordKind::Label {
            record.expression = Some(self.next_node_argument()?);
        }
        if kind == RecordKind::Assign {
            let id = self.next_node_argument()?;
            self.parser.expect(b',')?;
            record.assignment =
                Some(Assignment { id, address: self.record_operands()?, expression: self.node_argument()? });
        }
        if !is_call {
            record.location = Some(self.next_node_argument()?);
        }
        self.builder.record(record, self.builder.next_place());
        self.parser.expect(b')')
    }

    fn next_node_argument(&mut self) -> Result<NodeRef> {
        self.parser.expect(b',')?;
        self.node_argument()
    }

    fn node_argument(&mut self) -> Result<NodeRef> {
        self.parser.eat_word("metadata");
        self.parser.node_reference()
    }

    /// A value, a list of them, or an empty node; and then a comma.
    fn record_operands(&mut self) -> Result<SmallVec<[Value; 2]>> {
        let mut operands = SmallVec::new();
        self.parser.eat_word("metadata");
        if self.parser.peek() != b'!' {
            operands.push(self.typed_value()?);
        } else if self.parser.eat_word("!DIArgList") {
            self.parser.expect(b'(')?;
            while !self.parser.eat(b')') {
                operands.push(if operands.is_empty() { self.typed_value()? } else { self.next_typed_value()? });
            }
        } else {
            self.parser.node_reference()?;
        }
        self.parser.expect(b',').map(|()| operands)
    }
}
