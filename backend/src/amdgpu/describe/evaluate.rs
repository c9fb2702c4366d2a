//! The functions of values that do not look at the module.

use smallvec::SmallVec;

use super::facts::{Facts, Scope};
use crate::amdgpu::Value;
use crate::amdgpu::tables::{Expression, Function};
use crate::support::diagnostic::Result;

pub fn is_true(value: &Option<Value>) -> bool {
    !matches!(value, None | Some(Value::Bool(false)))
}

pub fn words(text: &Value) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().unwrap_or_default().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

impl<'m> Facts<'m> {
    /// The generator has checked the number of operands of each function.
    pub fn evaluate(&self, expression: &Expression, scope: Scope<'_, 'm>) -> Result<Option<Value>> {
        let (function, operands) = match *expression {
            Expression::Number(number) => return Ok(Some(number.into())),
            Expression::Text(text) => return Ok(Some(text.into())),
            Expression::Apply(function, operands) => (function, operands),
        };
        let evaluate = |operand| self.evaluate(operand, scope);
        // The first of these operands whose value passes the test.
        let find = |operands: &'static [Expression], step: usize, test: &dyn Fn(&Option<Value>) -> bool| {
            for index in (0..operands.len()).step_by(step) {
                let value = evaluate(&operands[index])?;
                if test(&value) {
                    return Ok(Some((index, value)));
                }
            }
            Result::Ok(None)
        };
        Ok(match function {
            Function::Nothing => None,
            Function::First => find(operands, 1, &Option::is_some)?.and_then(|(_, value)| value),
            Function::When if is_true(&evaluate(&operands[0])?) => evaluate(&operands[1])?,
            Function::When => None,
            Function::Not => Some((!is_true(&evaluate(&operands[0])?)).into()),
            Function::All => Some(find(operands, 1, &|value| !is_true(value))?.is_none().into()),
            Function::Any => Some(find(operands, 1, &is_true)?.is_some().into()),
            Function::OneOf | Function::Lookup => {
                let (subject @ Some(_), cases) = (evaluate(&operands[0])?, &operands[1..]) else { return Ok(None) };
                if let Function::OneOf = function {
                    return Ok(Some(find(cases, 1, &|value| *value == subject)?.is_some().into()));
                }
                let result = find(cases, 2, &|value| *value == subject)?.and_then(|(index, _)| cases.get(index + 1));
                result.map(evaluate).transpose()?.flatten()
            }
            _ => {
                let mut values = SmallVec::<[Value; 2]>::new();
                for operand in operands {
                    let Some(value) = evaluate(operand)? else { return Ok(None) };
                    values.push(value);
                }
                self.apply(function, &values, scope)?
            }
        })
    }

    fn apply(&self, function: Function, values: &[Value], scope: Scope<'_, 'm>) -> Result<Option<Value>> {
        let numbers = || values[0].as_unsigned().zip(values[1].as_unsigned());
        let arithmetic = |operate: fn(u64, u64) -> u64| numbers().map(|(left, right)| operate(left, right).into());
        Ok(match function {
            Function::AtMost => numbers().map(|(left, right)| (left <= right).into()),
            Function::Add => arithmetic(u64::saturating_add),
            Function::Mul => arithmetic(u64::saturating_mul),
            Function::Max => arithmetic(u64::max),
            Function::AlignTo => {
                arithmetic(|size, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX))
            }
            Function::Join => Some(join(values)),
            Function::HasWord => Some(words(&values[0]).any(|word| Some(word) == values[1].as_bytes()).into()),
            Function::StartsWith => {
                values[0].as_bytes().zip(values[1].as_bytes()).map(|(text, start)| text.starts_with(start).into())
            }
            Function::Stem => values[0].as_text().map(|text| Value::string(stem(text))),
            Function::Tuple => Some(Value::List(values.to_vec())),
            Function::Item => values[1].as_unsigned().and_then(|index| values[0].items().get(index as usize).cloned()),
            Function::UnlessEmpty => Some(values[0].clone()).filter(|list| !list.items().is_empty()),
            fact => self.fact(fact, values, scope)?,
        })
    }
}

fn join(values: &[Value]) -> Value {
    let mut bytes = Vec::new();
    for value in values {
        match value {
            Value::Unsigned(number) => bytes.extend(itoa::Buffer::new().format(*number).bytes()),
            text => bytes.extend(text.as_bytes().unwrap_or_default()),
        }
    }
    Value::string(bytes)
}

fn stem(text: &str) -> &str {
    let identifier = text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    identifier.trim_end_matches(|c: char| c.is_ascii_digit())
}
