//! Many short stacks in one allocation, as linked lists.

/// Its top, in a `Stacks`.
#[derive(Clone, Copy)]
pub struct Stack(u32);

impl Stack {
    pub const EMPTY: Stack = Stack(u32::MAX);
}

#[derive(Default)]
pub struct Stacks<T>(Vec<(T, Stack)>);

impl<T> Stacks<T> {
    pub fn with_capacity(items: usize) -> Self {
        Stacks(Vec::with_capacity(items))
    }

    #[inline]
    pub fn push(&mut self, stack: &mut Stack, item: T) {
        self.0.push((item, std::mem::replace(stack, Stack(self.0.len() as u32))));
    }

    #[inline]
    pub fn top(&self, stack: Stack) -> Option<&T> {
        self.0.get(stack.0 as usize).map(|(item, _)| item)
    }

    /// It must not be empty.
    #[inline]
    pub fn pop(&self, stack: &mut Stack) {
        *stack = self.0[stack.0 as usize].1;
    }

    /// From the top down.
    #[inline]
    pub fn iter(&self, stack: Stack) -> impl Iterator<Item = &T> {
        let entries = std::iter::successors(self.0.get(stack.0 as usize), |(_, below)| self.0.get(below.0 as usize));
        entries.map(|(item, _)| item)
    }
}
