//! The types of glam and nalgebra, by value, in tables and in structs.

use samebits_kernels::glam::{Affine2, Affine3A, DAffine3, DMat3, DQuat, DVec3, EulerRot};
use samebits_kernels::glam::{Mat3A, Mat4, Quat, Vec2, Vec3A, Vec4};
use samebits_kernels::nalgebra::{Isometry3, Matrix3, Matrix4, Matrix4x3, Point3, RealField};
use samebits_kernels::nalgebra::{UnitComplex, UnitQuaternion, Vector2, Vector4};
use samebits_kernels::{Real, kernel, shared};

#[kernel(f32, f64)]
pub fn lu<T: Real + RealField>(a: Matrix4<T>, b: Vector4<T>) -> Vector4<T> {
    a.lu().solve(&b).unwrap_or_else(Vector4::zeros)
}

/// The factor of A Aᵀ + I.
#[kernel]
pub fn cholesky(a: Matrix4<f64>) -> Matrix4<f64> {
    (a * a.transpose() + Matrix4::identity()).cholesky().expect("it is positive definite").l()
}

#[shared]
pub struct Factors {
    pub q: Matrix4x3<f64>,
    pub r: Matrix3<f64>,
}

#[kernel]
pub fn qr(a: Matrix4x3<f64>) -> Factors {
    let (q, r) = a.qr().unpack();
    Factors { q, r }
}

/// U, Σ and Vᵀ.
#[kernel(f32, f64)]
pub fn svd<T: Real + RealField>(a: Matrix3<T>) -> [Matrix3<T>; 3] {
    let svd = a.svd(true, true);
    [svd.u.unwrap(), Matrix3::from_diagonal(&svd.singular_values), svd.v_t.unwrap()]
}

#[shared]
pub struct Spectrum {
    pub values: Vector4<f64>,
    pub vectors: Matrix4<f64>,
}

/// Of A + Aᵀ.
#[kernel]
pub fn eigen(a: Matrix4<f64>) -> Spectrum {
    let eigen = (a + a.transpose()).symmetric_eigen();
    Spectrum { values: eigen.eigenvalues, vectors: eigen.eigenvectors }
}

#[kernel]
pub fn moved(
    #[param] pose: Isometry3<f64>,
    #[param] turn: UnitComplex<f64>,
    attitudes: &[UnitQuaternion<f64>],
    point: Point3<f64>,
) -> Point3<f64> {
    let point = attitudes.iter().fold(pose * point, |point, attitude| attitude * point);
    (turn * Vector2::new(point.x, point.y)).push(point.z).into()
}

#[kernel]
pub fn turned(#[param] frame: DAffine3, angles: DVec3) -> DMat3 {
    let turn = DQuat::from_euler(EulerRot::ZYX, angles.x, angles.y, angles.z);
    let towards = DQuat::from_rotation_arc(DVec3::X, frame.transform_point3(angles).normalize());
    DMat3::from_quat(turn.slerp(towards, 0.3).normalize())
}

/// Aligned to 16 bytes.
#[shared]
pub struct Bone {
    pub rest: Affine3A,
    pub turn: Quat,
    pub texture: Affine2,
    pub weights: Vec2,
}

#[shared]
pub struct Vertex {
    pub position: Vec3A,
    pub clip: Vec4,
    pub axes: Mat3A,
}

#[kernel]
pub fn skinned(
    #[param] lit: bool,
    #[param] camera: Mat4,
    bones: &[Bone],
    position: Vec3A,
) -> Vertex {
    let place = |bone: &Bone| {
        let weight = bone.texture.transform_vector2(bone.weights).length();
        bone.turn * bone.rest.transform_point3a(position) * weight
    };
    let position: Vec3A = bones.iter().map(place).sum();
    let axes = if lit { Mat3A::from_rotation_z(position.length()) } else { Mat3A::IDENTITY };
    Vertex { position, clip: camera * position.extend(1.0), axes }
}
