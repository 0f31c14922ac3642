//! The elements of a binary file, in either byte order and either order of axes.

use super::scalar::Value;
use super::transposed::Transposed;
use super::{Dtype, Scalar};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// The order of a number's bytes.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Endian {
    /// As C writes on x86 and Arm
    #[default]
    Little,
    /// As Java's DataOutputStream writes
    Big,
}

impl Endian {
    /// Turns numbers, or parts, of that many bytes between this order and the machine's.
    pub(super) fn convert(self, bytes: &mut [u8], part: usize) {
        if (self == Self::Big) != cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// How an element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    pub kind: Kind,
    pub bytes: usize,
    pub endian: Endian,
}

impl Stored {
    pub fn of(dtype: Dtype, endian: Endian) -> Self {
        let kind = if dtype.is_complex() {
            Kind::Complex
        } else if dtype.is_integer() {
            Kind::Signed
        } else {
            Kind::Float
        };
        Self { kind, bytes: dtype.bytes(), endian }
    }

    /// The narrowest type that holds it.
    pub fn dtype(self) -> Dtype {
        match (self.kind, self.bytes) {
            (Kind::Float | Kind::Complex, _) => {
                Dtype::float(self.part() <= 4, self.kind == Kind::Complex)
            }
            (Kind::Signed, ..=4) | (Kind::Unsigned, ..=2) => Dtype::I32,
            _ => Dtype::I64,
        }
    }

    pub fn part(self) -> usize {
        if self.kind == Kind::Complex { self.bytes / 2 } else { self.bytes }
    }

    /// From bytes in the machine's order.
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
            (Kind::Signed, 1) => Value::Whole(read::<i8>(bytes).into()),
            (Kind::Signed, 2) => Value::Whole(read::<i16>(bytes).into()),
            (Kind::Signed, 4) => Value::Whole(read::<i32>(bytes).into()),
            (Kind::Signed, _) => Value::Whole(read::<i64>(bytes).into()),
            (Kind::Unsigned, 1) => Value::Whole(read::<u8>(bytes).into()),
            (Kind::Unsigned, 2) => Value::Whole(read::<u16>(bytes).into()),
            (Kind::Unsigned, 4) => Value::Whole(read::<u32>(bytes).into()),
            (Kind::Unsigned, _) => Value::Whole(read::<u64>(bytes).into()),
        }
    }
}

/// Gives the elements with the last axis fastest.
pub struct Binary {
    stored: Stored,
    bytes: Bytes,
    done: u64,
}

enum Bytes {
    InOrder(File),
    Fortran(Transposed),
}

impl Binary {
    /// The file must hold that whole shape from `start` on.
    pub fn new(
        mut file: File,
        start: u64,
        stored: Stored,
        fortran_shape: Option<&[u64]>,
    ) -> io::Result<Self> {
        let bytes = match fortran_shape.filter(|shape| shape.len() > 1) {
            None => file.seek(SeekFrom::Start(start)).map(|_| Bytes::InOrder(file))?,
            Some(shape) => Bytes::Fortran(Transposed::new(file, start, stored.bytes, shape)),
        };
        Ok(Self { stored, bytes, done: 0 })
    }

    fn fill(&mut self, into: &mut [u8]) -> io::Result<()> {
        match &mut self.bytes {
            Bytes::InOrder(file) => file.read_exact(into)?,
            Bytes::Fortran(file) => file.read_exact(into)?,
        }
        self.stored.endian.convert(into, self.stored.part());
        Ok(())
    }

    pub fn read<T: Scalar>(&mut self, into: &mut [T], may_round: bool) -> Result<(), String> {
        let (stored, first) = (self.stored, self.done);
        self.done += into.len() as u64;
        if stored == Stored::of(T::DTYPE, stored.endian) {
            return self.fill(bytemuck::cast_slice_mut(into)).map_err(|error| error.to_string());
        }
        let mut bytes = vec![0; into.len() * stored.bytes];
        self.fill(&mut bytes).map_err(|error| error.to_string())?;
        for ((index, element), bytes) in (first..).zip(into).zip(bytes.chunks_exact(stored.bytes)) {
            *element = T::convert(stored.value(bytes), may_round)
                .map_err(|cause| format!("element {index}: {cause}"))?;
        }
        Ok(())
    }
}
