//! Works out, from the shape of a file, what matrices or vectors it holds.

use crate::arrays::files::{Source, shape_text};
use crate::device::{Message, option, require};
use crate::{Error, Result};

/// The number of rows in each of a file's matrices, and the shape of the array of matrices.
pub fn of_matrices(source: &Source, given: Option<u64>) -> Result<(u64, Vec<u64>)> {
    let (name, shape, count) = (source.name(), &source.shape[..], source.count());
    let is_supported = |size: &u64| (2..=4).contains(size);
    require!(given.iter().all(is_supported), "matrices are 2 × 2, 3 × 3 or 4 × 4");
    let is_allowed = |size: u64| given.is_none_or(|given| given == size);
    let ask =
        |why: &str| Err(Error::input(why + ("; give " + option("size") + " 2, 3 or 4")).at(&name));
    let size = match (shape, given) {
        // NumPy's own layout.
        (&[ref batch @ .., rows, columns], _)
            if source.is_npy()
                && rows == columns
                && (!batch.is_empty() || (rows <= 4 && is_allowed(rows))) =>
        {
            let found = Message::from(format!("{name}: its matrices are {rows} × {rows}, "));
            require!(is_supported(&rows), found + "and only 2 × 2 to 4 × 4 are supported");
            require!(is_allowed(rows), found + "which " + option("size") + " contradicts");
            return Ok((rows, batch.to_vec()));
        }
        ([_, _, _, ..], _) => {
            let cause = format!("the shape {} does not end in a square", shape_text(shape));
            return Err(Error::input(cause).at(name));
        }
        (_, Some(size)) => size,
        _ if source.is_shapeless() => {
            return ask(&source.unevenness().unwrap_or("it is a flat list".into()));
        }
        (&[rows, 4], _) if rows % 4 == 0 => {
            return ask("four numbers in a line may be a 2 × 2 matrix or a row of a 4 × 4");
        }
        (&[_, size @ (2 | 3)], _) => size,
        (&[_, width @ (4 | 9 | 16)], _) => width.isqrt(),
        (&[width @ (4 | 9 | 16)], _) if source.is_one_line() => width.isqrt(),
        ([_, width], _) => {
            return ask(&format!("{width} numbers in a line are neither a matrix nor a row"));
        }
        _ => return ask("it is a flat list"),
    };
    require!(
        count.is_multiple_of(size * size),
        "{name}: {count} numbers are not whole matrices of {size} × {size}; {} are left over",
        count % (size * size)
    );
    Ok((size, vec![count / (size * size)]))
}

/// The shape of the array of solutions, given that of the matrices. A lone matrix is used with every
/// vector, and a lone vector with every matrix.
pub fn of_solutions(right: &Source, size: u64, matrices: &[u64]) -> Result<Vec<u64>> {
    let (name, shape, count) = (right.name(), &right.shape[..], right.count());
    // A column vector ends in 1.
    let rows = shape.strip_suffix(&[1]).filter(|rest| !rest.is_empty()).unwrap_or(shape);
    require!(
        count.is_multiple_of(size) && (rows.len() < 2 || rows.last() == Some(&size)),
        "{name}: the shape {} is not one of vectors of {size}",
        shape_text(shape)
    );
    let (vectors, systems) = (count / size, matrices.iter().product::<u64>());
    if systems == 1 && vectors != 1 {
        // NumPy would take these for columns.
        require!(
            !(right.is_npy() && shape == [size, size]),
            "{name}: its vectors may be its rows or its columns; give it the shape ({size}, {size}, 1) for rows"
        );
        return Ok(vec![vectors]);
    }
    let pair_up = vectors == systems || vectors == 1;
    require!(pair_up, "{name}: it has {vectors} vectors, for {systems} matrices");
    Ok(matrices.to_vec())
}
