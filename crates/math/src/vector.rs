//! Points and directions in space.

use crate::fixed::{narrow, root};
use crate::{Angle, Fixed};
use glam::I64Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

/// A point or a direction. It is serialised as `[x, y, z]`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Vec3 {
    /// To the right, at yaw 0.
    pub x: Fixed,
    /// Up.
    pub y: Fixed,
    /// Backward, at yaw 0.
    pub z: Fixed,
}

/// A [`Vec3`] from three decimal literals: `vec3!(0, 1.54, -2)`.
#[macro_export]
macro_rules! vec3 {
    ($x:literal, $y:literal, $z:literal) => {
        $crate::Vec3::new($crate::fx!($x), $crate::fx!($y), $crate::fx!($z))
    };
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Vec3 = vec3!(0, 0, 0);
    /// One metre along X.
    pub const X: Vec3 = vec3!(1, 0, 0);
    /// One metre up.
    pub const Y: Vec3 = vec3!(0, 1, 0);
    /// One metre along Z.
    pub const Z: Vec3 = vec3!(0, 0, 1);

    /// From its parts.
    #[inline]
    pub const fn new(x: Fixed, y: Fixed, z: Fixed) -> Vec3 {
        Vec3 { x, y, z }
    }

    /// Straight up by `height`.
    #[inline]
    pub const fn up(height: Fixed) -> Vec3 {
        Vec3::new(Fixed::ZERO, height, Fixed::ZERO)
    }

    /// The level unit vector that `yaw` looks along.
    pub fn from_yaw(yaw: Angle) -> Vec3 {
        let (sin, cos) = yaw.sin_cos();
        Vec3::new(sin, Fixed::ZERO, -cos)
    }

    /// The unit vector that `yaw` and `pitch` look along.
    pub fn from_yaw_pitch(yaw: Angle, pitch: Angle) -> Vec3 {
        let (sin, cos) = pitch.sin_cos();
        (Vec3::from_yaw(yaw) * cos).with_y(sin)
    }

    /// The yaw that looks along this vector.
    pub fn yaw(self) -> Angle {
        Angle::atan2(self.x, -self.z)
    }

    /// The pitch that looks along this vector.
    pub fn pitch(self) -> Angle {
        Angle::atan2(self.y, self.flat().length())
    }

    /// The level vector a quarter turn to the right of this one.
    #[inline]
    pub fn right(self) -> Vec3 {
        Vec3::new(-self.z, Fixed::ZERO, self.x)
    }

    /// With another height.
    #[inline]
    pub const fn with_y(self, y: Fixed) -> Vec3 {
        Vec3 { y, ..self }
    }

    /// Without its height.
    #[inline]
    pub const fn flat(self) -> Vec3 {
        self.with_y(Fixed::ZERO)
    }

    /// The dot product, rounded once.
    #[inline]
    pub fn dot(self, other: Vec3) -> Fixed {
        Fixed(narrow(self.wide_dot(other), Fixed::PLACES))
    }

    /// The exact dot product, with twice the binary places.
    #[inline]
    pub(crate) fn wide_dot(self, other: Vec3) -> i128 {
        let product = |a: Fixed, b: Fixed| i128::from(a.0).wrapping_mul(b.0.into());
        product(self.x, other.x)
            .wrapping_add(product(self.y, other.y))
            .wrapping_add(product(self.z, other.z))
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Vec3) -> Vec3 {
        Vec3::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> Fixed {
        self.dot(self)
    }

    /// The length, less than one step too low however short the vector is.
    #[inline]
    pub fn length(self) -> Fixed {
        Fixed(root(self.wide_dot(self) as u128))
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Vec3) -> Fixed {
        (other - self).length()
    }

    /// The unit vector in this direction, each part within two steps; or zero, for zero.
    pub fn normalize_or_zero(self) -> Vec3 {
        // A short vector's length has few significant bits, so it is magnified first.
        let spare = (self.x.abs().0 | self.y.abs().0 | self.z.abs().0).leading_zeros();
        let long = self * (1_i64 << spare.saturating_sub(34));
        long / long.length()
    }

    /// What is left without the part along the unit vector `normal`.
    #[inline]
    pub fn reject(self, normal: Vec3) -> Vec3 {
        self - normal * self.dot(normal)
    }

    /// The point that is `fraction` of the way to `other`. Exact at 0 and at 1.
    #[inline]
    pub fn lerp(self, other: Vec3, fraction: Fixed) -> Vec3 {
        self + (other - self) * fraction
    }

    /// The lower of each part.
    #[inline]
    pub fn min(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    /// The higher of each part.
    #[inline]
    pub fn max(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    /// As `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [Fixed; 3] {
        [self.x, self.y, self.z]
    }

    /// As counts of steps.
    #[inline]
    pub(crate) const fn to_bits(self) -> I64Vec3 {
        I64Vec3::new(self.x.0, self.y.0, self.z.0)
    }

    /// For display and statistics.
    pub fn to_f64(self) -> [f64; 3] {
        self.to_array().map(Fixed::to_f64)
    }

    /// The nearest vector to one from outside the simulation.
    pub fn from_f64(parts: [f64; 3]) -> Vec3 {
        let [x, y, z] = parts.map(Fixed::from_f64);
        Vec3::new(x, y, z)
    }
}

impl fmt::Debug for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}, {}]", self.x, self.y, self.z)
    }
}

impl Serialize for Vec3 {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_array().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Vec3 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
        if !deserializer.is_human_readable() {
            return <[Fixed; 3]>::deserialize(deserializer).map(|[x, y, z]| Vec3::new(x, y, z));
        }
        // Read as an array, a fourth number would be dropped in silence by some formats.
        match Vec::<Fixed>::deserialize(deserializer)?[..] {
            [x, y, z] => Ok(Vec3::new(x, y, z)),
            ref other => Err(de::Error::invalid_length(other.len(), &"three numbers, [x, y, z]")),
        }
    }
}

impl Add for Vec3 {
    type Output = Vec3;
    #[inline]
    fn add(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Vec3;
    #[inline]
    fn sub(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vec3 {
    type Output = Vec3;
    #[inline]
    fn neg(self) -> Vec3 {
        Vec3::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Copy> Mul<T> for Vec3
where
    Fixed: Mul<T, Output = Fixed>,
{
    type Output = Vec3;
    #[inline]
    fn mul(self, factor: T) -> Vec3 {
        Vec3::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<T: Copy> Div<T> for Vec3
where
    Fixed: Div<T, Output = Fixed>,
{
    type Output = Vec3;
    #[inline]
    fn div(self, divisor: T) -> Vec3 {
        Vec3::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Vec3) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Vec3) {
        *self = *self - other;
    }
}
