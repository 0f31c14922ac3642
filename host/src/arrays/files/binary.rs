//! The elements of a binary file, in either byte order and either order of axes.

use super::scalar::Value;
use super::transposed::Transposed;
use super::{Dtype, Scalar};
use crate::device::Message;
use npyz::TypeChar as Kind;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use strum::{EnumMessage, EnumString, VariantArray};

/// The order of a number's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Endian {
    /// As C writes on x86 and Arm
    #[default]
    Little,
    /// As Java's DataOutputStream writes
    Big,
}

impl Endian {
    /// Converts between this byte order and the machine's. `part` is the size in bytes of a number,
    /// or of each part of a complex one.
    pub(super) fn convert(self, bytes: &mut [u8], part: usize) {
        if (self == Self::Big) != cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
        }
    }
}

/// How an element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    /// NumPy's kind of type: `Float`, `Complex`, `Int`, or the unsigned `Uint` or `Bool`.
    pub kind: Kind,
    pub bytes: usize,
    pub endian: Endian,
}

impl Stored {
    pub fn of(dtype: Dtype, endian: Endian) -> Self {
        let kind = match dtype {
            Dtype::F32 | Dtype::F64 => Kind::Float,
            Dtype::I32 | Dtype::I64 => Kind::Int,
            Dtype::Complex64 | Dtype::Complex128 => Kind::Complex,
        };
        Self { kind, bytes: dtype.bytes(), endian }
    }

    /// The narrowest [`Dtype`] for such elements.
    pub fn dtype(self) -> Dtype {
        match (self.kind, self.bytes) {
            (Kind::Float | Kind::Complex, _) => {
                Dtype::float(self.part() <= 4, self.kind == Kind::Complex)
            }
            (Kind::Int, ..=4) | (Kind::Uint | Kind::Bool, ..=2) => Dtype::I32,
            _ => Dtype::I64,
        }
    }

    /// The size in bytes of the element, or of each part of a complex one.
    pub fn part(self) -> usize {
        if self.kind == Kind::Complex { self.bytes / 2 } else { self.bytes }
    }

    /// Decodes an element whose bytes are in the machine's order.
    fn value(self, bytes: &[u8]) -> Value {
        use bytemuck::pod_read_unaligned as read;
        let real =
            |bytes: &[u8]| if bytes.len() == 4 { read::<f32>(bytes).into() } else { read(bytes) };
        match (self.kind, self.bytes) {
            (Kind::Float, 2) => Value::Real(half::f16::from_bits(read(bytes)).into()),
            (Kind::Float, _) => Value::Real(real(bytes)),
            (Kind::Complex, _) => {
                Value::Complex(real(&bytes[..self.part()]), real(&bytes[self.part()..]))
            }
            (Kind::Int, 1) => Value::Whole(read::<i8>(bytes).into()),
            (Kind::Int, 2) => Value::Whole(read::<i16>(bytes).into()),
            (Kind::Int, 4) => Value::Whole(read::<i32>(bytes).into()),
            (Kind::Int, _) => Value::Whole(read::<i64>(bytes).into()),
            (_, 1) => Value::Whole(read::<u8>(bytes).into()),
            (_, 2) => Value::Whole(read::<u16>(bytes).into()),
            (_, 4) => Value::Whole(read::<u32>(bytes).into()),
            _ => Value::Whole(read::<u64>(bytes).into()),
        }
    }
}

/// A reader of a binary file's elements in C's order, with the last axis fastest.
pub struct Binary {
    stored: Stored,
    bytes: Box<dyn Read>,
    done: u64,
}

impl Binary {
    /// The elements begin at byte `start`. If they are in Fortran's order, `fortran_shape` is their
    /// shape, all of which the file must hold.
    pub fn new(
        mut file: File,
        start: u64,
        stored: Stored,
        fortran_shape: Option<&[u64]>,
    ) -> io::Result<Self> {
        let bytes: Box<dyn Read> = match fortran_shape.filter(|shape| shape.len() > 1) {
            None => file.seek(SeekFrom::Start(start)).map(|_| Box::new(file))?,
            Some(shape) => Box::new(Transposed::new(file, start, stored.bytes, shape)),
        };
        Ok(Self { stored, bytes, done: 0 })
    }

    fn fill(&mut self, into: &mut [u8]) -> Result<(), Message> {
        self.bytes.read_exact(into).map_err(|error| error.to_string())?;
        self.stored.endian.convert(into, self.stored.part());
        Ok(())
    }

    pub fn read<T: Scalar>(&mut self, into: &mut [T], may_round: bool) -> Result<(), Message> {
        let (stored, first) = (self.stored, self.done);
        self.done += into.len() as u64;
        if stored == Stored::of(T::DTYPE, stored.endian) {
            return self.fill(bytemuck::cast_slice_mut(into));
        }
        let mut bytes = vec![0; into.len() * stored.bytes];
        self.fill(&mut bytes)?;
        for ((index, element), bytes) in (first..).zip(into).zip(bytes.chunks_exact(stored.bytes)) {
            *element = T::convert(stored.value(bytes), may_round)
                .map_err(|cause| Message::from(format!("element {index}: ")) + cause)?;
        }
        Ok(())
    }
}
