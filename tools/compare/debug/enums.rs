//! Variants, niches and generics. See scopes.cu for the comments.
#![no_std]

use core::num::NonZeroU8;

#[derive(Clone, Copy)]
pub enum Shape {
    Dot,
    Circle(f32),
    Rectangle { width: u16, height: u16 },
}

#[derive(Clone, Copy)]
#[repr(i8)]
pub enum Sign {
    Minus = -1,
    Plus = 1,
}

#[repr(u128)]
pub enum Huge {
    Top(u8) = 1 << 100,
    Bottom = 3,
}

pub struct Grid<T, const N: usize> {
    cells: [T; N],
}

pub static mut CALLS: u32 = 10;

impl Shape {
    fn area(&self) -> f32 {
        match *self {
            Shape::Dot => 0.0,
            Shape::Circle(radius) => {
                3.0 * radius * radius // stop: radius = 5
            }
            Shape::Rectangle { width, height } => width as f32 * height as f32,
        }
    }
}

fn last<T: Copy>(grid: Grid<T, 3>) -> T {
    let [.., cell] = grid.cells; // stop: grid = {cells = [5, 6, 7]}
    cell
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn k(input: *const u32, out: *mut f32) {
    let seed = unsafe { *input };
    let round = if seed > 3 { Shape::Circle(seed as f32) } else { Shape::Dot };
    let square = Shape::Rectangle { width: 2, height: seed as u16 };
    let (some, none) = (NonZeroU8::new(seed as u8), seed.checked_sub(6));
    let result: Result<(i8, bool), char> = if seed == 5 { Ok((-1, true)) } else { Err('e') };
    let (sign, huge) = (if seed > 9 { Sign::Plus } else { Sign::Minus }, Huge::Top(4));
    let seed = last(Grid { cells: [seed, seed + 1, seed + 2] }); // stop: seed = 5; sign = Minus; huge = Top{__0 = 4}
    unsafe { CALLS += seed }; // stop: seed = 7; round = Circle{__0 = 5}; square = Rectangle{width = 2, height = 5}
    unsafe { *out = round.area() + square.area() }; // stop: none = None{}; result = Ok{__0 = {__0 = -1, __1 = true}}; CALLS = 17
}
