//! Calls and returns.

use super::Grid;
use super::thread::{Frame, State, Thread};
use crate::code::{Body, Call, Definition, Layout, Place};
use crate::error::{Result, trap};
use crate::memory::{function_index, read_number};

const DEEPEST_CALL: usize = 4096;

impl<'d> Thread<'d> {
    pub fn call(&mut self, grid: &mut Grid<'d>, call: &'d Call) -> Result<()> {
        let address = self.get(call.callee);
        let (index, callee) = match function_index(address).map(|index| (index, grid.module.functions.get(index))) {
            Some((index, Some(function))) if !function.is_kernel => (index, function),
            _ => trap!("a call to {address:#x}, which is not a device function"),
        };
        let arguments = self.read_places(&call.arguments)?;
        let body = match &callee.definition {
            Definition::Body(body) => body.as_ref().map_err(Clone::clone)?,
            Definition::Machine(_) => trap!("a call to `{}`, which is machine code", callee.name),
            Definition::External => {
                let numbers: Vec<u64> = arguments.iter().map(|bytes| read_number(bytes)).collect();
                let result = grid.serve(&mut self.local, &callee.name, &numbers)?.to_le_bytes();
                return call.results.iter().try_for_each(|place| self.write_place(place, &result));
            }
        };
        if !fits(call, body) {
            trap!("the call does not match the parameters of `{}`", callee.name);
        }
        if self.callers.len() == DEEPEST_CALL {
            trap!("calls are nested more than {DEEPEST_CALL} deep");
        }
        grid.statistics.callee_executions[index].resize(body.steps.len(), 0);
        let frame = Frame {
            body,
            callee: Some(index),
            slots: body.initial_slots.clone(),
            next_step: 0,
            stack_mark: self.local.allocation_count(),
            place: (0, 0),
        };
        self.callers.push((std::mem::replace(&mut self.frame, frame), call));
        for (place, bytes) in body.parameters.iter().zip(arguments.into_iter().chain([Vec::new()])) {
            if !place.is_register {
                let address =
                    self.local.allocate(place.layout.size.unwrap_or(bytes.len() as u64), place.layout.align)?;
                self.set(place.slot, address);
            }
            self.write_place(place, &bytes)?;
        }
        self.prepare_frame(grid)
    }

    pub fn return_to_caller(&mut self) -> Result<()> {
        let Some((caller, call)) = self.callers.pop() else {
            self.state = State::Exited;
            return Ok(());
        };
        let results = self.read_places(&self.frame.body.results)?;
        self.local.truncate(self.frame.stack_mark);
        self.frame = caller;
        call.results.iter().zip(results).try_for_each(|(place, bytes)| self.write_place(place, &bytes))
    }

    fn read_places(&self, places: &[Place]) -> Result<Vec<Vec<u8>>> {
        let read = |place: &Place| {
            if !place.is_register {
                return Ok(self.local.get(self.get(place.slot), place.layout.size.unwrap_or(0))?.to_vec());
            }
            let bytes = self.frame.slots[place.slot as usize..].iter().flat_map(|slot| slot.to_le_bytes());
            Ok(bytes.take(place.layout.size.unwrap_or(8) as usize).collect())
        };
        places.iter().map(read).collect()
    }

    fn write_place(&mut self, place: &Place, bytes: &[u8]) -> Result<()> {
        let bytes = &bytes[..place.layout.size.map_or(bytes.len(), |size| bytes.len().min(size as usize))];
        if !place.is_register {
            return self.local.write(self.get(place.slot), bytes);
        }
        let slots = self.frame.slots[place.slot as usize..].iter_mut();
        slots.zip(bytes.chunks(8)).for_each(|(slot, bytes)| *slot = read_number(bytes));
        Ok(())
    }
}

/// Whether the sizes agree, and for an indirect call the alignments too, as they decide where arguments travel.
fn fits(call: &Call, body: &Body) -> bool {
    let same_size = |a: Layout, b: Layout| a.size == b.size || a.size.is_none() || b.size.is_none();
    let all_fit = |actual: &[Place], formal: &[Place]| {
        actual.len() == formal.len() && actual.iter().zip(formal).all(|(a, b)| same_size(a.layout, b.layout))
    };
    let omits_variadic = body.parameters.get(call.arguments.len()).is_some_and(|last| last.layout.size.is_none());
    let matches_prototype = |prototype: &Vec<Layout>| {
        prototype.iter().eq(body.parameters.iter().chain(&body.results).map(|place| &place.layout))
    };
    all_fit(&call.arguments, &body.parameters[..body.parameters.len() - usize::from(omits_variadic)])
        && all_fit(&call.results, &body.results)
        && call.prototype.as_ref().is_none_or(matches_prototype)
}
