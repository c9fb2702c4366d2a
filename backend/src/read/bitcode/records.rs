//! The fields of debug records, and of the calls that older IR has in their place.

use std::array;

use smallvec::SmallVec;

use super::body::{BodyReader, Operand};
use super::codes::{instruction as code, metadata};
use super::record::{Fields, Record};
use crate::ir::{NodeRef, Value};
use crate::read::builder::{Assignment, Place, RecordKind, VariableRecord};
use crate::support::diagnostic::Result;

impl BodyReader<'_, '_> {
    /// Bitcode has a record after the instruction that it stands before, which is at `place`.
    pub(super) fn debug_record(&mut self, code: u64, fields: &mut Fields, place: Place) -> Result<()> {
        let kind = match code {
            code::DEBUG_DECLARE => RecordKind::Declare,
            code::DEBUG_ASSIGN => RecordKind::Assign,
            code::DEBUG_LABEL => RecordKind::Label,
            _ => RecordKind::Value,
        };
        self.builder.stand_at(fields.position);
        let [location, subject, expression, operands, id, address_expression, address] =
            array::from_fn(|n| fields.ahead(n));
        let mut record = self.variable_record(kind, [subject, expression, id, address, address_expression], fields)?;
        record.location = Some(self.node(location, fields)?);
        if code == code::DEBUG_SIMPLE_VALUE {
            fields.take(3)?;
            record.operands.push(self.next_value(fields)?);
        } else if kind != RecordKind::Label {
            record.operands = self.record_operands(operands, fields)?;
        }
        self.builder.record(record, place);
        Ok(())
    }

    /// The arguments of one of the `llvm.dbg` intrinsics.
    pub(super) fn debug_intrinsic(&mut self, kind: RecordKind, fields: &mut Fields) -> Result<()> {
        if !self.builder.module.describes_variables {
            return Ok(());
        }
        // A label has no operand. Before LLVM 6, a value had an offset after it, which was always zero.
        let skipped = if kind == RecordKind::Label { 0 } else { 1 + usize::from(fields.rest.len() == 4) };
        let id = |place: usize| self.counted_back(fields.ahead(place)).into();
        let (operands, rest) = (id(0), array::from_fn(|place| id(skipped + place)));
        let mut record = self.variable_record(kind, rest, fields)?;
        if kind != RecordKind::Label {
            record.operands = self.record_operands(operands, fields)?;
        }
        self.builder.record(record, self.builder.next_place());
        Ok(())
    }

    /// From the numbers of the nodes that follow the operands in text, of which it may have only the first few.
    fn variable_record(&mut self, kind: RecordKind, ids: [u64; 5], user: &Fields) -> Result<VariableRecord> {
        let ([subject, expression, id, address, address_expression], mut assignment) = (ids, None);
        if kind == RecordKind::Assign {
            let (id, expression) = (self.node(id, user)?, self.node(address_expression, user)?);
            assignment = Some(Assignment { id, address: self.record_operands(address, user)?, expression });
        }
        let expression = (kind != RecordKind::Label).then(|| self.node(expression, user)).transpose()?;
        let subject = self.node(subject, user)?;
        Ok(VariableRecord { kind, operands: SmallVec::new(), subject, expression, location: None, assignment })
    }

    fn node(&self, id: u64, user: &Fields) -> Result<NodeRef> {
        self.index.node_in(self.body, id, user.position)
    }

    /// Of a node that is a value, a list of them, or empty.
    fn record_operands(&mut self, id: u64, user: &Fields) -> Result<SmallVec<[Value; 2]>> {
        let (mut record, mut operands) = (Record::default(), SmallVec::new());
        self.index.record_in(self.body, self.node(id, user)?, &mut record)?;
        let ids: SmallVec<[u64; 2]> = match record.code {
            metadata::VALUE => return self.wrapped_value(&record).map(|value| [value].into_iter().collect()),
            metadata::ARGUMENT_LIST => record.fields[..].into(),
            _ => SmallVec::new(),
        };
        self.budget.spend(ids.len() * size_of::<Record>(), user.position)?;
        for id in ids {
            self.index.record_in(self.body, self.node(id, user)?, &mut record)?;
            operands.push(self.wrapped_value(&record)?);
        }
        Ok(operands)
    }

    fn wrapped_value(&mut self, record: &Record) -> Result<Value> {
        let mut fields = record.read();
        if record.code != metadata::VALUE {
            return fields.corrupt("a list of a record's operands holds a node");
        }
        let ty = self.index.types.next(&mut fields)?;
        self.value(Operand { id: fields.next()? as u32, ty })
    }
}
