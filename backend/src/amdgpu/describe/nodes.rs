//! IR metadata as values, with an error at each node that is malformed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::facts::scalar;
use super::kernel::Kernel;
use crate::amdgpu::Value;
use crate::ir::{Node, NodeRef, Operand};
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::{Fault, Position, Result, show};

pub struct Nodes<'m> {
    module: &'m LazyModule<'m>,
    named: FxHashMap<&'m [u8], Vec<NodeRef>>,
    /// Many kernels share a list, and each argument looks at it.
    decoded: RefCell<FxHashMap<NodeRef, Rc<Node<'m>>>>,
    tolerates_short_lists: bool,
    /// The first thing that was wrong but tolerated.
    doubt: RefCell<Option<Fault>>,
    last_named: Cell<Option<Position>>,
}

impl<'m> Nodes<'m> {
    pub fn new(module: &'m LazyModule<'m>, tolerates_short_lists: bool) -> Self {
        let mut named = FxHashMap::<_, Vec<_>>::default();
        module.named_metadata.iter().for_each(|(name, node)| named.entry(&**name).or_default().push(*node));
        let (decoded, doubt, last_named) = Default::default();
        Nodes { module, named, decoded, tolerates_short_lists, doubt, last_named }
    }

    pub fn take_doubt(&self) -> Option<Fault> {
        self.doubt.take()
    }

    /// Where to point if a value of the whole module does not suit its key.
    pub fn last_named_position(&self) -> Option<Position> {
        self.last_named.get()
    }

    pub fn named(&self, name: &str) -> &[NodeRef] {
        self.named.get(name.as_bytes()).map_or(&[], Vec::as_slice)
    }

    pub fn attached(kernel: &Kernel, name: &str) -> Option<NodeRef> {
        kernel.header.metadata.iter().find(|(key, _)| **key == *name.as_bytes()).map(|&(_, node)| node)
    }

    fn tuple(&self, node: NodeRef, name: &str) -> Result<Rc<Node<'m>>> {
        if let Some(node) = self.decoded.borrow().get(&node) {
            return Ok(node.clone());
        }
        let tuple = Rc::new(read::node(self.module, node)?);
        if !tuple.kind.is_empty() {
            return tuple.position.fail(format!("`!{name}` must be a list, such as `!{{...}}`"));
        }
        self.decoded.borrow_mut().insert(node, tuple.clone());
        Ok(tuple)
    }

    fn of_module(&self, node: NodeRef, name: &str) -> Result<Rc<Node<'m>>> {
        self.tuple(node, name).inspect(|node| self.last_named.set(Some(node.position)))
    }

    fn of_kernel(&self, kernel: &Kernel, name: &str) -> Result<Option<Rc<Node<'m>>>> {
        Nodes::attached(kernel, name).map(|node| self.tuple(node, name)).transpose()
    }

    fn tolerate(&self, fault: Fault) {
        self.doubt.borrow_mut().get_or_insert(fault);
    }

    pub fn module_numbers(&self, name: &str, count: usize) -> Result<Option<Value>> {
        let Some(&node) = self.named(name).first() else { return Ok(None) };
        let node = self.of_module(node, name)?;
        if node.operands.len() < count {
            self.tolerate(node.position.fault(format!("`!{name}` needs {count} integers, so it is ignored")));
            return Ok(None);
        }
        numbers(&node, name, count).map(Some)
    }

    pub fn module_strings(&self, name: &str) -> Result<Value> {
        let mut strings = Vec::new();
        for &node in self.named(name) {
            let node = self.of_module(node, name)?;
            if !node.operands.is_empty() {
                strings.push(Value::string(string(&node, name, 0)?));
            }
        }
        Ok(Value::List(strings))
    }

    pub fn numbers(&self, kernel: &Kernel, name: &str, count: usize) -> Result<Option<Value>> {
        let Some(node) = self.of_kernel(kernel, name)? else { return Ok(None) };
        if node.operands.len() != count {
            return node.position.fail(format!("`!{name}` needs {count} integers, but has {}", node.operands.len()));
        }
        numbers(&node, name, count).map(Some)
    }

    pub fn type_hint(&self, kernel: &Kernel, name: &str) -> Result<Option<Value>> {
        let Some(node) = self.of_kernel(kernel, name)? else { return Ok(None) };
        let (&Operand::Constant(ty, _), Some(is_signed)) = (node.at(0), node.at(1).number()) else {
            return node.position.fail(format!("`!{name}` needs a value of the type, and then 1 if it is signed or 0"));
        };
        let lanes = if ty.is_vector() { ty.lanes().into() } else { 0u64 };
        Ok(Some(Value::List(vec![scalar(self.module, ty), lanes.into(), (is_signed != 0).into()])))
    }

    pub fn symbol_in(&self, kernel: &Kernel, name: &str, section: &Value) -> Result<Option<Value>> {
        let Some(node) = self.of_kernel(kernel, name)? else { return Ok(None) };
        let Operand::Constant(_, constant) = node.at(0) else {
            return node.position.fail(format!("`!{name}` needs the address of a global"));
        };
        let symbol = constant.as_symbol().map(|symbol| self.module.linked(symbol));
        let is_in_section = |symbol: &_| self.module.sections.get(symbol).map(|name| &**name) == section.as_bytes();
        Ok(symbol.filter(is_in_section).map(|symbol| Value::string(&*self.module[symbol].name)))
    }

    /// The kernel's list of this name, if it has an entry for the argument.
    fn argument_list(&self, kernel: &Kernel, name: &str, index: usize) -> Result<Option<Rc<Node<'m>>>> {
        let Some(node) = self.of_kernel(kernel, name)? else { return Ok(None) };
        if index < node.operands.len() {
            return Ok(Some(node));
        }
        let (entries, arguments, kernel) = (node.operands.len(), kernel.arguments.len(), show(kernel.name()));
        let fault =
            node.position.fault(format!("`!{name}` covers {entries} of the {arguments} arguments of `@{kernel}`"));
        if !self.tolerates_short_lists {
            return Err(fault);
        }
        self.tolerate(fault);
        Ok(None)
    }

    pub fn argument_string(&self, kernel: &Kernel, name: &str, index: usize) -> Result<Option<Value>> {
        let Some(node) = self.argument_list(kernel, name, index)? else { return Ok(None) };
        Ok(Some(string(&node, name, index)?).filter(|text| !text.is_empty()).map(Value::string))
    }

    pub fn argument_number(&self, kernel: &Kernel, name: &str, index: usize) -> Result<Option<Value>> {
        self.argument_list(kernel, name, index)?.map(|node| number(&node, name, index)).transpose()
    }
}

fn wrong_operand(node: &Node, name: &str, index: usize, expected: &str) -> Fault {
    node.position.fault(format!("entry {} of `!{name}` must be {expected}", index + 1))
}

fn string<'n>(node: &'n Node, name: &str, index: usize) -> Result<&'n [u8]> {
    node.at(index).string().ok_or_else(|| wrong_operand(node, name, index, "a string"))
}

fn number(node: &Node, name: &str, index: usize) -> Result<Value> {
    node.at(index).number().map(Value::from).ok_or_else(|| wrong_operand(node, name, index, "an integer"))
}

fn numbers(node: &Node, name: &str, count: usize) -> Result<Value> {
    (0..count).map(|index| number(node, name, index)).collect::<Result<_>>().map(Value::List)
}
