//! Each decomposition must have the bits of the host's call, which these crates make with `libm`,
//! and must multiply back to its matrix.

use crate::{Devices, doubles, expect, singles};
use samebits_device::Result;
use samebits_kernels::glam::{DAffine3, DMat3, DVec3, Mat4, Vec3A};
use samebits_kernels::nalgebra::{Isometry3, Matrix3, Matrix4, Matrix4x3, Point3};
use samebits_kernels::nalgebra::{UnitComplex, UnitQuaternion, Vector3, Vector4};
use user_crate::algebra::*;

fn all_small<A, B>(inputs: &[A], results: &[B], residual: impl Fn(&A, &B) -> f64) {
    for (index, (input, result)) in inputs.iter().zip(results).enumerate() {
        assert!(
            residual(input, result) < 1e-9,
            "element {index} is off by {}",
            residual(input, result)
        );
    }
}

pub fn check(devices: &Devices) -> Result<()> {
    let (a, b): (Vec<Matrix4<f32>>, Vec<Vector4<f32>>) = (singles(1), singles(2));
    expect(devices.run::<Lu<f32>>((), (), (&a, &b))?, |i| lu(a[i], b[i]));
    let a: Vec<Matrix3<f32>> = singles(3);
    expect(devices.run::<Svd<f32>>((), (), (&a,))?, |i| svd(a[i]));

    let (a, b): (Vec<Matrix4<f64>>, Vec<Vector4<f64>>) = (doubles(1), doubles(2));
    let found = devices.run::<Lu<f64>>((), (), (&a, &b))?;
    all_small(&a.iter().zip(&b).collect::<Vec<_>>(), &found, |&(a, b), x| (a * x - b).amax());
    expect(found, |i| lu(a[i], b[i]));

    let found = devices.run::<Cholesky>((), (), (&a,))?;
    all_small(&a, &found, |a, l| {
        (l * l.transpose() - a * a.transpose() - Matrix4::identity()).amax()
    });
    expect(found, |i| cholesky(a[i]));

    let found = devices.run::<Eigen>((), (), (&a,))?;
    all_small(&a, &found, |a, Spectrum { values, vectors }| {
        ((a + a.transpose()) * vectors - vectors * Matrix4::from_diagonal(values)).amax()
    });
    expect(found, |i| eigen(a[i]));

    let a: Vec<Matrix4x3<f64>> = doubles(3);
    let found = devices.run::<Qr>((), (), (&a,))?;
    all_small(&a, &found, |a, Factors { q, r }| {
        (q * r - a).amax() + (q.transpose() * q - Matrix3::identity()).amax()
    });
    expect(found, |i| qr(a[i]));

    let a: Vec<Matrix3<f64>> = doubles(4);
    let found = devices.run::<Svd<f64>>((), (), (&a,))?;
    all_small(&a, &found, |a, [u, sigma, v]| (u * sigma * v - a).amax());
    expect(found, |i| svd(a[i]));

    let points: Vec<Point3<f64>> = doubles(5);
    let (pose, turn) = (Isometry3::new(Vector3::x(), Vector3::repeat(0.4)), UnitComplex::new(2.0));
    let attitudes = [0.1, 1.7].map(|angle| UnitQuaternion::from_euler_angles(angle, 0.2, -angle));
    expect(devices.run::<Moved>((pose, turn), (&attitudes,), (&points,))?, |i| {
        moved(pose, turn, &attitudes, points[i])
    });

    let (frame, angles): (DAffine3, Vec<DVec3>) = (doubles(6)[0], doubles(7));
    let found = devices.run::<Turned>(frame, (), (&angles,))?;
    all_small(&angles, &found, |_, turn| {
        (*turn * turn.transpose() - DMat3::IDENTITY).to_cols_array().map(f64::abs).iter().sum()
    });
    expect(found, |i| turned(frame, angles[i]));

    let (camera, bones, positions): (Mat4, Vec<Bone>, Vec<Vec3A>) =
        (singles(8)[0], singles(9), singles(10));
    expect(devices.run::<Skinned>((true, camera), (&bones[..3],), (&positions,))?, |i| {
        skinned(true, camera, &bones[..3], positions[i])
    });
    Ok(())
}
